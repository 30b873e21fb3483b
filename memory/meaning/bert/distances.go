package bert

// DeBERTa gives a token no position. Instead, each score of attention has two more terms, from the distance between
// the two tokens.

// maxDistance bounds the length of a sequence. The model groups longer distances, which this package does not.
const maxDistance = 128

// distances holds one head's key and query for each distance, from -maxDistance up.
type distances struct{ keys, queries linear }

// readDistanceRows returns the model's row for each distance.
func (t *tensors) readDistanceRows(prefix string, c config) *matrix {
	rows, zeros := new(matrix), new(matrix)
	rows.resize(2*maxDistance, c.Width)
	zeros.resize(2*maxDistance, c.Width)
	copy(rows.data, t.read(prefix+"encoder.rel_embeddings.weight", (c.Buckets-maxDistance)*c.Width, rows.rows*c.Width))
	scaling := t.norm(prefix+"encoder.LayerNorm", c)
	scaling.addAndApply(rows, zeros)
	return rows
}

// distancesOf works out once what each head of a layer makes of those rows.
func (l *layer) distancesOf(rows *matrix, heads int) []distances {
	var keys, queries matrix
	l.key.apply(rows, &keys)
	l.query.apply(rows, &queries)
	size := rows.columns / heads
	each := make([]distances, heads)
	for head := range each {
		each[head].keys.pack(keys.data[head*size:], size, 1, rows.rows, rows.columns)
		each[head].queries.pack(queries.data[head*size:], size, 1, rows.rows, rows.columns)
	}
	return each
}

// addTo adds both terms to b.scores, for a sequence whose part of this head begins at start.
//
//go:norace
func (d *distances) addTo(b *buffers, start, count int) {
	// Only the distances that this sequence has are multiplied.
	reach := (count + tileColumns - 1) / tileColumns * tileColumns
	keys := d.keys.part(maxDistance-reach, maxDistance+reach)
	queries := d.queries.part(maxDistance-reach, maxDistance+reach)
	keys.applyTo(b.query.data[start:], count, b.query.columns, &b.queryByDistance)
	queries.applyTo(b.key.data[start:], count, b.key.columns, &b.keyByDistance)
	for i := range count {
		scores, ofQuery := b.scores.row(i), b.queryByDistance.row(i)
		for j := range count {
			scores[j] += ofQuery[reach+i-j] + b.keyByDistance.row(j)[reach+i-j]
		}
	}
}
