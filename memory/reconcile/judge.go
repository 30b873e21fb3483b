package reconcile

import (
	"context"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"stale/memory"
	"stale/memory/ingest/claims"
	"stale/memory/lists"
)

// judgement is a reader's match, limited to the facts that the reader was shown.
type judgement struct {
	relation claims.Relation
	facts    []*candidate
}

// judge compares a trusted claim with clean facts first, so that a tainted one never absorbs it.
func (c *claimCase) judge(ctx context.Context, reader claims.Reader) (err error) {
	var first, tainted []*candidate
	for _, found := range c.candidates {
		if c.trusted && found.tainted {
			tainted = append(tainted, found)
		} else {
			first = append(first, found)
		}
	}
	c.judgement, err = c.compare(ctx, reader, first)
	if err != nil || c.relation != claims.Add {
		return err
	}
	c.judgement, err = c.compare(ctx, reader, tainted)
	if c.relation == claims.Confirm {
		c.judgement = judgement{relation: claims.Add}
	}
	return err
}

// compare asks the reader once about any one list of facts, however often the claim is put off.
func (c *claimCase) compare(ctx context.Context, reader claims.Reader, candidates []*candidate) (judgement, error) {
	if len(candidates) == 0 {
		return judgement{relation: claims.Add}, nil
	}
	key := strings.Join(lists.Map(candidates, func(found *candidate) string { return found.ID }), " ")
	match, asked := c.answers[key]
	if !asked {
		var err error
		facts := lists.Map(candidates, func(found *candidate) claims.Fact { return found.Fact })
		match, err = reader.Reconcile(ctx, c.Claim, facts)
		if err != nil {
			return judgement{}, err
		}
		c.answers[key] = match
	}
	result := judgement{relation: match.Relation}
	for _, id := range lists.Distinct(slices.Clone(match.Facts)) {
		if at := slices.IndexFunc(candidates, func(found *candidate) bool { return found.ID == id }); at >= 0 {
			result.facts = append(result.facts, candidates[at])
		}
	}
	switch {
	case match.Relation == claims.Add:
		result.facts = nil
	case len(result.facts) == 0:
		return result, memory.Errorf(
			memory.Invalid,
			"The reader matched a claim with a fact that it was not shown. Try again, or use another model.",
		)
	case match.Relation == claims.Supersede && result.facts[0].sampled:
		// Others that were not compared may fit as well.
		result.relation = claims.Conflict
	}
	return result, nil
}

// readersAtOnce limits the calls that one batch makes to a model at a time.
const readersAtOnce = 4

func judgeAll(ctx context.Context, reader claims.Reader, cases []*claimCase) {
	failures := make([]error, len(cases))
	var group errgroup.Group
	group.SetLimit(readersAtOnce)
	for i, c := range cases {
		group.Go(func() error {
			defer memory.RecoverInto(&failures[i])
			failures[i] = c.judge(ctx, reader)
			return nil
		})
	}
	_ = group.Wait() // The group never fails, since each failure stops only its own message.
	for i, c := range cases {
		if failures[i] != nil {
			c.reconciliation.Err = failures[i]
		}
	}
}
