package memory

import (
	"context"
	"time"

	"golang.org/x/time/rate"

	"stale/memory/background"
)

// watch works now and after each pause, until the service is closed. It warns at most once a minute.
func (s *Service) watch(pause time.Duration, work func(context.Context) error, warning string) {
	warnings := rate.Sometimes{Interval: time.Minute}
	s.writers.Go(func() {
		background.Repeat(s.life, time.Tick(pause), work, func(err error) {
			warnings.Do(func() { s.options.Log.Warn(warning, "cause", err) })
		})
	})
}
