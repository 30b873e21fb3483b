package ingest_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"stale/db/dbtest"
	"stale/memory"
	"stale/memory/graph"
	"stale/memory/ingest"
	"stale/memory/memorytest"
	"stale/memory/nodes"
	"stale/memory/reconcile"
	"stale/memory/review"
	"stale/memory/services"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

const (
	team, stranger = memorytest.Team, memorytest.Stranger
	nine           = "The renewal price is $9,000 per year."
	twelve         = "The renewal price is $12,000 per year."
)

// world is a workspace with a server that works its messages.
type world struct {
	*memorytest.World

	inbox *ingest.Service
}

type server struct {
	stores *memorytest.Stores
	memory *services.Services
	inbox  *ingest.Service
}

// idleServer only stores messages, until its inbox is started or asked to process one.
func idleServer(t *testing.T, stores *memorytest.Stores, options ingest.Options) server {
	t.Helper()
	service := stores.Service(t, services.Options{BaseURL: "https://stale.example"})
	return server{stores, service, stores.Inbox(t, service, options)}
}

func newServer(t *testing.T, stores *memorytest.Stores, options ingest.Options) server {
	t.Helper()
	options.Patience = time.Minute
	s := idleServer(t, stores, options)
	stores.StartJobs(t, s.inbox.Jobs())
	return s
}

func (s server) world(t *testing.T) world {
	t.Helper()
	return world{s.stores.World(t, s.memory), s.inbox}
}

// run gives each case a workspace of its own on one server.
func run(t *testing.T, cases map[string]func(*testing.T, world)) {
	t.Parallel()
	s := newServer(t, memorytest.NewStores(t), ingest.Options{})
	for name, test := range cases {
		t.Run(name, func(t *testing.T) {
			w := s.world(t)
			test(t, w)
			_, err := w.Verify(t.Context(), w.Agent.WorkspaceID)
			require.NoError(t, err)
			require.Len(t, w.pending(), w.Counts().PendingReviews)
		})
	}
}

func day(n int) time.Time { return time.Date(2026, time.March, n, 9, 0, 0, 0, time.UTC) }

func (w world) ingestAs(caller memory.Caller, in ingest.Message) *ingest.Report {
	w.T.Helper()
	report := memorytest.Must(w.World, w.inbox.Ingest, caller, in)
	require.Equal(w.T, reconcile.MessageDone, report.State, report.Failure)
	return report
}

// deliverClaim requires the message to have one claim, with the outcome.
func (w world) deliverClaim(want reconcile.ClaimOutcome, in ingest.Message) *reconcile.ClaimReport {
	w.T.Helper()
	claims := w.ingestAs(w.Agent, in).Claims
	require.Len(w.T, claims, 1, in.Text)
	require.Equal(w.T, want, claims[0].Outcome, in.Text)
	return claims[0]
}

func (w world) say(want reconcile.ClaimOutcome, source, text string) *reconcile.ClaimReport {
	w.T.Helper()
	return w.deliverClaim(want, ingest.Message{Text: text, SourceID: source})
}

func (w world) delete(source, externalID string) {
	w.T.Helper()
	w.ingestAs(w.Agent, ingest.Message{SourceID: source, ExternalID: externalID, Deleted: true})
}

func (w world) facts() []*memory.Node {
	w.T.Helper()
	return memorytest.Must(
		w.World, w.Nodes.Search, w.Reviewer, nodes.Search{Kind: graph.Fact, Page: memory.Page{Limit: memory.MaxLimit}},
	).Nodes
}

func (w world) requireFacts(want ...string) {
	w.T.Helper()
	var have []string
	for _, fact := range w.facts() {
		have = append(have, fact.Content)
	}
	require.Equal(w.T, slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(have)))
}

func (w world) pending() []*memory.Item {
	w.T.Helper()
	return memorytest.Must(w.World, w.Review.List, w.Reviewer, review.ListQuery{}).Items
}

func (w world) item(id string) *memory.Item {
	w.T.Helper()
	return memorytest.Must(w.World, w.Review.Item, w.Reviewer, memory.IDQuery{ID: id})
}

func (w world) decide(id string, in review.Decision) *memory.Change {
	w.T.Helper()
	in.ID, in.Basis = id, w.item(id).Basis
	return memorytest.Must(w.World, w.Review.Decide, w.Reviewer, in)
}

func (w world) set(in memory.SettingsChange) {
	w.T.Helper()
	memorytest.Must(w.World, w.Settings.Change, w.Reviewer, in)
}

var approve, reject = review.Decision{Decision: review.Approve}, review.Decision{Decision: review.Reject}
