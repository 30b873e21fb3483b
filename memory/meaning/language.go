package meaning

import (
	"strings"
	"unicode"
)

// IsLegible reports whether most of a text's letters are Latin. To the model, all texts in another script are alike.
func IsLegible(text string) bool {
	lead := 0
	for _, r := range text {
		if unicode.Is(unicode.Latin, r) {
			lead++
		} else if unicode.IsLetter(r) {
			lead--
		}
	}
	return lead > 0
}

// SeemsEnglish reports whether a text is legible, and the models know at least half of its words. Names do not count,
// and a text with few other words has the benefit of the doubt.
func (m *Models) SeemsEnglish(text string) bool {
	const fewWords, shortWord = 2, 2
	text = text[:min(len(text), maxBytes)]
	var words, known int
	for word := range strings.FieldsSeq(text) {
		word = strings.TrimFunc(word, unicode.IsPunct)
		if len(word) <= shortWord || strings.TrimFunc(word, unicode.IsLower) != "" {
			continue
		}
		words++
		if m.pieces.Has(word) {
			known++
		}
	}
	return IsLegible(text) && (words <= fewWords || 2*known >= words)
}
