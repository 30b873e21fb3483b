package services_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/firewall"
	"stale/memory/graph"
	"stale/memory/memorytest"
	"stale/memory/nodes"
	"stale/memory/repair"
	"stale/memory/reports"
	"stale/memory/review"
	"stale/memory/services"
	"stale/memory/trust"
)

// chain is n beliefs, each on the one before.
func chain(prefix, base string, n int) nodes.Batch {
	var batch nodes.Batch
	for i := range n {
		id := fmt.Sprint(prefix, i)
		batch.Nodes = append(
			batch.Nodes,
			nodes.NewNode{
				Statement: nodes.Statement{ID: id, Kind: graph.Belief, Content: "step " + id, DependsOn: []string{base}},
			},
		)
		base = id
	}
	return batch
}

// The test server cuts results at 10,000 rows, as FalkorDB's official image does.
func TestAChainLongerThanTheGraphsRowLimit(t *testing.T) {
	t.Parallel()
	w := memorytest.New(t)
	w.Fact("root", "the root", memorytest.Team)
	memorytest.Must(w, w.Nodes.AddBatch, w.Agent, chain("a", "root", 10000))
	memorytest.Must(w, w.Nodes.AddBatch, w.Agent, chain("b", "a9999", 500))
	w.Action("top", "the top", "b499")
	require.Equal(t, 10501, w.Replace("root", "", "moved", memorytest.Team).Affected)

	w.Services = w.Stores.Service(t, services.Options{})
	require.Len(t, w.Verdict("top").Blockers[0].Path, 10502)
	plan := memorytest.Must(w, w.Repair.Plan, w.Agent, memory.Page{Limit: 1000})
	require.Equal(t, 10501, plan.Total)
	require.EqualValues(t, 999, plan.Layers[999].Layer)

	t.Run("a common word is found newest first, past where counting stops", func(t *testing.T) {
		in, found := nodes.Search{Query: "steps", Match: nodes.MatchAll, Page: memory.Page{Limit: 1000}}, []string{}
		for {
			page := memorytest.Must(w, w.Nodes.Search, w.Agent, in)
			require.True(t, page.Total == 10500 || page.TotalIsFloor && page.Total >= 1000)
			found = append(found, memorytest.RefsOf(page.Nodes)...)
			in.Cursor = page.NextCursor
			if in.Cursor == "" {
				break
			}
		}
		require.Len(t, found, 10500)
		require.Equal(t, []string{"b499@1", "a0@1"}, []string{found[0], found[10499]})
	})
	t.Run("a match is found behind many that the filter hides", func(t *testing.T) {
		w.Fact("valid", "one step", memorytest.Team)
		page := memorytest.Must(w, w.Nodes.Search, w.Agent, nodes.Search{Query: "step", Status: graph.StatusValid})
		require.Equal(t, memory.Listing{Total: 1}, page.Listing)
	})
}

func TestEveryListPagesWithoutGapOrRepeat(t *testing.T) {
	t.Parallel()
	w := memorytest.New(t)
	w.Fact("root", "the root", memorytest.Team)
	var beliefs []string
	for i := range 12 {
		beliefs = append(beliefs, w.Belief("", "a belief", append([]string{"root"}, beliefs[:i/4]...)...).ID)
		memorytest.Must(
			w, w.Firewall.Execute, w.Agent, firewall.Execution{ID: w.Action("", fmt.Sprint("ran ", i), beliefs[i]).ID},
		)
		w.Replace("root", "", fmt.Sprint("rumour ", i), memorytest.Stranger)
		w.Source(fmt.Sprint("source", i), memory.Untrusted)
	}
	w.Belief("top", "the top", beliefs[4:]...)
	memorytest.Must(w, w.Nodes.Update, w.Agent, nodes.Update{ID: "root", Retract: true})

	lineage := func(id string, page memory.Page) nodes.LineageQuery {
		return nodes.LineageQuery{NodeQuery: memory.NodeQuery{ID: id}, Page: page}
	}
	lists := map[string]func(memory.Page) (memory.Listing, []string){
		"why": func(page memory.Page) (memory.Listing, []string) {
			list := memorytest.Must(w, w.Nodes.Why, w.Agent, lineage("top", page))
			return list.Listing, memorytest.RefsOf(list.Ancestors)
		},
		"impact": func(page memory.Page) (memory.Listing, []string) {
			list := memorytest.Must(w, w.Nodes.Impact, w.Agent, lineage("root", page))
			return list.Listing, memorytest.RefsOf(list.Nodes)
		},
		"memory": func(page memory.Page) (memory.Listing, []string) {
			list := memorytest.Must(w, w.Nodes.Search, w.Agent, nodes.Search{Page: page})
			return list.Listing, memorytest.RefsOf(list.Nodes)
		},
		"search": func(page memory.Page) (memory.Listing, []string) {
			list := memorytest.Must(w, w.Nodes.Search, w.Agent, nodes.Search{Query: "belief", Page: page})
			return list.Listing, memorytest.RefsOf(list.Nodes)
		},
		"plan": func(page memory.Page) (memory.Listing, []string) {
			list, ids := memorytest.Must(w, w.Repair.Plan, w.Agent, page), []string{}
			for _, layer := range list.Layers {
				ids = append(ids, each(layer.Nodes, func(step repair.Step) string { return step.ID })...)
			}
			return list.Listing, ids
		},
		"review": func(page memory.Page) (memory.Listing, []string) {
			list := memorytest.Must(w, w.Review.List, w.Agent, review.ListQuery{Page: page})
			return list.Listing, each(list.Items, func(item *memory.Item) string { return item.ID })
		},
		"follow-ups": func(page memory.Page) (memory.Listing, []string) {
			list := memorytest.Must(w, w.Firewall.FollowUps, w.Agent, page)
			return list.Listing, each(list.Items, func(item firewall.FollowUp) string { return item.ID })
		},
		"sources": func(page memory.Page) (memory.Listing, []string) {
			list := memorytest.Must(w, w.Trust.Sources, w.Agent, trust.SourcesQuery{Query: "SOURCE", Page: page})
			return list.Listing, each(list.Sources, func(source *memory.Source) string { return source.ID })
		},
	}
	for _, filter := range []reports.EventsQuery{{}, {Actor: w.Agent.Source}, {Node: "root"}, {Source: w.Agent.Source, Actor: w.Agent.Source}} {
		lists[fmt.Sprintf("events %+v", filter)] = func(page memory.Page) (memory.Listing, []string) {
			filter.Page = page
			list := memorytest.Must(w, w.Reports.Events, w.Agent, filter)
			return list.Listing, each(list.Events, func(event *memory.Event) string { return event.Hash })
		}
	}
	for name, list := range lists {
		whole, want := list(memory.Page{Limit: memory.MaxLimit})
		require.Equal(t, memory.Listing{Total: len(want)}, whole, name)
		require.Greater(t, len(want), 10, name)
		for _, limit := range []int{1, 4, 5} {
			var got []string
			for page := (memory.Page{Limit: limit}); ; {
				listing, entries := list(page)
				require.Equal(t, len(want), listing.Total, name)
				require.NotEmpty(t, entries, name)
				got, page.Cursor = append(got, entries...), listing.NextCursor
				if page.Cursor == "" {
					break
				}
			}
			require.Equal(t, want, got, "%s by %d", name, limit)
		}
		_, beyond := list(memory.Page{Cursor: "9223372036854775807"})
		require.LessOrEqual(t, len(beyond), memory.DefaultLimit, name)
	}
}

func each[T any](list []T, name func(T) string) (names []string) {
	for _, entry := range list {
		names = append(names, name(entry))
	}
	return names
}

func TestAVerdictCountsTheCausesThatItDoesNotList(t *testing.T) {
	t.Parallel()
	w := memorytest.New(t)
	var facts []string
	for range 60 {
		facts = append(facts, w.Fact("", "a claim", memorytest.Stranger).ID)
	}
	verdict := w.Action("pay", "pay", append([]string{w.Belief("far", "far", facts[:30]...).ID}, facts[30:]...)...).Verdict
	require.Equal(t, 60, verdict.BlockersTotal)
	require.Len(t, verdict.Blockers, graph.MaxBlockers)
	require.Len(t, verdict.Blockers[29].Path, 2)
	require.Len(t, verdict.Blockers[30].Path, 3)
}

func TestWorkspacesStayApartUnderABudgetThatHoldsNone(t *testing.T) {
	t.Parallel()
	stores := memorytest.NewStores(t)
	service := stores.Service(t, services.Options{SnapshotBudget: 1})
	worlds := []*memorytest.World{stores.World(t, service), stores.World(t, service), stores.World(t, service)}
	for i, w := range worlds {
		w.Fact("price", fmt.Sprint("price", i), memorytest.Team)
		w.Action("pay", "pay", "price")
	}
	queued := worlds[0].Replace("price", "", "secret", memorytest.Stranger)
	memorytest.Must(worlds[0], service.Trust.Quarantine, worlds[0].Agent, trust.SourceChange{ID: memorytest.Team})

	require.Equal(t, map[memory.Code]int{0: 30}, memorytest.Together(30, func(i int) error {
		why, err := service.Nodes.Why(
			t.Context(), worlds[i%3].Agent, nodes.LineageQuery{NodeQuery: memory.NodeQuery{ID: "pay"}},
		)
		if err == nil && (why.Verdict.Allowed != (i%3 != 0) || why.Ancestors[0].Content != fmt.Sprint("price", i%3)) {
			return memory.Errorf(memory.Conflict, "an answer from another workspace")
		}
		return err
	}))
	other := worlds[1]
	require.Zero(t, memorytest.Must(other, service.Nodes.Search, other.Reviewer, nodes.Search{Query: "price0"}).Total)
	memorytest.Refused(other, memory.NotFound, service.Review.Item, other.Reviewer, memory.IDQuery{ID: queued.ReviewID})
}
