package lists

import (
	"cmp"
	"slices"
)

// Contains returns a function that tests in constant time whether an entry is in the list.
func Contains[T comparable](list []T) func(T) bool {
	set := make(map[T]bool, len(list))
	for _, entry := range list {
		set[entry] = true
	}
	return func(entry T) bool { return set[entry] }
}

// Distinct removes repeats and keeps the order. It changes the list in place.
func Distinct[T comparable](list []T) []T {
	seen := make(map[T]bool, len(list))
	return slices.DeleteFunc(list, func(entry T) bool {
		repeated := seen[entry]
		seen[entry] = true
		return repeated
	})
}

// SortedSet returns a sorted copy without repeats.
func SortedSet[T cmp.Ordered](list []T) []T {
	return slices.Compact(slices.Sorted(slices.Values(list)))
}

// Without returns a copy of the list that lacks the others.
func Without[T comparable](list, others []T) []T {
	return slices.DeleteFunc(slices.Clone(list), Contains(others))
}

func Strings[T ~string](values ...T) []string {
	return Map(values, func(value T) string { return string(value) })
}
