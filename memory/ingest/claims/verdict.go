package claims

import (
	"cmp"
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"stale/memory/ingest/internal/english"
	"stale/memory/lists"
	"stale/memory/meaning"
)

// The clues pick the few facts that a claim may change. The entailment model then reads the claim with each of them,
// and a weighted sum of what it finds is the verdict.

const (
	// maxEmbedded and maxCompared bound the models' work for one claim.
	maxEmbedded = 8
	maxCompared = 2
	// leastOdds is where the clues are so much against a change that the entailment model is not asked.
	leastOdds = -0.5
	// anotherFigureDoubt allows for how much more common such claims are in a workspace than among the examples.
	anotherFigureDoubt = 2.5
)

var changeWeights = weightsIn("change.json")

// Evidence is what is weighed to tell whether a claim changes a fact. The first of its numbers is always 1.
type Evidence struct {
	Fact    Fact
	Numbers []float64
}

// EvidenceOn returns the evidence on each fact that Reconcile would leave to the weights.
func (r Rules) EvidenceOn(ctx context.Context, claim Claim, facts []Fact) ([]Evidence, error) {
	compared, err := compare(ctx, r.Meaning, claim, sortOut(claim, having(lineUp(claim, facts), faraway, nearby)))
	return lists.Map(compared, func(f *finding) Evidence { return Evidence{f.Fact, f.evidence} }), err
}

// judgeByMeaning settles the findings that are open. Any that it has no time for stay unrelated.
func judgeByMeaning(ctx context.Context, models *meaning.Models, claim Claim, open []*finding) error {
	all, err := changeWeights()
	if err != nil {
		return err
	}
	compared, err := compare(ctx, models, claim, open)
	for _, f := range compared {
		odds := floats.Dot(all, f.evidence)
		if f.isAnotherFigure() && f.fact.themes&f.claim.themes == 0 {
			odds -= anotherFigureDoubt
		}
		f.relation = doubtIf(odds > 0)
	}
	return err
}

// compare returns the likeliest findings, each with its evidence.
func compare(ctx context.Context, models *meaning.Models, claim Claim, open []*finding) ([]*finding, error) {
	likeliest, err := rankBySimilarity(ctx, models, claim, lists.First(open, maxEmbedded))
	if err != nil {
		return nil, err
	}
	likeliest = lists.First(likeliest, maxCompared)
	for _, f := range likeliest {
		comparison, err := models.Compare(ctx, plainly(f.Content), plainly(claim.Content))
		if err != nil {
			return nil, err
		}
		f.evidence = f.clues(claim)
		for _, number := range comparison {
			f.evidence = append(f.evidence, float64(number))
		}
	}
	return likeliest, nil
}

// clues are the first numbers of the evidence. Most are also in the odds, where they weigh as they do with no model.
func (f *finding) clues(claim Claim) []float64 {
	return []float64{
		1,
		f.odds,
		f.similarity,
		f.likeness(),
		f.keptOfFact(),
		oneIf(f.seemsApart),
		oneIf(f.keepsSubject()),
		oneIf(f.valuesCompete()),
		oneIf(f.amountsCompete() && !f.valuesCompete()),
		oneIf(f.amountsCompete() && len(f.fact.topic) > 0 && len(f.claim.topic) > 0),
		oneIf(f.fact.rest.Any(english.IsName) && f.claim.rest.Any(english.IsName)),
		oneIf(f.claim.TellsOfChange()),
		oneIf(f.claim.count() <= 1),
		oneIf(claim.InPassing),
	}
}

// rankBySimilarity adds to each finding's odds what the embedding model says, and drops those that are still too low.
func rankBySimilarity(ctx context.Context, models *meaning.Models, claim Claim, open []*finding) ([]*finding, error) {
	if len(open) == 0 {
		return nil, nil
	}
	texts := lists.Map(open, func(f *finding) string { return plainly(f.Content) })
	vectors, err := models.Embed(ctx, append(texts, plainly(claim.Content)))
	if err != nil {
		return nil, err
	}
	for i, f := range open {
		f.similarity = vectors[i].Similarity(vectors[len(open)])
		f.odds += oddsBySimilarity(f.similarity)
	}
	slices.SortStableFunc(open, func(a, b *finding) int { return cmp.Compare(b.odds, a.odds) })
	return slices.DeleteFunc(open, func(f *finding) bool { return f.odds <= leastOdds }), nil
}

func oneIf(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}
