package sheets_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"stale/memory"
	"stale/memory/importer"
	"stale/memory/importer/sheets"
	"stale/memory/recall/policy"
)

var shipped = &importer.Background{Packs: policy.Shipped()}

// read returns the rows, and whatever is wrong with the file or any of them.
func read(t testing.TB, file memory.ImportFile, data string, choices sheets.Choices) (importer.Import, error) {
	t.Helper()
	reading, err := sheets.Read(t.Context(), []importer.UploadedFile{{File: file, Data: []byte(data)}}, choices, shipped)
	rows := reading.TakeRows()
	if err == nil {
		err = rows.Unread.Refusal(importer.RowErrors{})
	}
	return rows, err
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

const plain = "id,type,name\n007,batch,\"Café, north\"\n"

var sameThings = map[string]string{
	"plain":             plain,
	"semicolons and CR": "id;type;name\r007;batch;Café, north\r",
	"bars":              "id | type | name\n 007\u00a0| batch | Café, north\n",
	"a sep line":        "\ufeffsep=:\r\nid:type:name\r\n007:batch:Café, north\r\n",
	"UTF-16": must(
		unicode.UTF16(
			unicode.LittleEndian, unicode.UseBOM,
		).NewEncoder().String(
			"id\ttype\tname\r\n007\tbatch\tCafé, north\r\n",
		),
	),
	"Windows-1252":       must(charmap.Windows1252.NewEncoder().String(plain)),
	"synonyms":           "Description,Notes, KIND ,Thing ID (unique)\n\"Café, north\",old,batch,007\n",
	"titles and totals":  "Stock list,,\nType:,all,ID:\n,,\n\nid,type,name\n,,\n007,batch,\"Café, north\"\nID,Type,Name\nTotal,1,\n\nExported by Ana,,\n",
	"a row of units":     "id,type,name,Weight,Water\n,-,,kg,(% w/w)\n007,batch,\"Café, north\",5,12\n",
	"a slip in a type":   "id,type,name\n007,ｂａｔｃｈ.,\"Café, north\"\n",
	"an empty margin":    ",id,type,name,\n,007,batch,\"Café, north\",\n",
	"a number kept text": "id,type,name,email\n\"=\"\"007\"\"\",batch,\"Café, north\",N/A\n",
}

func TestFilesAsSpreadsheetsSaveThem(t *testing.T) {
	t.Parallel()
	for name, data := range sameThings {
		rows, err := read(t, memory.ThingsFile, data, sheets.Choices{})
		require.NoError(t, err, name)
		require.Len(t, rows.Things, 1, name)
		assert.Equal(
			t, importer.ThingRow{Row: rows.Things[0].Row, ID: "007", Type: "batch", Name: "Café, north"},
			rows.Things[0], name,
		)
	}
}

func TestRolesListsAndYesOrNo(t *testing.T) {
	t.Parallel()
	rows, err := read(
		t, memory.DecisionsFile, "Title\n\nid,about,evidence,role\nd,b1; b2,\"e1, e2,e3\",REQUIRED\nd,-,e4,\n",
		sheets.Choices{},
	)
	require.NoError(t, err)
	const made = "Decision on b1; b2"
	assert.Equal(t, []importer.DecisionRow{
		{Row: 4, ID: "d", About: "b1", Evidence: "e1", Requires: true, Content: made, MadeContent: true},
		{Row: 4, ID: "d", About: "b2", Evidence: "e2", Requires: true, Content: made, MadeContent: true},
		{Row: 4, ID: "d", About: "b2", Evidence: "e3", Requires: true, Content: made, MadeContent: true},
		{Row: 5, ID: "d", Evidence: "e4", MadeContent: true},
	}, rows.Decisions)

	for cell, unverified := range map[string]bool{"": false, "Y": false, "TRUE": false, "1": false, "No": true, "FALSE": true, "0": true, "Not verified": true} {
		rows, err := read(t, memory.EvidenceFile, "id,source,content,Verified?\ne,lab,Dry,"+cell, sheets.Choices{})
		require.NoError(t, err, cell)
		assert.Equal(t, unverified, rows.Evidence[0].Unverified, cell)
	}
}

func TestChoicesOverrideGuesses(t *testing.T) {
	t.Parallel()
	rows, err := read(
		t, memory.FlowsFile, "a,b\nc,d\n",
		sheets.Choices{Headers: []string{"flows=0"}, Columns: []string{"flows.from=(column B)", "flows.to=(column A)"}},
	)
	require.NoError(t, err)
	assert.Equal(t, []importer.FlowRow{{Row: 1, From: "b", To: "a"}, {Row: 2, From: "d", To: "c"}}, rows.Flows)

	rows, err = read(
		t, memory.ThingsFile, "id,type,name,email\n1,batch,b1,x\n",
		sheets.Choices{Columns: []string{"things.id=name", "things.email="}},
	)
	require.NoError(t, err)
	assert.Equal(t, []importer.ThingRow{{Row: 2, ID: "b1", Type: "batch"}}, rows.Things)
}

func TestWhatCannotBeReadIsRefused(t *testing.T) {
	t.Parallel()
	for want, c := range map[string]struct {
		data    string
		choices sheets.Choices
	}{
		"The file is empty":                     {data: ",,\n\n"},
		"No column was found for id, type":      {data: "b1,batch\nb2,batch\n"},
		`Two columns are headed "id"`:           {data: "id,type,ID\n1,batch,2\n"},
		"row 2: The row has 4 cells":            {data: "id,type,name\nb1,batch,Rye, sliced\n"},
		"row 2: 1.23457E+11 is a long number":   {data: "id,type\n1.23457E+11,batch\n"},
		"Line 2 opens a quotation mark":         {data: "id,type\n\"b1,batch\nb2,batch\n"},
		"not CSV or XLSX":                       {data: "%PDF-1.7\n"},
		"damaged or cut short":                  {data: workbook(t, func(*excelize.File) {})[:900]},
		`No column is headed "Nr"`:              {plain, sheets.Choices{Columns: []string{"things.name=Nr"}}},
		`column cannot be "things.colour=name"`: {plain, sheets.Choices{Columns: []string{"things.colour=name"}}},
		`Row "9" cannot hold the headings`:      {plain, sheets.Choices{Headers: []string{"things=9"}}},
		`no time zone "Local"`:                  {plain, sheets.Choices{TimeZone: "Local"}},
	} {
		_, err := read(t, memory.ThingsFile, c.data, c.choices)
		require.ErrorContains(t, err, want)
		assert.True(t, memory.Invalid.Is(err), want)
	}
	_, err := read(t, memory.ThingsFile, strings.Repeat("x", 33<<20), sheets.Choices{})
	assert.True(t, memory.TooLarge.Is(err))
}

func workbook(t testing.TB, fill func(*excelize.File)) string {
	t.Helper()
	book := excelize.NewFile()
	fill(book)
	data, err := book.WriteToBuffer()
	require.NoError(t, err)
	return data.String()
}

func TestWorkbookCellsKeepTheirValues(t *testing.T) {
	t.Parallel()
	moment := time.Date(2026, 4, 3, 9, 30, 15, 0, time.UTC)
	for _, from1904 := range []bool{false, true} {
		serial := 46115
		if from1904 {
			serial -= 1462
		}
		data := workbook(t, func(book *excelize.File) {
			require.NoError(t, book.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &from1904}))
			for row, cells := range [][]any{
				{"Readings"}, {}, {"id", "source", "content", "date", "verified"},
				{123456789012, "lab", 0.12, moment, true}, {42, nil, "Dry", moment, false}, {1001, "lab", "Dry", moment}, {7, "lab", "Dry", serial},
			} {
				require.NoError(t, book.SetSheetRow("Sheet1", must(excelize.CoordinatesToCellName(1, row+1)), &cells))
			}
			require.NoError(t, book.MergeCell("Sheet1", "B4", "B5"))
			for cell, style := range map[string]excelize.Style{
				"A4": {Font: &excelize.Font{Bold: true}}, "A5": {CustomNumFmt: new("00000")}, "A6": {NumFmt: 4}, "C4": {NumFmt: 9},
				"D4": {NumFmt: 22}, "D5": {CustomNumFmt: new("dd/mm/yy hh:mm")}, "D6": {NumFmt: 16},
			} {
				require.NoError(t, book.SetCellStyle("Sheet1", cell, cell, must(book.NewStyle(&style))))
			}
		})
		rows, err := read(t, memory.EvidenceFile, data, sheets.Choices{})
		require.NoError(t, err)
		assert.Equal(t, []importer.EvidenceRow{
			{Row: 4, ID: "123456789012", Source: "lab", Content: "12%", ObservedAt: "2026-04-03T09:30:15Z"},
			{Row: 5, ID: "00042", Source: "lab", Content: "Dry", ObservedAt: "2026-04-03T09:30:15Z", Unverified: true},
			{Row: 6, ID: "1001", Source: "lab", Content: "Dry", ObservedAt: "2026-04-03"},
			{Row: 7, ID: "7", Source: "lab", Content: "Dry", ObservedAt: "2026-04-03"},
		}, rows.Evidence)
	}
}

func TestASheetIsNeverPickedFromSeveralAlike(t *testing.T) {
	t.Parallel()
	book := func(names ...string) string {
		return workbook(t, func(book *excelize.File) {
			require.NoError(t, book.SetCellValue("Sheet1", "A1", "Read me first"))
			for _, name := range names {
				must(book.NewSheet(name))
				require.NoError(t, book.SetSheetRow(name, "A1", &[]string{"from", "to"}))
				require.NoError(t, book.SetSheetRow(name, "A2", &[]string{name, "b"}))
			}
		})
	}
	from := func(data string, choices sheets.Choices) string {
		return must(read(t, memory.FlowsFile, data, choices)).Flows[0].From
	}
	assert.Equal(t, "May", from(book("May"), sheets.Choices{}))
	assert.Equal(t, "Flows", from(book("May", "Flows"), sheets.Choices{}))
	assert.Equal(t, "June", from(book("May", "June"), sheets.Choices{Sheets: []string{"flows=June"}}))
	_, err := read(t, memory.FlowsFile, book("May", "June"), sheets.Choices{})
	require.ErrorContains(t, err, "several sheets: Sheet1, May, June")
}

// FuzzRead holds that any bytes are either read or refused with a reason.
func FuzzRead(f *testing.F) {
	for i, file := range memory.ImportFiles {
		f.Add(uint8(i), sheets.Sample(file))
	}
	for _, data := range sameThings {
		f.Add(uint8(0), []byte(data))
	}
	f.Add(uint8(1), []byte(workbook(f, func(book *excelize.File) {
		require.NoError(f, book.SetSheetRow("Sheet1", "A1", &[]string{"from", "to"}))
	})))
	f.Fuzz(func(t *testing.T, file uint8, data []byte) {
		if _, err := read(
			t, memory.ImportFiles[int(file)%len(memory.ImportFiles)], string(data), sheets.Choices{},
		); err != nil {
			require.True(t, memory.Invalid.Is(err) || memory.TooLarge.Is(err), err)
		}
	})
}
