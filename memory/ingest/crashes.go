package ingest

import (
	"context"
	"errors"
	"time"

	"stale/memory"
	"stale/memory/background"
)

// MaxCrashes is how often a server may die while it is working on one message, before that is set aside.
const MaxCrashes = 3

// processWarily counts a run before it begins, if the last one never ended. A message that takes the server down
// could not count itself afterwards, and would be taken up again at every start.
func (s *Service) processWarily(ctx context.Context, job Job) (time.Duration, error) {
	if !background.IsRerun(ctx) {
		return s.process(ctx, job)
	}
	crashes, err := s.store.CountCrash(ctx, job.Workspace, job.Message)
	if err != nil || crashes == 0 {
		return 0, err
	}
	var again time.Duration
	if crashes < MaxCrashes {
		again, err = s.process(ctx, job)
	} else {
		const format = "Stale stopped %d times while it was reading this, so it is set aside. " +
			"If the cause was something else, try it again."
		again, err = s.fail(ctx, job, memory.Errorf(memory.Conflict, format, crashes))
		s.wake(job.Message)
	}
	return again, errors.Join(err, s.store.ForgetCrashes(context.WithoutCancel(ctx), job.Workspace, job.Message))
}
