package values

import (
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// Identifier is a value that says where money or words go: an account or phone number, an address, a link or a long
// code.
type Identifier struct {
	// Token is one of the IdentifierTokens of each text that holds it.
	Token string
	// number is set for an account or phone number, whose token is only its ending.
	number string
}

const (
	// identifyingDigits is more than most amounts and counts have.
	identifyingDigits = 8
	// minCodeLength is that of a code which is no word, such as a wallet's address.
	minCodeLength = 20
	// maxGroupLength is that of the longest part of a number that is written in groups.
	maxGroupLength = 7
)

var (
	mailAddress = regexp.MustCompile(`[\pL\pN._%+-]+@[\pL\pN-]+(?:\.[\pL\pN-]+)+`)
	// A link's query is left out, since anyone can add to it.
	link = regexp.MustCompile(`^(?:[^:]*:)??(?:[a-z][a-z0-9+]*://(?:[^/@]*@)?(?:www\.)?|www\.)([^?#]+)`)
	date = regexp.MustCompile(`^(?:(?:19|20)\d\d[-.]\d\d[-.]\d\d(?:T\d\d)?|\d\d[-.]\d\d[-.](?:19|20)\d\d)$`)
)

// endsWord counts the scripts of East Asia as space, since they put none around an identifier.
func endsWord(r rune) bool { return unicode.IsSpace(r) || r >= '\u3000' }

// names returns the addresses, links and long codes in a text, in lower case.
func names(text string) (found []string) {
	isBreak := func(r rune) bool { return endsWord(r) || strings.ContainsRune("\"'`<>()[]{}|", r) }
	for field := range strings.FieldsFuncSeq(text, isBreak) {
		if len(field) < len("a@b.c") {
			continue
		}
		field = strings.ToLower(strings.TrimFunc(field, isOuter))
		switch {
		case strings.Contains(field, "://") || strings.HasPrefix(field, "www."):
			if parts := link.FindStringSubmatch(field); parts != nil {
				found = append(found, strings.TrimRight(parts[1], "/"))
			}
		case strings.Contains(field, "@"):
			found = append(found, mailAddress.FindAllString(field, -1)...)
		case hasDigit(field):
			found = append(found, slices.DeleteFunc(Pieces(field), isNoCode)...)
		}
	}
	return found
}

func isNoCode(piece string) bool {
	if strings.Count(piece, ".") == 3 {
		_, err := netip.ParseAddr(piece)
		return err != nil
	}
	isOther := func(r rune) bool { return !isDigit(r) && (r < 'a' || r > 'z') }
	digits := len(digitsOf(piece))
	// One with many digits is a number, which may be grouped elsewhere.
	return len(piece) < minCodeLength || strings.ContainsFunc(piece, isOther) || digits == 0 || digits >= identifyingDigits
}

// groupRuns returns each run of neighbouring words that could be the groups of numbers.
func groupRuns(text string) (runs [][]string) {
	var run []string
	endRun := func() {
		if len(run) > 0 {
			runs = append(runs, run)
		}
		run = nil
	}
	for field := range strings.FieldsFuncSeq(text, endsWord) {
		// A bank's code within an account number has no digit.
		if !hasDigit(field) && (len(run) == 0 || len(field) != 4 || field != strings.ToUpper(field)) {
			endRun()
			continue
		}
		pieces := []string{field}
		if _, ok := wordOf(field).ungrouped(); !ok {
			pieces = Pieces(field)
		}
		for _, piece := range pieces {
			w := wordOf(piece)
			part, ok := w.ungrouped()
			if !ok || date.MatchString(w.core) || len(pieces) > 1 && !hasDigit(part) {
				endRun()
				continue
			}
			run = append(run, part)
			if strings.Trim(w.after, ")-") != "" {
				endRun()
			}
		}
	}
	endRun()
	return runs
}

func numberToken(digits string) string { return digits[len(digits)-identifyingDigits:] }

// IdentifierTokens returns the tokens under which to index a text, so that its identifiers are found in any grouping.
func IdentifierTokens(text string) []string {
	tokens := names(text)
	for _, run := range groupRuns(text) {
		var digits string
		for _, part := range run {
			digits = digits[max(0, len(digits)-identifyingDigits):] + digitsOf(part)
			if len(digits) >= identifyingDigits {
				tokens = append(tokens, numberToken(digits))
			}
		}
	}
	slices.Sort(tokens)
	return slices.Compact(tokens)
}

// Identifiers returns those in a call's argument.
func Identifiers(argument string) (found []Identifier) {
	for _, name := range names(argument) {
		found = append(found, Identifier{Token: name})
	}
	add := func(parts []string) {
		number := strings.ToLower(strings.Join(parts, ""))
		if digits := digitsOf(number); len(digits) >= identifyingDigits && len(number) <= maxLongNumber {
			found = append(found, Identifier{Token: numberToken(digits), number: number})
		}
	}
	for _, run := range groupRuns(argument) {
		// A part that is too long for a group is a number by itself, unless it is all that follows a short prefix.
		isLong := func(part string) bool { return len(part) > maxGroupLength }
		for len(run) > 0 {
			end := slices.IndexFunc(run, isLong)
			if end < 0 || end == 1 && len(run) == 2 && len(strings.Fields(argument)) == 2 {
				end = len(run)
			}
			end = max(end, 1)
			add(run[:end])
			run = run[end:]
		}
	}
	return found
}

// In reports whether a text holds the identifier, in any letter case or grouping.
func (id Identifier) In(text string) bool {
	if id.number == "" {
		return slices.Contains(names(text), id.Token)
	}
	for _, run := range groupRuns(text) {
		for start := range run {
			rest, isPrefix := id.number, true
			for at := start; at < len(run) && isPrefix && rest != ""; at++ {
				rest, isPrefix = strings.CutPrefix(rest, strings.ToLower(run[at]))
			}
			if rest == "" {
				return true
			}
		}
	}
	return false
}
