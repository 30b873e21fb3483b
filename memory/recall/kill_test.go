package recall_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"

	"stale/db/dbtest"
	"stale/db/falkor"
	"stale/db/postgres"
	"stale/memory"
	"stale/memory/graph"
	"stale/memory/ledger"
	"stale/memory/memorytest"
	"stale/memory/recall"
	"stale/memory/reports"
	"stale/memory/services"
)

var kills = flag.Int("kills", 1, "on how many incidents to kill a recall in each of its steps")

// tripwire passes every call to the real stores, and counts the moments before and after each that a step makes.
type tripwire struct {
	services.Store
	ledger.GraphStore

	mu      sync.Mutex
	step    recall.Step
	moments map[recall.Step]int
	// trip is told of each moment.
	trip func(step recall.Step, moment int)
}

func newTripwire(ledger services.Store, graphs ledger.GraphStore, trip func(recall.Step, int)) *tripwire {
	return &tripwire{Store: ledger, GraphStore: graphs, step: recall.StepMark, moments: map[recall.Step]int{}, trip: trip}
}

// moment returns itself, to be deferred.
func (t *tripwire) moment() func() {
	pass := func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.moments[t.step]++
		t.trip(t.step, t.moments[t.step])
	}
	pass()
	return pass
}

func (t *tripwire) Recall(ctx context.Context, workspace, id string) (recall.Record, error) {
	record, err := t.Store.Recall(ctx, workspace, id)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.step = record.Step
	return record, err
}

func (t *tripwire) Append(
	ctx context.Context, workspace string,
	decide func(context.Context, memory.Head, memory.Settings) ([]ledger.Entry, error),
) error {
	defer t.moment()()
	return t.Store.Append(ctx, workspace, decide)
}

func (t *tripwire) SaveRecall(ctx context.Context, record *recall.Record, documents recall.Documents) error {
	defer t.moment()()
	return t.Store.SaveRecall(ctx, record, documents)
}

func (t *tripwire) Apply(ctx context.Context, workspace string, patch ledger.Patch) error {
	defer t.moment()()
	return t.GraphStore.Apply(ctx, workspace, patch)
}

const victimVariable = "STALE_TEST_RECALL_VICTIM"

// orders tells a process of this test binary which recall to start, and when to kill itself.
type orders struct {
	DatabaseURL, FalkorURL, Workspace string
	Recall                            recall.Request
	Step                              recall.Step
	Moment                            int
}

// runVictim returns only if it outlives the moment.
func runVictim(encoded string) error {
	var o orders
	ctx := context.Background()
	if err := json.Unmarshal([]byte(encoded), &o); err != nil {
		return err
	}
	ledger, ledgerErr := postgres.Open(ctx, o.DatabaseURL)
	graphs, graphsErr := falkor.Open(ctx, o.FalkorURL)
	if err := errors.Join(ledgerErr, graphsErr); err != nil {
		return err
	}
	wire := newTripwire(ledger, graphs, func(step recall.Step, moment int) {
		if step == o.Step && moment == o.Moment {
			_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
			select {}
		}
	})
	service := services.New(wire, wire, services.Options{})
	started, err := service.Recalls.Start(
		ctx, memory.Caller{Actor: memory.Person("ana", "ana@example.com", memory.Admin), WorkspaceID: o.Workspace},
		o.Recall,
	)
	if err != nil {
		return err
	}
	return errors.Join(errors.New("the recall ran to its end"), service.Recalls.Finish(ctx, o.Workspace, started.ID))
}

// aftermath is all that a recall leaves behind, apart from its id and the time.
type aftermath struct {
	// Basis is a digest of the stored case and findings.
	Basis     string
	Summary   recall.Summary
	Overview  reports.Overview
	Decisions []string
	Actions   []graph.State
}

func aftermathOf(w *memorytest.World, g *incident, report *recall.Status) aftermath {
	a := aftermath{Basis: report.Basis, Summary: report.Summary, Overview: *w.Counts()}
	for _, d := range g.decisions {
		node := w.Get(d.id)
		a.Decisions = append(
			a.Decisions, fmt.Sprint(node.Ref, node.Content, node.Status, node.Disputed, node.DependsOn, node.SetAside),
		)
	}
	for _, unit := range report.Units {
		a.Actions = append(a.Actions, w.Verdict("ship-"+unit.ID).State)
	}
	_, err := w.Verify(w.T.Context(), w.Reviewer.WorkspaceID)
	require.NoError(w.T, err)
	return a
}

func TestARecallKilledInAnyStepEndsTheSame(t *testing.T) {
	t.Parallel()
	stores := memorytest.NewStores(t)
	for seed := *firstSeed; seed < *firstSeed+uint64(*kills); seed++ {
		g := generate(seed, 15)
		unbroken := stores.World(t, stores.Service(t, services.Options{}))
		g.load(unbroken)
		wire := newTripwire(stores.Ledger, stores.Graphs, func(recall.Step, int) {})
		unbroken.Services = services.New(wire, wire, services.Options{})
		want := aftermathOf(
			unbroken, g,
			finished(unbroken, memorytest.Must(unbroken, unbroken.Recalls.Start, unbroken.Reviewer, g.recall).ID),
		)
		unbroken.Close()

		for _, step := range recall.Steps {
			w := stores.World(t, stores.Service(t, services.Options{}))
			g.load(w)
			moment := 1 + g.rand.IntN(wire.moments[step])
			kill(t, orders{stores.DatabaseURL, dbtest.FalkorURL(t), w.Reviewer.WorkspaceID, g.recall, step, moment})
			require.Equal(t, want, aftermathOf(w, g, takenUp(w, g)), "seed %d, killed at moment %d of %s", seed, moment, step)
			w.Close()
		}
	}
}

func kill(t *testing.T, o orders) {
	encoded, err := json.Marshal(o)
	require.NoError(t, err)
	self, err := os.Executable()
	require.NoError(t, err)
	victim := exec.CommandContext(t.Context(), self)
	victim.Env = append(os.Environ(), victimVariable+"="+string(encoded))
	output, err := victim.CombinedOutput()
	require.EqualError(t, err, "signal: killed", "%s", output)
}

// takenUp waits for a server that knows nothing of the recall to finish it. A start that was never committed is sent again.
func takenUp(w *memorytest.World, g *incident) *recall.Status {
	if memorytest.Must(w, w.Recalls.List, w.Reviewer, memory.Page{}).Total == 0 {
		memorytest.Must(w, w.Recalls.Start, w.Reviewer, g.recall)
	}
	w.Stores.StartJobs(w.T, w.Recalls.Jobs())
	var recalls []*recall.Recall
	require.Eventually(w.T, func() bool {
		list, err := w.Recalls.List(w.T.Context(), w.Reviewer, memory.Page{})
		if err == nil {
			recalls = list.Recalls
		}
		return len(recalls) == 1 && recalls[0].State == recall.Ready
	}, time.Minute, 5*time.Millisecond)
	return memorytest.Must(w, w.Recalls.Status, w.Reviewer, recall.Query{ID: recalls[0].ID})
}
