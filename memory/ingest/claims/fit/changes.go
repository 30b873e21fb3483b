package main

import (
	"cmp"
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"stale/memory/ingest/claims"
	"stale/memory/internal/fulltext"
	"stale/memory/lists"
)

// example is the evidence on one fact from each claim of one message. A message changes the fact if any claim does.
type example struct {
	evidence [][]float64
	changes  bool
	// cost is that of getting it wrong.
	cost float64
}

const (
	// A missed change lets an action run on an old fact. A needless review only takes a person's time.
	missCost   = 5.5
	reviewCost = 1
	// There are many pairs of a message and a fact that it was not written for, so each counts for less.
	strayCost = 0.4
	// Mail is what Stale mostly reads.
	mailCost = 2
)

// twinSimilarity is where another fact is so like a pair's own that the message may change it too.
const twinSimilarity = 0.6

// maxNearest is how many facts a claim finds by its meaning, as in ingest.
const maxNearest = 3

func fitChanges(ctx context.Context, rules claims.Rules, files [][]line) ([]float64, error) {
	var examples []*example
	for _, lines := range files {
		found, err := examplesOf(ctx, rules, lines)
		if err != nil {
			return nil, err
		}
		examples = append(examples, found...)
	}
	return fit(examples)
}

// fit takes two rounds. The first finds which claim of a message tells of the change. The second leaves out that
// message's other claims, which are often idle: "Migration done. We are on Linear now."
func fit(examples []*example) ([]float64, error) {
	const shrinkage = 4
	var all, telling []row
	for _, e := range examples {
		all = append(all, e.rows(e.evidence...)...)
	}
	weights, err := regress(all, shrinkage)
	if err != nil {
		return nil, err
	}
	byOdds := func(a, b []float64) int { return cmp.Compare(floats.Dot(weights, a), floats.Dot(weights, b)) }
	for _, e := range examples {
		if e.changes {
			telling = append(telling, e.rows(slices.MaxFunc(e.evidence, byOdds))...)
		} else {
			telling = append(telling, e.rows(e.evidence...)...)
		}
	}
	return regress(telling, shrinkage)
}

func (e *example) rows(evidence ...[]float64) []row {
	var chance float64
	if e.changes {
		chance = 1
	}
	return lists.Map(evidence, func(numbers []float64) row { return row{numbers, chance, e.cost} })
}

// examplesOf reads each message against its file's facts. Mail is taken to change none of the facts before it.
func examplesOf(ctx context.Context, rules claims.Rules, lines []line) ([]*example, error) {
	var facts []string
	for _, l := range lines {
		if l.Old != "" {
			facts = append(facts, l.Old)
		}
	}
	facts = lists.Distinct(facts)
	var examples []*example
	for _, l := range lines {
		text := l.New
		if l.Text != "" {
			text = "# " + l.Subject + "\n\n" + l.Text
		}
		said, err := rules.Extract(ctx, claims.Message{Text: text, Author: l.Author})
		if err != nil {
			return nil, err
		}
		found, err := examplesOfMessage(ctx, rules, l, said, facts)
		if err != nil {
			return nil, err
		}
		examples = append(examples, found...)
		for _, claim := range said {
			if l.Text != "" && !claim.InPassing {
				facts = append(facts, claim.Content)
			}
		}
	}
	return examples, nil
}

func examplesOfMessage(
	ctx context.Context, rules claims.Rules, l line, said []claims.Claim, facts []string,
) ([]*example, error) {
	own := &example{cost: reviewCost}
	if l.Label == "supersede" || l.Label == "review" {
		own = &example{changes: true, cost: missCost}
	}
	examples := []*example{own}
	otherCost := strayCost
	if l.Text != "" {
		otherCost = mailCost
	}
	facts, err := withoutTwins(ctx, rules, l.Old, facts)
	if err != nil {
		return nil, err
	}
	for _, claim := range said {
		candidates, err := candidatesOf(ctx, rules, claim, facts)
		if err != nil {
			return nil, err
		}
		evidence, err := rules.EvidenceOn(ctx, claim, candidates)
		if err != nil {
			return nil, err
		}
		for _, e := range evidence {
			if e.Fact.Content == l.Old {
				own.evidence = append(own.evidence, e.Numbers)
			} else {
				examples = append(examples, &example{evidence: [][]float64{e.Numbers}, cost: otherCost})
			}
		}
	}
	return slices.DeleteFunc(examples, func(e *example) bool { return len(e.evidence) == 0 }), nil
}

func withoutTwins(ctx context.Context, rules claims.Rules, own string, facts []string) ([]string, error) {
	similarity, err := similarities(ctx, rules, own, facts)
	isTwin := func(fact string) bool { return fact != own && similarity[fact] >= twinSimilarity }
	return slices.DeleteFunc(slices.Clone(facts), isTwin), err
}

// similarities returns how like a text each fact is.
func similarities(ctx context.Context, rules claims.Rules, text string, facts []string) (map[string]float64, error) {
	vectors, err := rules.Meaning.Embed(ctx, append(slices.Clone(facts), text))
	if err != nil {
		return nil, err
	}
	similarity := map[string]float64{}
	for i, fact := range facts {
		similarity[fact] = vectors[i].Similarity(vectors[len(facts)])
	}
	return similarity, nil
}

// candidatesOf returns the facts that a claim finds by its words or by its meaning.
func candidatesOf(ctx context.Context, rules claims.Rules, claim claims.Claim, facts []string) ([]claims.Fact, error) {
	queries := claims.Queries(claim)
	found := slices.DeleteFunc(slices.Clone(facts), func(fact string) bool {
		return !slices.ContainsFunc(queries, func(query string) bool { return fulltext.Finds(query, fact) })
	})
	if claims.NeedsMeaning(claim) {
		similarity, err := similarities(ctx, rules, claim.Content, facts)
		if err != nil {
			return nil, err
		}
		nearestFirst := func(a, b string) int { return cmp.Compare(similarity[b], similarity[a]) }
		found = append(found, lists.First(slices.SortedStableFunc(slices.Values(facts), nearestFirst), maxNearest)...)
	}
	return lists.Map(lists.Distinct(found), func(fact string) claims.Fact { return claims.Fact{Content: fact} }), nil
}
