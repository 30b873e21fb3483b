package english

import (
	"strings"
	"unicode"
)

// readGroups joins an IBAN, an account number or a phone number, however it is spaced.
func readGroups(p Pieces) (Term, int) {
	first := p.At(0)
	if len(first) == 4 && !HasDigit(first[:2]) && AllDigits(first[2:]) {
		key := first
		taken := 1
		for ; taken < min(len(p), 9) && len(p.At(taken-1)) == 4 && inIBAN(p[taken].Text); taken++ {
			key += p.At(taken)
		}
		if len(key) >= 15 {
			return Term{Kind: Code, Key: key}, taken
		}
	}
	key := ""
	groups := 0
	taken := 0
	for i, at := range p[:min(len(p), 12)] {
		if IsDigit(at.Lower[0]) && strings.Trim(at.Lower, "0123456789-") == "" {
			key += strings.ReplaceAll(at.Lower, "-", "")
			groups += 1 + strings.Count(at.Lower, "-")
			taken = i + 1
		} else if strings.Trim(at.Lower, "+()") != "" {
			break
		}
	}
	// Groups of three alone are an amount: 1 200 000.
	if _, _, _, asNumber := ReadNumber(p[:taken]); asNumber == taken || groups < 2 || groups == 2 && len(key) < 7 {
		return Term{}, 0
	}
	return Term{Kind: Code, Key: key}, taken
}

func inIBAN(group string) bool {
	return len(group) <= 4 &&
		!strings.ContainsFunc(group, func(r rune) bool { return !unicode.IsDigit(r) && !unicode.IsUpper(r) })
}

// readCode reads what is only ever compared whole: an address, a version, an identifier.
func readCode(p Pieces) (Term, int) {
	word := p.At(0)
	dot := strings.LastIndexByte(word, '.')
	switch {
	case strings.Contains(word, "://"):
		// A path's case can matter.
		return Term{Kind: Site, Key: strings.TrimSuffix(p[0].Text, "/")}, 1
	case strings.Contains(word, "@") && len(word) > 1:
		return Term{Kind: Email, Key: word}, 1
	case dot > 1 && len(word)-dot > 2 && !HasDigit(word[dot:]):
		return Term{Kind: Site, Key: word}, 1
	case len(word) > 1 && word[0] == 'v' && IsDigit(word[1]):
		return Term{Kind: Code, Key: word[1:]}, 1
	case HasDigit(word) && len(word) >= 8 && !strings.Contains(word, "-") && isMixedCase(p[0].Text, word):
		// Mixed case suggests a token, in which case matters.
		return Term{Kind: Code, Key: p[0].Text}, 1
	case HasDigit(word):
		return Term{Kind: Code, Key: word}, 1
	}
	return Term{}, 0
}

// isMixedCase reports whether text has a capital after its first byte, and is not all capitals.
func isMixedCase(text, lower string) bool {
	return text[1:] != lower[1:] && text != strings.ToUpper(lower)
}
