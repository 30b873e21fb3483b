// Package index ranks a workspace's versions by their words and by the rough direction of their meaning.
// It holds no text and does no I/O.
package index

import (
	"hash/maphash"
	"iter"
	"maps"
	"math"
	"slices"

	"stale/memory/graph"
	"stale/memory/lists"
)

// segmentSize lets a place in a segment fit in two bytes, and a segment's scores in the processor's cache.
const segmentSize = 1 << 16

// Index covers the versions from the first on. Any number of goroutines may read it, but none while it is added to.
type Index struct {
	segments []*segment
	// versions have their terms in the index. embedded, which is never more, also have their signs.
	versions, embedded graph.Seq
	// texts counts the versions that have any terms, and terms counts all of theirs.
	texts, terms int64
}

// segment is a run of versions. A place is a version's position in it.
type segment struct {
	// lengths counts the terms of each version, as far as a byte can.
	lengths []uint8
	// signs holds those of the places in signed. Other versions have no vector, or none yet.
	signs  []Signs
	signed []uint16
	// growing holds the places of each term until the segment is full.
	growing map[termKey][]uint16
	// After that they lie end to end in places. Those of keys[i] run from starts[i] to starts[i+1].
	keys   []termKey
	starts []uint32
	places []uint16
	// widened replaces the places of some terms, in a copy that With has made.
	widened map[termKey][]uint16
}

type termKey uint64

var termSeed = maphash.MakeSeed()

func keyOf(term string) termKey { return termKey(maphash.String(termSeed, term)) }

// Versions returns the last version whose terms have been added.
func (x *Index) Versions() graph.Seq { return x.versions }

// Embedded returns the last version whose signs have been added.
func (x *Index) Embedded() graph.Seq { return x.embedded }

// AddTerms adds the next version. Its terms must not repeat.
func (x *Index) AddTerms(terms []string) {
	if x.versions%segmentSize == 0 {
		x.segments = append(x.segments, &segment{growing: map[termKey][]uint16{}})
	}
	last := x.segments[len(x.segments)-1]
	for _, term := range terms {
		key := keyOf(term)
		last.growing[key] = append(last.growing[key], uint16(len(last.lengths)))
	}
	last.lengths = append(last.lengths, uint8(min(len(terms), math.MaxUint8)))
	if len(last.lengths) == segmentSize {
		last.pack()
	}
	x.versions++
	x.texts += int64(min(len(terms), 1))
	x.terms += int64(len(terms))
}

// AddSigns adds the signs of the next version that lacks them, whose terms must have been added.
func (x *Index) AddSigns(signs Signs) {
	owner := x.segments[x.embedded/segmentSize]
	if signs != (Signs{}) {
		owner.signs = append(owner.signs, signs)
		owner.signed = append(owner.signed, uint16(x.embedded%segmentSize))
	}
	x.embedded++
	if x.embedded%segmentSize == 0 {
		// A full segment would never use its spare room.
		owner.signs, owner.signed = slices.Clone(owner.signs), slices.Clone(owner.signed)
	}
}

func (s *segment) pack() {
	s.keys = slices.AppendSeq(make([]termKey, 0, len(s.growing)), maps.Keys(s.growing))
	slices.Sort(s.keys)
	s.starts = make([]uint32, len(s.keys)+1)
	for i, key := range s.keys {
		s.starts[i+1] = s.starts[i] + uint32(len(s.growing[key]))
	}
	s.places = make([]uint16, 0, s.starts[len(s.keys)])
	for _, key := range s.keys {
		s.places = append(s.places, s.growing[key]...)
	}
	s.growing = nil
}

// placesOf returns the places of the versions that hold a term, in order.
func (s *segment) placesOf(key termKey) []uint16 {
	if places, found := s.widened[key]; found {
		return places
	}
	at, packed := slices.BinarySearch(s.keys, key)
	if !packed {
		return s.growing[key]
	}
	return s.places[s.starts[at]:s.starts[at+1]]
}

// placesOfAll yields the places of the versions that hold every one of some terms, last first.
func (s *segment) placesOfAll(terms []string) iter.Seq[uint16] {
	each := lists.Map(terms, func(term string) []uint16 { return s.placesOf(keyOf(term)) })
	slices.SortFunc(each, func(a, b []uint16) int { return len(a) - len(b) })
	return func(yield func(uint16) bool) {
		for _, place := range slices.Backward(each[0]) {
			if (len(each) == 1 || allHold(each[1:], place)) && !yield(place) {
				return
			}
		}
	}
}

func allHold(each [][]uint16, place uint16) bool {
	for _, places := range each {
		if _, held := slices.BinarySearch(places, place); !held {
			return false
		}
	}
	return true
}

// HoldingAll returns up to limit of the versions that hold every one of some terms, newest first.
func (x *Index) HoldingAll(terms []string, limit int) []graph.Seq {
	var found []graph.Seq
	for version := range x.Holding(terms) {
		found = append(found, version)
		if len(found) == limit {
			break
		}
	}
	return found
}

// Bytes estimates the memory that the index holds.
func (x *Index) Bytes() int64 {
	const perPackedTerm, perGrowingTerm, perPlace = 12, 64, 2
	bytes := int64(x.versions) + perPlace*x.terms
	for _, s := range x.segments {
		bytes += int64(perPackedTerm*len(s.keys) + perGrowingTerm*len(s.growing) + (SignBytes+perPlace)*len(s.signs))
	}
	return bytes
}
