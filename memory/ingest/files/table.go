package files

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
)

const (
	// maxCells counts the empty ones too.
	maxCells   = 2_000_000
	maxColumns = 1000
)

func tooManyCells(limit int) error {
	return tooLarge("The file has more than %s cells, or a table with over 1,000 columns.", humanize.Comma(int64(limit)))
}

// statement is what one cell says.
type statement struct{ subject, column, value string }

func (s statement) sentence(place string) string {
	text := s.subject
	if s.column != "" {
		text = "The " + s.column + " of " + text
	}
	if place != "" {
		text += " in " + strings.TrimPrefix(place, "In ")
	}
	if label, labelled := strings.CutSuffix(s.subject, ":"); labelled && s.column == "" {
		// It stays a field, since "From:" above "Sent:" is how an earlier mail is recognised.
		return label + strings.TrimPrefix(text, s.subject) + ": " + s.value
	}
	text += " is " + s.value
	if !strings.HasSuffix(text, ".") {
		text += "."
	}
	return text
}

// table is a grid of cells, whose rows may differ in length.
type table struct {
	rows [][]string
	// headed is set where a header row is expected: in a sheet, or where the markup shows one.
	headed bool
}

// write turns each cell into a sentence that names its row and its column. It writes nothing, and
// reports false, when the columns have no names.
func (t table) write(out *outline) bool {
	squeezeCells(t.rows)
	if at := secondTableAt(t.rows); at > 0 {
		for _, part := range [][][]string{columnsOf(t.rows, 0, at), columnsOf(t.rows, at, maxColumns)} {
			if !(table{part, t.headed}).write(out) {
				writeLines(part, out)
			}
		}
		return true
	}
	rows := tidy(t.rows)
	if slices.ContainsFunc(rows, func(row []string) bool { return len(row) > maxColumns }) {
		out.refusal = tooManyCells(maxCells)
		return true
	}
	width := mostFilled(rows)
	if width <= 1 {
		writeLines(rows, out)
		return true
	}
	if isForm(rows) {
		for column := 0; column < widthOf(rows); column += 2 {
			writePairs(columnsOf(rows, column, column+2), out)
		}
		return true
	}
	at := findHeader(rows, width)
	if width == 2 && (at < 0 || t.holdsPairs(rows[at], rows[at+1:])) {
		writePairs(rows, out)
		return true
	}
	if at < 0 {
		return false
	}
	writeBody(rows, at, out)
	return true
}

// writeLines writes rows as plain lines, for cells that cannot be made into sentences.
func writeLines(rows [][]string, out *outline) {
	for _, row := range rows {
		out.paragraph(strings.Join(present(row), " "))
	}
}

func squeezeCells(rows [][]string) {
	for _, row := range rows {
		for i := range row {
			row[i] = squeeze(row[i])
		}
	}
}

// tidy squeezes each cell, and drops the columns that are empty throughout.
func tidy(rows [][]string) [][]string {
	squeezeCells(rows)
	var used []bool
	for _, row := range rows {
		for i := range row {
			if i == len(used) {
				used = append(used, false)
			}
			used[i] = used[i] || row[i] != ""
		}
	}
	tidied := make([][]string, len(rows))
	for r, row := range rows {
		for i, cell := range row {
			if used[i] {
				tidied[r] = append(tidied[r], cell)
			}
		}
	}
	return tidied
}

func present(row []string) []string {
	return slices.DeleteFunc(slices.Clone(row), func(cell string) bool { return cell == "" })
}

func filled(row []string) (count int) {
	for _, cell := range row {
		if cell != "" {
			count++
		}
	}
	return count
}

func cellAt(row []string, column int) string {
	if column < len(row) {
		return row[column]
	}
	return ""
}

// holdsPairs tells "Customer, Acme" above "Total, $500" from "Product, Price" above "Widget, $5".
func (t table) holdsPairs(first []string, rest [][]string) bool {
	if !slices.ContainsFunc(rest, func(row []string) bool { return filled(row) > 0 }) {
		return !t.headed
	}
	second := cellAt(present(first), 1)
	switch {
	case genericValue.MatchString(second):
		return true
	case second == "" || valueName.MatchString(second):
		return false
	}
	return !t.headed || digit.MatchString(second) && !period.MatchString(second)
}

func writePairs(rows [][]string, out *outline) {
	begin := true
	for _, row := range rows {
		switch cells := present(row); {
		case len(cells) == 1 && !strings.HasSuffix(cells[0], ":"):
			writeAside(cells[0], out)
			begin = true
		case len(cells) == 2 && strings.Count(cells[0], " ") > 8:
			writeLines([][]string{cells[:1], cells[1:]}, out)
			begin = true
		case len(cells) == 2 && !genericValue.MatchString(cells[1]) && !slices.ContainsFunc(cells, placeholder.MatchString):
			settleDateSerials(cells[0], [][]string{cells}, 1)
			out.state(statement{subject: cells[0], value: cells[1]}, begin)
			begin = false
		}
	}
}

// writeAside writes a row that is no part of the grid: a title, the name of a section, or a note.
func writeAside(text string, out *outline) {
	if strings.HasSuffix(text, ".") {
		out.paragraph(text)
	} else {
		out.heading(text)
	}
}

func writeBody(rows [][]string, at int, out *outline) {
	header := rows[at]
	titles := rows[:at]
	var upper []string
	if at > 0 && filled(rows[at-1]) > 1 && grouping(rows[at-1], header) {
		upper = overFirstColumns(rows[at-1], header)
		titles = rows[:at-1]
	}
	for _, row := range titles {
		writeAside(strings.Join(slices.Compact(present(row)), " "), out)
	}
	var body [][]string
	flush := func() {
		if len(body) > 0 {
			writeRecords(columnNames(upper, header, body), body, out)
		}
		body = nil
	}
	if at+2 < len(rows) && holdsUnits(rows[at+1]) {
		header = withUnits(header, rows[at+1])
		at++
	}
	gap := false
	named := present(header)
	repeatsHeader := func(row []string) bool { return slices.EqualFunc(present(row), named, strings.EqualFold) }
	for i := at + 1; i < len(rows); i++ {
		row := rows[i]
		switch cells := present(row); {
		case out.full():
			return
		case len(cells) == 0:
			gap = true
		case repeatsHeader(row):
			if gap && len(body) > 0 {
				flush()
			}
		case len(cells) == 1 && row[0] != "",
			gap && len(cells) == 2 && len(named) > 3 && i+1 < len(rows) && repeatsHeader(rows[i+1]):
			flush()
			writeAside(strings.Join(cells, " "), out)
			gap = true
		case gap && namesColumns(cells):
			flush()
			upper = nil
			header = row
			named = cells
			gap = false
		default:
			body = append(body, row)
			gap = false
		}
	}
	flush()
}

// holdsUnits reports whether the row under a header is like ",$,kg".
func holdsUnits(row []string) bool {
	return filled(row) > 0 && row[0] == "" &&
		!slices.ContainsFunc(row, func(cell string) bool { return len(cell) > 12 || digit.MatchString(cell) })
}

func withUnits(header, units []string) []string {
	header = slices.Clone(header)
	for i := range header {
		if unit := strings.Trim(cellAt(units, i), "()[]"); unit != "" && !placeholder.MatchString(unit) {
			header[i] += " (" + unit + ")"
		}
	}
	return header
}

// columnNames gives every column a name of its own, in the case that it has inside a sentence.
func columnNames(upper, header []string, body [][]string) []string {
	width := len(header)
	for _, row := range body {
		width = max(width, len(row))
	}
	all := strings.Join(header, "")
	shouted := all == strings.ToUpper(all)
	names := make([]string, width)
	seen := map[string]int{}
	group := ""
	for i := range names {
		if cellAt(upper, i) != "" {
			group = upper[i]
		}
		name := cellAt(header, i)
		if group != name {
			name = group + " " + name
		}
		words := strings.Fields(strings.ReplaceAll(strings.TrimRight(name, ":?* "), "_", " "))
		for w, word := range words {
			if shouted || word != strings.ToUpper(word) {
				words[w] = strings.ToLower(word)
			}
		}
		name = strings.Join(words, " ")
		if name == "" && i > 0 {
			name = fmt.Sprintf("column %d", i+1)
		}
		seen[name]++
		if seen[name] > 1 {
			name = fmt.Sprintf("%s (%d)", name, seen[name])
		}
		names[i] = name
	}
	return names
}
