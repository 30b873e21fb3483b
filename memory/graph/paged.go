package graph

import (
	"slices"
	"sync/atomic"
)

const pageSize = 1 << 10

// pagedList is a list that is quick to copy, however long it is. The copies share each page until one of them changes it.
type pagedList[N ~int32, T any] struct {
	pages []*page[T]
	// owner is that of the pages which no other list shares. Readers may copy a list side by side, so it is atomic.
	owner atomic.Uint64
}

type page[T any] struct {
	entries [pageSize]T
	owner   uint64
}

var lastOwner atomic.Uint64

// at returns an entry, which the caller must not change.
func (l *pagedList[N, T]) at(n N) *T { return &l.pages[uint32(n)/pageSize].entries[uint32(n)%pageSize] }

// edit returns an entry, which may be changed until the list is next copied.
func (l *pagedList[N, T]) edit(n N) *T {
	held := &l.pages[uint32(n)/pageSize]
	if owner := l.owner.Load(); (*held).owner != owner {
		*held = &page[T]{(*held).entries, owner}
	}
	return &(*held).entries[uint32(n)%pageSize]
}

// growTo makes sure that there is an entry for last. New ones are zero.
func (l *pagedList[N, T]) growTo(last N) {
	for len(l.pages) <= int(last)/pageSize {
		l.pages = append(l.pages, &page[T]{owner: l.owner.Load()})
	}
}

func (l *pagedList[N, T]) copyTo(other *pagedList[N, T]) {
	other.pages = slices.Clone(l.pages)
	other.owner.Store(lastOwner.Add(1))
	l.owner.Store(lastOwner.Add(1))
}

// sparseList has a value for only a few numbers.
type sparseList[N ~int32, T any] struct {
	// places holds each number's position in values, or zero. The first value is never used, and stays zero.
	places pagedList[N, int32]
	values pagedList[int32, T]
	count  int32
}

func (l *sparseList[N, T]) growTo(last N) {
	l.places.growTo(last)
	l.values.growTo(0)
}

func (l *sparseList[N, T]) has(n N) bool { return *l.places.at(n) != 0 }

// at returns a value that the caller must not change. It is zero for a number that has none.
func (l *sparseList[N, T]) at(n N) (value *T, found bool) {
	place := *l.places.at(n)
	return l.values.at(place), place != 0
}

// edit is that of a pagedList. A number that has no value is given first.
func (l *sparseList[N, T]) edit(n N, first func(N) T) *T {
	if place := *l.places.at(n); place != 0 {
		return l.values.edit(place)
	}
	l.count++
	l.values.growTo(l.count)
	*l.places.edit(n) = l.count
	value := l.values.edit(l.count)
	*value = first(n)
	return value
}

func (l *sparseList[N, T]) copyTo(other *sparseList[N, T]) {
	l.places.copyTo(&other.places)
	l.values.copyTo(&other.values)
	other.count = l.count
}
