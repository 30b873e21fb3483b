package firewall

import (
	"context"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
)

const (
	VerbSucceeded memory.Verb = "action.succeeded"
	VerbFailed    memory.Verb = "action.failed"
)

var endingVerbs = map[memory.Ending]memory.Verb{memory.Succeeded: VerbSucceeded, memory.Failed: VerbFailed}

type Report struct {
	ID          string        `json:"id"                    jsonschema:"The action that you claimed."`
	Outcome     memory.Ending `json:"outcome"               jsonschema:"How the call ended."`
	ExternalRef string        `json:"external_ref,omitzero" jsonschema:"What the other system calls it, such as a payment's or a message's id."`
	Note        string        `json:"note,omitzero"         jsonschema:"What went wrong, or anything else a reviewer should know." max:"32768"`
}

// ReportOutcome records how an action ended. Only whoever executed it may report, and only once.
func (s *Service) ReportOutcome(ctx context.Context, caller memory.Caller, in Report) (*memory.Node, error) {
	op := engine.Op{Who: memory.Members, Input: in, Shared: true}
	return engine.Write(ctx, s.engine, caller, op, func(tx *engine.Tx) (engine.Answer[*memory.Node], error) {
		action, err := tx.ActionNamed(in.ID)
		if err != nil {
			return nil, err
		}
		if err := RecordOutcome(tx, action, in); err != nil {
			return nil, err
		}
		return func(v *engine.View) *memory.Node { return v.ShowNode(action) }, nil
	})
}

// RecordOutcome adds the report of an action to a transaction.
func RecordOutcome(tx *engine.Tx, action graph.Seq, in Report) error {
	if err := tx.Reserve("run " + tx.ID(action)); err != nil {
		return err
	}
	ran := tx.Execution(action)
	switch {
	case ran.Seq == 0:
		return memory.Errorf(
			memory.Conflict,
			"%s has not been claimed, so it has no outcome. Call execute_action before you carry an action out.",
			tx.ID(action),
		)
	case tx.SourceID(ran.By) != tx.Caller.Source:
		return memory.Errorf(memory.Forbidden, "Only whoever claimed %s can report its outcome.", tx.ID(action))
	case tx.Outcome(action).Seq != 0:
		return requireSameReport(tx, action, in)
	}
	tx.AddMark(graph.Mark{Kind: graph.MarkKind(in.Outcome), Version: ran.Version})
	tx.Record(endingVerbs[in.Outcome], tx.Ref(ran.Version), 1, in.Note)
	tx.Entry.Key = in.ExternalRef
	return nil
}

func requireSameReport(tx *engine.Tx, action graph.Seq, in Report) error {
	stored := tx.ShowNode(action)
	if err := tx.FetchTexts(tx.Ctx); err != nil {
		return err
	}
	if stored.Outcome == in.Outcome && stored.ExternalRef == in.ExternalRef && stored.Reported.Note == in.Note {
		return nil
	}
	return memory.Errorf(
		memory.Conflict,
		"%s was already reported as %s, and a report cannot be changed. To try the call again, propose a new action.",
		stored.ID, stored.Outcome,
	).With(memory.Details{Current: stored})
}

// OutcomeOf returns how an action ended, or Unreported if an agent executed it and has not said. It is empty
// for an action that has not run, and for one that a person marked done, which needs no report.
func OutcomeOf(v *engine.View, action graph.Seq) graph.MarkKind {
	outcome := v.Outcome(action)
	if outcome.Seq == 0 && v.HasRun(action) && memory.IsAgentID(v.SourceID(v.Execution(action).By)) {
		return graph.Unreported
	}
	return outcome.Kind
}
