package graph

import (
	"runtime"
	"slices"
)

// versionsAtOnce limits how many versions Load reads at a time, and so the memory that it needs.
const versionsAtOnce = 40000

// Load builds a view from nothing, reading its records in batches. Like Extend, it fails unless they add up to want.
func Load(revision int64, want Totals, read func(after, through Counts) (Records, error)) (*View, error) {
	v := New()
	// Spare room saves the first write from copying every array. The other sizes are estimates.
	room := int(want.Versions) + int(want.Versions)/8
	v.versions = slices.Grow(v.versions, room)
	v.links = slices.Grow(v.links, room)
	v.flags = slices.Grow(v.flags, room)
	v.nodeStateAt = slices.Grow(v.nodeStateAt, room)
	v.by = slices.Grow(v.by, room)
	v.parents = slices.Grow(v.parents, 2*room)
	v.children = slices.Grow(v.children, 2*room)
	v.ids.Grow(24 * room)
	v.firstByID = make(map[uint32]Seq, want.Versions)
	var have Totals
	for have.Counts != want.Counts {
		through := want.Counts
		if through.Versions-have.Versions > versionsAtOnce {
			through.Versions = have.Versions + versionsAtOnce
			through.Marks = 0
		}
		records, err := read(have.Counts, through)
		if err != nil {
			return nil, err
		}
		have = have.Plus(records)
		if have.Counts != through || !v.addUnchecked(records) {
			return nil, ErrTotals
		}
	}
	if have != want {
		return nil, ErrTotals
	}
	// The totals are checked first, so that a damaged mark leads to a rebuild and is not taken for a newer kind.
	if err := CheckKinds(v.marks[1:]); err != nil {
		return nil, err
	}
	v.advance(revision, want.Counts)
	v.totals = want
	for s, digests := range v.callDigests {
		if digests.lost() && !v.Erased(s) {
			return nil, ErrTotals
		}
	}
	return v, nil
}

// addUnchecked reports false for records that refer to one that is not there, as damaged ones may.
func (t *topology) addUnchecked(r Records) (added bool) {
	defer func() {
		if fault := recover(); fault != nil {
			if _, outOfRange := fault.(runtime.Error); !outOfRange {
				panic(fault)
			}
		}
	}()
	t.add(r)
	return true
}
