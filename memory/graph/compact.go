package graph

import (
	"hash/maphash"
	"math/bits"
	"strings"
)

// A year of work is tens of millions of records. These containers hold them with no pointer for the collector to
// follow, and little room to spare.

// withRoom is slices.Grow, but leaves the room untouched, so that it takes no memory until it is used.
func withRoom[T any](list []T, room int) []T { return append(make([]T, 0, len(list)+room), list...) }

// idList holds ids end to end, by number from 1, and finds the numbers of those that are indexed.
type idList struct {
	text strings.Builder
	// ends holds where each id ends in text, after a zero for "none".
	ends   []int
	byHash numberTable
}

var idSeed = maphash.MakeSeed()

func (l *idList) makeRoom(count int) {
	const usualLength = 24
	l.text.Grow(usualLength * count)
	l.ends = withRoom(l.ends, count)
	l.byHash.makeRoom(count)
}

// add gives an id the next number.
func (l *idList) add(id string) int32 {
	l.text.WriteString(id)
	l.ends = append(l.ends, l.text.Len())
	return int32(len(l.ends) - 1)
}

func (l *idList) at(number int32) string {
	return l.text.String()[l.ends[max(number, 1)-1]:l.ends[number]]
}

// index makes find answer number for its id.
func (l *idList) index(number int32) { *l.cellOf(l.at(number), true) = number }

// numberOf adds and indexes an id if it is new. The empty id is number zero.
func (l *idList) numberOf(id string) int32 {
	if id == "" {
		return 0
	}
	number := l.cellOf(id, true)
	if *number == 0 {
		*number = l.add(id)
	}
	return *number
}

// find returns zero for an id that is not indexed.
func (l *idList) find(id string) int32 { return *l.cellOf(id, false) }

func (l *idList) cellOf(id string, claim bool) *int32 {
	return l.byHash.cell(hashOfID(id), claim, func(number int32) bool { return l.at(number) == id })
}

func hashOfID(id string) uint32 { return uint32(maphash.String(idSeed, id)) }

func (l *idList) bytes() int { return l.text.Len() + 8*len(l.ends) + l.byHash.bytes() }

// numberTable files numbers under hashes. Its user keeps the keys, and tells apart those that share a hash.
// A Go map takes twice the time to fill, and with its keys twice the room.
type numberTable struct {
	cells []numberCell
	used  int
}

type numberCell struct {
	hash uint32
	// number is zero in a free cell.
	number int32
}

// noNumber is what a search that claims nothing finds for a missing key. It is never written to.
var noNumber int32

// cell returns where the number for a key is kept. With claim, a missing key gets a cell, which the caller must fill.
func (t *numberTable) cell(hash uint32, claim bool, isKey func(number int32) bool) *int32 {
	// A search ends at a free cell, so a fifth of them stay free.
	if claim && 5*(t.used+1) > 4*len(t.cells) {
		t.makeRoom(t.used + t.used/4 + 8)
	}
	if len(t.cells) == 0 {
		return &noNumber
	}
	for at := t.home(hash); ; at++ {
		if at == len(t.cells) {
			at = 0
		}
		switch c := &t.cells[at]; {
		case c.number == 0 && claim:
			c.hash = hash
			t.used++
			return &c.number
		case c.number == 0:
			return &noNumber
		case c.hash == hash && isKey(c.number):
			return &c.number
		}
	}
}

// warm brings the cells for some hashes into the processor's cache. Fetched together, they take a fraction of the time
// that they take one by one. The result only keeps the compiler from leaving the reads out.
//
//go:noinline
func (t *numberTable) warm(hashes []uint32) (sum int32) { //nolint:unparam // See above.
	if len(t.cells) == 0 {
		return 0
	}
	for _, hash := range hashes {
		sum += t.cells[t.home(hash)].number
	}
	return sum
}

// home keeps the order of the hashes, so that a table is copied into a larger one from start to end.
func (t *numberTable) home(hash uint32) int { return int(uint64(hash) * uint64(len(t.cells)) >> 32) }

// makeRoom lets count numbers fill at most three quarters of the table.
func (t *numberTable) makeRoom(count int) {
	old := t.cells
	t.cells = make([]numberCell, count+count/3+1)
	t.used = 0
	for _, c := range old {
		if c.number != 0 {
			*t.cell(c.hash, true, func(int32) bool { return false }) = c.number
		}
	}
}

func (t *numberTable) bytes() int { return 8 * len(t.cells) }

// shortLists holds a list for each number, most of which have a few entries or none.
type shortLists[T any] struct {
	spans []listSpan
	// A list has room here for the next power of two. One that outgrows it moves to the end.
	entries []T
}

type listSpan struct{ start, length uint32 }

// of returns a number's list. The caller must not change it.
func (l *shortLists[T]) of(number int32) []T {
	if int(number) >= len(l.spans) {
		return nil
	}
	span := l.spans[number]
	return l.entries[span.start : span.start+span.length : span.start+span.length]
}

func (l *shortLists[T]) add(number int32, entry T) {
	if missing := int(number) + 1 - len(l.spans); missing > 0 {
		l.spans = append(l.spans, make([]listSpan, missing)...)
	}
	span := &l.spans[number]
	if isFull := bits.OnesCount32(span.length) <= 1; isFull {
		if int(span.start+span.length) != len(l.entries) {
			start := len(l.entries)
			l.entries = append(l.entries, l.of(number)...)
			span.start = uint32(start)
		}
		l.entries = append(l.entries, make([]T, max(1, span.length))...)
	}
	l.entries[span.start+span.length] = entry
	span.length++
}

func (l *shortLists[T]) makeRoom(numbers, entries int) {
	l.spans = withRoom(l.spans, numbers)
	l.entries = withRoom(l.entries, entries)
}

// bytes takes an entry to be a record's number.
func (l *shortLists[T]) bytes() int { return 8*len(l.spans) + 4*len(l.entries) }
