package connect_test

import (
	"context"
	"maps"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"stale/memory/connect"
	"stale/memory/connect/connecttest"
)

func TestADeletionReachesAPartThatALateCopyLacked(t *testing.T) {
	t.Parallel()
	ana, sent := connect.Author{ID: "ana", Name: "Ana", Team: true}, time.Date(2026, time.March, 1, 9, 0, 0, 0, time.UTC)
	quote, table := connect.Quotes(ana, "It is $9."), connect.Part{Key: "table", Author: ana, Text: "Seats: 40"}
	for name, lateEdit := range map[string]time.Time{"the original": {}, "an earlier edit": sent.Add(time.Minute)} {
		notes := map[string]string{}
		session := &connect.Session{ReadNote: func(_ context.Context, key string) (string, error) { return notes[key], nil }}
		add := func(edited time.Time, deleted bool, parts ...connect.Part) []string {
			var batch connect.Batch
			whole := connect.Message{ID: "m1", Author: ana, Text: "Terms", SentAt: sent, EditedAt: edited, Deleted: deleted}
			require.NoError(t, batch.AddWithParts(t.Context(), session, whole, parts))
			maps.Copy(notes, batch.Notes)
			return connecttest.Lines(batch.Messages)
		}
		add(sent.Add(time.Hour), false, quote[0], table)
		add(lateEdit, false, quote...)
		require.Equal(
			t, []string{"Ana (team): [deleted]", "Passed on by Ana: [deleted]", "Ana (team): [deleted]"},
			add(sent.Add(2*time.Hour), true), name,
		)
	}
}
