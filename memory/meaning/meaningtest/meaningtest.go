// Package meaningtest gives tests the real local models.
package meaningtest

import (
	"context"
	"os"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"stale/memory/meaning"
)

var shared = sync.OnceValues(func() (*meaning.Models, error) {
	return meaning.Download(context.Background(), os.Stderr)
})

// Models returns the one copy that a test process shares. They are downloaded once, into the cache that the server uses.
func Models(t testing.TB) *meaning.Models {
	t.Helper()
	models, err := shared()
	require.NoError(t, err)
	return models
}
