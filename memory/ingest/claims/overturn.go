package claims

import (
	"slices"
	"strings"
)

// These rules catch a change that is worded too differently from its fact to be lined up with it.
// They only ever send a claim to a person.

// mayOverturn reports whether the claim may end, forbid or hand over what the fact says, or bring back what it ended.
func (d *difference) mayOverturn() bool {
	if len(d.shared) == 0 {
		return false
	}
	fact := &d.fact
	claim := &d.claim
	if d.ends(claim) || d.denies(claim, fact) {
		return true
	}
	bringsBack := d.likeness() >= 0.5 && (d.ends(fact) || d.denies(fact, claim))
	return bringsBack || d.handsOver() || d.opposes() || d.returns()
}

// phraseFrom returns the terms from i up to the next preposition, mark or time.
func (s *statement) phraseFrom(i int) terms {
	var found terms
	for j := i; j < len(s.terms) && (j == i || !s.terms[j].opens) && !isTime(&s.terms[j]); j++ {
		found = append(found, &s.terms[j])
	}
	return found
}

func (s *statement) subject() terms {
	var found terms
	for i := range s.terms {
		if s.terms[i].inTopic != s.valueFirst {
			found = append(found, &s.terms[i])
		}
	}
	return found
}

func isTurn(t *term) bool { return isWord(t) && t.is(ending|turning) }

// turnsAt reports whether a term tells of an end. Those in "the cancellation fee", "at the end of May" and "over $5" do not.
func (s *statement) turnsAt(i int) bool {
	t := &s.terms[i]
	measures := i+1 < len(s.terms) && isAmount(&s.terms[i+1]) && !s.terms[i+1].opens
	return isTurn(t) && !t.inTopic && !measures && (t.link != near || t.key == "hold" || t.key == "pause")
}

// ends reports whether one statement tells of the end of something that the other names:
// "the freeze has been lifted", "we filled the role".
func (d *difference) ends(s *side) bool {
	for i := range s.terms {
		t := &s.terms[i]
		if !s.turnsAt(i) || d.shares(t) {
			continue
		}
		thing := s.subject()
		if i+1 < len(s.terms) && (len(thing) == 0 || !s.terms[i+1].opens && thing.all(isName)) {
			thing = s.phraseFrom(i + 1)
		}
		// That a contract ends in May changes nothing today, unlike the end of a freeze or a hold.
		if (s.tense == future || isPlural(t.text)) && !thing.any(isTurn) {
			continue
		}
		// A name alone is in too many facts that have nothing to do with it.
		thing = thing.without(isTime)
		if !thing.all(isName) && thing.all(d.shares) {
			return true
		}
	}
	return false
}

// denies reports whether one statement negates what the other says, whatever else each adds: "do not ship the order until Monday".
func (d *difference) denies(s, other *side) bool {
	at := slices.IndexFunc(s.terms, func(t term) bool { return t.negated })
	if at < 0 || other.negations > 0 {
		return false
	}
	denied := slices.Concat(s.subject(), s.phraseFrom(at))
	echoed := func(t *term) bool { return d.shares(t) || t.negated && t.themes&other.themes != 0 }
	return (len(denied) > 1 || len(denied) == 1 && s.announces) && denied.all(echoed)
}

// isPost accepts a word for a duty that is usually one person's at a time.
func isPost(t *term) bool {
	text := strings.ToLower(t.text)
	return known().posts[text] || t.link == near && known().posts["on "+text]
}

// handsOver reports whether the statements give one duty to different people. Each naming a time or a scope of its own makes it two duties.
func (d *difference) handsOver() bool {
	was, heldBefore := d.fact.scope()
	is, heldNow := d.claim.scope()
	post := slices.ContainsFunc(d.shared, func(p pair) bool { return isPost(p.fact) && isPost(p.claim) })
	return heldBefore && heldNow && post && (was.all(isPost) || is.all(isPost))
}

// scope returns what only this statement says, apart from a holder's name, if it gives one first or last:
// "Priya is on call", "the on-call engineer is Priya".
func (s *side) scope() (more terms, held bool) {
	if len(s.topic) > 0 && !s.valueFirst && s.subject().all(isName) {
		return s.rest, !s.classifies
	}
	return s.topic, s.copular && len(s.rest) > 0 && s.rest.all(isName) && s.rest[0].link == ""
}

// opposes reports whether the statements use contrary words of one thing: "owes" and "has paid", "unsigned" and "signed".
func (d *difference) opposes() bool {
	if !d.claim.subject().all(d.shares) || d.claim.rest.any((*term).identifies) && d.fact.rest.any((*term).identifies) {
		return false
	}
	undoes := func(a, b *term) bool {
		root, prefixed := strings.CutPrefix(a.text, "un")
		return prefixed && known().key(root) == b.key || slices.Contains(known().contraries[a.key], b.key)
	}
	return d.fact.rest.any(func(a *term) bool {
		return d.claim.rest.any(func(b *term) bool { return isWord(a) && isWord(b) && (undoes(a, b) || undoes(b, a)) })
	})
}

// returns reports whether the claim says only that its subject is back, and the fact that it was away.
func (d *difference) returns() bool {
	away := func(t *term) bool { return slices.Contains(known().contraries["return"], t.key) }
	return d.claim.announces && len(d.claim.topic) == 0 && d.anchoredInTopic() && d.fact.rest.any(away)
}
