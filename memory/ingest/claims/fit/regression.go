package main

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/mat"
)

// row is some evidence, with the chance that the weights should give it and the cost of getting that wrong.
type row struct {
	numbers      []float64
	chance, cost float64
}

// regress is a logistic regression. It takes steps of Newton's method, which settles within a few. shrinkage holds the
// weights near zero, so that they learn little of any one row.
func regress(rows []row, shrinkage float64) ([]float64, error) {
	if len(rows) == 0 {
		return nil, errors.New("the files hold nothing to fit to")
	}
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
			slope.AddScaledVec(slope, r.cost*(chance-r.chance), numbers)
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
