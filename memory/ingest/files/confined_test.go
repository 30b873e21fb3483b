package files

import (
	"context"
	"errors"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"stale/memory/ingest/confine"
)

func TestMain(m *testing.M) {
	if confine.IsChild() {
		Confine()
	}
	os.Exit(m.Run())
}

type listener struct{ err error }

func (l listener) Transcribe(_ context.Context, extension string, data []byte) (string, error) {
	return "I heard " + string(data[:3]) + " in " + extension, l.err
}

func TestAChildGivesWhatIsReadInPlace(t *testing.T) {
	book := excelize.NewFile()
	require.NoError(t, book.SetSheetRow("Sheet1", "A1", &[]string{"Product", "", "Price"}))
	require.NoError(t, book.SetSheetRow("Sheet1", "A2", &[]string{"Widget", "", "12"}))
	workbook, err := book.WriteToBuffer()
	require.NoError(t, err)
	const recording = "ID3\x03\x00\x00\x00\x00\x00\x00sound"
	const mail = "From: Ana <ana@example.com>\nDate: Mon, 2 Mar 2026 09:00:00 +0530\nSubject: Prices\nMIME-Version: 1.0\n" +
		"Content-Type: multipart/mixed; boundary=b\n\n--b\n\nSee the list.\n--b\nContent-Type: text/csv\n" +
		"Content-Disposition: attachment; filename=list.csv\n\na,b\n--b--\n"
	outage := errors.New("the model is down")
	for _, c := range []struct {
		reader     Reader
		name, data string
	}{
		{Reader{}, "a.eml", mail},
		{Reader{}, "a.xlsx", workbook.String()},
		{Reader{}, "cut.xlsx", workbook.String()[:200]},
		{Reader{}, "a.mp3", recording},
		{Reader{Transcriber: listener{}}, "a.mp3", recording},
		{Reader{Transcriber: listener{outage}}, "a.mp3", recording},
	} {
		want, wantErr := c.reader.Read(t.Context(), c.name, []byte(c.data))
		got, err := c.reader.inChild(t.Context(), order{Name: c.name}, []byte(c.data))
		assert.Equal(t, wantErr, err, c.name)
		assert.Equal(t, want, got.Document, c.name)
	}
	want, err := Sheets(t.Context(), workbook.Bytes())
	require.NoError(t, err)
	got, err := Reader{}.inChild(t.Context(), order{Workbook: true}, workbook.Bytes())
	require.NoError(t, err)
	assert.Equal(t, want, got.Sheets)
}
