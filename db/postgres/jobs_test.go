package postgres

import (
	"context"
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"stale/memory/background"
)

func (s scratch) startJobs(t *testing.T, jobs ...background.Job) {
	t.Helper()
	stop, err := s.StartJobs(t.Context(), slog.New(slog.NewTextHandler(t.Output(), nil)), jobs)
	require.NoError(t, err)
	t.Cleanup(stop)
}

func receive[T any](t *testing.T, from <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-from:
	case <-time.After(time.Minute):
		t.Fatal("the job did not run")
	}
	return value
}

// signal returns a job's function that reports each run on the channel.
func signal(ran chan<- struct{}) func(context.Context) error {
	return func(ctx context.Context) error {
		select {
		case ran <- struct{}{}:
		case <-ctx.Done():
		}
		return nil
	}
}

func TestEachTaskReachesItsOwnJobEvenIfAKilledServerHeldIt(t *testing.T) {
	t.Parallel()
	type args struct {
		ID string `json:"id"`
	}
	store := newScratch(t)
	require.NoError(t, store.Enqueue(t.Context(), []background.Task{
		{Job: "first", Queue: "first", Args: args{ID: "a"}},
		{Job: "second", Queue: "second", Args: args{ID: "b"}},
	}))
	store.exec(`UPDATE river_job SET state = 'running', attempt = 1, attempted_at = now() WHERE kind = 'second'`)

	ran := make(chan string, 2)
	declare := func(name string) background.Job {
		run := func(_ context.Context, given args) (time.Duration, error) {
			ran <- name + " " + given.ID
			return 0, nil
		}
		return background.Queued(name, run, background.Queue{Name: name, Workers: 1})
	}
	store.startJobs(t, declare("first"), declare("second"))
	require.ElementsMatch(t, []string{"first a", "second b"}, []string{receive(t, ran), receive(t, ran)})
}

func TestAPeriodicJobRecurs(t *testing.T) {
	t.Parallel()
	ran := make(chan struct{})
	newScratch(t).startJobs(t, background.Periodic("tidy", time.Second, signal(ran)))
	// The server's start and the leader's election account for two runs.
	for range 3 {
		receive(t, ran)
	}
}

func TestADeadLeaderDelaysNeitherAPollNorAPeriodicJobsFirstRun(t *testing.T) {
	t.Parallel()
	store := newScratch(t)
	store.exec(`INSERT INTO river_leader (elected_at, expires_at, leader_id) VALUES (now(), now() + '1 day', 'dead')`)
	tidied := make(chan struct{})
	looked := make(chan struct{})
	store.startJobs(t,
		background.Periodic("tidy", time.Hour, signal(tidied)),
		background.Poll("look", time.Millisecond, 1, signal(looked)))

	receive(t, tidied)
	for range 20 {
		receive(t, looked)
	}
	require.Equal(t, []string{"tidy"}, store.texts(`SELECT kind FROM river_job`), "a poll writes no row")
}
