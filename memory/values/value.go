package values

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// longNumberDigits is how many digits make a value an account or phone number, whose grouping does not matter.
	longNumberDigits = 7
	maxLongNumber    = 64
	minLength        = 4
)

// Value is a value that is ready to be looked for.
type Value struct {
	text  string
	words []word
	// ungrouped is set for an account or phone number. It holds the letters and digits alone.
	ungrouped string
}

// Of prepares a value. A JSON number must be given in plain digits, with no exponent.
func Of(text string) Value {
	v := Value{text: text, words: wordsOf(text)}
	v.ungrouped = longNumber(v.words)
	return v
}

func longNumber(words []word) string {
	var joined strings.Builder
	for _, w := range words {
		part, ok := w.ungrouped()
		if !ok || strings.Trim(w.before+w.after, "()+-") != "" || joined.Len()+len(part) > maxLongNumber {
			return ""
		}
		joined.WriteString(part)
	}
	if len(digitsOf(joined.String())) < longNumberDigits {
		return ""
	}
	return joined.String()
}

func digitsOf(text string) string {
	return strings.Map(func(r rune) rune {
		if isDigit(r) {
			return r
		}
		return -1
	}, text)
}

func (v Value) String() string { return v.text }

// IsShort reports whether a value is so short that it could stand in a text by chance.
func (v Value) IsShort() bool { return utf8.RuneCountInString(v.text) < minLength }

// IsLongNumber reports whether a value is an account or phone number.
func (v Value) IsLongNumber() bool { return v.ungrouped != "" }

// In reports whether the value stands in a text.
func (v Value) In(text string) bool {
	words := wordsOf(text)
	return v.wordsIn(words, word.standsAs) || v.groupsIn(words, func(a, b string) bool { return a == b })
}

// LooselyIn is In without regard to letter case and outer punctuation. It finds where a value may have come from,
// and must never be a reason to trust it.
func (v Value) LooselyIn(text string) bool {
	words := wordsOf(text)
	return v.wordsIn(words, word.resembles) || v.groupsIn(words, strings.EqualFold)
}

func (v Value) wordsIn(text []word, same func(value, text word) bool) bool {
	if len(v.words) == 0 {
		return false
	}
	for start := 0; start+len(v.words) <= len(text); start++ {
		if slices.EqualFunc(v.words, text[start:start+len(v.words)], same) {
			return true
		}
	}
	return false
}

// groupsIn reports whether some neighbouring words of a text, joined, are the value's long number.
func (v Value) groupsIn(text []word, same func(a, b string) bool) bool {
	if v.ungrouped == "" {
		return false
	}
	international := strings.Contains(v.words[0].before, "+")
	for start := range text {
		if international && !strings.Contains(text[start].before, "+") {
			continue
		}
		if startsWithGroups(text[start:], v.ungrouped, same) {
			return true
		}
	}
	return false
}

func startsWithGroups(text []word, rest string, same func(a, b string) bool) bool {
	for _, w := range text[:min(len(text), maxLongNumber)] {
		part, ok := w.ungrouped()
		if !ok || len(part) > len(rest) || !same(part, rest[:len(part)]) {
			return false
		}
		rest = rest[len(part):]
		if rest == "" {
			return true
		}
		// A comma or a full stop ends a number.
		if strings.Trim(w.after, ")-") != "" {
			return false
		}
	}
	return false
}

// Echo is all that was sent to a tool, which it may give back in another form.
type Echo struct {
	texts []string
	// squashed holds the letters and digits of all the texts, end to end.
	squashed string
}

func EchoOf(texts []string) Echo { return Echo{texts, squash(strings.Join(texts, ""))} }

// minSquashed is how many letters and digits a value needs for a match inside other words not to be chance.
const minSquashed = 7

// Holds reports whether the value was sent: as whole words or, if it is long, in any spelling or in pieces.
func (e Echo) Holds(v Value) bool {
	if squashed := squash(v.text); len(squashed) >= minSquashed && strings.Contains(e.squashed, squashed) {
		return true
	}
	return slices.ContainsFunc(e.texts, func(text string) bool {
		return v.LooselyIn(text) || v.LooselyIn(strings.Join(Pieces(text), " "))
	})
}

// squash keeps only the letters and digits of a text, in lower case.
func squash(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, text)
}

// Pieces cuts a text where a tool might: at white space, and at the punctuation of queries, lists and markup.
func Pieces(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool {
		return unicode.IsSpace(r) || strings.ContainsRune(`"'<>=:;,&?|/\()[]{}`, r)
	})
}
