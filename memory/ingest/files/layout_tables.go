package files

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

// findTables takes for a table each run of lines that are cut into several phrases, some of them short.
func findTables(phrases []*phrase) {
	var lines [][]*phrase
	for _, p := range slices.SortedStableFunc(slices.Values(phrases), func(a, b *phrase) int { return cmp.Compare(a.middle(), b.middle()) }) {
		if last := len(lines) - 1; last >= 0 && p.levelWith(lines[last][0].word) {
			lines[last] = append(lines[last], p)
		} else {
			lines = append(lines, []*phrase{p})
		}
	}
	for start := 0; start < len(lines); {
		end := start + 1
		for len(lines[start]) > 1 && end < len(lines) && continuesTable(lines[start:end], lines[end]) {
			end++
		}
		markTable(lines[start:end])
		start = end
	}
}

func continuesTable(rows [][]*phrase, line []*phrase) bool {
	first := rows[0]
	above := rows[len(rows)-1]
	if len(line) > maxSpan || len(first) > maxSpan || crosses(line, columnsUnder(first)) || isNoteBelow(rows, line) {
		return false
	}
	return len(line) > 1 && gapBetween(above, line) < 2.5 && len(line) <= len(first)+1 || wraps(above, line)
}

// isNoteBelow reports whether a line is set further apart than the rows are, and does not keep to their columns.
func isNoteBelow(rows [][]*phrase, line []*phrase) bool {
	const rowsCompared = 20
	last := len(rows) - 1
	if last == 0 || gapBetween(rows[last], line) < gapBetween(rows[last-1], rows[last])+0.5 {
		return false
	}
	recent := rows[max(1, len(rows)-rowsCompared):]
	return len(line) < len(rows[0]) && crosses(line, columnsUnder(slices.Concat(recent...)))
}

// gapBetween measures the space between two lines, in heights of the lower.
func gapBetween(above, line []*phrase) float64 {
	return (line[0].top - above[0].bottom) / line[0].height()
}

// crosses reports whether a phrase of a line lies in more than one column.
func crosses(line []*phrase, columns []word) bool {
	return slices.ContainsFunc(line, func(p *phrase) bool {
		first := slices.IndexFunc(columns, func(column word) bool { return overlap(column, p.word) })
		return first >= 0 && first+1 < len(columns) && overlap(columns[first+1], p.word)
	})
}

// wraps reports whether a line only carries on cells of the one above.
func wraps(above, line []*phrase) bool {
	return gapBetween(above, line) < 0.45 && (len(line) == 1 || len(line)*2 <= len(above)) &&
		!slices.ContainsFunc(line, func(p *phrase) bool { return quantity.MatchString(p.text) })
}

func overlap(a, b word) bool { return a.left < b.right && b.left < a.right }

// columnsUnder returns the stretches of the page's width that the phrases cover, from the left.
func columnsUnder(phrases []*phrase) (columns []word) {
	for _, p := range slices.SortedFunc(slices.Values(phrases), func(a, b *phrase) int { return cmp.Compare(a.left, b.left) }) {
		if last := len(columns) - 1; last >= 0 && overlap(columns[last], p.word) {
			columns[last].right = max(columns[last].right, p.right)
		} else {
			columns = append(columns, p.word)
		}
	}
	return columns
}

func markTable(lines [][]*phrase) {
	all := slices.Concat(lines...)
	columns := columnsUnder(all)
	long := len(slices.DeleteFunc(slices.Clone(all), func(p *phrase) bool { return p.words < 5 }))
	if len(lines) < 2 || len(columns) < 2 || len(columns) > maxSpan || long*2 > len(all) {
		return
	}
	grid := &table{rows: rowsOfPhrases(lines, columns)}
	if len(grid.rows) > 1 && (len(columns) > 2 || paired(tidy(grid.rows))) {
		for _, p := range all {
			p.grid = grid
		}
	}
}

// rowsOfPhrases puts each phrase into its row and column.
func rowsOfPhrases(lines [][]*phrase, columns []word) (rows [][]string) {
	add := func(place *phrase, text string) {
		column := max(0, slices.IndexFunc(columns, func(c word) bool { return place.left <= c.right }))
		rows[len(rows)-1][column] += " " + text
	}
	var group *phrase
	for i, line := range lines {
		if headsGroup(lines, i) {
			group = line[0]
			continue
		}
		if i == 0 || !wraps(lines[i-1], line) || i > 1 && isPair(line) {
			rows = append(rows, make([]string, len(columns)))
			if group != nil && isIndented(line[0], group) {
				add(group, line[0].text+" ("+group.text+")")
				line = line[1:]
			} else {
				group = nil
			}
		}
		for _, p := range line {
			add(p, p.text)
		}
	}
	return rows
}

// isPair reports whether a short line is a form's label and value, and not the ends of two cells that wrap.
func isPair(line []*phrase) bool {
	return len(line) == 2 && opensWithCapital(line[0]) && opensWithCapital(line[1])
}

func opensWithCapital(p *phrase) bool { return unicode.IsUpper([]rune(p.text)[0]) }

// headsGroup reports whether a lone label names the indented rows under it. It is no end of the cell above, since it
// would have fitted beside that.
func headsGroup(lines [][]*phrase, i int) bool {
	if i == 0 || i+1 == len(lines) || len(lines[i]) > 1 || len(lines[i-1]) < 2 || len(lines[i+1]) < 2 {
		return false
	}
	above := lines[i-1]
	label := lines[i][0]
	room := above[1].left - above[0].right
	wouldFit := room > label.right-label.left+label.height()
	return opensWithCapital(label) && overlap(above[0].word, label.word) && wouldFit && isIndented(lines[i+1][0], label)
}

func isIndented(name, under *phrase) bool {
	return opensWithCapital(name) && name.left-under.left > under.height()/2
}

// paired tells two columns that are read across from two blocks side by side, as in a letterhead.
func paired(rows [][]string) bool {
	across := 0
	for i, row := range rows {
		left := cellAt(row, 0)
		right := cellAt(row, 1)
		switch {
		case strings.Contains(right, ": "):
		case i == 0 && valueName.MatchString(right) && !digit.MatchString(right):
			return true
		case strings.HasSuffix(left, ":"),
			date.MatchString(right),
			quantity.MatchString(right),
			digit.MatchString(right) && !strings.Contains(right, " "):
			across++
		}
	}
	return across*2 >= len(rows)
}
