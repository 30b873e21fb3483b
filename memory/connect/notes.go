package connect

import (
	"context"

	"github.com/go-json-experiment/json"
)

// Note adds to Notes.
func (b *Batch) Note(key, value string) {
	if b.Notes == nil {
		b.Notes = map[string]string{}
	}
	b.Notes[key] = value
}

// Recall reads what Keep stored under the key, and leaves into alone if there is nothing.
func (s *Session) Recall(ctx context.Context, key string, into any) error {
	noted, err := s.Note(ctx, key)
	if err != nil || noted == "" {
		return err
	}
	return Decode([]byte(noted), into)
}

// Keep notes a value with the batch.
func (b *Batch) Keep(key string, value any) error {
	encoded, err := json.Marshal(value, json.Deterministic(true))
	b.Note(key, string(encoded))
	return err
}
