package claims

import (
	"cmp"
	"context"
	"slices"

	"stale/memory/ingest/internal/lazy"
	"stale/memory/lists"
	"stale/memory/meaning"
)

// A claim is near a fact if the rules can neither line the two up nor tell them apart. The local models judge those.

const (
	// maxEmbedded and maxInferred bound the models' work for one claim.
	maxEmbedded = 8
	maxInferred = 3
	// usualSimilarity is that of a change and its fact.
	usualSimilarity = 0.55
)

// sortOut settles the findings that need no model, and returns the others, likeliest first.
func sortOut(claim Claim, found []*finding) (open []*finding) {
	var outright *statement
	if text := unhedged(claim.Content); text != claim.Content {
		outright = parse(text)
	}
	for _, f := range found {
		f.relation = unrelated
		switch {
		case outright != nil && differ(f.fact.statement, outright).judge() == replaces:
			f.relation = doubtful
		case f.accountsCompete(), f.isEdit(), f.handsOver(), f.onlyValuesCompete(), f.statesCompete() && f.keepsSubject():
			f.relation = doubtful
		case !f.fact.shaped && !f.claim.shaped && f.likeness() >= 0.6:
			// The models know only English, in which these may not be.
			f.relation = doubtful
		default:
			f.odds = f.oddsByWords(claim.InPassing)
			if f.odds+oddsBySimilarity(f.mostSimilarity()) > 0 {
				open = append(open, f)
			}
		}
	}
	slices.SortStableFunc(open, func(a, b *finding) int { return cmp.Compare(b.likeness(), a.likeness()) })
	return open
}

// judgeByWords stands in for the models. It doubts a claim that keeps much of a fact, and gives a value or a change.
func (f *finding) judgeByWords() relation {
	d := f.difference
	if was, is := d.swappedWords(); len(was) > 0 && was.sense().themes&is.sense().themes == 0 {
		return unrelated
	}
	changes := d.claim.tellsOfChange() && !d.claim.rest.any(isAmount)
	differs := d.statesCompete() || changes || d.valuesCompete() || d.fact.rest.any(isName) && d.claim.rest.any(isName)
	keeps := d.keptOfFact() >= 0.4 || d.keepsSubject() && d.claim.count() <= 2
	return doubtIf(d.likeness() >= 0.6 || differs && keeps && f.odds+oddsBySimilarity(usualSimilarity) > 0)
}

// mayBear reports whether the statements have enough in common to be worth a model's time.
func (d *difference) mayBear() bool {
	return len(d.shared) > 0 || d.valuesCompete() || d.claim.tellsOfChange()
}

// mostSimilarity is about as similar as the embedding model finds statements that share so much.
func (d *difference) mostSimilarity() float64 { return min(1, 0.7+d.likeness()) }

// judgeByMeaning settles the findings that are open. Any that it has no time for stay unrelated.
func judgeByMeaning(ctx context.Context, models *meaning.Models, claim Claim, open []*finding) error {
	said := plainly(claim.Content)
	open = lists.First(open, maxEmbedded)
	texts := lists.Map(open, func(f *finding) string { return plainly(f.Content) })
	vectors, err := models.Embed(ctx, append(texts, said))
	if err != nil {
		return err
	}
	for i, f := range open {
		f.odds += oddsBySimilarity(vectors[i].Similarity(vectors[len(open)]))
	}
	slices.SortStableFunc(open, func(a, b *finding) int { return cmp.Compare(b.odds, a.odds) })
	for _, f := range lists.First(open, maxInferred) {
		if err := f.infer(ctx, models, said); err != nil {
			return err
		}
		f.relation = doubtIf(f.odds > 0)
	}
	return nil
}

func (f *finding) infer(ctx context.Context, models *meaning.Models, claim string) error {
	if f.odds <= 0 {
		return nil
	}
	inference, err := models.Infer(ctx, claim, plainly(f.Content))
	f.odds += oddsWithClaimFirst(inference)
	if err != nil || f.odds <= 0 {
		return err
	}
	inference, err = models.Infer(ctx, plainly(f.Content), claim)
	f.odds += oddsWithFactFirst(inference)
	return err
}

var (
	// longLink captures the end of a link. To the models, any two texts with links to one site look alike.
	longLink = lazy.Regexp(`\w+://\S{24,}(\S{8})`)
	// A hedge contradicts nothing, as the entailment model sees it. A claim's confidence already counts it.
	apology = lazy.Regexp(`^[^,]{1,30}, but `)
	mayBe   = lazy.Regexp(`\b(?:may|might|could) be\b`)
)

func unhedged(content string) string {
	return mayBe().ReplaceAllString(apology().ReplaceAllString(content, ""), "is")
}

// plainly words a statement for the models.
func plainly(content string) string {
	content = longLink().ReplaceAllString(unhedged(content), "$1")
	if setting, rest := cutSetting(content); setting != "" {
		return setting + ": " + rest
	}
	return content
}

// isEdit reports whether the claim is the fact with a few of its terms changed or taken out. The models overlook a
// small change in a long sentence.
func (d *difference) isEdit() bool {
	changes := d.fact.count() > 0 || d.fact.negations != d.claim.negations
	return changes && len(d.shared) >= longFrame && d.likeness() >= 0.6
}

// onlyValuesCompete reports whether the statements say the same of one subject, but for a figure or a date. The
// entailment model is weak on those.
func (d *difference) onlyValuesCompete() bool {
	sameTopic := d.sharedTopic() > 0 && len(d.fact.topic)+len(d.claim.topic) == 0
	return sameTopic && d.valuesCompete() && d.fact.rest.all(isValue) && d.claim.rest.all(isValue)
}

// statesCompete reports whether each statement has a state that rules out the other's: fixed and reopened.
func (d *difference) statesCompete() bool {
	return d.fact.rest.sense().states&d.claim.rest.sense().states != 0
}

// keepsSubject reports whether the fact mentions all of the claim's subject.
func (d *difference) keepsSubject() bool {
	subject := d.claim.subject()
	return len(subject) > 0 && subject.all(d.shares)
}

// keptOfFact is the share of the fact's words and names that the claim repeats.
func (d *difference) keptOfFact() float64 {
	lost := d.fact.unshared().without(func(t *term) bool { return isValue(t) && !t.label })
	return float64(len(d.shared)) / float64(max(1, len(d.shared)+len(lost)))
}
