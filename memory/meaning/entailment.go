package meaning

import (
	"context"
	"crypto/sha256"
	"fmt"
)

const (
	// EntailmentModel names the model that reads two statements together.
	EntailmentModel = "nli-deberta-v3-xsmall"

	// rememberedPairs is how many recent pairs keep their comparisons, in 3 KB each.
	rememberedPairs = 2048
)

// Comparison is what the entailment model makes of two statements, before it reduces them to "contradicts", "follows"
// or neither. That answer loses whether the two are about the same thing. The numbers mean something only with weights
// that were fitted to them. Callers share comparisons, and must not change them.
type Comparison []float32

// Compare reads about 45 words of each statement, and takes several times as long as embedding one.
func (m *Models) Compare(ctx context.Context, first, second string) (Comparison, error) {
	first, second = first[:min(len(first), maxBytes)], second[:min(len(second), maxBytes)]
	key := sha256.Sum256(fmt.Append(nil, len(first), " ", first, second))
	if comparison, known := m.comparisons.Get(key); known {
		return comparison, nil
	}
	pairs, err := m.pairs()
	if err != nil {
		return nil, err
	}
	means, err := m.inTurn(ctx, m.entailer.PairMeans, [][]int{pairs.Pair(first, second)})
	if err != nil {
		return nil, err
	}
	m.comparisons.Add(key, means[0])
	return means[0], nil
}
