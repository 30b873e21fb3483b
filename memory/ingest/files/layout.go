package files

import (
	"math"
	"regexp"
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
