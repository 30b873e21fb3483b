package claims

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/sentences"
)

// passage is a paragraph, a list item or a line that stands alone.
type passage struct {
	start, end int
	// heading is the latest one above it that names a subject.
	heading string
	// isField is true of "Price: $9".
	isField bool
	// isItem is true of an item in a list.
	isItem bool
}

var (
	bullet      = pattern(`^(?:(?:[-*+•◦‣–]|#+|\d{1,2}[.)])\s+)(?:\[[ xX]\]\s+)?`)
	field       = pattern(`^[^:.!?]{1,40}:\s+\S`)
	subjectLine = anchored(`(?:(?:subject|re|fwd?|aw):\s*)+`)
	// abbreviations do not end a sentence.
	abbreviations = numbered(
		1,
		"mr mrs ms dr prof st mt jr sr no nr vs approx est ca dept ext tel ref acct inv fig gen gov sen rep lt col sgt rev vol",
		"jan feb mar apr jun jul aug sep sept oct nov dec mon tue tues wed thu thur thurs fri",
	)
	// closingAbbreviations end a sentence only before a capital.
	closingAbbreviations = numbered(1, "inc ltd co corp etc bros ave rd a.m p.m")
)

// wrapWidth is the shortest line that a mail client is taken to have wrapped.
const wrapWidth = 55

// passagesOf joins wrapped lines, and gives each passage its heading.
func passagesOf(text string, lines []line) []passage {
	var found []passage
	var title line
	var heading, above string
	previous := ""
	for i, l := range lines {
		lead := l.text[:min(len(l.text), 64)]
		marker := len(bullet().FindString(lead))
		isField := strings.Contains(lead, ":") && field().MatchString(lead[marker:])
		switch listed := marker > 0 || isField; {
		case l.text == "":
		case !listed && continues(previous, l.text):
			found[len(found)-1].end = l.end()
		case isHeading(l.text), len(found) == 0 && isTitle(lines[i:]):
			above = heading
			if named := asSetting(withoutAsides(l.text + " ")); named != "" || strings.HasSuffix(l.text, ":") {
				heading = named
			}
			title = l
			l.text = ""
		case !listed && strings.HasSuffix(title.text, ":") && strings.TrimSpace(text[title.end():l.start]) == "" && !parse(l.text).shaped:
			// It was no heading, but a field with its value below.
			found = append(found, passage{start: title.start, end: l.end()})
			heading = above
		default:
			found = append(found, passage{l.start + marker, l.end(), heading, isField, marker > 0})
		}
		previous = l.text
		if l.text != "" {
			title = line{}
		}
	}
	return found
}

// isTitle reports whether a message's first line is its subject, set above the text.
func isTitle(lines []line) bool {
	text := lines[0].text
	if len(text) > 80 || nextText(lines[1:]) == "" || strings.ContainsAny(text[len(text)-1:], ".,!") {
		return false
	}
	s := parse(withoutAsides(text))
	return (lines[1].text == "" || subjectLine().MatchString(text)) && !s.copular && !s.signals() && !s.has(isAmount) &&
		!talk().MatchString(withoutAsides(text))
}

func isHeading(text string) bool {
	if len(text) > 80 {
		return false
	}
	if strings.HasSuffix(strings.TrimRight(text, "*_"), ":") {
		return strings.Count(text, " ") < 5 && !tellsValue(text)
	}
	return strings.HasPrefix(strings.TrimLeft(text, "#"), " ") && !parse(text).copular
}

// continues reports whether a line break is only wrapping, or leads from a colon to its value.
func continues(previous, text string) bool {
	if previous == "" || strings.HasPrefix(text, "|") {
		return false
	}
	last := strings.ToLower(previous[strings.LastIndexByte(previous, ' ')+1:])
	p, _ := known().phraseAt(pieces{{lower: last}})
	if last == "the" ||
		strings.Count(previous, " ") > 1 && (p.role.isLink() || p.role == is || p.role == joiner || p.role == article) {
		return true
	}
	return strings.HasSuffix(previous, ":") ||
		len(previous) >= wrapWidth && (!capitalised(text) || strings.HasSuffix(previous, ","))
}

var lineBreaks = strings.NewReplacer("\r", " ", "\n", " ")

// sentencesOf yields parts of text, none longer than maxStatementBytes.
func sentencesOf(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		flat := lineBreaks.Replace(text)
		for start := 0; start < len(text); {
			end := start + firstSentence(window(flat[start:]))
			if sentence := strings.TrimSpace(text[start:end]); sentence != "" && !yield(sentence) {
				return
			}
			start = end
		}
	}
}

// window returns as much of text as one statement may hold, ending between words if it can.
func window(text string) string {
	if len(text) <= maxStatementBytes {
		return text
	}
	end := maxStatementBytes
	if space := strings.LastIndexByte(text[:end], ' '); space > end/2 {
		return text[:space+1]
	}
	for end > maxStatementBytes-utf8.UTFMax && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end]
}

// firstSentence returns a length. Unicode's rules break after "Dr." and not before a lower-case letter, so both are put right.
func firstSentence(text string) int {
	for at := 0; ; at += 2 {
		stop := strings.Index(text[at:], ". ")
		if stop < 0 {
			break
		}
		at += stop
		if endsSentence(text[:at], text[at+2:]) {
			text = text[:at+2]
			break
		}
	}
	for each := sentences.FromString(text); each.Next(); {
		before, dotted := strings.CutSuffix(strings.TrimSpace(text[:each.End()]), ".")
		if !dotted || endsSentence(before, text[each.End():]) {
			return each.End()
		}
	}
	return len(text)
}

// endsSentence judges a full stop between two texts.
func endsSentence(before, after string) bool {
	last := before[strings.LastIndexAny(before, " (")+1:]
	lower := strings.ToLower(last)
	switch r, size := utf8.DecodeLastRuneInString(last); {
	case closingAbbreviations[lower] != 0:
		return capitalised(strings.TrimLeft(after, " "))
	case abbreviations[lower] != 0, r == '.':
		return false
	default:
		initial := unicode.IsLetter(r) && (size == len(last) || last[len(last)-size-1] == '.')
		return !initial || strings.HasPrefix(after, "The ")
	}
}

var clauseBreak = pattern(`(?:;|,? and|,? but|, so)\s+`)

// clausesOf parts "the price is $9 and the deadline is Friday", where each part stands alone.
func clausesOf(sentence string) []string {
	// A condition holds for every clause after it.
	if len(sentence) > maxMarkerBytes || strings.HasPrefix(sentence, "If ") ||
		!strings.Contains(sentence, ";") && !strings.Contains(sentence, " and") && !strings.Contains(sentence, " but") {
		return []string{sentence}
	}
	for _, at := range clauseBreak().FindAllStringIndex(sentence, 4) {
		if left, right := sentence[:at[0]], sentence[at[1]:]; standsAlone(left) && standsAlone(right) && opensSubject(right) {
			return append([]string{left}, clausesOf(right)...)
		}
	}
	return []string{sentence}
}

func standsAlone(clause string) bool {
	s := parse(clause)
	first, _, _ := strings.Cut(clause, " and ")
	return s.shaped && !s.loose && !strings.Contains(clause, ":") && s.head() != nil && len(s.terms) > 1 &&
		!s.terms[len(s.terms)-1].inTopic && len(parse(first).terms) <= longFrame+1
}

// opensSubject tells "and the fee is" from "and fees are", which may lean on what came before.
func opensSubject(clause string) bool {
	return capitalised(clause) || strings.HasPrefix(clause, "the ") || strings.HasPrefix(clause, "our ")
}
