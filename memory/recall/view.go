package recall

import (
	"context"
	"errors"
	"iter"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/recall/policy"
)

// recallView is a reading of one recall. While that is running, and once it is cancelled, its file is empty.
type recallView struct {
	*engine.View

	record *Record
	file   *policy.File
}

// lastThing bounds the things that the recall has a verdict on.
func (r recallView) lastThing() graph.ThingSeq {
	switch r.record.State {
	case Running:
		return 0
	case Ready:
		return r.Totals().Things
	default:
		return r.record.Seen.Things
	}
}

// judgedThings yields the things that the recall has a verdict on, oldest first.
func (r recallView) judgedThings() iter.Seq[graph.ThingSeq] {
	return thingsUpTo(r.View, r.file, r.lastThing())
}

// thingsUpTo leaves out a thing that has been removed, unless the findings have it.
func thingsUpTo(v *engine.View, file *policy.File, last graph.ThingSeq) iter.Seq[graph.ThingSeq] {
	return func(yield func(graph.ThingSeq) bool) {
		for s := graph.ThingSeq(1); s <= last; s++ {
			if (v.ThingListed(s) || file.Outcome(s) != nil) && !yield(s) {
				return
			}
		}
	}
}

// shown is the recall with its counts as they now are.
func (r recallView) shown() *Recall {
	shown := showRecall(r.View, r.record)
	shown.Summary = summarize(r.View, r.record.Pack, r.file, r.lastThing())
	if r.record.State.Judged() {
		shown.Recipients = len(r.record.deliveries(r.file))
	}
	return shown
}

// readRecall is query for an answer about one recall. One that is outdated reads as running, and is
// set going, so no answer gives a verdict that an acknowledged change has put in doubt.
func readRecall[T any](
	ctx context.Context, s *Service, caller memory.Caller, input any, id string, answer func(recallView) (*T, error),
) (*T, error) {
	if err := memory.Authorize(caller, memory.Viewers, input); err != nil {
		return nil, err
	}
	record, err := s.findRecall(ctx, caller.WorkspaceID, id)
	if err != nil {
		return nil, err
	}
	file, err := s.currentFile(ctx, caller, record)
	if err != nil {
		return nil, err
	}
	return engine.Read(
		ctx, s.engine, caller, func(v *engine.View) (*T, error) { return answer(recallView{v, record, file}) },
	)
}

// currentFile takes a record just read from the store, and marks it as running if its findings are outdated.
func (s *Service) currentFile(ctx context.Context, caller memory.Caller, record *Record) (*policy.File, error) {
	none := policy.NewFile(&policy.Case{}, policy.Findings{})
	if !record.State.Judged() {
		return none, nil
	}
	file, err := s.recallFile(ctx, record)
	outdated := func() bool { return errors.Is(err, ErrMoved) }
	if err == nil && record.State == Ready {
		outdated, err = engine.Read(
			ctx, s.engine, caller,
			func(v *engine.View) (func() bool, error) { return checkOutdated(v, record, file), nil },
		)
	}
	if outdated == nil || !outdated() {
		return file, err
	}
	s.runRecall(record.Workspace, record.ID)
	record.restartAt(StepMark)
	return none, nil
}

// unjudged refuses a question about findings that a recall does not have.
func (r *Record) unjudged() error {
	switch r.State {
	case Running:
		return memory.Errorf(memory.Conflict, "This recall is being judged. Ask again once it is ready.")
	case Cancelled:
		return memory.Errorf(memory.Conflict, "This recall is cancelled, and has no findings.")
	default:
		return nil
	}
}
