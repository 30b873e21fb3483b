package graph

import (
	"cmp"
	"slices"
)

// actionStates is every action by its state. Its lists never change once made, so readers may share it.
type actionStates struct {
	byState  map[State][]Seq
	revision int64
	// until is when an approval next expires or a cap has more room, which changes a state with no new revision.
	until int64
	// entangled holds the actions whose state does not follow from their own flags alone.
	entangled      []Seq
	blockingCauses *BlockingCauses
}

// ActionsByState returns the newest version of every action, oldest action first.
// The caller must not change the result.
func (v *View) ActionsByState(now int64) map[State][]Seq { return v.actionStates(now).byState }

// actionStates judges again only the actions whose state may have changed.
func (v *View) actionStates(now int64) *actionStates {
	v.memo.mu.Lock()
	defer v.memo.mu.Unlock()
	known := v.memo.actionStates
	lines := v.Actions()
	if known != nil && known.revision == v.revision && now < known.until {
		return known
	}
	var before map[State][]Seq
	if known != nil {
		if doubtful := v.doubtful(known); !v.tooManyToPatch(len(doubtful)) {
			before = known.byState
			lines = doubtful
		}
	}
	firewall := v.Firewall(now)
	fresh := &actionStates{byState: map[State][]Seq{}, revision: v.revision, until: v.nextStandingChange(now)}
	for _, line := range lines {
		action := v.Newest(line)
		state := firewall.State(action)
		fresh.byState[state] = append(fresh.byState[state], action)
		if until := v.marks[v.line(line).approval].Until; state == StateApproved && until != 0 {
			fresh.until = min(fresh.until, until)
		}
		// Approvals and waivers reach an action through marks on it.
		if !v.HasRun(action) && v.Current(action) && (v.versions[action].hasTwin || len(v.lineMarks[line]) > 0) {
			fresh.entangled = append(fresh.entangled, line)
		}
	}
	for state, actions := range before {
		fresh.byState[state] = v.patched(actions, lines, fresh.byState[state])
	}
	v.memo.actionStates = fresh
	v.memo.touched = nil
	return fresh
}

// tooManyToPatch reports whether judging every action would be about as quick.
func (v *View) tooManyToPatch(actions int) bool { return actions > 64+len(v.actions)/8 }

// doubtful returns the first versions of the actions that known may be wrong about, oldest first.
func (v *View) doubtful(known *actionStates) []Seq {
	lines := slices.Clone(known.entangled)
	keys := map[twinKey]bool{}
	for _, s := range v.memo.touched {
		lines = append(lines, v.FirstVersion(s))
		if v.versions[s].hasTwin && v.versions[s].Revision > known.revision {
			for _, key := range v.callDigests[s].twinsUnder() {
				keys[key] = true
			}
		}
	}
	for key := range keys {
		for _, twin := range upTo(v.twins[key], v.totals.Versions) {
			lines = append(lines, v.FirstVersion(twin))
		}
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

// patched returns a list of actions without those of the given lines, and with added, which are among those lines.
func (v *View) patched(actions, lines, added []Seq) []Seq {
	var merged []Seq
	for _, line := range lines {
		at, listed := slices.BinarySearchFunc(
			actions, line, func(action, line Seq) int { return cmp.Compare(v.FirstVersion(action), line) },
		)
		joins := len(added) > 0 && v.FirstVersion(added[0]) == line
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
		merged, actions = append(merged, actions[:at]...), actions[at+int(bit(listed)):]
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
