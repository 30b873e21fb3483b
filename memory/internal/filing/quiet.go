package filing

import (
	"slices"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
)

// IsQuiet reports whether an item that is opened now can wait outside the queue, since no work depends on it.
// A quiet item has the same marks as any other, so it blocks whatever is built on its fact even before it is raised.
func IsQuiet(v *engine.View, item memory.ItemRecord) bool {
	has := func(reason memory.Reason) bool { return slices.Contains(item.Reasons, reason) }
	switch {
	case has(memory.Policy):
		// The workspace has asked for a person to see every change.
		return false
	case item.Kind == memory.ItemAdd:
		return true
	case !item.Disputes() || !has(memory.LowConfidence) && !has(memory.PossibleConflict):
		return false
	}
	return !slices.ContainsFunc(item.About(), func(fact graph.Seq) bool { return inUse(v, fact) })
}

// inUse reports whether anything current rests on a version of the fact, at any depth.
func inUse(v *engine.View, fact graph.Seq) bool {
	if fact > v.Totals().Versions {
		return false
	}
	seen := map[graph.Seq]bool{}
	for left := v.History(fact); len(left) > 0; left = left[1:] {
		for child := range v.Children(left[0]) {
			if v.Current(child) {
				return true
			}
			if !seen[child] {
				seen[child] = true
				left = append(left, child)
			}
		}
	}
	return false
}

// RaiseQuietItems puts in the queue the quiet items on the facts that a write builds on.
func RaiseQuietItems(tx *engine.Tx) error {
	if tx.Waiting() == 0 {
		return nil
	}
	var items []string
	var left []graph.Seq
	for _, version := range tx.Entry.Records.Versions {
		left = append(left, version.Parents...)
	}
	for seen := map[graph.Seq]bool{}; len(left) > 0; left = left[1:] {
		parent := left[0]
		if parent > tx.Totals().Versions || seen[parent] || tx.Current(parent) && tx.WaitingOn(parent) == 0 {
			continue
		}
		seen[parent] = true
		items = append(items, openItems(tx.View, parent)...)
		// An undo can bring a node back on top of one that is gone, which had not kept its own facts in use.
		if !tx.Current(parent) {
			left = append(left, tx.Parents(parent)...)
		}
	}
	if len(items) > 0 {
		tx.RaiseItems(items)
	}
	return nil
}
