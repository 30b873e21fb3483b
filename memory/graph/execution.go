package graph

import (
	"cmp"
	"slices"
)

// MakingCall returns the wanted actions whose payload has the given digest, oldest first: of each, the version that
// ran, or else its newest. It may leave out those that have run and have since passed the guard or been given an outcome.
func (v *View) MakingCall(payloadKey int64, wanted func(Seq) bool) []Seq {
	open, _ := v.openTwins(twinKey{byPayload, payloadKey})
	actions := slices.DeleteFunc(slices.Clone(open), func(s Seq) bool { return !v.makesCall(s) || !wanted(s) })
	slices.SortFunc(actions, func(a, b Seq) int { return cmp.Compare(v.FirstVersion(a), v.FirstVersion(b)) })
	return actions
}

// LastMakingCall returns the latest wanted action with that payload, finished or not, or zero.
func (v *View) LastMakingCall(payloadKey int64, wanted func(Seq) bool) Seq {
	for _, s := range slices.Backward(v.allTwins(twinKey{byPayload, payloadKey})) {
		if v.makesCall(s) && wanted(s) {
			return s
		}
	}
	return 0
}

func (v *View) makesCall(s Seq) bool { return s == cmp.Or(v.Execution(s).Version, v.Newest(s)) }

// GuardMark returns the mark with which an action passed the guard, with a zero Seq if it has not.
func (v *View) GuardMark(action Seq) Mark { return v.LastMark(v.Execution(action).Version, Guarded) }

// Outcome returns the mark that says how an action ended, with a zero Seq if none does.
func (v *View) Outcome(action Seq) Mark { return v.Mark(v.nodeState(action).outcome) }

// BlockedSinceExecution reports whether the grounds on which an action was allowed to execute no longer hold. It
// takes the version that ran.
func (f *Firewall) BlockedSinceExecution(action Seq) bool {
	v := f.view
	ran := v.Execution(action)
	approval := f.Approval(action)
	reasons := f.reasonsAgainst(action, v.flags.at(action).all())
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

// ActionsByOutcome returns the newest version of every action that has an outcome, oldest action first. It remembers
// what outcomeOf says of an action until something happens to it. The caller must not change the result.
func (v *View) ActionsByOutcome(outcomeOf func(Seq) MarkKind) map[MarkKind][]Seq {
	m := &v.memo
	m.mu.Lock()
	defer m.mu.Unlock()
	nodes := v.Actions()
	if m.outcomes != nil {
		nodes = slices.Compact(slices.Sorted(slices.Values(m.touchedRuns)))
	}
	fresh := map[MarkKind][]Seq{}
	for _, node := range nodes {
		if kind := outcomeOf(node); kind != "" {
			fresh[kind] = append(fresh[kind], v.Newest(node))
		}
	}
	for kind, actions := range m.outcomes {
		if patched := v.patched(actions, nodes, fresh[kind]); len(patched) > 0 {
			fresh[kind] = patched
		}
	}
	m.outcomes = fresh
	m.touchedRuns = nil
	return fresh
}
