package graph

import "slices"

func (v *View) Erased(s Seq) bool { return v.LastMark(s, Erased).Seq != 0 }

// TakenOver reports whether the erasure of a fact replaced it with the words of a source that had confirmed it.
func (v *View) TakenOver(s Seq) bool {
	heir := v.SupersededBy(s)
	return heir != 0 && v.versions[heir].Revision == v.LastMark(s, Erased).Revision
}

// lost reports whether the digests are missing, as they are after an erasure.
func (d CallDigests) lost() bool { return d == CallDigests{} }

// forgetCall drops the digests of an erased action, as a snapshot loaded afterwards would lack them.
func (t *topology) forgetCall(s Seq) {
	digests := t.callDigests[s]
	if digests.lost() {
		return
	}
	t.callDigests[s] = CallDigests{}
	for _, key := range digests.filedUnder() {
		t.decisions.forget(key, s)
		t.rejections.forget(key, s)
		t.executions.forget(key, s)
		t.removeTwin(key, s)
	}
}

// losesCalls reports whether an action comes without its digests and without the erasure that
// took them. Then a repeat of it would go unnoticed.
func (r Records) losesCalls() bool {
	lost := map[Seq]bool{}
	for i := range r.Versions {
		if v := &r.Versions[i]; v.Kind == Action && v.lost() {
			lost[v.Seq] = true
		}
	}
	for i := 0; i < len(r.Marks) && len(lost) > 0; i++ {
		if r.Marks[i].Kind == Erased {
			delete(lost, r.Marks[i].Version)
		}
	}
	return len(lost) > 0
}

// Repeating returns the other actions that have not run, and are blocked as repeats of any of these versions.
func (f *Firewall) Repeating(versions []Seq) []Seq {
	twins, nodes := f.view.twinsOfAny(versions)
	return slices.DeleteFunc(twins, func(twin Seq) bool { return f.view.HasRun(twin) || !f.repeatsAny(twin, nodes) })
}

// Overruled returns the other actions that would get their approval back, or whose execution would pass the guard, if
// the calls of these versions were forgotten.
func (f *Firewall) Overruled(versions []Seq) []Seq {
	v := f.view
	twins, nodes := v.twinsOfAny(versions)
	var overruled []Seq
	for _, twin := range twins {
		ran := v.Execution(twin)
		approval := f.Approval(twin)
		executionStopped := ran.Version == twin && (v.lastRejection(twin).Seq > ran.Seq || f.repeatsAny(twin, nodes))
		approvalStopped := ran.Seq == 0 && approval != nil && approval.Withdrawal == WithdrawnRejected
		if executionStopped || approvalStopped {
			overruled = append(overruled, twin)
		}
	}
	return overruled
}

// twinsOfAny returns the other current versions that make the call of any of these, oldest first. It also returns the
// first version of each given version that has twins.
func (v *View) twinsOfAny(versions []Seq) (twins []Seq, nodes map[Seq]bool) {
	nodes = map[Seq]bool{}
	given := map[Seq]bool{}
	keys := map[twinKey]bool{}
	for _, s := range versions {
		if !v.versions[s].hasTwin {
			continue
		}
		given[s] = true
		nodes[v.FirstVersion(s)] = true
		for _, key := range v.callDigests[s].twinsUnder() {
			keys[key] = true
		}
	}
	for key := range keys {
		for _, twin := range v.allTwins(key) {
			if v.Current(twin) && !given[twin] {
				twins = append(twins, twin)
			}
		}
	}
	slices.Sort(twins)
	return slices.Compact(twins), nodes
}

func (f *Firewall) repeatsAny(action Seq, nodes map[Seq]bool) bool {
	for stopped := range f.repeated(action) {
		if nodes[f.view.FirstVersion(stopped)] {
			return true
		}
	}
	return false
}
