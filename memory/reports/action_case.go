package reports

import (
	"context"
	"slices"

	"stale/memory"
	"stale/memory/firewall"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/internal/filing"
	"stale/memory/internal/payloads"
	"stale/memory/lists"
)

const (
	caseCauses  = 10
	caseGrounds = 10
	caseWaiting = 3
)

// ActionCase is what a person needs to decide on an action.
type ActionCase struct {
	ActionSummary

	Verdict *memory.Verdict
	// Causes is what blocks it, or would without its approval. It is empty once nothing is left to decide.
	Causes Chains
	// Held holds the first few of the held things that it, or anything beneath it, is about.
	Held []*memory.Thing
	// Grounds holds the first few of what it rests on directly.
	Grounds []*memory.Node
	// Waiting holds the nearest few changes beneath it that wait for review.
	Waiting []WaitingChange
	// Controls is nil if its tool has none.
	Controls *ControlCase
	Ran      *memory.Act
	// FollowUp is what failed after it ran, until that is handled.
	FollowUp *memory.Move
	// Next is the id of the blocked action proposed after it, or else of the oldest.
	Next string
	May  ActionChoices
	// MaySign says that the caller can sign a standing approval.
	MaySign bool
}

type WaitingChange struct {
	ItemID string
	Fact   *memory.Node
}

// ActionChoices says what the caller can do with an action as it stands.
type ActionChoices struct {
	Approve, Reject, Revoke, MarkHandled bool
	// MarkDone is for a person's own action. An agent executes its own as it carries it out.
	MarkDone bool
}

func (s *Service) ActionCase(ctx context.Context, caller memory.Caller, in memory.IDQuery) (*ActionCase, error) {
	settings, err := s.engine.ReadSettings(ctx, caller)
	if err != nil {
		return nil, err
	}
	return engine.Query(ctx, s.engine, caller, in, func(v *engine.View) (*ActionCase, error) {
		action, err := v.ActionNamed(in.ID)
		if err != nil {
			return nil, err
		}
		parents := v.Parents(action)
		c := &ActionCase{
			ActionSummary: actionSummary(v, action), Verdict: v.ShowVerdict(action),
			Grounds: lists.Map(lists.First(parents, caseGrounds), v.ShowNode),
		}
		if len(c.Reasons) > 0 {
			c.Causes = chains(v, v.Rules().Verdict(action).Blockers, caseCauses)
		}
		if c.State == graph.StateHeld {
			c.Held = lists.Map(heldBeneath(v, action), v.ShowThing)
		}
		if ran := v.Execution(action); ran.Seq != 0 {
			c.Ran = v.ShowAct(ran)
			c.FollowUp = openFollowUp(v, ran.Version)
		}
		if c.Verdict.PendingReviews > 0 {
			c.Waiting = waitingBeneath(v, action)
		}
		next := append(blockedAfter(v, v.FirstVersion(action), 1), blockedAfter(v, 0, 1)...)
		if len(next) > 0 && v.ID(next[0]) != c.ID {
			c.Next = v.ID(next[0])
		}
		c.MaySign = settings.MaySign(caller.Actor)
		c.May = c.choices(caller.Actor, *settings)
		approved := c.Verdict.Approval != nil && c.Verdict.Approval.State != memory.ApprovalWithdrawn
		addControls(v, c, action, *settings)
		if approved && caller.Reviews() && c.State.Stopped() {
			c.May.Revoke = true
		}
		if approved && caller.Reviews() && firewall.AwaitsGuard(v, action) {
			v.WithNodeText(action, func(t memory.NodeText) { _, c.May.Revoke = payloads.AsToolCall([]byte(t.Payload)) })
		}
		return c, nil
	})
}

func heldBeneath(v *engine.View, action graph.Seq) []graph.ThingSeq {
	var held []graph.ThingSeq
	for _, at := range append([]graph.Reached{{Seq: action}}, v.Ancestors(action)...) {
		for _, thing := range v.Relevance(at.Seq).About {
			if len(held) < memory.SampleSize && len(v.HeldBy(thing)) > 0 && !slices.Contains(held, thing) {
				held = append(held, thing)
			}
		}
	}
	return held
}

func waitingBeneath(v *engine.View, action graph.Seq) []WaitingChange {
	var waiting []WaitingChange
	for _, ancestor := range v.Ancestors(action) {
		if v.WaitingOn(ancestor.Seq) == 0 {
			continue
		}
		for _, item := range filing.WaitingOn(v, ancestor.Seq) {
			if slices.ContainsFunc(waiting, func(listed WaitingChange) bool { return listed.ItemID == item }) {
				continue
			}
			waiting = append(waiting, WaitingChange{item, v.ShowNode(ancestor.Seq)})
			if len(waiting) == caseWaiting {
				return waiting
			}
		}
	}
	return waiting
}

func openFollowUp(v *engine.View, ran graph.Seq) *memory.Move {
	if f, isOpen := v.FollowUpOf(ran); isOpen {
		return firewall.FollowUpCause(v, f)
	}
	return nil
}

func (c *ActionCase) choices(actor memory.Actor, settings memory.Settings) ActionChoices {
	if memory.People("decide on an action").Check(actor) != nil {
		return ActionChoices{}
	}
	return ActionChoices{
		Approve:     c.State.Approvable() && settings.MayApprove(actor),
		Reject:      c.State.Stopped() || c.State.Allowed() || c.State == graph.StateRetracted,
		Revoke:      c.State == graph.StateApproved,
		MarkHandled: c.FollowUp != nil,
		MarkDone:    c.State.Allowed() && c.Proposed.ByID == actor.Source,
	}
}
