package recall

import (
	"context"
	"sync"
	"time"

	"stale/memory/background"
)

// recallPoll is how soon a recall that another server dropped, or that has become outdated, is taken up.
const recallPoll = time.Second

// recallRuns holds the recalls that this process is working on, and whether each should be looked at once more.
type recallRuns struct {
	mu    sync.Mutex
	again map[string]bool
}

// Jobs takes up unfinished and outdated recalls. A new recall does not wait for it, but starts on the server that
// stored it.
func (s *Service) Jobs() []background.Job {
	return []background.Job{background.Poll("resume_recalls", recallPoll, 1, s.resumeRecalls)}
}

func (s *Service) resumeRecalls(ctx context.Context) error {
	behind, err := s.store.RecallsBehind(ctx)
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
	runs.again[id] = running
	if running {
		return
	}
	s.engine.Go(func(ctx context.Context) {
		for again := true; again; again = runs.finish(id) {
			if err := s.Finish(ctx, workspace, id); err != nil && ctx.Err() == nil {
				s.engine.Log().Warn(
					"a recall's step failed, and will run again", "workspace", workspace, "recall", id, "cause", err,
				)
			}
		}
	})
}

// finish reports whether someone asked for the recall to be run while it was.
func (r *recallRuns) finish(id string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	again := r.again[id]
	r.again[id] = false
	if !again {
		delete(r.again, id)
	}
	return again
}

// Finish runs the steps that a recall has left. The lock only spares two servers the same
// work, and dies with its process; the turn is what keeps them right.
func (s *Service) Finish(ctx context.Context, workspace, id string) error {
	return s.store.Exclusively(ctx, "recall "+id, func() (err error) {
		for more := true; more && err == nil; {
			more, err = s.stepRecall(ctx, workspace, id)
		}
		return err
	})
}
