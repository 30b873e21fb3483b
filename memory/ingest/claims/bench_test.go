package claims_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"stale/memory/ingest/claims"
)

func BenchmarkShortMessageAgainst50Facts(b *testing.B) {
	shapes := []string{
		"Customer%d's renewal price is $9,000 per year.",
		"Invoice INV-%d is due on 15 January 2027.",
		"The owner of service%d is Priya Shah.",
	}
	facts := []claims.Fact{{ID: "acme", Content: "Acme's renewal price is $9,000 per year."}}
	for i := range 49 {
		facts = append(facts, claims.Fact{ID: fmt.Sprint(i), Content: fmt.Sprintf(shapes[i%len(shapes)], i)})
	}
	message := claims.Message{Text: "Heads up, Acme's renewal price is now $12k per year.", SentAt: wednesday}
	var match claims.Match
	b.ReportAllocs()
	for b.Loop() {
		claim := claims.Extract(message)[0]
		claims.Queries(claim)
		match = claims.Reconcile(claim, facts)
	}
	require.Equal(b, claims.Match{Relation: claims.Supersede, Facts: []string{"acme"}}, match)
}

// BenchmarkLongMessage shows linear time: each shape should have the same MB/s at both sizes.
func BenchmarkLongMessage(b *testing.B) {
	for _, shape := range []struct{ name, unit string }{
		{"prose", "The renewal price for Acme is $9,000, and it is due tomorrow. "},
		{"no stops", "price is 9 and "},
		{"one word", "a"},
		{"digits", "1 "},
		{"initials", "A. "},
		{"stops", "."},
		{"hyphens", "a-"},
		{"blank lines", "\n"},
		{"short lines", "Thanks,\nTo: x\n"},
		{"wrapped lines", "the price of the\n"},
		{"quotes", "On 1 May 2027 Dana wrote:\n> x\n"},
		{"unspaced", "价格"},
	} {
		for _, size := range []int{1 << 17, 1 << 20} {
			message := claims.Message{Text: strings.Repeat(shape.unit, size/len(shape.unit)), SentAt: wednesday}
			b.Run(fmt.Sprintf("%s/%dKB", shape.name, size>>10), func(b *testing.B) {
				b.SetBytes(int64(size))
				for b.Loop() {
					claims.Extract(message)
				}
			})
		}
	}
}
