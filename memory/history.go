package memory

import (
	"slices"

	"stale/memory/graph"
	"stale/memory/lists"
)

// History holds the versions of a node around one of them, newest first.
type History struct {
	Editions []Edition
	Total    int
	// Newer and Older are the refs of the nearest versions that are left out.
	Newer, Older string
}

// Edition is a version, with how it differs from the one before.
type Edition struct {
	*Node

	// Ordinal counts from 1 through the node's whole history, which for a fact spans several ids.
	Ordinal  int
	Previous *Node
	// Added and Dropped hold the first few nodes that it came to rest on, or no longer does.
	Added, Dropped           []*Node
	AddedTotal, DroppedTotal int
	Endorsement              *Act
	// Undo is set if it was written by taking back a review decision or a recheck.
	Undo *Act
}

const (
	maxEditions = 8
	maxRewired  = 3
)

func (r *reading) history(s graph.Seq) History {
	versions := r.History(s)
	end := min(len(versions), max(slices.Index(versions, s)+maxEditions/2, maxEditions))
	start := max(0, end-maxEditions)
	history := History{Total: len(versions)}
	if start > 0 {
		history.Older = r.Ref(versions[start-1])
	}
	if end < len(versions) {
		history.Newer = r.Ref(versions[end])
	}
	for at := end - 1; at >= start; at-- {
		history.Editions = append(history.Editions, r.edition(versions[at], at+1))
	}
	return history
}

func (r *reading) edition(s graph.Seq, ordinal int) Edition {
	edition := Edition{Node: r.node(s), Ordinal: ordinal}
	if endorsement := r.LastMark(s, graph.Endorsed); endorsement.Seq != 0 {
		edition.Endorsement = r.act(endorsement)
	}
	if undoer := r.undoer(s); undoer != 0 {
		edition.Undo = r.act(graph.Mark{Stamp: r.Version(s).Stamp, By: undoer})
	}
	if previous := r.Version(s).Supersedes; previous != 0 {
		edition.Previous = r.node(previous)
		edition.Added, edition.AddedTotal = r.groundsOnlyOf(s, previous)
		edition.Dropped, edition.DroppedTotal = r.groundsOnlyOf(previous, s)
	}
	return edition
}

// groundsOnlyOf returns the parents of s of which other rests on no version.
func (r *reading) groundsOnlyOf(s, other graph.Seq) (first []*Node, total int) {
	shared := map[graph.Seq]bool{}
	for _, parent := range r.Parents(other) {
		shared[r.Line(parent)] = true
	}
	only := slices.DeleteFunc(slices.Clone(r.Parents(s)), func(parent graph.Seq) bool { return shared[r.Line(parent)] })
	return lists.Map(only[:min(len(only), maxRewired)], r.node), len(only)
}
