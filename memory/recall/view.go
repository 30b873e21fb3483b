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

// View is one recall in a view of its workspace. While the recall is running, and once it is cancelled, its File is
// empty.
type View struct {
	*engine.View

	Record *Record
	File   *policy.File
	// notices is set by ReadWithNotices. It includes those that are no longer listed.
	notices []*notice
}

// lastThing bounds the things that the recall has a verdict on.
func (r View) lastThing() graph.ThingSeq {
	switch r.Record.State {
	case Running:
		return 0
	case Ready:
		return r.Totals().Things
	default:
		return r.Record.Seen.Things
	}
}

// JudgedThings yields the things that the recall has a verdict on, oldest first.
func (r View) JudgedThings() iter.Seq[graph.ThingSeq] {
	return thingsUpTo(r.View, r.File, r.lastThing())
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
func (r View) shown() *Recall {
	shown := showRecall(r.View, r.Record)
	shown.Summary = summarize(r.View, r.Record.Pack, r.File, r.lastThing())
	if r.Record.State.Judged() {
		shown.Recipients = len(r.Record.deliveries(r.File))
	}
	return shown
}

// Read is engine.Query for an answer about one recall. An outdated recall reads as running, and is started again.
// So no answer gives a verdict that an acknowledged change has put in doubt.
func Read[T any](
	ctx context.Context, s *Service, caller memory.Caller, input any, id string, answer func(View) (*T, error),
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
		ctx, s.engine, caller, func(v *engine.View) (*T, error) { return answer(View{View: v, Record: record, File: file}) },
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

// RequireFindings refuses a question about findings that a recall does not have.
func (r *Record) RequireFindings() error {
	switch r.State {
	case Running:
		return memory.Errorf(memory.Conflict, "This recall is being judged. Ask again once it is ready.")
	case Cancelled:
		return memory.Errorf(memory.Conflict, "This recall is cancelled, and has no findings.")
	default:
		return nil
	}
}
