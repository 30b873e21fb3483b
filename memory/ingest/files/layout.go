package files

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// word is text at a place on a page, measured from the top left.
type word struct {
	text                     string
	left, right, top, bottom float64
}

func (w word) height() float64 { return w.bottom - w.top }
func (w word) middle() float64 { return (w.top + w.bottom) / 2 }

func (w word) levelWith(other word) bool {
	return math.Abs(w.middle()-other.middle()) < max(w.height(), other.height())/2
}

// phrase is a run of words with no wide gap: a line of prose, or a line of a cell.
type phrase struct {
	word
	words int
	grid  *table
}

// layOut finds the paragraphs and tables of a page, whose words come in reading order.
func layOut(words []word, out *outline) {
	phrases := joinWords(words)
	findTables(phrases)
	var prose []*phrase
	written := map[*table]bool{}
	for _, p := range phrases {
		if p.grid == nil {
			prose = append(prose, p)
		} else if !written[p.grid] {
			writeProse(prose, out)
			prose = nil
			written[p.grid] = true
			if !p.grid.write(out) {
				writeLines(p.grid.rows, out)
			}
		}
	}
	writeProse(prose, out)
}

var listMark = regexp.MustCompile(`^(?:[-–*•◦▪●○■¢\p{Co}]|\d{1,2}[.)]|\(?[a-z]\))(?: |$)`)

func joinWords(words []word) (phrases []*phrase) {
	for _, w := range words {
		if len(phrases) > 0 {
			last := phrases[len(phrases)-1]
			gap := w.left - last.right
			size := max(last.height(), w.height())
			if last.words == 1 && listMark.MatchString(last.text) {
				size *= 3
			}
			if w.levelWith(last.word) && w.right > last.left-size && gap < 0.8*size && last.words < 200 {
				last.text += " " + w.text
				last.left = min(last.left, w.left)
				last.right = max(last.right, w.right)
				last.words++
				continue
			}
		}
		phrases = append(phrases, &phrase{word: w, words: 1})
	}
	return phrases
}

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
		for len(lines[start]) > 1 && end < len(lines) && continuesTable(lines[start], lines[end-1], lines[end]) {
			end++
		}
		markTable(lines[start:end])
		start = end
	}
}

func continuesTable(first, above, line []*phrase) bool {
	gap := (line[0].top - above[0].bottom) / line[0].height()
	crossed := func(p *phrase) bool {
		return len(slices.DeleteFunc(slices.Clone(first), func(head *phrase) bool { return !overlap(head.word, p.word) })) > 1
	}
	if len(line) > maxSpan || len(first) > maxSpan || slices.ContainsFunc(line, crossed) {
		return false
	}
	return len(line) > 1 && gap < 2.5 && len(line) <= len(first)+1 || wraps(above, line)
}

// wraps reports whether a line only carries on cells of the one above.
func wraps(above, line []*phrase) bool {
	return (line[0].top-above[0].bottom)/line[0].height() < 0.45 && (len(line) == 1 || len(line)*2 <= len(above)) &&
		!slices.ContainsFunc(line, func(p *phrase) bool { return quantity.MatchString(p.text) })
}

func overlap(a, b word) bool { return a.left < b.right && b.left < a.right }

func markTable(lines [][]*phrase) {
	all := slices.Concat(lines...)
	var columns []word
	for _, p := range slices.SortedFunc(slices.Values(all), func(a, b *phrase) int { return cmp.Compare(a.left, b.left) }) {
		if last := len(columns) - 1; last >= 0 && overlap(columns[last], p.word) {
			columns[last].right = max(columns[last].right, p.right)
		} else {
			columns = append(columns, p.word)
		}
	}
	long := len(slices.DeleteFunc(slices.Clone(all), func(p *phrase) bool { return p.words < 5 }))
	if len(lines) < 2 || len(columns) < 2 || len(columns) > maxSpan || long*2 > len(all) {
		return
	}
	grid := new(table)
	for i, line := range lines {
		if i == 0 || !wraps(lines[i-1], line) || i > 1 && isPair(line) {
			grid.rows = append(grid.rows, make([]string, len(columns)))
		}
		for _, p := range line {
			column := max(0, slices.IndexFunc(columns, func(c word) bool { return p.left <= c.right }))
			grid.rows[len(grid.rows)-1][column] += " " + p.text
		}
	}
	if len(grid.rows) > 1 && (len(columns) > 2 || paired(tidy(grid.rows))) {
		for _, p := range all {
			p.grid = grid
		}
	}
}

// isPair reports whether a short line is a form's label and value, and not the ends of two cells that wrap.
func isPair(line []*phrase) bool {
	opens := func(p *phrase) bool { return unicode.IsUpper([]rune(p.text)[0]) }
	return len(line) == 2 && opens(line[0]) && opens(line[1])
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

// writeProse joins the lines that the page's width broke, and no others.
func writeProse(lines []*phrase, out *outline) {
	var text string
	if len(lines) > 0 {
		if first, _ := utf8.DecodeRuneInString(lines[0].text); unicode.IsLower(first) {
			lines[0].text = out.takeUnfinished() + lines[0].text
		}
	}
	for i, line := range lines {
		switch first, _ := utf8.DecodeRuneInString(line.text); {
		case i > 0 && line.levelWith(lines[i-1].word):
			text += " " + line.text
		case i > 0 && carriesOn(lines[max(0, i-4):min(len(lines), i+4)], lines[i-1], line):
			if stem, broken := strings.CutSuffix(text, "\u00ad"); broken && unicode.IsLower(first) {
				text = stem + line.text
			} else if broken || strings.HasSuffix(text, "-") && !strings.HasSuffix(text, " -") {
				text = strings.TrimSuffix(stem, "-") + "-" + line.text
			} else {
				text += " " + line.text
			}
		default:
			out.paragraph(text)
			text = line.text
			if !unicode.IsDigit(first) {
				text = listMark.ReplaceAllString(text, "- ")
			}
		}
	}
	out.paragraph(text)
}

func carriesOn(near []*phrase, above, line *phrase) bool {
	size := max(above.height(), line.height())
	first, _ := utf8.DecodeRuneInString(line.text)
	if gap := line.top - above.bottom; listMark.MatchString(line.text) || gap > 1.2*size {
		return false
	} else if unicode.IsLower(first) {
		return true
	} else if gap < -size || gap > 0.8*size || min(above.height(), line.height()) < 0.72*size {
		return false
	}
	margin := above.right
	for _, p := range near {
		if overlap(p.word, above.word) {
			margin = max(margin, p.right)
		}
	}
	next, _, _ := strings.Cut(line.text, " ")
	needed := (line.right - line.left) * float64(len(next)+2) / float64(len(line.text))
	return above.words >= 5 && above.right+needed > margin && !strings.HasSuffix(next, ":")
}
