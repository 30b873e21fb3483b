package claims

import (
	"slices"

	"stale/memory/ingest/internal/english"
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
	case fact.Clipped || claim.Clipped:
		return doubtIf(d.likeness() >= 0.5)
	case len(d.shared) > 0 && fact.count()+claim.count() == 0,
		len(d.shared) > 0 && claim.Negations > fact.Negations && claim.count()+len(fact.topic) == 0 && fact.rest.All(english.IsPeriod):
		return d.judgeSameTerms()
	case d.apart() && !d.mayRetell(), d.isAnotherFigure() && !d.valuesCompete():
		return unrelated
	case d.apart(), !d.mayBear():
		return faraway
	case len(d.shared) == 0 || !fact.Shaped || !claim.Shaped || len(claim.topic) > 0 || !d.anchored():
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
	simple := fact.Shaped && claim.Shaped && !fact.Compound && !claim.Compound
	switch {
	case !d.sameRoles():
		return doubtful
	case fact.Negations == claim.Negations && d.sameTimeAndManner():
		return repeats
	case fact.Negations+claim.Negations == 1 && simple && !claim.Loose:
		// "Was not paid in March" says nothing against "will be paid in March".
		if fact.Tense == claim.Tense || claim.Announces || fact.Tense != english.Future && claim.Tense != english.Future {
			return replaces
		}
	}
	return doubtful
}

// sameTimeAndManner reports whether the statements assert their shared terms of the same time and in the same way.
func (d *difference) sameTimeAndManner() bool {
	fact := &d.fact
	claim := &d.claim
	if len(claim.Since) > 0 && !restated(claim.Since, fact.Since) || claim.Adds && !fact.Adds {
		return false
	}
	if slices.ContainsFunc(d.shared, func(p pair) bool { return !english.SameWord(p.fact, p.claim) }) {
		return false
	}
	if slices.ContainsFunc(d.shared, func(p pair) bool { return p.fact.Negated != p.claim.Negated }) &&
		(fact.Compound || claim.Compound || !fact.Shaped) {
		return false
	}
	if fact.Tense == claim.Tense || fact.Announces && fact.Tense == english.Past ||
		claim.Announces && claim.Tense == english.Past {
		return true
	}
	// "Is paid" and "was paid" agree. "Is the CFO" and "was the CFO" do not.
	participle := slices.ContainsFunc(d.shared, func(p pair) bool { return p.fact.IsPastForm() && p.claim.IsPastForm() })
	return participle && fact.Tense != english.Future && claim.Tense != english.Future
}

func restated(claim, fact []english.Term) bool {
	return slices.EqualFunc(claim, fact, func(c, f english.Term) bool { return c.Restates(&f) })
}

// anchored reports whether the statements share some of a topic, or have none, as "we use Jenkins" has none.
func (d *difference) anchored() bool {
	return d.anchoredInTopic() || len(d.fact.topic)+len(d.claim.topic) == 0
}

func (d *difference) anchoredInTopic() bool {
	return slices.ContainsFunc(d.shared, func(p pair) bool { return p.fact.InTopic || p.claim.InTopic })
}

// onlyRepeats reports whether the claim gives the fact's value again, and leaves out only qualifiers.
func (d *difference) onlyRepeats() bool {
	addsNothing := len(d.claim.rest) == 0 && d.fact.rest.All(english.IsPeriod)
	return addsNothing && d.sharedRest().Any(english.IsValue) && d.keepsHead() &&
		!d.fact.Compound && d.fact.Negations == d.claim.Negations && d.sameRoles() && d.sameTimeAndManner()
}

// keepsHead reports whether the claim shortens the fact's topic without changing it: "the price" for "the renewal price".
func (d *difference) keepsHead() bool {
	if len(d.fact.topic) == 0 {
		return true
	}
	if d.fact.topic.All(func(t *english.Term) bool { return t.InSetting }) {
		return true
	}
	head := d.fact.Head()
	return head != nil && english.IsWord(head) && d.shares(head) && !d.fact.topic.Any(english.IsValue) &&
		d.fact.topic.Sense().States == 0
}
