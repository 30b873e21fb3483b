package fulltext

import (
	"strings"

	"stale/memory"
	"stale/memory/records"
	"stale/memory/values"
)

// No term of a word has these signs, so a search for words never finds the term of an identifier.
const (
	// InWords begins the term of an identifier in a node's words, and InPayload that of one in its payload.
	InWords   = "#"
	InPayload = "@"
)

// IdentifierTerm returns the term for an identifier's token. It is short, however long a link is.
func IdentifierTerm(where, token string) string { return where + memory.Digest(token)[:12] }

func IsIdentifierTerm(term string) bool {
	return strings.HasPrefix(term, InWords) || strings.HasPrefix(term, InPayload)
}

// IdentifierTerms returns the terms by which a node is found for the accounts, addresses and links in it.
func IdentifierTerms(text memory.NodeText) (terms []string) {
	where, searched := InWords, Words(text)
	if text.Payload != "" {
		// A stored payload is valid, so there is no error to handle.
		arguments, _ := records.Sent([]byte(text.Payload))
		where, searched = InPayload, Joined(arguments)
	}
	for _, token := range values.IdentifierTokens(searched) {
		terms = append(terms, IdentifierTerm(where, token))
	}
	return terms
}

// textBreak keeps the end of one text and the start of the next from reading as one number.
const textBreak = " . "

// Words returns what a node says.
func Words(text memory.NodeText) string { return text.Content + textBreak + text.Quote }

// Joined returns the values of some arguments as one text.
func Joined(arguments []records.Argument) string {
	var joined strings.Builder
	for _, argument := range arguments {
		joined.WriteString(argument.Text + textBreak)
	}
	return joined.String()
}
