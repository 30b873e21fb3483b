package files_test

import (
	"archive/zip"
	"bytes"
	"context"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"stale/memory"
	"stale/memory/ingest/files"
)

func TestEncodingsAndLineEndsGiveTheSameText(t *testing.T) {
	// The first letter outside ASCII comes after the bytes that a browser judges by.
	want := strings.Repeat("The order has shipped.\n", 60) + "Café Müller pays €12."
	encodings := []encoding.Encoding{
		unicode.UTF8, unicode.UTF8BOM, charmap.Windows1252,
		unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	}
	for _, saved := range encodings {
		for _, end := range []string{"\n", "\r\n", "\r"} {
			data, err := saved.NewEncoder().String(strings.ReplaceAll(want+"\n", "\n", end))
			require.NoError(t, err)
			assert.Equal(t, want, read(t, "NOTE.TXT", data), "%v, %q", saved, end)
		}
	}
}

func TestContentDecidesTheKind(t *testing.T) {
	assert.Equal(t, "Paid.", read(t, "download", "<html><p>Paid.<script>x()</script>"))
	assert.Equal(t, "Paid.", read(t, "letter.pdf", wordFile(t, paragraph("Paid."))))
	assert.Equal(t, "BMW pays $5.", read(t, "note.txt", "BMW pays $5."))
	assert.Equal(t, "The build is green.", read(t, "build.log", "The build is \x1b[32mgreen\x1b[0m."))
}

func TestRefusalsNameTheCause(t *testing.T) {
	for _, c := range []struct{ name, data, cause string }{
		{"a.txt", "", "empty"},
		{"a.txt", " \n\n", "No text"},
		{"a.txt", "p\x00a\x00i\x00d", "Save it as UTF-8"},
		{"a.exe", "MZ\x90\x00\x03", "cannot read this kind"},
		{"a.zip", string(zipped(t, map[string]string{"a.txt": "x"})), "cannot read this kind"},
		{"a.xlsx", "\xd0\xcf\x11\xe0\xa1\xb1", "password, or is in an old Office format"},
		{"a.pdf", "Sign in to continue", "as a PDF"},
		{"a.docx", "PK\x03\x04cut", "as a Word document"},
		{"a.png", "\x89PNG\r\n\x1a\n\x00", "as a picture"},
		{"a.eml", "Just some words.", "as mail"},
		{"a.html", strings.Repeat("<div>", 600), "512 deep"},
		{"a.md", "Fine.\n\n" + strings.Repeat(">", 100), "line 3"},
		{"a.md", strings.Repeat("[a](", 10_001), "too many marks"},
	} {
		t.Run(c.cause, func(t *testing.T) { assertRefused(t, c.name, c.data, memory.Invalid, c.cause) })
	}
}

func TestLimitsRefuseAndNeverCut(t *testing.T) {
	var reopened string
	for i := range 400 {
		reopened += "<b id=" + strconv.Itoa(i) + ">"
	}
	assert.Len(t, read(t, "a.txt", strings.Repeat("x", files.MaxText)), files.MaxText)
	assertRefused(t, "a.txt", strings.Repeat("x", files.MaxText+1), memory.TooLarge, "1 MB of text")
	assertRefused(t, "a.txt", make([]byte, files.MaxFile+1), memory.TooLarge, "100 MB")
	assertRefused(t, "a.csv", strings.Repeat(",", 2_000_001), memory.TooLarge, "2,000,000 cells")
	assertRefused(t, "a.csv", strings.Repeat("a,", 1001), memory.TooLarge, "1,000 columns")
	assertRefused(t, "a.html", "<p>"+reopened+strings.Repeat("<p>x", 10_000), memory.TooLarge, "1,000,000 tags")
	// Each sentence repeats the row's name, so a small table can come to a large text.
	assertRefused(
		t, "a.csv", "Name"+strings.Repeat(",Price", 400)+"\n"+strings.Repeat("n", 3000)+strings.Repeat(",1", 400),
		memory.TooLarge, "1 MB of text",
	)

	var bomb bytes.Buffer
	archive := zip.NewWriter(&bomb)
	_, err := archive.CreateRaw(
		&zip.FileHeader{Name: "word/document.xml", Method: zip.Deflate, UncompressedSize64: 1 << 40},
	)
	require.NoError(t, err)
	require.NoError(t, archive.Close())
	assertRefused(t, "a.docx", bomb.Bytes(), memory.TooLarge, "expands")
	assertRefused(t, "a.docx", "PK\x03\x04"+strings.Repeat("PK\x01\x02", 250_001), memory.TooLarge, "250,000 files")
	assertRefused(
		t, "a.docx", zipped(t, map[string]string{"word/document.xml": strings.Repeat("<", 2_000_002)}),
		memory.TooLarge, "2,000,000 elements",
	)
	assertRefused(
		t, "a.xlsx",
		zipped(t, map[string]string{"xl/workbook.xml": "", "xl/worksheets/a.xml": "<c" + strings.Repeat(` a=""`, 100_001)}),
		memory.TooLarge, "100,000 attributes",
	)
	assertRefused(t, "a.docx", zipped(t, map[string]string{
		"_rels/.rels":      `<r><r Type="/officeDocument" Target="word/media/a.xml"/></r>`,
		"word/media/a.xml": "<document><body><p><r><t>Not counted as markup</t></r></p></body></document>",
	}), memory.Invalid, "damaged")
}

func TestCancellingIsNotBlamedOnTheFile(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := files.Reader{}.Read(ctx, "a.html", []byte("<p>Paid."))
	require.ErrorIs(t, err, context.Canceled)
}

func samples(t testing.TB) map[string][]byte {
	return map[string][]byte{
		"a.csv": []byte(
			"List\n\nProduct;Price;Due\n;€;\nWidget;\"1.200,50\";25/11/2027\nWidget;3;1/2/2027\n",
		),
		"a.md": []byte(sampleMarkdown),
		"a.html": []byte(
			sampleTable + sampleHidden,
		),
		"a.eml":  []byte(sampleMail),
		"a.docx": wordFile(t, sampleWord),
		"a.xlsx": priceBook(t),
		"a.pptx": presentation(t),
		"a.msg":  outlookFile(),
	}
}

func checkOutcome(t *testing.T, name string, data []byte) {
	document, err := files.Reader{}.Read(t.Context(), name, data)
	if err != nil {
		require.True(t, memory.Invalid.Is(err) || memory.TooLarge.Is(err), "%s: %v", name, err)
		return
	}
	require.True(
		t, utf8.ValidString(document.Text) && !strings.Contains(document.Text, "\x00"), "%s: %q", name, document.Text,
	)
}

func TestDamagedFilesGiveTextOrARefusal(t *testing.T) {
	for name, sample := range samples(t) {
		random := rand.New(rand.NewPCG(1, 2)) //nolint:gosec // Seeded, so that a failure repeats.
		for range 25 {
			data := bytes.Clone(sample)
			data[random.IntN(len(data))] = byte(random.Uint32())
			checkOutcome(t, name, data)
			checkOutcome(t, name, data[:random.IntN(len(data))])
		}
	}
}

func FuzzRead(f *testing.F) {
	seeds := samples(f)
	for name, sample := range seeds {
		f.Add(name, sample)
	}
	f.Fuzz(func(t *testing.T, name string, data []byte) {
		if _, known := seeds[name]; known {
			checkOutcome(t, name, data)
		}
	})
}
