package claims

import (
	"slices"
)

// relation is how a claim relates to one fact.
type relation uint8

const (
	unrelated relation = iota
	doubtful
	// mayRepeat and mayReplace hold if the claim, which names its topic only in part, fits no other fact.
	mayRepeat
	mayReplace
	repeats
	replaces
)

func doubtIf(related bool) relation {
	if related {
		return doubtful
	}
	return unrelated
}

// longFrame is how many shared terms make two sentences look like one that was edited, whatever differs.
const longFrame = 5

func (d *difference) judge() relation {
	fact := &d.fact
	claim := &d.claim
	switch {
	case len(d.shared) == 0:
		return unrelated
	case fact.clipped || claim.clipped:
		return doubtIf(d.likeness() >= 0.5)
	case fact.count()+claim.count() == 0,
		claim.negations > fact.negations && claim.count()+len(fact.topic) == 0 && fact.rest.all(isPeriod):
		return d.judgeSameTerms()
	case d.otherItem(), d.forOthers(), d.rewords():
		return unrelated
	case !fact.shaped || !claim.shaped:
		return doubtIf(d.likeness() >= 0.5 || d.overlap() >= 0.75 || claim.signals() && d.overlap() >= 0.5)
	case len(fact.topic) > 0 && len(claim.topic) > 0:
		return doubtIf(d.mayBeOneTopic())
	case !d.anchored():
		return doubtIf(d.likeness() >= 0.6 || claim.signals() && d.valuesCompete())
	case len(claim.topic) == 0 && d.onlyRepeats():
		return mayRepeat
	case len(claim.topic) == 0 && d.swapsValue():
		return d.judgeSwap()
	}
	return doubtIf(d.mayBeOneProperty())
}

// contradicts reports whether the claim plainly goes against the fact, as opposed to merely being near it.
func (d *difference) contradicts() bool {
	v := d.judge()
	return v == replaces || v == mayReplace || v == doubtful && d.anchored() && d.valuesCompete()
}

// otherItem reports whether the statements log two items with identifiers of their own: "we received INV-052".
func (d *difference) otherItem() bool {
	fact := &d.fact
	claim := &d.claim
	logs := !claim.shaped || claim.tense == past && !claim.copular
	return logs && !claim.signals() && len(d.shared) < longFrame && fact.rest.any(isItem) && claim.rest.any(isItem)
}

// forOthers reports whether each statement gives its amount for a different party: "$9 for Acme", "$12 for Globex".
func (d *difference) forOthers() bool {
	party := func(t *term) bool {
		return t.identifies() &&
			(t.link == forr || t.label || t.link == "" && !d.anchoredInTopic() && (d.claim.shaped || t.opens))
	}
	return d.fact.rest.any(party) && d.claim.rest.any(party) && d.amountsCompete() && len(d.shared) < longFrame &&
		!d.claim.signals()
}

// rewords reports whether the statements relate the same two things in kindred words: "developed by", "a product of".
// They may not say the same, but neither goes against the other.
func (d *difference) rewords() bool {
	fact := &d.fact
	claim := &d.claim
	if fact.themes&claim.themes == 0 {
		return false
	}
	differMuch := fact.count() > 2 || claim.count() > 2
	negated := fact.negations+claim.negations > 0
	if differMuch || negated || claim.signals() {
		return false
	}
	all := slices.Concat(fact.topic, fact.rest, claim.topic, claim.rest)
	valued := slices.ContainsFunc(d.shared, func(p pair) bool { return isName(p.claim) && !p.claim.inTopic })
	return valued && all.all(isWord) && !all.sense().is(ending) && all.sense().states == 0
}

// judgeSameTerms compares statements that differ only in grammar.
func (d *difference) judgeSameTerms() relation {
	fact := &d.fact
	claim := &d.claim
	simple := fact.shaped && claim.shaped && !fact.compound && !claim.compound
	switch {
	case !d.sameRoles():
		return doubtful
	case fact.negations == claim.negations && d.sameTimeAndManner():
		return repeats
	case fact.negations+claim.negations == 1 && simple && !claim.loose:
		// "Was not paid in March" says nothing against "will be paid in March".
		if fact.tense == claim.tense || claim.announces || fact.tense != future && claim.tense != future {
			return replaces
		}
	}
	return doubtful
}

// sameTimeAndManner reports whether the statements assert their shared terms of the same time and in the same way.
func (d *difference) sameTimeAndManner() bool {
	fact := &d.fact
	claim := &d.claim
	if len(claim.since) > 0 && !restated(claim.since, fact.since) || claim.adds && !fact.adds {
		return false
	}
	if slices.ContainsFunc(d.shared, func(p pair) bool { return !sameWord(p.fact, p.claim) }) {
		return false
	}
	if slices.ContainsFunc(d.shared, func(p pair) bool { return p.fact.negated != p.claim.negated }) &&
		(fact.compound || claim.compound || !fact.shaped) {
		return false
	}
	if fact.tense == claim.tense || fact.announces && fact.tense == past || claim.announces && claim.tense == past {
		return true
	}
	// "Is paid" and "was paid" agree. "Is the CFO" and "was the CFO" do not.
	participle := slices.ContainsFunc(d.shared, func(p pair) bool { return p.fact.isPastForm() && p.claim.isPastForm() })
	return participle && fact.tense != future && claim.tense != future
}

func restated(claim, fact []term) bool {
	return slices.EqualFunc(claim, fact, func(c, f term) bool { return c.restates(&f) })
}

// anchored reports whether the statements share some of a topic, or have none, as "we use Jenkins" has none.
func (d *difference) anchored() bool {
	return d.anchoredInTopic() || len(d.fact.topic)+len(d.claim.topic) == 0
}

func (d *difference) anchoredInTopic() bool {
	return slices.ContainsFunc(d.shared, func(p pair) bool { return p.fact.inTopic || p.claim.inTopic })
}

// onlyRepeats reports whether the claim gives the fact's value again, and leaves out only qualifiers.
func (d *difference) onlyRepeats() bool {
	return len(d.claim.rest) == 0 && d.fact.rest.all(isPeriod) && d.sharedRest().any(isValue) && d.keepsHead() &&
		!d.fact.compound && d.fact.negations == d.claim.negations && d.sameRoles() && d.sameTimeAndManner()
}

// keepsHead reports whether the claim shortens the fact's topic without changing it: "the price" for "the renewal price".
func (d *difference) keepsHead() bool {
	if len(d.fact.topic) == 0 {
		return true
	}
	head := d.fact.head()
	return head != nil && isWord(head) && d.shares(head) && !d.fact.topic.any(isValue) && d.fact.topic.sense().states == 0
}
