package values

import (
	"slices"
	"strings"
)

// Locate returns the bytes of a text in which the value first stands, even loosely.
func (v Value) Locate(text string) (start, end int, found bool) {
	words := wordsOf(text)
	for first := range words {
		count := v.wordsAt(words[first:])
		if count == 0 {
			continue
		}
		for i, field := range strings.Fields(text)[:first+count] {
			at := end + strings.Index(text[end:], field)
			end = at + len(field)
			if i == first {
				start = at
			}
		}
		if words[first].core != "" && words[first+count-1].core != "" {
			start += len(words[first].before)
			end -= len(words[first+count-1].after)
		}
		return start, end, true
	}
	return 0, 0, false
}

// wordsAt counts the words that the value takes up at the start of a text. It is zero if the value is not there.
func (v Value) wordsAt(text []word) int {
	count := len(v.words)
	if count <= len(text) && slices.EqualFunc(v.words, text[:count], word.resembles) {
		return count
	}
	if v.ungrouped == "" || !startsWithGroups(text, v.ungrouped, strings.EqualFold) {
		return 0
	}
	count = 1
	for !startsWithGroups(text[:count], v.ungrouped, strings.EqualFold) {
		count++
	}
	return count
}
