package meaning

import (
	"context"
	"crypto/sha256"
	"fmt"
)

// EntailmentModel names the model that says whether one statement follows from another.
const EntailmentModel = "nli-MiniLM2-L6-H768"

// maxStatementTokens is how much of each statement that model reads.
const maxStatementTokens = 64

// Inference holds the chances that a statement goes against another, and that it follows from it. What is left of 1 is
// the chance that it does neither.
type Inference struct{ Contradicts, Follows float64 }

// Infer takes about ten times as long as embedding a sentence. The model takes any two statements to be about the same
// thing, so it finds a contradiction between two customers' prices. The caller must rule that out.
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
	chances, err := m.inTurn(ctx, m.entailer.Classes, [][]int{pairs.Pair(given, statement, maxStatementTokens)})
	if err != nil {
		return Inference{}, err
	}
	inference := Inference{Contradicts: float64(chances[0][0]), Follows: float64(chances[0][1])}
	m.inferences.Add(key, inference)
	return inference, nil
}
