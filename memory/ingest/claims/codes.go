package claims

import (
	"strings"
	"unicode"
)

// readGroups joins an IBAN, an account number or a phone number, however it is spaced.
func readGroups(p pieces) (term, int) {
	first := p.at(0)
	if len(first) == 4 && !hasDigit(first[:2]) && allDigits(first[2:]) {
		key := first
		taken := 1
		for ; taken < min(len(p), 9) && len(p.at(taken-1)) == 4 && inIBAN(p[taken].text); taken++ {
			key += p.at(taken)
		}
		if len(key) >= 15 {
			return term{kind: code, key: key}, taken
		}
	}
	key := ""
	groups := 0
	taken := 0
	for i, at := range p[:min(len(p), 12)] {
		if isDigit(at.lower[0]) && strings.Trim(at.lower, "0123456789-") == "" {
			key += strings.ReplaceAll(at.lower, "-", "")
			groups += 1 + strings.Count(at.lower, "-")
			taken = i + 1
		} else if strings.Trim(at.lower, "+()") != "" {
			break
		}
	}
	// Groups of three alone are an amount: 1 200 000.
	if _, _, _, asNumber := readNumber(p[:taken]); asNumber == taken || groups < 2 || groups == 2 && len(key) < 7 {
		return term{}, 0
	}
	return term{kind: code, key: key}, taken
}

func inIBAN(group string) bool {
	return len(group) <= 4 &&
		!strings.ContainsFunc(group, func(r rune) bool { return !unicode.IsDigit(r) && !unicode.IsUpper(r) })
}

// readCode reads what is only ever compared whole: an address, a version, an identifier.
func readCode(p pieces) (term, int) {
	word := p.at(0)
	dot := strings.LastIndexByte(word, '.')
	switch {
	case strings.Contains(word, "://"):
		// A path's case can matter.
		return term{kind: site, key: strings.TrimSuffix(p[0].text, "/")}, 1
	case strings.Contains(word, "@") && len(word) > 1:
		return term{kind: email, key: word}, 1
	case dot > 1 && len(word)-dot > 2 && !hasDigit(word[dot:]):
		return term{kind: site, key: word}, 1
	case len(word) > 1 && word[0] == 'v' && isDigit(word[1]):
		return term{kind: code, key: word[1:]}, 1
	case hasDigit(word) && len(word) >= 8 && !strings.Contains(word, "-") && isMixedCase(p[0].text, word):
		// Mixed case suggests a token, in which case matters.
		return term{kind: code, key: p[0].text}, 1
	case hasDigit(word):
		return term{kind: code, key: word}, 1
	}
	return term{}, 0
}

// isMixedCase reports whether text has a capital after its first byte, and is not all capitals.
func isMixedCase(text, lower string) bool {
	return text[1:] != lower[1:] && text != strings.ToUpper(lower)
}
