package memorytest

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/charmap"

	"stale/memory"
	"stale/memory/importer"
	"stale/memory/importer/sheets"
	"stale/memory/recall"
)

// BakerySheets returns five sheets as a bakery might keep them, saved in the ways that Excel saves.
//
//	L 2026/114 -> B-101 -> DN#4471 -> Café Müller     read by the analyser alone, on 17 March
//	L 2026/114 -> B-102 -> DN#4472 -> Oak School      read by the analyser that day, and by two others
//	L 2026/115 -> B-103 -> DN#4473 -> Smith, Jones & Co   read by the analyser on 24 March
//
// No column of the lab log is known to hold a result, so that has to be chosen.
func BakerySheets(t testing.TB) []importer.UploadedFile {
	t.Helper()
	day := func(day int) time.Time { return time.Date(2026, time.March, day, 0, 0, 0, 0, time.UTC) }
	clock := func(hour, minute int) time.Duration { return time.Duration(hour*60+minute) * time.Minute }
	return []importer.UploadedFile{
		ExcelCSV(t, "Lots.csv",
			"Goods in, March 2026;;;",
			";;;",
			"Lot no;Material;Supplier;Received",
			"L 2026/114;Wheat flour;Hill Mill;16.03.2026",
			"L 2026/115;Rye flour;Mühle Süd;23.03.2026",
		),
		Workbook(t, "Batches.xlsx", [][]any{
			{"Batch no", "Product", "Made from", "Baked"},
			{"B-101", "White loaves", "L 2026/114", day(17)},
			{"B-102", "White rolls", "L 2026/114", day(17)},
			{"B-103", "Rye loaves", "L 2026/115", day(24)},
		}),
		BakeryDeliveries(t, "Café Müller;orders@mueller.example"),
		Workbook(t, "Lab log.xlsx", [][]any{
			{"Batch", "Instrument", "Date", "Time", "Moisture (%)", "Signed off"},
			{"B-101", "Analyser 2", day(17), clock(6, 10), 37.9, "AK"},
			{"B-102", "Analyser 2", day(17), clock(7, 45), 37.9, "AK"},
			{"B-102", "Oven", day(17), clock(11, 30), 37.9, "AK"},
			{"B-102", "Outside lab", day(19), nil, 38.2, "JM"},
			{"B-103", "Analyser 2", day(24), clock(6, 5), 37.9, "AK"},
		}),
		TextFile("Release log.csv", "\ufeffBatch,Released by,Date\r\n"+
			"B-101,Ana,17/03/2026\r\nB-102,Ana,19/03/2026\r\nB-103,Jo,24/03/2026\r\n"),
	}
}

// BakeryDeliveries returns the third of BakerySheets, given the two cells that say who received DN#4471.
func BakeryDeliveries(t testing.TB, customer string) importer.UploadedFile {
	t.Helper()
	return ExcelCSV(t, "Deliveries.csv",
		"Delivery note;Batch;Customer;Customer email",
		"DN#4471;B-101;"+customer,
		"DN#4472;B-102;Oak School;kitchen@oak.example",
		"DN#4473;B-103;Smith, Jones & Co;buying@smithjones.example",
	)
}

// TextFile returns a file whose kind is to be worked out.
func TextFile(name, text string) importer.UploadedFile {
	return importer.UploadedFile{File: memory.AnyFile, Name: name, Data: []byte(text)}
}

// ExcelCSV saves lines as Excel does on Windows in western Europe.
func ExcelCSV(t testing.TB, name string, lines ...string) importer.UploadedFile {
	t.Helper()
	text, err := charmap.Windows1252.NewEncoder().String(strings.Join(lines, "\r\n") + "\r\n")
	require.NoError(t, err)
	return TextFile(name, text)
}

// Workbook saves rows as the one sheet of an XLSX file. Times and durations become cells of dates and of times.
func Workbook(t testing.TB, name string, rows [][]any) importer.UploadedFile {
	t.Helper()
	const shortDate, shortTime = 14, 20
	book := excelize.NewFile()
	for y, row := range rows {
		for x, value := range row {
			cell, err := excelize.CoordinatesToCellName(x+1, y+1)
			require.NoError(t, err)
			require.NoError(t, book.SetCellValue("Sheet1", cell, value))
			format := 0
			switch value.(type) {
			case time.Time:
				format = shortDate
			case time.Duration:
				format = shortTime
			}
			style, err := book.NewStyle(&excelize.Style{NumFmt: format})
			require.NoError(t, err)
			require.NoError(t, book.SetCellStyle("Sheet1", cell, cell, style))
		}
	}
	data, err := book.WriteToBuffer()
	require.NoError(t, err)
	return TextFile(name, data.String())
}

// BakeryChoices is what a person has to choose before BakerySheets can be read.
var BakeryChoices = sheets.Choices{Columns: []string{"Lab log.content=Moisture (%)"}}

// ImportSheets has the reviewer import files.
func (w *World) ImportSheets(in sheets.Request) *sheets.ImportReport {
	w.T.Helper()
	report, _, err := sheets.Import(w.T.Context(), w.Importer, w.Reviewer, in)
	require.NoError(w.T, err)
	return report
}

// Bakery imports BakerySheets, and returns a recall of the analyser's readings on 17 March.
func (w *World) Bakery() recall.Request {
	w.T.Helper()
	w.ImportSheets(sheets.Request{Files: BakerySheets(w.T), Choices: BakeryChoices})
	scope := recall.Scope{SourceID: "Analyser 2", From: "2026-03-17", To: "2026-03-17"}
	return recall.Request{Pack: "food", Reason: "The analyser read low.", Scope: scope}
}

// Told returns what each notice of a recall names, once the recall has been judged.
func (w *World) Told(id string) map[string][]string {
	w.T.Helper()
	require.NoError(w.T, w.Recalls.Finish(w.T.Context(), w.Reviewer.WorkspaceID, id))
	told := map[string][]string{}
	for _, notice := range Must(w, w.Recalls.Status, w.Reviewer, recall.Query{ID: id}).Notices {
		told[notice.Recipient] = notice.Units
	}
	return told
}
