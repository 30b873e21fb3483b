package mcp

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"net/http"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

// reply swaps placeholders for the real answers as the SDK writes its message. The SDK scans whatever it is given
// three times, which for a long answer took five times as long as the rest of the call.
type reply struct {
	http.ResponseWriter

	// The calls of a batch run side by side.
	mu     sync.Mutex
	values []standIn
}

type standIn struct{ mark, value []byte }

// placeholder returns a JSON string that nobody could guess. Write replaces it with value.
func (r *reply) placeholder(value []byte) json.RawMessage {
	r.mu.Lock()
	defer r.mu.Unlock()
	mark := []byte(`"` + rand.Text() + `"`)
	r.values = append(r.values, standIn{mark, value})
	return mark
}

// textPlaceholder returns a string that Write replaces with value, quoted as a JSON string.
func (r *reply) textPlaceholder(value []byte) (string, error) {
	quoted, err := jsontext.AppendQuote(make([]byte, 0, len(value)+len(value)/4), value)
	return string(bytes.Trim(r.placeholder(quoted), `"`)), err
}

// Write takes whole messages, as the SDK sends them.
func (r *reply) Write(message []byte) (int, error) {
	r.mu.Lock()
	filled := message
	for _, s := range r.values {
		filled = bytes.Replace(filled, s.mark, s.value, 1)
	}
	r.mu.Unlock()
	_, err := r.ResponseWriter.Write(filled)
	return len(message), err
}

func (r *reply) Unwrap() http.ResponseWriter { return r.ResponseWriter }
