package claims

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"stale/memory/ingest/internal/english"
)

// side is one statement, with the terms that the other lacks.
type side struct {
	*english.Statement
	topic, rest english.Terms
	// themes covers those terms, light ones included.
	themes uint64
}

func (s *side) count() int { return len(s.topic) + len(s.rest) }

func (s *side) unshared() english.Terms { return slices.Concat(s.topic, s.rest) }

type pair struct{ fact, claim *english.Term }

// difference lines a claim up with a fact.
type difference struct {
	fact, claim side
	// shared is in the claim's order, and places has where each is in the fact.
	shared []pair
	places []int
}

func differ(fact, claim *english.Statement) *difference {
	d := &difference{fact: side{Statement: fact}, claim: side{Statement: claim}}
	taken := make([]bool, len(fact.Terms)+len(claim.Terms))
	inFact := taken[:len(fact.Terms)]
	inClaim := taken[len(fact.Terms):]
	next := 0
	for i := range claim.Terms {
		// Searching on from the last match pairs a repeated word with its own occurrence.
		for step := range fact.Terms {
			if j := (next + step) % len(fact.Terms); !inFact[j] && claim.Terms[i].Restates(&fact.Terms[j]) {
				inFact[j] = true
				inClaim[i] = true
				next = j + 1
				d.shared = append(d.shared, pair{&fact.Terms[j], &claim.Terms[i]})
				d.places = append(d.places, j)
				break
			}
		}
	}
	matchInitials(fact.Terms, inFact, claim.Terms, inClaim)
	matchInitials(claim.Terms, inClaim, fact.Terms, inFact)
	d.fact.collect(inFact)
	d.claim.collect(inClaim)
	d.dropLightWords()
	return d
}

// matchInitials pairs CEO with Chief Executive Officer.
func matchInitials(short []english.Term, shortTaken []bool, long []english.Term, longTaken []bool) {
	for i := range short {
		letters := short[i].Text
		if shortTaken[i] || short[i].Kind != english.Name || len(letters) < 2 ||
			strings.ContainsFunc(letters, unicode.IsLower) {
			continue
		}
		for j := 0; j+len(letters) <= len(long) && !shortTaken[i]; j++ {
			n := 0
			for n < len(letters) && !longTaken[j+n] && long[j+n].Kind <= english.Name && unicode.ToUpper(rune(long[j+n].Text[0])) == rune(letters[n]) {
				n++
			}
			shortTaken[i] = n == len(letters)
			if shortTaken[i] {
				copy(longTaken[j:j+n], slices.Repeat([]bool{true}, n))
			}
		}
	}
}

func (s *side) collect(taken []bool) {
	for i := range s.Terms {
		switch t := &s.Terms[i]; {
		case taken[i]:
			continue
		case t.InTopic:
			s.topic = append(s.topic, t)
		default:
			s.rest = append(s.rest, t)
		}
		s.themes |= s.Terms[i].Themes
	}
}

// dropLightWords ignores a light word, unless the other topic has a word in its place: price against budget.
func (d *difference) dropLightWords() {
	fact := d.fact.topic
	claim := d.claim.topic
	if len(claim) == 0 {
		d.fact.topic = fact.Without(english.IsLight)
	}
	if len(fact) == 0 {
		d.claim.topic = claim.Without(english.IsLight)
	}
	lightWord := func(t *english.Term) bool { return english.IsLight(t) && english.IsWord(t) }
	d.fact.rest = d.fact.rest.Without(lightWord)
	d.claim.rest = d.claim.rest.Without(lightWord)
}

// likeness is the share of both statements that is common to them.
func (d *difference) likeness() float64 {
	return float64(2*len(d.shared)) / float64(max(1, 2*len(d.shared)+d.fact.count()+d.claim.count()))
}

// sharedRest returns what both statements say of their topics.
func (d *difference) sharedRest() english.Terms {
	var found english.Terms
	for _, p := range d.shared {
		if !p.fact.InTopic && !p.claim.InTopic {
			found = append(found, p.claim)
		}
	}
	return found
}

func (d *difference) shares(t *english.Term) bool {
	return slices.ContainsFunc(d.shared, func(p pair) bool { return p.fact == t || p.claim == t })
}

// sameRoles reports whether the shared terms play the same parts. "Acme owes Globex" is not "Globex owes Acme".
func (d *difference) sameRoles() bool {
	var entered, left, voiceDiffers bool
	lastRest := -1
	lastValue := -1
	for i, p := range d.shared {
		if p.fact.Is(english.Holds) && english.IsWord(p.fact) || english.IsLight(p.fact) {
			continue
		}
		entered = entered || p.claim.InTopic && !p.fact.InTopic
		left = left || p.fact.InTopic && !p.claim.InTopic
		voiceDiffers = voiceDiffers || (p.fact.Link == english.By) != (p.claim.Link == english.By) && !d.holding()
		if !d.linksAgree(p.fact.Link, p.claim.Link) && p.fact.Link != english.By && p.claim.Link != english.By {
			return false
		}
		if !p.fact.InTopic && !p.claim.InTopic && !english.IsPeriod(p.fact) {
			if d.places[i] < lastRest {
				return false
			}
			lastRest = d.places[i]
		}
		if english.IsAmount(p.fact) {
			if d.places[i] < lastValue {
				return false
			}
			lastValue = d.places[i]
		}
	}
	return (entered && left) == voiceDiffers
}

// holding reports whether both statements say who holds a thing, in whichever voice.
func (d *difference) holding() bool {
	return slices.ContainsFunc(d.shared, func(p pair) bool { return p.fact.Is(english.Holds) })
}

// linksAgree reports whether two prepositions can lead to the same slot.
func (d *difference) linksAgree(fact, claim english.Role) bool {
	plain := func(link english.Role, s *english.Statement) bool {
		return link == "" || link == english.Near || link == english.For || link == english.To && s.Announces ||
			link == english.By && d.holding()
	}
	return fact == claim || plain(fact, d.fact.Statement) && plain(claim, d.claim.Statement)
}

// spelledAlike reports whether two names may be one: Rouhani and Rowhani, Dan and Daniel, P. and Priya.
func spelledAlike(a, b *english.Term) bool {
	x := strings.ToLower(a.Text)
	y := strings.ToLower(b.Text)
	first, _ := utf8.DecodeRuneInString(x)
	if !english.IsName(a) || !english.IsName(b) || !strings.HasPrefix(y, string(first)) {
		return false
	}
	n := min(len(x), len(y), 3)
	return x[:n] == y[:n] && (len(x) <= 4 || len(y) <= 4) ||
		len(x) > 4 && x[len(x)-n:] == y[len(y)-n:] && max(len(x)-len(y), len(y)-len(x)) <= 1
}
