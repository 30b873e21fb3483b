package graph

import (
	"slices"
	"sort"
)

// Undo is a person's taking back of a review decision, which wrote a fact again as it was.
// The new version keeps the writers of its original, so only the marks of its entry say who did it.
type Undo struct {
	// Mark put the review item back in the queue.
	Mark Mark
	// Original is the version that was written again.
	Original Seq
}

// UndoThatWrote returns the undo that wrote a version, if one did.
func (v *View) UndoThatWrote(s Seq) (Undo, bool) {
	version := &v.versions[s]
	if version.supersedes == 0 {
		return Undo{}, false
	}
	marks := v.MarksOn(s)
	first := sort.Search(len(marks), func(i int) bool { return v.marks[marks[i]].Revision >= version.Revision })
	for _, at := range marks[first:] {
		mark := v.Mark(at)
		if mark.Revision != version.Revision {
			break
		}
		decision := v.DecisionUndoneBy(mark)
		if decision == 0 {
			continue
		}
		// A retraction or an endorsement wrote no version. A replacement did, and the original is the one before that.
		original := version.supersedes
		if v.versions[original].Revision == decision {
			original = v.versions[original].supersedes
		}
		return Undo{Mark: mark, Original: original}, true
	}
	return Undo{}, false
}

// DecisionUndoneBy returns the revision that had decided the review item which a mark opens again.
// It is zero for any other mark.
func (v *View) DecisionUndoneBy(mark Mark) int64 {
	if mark.Kind.traits().opensItem <= 0 || mark.Version == 0 {
		return 0
	}
	for _, at := range slices.Backward(v.MarksOn(mark.Version)) {
		earlier := v.Mark(at)
		if earlier.Seq >= mark.Seq || earlier.Item != mark.Item {
			continue
		}
		// An item that is filed anew is closed and opened in one entry.
		if earlier.Revision == mark.Revision {
			return 0
		}
		return earlier.Revision
	}
	return 0
}

// originalOf returns the version that an undo wrote again as s, or zero.
func (v *View) originalOf(s Seq) Seq {
	undo, _ := v.UndoThatWrote(s)
	return undo.Original
}

// broughtBackAs returns the version in which an undo wrote s again, or zero.
func (v *View) broughtBackAs(s Seq) Seq {
	next := v.SupersededBy(s)
	if next == 0 {
		return 0
	}
	for _, later := range [...]Seq{next, v.SupersededBy(next)} {
		if v.originalOf(later) == s {
			return later
		}
	}
	return 0
}

// CorrectedTo returns what a corrected version should have read. That is its correction, unless
// the correction was itself corrected by a decision that still stands.
func (v *View) CorrectedTo(s Seq) Seq {
	right := v.SupersededBy(s)
	for {
		back := v.broughtBackAs(right)
		next := v.SupersededBy(right)
		switch {
		case back != 0:
			right = back
		case next != 0 && v.versions[next].correction:
			right = next
		default:
			return right
		}
	}
}
