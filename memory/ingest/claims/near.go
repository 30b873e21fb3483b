package claims

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"stale/memory/lists"
	"stale/memory/meaning"
)

// A claim is near a fact if the rules can neither line the two up nor tell them apart. The local models judge those.

const (
	// maxEmbedded and maxInferred bound the models' work for one claim.
	maxEmbedded = 8
	maxInferred = 3
)

// sortOut settles the findings that need no model, and returns the others, likeliest first.
func sortOut(claim Claim, found []*finding) (open []*finding) {
	for _, f := range found {
		f.relation = unrelated
		switch {
		case f.accountsCompete(), f.isEdit(), f.handsOver():
			f.relation = doubtful
		case !f.fact.shaped && !f.claim.shaped && f.likeness() >= 0.6:
			// The models know only English, in which these may not be.
			f.relation = doubtful
		case claim.InPassing && f.wanders():
		case f.similarityNeeded() < 1:
			open = append(open, f)
		}
	}
	slices.SortStableFunc(open, func(a, b *finding) int { return cmp.Compare(b.likeness(), a.likeness()) })
	return open
}

// judgeByWords stands in for the models. It doubts a claim that keeps much of a fact, and gives a value or a change.
func (d *difference) judgeByWords() relation {
	if was, is := d.swappedWords(); len(was) > 0 && was.sense().themes&is.sense().themes == 0 {
		return unrelated
	}
	states := d.fact.rest.sense().states&d.claim.rest.sense().states != 0
	changes := d.claim.tellsOfChange() && !d.claim.rest.any(isAmount)
	differs := states || changes || d.valuesCompete() || d.fact.rest.any(isName) && d.claim.rest.any(isName)
	keeps := d.keptOfFact() >= 0.4 || d.keepsSubject() && d.claim.count() <= 2
	return doubtIf(d.likeness() >= 0.6 || differs && keeps && d.similarityNeeded() <= 0.5)
}

// mayBear reports whether the statements have enough in common to be worth a model's time.
func (d *difference) mayBear() bool {
	return len(d.shared) > 0 || d.valuesCompete() || d.claim.tellsOfChange()
}

// judgeByMeaning settles the findings that are open. Any that it has no time for stay unrelated.
func judgeByMeaning(ctx context.Context, models *meaning.Models, claim Claim, open []*finding) error {
	open = lists.First(open, maxEmbedded)
	if len(open) == 0 {
		return nil
	}
	texts := lists.Map(open, func(f *finding) string { return plainly(f.Content) })
	vectors, err := models.Embed(ctx, append(texts, plainly(claim.Content)))
	if err != nil {
		return err
	}
	for i, f := range open {
		f.similarity = vectors[i].Similarity(vectors[len(open)])
	}
	open = slices.DeleteFunc(open, func(f *finding) bool { return f.similarity < f.similarityNeeded() })
	slices.SortStableFunc(open, func(a, b *finding) int { return cmp.Compare(b.similarity, a.similarity) })
	for _, f := range lists.First(open, maxInferred) {
		contradicts, err := f.contradicts(ctx, models, plainly(claim.Content))
		if err != nil {
			return err
		}
		f.relation = doubtIf(contradicts)
	}
	return nil
}

func plainly(content string) string {
	if setting, rest := cutSetting(content); setting != "" {
		return setting + ": " + rest
	}
	return content
}

// wanders reports whether a claim goes on about other things than the fact. Said in passing, it is no correction.
func (d *difference) wanders() bool {
	ownItem := slices.Concat(d.claim.topic, d.claim.rest).any(func(t *term) bool { return t.label && len(t.key) > 4 })
	// Two sentences under one subject line look alike to the models, whatever they say.
	onlySetting := len(d.shared) > 0 && !slices.ContainsFunc(d.shared, func(p pair) bool { return !p.claim.inSetting })
	corrects := d.claim.tellsOfChange() && !onlySetting || d.measuresCompete() && d.sharesName()
	return d.likeness() < 0.5 && (ownItem || d.claim.count() > fewTerms && !corrects)
}

// isEdit reports whether the claim is the fact with a few of its terms changed or taken out. The models overlook a
// small change in a long sentence.
func (d *difference) isEdit() bool {
	changes := d.fact.count() > 0 || d.fact.negations != d.claim.negations
	return changes && len(d.shared) >= longFrame && d.likeness() >= 0.6
}

// similarityNeeded is lower the more that the rules see of one subject and of a change to it. From 1 on, no claim has it.
func (d *difference) similarityNeeded() float64 {
	fact, claim := &d.fact, &d.claim
	happened := fact.isEvent(nil) && fact.tense == past
	needed := 0.5
	switch {
	case len(d.shared) >= 3 && d.likeness() >= 0.5 && (!happened || !d.valuesCompete()):
		return needed
	case happened && !claim.tellsOfChange() && (!claim.copular && claim.tense != past || d.valuesCompete() && !fact.rest.all(isValue) && !claim.rest.all(isValue)):
		// What has happened is not changed by what happens next.
		return 1
	case claim.isEvent(nil) && claim.tense == past && !claim.tellsOfChange() && d.keptOfFact() < 0.33:
		// Nor does one more thing that has happened change how other things stand.
		return 1
	case claim.tellsOfChange() && (d.valuesCompete() || d.keepsSubject()):
		needed = 0.33
	case d.valuesCompete() || claim.tellsOfChange() || slices.ContainsFunc(d.shared, func(p pair) bool { return isItem(p.fact) }):
		needed = 0.4
	case len(d.shared) == 0:
		return 1
	}
	// A claim with no subject, such as "it'll ship on 22 January", has no words to repeat.
	nameless := !claim.has((*term).identifies) || claim.count() <= 2 && d.sharesName()
	terse := claim.count() <= 3 && (d.keepsSubject() || len(claim.subject()) == 0 && nameless)
	if d.keptOfFact() < 0.33 && !terse && !d.keepsNamedSubject() {
		needed += 0.2
	}
	for _, s := range []*side{fact, claim} {
		needed += 0.05 * float64(max(0, s.count()-fewTerms))
	}
	if d.brieflyOfOneThing() {
		return min(needed, 0.5)
	}
	return needed
}

// fewTerms is how much a statement can say beyond another, and still be about no more than the same thing.
const fewTerms = 4

// keepsSubject reports whether the fact mentions all of the claim's subject.
func (d *difference) keepsSubject() bool {
	subject := d.claim.subject()
	return len(subject) > 0 && subject.all(d.shares)
}

// brieflyOfOneThing reports whether two short statements have one name or one subject. They have little room to be
// about different things.
func (d *difference) brieflyOfOneThing() bool {
	brief := len(d.fact.terms) <= maxPlainTerms && len(d.claim.terms) <= maxPlainTerms+1
	return brief && (d.sharesName() || d.keepsSubject())
}

// keepsNamedSubject reports whether the claim is about a named thing that the fact is about too.
func (d *difference) keepsNamedSubject() bool { return d.keepsSubject() && d.sharesName() }

// sharesName reports whether the claim has a name from the fact's own topic.
func (d *difference) sharesName() bool {
	return slices.ContainsFunc(d.shared, func(p pair) bool {
		return p.fact.identifies() && p.fact.inTopic && !p.fact.inSetting && !p.claim.inSetting
	})
}

// keptOfFact is the share of the fact's words and names that the claim repeats.
func (d *difference) keptOfFact() float64 {
	lost := slices.Concat(d.fact.topic, d.fact.rest).without(func(t *term) bool { return isValue(t) && !t.label })
	return float64(len(d.shared)) / float64(max(1, len(d.shared)+len(lost)))
}

func (f *finding) contradicts(ctx context.Context, models *meaning.Models, claim string) (bool, error) {
	if was, is := f.swappedWords(); len(was) > 0 {
		same, err := nameOneThing(ctx, models, was, is)
		if err != nil || !same {
			return false, err
		}
	}
	competes, changes := f.valuesCompete(), f.claim.tellsOfChange()
	// The entailment model is weak on figures, so it is not asked about two values of what is plainly one thing.
	plain := f.measuresCompete() || changes && f.claim.count() <= 2
	sameThing := f.brieflyOfOneThing() && (competes || changes && f.claim.count() <= 2)
	if competes && f.similarity >= 0.8 || plain && f.similarity >= 0.65 || sameThing && f.similarity >= 0.6 {
		return true, nil
	}
	// The model sees a new value best with the claim first, and the end of something with the fact first.
	backward, err := models.Infer(ctx, claim, plainly(f.Content))
	switch {
	case err != nil:
		return false, err
	case competes && backward.Contradicts >= 0.55, changes && backward.Contradicts >= 0.9:
		return true, nil
	case !changes && f.likeness() < 0.5 && backward.Contradicts < 0.75 && (!competes || f.similarity < 0.7):
		return false, nil
	}
	forward, err := models.Infer(ctx, plainly(f.Content), claim)
	if competes || !changes && f.likeness() < 0.5 {
		return forward.Contradicts >= 0.75, err
	}
	return forward.Contradicts >= 0.4 || backward.Contradicts >= 0.8, err
}

// swappedWords returns the words in which two statements of one pattern differ, where each gives its own value. They
// name the attributes or the things that the values are of: "credit limit" and "balance", "seats" and "offices".
func (d *difference) swappedWords() (was, is terms) {
	words := func(ts terms) terms { return ts.without(func(t *term) bool { return !isWord(t) }) }
	valued := func(s *side) bool { return !s.rest.all(isWord) }
	parallel := d.fact.shaped && d.claim.shaped && d.fact.tense == d.claim.tense && d.fact.copular == d.claim.copular
	if !parallel || !valued(&d.fact) || !valued(&d.claim) {
		return nil, nil
	}
	factTopic, claimTopic := words(d.fact.topic), words(d.claim.topic)
	factRest, claimRest := words(d.fact.rest), words(d.claim.rest)
	switch {
	case len(factTopic) > 0 && len(claimTopic) > 0 && len(factRest)+len(claimRest) == 0:
		return factTopic, claimTopic
	case len(factRest) > 0 && len(claimRest) > 0 && len(d.fact.topic)+len(d.claim.topic) == 0 && d.valuesCompete() &&
		!d.claim.tellsOfChange():
		return factRest, claimRest
	}
	return nil, nil
}

// nameOneThing reports whether two sets of words may be names for the same thing, such as "fee" and "charge".
func nameOneThing(ctx context.Context, models *meaning.Models, was, is terms) (bool, error) {
	if a, b := was.sense().themes, is.sense().themes; a != 0 && b != 0 {
		return a&b != 0, nil
	}
	text := func(ts terms) string { return strings.Join(lists.Map(ts, func(t *term) string { return t.text }), " ") }
	vectors, err := models.Embed(ctx, []string{text(was), text(is)})
	return err == nil && vectors[0].Similarity(vectors[1]) >= 0.55, err
}
