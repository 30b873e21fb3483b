package firewall

import (
	"context"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/internal/payloads"
	"stale/memory/nodes"
)

type Execution struct {
	ID             string         `json:"id"                       jsonschema:"The action that you are about to carry out."`
	Payload        jsontext.Value `json:"payload,omitzero"         jsonschema:"The call that you are about to make. It must equal the proposed one."`
	IdempotencyKey string         `json:"idempotency_key,omitzero" jsonschema:"Any string of yours. A retry with the same one gets the first answer, with replayed: true."`
}

// Execute checks an action and records its execution in one step. It succeeds once for each action.
func (s *Service) Execute(ctx context.Context, caller memory.Caller, in Execution) (*memory.Node, error) {
	if err := memory.Authorize(caller, memory.Members, in); err != nil {
		return nil, err
	}
	payload, err := payloads.Compact(in.Payload)
	if err != nil {
		return nil, err
	}
	return s.engine.CommitGated(ctx, caller, actionNamed(in.ID), func(tx *engine.Tx) (*memory.Node, error) {
		action := tx.Find(memory.SplitRef(in.ID))
		if action != 0 && tx.Traced(action) && !tx.HasRun(action) && !caller.IsPerson() {
			return nil, memory.Errorf(memory.Forbidden,
				"%s was traced from a call in a run, so it passes only when that call is made again in that run.",
				tx.ID(action))
		}
		return execute(tx, in, payload)
	})
}

func execute(tx *engine.Tx, in Execution, payload string) (*memory.Node, error) {
	action, err := tx.ActionNamed(in.ID)
	if err != nil {
		return nil, err
	}
	if tx.ReservedEarlier[capsReservation] {
		return nil, engine.ErrReserved
	}
	if err := tx.Reserve("run " + tx.ID(action)); err != nil {
		return nil, err
	}
	text, err := tx.Text(action)
	if err != nil {
		return nil, err
	}
	if !tx.HasRun(action) {
		if err := tx.RequireNewest(action); err != nil {
			return nil, err
		}
	}
	if payload != "" && !payloads.SameCall(payload, text.Payload) {
		return nil, memory.FieldErrorf(
			memory.Conflict, "payload",
			"This payload is not the one that %s was proposed with. "+
				"Make that exact call, or propose a new action for this one.",
			tx.ID(action),
		)
	}
	if tx.HasRun(action) {
		return replayExecution(tx, tx.Execution(action), in.IdempotencyKey)
	}
	if !tx.Rules().State(action).Allowed() {
		verdict := tx.ShowVerdict(action)
		return nil, memory.Errorf(
			memory.Forbidden, "%s is blocked (%s). Do not carry it out. %s", verdict.ID, verdict.Blockers[0].Reason,
			adviceFor(verdict),
		).With(memory.Details{Blockers: verdict.Blockers, Verdict: verdict})
	}
	if err := mayCarryOut(tx, action); err != nil {
		return nil, err
	}
	if err := tx.ReserveSelf(); err != nil {
		return nil, err
	}
	if err := reserveDeeds(tx, action); err != nil {
		return nil, err
	}
	fields, err := useStandingApproval(tx, action)
	if err != nil {
		return nil, err
	}
	tx.AddMark(graph.Mark{Kind: graph.Executed, Version: action, StandingFields: fields})
	tx.Record(memory.VerbExecuted, tx.Ref(action), 1, "")
	tx.Entry.Key = in.IdempotencyKey
	node := tx.ShowNodeWith(action, &text)
	node.ExecutedAt = new(tx.Now)
	return node, nil
}

// reserveDeeds keeps two claims of one deed out of the same commit, where neither would see the other.
func reserveDeeds(tx *engine.Tx, action graph.Seq) error {
	for _, deed := range tx.Deeds(action) {
		if err := tx.Reserve("deed " + strconv.FormatInt(deed, 10)); err != nil {
			return err
		}
	}
	return nil
}

// mayCarryOut keeps an agent from executing another's action if it is paused, restricted or quarantined. A quarantined
// one may execute its own, which are allowed only once a person has approved or rechecked them. The refusal names no
// id, since the guard passes it on to a model.
func mayCarryOut(tx *engine.Tx, action graph.Seq) error {
	self := tx.FindSource(tx.Caller.Source)
	if tx.IsPaused(self) {
		return memory.Errorf(
			memory.Forbidden, "You cannot carry out any action (%s). %s", graph.ReasonPaused,
			AdviceIfBarred(graph.StatePaused, tx.PageURL("")),
		).With(memory.Details{Reasons: []graph.Reason{graph.ReasonPaused}})
	}
	if !tx.Permits(action, tx.Caller.Source) {
		return memory.Errorf(
			memory.Forbidden, "Only certain agents may use this tool, and you are not one of them. Leave it to its owner.",
		).With(memory.Details{Reasons: []graph.Reason{graph.ReasonRestricted}})
	}
	if !tx.Caller.IsPerson() && tx.Quarantined(self) && !nodes.Owns(tx, action) {
		return memory.Errorf(
			memory.Forbidden,
			"You are quarantined, so you cannot carry out another's action. "+
				"Leave it to its owner, or ask a reviewer to restore you.",
		)
	}
	return nil
}

// replayExecution gives the first answer again to whoever executed the action with this key.
func replayExecution(tx *engine.Tx, ran graph.Mark, key string) (*memory.Node, error) {
	var stored memory.MarkText
	tx.WithMarkText(ran.Seq, func(t memory.MarkText) { stored = t })
	if err := tx.FetchTexts(tx.Ctx); err != nil {
		return nil, err
	}
	if key == "" || key != stored.Key || tx.SourceID(ran.By) != tx.Caller.Source {
		verdict := tx.ShowVerdict(tx.Newest(ran.Version))
		return nil, memory.Errorf(
			memory.Conflict,
			"%s has already run. Do not carry it out again; to do the same once more, propose a new action.",
			verdict.ID,
		).With(memory.Details{Blockers: verdict.Blockers, Verdict: verdict})
	}
	tx.Rewind(ran.Revision, memory.TimeOf(ran.At))
	node := tx.ShowNode(ran.Version)
	node.Replayed = true
	return node, nil
}

// actionNamed returns a function that finds the action. It finds nothing for an unknown ref, which the
// operation itself then refuses.
func actionNamed(ref string) func(*engine.View) []graph.Seq {
	return func(v *engine.View) []graph.Seq {
		action := v.Find(memory.SplitRef(ref))
		if action == 0 {
			return nil
		}
		return []graph.Seq{action}
	}
}

// adviceFor tells an agent what to do about a blocked action.
func adviceFor(v *memory.Verdict) string {
	if v.Standing != nil && v.Standing.Cause == graph.ObstacleCap {
		return "It would pass a daily cap of its standing approval. Try later, or ask a person to look at " + v.PageURL
	}
	if advice := AdviceIfBarred(v.State, v.PageURL); advice != "" {
		return advice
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

// capsReservation is taken by a run under a standing approval. No other run is decided after it in the
// same commit, since the view that they share does not show what it has used up.
const capsReservation = "the caps of standing approvals"

// useStandingApproval returns the fields that record, on an action's Executed mark, the standing
// approval that it runs under
// and the amount that it uses. They are empty if the action needs no standing approval.
func useStandingApproval(tx *engine.Tx, action graph.Seq) (graph.StandingFields, error) {
	if tx.Rules().State(action) != graph.StateCovered {
		return graph.StandingFields{}, nil
	}
	matched := tx.Rules().StandingMatch(action)
	if agent := tx.SourceID(tx.Mark(matched.Under).Agent); agent != tx.Caller.Source {
		return graph.StandingFields{}, memory.Errorf(
			memory.Forbidden,
			"%s may run only under a standing approval for %s. Do not carry it out; leave it to that agent.",
			tx.ID(action), agent,
		)
	}
	return graph.StandingFields{
			Under:  matched.Under,
			Amount: matched.Amount,
			Key:    matched.Key,
		}, tx.Reserve(
			capsReservation,
		)
}
