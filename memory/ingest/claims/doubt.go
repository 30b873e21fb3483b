package claims

import "slices"

// These rules decide when a claim that neither repeats nor replaces a fact is still shown beside it.

// mayBeOneTopic reports whether the statements may be about the same thing, though each topic has a term that the
// other lacks.
func (d *difference) mayBeOneTopic() bool {
	fact := &d.fact
	claim := &d.claim
	named := d.namesOthers()
	sameRest := len(fact.rest)+len(claim.rest) == 0
	switch labelled := fact.topic.any(isCoded) && claim.topic.any(isCoded); {
	case labelled:
		return sameRest && len(d.shared) >= 2*longFrame
	case fact.topic.all(isLight) && claim.topic.all(isName), claim.topic.all(isLight) && fact.topic.all(isName):
		// One names the property and the other a party: "the renewal price is", "Acme's renewal is".
		return sameRest || d.valuesCompete() || d.likeness() >= 0.6
	case len(d.shared) >= longFrame && d.overlap() >= 0.6 &&
		(!named || len(d.sharedRest()) >= longFrame-1 || sameRest && claim.valueFirst):
		return true
	case sameRest && !d.anchored() && fact.copular && claim.copular && fact.valueFirst:
		// One person in two roles.
		return true
	case sameRest && named:
		return claim.singlesOut && !claim.valueFirst || claim.announces && len(d.sharedRest()) > 1 ||
			len(d.sharedRest()) >= longFrame-1 ||
			fact.topic.any(func(a *term) bool {
				return a.opens && claim.topic.any(func(b *term) bool { return spelledAlike(a, b) })
			})
	case named:
		return false
	case sameRest:
		opposed := fact.topic.sense().states&claim.topic.sense().states != 0 ||
			fact.topic.sense().is(common) && claim.topic.sense().is(common)
		return opposed || d.kindredTopics() || d.likeness() >= 0.7
	}
	anchored := slices.ContainsFunc(d.shared, func(p pair) bool {
		return (p.fact.inTopic || p.claim.inTopic) && !isLight(p.fact)
	})
	if d.likeness() > 0.7 {
		return true
	}
	if !anchored {
		return false
	}
	return d.kindredTopics() || claim.stirs || (claim.announces && d.valuesCompete()) || d.accountsCompete()
}

// kindredTopics reports whether other words may name the same thing: the fee and the charge.
func (d *difference) kindredTopics() bool {
	return d.fact.topic.sense().themes&d.claim.topic.sense().themes != 0 &&
		(d.kindred() || len(d.fact.rest)+len(d.claim.rest) == 0)
}

// namesOthers reports whether each topic names something that the other does not.
func (d *difference) namesOthers() bool {
	return d.fact.topic.any((*term).identifies) && d.claim.topic.any((*term).identifies)
}

// accountsCompete reports whether both statements give a long code for the same sort of thing, such as an IBAN.
// A missed change of bank details costs most, so any such pair is shown.
func (d *difference) accountsCompete() bool {
	return d.fact.rest.any(isLong) && d.claim.rest.any(isLong) &&
		slices.ContainsFunc(d.shared, func(p pair) bool { return p.fact.themes != 0 })
}

func isCoded(t *term) bool {
	topicNumber := t.kind == number && t.inTopic && t.link == near
	bareDigits := len(t.key) > 2 && t.key == t.text
	return t.label || (topicNumber && bareDigits) || (t.kind == code && !isDigit(t.key[0]))
}

// mayBeOneProperty reports whether statements that say different things about one topic, or part of one, may be
// describing the same property of it.
func (d *difference) mayBeOneProperty() bool {
	fact := &d.fact
	claim := &d.claim
	frame := d.sharedRest()
	switch {
	case (claim.stirs || claim.rest.sense().is(ending)) && len(claim.topic) == 0,
		d.accountsCompete(),
		fact.rest.sense().states&claim.rest.sense().states != 0:
		return true
	case len(frame) >= longFrame-1:
		return true
	case len(fact.rest) == 0 || len(claim.rest) == 0:
		return len(frame) > 0 || len(fact.rest)+len(claim.rest) == 0 || d.likeness() >= 0.6
	case frame.sense().is(many) && len(d.shared) < longFrame-1 && !claim.announces && !d.amountsCompete():
		return fact.negations != claim.negations && len(frame) > 1
	case frame.any(func(t *term) bool { return !isLight(t) && !isPeriod(t) }) && (d.overlap() >= 0.5 || d.valuesCompete()),
		d.kindred():
		return true
	case fact.themes != 0 && claim.themes != 0 && fact.themes&claim.themes == 0:
		return false
	case d.valuesCompete():
		return d.sameAttribute() && (claim.announces || fact.copular && claim.copular || !d.countsOtherThings())
	case fact.rest.any(isName) && claim.rest.any(isName) &&
		(fact.rest.any(isValue) == claim.rest.any(isValue) || len(d.shared) >= longFrame):
		return claim.announces && d.keepsHead() ||
			fact.copular && claim.copular && (fact.rest.all(isName) || claim.rest.all(isName)) ||
			d.sameAttribute() && nameLink(fact.rest) == nameLink(claim.rest)
	case fact.rest.any(isValue) && claim.rest.any(isValue):
		return len(claim.former) > 0 && d.formerFits()
	case claim.announces:
		return len(claim.topic) == 0 && claim.head() != nil && d.keepsHead() && (fact.copular || !fact.rest.any(isValue))
	}
	// Two short descriptions: "is flaky", "is stable".
	short := len(fact.rest) <= 2 && len(claim.rest) <= 2 && len(fact.topic)+len(claim.topic) == 0 &&
		!fact.rest.any(isValue) &&
		!claim.rest.any(isValue)
	return short && fact.copular == claim.copular &&
		(fact.copular || fact.count()+claim.count() == 2 && len(d.shared) > 2) &&
		fact.classifies == claim.classifies
}

// sameAttribute reports whether the topics share more than a party's name, where one of them goes on to name an attribute.
func (d *difference) sameAttribute() bool {
	if !d.fact.topic.any(isWord) && !d.claim.topic.any(isWord) {
		return true
	}
	return len(d.shared) > 1 || d.keepsHead() && len(d.claim.topic) == 0 ||
		d.claim.head() != nil && d.shares(d.claim.head()) && isWord(d.claim.head())
}

// kindred reports whether the statements use related words, and give the same sort of value or none.
func (d *difference) kindred() bool {
	fact := &d.fact
	claim := &d.claim
	if fact.themes&claim.themes == 0 {
		return false
	}
	if slices.ContainsFunc(d.shared, func(p pair) bool { return isItem(p.fact) }) && claim.topic.any(isName) {
		// "Marcus is taking OPS-12" gives its value first.
		return true
	}
	if d.valuesCompete() {
		// A payment made is not a price.
		return fact.isEvent(nil) == claim.isEvent(nil) || fact.copular == claim.copular || claim.signals()
	}
	return fact.rest.any(isName) == claim.rest.any(isName) &&
		(fact.rest.any(isName) || !fact.rest.any(isValue) && !claim.rest.any(isValue))
}

func nameLink(ts terms) role { return ts[slices.IndexFunc(ts, isName)].link }

func (d *difference) amountsCompete() bool {
	return d.fact.rest.any(isAmount) && d.claim.rest.any(isAmount)
}

// valuesCompete reports whether each statement has a value of the same sort that the other lacks.
func (d *difference) valuesCompete() bool {
	// People leave out a unit that is understood: "now 12k", "4 business hours".
	understood := d.fact.topic.all(isLight) && d.claim.topic.all(func(t *term) bool { return !isWord(t) }) ||
		len(d.claim.topic) == 0 && d.keepsHead()
	return d.fact.rest.any(func(a *term) bool {
		return isValue(a) && !isPeriod(a) && d.claim.rest.any(func(b *term) bool {
			if a.isFigure() && b.isFigure() {
				return isLong(a) == isLong(b) || understood
			}
			return a.kind == b.kind || isTime(a) && isTime(b) ||
				understood && isAmount(a) && isAmount(b) && (a.kind == number || b.kind == number)
		})
	})
}

// isLong accepts a figure with as many places as an account or a phone number.
func isLong(t *term) bool { return t.isFigure() && len(t.key) >= 8 }

// countsOtherThings reports whether either statement counts something that the other does not: 120 seats, 3 offices.
func (d *difference) countsOtherThings() bool {
	counts := func(ts terms) bool {
		i := slices.IndexFunc(ts, func(t *term) bool { return t.kind == number })
		return i >= 0 && i+1 < len(ts) && isWord(ts[i+1]) && !ts[i+1].opens
	}
	return counts(d.fact.rest) || counts(d.claim.rest)
}
