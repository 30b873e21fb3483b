package claims

import (
	"cmp"
	"slices"

	"stale/memory/ingest/internal/english"
	"stale/memory/ingest/internal/lazy"
)

// A claim is near a fact if the rules can neither line the two up nor tell them apart. The local models judge those.

// usualSimilarity is that of a change and its fact.
const usualSimilarity = 0.55

// sortOut settles the findings that need no model, and returns the others, likeliest first.
func sortOut(claim Claim, found []*finding) (open []*finding) {
	var outright *english.Statement
	if text := unhedged(claim.Content); text != claim.Content {
		outright = english.Parse(text)
	}
	for _, f := range found {
		f.seemsApart = f.relation == faraway
		f.relation = unrelated
		switch {
		case f.seemsApart:
			open = append(open, f)
		case outright != nil && differ(f.fact.Statement, outright).judge() == replaces:
			f.relation = doubtful
		case f.accountsCompete(), f.addressesCompete(), f.isEdit(), f.handsOver(), f.onlyValuesCompete(),
			f.namesAnotherPrice(), f.turnsSubject():
			f.relation = doubtful
		case !f.fact.Shaped && !f.claim.Shaped && f.likeness() >= 0.6:
			// The models know only English, in which these may not be.
			f.relation = doubtful
		default:
			open = append(open, f)
		}
	}
	for _, f := range open {
		f.odds = f.oddsByWords(claim.InPassing)
	}
	open = slices.DeleteFunc(
		open,
		func(f *finding) bool { return f.odds+oddsBySimilarity(f.mostSimilarity()) <= leastOdds },
	)
	slices.SortStableFunc(open, func(a, b *finding) int { return cmp.Compare(b.likeness(), a.likeness()) })
	return open
}

// judgeByWords stands in for the models. It doubts a claim that keeps much of a fact, and gives a value or a change.
func (f *finding) judgeByWords() relation {
	d := f.difference
	if f.seemsApart {
		return unrelated
	}
	if was, is := d.swappedWords(); len(was) > 0 && was.Sense().Themes&is.Sense().Themes == 0 {
		return unrelated
	}
	changes := d.claim.TellsOfChange() && !d.claim.rest.Any(english.IsAmount)
	differs := d.statesCompete() || changes || d.valuesCompete() ||
		d.fact.rest.Any(english.IsName) && d.claim.rest.Any(english.IsName)
	keeps := d.keptOfFact() >= 0.4 || d.keepsSubject() && d.claim.count() <= 2
	return doubtIf(d.likeness() >= 0.6 || differs && keeps && f.odds+oddsBySimilarity(usualSimilarity) > 0)
}

// mayBear reports whether the statements have anything in common that words can show.
func (d *difference) mayBear() bool {
	return len(d.shared) > 0 || d.valuesCompete() || d.claim.TellsOfChange()
}

// mostSimilarity is about as similar as the embedding model finds statements that share so much.
func (d *difference) mostSimilarity() float64 { return min(1, 0.6+d.likeness()) }

var (
	// longLink captures the end of a link. To the models, any two texts with links to one site look alike.
	longLink = lazy.Regexp(`\w+://\S{24,}(\S{8})`)
	// A hedge contradicts nothing, as the entailment model sees it. A claim's confidence already counts it.
	preamble = lazy.Regexp(`^[^,]{1,30}, but `)
	mayBe    = lazy.Regexp(`\b(?:may|might|could) be\b`)
)

func unhedged(content string) string {
	if lead := preamble().FindString(content); isHedged(lead) {
		content = content[len(lead):]
	}
	return mayBe().ReplaceAllString(content, "is")
}

// plainly words a statement for the models.
func plainly(content string) string {
	content = longLink().ReplaceAllString(unhedged(content), "$1")
	if setting, rest := english.CutSetting(content); setting != "" {
		return setting + ": " + rest
	}
	return content
}

// isEdit reports whether the claim is the fact with a few of its terms changed or taken out. The models overlook a
// small change in a long sentence.
func (d *difference) isEdit() bool {
	changes := d.fact.count() > 0 || d.fact.Negations != d.claim.Negations
	return changes && len(d.shared) >= longFrame && d.likeness() >= 0.6
}

// onlyValuesCompete reports whether the statements say the same of one subject, but for a figure or a date. The
// entailment model is weak on those.
func (d *difference) onlyValuesCompete() bool {
	sameTopic := d.sharedTopic() > 0 && len(d.fact.topic)+len(d.claim.topic) == 0
	return sameTopic && d.valuesCompete() && d.fact.rest.All(english.IsValue) && d.claim.rest.All(english.IsValue)
}

// turnsSubject reports whether the claim gives the fact's subject another state, says only that it has ended, or
// speaks of it as going on although it has.
func (d *difference) turnsSubject() bool {
	goesOn := d.claim.Tense == english.Present && d.claim.Negations == 0 && !d.claim.rest.Any(english.IsAmount) &&
		!d.claim.rest.Any(isEnd)
	return d.keepsSubject() && d.statesCompete() ||
		d.claim.onlyEnds() && d.anchoredInTopic() ||
		d.fact.onlyEnds() && d.fact.Tense == english.Past && goesOn && len(d.claim.topic) == 0
}

// onlyEnds reports whether all that a statement adds is an end: "the offsite has been called off".
func (s *side) onlyEnds() bool {
	return s.count() == 1 && s.rest.Any(isEnd) && s.Tense != english.Future && s.Negations == 0 && s.TellsOfChange()
}

func isEnd(t *english.Term) bool { return t.Is(english.Ending | english.Turning) }

// namesAnotherPrice reports whether the claim briefly gives another sum for what the fact prices, and no other name for
// that sum: "Acme wants $12,000 for the renewal".
func (d *difference) namesAnotherPrice() bool {
	const brief = 3
	isPrice := func(t *english.Term) bool { return t.Key == "price" }
	return len(d.fact.topic) == 1 && d.fact.topic.All(isPrice) && d.anchoredInTopic() &&
		d.fact.rest.Any(isMoney) && d.claim.rest.Any(isMoney) && !d.claim.Copular && d.claim.count() <= brief
}

// addressesCompete reports whether the statements give two email addresses or links for one thing. Like a change of
// bank details, that is too costly a miss to leave to the models.
func (d *difference) addressesCompete() bool {
	bothGive := func(kind english.Kind) bool {
		isKind := func(t *english.Term) bool { return t.Kind == kind }
		return d.fact.rest.Any(isKind) && d.claim.unshared().Any(isKind)
	}
	return len(d.fact.topic) == 0 && d.anchoredInTopic() && (bothGive(english.Email) || bothGive(english.Site))
}

// statesCompete reports whether each statement has a state that rules out the other's: fixed and reopened.
func (d *difference) statesCompete() bool {
	return d.fact.rest.Sense().States&d.claim.rest.Sense().States != 0
}

// keepsSubject reports whether the fact mentions all of the claim's subject.
func (d *difference) keepsSubject() bool {
	subject := d.claim.Subject()
	return len(subject) > 0 && subject.All(d.shares)
}

// keptOfFact is the share of the fact's words and names that the claim repeats.
func (d *difference) keptOfFact() float64 {
	lost := d.fact.unshared().Without(func(t *english.Term) bool { return english.IsValue(t) && !t.Label })
	return float64(len(d.shared)) / float64(max(1, len(d.shared)+len(lost)))
}
