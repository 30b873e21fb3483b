package services_test

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/db/dbtest"
	"stale/db/postgres"
	"stale/memory"
	"stale/memory/erase"
	"stale/memory/firewall"
	"stale/memory/graph"
	"stale/memory/importer"
	"stale/memory/ledger"
	"stale/memory/memorytest"
	"stale/memory/nodes"
	"stale/memory/recall"
	"stale/memory/reports"
	"stale/memory/services"
	"stale/memory/things"
	"stale/memory/trust"
)

// partHooks lets a test act at the seams of a large write. Any of them may be nil.
type partHooks struct {
	*postgres.Store

	afterStaging func()
	// beforeEntry runs with no lock held, and beforeFinishing before the server writes any part that is left.
	beforeEntry, beforeFinishing func(context.Context) error
}

func (h partHooks) StageParts(ctx context.Context, workspace, plan string, parts [][]byte) error {
	err := h.Store.StageParts(ctx, workspace, plan, parts)
	if h.afterStaging != nil {
		h.afterStaging()
	}
	return err
}

func (h partHooks) Append(
	ctx context.Context, workspace string,
	decide func(context.Context, memory.Head, memory.Settings) ([]ledger.Entry, error),
) error {
	if h.beforeEntry != nil {
		if err := h.beforeEntry(ctx); err != nil {
			return err
		}
	}
	return h.Store.Append(ctx, workspace, decide)
}

func (h partHooks) Exclusively(ctx context.Context, name string, do func() error) error {
	if h.beforeFinishing != nil && strings.HasPrefix(name, "parts ") {
		if err := h.beforeFinishing(ctx); err != nil {
			return err
		}
	}
	return h.Store.Exclusively(ctx, name, do)
}

// inParts returns the workspace on another server, whose entries hold about three records each.
func inParts(w *memorytest.World, hooks partHooks) *memorytest.World {
	hooks.Store = w.Stores.Ledger
	other := *w
	other.Services = services.New(hooks, w.Stores.Graphs, services.Options{PartWeight: 1200})
	w.T.Cleanup(other.Close)
	return &other
}

var errStopped = errors.New("this server writes no more parts")

// neverFinishing writes only the first part of a large write, as a server would that then died.
var neverFinishing = partHooks{beforeFinishing: func(context.Context) error { return errStopped }}

// plant has three batches, each with a reading, a release on it, and a flow into the van.
func plant() (in importer.Import) {
	in.Things = []importer.ThingRow{{ID: "van", Type: "shipment"}}
	for i := range 3 {
		batch, reading := fmt.Sprint("b", i), fmt.Sprint("r", i)
		in.Things = append(in.Things, importer.ThingRow{ID: batch, Type: "batch"})
		in.Flows = append(in.Flows, importer.FlowRow{From: batch, To: "van"})
		in.Evidence = append(
			in.Evidence,
			importer.EvidenceRow{ID: reading, Source: "lab " + batch, Content: "Dry", About: batch},
		)
		in.Decisions = append(
			in.Decisions,
			importer.DecisionRow{ID: "go-" + batch, Content: "Go", About: batch, Evidence: reading},
		)
	}
	return in
}

func requirePlant(w *memorytest.World) {
	w.T.Helper()
	van := memorytest.Must(w, w.Things.Get, w.Reviewer, memory.IDQuery{ID: "van"})
	require.Equal(w.T, []string{"b0", "b1", "b2"}, van.From.IDs)
	for i, batch := range van.From.IDs {
		release := w.Get("go-" + batch)
		require.Equal(w.T, []string{fmt.Sprint("r", i, "@1")}, release.Supports)
		require.Equal(w.T, []string{batch}, release.About)
		require.Equal(w.T, "lab "+batch, w.Get(release.DependsOn[0]).SourceID)
	}
	_, err := w.Verify(w.T.Context(), w.Reviewer.WorkspaceID)
	require.NoError(w.T, err)
}

func TestAgentsActBetweenThePartsOfAnImport(t *testing.T) {
	t.Parallel()
	w := memorytest.New(t)
	w.Fact("order", "Refund it", memorytest.Team)
	agents := inParts(w, neverFinishing)
	claims := 0
	importing := inParts(w, partHooks{beforeEntry: func(ctx context.Context) error {
		// Each is a new agent, so that sources move too.
		claims++
		agent := w.As(memory.Agent(fmt.Sprint("agent-", claims), memory.Member, true))
		action, err := agents.Nodes.Propose(ctx, agent, nodes.NewAction{Content: agent.Name, DependsOn: []string{"order"}})
		if err == nil {
			_, err = agents.Firewall.Execute(ctx, agent, firewall.Execution{ID: action.ID})
		}
		return err
	}})
	report := memorytest.Must(importing, importing.Importer.Import, w.Reviewer, plant())
	importing.Close()
	require.Greater(t, claims, 4)
	requirePlant(w)

	log := memorytest.Must(w, w.Reports.Events, w.Reviewer, reports.EventsQuery{})
	assert.Len(t, log.Events, log.Total)
	assert.Equal(t, 3+1+2*claims, log.Total, "the import is one line in the log")
	undone := memorytest.Must(w, w.Importer.Undo, w.Reviewer, importer.Undo{ID: strconv.FormatInt(report.Revision, 10)})
	assert.Equal(t, report.Changes(), undone.Changes())
	assert.Empty(t, dbtest.Rows(t, w.Stores.DatabaseURL)["ledger_parts"])
}

func TestAnImportThatHasBegunIsSeenWholeOrNotAtAll(t *testing.T) {
	t.Parallel()
	w := memorytest.New(t)
	w.Fact("order", "Ship it", memorytest.Team)
	w.Action("pay", "Pay the carrier", "order")
	stuck := inParts(w, neverFinishing)
	in := plant()
	for i := range in.Evidence {
		in.Evidence[i].Source = memorytest.Team
	}
	_, err := stuck.Importer.Import(t.Context(), w.Reviewer, in)
	require.True(t, memory.AsError(err).Details.Recorded, err)

	assert.True(t, stuck.Verdict("pay").Allowed)
	memorytest.Must(stuck, stuck.Firewall.Execute, w.Agent, firewall.Execution{ID: "pay"})
	_, listing := stuck.Things.List(t.Context(), w.Agent, things.Query{})
	memorytest.Must(stuck, stuck.Trust.Quarantine, w.Reviewer, trust.SourceChange{ID: memorytest.Stranger})
	_, importing := stuck.Importer.Import(t.Context(), w.Reviewer, in)
	load := nodes.NewAction{Content: "Load it", DependsOn: []string{"order"}, About: []string{"van"}}
	_, actingOnIt := stuck.Nodes.Propose(t.Context(), w.Agent, load)
	_, takingAnID := stuck.Nodes.Propose(
		t.Context(),
		w.Agent,
		nodes.NewAction{ID: "go-b2", Content: "Go", DependsOn: load.DependsOn},
	)
	for _, err := range []error{listing, importing, actingOnIt, takingAnID} {
		require.ErrorIs(t, err, errStopped)
	}

	assert.Equal(t, 4, memorytest.Must(w, w.Things.List, w.Agent, things.Query{}).Total, "another server finishes it")
	assert.Equal(t, []string{"r2@1"}, w.Get("go-b2").DependsOn)
}

func TestADraftThatIsOvertakenIsDecidedAgain(t *testing.T) {
	t.Parallel()
	w := memorytest.New(t)
	taking := inParts(w, partHooks{afterStaging: sync.OnceFunc(func() { w.Fact("go-b1", "Mine", memorytest.Team) })})
	_, err := taking.Importer.Import(t.Context(), w.Reviewer, plant())
	require.ErrorContains(t, err, "The id go-b1 is taken")
	assert.Zero(t, memorytest.Must(w, w.Things.List, w.Agent, things.Query{}).Total)
	assert.Empty(t, dbtest.Rows(t, w.Stores.DatabaseURL)["ledger_parts"])

	w = w.Stores.World(t, w.Services)
	var attempts atomic.Int32
	pestered := inParts(w, partHooks{afterStaging: func() {
		if attempt := attempts.Add(1); attempt <= 3 {
			lot := importer.Import{Things: []importer.ThingRow{{ID: fmt.Sprint("lot", attempt), Type: "lot"}}}
			memorytest.Must(w, w.Importer.Import, w.Reviewer, lot)
		}
	}})
	memorytest.Must(pestered, pestered.Importer.Import, w.Reviewer, plant())
	assert.EqualValues(t, 4, attempts.Load(), "the last is decided under the lock")
	requirePlant(w)
}

func TestADraftDoesNotBringBackWhatIsErasedMeanwhile(t *testing.T) {
	t.Parallel()
	w := memorytest.New(t)
	secret := memorytest.Marker()
	customer := importer.ThingRow{ID: "c1", Type: "customer", Name: secret}
	memorytest.Must(w, w.Importer.Import, w.Reviewer, importer.Import{Things: []importer.ThingRow{customer}})
	importing := inParts(w, partHooks{afterStaging: sync.OnceFunc(func() {
		memorytest.Must(w, w.Erase.Thing, w.Reviewer, erase.Request{ID: "c1", Reason: "Asked for by its subject."})
	})})
	in := plant()
	in.Update = true
	in.Things = append(in.Things, importer.ThingRow{ID: "c1", Type: "customer", Email: "new@example.com"})
	memorytest.Must(importing, importing.Importer.Import, w.Reviewer, in)
	requirePlant(w)
	w.RequireGone(secret)
}

func TestNoActionRunsAheadOfARecallsLastHold(t *testing.T) {
	t.Parallel()
	w := memorytest.New(t)
	drift := w.Dairy()
	w.Fact("order", "Ship it", memorytest.Team)
	load := nodes.NewAction{ID: "load", Content: "Load it", DependsOn: []string{"order"}, About: []string{"van"}}
	memorytest.Must(w, w.Nodes.Propose, w.Agent, load)
	w.Action("pay", "Pay the carrier", "order")

	// The server stops once the recall is ready, when only the first of its holds are written.
	var id atomic.Pointer[string]
	stopped := make(chan struct{})
	stop := sync.OnceFunc(func() { close(stopped) })
	stuck := inParts(w, partHooks{beforeFinishing: func(ctx context.Context) error {
		open, err := w.Stores.Ledger.OpenRecalls(ctx, w.Reviewer.WorkspaceID)
		if err != nil || open[0].State != recall.Ready {
			return err
		}
		id.Store(&open[0].ID)
		stop()
		return errStopped
	}})
	memorytest.Must(stuck, stuck.Recalls.Start, w.Reviewer, drift)
	<-stopped
	assert.True(t, stuck.Verdict("pay").Allowed)
	stuck.EndWaits()
	_, err := stuck.Firewall.Execute(t.Context(), w.Agent, firewall.Execution{ID: "load"})
	require.ErrorContains(t, err, "is still being judged")

	assert.Equal(t, graph.StateHeld, w.Verdict("load").State)
	assert.Equal(t, map[string][]string{"cafe": {"b1"}, "deli": {"b1"}, "hotel": {"b4"}}, w.Told(*id.Load()))
}
