package background_test

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"stale/memory/background"
)

func TestAPollRepeatsPastFailuresUntilItIsStopped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		var began []time.Duration
		poll := background.Poll("look", 2*time.Minute, 1, func(ctx context.Context) error {
			began = append(began, time.Since(start))
			return errors.Join(background.Sleep(ctx, 10*time.Second), errors.New("down"))
		})
		var logged strings.Builder
		log := slog.New(slog.NewTextHandler(&logged, nil))
		stop := background.StartPolls(t.Context(), []background.Job{poll.Logged(log)})
		time.Sleep(245 * time.Second)
		stop()

		require.Equal(t, 245*time.Second, time.Since(start), "stopping interrupts the work")
		require.Equal(t, []time.Duration{0, 2 * time.Minute, 4 * time.Minute}, began)
		require.Equal(t, 2, strings.Count(logged.String(), "job=look cause=down"), "the interrupted run is no failure")
	})
}

func TestAPollsWorkersShareOneTimerAndOneWarningAMinute(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var runs atomic.Int32
		poll := background.Poll("look", 4*time.Second, 4, func(context.Context) error {
			runs.Add(1)
			return errors.New("down")
		})
		var logged strings.Builder
		log := slog.New(slog.NewTextHandler(&logged, nil))
		stop := background.StartPolls(t.Context(), []background.Job{poll.Logged(log)})
		time.Sleep(90 * time.Second)
		stop()

		require.EqualValues(t, 4+22, runs.Load(), "each worker runs at the start, and then one at each tick")
		require.Equal(t, 2, strings.Count(logged.String(), "a background job failed"))
	})
}
