package email

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/emersion/go-message/mail"

	"stale/memory/connect"
)

func listedSenders(values connect.Values) []string {
	senders := strings.FieldsFunc(
		lower(values[sendersField]), func(r rune) bool { return r == ',' || r == ';' || unicode.IsSpace(r) },
	)
	for i, sender := range senders {
		senders[i] = strings.TrimPrefix(sender, "@")
	}
	return senders
}

func domainOf(address string) string { return address[strings.LastIndex(address, "@")+1:] }

// soleAddress is "" unless every reader of the header would see the same sender, subject and body.
func soleAddress(header mail.Header) string {
	repeated := func(name string) bool { return len(header.Values(name)) > 1 }
	from, err := header.AddressList("From")
	if err != nil || len(from) != 1 || slices.ContainsFunc([]string{"From", "Subject", "Content-Type"}, repeated) {
		return ""
	}
	return lower(from[0].Address)
}

// identify says who sent a mail, and whether the receiving server confirmed it.
func identify(values connect.Values, header mail.Header, name string) (author connect.Author, verified bool) {
	address := soleAddress(header)
	listed := listedSenders(values)
	domain := domainOf(address)
	if vouchedFor(values, header, domain) {
		team := slices.Contains(listed, address) || slices.Contains(listed, domain) && !relayed(header)
		return connect.Author{
			ID:     address,
			Name:   cmp.Or(name, address),
			Domain: domain,
			Team:   team && automation(header) != "auto-replied",
		}, true
	}
	// A forgery shares no id with the address it names, and no domain with the team, so quarantining it spares them.
	if slices.ContainsFunc(listed, func(sender string) bool { return domainOf(sender) == domain }) {
		domain = ""
	}
	return connect.Author{
		ID:     "unverified:" + cmp.Or(address, name),
		Name:   "Unverified: " + cmp.Or(name, "no sender"),
		Domain: domain,
	}, false
}

// relayed reports mail from a list or a program, which send outsiders' words from the team's own domain.
func relayed(header mail.Header) bool {
	return header.Has("List-Id") || header.Has("X-Original-From") || automation(header) != "no"
}

// automation is the keyword of Auto-Submitted (RFC 3834).
func automation(header mail.Header) string {
	clauses, wellFormed := tokenize(cmp.Or(header.Get("Auto-Submitted"), "no"))
	if !wellFormed || len(clauses[0]) == 0 {
		return ""
	}
	return clauses[0][0].name
}
