package files_test

import (
	"archive/zip"
	"bytes"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/ingest/files"
)

func read[T string | []byte](t *testing.T, name string, data T) string {
	t.Helper()
	document, err := files.Reader{}.Read(t.Context(), name, []byte(data))
	require.NoError(t, err)
	return document.Text
}

func assertRefused[T string | []byte](t *testing.T, name string, data T, code memory.Code, cause string) {
	t.Helper()
	_, err := files.Reader{}.Read(t.Context(), name, []byte(data))
	require.ErrorContains(t, err, cause)
	assert.True(t, code.Is(err), "%v is not a %d", err, code)
}

func lines(each ...string) string { return strings.Join(each, "\n") }

func zipped(t testing.TB, parts map[string]string) []byte {
	t.Helper()
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for _, name := range slices.Sorted(maps.Keys(parts)) {
		part, err := archive.Create(name)
		require.NoError(t, err)
		_, err = part.Write([]byte(parts[name]))
		require.NoError(t, err)
	}
	require.NoError(t, archive.Close())
	return file.Bytes()
}
