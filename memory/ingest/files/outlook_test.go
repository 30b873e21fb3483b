package files_test

import (
	"encoding/binary"
	"slices"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/memory/ingest/files"
)

func littleEndian(values ...any) (data []byte) {
	for _, value := range values {
		data, _ = binary.Append(data, binary.LittleEndian, value) // Every value here has a fixed size.
	}
	return data
}

func wide(text string) []byte { return littleEndian(utf16.Encode([]rune(text))) }

func padded(data []byte, size int) []byte { return append(data, make([]byte, size-len(data))...) }

// outlookFile builds a compound file whose sectors are a table, a directory, and one for each stream.
func outlookFile() []byte {
	const sector, end, none = 4096, uint32(0xfffffffe), uint32(0xffffffff)
	sent := time.Date(2027, time.January, 4, 9, 0, 0, 0, time.UTC).Unix()
	streams := []struct {
		name string
		data []byte
	}{
		{"__substg1.0_0037001F", wide("Acme renewal")},
		{"__substg1.0_0C1A001F", wide("Zoë")},
		{"__substg1.0_5D01001F", wide("zoe@example.com")},
		{"__substg1.0_1000001F", wide("The fee is €5.\r\n")},
		{"__properties_version1.0", littleEndian([32]byte{}, uint64(0x00390040), (sent+11_644_473_600)*10_000_000)},
	}
	entry := func(name string, kind uint8, next, child, start uint32, size uint64) []byte {
		return slices.Concat(
			padded(
				wide(name),
				64,
			),
			littleEndian(uint16(2*len(name)+2), kind, uint8(1), none, next, child, [36]byte{}, start, size),
		)
	}
	table := littleEndian(uint32(0xfffffffd), end)
	directory := entry("Root Entry", 5, none, 1, end, 0)
	var body []byte
	for i, stream := range streams {
		next := uint32(i + 2)
		if i == len(streams)-1 {
			next = none
		}
		table = append(table, littleEndian(end)...)
		directory = append(directory, entry(stream.name, 2, next, none, uint32(i+2), sector)...)
		body = append(body, padded(stream.data, sector)...)
	}
	header := littleEndian(
		uint64(0xe11ab1a1e011cfd0), [16]byte{}, []uint16{0x3e, 4, 0xfffe, 12, 6, 0, 0, 0},
		[]uint32{1, 1, 1, 0, sector, end, 0, end, 0, 0}, slices.Repeat([]uint32{none}, 108),
	)
	return slices.Concat(padded(header, sector), padded(table, sector), padded(directory, sector), body)
}

func TestAnOutlookMessageReadsAsMail(t *testing.T) {
	document, err := files.Reader{}.Read(t.Context(), "a.msg", outlookFile())
	require.NoError(t, err)
	assert.Equal(t, files.Document{
		Text:   "# Acme renewal\n\nThe fee is €5.",
		Author: "Zoë <zoe@example.com>",
		SentAt: time.Date(2027, time.January, 4, 9, 0, 0, 0, time.UTC),
	}, document)
}
