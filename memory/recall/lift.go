package recall

import (
	"context"
	"slices"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/lists"
	"stale/memory/recall/policy"
)

type Lift struct {
	ID       string   `json:"id"`
	ThingIDs []string `json:"thing_ids"      jsonschema:"The things to release. What they went into stays held unless it is named too." max:"10000"`
	Note     string   `json:"note"           jsonschema:"Why they may go." max:"32768"`
	Basis    string   `json:"basis,omitzero" jsonschema:"The recall's basis as you saw it. If it has moved since, nothing is applied."`
}

// LiftHolds lets actions about things run again, even once the recall is closed. Their verdicts stay on record.
// A hold by hand in an open recall is taken back instead, and the policy decides again, so the unit may stay held.
func (s *Service) LiftHolds(ctx context.Context, caller memory.Caller, in Lift) (*LiftEntry, error) {
	entry := &LiftEntry{ID: in.ID}
	_, err := s.changeRecall(ctx, caller, memory.People("lift a hold"), in, func(tx *engine.Tx) (*Record, error) {
		entry.Revision = tx.Entry.Revision
		return s.lift(tx, in)
	})
	return entry, err
}

func (s *Service) lift(tx *engine.Tx, in Lift) (*Record, error) {
	record, err := s.lockRecall(tx, in.ID, in.Basis)
	if err != nil {
		return nil, err
	}
	file, err := s.currentFindings(tx, record)
	if err != nil {
		return nil, err
	}
	noted := addNote(tx, VerbLifted, record, in.Note)
	ids := lists.SortedSet(in.ThingIDs)
	tx.Entry.Count = len(ids)
	for _, id := range ids {
		thing, err := tx.ThingNamed("thing_ids", id)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(tx.HeldBy(thing), record.ID) {
			const format = "This recall does not hold %s. Nothing was lifted; leave it out."
			return nil, memory.FieldErrorf(memory.Conflict, "thing_ids", format, id)
		}
		heldByHand := record.State.Open() && file.Outcome(thing).Cause == policy.Raised
		if !heldByHand {
			tx.AddMark(graph.Mark{Kind: graph.Lifted, Thing: thing, Item: record.ID})
			put(&record.Rulings.Lifted, thing, policy.Lift{Disposition: file.Disposition(thing), Mark: noted})
			continue
		}
		if err := requireMayLoosen(tx, record.ID); err != nil {
			return nil, err
		}
		tx.AddMark(graph.Mark{Kind: graph.Noted, Thing: thing, Item: record.ID})
		delete(record.Rulings.Raised, thing)
		record.restartAt(StepJudge)
	}
	return record, nil
}

// LiftEntry names the ledger entry of a lift.
type LiftEntry struct {
	ID       string `json:"id"`
	Revision int64  `json:"lifted"`
}

// LiftResult says how the things that a lift named stand now, and what still blocks the actions about them.
type LiftResult struct {
	*Recall

	// Released holds the ids of those that no recall holds. A unit whose hold by hand was lifted stays in StillHeld
	// while the recall is running.
	Released  []string `json:"released"`
	StillHeld []*Unit  `json:"still_held"`
	// Blocked holds the first of the actions about them that still cannot run. Runnable counts those that can.
	Blocked      []*memory.Node `json:"blocked_actions"`
	BlockedTotal int            `json:"blocked_actions_total"`
	Runnable     int            `json:"runnable_actions"`
}

// LiftAndAwait is LiftHolds with its result. The lift stands even if that cannot be read.
func (s *Service) LiftAndAwait(ctx context.Context, caller memory.Caller, in Lift) (*LiftResult, error) {
	entry, err := s.LiftHolds(ctx, caller, in)
	if err != nil {
		return nil, err
	}
	var result *LiftResult
	err = s.Await(ctx, caller, in.ID)
	if err == nil {
		result, err = s.AfterLift(ctx, caller, *entry)
	}
	if err != nil {
		return nil, memory.Recorded("The lift is recorded, but its result could not be read. Read the recall.", err)
	}
	return result, nil
}

func (s *Service) AfterLift(ctx context.Context, caller memory.Caller, in LiftEntry) (*LiftResult, error) {
	return Read(ctx, s, caller, in, in.ID, func(r View) (*LiftResult, error) {
		result := &LiftResult{Recall: r.shown()}
		var about []graph.Seq
		for _, thing := range r.ThingsNamedAt(in.Revision, graph.Lifted) {
			about = append(about, r.VersionsAbout(thing)...)
			if len(r.HeldBy(thing)) == 0 {
				result.Released = append(result.Released, r.ThingID(thing))
			} else {
				result.StillHeld = append(result.StillHeld, r.BriefUnit(thing))
			}
		}
		for _, s := range lists.SortedSet(r.Descendants(about)) {
			switch {
			case r.Kind(s) != graph.Action || !r.Current(s) || r.HasRun(s):
			case !r.Rules().State(s).Stopped():
				result.Runnable++
			default:
				result.BlockedTotal++
				if len(result.Blocked) < memory.DefaultLimit {
					result.Blocked = append(result.Blocked, r.WithVerdict(s, r.ShowNode(s)))
				}
			}
		}
		return result, nil
	})
}

// ThingsNamedAt returns the things on which one revision put a note of the recall, or a mark of the given kind.
func (r View) ThingsNamedAt(revision int64, kind graph.MarkKind) []graph.ThingSeq {
	var named []graph.ThingSeq
	for _, mark := range r.MarksAddedAt(min(revision, r.Revision()+1)) {
		if mark.Item == r.Record.ID && mark.Thing != 0 && (mark.Kind == kind || mark.Kind == graph.Noted) {
			named = append(named, mark.Thing)
		}
	}
	return lists.Distinct(named)
}
