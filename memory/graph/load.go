package graph

import (
	"runtime"
	"slices"
)

// recordsAtOnce limits how many of each sort Load reads at a time, and so the memory that it needs. It is a whole
// number of the graph store's packs.
const recordsAtOnce = 1 << 14

// batchesAhead is how many batches are read while an earlier one is added.
const batchesAhead = 3

// batch is a run of records, which may be used once done is closed.
type batch struct {
	after, through Counts
	done           chan struct{}

	records Records
	totals  Totals
	err     error
}

func (b *batch) fill(read func(after, through Counts) (Records, error)) {
	defer close(b.done)
	b.records, b.err = read(b.after, b.through)
	b.totals = Totals{Counts: b.after}.Plus(b.records)
	if b.err == nil && b.totals.Counts != b.through {
		b.err = ErrTotals
	}
}

// addAll adds every record up to some counts, and returns their checksum.
func (t *topology) addAll(want Counts, read func(after, through Counts) (Records, error)) (checksum int64, err error) {
	var reading []*batch
	defer func() {
		for _, b := range reading {
			<-b.done
		}
	}()
	for asked := (Counts{}); asked != want || len(reading) > 0; reading = reading[1:] {
		for asked != want && len(reading) <= batchesAhead {
			b := &batch{after: asked, through: asked.nextBatch(want), done: make(chan struct{})}
			go b.fill(read)
			reading = append(reading, b)
			asked = b.through
		}
		next := reading[0]
		<-next.done
		if next.err != nil {
			return 0, next.err
		}
		if !t.addUnchecked(next.records) {
			return 0, ErrTotals
		}
		checksum += next.totals.Checksum
		next.records = Records{}
	}
	return checksum, nil
}

// Load builds a view from nothing, reading its records in batches. Like Extend, it fails unless they add up to want.
// read is called from several goroutines at once, and never after Load has returned.
func Load(revision int64, want Totals, read func(after, through Counts) (Records, error)) (*View, error) {
	v := New()
	v.makeRoom(want.Counts)
	checksum, err := v.addAll(want.Counts, read)
	if err != nil {
		return nil, err
	}
	if checksum != want.Checksum {
		return nil, ErrTotals
	}
	// The totals are checked first, so that a damaged mark leads to a rebuild and is not taken for a newer kind.
	if err := v.checkKinds(); err != nil {
		return nil, err
	}
	v.advance(revision, want.Counts)
	v.totals = want
	for s := Seq(1); s <= want.Versions; s++ {
		if v.Kind(s) == Action && v.callDigests[s].lost() && !v.Erased(s) {
			return nil, ErrTotals
		}
	}
	return v, nil
}

// makeRoom sizes the arrays once. Spare room saves the first write from copying each of them. Some sizes are estimates.
func (v *View) makeRoom(want Counts) {
	withSpare := func(count int) int { return count + count/8 }
	room := withSpare(int(want.Versions))
	v.versions = withRoom(v.versions, room)
	v.links = withRoom(v.links, room)
	v.by = withRoom(v.by, room)
	v.parents = withRoom(v.parents, 2*room)
	v.children = withRoom(v.children, 2*room)
	v.callDigests = withRoom(v.callDigests, room)
	v.ids.makeRoom(room)
	sources, marks := withSpare(int(want.Sources)), withSpare(int(want.Marks))
	v.sources = withRoom(v.sources, sources)
	v.sourceIDs.makeRoom(sources)
	v.sourceVersions.makeRoom(sources, 4*room)
	v.marks = withRoom(v.marks, marks)
	v.nodeMarks.makeRoom(room, 2*marks)
	// An action that has run has two marks or more, and two keys.
	v.twins.filed.makeRoom(min(room, marks))
}

// checkKinds goes through the marks only to name the first of a kind that is not known.
func (t *topology) checkKinds() error {
	if !slices.ContainsFunc(t.markKindNames[1:], MarkKind.isUnknown) {
		return nil
	}
	return CheckKinds(slices.Collect(t.marksBetween(0, MarkSeq(len(t.marks)-1))))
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
