package main

import (
	"cmp"
	"context"
	"slices"

	"stale/memory/ingest/claims"
)

const bestGrade = 3

// fitWorth takes the fact of any pair to be worth keeping.
func fitWorth(ctx context.Context, rules claims.Rules, files [][]line) ([]float64, error) {
	const shrinkage = 0.7
	var rows []row
	for _, l := range slices.Concat(files...) {
		if l.Old != "" {
			l.Grade = bestGrade
		}
		evidence, err := claims.EvidenceOfWorth(ctx, rules.Meaning, cmp.Or(l.Old, l.Fact))
		if err != nil {
			return nil, err
		}
		rows = append(rows, row{numbers: evidence, chance: float64(l.Grade) / bestGrade, cost: 1})
	}
	return regress(rows, shrinkage)
}
