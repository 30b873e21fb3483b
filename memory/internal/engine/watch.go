package engine

import (
	"context"
	"time"

	"golang.org/x/time/rate"

	"stale/memory/background"
)

// Watch works now and after each pause, until the service is closed. It warns at most once a minute.
func (e *Engine) Watch(pause time.Duration, work func(context.Context) error, warning string) {
	warnings := rate.Sometimes{Interval: time.Minute}
	e.writers.Go(func() {
		background.Repeat(e.life, time.Tick(pause), work, func(err error) {
			warnings.Do(func() { e.options.Log.Warn(warning, "cause", err) })
		})
	})
}
