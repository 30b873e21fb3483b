package main

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// shrinkage holds the weights near zero, so that they learn little of any one example.
const shrinkage = 4

// row is one claim's evidence on one fact.
type row struct {
	*example

	numbers []float64
}

// fit is a logistic regression in two rounds. The first finds which claim of a message tells of the change. The second
// leaves out that message's other claims, which are often idle: "Migration done. We are on Linear now."
func fit(examples []*example) ([]float64, error) {
	var all, telling []row
	for _, e := range examples {
		for _, numbers := range e.evidence {
			all = append(all, row{e, numbers})
		}
	}
	weights, err := regress(all)
	if err != nil {
		return nil, err
	}
	byOdds := func(a, b []float64) int { return cmp.Compare(floats.Dot(weights, a), floats.Dot(weights, b)) }
	for _, r := range all {
		if !r.changes || byOdds(r.numbers, slices.MaxFunc(r.evidence, byOdds)) == 0 {
			telling = append(telling, r)
		}
	}
	return regress(telling)
}

// regress takes steps of Newton's method, which settles within a few.
func regress(rows []row) ([]float64, error) {
	const steps = 10
	size := len(rows[0].numbers)
	weights := mat.NewVecDense(size, nil)
	for range steps {
		slope, curvature := mat.NewVecDense(size, nil), mat.NewSymDense(size, nil)
		slope.ScaleVec(shrinkage, weights)
		for i := range size {
			curvature.SetSym(i, i, shrinkage)
		}
		for _, r := range rows {
			numbers := mat.NewVecDense(size, r.numbers)
			chance := 1 / (1 + math.Exp(-mat.Dot(weights, numbers)))
			excess := chance
			if r.changes {
				excess = chance - 1
			}
			slope.AddScaledVec(slope, r.cost*excess, numbers)
			curvature.SymRankOne(curvature, r.cost*chance*(1-chance), numbers)
		}
		var step mat.VecDense
		if err := step.SolveVec(curvature, slope); err != nil {
			return nil, err
		}
		weights.SubVec(weights, &step)
	}
	return weights.RawVector().Data, nil
}
