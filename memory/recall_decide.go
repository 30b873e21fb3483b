package memory

import (
	"context"
	"maps"
	"slices"

	"stale/memory/graph"
	"stale/memory/recall"
)

func put[K comparable, V any](into *map[K]V, key K, value V) {
	if *into == nil {
		*into = map[K]V{}
	}
	(*into)[key] = value
}

type RecallAnswer struct {
	ID       string `json:"id"`
	Question string `json:"question"       jsonschema:"The question's id, such as evidence:lab-204."`
	Sound    *bool  `json:"sound"          jsonschema:"True if the evidence is sound, or the decision or unit stands."`
	Note     string `json:"note"           jsonschema:"What you checked." max:"32768"`
	Basis    string `json:"basis,omitzero" jsonschema:"The recall's basis as you saw it. If it has moved since, nothing is applied."`
}

// AnswerRecall judges again what hung on a question. An answer can be changed by giving another.
func (s *Service) AnswerRecall(ctx context.Context, caller Caller, in RecallAnswer) (*Recall, error) {
	return s.changeRecall(ctx, caller, people("answer a recall's question"), in, func(d *draft) (*RecallRecord, error) {
		if in.Sound == nil {
			return nil, FieldErrorf(Invalid, "sound", "sound is required. Send true or false.")
		}
		record, err := d.openRecall(in.ID, in.Basis)
		if err != nil {
			return nil, err
		}
		file, err := d.findings(record)
		if err != nil {
			return nil, err
		}
		if *in.Sound {
			if err := d.mayLoosenRecall(record.ID); err != nil {
				return nil, err
			}
		}
		_, answered := record.Rulings.Answers[in.Question]
		if !answered && !slices.ContainsFunc(file.Questions, func(q recall.Question) bool { return q.Key() == in.Question }) {
			return nil, FieldErrorf(NotFound, "question", "This recall does not ask %.100q. List its questions to find the id.", in.Question)
		}
		put(&record.Rulings.Answers, in.Question, recall.Answer{Sound: *in.Sound, Mark: d.note(VerbRecallAnswered, record, in.Note)})
		if answered {
			// The first answer may have reaffirmed a decision, and what was built on that since has not been traced.
			record.restartAt(StepMark)
		} else {
			record.restartAt(StepJudge)
		}
		return record, nil
	})
}

type RecallHold struct {
	ID     string `json:"id"`
	UnitID string `json:"unit_id" jsonschema:"A unit that the recall traced."`
	Reason string `json:"reason"  jsonschema:"Why it should be held whatever its verdict." max:"32768"`
}

// HoldUnit holds a traced unit at once, and then what it went into. An agent may, since it raises an alarm.
func (s *Service) HoldUnit(ctx context.Context, caller Caller, in RecallHold) (*Recall, error) {
	return s.changeRecall(ctx, caller, members, in, func(d *draft) (*RecallRecord, error) {
		record, err := d.openRecall(in.ID, "")
		if err != nil {
			return nil, err
		}
		file, err := d.findings(record)
		if err != nil {
			return nil, err
		}
		unit := d.FindThing(in.UnitID)
		if !d.holdable(record, file, unit) {
			return nil, FieldErrorf(Forbidden, "unit_id", "%.80q is not a %s that this recall traced, so it cannot be held here. Ask a person to amend the recall.", in.UnitID, record.Pack.Unit)
		}
		put(&record.Rulings.Raised, unit, d.note(VerbRecallHeld, record, in.Reason))
		record.Rulings.EndLifts(file, unit)
		if !slices.Contains(d.HeldBy(unit), record.ID) {
			d.markThings(graph.Held, record.ID, []graph.ThingSeq{unit})
		}
		record.restartAt(StepJudge)
		return record, nil
	})
}

type RecallLift struct {
	ID       string   `json:"id"`
	ThingIDs []string `json:"thing_ids"      jsonschema:"The things to release. What they went into stays held unless it is named too." max:"10000"`
	Note     string   `json:"note"           jsonschema:"Why they may go." max:"32768"`
	Basis    string   `json:"basis,omitzero" jsonschema:"The recall's basis as you saw it. If it has moved since, nothing is applied."`
}

// LiftHolds lets actions about things run again, also once the recall is closed. Their verdicts
// stay on record, apart from a hold by hand in an open recall: that is taken back, and the policy decides again.
func (s *Service) LiftHolds(ctx context.Context, caller Caller, in RecallLift) (*Recall, error) {
	return s.changeRecall(ctx, caller, people("lift a hold"), in, func(d *draft) (*RecallRecord, error) {
		record, err := d.lockRecall(in.ID, in.Basis)
		if err != nil {
			return nil, err
		}
		file, err := d.findings(record)
		if err != nil {
			return nil, err
		}
		noted, lifts := d.note(VerbRecallLifted, record, in.Note), map[graph.ThingSeq]recall.Lift{}
		for _, id := range in.ThingIDs {
			thing, err := d.findThing("thing_ids", id)
			if err != nil {
				return nil, err
			}
			if !slices.Contains(d.HeldBy(thing), record.ID) {
				return nil, FieldErrorf(Conflict, "thing_ids", "This recall does not hold %s. Nothing was lifted; leave it out.", id)
			}
			if record.State.Open() && file.Outcome(thing).Cause == recall.Raised {
				if err := d.mayLoosenRecall(record.ID); err != nil {
					return nil, err
				}
				delete(record.Rulings.Raised, thing)
				record.restartAt(StepJudge)
			} else {
				lifts[thing] = recall.Lift{Verdict: file.Verdict(thing), Mark: noted}
			}
		}
		d.markThings(graph.Lifted, record.ID, slices.Sorted(maps.Keys(lifts)))
		d.entry.Count = len(sortedSet(in.ThingIDs))
		for thing, lift := range lifts {
			put(&record.Rulings.Lifted, thing, lift)
		}
		return record, nil
	})
}

type RecallEnding struct {
	ID     string `json:"id"`
	Reason string `json:"reason,omitzero" jsonschema:"Why, for the log." max:"32768"`
	Basis  string `json:"basis,omitzero"  jsonschema:"The recall's basis as you saw it. If it has moved since, nothing is applied."`
}

// CloseRecall retracts the suspect facts and fixes the findings. What is held stays held until a person lifts it.
func (s *Service) CloseRecall(ctx context.Context, caller Caller, in RecallEnding) (*Recall, error) {
	return s.changeRecall(ctx, caller, people("close a recall"), in, func(d *draft) (*RecallRecord, error) {
		record, err := d.openRecall(in.ID, in.Basis)
		if err != nil {
			return nil, err
		}
		if _, err := d.findings(record); err != nil {
			return nil, err
		}
		for _, fact := range d.Suspects(record.ID) {
			if d.LastMark(fact, graph.Retracted).Seq == 0 {
				d.addMark(graph.Mark{Kind: graph.Retracted, Version: fact})
			}
		}
		return record, d.endRecall(record, RecallClosed, VerbRecallClosed, in.Reason)
	})
}

// CancelRecall lifts every hold and suspicion. A decision that was rebased stays so.
func (s *Service) CancelRecall(ctx context.Context, caller Caller, in RecallEnding) (*Recall, error) {
	return s.changeRecall(ctx, caller, people("cancel a recall"), in, func(d *draft) (*RecallRecord, error) {
		record, err := d.openRecall(in.ID, in.Basis)
		if err != nil {
			return nil, err
		}
		d.markThings(graph.Lifted, record.ID, d.Holdings(record.ID))
		record.Edition = ""
		return record, d.endRecall(record, RecallCancelled, VerbRecallCancelled, in.Reason)
	})
}

func (d *draft) endRecall(record *RecallRecord, state RecallState, verb Verb, reason string) error {
	d.suspectOnly(record.ID, nil)
	record.State, record.Step, record.Ended, record.Seen = state, "", d.note(verb, record, reason), d.Totals().Counts
	return d.restartOthers(record, record.Scope.Source != 0)
}
