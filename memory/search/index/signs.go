package index

import (
	"encoding/binary"
	"math"
	"math/bits"

	"stale/memory/meaning"
)

// SignBytes is the size of a Signs.
const SignBytes = meaning.Dimensions / 8

// Signs has one bit for each number of a vector, set if it is positive. It is zero for a version that has no vector.
type Signs [SignBytes / 8]uint64

func SignsOf(vector meaning.Vector) Signs {
	var signs Signs
	for i, x := range vector {
		if x > 0 {
			signs[i/64] |= 1 << (i % 64)
		}
	}
	return signs
}

// ReadSigns reads what Bytes returned. Anything else gives zero.
func ReadSigns(stored []byte) Signs {
	var signs Signs
	for i := 0; i < len(signs) && len(stored) == SignBytes; i++ {
		signs[i] = binary.LittleEndian.Uint64(stored[8*i:])
	}
	return signs
}

func (s Signs) Bytes() []byte {
	stored := make([]byte, 0, SignBytes)
	for _, word := range s {
		stored = binary.LittleEndian.AppendUint64(stored, word)
	}
	return stored
}

// distance counts the signs that differ. It runs for every version in every search, so it is unrolled.
func (s *Signs) distance(other *Signs) int {
	return bits.OnesCount64(s[0]^other[0]) + bits.OnesCount64(s[1]^other[1]) + bits.OnesCount64(s[2]^other[2]) +
		bits.OnesCount64(s[3]^other[3]) + bits.OnesCount64(s[4]^other[4]) + bits.OnesCount64(s[5]^other[5])
}

// similarityAt estimates the cosine of two vectors from their distance, which grows in step with their angle.
var similarityAt = func() (table [meaning.Dimensions + 1]float32) {
	for distance := range table {
		table[distance] = float32(math.Cos(math.Pi * float64(distance) / meaning.Dimensions))
	}
	return table
}()
