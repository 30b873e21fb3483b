package ui

import (
	"net/url"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/a-h/templ"
	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
)

// Number groups thousands: 12,000.
func Number[N ~int | ~int32 | ~int64](n N) string { return humanize.Comma(int64(n)) }

// Plural counts a regular noun: "1 fact", "1,200 facts".
func Plural[N ~int | ~int32 | ~int64](n N, singular string) string {
	return Number(n) + " " + english.PluralWord(int(n), singular, "")
}

// Some names the first of a list, and counts the rest: "a, b and 3 more".
func Some(first []string, total int) string {
	names := strings.Join(first, ", ")
	if total > len(first) {
		names += " and " + Number(total-len(first)) + " more"
	}
	return names
}

// Truncate shortens text to at most limit characters, ending with an ellipsis if it was cut.
func Truncate(text string, limit int) string {
	if utf8.RuneCountInString(text) <= limit {
		return text
	}
	return strings.TrimSpace(string([]rune(text)[:max(limit-1, 0)])) + "…"
}

// IsSafeURL reports whether an address from a user may be a link: http, https or mailto.
func IsSafeURL(address string) bool {
	parsed, err := url.Parse(address)
	if err != nil {
		return false
	}
	switch parsed.Scheme {
	case "http", "https":
		return parsed.Hostname() != ""
	case "mailto":
		return parsed.Opaque != ""
	default:
		return false
	}
}

func initial(text string) string {
	for _, first := range text {
		return string(unicode.ToUpper(first))
	}
	return ""
}

// Capitalize makes the first letter a capital.
func Capitalize(word string) string {
	_, size := utf8.DecodeRuneInString(word)
	return initial(word) + word[size:]
}

// present turns name, value pairs into attributes, leaving out those with no value.
func present(pairs ...string) templ.OrderedAttributes {
	var attributes templ.OrderedAttributes
	for i := 0; i+1 < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			attributes = append(attributes, templ.KV[string, any](pairs[i], pairs[i+1]))
		}
	}
	return attributes
}

func current(is bool, as string) templ.OrderedAttributes {
	if !is {
		return nil
	}
	return present("aria-current", as)
}
