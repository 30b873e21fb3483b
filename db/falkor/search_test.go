package falkor

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzSearchTermsAreNeverSyntax(f *testing.F) {
	for _, seed := range []string{"word", "+more", "+mores", "9000", "東京", "b0", "x70", "a|b", "-a *", `@terms:"x"`, "\xff\x00", ""} {
		f.Add(seed, "+more")
	}
	store, workspace, at := emptyGraph(f)
	patch := nextVersion(at)
	require.NoError(f, store.Apply(f.Context(), workspace, patch))
	f.Fuzz(func(t *testing.T, first, second string) {
		terms := []string{first, second}
		encoded := encodeTerms(terms, bucketOf(1))
		require.Regexp(t, `^[a-z0-9 ]+$`, encoded)
		require.Equal(t, terms, decodeTerms(encoded))
		found, _, err := store.Search(t.Context(), workspace, patch.To, terms, 1)
		require.NoError(t, err)
		require.Equal(t, first == "+more" && second == "+more", len(found) == 1, "only what it is filed under finds it")
	})
}

func TestASearchThatIsCutShortDoesNotSpillIntoTheNext(t *testing.T) {
	store, workspace, at := emptyGraph(t)
	for _, term := range []string{"+amount", "+amount", "+amount", "+seat"} {
		patch := nextVersion(at)
		patch.Terms = [][]string{{term}}
		require.NoError(t, store.Apply(t.Context(), workspace, patch))
		at = patch.To
	}
	hits, err := store.SearchEach(t.Context(), workspace, at, [][]string{{"+amount"}, {"+seat"}, {"+amount"}, {"+no"}}, 2)
	require.NoError(t, err)
	require.Equal(t, []int{2, 1, 2, 0}, []int{len(hits[0]), len(hits[1]), len(hits[2]), len(hits[3])})
}
