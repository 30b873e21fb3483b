package index

import (
	"cmp"
	"math"
	"slices"

	"stale/memory/graph"
	"stale/memory/internal/fulltext"
	"stale/memory/lists"
)

const (
	// wordsWeight is what holding every word of the query is worth, where the very same meaning is worth 1.
	wordsWeight = 0.75
	// exactWeight is more than words and meaning can add up to.
	exactWeight = 4
	// lengthWeight is how far a long text is marked down, as in BM25.
	lengthWeight = 0.22
	// leastEstimate is the estimated similarity below which a version with none of the words is passed over.
	leastEstimate = 0.12
)

// Hit is a version that may answer a query.
type Hit struct {
	Seq graph.Seq
	// Exact counts the query's amounts and codes that it holds.
	Exact uint8
	// Words is the share of the query's words that it holds, each weighed by its rarity.
	Words float32
	// Similarity is the cosine of its meaning and the query's, as far as that is known.
	Similarity float32
}

func (h Hit) Score() float32 {
	return exactWeight*float32(h.Exact) + wordsWeight*h.Words + h.Similarity
}

// ByWords reports whether the version shares anything with the query as it is written.
func (h Hit) ByWords() bool { return h.Words > 0 || h.Exact > 0 }

// BestFirst orders hits by score, and then newest first.
func BestFirst(a, b Hit) int {
	return cmp.Or(cmp.Compare(b.Score(), a.Score()), cmp.Compare(b.Seq, a.Seq))
}

// Fate says what a search does with a version.
type Fate int

const (
	Skipped Fate = iota
	Shown
	// Hidden versions are ranked apart, so that they can be counted and cannot crowd out the rest.
	Hidden
)

// Request is a search of the index.
type Request struct {
	fulltext.Query

	// Signs is zero for a search by words alone.
	Signs Signs
	// FateOf is asked only about versions that score well enough to be kept.
	FateOf func(graph.Seq) Fate
	// Limit is how many of each fate are kept.
	Limit int
}

// Rank looks at every version, and returns the best of those that are shown and of those that are hidden.
func (x *Index) Rank(request Request) (shown, hidden []Hit) {
	size := min(x.versions, segmentSize)
	r := ranker{Request: request, words: make([]float32, size), exact: make([]uint8, size)}
	r.keys = lists.Map(request.Terms, keyOf)
	r.weights = x.weightsOf(r.keys)
	average := float32(x.terms) / float32(max(x.texts, 1))
	for length := range r.byLength {
		r.byLength[length] = 1 / (1 - lengthWeight + lengthWeight*float32(length)/max(average, 1))
	}
	for i, s := range slices.Backward(x.segments) {
		r.matchTerms(s)
		r.scan(s, graph.Seq(i*segmentSize+1))
	}
	return r.best(r.shown), r.best(r.hidden)
}

// weightsOf returns each term's inverse document frequency, scaled so that they add up to 1.
func (x *Index) weightsOf(keys []termKey) []float32 {
	weights := make([]float32, len(keys))
	var sum float32
	for i, key := range keys {
		var holders float64
		for _, s := range x.segments {
			holders += float64(len(s.placesOf(key)))
		}
		weights[i] = float32(math.Log(1 + (float64(x.texts)-holders+0.5)/(holders+0.5)))
		sum += weights[i]
	}
	for i := range weights {
		weights[i] /= sum
	}
	return weights
}

// ranker holds the state of one search. words and exact are for the segment that is being scanned.
type ranker struct {
	Request

	keys     []termKey
	weights  []float32
	byLength [math.MaxUint8 + 1]float32

	words []float32
	exact []uint8

	shown, hidden []Hit
	// floor is a score that Limit of the shown have reached, and hiddenFloor one that as many of the hidden have.
	floor, hiddenFloor float32
}

func (r *ranker) matchTerms(s *segment) {
	clear(r.words)
	clear(r.exact)
	for i, key := range r.keys {
		for _, place := range s.placesOf(key) {
			r.words[place] += r.weights[i]
		}
	}
	for _, terms := range r.Exact {
		for place := range s.placesOfAll(terms) {
			r.exact[place]++
		}
	}
}

// scan goes from the newest version to the oldest, so that the newer of two equals is kept.
func (r *ranker) scan(s *segment, first graph.Seq) {
	signed := s.signed
	if r.Signs == (Signs{}) {
		signed = nil
	}
	for place := len(s.lengths) - 1; place >= 0; place-- {
		hasSigns := len(signed) > 0 && int(signed[len(signed)-1]) == place
		if !hasSigns && r.words[place] == 0 && r.exact[place] == 0 {
			continue
		}
		hit := Hit{Seq: first + graph.Seq(place), Exact: r.exact[place]}
		hit.Words = r.words[place] * r.byLength[s.lengths[place]]
		if hasSigns {
			signed = signed[:len(signed)-1]
			hit.Similarity = similarityAt[r.Signs.distance(&s.signs[len(signed)])]
		} else {
			// A version that waits for its vector is taken to be about as near as its words are.
			hit.Similarity = 0.75 * hit.Words
		}
		if hit.Score() > r.floor {
			r.keep(hit)
		}
	}
}

func (r *ranker) keep(hit Hit) {
	if r.OnlyExact && hit.Exact == 0 || !hit.ByWords() && hit.Similarity < leastEstimate {
		return
	}
	switch r.FateOf(hit.Seq) {
	case Shown:
		r.shown = append(r.shown, hit)
		if len(r.shown) == 2*r.Limit {
			r.shown = r.best(r.shown)
			r.floor = r.shown[r.Limit-1].Score()
		}
	case Hidden:
		if hit.Score() > r.hiddenFloor {
			r.hidden = append(r.hidden, hit)
		}
		if len(r.hidden) == 2*r.Limit {
			r.hidden = r.best(r.hidden)
			r.hiddenFloor = r.hidden[r.Limit-1].Score()
		}
	case Skipped:
	}
}

func (r *ranker) best(hits []Hit) []Hit {
	slices.SortFunc(hits, BestFirst)
	return lists.First(hits, r.Limit)
}
