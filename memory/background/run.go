package background

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"golang.org/x/time/rate"
)

// Logged returns the job with its failures logged. It logs at most one a minute, so an outage does not flood the log.
func (j Job) Logged(log *slog.Logger) Job {
	run := j.Run
	warnings := &rate.Sometimes{Interval: time.Minute}
	j.Run = func(ctx context.Context, args []byte) (time.Duration, error) {
		again, err := run(ctx, args)
		stopping := errors.Is(ctx.Err(), context.Canceled)
		if err != nil && !stopping {
			warnings.Do(func() { log.WarnContext(ctx, "a background job failed", "job", j.Name, "cause", err) })
		}
		return again, err
	}
	return j
}

// StartPolls runs each poll now and at every interval, until ctx ends or stop is called. Stop waits for the runs.
func StartPolls(ctx context.Context, polls []Job) (stop func()) {
	var workers []func(context.Context)
	for _, poll := range polls {
		ticks := time.Tick(poll.Every)
		worker := func(ctx context.Context) { poll.runAtEach(ctx, ticks) }
		for range poll.Queues[0].Workers {
			workers = append(workers, worker)
		}
	}
	return Go(ctx, workers...)
}

func (j Job) runAtEach(ctx context.Context, ticks <-chan time.Time) {
	for ctx.Err() == nil {
		// Logged reports a failure, and the next tick tries again.
		_, _ = j.Run(ctx, nil)
		select {
		case <-ctx.Done():
		case <-ticks:
		}
	}
}
