package search

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"stale/memory"
	"stale/memory/background"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/ledger"
	"stale/memory/lists"
	"stale/memory/meaning"
	"stale/memory/search/index"
)

const (
	// batchSize is how many versions of one workspace are embedded before the next has its turn.
	batchSize = 32
	// embeddedPerSecond is about what one core manages.
	embeddedPerSecond = 100
	// loggedEvery is how many versions lie between the log's lines on a long backlog.
	loggedEvery = 10000
)

// Jobs gives new versions their vectors, and any older ones that lack them.
func (s *Service) Jobs() []background.Job {
	if s.models == nil {
		return nil
	}
	seen := writeRates{}
	embed := func(ctx context.Context) error { return s.embedBacklog(ctx, seen) }
	return []background.Job{background.Poll("embed_versions", time.Second, 1, embed)}
}

// writeRates holds how many versions each workspace with a backlog had when it was last looked at.
type writeRates map[string]sighting

type sighting struct {
	versions graph.Seq
	at       time.Time
}

// outruns notes a backlog, and reports whether it has grown faster since the last look than it can be embedded.
func (r writeRates) outruns(backlog Backlog) bool {
	last, known := r[backlog.Workspace]
	r[backlog.Workspace] = sighting{backlog.Versions, time.Now()}
	grown := backlog.Versions - last.versions
	return known && grown > batchSize && float64(grown) > embeddedPerSecond*time.Since(last.at).Seconds()
}

// EmbedBacklog goes round the workspaces until no version waits. It leaves one that is being written faster than it
// can be embedded, since the writers have more need of the processor.
func (s *Service) EmbedBacklog(ctx context.Context) error { return s.embedBacklog(ctx, writeRates{}) }

func (s *Service) embedBacklog(ctx context.Context, seen writeRates) error {
	if s.models == nil {
		return nil
	}
	var failures error
	left := map[string]bool{}
	for more := true; more; {
		backlogs, err := s.store.Backlogs(ctx)
		if err != nil {
			return errors.Join(failures, err)
		}
		more = false
		for _, backlog := range backlogs {
			if left[backlog.Workspace] || seen.outruns(backlog) {
				left[backlog.Workspace] = true
				continue
			}
			done, err := s.embedBatch(ctx, backlog)
			failures = errors.Join(failures, err)
			left[backlog.Workspace] = err != nil
			more = more || done > 0 && err == nil
		}
	}
	return failures
}

func (s *Service) embedBatch(ctx context.Context, backlog Backlog) (int, error) {
	return s.store.ExtendEmbeddings(ctx, backlog.Workspace, func(after graph.Seq) ([]Embedding, error) {
		embeddings, texts, err := s.textsAfter(ctx, backlog.Workspace, after)
		if err != nil {
			return nil, err
		}
		vectors, err := s.embedLegible(ctx, texts)
		if err != nil {
			return nil, err
		}
		for i, vector := range vectors {
			if vector != nil {
				embeddings[i] = NewEmbedding(embeddings[i].Version, vector)
			}
		}
		if after%loggedEvery < batchSize && backlog.Versions-after > loggedEvery {
			s.engine.Log().InfoContext(ctx, "preparing search by meaning",
				"workspace", backlog.Workspace, "done", after, "versions", backlog.Versions)
		}
		return embeddings, nil
	})
}

// embedLegible returns a vector for each text, and nil for one that the model cannot read.
func (s *Service) embedLegible(ctx context.Context, texts []string) ([]meaning.Vector, error) {
	var places []int
	for i, text := range texts {
		if meaning.IsLegible(text) {
			places = append(places, i)
		}
	}
	computed, err := s.models.Embed(ctx, lists.Map(places, func(place int) string { return texts[place] }))
	if err != nil {
		return nil, err
	}
	vectors := make([]meaning.Vector, len(texts))
	for i, place := range places {
		vectors[place] = computed[i]
	}
	return vectors, nil
}

// textsAfter returns the next batch of versions, and the text to embed for each. A text that is not to be found by its
// meaning is empty.
func (s *Service) textsAfter(
	ctx context.Context, workspace string, after graph.Seq,
) (embeddings []Embedding, texts []string, err error) {
	searchable := graph.Select(func(graph.Class) bool { return true })
	err = s.engine.ReadThen(ctx, memory.Caller{WorkspaceID: workspace}, func(v *engine.View) error {
		versions := ledger.Span(after, max(after, min(after+batchSize, v.Totals().Versions)))
		embeddings = make([]Embedding, len(versions))
		texts = make([]string, len(versions))
		for i, version := range versions {
			embeddings[i].Version = version
			if !v.Selected(searchable, version) {
				continue
			}
			v.WithNodeText(version, func(text memory.NodeText) { texts[i] = text.Content })
		}
		return nil
	}, nil)
	return embeddings, texts, err
}

func NewEmbedding(version graph.Seq, vector meaning.Vector) Embedding {
	return Embedding{Version: version, Signs: index.SignsOf(vector).Bytes(), Vector: pack(vector)}
}

// pack keeps a vector's direction in one byte for each number.
func pack(vector meaning.Vector) []byte {
	scale := math.MaxInt8 / max(slices.Max(vector), -slices.Min(vector))
	stored := make([]byte, len(vector))
	for i, x := range vector {
		stored[i] = byte(int8(math.Round(float64(x * scale))))
	}
	return stored
}

// unpack returns nil for a version that has no vector.
func unpack(stored []byte) meaning.Vector {
	if len(stored) != meaning.Dimensions {
		return nil
	}
	vector := make(meaning.Vector, len(stored))
	for i, x := range stored {
		vector[i] = float32(int8(x))
	}
	return vector.Normalize()
}
