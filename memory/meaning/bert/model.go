// Package bert runs small BERT and DeBERTa models on the processor, from the files that a model hub publishes.
//
// It is written here because the libraries that need no cgo multiply matrices ten times too slowly for ingest.
package bert

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"sync"
)

// config is the part of config.json that gives the model's shape.
type config struct {
	Type      string  `json:"model_type"`
	Width     int     `json:"hidden_size"`
	Inner     int     `json:"intermediate_size"`
	Heads     int     `json:"num_attention_heads"`
	Layers    int     `json:"num_hidden_layers"`
	Epsilon   float64 `json:"layer_norm_eps"`
	Positions int     `json:"max_position_embeddings"`
	// Buckets is set if the model goes by the distances between tokens, and not by their positions.
	Buckets int `json:"position_buckets"`
}

// names holds what differs between the two families in the names of their tensors.
type names struct{ prefix, projection string }

func (c config) names() names {
	if c.Type == "deberta-v2" {
		return names{prefix: "deberta.", projection: "_proj"}
	}
	return names{}
}

// Model is safe for concurrent use. It reads its layers when it is first run, and keeps its file open to read the
// rows of the words that it meets, which are half of its size.
type Model struct {
	config  config
	tensors tensors
	weights func() (*weights, error)
	buffers sync.Pool
}

type weights struct {
	// positions has a row for each place in a sequence. The rows are zero if the model goes by distances.
	positions matrix
	inputNorm rowNorm
	layers    []layer
}

type layer struct {
	query, key, value, attended, widen, narrow linear
	attendedNorm, outputNorm                   rowNorm
	// distances has an entry for each head, or none.
	distances []distances
}

// buffers is the working memory of one run.
type buffers struct {
	state, change, query, key, value, attended, inner, scores, head matrix
	queryByDistance, keyByDistance                                  matrix
	keys, values                                                    linear
}

// Open finds config.json and model.safetensors in a folder.
func Open(folder string) (*Model, error) {
	m := &Model{buffers: sync.Pool{New: func() any { return new(buffers) }}}
	if err := readJSON(filepath.Join(folder, "config.json"), &m.config); err != nil {
		return nil, err
	}
	file, err := os.Open(filepath.Join(folder, "model.safetensors")) //nolint:gosec // The operator names the folder.
	if err != nil {
		return nil, err
	}
	index, err := readTensorIndex(file)
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	m.tensors = *index
	m.weights = sync.OnceValues(m.readWeights)
	return m, nil
}

func readJSON(path string, into any) error {
	data, err := os.ReadFile(path) //nolint:gosec // The operator names the folder.
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, into); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func (m *Model) readWeights() (*weights, error) {
	t, c := m.tensors, m.config
	prefix, projection := c.names().prefix, c.names().projection
	w := &weights{inputNorm: t.norm(prefix+"embeddings.LayerNorm", c)}
	for i := range c.Layers {
		name := fmt.Sprintf("%sencoder.layer.%d.", prefix, i)
		w.layers = append(w.layers, layer{
			query:        t.linear(name+"attention.self.query"+projection, c.Width, c.Width),
			key:          t.linear(name+"attention.self.key"+projection, c.Width, c.Width),
			value:        t.linear(name+"attention.self.value"+projection, c.Width, c.Width),
			attended:     t.linear(name+"attention.output.dense", c.Width, c.Width),
			attendedNorm: t.norm(name+"attention.output.LayerNorm", c),
			widen:        t.linear(name+"intermediate.dense", c.Width, c.Inner),
			narrow:       t.linear(name+"output.dense", c.Inner, c.Width),
			outputNorm:   t.norm(name+"output.LayerNorm", c),
		})
	}
	if c.Buckets == 0 {
		w.positions = t.readPositions(c)
	} else {
		w.positions.resize(maxDistance, c.Width)
		rows := t.readDistanceRows(prefix, c)
		for i := range w.layers {
			w.layers[i].distances = w.layers[i].distancesOf(rows, c.Heads)
		}
	}
	return w, t.err
}

func (t *tensors) readPositions(c config) matrix {
	positions := matrix{rows: c.Positions, columns: c.Width}
	positions.data = t.read("embeddings.position_embeddings.weight", 0, c.Positions*c.Width)
	// Every token is of the first type, so that type's row is added to the positions once.
	tokenType := t.read("embeddings.token_type_embeddings.weight", 0, c.Width)
	for i := range positions.data {
		positions.data[i] += tokenType[i%c.Width]
	}
	return positions
}

// Means returns, for each sequence of tokens, the mean of the last layer over its tokens. A sequence's result does not
// depend on the others.
func (m *Model) Means(sequences [][]int) ([][]float32, error) {
	w, err := m.weights()
	if err != nil {
		return nil, err
	}
	b := m.buffers.Get().(*buffers)
	defer m.buffers.Put(b)
	if err := m.run(w, sequences, b, func(int) {}); err != nil {
		return nil, err
	}
	means := make([][]float32, len(sequences))
	first := 0
	for i, tokens := range sequences {
		means[i] = meanOfRows(&b.state, first, len(tokens))
		first += len(tokens)
	}
	return means, nil
}

// PairMeans takes sequences that Unigrams.Pair made. For each it returns the mean over the first text's tokens, and then
// that over the second's, both averaged over the last few layers.
func (m *Model) PairMeans(sequences [][]int) ([][]float32, error) {
	// The very last layer alone has lost much that its own task does not need.
	const lastLayers = 3
	w, err := m.weights()
	if err != nil {
		return nil, err
	}
	b := m.buffers.Get().(*buffers)
	defer m.buffers.Put(b)
	all := make([][]float32, len(sequences))
	for i, tokens := range sequences {
		all[i] = make([]float32, 2*m.config.Width)
		split := slices.Index(tokens, endToken) + 1
		addLayer := func(layersLeft int) {
			if layersLeft >= lastLayers {
				return
			}
			for j, x := range slices.Concat(meanOfRows(&b.state, 0, split), meanOfRows(&b.state, split, len(tokens)-split)) {
				all[i][j] += x / lastLayers
			}
		}
		if err := m.run(w, [][]int{tokens}, b, addLayer); err != nil {
			return nil, err
		}
	}
	return all, nil
}

//go:norace
func meanOfRows(m *matrix, first, count int) []float32 {
	mean := make([]float32, m.columns)
	for r := range count {
		for i, x := range m.row(first + r) {
			mean[i] += x / float32(count)
		}
	}
	return mean
}

// run leaves each layer in b.state in turn, and calls afterLayer. The sequences' tokens are its rows, one after another
// with no padding.
func (m *Model) run(w *weights, sequences [][]int, b *buffers, afterLayer func(layersLeft int)) error {
	if err := m.lookUp(w, sequences, b); err != nil {
		return err
	}
	for i := range w.layers {
		l := &w.layers[i]
		l.query.apply(&b.state, &b.query)
		l.key.apply(&b.state, &b.key)
		l.value.apply(&b.state, &b.value)
		b.attended.resize(b.state.rows, b.state.columns)
		first := 0
		for _, tokens := range sequences {
			m.attend(l, b, first, len(tokens))
			first += len(tokens)
		}
		l.attended.apply(&b.attended, &b.change)
		l.attendedNorm.addAndApply(&b.state, &b.change)

		l.widen.apply(&b.state, &b.inner)
		gelu(b.inner.data[:b.inner.rows*b.inner.columns])
		l.narrow.apply(&b.inner, &b.change)
		l.outputNorm.addAndApply(&b.state, &b.change)
		afterLayer(len(w.layers) - 1 - i)
	}
	return nil
}

// lookUp sets each row of b.state from its token and its position.
func (m *Model) lookUp(w *weights, sequences [][]int, b *buffers) error {
	t, width := m.tensors, m.config.Width
	prefix := m.config.names().prefix
	rows := 0
	for _, tokens := range sequences {
		rows += len(tokens)
	}
	b.state.resize(rows, width)
	b.change.resize(rows, width)
	row := 0
	for _, tokens := range sequences {
		for position, token := range tokens {
			copy(b.state.row(row), t.read(prefix+"embeddings.word_embeddings.weight", token*width, width))
			copy(b.change.row(row), w.positions.row(position))
			row++
		}
	}
	w.inputNorm.addAndApply(&b.state, &b.change)
	return t.err
}

// attend fills one sequence's rows of b.attended.
func (m *Model) attend(l *layer, b *buffers, first, count int) {
	width := m.config.Width
	size := width / m.config.Heads
	termsOfScore := 1
	if l.distances != nil {
		termsOfScore = 3
	}
	scale := float32(1 / math.Sqrt(float64(termsOfScore*size)))
	for column := 0; column < width; column += size {
		start := first*width + column
		b.keys.pack(b.key.data[start:], size, 1, count, width)
		b.keys.applyTo(b.query.data[start:], count, width, &b.scores)
		if l.distances != nil {
			l.distances[column/size].addTo(b, start, count)
		}
		for r := range count {
			softmax(b.scores.row(r)[:count], scale)
		}
		b.values.pack(b.value.data[start:], count, width, size, 1)
		b.values.apply(&b.scores, &b.head)
		for r := range count {
			copy(b.attended.row(first + r)[column:column+size], b.head.row(r))
		}
	}
}
