package fulltext

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"stale/memory/lists"
)

// Query is a question as a ranked search reads it.
type Query struct {
	// Terms leaves out the words that only make it a question, unless it has no others.
	Terms []string
	// Exact holds the terms of each amount, code or address. A text that has them all comes first.
	Exact [][]string
	// OnlyExact says that it names nothing else, so a text without them is no answer.
	OnlyExact bool
	// IDs holds the words that could be meant as a node's id or ref.
	IDs []string
}

// maxExact bounds the work that a pasted table can cause.
const maxExact = 16

var (
	isFunctionWord = lists.Contains(Terms(`a an the of to in on at for from by with about and or as there any some s t
		is are was were be been do does did has have had would could should will can might may
		what which who whom whose when where why how that this these those
		i we you he she it they me us him them my our your his her its their`))

	// looseNumber is a day, a small count or a year. An answer often puts it otherwise, or leaves it out.
	looseNumber = regexp.MustCompile(`^(\d\d?|19\d\d|20[0-3]\d)(st|nd|rd|th|s|am|pm)?$`)
)

// ReadQuery reads any text. Nothing in it is syntax.
func ReadQuery(text string) Query {
	all := Terms(text)
	query := Query{Terms: slices.DeleteFunc(slices.Clone(all), isFunctionWord)}
	if len(query.Terms) == 0 {
		query.Terms = all
	}
	words := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.In(r, unspaced...) })
	for _, word := range words {
		word = bare(word)
		alone := slices.Equal(Terms(word), all)
		if isExact(word, alone) && len(query.Exact) < maxExact {
			query.Exact = append(query.Exact, Terms(word))
		}
		if strings.ContainsAny(word, "0123456789_:-") && strings.ContainsFunc(word, unicode.IsLetter) {
			query.IDs = append(query.IDs, word)
		}
	}
	query.IDs = append([]string{strings.TrimSpace(text)}, query.IDs...)
	query.OnlyExact = len(query.Exact) > 0 && len(lists.Without(all, slices.Concat(query.Exact...))) == 0
	return query
}

// bare takes off the punctuation around a word, and a possessive ending.
func bare(word string) string {
	word = strings.TrimFunc(word, func(r rune) bool { return unicode.IsPunct(r) && r != '%' && r != '#' })
	return strings.TrimSuffix(strings.TrimSuffix(word, "'s"), "’s")
}

func isExact(word string, alone bool) bool {
	if strings.ContainsFunc(word, unicode.IsDigit) {
		return alone || !looseNumber.MatchString(word)
	}
	return strings.Contains(word, "@") && len(Terms(word)) > 0
}
