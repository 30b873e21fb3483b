package claims

import (
	"slices"

	"stale/memory/ingest/internal/english"
)

// No one clue shows that a claim in other words changes a fact, so they are weighed together. The sum is the logarithm
// of the odds that it does. The weights are from a logistic regression, whose data docs/ingest.md names.

// oddsByWords weighs the clues that need no model.
func (d *difference) oddsByWords(inPassing bool) float64 {
	fact, claim := &d.fact, &d.claim
	swapped, _ := d.swappedWords()
	odds := -3.1
	weigh := func(weight float64, holds bool) {
		if holds {
			odds += weight
		}
	}
	// Is it told as a change?
	weigh(+0.9, claim.TellsOfChange())
	weigh(+1.5, claim.Commands)
	weigh(+0.85, happened(claim.Statement))
	weigh(-1.0, inPassing)
	// What has happened is seldom changed by what happens next, unless it is undone.
	undone := claim.TellsOfChange() && d.keepsSubject()
	weigh(-2.0, happened(fact.Statement) && !undone)

	// Is it about the same thing, and the same time?
	weigh(+0.85, slices.ContainsFunc(d.shared, func(p pair) bool { return isOwnName(p.fact) }))
	weigh(-2.35, len(swapped) > 0)
	weigh(-2.0, claim.unshared().Any(namesPeriod))
	weigh(-3.1, fact.topic.Any(isInSetting))
	weigh(-2.3, claim.topic.Any(isInSetting))
	// Two sentences under one subject line look alike to the models, whatever they say.
	weigh(-1.7, len(d.shared) > 0 && !slices.ContainsFunc(d.shared, func(p pair) bool { return !p.claim.InSetting }))

	// The more that each says beyond the other, the less likely they are about one thing.
	odds -= 0.5 * beyond(0, 3, claim.unshared().Count(isOwnName))
	odds -= 1.3 * beyond(1, 4, fact.unshared().Count(isFigureOrTime))
	odds -= 0.14 * beyond(6, 20, claim.count())
	odds -= 0.06 * beyond(4, 20, fact.count())
	// Similarity counts shared words too.
	return odds - 0.9*d.likeness()
}

// oddsBySimilarity weighs what the embedding model says.
func oddsBySimilarity(similarity float64) float64 { return 7.75 * similarity }

// beyond returns by how much a count, taken as at most most, is over usual.
func beyond(usual, most, count int) float64 { return float64(max(0, min(count, most)-usual)) }

func happened(s *english.Statement) bool { return s.Tense == english.Past && isEvent(s, nil) }

func isInSetting(t *english.Term) bool { return t.InSetting }

func isOwnName(t *english.Term) bool { return t.Identifies() && !t.InSetting }

func isFigureOrTime(t *english.Term) bool {
	return t.Kind == english.Code || t.Kind.IsAmount() || t.Kind.IsTime()
}

// swappedWords returns the words in which two statements of one pattern differ, where each gives its own value. They
// name the attributes or the things that the values are of: "credit limit" and "balance", "seats" and "offices".
func (d *difference) swappedWords() (was, is english.Terms) {
	words := func(ts english.Terms) english.Terms {
		return ts.Without(func(t *english.Term) bool { return !english.IsWord(t) })
	}
	valued := func(s *side) bool { return !s.rest.All(english.IsWord) }
	parallel := d.fact.Shaped && d.claim.Shaped && d.fact.Tense == d.claim.Tense && d.fact.Copular == d.claim.Copular
	if !parallel || !valued(&d.fact) || !valued(&d.claim) {
		return nil, nil
	}
	factTopic, claimTopic := words(d.fact.topic), words(d.claim.topic)
	factRest, claimRest := words(d.fact.rest), words(d.claim.rest)
	switch {
	case len(factTopic) > 0 && len(claimTopic) > 0 && len(factRest)+len(claimRest) == 0:
		return factTopic, claimTopic
	case len(factRest) > 0 && len(claimRest) > 0 && len(d.fact.topic)+len(d.claim.topic) == 0 && d.valuesCompete() &&
		!d.claim.TellsOfChange():
		return factRest, claimRest
	}
	return nil, nil
}
