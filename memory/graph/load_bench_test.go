package graph

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
)

// BenchmarkLoadTickets times what a restart does with the records once it has them.
func BenchmarkLoadTickets(b *testing.B) {
	const tickets = 300000
	var all Records
	for n := range tickets {
		source, fact, action, mark := SourceSeq(n+1), Seq(2*n+1), Seq(2*n+2), MarkSeq(2*n+1)
		id := func(kind string) string { return fmt.Sprintf("%s_%016x", kind, uint64(n)*0x9E3779B97F4A7C15) }
		all.Sources = append(all.Sources, Source{Seq: source, ID: id("source"), Trusted: true})
		all.Versions = append(all.Versions,
			Version{Seq: fact, ID: id("fact"), Number: 1, Kind: Fact, From: source, By: []SourceSeq{1}},
			Version{
				Seq: action, ID: id("action"), Number: 1, Kind: Action, By: []SourceSeq{1}, Parents: []Seq{fact},
				CallDigests: CallDigests{TextKey: int64(n + 1), PayloadKey: int64(n + 1)},
			},
		)
		all.Marks = append(all.Marks, Mark{Seq: mark, Kind: Executed, Version: action, By: 1})
		all.Marks = append(all.Marks, Mark{Seq: mark + 1, Kind: Succeeded, Version: action, By: 1})
	}
	want := Totals{}.Plus(all)
	for b.Loop() {
		_, err := Load(1, want, all.run)
		require.NoError(b, err)
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/tickets, "ns/ticket")
}
