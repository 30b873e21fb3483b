package values

import (
	"strings"
	"unicode"

	"github.com/mtibben/confusables"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Identity returns a text that is the same for all the spellings of an id, such as "INV-0042" and "inv 42". It leaves
// out letter case, spacing, punctuation, accents, leading zeros and the differences between look-alikes. It errs towards
// sameness, so it may be a reason to stop something, and never to trust it. It is empty with no letter or digit.
func Identity(text string) string {
	text = norm.NFKD.String(text)
	// The point of an amount counts: 12.50 is not 1250.
	if number := strings.TrimPrefix(wordOf(strings.Map(withoutBlanks, text)).number, "-"); number != "" {
		return number
	}
	capitals := strings.ToUpper(cases.Fold().String(text))
	skeleton := confusables.Skeleton(strings.Map(letterOrDigit, capitals))
	return withoutLeadingZeros(strings.Map(byShape, skeleton))
}

func withoutBlanks(r rune) rune {
	if unicode.In(r, unicode.White_Space, unicode.Cf, unicode.Other_Default_Ignorable_Code_Point) {
		return -1
	}
	return r
}

// letterOrDigit drops anything else, and gives the digits of every script as 0 to 9.
func letterOrDigit(r rune) rune {
	switch {
	case unicode.IsDigit(r):
		// Unicode keeps each script's digits in a run of ten that starts with its zero.
		zero := r
		for unicode.IsDigit(zero - 1) {
			zero--
		}
		return '0' + (r-zero)%10
	case unicode.IsLetter(r):
		return withoutBlanks(r)
	default:
		return -1
	}
}

// byShape reads the letters that pass for digits as those digits. A skeleton has it the other way round.
func byShape(r rune) rune {
	switch r = unicode.ToLower(r); r {
	case 'o':
		return '0'
	case 'l', 'i':
		return '1'
	default:
		return r
	}
}

func withoutLeadingZeros(text string) string {
	var kept strings.Builder
	inNumber := false
	for i := range len(text) {
		c := text[i]
		if c == '0' && !inNumber && i+1 < len(text) && isDigit(text[i+1]) {
			continue
		}
		inNumber = isDigit(c)
		kept.WriteByte(c)
	}
	return kept.String()
}
