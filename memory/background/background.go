// Package background starts, paces and stops the work that no request waits for.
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

// Repeat works now and at each tick, until ctx ends. It reports each failure but one that the end may have caused.
func Repeat(ctx context.Context, ticks <-chan time.Time, work func(context.Context) error, report func(error)) {
	for ctx.Err() == nil {
		if err := work(ctx); err != nil && ctx.Err() == nil {
			report(err)
		}
		select {
		case <-ctx.Done():
		case <-ticks:
		}
	}
}

// Sleep fails if ctx ends first.
func Sleep(ctx context.Context, pause time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(pause):
		return nil
	}
}
