package claims

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"stale/memory/ingest/internal/english"
	"stale/memory/ingest/internal/lazy"
	"stale/memory/ingest/mailtext"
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
	bullet      = lazy.Regexp(`^(?:(?:[-*+•◦‣–]|#+|\d{1,2}[.)])\s+)(?:\[[ xX]\]\s+)?`)
	field       = lazy.Regexp(`^[^:.!?]{1,40}:\s+\S`)
	replyLine   = anchored(`(?:re|aw):`)
	subjectLine = anchored(`(?:(?:subject|re|fwd?|aw):\s*)+`)
)

// wrapWidth is the shortest line that a mail client is taken to have wrapped.
const wrapWidth = 55

// passagesOf joins wrapped lines, and gives each passage its heading.
func passagesOf(text string, lines []mailtext.Line) []passage {
	var found []passage
	var title mailtext.Line
	var heading, above string
	previous := ""
	wrapped := isWrapped(lines)
	for i, l := range lines {
		lead := l.Text[:min(len(l.Text), 64)]
		marker := len(bullet().FindString(lead))
		isField := strings.Contains(lead, ":") && field().MatchString(lead[marker:])
		switch listed := marker > 0 || isField; {
		case l.Text == "":
		case !listed && continues(previous, l.Text, wrapped):
			found[len(found)-1].end = l.End()
		case isHeading(l.Text), len(found) == 0 && isTitle(lines[i:]):
			above = heading
			named := asSetting(withoutAsides(strings.TrimLeft(l.Text, "# ") + " "))
			if named != "" || strings.HasSuffix(l.Text, ":") {
				heading = named
			}
			title = l
			l.Text = ""
		case !listed && strings.HasSuffix(title.Text, ":") && strings.TrimSpace(text[title.End():l.Start]) == "" && !english.Parse(l.Text).Shaped:
			// It was no heading, but a field with its value below.
			found = append(found, passage{start: title.Start, end: l.End()})
			heading = above
		default:
			found = append(found, passage{l.Start + marker, l.End(), heading, isField, marker > 0})
		}
		previous = l.Text
		if l.Text != "" {
			title = mailtext.Line{}
		}
	}
	return found
}

// isTitle reports whether a message's first line is its subject, set above the text.
func isTitle(lines []mailtext.Line) bool {
	text := lines[0].Text
	if len(text) > 80 || mailtext.NextText(lines[1:]) == "" || strings.ContainsAny(text[len(text)-1:], ".,!") {
		return false
	}
	s := english.Parse(withoutAsides(text))
	return (lines[1].Text == "" || subjectLine().MatchString(text)) && !s.Copular && !s.Signals() &&
		!s.Has(english.IsAmount) &&
		!talk().MatchString(withoutAsides(text))
}

func isHeading(text string) bool {
	if len(text) > 80 {
		return false
	}
	if strings.HasSuffix(strings.TrimRight(text, "*_"), ":") {
		return strings.Count(text, " ") < 5 && !tellsValue(text)
	}
	title, marked := strings.CutPrefix(strings.TrimLeft(text, "#"), " ")
	if !marked {
		return false
	}
	// A subject line may be news, "Price: $9", but a reply's only repeats that of the first mail.
	s := english.Parse(withoutAsides(title))
	isNews := s.Copular && (!field().MatchString(withoutAsides(title)) || s.Has(english.IsAmount) || s.Has(isLong))
	return !isNews || replyLine().MatchString(title)
}

// isWrapped reports whether a text has long lines that go on in lower case. Its other long lines then do too.
func isWrapped(lines []mailtext.Line) bool {
	for i := 1; i < len(lines); i++ {
		first, _ := utf8.DecodeRuneInString(lines[i].Text)
		if len(lines[i-1].Text) >= wrapWidth && unicode.IsLower(first) {
			return true
		}
	}
	return false
}

// continues reports whether a line break is only wrapping, or leads from a colon to its value.
func continues(previous, text string, wrapped bool) bool {
	if previous == "" || strings.HasPrefix(text, "|") {
		return false
	}
	last := strings.ToLower(previous[strings.LastIndexByte(previous, ' ')+1:])
	p, _ := english.Known().PhraseAt(english.Pieces{{Lower: last}})
	if last == "the" ||
		strings.Count(previous, " ") > 1 &&
			(p.Role.IsLink() || p.Role == english.Is || p.Role == english.Joiner || p.Role == english.Article) {
		return true
	}
	return strings.HasSuffix(previous, ":") ||
		len(previous) >= wrapWidth && (wrapped || !english.Capitalised(text) || strings.HasSuffix(previous, ","))
}

var clauseBreak = lazy.Regexp(`(?:;|,? and|,? but|, so)\s+`)

// clausesOf parts "the price is $9 and the deadline is Friday", where each part stands alone.
func clausesOf(sentence string) []string {
	// A condition holds for every clause after it.
	if len(sentence) > mailtext.MaxMarkerBytes || strings.HasPrefix(sentence, "If ") ||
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
	s := english.Parse(clause)
	first, _, _ := strings.Cut(clause, " and ")
	return s.Shaped && !s.Loose && !strings.Contains(clause, ":") && s.Head() != nil && len(s.Terms) > 1 &&
		!s.Terms[len(s.Terms)-1].InTopic && len(english.Parse(first).Terms) <= longFrame+1
}

// opensSubject tells "and the fee is" from "and fees are", which may lean on what came before.
func opensSubject(clause string) bool {
	return english.Capitalised(clause) || strings.HasPrefix(clause, "the ") || strings.HasPrefix(clause, "our ")
}
