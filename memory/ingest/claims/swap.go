package claims

import (
	"slices"
	"strings"
)

// These rules decide when a claim replaces a fact with no person asked.

// swapsValue reports whether the statements differ only in values of one sort, in the same places.
func (d *difference) swapsValue() bool {
	was := d.fact.rest
	is := d.claim.rest
	if !is.any(isPeriod) {
		was = was.without(isPeriod)
	}
	if len(was) == 0 || len(is) == 0 || !d.sameRoles() || !d.linksAgree(was[0].link, is[0].link) {
		return false
	}
	if was.any(isName) && is.any(isName) {
		return isOneName(was) && isOneName(is)
	}
	return slices.EqualFunc(was, is, func(a, b *term) bool {
		if isWord(a) || isWord(b) {
			return len(is) == 1 && a.states&b.states != 0
		}
		sameKind := a.kind == b.kind || a.isFigure() && b.isFigure() && a.kind != year && b.kind != year ||
			a.kind == money && b.kind == number
		// An equal key is the same value with more detail, unless both details are given.
		return sameKind && !isPeriod(a) && a.unsure == b.unsure && (a.key != b.key || a.detail != "") &&
			d.linksAgree(a.link, b.link)
	})
}

// isOneName accepts a name or a street address, and not a name that is followed by a condition.
func isOneName(ts terms) bool {
	return ts.all(func(t *term) bool {
		return (isName(t) || t.isFigure()) && (t == ts[0] || t.link == "" || t.link == near && isName(t))
	})
}

// judgeSwap decides whether a different value takes the old one's place, or can stand beside it.
func (d *difference) judgeSwap() relation {
	fact := &d.fact
	claim := &d.claim
	frame := d.sharedRest()
	picks := claim.rest.any((*term).identifies)
	if picks && frame.sense().is(many) && fact.negations == claim.negations && len(claim.former) == 0 {
		return doubtIf(len(d.shared) >= longFrame || claim.announces && len(frame) > 1)
	}
	if claim.adds && !fact.adds {
		return unrelated
	}
	if fact.negations+claim.negations > 0 || fact.loose || claim.loose || !d.formerFits() || !d.oneSlot(frame) {
		return doubtful
	}
	if len(fact.topic) == 0 {
		return replaces
	}
	if claim.announces && d.keepsHead() {
		return mayReplace
	}
	return doubtful
}

// formerFits reports whether the value that the claim says it replaces, if any, is the fact's.
func (d *difference) formerFits() bool {
	return !slices.ContainsFunc(d.claim.former, func(t term) bool { return !isPeriod(&t) && !d.fact.rest.any(t.restates) })
}

// oneSlot reports whether the frame, which is what both statements say around the value, has room for one value only.
func (d *difference) oneSlot(frame terms) bool {
	fact := &d.fact
	claim := &d.claim
	values := claim.rest
	if isWord(values[0]) {
		return !claim.compound && !fact.compound
	}
	// Two things that happened can both have happened.
	if isEvent(claim.statement, frame) && !claim.announces || isEvent(fact.statement, frame) && !claim.announces {
		return false
	}
	if values.all(isAmount) {
		// A second figure after "for" is a condition: $9 for 20 seats.
		return len(values) == 1 || !values.any(func(t *term) bool { return t.link == forr })
	}
	if len(values) > 1 && !values.all(isTime) && !values.any(isName) {
		return false
	}
	if values.any(func(b *term) bool { return fact.rest.any(func(a *term) bool { return spelledAlike(a, b) }) }) ||
		d.splitsName() {
		return false
	}
	if frame.any(isAmount) && values[0].link != "" && !frame.sense().is(single) {
		return false
	}
	if len(frame) > 0 && values.all(isTime) && !frame.any(isTime) && !claim.compound &&
		(frame[0].is(single) || frame[0].is(passive) && claim.copular) {
		return true
	}
	bare := frame.all(func(t *term) bool {
		return t.is(single|light) || t.is(passive) && claim.copular || isName(t) && !values.any(isName) ||
			isTime(t) && values.all(isTime) ||
			values[0].label && (t == frame[len(frame)-1] || t.is(verb) && isName(frame[len(frame)-1]))
	})
	ongoing := frame.any(func(t *term) bool { return isWord(t) && strings.HasSuffix(t.text, "ing") })
	return !claim.classifies &&
		(claim.announces && !claim.compound && !ongoing || bare && values[0].link != forr && values[0].link != with)
}

// isEvent reports whether the statement tells of something that can happen more than once.
func isEvent(s *statement, frame terms) bool {
	if s.tense == past {
		once := s.copular && frame.sense().is(single|passive) || frame.any(func(t *term) bool { return t.key == "die" })
		return !once
	}
	return s.tense == future && !s.copular && !frame.sense().is(single)
}

// splitsName reports whether a changed name is part of a longer one that the statements share: Manchester City.
func (d *difference) splitsName() bool {
	all := d.claim.terms
	for i := 1; i < len(all); i++ {
		a := &all[i-1]
		b := &all[i]
		if isName(a) && isName(b) && !b.opens && a.inTopic == b.inTopic && d.shares(a) != d.shares(b) && !a.inTopic {
			return true
		}
	}
	return false
}
