package memory

import (
	"context"
	"slices"

	"stale/memory/graph"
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

	Verdict *Verdict
	// Causes is what blocks it, or would without its approval. It is empty once nothing is left to decide.
	Causes Chains
	// Held holds the first few of the held things that it, or anything beneath it, is about.
	Held []*Thing
	// Grounds holds the first few of what it rests on directly.
	Grounds []*Node
	// Waiting holds the nearest few changes beneath it that wait for review.
	Waiting []WaitingChange
	Ran     *Act
	// FollowUp is what failed after it ran, until that is handled.
	FollowUp *Move
	// Next is the id of the blocked action proposed after it, or else of the oldest.
	Next string
	May  ActionChoices
}

type WaitingChange struct {
	ItemID string
	Fact   *Node
}

// ActionChoices says what the caller can do with an action as it stands.
type ActionChoices struct {
	Approve, Reject, Revoke, MarkHandled bool
	// MarkDone is for a person's own action. An agent claims its own as it carries it out.
	MarkDone bool
}

func (s *Service) ActionCase(ctx context.Context, caller Caller, in ItemQuery) (*ActionCase, error) {
	settings, err := s.Settings(ctx, caller, struct{}{})
	if err != nil {
		return nil, err
	}
	return query(ctx, s, caller, in, func(r *reading) (*ActionCase, error) {
		action, err := r.findAction(in.ID)
		if err != nil {
			return nil, err
		}
		parents := r.Parents(action)
		c := &ActionCase{
			ActionSummary: r.actionSummary(action), Verdict: r.verdict(action),
			Grounds: lists.Map(parents[:min(len(parents), caseGrounds)], r.node),
		}
		if len(c.Reasons) > 0 {
			c.Causes = r.chains(r.firewall().Verdict(action).Blockers, caseCauses)
		}
		if c.State == graph.StateHeld {
			c.Held = lists.Map(r.heldBeneath(action), r.thing)
		}
		if ran := r.Execution(action); ran.Seq != 0 {
			c.Ran, c.FollowUp = r.act(ran), r.openFollowUp(ran.Version)
		}
		if c.Verdict.PendingReviews > 0 {
			c.Waiting = r.waitingBeneath(action)
		}
		if next := append(r.blockedAfter(r.Line(action), 1), r.blockedAfter(0, 1)...); len(next) > 0 && r.ID(next[0]) != c.ID {
			c.Next = r.ID(next[0])
		}
		c.May = c.choices(caller.Actor, *settings)
		if approval := c.Verdict.Approval; approval != nil && approval.State == ApprovalActive && caller.Reviews() && r.awaitsGuard(action) {
			r.withNodeText(action, func(t NodeText) { _, c.May.Revoke = asToolCall([]byte(t.Payload)) })
		}
		return c, nil
	})
}

func (r *reading) heldBeneath(action graph.Seq) []graph.ThingSeq {
	var held []graph.ThingSeq
	for _, at := range append([]graph.Reached{{Seq: action}}, r.Ancestors(action)...) {
		for _, thing := range r.Bearing(at.Seq).About {
			if len(held) < sampleSize && len(r.HeldBy(thing)) > 0 && !slices.Contains(held, thing) {
				held = append(held, thing)
			}
		}
	}
	return held
}

func (r *reading) waitingBeneath(action graph.Seq) []WaitingChange {
	var waiting []WaitingChange
	for _, ancestor := range r.Ancestors(action) {
		if r.WaitingOn(ancestor.Seq) == 0 {
			continue
		}
		for _, item := range r.itemsWaitingOn(ancestor.Seq) {
			if slices.ContainsFunc(waiting, func(listed WaitingChange) bool { return listed.ItemID == item }) {
				continue
			}
			if waiting = append(waiting, WaitingChange{item, r.node(ancestor.Seq)}); len(waiting) == caseWaiting {
				return waiting
			}
		}
	}
	return waiting
}

func (r *reading) openFollowUp(ran graph.Seq) *Move {
	for _, f := range r.FollowUps() {
		if f.Action == ran {
			return r.followUpCause(f)
		}
	}
	return nil
}

func (c *ActionCase) choices(actor Actor, settings Settings) ActionChoices {
	if people("decide on an action").check(actor) != nil {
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
