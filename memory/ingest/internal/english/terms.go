package english

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

type Kind uint8

const (
	Word Kind = iota
	Name
	Code
	Email
	Site
	Period

	Number
	Money
	Percent
	Duration
	size
	mass
	length

	Date
	Month
	Year
	Weekday
	Clock
)

func (k Kind) IsValue() bool  { return k > Name }
func (k Kind) IsAmount() bool { return k >= Number && k <= length }
func (k Kind) IsTime() bool   { return k >= Date }

// Term is a word or a value. Until a statement is shaped, it can also be a grammar word, which has a role.
type Term struct {
	Text string
	// Key is the same for every spelling. Detail is a part that can be left out: a year, a currency.
	Key, Detail string
	Role        Role
	// Link is the preposition that leads to the term.
	Link Role
	Sense
	Kind Kind
	// Unsure marks a value that can be read in two ways.
	Unsure bool
	// Label marks a number or code that says which one, not how many: invoice 4471.
	Label bool
	// InTopic marks what the statement is about, as against what it says of that.
	InTopic bool
	// InSetting marks a part of the topic that was taken from outside the sentence.
	InSetting bool
	// Opens marks the first term of a phrase.
	Opens, Negated bool
}

// Identifies reports whether the term picks out one thing among others.
func (t *Term) Identifies() bool { return t.Label || t.Kind >= Name && t.Kind <= Site }

// Restates reports whether t, which may leave a detail out, is the earlier term again.
func (t *Term) Restates(earlier *Term) bool {
	switch {
	case t.Key != earlier.Key || t.Detail != "" && t.Detail != earlier.Detail:
		return false
	case t.Key == "price" && t.InTopic && earlier.InTopic:
		// "It costs" gives a price, but a thing's cost need not be its price.
		return strings.EqualFold(t.Text[:1], earlier.Text[:1])
	case t.InSetting || earlier.InSetting:
		return true
	case t.Kind == Name && earlier.Kind == Name:
		// Williams and William share a stem.
		return t.Sense != Sense{} || Known().keys[t.Key] != "" || strings.EqualFold(t.Text, earlier.Text)
	case t.Kind == earlier.Kind:
		return true
	case t.Kind == Number && earlier.Kind == Money:
		return true
	}
	return t.Kind <= Name && earlier.Kind <= Name || t.IsFigure() && earlier.IsFigure()
}

// SameWord reports whether two words with one stem differ only by inflection: not so "refunded" and "refundable".
func SameWord(a, b *Term) bool {
	if a.Kind != Word || b.Kind != Word || strings.EqualFold(a.Text, b.Text) {
		return true
	}
	x := uninflected(a.Text)
	y := uninflected(b.Text)
	return x == y || Stem(strings.ToLower(a.Text)) != Stem(strings.ToLower(b.Text))
}

func uninflected(text string) string {
	text = strings.TrimSuffix(strings.ToLower(text), "s")
	text = strings.TrimRight(strings.TrimSuffix(strings.TrimSuffix(text, "ing"), "ed"), "eiy")
	if n := len(text); n > 1 && text[n-1] == text[n-2] {
		return text[:n-1]
	}
	return text
}

// IsFigure covers the kinds that the same digits can be read as.
func (t *Term) IsFigure() bool { return t.Kind == Number || t.Kind == Code || t.Kind == Year }

var (
	signs = map[string]string{"<": "under", ">": "over", "≤": "≤", "≥": "≥", "~": "approximately", "+": "plus",
		"✅": "✅", "✔": "✅", "❌": "❌", "✖": "❌", "🟢": "green", "🟡": "amber", "🔴": "red"}
	marks = map[string]Role{
		",": Comma,
		";": Comma,
		"(": Comma,
		")": Comma,
		":": colon,
		"=": colon,
		"—": colon,
		"→": arrow,
		"&": Joiner,
	}
	// particles continue a name: Ludwig van Beethoven.
	particles = numbered(1, "van von der den de da di del dos la le bin ibn al el")
	// alsoNames are grammar words that are names when they have a capital.
	alsoNames = numbered(1, "will new a s")
)

// ReadTerms turns text into values, words and grammar words, in order.
func ReadTerms(text string) []Term {
	return ReadAllTerms(text[:min(len(text), MaxStatementBytes)])
}

// ReadAllTerms is readTerms with no limit on the length.
func ReadAllTerms(text string) []Term {
	p := Cut(text)
	shouted := !strings.ContainsFunc(text, unicode.IsLower)
	found := make([]Term, 0, len(p))
	for i := 0; i < len(p); {
		var previous Term
		if len(found) > 0 {
			previous = found[len(found)-1]
		}
		t, taken := ReadValue(p[i:], &previous)
		if taken == 0 {
			t, taken = ReadWord(p, i, shouted)
		}
		t.Text = p[i].Text
		if t.Key != "" || t.Role != "" {
			found = append(found, t)
		}
		i += taken
	}
	return found
}

func ReadValue(p Pieces, previous *Term) (Term, int) {
	afterWord := previous.Kind == Word && previous.Role == "" && previous.Key != ""
	if t, taken := readPeriod(p, previous.Kind.IsValue() || afterWord); taken > 0 {
		return t, taken
	}
	for _, read := range []func(Pieces) (Term, int){readDate, readClock, readGroups, readOrdinal, readAmount, readCode} {
		t, taken := read(p)
		if taken == 0 {
			continue
		}
		numeral := (t.Kind == Number && taken == 1) || t.Kind == Code
		identifier := numeral && IsDigit(p[0].Lower[0]) && !strings.Contains(p[0].Text, ",")
		t.Label = (identifier && previous.isNoun()) || previous.Text == "#"
		countExpected := previous.Role == Is || previous.Role == has || previous.Text == "of"
		if t.Kind == Number && !t.Label && !countExpected && IsYear(p.At(0)) {
			t.Kind = Year
		}
		return t, taken
	}
	return Term{}, 0
}

// ReadWord reads the word at i, or a phrase that begins there. Most punctuation gives an empty term.
func ReadWord(p Pieces, i int, shouted bool) (Term, int) {
	at := p[i]
	first, _ := utf8.DecodeRuneInString(at.Text)
	if !unicode.In(first, unicode.L, unicode.N, unicode.M) || unicode.Is(unicode.Variation_Selector, first) {
		return readMark(p, i), 1
	}
	opening := i == 0 || p.At(i-1) == ":" || p.At(i-1) == "."
	upper := !shouted && Capitalised(at.Text)
	if i > 1 && Capitalised(p[i-1].Text) && (particles[at.Text] != 0 || at.hyphened && len(at.Text) <= 4 && !shouted) {
		return Term{Kind: Name, Key: at.Lower}, 1
	}
	if found, ok := Known().PhraseAt(p[i:]); ok {
		acronym := upper && len(at.Text) == 2 && at.Text == strings.ToUpper(at.Text) && found.Role != not
		aside := found.Role == not &&
			(p.At(i+1) == "," || at.Lower == "no" && HasDigit(p.At(i+1+p.count(i+1, "."))) && p.At(i+1) == ".")
		named := acronym || upper && alsoNames[at.Lower] != 0 && (!opening || at.Lower == "will")
		switch {
		case aside:
			return Term{Role: Filler}, 1
		case !named || len(found.words) > 1:
			return Term{Role: found.Role, Key: found.key, Sense: Known().Senses[found.key]}, len(found.words)
		}
	}
	t := WordTerm(strings.ReplaceAll(at.Lower, ".", ""))
	if upper && (!opening || t.Sense == Sense{} && !Known().past[at.Lower] || !t.Is(common) && opensFullName(p, i)) {
		t.Kind = Name
	}
	return t, 1
}

// opensFullName reports whether the word at i is followed by a capitalised word and "is", as in "Grant Lee is".
func opensFullName(p Pieces, i int) bool {
	return i+2 < len(p) && Capitalised(p[i+1].Text) && !HasDigit(p.At(i+1)) && p.At(i+2) == "is"
}

// digitNear reports whether one of the three pieces from i begins with a digit.
func digitNear(p Pieces, i int) bool {
	return slices.ContainsFunc(p[i:min(len(p), i+3)], func(next Piece) bool { return IsDigit(next.Lower[0]) })
}

func WordTerm(lower string) Term {
	key := Known().key(lower)
	t := Term{Key: key, Sense: Known().Senses[key]}
	if t.Is(Light) && !Known().lightWords[strings.TrimSuffix(lower, "s")] && !Known().lightWords[lower] {
		// "Positive" has the stem of "position".
		t.traits &^= Light
	}
	return t
}

func readMark(p Pieces, i int) Term {
	at := p[i]
	switch {
	case at.Text == "#" && at.glued && !HasDigit(p.At(i+1)):
		return WordTerm("sharp")
	case at.Text == "#":
		return Term{Role: Filler}
	case at.Text == ">" && (p.At(i-1) == "-" || p.At(i-1) == "="):
		return Term{Role: arrow}
	case at.Text == "-" && !at.glued && p.At(i+1) != ">":
		return Term{Role: Comma}
	case (at.Text == "<" || at.Text == ">") && (at.glued && at.Text == ">" || !digitNear(p, i)):
		return Term{}
	case signs[at.Text] != "":
		return WordTerm(signs[at.Text])
	}
	return Term{Role: marks[at.Text]}
}

func (t *Term) IsPastForm() bool {
	return t.Kind == Word &&
		(len(t.Text) > 4 && strings.HasSuffix(t.Text, "ed") && !strings.HasSuffix(t.Text, "eed") || Known().past[t.Text])
}

// IsVerbForm reports whether the word is inflected as a statement's verb would be.
func (t *Term) IsVerbForm() bool {
	return t.IsPastForm() || t.Kind == Word && t.Is(Verb) && strings.HasSuffix(t.Text, "s")
}

// isNoun reports whether the term is a name, or a word that could name what a number labels, as in "invoice 4471".
func (t *Term) isNoun() bool {
	if t.Key == "" || t.Role != "" {
		return false
	}
	if t.Kind == Name {
		return true
	}
	return t.Kind == Word && !t.IsVerbForm() && t.States == 0 && !t.Is(common)
}
