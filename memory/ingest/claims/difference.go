package claims

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// side is one statement, with the terms that the other lacks.
type side struct {
	*statement
	topic, rest terms
	// themes covers those terms, light ones included.
	themes uint64
}

func (s *side) count() int { return len(s.topic) + len(s.rest) }

func (s *side) unshared() terms { return slices.Concat(s.topic, s.rest) }

type pair struct{ fact, claim *term }

// difference lines a claim up with a fact.
type difference struct {
	fact, claim side
	// shared is in the claim's order, and places has where each is in the fact.
	shared []pair
	places []int
}

func differ(fact, claim *statement) *difference {
	d := &difference{fact: side{statement: fact}, claim: side{statement: claim}}
	taken := make([]bool, len(fact.terms)+len(claim.terms))
	inFact := taken[:len(fact.terms)]
	inClaim := taken[len(fact.terms):]
	next := 0
	for i := range claim.terms {
		// Searching on from the last match pairs a repeated word with its own occurrence.
		for step := range fact.terms {
			if j := (next + step) % len(fact.terms); !inFact[j] && claim.terms[i].restates(&fact.terms[j]) {
				inFact[j] = true
				inClaim[i] = true
				next = j + 1
				d.shared = append(d.shared, pair{&fact.terms[j], &claim.terms[i]})
				d.places = append(d.places, j)
				break
			}
		}
	}
	matchInitials(fact.terms, inFact, claim.terms, inClaim)
	matchInitials(claim.terms, inClaim, fact.terms, inFact)
	d.fact.collect(inFact)
	d.claim.collect(inClaim)
	d.dropLightWords()
	return d
}

// matchInitials pairs CEO with Chief Executive Officer.
func matchInitials(short []term, shortTaken []bool, long []term, longTaken []bool) {
	for i := range short {
		letters := short[i].text
		if shortTaken[i] || short[i].kind != name || len(letters) < 2 || strings.ContainsFunc(letters, unicode.IsLower) {
			continue
		}
		for j := 0; j+len(letters) <= len(long) && !shortTaken[i]; j++ {
			n := 0
			for n < len(letters) && !longTaken[j+n] && long[j+n].kind <= name && unicode.ToUpper(rune(long[j+n].text[0])) == rune(letters[n]) {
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
	for i := range s.terms {
		switch t := &s.terms[i]; {
		case taken[i]:
			continue
		case t.inTopic:
			s.topic = append(s.topic, t)
		default:
			s.rest = append(s.rest, t)
		}
		s.themes |= s.terms[i].themes
	}
}

// dropLightWords ignores a light word, unless the other topic has a word in its place: price against budget.
func (d *difference) dropLightWords() {
	fact := d.fact.topic
	claim := d.claim.topic
	if len(claim) == 0 {
		d.fact.topic = fact.without(isLight)
	}
	if len(fact) == 0 {
		d.claim.topic = claim.without(isLight)
	}
	lightWord := func(t *term) bool { return isLight(t) && isWord(t) }
	d.fact.rest = d.fact.rest.without(lightWord)
	d.claim.rest = d.claim.rest.without(lightWord)
}

// likeness is the share of both statements that is common to them.
func (d *difference) likeness() float64 {
	return float64(2*len(d.shared)) / float64(max(1, 2*len(d.shared)+d.fact.count()+d.claim.count()))
}

// sharedRest returns what both statements say of their topics.
func (d *difference) sharedRest() terms {
	var found terms
	for _, p := range d.shared {
		if !p.fact.inTopic && !p.claim.inTopic {
			found = append(found, p.claim)
		}
	}
	return found
}

func (d *difference) shares(t *term) bool {
	return slices.ContainsFunc(d.shared, func(p pair) bool { return p.fact == t || p.claim == t })
}

// sameRoles reports whether the shared terms play the same parts. "Acme owes Globex" is not "Globex owes Acme".
func (d *difference) sameRoles() bool {
	var entered, left, voiceDiffers bool
	lastRest := -1
	lastValue := -1
	for i, p := range d.shared {
		if p.fact.is(holds) && isWord(p.fact) || isLight(p.fact) {
			continue
		}
		entered = entered || p.claim.inTopic && !p.fact.inTopic
		left = left || p.fact.inTopic && !p.claim.inTopic
		voiceDiffers = voiceDiffers || (p.fact.link == by) != (p.claim.link == by) && !d.holding()
		if !d.linksAgree(p.fact.link, p.claim.link) && p.fact.link != by && p.claim.link != by {
			return false
		}
		if !p.fact.inTopic && !p.claim.inTopic && !isPeriod(p.fact) {
			if d.places[i] < lastRest {
				return false
			}
			lastRest = d.places[i]
		}
		if isAmount(p.fact) {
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
	return slices.ContainsFunc(d.shared, func(p pair) bool { return p.fact.is(holds) })
}

// linksAgree reports whether two prepositions can lead to the same slot.
func (d *difference) linksAgree(fact, claim role) bool {
	plain := func(link role, s *statement) bool {
		return link == "" || link == near || link == forr || link == to && s.announces || link == by && d.holding()
	}
	return fact == claim || plain(fact, d.fact.statement) && plain(claim, d.claim.statement)
}

// spelledAlike reports whether two names may be one: Rouhani and Rowhani, Dan and Daniel, P. and Priya.
func spelledAlike(a, b *term) bool {
	x := strings.ToLower(a.text)
	y := strings.ToLower(b.text)
	first, _ := utf8.DecodeRuneInString(x)
	if !isName(a) || !isName(b) || !strings.HasPrefix(y, string(first)) {
		return false
	}
	n := min(len(x), len(y), 3)
	return x[:n] == y[:n] && (len(x) <= 4 || len(y) <= 4) ||
		len(x) > 4 && x[len(x)-n:] == y[len(y)-n:] && max(len(x)-len(y), len(y)-len(x)) <= 1
}
