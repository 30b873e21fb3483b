package graph

import (
	"runtime"
	"slices"
)

// recordsAtOnce limits how many of each sort Load reads at a time, and so the memory that it needs. It is a whole
// number of the graph store's packs.
const recordsAtOnce = 1 << 15

// Load builds a view from nothing, reading its records in batches. Like Extend, it fails unless they add up to want.
func Load(revision int64, want Totals, read func(after, through Counts) (Records, error)) (*View, error) {
	v := New()
	v.makeRoom(want.Counts)
	var have Totals
	for have.Counts != want.Counts {
		through := have.nextBatch(want.Counts)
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

// makeRoom sizes the arrays once. Spare room saves the first write from copying each of them. Some sizes are estimates.
func (v *View) makeRoom(want Counts) {
	withSpare := func(count int) int { return count + count/8 }
	room := withSpare(int(want.Versions))
	v.versions = slices.Grow(v.versions, room)
	v.links = slices.Grow(v.links, room)
	v.flags = slices.Grow(v.flags, room)
	v.nodeStateAt = slices.Grow(v.nodeStateAt, room)
	v.by = slices.Grow(v.by, room)
	v.parents = slices.Grow(v.parents, 2*room)
	v.children = slices.Grow(v.children, 2*room)
	v.ids.Grow(24 * room)
	v.firstByID = make(map[uint32]Seq, want.Versions)
	v.sources = slices.Grow(v.sources, withSpare(int(want.Sources)))
	v.trust = slices.Grow(v.trust, withSpare(int(want.Sources)))
	v.sourceByID = make(map[string]SourceSeq, want.Sources)
	v.marks = slices.Grow(v.marks, withSpare(int(want.Marks)))
}

// nextBatch returns how far to read next. No record is read before those that it may refer to.
func (c Counts) nextBatch(want Counts) Counts {
	c.Sources += min(recordsAtOnce, want.Sources-c.Sources)
	c.Things += min(recordsAtOnce, want.Things-c.Things)
	if c.Sources == want.Sources && c.Things == want.Things {
		c.Versions += min(recordsAtOnce, want.Versions-c.Versions)
		if c.Versions == want.Versions {
			c.Marks += min(recordsAtOnce, want.Marks-c.Marks)
		}
	}
	return c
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
