package background_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"stale/memory/background"
)

func TestWorkRepeatsPastFailuresUntilItIsStopped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		var began []time.Duration
		var reported []error
		down := errors.New("down")
		work := func(ctx context.Context) error {
			began = append(began, time.Since(start))
			return errors.Join(background.Sleep(ctx, 10*time.Second), down)
		}
		stop := background.Go(t.Context(), func(ctx context.Context) {
			background.Repeat(ctx, time.Tick(time.Minute), work, func(err error) { reported = append(reported, err) })
		})
		time.Sleep(125 * time.Second)
		stop()

		require.Equal(t, 125*time.Second, time.Since(start), "stopping interrupts the work")
		require.Equal(t, []time.Duration{0, time.Minute, 2 * time.Minute}, began)
		require.Len(t, reported, 2, "the interrupted run is no failure")
		require.ErrorIs(t, reported[0], down)
	})
}
