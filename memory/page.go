package memory

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"stale/memory/graph"
)

const (
	DefaultLimit = 50
	MaxLimit     = 1000
)

// Page asks for part of a list.
type Page struct {
	Limit  int    `json:"limit,omitzero"  jsonschema:"How many to return: 50 by default, 1000 at most."`
	Cursor string `json:"cursor,omitzero" jsonschema:"The next_cursor of the page before."`
}

// Listing says how much of a list there is. NextCursor is empty on the last page.
type Listing struct {
	Total        int    `json:"total"`
	TotalIsFloor bool   `json:"total_is_floor,omitzero"`
	NextCursor   string `json:"next_cursor"`
}

// window is a Page that has been checked. A cursor is the sort key of the last entry shown,
// and not an offset, so a list that changes between pages skips and repeats nothing.
type window struct {
	limit int
	// after is zero on the first page.
	after int64
}

func (p Page) window() (window, error) {
	if p.Limit > MaxLimit {
		return window{}, Errorf(TooLarge, "limit can be %d at most. Follow next_cursor for more.", MaxLimit).with(Details{Field: "limit", Limit: MaxLimit})
	}
	if p.Limit < 0 {
		return window{}, FieldErrorf(Invalid, "limit", "limit cannot be negative. Use 1 to %d.", MaxLimit)
	}
	after, err := strconv.ParseInt(cmp.Or(p.Cursor, "0"), 10, 64)
	if err != nil || after < 0 {
		return window{}, FieldErrorf(Invalid, "cursor", "cursor is not one that Stale gave out. Pass next_cursor as it came, or leave it out for the first page.")
	}
	return window{cmp.Or(p.Limit, DefaultLimit), after}, nil
}

func cursor(key int64) string { return fmt.Sprint(key) }

// pairKey sorts by a first number and then by a second.
func pairKey[A, B ~int32](first A, second B) int64 { return int64(first)<<32 | int64(second) }

// pageOf cuts a page from a list sorted by a positive key.
func pageOf[T any](w window, sorted []T, key func(T) int64) ([]T, Listing) {
	start, found := slices.BinarySearchFunc(sorted, w.after, func(entry T, after int64) int { return cmp.Compare(key(entry), after) })
	if found {
		start++
	}
	page, listing := sorted[start:], Listing{Total: len(sorted)}
	if len(page) > w.limit {
		page = page[:w.limit]
		listing.NextCursor = cursor(key(page[w.limit-1]))
	}
	return page, listing
}

// pageOfWalk cuts a page from a walk, by depth and then by age. It sorts only the levels that the page touches.
func pageOfWalk(w window, reached []graph.Reached) ([]graph.Reached, Listing) {
	key := func(r graph.Reached) int64 { return pairKey(r.Depth, r.Seq) }
	levelStart := func(depth int32) int {
		at, _ := slices.BinarySearchFunc(reached, depth, func(r graph.Reached, depth int32) int { return cmp.Compare(r.Depth, depth) })
		return at
	}
	depth := int32(min(w.after>>32, 1<<30))
	end := min(levelStart(depth+1)+w.limit, len(reached))
	if end > 0 {
		end = levelStart(reached[end-1].Depth + 1)
	}
	slices.SortFunc(reached[levelStart(depth):end], func(a, b graph.Reached) int { return cmp.Compare(key(a), key(b)) })
	return pageOf(w, reached, key)
}

// newestFirst turns a record's number into a key by which later records sort earlier.
func newestFirst[T ~int32](seq T) int64 { return 1<<31 - int64(seq) }
