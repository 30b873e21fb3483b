package graph

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAVerdictCountsAReviewItemOnce(t *testing.T) {
	const first, second, third, unrelated, action Seq = 1, 2, 3, 4, 5
	v := New()
	extend := func(r Records) { require.NoError(t, v.Extend(r, v.revision+1, v.totals.Plus(r))) }
	start := Records{Sources: []Source{{Stamp: Stamp{1, 1}, Seq: 1, ID: "team", Trusted: true}}}
	for s := first; s <= action; s++ {
		start.Versions = append(
			start.Versions,
			Version{Stamp: Stamp{1, 1}, Seq: s, ID: fmt.Sprint(s), Number: 1, Kind: Fact, From: 1, By: []SourceSeq{1}},
		)
	}
	last := &start.Versions[action-1]
	last.Kind, last.From, last.Parents, last.CallDigests = Action, 0, []Seq{first, second, third}, CallDigests{TextKey: 1}
	extend(start)

	counts := []int{0}
	for _, step := range []struct {
		kind  MarkKind
		item  string
		facts []Seq
		want  int
	}{
		{Disputed, "a", []Seq{first, second}, 1},
		{Filed, "b", []Seq{unrelated, third}, 2},
		{Filed, "c", []Seq{third, unrelated, second, first}, 3},
		{Filed, "d", []Seq{first}, 4},
		{Settled, "a", []Seq{first, second}, 3},
		{Closed, "c", []Seq{third, unrelated, second, first}, 2},
		{Closed, "d", []Seq{first}, 1},
		{Disputed, "a", []Seq{first, second}, 2},
	} {
		var r Records
		for i, fact := range step.facts {
			r.Marks = append(
				r.Marks,
				Mark{
					Stamp:   Stamp{v.revision + 1, 1},
					Seq:     v.totals.Marks + MarkSeq(i+1),
					Kind:    step.kind,
					Version: fact,
					Item:    step.item,
					By:      1,
				},
			)
		}
		extend(r)
		counts = append(counts, step.want)
	}
	for i, want := range counts {
		require.Equal(t, want, v.At(int64(i+1)).Firewall(1).Verdict(action).Waiting, "at revision %d", i+1)
	}
}
