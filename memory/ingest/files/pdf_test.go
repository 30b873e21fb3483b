package files_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/draw"
	"image/png"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"stale/memory"
	"stale/memory/ingest/files"
)

// pdfFile has a page for each stream of drawing operators, and these entries on every page.
func pdfFile(entries string, pages ...string) []byte {
	objects := []string{
		"<</Type/Catalog/Pages 2 0 R>>",
		"",
		"<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
	}
	var kids string
	for _, page := range pages {
		kids += fmt.Sprintf("%d 0 R ", len(objects)+1)
		objects = append(
			objects,
			fmt.Sprintf(
				"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Resources<</Font<</F 3 0 R>>>>/Contents %d 0 R%s>>",
				len(objects)+2, entries,
			),
			fmt.Sprintf("<</Length %d>>\nstream\n%s\nendstream", len(page), page),
		)
	}
	objects[1] = fmt.Sprintf("<</Type/Pages/Count %d/Kids[%s]>>", len(pages), kids)
	file, index := []byte("%PDF-1.4\n"), "0000000000 65535 f \n"
	for i, object := range objects {
		index += fmt.Sprintf("%010d 00000 n \n", len(file))
		file = fmt.Appendf(file, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return fmt.Appendf(
		file, "xref\n0 %d\n%strailer\n<</Size %[1]d/Root 1 0 R>>\nstartxref\n%[3]d\n%%%%EOF\n", len(objects)+1, index,
		len(file),
	)
}

func at(x, y int, text string) string {
	return fmt.Sprintf("BT /F 12 Tf %d %d Td (%s) Tj ET\n", x, y, text)
}

func TestPDFGivesParagraphsAndTables(t *testing.T) {
	page := at(50, 750, "Terms") + at(50, 720, `The renewal price that was agreed with Caf\351 Nord for the year is`) +
		at(50, 706, "$12,000, and it covers all of the offices. Payment is by bank trans-") + at(50, 692, "fer.") +
		at(50, 650, "Product") + at(200, 650, "Unit price") + at(300, 650, "Stock") +
		at(50, 630, "Widget") + at(220, 630, "12.50") + at(300, 630, "1400") +
		at(50, 610, "Gadget") + at(208, 610, "1200.75") + at(314, 610, "75")
	want := "Terms\n\nThe renewal price that was agreed with Café Nord for the year is $12,000, and it covers all of the offices. Payment is by bank transfer.\n\n" + priceList
	assert.Equal(t, want+"\n\nPaid.", read(t, "a.pdf", pdfFile("", page, "", at(50, 750, "Paid."))))
	assert.Equal(t, want, read(t, "turned.pdf", pdfFile("/Rotate 90", "0 0.7 -0.7 0 600 0 cm\n"+page)))
}

func TestPDFTableKeepsItsGroupsAndLeavesItsNote(t *testing.T) {
	lines := []string{
		at(50, 750, "Item"), at(300, 750, "Days"), at(400, 750, "Fee"),
		at(50, 736, "Design"), at(300, 736, "4"), at(400, 736, "900"),
		at(50, 722, "Travel"),
		at(150, 708, "Rail"), at(400, 708, "80"),
		at(150, 694, "Hotel"), at(300, 694, "2"), at(400, 694, "240"),
		at(50, 680, "Total"), at(400, 680, "1220"),
		at(50, 652, "Remark"), at(150, 652, "Both trips were booked by the client"),
	}
	want := "The days of Design is 4.\nThe fee of Design is 900.\nThe fee of Rail (Travel) is 80.\n" +
		"The days of Hotel (Travel) is 2.\nThe fee of Hotel (Travel) is 240.\nThe fee of Total is 1220.\n\n" +
		"Remark Both trips were booked by the client"
	assert.Equal(t, want, read(t, "a.pdf", pdfFile("", strings.Join(lines, ""))))
}

func TestPDFCellThatWrapsAboveABlankOneStaysWhole(t *testing.T) {
	lines := []string{
		at(50, 750, "Customer"), at(130, 750, "Product"), at(300, 750, "Price"),
		at(50, 736, "Northwind"), at(130, 736, "Widget"), at(300, 736, "$5"),
		at(50, 722, "Traders"),
		at(130, 708, "Gadget"), at(300, 708, "$7"),
	}
	want := "The price of Widget (customer Northwind Traders) is $5.\nThe price of Gadget (customer Northwind Traders) is $7."
	assert.Equal(t, want, read(t, "a.pdf", pdfFile("", strings.Join(lines, ""))))
}

func TestPDFColumnsAreReadInTurn(t *testing.T) {
	page := at(50, 750, "The fee for the first year of the") + at(50, 736, "contract is $5 for each seat.") +
		at(320, 750, "The fee for the second year of it") + at(320, 736, "is $6 for each of the seats.")
	assert.Equal(
		t,
		"The fee for the first year of the contract is $5 for each seat.\n\nThe fee for the second year of it is $6 for each of the seats.",
		read(t, "a.pdf", pdfFile("", page)),
	)
}

func TestPDFLetterheadsAndPageBreaks(t *testing.T) {
	first := at(
		50, 750, "Acme Ltd",
	) + at(
		50, 736, "London",
	) + at(
		400, 750, "Invoice: INV-052",
	) + at(
		400, 736, "Due: 2027-02-03",
	) +
		at(
			50, 600, "Subtotal",
		) + at(
		200, 600, "$5",
	) + at(
		50, 586, "Tax",
	) + at(
		200, 586, "$1",
	) + at(
		50, 50, "The fee for the year",
	)
	assert.Equal(
		t,
		"Acme Ltd\n\nLondon\n\nInvoice: INV-052\n\nDue: 2027-02-03\n\nSubtotal is $5.\nTax is $1.\n\nThe fee for the year is $6.",
		read(t, "a.pdf", pdfFile("", first, at(50, 750, "is $6."))),
	)
}

func TestBadPDFsAreRefused(t *testing.T) {
	whole := string(pdfFile("", at(50, 750, "Paid.")))
	assertRefused(t, "a.pdf", whole[:90], memory.Invalid, "damaged")
	assertRefused(t, "a.pdf", strings.Replace(whole, "/Kids[4", "/Kids[2", 1), memory.Invalid, "damaged")
	lock := "/Encrypt<</Filter/Standard/V 1/R 2/P -1/O(" + strings.Repeat(
		"o", 32,
	) + ")/U(" + strings.Repeat(
		"u", 32,
	) + ")>>"
	assertRefused(t, "a.pdf", strings.Replace(whole, "/Root", lock+"/Root", 1), memory.Invalid, "password")
	assertRefused(t, "a.pdf", pdfFile("", make([]string, 1001)...), memory.TooLarge, "1001 pages")
	assertRefused(
		t, "a.pdf", pdfFile("", strings.Split(strings.Repeat("0 0 9 9 re f,", 51), ",")...), memory.TooLarge,
		"51 scanned pages",
	)
}

const photographed = "The renewal price is $12,000 per year."

func photograph(t *testing.T) (picture *image.Gray, file []byte) {
	typeface, err := opentype.Parse(goregular.TTF)
	require.NoError(t, err)
	face, err := opentype.NewFace(typeface, &opentype.FaceOptions{Size: 32, DPI: 72})
	require.NoError(t, err)
	picture = image.NewGray(image.Rect(0, 0, 640, 80))
	draw.Draw(picture, picture.Rect, image.White, image.Point{}, draw.Src)
	(&font.Drawer{Dst: picture, Src: image.Black, Face: face, Dot: fixed.P(20, 50)}).DrawString(photographed)
	var encoded bytes.Buffer
	require.NoError(t, png.Encode(&encoded, picture))
	return picture, encoded.Bytes()
}

func scannedPDF(picture *image.Gray) []byte {
	scan := fmt.Sprintf("q 320 0 0 40 20 10 cm BI /W 640/H 80/BPC 8/CS/G/F/AHx ID %x> EI Q", picture.Pix)
	return pdfFile("/CropBox[0 0 600 60]", at(20, 20, "Signed."), scan)
}

func TestTesseractReadsPicturesAndScans(t *testing.T) {
	t.Parallel()
	picture, file := photograph(t)
	assert.Equal(t, photographed, read(t, "a.png", file))
	assert.Equal(t, "Signed.\n\n"+photographed, read(t, "a.pdf", scannedPDF(picture)))

	_, err := files.Reader{Languages: "eng+none"}.Read(t.Context(), "a.png", file)
	assertNeeds(t, err, "--ocr-languages")
}

func assertNeeds(t *testing.T, err error, what string) {
	t.Helper()
	var setup *files.SetupError
	require.ErrorAs(t, err, &setup)
	assert.Contains(t, setup.Message, what)
}

func TestAFileThatNeedsSetupSaysWhat(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	picture, file := photograph(t)
	for name, c := range map[string]struct {
		data  []byte
		needs string
	}{"a.png": {file, "tesseract-ocr"}, "a.pdf": {scannedPDF(picture), "Page 2"}, "a.m4a": {[]byte("sound"), "--transcription-url"}} {
		_, err := files.Reader{}.Read(t.Context(), name, c.data)
		assertNeeds(t, err, c.needs)
	}
}

// senses stands in for the outside services, and says what it was given.
type senses struct{ err error }

func (s senses) ReadImage(_ context.Context, mediaType string, _ []byte) (string, error) {
	return "|Item|Type|\n|-|-|\n|Scan|" + mediaType + "|", s.err
}

func (s senses) Transcribe(_ context.Context, extension string, data []byte) (string, error) {
	return string(data) + " in " + extension, s.err
}

func TestModelsReadPicturesAndRecordings(t *testing.T) {
	_, file := photograph(t)
	busy := errors.New("busy")
	for name, c := range map[string]struct {
		data []byte
		want string
	}{"a.jpg": {file, "The type of Scan is image/png."}, "a.OPUS": {[]byte("Words"), "Words in .ogg"}} {
		document, err := files.Reader{Vision: senses{}, Transcriber: senses{}}.Read(t.Context(), name, c.data)
		require.NoError(t, err)
		assert.Equal(t, c.want, document.Text)
		_, err = files.Reader{Vision: senses{busy}, Transcriber: senses{busy}}.Read(t.Context(), name, c.data)
		require.ErrorIs(t, err, busy)
	}
}
