package memory

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"

	"stale/memory/graph"
	"stale/memory/recall"
)

// stepRecall runs a recall's next step, and reports whether there may be another. Each step reads
// only stored state and stores its result in one commit, so it can be stopped anywhere and run again.
func (s *Service) stepRecall(ctx context.Context, workspace, id string) (more bool, err error) {
	defer RecoverInto(&err)
	record, err := s.findRecall(ctx, workspace, id)
	switch {
	case err != nil || !record.State.Open():
		return false, err
	case record.State == RecallReady:
		err = s.lookForNews(ctx, record)
		more = record.State == RecallRunning
	default:
		run := map[RecallStep]func(context.Context, *RecallRecord) error{
			StepMark: s.markStep, StepTrace: s.traceStep, StepJudge: s.judgeStep, StepDispatch: s.dispatchStep,
		}
		err, more = run[record.Step](ctx, record), true
	}
	if errors.Is(err, ErrRecallMoved) {
		return true, nil
	}
	return more, err
}

// commitStep is for a step that writes to the ledger. decide changes the record that it is given.
func (s *Service) commitStep(ctx context.Context, began *RecallRecord, verb Verb, decide func(*draft, *RecallRecord) error) error {
	_, err := s.write(ctx, &command{caller: began.steward(), decide: func(d *draft) error {
		record, err := s.findRecall(d.ctx, began.Workspace, began.ID)
		if err != nil {
			return err
		}
		if record.Turn != began.Turn {
			return ErrRecallMoved
		}
		if err := decide(d, record); err != nil {
			return err
		}
		if written := len(d.entry.records.Marks) + len(d.entry.records.Versions); written > 0 {
			d.record(verb, record.ID, written, "")
			d.saveRecall(record)
			return nil
		}
		return s.ledger.SaveRecall(d.ctx, record, RecallPapers{})
	}})
	return err
}

func (d *draft) saveRecall(record *RecallRecord) {
	d.also(func(ctx context.Context) error { return d.service.ledger.SaveRecall(ctx, record, RecallPapers{}) })
}

func (s *Service) markStep(ctx context.Context, record *RecallRecord) error {
	return s.commitStep(ctx, record, VerbRecallMarked, (*draft).mark)
}

// mark makes the facts in the recall's scope suspect, and no others, and holds the thing that it is of.
func (d *draft) mark(record *RecallRecord) error {
	suspects := d.suspects(record.Scope)
	if err := d.fill(d.ctx); err != nil {
		return err
	}
	d.suspectOnly(record.ID, *suspects)
	if thing := record.Scope.Thing; thing != 0 && record.Rulings.Holds(thing, recall.Held) && !slices.Contains(d.HeldBy(thing), record.ID) {
		d.addMark(graph.Mark{Kind: graph.Held, Thing: thing, Item: record.ID})
	}
	record.State, record.Step, record.Seen = RecallRunning, StepTrace, d.next
	return nil
}

func (d *draft) suspectOnly(id string, facts []graph.Seq) {
	marked := d.Suspects(id)
	for _, fact := range without(facts, marked) {
		d.addMark(graph.Mark{Kind: graph.Suspected, Version: fact, Item: id})
	}
	for _, fact := range without(marked, facts) {
		d.addMark(graph.Mark{Kind: graph.Cleared, Version: fact, Item: id})
	}
}

func (d *draft) markThings(kind graph.MarkKind, id string, things []graph.ThingSeq) {
	for _, thing := range things {
		d.addMark(graph.Mark{Kind: kind, Thing: thing, Item: id})
	}
}

func without[T comparable](list, others []T) []T {
	return slices.DeleteFunc(slices.Clone(list), among(others))
}

func (s *Service) traceStep(ctx context.Context, record *RecallRecord) error {
	inquiry, err := read(ctx, s, record.steward(), func(r *reading) (recall.Inquiry, error) {
		return recall.Inquiry{
			Pack: record.Pack, Scope: record.Scope, Suspects: r.Suspects(record.ID), Settled: r.Mark(record.Settled).Revision, Known: r.Totals().Counts,
		}, nil
	})
	if err != nil {
		return err
	}
	if !record.Rescoped {
		inquiry.Raised = slices.Sorted(maps.Keys(record.Rulings.Raised))
	}
	c, err := s.trace(ctx, record.steward(), inquiry)
	if err != nil {
		return err
	}
	encoded, err := json.Marshal(c)
	if err != nil {
		return err
	}
	record.Step, record.Edition = StepJudge, ""
	return s.ledger.SaveRecall(ctx, record, RecallPapers{Case: encoded})
}

func (s *Service) judgeStep(ctx context.Context, record *RecallRecord) error {
	papers, err := s.ledger.RecallPapers(ctx, record.Workspace, record.ID)
	if err != nil {
		return err
	}
	c, err := papers.openCase()
	if err != nil {
		return err
	}
	rulings := record.Rulings
	if record.Scope.Sideways && !record.Rescoped {
		var last recall.Findings
		if err := json.Unmarshal(papers.Findings, &last); err != nil {
			return err
		}
		rulings.Beside = last.Beside
	}
	file := recall.NewFile(c, s.options.Judge(c, record.Pack, record.Scope.Sideways, rulings))
	if papers.Findings, err = json.Marshal(file.Findings); err != nil {
		return err
	}
	record.Step, record.Edition = StepDispatch, papers.edition()
	s.recallFiles.keep(record.Edition, file, papers)
	return s.ledger.SaveRecall(ctx, record, RecallPapers{Findings: papers.Findings})
}

// dispatchStep holds what the findings say to. If the workspace has moved under them it lifts and
// rebases nothing, and the recall starts again.
func (s *Service) dispatchStep(ctx context.Context, began *RecallRecord) error {
	file, err := s.recallFile(ctx, began)
	if err != nil {
		return err
	}
	return s.commitStep(ctx, began, VerbRecallDispatched, func(d *draft, record *RecallRecord) error {
		outdated := d.outdated(record, file)
		if err := d.fill(d.ctx); err != nil {
			return err
		}
		holdings := d.Holdings(record.ID)
		record.Rulings.EndLifts(file, d.newlyReached(record, file, holdings)...)
		stopped := record.Rulings.Stopped(file)
		d.markThings(graph.Held, record.ID, without(stopped, holdings))
		if outdated() {
			record.restartAt(StepMark)
			return nil
		}
		d.markThings(graph.Lifted, record.ID, without(holdings, stopped))
		record.Rulings.Ease(file)
		if err := d.rebase(record, file); err != nil {
			return err
		}
		d.callForPerson(record, file)
		record.Rescoped = false
		record.State, record.Step, record.Seen, record.Summary = RecallReady, "", d.next, d.summary(record.Pack, file, d.next.Things)
		return d.fill(d.ctx)
	})
}

// newlyReached returns what no lift was given in knowledge of: the things that are about to be held, and those that since the
// last lift have been held, or flowed into by a held one. A lift needs current findings, so what came earlier has been dealt with.
func (r *reading) newlyReached(record *RecallRecord, file *recall.File, holdings []graph.ThingSeq) []graph.ThingSeq {
	rulings := record.Rulings
	if len(rulings.Lifted) == 0 {
		return nil
	}
	var last graph.MarkSeq
	for _, lift := range rulings.Lifted {
		last = max(last, lift.Mark)
	}
	reached := without(rulings.Stopped(file), holdings)
	for at := last + 1; at <= r.Totals().Marks; at++ {
		switch m := r.Mark(at); {
		case !rulings.Holds(m.Thing, file.Verdict(m.Thing)):
		case m.Kind == graph.Flowed:
			reached = append(reached, m.Into)
		case m.Kind == graph.Held && m.Item == record.ID:
			reached = append(reached, m.Thing)
		}
	}
	return reached
}

// outdated returns whether something written since could change the findings. It can be asked once the reading is filled.
func (r *reading) outdated(record *RecallRecord, file *recall.File) func() bool {
	moved, late := file.MovedSince(r.View, record.Seen, record.Scope)
	suspect := r.observedWithin(record.Scope, late)
	return func() bool { return moved || len(*suspect) > 0 }
}

// lookForNews starts a ready recall again if it is outdated, and otherwise notes how far it has looked.
func (s *Service) lookForNews(ctx context.Context, record *RecallRecord) error {
	file, err := s.recallFile(ctx, record)
	if err != nil {
		return err
	}
	var outdated func() bool
	seen, err := read(ctx, s, record.steward(), func(r *reading) (graph.Counts, error) {
		outdated = r.outdated(record, file)
		return r.Totals().Counts, nil
	})
	switch {
	case err != nil || seen == record.Seen:
		return err
	case outdated():
		record.restartAt(StepMark)
	default:
		record.Seen = seen
	}
	return s.ledger.SaveRecall(ctx, record, RecallPapers{})
}
