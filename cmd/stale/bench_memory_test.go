package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/access"
	"stale/memory/graph"
)

// timeRestart counts from the start of the process. The stores stay up.
func (r *rig) timeRestart(w *world) {
	action := w.actions(shallow, true)[0]
	var took samples
	for range 3 {
		began := r.restart()
		require.False(r, w.allowed(w.name(action)))
		took = append(took, time.Since(began))
	}
	r.judge("First check after a restart", atMost("%s s", took.p(50)/1e3, 3))
}

func (r *rig) reportMemory() {
	r.judge("Stale's own memory, from that restart through all of the above", atMost("%s MB at its peak", r.peakMB(), 400))
}

// peakMB is the most memory that the server has had resident, as Linux tells it.
func (r *rig) peakMB() float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", r.server.Process.Pid))
	require.NoError(r, err)
	return must(strconv.ParseFloat(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]), 64)) / 1024
}

const (
	crowdSize    = 1000
	crowdHeld    = 100
	clustersEach = 7
)

// timeCrowd asks small workspaces in a random order, so nine answers in ten need a snapshot loaded.
// Then it does so while the large workspace, which does not fit either, is loaded again and again.
func (r *rig) timeCrowd(large *world) {
	random, run := rand.New(rand.NewPCG(*benchSeed, crowdSize)), strings.ReplaceAll(memory.NewID("small"), "_", "-")
	crowd := make([]*world, crowdSize)
	for i := range crowd {
		slug := fmt.Sprint(run, "-", i)
		require.NoError(r, r.ledger.ClaimWorkspace(r.Context(), access.Workspace{ID: slug, Slug: slug, Name: slug}))
		crowd[i] = &world{tenant: r.withAgent(slug), plan: &plan{random: random, sources: 1}}
		// The ids are the same in each, and the verdicts differ, so an answer from the wrong workspace shows.
		for stale, c := random.IntN(clustersEach), 0; c < clustersEach; c++ {
			crowd[i].addCluster(shallow, c == stale, random.IntN(3) == 0)
		}
	}
	rate(2, crowdSize, func(i int) {
		crowd[i].register(supplier(0), memory.Trusted)
		crowd[i].store()
	})
	r.restart("--snapshot-budget", fmt.Sprint(max(1, crowd[0].snapshotBytes()*crowdHeld>>20)))
	ask := func(until func(asked int) bool) (took samples) {
		for !until(len(took)) {
			w := crowd[random.IntN(crowdSize)]
			action := w.clusters[random.IntN(clustersEach)].actions[0]
			took.time(func() { require.Equal(r, !w.blocked(action), w.allowed(w.name(action))) })
		}
		return took
	}
	ask(func(asked int) bool { return asked == crowdSize })
	early := r.peakMB()
	alone := ask(func(asked int) bool { return asked == 2*crowdSize })
	late := r.peakMB()

	var loads samples
	var done atomic.Bool
	var loader sync.WaitGroup
	loader.Go(func() {
		defer done.Store(true)
		for _, action := range large.actions(shallow, true)[:3] {
			loads.time(func() { large.check(large.name(action)) })
			time.Sleep(churnInterval)
		}
	})
	beside := ask(func(int) bool { return done.Load() })
	loader.Wait()
	r.judge(
		fmt.Sprintf("%s small workspaces, with room for %d; every answer right", count(crowdSize), crowdHeld),
		atMost(
			"p50 / p99 "+alone.spread(99)+" ms; peak "+figure(late)+" MB, %s times that after a third of the checks",
			late/early, 1.25,
		),
		atMost(
			"beside the large one's loads, "+beside.spread(99)+" ms; the slowest took %s of a load",
			beside.p(100)/loads.p(100), 0.1,
		),
	)
	for _, w := range crowd {
		require.NoError(r, r.graphs.Drop(r.Context(), w.id))
	}
}

// snapshotBytes is what the workspace counts for against the budget.
func (w *world) snapshotBytes() int64 {
	head, at := must(w.ledger.Head(w.Context(), w.id)), must(w.graphs.Position(w.Context(), w.id))
	view := graph.New()
	require.NoError(
		w,
		view.Extend(
			must(w.graphs.Records(w.Context(), w.id, at, graph.Counts{}, head.Totals.Counts)), head.Revision,
			head.Totals,
		),
	)
	return view.Bytes()
}
