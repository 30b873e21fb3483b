package reports_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/firewall"
	"stale/memory/graph"
	"stale/memory/memorytest"
	"stale/memory/nodes"
	"stale/memory/repair"
	"stale/memory/reports"
)

func TestAPictureAccountsForEveryNode(t *testing.T) {
	w, random := memorytest.New(t), rand.New(rand.NewPCG(3, 1))
	memorytest.GrowTangle(
		w, 20, 400,
		func(i int) []int { return []int{random.IntN(i), i - 1 - random.IntN(15), i - 1 - random.IntN(15)} },
	)
	w.Replace("n3", "n3b", "Another", memorytest.Team)
	memorytest.Must(w, w.Repair.RecheckMany, w.Reviewer, memorytest.BulkRecheckOf(w, repair.BulkScope{LayerOf: "n3"}))
	w.Replace("n7", "n7b", "Another", memorytest.Team)

	for i := 0; i < 400; i += 11 {
		id := fmt.Sprint("n", i)
		direction, depth := []reports.Direction{"", reports.Upstream, reports.Downstream}[i%3], 1+random.IntN(6)
		p := memorytest.TraceOf(w, id, func(in *reports.TraceQuery) { in.Direction, in.Depth = direction, depth }).Picture
		require.LessOrEqual(t, len(p.Nodes), graph.MaxDrawn)

		counted := map[reports.Direction]int{reports.Upstream: p.Focus}
		for _, n := range p.Nodes[p.Focus+1:] {
			if n.Status == graph.StatusValid || n.Status == graph.StatusStale {
				counted[reports.Downstream]++
			}
		}
		for _, fold := range p.Folds {
			counted[fold.Side] += fold.Count
		}
		lineage := nodes.LineageQuery{NodeQuery: memory.NodeQuery{ID: id}}
		beneath := memorytest.Must(w, w.Nodes.Why, w.Agent, lineage).Total
		above := memorytest.Must(w, w.Nodes.Impact, w.Agent, lineage).Total
		require.Equal(
			t, []int{beneath, above, beneath, above},
			[]int{p.Beneath, p.Above, counted[reports.Upstream], counted[reports.Downstream]}, id,
		)

		links := 0
		for _, child := range p.Nodes {
			for _, parent := range p.Nodes {
				if slices.Contains(child.DependsOn, parent.Ref) {
					links++
				}
			}
		}
		require.Equal(t, links, len(p.Links)+p.Shortcuts, id)
	}
}

func TestALongBlockingPathIsFoldedInTheMiddle(t *testing.T) {
	w := memorytest.New(t)
	memorytest.GrowTangle(w, 1, 1000, func(i int) []int { return []int{i - 1} })
	w.Replace("n0", "n0b", "Another", memorytest.Team)
	trace := memorytest.TraceOf(w, "n999", func(in *reports.TraceQuery) { in.Depth = 1 })

	chain := trace.Causes.Nearest[0]
	assert.Equal(
		t, []any{999, 994, "n996@1", "n0", "n0b"},
		[]any{chain.Steps, chain.Folded, chain.FirstFolded, chain.Cause.ID, chain.Newest.ID},
	)
	var drawn []string
	for _, n := range trace.Picture.Nodes {
		assert.Equal(t, graph.ReasonStale, n.Fault)
		drawn = append(drawn, n.ID)
	}
	assert.Equal(t, []string{"n0", "n1", "n997", "n998", "n999"}, drawn)
	assert.Equal(t, []reports.Fold{{At: 2, Side: reports.Upstream, Count: 995, Resumes: []int{1}}}, trace.Picture.Folds)
	require.Len(t, trace.Outline.Further, 1)
	assert.Equal(t, "n0", trace.Outline.Further[0].ID)
}

func TestATraceShowsWhatWasBelievedWhenAnActionRan(t *testing.T) {
	w := memorytest.New(t)
	w.Fact("price", "The price is $9,000", memorytest.Team)
	w.Action("pay", "Pay", "price")
	memorytest.Must(w, w.Firewall.Execute, w.Agent, firewall.Execution{ID: "pay"})
	w.Replace("price", "price2", "The price is $12,000", memorytest.Team)

	now := memorytest.TraceOf(w, "pay")
	assert.Equal(t, 1, now.Causes.Total)
	then := memorytest.TraceOf(w, "", func(in *reports.TraceQuery) { in.NodeQuery = *now.BeforeRun })
	assert.Equal(t, graph.StateAllowed, then.State)
	assert.Zero(t, then.Causes.Total)
	assert.Equal(t, graph.StatusValid, then.Outline.Branches[0].Status)
	assert.Empty(t, then.Edits, "the past cannot be edited")
}

func TestAnEditIsForecastBeforeItIsMade(t *testing.T) {
	w := memorytest.New(t)
	w.Fact("claim", "The CFO approved", memorytest.Stranger)
	w.Fact("rumour", "The bank changed", memorytest.Stranger)
	w.Belief("approved", "It is approved", "claim")
	w.Action("wire", "Wire it", "approved")
	w.Action("other", "Wire it elsewhere", "approved", "rumour")

	forecast := memorytest.TraceOf(w, "claim", func(in *reports.TraceQuery) { in.Do = nodes.EditEndorse }).Forecast
	assert.Equal(t, []int{1, 1, 1}, []int{forecast.Cleared.Total, forecast.Unblocked.Total, forecast.StillBlocked.Total})
	assert.False(t, w.Verdict("wire").Allowed, "a forecast changes nothing")
	memorytest.Must(w, w.Nodes.Endorse, w.Reviewer, nodes.Endorsement{ID: "claim"})
	assert.True(t, w.Verdict(forecast.Unblocked.First[0].ID).Allowed)

	forecast = memorytest.TraceOf(w, "claim", func(in *reports.TraceQuery) { in.Do = nodes.EditRetract }).Forecast
	assert.Equal(t, []int{1, 1}, []int{forecast.Stale.Total, forecast.Blocked.Total})
}

func TestUndoingARetractionWashesNothing(t *testing.T) {
	w := memorytest.New(t)
	said := w.Fact("claim", "The CFO approved", memorytest.Stranger)
	w.Belief("approved", "It is approved", "claim")
	retracted := memorytest.Must(w, w.Nodes.Update, w.Reviewer, nodes.Update{ID: "claim", Retract: true}).Node

	memorytest.Refused(w, memory.Forbidden, w.Nodes.Reinstate, w.Agent, nodes.Reinstatement{ID: "claim"})
	memorytest.Refused(
		w, memory.Conflict, w.Nodes.Reinstate, w.Reviewer, nodes.Reinstatement{ID: "claim", Basis: said.Basis},
	)
	back := memorytest.Must(
		w, w.Nodes.Reinstate, w.Reviewer, nodes.Reinstatement{ID: "claim", Basis: retracted.Basis, Note: "A slip."},
	).Node
	assert.Equal(
		t, []any{said.Content, said.SourceID, *said.ObservedAt, true, "A slip."},
		[]any{back.Content, back.SourceID, *back.ObservedAt, back.Tainted, back.Note},
	)
	assert.Equal(t, []string{w.Agent.Source, w.Reviewer.Source}, back.By)
	assert.Equal(t, graph.StatusStale, w.Get("approved").Status)

	memorytest.Must(w, w.Nodes.Update, w.Reviewer, nodes.Update{ID: "approved", Retract: true})
	assert.Equal(
		t, []string{back.Ref},
		memorytest.Must(w, w.Nodes.Reinstate, w.Reviewer, nodes.Reinstatement{ID: "approved"}).Node.DependsOn,
	)
}

func TestALongHistoryLeadsToItsOtherVersions(t *testing.T) {
	w := memorytest.New(t)
	w.Fact("a", "A", memorytest.Team)
	w.Fact("b", "B", memorytest.Team)
	w.Belief("view", "Version 1", "a")
	for i := 2; i <= 20; i++ {
		memorytest.Must(
			w, w.Nodes.Resolve, w.Reviewer,
			nodes.Resolution{ID: "view", NewContent: fmt.Sprint("Version ", i), DependsOn: []string{"b"}},
		)
	}
	middle := memorytest.TraceOf(w, "view@10").History
	assert.Equal(t, []any{20, "view@14", "view@5"}, []any{middle.Total, middle.Newer, middle.Older})
	second := memorytest.TraceOf(w, "view@1").History.Entries[6]
	assert.Equal(
		t, []string{"Version 1", "b", "a"},
		[]string{second.Previous.Content, second.Added[0].ID, second.Dropped[0].ID},
	)
}
