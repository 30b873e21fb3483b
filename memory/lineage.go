package memory

import (
	"context"

	"stale/memory/graph"
	"stale/memory/lists"
)

// Node returns one version.
func (s *Service) Node(ctx context.Context, caller Caller, in NodeQuery) (*Node, error) {
	return queryAsOf(ctx, s, caller, in, in.AsOf, func(r *reading) (*Node, error) {
		node, err := r.find("id", in.ID)
		if err != nil {
			return nil, err
		}
		return r.node(node), nil
	})
}

// LineageQuery asks for a page of what lies above or beneath a node.
type LineageQuery struct {
	NodeQuery
	Page
}

// Why is a node with a page of its ancestors, nearest first.
type Why struct {
	Listing

	Node      *Node   `json:"node"`
	Ancestors []*Node `json:"ancestors"`
	// Sources holds the nearest of the sources that the node and its ancestors came from, and
	// any quarantined writer among them. SourcesTotal counts them all.
	Sources      []*Source `json:"sources"`
	SourcesTotal int       `json:"sources_total"`
	// Verdict is null unless the node is an action.
	Verdict *Verdict `json:"verdict"`
}

func (s *Service) Why(ctx context.Context, caller Caller, in LineageQuery) (*Why, error) {
	return lineage(ctx, s, caller, in, func(r *reading, node graph.Seq, window window) *Why {
		ancestors := r.Ancestors(node)
		sources := r.sourcesBehind(node, ancestors)
		page, listing := pageOfWalk(window, ancestors)
		why := &Why{
			Listing: listing, Node: r.node(node), Ancestors: lists.Map(page, r.reached),
			Sources: lists.Map(sources[:min(len(sources), max(window.limit, DefaultLimit))], r.source), SourcesTotal: len(sources),
		}
		if r.Kind(node) == graph.Action {
			why.Verdict = r.verdict(node)
		}
		return why
	})
}

func (r *reading) sourcesBehind(node graph.Seq, ancestors []graph.Reached) []graph.SourceSeq {
	var sources []graph.SourceSeq
	listed := map[graph.SourceSeq]bool{}
	add := func(source graph.SourceSeq) {
		if source != 0 && !listed[source] {
			listed[source], sources = true, append(sources, source)
		}
	}
	visit := func(s graph.Seq) {
		add(r.From(s))
		for _, by := range r.By(s) {
			if r.Quarantined(by) {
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
func (s *Service) Impact(ctx context.Context, caller Caller, in LineageQuery) (*NodeList, error) {
	return lineage(ctx, s, caller, in, func(r *reading, node graph.Seq, window window) *NodeList {
		page, listing := pageOfWalk(window, r.Dependents(node))
		return &NodeList{listing, lists.Map(page, r.reached)}
	})
}

func lineage[T any](ctx context.Context, s *Service, caller Caller, in LineageQuery, answer func(*reading, graph.Seq, window) *T) (*T, error) {
	return queryAsOf(ctx, s, caller, in, in.AsOf, func(r *reading) (*T, error) {
		window, err := in.window()
		if err != nil {
			return nil, err
		}
		node, err := r.find("id", in.ID)
		if err != nil {
			return nil, err
		}
		return answer(r, node, window), nil
	})
}

func (r *reading) reached(at graph.Reached) *Node {
	node := r.node(at.Seq)
	node.Depth = at.Depth
	return node
}
