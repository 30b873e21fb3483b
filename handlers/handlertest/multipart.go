package handlertest

import (
	"bytes"
	"io"
	"mime/multipart"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Multipart encodes pairs of a name and a value. A name with an extension is a file, in the field named by the rest.
func Multipart(t testing.TB, pairs ...string) (contentType, body string) {
	t.Helper()
	var encoded bytes.Buffer
	form := multipart.NewWriter(&encoded)
	for i := 0; i < len(pairs); i += 2 {
		var part io.Writer
		var err error
		if field, _, isFile := strings.Cut(pairs[i], "."); isFile {
			part, err = form.CreateFormFile(field, pairs[i])
		} else {
			part, err = form.CreateFormField(field)
		}
		require.NoError(t, err)
		_, err = io.WriteString(part, pairs[i+1])
		require.NoError(t, err)
	}
	require.NoError(t, form.Close())
	return form.FormDataContentType(), encoded.String()
}

// Upload posts what Multipart encodes.
func (c *Client) Upload(path string, pairs ...string) Response {
	c.t.Helper()
	contentType, body := Multipart(c.t, pairs...)
	return c.Do(http.MethodPost, path, contentType, strings.NewReader(body))
}
