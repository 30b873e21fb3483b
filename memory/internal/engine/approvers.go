package engine

import (
	"slices"

	"stale/memory"
	"stale/memory/graph"
)

func (tx *Tx) callerQuarantined() bool { return tx.Quarantined(tx.FindSource(tx.Caller.Source)) }

// MayRelease reports whether the caller may let a blocked action through.
func (tx *Tx) MayRelease() bool {
	return tx.Settings.MayApprove(tx.Caller.Actor) && !tx.callerQuarantined()
}

// requireApprover refuses an entry in which a person lets through what they could not approve. It looks at the
// entry's records and not at the operation that made them, so it holds for every operation.
func (tx *Tx) requireApprover() error {
	if !tx.Caller.IsPerson() || tx.Entry.Verb == "" || tx.MayRelease() {
		return nil
	}
	marks := tx.Entry.Records.Marks
	if tx.callerQuarantined() && slices.ContainsFunc(marks, tx.callerVouches) {
		return memory.Errorf(
			memory.Forbidden,
			"You are quarantined, so you cannot approve, endorse or sign anything until you are restored.",
		)
	}
	// Any agent can quarantine the only approver, who must then have a way back.
	if tx.Settings.MayApprove(tx.Caller.Actor) && slices.ContainsFunc(marks, tx.restoresCaller) {
		return nil
	}
	return tx.RefuseRelease(tx.Rules().Released(tx.Entry.Records))
}

// callerVouches reports whether a mark is the caller's own approval, endorsement or signature.
func (tx *Tx) callerVouches(m graph.Mark) bool {
	return m.Kind.Vouches() && m.By == tx.FindSource(tx.Caller.Source)
}

func (tx *Tx) restoresCaller(m graph.Mark) bool {
	return m.Kind == graph.Restored && m.Source == tx.FindSource(tx.Caller.Source)
}

// RefuseRelease returns the error for a caller who may not unblock an action. It returns nil if action is zero.
func (tx *Tx) RefuseRelease(action graph.Seq) error {
	if action == 0 {
		return nil
	}
	why := "this workspace lets only certain people approve actions. Nothing was changed; ask one of them to do it."
	if tx.callerQuarantined() {
		why = "you are quarantined. Nothing was changed; ask another reviewer to do it."
	}
	return memory.Errorf(memory.Forbidden, "This would clear what blocks the action %s, and %s", tx.ID(action), why).
		With(memory.Details{PageURL: tx.ActionURL(action)})
}
