package graph

import (
	"cmp"
	"slices"
)

// FollowUp is an action that ran on something that later failed.
type FollowUp struct {
	// Action is the version that ran.
	Action Seq
	// Cause is the latest failure beneath it.
	Cause Move
}

// FollowUps returns the follow-ups that no person has handled since their cause, oldest cause first.
func (v *View) FollowUps() []FollowUp {
	return v.unhandled(remember(&v.memo, &v.memo.alarms, v.alarmed))
}

func (v *View) unhandled(alarms []FollowUp) (open []FollowUp) {
	for _, f := range alarms {
		if v.LastMark(f.Action, Handled).Revision < f.Cause.Revision {
			open = append(open, f)
		}
	}
	return open
}

// CauseID packs the cause into a number that sorts by age. One ledger entry can hold several causes, so the low half
// is even for a version and odd for a source.
func (f FollowUp) CauseID() int64 {
	return f.Cause.Revision<<32 | cmp.Or(2*int64(f.Cause.Version), 2*int64(f.Cause.Source)+1)
}

// FollowUpsByCause groups FollowUps, with causes and actions oldest first. Every page counts them, so they are kept
// until one opens or is handled. The caller must not change the result.
func (v *View) FollowUpsByCause() [][]FollowUp {
	alarms := remember(&v.memo, &v.memo.alarms, v.alarmed)
	return remember(&v.memo, &v.memo.followUps, func() (groups [][]FollowUp) {
		open := v.unhandled(alarms)
		slices.SortFunc(open, func(a, b FollowUp) int {
			return cmp.Or(cmp.Compare(a.CauseID(), b.CauseID()), cmp.Compare(a.Action, b.Action))
		})
		for start, end := 0, 1; start < len(open); end++ {
			if end == len(open) || open[end].CauseID() != open[start].CauseID() {
				groups = append(groups, open[start:end:end])
				start = end
			}
		}
		return groups
	})
}

func (v *View) CountFollowUps() (count int) {
	for _, group := range v.FollowUpsByCause() {
		count += len(group)
	}
	return count
}

// FollowUpOf returns the open follow-up of the version that ran, if it has one.
func (v *View) FollowUpOf(ran Seq) (FollowUp, bool) {
	for _, group := range v.FollowUpsByCause() {
		if at, found := slices.BinarySearchFunc(group, ran, func(f FollowUp, s Seq) int { return int(f.Action - s) }); found {
			return group[at], true
		}
	}
	return FollowUp{}, false
}

// alarmed finds the executed actions with a later alarm beneath them. An alarm is a retraction, a rejection, a
// correction or a quarantine. Only another alarm or an undo can change the answer, so it stays cached until then.
func (v *View) alarmed() []FollowUp {
	var runs, alarms []Move
	for m := range v.marksBetween(0, v.totals.Marks) {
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
			for _, endorsement := range upTo(v.endorsements[alarm.Source], alarm.Seq) {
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
