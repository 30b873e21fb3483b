package files_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/memory/ingest/files"
)

func TestAWorkbookNeedsNoOptionalPart(t *testing.T) {
	t.Parallel()
	const (
		main      = ` xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"`
		relations = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
	)
	link := func(kind, target string) string {
		return `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"><Relationship Id="a" Type="` +
			relations + "/" + kind + `" Target="` + target + `"/></Relationships>`
	}
	for _, styles := range []string{"", "<styleSheet" + main + "/>", "<styleSheet" + main + "><cellXfs/></styleSheet>", "<styleSheet" + main + "><cellXfs><xf/></cellXfs></styleSheet>"} {
		parts := map[string]string{
			"_rels/.rels":                link("officeDocument", "xl/workbook.xml"),
			"xl/_rels/workbook.xml.rels": link("worksheet", "worksheets/sheet1.xml"),
			"xl/workbook.xml":            "<workbook" + main + ` xmlns:r="` + relations + `"><sheets><sheet name="Stock" sheetId="1" r:id="a"/></sheets></workbook>`,
			"xl/worksheets/sheet1.xml": "<worksheet" + main + `><sheetData>
				<row><c t="inlineStr"><is><t>id</t></is></c><c t="inlineStr"><is><r><t>ty</t></r><r><t>pe</t></r></is></c></row>
				<row><c><v>123456789012</v></c><c t="str"><v>lot</v></c></row>
				<row><c/><c t="inlineStr"><is><t>007</t></is></c></row>
				<row r="5"><c r="B5"><v>7</v></c><c><v>8</v></c></row></sheetData></worksheet>`,
		}
		if styles != "" {
			parts["xl/styles.xml"] = styles
		}
		sheets, err := files.Sheets(t.Context(), zipped(t, parts))
		require.NoError(t, err, styles)
		require.Len(t, sheets, 1, styles)
		assert.Equal(
			t, [][]string{{"id", "type"}, {"123456789012", "lot"}, {"", "007"}, nil, {"", "7", "8"}}, sheets[0].Rows,
			styles,
		)
	}
}
