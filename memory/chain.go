package memory

import (
	"cmp"

	"stale/memory/graph"
	"stale/memory/lists"
)

// Chain is a blocker as a page shows it: the path from a node to one cause, with its words.
type Chain struct {
	Reason graph.Reason
	// Start holds the first steps after the node itself, and End the last before the cause.
	// Folded counts those between them.
	Start, End []*Node
	Folded     int
	// FirstFolded is the ref of the first step that is left out.
	FirstFolded string
	Cause       *Node
	// Steps is the length of the path, and zero when the node is its own cause.
	Steps int
	// Newest is the last version of a cause that has been replaced.
	Newest *Node
	// Source is the one that taints the cause, or else the one that said it.
	Source *Source
	// Thing is the held thing that the cause is about.
	Thing *Thing
}

// Chains holds the nearest causes, and counts them all.
type Chains struct {
	Nearest []Chain
	Total   int
}

// chains spells out the nearest few blockers. Each costs a few texts, however long its path.
func (r *reading) chains(blockers graph.Blockers, limit int) Chains {
	return Chains{lists.Map(blockers.Nearest[:min(len(blockers.Nearest), limit)], r.chain), blockers.Total}
}

func (r *reading) chain(b graph.Blocker) Chain {
	last := len(b.Path) - 1
	cause := b.Path[last]
	start, folded, end := graph.FoldPath(b.Path)
	chain := Chain{Reason: b.Reason, Start: lists.Map(start, r.node), End: lists.Map(end, r.node), Folded: len(folded), Cause: r.node(cause), Steps: last}
	if len(folded) > 0 {
		chain.FirstFolded = r.Ref(folded[0])
	}
	if b.Thing != 0 {
		chain.Thing = r.thing(b.Thing)
	}
	if newest := r.Newest(cause); newest != cause {
		chain.Newest = r.node(newest)
	}
	if source := cmp.Or(b.Source, r.From(cause)); source != 0 {
		chain.Source = r.source(source)
	}
	return chain
}
