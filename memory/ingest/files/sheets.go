package files

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"github.com/xuri/excelize/v2"
)

const (
	// MaxSheetFile is the size of the largest file that Sheets reads.
	MaxSheetFile = maxMarkup
	maxCSVCells  = 8_000_000
)

// Sheet is a grid of cells as they were saved. Its rows may differ in length.
type Sheet struct {
	Name string
	Rows [][]string
	// Lines and Separator are set for CSV: the line on which each row starts, and what parts its cells.
	Lines     []int
	Separator rune
	// From1904 says that the workbook counts days from 1904, as Excel for the Mac once did.
	From1904 bool
}

// Number returns a row's number as its author would find it.
func (s Sheet) Number(row int) int {
	if s.Lines != nil {
		return s.Lines[row]
	}
	return row + 1
}

// Sheets reads CSV, or a workbook's visible sheets, whatever the file is called. A date cell
// comes as 2006-01-02, followed by 15:04:05 if it shows a time. It fails as Read does.
func Sheets(ctx context.Context, data []byte) (sheets []Sheet, err error) {
	if len(data) > MaxSheetFile {
		return nil, tooLarge("The file is larger than 32 MB.")
	}
	kind, _, err := identify(".csv", data)
	switch {
	case kind == kindWorkbook && confined.Load():
		last, err := Reader{}.inChild(ctx, order{Workbook: true}, data)
		return last.Sheets, err
	case kind == kindWorkbook:
		return workbookSheets(ctx, data)
	case err != nil && bytes.HasPrefix(data, []byte("PK")):
		return nil, invalid("The file is damaged or cut short, or is not an XLSX workbook. Save it again as CSV or XLSX.")
	case kind != kindCSV:
		return nil, invalid("The file is not CSV or XLSX, or it has a password. Save it as one of the two, with no password.")
	}
	text, err := decode(data)
	if err != nil {
		return nil, err
	}
	sheet, err := splitCSV(text, maxCSVCells)
	return []Sheet{sheet}, err
}

func workbookSheets(ctx context.Context, data []byte) (sheets []Sheet, err error) {
	defer func() {
		if recover() != nil {
			err = damaged(kindWorkbook)
		} else if errors.Is(err, errTooSlow) {
			err = tooSlow()
		}
	}()
	ctx, cancel := context.WithTimeoutCause(ctx, parseTime, errTooSlow)
	defer cancel()
	reader := workbookReader{
		restyle:  showValuesExactly,
		maxText:  MaxSheetFile,
		overText: tooLarge("The workbook holds more than 32 MB of text."),
	}
	err = reader.eachSheet(ctx, data, func(name string, rows [][]string) error {
		properties := reader.book.WorkBook.WorkbookPr
		sheets = append(sheets, Sheet{Name: name, Rows: rows, From1904: properties != nil && properties.Date1904})
		for _, row := range rows {
			for _, cell := range row {
				reader.maxText -= len(cell)
			}
		}
		return nil
	})
	return sheets, err
}

// The numbers of built-in formats.
var (
	// roundingFormats would turn the id 123456789012 into 1.23457E+11, or 1001 into 1,001.00.
	roundingFormats = []int{0, 1, 2, 3, 4, 11}
	dateFormats     = []int{15, 16, 17, 27, 28, 29, 30, 31, 36, 50, 51, 54, 57, 58}
)

const shortDateFormat, dateAndTimeFormat, noFormat = 14, 22, -1

// showValuesExactly keeps only the formats that add to a value, such as an id's leading zeros.
func showValuesExactly(book *excelize.File) {
	if book.Styles.CellXfs == nil {
		return // Styles are optional, and without them each cell shows its value.
	}
	withTime := isoDate + " hh:mm:ss"
	replaceDateFormats(book, withTime)
	style, err := book.NewStyle(&excelize.Style{CustomNumFmt: &withTime})
	if err != nil {
		return
	}
	formats := book.Styles.CellXfs.Xf
	for i, format := range formats {
		switch id := format.NumFmtID; {
		case id == nil || slices.Contains(roundingFormats, *id):
			formats[i].NumFmtID = new(noFormat)
		case slices.Contains(dateFormats, *id):
			formats[i].NumFmtID = new(shortDateFormat)
		case *id == dateAndTimeFormat:
			formats[i].NumFmtID = formats[style].NumFmtID
		}
	}
	if book.Styles.NumFmts != nil {
		for _, format := range book.Styles.NumFmts.NumFmt {
			if format.FormatCode == "General" {
				format.NumFmtID = noFormat - 1 // LibreOffice declares it as a format of its own.
			}
		}
	}
}
