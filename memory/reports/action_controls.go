package reports

import (
	"slices"

	"stale/memory"
	"stale/memory/firewall"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/ledger"
	"stale/memory/lists"
)

// ControlCase is what the controls of its tool ask of an action.
type ControlCase struct {
	memory.Controls

	Tool string
	// CallerRefusal says why the caller's approval would not count among several, if it would not.
	CallerRefusal string

	settings memory.Settings
	// leftOut holds the source ids of those who proposed the action, have approved it, or are quarantined.
	leftOut []string
}

// WouldCount reports whether a person could give one of the approvals that are still needed.
func (c *ControlCase) WouldCount(person memory.Actor) bool {
	return c.settings.MayApprove(person) && !slices.Contains(c.leftOut, person.Source)
}

// addControls adds to a case the controls that hold for its action, if any do.
func addControls(v *engine.View, c *ActionCase, action graph.Seq, settings memory.Settings) {
	controls := &ControlCase{settings: settings}
	v.WithControls(v.ControlsOf(action), func(terms ledger.ControlTerms) {
		controls.Controls = terms.Controls
		controls.Tool = terms.Tool
		if !terms.IsNone() {
			c.Controls = controls
		}
	})
	if v.ApprovalsNeeded(action) == 1 {
		return
	}
	leftOut := slices.Concat(v.Proposers(action), v.QuarantinedSources())
	if approval := v.Rules().Approval(action); approval != nil {
		leftOut = append(leftOut, lists.Map(approval.Counted, func(m graph.Mark) graph.SourceSeq { return m.By })...)
	}
	controls.leftOut = lists.Map(leftOut, v.SourceID)
	if err := firewall.RequireNewApprover(v, action, v.Caller.Source); err != nil && c.May.Approve {
		controls.CallerRefusal = memory.AsError(err).Message
		c.May.Approve = false
	}
}
