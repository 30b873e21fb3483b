package meaning

import (
	"context"
	"crypto/sha256"
	"fmt"
)

// EntailmentModel names the model that says whether one statement follows from another.
const EntailmentModel = "nli-deberta-v3-xsmall"

// Inference holds the chances that a statement goes against another, and that it follows from it. What is left of 1 is
// the chance that it does neither.
type Inference struct{ Contradicts, Follows float64 }

// Infer reads about 45 words of each statement, and takes several times as long as embedding one. The model tends to
// take any two statements to be about the same thing, such as two customers' prices. The caller must rule that out.
func (m *Models) Infer(ctx context.Context, given, statement string) (Inference, error) {
	given, statement = given[:min(len(given), maxBytes)], statement[:min(len(statement), maxBytes)]
	key := sha256.Sum256(fmt.Append(nil, len(given), " ", given, statement))
	if inference, known := m.inferences.Get(key); known {
		return inference, nil
	}
	pairs, err := m.pairs()
	if err != nil {
		return Inference{}, err
	}
	chances, err := m.inTurn(ctx, m.entailer.Classes, [][]int{pairs.Pair(given, statement)})
	if err != nil {
		return Inference{}, err
	}
	inference := Inference{Contradicts: float64(chances[0][0]), Follows: float64(chances[0][1])}
	m.inferences.Add(key, inference)
	return inference, nil
}
