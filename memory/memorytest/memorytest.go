// Package memorytest gives tests a workspace on the real stores, and short ways to fill it.
package memorytest

import (
	"context"
	"crypto/rand"
	"log/slog"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"stale/db/dbtest"
	"stale/db/falkor"
	"stale/db/postgres"
	"stale/memory"
	"stale/memory/access"
	"stale/memory/firewall"
	"stale/memory/graph"
	"stale/memory/ingest"
	"stale/memory/meaning/meaningtest"
	"stale/memory/nodes"
	"stale/memory/reports"
	"stale/memory/services"
	"stale/memory/trust"
)

// Stores is a new Postgres database and the shared FalkorDB server. The package's TestMain must call dbtest.Main.
type Stores struct {
	Ledger      *postgres.Store
	Graphs      *falkor.Store
	DatabaseURL string

	skew atomic.Int64
}

func NewStores(t testing.TB) *Stores {
	t.Helper()
	s := &Stores{DatabaseURL: dbtest.DatabaseURL(t)}
	var err error
	s.Ledger, err = postgres.Open(t.Context(), s.DatabaseURL)
	require.NoError(t, err)
	s.Graphs, err = falkor.Open(t.Context(), dbtest.FalkorURL(t))
	require.NoError(t, err)
	t.Cleanup(func() {
		s.Ledger.Close()
		require.NoError(t, s.Graphs.Close())
	})
	return s
}

// Advance moves the clock of every service on these stores.
func (s *Stores) Advance(by time.Duration) { s.skew.Add(int64(by)) }

func (s *Stores) Now() time.Time { return time.Now().Add(time.Duration(s.skew.Load())) }

// Service starts one more server's worth of memory on the stores.
func (s *Stores) Service(t testing.TB, options services.Options) *services.Services {
	t.Helper()
	options.Now = s.Now
	options.Log = slog.New(slog.NewTextHandler(t.Output(), nil))
	service := services.New(s.Ledger, s.Graphs, options)
	t.Cleanup(service.Close)
	return service
}

// Inbox returns an ingest service that works no jobs until it is started.
func (s *Stores) Inbox(t testing.TB, service *services.Services, options ingest.Options) *ingest.Service {
	t.Helper()
	options.Log = slog.New(slog.NewTextHandler(t.Output(), nil))
	inbox := ingest.New(service, s.Ledger, options)
	t.Cleanup(inbox.Close)
	return inbox
}

// Sources that every World starts with.
const (
	Team     = "team"
	Stranger = "stranger"
)

// World is one workspace with a reviewer, a vouching agent, and a trusted and an untrusted source.
type World struct {
	*services.Services

	T      testing.TB
	Stores *Stores
	// Reviewer is an admin. Agent registered Team and Stranger.
	Reviewer, Agent memory.Caller
}

// New returns a workspace whose server runs on words alone, which is quicker.
func New(t testing.TB) *World {
	t.Helper()
	stores := NewStores(t)
	return stores.World(t, stores.Service(t, services.Options{BaseURL: "https://stale.example"}))
}

// NewWithMeaning returns a workspace whose server has the real local models.
func NewWithMeaning(t testing.TB) *World {
	t.Helper()
	stores := NewStores(t)
	options := services.Options{BaseURL: "https://stale.example", Meaning: meaningtest.Models(t)}
	return stores.World(t, stores.Service(t, options))
}

// World adds a workspace.
func (s *Stores) World(t testing.TB, service *services.Services) *World {
	t.Helper()
	id := strings.ToLower(rand.Text())
	require.NoError(t, s.Ledger.ClaimWorkspace(t.Context(), access.Workspace{ID: id, Slug: id, Name: "Test"}))
	w := &World{Services: service, T: t, Stores: s}
	w.Reviewer = memory.Caller{Actor: memory.Person("ana", "ana@example.com", memory.Admin), WorkspaceID: id, Slug: id}
	w.Agent = w.As(memory.Agent("billing", memory.Member, true))
	w.AddSources()
	return w
}

// AddSources registers Team and Stranger.
func (w *World) AddSources() {
	w.T.Helper()
	w.Source(Team, memory.Trusted)
	w.Source(Stranger, memory.Untrusted)
}

// As returns another caller in the same workspace.
func (w *World) As(actor memory.Actor) memory.Caller {
	caller := w.Reviewer
	caller.Actor = actor
	return caller
}

// Must calls an operation that has to succeed.
func Must[In, Out any](
	w *World, operation func(context.Context, memory.Caller, In) (Out, error), caller memory.Caller, in In,
) Out {
	w.T.Helper()
	out, err := operation(w.T.Context(), caller, in)
	require.NoError(w.T, err)
	return out
}

// Refused calls an operation that has to fail with the code, and to write nothing.
func Refused[In, Out any](
	w *World, code memory.Code, operation func(context.Context, memory.Caller, In) (Out, error), caller memory.Caller,
	in In,
) *memory.Error {
	w.T.Helper()
	before := w.Counts().Revision
	_, err := operation(w.T.Context(), caller, in)
	require.Error(w.T, err)
	require.Equal(w.T, code, memory.AsError(err).Code, err.Error())
	require.Equal(w.T, before, w.Counts().Revision, "a refusal changed something")
	return memory.AsError(err)
}

func (w *World) Source(id string, level memory.Trust) *memory.Source {
	w.T.Helper()
	return Must(w, w.Trust.RegisterSource, w.Agent, trust.NewSource{ID: id, Name: id, Trust: level})
}

func (w *World) Fact(id, content, source string) *memory.Node {
	w.T.Helper()
	return Must(
		w, w.Nodes.Remember, w.Agent, nodes.Statement{ID: id, Kind: graph.Fact, Content: content, SourceID: source},
	)
}

func (w *World) Belief(id, content string, dependsOn ...string) *memory.Node {
	w.T.Helper()
	return Must(
		w, w.Nodes.Remember, w.Agent,
		nodes.Statement{ID: id, Kind: graph.Belief, Content: content, DependsOn: dependsOn},
	)
}

func (w *World) Action(id, content string, dependsOn ...string) *memory.Node {
	w.T.Helper()
	return Must(w, w.Nodes.Propose, w.Agent, nodes.NewAction{ID: id, Content: content, DependsOn: dependsOn})
}

// Replace has the agent replace a fact on a source's word. The change waits if that is Stranger.
func (w *World) Replace(id, newID, content, source string) *memory.Change {
	w.T.Helper()
	return Must(w, w.Nodes.Update, w.Agent, nodes.Update{ID: id, NewID: newID, NewContent: content, SourceID: source})
}

func (w *World) Get(ref string) *memory.Node {
	w.T.Helper()
	return Must(w, w.Nodes.Get, w.Agent, memory.NodeQuery{ID: ref})
}

func (w *World) Verdict(id string) *memory.Verdict {
	w.T.Helper()
	return Must(w, w.Firewall.Check, w.Agent, memory.NodeQuery{ID: id})
}

// ApproveNow has the reviewer approve an action as it stands.
func (w *World) ApproveNow(id string) *memory.Verdict {
	w.T.Helper()
	return Must(
		w, w.Firewall.Approve, w.Reviewer,
		firewall.NewApproval{ID: id, AncestryHash: w.Verdict(id).AncestryHash, Note: "Checked by phone."},
	)
}

func (w *World) Counts() *reports.Overview {
	w.T.Helper()
	return Must(w, w.Reports.Overview, w.Agent, struct{}{})
}
