package files

import (
	"encoding/csv"
	"errors"
	"io"
	"regexp"
	"strings"
	"unicode/utf8"
)

// fenceLine is what a table keeps of the chat that it was copied from.
var fenceLine = regexp.MustCompile("^```[a-z]*")

func readCSV(text string, out *outline) error {
	sheet, err := splitCSV(text, maxCells)
	if err != nil {
		return err
	}
	if err := checkWidths(sheet.Rows, sheet.Lines, sheet.Separator); err != nil {
		return err
	}
	if !(table{rows: sheet.Rows, headed: true}).write(out) {
		return noHeader("The file")
	}
	return nil
}

func splitCSV(text string, cellLimit int) (Sheet, error) {
	separator, text, skipped := findSeparator(unfenced(text))
	if strings.Count(text, string(separator))+strings.Count(text, "\n") > cellLimit {
		return Sheet{}, tooManyCells(cellLimit)
	}
	reader := newCSVReader(text, separator)
	var rows [][]string
	var lines []int
	next := 1
	for {
		start := reader.InputOffset()
		row, err := reader.Read()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return Sheet{}, damaged(kindCSV)
		}
		line, _ := reader.FieldPos(0)
		if line > next {
			rows = append(rows, nil)
			lines = append(lines, 0) // The reader skips empty lines, which may part two tables.
		}
		source := strings.Trim(text[start:reader.InputOffset()], "\n")
		// A stray quote, as in 27" monitor, is let through. One that swallows the lines after it is not.
		if strings.Contains(source, "\n") && !wellQuoted(source, separator) {
			return Sheet{}, invalid(
				`Line %d opens a quotation mark that is not closed. Close it, or double it ("") if it is part of the text.`,
				line+skipped,
			)
		}
		rows = append(rows, row)
		lines = append(lines, line+skipped)
		next = line + strings.Count(source, "\n") + 1
	}
	return Sheet{Rows: rows, Lines: lines, Separator: separator}, nil
}

func unfenced(text string) string {
	if opening := fenceLine.FindString(text); opening != "" {
		return strings.TrimSuffix(strings.TrimRight(text[len(opening):], "\n"), "```")
	}
	return text
}

func noHeader(where string) error {
	return invalid(
		"%s has no header row, so its values have no names. Add a row that names each column, such as Product, Price.",
		where,
	)
}

func newCSVReader(text string, separator rune) *csv.Reader {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma = separator
	reader.FieldsPerRecord = -1
	reader.LazyQuotes = true
	reader.TrimLeadingSpace = separator != '\t'
	return reader
}

func wellQuoted(record string, separator rune) bool {
	reader := newCSVReader(record, separator)
	reader.LazyQuotes = false
	_, err := reader.Read()
	return err == nil
}

// checkWidths refuses a row that is longer than the header: an unquoted "1,200" has shifted its cells.
func checkWidths(rows [][]string, lines []int, separator rune) error {
	width := 0
	for i, row := range rows {
		switch cells := present(row); {
		case len(row) == width || len(cells) < 2:
		case (width == 0 || mayStartTable(rows[i-1], cells, len(row) > width)) && headerLike(cells):
			if !strings.HasSuffix(cells[0], ":") && !strings.HasPrefix(cells[0], "# ") {
				width = max(width, len(row))
			}
		case width > 0 && len(row) > width && strings.TrimSpace(strings.Join(row[width:], "")) != "":
			return invalid(
				"Line %d has %d cells, and the header has %d. Put quotation marks round any value that contains %q.",
				lines[i], len(row), width, separator,
			)
		}
	}
	return nil
}

// mayStartTable reports whether a row's cells could be a new header: they follow a title or a blank row, or they are
// wider than the header above them and surely name columns.
func mayStartTable(above, cells []string, wider bool) bool {
	return filled(above) < 2 || (wider && headerLike(above) && namesColumns(cells))
}

// findSeparator obeys Excel's "sep=" line, and otherwise takes the separator that cuts the most
// of the first rows into the same number of cells. Commas come last, since prose and numbers have them too.
func findSeparator(text string) (separator rune, rest string, skipped int) {
	first, below, _ := strings.Cut(text, "\n")
	if strings.HasPrefix(strings.ToLower(first), "sep=") && utf8.RuneCountInString(first) == 5 {
		separator, _ = utf8.DecodeLastRuneInString(first)
		return separator, below, 1
	}
	separator = ','
	best := 0
	for _, candidate := range "\t;|," {
		reader := newCSVReader(text[:min(len(text), 256<<10)], candidate)
		widths := map[int]int{}
		for range 200 {
			row, err := reader.Read()
			if err != nil {
				break
			}
			if filled(row) < 2 {
				continue
			}
			widths[len(row)]++
			if widths[len(row)] > best {
				separator = candidate
				best = widths[len(row)]
			}
		}
	}
	return separator, text, 0
}
