package memory

import (
	"context"
	"time"

	"stale/memory/graph"
)

type NewApproval struct {
	ID           string    `json:"id"`
	AncestryHash string    `json:"ancestry_hash"       jsonschema:"From the verdict that you looked at."`
	Note         string    `json:"note"                jsonschema:"Why it may run all the same." max:"32768"`
	ExpiresAt    time.Time `json:"expires_at,omitzero" jsonschema:"When the approval lapses, if the action has not run by then."`
}

// Approve lets one version of a blocked action run, for as long as nothing beneath it moves.
func (s *Service) Approve(ctx context.Context, caller Caller, in NewApproval) (*Verdict, error) {
	return s.judge(ctx, caller, "approve an action", in, in.ID, func(d *draft, action graph.Seq) error {
		if !d.settings.MayApprove(caller.Actor) {
			return Errorf(Forbidden, "This workspace lets only certain people approve actions, and you are not one of them. Ask one of them, or an admin.")
		}
		mark := graph.Mark{Kind: graph.Approved, Version: action}
		if !in.ExpiresAt.IsZero() {
			if !in.ExpiresAt.After(d.moment) || in.ExpiresAt.UTC().Year() > 9999 {
				return FieldErrorf(Invalid, "expires_at", "expires_at must be in the future. Give a later time, or none.")
			}
			mark.Until = in.ExpiresAt.UnixMicro()
		}
		verdict := d.verdict(action)
		switch {
		case verdict.Allowed:
			return Errorf(Conflict, "%s is not blocked, so there is nothing to approve.", verdict.ID).with(Details{Verdict: verdict})
		case !verdict.State.Approvable():
			return Errorf(Conflict, "%s is %s, which no approval overrides.", verdict.ID, verdict.State).with(Details{Verdict: verdict})
		case verdict.AncestryHash != in.AncestryHash:
			return Errorf(Conflict, "The action or what it rests on has changed since that ancestry hash, or someone has decided on its call. Nothing was approved; look at it again and decide anew.").
				with(Details{Field: "ancestry_hash", Verdict: verdict, Moved: d.moves(d.MovesSinceHash(action, in.AncestryHash))})
		}
		d.addMark(mark)
		d.record(VerbApproved, verdict.Ref, 1, in.Note)
		return nil
	})
}

// Veto stops an action.
type Veto struct {
	ID    string `json:"id"`
	Note  string `json:"note"           jsonschema:"Why. The agent can read it." max:"32768"`
	Basis string `json:"basis,omitzero" jsonschema:"The action's basis as you saw it. If it has moved since, nothing is applied."`
}

// Revoke withdraws an active approval, until the action is claimed or, for a tool call, has passed the guard.
func (s *Service) Revoke(ctx context.Context, caller Caller, in Veto) (*Verdict, error) {
	return s.judge(ctx, caller, "revoke an approval", in, in.ID, func(d *draft, action graph.Seq) error {
		if err := d.requireBasis(d.SubjectOf(action), in.Basis); err != nil {
			return err
		}
		stoppable, err := d.stoppable(action)
		if err != nil {
			return err
		}
		if d.HasRun(action) && !stoppable {
			return Errorf(Conflict, "%s has already run, so it is too late to revoke its approval.", d.ID(action)).with(Details{Verdict: d.verdict(action)})
		}
		if approval := d.firewall().Approval(action); approval == nil || approval.Withdrawal != "" {
			return Errorf(Conflict, "%s has no active approval to revoke. To stop it for good, reject it.", d.ID(action)).with(Details{Verdict: d.verdict(action)})
		}
		d.addMark(graph.Mark{Kind: graph.Revoked, Version: action})
		d.record(VerbRevoked, d.Ref(action), 1, in.Note)
		return nil
	})
}

// Reject retracts an action, which also blocks any other that makes the same call.
func (s *Service) Reject(ctx context.Context, caller Caller, in Veto) (*Verdict, error) {
	return s.judge(ctx, caller, "reject an action", in, in.ID, func(d *draft, action graph.Seq) error {
		if err := d.requireBasis(d.SubjectOf(action), in.Basis); err != nil {
			return err
		}
		if err := d.mayRetract(action); err != nil {
			return err
		}
		// An action that its agent withdrew can still be rejected, which keeps it from being proposed again.
		if d.firewall().State(action) == graph.StateRejected {
			return Errorf(Conflict, "%s is already rejected.", d.ID(action)).with(Details{Verdict: d.verdict(action)})
		}
		d.retract(action, in.Note)
		return nil
	})
}

// keepTwinsStopped writes down what the calls of some actions are stopping, before those calls are erased.
func (d *draft) keepTwinsStopped(versions []graph.Seq) {
	for _, twin := range d.firewall().Overruled(versions) {
		if !d.HasRun(twin) || d.awaitsGuard(twin) {
			d.addMark(graph.Mark{Kind: graph.Revoked, Version: twin})
		}
	}
	for _, twin := range d.firewall().Repeating(versions) {
		d.addMark(graph.Mark{Kind: graph.Rejected, Version: twin})
	}
}

// judge runs a person's decision on the newest version of an action.
func (s *Service) judge(ctx context.Context, caller Caller, deed string, input any, ref string, decide func(*draft, graph.Seq) error) (*Verdict, error) {
	return change(ctx, s, caller, operation{who: people(deed), input: input}, func(d *draft) (answer[*Verdict], error) {
		action, err := d.findAction(ref)
		if err != nil {
			return nil, err
		}
		if err := d.requireNewest(action); err != nil {
			return nil, err
		}
		return func(r *reading) *Verdict { return r.verdict(action) }, decide(d, action)
	})
}
