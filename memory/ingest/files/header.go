package files

import (
	"slices"
	"strings"
)

// GuessHeader is for a reader that needs a header, and can count the headings that it knows in a row.
// It takes the row with the most, or else the first below the titles. There must be a row.
func GuessHeader(rows [][]string, countKnown func(row []string) int) int {
	best := -1
	mostKnown := 1 // One known word may well be a title, or a value.
	for i, row := range rows {
		known := countKnown(row)
		if known > mostKnown {
			best = i
			mostKnown = known
		}
	}
	if best >= 0 {
		return best
	}
	rows = tidy(rows)
	width := mostFilled(rows)
	for i, row := range rows {
		// A person chooses the columns next, so a header may leave one unnamed.
		if !isTitle(row, rows[i+1:], width, 1) {
			return i
		}
	}
	return 0
}

// findHeader is for a table that may have no header, and then returns -1. It takes the first row below the titles,
// if that could be one.
func findHeader(rows [][]string, width int) int {
	for i, row := range rows {
		below := rows[i+1:]
		namesGroups := func() bool { return len(below) > 0 && grouping(row, below[0]) }
		switch {
		case namesColumns(present(row)) && !namesGroups():
			return i
		case isTitle(row, below, width, 0):
			continue
		case !headerLike(row):
			return -1
		case namesGroups():
			return i + 1
		default:
			return i
		}
	}
	return -1
}

// isTitle reports whether a row is a title or a note, which fills few cells or starts with a label such as
// "Exported:". A row that leaves more than mayBeUnnamed columns empty also gives way to a fuller header.
func isTitle(row []string, below [][]string, width, mayBeUnnamed int) bool {
	cells := present(row)
	onlyCornerEmpty := len(row) > 0 && row[0] == "" && len(cells) == width-1
	switch {
	case onlyCornerEmpty:
		return false
	case len(cells) < 2 || len(cells)*2 <= width || strings.HasSuffix(cells[0], ":"):
		return true
	default:
		return len(cells)+mayBeUnnamed < width && fullerHeaderFollows(below, len(cells))
	}
}

func mostFilled(rows [][]string) (width int) {
	for _, row := range rows {
		width = max(width, filled(row))
	}
	return width
}

func fullerHeaderFollows(rows [][]string, cells int) bool {
	for _, row := range rows[:min(len(rows), 10)] {
		if filled(row) > cells {
			return headerLike(row)
		}
	}
	return false
}

// grouping reports whether upper names groups of the columns that lower names: lower repeats itself.
func grouping(upper, lower []string) bool {
	names := present(lower)
	slices.Sort(names)
	return len(slices.Compact(slices.Clone(names))) < len(names) && headerLike(lower) &&
		(filled(upper) < len(lower) || len(slices.Compact(slices.Clone(upper))) < len(upper))
}

// headerLike reports whether cells could all be names. A year or a quarter can be one, and an amount cannot.
func headerLike(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool {
		return len(cell) > 120 || (quantity.MatchString(cell) || date.MatchString(cell)) && !period.MatchString(cell)
	})
}

// namesColumns reports whether a row is surely a header, wherever it stands.
func namesColumns(cells []string) bool {
	return slices.ContainsFunc(cells, func(cell string) bool { return nameRank(cell) < rankText }) &&
		slices.ContainsFunc(cells, valueName.MatchString) && headerLike(cells)
}

// overFirstColumns moves the name of each group of columns to above its first, from wherever over the group it is set.
// A group starts at each column that is named like the first to be repeated.
func overFirstColumns(upper, header []string) []string {
	first := -1
	for i, name := range header {
		if first < 0 && name != "" && slices.Contains(header[i+1:], name) {
			first = i
		}
	}
	moved := slices.Clone(upper)
	start := -1
	for i, name := range upper {
		if first >= 0 && cellAt(header, i) == header[first] {
			start = i
		}
		if start >= 0 && name != "" && moved[start] == "" {
			moved[start], moved[i] = name, ""
		}
	}
	return moved
}
