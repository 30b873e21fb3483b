package engine

import (
	"cmp"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/payloads"
	"stale/memory/ledger"
	"stale/memory/lists"
)

// ShowVerdict asks the firewall about an action, and builds the answer.
func (v *View) ShowVerdict(action graph.Seq) *memory.Verdict {
	v.expose(action)
	judged := v.Rules().Verdict(action)
	verdict := &memory.Verdict{
		ID:             v.ID(action),
		Ref:            v.Ref(action),
		Allowed:        judged.State.Allowed(),
		State:          judged.State,
		Blockers:       lists.Map(judged.Blockers.Nearest, v.ShowBlocker),
		BlockersTotal:  judged.Blockers.Total,
		Standing:       v.showStandingMatch(judged.Standing),
		AncestryHash:   judged.AncestryHash,
		PendingReviews: judged.Waiting,
		Revision:       v.Revision(),
		PageURL:        v.ActionURL(action),
	}
	if v.Past {
		// A verdict about the past must never be taken as leave to run now.
		verdict.WasAllowed = new(verdict.Allowed)
		verdict.Allowed = false
	}
	if v.Traced(action) {
		v.WithNodeText(action, func(text memory.NodeText) {
			trace := text.ReadTrace()
			verdict.Run = trace.Run
			verdict.RunID = trace.RunID
			verdict.Arguments = trace.Arguments
		})
	}
	if needed := v.ApprovalsNeeded(action); needed > 1 {
		verdict.ApprovalsNeeded = needed
	}
	if judged.Approval != nil {
		verdict.Approval = v.showApproval(*judged.Approval, verdict.ApprovalsNeeded > 1)
	}
	if judged.State == graph.StateRejected {
		verdict.Rejection = v.ShowAct(v.LastMark(action, graph.Rejected))
	}
	return verdict
}

func (v *View) ActionURL(action graph.Seq) string {
	return v.PageURL("/actions/" + v.ID(action))
}

// WithVerdict adds its verdict to the node of an action.
func (v *View) WithVerdict(s graph.Seq, node *memory.Node) *memory.Node {
	if node.Kind == graph.Action {
		node.Verdict = v.ShowVerdict(s)
	}
	return node
}

func (v *View) ShowBlocker(b graph.Blocker) memory.Blocker {
	cause := b.Path[len(b.Path)-1]
	blocker := memory.Blocker{
		Reason:   b.Reason,
		Path:     lists.Map(b.Path, v.ID),
		SourceID: v.SourceID(b.Source),
		Ref:      v.Ref(cause),
		ThingID:  v.ThingID(b.Thing),
	}
	if b.Reason == graph.ReasonStale && v.Status(cause) == graph.StatusExpired {
		blocker.ExpiredAt = memory.TimeOf(v.Expiry(cause))
	}
	recalls := v.HeldBy(b.Thing)
	if b.Reason == graph.ReasonDisputed {
		recalls = v.SuspectedBy(cause)
	}
	if len(recalls) > 0 {
		blocker.RecallID = recalls[0]
	}
	return blocker
}

func (v *View) showApproval(a graph.Approval, ofSeveral bool) *memory.Approval {
	approval := &memory.Approval{
		Act:   v.ShowAct(a.Mark),
		State: memory.ApprovalActive,
		Ref:   v.Ref(a.Mark.Version),
		Cause: a.Withdrawal,
	}
	if until := cmp.Or(a.Until(), a.Mark.Until); until != 0 {
		approval.ExpiresAt = memory.TimeOf(until)
	}
	if ofSeveral {
		approval.Approvers = lists.Map(a.Counted, v.ShowAct)
	}
	if a.IsWithdrawn() {
		approval.State = memory.ApprovalWithdrawn
	}
	if a.Withdrawal == graph.Incomplete {
		approval.State = memory.ApprovalPartial
		approval.Cause = ""
	}
	if a.Withdrawal == graph.WithdrawnMoved {
		moves := v.MovesSince(a.Mark.Revision, a.Mark.Version)
		approval.Moved = v.ShowMoves(moves)
		approval.MovedTotal = len(moves)
	}
	if a.Alarm.Seq != 0 {
		approval.Moved = []*memory.Move{v.ShowMove(a.Alarm)}
		approval.MovedTotal = 1
	}
	if a.Revocation.Seq != 0 {
		approval.Revocation = v.ShowAct(a.Revocation)
	}
	return approval
}

func (v *View) ShowStandingApproval(signed graph.MarkSeq) *memory.StandingApproval {
	mark := v.Mark(signed)
	now := v.Now.UnixMicro()
	count, sum := v.Spending(signed).Used(now)
	approval := &memory.StandingApproval{
		ID: mark.Item, State: memory.StandingActive, Signed: v.ShowAct(mark), ExpiresAt: memory.TimeOf(mark.Until),
		UsedCount: int(count), UsedSum: memory.AmountOf(sum), Runs: len(v.RunsUnder(signed)),
		PageURL: v.PageURL("/standing-approvals/" + mark.Item),
	}
	if lapse := v.Lapse(signed, now); lapse != "" {
		approval.State = memory.StandingState(lapse)
	}
	if cancelled := v.Cancellation(signed); cancelled.Seq != 0 {
		approval.Revocation = v.ShowAct(cancelled)
	}
	approval.Signatures = append([]*memory.Act{approval.Signed}, lists.Map(v.Signatures(signed)[1:], v.ShowAct)...)
	approvalsByTool := v.ApprovalsByTool()
	v.WithMarkText(signed, func(text memory.MarkText) {
		// Damaged terms must not keep it from being listed and revoked.
		terms, _ := ledger.ReadTerms(text)
		approval.StandingTerms = terms.StandingTerms
		approval.Name = terms.Name
		approval.SignaturesNeeded = max(1, approvalsByTool[payloads.ToolKey(terms.Tool)])
		if approval.State == memory.StandingActive && len(approval.Signatures) < approval.SignaturesNeeded {
			approval.State = memory.StandingPending
		}
	})
	return approval
}

func (v *View) showStandingMatch(match graph.StandingMatch) *memory.StandingMatch {
	if match.Under == 0 {
		return nil
	}
	shown := &memory.StandingMatch{
		StandingApproval: v.ShowStandingApproval(match.Under),
		Applies:          match.Obstacle == "",
		Cause:            match.Obstacle,
	}
	if match.Amount != 0 {
		shown.Amount = memory.AmountOf(match.Amount)
	}
	return shown
}

// ShowPauses lists the pauses in force, with the workspace's first.
func (v *View) ShowPauses() []*memory.Pause {
	return lists.Map(v.Pauses(), func(mark graph.Mark) *memory.Pause {
		return &memory.Pause{Act: v.ShowAct(mark), Agent: v.SourceID(mark.Agent)}
	})
}

// WithControls asks for the text of a Controlled mark, and passes it to use when the texts are fetched. It does nothing
// for no mark.
func (v *View) WithControls(controlled graph.Mark, use func(ledger.ControlTerms)) {
	if controlled.Seq == 0 {
		return
	}
	v.WithMarkText(controlled.Seq, func(text memory.MarkText) {
		// Damaged controls must not keep the tool from being shown. No action is written under them.
		terms, _ := ledger.ReadControls(text)
		use(terms)
	})
}
