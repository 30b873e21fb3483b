package values

import (
	"iter"
	"slices"
	"strings"
)

// Tokens let an index find the few texts in which a value may stand.

func (w word) token() string {
	switch {
	case w.number != "":
		return w.number
	case w.core == "":
		return w.before
	default:
		return strings.ToLower(w.core)
	}
}

// endingToken stands for the last digits of a long number, which are the same however it is grouped.
func endingToken(digits string) string { return "#" + digits[len(digits)-longNumberDigits:] }

// Tokens yields the tokens under which to index a text. Some may come more than once.
func Tokens(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		var lastDigits string
		for field := range strings.FieldsSeq(text) {
			w := wordOf(field)
			if !yield(w.token()) {
				return
			}
			if !hasDigit(w.core) {
				continue
			}
			part, ok := w.ungrouped()
			if !ok {
				lastDigits = ""
				continue
			}
			lastDigits = lastDigits[max(0, len(lastDigits)-longNumberDigits):] + digitsOf(part)
			if len(lastDigits) >= longNumberDigits && !yield(endingToken(lastDigits)) {
				return
			}
		}
	}
}

// Searches returns lists of tokens. A text in which the value stands, even loosely, has every token of one list.
func (v Value) Searches() [][]string {
	if len(v.words) == 0 {
		return nil
	}
	tokens := make([]string, len(v.words))
	for i, w := range v.words {
		tokens[i] = w.token()
	}
	slices.Sort(tokens)
	searches := [][]string{slices.Compact(tokens)}
	if v.ungrouped != "" {
		searches = append(searches, []string{endingToken(digitsOf(v.ungrouped))})
	}
	return searches
}

// Key returns a text that is the same for values that stand loosely for one another.
func (v Value) Key() string {
	if v.ungrouped != "" {
		return strings.ToLower(v.ungrouped)
	}
	tokens := make([]string, len(v.words))
	for i, w := range v.words {
		tokens[i] = w.token()
	}
	return strings.Join(tokens, " ")
}

// maxGroups is the most words that an account or phone number is written in.
const maxGroups = 9

// Parts returns the values that could be read out of this one: each word, each of its Pieces, and each long number
// that neighbouring words make. No two have the same Key.
func (v Value) Parts() []Value {
	var parts []Value
	seen := map[string]bool{"": true}
	add := func(part Value) {
		if key := part.Key(); !seen[key] {
			seen[key] = true
			parts = append(parts, part)
		}
	}
	for _, texts := range [][]string{strings.Fields(v.text), Pieces(v.text)} {
		words := wordsOf(strings.Join(texts, " "))
		cores := make([]string, len(words))
		for i, w := range words {
			cores[i] = w.core
			add(Of(strings.TrimFunc(texts[i], isSentencePunctuation)))
		}
		for start := range words {
			for end := start + 2; end <= min(start+maxGroups, len(words)); end++ {
				if !hasDigit(cores[start]) || !hasDigit(cores[end-1]) {
					continue
				}
				if joined := Of(strings.Join(cores[start:end], " ")); joined.ungrouped != "" {
					add(joined)
				}
			}
		}
	}
	return parts
}

func isSentencePunctuation(r rune) bool { return isOuter(r) && r != '-' }

// IsCode reports whether a value is more than ordinary words or a small number: it has an @ or a point inside a word,
// letters with digits, or many digits.
func (v Value) IsCode() bool {
	return v.ungrouped != "" || slices.ContainsFunc(v.words, func(w word) bool {
		return w.number == "" && len(w.core) >= minLength && (hasDigit(w.core) || strings.ContainsAny(w.core, "@."))
	})
}
