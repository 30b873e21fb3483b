package reports

import (
	"cmp"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/lists"
)

// Chain is a blocker as a page shows it: the path from a node to one cause, with its words.
type Chain struct {
	Reason graph.Reason
	// Start holds the first steps after the node itself, and End the last before the cause.
	// Folded counts those between them.
	Start, End []*memory.Node
	Folded     int
	// FirstFolded is the ref of the first step that is left out.
	FirstFolded string
	Cause       *memory.Node
	// Steps is the length of the path, and zero when the node is its own cause.
	Steps int
	// Newest is the last version of a cause that has been replaced.
	Newest *memory.Node
	// Source is the one that taints the cause, or else the one that said it.
	Source *memory.Source
	// Thing is the held thing that the cause is about.
	Thing *memory.Thing
}

// Chains holds the nearest causes, and counts them all.
type Chains struct {
	Nearest []Chain
	Total   int
}

// chains describes the nearest few blockers. Each fetches only a few texts, however long its path.
func chains(v *engine.View, blockers graph.Blockers, limit int) Chains {
	return Chains{lists.MapWith(v, lists.First(blockers.Nearest, limit), chainOf), blockers.Total}
}

func chainOf(v *engine.View, b graph.Blocker) Chain {
	last := len(b.Path) - 1
	cause := b.Path[last]
	start, folded, end := graph.FoldPath(b.Path)
	chain := Chain{
		Reason: b.Reason,
		Start:  lists.Map(start, v.ShowNode),
		End:    lists.Map(end, v.ShowNode),
		Folded: len(folded),
		Cause:  v.ShowNode(cause),
		Steps:  last,
	}
	if len(folded) > 0 {
		chain.FirstFolded = v.Ref(folded[0])
	}
	if b.Thing != 0 {
		chain.Thing = v.ShowThing(b.Thing)
	}
	if newest := v.Newest(cause); newest != cause {
		chain.Newest = v.ShowNode(newest)
	}
	if source := cmp.Or(b.Source, v.From(cause)); source != 0 {
		chain.Source = v.ShowSource(source)
	}
	return chain
}
