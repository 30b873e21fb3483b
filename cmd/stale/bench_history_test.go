package main

import (
	"flag"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/ledger"
	"stale/memory/search/index"
	"stale/memory/services"
)

var benchTickets = flag.Int("tickets", 300000, "finished tickets in the larger of the benchmark's histories")

var historySteps = []string{"waits", "history", "runs", "payloads"}

const (
	ticketsInAYear = 365 * 10000
	year           = 365 * 24 * time.Hour
)

// BenchmarkHistory measures what finished work costs, in two workspaces of which one has ten times the history.
func BenchmarkHistory(b *testing.B) {
	if steps := regexp.MustCompile(*benchSteps); !slices.ContainsFunc(historySteps, steps.MatchString) {
		b.Skip("STEPS names none of ", historySteps)
	}
	// Otherwise the server would spend the whole run on the vectors of the filled tickets.
	b.Setenv("STALE_LOCAL_MODELS", noLocalModels)
	// Both workspaces must fit, however many tickets are asked for.
	b.Setenv("STALE_SNAPSHOT_BUDGET", "8000")
	r := newRig(b)
	step := (year / time.Duration(*benchTickets)).Truncate(time.Microsecond)
	r.step("waits", func() { r.newHelpdesk(*benchTickets, step).timeWaits() })
	r.step("history", func() {
		small, large := r.newHelpdesk(*benchTickets/10, step), r.newHelpdesk(*benchTickets, step)
		r.weighHistory(small, large)
		r.timeHistory(small, large)
	})
	r.step("runs", func() { r.weighRuns(*benchTickets / 100) })
	r.step("payloads", func() { r.weighPayloads(*benchTickets / 200) })
	b.ReportMetric(0, "ns/op")
	fmt.Print(&r.report)
}

// footprint is what a workspace takes, in bytes and seconds.
type footprint struct {
	falkor, snapshot, index, resident float64
	restart, restartCPU               float64
}

func (f footprint) kept() float64 { return f.falkor + f.snapshot + f.index }

func (r *rig) weighHistory(small, large *helpdesk) {
	less, more := small.weigh(), large.weigh()
	each := func(less, more float64) float64 { return (more - less) / float64(large.filled-small.filled) }
	inAYear := func(less, more float64) float64 {
		return more + each(less, more)*float64(ticketsInAYear-large.filled)
	}
	sizes := r.table("History", "Cost", count(small.filled)+" tickets", count(large.filled)+" tickets", "Each ticket",
		count(ticketsInAYear)+", extrapolated")
	bytes := func(name string, less, more float64) {
		sizes.add(name, figure(less/1e6)+" MB", figure(more/1e6)+" MB", figure(each(less, more))+" B",
			figure(inAYear(less, more)/1e9)+" GB")
	}
	seconds := func(name string, less, more float64) {
		sizes.add(name, figure(less)+" s", figure(more)+" s", figure(each(less, more)*1e6)+" µs",
			figure(inAYear(less, more))+" s")
	}
	bytes("FalkorDB", less.falkor, more.falkor)
	bytes("The snapshot", less.snapshot, more.snapshot)
	bytes("The index for search, with vectors", less.index, more.index)
	bytes("Stale at its peak, through the first check", less.resident, more.resident)
	seconds("First check after a restart", less.restart, more.restart)
	seconds("The same, in processor time of Stale and FalkorDB", less.restartCPU, more.restartCPU)
	r.judge("Memory for a finished ticket", atMost("%s bytes", each(less.kept(), more.kept()), 1000))
	r.judge("First check after a restart, extrapolated to a year", atMost("%s s", inAYear(less.restart, more.restart), 5))
}

// archive does what a server does in the background, as the tickets grow old.
func (h *helpdesk) archive() {
	// Otherwise the server would take the whole filled history into the graph first.
	require.NoError(h, h.graphs.Drop(h.Context(), h.id))
	archiver := services.New(h.ledger, h.graphs, services.Options{})
	took := timed(func() { require.NoError(h, archiver.ArchiveOldRecords(h.Context())) })
	archiver.Close()
	fmt.Printf("archiving %s tickets took %.0f s\n", count(h.filled), took.Seconds())
}

func (h *helpdesk) weigh() (f footprint) {
	h.archive()
	f.falkor = h.graphBytes(h.id, func() {
		h.restart()
		require.False(h, h.allowed("waiting-0"))
	})
	f.snapshot = h.snapshotHeap(h.id)
	var restarts, busy samples
	for range 3 {
		before := h.falkorCPU()
		began := h.restart()
		require.False(h, h.allowed("waiting-0"))
		restarts = append(restarts, time.Since(began))
		busy = append(busy, h.falkorCPU()-before+h.serverCPU())
	}
	f.restart = restarts.p(50) / 1e3
	f.restartCPU = busy.p(50) / 1e3
	f.resident = h.peakMB() * (1 << 20)
	f.index = h.indexBytes(h.id)
	return f
}

// indexBytes fills an index as a first search would.
func (r *rig) indexBytes(workspace string) float64 {
	at := must(r.graphs.Position(r.Context(), workspace))
	stores := ledger.Tiers{GraphStore: r.graphs, Archive: r.ledger}
	var words index.Index
	for _, terms := range must(stores.Terms(r.Context(), workspace, at, 0, at.Versions)) {
		words.AddTerms(terms)
		// A version with no words, such as a run's record, gets no vector either.
		words.AddSigns(index.Signs{uint64(len(terms))})
	}
	return float64(words.Bytes())
}

// graphBytes drops a graph, and returns how much FalkorDB grows when rebuild makes it again.
func (r *rig) graphBytes(workspace string, rebuild func()) float64 {
	require.NoError(r, r.graphs.Drop(r.Context(), workspace))
	before := r.settledFalkorBytes()
	rebuild()
	// A server would do this in the background.
	require.NoError(r, r.graphs.Pack(r.Context(), workspace, must(r.graphs.Position(r.Context(), workspace))))
	return r.settledFalkorBytes() - before
}

// settledFalkorBytes waits for what is freed and written in the background.
func (r *rig) settledFalkorBytes() float64 {
	const noise = 1 << 14
	for last := 0.0; ; time.Sleep(time.Second) {
		used := r.falkorInfo("Memory", "used_memory")
		if max(used-last, last-used) < noise {
			return used
		}
		last = used
	}
}

func (r *rig) falkorInfo(section, name string) float64 {
	client := redis.NewClient(must(redis.ParseURL(r.stores.FalkorURL)))
	defer client.Close()
	return must(strconv.ParseFloat(client.InfoMap(r.Context(), section).Item(section, name), 64))
}

func (r *rig) falkorCPU() time.Duration {
	seconds := r.falkorInfo("CPU", "used_cpu_user") + r.falkorInfo("CPU", "used_cpu_sys")
	return time.Duration(seconds * float64(time.Second))
}

// serverCPU is the processor time that the server has used, as Linux tells it.
func (r *rig) serverCPU() time.Duration {
	const user, system, tick = 13, 14, 10 * time.Millisecond
	fields := strings.Fields(string(must(os.ReadFile(fmt.Sprintf("/proc/%d/stat", r.server.Process.Pid)))))
	return time.Duration(must(strconv.Atoi(fields[user]))+must(strconv.Atoi(fields[system]))) * tick
}

func (r *rig) snapshotHeap(workspace string) float64 {
	live := func() float64 {
		var stats runtime.MemStats
		// The second collection takes what the first left in pools.
		runtime.GC()
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc)
	}
	view := r.loadSnapshot(workspace)
	with := live()
	runtime.KeepAlive(view)
	return with - live()
}

// timeHistory serves a ticket before each request, so that no answer is left over from the last. The workspaces take
// turns, and the fastest tenth counts, since a busy machine disturbs that least.
func (r *rig) timeHistory(small, large *helpdesk) {
	const rounds = 15
	table := r.table("Ten times the history, in milliseconds", "Work", count(small.filled)+" tickets",
		count(large.filled)+" tickets", "Growth", "Target", "Result")
	row := func(work string, request func(*helpdesk) time.Duration) {
		var less, more samples
		for range rounds {
			small.serve()
			less = append(less, request(small))
			large.serve()
			more = append(more, request(large))
		}
		g := atMost("%s times", more.p(10)/less.p(10), 3)
		table.add(work, figure(less.p(10)), figure(more.p(10)), g.measured, g.target, g.result())
	}
	page := func(work, path, shows string) {
		row(work, func(h *helpdesk) time.Duration {
			return timed(func() { require.Contains(r, h.page(path).Body, shows) })
		})
	}
	route := func(work, path, holds string) {
		row(work, func(h *helpdesk) time.Duration {
			return timed(func() { require.Contains(r, h.get(path).Body, holds) })
		})
	}
	route("Search for a word common in tainted text", "/nodes?query=urgent", "hidden_tainted")
	route("The same, with `match=all`", "/nodes?match=all&query=urgent", `"total":0`)
	page("Search the blocked actions for a word in every action", "/actions?state=blocked&query=refund", "Refund parcel 0")
	page("The same in the executed actions", "/actions?state=executed&query=refund", "Refund the order")
	page("Search the sources for a rare name", "/sources?query=c17@example", "Customer 17 ")
	page("The same for a common one", "/sources?query=customer", "Customer ")
	page("The picker of sources", "/memory/speakers?find=c17@example", "Customer 17 ")
	route("Activity by actor", "/events?actor=agent:billing", "action.succeeded")
	route("The same, of one who has done nothing", "/events?actor=agent:nobody", `"events":[]`)
	row("The guard, on a call that a tenth of the tickets made", func(h *helpdesk) time.Duration {
		h.propose(memory.NewID("action"), "Sync the books", routineCall, "terms")
		return timed(func() { h.agent.API(http.MethodPost, "/guard", routineCall).Expect(http.StatusOK) })
	})
	for _, h := range []*helpdesk{small, large} {
		if h.overview().FollowUps == 0 {
			const correction = `{"new_content":"Returns take 14 days","correction":true}`
			h.agent.API(http.MethodPost, "/nodes/"+refundPolicy+"/supersede", correction).Expect(http.StatusOK)
		}
		require.Equal(r, h.filled, h.overview().FollowUps)
	}
	page("After a fact under every action is corrected: the overview", "", "Returns take")
	page("The follow-ups", "/follow-ups", "Returns take")
	page("The actions", "/actions", "Refund parcel")
	page("An action", "/actions/waiting-0", "Refund parcel 0")
	page("Memory", "/memory", "Refund the order")
}
