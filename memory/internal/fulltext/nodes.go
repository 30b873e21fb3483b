package fulltext

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"stale/memory"
	"stale/memory/internal/payloads"
	"stale/memory/lists"
)

// The search index holds each node's terms in memory for ever, so it takes only a few of a payload's. The others
// overflow, and are looked up in the stores.
const (
	maxPayloadTerms = 16
	// Overflow begins each term that overflows. Alone, it is a term of every node that has any.
	Overflow = "+"
)

// TermsOfNode returns the terms by which a node is found: those of its text, quote, author and payload.
func TermsOfNode(text memory.NodeText) (terms, overflow []string) {
	terms = Terms(text.Content + "\n" + text.Quote + "\n" + text.Author)
	if text.Payload == "" {
		return terms, nil
	}
	ofPayload := lists.Without(termsOfPayload(text.Payload), terms)
	terms = append(terms, lists.First(ofPayload, maxPayloadTerms)...)
	if len(ofPayload) <= maxPayloadTerms {
		return terms, nil
	}
	return append(terms, Overflow), lists.Map(ofPayload[maxPayloadTerms:], OverflowTerm)
}

func OverflowTerm(term string) string { return Overflow + term }

func IsOverflowTerm(term string) bool { return term != Overflow && strings.HasPrefix(term, Overflow) }

// termsOfPayload puts first those of the shortest names and values, which people are likeliest to search for.
func termsOfPayload(payload string) (terms []string) {
	var parts []string
	// A stored payload is valid, so there is no error to handle.
	_ = payloads.EachToken(payload, func(token jsontext.Token, _ int) error {
		if token.Kind() == '"' || token.Kind() == '0' {
			parts = append(parts, token.String())
		}
		return nil
	})
	parts = lists.Distinct(parts)
	slices.SortStableFunc(parts, func(a, b string) int { return len(a) - len(b) })
	for _, part := range parts {
		terms = append(terms, Terms(part)...)
	}
	return lists.Distinct(terms)
}
