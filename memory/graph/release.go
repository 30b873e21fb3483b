package graph

import "slices"

// cause is one reason, found in a version itself, why what rests on it waits for a person. Being superseded is not a
// cause, since an agent can put that right with a recheck.
type cause struct {
	reason Reason
	// quarantined is the source whose quarantine taints the version.
	quarantined SourceSeq
	// untrustedType is what a standing approval would have to waive, for the taint of an untrusted source.
	untrustedType int64
	thing         ThingSeq
}

// Released returns an action that would lose a cause if the records were written, or zero if there is none. Only a
// person may remove a cause. It counts even while other causes remain, and however many rechecks lie between it and
// the action. Otherwise a block could be taken apart in steps.
func (f *Firewall) Released(r Records) Seq {
	v := f.view
	entry := v.Draft(&r)
	var cleared []Seq
	for _, m := range r.Marks {
		cleared = append(cleared, entry.clearedByMark(m)...)
	}
	for _, next := range r.Versions {
		old := next.Supersedes
		if old == 0 || old > v.totals.Versions || !entry.losesCause(old, next) {
			continue
		}
		if v.Kind(old) == Action && !v.HasRun(old) {
			return old
		}
		cleared = append(cleared, old)
	}
	return f.WaitingAbove(cleared)
}

// WaitingAbove returns an action that has yet to run and is, rests on or would be rechecked onto one
// of the versions, or that repeats such an action. It returns zero if there is none.
func (f *Firewall) WaitingAbove(versions []Seq) Seq {
	v := f.view
	w := v.startWalk(versions)
	defer w.done()
	var stopped []Seq
	for at := 0; at < len(w.reached); at++ {
		s := w.reached[at].Seq
		standsFor := []Seq{s}
		if v.Newest(s) == s {
			standsFor = v.History(s)
			if v.openAction(s) && v.Current(s) {
				return s
			}
			stopped = append(stopped, standsFor...)
		}
		for _, version := range standsFor {
			for child := range v.Children(version) {
				w.visit(child, 0, -1)
			}
		}
	}
	if repeating := f.Repeating(stopped); len(repeating) > 0 {
		return repeating[0]
	}
	return 0
}

// clearedByMark returns the versions from which a mark removes a cause.
func (d *Draft) clearedByMark(m Mark) []Seq {
	v := d.view
	if m.Version > v.totals.Versions || m.Source > v.totals.Sources {
		return nil
	}
	switch m.Kind {
	case Endorsed:
		if !v.TrustedWhenRestored(v.From(m.Version)) {
			return []Seq{m.Version}
		}
	case Trusted:
		return slices.DeleteFunc(slices.Clone(v.VersionsOf(m.Source)), func(s Seq) bool {
			return v.From(s) != m.Source || v.Endorsed(s)
		})
	case Restored:
		return v.versionsRelyingOn(m.Source)
	case Lifted:
		return v.VersionsAbout(m.Thing)
	case Cleared:
		if !d.Retracted(m.Version) {
			return []Seq{m.Version}
		}
	case Settled:
		newest := v.Newest(m.Version)
		reopened := d.hasMark(m.Version, Disputed) || d.hasMark(newest, Disputed)
		if !reopened && !d.Retracted(newest) {
			return []Seq{newest}
		}
	default:
	}
	return nil
}

// losesCause reports whether the next version of a node lacks a cause that the old one has, or drops a parent with one.
func (d *Draft) losesCause(old Seq, next Version) bool {
	v := d.view
	kept := v.causesOf(next, d.hasMark(next.Seq, Endorsed))
	if slices.ContainsFunc(v.causes(old), func(c cause) bool { return !slices.Contains(kept, c) }) {
		return true
	}
	keptNodes := map[Seq]bool{}
	for _, parent := range next.Parents {
		keptNodes[d.FirstVersion(parent)] = true
	}
	var dropped []Seq
	for _, parent := range v.Parents(old) {
		if !keptNodes[v.FirstVersion(parent)] {
			dropped = append(dropped, v.Newest(parent))
		}
	}
	return v.anyCauseFrom(dropped)
}

// anyCauseFrom reports whether there is a cause in any of the versions, or in the newest version of anything that
// they rest on.
func (v *View) anyCauseFrom(versions []Seq) bool {
	w := v.startWalk(versions)
	defer w.done()
	for at := 0; at < len(w.reached); at++ {
		s := w.reached[at].Seq
		if v.flags.at(s).own&(blocking&^superseded) != 0 {
			return true
		}
		for _, parent := range v.Parents(s) {
			w.visit(v.Newest(parent), 0, -1)
		}
	}
	return false
}

// causes returns a version's own causes. It leaves out a waiting change, which follows the node to its next version.
func (v *View) causes(s Seq) []cause {
	causes := v.causesOf(v.Version(s), v.Endorsed(s))
	if v.flags.at(s).own&retracted != 0 {
		causes = append(causes, cause{reason: ReasonRetracted})
	}
	if len(v.SuspectedBy(s)) > 0 {
		causes = append(causes, cause{reason: ReasonDisputed})
	}
	return causes
}

// causesOf returns the causes that a version has from its sources and things. Those that are not in the view yet give
// none.
func (v *View) causesOf(version Version, isEndorsed bool) []cause {
	var causes []cause
	for _, source := range append(slices.Clone(version.By), version.From) {
		if source <= v.totals.Sources && v.Quarantined(source) {
			causes = append(causes, cause{reason: ReasonTainted, quarantined: source})
		}
	}
	if from := version.From; from != 0 && from <= v.totals.Sources && !v.sourceState(from).trusted && !isEndorsed {
		untrusted := cause{reason: ReasonTainted, untrustedType: v.sources[from].TypeKey}
		if v.sourceState(from).lowered {
			untrusted.untrustedType = unwaivable
		}
		causes = append(causes, untrusted)
	}
	for _, thing := range version.RelevanceOrEmpty().About {
		if len(v.HeldBy(thing)) > 0 {
			causes = append(causes, cause{reason: ReasonHeld, thing: thing})
		}
	}
	return causes
}
