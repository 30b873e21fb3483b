package reports

import (
	"slices"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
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
type FactChange struct{ Old, New *memory.Node }

const maxFactChanges = 5

// versionChange is a FactChange before its text is fetched.
type versionChange struct{ before, after graph.Seq }

func messageEffects(v *engine.View, revision int64, focus activityFocus) *MessageEffects {
	var replaced, retracted, added []versionChange
	for _, s := range v.VersionsAddedAt(revision) {
		change := versionChange{before: v.Version(s).Supersedes, after: s}
		if change.before == 0 {
			added = append(added, change)
		} else {
			replaced = append(replaced, change)
		}
	}
	queued := map[string]bool{}
	for _, mark := range v.MarksAddedAt(revision) {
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
		if !changeInFocus(v, change, focus) {
			continue
		}
		if len(effects.Changes) == maxFactChanges {
			effects.More++
			continue
		}
		effects.Changes = append(effects.Changes, factChange(v, change))
	}
	return effects
}

func changeInFocus(v *engine.View, change versionChange, focus activityFocus) bool {
	return change.before != 0 && inFocus(v, change.before, focus) || change.after != 0 && inFocus(v, change.after, focus)
}

func factChange(v *engine.View, change versionChange) FactChange {
	var facts FactChange
	if change.before != 0 {
		facts.Old = v.ShowNode(change.before)
	}
	if change.after != 0 {
		facts.New = v.ShowNode(change.after)
	}
	return facts
}
