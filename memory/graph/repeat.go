package graph

import (
	"iter"
	"slices"
)

// twinKey is a key in the index of calls. Two actions are twins when their payloads are equal or, if either has none,
// their texts. Each action is filed under its own keys, and looks for its twins under the complementary ones.
type twinKey struct {
	sort   twinSort
	digest int64
}

type twinSort uint8

const (
	byPayload twinSort = iota
	byTextWithPayload
	byTextAlone
)

// filedUnder returns the keys under which an action with these digests is indexed.
func (s CallDigests) filedUnder() []twinKey {
	if s.PayloadKey == 0 {
		return []twinKey{{byTextAlone, s.TextKey}}
	}
	return []twinKey{{byPayload, s.PayloadKey}, {byTextWithPayload, s.TextKey}}
}

// twinsUnder returns the keys under which its twins are indexed.
func (s CallDigests) twinsUnder() [2]twinKey {
	if s.PayloadKey == 0 {
		return [2]twinKey{{byTextAlone, s.TextKey}, {byTextWithPayload, s.TextKey}}
	}
	return [2]twinKey{{byPayload, s.PayloadKey}, {byTextAlone, s.TextKey}}
}

// twinGroup sums up the actions filed under one key.
type twinGroup struct {
	// lastRun is the revision at which one of them last ran.
	lastRun int64
	// rejected and tainted hold those that have not made the call, oldest first. A held action counts as tainted.
	rejected, tainted []stoppedAction
}

type stoppedAction struct {
	node  Seq
	since int64
}

func (f *Firewall) group(key twinKey) twinGroup {
	v := f.view
	members, finished := v.openTwins(key)
	lastRun := v.marks[finished].Revision
	if len(members) == 0 {
		return twinGroup{lastRun: lastRun}
	}
	if group, ok := f.seen[key]; ok {
		return group
	}
	group := twinGroup{lastRun: lastRun}
	listed := map[Seq]bool{}
	for _, s := range members {
		node := v.FirstVersion(s)
		newest := v.Newest(s)
		ran := v.Execution(s)
		rejection := v.rejection(newest)
		switch {
		case ran.Version == s:
			group.lastRun = max(group.lastRun, ran.Revision)
		case listed[node] || ran.Seq != 0 && !v.leftBehind(s, ran):
		case rejection.Seq != 0:
			listed[node] = true
			group.rejected = append(group.rejected, stoppedAction{node, rejection.Revision})
		case v.Held(newest) || v.Tainted(newest) && !f.waivesCall(s, newest):
			listed[node] = true
			group.tainted = append(group.tainted, stoppedAction{node, v.versions[s].Revision})
		}
	}
	ranSince := func(a stoppedAction) bool { return a.since < group.lastRun }
	group.rejected = slices.DeleteFunc(group.rejected, ranSince)
	group.tainted = slices.DeleteFunc(group.tainted, ranSince)
	slices.SortFunc(group.tainted, func(a, b stoppedAction) int { return int(a.node - b.node) })
	if len(members) > 1 {
		if f.seen == nil {
			f.seen = map[twinKey]twinGroup{}
		}
		f.seen[key] = group
	}
	return group
}

// waivesCall reports whether the taint of an action is waived for the call that it made in one
// of its versions. Rewording a call into one that is covered must not clear the way for the first.
func (f *Firewall) waivesCall(version, newest Seq) bool {
	return f.view.callDigests[version].PayloadKey == f.view.callDigests[newest].PayloadKey &&
		f.StandingMatch(newest).applies()
}

// leftBehind reports whether a version's payload was reworded into another, which then ran with no person's approval.
func (v *View) leftBehind(version Seq, ran Mark) bool {
	if ran.Under == 0 {
		return false
	}
	call := v.callDigests[version].PayloadKey
	return call != 0 && call != v.callDigests[ran.Version].PayloadKey
}

// WithTwins returns the actions, and the newest version of each that one of them could come to repeat.
func (v *View) WithTwins(actions []Seq) []Seq {
	all := slices.Clone(actions)
	searched := map[twinKey]bool{}
	for _, action := range actions {
		if !v.versions[action].hasTwin {
			continue
		}
		for _, key := range v.callDigests[action].twinsUnder() {
			if searched[key] {
				continue
			}
			searched[key] = true
			open, _ := v.openTwins(key)
			for _, twin := range open {
				if ran := v.Execution(twin); ran.Seq == 0 || v.leftBehind(twin, ran) {
					all = append(all, v.Newest(twin))
				}
			}
		}
	}
	return all
}

func (f *Firewall) repeats(action Seq) bool {
	for range f.repeated(action) {
		return true
	}
	return false
}

// repeated yields the newest version of each stopped action that this one would repeat.
func (f *Firewall) repeated(action Seq) iter.Seq[Seq] {
	return func(yield func(Seq) bool) {
		v := f.view
		if !v.versions[action].hasTwin {
			return
		}
		if v.Traced(action) {
			v.rejectedTwins(action)(yield)
			return
		}
		keys := v.callDigests[action].twinsUnder()
		groups := [2]twinGroup{f.group(keys[0]), f.group(keys[1])}
		callSince := v.firstWithSameCall(action)
		named := map[Seq]bool{v.FirstVersion(action): true}
		for i, group := range groups {
			lastRun := max(groups[0].lastRun, groups[1].lastRun)
			if keys[i].sort == byPayload {
				// A run that shares only the text, which the agent chooses, has not made the stopped call.
				lastRun = group.lastRun
			}
			older, _ := slices.BinarySearchFunc(
				group.tainted, callSince, func(a stoppedAction, s Seq) int { return int(a.node - s) },
			)
			for _, stopped := range [...][]stoppedAction{group.rejected, group.tainted[:older]} {
				for _, other := range stopped {
					if other.since < lastRun || named[other.node] {
						continue
					}
					named[other.node] = true
					if !yield(v.Newest(other.node)) {
						return
					}
				}
			}
		}
	}
}

// rejectedTwins yields the other actions with this call that a person has rejected since it last ran. They are all that
// a traced action can repeat: its grounds are complete, so it cannot have left out what taints a twin.
func (v *View) rejectedTwins(action Seq) iter.Seq[Seq] {
	return func(yield func(Seq) bool) {
		call := v.callDigests[action].filedUnder()[0]
		var lastRun MarkSeq
		if runs := v.executions.through(call, v.totals.Marks); len(runs) > 0 {
			lastRun = runs[len(runs)-1].mark
		}
		named := map[Seq]bool{v.Newest(action): true}
		for _, filed := range slices.Backward(v.rejections.through(call, v.totals.Marks)) {
			twin := v.Newest(filed.version)
			if filed.mark < lastRun {
				return
			}
			if named[twin] || v.rejection(twin).Seq == 0 {
				continue
			}
			named[twin] = true
			if !yield(twin) {
				return
			}
		}
	}
}

// firstWithSameCall returns the version in which an action took on its present call. The action is dated from then,
// or an agent could reword an old, clean action into the one that was just stopped.
func (v *View) firstWithSameCall(action Seq) Seq {
	call := v.callDigests[action].filedUnder()[0]
	for {
		before := v.versions[action].supersedes
		if before == 0 || v.callDigests[before].filedUnder()[0] != call {
			return action
		}
		action = before
	}
}
