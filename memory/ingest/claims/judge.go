package claims

import (
	"slices"
)

// relation is how a claim relates to one fact.
type relation uint8

const (
	unrelated relation = iota
	// faraway is unrelated unless a model finds otherwise, and nearby is for a model or the words to settle.
	faraway
	nearby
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
	case fact.clipped || claim.clipped:
		return doubtIf(d.likeness() >= 0.5)
	case len(d.shared) > 0 && fact.count()+claim.count() == 0,
		len(d.shared) > 0 && claim.negations > fact.negations && claim.count()+len(fact.topic) == 0 && fact.rest.all(isPeriod):
		return d.judgeSameTerms()
	case d.apart() && !d.mayRetell():
		return unrelated
	case d.apart(), !d.mayBear():
		return faraway
	case len(d.shared) == 0 || !fact.shaped || !claim.shaped || len(claim.topic) > 0 || !d.anchored():
		return nearby
	case d.onlyRepeats():
		return mayRepeat
	case d.swapsValue():
		return d.judgeSwap()
	}
	return nearby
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
	if d.fact.topic.all(func(t *term) bool { return t.inSetting }) {
		return true
	}
	head := d.fact.head()
	return head != nil && isWord(head) && d.shares(head) && !d.fact.topic.any(isValue) && d.fact.topic.sense().states == 0
}
