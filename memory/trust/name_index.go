package trust

import (
	"hash/maphash"
	"math"
	"slices"
	"sync"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/lists"
)

const (
	// namesUnderLock is how many names a write reads while others wait. More are read beforehand, namesAtOnce at a time.
	namesUnderLock = 256
	namesAtOnce    = 8192
	// runLength is how many entries are sorted together.
	runLength = 1 << 15
)

// nameIndex finds the sources of a list by the shapes of their names. It holds short hashes, and no name.
type nameIndex struct {
	mu sync.Mutex
	// covered counts the sources of the list that it has.
	covered int
	// An entry is a shape's hash followed by a source's number. Each of sorted is in order, and recent is not.
	sorted [][]uint64
	recent []uint64
}

// sourceList is a list that only grows.
type sourceList struct {
	length int
	at     func(int) graph.SourceSeq
}

// There are two indexes. Every new source is looked up among those that were quarantined, which are few.
type (
	indexOfAll         struct{ nameIndex }
	indexOfQuarantined struct{ nameIndex }
)

func allNames(v *engine.View) (*nameIndex, sourceList) {
	at := func(i int) graph.SourceSeq { return graph.SourceSeq(i + 1) }
	return &engine.Beside[indexOfAll](v).nameIndex, sourceList{int(v.Totals().Sources), at}
}

func quarantinedNames(v *engine.View) (*nameIndex, sourceList) {
	marks := v.Quarantines()
	at := func(i int) graph.SourceSeq { return v.Mark(marks[i]).Source }
	return &engine.Beside[indexOfQuarantined](v).nameIndex, sourceList{len(marks), at}
}

// indexedNames returns an index that covers its whole list.
func indexedNames(tx *engine.Tx, indexOf func(*engine.View) (*nameIndex, sourceList)) (*nameIndex, error) {
	index, sources := indexOf(tx.View)
	if sources.length-index.progress() > namesUnderLock {
		if err := tx.ReadFirst(func(v *engine.View) bool {
			index, sources := indexOf(v)
			return index.readMore(v, sources)
		}); err != nil {
			return nil, err
		}
	}
	for index.progress() < sources.length {
		index.readMore(tx.View, sources)
		if err := tx.FetchTexts(tx.Ctx); err != nil {
			return nil, err
		}
	}
	return index, nil
}

func (x *nameIndex) progress() int {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.covered
}

// readMore asks for the next names, which it adds when the view's texts are fetched. It reports whether more are left.
func (x *nameIndex) readMore(v *engine.View, sources sourceList) bool {
	first := x.progress()
	end := min(first+namesAtOnce, sources.length)
	for place := first; place < end; place++ {
		source := sources.at(place)
		id := v.SourceID(source)
		v.WithSourceText(source, func(text memory.SourceText) { x.add(place, source, aliasesOfSource(id, text)) })
	}
	return end < sources.length
}

// add does nothing if another request has got there first.
func (x *nameIndex) add(place int, source graph.SourceSeq, aliases []string) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if place != x.covered {
		return
	}
	x.covered++
	for _, shape := range shapesOf(aliases) {
		x.recent = append(x.recent, entryOf(shape, source))
	}
	if len(x.recent) >= runLength {
		slices.Sort(x.recent)
		x.sorted = append(x.sorted, slices.Clone(x.recent))
		x.recent = x.recent[:0]
	}
}

var shapeSeed = maphash.MakeSeed()

func entryOf(shape string, source graph.SourceSeq) uint64 {
	return maphash.String(shapeSeed, shape)<<32 | uint64(source)
}

// find returns the sources that may have one of the shapes, oldest first.
func (x *nameIndex) find(shapes []string) []graph.SourceSeq {
	x.mu.Lock()
	defer x.mu.Unlock()
	var found []graph.SourceSeq
	for _, shape := range shapes {
		lowest := entryOf(shape, 0)
		take := func(entries []uint64) {
			for _, entry := range entries {
				if entry>>32 == lowest>>32 {
					found = append(found, graph.SourceSeq(entry-lowest))
				}
			}
		}
		for _, run := range x.sorted {
			start, _ := slices.BinarySearch(run, lowest)
			end, _ := slices.BinarySearch(run, lowest|math.MaxUint32)
			take(run[start:end])
		}
		take(x.recent)
	}
	return lists.SortedSet(found)
}

func (x *nameIndex) Bytes() int64 {
	x.mu.Lock()
	defer x.mu.Unlock()
	return int64(8 * (runLength*len(x.sorted) + cap(x.recent)))
}

// OutlastsErasure spares a long history from being read again after each erasure.
func (*nameIndex) OutlastsErasure() {}
