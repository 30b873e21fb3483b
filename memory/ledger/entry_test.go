package ledger

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/graph"
)

func sealedWith(t *testing.T, kind graph.MarkKind) Entry {
	t.Helper()
	drafted := OpenEntry{Event: memory.Event{Revision: 1, Verb: memory.VerbQuarantined}}
	drafted.Records.Marks = []graph.Mark{{Seq: 1, Kind: kind}}
	entry, err := drafted.Seal("w", memory.Head{})
	require.NoError(t, err)
	return entry
}

func TestAnEntryOpensUnlessItsFormatIsNewer(t *testing.T) {
	t.Parallel()
	written := fmt.Sprintf(`"format":%d,`, Format)
	open := func(format string) error {
		entry := sealedWith(t, graph.Quarantined)
		require.Contains(t, string(entry.Body), written)
		entry.Body = bytes.Replace(entry.Body, []byte(written), []byte(format), 1)
		entry.Hash = entry.chainHash("w")
		_, err := entry.Open("w")
		return err
	}

	require.NoError(t, open(written))
	require.NoError(t, open(""), "the first format has no number")
	newer := fmt.Sprintf(`"format":%d,`, Format+1)
	for _, format := range []string{newer, newer + `"versions":"in another shape",`} {
		require.Equal(t, &NewerFormatError{Revision: 1, Format: Format + 1}, open(format))
	}
}

func TestAnEntryWithAnUnknownMarkDoesNotOpen(t *testing.T) {
	t.Parallel()
	entry := sealedWith(t, "frozen")
	_, err := entry.Open("w")
	require.ErrorIs(t, err, graph.ErrUnknownMark)
}
