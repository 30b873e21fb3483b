// Package background is how a feature declares work that runs without a request.
//
// A feature returns its jobs from a Jobs method. The serve command collects them, and db/postgres runs them.
package background

import (
	"context"
	"sync"
	"time"
)

// Go runs each task until stop is called, which ends their context and waits for them.
func Go(ctx context.Context, tasks ...func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	for _, task := range tasks {
		running.Go(func() { task(ctx) })
	}
	return func() {
		cancel()
		running.Wait()
	}
}

// Sleep waits for the pause to pass. It returns an error if ctx ends first.
func Sleep(ctx context.Context, pause time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(pause):
		return nil
	}
}
