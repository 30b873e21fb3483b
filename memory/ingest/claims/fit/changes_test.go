package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
)

func TestTheIdleClaimsOfAChangeAreNotTakenForOne(t *testing.T) {
	telling, idle := []float64{1, 1}, []float64{1, 0}
	var examples []*example
	for range 50 {
		examples = append(examples,
			&example{evidence: [][]float64{idle, telling}, changes: true, cost: missCost},
			&example{evidence: [][]float64{idle}, cost: reviewCost})
	}
	weights, err := fit(examples)
	require.NoError(t, err)
	assert.Positive(t, floats.Dot(weights, telling))
	assert.Negative(t, floats.Dot(weights, idle))
}
