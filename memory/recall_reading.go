package memory

import (
	"context"
	"errors"

	"stale/memory/graph"
	"stale/memory/recall"
)

// recallReading is a reading of one recall. While that is running, and once it is cancelled, its file is empty.
type recallReading struct {
	*reading

	record *RecallRecord
	file   *recall.File
}

// lastThing bounds the things that the recall has a verdict on.
func (r recallReading) lastThing() graph.ThingSeq {
	switch r.record.State {
	case RecallRunning:
		return 0
	case RecallReady:
		return r.Totals().Things
	default:
		return r.record.Seen.Things
	}
}

// shown is the recall with its counts as they now are.
func (r recallReading) shown() *Recall {
	shown := r.recall(r.record)
	shown.RecallSummary = r.summary(r.record.Pack, r.file, r.lastThing())
	return shown
}

// readRecall is query for an answer about one recall. One that is outdated reads as running, and is
// set going, so no answer gives a verdict that an acknowledged change has put in doubt.
func readRecall[T any](ctx context.Context, s *Service, caller Caller, input any, id string, answer func(recallReading) (*T, error)) (*T, error) {
	if err := admit(caller, anyone, input); err != nil {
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
	return read(ctx, s, caller, func(r *reading) (*T, error) { return answer(recallReading{r, record, file}) })
}

// currentFile takes a record just read from the store, and marks it as running if its findings are outdated.
func (s *Service) currentFile(ctx context.Context, caller Caller, record *RecallRecord) (*recall.File, error) {
	none := recall.NewFile(&recall.Case{}, recall.Findings{})
	if !record.State.Judged() {
		return none, nil
	}
	file, err := s.recallFile(ctx, record)
	outdated := func() bool { return errors.Is(err, ErrRecallMoved) }
	if err == nil && record.State == RecallReady {
		outdated, err = read(ctx, s, caller, func(r *reading) (func() bool, error) { return r.outdated(record, file), nil })
	}
	if outdated == nil || !outdated() {
		return file, err
	}
	s.runRecall(record.Workspace, record.ID)
	record.restartAt(StepMark)
	return none, nil
}

// unjudged refuses a question about findings that a recall does not have.
func (r *RecallRecord) unjudged() error {
	switch r.State {
	case RecallRunning:
		return Errorf(Conflict, "This recall is being judged. Ask again once it is ready.")
	case RecallCancelled:
		return Errorf(Conflict, "This recall is cancelled, and has no findings.")
	default:
		return nil
	}
}
