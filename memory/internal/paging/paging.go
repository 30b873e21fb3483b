// Package paging cuts a page from a sorted list, and makes the cursor for the next.
package paging

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/lists"
)

// Window is a Page that has been checked. A cursor is the sort key of the last entry shown,
// and not an offset, so a list that changes between pages skips and repeats nothing.
type Window struct {
	Limit int
	// After is zero on the first page.
	After int64
}

// WindowOf checks a page's limit and cursor.
func WindowOf(p memory.Page) (Window, error) {
	if p.Limit > memory.MaxLimit {
		refusal := memory.Errorf(memory.TooLarge, "limit can be %d at most. Follow next_cursor for more.", memory.MaxLimit)
		return Window{}, refusal.With(memory.Details{Field: "limit", Limit: memory.MaxLimit})
	}
	if p.Limit < 0 {
		return Window{}, memory.FieldErrorf(
			memory.Invalid, "limit", "limit cannot be negative. Use 1 to %d.", memory.MaxLimit,
		)
	}
	after, err := strconv.ParseInt(cmp.Or(p.Cursor, "0"), 10, 64)
	if err != nil || after < 0 {
		return Window{}, BadCursor()
	}
	return Window{cmp.Or(p.Limit, memory.DefaultLimit), after}, nil
}

// BadCursor returns the refusal of a cursor that names no place in its list.
func BadCursor() error {
	return memory.FieldErrorf(
		memory.Invalid, "cursor",
		"cursor is not one that Stale gave out. Pass next_cursor as it came, or leave it out for the first page.",
	)
}

// Cursor returns the cursor for the page that follows the entry with this key.
func Cursor(key int64) string { return fmt.Sprint(key) }

// PairKey sorts by a first number and then by a second.
func PairKey[A, B ~int32](first A, second B) int64 { return int64(first)<<32 | int64(second) }

// NewestFirst turns a record's number into a key by which later records sort earlier.
func NewestFirst[T ~int32](seq T) int64 { return 1<<31 - int64(seq) }

// Cut cuts a page from a list sorted by a positive key.
func Cut[T any](w Window, sorted []T, key func(T) int64) ([]T, memory.Listing) {
	byKey := func(entry T, after int64) int { return cmp.Compare(key(entry), after) }
	start, found := slices.BinarySearchFunc(sorted, w.After, byKey)
	if found {
		start++
	}
	page := sorted[start:]
	listing := memory.Listing{Total: len(sorted)}
	if len(page) > w.Limit {
		page = page[:w.Limit]
		listing.NextCursor = Cursor(key(page[w.Limit-1]))
	}
	return page, listing
}

// CutWalk cuts a page from a walk, by depth and then by age. It sorts only the levels that the page touches.
func CutWalk(w Window, reached []graph.Reached) ([]graph.Reached, memory.Listing) {
	key := func(r graph.Reached) int64 { return PairKey(r.Depth, r.Seq) }
	byDepth := func(r graph.Reached, depth int32) int { return cmp.Compare(r.Depth, depth) }
	levelStart := func(depth int32) int {
		at, _ := slices.BinarySearchFunc(reached, depth, byDepth)
		return at
	}
	depth := int32(min(w.After>>32, 1<<30))
	end := min(levelStart(depth+1)+w.Limit, len(reached))
	if end > 0 {
		end = levelStart(reached[end-1].Depth + 1)
	}
	slices.SortFunc(reached[levelStart(depth):end], func(a, b graph.Reached) int { return cmp.Compare(key(a), key(b)) })
	return Cut(w, reached, key)
}

// CountFloor is where a text search stops counting.
const CountFloor = 1000

// FirstIDs returns the ids of the first few entries, and counts them all.
func FirstIDs[T any](all []T, most int, id func(T) string) memory.IDList {
	return memory.IDList{IDs: lists.Map(lists.First(all, most), id), Total: len(all)}
}
