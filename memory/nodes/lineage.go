package nodes

import (
	"context"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/internal/paging"
	"stale/memory/lists"
)

// Get returns one version.
func (s *Service) Get(ctx context.Context, caller memory.Caller, in memory.NodeQuery) (*memory.Node, error) {
	return engine.QueryAsOf(ctx, s.engine, caller, in, in.AsOf, func(v *engine.View) (*memory.Node, error) {
		node, err := v.NodeNamed("id", in.ID)
		if err != nil {
			return nil, err
		}
		return v.ShowNode(node), nil
	})
}

// LineageQuery asks for a page of what lies above or beneath a node.
type LineageQuery struct {
	memory.NodeQuery
	memory.Page
}

// Why is a node with a page of its ancestors, nearest first.
type Why struct {
	memory.Listing

	Node      *memory.Node   `json:"node"`
	Ancestors []*memory.Node `json:"ancestors"`
	// Sources holds the nearest of the sources that the node and its ancestors came from, and
	// any quarantined writer among them. SourcesTotal counts them all.
	Sources      []*memory.Source `json:"sources"`
	SourcesTotal int              `json:"sources_total"`
	// Verdict is null unless the node is an action.
	Verdict *memory.Verdict `json:"verdict"`
}

// Why returns a node with what it rests on, the sources behind it and, for an action, its verdict.
func (s *Service) Why(ctx context.Context, caller memory.Caller, in LineageQuery) (*Why, error) {
	return lineage(ctx, s, caller, in, func(v *engine.View, node graph.Seq, window paging.Window) *Why {
		ancestors := v.Ancestors(node)
		sources := sourcesBehind(v, node, ancestors)
		page, listing := paging.CutWalk(window, ancestors)
		shownSources := lists.First(sources, max(window.Limit, memory.DefaultLimit))
		why := &Why{
			Listing:      listing,
			Node:         v.ShowNode(node),
			Ancestors:    lists.Map(page, v.ShowReached),
			Sources:      lists.Map(shownSources, v.ShowSource),
			SourcesTotal: len(sources),
		}
		if v.Kind(node) == graph.Action {
			why.Verdict = v.ShowVerdict(node)
		}
		return why
	})
}

func sourcesBehind(v *engine.View, node graph.Seq, ancestors []graph.Reached) []graph.SourceSeq {
	var sources []graph.SourceSeq
	listed := map[graph.SourceSeq]bool{}
	add := func(source graph.SourceSeq) {
		if source != 0 && !listed[source] {
			listed[source] = true
			sources = append(sources, source)
		}
	}
	visit := func(s graph.Seq) {
		add(v.From(s))
		for _, by := range v.By(s) {
			if v.Quarantined(by) {
				add(by)
			}
		}
	}
	visit(node)
	for _, ancestor := range ancestors {
		visit(ancestor.Seq)
	}
	return sources
}

// Impact lists the current nodes that rest on a version, nearest first.
func (s *Service) Impact(ctx context.Context, caller memory.Caller, in LineageQuery) (*memory.NodeList, error) {
	return lineage(ctx, s, caller, in, func(v *engine.View, node graph.Seq, window paging.Window) *memory.NodeList {
		page, listing := paging.CutWalk(window, v.Dependents(node))
		return &memory.NodeList{Listing: listing, Nodes: lists.Map(page, v.ShowReached)}
	})
}

func lineage[T any](
	ctx context.Context, s *Service, caller memory.Caller, in LineageQuery,
	answer func(*engine.View, graph.Seq, paging.Window) *T,
) (*T, error) {
	return engine.QueryAsOf(ctx, s.engine, caller, in, in.AsOf, func(v *engine.View) (*T, error) {
		window, err := paging.WindowOf(in.Page)
		if err != nil {
			return nil, err
		}
		node, err := v.NodeNamed("id", in.ID)
		if err != nil {
			return nil, err
		}
		return answer(v, node, window), nil
	})
}
