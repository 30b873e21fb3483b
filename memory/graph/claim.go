package graph

import (
	"cmp"
	"slices"
)

// Marks on the version of an action that was claimed.
const (
	// Guarded says that its call has passed the guard.
	Guarded   MarkKind = "guarded"
	Succeeded MarkKind = "succeeded"
	Failed    MarkKind = "failed"
	// Unreported is no mark, but the want of either outcome.
	Unreported MarkKind = "unreported"
)

// MakingCall returns the actions whose payload has the given digest, oldest first: of each, the
// version that ran, or else its newest. It looks at no other action.
func (v *View) MakingCall(payloadKey int64) []Seq {
	var actions []Seq
	for _, s := range upTo(v.twins[twinKey{byPayload, payloadKey}], v.totals.Versions) {
		if s == cmp.Or(v.Execution(s).Version, v.Newest(s)) {
			actions = append(actions, s)
		}
	}
	slices.SortFunc(actions, func(a, b Seq) int { return cmp.Compare(v.Line(a), v.Line(b)) })
	return actions
}

// Passage returns the mark with which an action passed the guard, with a zero Seq if it has not.
func (v *View) Passage(action Seq) Mark { return v.LastMark(v.Execution(action).Version, Guarded) }

// Outcome returns the mark that says how an action ended, with a zero Seq if none does.
func (v *View) Outcome(action Seq) Mark { return v.marks[v.line(action).outcome] }

// BlockedSinceClaim reports whether what let an action be claimed no longer holds. It takes the version that ran.
func (f *Firewall) BlockedSinceClaim(action Seq) bool {
	v := f.view
	ran, approval := v.Execution(action), f.Approval(action)
	switch {
	case !v.Current(action), v.Held(action):
		return true
	case v.LastMark(action, Revoked).Seq > ran.Seq, v.lastRejection(action).Seq > ran.Seq:
		return true
	case approval != nil && v.quarantineOfSigner(approval.Mark).Seq > ran.Seq:
		return true
	case ran.Under != 0 && (v.Lapse(ran.Under, f.now) != "" || v.Quarantined(ran.By)):
		return true
	case approval != nil && approval.Withdrawal == "":
		return approval.Mark.Until != 0 && f.now >= approval.Mark.Until
	case f.repeats(action):
		return true
	default:
		// Whatever excused a cause at the claim excuses no later one.
		return v.flags[action].all()&(gone|tainted|disputed) != 0 && v.lastMoveUnder(action) > ran.Revision
	}
}

// ActionsByOutcome returns the newest version of every action that has run, oldest action first.
// It remembers what outcomeOf says until the view moves. The caller must not change the result.
func (v *View) ActionsByOutcome(outcomeOf func(Seq) MarkKind) map[MarkKind][]Seq {
	return remember(&v.memo, &v.memo.outcomes, func() map[MarkKind][]Seq {
		byOutcome := map[MarkKind][]Seq{}
		for _, line := range v.Actions() {
			if kind := outcomeOf(line); kind != "" {
				byOutcome[kind] = append(byOutcome[kind], v.Newest(line))
			}
		}
		return byOutcome
	})
}
