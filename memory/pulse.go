package memory

import (
	"fmt"
	"hash/fnv"
)

// PulseOf returns a number that changes with the revision, and with state that can move without one. It is never negative.
func PulseOf(revision int64, state any) int64 {
	hash := fnv.New64a()
	_, _ = fmt.Fprint(hash, revision, state)
	return int64(hash.Sum64() >> 1)
}
