package recall

import (
	"context"
	"slices"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/recall/policy"
)

func put[K comparable, V any](into *map[K]V, key K, value V) {
	if *into == nil {
		*into = map[K]V{}
	}
	(*into)[key] = value
}

type Answer struct {
	ID       string `json:"id"`
	Question string `json:"question"       jsonschema:"The question's id, such as evidence:lab-204."`
	Sound    *bool  `json:"sound"          jsonschema:"True if the evidence is sound, or the decision or unit stands."`
	Note     string `json:"note"           jsonschema:"What you checked." max:"32768"`
	Basis    string `json:"basis,omitzero" jsonschema:"The recall's basis as you saw it. If it has moved since, nothing is applied."`
}

// Answer judges again what hung on a question. An answer can be changed by giving another.
func (s *Service) Answer(ctx context.Context, caller memory.Caller, in Answer) (*Recall, error) {
	return s.changeRecall(
		ctx, caller, memory.People("answer a recall's question"), in,
		func(tx *engine.Tx) (*Record, error) {
			if in.Sound == nil {
				return nil, memory.FieldErrorf(memory.Invalid, "sound", "sound is required. Send true or false.")
			}
			record, err := s.openRecall(tx, in.ID, in.Basis)
			if err != nil {
				return nil, err
			}
			file, err := s.currentFindings(tx, record)
			if err != nil {
				return nil, err
			}
			if *in.Sound {
				if err := requireMayLoosen(tx, record.ID); err != nil {
					return nil, err
				}
			}
			_, answered := record.Rulings.Answers[in.Question]
			if !answered &&
				!slices.ContainsFunc(file.Questions, func(q policy.Question) bool { return q.Key() == in.Question }) {
				return nil, memory.FieldErrorf(
					memory.NotFound, "question", "This recall does not ask %.100q. List its questions to find the id.",
					in.Question,
				)
			}
			noted := addNote(tx, VerbAnswered, record, in.Note)
			put(&record.Rulings.Answers, in.Question, policy.Answer{Sound: *in.Sound, Mark: noted})
			put(&record.Details, noted, Detail{Question: in.Question, Sound: *in.Sound})
			if answered {
				// The first answer may have reaffirmed a decision, and what was built on that since has not been traced.
				record.restartAt(StepMark)
			} else {
				record.restartAt(StepJudge)
			}
			return record, nil
		},
	)
}

type Hold struct {
	ID     string `json:"id"`
	UnitID string `json:"unit_id" jsonschema:"A unit that the recall traced."`
	Reason string `json:"reason"  jsonschema:"Why it should be held whatever its verdict." max:"32768"`
}

// HoldUnit holds a traced unit at once, and then what it went into. An agent may, since it raises an alarm.
func (s *Service) HoldUnit(ctx context.Context, caller memory.Caller, in Hold) (*Recall, error) {
	return s.changeRecall(ctx, caller, memory.Members, in, func(tx *engine.Tx) (*Record, error) {
		record, err := s.openRecall(tx, in.ID, "")
		if err != nil {
			return nil, err
		}
		file, err := s.currentFindings(tx, record)
		if err != nil {
			return nil, err
		}
		unit := tx.FindThing(in.UnitID)
		if !(View{View: tx.View, Record: record, File: file}).Holdable(unit) {
			return nil, memory.FieldErrorf(
				memory.Forbidden, "unit_id",
				"%.80q is not a %s that this recall traced, so it cannot be held here. Ask a person to amend the recall.",
				in.UnitID, record.Pack.Unit,
			)
		}
		put(&record.Rulings.Raised, unit, addNoteOn(tx, VerbHeld, record.ID, unit, in.Reason))
		record.Rulings.EndLifts(file, unit)
		if !slices.Contains(tx.HeldBy(unit), record.ID) {
			markThings(tx, graph.Held, record.ID, []graph.ThingSeq{unit})
		}
		record.restartAt(StepJudge)
		return record, nil
	})
}

type Ending struct {
	ID     string `json:"id"`
	Reason string `json:"reason,omitzero" jsonschema:"Why, for the log." max:"32768"`
	Basis  string `json:"basis,omitzero"  jsonschema:"The recall's basis as you saw it. If it has moved since, nothing is applied."`
}

// Close retracts the suspect facts and fixes the findings. What is held stays held until a person lifts it.
func (s *Service) Close(ctx context.Context, caller memory.Caller, in Ending) (*Recall, error) {
	return s.changeRecall(ctx, caller, memory.People("close a recall"), in, func(tx *engine.Tx) (*Record, error) {
		tx.InParts()
		record, err := s.openRecall(tx, in.ID, in.Basis)
		if err != nil {
			return nil, err
		}
		if _, err := s.currentFindings(tx, record); err != nil {
			return nil, err
		}
		record.Ended = addNote(tx, VerbClosed, record, in.Reason)
		for _, fact := range tx.Suspects(record.ID) {
			if tx.LastMark(fact, graph.Retracted).Seq == 0 {
				tx.AddMark(graph.Mark{Kind: graph.Retracted, Version: fact})
			}
		}
		return record, s.endRecall(tx, record, Closed)
	})
}

// Cancel lifts every hold and suspicion, and puts back the decisions that were rebased, with all that rests on them.
func (s *Service) Cancel(ctx context.Context, caller memory.Caller, in Ending) (*Recall, error) {
	return s.changeRecall(ctx, caller, memory.People("cancel a recall"), in, func(tx *engine.Tx) (*Record, error) {
		tx.InParts()
		record, err := s.openRecall(tx, in.ID, in.Basis)
		if err != nil {
			return nil, err
		}
		record.Ended = addNote(tx, VerbCancelled, record, in.Reason)
		markThings(tx, graph.Lifted, record.ID, tx.Holdings(record.ID))
		record.Edition = ""
		if err := s.endRecall(tx, record, Cancelled); err != nil {
			return nil, err
		}
		return record, s.putBack(tx, record)
	})
}

func (s *Service) endRecall(tx *engine.Tx, record *Record, state State) error {
	suspectOnly(tx, record.ID, nil)
	record.State = state
	record.Step = ""
	record.Seen = tx.Totals().Counts
	return s.restartOthers(tx, record, record.Scope.Source != 0)
}
