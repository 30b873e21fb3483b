package recall

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/lists"
	"stale/memory/recall/policy"
)

// stepRecall runs a recall's next step, and reports whether there may be another. Each step reads
// only stored state and stores its result in one commit, so it can be stopped anywhere and run again.
func (s *Service) stepRecall(ctx context.Context, workspace, id string) (more bool, err error) {
	defer memory.RecoverInto(&err)
	record, err := s.findRecall(ctx, workspace, id)
	switch {
	case err != nil || !record.State.Open():
		return false, err
	case record.State == Ready:
		err = s.lookForNews(ctx, record)
		more = record.State == Running
	default:
		run := map[Step]func(context.Context, *Record) error{
			StepMark: s.markStep, StepTrace: s.traceStep, StepJudge: s.judgeStep, StepDispatch: s.dispatchStep,
		}
		err = run[record.Step](ctx, record)
		more = true
	}
	if errors.Is(err, ErrMoved) {
		return true, nil
	}
	return more, err
}

// commitStep is for a step that writes to the ledger. decide changes the record that it is given.
func (s *Service) commitStep(
	ctx context.Context, began *Record, verb memory.Verb, decide func(*engine.Tx, *Record) error,
) error {
	return engine.Commit(ctx, s.engine, began.caller(), func(tx *engine.Tx) error {
		tx.InParts()
		record, err := s.findRecall(tx.Ctx, began.Workspace, began.ID)
		if err != nil {
			return err
		}
		if record.Turn != began.Turn {
			return ErrMoved
		}
		if err := decide(tx, record); err != nil {
			return err
		}
		if written := len(tx.Entry.Records.Marks) + len(tx.Entry.Records.Versions); written > 0 {
			tx.Record(verb, record.ID, written, "")
			s.saveRecall(tx, record)
			return nil
		}
		return s.store.SaveRecall(tx.Ctx, record, Documents{})
	})
}

func (s *Service) saveRecall(tx *engine.Tx, record *Record) {
	tx.OnCommit(func(ctx context.Context) error {
		if tx.Continues() && !engine.CountsWithin(record.Seen, tx.Totals().Counts) {
			// It has seen its own later parts, but not what other writes will put between them.
			record.Seen = tx.Next
			record.Wrote = tx.Entry.Revision
		}
		return s.store.SaveRecall(ctx, record, Documents{})
	})
}

func (s *Service) markStep(ctx context.Context, record *Record) error {
	return s.commitStep(ctx, record, VerbMarked, markSuspects)
}

// markSuspects makes the facts in the recall's scope suspect, and no others, and holds the thing that it is of.
func markSuspects(tx *engine.Tx, record *Record) error {
	suspects := factsInScope(tx.View, record.Scope)
	if err := tx.FetchTexts(tx.Ctx); err != nil {
		return err
	}
	suspectOnly(tx, record.ID, *suspects)
	if thing := record.Scope.Thing; thing != 0 && record.Rulings.Holds(thing, policy.Held) &&
		!slices.Contains(tx.HeldBy(thing), record.ID) {
		tx.AddMark(graph.Mark{Kind: graph.Held, Thing: thing, Item: record.ID})
	}
	record.State = Running
	record.Step = StepTrace
	record.Seen = tx.Next
	return nil
}

func suspectOnly(tx *engine.Tx, id string, facts []graph.Seq) {
	marked := tx.Suspects(id)
	for _, fact := range lists.Without(facts, marked) {
		tx.AddMark(graph.Mark{Kind: graph.Suspected, Version: fact, Item: id})
	}
	for _, fact := range lists.Without(marked, facts) {
		tx.AddMark(graph.Mark{Kind: graph.Cleared, Version: fact, Item: id})
	}
}

func markThings(tx *engine.Tx, kind graph.MarkKind, id string, things []graph.ThingSeq) {
	for _, thing := range things {
		tx.AddMark(graph.Mark{Kind: kind, Thing: thing, Item: id})
	}
}

func (s *Service) traceStep(ctx context.Context, record *Record) error {
	inquiry, err := engine.Read(ctx, s.engine, record.caller(), func(v *engine.View) (policy.Inquiry, error) {
		return policy.Inquiry{
			Pack:     record.Pack,
			Scope:    record.Scope,
			Suspects: v.Suspects(record.ID),
			Settled:  v.EndOf(v.Mark(record.Settled).Revision),
			Known:    v.Totals().Counts,
		}, nil
	})
	if err != nil {
		return err
	}
	if !record.Rescoped {
		inquiry.Raised = slices.Sorted(maps.Keys(record.Rulings.Raised))
	}
	c, err := s.trace(ctx, record.caller(), inquiry)
	if err != nil {
		return err
	}
	encoded, err := json.Marshal(c)
	if err != nil {
		return err
	}
	record.Step = StepJudge
	record.Edition = ""
	return s.store.SaveRecall(ctx, record, Documents{Case: encoded})
}

func (s *Service) judgeStep(ctx context.Context, record *Record) error {
	documents, err := s.store.RecallDocuments(ctx, record.Workspace, record.ID)
	if err != nil {
		return err
	}
	c, err := documents.openCase()
	if err != nil {
		return err
	}
	rulings := record.Rulings
	if record.Scope.Sideways && !record.Rescoped {
		var last policy.Findings
		if err := json.Unmarshal(documents.Findings, &last); err != nil {
			return err
		}
		rulings.Beside = last.Beside
	}
	file := policy.NewFile(c, s.options.Judge(c, record.Pack, record.Scope.Sideways, rulings))
	documents.Findings, err = json.Marshal(file.Findings)
	if err != nil {
		return err
	}
	record.Step = StepDispatch
	record.Edition = documents.edition()
	s.recallFiles.keep(record.Edition, file, documents)
	return s.store.SaveRecall(ctx, record, Documents{Findings: documents.Findings})
}

// dispatchStep holds what the findings say to. If the workspace has moved under them it lifts and
// rebases nothing, and the recall starts again.
func (s *Service) dispatchStep(ctx context.Context, began *Record) error {
	file, err := s.recallFile(ctx, began)
	if err != nil {
		return err
	}
	return s.commitStep(ctx, began, VerbDispatched, func(tx *engine.Tx, record *Record) error {
		outdated := checkOutdated(tx.View, record, file)
		if err := tx.FetchTexts(tx.Ctx); err != nil {
			return err
		}
		holdings := tx.Holdings(record.ID)
		record.Rulings.EndLifts(file, newlyReached(tx.View, record, file, holdings)...)
		stopped := record.Rulings.Stopped(file)
		isOutdated := outdated()
		if !isOutdated {
			callForPerson(tx, record, file)
		}
		markThings(tx, graph.Held, record.ID, lists.Without(stopped, holdings))
		if isOutdated {
			record.restartAt(StepMark)
			return nil
		}
		markThings(tx, graph.Lifted, record.ID, lists.Without(holdings, stopped))
		record.Rulings.Ease(file)
		if err := s.rebase(tx, record, file); err != nil {
			return err
		}
		record.Rescoped = false
		record.State = Ready
		record.Step = ""
		record.Seen = tx.Next
		record.Summary = summarize(tx.View, record.Pack, file, tx.Next.Things)
		return tx.FetchTexts(tx.Ctx)
	})
}

// newlyReached returns what no lift was given in knowledge of: the things that are about to be held, and those that since the
// last lift have been held, or flowed into by a held one. A lift needs current findings, so what came earlier has been dealt with.
func newlyReached(v *engine.View, record *Record, file *policy.File, holdings []graph.ThingSeq) []graph.ThingSeq {
	rulings := record.Rulings
	if len(rulings.Lifted) == 0 {
		return nil
	}
	var last graph.MarkSeq
	for _, lift := range rulings.Lifted {
		last = max(last, lift.Mark)
	}
	reached := lists.Without(rulings.Stopped(file), holdings)
	for at := last + 1; at <= v.Totals().Marks; at++ {
		switch m := v.Mark(at); {
		case !rulings.Holds(m.Thing, file.Disposition(m.Thing)):
		case m.Kind == graph.Flowed:
			reached = append(reached, m.Into)
		case m.Kind == graph.Held && m.Item == record.ID:
			reached = append(reached, m.Thing)
		}
	}
	return reached
}

// checkOutdated returns whether something written since could change the findings. It can be asked once the reading is filled.
func checkOutdated(v *engine.View, record *Record, file *policy.File) func() bool {
	if last := v.Unfinished(); last.Seq != 0 && v.WriteOf(last.Revision) == record.Wrote {
		// Some of its holds are still to come, which only an urgent caller can see.
		return func() bool { return true }
	}
	moved, late := file.MovedSince(v.Graph, record.Seen, record.Wrote, record.Scope)
	suspect := observedWithin(v, record.Scope, late)
	return func() bool { return moved || len(*suspect) > 0 }
}

// lookForNews starts a ready recall again if it is outdated, and otherwise notes how far it has looked.
func (s *Service) lookForNews(ctx context.Context, record *Record) error {
	file, err := s.recallFile(ctx, record)
	if err != nil {
		return err
	}
	var outdated func() bool
	seen, err := engine.Read(ctx, s.engine, record.caller(), func(v *engine.View) (graph.Counts, error) {
		outdated = checkOutdated(v, record, file)
		return v.Totals().Counts, nil
	})
	switch {
	case err != nil || seen == record.Seen:
		return err
	case outdated():
		record.restartAt(StepMark)
	default:
		record.Seen = seen
	}
	return s.store.SaveRecall(ctx, record, Documents{})
}
