package graph

import "slices"

// FollowUp is an action that ran on something that later failed.
type FollowUp struct {
	// Action is the version that ran.
	Action Seq
	// Cause is the latest failure beneath it.
	Cause Move
}

// FollowUps returns the follow-ups that no person has handled since their cause, oldest cause first.
func (v *View) FollowUps() []FollowUp {
	var open []FollowUp
	for _, f := range remember(&v.memo, &v.memo.alarms, v.alarmed) {
		if v.LastMark(f.Action, Handled).Revision < f.Cause.Revision {
			open = append(open, f)
		}
	}
	return open
}

// alarmed finds the executed actions with a later alarm beneath them. An alarm is a retraction, a rejection, a
// correction or a quarantine. Only another alarm or an undo can change the answer, so it stays cached until then.
func (v *View) alarmed() []FollowUp {
	var runs, alarms []Move
	for _, m := range v.marks[1 : v.totals.Marks+1] {
		if m.Kind == Executed {
			runs = append(runs, m)
		} else if m.Kind.traits().opensFollowUps && len(runs) > 0 && !v.outlived(m) {
			alarms = append(alarms, m)
		}
	}
	if len(runs) == 0 {
		return nil
	}
	for s := v.countsAt(runs[0].Revision).Versions + 1; s <= v.totals.Versions; s++ {
		if v.versions[s].correction {
			alarms = append(alarms, v.replacement(s))
		}
	}
	alarms = slices.DeleteFunc(alarms, v.undone)
	if len(alarms) == 0 {
		return nil
	}
	slices.SortStableFunc(alarms, oldestFirst)

	// Both hold one more than the position of the latest alarm.
	latest := make([]int32, v.totals.Versions+1)
	latestOnSource := make([]int32, v.totals.Sources+1)
	for i, alarm := range alarms {
		if alarm.Source != 0 {
			latestOnSource[alarm.Source] = int32(i + 1)
			for _, endorsement := range upTo(v.sources[alarm.Source].endorsements, alarm.Seq) {
				latest[v.marks[endorsement].Version] = int32(i + 1)
			}
			continue
		}
		// What an undo brought back stands for its original, so the two fail together.
		for s := alarm.Version; s != 0; s = v.originalOf(s) {
			latest[s] = int32(i + 1)
		}
	}
	for s := Seq(1); s <= v.totals.Versions; s++ {
		latest[s] = max(latest[s], latestOnSource[v.From(s)])
		for _, by := range v.By(s) {
			latest[s] = max(latest[s], latestOnSource[by])
		}
		for _, parent := range v.Parents(s) {
			latest[s] = max(latest[s], latest[parent])
		}
	}
	var found []FollowUp
	for _, run := range runs {
		// The action also relied on whoever approved it, or signed its standing approval.
		at := latest[run.Version]
		for _, vouched := range slices.Concat(v.approvalsOf(run.Version), v.signaturesGiven(run.Under, run.Seq)) {
			at = max(at, latestOnSource[vouched.By])
		}
		if at != 0 && alarms[at-1].Revision > run.Revision {
			found = append(found, FollowUp{run.Version, alarms[at-1]})
		}
	}
	slices.SortStableFunc(found, func(a, b FollowUp) int { return oldestFirst(a.Cause, b.Cause) })
	return found
}

// undone reports whether the review decision that retracted or corrected a version was taken back.
func (v *View) undone(alarm Move) bool {
	return alarm.Version != 0 && v.broughtBackAs(alarm.Version) != 0
}
