package memory

import (
	"context"
	"sync"
	"time"
)

// recallPoll is how soon a recall that another server dropped, or that has become outdated, is taken up.
const recallPoll = time.Second

// recallRuns holds the recalls that this process is working on, and whether each should be looked at once more.
type recallRuns struct {
	mu    sync.Mutex
	again map[string]bool
}

// WatchRecalls takes up unfinished and outdated recalls until the service is closed.
func (s *Service) WatchRecalls() {
	s.watch(recallPoll, s.resumeRecalls, "could not look for unfinished recalls")
}

func (s *Service) resumeRecalls(ctx context.Context) error {
	behind, err := s.ledger.RecallsBehind(ctx)
	for _, record := range behind {
		s.runRecall(record.Workspace, record.ID)
	}
	return err
}

// runRecall works on a recall in the background until it has no step left.
func (s *Service) runRecall(workspace, id string) {
	runs := &s.recallRuns
	runs.mu.Lock()
	defer runs.mu.Unlock()
	if runs.again == nil {
		runs.again = map[string]bool{}
	}
	_, running := runs.again[id]
	if runs.again[id] = running; running || s.life.Err() != nil {
		return
	}
	s.writers.Go(func() {
		for again := true; again; again = runs.finish(id) {
			if err := s.FinishRecall(s.life, workspace, id); err != nil && s.life.Err() == nil {
				s.options.Log.Warn("a recall's step failed, and will run again", "workspace", workspace, "recall", id, "cause", err)
			}
		}
	})
}

// finish reports whether someone asked for the recall to be run while it was.
func (r *recallRuns) finish(id string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	again := r.again[id]
	if r.again[id] = false; !again {
		delete(r.again, id)
	}
	return again
}

// FinishRecall runs the steps that a recall has left. The lock only spares two servers the same
// work, and dies with its process; the turn is what keeps them right.
func (s *Service) FinishRecall(ctx context.Context, workspace, id string) error {
	return s.ledger.Exclusively(ctx, "recall "+id, func() (err error) {
		for more := true; more && err == nil; {
			more, err = s.stepRecall(ctx, workspace, id)
		}
		return err
	})
}
