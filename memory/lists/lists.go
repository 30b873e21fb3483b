// Package lists holds what package slices lacks.
package lists

import "slices"

// Map never returns nil.
func Map[From, To any](from []From, convert func(From) To) []To {
	to := make([]To, len(from))
	for i, value := range from {
		to[i] = convert(value)
	}
	return to
}

// Find returns the first that is wanted.
func Find[T any](list []T, wanted func(T) bool) (found T, ok bool) {
	if at := slices.IndexFunc(list, wanted); at >= 0 {
		return list[at], true
	}
	return found, false
}
