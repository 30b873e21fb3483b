package stated

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/shopspring/decimal"

	"stale/memory/ingest/internal/english"
)

// longCode is the length from which a figure is taken for an account or a reference, and not for a count.
const longCode = 6

// value is a term as it could turn up among a call's arguments.
type value struct {
	// sort is the same for values of which one could take the other's place.
	sort english.Kind
	// key is the same for every spelling. year is a date's, and may be left out.
	key, year string
	// aliases are other readings of the same figure, and scaled is the figure in cents or as a fraction.
	aliases []string
	scaled  string
	// subject marks a value that says what the text is about, and not what it says of that.
	subject bool
}

// isWording reports whether the value is a word or a name, which a new text may leave out for style alone.
func (v value) isWording() bool { return v.sort <= english.Name }

// valuesOf leaves out the values that the text itself gives as former ones: "up from $9,000".
func valuesOf(text string) []value {
	s := english.Shape(english.ReadAllTerms(text))
	return termValues(slices.Concat(s.Terms, s.Since))
}

func termValues(terms []english.Term) []value {
	var values []value
	for _, t := range terms {
		if t.Role != "" || t.Key == "" {
			continue
		}
		values = append(values, valueOf(t))
		if t.Kind == english.Money {
			values = append(values, value{sort: english.Name, key: english.WordTerm(t.Detail).Key})
		}
	}
	return values
}

func valueOf(t english.Term) value {
	v := value{sort: t.Kind, key: strings.ToLower(t.Key)}
	switch {
	case t.Kind <= english.Name:
		v.subject = t.InTopic
	case t.Kind == english.Code:
		v.key = strings.Map(lettersAndDigits, v.key)
		v.subject = t.InTopic && len(v.key) < longCode
	case t.Kind == english.Site:
		_, address, hasScheme := strings.Cut(v.key, "://")
		if hasScheme {
			v.key = address
		}
	case t.Kind.IsAmount() || t.Kind == english.Year:
		return amountOf(t)
	case t.Kind != english.Email:
		// The keys of times are small numbers, which must not be taken for amounts.
		v.key = strconv.Itoa(int(t.Kind)) + " " + v.key
		if t.Kind == english.Date {
			v.year = t.Detail
		}
	}
	return v
}

func amountOf(t english.Term) value {
	v := value{sort: t.Kind, key: t.Key}
	if t.IsFigure() {
		v.sort = english.Number
		if len(t.Key) >= longCode && english.AllDigits(t.Key) {
			v.sort = english.Code
		}
		v.subject = t.InTopic && v.sort == english.Number
	}
	amount, err := decimal.NewFromString(t.Key)
	if err != nil {
		return v
	}
	v.key = amount.String()
	v.aliases = []string{t.Key, amount.Abs().String()}
	if t.Unsure {
		v.aliases = append(v.aliases, strings.ReplaceAll(t.Key, ".", ""))
	}
	switch {
	case t.Kind == english.Money:
		v.scaled = amount.Shift(2).String()
	case t.Kind == english.Percent:
		v.scaled = amount.Shift(-2).String()
	case !t.IsFigure():
		// The key of "30 days" counts milliseconds, and a call would say 30.
		if written, _, _, taken := english.ReadNumber(english.Cut(t.Text)); taken > 0 {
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
