package stated

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"stale/memory/ingest/internal/english"
	"stale/memory/lists"
)

// StartsOn returns the day from which a statement holds, as read on a day. It is zero if the statement gives none.
func StartsOn(content string, today time.Time) time.Time { return english.Parse(content).Start(today) }

// span is a value or a whole name, with its place in a text. Its text is all that lies there.
type span struct {
	english.Term

	start, end int
}

// spansOf finds the values and names of a text. It passes over any that reading has spelled otherwise.
func spansOf(text string) []span {
	p := english.Cut(text)
	starts := startsOf(p, text)
	var spans []span
	var previous english.Term
	for i := 0; i < len(p); {
		t, taken := english.ReadValue(p[i:], &previous)
		if taken == 0 {
			t, taken = english.ReadWord(p, i, false)
		}
		t.Text = p[i].Text
		previous = t
		start, last := starts[i], i+taken-1
		i += taken
		if start < 0 || starts[last] < 0 || t.Role != "" || t.Kind == english.Word || t.Kind == english.Period {
			continue
		}
		if n := len(
			spans,
		) - 1; t.Kind == english.Name && n >= 0 && spans[n].Kind == english.Name &&
			text[spans[n].end:start] == " " {
			start = spans[n].start
			spans = spans[:n]
		}
		end := starts[last] + len(p[last].Text)
		t.Text = text[start:end]
		spans = append(spans, span{t, start, end})
	}
	return spans
}

// startsOf returns where each piece begins in the text that it was cut from, or -1.
func startsOf(p english.Pieces, text string) []int {
	// Between two pieces lie spaces, and perhaps one that was not found.
	const slack = 12
	starts := make([]int, len(p))
	at := 0
	for i, next := range p {
		at = len(text) - len(strings.TrimLeft(text[at:], " \t\r\n"))
		starts[i] = strings.Index(text[at:min(len(text), at+len(next.Text)+slack)], next.Text)
		if starts[i] >= 0 {
			starts[i] += at
			at = starts[i] + len(next.Text)
		}
	}
	return starts
}

// sameAs reports whether two spans give one value, however it is spelled.
func (s span) sameAs(other span) bool {
	if s.Kind == english.Name || other.Kind == english.Name {
		return strings.EqualFold(s.Text, other.Text)
	}
	a, b := valueOf(s.Term), valueOf(other.Term)
	sameCurrency := s.Kind != english.Money || s.Detail == other.Detail
	return a.sort == b.sort && a.key == b.key && sameYear(a.year, b.year) && sameCurrency
}

// Swaps holds the values that have been replaced, each with the one that took its place.
type Swaps struct{ pairs [][2]span }

// Add takes the values in which a text and its replacement differ, where it is clear which stands for which.
func (s *Swaps) Add(was, now string) {
	before, after := statedIn(was), statedIn(now)
	gone, fresh := lacking(before, after), lacking(after, before)
	for _, sort := range lists.Distinct(lists.Map(gone, sortOf)) {
		otherSort := func(v span) bool { return sortOf(v) != sort }
		olds := slices.DeleteFunc(slices.Clone(gone), otherSort)
		news := slices.DeleteFunc(slices.Clone(fresh), otherSort)
		// "$120 from 1 March" brings a date that replaces none, so only sorts that lost a value are looked at.
		for i := 0; i < len(olds) && len(olds) == len(news); i++ {
			s.pairs = append(s.pairs, [2]span{olds[i], news[i]})
		}
	}
}

func sortOf(v span) english.Kind { return valueOf(v.Term).sort }

// statedIn leaves out the values that a text gives as former ones.
func statedIn(text string) []span {
	stated := setOf(valuesOf(text))
	return slices.DeleteFunc(
		spansOf(text),
		func(v span) bool { return v.Kind != english.Name && !stated.has(valueOf(v.Term)) },
	)
}

func lacking(spans, others []span) []span {
	return slices.DeleteFunc(slices.Clone(spans), func(v span) bool { return slices.ContainsFunc(others, v.sameAs) })
}

// Apply returns a sentence with each replaced value swapped for its successor.
func (s *Swaps) Apply(text string) string { return s.apply(text, false) }

// ApplyToArgument is Apply for one string or number of a call, where a figure alone may stand for any amount.
func (s *Swaps) ApplyToArgument(text string) string { return s.apply(text, true) }

func (s *Swaps) apply(text string, isArgument bool) string {
	if len(s.pairs) == 0 {
		return text
	}
	if day, clock, isMoment := strings.Cut(text, "T"); isMoment && isoDate.MatchString(day) {
		return s.apply(day, isArgument) + "T" + clock
	}
	isFigure := isArgument && plainFigure.MatchString(text)
	for _, found := range slices.Backward(spansOf(text)) {
		var choices []string
		for _, pair := range s.pairs {
			if spelled := respell(found, pair[0], pair[1], isFigure); spelled != "" {
				choices = append(choices, spelled)
			}
		}
		if choices = lists.Distinct(choices); len(choices) == 1 {
			text = text[:found.start] + choices[0] + text[found.end:]
		}
	}
	return text
}

var (
	isoDate     = regexp.MustCompile(`^\d{4}-\d\d-\d\d$`)
	plainFigure = regexp.MustCompile(`^\d+(\.\d+)?$`)
)

// respell returns now, written as found writes was. It is empty if found is not was.
func respell(found, was, now span, isFigure bool) string {
	old, fresh := valueOf(was.Term), valueOf(now.Term)
	switch {
	case isFigure && was.Kind.IsAmount():
		figure := amountOf(english.Term{Kind: english.Number, Key: found.Text}).key
		return cmp.Or(
			ifEqual(figure, old.key, fresh.key), ifEqual(figure, old.scaled, fresh.scaled),
			ifEqual(figure, writtenFigure(was), writtenFigure(now)),
		)
	case !found.sameAs(was):
		return ""
	case found.Kind == english.Date && isoDate.MatchString(found.Text):
		var month, day int
		if _, err := fmt.Sscanf(now.Key, "%d/%d", &month, &day); err != nil || now.Unsure {
			return ""
		}
		return fmt.Sprintf("%s-%02d-%02d", cmp.Or(now.Detail, found.Detail), month, day)
	case found.Kind == english.Code && !strings.Contains(found.Text, " "):
		return strings.ReplaceAll(now.Text, " ", "")
	default:
		return now.Text
	}
}

// writtenFigure returns the 30 of "30 days".
func writtenFigure(amount span) string {
	figure, _, _, _ := english.ReadNumber(english.Cut(amount.Text))
	return figure
}

func ifEqual(a, b, then string) string {
	if a == b {
		return then
	}
	return ""
}
