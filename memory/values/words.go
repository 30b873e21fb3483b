// Package values says whether a value, such as an argument of a call, stands in a text.
//
// A value stands in a text if it is the whole text, or whole words of it. The spelling of a number does not matter,
// nor does the grouping of an account or phone number. Any other difference does, a look-alike letter included.
package values

import (
	"net/netip"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// word is a run of characters between white space.
type word struct {
	// before and after are its outer punctuation, and core is what lies between them.
	before, core, after string
	// number is the core's value in plain digits, if it is a number.
	number string
}

func isOuter(r rune) bool { return unicode.IsPunct(r) || unicode.IsSymbol(r) }

func isDigit[T rune | byte](c T) bool { return c >= '0' && c <= '9' }

func hasDigit(text string) bool { return strings.ContainsFunc(text, isDigit) }

func wordOf(text string) word {
	rest := strings.TrimLeftFunc(text, isOuter)
	core := strings.TrimRightFunc(rest, isOuter)
	w := word{before: text[:len(text)-len(rest)], core: core, after: rest[len(core):]}
	// The point of ".5" belongs to the number, so it must not be read as 5.
	if strings.HasSuffix(w.before, ".") && !strings.HasSuffix(w.before, "..") && isAllDigits(core) {
		w.before = strings.TrimSuffix(w.before, ".")
		w.core = "." + core
		core = "0." + core
	}
	w.number = plainNumber(core)
	if w.number != "" && w.number != "0" && strings.ContainsAny(w.before, "-−") {
		w.number = "-" + w.number
	}
	return w
}

func wordsOf(text string) []word {
	var words []word
	for field := range strings.FieldsSeq(text) {
		words = append(words, wordOf(field))
	}
	return words
}

func isAllDigits(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool { return !isDigit(r) })
}

// numberSpellings lists the ways to write a number, each with its whole part and its fraction. Where "1.200" or
// "1,200" could be read two ways, the point is decimal and the comma is not.
var numberSpellings = []*regexp.Regexp{
	regexp.MustCompile(`^(0|[1-9]\d*)\.(\d+)$`),
	regexp.MustCompile(`^([1-9]\d{0,2}(?:[,']\d{3})+)(?:\.(\d+))?$`),
	regexp.MustCompile(`^(0|[1-9]\d*),(\d{1,2})$`),
	regexp.MustCompile(`^([1-9]\d{0,2}(?:\.\d{3})+),(\d+)$`),
}

var thousandsMarks = strings.NewReplacer(",", "", ".", "", "'", "")

// plainNumber returns a number without thousands marks or trailing zeros, and "" for anything else. Digits with a
// leading zero are a code, and not a number.
func plainNumber(core string) string {
	if core == "" || !isDigit(core[0]) || strings.Trim(core, "0123456789.,'") != "" {
		return ""
	}
	if isAllDigits(core) {
		if core[0] == '0' && core != "0" {
			return ""
		}
		return core
	}
	for _, spelling := range numberSpellings {
		if parts := spelling.FindStringSubmatch(core); parts != nil {
			whole := thousandsMarks.Replace(parts[1])
			return strings.TrimSuffix(whole+"."+strings.TrimRight(parts[2], "0"), ".")
		}
	}
	return ""
}

// currency returns the currency sign beside a word, or "".
func (w word) currency() string {
	outer := w.before + w.after
	at := strings.IndexFunc(outer, isCurrency)
	if at < 0 {
		return ""
	}
	_, size := utf8.DecodeRuneInString(outer[at:])
	return outer[at : at+size]
}

func isCurrency(r rune) bool { return unicode.Is(unicode.Sc, r) }

// isBareNumber reports whether a word is a number with nothing around it but its sign and a currency sign.
func (w word) isBareNumber() bool {
	isOther := func(r rune) bool { return r != '-' && !isCurrency(r) }
	return w.number != "" && !strings.ContainsFunc(w.before, isOther) && strings.TrimFunc(w.after, isCurrency) == ""
}

// standsAs reports whether a value's word is a text's word. The text's may have more outer punctuation, but the
// value's may not, or "/etc" would stand in "etc".
func (w word) standsAs(text word) bool {
	if w.number != text.number {
		return false
	}
	if w.isBareNumber() {
		return w.currency() == "" || text.currency() == "" || w.currency() == text.currency()
	}
	if w.core == "" {
		return w == text
	}
	return w.core == text.core && strings.HasSuffix(text.before, w.before) && strings.HasPrefix(text.after, w.after)
}

// resembles is standsAs without regard to letter case and outer punctuation.
func (w word) resembles(text word) bool { return w.token() == text.token() }

// endOfAlphabets follows the Latin, Greek and Cyrillic letters, which can pass for one another.
const endOfAlphabets = 0x530

// ungrouped returns a word's letters and digits, if it can be part of an account or phone number. A fraction, a
// negative number, a host name and an IP address cannot, since their punctuation changes what they mean.
func (w word) ungrouped() (string, bool) {
	if strings.ContainsAny(w.number, ".-") {
		return "", false
	}
	if w.number != "" {
		return w.number, true
	}
	var kept strings.Builder
	for i, c := range w.core {
		betweenDigits := i > 0 && i+1 < len(w.core) && isDigit(w.core[i-1]) && isDigit(w.core[i+1])
		switch {
		case isDigit(c), c < endOfAlphabets && unicode.IsLetter(c):
			kept.WriteRune(c)
		case c == '-', c == '(', c == ')', c == '.' && betweenDigits:
		default:
			return "", false
		}
	}
	if strings.Count(w.core, ".") == 3 {
		if _, err := netip.ParseAddr(w.core); err == nil {
			return "", false
		}
	}
	return kept.String(), true
}
