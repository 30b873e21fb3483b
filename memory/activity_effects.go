package memory

import (
	"slices"

	"stale/memory/graph"
)

// MessageEffects is what one entry about messages did to memory.
type MessageEffects struct {
	// These count facts, apart from Queued, which counts changes that were sent to review.
	Replaced, Retracted, Added, Queued int
	// Changes holds the first few of the changed facts that the query asked about, and More counts the rest of those.
	// Replacements and retractions come first, because they are what makes other nodes stale.
	Changes []FactChange
	More    int
}

// FactChange has no Old if the fact was added, and no New if it was retracted.
type FactChange struct{ Old, New *Node }

const maxFactChanges = 5

// versionChange is a FactChange before its text is fetched.
type versionChange struct{ before, after graph.Seq }

func (r *reading) messageEffects(revision int64, focus activityFocus) *MessageEffects {
	var replaced, retracted, added []versionChange
	for _, s := range r.VersionsAddedAt(revision) {
		change := versionChange{before: r.Version(s).Supersedes, after: s}
		if change.before == 0 {
			added = append(added, change)
		} else {
			replaced = append(replaced, change)
		}
	}
	queued := map[string]bool{}
	for _, mark := range r.MarksAddedAt(revision) {
		switch mark.Kind {
		case graph.Retracted:
			retracted = append(retracted, versionChange{before: mark.Version})
		case graph.Filed, graph.Disputed:
			queued[mark.Item] = true
		default:
		}
	}

	effects := &MessageEffects{Replaced: len(replaced), Retracted: len(retracted), Added: len(added), Queued: len(queued)}
	for _, change := range slices.Concat(replaced, retracted, added) {
		if !r.changeInFocus(change, focus) {
			continue
		}
		if len(effects.Changes) == maxFactChanges {
			effects.More++
			continue
		}
		effects.Changes = append(effects.Changes, r.factChange(change))
	}
	return effects
}

func (r *reading) changeInFocus(change versionChange, focus activityFocus) bool {
	return change.before != 0 && r.inFocus(change.before, focus) || change.after != 0 && r.inFocus(change.after, focus)
}

func (r *reading) factChange(change versionChange) FactChange {
	var facts FactChange
	if change.before != 0 {
		facts.Old = r.node(change.before)
	}
	if change.after != 0 {
		facts.New = r.node(change.after)
	}
	return facts
}
