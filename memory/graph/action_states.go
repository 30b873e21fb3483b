package graph

import (
	"cmp"
	"slices"
)

// actionStates lists every action by its state. The lists never change once made, so readers may share them.
type actionStates struct {
	byState  map[State][]Seq
	revision int64
	// until is when an approval next expires or a cap has more room, which changes a state with no new revision.
	until int64
	// alwaysRejudged holds the actions whose state also depends on their twins or marks, and not only on their flags.
	alwaysRejudged []Seq
	blockingCauses *BlockingCauses
}

// ActionsByState returns the newest version of every action, oldest action first.
// The caller must not change the result.
func (v *View) ActionsByState(now int64) map[State][]Seq { return v.actionStates(now).byState }

// actionStates returns the cached states, after judging again the actions whose state may have changed.
func (v *View) actionStates(now int64) *actionStates {
	v.memo.mu.Lock()
	defer v.memo.mu.Unlock()
	cached := v.memo.actionStates
	nodes := v.Actions()
	if cached != nil && cached.revision == v.revision && now < cached.until {
		return cached
	}
	var before map[State][]Seq
	if cached != nil {
		if changed := v.possiblyChanged(cached); !v.tooManyToPatch(len(changed)) {
			before = cached.byState
			nodes = changed
		}
	}
	firewall := v.Firewall(now)
	fresh := &actionStates{byState: map[State][]Seq{}, revision: v.revision, until: v.nextStandingChange(now)}
	// Nearly all of a long history has run, and needs no more thought.
	executed := make([]Seq, 0, len(nodes))
	for _, node := range nodes {
		action := v.Newest(node)
		if v.HasRun(action) {
			executed = append(executed, action)
			continue
		}
		state := firewall.State(action)
		fresh.byState[state] = append(fresh.byState[state], action)
		if v.nodeState(node).approval != 0 && (state == StateApproved || state.Stopped()) {
			fresh.until = min(fresh.until, cmp.Or(firewall.Approval(action).Until(), fresh.until))
		}
		// Both kinds of approval reach an action through marks on it.
		if v.Current(action) && (v.versions[action].hasTwin || v.hasMarksBeyondControls(node)) {
			fresh.alwaysRejudged = append(fresh.alwaysRejudged, node)
		}
	}
	if len(executed) > 0 {
		fresh.byState[StateExecuted] = executed
	}
	for state, actions := range before {
		fresh.byState[state] = v.patched(actions, nodes, fresh.byState[state])
	}
	v.memo.actionStates = fresh
	v.memo.touched = nil
	return fresh
}

// hasMarksBeyondControls leaves out what controls found, since possiblyChanged knows when that comes to matter.
func (v *View) hasMarksBeyondControls(node Seq) bool {
	return slices.ContainsFunc(v.marksOfNode(node), func(at MarkSeq) bool { return !v.markKind(at).traits().isFinding })
}

// tooManyToPatch reports whether judging every action would be about as quick.
func (v *View) tooManyToPatch(actions int) bool { return actions > 64+len(v.actions)/8 }

// possiblyChanged returns the first versions of the actions whose cached state may be out of date, oldest first.
func (v *View) possiblyChanged(cached *actionStates) []Seq {
	nodes := slices.Clone(cached.alwaysRejudged)
	keys := map[twinKey]bool{}
	for _, s := range v.memo.touched {
		nodes = append(nodes, v.FirstVersion(s))
		if v.HasRun(s) {
			for _, doer := range v.sharingDeeds(s) {
				nodes = append(nodes, v.FirstVersion(doer))
			}
		}
		if v.versions[s].hasTwin && v.versions[s].Revision > cached.revision {
			for _, key := range v.callDigests[s].twinsUnder() {
				keys[key] = true
			}
		}
	}
	for key := range keys {
		open, _ := v.openTwins(key)
		for _, twin := range open {
			nodes = append(nodes, v.FirstVersion(twin))
		}
	}
	slices.Sort(nodes)
	return slices.Compact(nodes)
}

// patched returns a list of actions with the rejudged nodes taken out and added put in. Each of added is a version of
// one of those nodes. It copies the list only if something changes.
func (v *View) patched(actions, nodes, added []Seq) []Seq {
	var merged []Seq
	byNode := func(action, node Seq) int { return cmp.Compare(v.FirstVersion(action), node) }
	for _, node := range nodes {
		at, listed := slices.BinarySearchFunc(actions, node, byNode)
		joins := len(added) > 0 && v.FirstVersion(added[0]) == node
		if listed && joins && actions[at] == added[0] {
			added = added[1:]
			continue
		}
		if !listed && !joins {
			continue
		}
		if merged == nil {
			merged = make([]Seq, 0, len(actions)+len(added))
		}
		merged = append(merged, actions[:at]...)
		if listed {
			at++
		}
		actions = actions[at:]
		if joins {
			merged = append(merged, added[0])
			added = added[1:]
		}
	}
	if merged == nil {
		return actions
	}
	return append(merged, actions...)
}
