package policy

import (
	"math/bits"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"stale/memory/graph"
)

func TestIndependentFindsAsManyAsTryingEverySubset(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		masks, supports := make([]uint, random.IntN(8)), []support{}
		for i := range masks {
			w := &evidenceGrade{}
			for range 1 + random.IntN(3) {
				source := random.IntN(7)
				masks[i] |= 1 << source
				w.addSources(&evidenceGrade{sources: []graph.SourceSeq{graph.SourceSeq(source + 1)}})
			}
			supports = append(supports, support{evidenceGrade: w})
		}
		most := 0
		for subset := range uint(1) << len(masks) {
			var used, shared uint
			for i, mask := range masks {
				if subset>>i&1 != 0 {
					shared, used = shared|used&mask, used|mask
				}
			}
			if shared == 0 {
				most = max(most, bits.OnesCount(subset))
			}
		}
		want := 1 + random.IntN(4)
		require.Len(t, independent(supports, want), min(want, most), "%b", masks)
	}
}
