package meaning

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOnlyThePinnedFilesAreKept(t *testing.T) {
	replies := make(chan string, 2)
	replies <- "other weights"
	replies <- "weights"
	close(replies)
	hub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "/maker/small/resolve/abc/model.safetensors", r.URL.Path)
		_, _ = io.WriteString(w, <-replies)
	}))
	t.Cleanup(hub.Close)
	digest := fmt.Sprintf("%x", sha256.Sum256([]byte("weights")))
	model := published{"maker/small", "abc", map[string]string{"model.safetensors": digest}}
	folder := filepath.Join(t.TempDir(), "small")

	require.ErrorContains(t, model.download(t.Context(), hub.URL, folder, io.Discard), "not the pinned")
	require.NoDirExists(t, folder)
	// A second download would get an empty reply, and fail.
	for range 2 {
		require.NoError(t, model.download(t.Context(), hub.URL, folder, io.Discard))
	}
	kept, err := os.ReadFile(filepath.Join(folder, "model.safetensors"))
	require.NoError(t, err)
	assert.Equal(t, "weights", string(kept))
}

func TestADamagedModelIsRefusedWhenItIsOpened(t *testing.T) {
	const header = `{"a":{"dtype":"F32","data_offsets":[0,8]}}`
	for weights, says := range map[string]string{
		"": "not a safetensors file",
		"version https://git-lfs.github.com/spec/v1":                    "not a safetensors file",
		string([]byte{byte(len(header)), 0, 0, 0, 0, 0, 0, 0}) + header: "cut short",
	} {
		folder := filepath.Join(t.TempDir(), EmbeddingModel)
		require.NoError(t, os.Mkdir(folder, 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(folder, "config.json"), []byte("{}"), 0o600))
		require.NoError(t, os.WriteFile(filepath.Join(folder, "model.safetensors"), []byte(weights), 0o600))
		_, err := Open(filepath.Dir(folder))
		require.ErrorContains(t, err, says)
	}
}
