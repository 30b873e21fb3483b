package graph

import (
	"cmp"
	"slices"
)

// FollowUp is an action that ran on something that later failed.
type FollowUp struct {
	// Action is the version that ran.
	Action Seq
	// Cause is the latest failure beneath it. Follow-ups share it, so it must not be changed.
	Cause *Move
}

// FollowUps returns the follow-ups that no person has handled since their cause, oldest cause first.
func (v *View) FollowUps() []FollowUp {
	return v.unhandled(remember(&v.memo, &v.memo.alarms, v.alarmed))
}

func (v *View) unhandled(alarms []FollowUp) []FollowUp {
	open := make([]FollowUp, 0, len(alarms))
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
