package static

import (
	"compress/gzip"
	"io"
	"net/http"
	"net/http/httptest"
	"path"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func get(t *testing.T, address, encodings string) *httptest.ResponseRecorder {
	t.Helper()
	request := httptest.NewRequestWithContext(t.Context(), http.MethodGet, address, nil)
	request.Header.Set("Accept-Encoding", encodings)
	response := httptest.NewRecorder()
	Handler().ServeHTTP(response, request)
	return response
}

func TestGzipIsSentOnlyWhenAccepted(t *testing.T) {
	plain := get(t, URL("dist/app.css"), "gzip;q=0, br")
	assert.Empty(t, plain.Header().Get("Content-Encoding"))

	reader, err := gzip.NewReader(get(t, URL("dist/app.css"), "br, gzip").Body)
	require.NoError(t, err)
	unpacked, err := io.ReadAll(reader)
	require.NoError(t, err)
	assert.Equal(t, plain.Body.Bytes(), unpacked)
}

func TestOnlyThisVersionIsCached(t *testing.T) {
	assert.Contains(t, get(t, URL("js/app.js"), "").Header().Get("Cache-Control"), "immutable")
	assert.Equal(t, "no-store", get(t, Prefix+"other/js/app.js", "").Header().Get("Cache-Control"))
	for _, name := range []string{"", "js", "static.go", "../static.go"} {
		assert.Equal(t, http.StatusNotFound, get(t, URL(name), "").Code, name)
	}
}

// A first load may weigh 150 KB, most of which is left for the page itself.
func TestStylesAndScriptStayLight(t *testing.T) {
	total := 0
	for name := range assets {
		response := get(t, URL(name), "gzip")
		assert.NotEmpty(t, response.Header().Get("Content-Type"), name)
		if kind := path.Ext(name); kind == ".css" || kind == ".js" {
			total += response.Body.Len()
		}
	}
	t.Logf("%d bytes compressed", total)
	assert.Less(t, total, 60_000)
}

func TestUnknownIconSaysHowToAddIt(t *testing.T) {
	_, err := Icon("no-such-icon")
	assert.ErrorContains(t, err, "icons.txt")
}
