package claims

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/shopspring/decimal"
)

// longCode is the length from which a figure is taken for an account or a reference, and not for a count.
const longCode = 6

// value is a term as it could turn up among a call's arguments.
type value struct {
	// sort is the same for values of which one could take the other's place.
	sort kind
	// key is the same for every spelling. year is a date's, and may be left out.
	key, year string
	// aliases are other readings of the same figure, and scaled is the figure in cents or as a fraction.
	aliases []string
	scaled  string
	// subject marks a value that says what the text is about, and not what it says of that.
	subject bool
}

// isWording reports whether the value is a word or a name, which a new text may leave out for style alone.
func (v value) isWording() bool { return v.sort <= name }

// valuesOf leaves out the values that the text itself gives as former ones: "up from $9,000".
func valuesOf(text string) []value {
	s := shape(readAllTerms(text))
	return termValues(slices.Concat(s.terms, s.since))
}

func termValues(terms []term) []value {
	var values []value
	for _, t := range terms {
		if t.role != "" || t.key == "" {
			continue
		}
		values = append(values, valueOf(t))
		if t.kind == money {
			values = append(values, value{sort: name, key: wordTerm(t.detail).key})
		}
	}
	return values
}

func valueOf(t term) value {
	v := value{sort: t.kind, key: strings.ToLower(t.key)}
	switch {
	case t.kind <= name:
		v.subject = t.inTopic
	case t.kind == code:
		v.key = strings.Map(lettersAndDigits, v.key)
		v.subject = t.inTopic && len(v.key) < longCode
	case t.kind == site:
		_, address, hasScheme := strings.Cut(v.key, "://")
		if hasScheme {
			v.key = address
		}
	case t.kind.isAmount() || t.kind == year:
		return amountOf(t)
	case t.kind != email:
		// The keys of times are small numbers, which must not be taken for amounts.
		v.key = strconv.Itoa(int(t.kind)) + " " + v.key
		if t.kind == date {
			v.year = t.detail
		}
	}
	return v
}

func amountOf(t term) value {
	v := value{sort: t.kind, key: t.key}
	if t.isFigure() {
		v.sort = number
		if len(t.key) >= longCode && allDigits(t.key) {
			v.sort = code
		}
		v.subject = t.inTopic && v.sort == number
	}
	amount, err := decimal.NewFromString(t.key)
	if err != nil {
		return v
	}
	v.key = amount.String()
	v.aliases = []string{t.key, amount.Abs().String()}
	if t.unsure {
		v.aliases = append(v.aliases, strings.ReplaceAll(t.key, ".", ""))
	}
	switch {
	case t.kind == money:
		v.scaled = amount.Shift(2).String()
	case t.kind == percent:
		v.scaled = amount.Shift(-2).String()
	case !t.isFigure():
		// The key of "30 days" counts milliseconds, and a call would say 30.
		if written, _, _, taken := readNumber(cut(t.text)); taken > 0 {
			v.aliases = append(v.aliases, written)
		}
	}
	return v
}

func lettersAndDigits(r rune) rune {
	if unicode.IsLetter(r) || unicode.IsDigit(r) {
		return r
	}
	return -1
}

func (v value) spellings() []string { return append([]string{v.key}, v.aliases...) }

// valueSet holds values by their keys.
type valueSet map[string][]value

func setOf(values []value) valueSet {
	set := valueSet{}
	for _, v := range values {
		if !slices.ContainsFunc(set[v.key], func(other value) bool { return other.year == v.year }) {
			set[v.key] = append(set[v.key], v)
		}
	}
	return set
}

func (s valueSet) has(v value) bool {
	return slices.ContainsFunc(s[v.key], func(other value) bool { return sameYear(v.year, other.year) })
}

func sameYear(a, b string) bool { return a == b || a == "" || b == "" }
