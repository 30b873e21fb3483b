package memorytest

import (
	"log/slog"
	"testing"

	"github.com/stretchr/testify/require"

	"stale/memory/background"
)

// StartJobs runs the jobs as a server would, until the test ends or stop is called.
func (s *Stores) StartJobs(t testing.TB, jobs []background.Job) (stop func()) {
	t.Helper()
	log := slog.New(slog.NewTextHandler(t.Output(), nil))
	stop, err := s.Ledger.StartJobs(t.Context(), log, jobs)
	require.NoError(t, err)
	t.Cleanup(stop)
	return stop
}
