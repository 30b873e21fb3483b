package claims

import (
	"slices"
	"strings"
	"unicode"
)

// Reconcile judges a claim against the current facts that Queries found.
func Reconcile(claim Claim, facts []Fact) Match {
	for _, fact := range facts {
		if strings.EqualFold(fact.Content, claim.Content) {
			return Match{Confirm, []string{fact.ID}}
		}
	}
	for _, fact := range facts {
		if slices.Equal(wording(fact.Content), wording(claim.Content)) {
			return Match{Supersede, []string{fact.ID}}
		}
	}
	return Match{Relation: Add}
}

// Queries returns all-words searches, narrowest first, for the facts that a claim may bear on.
func Queries(claim Claim) []string { return []string{strings.Join(wording(claim.Content), " ")} }

func wording(text string) []string {
	return slices.DeleteFunc(strings.Fields(strings.ToLower(text)), func(word string) bool {
		return word == "now" || strings.ContainsFunc(word, unicode.IsDigit)
	})
}
