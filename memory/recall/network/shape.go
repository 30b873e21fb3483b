package network

import (
	"cmp"
	"math"
	"slices"

	gonum "gonum.org/v1/gonum/graph"
	"gonum.org/v1/gonum/graph/network"
	"gonum.org/v1/gonum/graph/simple"
	"gonum.org/v1/gonum/graph/topo"
	"gonum.org/v1/gonum/graph/traverse"
)

// Path returns a shortest path along the edges if there is one, and otherwise a shortest in any direction, or nil.
func (n *Network) Path(from, to int32) (path []int32, downstream bool) {
	path = search(n.along(), from, to)
	if path != nil {
		return path, true
	}
	return search(n.eitherWay(), from, to), false
}

func search(v view, from, to int32) []int32 {
	before := map[int32]int32{from: from}
	walk := traverse.BreadthFirst{Traverse: func(edge gonum.Edge) bool {
		next := int32(edge.To().ID())
		_, seen := before[next]
		if !seen {
			before[next] = int32(edge.From().ID())
		}
		return !seen
	}}
	if walk.Walk(v, simple.Node(from), func(node gonum.Node, _ int) bool { return node.ID() == int64(to) }) == nil {
		return nil
	}
	path := []int32{to}
	for at := to; at != from; at = before[at] {
		path = append(path, before[at])
	}
	slices.Reverse(path)
	return path
}

// Measure is a kind of centrality.
type Measure string

const (
	// Betweenness counts the shortest downstream paths that pass through a vertex.
	Betweenness Measure = "betweenness"
	// PageRank runs against the edges, so it is high where much of the incident comes from.
	PageRank Measure = "pagerank"
	Degree   Measure = "degree"
)

func (Measure) Values() []string {
	return []string{string(Betweenness), string(PageRank), string(Degree)}
}

// AllowsBetweenness bounds a measure that takes time for every vertex at each vertex and edge. The others are linear.
func (n *Network) AllowsBetweenness() bool {
	const mostWork = 10_000_000
	return len(n.Vertices)*(len(n.Vertices)+n.Edges) <= mostWork
}

type Score struct {
	Vertex int32
	Value  float64
}

// Central scores every vertex, the highest first.
func (n *Network) Central(measure Measure) []Score {
	const damping, tolerance, scale = 0.85, 1e-9, 1e3
	var values map[int64]float64
	weight := 1.0
	switch {
	case len(n.Vertices) == 0:
	case measure == Betweenness:
		values = network.Betweenness(n.along())
	case measure == PageRank:
		// The mean is made 1, so that rounding off the noise of its random start keeps as much at any size.
		values = network.PageRankSparse(n.against(), damping, tolerance)
		weight = float64(len(n.Vertices))
	}
	scores := make([]Score, len(n.Vertices))
	for at := range scores {
		scores[at] = Score{int32(at), math.Round(values[int64(at)]*weight*scale) / scale}
		if measure == Degree {
			scores[at].Value = float64(len(n.in[at]) + len(n.out[at]))
		}
	}
	slices.SortFunc(
		scores, func(a, b Score) int { return cmp.Or(cmp.Compare(b.Value, a.Value), cmp.Compare(a.Vertex, b.Vertex)) },
	)
	return scores
}

// Components returns the parts that no edge joins, the largest first. Each has its things before its nodes.
func (n *Network) Components() [][]int32 {
	var parts [][]int32
	for _, nodes := range topo.ConnectedComponents(n.eitherWay()) {
		part := make([]int32, len(nodes))
		for i, node := range nodes {
			part[i] = int32(node.ID())
		}
		slices.Sort(part)
		parts = append(parts, part)
	}
	slices.SortFunc(parts, func(a, b []int32) int { return cmp.Or(cmp.Compare(len(b), len(a)), cmp.Compare(a[0], b[0])) })
	return parts
}
