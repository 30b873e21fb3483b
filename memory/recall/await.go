package recall

import (
	"context"
	"time"

	"stale/memory"
)

// recallPatience is how long an agent is kept waiting for a recall that is being judged.
const recallPatience = 20 * time.Second

// Await returns once a recall is not running, or it has waited long enough.
func (s *Service) Await(ctx context.Context, caller memory.Caller, id string) error {
	return s.AwaitFor(ctx, caller, id, recallPatience)
}

func (s *Service) AwaitFor(ctx context.Context, caller memory.Caller, id string, longest time.Duration) error {
	record, err := s.admitToRecall(ctx, caller, id)
	if err == nil {
		_, err = s.awaitJudged(ctx, caller, record, longest)
	}
	return err
}

// awaitJudged reports whether a recall stopped running within the time given. It keeps the record up to date.
func (s *Service) awaitJudged(
	ctx context.Context, caller memory.Caller, record *Record, longest time.Duration,
) (bool, error) {
	patience, cancel := s.engine.Patience(longest)
	defer cancel()
	for pause := time.Millisecond; ; pause = min(2*pause, recallPoll/4) {
		_, err := s.currentFile(ctx, caller, record)
		if err != nil || record.State != Running {
			return err == nil, err
		}
		s.runRecall(record.Workspace, record.ID)
		select {
		case <-ctx.Done():
			return false, ctx.Err()
		case <-patience.Done():
			return false, nil
		case <-time.After(pause):
		}
		latest, err := s.findRecall(ctx, record.Workspace, record.ID)
		if err != nil {
			return false, err
		}
		*record = *latest
	}
}

// Check refuses an id that names no recall in the caller's workspace.
func (s *Service) Check(ctx context.Context, caller memory.Caller, id string) error {
	_, err := s.admitToRecall(ctx, caller, id)
	return err
}

func (s *Service) admitToRecall(ctx context.Context, caller memory.Caller, id string) (*Record, error) {
	if err := memory.Authorize(caller, memory.Viewers, memory.IDQuery{ID: id}); err != nil {
		return nil, err
	}
	return s.findRecall(ctx, caller.WorkspaceID, id)
}

// HoldAndAwait is HoldUnit with the counts that follow from it. The hold stands even if those cannot be had.
func (s *Service) HoldAndAwait(ctx context.Context, caller memory.Caller, in Hold) (*Recall, error) {
	held, err := s.HoldUnit(ctx, caller, in)
	if err == nil && s.Await(ctx, caller, in.ID) == nil {
		if judged, err := s.Report(ctx, caller, Query{ID: in.ID, Page: memory.Page{Limit: 1}}); err == nil {
			held = judged.Recall
		}
	}
	return held, err
}
