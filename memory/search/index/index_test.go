package index

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"stale/memory/graph"
	"stale/memory/internal/fulltext"
	"stale/memory/lists"
)

func TestTheBestFewAreTheStartOfTheWholeRankingAcrossSegments(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 1))
	anySigns := func() (signs Signs) {
		for i := range signs {
			signs[i] = random.Uint64()
		}
		return signs
	}
	const size = segmentSize + 500
	var x Index
	for s := 1; s <= size; s++ {
		x.AddTerms([]string{fmt.Sprint("a", s%7), fmt.Sprint("b", s%1001), fmt.Sprint("c", s)})
		if s < size-100 {
			x.AddSigns(ReadSigns(anySigns().Bytes()))
		}
	}
	request := Request{Signs: anySigns(), Limit: size, FateOf: func(s graph.Seq) Fate { return Fate(s % 3) }}
	request.Query = fulltext.Query{Terms: []string{"a3", "b5", "absent"}}
	all, _ := x.Rank(request)
	request.Limit = 20
	best, hidden := x.Rank(request)
	require.Equal(t, all[:20], best)
	require.True(t, slices.IsSortedFunc(all, BestFirst))
	for _, hit := range all {
		require.Equal(t, hit.Seq%7 == 3 || hit.Seq%1001 == 5, hit.ByWords())
		require.EqualValues(t, Shown, hit.Seq%3)
	}
	require.EqualValues(t, Hidden, hidden[0].Seq%3)

	request.FateOf = func(graph.Seq) Fate { return Shown }
	for _, s := range []graph.Seq{1, segmentSize, segmentSize + 1, size} {
		code := []string{fmt.Sprint("c", s), fmt.Sprint("a", s%7)}
		request.Query = fulltext.Query{Exact: [][]string{code}, OnlyExact: true}
		found, _ := x.Rank(request)
		require.Equal(t, []graph.Seq{s}, lists.Map(found, func(hit Hit) graph.Seq { return hit.Seq }))
	}
}
