package firewall

import (
	"context"
	"slices"
	"time"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/nodes"
)

type NewApproval struct {
	ID           string    `json:"id"`
	AncestryHash string    `json:"ancestry_hash"       jsonschema:"From the verdict that you looked at."`
	Note         string    `json:"note"                jsonschema:"Why it may run all the same." max:"32768"`
	ExpiresAt    time.Time `json:"expires_at,omitzero" jsonschema:"When the approval lapses, if the action has not run by then."`
}

// Approve lets one version of a blocked action run, for as long as nothing that it rests on changes. If its
// tool needs several people, each calls it with the same ancestry hash.
func (s *Service) Approve(ctx context.Context, caller memory.Caller, in NewApproval) (*memory.Verdict, error) {
	return s.decideOn(ctx, caller, "approve an action", in, in.ID, func(tx *engine.Tx, action graph.Seq) error {
		if !tx.Settings.MayApprove(caller.Actor) {
			return memory.Errorf(
				memory.Forbidden,
				"This workspace lets only certain people approve actions, and you are not one of them. "+
					"Ask one of them, or an admin.",
			)
		}
		mark := graph.Mark{Kind: graph.Approved, Version: action}
		if !in.ExpiresAt.IsZero() {
			if !in.ExpiresAt.After(tx.Now) || in.ExpiresAt.UTC().Year() > 9999 {
				return memory.FieldErrorf(
					memory.Invalid, "expires_at", "expires_at must be in the future. Give a later time, or none.",
				)
			}
			mark.Until = in.ExpiresAt.UnixMicro()
		}
		verdict := tx.ShowVerdict(action)
		switch {
		case verdict.Allowed:
			return memory.Errorf(
				memory.Conflict, "%s is not blocked, so there is nothing to approve.", verdict.ID,
			).With(memory.Details{Verdict: verdict})
		case !verdict.State.Approvable():
			return memory.Errorf(
				memory.Conflict, "%s is %s, which no approval overrides.", verdict.ID, verdict.State,
			).With(memory.Details{Verdict: verdict})
		case verdict.AncestryHash != in.AncestryHash:
			moved := tx.ShowMoves(tx.MovesSinceHash(action, in.AncestryHash))
			return memory.Errorf(
				memory.Conflict,
				"The action or what it rests on has changed since that ancestry hash, or someone has decided on its call. "+
					"Nothing was approved; look at it again and decide anew.",
			).With(memory.Details{Field: "ancestry_hash", Verdict: verdict, Moved: moved})
		}
		if err := RequireNewApprover(tx.View, action, caller.Source); err != nil {
			return err
		}
		tx.AddMark(mark)
		tx.Record(memory.VerbApproved, verdict.Ref, 1, in.Note)
		return nil
	})
}

// RequireNewApprover refuses a person, by their source id, whose approval would not count among several.
func RequireNewApprover(v *engine.View, action graph.Seq, id string) error {
	needed := v.ApprovalsNeeded(action)
	person := v.FindSource(id)
	approval := v.Rules().Approval(action)
	switch {
	case needed == 1:
		return nil
	case slices.Contains(v.Proposers(action), person):
		return memory.Errorf(memory.Forbidden,
			"You proposed this call, and its tool needs the approval of %d other people. Ask them.", needed)
	case approval != nil && slices.ContainsFunc(approval.Counted, func(m graph.Mark) bool { return m.By == person }):
		return memory.Errorf(memory.Conflict,
			"Your approval counts already, and its tool needs %d different people. Ask someone else.", needed)
	default:
		return nil
	}
}

// StopRequest stops an action.
type StopRequest struct {
	ID    string `json:"id"`
	Note  string `json:"note"           jsonschema:"Why. The agent can read it." max:"32768"`
	Basis string `json:"basis,omitzero" jsonschema:"The action's basis as you saw it. If it has moved since, nothing is applied."`
}

// Revoke withdraws every approval that counts. That is possible until the action is executed or, for a tool call,
// until it has passed the guard.
func (s *Service) Revoke(ctx context.Context, caller memory.Caller, in StopRequest) (*memory.Verdict, error) {
	return s.decideOn(ctx, caller, "revoke an approval", in, in.ID, func(tx *engine.Tx, action graph.Seq) error {
		if err := tx.RequireBasis(tx.SubjectOf(action), in.Basis); err != nil {
			return err
		}
		stoppable, err := isStoppable(tx, action)
		if err != nil {
			return err
		}
		if tx.HasRun(action) && !stoppable {
			return memory.Errorf(
				memory.Conflict, "%s has already run, so it is too late to revoke its approval.", tx.ID(action),
			).With(memory.Details{Verdict: tx.ShowVerdict(action)})
		}
		if approval := tx.Rules().Approval(action); approval == nil || approval.IsWithdrawn() {
			return memory.Errorf(
				memory.Conflict, "%s has no active approval to revoke. To stop it for good, reject it.", tx.ID(action),
			).With(memory.Details{Verdict: tx.ShowVerdict(action)})
		}
		tx.AddMark(graph.Mark{Kind: graph.Revoked, Version: action})
		tx.Record(memory.VerbRevoked, tx.Ref(action), 1, in.Note)
		return nil
	})
}

// Reject retracts an action, which also blocks any other that makes the same call.
func (s *Service) Reject(ctx context.Context, caller memory.Caller, in StopRequest) (*memory.Verdict, error) {
	return s.decideOn(ctx, caller, "reject an action", in, in.ID, func(tx *engine.Tx, action graph.Seq) error {
		if err := tx.RequireBasis(tx.SubjectOf(action), in.Basis); err != nil {
			return err
		}
		if err := nodes.MayRetract(tx, action); err != nil {
			return err
		}
		// An action that its agent withdrew can still be rejected, which keeps it from being proposed again.
		if tx.Rules().State(action) == graph.StateRejected {
			return memory.Errorf(
				memory.Conflict, "%s is already rejected.", tx.ID(action),
			).With(memory.Details{Verdict: tx.ShowVerdict(action)})
		}
		nodes.Retract(tx, action, in.Note)
		return nil
	})
}

// KeepTwinsStopped is called before some actions are erased. Other actions that make the same call (their
// twins) may be blocked because of them, so it marks those twins to keep them blocked afterwards.
func KeepTwinsStopped(tx *engine.Tx, versions []graph.Seq) {
	for _, twin := range tx.Rules().Overruled(versions) {
		if !tx.HasRun(twin) || AwaitsGuard(tx.View, twin) {
			tx.AddMark(graph.Mark{Kind: graph.Revoked, Version: twin})
		}
	}
	for _, twin := range tx.Rules().Repeating(versions) {
		tx.AddMark(graph.Mark{Kind: graph.Rejected, Version: twin})
	}
}

// decideOn runs a person's decision on the newest version of an action.
func (s *Service) decideOn(
	ctx context.Context, caller memory.Caller, operation string, input any, ref string,
	decide func(*engine.Tx, graph.Seq) error,
) (*memory.Verdict, error) {
	op := engine.Op{Who: memory.People(operation), Input: input, Urgent: true}
	return engine.Write(ctx, s.engine, caller, op, func(tx *engine.Tx) (engine.Answer[*memory.Verdict], error) {
		action, err := tx.ActionNamed(ref)
		if err != nil {
			return nil, err
		}
		if err := tx.RequireNewest(action); err != nil {
			return nil, err
		}
		if err := decide(tx, action); err != nil {
			return nil, err
		}
		return func(v *engine.View) *memory.Verdict { return v.ShowVerdict(action) }, nil
	})
}
