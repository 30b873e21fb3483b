package email

import (
	"slices"
	"strings"

	"github.com/emersion/go-message/mail"

	"stale/memory/connect"
)

const (
	resultsHeader = "Authentication-Results"

	microsoftChecker = "mx.microsoft.com"
	microsoftServer  = "outlook.office365.com"
	fastmailChecker  = "messagingengine.com"
)

// vouchedFor reports whether the receiving server found that a mail is from the domain.
// Servers prepend their header, so any below the first may be the sender's.
func vouchedFor(values connect.Values, header mail.Header, domain string) bool {
	checker := lower(values[checkerField])
	server, _ := address(values)
	switch {
	case checker == microsoftChecker, checker == unnamedChecker && lower(server) == microsoftServer:
		return microsoftVouches(header, domain)
	case isFastmail(checker):
		return fastmailVouches(header, domain)
	}
	return passedDMARC(header.Get(resultsHeader), checker, domain)
}

// microsoftVouches also takes mail between colleagues, on which Microsoft 365 runs no DMARC check.
// Exchange marks it as internal, and removes that mark from whatever comes from outside.
func microsoftVouches(header mail.Header, domain string) bool {
	results, own := resultsOf(header.Get(resultsHeader), microsoftChecker)
	if !own {
		results, own = resultsOf(header.Get(resultsHeader), unnamedChecker)
	}
	if !own {
		return false
	}
	marks := header.Values("X-MS-Exchange-Organization-AuthAs")
	internal := len(marks) == 1 && lower(marks[0]) == "internal"
	// Mail from outside always has its SPF checked, so a mark that was not removed is not enough.
	fromOutside := slices.ContainsFunc(results, func(clause []property) bool {
		return len(clause) > 0 && (clause[0].name == "spf" || clause[0].name == "compauth")
	})
	dmarc := dmarcResult(results, domain)
	return dmarc == "pass" || dmarc == "none" && internal && !fromOutside
}

// isFastmail accepts all of Fastmail's servers, since any of them may receive a mail.
func isFastmail(name string) bool {
	return name == fastmailChecker || strings.HasSuffix(name, "."+fastmailChecker)
}

// fastmailVouches reads the several headers that Fastmail writes one after the other, with DMARC in the last.
// Any that the sender wrote come below some other header. Two DMARC results among Fastmail's own count as a failure.
func fastmailVouches(header mail.Header, domain string) bool {
	var checker string
	var results [][]property
	for fields := header.Fields(); fields.Next(); {
		if !strings.EqualFold(fields.Key(), resultsHeader) {
			if checker == "" {
				continue
			}
			break
		}
		clauses, wellFormed := tokenize(fields.Value())
		if !wellFormed || len(clauses[0]) == 0 {
			return false
		}
		name := clauses[0][0].name
		if checker == "" {
			checker = name
		}
		if name != checker {
			break
		}
		results = append(results, clauses[1:]...)
	}
	return isFastmail(checker) && dmarcResult(results, domain) == "pass"
}
