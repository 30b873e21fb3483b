package memory

import (
	"context"
	"errors"

	"github.com/go-json-experiment/json/jsontext"

	"stale/memory/graph"
)

type Execution struct {
	ID             string         `json:"id"                       jsonschema:"The action that you are about to carry out."`
	Payload        jsontext.Value `json:"payload,omitzero"         jsonschema:"The call that you are about to make. It must equal the proposed one."`
	IdempotencyKey string         `json:"idempotency_key,omitzero" jsonschema:"Any string of yours. A retry with the same one gets the first answer, with replayed: true."`
}

// Execute checks an action and claims it in one step. It succeeds once for each action.
func (s *Service) Execute(ctx context.Context, caller Caller, in Execution) (*Node, error) {
	if err := admit(caller, members, in); err != nil {
		return nil, err
	}
	payload, err := payloadText(in.Payload)
	if err != nil {
		return nil, err
	}
	return s.commitNode(ctx, caller, actionNamed(in.ID), func(d *draft) (*Node, error) { return d.execute(in, payload) })
}

// commitNode makes its answer before the commit, so that no later fault can hide a claim from its owner.
func (s *Service) commitNode(ctx context.Context, caller Caller, actions func(*reading) []graph.Seq, decide func(*draft) (*Node, error)) (*Node, error) {
	for {
		// The wait for recalls could not happen under the head's lock.
		var awaited exposure
		err := s.readThen(ctx, caller, func(r *reading) error {
			r.expose(actions(r)...)
			awaited = r.exposed
			return nil
		}, nil)
		if err == nil {
			_, err = s.awaitRecalls(ctx, caller, awaited)
		}
		if err != nil {
			return nil, err
		}
		var node *Node
		_, err = s.write(ctx, &command{caller: caller, shares: true, decide: func(d *draft) (err error) {
			if node, err = decide(d); err != nil {
				return err
			}
			return d.requireAwaited(awaited)
		}})
		if err == nil {
			return node, nil
		}
		if !errors.Is(err, errNotAwaited) {
			return nil, err
		}
	}
}

func (d *draft) execute(in Execution, payload string) (*Node, error) {
	action, err := d.findAction(in.ID)
	if err != nil {
		return nil, err
	}
	if d.claimed[capsClaim] {
		return nil, errClaimed
	}
	if err := d.claim("run " + d.ID(action)); err != nil {
		return nil, err
	}
	text, err := d.text(action)
	if err != nil {
		return nil, err
	}
	if !d.HasRun(action) {
		if err := d.requireNewest(action); err != nil {
			return nil, err
		}
	}
	if payload != "" && !sameCall(payload, text.Payload) {
		return nil, FieldErrorf(Conflict, "payload", "This payload is not the one that %s was proposed with. Make that exact call, or propose a new action for this one.", d.ID(action))
	}
	if d.HasRun(action) {
		return d.replayExecution(d.Execution(action), in.IdempotencyKey)
	}
	if !d.firewall().State(action).Allowed() {
		verdict := d.verdict(action)
		return nil, Errorf(Forbidden, "%s is blocked (%s). Do not carry it out. %s", verdict.ID, verdict.Blockers[0].Reason, verdict.advice()).
			with(Details{Blockers: verdict.Blockers, Verdict: verdict})
	}
	if err := d.mayCarryOut(action); err != nil {
		return nil, err
	}
	if err := d.claimSelf(); err != nil {
		return nil, err
	}
	grant, err := d.spend(action)
	if err != nil {
		return nil, err
	}
	d.addMark(graph.Mark{Kind: graph.Executed, Version: action, Grant: grant})
	d.record(VerbExecuted, d.Ref(action), 1, "")
	d.entry.key = in.IdempotencyKey
	node := d.nodeWith(action, &text)
	node.ExecutedAt = new(d.moment)
	return node, nil
}

// mayCarryOut leaves a quarantined agent its own actions, which get this far only once a person has approved or rechecked them.
// The refusal names no id, since the guard passes it on.
func (d *draft) mayCarryOut(action graph.Seq) error {
	if !d.caller.person && d.Quarantined(d.FindSource(d.caller.Source)) && !d.owns(action) {
		return Errorf(Forbidden, "You are quarantined, so you cannot carry out another's action. Leave it to its owner, or ask a reviewer to restore you.")
	}
	return nil
}

func (v *Verdict) advice() string {
	if v.Standing != nil && v.Standing.Cause == graph.GapCap {
		return "It would pass a daily cap of its standing approval. Try later, or ask a person to look at " + v.PageURL
	}
	if v.State == graph.StateHeld {
		return "A recall holds what it is about, and no approval overrides that. A person can see why at " + v.PageURL
	}
	switch v.Blockers[0].Reason {
	case graph.ReasonStale:
		return "Work through repair_plan, or ask a person to look at " + v.PageURL
	case graph.ReasonRetracted:
		return "It was withdrawn; the reason is at " + v.PageURL
	default:
		return "Only a person can let it through, at " + v.PageURL
	}
}

// replayExecution gives the first answer again to whoever claimed the action with this key.
func (d *draft) replayExecution(ran graph.Mark, key string) (*Node, error) {
	var stored MarkText
	d.withMarkText(ran.Seq, func(t MarkText) { stored = t })
	if err := d.fill(d.ctx); err != nil {
		return nil, err
	}
	if key == "" || key != stored.Key || d.sourceID(ran.By) != d.caller.Source {
		verdict := d.verdict(d.Newest(ran.Version))
		return nil, Errorf(Conflict, "%s has already run. Do not carry it out again; to do the same once more, propose a new action.", verdict.ID).
			with(Details{Blockers: verdict.Blockers, Verdict: verdict})
	}
	d.rewind(ran.Revision, timeOf(ran.At))
	node := d.node(ran.Version)
	node.Replayed = true
	return node, nil
}
