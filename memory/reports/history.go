package reports

import (
	"slices"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/lists"
)

// History holds the versions of a node around one of them, newest first.
type History struct {
	Entries []HistoryEntry
	Total   int
	// Newer and Older are the refs of the nearest versions that are left out.
	Newer, Older string
}

// HistoryEntry is a version, with how it differs from the one before.
type HistoryEntry struct {
	*memory.Node

	// Ordinal counts from 1 through the node's whole history, which for a fact spans several ids.
	Ordinal  int
	Previous *memory.Node
	// Added and Dropped hold the first few nodes that it came to rest on, or no longer does.
	Added, Dropped           []*memory.Node
	AddedTotal, DroppedTotal int
	Endorsement              *memory.Act
	// Undo is set if it was written by taking back a review decision or a recheck.
	Undo *memory.Act
}

const (
	maxHistoryEntries = 8
	maxRewired        = 3
)

func historyOf(v *engine.View, s graph.Seq) History {
	versions := v.History(s)
	end := min(len(versions), max(slices.Index(versions, s)+maxHistoryEntries/2, maxHistoryEntries))
	start := max(0, end-maxHistoryEntries)
	history := History{Total: len(versions)}
	if start > 0 {
		history.Older = v.Ref(versions[start-1])
	}
	if end < len(versions) {
		history.Newer = v.Ref(versions[end])
	}
	for at := end - 1; at >= start; at-- {
		history.Entries = append(history.Entries, historyEntryOf(v, versions[at], at+1))
	}
	return history
}

func historyEntryOf(v *engine.View, s graph.Seq, ordinal int) HistoryEntry {
	entry := HistoryEntry{Node: v.ShowNode(s), Ordinal: ordinal}
	if endorsement := v.LastMark(s, graph.Endorsed); endorsement.Seq != 0 {
		entry.Endorsement = v.ShowAct(endorsement)
	}
	if undoer := v.Undoer(s); undoer != 0 {
		entry.Undo = v.ShowAct(graph.Mark{Stamp: v.Version(s).Stamp, By: undoer})
	}
	if previous := v.Version(s).Supersedes; previous != 0 {
		entry.Previous = v.ShowNode(previous)
		entry.Added, entry.AddedTotal = groundsOnlyOf(v, s, previous)
		entry.Dropped, entry.DroppedTotal = groundsOnlyOf(v, previous, s)
	}
	return entry
}

// groundsOnlyOf returns the first few parents of s that other does not rest on in any version, and counts them
// all.
func groundsOnlyOf(v *engine.View, s, other graph.Seq) (first []*memory.Node, total int) {
	shared := map[graph.Seq]bool{}
	for _, parent := range v.Parents(other) {
		shared[v.FirstVersion(parent)] = true
	}
	only := slices.DeleteFunc(
		slices.Clone(v.Parents(s)), func(parent graph.Seq) bool { return shared[v.FirstVersion(parent)] },
	)
	return lists.Map(lists.First(only, maxRewired), v.ShowNode), len(only)
}
