package files

import (
	"slices"
	"strings"
)

// These find the grids that are not one table: a form of labels and values, and tables side by side.

// columnsOf returns a part of each row.
func columnsOf(rows [][]string, from, to int) [][]string {
	part := make([][]string, len(rows))
	for i, row := range rows {
		part[i] = slices.Clone(row[min(from, len(row)):min(to, len(row))])
	}
	return part
}

// cellsOf returns a column's cells, from the rows that have more than a title.
func cellsOf(rows [][]string, column int) []string {
	var cells []string
	for _, row := range rows {
		if cell := cellAt(row, column); cell != "" && filled(row) > 1 {
			cells = append(cells, cell)
		}
	}
	return cells
}

func widthOf(rows [][]string) (width int) {
	for _, row := range rows {
		width = max(width, len(row))
	}
	return width
}

func isFigure(cell string) bool { return quantity.MatchString(cell) || date.MatchString(cell) }

// isForm reports whether every other column holds labels, each with its value to the right, and there is no header.
func isForm(rows [][]string) bool {
	width := widthOf(rows)
	if width < 4 || width%2 == 1 {
		return false
	}
	colons, mixed, opensWithValue := true, true, false
	for column := 0; column < width; column += 2 {
		labels, values := cellsOf(rows, column), cellsOf(rows, column+1)
		distinct := len(slices.Compact(slices.Sorted(slices.Values(labels))))
		if len(labels) == 0 || len(values) == 0 || distinct < len(labels) || slices.ContainsFunc(labels, digit.MatchString) {
			return false
		}
		colons = colons && !slices.ContainsFunc(labels, func(label string) bool { return !strings.HasSuffix(label, ":") })
		// A table's column holds one sort of value below its name, and a form's holds all sorts.
		sorts := slices.ContainsFunc(values[1:], isFigure) && slices.ContainsFunc(values[1:], func(value string) bool {
			return !digit.MatchString(value) && !placeholder.MatchString(value)
		})
		mixed = mixed && sorts
		opensWithValue = opensWithValue || digit.MatchString(values[0]) && (sorts || !period.MatchString(values[0]))
	}
	return colons || opensWithValue && !slices.ContainsFunc(rows, isHeader) ||
		mixed && !slices.ContainsFunc(rows, isHeader)
}

func isHeader(row []string) bool {
	return namesColumns(present(row)) && !slices.ContainsFunc(row, digit.MatchString)
}

// secondTableAt returns the column at which another table starts beside the first, or 0. It starts with a column of
// names, after an empty column or under the same heading as the first table's.
func secondTableAt(rows [][]string) int {
	width := widthOf(rows)
	if width > maxColumns {
		return 0
	}
	var first string
	left := 0
	afterGap := false
	for column := range width - 1 {
		cells := cellsOf(rows, column)
		if len(cells) == 0 {
			afterGap = left > 0
			continue
		}
		names := len(cells) > 1 && !slices.ContainsFunc(cells, isFigure) && !valueName.MatchString(cells[0])
		repeats := strings.EqualFold(cells[0], first)
		starts := afterGap && (nameRank(cells[0]) < rankText || isFigureColumn(rows, column-2))
		if left > 1 && names && (repeats || starts) && len(cellsOf(rows, column+1)) > 0 {
			return column
		}
		if left == 0 {
			first = cells[0]
		}
		left++
		afterGap = false
	}
	return 0
}

func isFigureColumn(rows [][]string, column int) bool {
	return column >= 0 && slices.ContainsFunc(cellsOf(rows, column), isFigure)
}
