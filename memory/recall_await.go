package memory

import (
	"context"
	"time"
)

// recallPatience is how long an agent is kept waiting for a recall that is being judged.
const recallPatience = 20 * time.Second

// AwaitRecall returns once a recall is not running, or it has waited long enough.
func (s *Service) AwaitRecall(ctx context.Context, caller Caller, id string) error {
	return s.AwaitRecallFor(ctx, caller, id, recallPatience)
}

func (s *Service) AwaitRecallFor(ctx context.Context, caller Caller, id string, longest time.Duration) error {
	record, err := s.admitToRecall(ctx, caller, id)
	if err == nil {
		_, err = s.awaitJudged(ctx, caller, record, longest)
	}
	return err
}

// awaitJudged reports whether a recall stopped running within the time given. It keeps the record up to date.
func (s *Service) awaitJudged(ctx context.Context, caller Caller, record *RecallRecord, longest time.Duration) (bool, error) {
	patience, cancel := s.patience(longest)
	defer cancel()
	for pause := time.Millisecond; ; pause = min(2*pause, recallPoll/4) {
		_, err := s.currentFile(ctx, caller, record)
		if err != nil || record.State != RecallRunning {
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

// CheckRecall refuses an id that names no recall in the caller's workspace.
func (s *Service) CheckRecall(ctx context.Context, caller Caller, id string) error {
	_, err := s.admitToRecall(ctx, caller, id)
	return err
}

func (s *Service) admitToRecall(ctx context.Context, caller Caller, id string) (*RecallRecord, error) {
	if err := admit(caller, anyone, ItemQuery{ID: id}); err != nil {
		return nil, err
	}
	return s.findRecall(ctx, caller.WorkspaceID, id)
}

// HoldAndAwait is HoldUnit with the counts that follow from it. The hold stands even if those cannot be had.
func (s *Service) HoldAndAwait(ctx context.Context, caller Caller, in RecallHold) (*Recall, error) {
	held, err := s.HoldUnit(ctx, caller, in)
	if err == nil && s.AwaitRecall(ctx, caller, in.ID) == nil {
		if judged, err := s.Recall(ctx, caller, RecallQuery{ID: in.ID, Page: Page{Limit: 1}}); err == nil {
			held = judged.Recall
		}
	}
	return held, err
}
