package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/memory/ingest/claims"
	"stale/memory/ingest/files"
)

func readersFor(t *testing.T, args ...string) (claims.Reader, files.Reader, error) {
	var flags ModelFlags
	_, err := kong.Must(&flags, kong.DefaultEnvars("STALE")).Parse(args)
	require.NoError(t, err)
	return flags.Readers()
}

func TestNoModelIsUsedByDefault(t *testing.T) {
	text, documents, err := readersFor(t)
	require.NoError(t, err)
	assert.Equal(t, claims.Rules{}, text)
	assert.Equal(t, files.Reader{Languages: "eng"}, documents)
}

func TestHalfAModelConfigurationIsRefused(t *testing.T) {
	for flag, says := range map[string]string{
		"--model=small": "give a key", "--model-key=secret": "no model", "--transcription-key=secret": "no server", "--transcription-url=secret": "address",
	} {
		_, _, err := readersFor(t, flag)
		require.ErrorContains(t, err, says)
		assert.NotContains(t, err.Error(), "secret")
	}
}

func TestEachServerGetsOnlyItsOwnKey(t *testing.T) {
	serverFor := func(authorization, reply string) string {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			assert.Equal(t, authorization, r.Header.Get("Authorization"))
			_, _ = io.WriteString(w, reply)
		}))
		t.Cleanup(server.Close)
		return server.URL
	}
	t.Setenv("STALE_MODEL_KEY", "secret")
	t.Setenv("STALE_MODEL_URL", serverFor("Bearer secret", `{"choices":[{"message":{"content":"{\"claims\":[]}"}}]}`))
	t.Setenv("STALE_TRANSCRIPTION_URL", serverFor("", `{"text":"The fee is $5."}`))
	text, documents, err := readersFor(t, "--model=small")
	require.NoError(t, err)

	document, err := documents.Read(t.Context(), "note.m4a", []byte("sound"))
	require.NoError(t, err)
	assert.Equal(t, "The fee is $5.", document.Text)
	found, err := text.Extract(t.Context(), claims.Message{Text: document.Text})
	require.NoError(t, err)
	assert.Empty(t, found, "the rules would have found one")
}

func TestWithoutLocalModelsStaleRunsOnWordsAndSaysSo(t *testing.T) {
	hub := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(hub.Close)
	t.Setenv("HF_ENDPOINT", hub.URL)
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	for given, says := range map[string]string{"none": "words alone", "": "words alone.*404"} {
		var notes strings.Builder
		models, err := ModelFlags{LocalModels: given}.openLocal(t.Context(), console{Err: &notes})
		require.NoError(t, err)
		assert.Nil(t, models)
		assert.Regexp(t, says, notes.String())
	}
	_, err := ModelFlags{LocalModels: t.TempDir()}.openLocal(t.Context(), console{})
	require.ErrorContains(t, err, "config.json")
}
