package graph

import (
	"iter"
	"math/bits"
	"slices"
)

// bitSet has a bit for each version.
type bitSet []uint64

// through returns the set, grown to have room for last. It cannot shrink a set.
func (b bitSet) through(last Seq) bitSet {
	return append(b, make([]uint64, int(last)/64+1-len(b))...)
}

func (b bitSet) set(s Seq, on bool) {
	word := &b[uint32(s)/64]
	place := uint32(s) % 64
	*word = *word&^(1<<place) | uint64(bit(on))<<place
}

func (b bitSet) has(s Seq) bool { return b[uint32(s)/64]&(1<<(uint32(s)%64)) != 0 }

// upTo yields the members, oldest first.
func (b bitSet) upTo(last Seq) iter.Seq[Seq] {
	return func(yield func(Seq) bool) {
		for at, word := range b {
			for ; word != 0; word &= word - 1 {
				if s := Seq(at*64 + bits.TrailingZeros64(word)); s > last || !yield(s) {
					return
				}
			}
		}
	}
}

func (b bitSet) newestFirst() iter.Seq[Seq] {
	return func(yield func(Seq) bool) {
		for at, word := range slices.Backward(b) {
			for ; word != 0; word &^= 1 << (bits.Len64(word) - 1) {
				if !yield(Seq(at*64 + bits.Len64(word) - 1)) {
					return
				}
			}
		}
	}
}

func (b bitSet) count() (members int) {
	for _, word := range b {
		members += bits.OnesCount64(word)
	}
	return members
}

// dirtySet holds the versions whose flags must be recomputed. recomputeFlags empties it.
type dirtySet struct {
	words bitSet
	first int
}

func (d *dirtySet) reset(last Seq) {
	d.words = d.words.through(last)
	d.first = len(d.words)
}

func (d *dirtySet) add(versions ...Seq) {
	for _, s := range versions {
		d.words.set(s, true)
		d.first = min(d.first, int(s/64))
	}
}

func bit(set bool) int64 {
	if set {
		return 1
	}
	return 0
}
