package graph

import (
	"cmp"
	"slices"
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
	slices.SortFunc(actions, func(a, b Seq) int { return cmp.Compare(v.FirstVersion(a), v.FirstVersion(b)) })
	return actions
}

// GuardMark returns the mark with which an action passed the guard, with a zero Seq if it has not.
func (v *View) GuardMark(action Seq) Mark { return v.LastMark(v.Execution(action).Version, Guarded) }

// Outcome returns the mark that says how an action ended, with a zero Seq if none does.
func (v *View) Outcome(action Seq) Mark { return v.marks[v.nodeState(action).outcome] }

// BlockedSinceExecution reports whether the grounds on which an action was allowed to execute no longer hold. It
// takes the version that ran.
func (f *Firewall) BlockedSinceExecution(action Seq) bool {
	v := f.view
	ran := v.Execution(action)
	approval := f.Approval(action)
	reasons := f.reasonsAgainst(action, v.flags[action].all())
	switch {
	case !v.Current(action), !reasons.overriddenBy(byApproval):
		return true
	case v.LastMark(action, Revoked).Seq > ran.Seq, v.lastRejection(action).Seq > ran.Seq:
		return true
	case slices.ContainsFunc(v.approvalsOf(action), func(m Mark) bool { return v.quarantineOfSigner(m).Seq > ran.Seq }):
		return true
	case ran.Under != 0 && (v.Lapse(ran.Under, f.now) != "" || v.Quarantined(ran.By) || v.lacksSignatures(ran)):
		return true
	case approval != nil && approval.Withdrawal == "":
		return approval.Until() != 0 && f.now >= approval.Until()
	case approval != nil && approval.Withdrawal == Incomplete && ran.Under == 0:
		return reasons != 0
	case f.reasonsAgainst(action, 0) != 0:
		// A reason that is about the action alone leaves no move in its ancestry.
		return true
	default:
		// An approval that excused a cause at the time of execution does not excuse a later one.
		return reasons != 0 && v.lastMoveUnder(action) > ran.Revision
	}
}

// ActionsByOutcome returns the newest version of every action that has run, oldest action first.
// It remembers what outcomeOf says until the view moves. The caller must not change the result.
func (v *View) ActionsByOutcome(outcomeOf func(Seq) MarkKind) map[MarkKind][]Seq {
	return remember(&v.memo, &v.memo.outcomes, func() map[MarkKind][]Seq {
		byOutcome := map[MarkKind][]Seq{}
		for _, node := range v.Actions() {
			if kind := outcomeOf(node); kind != "" {
				byOutcome[kind] = append(byOutcome[kind], v.Newest(node))
			}
		}
		return byOutcome
	})
}
