// Package lists holds what package slices lacks.
package lists

import "slices"

// Map converts each entry of a list. It never returns nil.
func Map[From, To any](from []From, convert func(From) To) []To {
	to := make([]To, len(from))
	for i, value := range from {
		to[i] = convert(value)
	}
	return to
}

// Find returns the first entry that wanted accepts.
func Find[T any](list []T, wanted func(T) bool) (found T, ok bool) {
	if at := slices.IndexFunc(list, wanted); at >= 0 {
		return list[at], true
	}
	return found, false
}

// MapWith is Map for a function whose first argument is the same each time.
func MapWith[With, From, To any](with With, from []From, convert func(With, From) To) []To {
	return Map(from, func(value From) To { return convert(with, value) })
}

// First returns up to count entries from the start of a list.
func First[T any](list []T, count int) []T { return list[:min(len(list), count)] }
