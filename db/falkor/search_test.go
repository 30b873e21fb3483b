package falkor

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzSearchTermsAreNeverSyntax(f *testing.F) {
	for _, seed := range []string{"word", "words", "9000", "東京", "b0", "x70", "a|b", "-a *", `@terms:"x"`, "\xff\x00", ""} {
		f.Add(seed, "word")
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
		require.Equal(t, first == "word" && second == "word", len(found) == 1, "only its own word finds the node")
	})
}
