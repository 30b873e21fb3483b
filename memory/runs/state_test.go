package runs

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestALongRunKeepsItsStateUntilItIsIdleOrMemoryIsShort(t *testing.T) {
	t.Parallel()
	all := newStates()
	grow := func(run string, bytes int) {
		require.NoError(t, all.use(run, func(known *state) error {
			for known.bytes() < bytes {
				known.steps += 1000
			}
			return nil
		}))
	}

	grow("long", 2*stateBudget)
	grow("short", 0)
	require.Equal(t, []string{"long", "short"}, all.byRun.Keys())

	long, _ := all.byRun.Peek("long")
	long.usedAt = long.usedAt.Add(-idleAfter)
	grow("short", 0)
	require.Equal(t, []string{"short"}, all.byRun.Keys())

	grow("long", stateCeiling)
	grow("short", 0)
	require.Equal(t, []string{"short"}, all.byRun.Keys())
}
