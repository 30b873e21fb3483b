package connect

import (
	"context"

	"github.com/go-json-experiment/json"
)

// SetNote keeps a value for later runs. It is stored with the batch.
func (b *Batch) SetNote(key, value string) {
	if b.Notes == nil {
		b.Notes = map[string]string{}
	}
	b.Notes[key] = value
}

// ReadJSONNote reads what SetJSONNote stored under the key, and leaves into alone if there is nothing.
func (s *Session) ReadJSONNote(ctx context.Context, key string, into any) error {
	noted, err := s.ReadNote(ctx, key)
	if err != nil || noted == "" {
		return err
	}
	return Decode([]byte(noted), into)
}

// SetJSONNote is SetNote for a value that is stored as JSON.
func (b *Batch) SetJSONNote(key string, value any) error {
	encoded, err := json.Marshal(value, json.Deterministic(true))
	b.SetNote(key, string(encoded))
	return err
}
