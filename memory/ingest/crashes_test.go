package ingest_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/memory/ingest"
	"stale/memory/memorytest"
	"stale/memory/reconcile"
)

func TestAMessageThatKeepsKillingServersIsSetAside(t *testing.T) {
	t.Parallel()
	stores := memorytest.NewStores(t)
	// A server that never comes back from the message leaves the stores as a dead one does.
	entered, end := make(chan struct{}), make(chan struct{})
	deadly := hooked{extracting: func() error {
		entered <- struct{}{}
		<-end
		return context.Canceled
	}}
	defer close(end)
	w := idleServer(t, stores, ingest.Options{}).world(t)
	id := w.receive(from(team, "m1", nine))[0].ID
	for range ingest.MaxCrashes {
		jobs := idleServer(t, stores, ingest.Options{Reader: deadly}).inbox.Jobs()
		// Each has one worker, so that a server which is stuck takes none of the copies that the next one makes.
		jobs[0].Queues[0].Workers = 1
		stores.StartJobs(t, jobs)
		<-entered
	}
	newServer(t, stores, ingest.Options{})
	setAside := func() bool { return w.status(id).State == reconcile.MessageFailed }
	require.Eventually(t, setAside, time.Minute, 20*time.Millisecond)
	assert.Contains(t, w.status(id).Failure, "Stale stopped 3 times")

	memorytest.Must(w.World, w.inbox.Retry, w.Reviewer, ingest.Retry{ID: id})
	done := func() bool { return w.status(id).State == reconcile.MessageDone }
	require.Eventually(t, done, time.Minute, 20*time.Millisecond)
}
