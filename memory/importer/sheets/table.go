package sheets

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/xuri/excelize/v2"

	"stale/memory"
	"stale/memory/ingest/files"
	"stale/memory/lists"
)

const (
	// maxTitleRows is how many filled rows may come before the headings.
	maxTitleRows = 30
	maxHeadings  = 256
	maxHeading   = 80
)

// Table is how one file was read. All but File and Name may be missing from one that could not be.
type Table struct {
	File memory.ImportFile
	Name string

	// Sheets names a workbook's sheets that are not empty, and Sheet is the one that was read.
	Sheets []string
	Sheet  string
	// Top holds the first filled rows. Header is the number of the one with the headings, or zero.
	Top                   []TopRow
	Header, GuessedHeader int
	// Headings names each of the file's columns, and no two alike.
	Headings []string
	// Places gives the index in Headings of each of the file's Columns, or -1. Guessed gives it as if nothing were chosen for that column.
	Places, Guessed []int

	// Rows counts the rows that were read, and First holds a few of them as they were understood, in the order of Columns.
	Rows  int
	First [][]string
	// Skipped holds the numbers of the rows below the headings that were taken for notes or totals.
	Skipped []int

	sheet files.Sheet
	// start is the index of the first row below the headings.
	start int
}

type TopRow struct {
	Number int
	Cells  []string

	index int
}

func (t *Table) open(ctx context.Context, data []byte, choices Choices) error {
	sheets, err := files.Sheets(ctx, data)
	if err != nil {
		return err
	}
	if err := t.pickSheet(sheets, choices); err != nil {
		return err
	}
	if err := t.pickHeader(choices); err != nil {
		return err
	}
	return t.mapColumns(choices)
}

// trim also drops what is invisible.
func trim(cell string) string {
	return strings.TrimFunc(cell, func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) })
}

func filled(row []string) (count int) {
	for _, cell := range row {
		if trim(cell) != "" {
			count++
		}
	}
	return count
}

func topRows(sheet files.Sheet) (top []TopRow) {
	for i := 0; i < len(sheet.Rows) && len(top) <= maxTitleRows; i++ {
		if row := sheet.Rows[i]; filled(row) > 0 {
			cells := make([]string, min(len(row), maxHeadings))
			for at := range cells {
				cells[at] = memory.Storable(strings.Join(strings.Fields(trim(row[at])), " "), maxHeading)
			}
			top = append(top, TopRow{sheet.Number(i), cells, i})
		}
	}
	return top
}

// guessHeader returns the index in top of the row that most likely holds the headings.
func guessHeader(columns []Column, top []TopRow) int {
	rows := lists.Map(top, func(row TopRow) []string { return withoutHeadingColons(row.Cells) })
	return files.GuessHeader(rows, func(row []string) int {
		_, found := guessColumns(columns, row)
		return found
	})
}

// pickSheet takes the sheet that is named for the file, or else the only one that has its columns.
func (t *Table) pickSheet(sheets []files.Sheet, choices Choices) error {
	sheets = slices.DeleteFunc(sheets, func(sheet files.Sheet) bool { return len(topRows(sheet)) == 0 })
	if len(sheets) == 0 {
		return memory.Errorf(memory.Invalid, "The file is empty. Check that it is the right one, and that it was saved.")
	}
	var fitting []files.Sheet
	for _, sheet := range sheets {
		t.Sheets = append(t.Sheets, sheet.Name)
		if t.fits(sheet) {
			fitting = append(fitting, sheet)
		}
	}
	name, given := chosen(choices.Sheets, string(t.File))
	named := slices.IndexFunc(sheets, func(sheet files.Sheet) bool {
		return given && sheet.Name == name ||
			!given && strings.TrimSuffix(key(sheet.Name), "s") == strings.TrimSuffix(string(t.File), "s")
	})
	switch {
	case named >= 0:
		t.sheet = sheets[named]
	case len(sheets) == 1:
		t.sheet = sheets[0]
	case len(fitting) == 1 && !given:
		t.sheet = fitting[0]
	default:
		return memory.FieldErrorf(
			memory.Invalid, "sheet", "The workbook has several sheets: %.200s. Choose the one with the %s.",
			strings.Join(t.Sheets, ", "), t.File,
		)
	}
	t.Sheet = t.sheet.Name
	t.Top = topRows(t.sheet)
	return nil
}

func (t *Table) fits(sheet files.Sheet) bool {
	top := topRows(sheet)
	columns := Columns[t.File]
	at := guessHeader(columns, top)
	places, _ := guessColumns(columns, top[at].Cells)
	return len(lacking(columns, places)) == 0
}

func lacking(columns []Column, places []int) (names []string) {
	for i, column := range columns {
		if column.Required && places[i] == unmapped {
			names = append(names, column.Name)
		}
	}
	return names
}

func (t *Table) pickHeader(choices Choices) error {
	at := guessHeader(Columns[t.File], t.Top)
	t.GuessedHeader = t.Top[at].Number
	t.Header = t.GuessedHeader
	if number, given := chosen(choices.Headers, string(t.File)); given {
		at = slices.IndexFunc(t.Top, func(row TopRow) bool { return strconv.Itoa(row.Number) == number })
		if at < 0 && number != "0" {
			return memory.FieldErrorf(
				memory.Invalid, "header",
				"Row %.20q cannot hold the headings. Choose one of the first %d rows that are not empty.", number,
				maxTitleRows,
			)
		}
	}
	width := 0
	for _, row := range t.Top[max(at, 0):] {
		width = max(width, len(row.Cells))
	}
	t.Header = 0
	t.Headings = make([]string, width)
	if at >= 0 {
		t.Header = t.Top[at].Number
		t.start = t.Top[at].index + 1
		copy(t.Headings, t.Top[at].Cells)
	}
	t.Guessed, _ = guessColumns(Columns[t.File], t.Headings)
	return nil
}

func (t *Table) mapColumns(choices Choices) error {
	given := slices.Clone(t.Headings)
	for i, heading := range given {
		if letter, _ := excelize.ColumnNumberToName(i + 1); heading == "" || slices.Contains(t.Headings[:i], heading) {
			t.Headings[i] = strings.TrimSpace(heading + " (column " + letter + ")")
		}
	}
	var fault error
	columns := Columns[t.File]
	settled := map[int]bool{}
	t.Places = slices.Clone(t.Guessed)
	for i, column := range columns {
		heading, found := chosen(choices.Columns, Subject(t.File, column))
		if !found {
			continue
		}
		t.Places[i] = slices.Index(t.Headings, heading)
		settled[i] = true
		if t.Places[i] == unmapped && heading != "" {
			fault = memory.FieldErrorf(
				memory.Invalid, column.Name, "No column is headed %.80q. Choose another for %s.", heading, column.Name,
			)
		}
	}
	for i, column := range columns {
		at := t.Guessed[i]
		switch {
		case settled[i] || at == unmapped:
		case slices.Index(t.Places, at) != i || slices.Contains(t.Places[i+1:], at):
			t.Places[i] = unmapped
			t.Guessed[i] = unmapped // It was chosen for another column.
		case slices.ContainsFunc(given[at+1:], func(other string) bool { return strings.EqualFold(other, given[at]) }):
			t.Places[i] = unmapped
			t.Guessed[i] = unmapped
			fault = memory.FieldErrorf(
				memory.Invalid, column.Name,
				"Two columns are headed %q. Choose the one that holds %s, or rename the other.", given[at],
				column.Name,
			)
		}
	}
	if names := lacking(columns, t.Places); len(names) > 0 {
		fault = cmp.Or[error](
			fault,
			memory.FieldErrorf(
				memory.Invalid, names[0],
				"No column was found for %s. The headings are: %.300s. Choose the column, or rename its heading.",
				strings.Join(names, ", "), strings.Join(t.Headings, ", "),
			),
		)
	}
	return fault
}

// notes says what was left out, so that nothing is in silence.
func (t *Table) notes() (notes []string) {
	var unused []string
	for i, heading := range t.Headings {
		used := func(row TopRow) bool { return row.index >= t.start && i < len(row.Cells) && row.Cells[i] != "" }
		if !slices.Contains(t.Places, i) && slices.ContainsFunc(t.Top, used) {
			unused = append(unused, heading)
		}
	}
	if len(unused) > 0 {
		notes = append(notes, fmt.Sprintf("In %s, these columns are not used: %.300s.", t.File, strings.Join(unused, ", ")))
	}
	if len(t.Skipped) > 0 {
		const shown = 20
		numbers := strings.ReplaceAll(strings.Trim(fmt.Sprint(t.Skipped[:min(len(t.Skipped), shown)]), "[]"), " ", ", ")
		if more := len(t.Skipped) - shown; more > 0 {
			numbers += fmt.Sprintf(" and %d more", more)
		}
		notes = append(notes, fmt.Sprintf("In %s, these rows are skipped as notes or totals: %s.", t.File, numbers))
	}
	return notes
}
