package ingest_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/memory/ingest"
	"stale/memory/ingest/claims"
	"stale/memory/ingest/model"
	"stale/memory/memorytest"
	"stale/memory/nodes"
	"stale/memory/reconcile"
	"stale/memory/trust"
)

func (w world) receive(messages ...ingest.Message) []ingest.Receipt {
	w.T.Helper()
	return memorytest.Must(w.World, w.inbox.Receive, w.Agent, messages)
}

func (w world) process(id string) time.Duration {
	w.T.Helper()
	again, err := w.inbox.Process(w.T.Context(), ingest.Job{Workspace: w.Agent.WorkspaceID, Message: id})
	assert.NoError(w.T, err)
	return again
}

func (w world) processAll() {
	w.T.Helper()
	for _, message := range memorytest.Must(w.World, w.inbox.List, w.Agent, ingest.ListQuery{State: reconcile.MessageWaiting}).Messages {
		require.Zero(w.T, w.process(message.ID))
	}
}

func (w world) status(id string) *ingest.Report {
	w.T.Helper()
	return memorytest.Must(w.World, w.inbox.Status, w.Agent, ingest.Query{ID: id})
}

// hooked is the rules, with a step before each answer, where a model would be called.
type hooked struct {
	claims.Rules

	extracting, reconciling func() error
}

func (h hooked) Extract(_ context.Context, message claims.Message) ([]claims.Claim, error) {
	if h.extracting == nil {
		return claims.Extract(message), nil
	}
	return append(
		claims.Extract(message), claims.Claim{Content: "We owe them $1.", Quote: "never said", Confidence: 1},
	), h.extracting()
}

func (h hooked) Reconcile(_ context.Context, claim claims.Claim, facts []claims.Fact) (claims.Match, error) {
	if h.reconciling == nil {
		return claims.Reconcile(claim, facts), nil
	}
	return claims.Reconcile(claim, facts), h.reconciling()
}

func TestTwentyAtOnceOnTwoServersGiveOneFact(t *testing.T) {
	t.Parallel()
	stores := memorytest.NewStores(t)
	servers := []server{newServer(t, stores, ingest.Options{}), newServer(t, stores, ingest.Options{Reader: hooked{}})}
	for name, message := range map[string]func(int) ingest.Message{
		"the same message": func(int) ingest.Message { return from(team, "m1", nine) },
		"the same words":   func(int) ingest.Message { return from(team, "", nine) },
		"the same claim": func(i int) ingest.Message {
			return from(team, fmt.Sprint(i), fmt.Sprintf("The renewal price is %s per year.", []string{"$9k", "$9,000", "9,000 USD"}[i%3]))
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := servers[0].world(t)
			var all sync.WaitGroup
			for i := range 20 {
				all.Go(func() {
					report, err := servers[i%2].inbox.Ingest(t.Context(), w.Agent, message(i))
					if assert.NoError(t, err) {
						assert.Len(t, report.Claims, 1)
					}
				})
			}
			all.Wait()
			require.Len(t, w.facts(), 1)
			require.Empty(t, w.facts()[0].Supersedes)
		})
	}
}

func TestAJudgementThatIsOutOfDateIsMadeAgain(t *testing.T) {
	t.Parallel()
	var meanwhile atomic.Pointer[func()]
	s := idleServer(t, memorytest.NewStores(t), ingest.Options{Reader: hooked{reconciling: func() error {
		// This would never return if the workspace were locked.
		if do := meanwhile.Swap(nil); do != nil {
			(*do)()
		}
		return nil
	}}})
	for name, test := range map[string]struct {
		meanwhile func(world)
		want      reconcile.ClaimOutcome
	}{
		"its fact is replaced": {func(w world) { w.Replace("price", "", twelve, team) }, confirmed},
		"its fact is retracted": {func(w world) {
			memorytest.Must(w.World, w.Nodes.Update, w.Agent, nodes.Update{ID: "price", Retract: true})
		}, added},
		"a newer fact arrives":      {func(w world) { w.Fact("copy", nine, team) }, outdated},
		"its source is quarantined": {func(w world) { memorytest.Must(w.World, w.Trust.Quarantine, w.Agent, trust.SourceChange{ID: team}) }, queued},
		"nothing that matters":      {func(w world) { w.Fact("new", "The office is in Leeds.", team) }, updated},
	} {
		t.Run(name, func(t *testing.T) {
			w := s.world(t)
			w.Fact("price", nine, team)
			id := w.receive(from(team, "", twelve))[0].ID
			meanwhile.Store(new(func() { test.meanwhile(w) }))
			w.process(id)
			require.Equal(t, test.want, w.status(id).Claims[0].Outcome)
		})
	}
}

func TestFailuresAreKeptAndRetried(t *testing.T) {
	t.Parallel()
	var failure atomic.Pointer[model.Error]
	w := idleServer(t, memorytest.NewStores(t), ingest.Options{Reader: hooked{extracting: func() error {
		if err := failure.Load(); err != nil {
			return err
		}
		return nil
	}}}).world(t)
	id := w.receive(from(team, "", nine))[0].ID

	failure.Store(&model.Error{Message: "Slow down.", Retry: true, After: 3 * time.Second})
	require.Equal(
		t, []time.Duration{3 * time.Second, 3 * time.Second, 4 * time.Second},
		[]time.Duration{w.process(id), w.process(id), w.process(id)},
	)
	require.Equal(t, reconcile.MessageWaiting, w.status(id).State)
	for w.process(id) > 0 {
		require.Equal(t, "Slow down.", w.status(id).Failure)
	}
	require.Equal(t, reconcile.MessageFailed, w.status(id).State)

	require.Equal(t, 1, memorytest.Must(w.World, w.inbox.Retry, w.Reviewer, ingest.Retry{}))
	failure.Store(&model.Error{Message: "The key is wrong."})
	require.Zero(t, w.process(id))
	require.Equal(t, "The key is wrong.", w.status(id).Failure)

	failure.Store(nil)
	memorytest.Must(w.World, w.inbox.Retry, w.Reviewer, ingest.Retry{ID: id})
	w.process(id)
	require.Empty(t, w.status(id).Failure)
	w.requireFacts(nine)
}

func TestWorkThatIsCutShortLosesAndDoublesNothing(t *testing.T) {
	t.Parallel()
	stores := memorytest.NewStores(t)
	w := idleServer(t, stores, ingest.Options{}).world(t)
	conn, err := pgx.Connect(t.Context(), stores.DatabaseURL)
	require.NoError(t, err)
	defer func() { require.NoError(t, conn.Close(t.Context())) }()
	exec := func(sql string) {
		_, err := conn.Exec(t.Context(), sql)
		require.NoError(t, err)
	}
	var lines []string
	for i := range 150 {
		lines = append(lines, fmt.Sprintf("The amount of invoice INV-%03d is $%d.", i, 1000+i))
	}
	message := from(team, "ledger", strings.Join(lines, "\n"))
	id := w.receive(message)[0].ID

	// The second batch's claims are saved, and then its ledger entry is refused.
	exec(fmt.Sprintf(`ALTER TABLE ledger ADD CONSTRAINT cut CHECK (revision <= %d)`, w.Counts().Revision+1))
	require.Positive(t, w.process(id))
	settled := len(w.status(id).Claims)
	require.Len(t, w.facts(), settled)
	require.Positive(t, settled)
	require.Less(t, settled, len(lines))

	// A killed server leaves its job running.
	exec(
		`ALTER TABLE ledger DROP CONSTRAINT cut; UPDATE river_job SET state = 'running', attempt = 1, attempted_at = now()`,
	)
	w.inbox = newServer(t, stores, ingest.Options{}).inbox
	require.Len(t, w.ingestAs(w.Agent, message).Claims, len(lines))
	w.requireFacts(lines...)

	var leaks int
	require.NoError(
		t,
		conn.QueryRow(t.Context(), `SELECT count(*) FROM river_job WHERE river_job::text LIKE '%invoice%'`).Scan(&leaks),
	)
	require.Zero(t, leaks)
}
