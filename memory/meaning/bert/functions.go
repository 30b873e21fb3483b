package bert

import "math"

// rowNorm scales a row to a mean of 0 and a variance of 1, and then by what the model learned.
type rowNorm struct {
	scale, shift []float32
	epsilon      float64
}

// addAndApply adds change to each row of m, and normalises the sum.
//
//go:norace
func (n *rowNorm) addAndApply(m, change *matrix) {
	for r := range m.rows {
		row, added := m.row(r), change.row(r)
		var sum, squares float64
		for i := range row {
			row[i] += added[i]
			sum += float64(row[i])
			squares += float64(row[i]) * float64(row[i])
		}
		mean := sum / float64(len(row))
		factor := float32(1 / math.Sqrt(squares/float64(len(row))-mean*mean+n.epsilon))
		for i := range row {
			row[i] = (row[i]-float32(mean))*factor*n.scale[i] + n.shift[i]
		}
	}
}

// The normal distribution is read from a table, since math.Erf would take as long as the matrix products.
const normalRange, normalSteps = 8, 256

var normal = func() (table [2*normalRange*normalSteps + 2]float32) {
	for i := range table {
		x := float64(i)/normalSteps - normalRange
		table[i] = float32((1 + math.Erf(x/math.Sqrt2)) / 2)
	}
	return table
}()

// gelu multiplies each value by the chance that a normal variable is below it.
//
//go:norace
func gelu(values []float32) {
	for i, x := range values {
		switch {
		case x > -normalRange && x < normalRange:
			position := (x + normalRange) * normalSteps
			step := int(position)
			values[i] = x * (normal[step] + (position-float32(step))*(normal[step+1]-normal[step]))
		case x < 0:
			values[i] = 0
		}
	}
}

// softmax turns scores, each multiplied by scale, into shares that add up to 1.
//
//go:norace
func softmax(scores []float32, scale float32) {
	highest := scores[0]
	for _, score := range scores {
		if score > highest {
			highest = score
		}
	}
	var sum float32
	for i, score := range scores {
		scores[i] = float32(math.Exp(float64((score - highest) * scale)))
		sum += scores[i]
	}
	for i := range scores {
		scores[i] /= sum
	}
}
