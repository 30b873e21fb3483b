package fulltext

import (
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
)

func FuzzSearchText(f *testing.F) {
	for _, seed := range []string{"", "$9,000", "a@b.com", "(price", "acme-corp", `@terms:"x"|*`, "Straße İstanbul ǅ", "東京都", "👩\u200d👧", "e\u0301\u0301", "\u0301", "1,234,5678", "\xff\x00", "ﷺ", strings.Repeat("é", 50)} {
		f.Add(seed, "Renewal prices")
	}
	f.Fuzz(func(t *testing.T, query, other string) {
		found := Terms(query)
		require.True(t, slices.IsSorted(found))
		for _, term := range found {
			require.True(
				t, term != "" && utf8.ValidString(term) && utf8.RuneCountInString(term) <= MaxTermRunes, "%q",
				term,
			)
			require.False(
				t,
				strings.ContainsFunc(
					term,
					func(r rune) bool { return unicode.IsSpace(r) || unicode.IsPunct(r) && r <= unicode.MaxASCII },
				),
				"%q", term,
			)
		}
		require.Equal(
			t, len(found) > 0, Finds(query, other+" "+query+"\n"+other),
			"words that are copied from a text find it",
		)
		require.Equal(t, found, Terms(" ("+query+") "), "punctuation is not syntax")
	})
}
