package index

import (
	"slices"

	"stale/memory/graph"
	"stale/memory/internal/fulltext"
	"stale/memory/lists"
)

// Overflow holds, for some terms, versions that hold them although the index does not say so.
type Overflow map[string][]graph.Seq

// Overflows reports whether any version has more terms than the index holds.
func (x *Index) Overflows() bool { return len(x.HoldingAll([]string{fulltext.Overflow}, 1)) > 0 }

// With returns an index that also knows the overflow. It may be read until x is next added to.
func (x *Index) With(overflow Overflow) *Index {
	if len(overflow) == 0 {
		return x
	}
	wider := *x
	wider.segments = lists.Map(x.segments, func(s *segment) *segment {
		copied := *s
		copied.widened = map[termKey][]uint16{}
		return &copied
	})
	for term, versions := range overflow {
		bySegment := map[*segment][]uint16{}
		for _, version := range versions {
			if version <= x.versions {
				owner := wider.segments[(version-1)/segmentSize]
				bySegment[owner] = append(bySegment[owner], uint16((version-1)%segmentSize))
			}
		}
		key := keyOf(term)
		for owner, places := range bySegment {
			owner.widened[key] = lists.SortedSet(slices.Concat(places, owner.placesOf(key)))
		}
	}
	return &wider
}
