package index

import (
	"iter"
	"slices"

	"stale/memory/graph"
)

// Holding yields the versions that hold every one of some terms, newest first.
func (x *Index) Holding(terms []string) iter.Seq[graph.Seq] {
	return func(yield func(graph.Seq) bool) {
		for i, s := range slices.Backward(x.segments) {
			for place := range s.placesOfAll(terms) {
				if !yield(graph.Seq(i*segmentSize + int(place) + 1)) {
					return
				}
			}
		}
	}
}

// Holds reports whether a version holds every one of some terms.
func (x *Index) Holds(version graph.Seq, terms []string) bool {
	if version > x.versions {
		return false
	}
	owner := x.segments[(version-1)/segmentSize]
	return !slices.ContainsFunc(terms, func(term string) bool {
		_, held := slices.BinarySearch(owner.placesOf(keyOf(term)), uint16((version-1)%segmentSize))
		return !held
	})
}
