package bert

// The loops over numbers in this package are marked go:norace. They touch only the caller's own buffers and weights
// that never change, and the race detector would make them twenty times slower.

// A tile is the block of a product that one call of a kernel computes.
const tileRows, tileColumns = 6, 32

// matrix is stored row by row. Its data always has room for a whole number of tiles.
type matrix struct {
	data          []float32
	rows, columns int
}

// resize keeps the matrix's memory if it is large enough. The numbers in it are then left over from earlier use.
func (m *matrix) resize(rows, columns int) {
	// One more tile of rows lets a product start at any row.
	size := (rows + tileRows) * columns
	if cap(m.data) < size {
		m.data = make([]float32, size)
	}
	m.data, m.rows, m.columns = m.data[:size], rows, columns
}

func (m *matrix) row(i int) []float32 { return m.data[i*m.columns : (i+1)*m.columns] }

// linear is a weight matrix and a bias. The weights lie in panels of tileColumns outputs, in the order that a kernel
// reads them.
type linear struct {
	panels, bias    []float32
	inputs, outputs int
}

// pack fills l from source, in which the weight from input i to output o is at i*inputStride + o*outputStride.
// The outputs are padded with zeros to a whole panel, and the bias is zero.
//
//go:norace
func (l *linear) pack(source []float32, inputs, inputStride, outputs, outputStride int) {
	l.inputs, l.outputs = inputs, (outputs+tileColumns-1)/tileColumns*tileColumns
	l.panels = append(l.panels[:0], make([]float32, l.inputs*l.outputs)...)
	l.bias = append(l.bias[:0], make([]float32, l.outputs)...)
	for output := range outputs {
		panel := l.panels[output/tileColumns*tileColumns*inputs+output%tileColumns:]
		for input := range inputs {
			panel[input*tileColumns] = source[input*inputStride+output*outputStride]
		}
	}
}

// part returns the outputs from one to another, which must both begin a panel.
func (l *linear) part(from, to int) linear {
	return linear{l.panels[from*l.inputs : to*l.inputs], l.bias[from:to], l.inputs, to - from}
}

// apply sets out to the product of the weights with each row of in, plus the bias.
func (l *linear) apply(in, out *matrix) { l.applyTo(in.data, in.rows, in.columns, out) }

// applyTo is apply for rows that start stride numbers apart.
func (l *linear) applyTo(in []float32, rows, stride int, out *matrix) {
	out.resize(rows, l.outputs)
	for column := 0; column < l.outputs; column += tileColumns {
		panel := l.panels[column*l.inputs : (column+tileColumns)*l.inputs]
		bias := l.bias[column : column+tileColumns]
		for row := 0; row < rows; row += tileRows {
			// A kernel checks no bounds, so these slices cover exactly what it touches.
			from := in[row*stride : (row+tileRows-1)*stride+l.inputs]
			to := out.data[row*l.outputs+column : (row+tileRows-1)*l.outputs+column+tileColumns]
			multiplyTile(from, stride, panel, bias, to, l.outputs)
		}
	}
}

// kernel computes one tile of out. The strides are the distances between rows.
type kernel func(in []float32, inStride int, panel, bias, out []float32, outStride int)

// multiplyTile is the fastest kernel that this processor has.
var multiplyTile = append(vectorKernels(), portableKernel)[0]

//go:norace
func portableKernel(in []float32, inStride int, panel, bias, out []float32, outStride int) {
	const step = 8
	for row := range tileRows {
		inputs := in[row*inStride:][:len(panel)/tileColumns]
		for column := 0; column < tileColumns; column += step {
			b := bias[column : column+step]
			s0, s1, s2, s3, s4, s5, s6, s7 := b[0], b[1], b[2], b[3], b[4], b[5], b[6], b[7]
			for i, x := range inputs {
				w := panel[i*tileColumns+column:][:step]
				s0, s1, s2, s3 = s0+x*w[0], s1+x*w[1], s2+x*w[2], s3+x*w[3]
				s4, s5, s6, s7 = s4+x*w[4], s5+x*w[5], s6+x*w[6], s7+x*w[7]
			}
			*(*[step]float32)(out[row*outStride+column:]) = [step]float32{s0, s1, s2, s3, s4, s5, s6, s7}
		}
	}
}
