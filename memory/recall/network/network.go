// Package network lays a recall's incident out as one graph, from evidence through decisions to things
// and along their flows, and answers questions about its shape.
package network

import (
	"slices"

	gonum "gonum.org/v1/gonum/graph"
	"gonum.org/v1/gonum/graph/iterator"
	"gonum.org/v1/gonum/graph/simple"

	"stale/memory/graph"
	"stale/memory/recall/policy"
)

// Vertex is a thing, a node in all its versions, or, with neither number, evidence that is missing.
type Vertex struct {
	ID    string
	Node  graph.Seq
	Thing graph.ThingSeq
}

// Network numbers its vertices in a fixed order, so that equal paths and scores come out the same each time.
type Network struct {
	Vertices []Vertex
	// Edges counts them.
	Edges int

	things, nodes map[string]int32
	out, in       [][]int32
}

// Of takes the traced things, the judged decisions with all their evidence, and inputs: untraced things that went straight into traced ones.
func Of(file *policy.File, inputs []policy.Thing) *Network {
	n := &Network{things: map[string]int32{}, nodes: map[string]int32{}}
	thing := func(t *policy.Thing) int32 { return n.vertex(n.things, Vertex{ID: t.ID, Thing: t.Seq}) }
	into := func(from int32, things []graph.ThingSeq) {
		for _, s := range things {
			if file.Outcome(s) != nil {
				n.out[from] = append(n.out[from], n.things[file.Thing(s).ID])
			}
		}
	}
	for _, outcome := range file.Outcomes {
		thing(file.Thing(outcome.Thing))
	}
	for i, outcome := range file.Outcomes {
		into(int32(i), file.Thing(outcome.Thing).Into)
	}
	for i := range inputs {
		into(thing(&inputs[i]), inputs[i].Into)
	}
	beneath := map[graph.Seq]bool{}
	for _, node := range slices.Backward(file.Nodes) {
		if file.Judgment(node.Seq) == nil && !beneath[node.Seq] {
			continue
		}
		at := n.vertex(n.nodes, Vertex{ID: node.ID, Node: node.Seq})
		into(at, node.About)
		for _, evidence := range node.Evidence {
			parent := Vertex{ID: evidence.Missing, Node: evidence.Node}
			if evidence.Node != 0 {
				parent.ID = file.Node(evidence.Node).ID
				beneath[evidence.Node] = true
			}
			from := n.vertex(n.nodes, parent)
			n.out[from] = append(n.out[from], at)
		}
	}
	n.finish()
	return n
}

func (n *Network) vertex(byID map[string]int32, v Vertex) int32 {
	at, known := byID[v.ID]
	if !known {
		at = int32(len(n.Vertices))
		byID[v.ID] = at
		n.Vertices = append(n.Vertices, v)
		n.out = append(n.out, nil)
	}
	return at
}

// finish drops the edges that two versions of a node have in common.
func (n *Network) finish() {
	n.in = make([][]int32, len(n.Vertices))
	for from := range n.out {
		slices.Sort(n.out[from])
		n.out[from] = slices.Compact(n.out[from])
		for _, to := range n.out[from] {
			n.in[to] = append(n.in[to], int32(from))
			n.Edges++
		}
	}
}

// Find prefers a thing to a node with the same id.
func (n *Network) Find(id string) (int32, bool) {
	if at, found := n.things[id]; found {
		return at, true
	}
	at, found := n.nodes[id]
	return at, found
}

// view is the network as gonum reads it, without a copy: along its edges, against them, or either way.
type view struct {
	size           int
	leaving, entry [][][]int32
}

func (n *Network) along() view {
	return view{len(n.Vertices), [][][]int32{n.out}, [][][]int32{n.in}}
}

func (n *Network) against() view {
	return view{len(n.Vertices), [][][]int32{n.in}, [][][]int32{n.out}}
}

func (n *Network) eitherWay() view {
	both := [][][]int32{n.out, n.in}
	return view{len(n.Vertices), both, both}
}

func (v view) Node(id int64) gonum.Node { return simple.Node(id) }

func (v view) Nodes() gonum.Nodes {
	return iterator.NewImplicitNodes(0, v.size, func(id int) gonum.Node { return simple.Node(id) })
}

func (v view) From(id int64) gonum.Nodes { return neighbours(v.leaving, id) }
func (v view) To(id int64) gonum.Nodes   { return neighbours(v.entry, id) }

func neighbours(sides [][][]int32, id int64) gonum.Nodes {
	var nodes []gonum.Node
	for _, side := range sides {
		for _, at := range side[id] {
			nodes = append(nodes, simple.Node(at))
		}
	}
	return iterator.NewOrderedNodes(nodes)
}

func (v view) HasEdgeFromTo(from, to int64) bool {
	return slices.ContainsFunc(v.leaving, func(side [][]int32) bool {
		_, found := slices.BinarySearch(side[from], int32(to))
		return found
	})
}

func (v view) HasEdgeBetween(a, b int64) bool { return v.HasEdgeFromTo(a, b) || v.HasEdgeFromTo(b, a) }

func (v view) Edge(from, to int64) gonum.Edge {
	if !v.HasEdgeFromTo(from, to) {
		return nil
	}
	return simple.Edge{F: simple.Node(from), T: simple.Node(to)}
}

func (v view) EdgeBetween(a, b int64) gonum.Edge { return v.Edge(a, b) }
