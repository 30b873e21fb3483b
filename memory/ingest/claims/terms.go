package claims

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

type kind uint8

const (
	word kind = iota
	name
	code
	email
	site
	period

	number
	money
	percent
	duration
	size
	mass
	length

	date
	month
	year
	weekday
	clock
)

func (k kind) isValue() bool  { return k > name }
func (k kind) isAmount() bool { return k >= number && k <= length }
func (k kind) isTime() bool   { return k >= date }

// term is a word or a value. Until a statement is shaped, it can also be a grammar word, which has a role.
type term struct {
	text string
	// key is the same for every spelling. detail is a part that can be left out: a year, a currency.
	key, detail string
	role        role
	// link is the preposition that leads to the term.
	link role
	sense
	kind kind
	// unsure marks a value that can be read in two ways.
	unsure bool
	// label marks a number or code that says which one, not how many: invoice 4471.
	label bool
	// inTopic marks what the statement is about, as against what it says of that.
	inTopic bool
	// inSetting marks a part of the topic that was taken from outside the sentence.
	inSetting bool
	// opens marks the first term of a phrase.
	opens, negated bool
}

// identifies reports whether the term picks out one thing among others.
func (t *term) identifies() bool { return t.label || t.kind >= name && t.kind <= site }

// restates reports whether t, which may leave a detail out, is the earlier term again.
func (t *term) restates(earlier *term) bool {
	switch {
	case t.key != earlier.key || t.detail != "" && t.detail != earlier.detail:
		return false
	case t.key == "price" && t.inTopic && earlier.inTopic:
		// "It costs" gives a price, but a thing's cost need not be its price.
		return strings.EqualFold(t.text[:1], earlier.text[:1])
	case t.inSetting || earlier.inSetting:
		return true
	case t.kind == name && earlier.kind == name:
		// Williams and William share a stem.
		return t.sense != sense{} || known().keys[t.key] != "" || strings.EqualFold(t.text, earlier.text)
	case t.kind == earlier.kind:
		return true
	case t.kind == number && earlier.kind == money:
		return true
	}
	return t.kind <= name && earlier.kind <= name || t.isFigure() && earlier.isFigure()
}

// sameWord reports whether two words with one stem differ only by inflection: not so "refunded" and "refundable".
func sameWord(a, b *term) bool {
	if a.kind != word || b.kind != word || strings.EqualFold(a.text, b.text) {
		return true
	}
	x := uninflected(a.text)
	y := uninflected(b.text)
	return x == y || stem(strings.ToLower(a.text)) != stem(strings.ToLower(b.text))
}

func uninflected(text string) string {
	text = strings.TrimSuffix(strings.ToLower(text), "s")
	text = strings.TrimRight(strings.TrimSuffix(strings.TrimSuffix(text, "ing"), "ed"), "eiy")
	if n := len(text); n > 1 && text[n-1] == text[n-2] {
		return text[:n-1]
	}
	return text
}

// isFigure covers the kinds that the same digits can be read as.
func (t *term) isFigure() bool { return t.kind == number || t.kind == code || t.kind == year }

var (
	signs = map[string]string{"<": "under", ">": "over", "≤": "≤", "≥": "≥", "~": "approximately", "+": "plus",
		"✅": "✅", "✔": "✅", "❌": "❌", "✖": "❌", "🟢": "green", "🟡": "amber", "🔴": "red"}
	marks = map[string]role{
		",": comma,
		";": comma,
		"(": comma,
		")": comma,
		":": colon,
		"=": colon,
		"—": colon,
		"→": arrow,
		"&": joiner,
	}
	// particles continue a name: Ludwig van Beethoven.
	particles = numbered(1, "van von der den de da di del dos la le bin ibn al el")
	// alsoNames are grammar words that are names when they have a capital.
	alsoNames = numbered(1, "will new a s")
)

// readTerms turns text into values, words and grammar words, in order.
func readTerms(text string) []term {
	return readAllTerms(text[:min(len(text), maxStatementBytes)])
}

// readAllTerms is readTerms with no limit on the length.
func readAllTerms(text string) []term {
	p := cut(text)
	shouted := !strings.ContainsFunc(text, unicode.IsLower)
	found := make([]term, 0, len(p))
	for i := 0; i < len(p); {
		var previous term
		if len(found) > 0 {
			previous = found[len(found)-1]
		}
		t, taken := readValue(p[i:], &previous)
		if taken == 0 {
			t, taken = readWord(p, i, shouted)
		}
		t.text = p[i].text
		if t.key != "" || t.role != "" {
			found = append(found, t)
		}
		i += taken
	}
	return found
}

func readValue(p pieces, previous *term) (term, int) {
	afterWord := previous.kind == word && previous.role == "" && previous.key != ""
	if t, taken := readPeriod(p, previous.kind.isValue() || afterWord); taken > 0 {
		return t, taken
	}
	for _, read := range []func(pieces) (term, int){readDate, readClock, readGroups, readOrdinal, readAmount, readCode} {
		t, taken := read(p)
		if taken == 0 {
			continue
		}
		numeral := (t.kind == number && taken == 1) || t.kind == code
		identifier := numeral && isDigit(p[0].lower[0]) && !strings.Contains(p[0].text, ",")
		t.label = (identifier && previous.isNoun()) || previous.text == "#"
		countExpected := previous.role == is || previous.role == has || previous.text == "of"
		if t.kind == number && !t.label && !countExpected && isYear(p.at(0)) {
			t.kind = year
		}
		return t, taken
	}
	return term{}, 0
}

// readWord reads the word at i, or a phrase that begins there. Most punctuation gives an empty term.
func readWord(p pieces, i int, shouted bool) (term, int) {
	at := p[i]
	first, _ := utf8.DecodeRuneInString(at.text)
	if !unicode.In(first, unicode.L, unicode.N, unicode.M) || unicode.Is(unicode.Variation_Selector, first) {
		return readMark(p, i), 1
	}
	opening := i == 0 || p.at(i-1) == ":" || p.at(i-1) == "."
	upper := !shouted && capitalised(at.text)
	if i > 1 && capitalised(p[i-1].text) && (particles[at.text] != 0 || at.hyphened && len(at.text) <= 4 && !shouted) {
		return term{kind: name, key: at.lower}, 1
	}
	if found, ok := known().phraseAt(p[i:]); ok {
		acronym := upper && len(at.text) == 2 && at.text == strings.ToUpper(at.text) && found.role != not
		aside := found.role == not &&
			(p.at(i+1) == "," || at.lower == "no" && hasDigit(p.at(i+1+p.count(i+1, "."))) && p.at(i+1) == ".")
		named := acronym || upper && alsoNames[at.lower] != 0 && (!opening || at.lower == "will")
		switch {
		case aside:
			return term{role: filler}, 1
		case !named || len(found.words) > 1:
			return term{role: found.role, key: found.key, sense: known().senses[found.key]}, len(found.words)
		}
	}
	t := wordTerm(strings.ReplaceAll(at.lower, ".", ""))
	if upper && (!opening || t.sense == sense{} && !known().past[at.lower] || !t.is(common) && opensFullName(p, i)) {
		t.kind = name
	}
	return t, 1
}

// opensFullName reports whether the word at i is followed by a capitalised word and "is", as in "Grant Lee is".
func opensFullName(p pieces, i int) bool {
	return i+2 < len(p) && capitalised(p[i+1].text) && !hasDigit(p.at(i+1)) && p.at(i+2) == "is"
}

// digitNear reports whether one of the three pieces from i begins with a digit.
func digitNear(p pieces, i int) bool {
	return slices.ContainsFunc(p[i:min(len(p), i+3)], func(next piece) bool { return isDigit(next.lower[0]) })
}

func wordTerm(lower string) term {
	key := known().key(lower)
	t := term{key: key, sense: known().senses[key]}
	if t.is(light) && !known().lightWords[strings.TrimSuffix(lower, "s")] && !known().lightWords[lower] {
		// "Positive" has the stem of "position".
		t.traits &^= light
	}
	return t
}

func readMark(p pieces, i int) term {
	at := p[i]
	switch {
	case at.text == "#" && at.glued && !hasDigit(p.at(i+1)):
		return wordTerm("sharp")
	case at.text == "#":
		return term{role: filler}
	case at.text == ">" && (p.at(i-1) == "-" || p.at(i-1) == "="):
		return term{role: arrow}
	case at.text == "-" && !at.glued && p.at(i+1) != ">":
		return term{role: comma}
	case (at.text == "<" || at.text == ">") && (at.glued && at.text == ">" || !digitNear(p, i)):
		return term{}
	case signs[at.text] != "":
		return wordTerm(signs[at.text])
	}
	return term{role: marks[at.text]}
}

func (t *term) isPastForm() bool {
	return t.kind == word &&
		(len(t.text) > 4 && strings.HasSuffix(t.text, "ed") && !strings.HasSuffix(t.text, "eed") || known().past[t.text])
}

// isVerbForm reports whether the word is inflected as a statement's verb would be.
func (t *term) isVerbForm() bool {
	return t.isPastForm() || t.kind == word && t.is(verb) && strings.HasSuffix(t.text, "s")
}

// isNoun reports whether the term is a name, or a word that could name what a number labels, as in "invoice 4471".
func (t *term) isNoun() bool {
	if t.key == "" || t.role != "" {
		return false
	}
	if t.kind == name {
		return true
	}
	return t.kind == word && !t.isVerbForm() && t.states == 0 && !t.is(common)
}
