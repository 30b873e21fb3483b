// Package sentence finds where sentences end.
package sentence

import (
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/sentences"
)

// MaxBytes is as long as a sentence can be.
const MaxBytes = 2000

var (
	// abbreviations do not end a sentence.
	abbreviations = strings.Fields(
		"mr mrs ms dr prof st mt jr sr no nr vs approx est ca dept ext tel ref acct inv fig gen gov sen rep lt col sgt rev vol " +
			"jan feb mar apr jun jul aug sep sept oct nov dec mon tue tues wed thu thur thurs fri",
	)
	// closingAbbreviations end a sentence only before a capital.
	closingAbbreviations = strings.Fields("inc ltd co corp etc bros ave rd a.m p.m")
)

var lineBreaks = strings.NewReplacer("\r", " ", "\n", " ")

// Split yields parts of text, none longer than MaxBytes.
func Split(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		flat := lineBreaks.Replace(text)
		for start := 0; start < len(text); {
			end := start + firstSentence(Window(flat[start:]))
			if sentence := strings.TrimSpace(text[start:end]); sentence != "" && !yield(sentence) {
				return
			}
			start = end
		}
	}
}

// Window returns as much of text as one statement may hold, ending between words if it can.
func Window(text string) string {
	if len(text) <= MaxBytes {
		return text
	}
	end := MaxBytes
	if space := strings.LastIndexByte(text[:end], ' '); space > end/2 {
		return text[:space+1]
	}
	for end > MaxBytes-utf8.UTFMax && !utf8.RuneStart(text[end]) {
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
	case slices.Contains(closingAbbreviations, lower):
		first, _ := utf8.DecodeRuneInString(strings.TrimLeft(after, " "))
		return unicode.IsUpper(first)
	case slices.Contains(abbreviations, lower), r == '.':
		return false
	default:
		initial := unicode.IsLetter(r) && (size == len(last) || last[len(last)-size-1] == '.')
		return !initial || strings.HasPrefix(after, "The ")
	}
}
