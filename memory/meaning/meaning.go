// Package meaning compares texts by what they mean, with two small models that run in the process.
package meaning

import (
	"context"
	"crypto/sha256"
	"math"
	"path/filepath"
	"runtime"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"stale/memory/meaning/bert"
)

const (
	// EmbeddingModel names the model. Vectors that another model made cannot be compared with its own.
	EmbeddingModel = "all-MiniLM-L6-v2"
	// Dimensions is the length of a Vector.
	Dimensions = 384

	// maxTokens is how much of a text is read: about 90 words. The model was trained on no more.
	maxTokens = 128
	// maxBytes bounds the work of finding those tokens.
	maxBytes = 32 * maxTokens
	// turnTokens is how much is embedded in one turn, so that a short call waits little behind a long one.
	turnTokens = 48
	// remembered is how many recent texts keep their vectors, in 1.5 KB each.
	remembered = 16384
)

// Vector is the meaning of a text. Its length is 1. Callers share vectors, and must not change them.
type Vector []float32

// Similarity is the cosine of the two: 1 for the same text, and near 0 for unrelated ones.
//
//go:norace
func (v Vector) Similarity(other Vector) float64 {
	var sum float32
	for i, x := range v {
		sum += x * other[i]
	}
	return float64(sum)
}

// Models is safe for concurrent use. Where a *Models is nil, Stale runs on words alone.
type Models struct {
	embedder *bert.Model
	pieces   *bert.WordPieces
	vectors  *lru.Cache[[sha256.Size]byte, Vector]

	entailer    *bert.Model
	pairs       func() (*bert.Unigrams, error)
	comparisons *lru.Cache[[sha256.Size]byte, Comparison]

	// turns keeps the models to half of the processors, so that they never hold up a check.
	turns chan struct{}
}

// Open reads the models from a folder, which has a folder for each. Their weights are read on first use.
func Open(folder string) (*Models, error) {
	m := &Models{turns: make(chan struct{}, max(1, runtime.GOMAXPROCS(0)/2))}
	var err error
	if m.embedder, err = bert.Open(filepath.Join(folder, EmbeddingModel)); err != nil {
		return nil, err
	}
	if m.pieces, err = bert.OpenWordPieces(filepath.Join(folder, EmbeddingModel)); err != nil {
		return nil, err
	}
	if m.entailer, err = bert.Open(filepath.Join(folder, EntailmentModel)); err != nil {
		return nil, err
	}
	m.pairs = sync.OnceValues(func() (*bert.Unigrams, error) {
		return bert.OpenUnigrams(filepath.Join(folder, EntailmentModel))
	})
	if m.comparisons, err = lru.New[[sha256.Size]byte, Comparison](rememberedPairs); err != nil {
		return nil, err
	}
	m.vectors, err = lru.New[[sha256.Size]byte, Vector](remembered)
	return m, err
}

// Embed returns a vector for each text. One call with many texts is faster than many calls.
func (m *Models) Embed(ctx context.Context, texts []string) ([]Vector, error) {
	vectors := make([]Vector, len(texts))
	var places []int
	var sequences [][]int
	tokens := 0
	for i, text := range texts {
		var known bool
		if vectors[i], known = m.vectors.Get(sha256.Sum256([]byte(text))); !known {
			sequence := m.pieces.Tokens(text[:min(len(text), maxBytes)], maxTokens)
			places = append(places, i)
			sequences = append(sequences, sequence)
			tokens += len(sequence)
		}
		if tokens == 0 || tokens < turnTokens && i < len(texts)-1 {
			continue
		}
		means, err := m.inTurn(ctx, m.embedder.Means, sequences)
		if err != nil {
			return nil, err
		}
		for j, place := range places {
			vectors[place] = Vector(means[j]).Normalize()
			m.vectors.Add(sha256.Sum256([]byte(texts[place])), vectors[place])
		}
		places, sequences, tokens = nil, nil, 0
	}
	return vectors, nil
}

func (m *Models) inTurn(
	ctx context.Context, run func([][]int) ([][]float32, error), sequences [][]int,
) ([][]float32, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	select {
	case m.turns <- struct{}{}:
		defer func() { <-m.turns }()
		return run(sequences)
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Normalize scales a vector that nobody shares yet to length 1, and returns it.
//
//go:norace
func (v Vector) Normalize() Vector {
	length := float32(math.Sqrt(v.Similarity(v)))
	for i := range v {
		v[i] /= length
	}
	return v
}
