package bert

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEveryKernelMultiplies(t *testing.T) {
	fastest := multiplyTile
	t.Cleanup(func() { multiplyTile = fastest })
	random := rand.New(rand.NewPCG(1, 2))
	fill := func(numbers []float32) []float32 {
		for i := range numbers {
			numbers[i] = random.Float32() - 0.5
		}
		return numbers
	}
	for _, multiplyTile = range append(vectorKernels(), portableKernel) {
		for range 30 {
			rows, inputs, outputs := 1+random.IntN(14), 1+random.IntN(40), 1+random.IntN(70)
			var in, out matrix
			var l linear
			in.resize(rows, inputs)
			fill(in.data)
			weights := fill(make([]float32, outputs*inputs))
			l.pack(weights, inputs, 1, outputs, inputs)
			fill(l.bias)
			l.apply(&in, &out)
			for row := range rows {
				for output := range outputs {
					want := l.bias[output]
					for input, x := range in.row(row) {
						want += x * weights[output*inputs+input]
					}
					require.InDelta(t, want, out.row(row)[output], 1e-5)
				}
			}
		}
	}
}

func TestGeluIsCloseToItsDefinition(t *testing.T) {
	for x := -12.0; x < 12; x += 0.0137 {
		values := []float32{float32(x)}
		gelu(values)
		require.InDelta(t, x*(1+math.Erf(x/math.Sqrt2))/2, values[0], 1e-5)
	}
}
