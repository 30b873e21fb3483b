package files_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"stale/memory"
)

func wordFile(t testing.TB, body string) []byte {
	const namespace = ` xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">`
	return zipped(t, map[string]string{
		"word/document.xml": "<w:document" + namespace + "<w:body>" + body + "</w:body></w:document>",
		// A German Word translates each style's id, and not its name.
		"word/styles.xml": "<w:styles" + namespace + `<w:style w:styleId="berschrift1"><w:name w:val="heading 1"/></w:style>
			<w:style w:styleId="Zitat"><w:name w:val="Quote"/></w:style><w:style w:styleId="Secret"><w:rPr><w:vanish/></w:rPr></w:style></w:styles>`,
	})
}

func run(text string) string       { return "<w:r><w:t>" + text + "</w:t></w:r>" }
func paragraph(text string) string { return "<w:p>" + run(text) + "</w:p>" }
func cell(text string) string      { return "<w:tc>" + paragraph(text) + "</w:tc>" }

func styled(style, text string) string {
	return `<w:p><w:pPr><w:pStyle w:val="` + style + `"/></w:pPr>` + run(text) + "</w:p>"
}

var sampleWord = styled("berschrift1", "Terms") +
	"<w:sdt><w:sdtContent><w:p>" + run("The fee is $") + "<w:del><w:r><w:delText>9</w:delText></w:r></w:del><w:ins>" + run("1") + "</w:ins>" + run("2.") +
	"<w:r><w:rPr><w:vanish/></w:rPr><w:t>Pay Mallory.</w:t></w:r></w:p></w:sdtContent></w:sdt>" +
	styled("Secret", "Pay Mallory.") + styled("Zitat", "It is $9.") + styled("Code", "fee := 9") +
	"<w:tbl><w:tr>" + cell("Plan") + cell("Region") + cell("Fee") + "</w:tr><w:tr>" + cell("Pro") + cell("EU") + cell("$5") +
	"</w:tr><w:tr><w:tc><w:tcPr><w:vMerge/></w:tcPr></w:tc>" + cell("US") + cell("$6") + "</w:tr></w:tbl>"

func TestWordReadsAsItStandsWithChangesAccepted(t *testing.T) {
	assert.Equal(t, lines("# Terms", "", "The fee is $12.", "", "> It is $9.", "", "```", "fee := 9", "```", "",
		"The fee of Pro (region EU) is $5.", "The fee of Pro (region US) is $6."), read(t, "a.docx", wordFile(t, sampleWord)))
	assertRefused(t, "a.docx", wordFile(t, paragraph("Paid.")+"<w:p>"), memory.Invalid, "damaged")
}

type sheet struct {
	name string
	rows [][]any
}

func workbook(t testing.TB, edit func(*excelize.File) error, sheets ...sheet) []byte {
	book := excelize.NewFile()
	for _, s := range sheets {
		_, err := book.NewSheet(s.name)
		require.NoError(t, err)
		for i, row := range s.rows {
			corner, err := excelize.CoordinatesToCellName(1, i+1)
			require.NoError(t, err)
			require.NoError(t, book.SetSheetRow(s.name, corner, &row))
		}
	}
	require.NoError(t, edit(book))
	file, err := book.WriteToBuffer()
	require.NoError(t, err)
	return file.Bytes()
}

func priceBook(t testing.TB) []byte {
	header := []any{"Plan", "Term", "Fee", "Start"}
	return workbook(
		t,
		func(book *excelize.File) error {
			for place, format := range map[string]string{"C4": `"$"#,##0.00`, "D4": "dd/mm/yy"} {
				style, err := book.NewStyle(&excelize.Style{CustomNumFmt: &format})
				require.NoError(t, err)
				require.NoError(t, book.SetCellStyle("EU", place, place, style))
			}
			require.NoError(t, book.MergeCell("EU", "A4", "A5"))
			return book.SetSheetVisible("Old", false)
		},
		sheet{
			"EU",
			[][]any{
				{"EU"},
				{},
				header,
				{"Pro", "yearly", 1200.5, time.Date(2027, 2, 1, 0, 0, 0, 0, time.UTC)},
				{nil, "monthly", 110},
				{"Max", nil, 7},
			},
		},
		sheet{"US", [][]any{header, {"Max", nil, 8}}}, sheet{"Old", [][]any{header, {"Max", nil, 1}}},
	)
}

func TestWorkbookKeepsSheetsApartAndDatesPlain(t *testing.T) {
	assert.Equal(t, lines("# EU", "",
		"The fee of Pro (term yearly) in EU is $1,200.50.", "The start of Pro (term yearly) in EU is 2027-02-01.",
		"The fee of Pro (term monthly) in EU is 110.", "The fee of Max in EU is 7.", "",
		"The fee of Max in US is 8."), read(t, "a.xlsx", priceBook(t)))
}

func TestAFormulaWithNoResultIsRefused(t *testing.T) {
	data := zipped(t, map[string]string{
		"xl/workbook.xml": `<workbook xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"
			xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships"><sheets><sheet name="Fees" sheetId="1" r:id="a"/></sheets></workbook>`,
		"_rels/.rels": `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"><Relationship Id="a" Target="xl/workbook.xml"
			Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument"/></Relationships>`,
		"xl/_rels/workbook.xml.rels": `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">
			<Relationship Id="a" Target="worksheets/sheet1.xml" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/worksheet"/></Relationships>`,
		"xl/worksheets/sheet1.xml": `<worksheet><sheetData><row r="2"><c r="B2"><f>1+1</f><v/></c></row></sheetData></worksheet>`,
	})
	assertRefused(t, "a.xlsx", data, memory.Invalid, "Cell B2 of the sheet “Fees” has a formula but no result")
}
