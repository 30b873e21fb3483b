package email

import "strings"

// unnamedChecker is the setting for a server that leaves its name out of Authentication-Results.
const unnamedChecker = "none"

// property is a word of an Authentication-Results header (RFC 8601), with what follows its "=".
type property struct {
	name, value string
	hasValue    bool
}

// passedDMARC reports whether the header is the checker's, and has one DMARC result: a pass for the domain.
func passedDMARC(header, checker, domain string) bool {
	clauses, own := resultsOf(header, checker)
	return own && dmarcResult(clauses, domain) == "pass"
}

// resultsOf returns the results in a header, and whether it is the checker's.
func resultsOf(header, checker string) (clauses [][]property, own bool) {
	clauses, wellFormed := tokenize(header)
	if !wellFormed || checker == "" || len(clauses[0]) == 0 {
		return nil, false
	}
	first := clauses[0][0]
	if checker == unnamedChecker {
		return clauses, first.hasValue
	}
	return clauses[1:], !first.hasValue && strings.Trim(first.name, `"`) == checker
}

// dmarcResult is "" unless there is exactly one, and it is for the domain.
func dmarcResult(clauses [][]property, domain string) string {
	var results, domains []string
	for _, clause := range clauses {
		if len(clause) == 0 || clause[0].name != "dmarc" && !strings.HasPrefix(clause[0].name, "dmarc/") {
			continue
		}
		results = append(results, clause[0].value)
		for _, p := range clause[1:] {
			if p.name == "header.from" {
				domains = append(domains, strings.Trim(p.value, `"`))
			}
		}
	}
	if domain == "" || len(results) != 1 || len(domains) != 1 || domains[0] != domain {
		return ""
	}
	return results[0]
}

// tokenize splits a header, in lower case, at its semicolons. Servers copy what the sender chose into
// comments and quoted strings, so nothing in those separates anything, and one left open spoils the header.
func tokenize(header string) (clauses [][]property, wellFormed bool) {
	if len(header) > maxResults {
		return nil, false
	}
	var clause []property
	// apart says that space or a comment came since the last word.
	apart := true
	for rest := lower(header); rest != ""; {
		size := tokenSize(rest)
		if size == 0 {
			return nil, false
		}
		token := rest[:size]
		last := len(clause) - 1
		rest = rest[size:]
		switch {
		case token == ";":
			clauses = append(clauses, clause)
			clause = nil
			apart = true
		case strings.ContainsAny(token[:1], "( \t\r\n"):
			apart = true
		case token == "=" && last >= 0 && !clause[last].hasValue:
			clause[last].hasValue = true
		case last >= 0 && clause[last].hasValue && (!apart || clause[last].value == ""):
			clause[last].value += token
			apart = false
		default:
			clause = append(clause, property{name: token})
			apart = false
		}
	}
	return append(clauses, clause), true
}

// maxResults is far longer than any real header.
const maxResults = 16 << 10

// tokenSize measures the comment, quoted string, word or mark that text starts with. It is 0 if that is unbalanced.
func tokenSize(text string) int {
	const marks = "();=\" \t\r\n"
	switch opener := text[0]; opener {
	case ')':
		return 0
	case '(', '"':
		for i, depth := 1, 1; i < len(text); i++ {
			switch c := text[i]; {
			case c == '\\':
				i++
			case opener == '(' && c == '(':
				depth++
			case opener == '(' && c == ')', opener == '"' && c == '"':
				depth--
				if depth == 0 {
					return i + 1
				}
			}
		}
		return 0
	}
	if end := strings.IndexAny(text, marks); end >= 0 {
		return max(end, 1)
	}
	return len(text)
}

// lower changes only ASCII, since Unicode would turn the Kelvin sign of a look-alike into a k.
func lower(text string) string {
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r - 'A' + 'a'
		}
		return r
	}, text)
}
