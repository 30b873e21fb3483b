package files_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"

	"stale/memory"
)

func TestAGridReadsAsAPersonReadsIt(t *testing.T) {
	for data, want := range map[string]string{
		"Customer,Product,Price\nAcme,Widget,$12.50":    "The price of Widget (customer Acme) is $12.50.",
		"Plan,Region,Fee\nPro,EU,5\nMax,EU,7":           lines("The fee of Pro (region EU) is 5.", "The fee of Max (region EU) is 7."),
		"Item,Min qty,Price\nBolt,1,$3\nBolt,100,$2":    lines("The price of Bolt (min qty 1) is $3.", "The price of Bolt (min qty 100) is $2."),
		"Customer,Product,Price\nAcme,Bolt,$3\n,Nut,$2": lines("The price of Bolt (customer Acme) is $3.", "The price of Nut (customer Acme) is $2."),
		"Item,Fee,Tax\nBolt,3,1\nNut,2,1\n,5,2":         lines("The fee of Bolt is 3.", "The tax of Bolt is 1.", "The fee of Nut is 2.", "The tax of Nut is 1.", "", "5 2"),
		"Item,Due date,Amount due\nBolt,46402,46402":    lines("The due date of Bolt is 2027-01-15.", "The amount due of Bolt is 46402."),
		"In CHF,,,2027\nItem,Fee,Tax,Duty\nBolt,1,,\n\nIn CHF,,,2026\nItem,Fee,Tax,Duty\nBolt,2,,": lines(
			"# In CHF 2027", "", "The fee of Bolt in CHF 2027 is 1.", "", "# In CHF 2026", "", "The fee of Bolt in CHF 2026 is 2.",
		),
		",,EU,,US\nItem,Fee,Tax,Fee,Tax\nBolt,1,,3,":           lines("The EU fee of Bolt is 1.", "The US fee of Bolt is 3."),
		"Item,Colour\nBolt,red\nNut,red":                       lines("The colour of Bolt is red.", "The colour of Nut is red."),
		"Item,Fee\nBolt,n/a":                                   "Bolt n/a",
		"Name,Dana,Year,2022\nPolicy,P-5,Make,Jeep\n,,Doors,4": lines("Name is Dana.", "Policy is P-5.", "", "Year is 2022.", "Make is Jeep.", "Doors is 4."),
		"Name:,Dana,Make:,Jeep\nCity:,Reno,Trim:,Base":         lines("Name: Dana", "City: Reno", "", "Make: Jeep", "Trim: Base"),
		"Item,Fee,,Vendor,Balance\nBolt,1,,Acme,20\nNut,2,,,":  lines("The fee of Bolt is 1.", "The fee of Nut is 2.", "", "The balance of Acme is 20."),
		"Item,Fee,Item,Fee\nBolt,1,Nut,2":                      lines("The fee of Bolt is 1.", "", "The fee of Nut is 2."),
	} {
		assert.Equal(t, want, read(t, "a.csv", data), data)
	}
}

func TestWhatIsStruckOutIsNotRead(t *testing.T) {
	assert.Equal(
		t,
		"The fee is $6.",
		read(t, "a.html", `<p>The fee is <b style="text-decoration-line: line-through">$5</b> $6.`),
	)

	rows := [][]any{{"Item", "Fee"}, {"Bolt", 1}, {"Nut", 2}, {"Pin", 3}, {"Cog", ""}}
	book := workbook(t, func(book *excelize.File) error {
		struck := &excelize.Font{Strike: true}
		style, err := book.NewStyle(&excelize.Style{Font: struck})
		return errors.Join(
			err, book.SetCellStyle("Fees", "B2", "B2", style), book.SetCellStyle("Fees", "A4", "A4", style),
			book.SetCellRichText("Fees", "B5", []excelize.RichTextRun{{Text: "$4", Font: struck}, {Text: " $5"}}),
		)
	}, sheet{"Fees", rows})
	assert.Equal(t, lines("The fee of Nut is 2.", "The fee of Cog is $5."), read(t, "a.xlsx", book))
}

func TestInvisibleTextInAPDFIsNotRead(t *testing.T) {
	page := at(50, 700, "The fee is $5.") +
		"q 3 Tr " + at(50, 650, "The fee is $1.") + "Q q 1 g " + at(50, 600, "The fee is $2.") + "Q " +
		"BT /F 0.5 Tf 50 550 Td (The fee is $3.) Tj ET " + at(50, -50, "The fee is $4.") +
		"q 40 490 200 30 re f 1 g " + at(50, 500, "The limit is 9.") + "Q"
	assert.Equal(t, "The fee is $5.\n\nThe limit is 9.", read(t, "a.pdf", pdfFile("", page)))
}

func TestTextIsNeverStoredGarbled(t *testing.T) {
	for text, saved := range map[string]encoding.Encoding{
		"商品,価格\n電池,300\n":        japanese.ShiftJIS,
		"产品,价格\n电池,300\n":        simplifiedchinese.GBK,
		"Товар,Цена\nБолт,300\n": charmap.Windows1251,
	} {
		data, err := saved.NewEncoder().String(text)
		require.NoError(t, err)
		assertRefused(t, "a.csv", data, memory.Invalid, "Save it as UTF-8")
	}
	assertRefused(t, "a.txt", "Zoë’s café costs \xa35.", memory.Invalid, "Save it as UTF-8")

	const western = "A informação é pública: « Größe » créée."
	data, err := charmap.Windows1252.NewEncoder().String(western)
	require.NoError(t, err)
	assert.Equal(t, western, read(t, "a.txt", data))

	mail, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(
		"From: a@example.com\nContent-Type: text/plain; charset=utf-16\n\nThe café costs €5.",
	)
	require.NoError(t, err)
	assert.Equal(t, "The café costs €5.", read(t, "a.eml", mail))
}

func presentation(t testing.TB) []byte {
	text := func(words string) string { return "<txBody><p><r><t>" + words + "</t></r></p></txBody>" }
	return zipped(t, map[string]string{
		"ppt/presentation.xml": `<presentation xmlns:r="r"><sldIdLst><sldId id="7" r:id="b"/><sldId id="8" r:id="a"/></sldIdLst></presentation>`,
		"ppt/_rels/presentation.xml.rels": `<Relationships><Relationship Id="a" Target="slides/a.xml"/>` +
			`<Relationship Id="b" Target="slides/b.xml"/></Relationships>`,
		"ppt/slides/a.xml": `<sld show="0"><cSld><sp>` + text("The fee is $1.") + `</sp></cSld></sld>`,
		"ppt/slides/b.xml": `<sld><cSld><sp><txBody><p><r><t>The fee is </t></r><r><rPr strike="sngStrike"/><t>$4</t></r>` +
			`<r><t>$5.</t></r></p></txBody></sp><sp><nvSpPr><nvPr><ph type="title"/></nvPr></nvSpPr>` + text("Acme") + `</sp>` +
			`<graphicFrame><tbl><tr><tc>` + text("Item") + `</tc><tc>` + text("Price") + `</tc></tr><tr><tc>` + text("Bolt") +
			`</tc><tc>` + text("$2") + `</tc></tr></tbl></graphicFrame></cSld></sld>`,
	})
}

func TestSlidesAreReadAsTheyAreShown(t *testing.T) {
	assert.Equal(t, "# Acme\n\nThe fee is $5.\n\nThe price of Bolt is $2.", read(t, "a.pptx", presentation(t)))
}
