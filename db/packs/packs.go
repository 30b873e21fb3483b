// Package packs writes the topology of a run of records as bytes, which are read far faster than the records are.
// The archive stores them, so a change to the encoding needs a migration that empties it.
package packs

// Encode takes sources, things, versions or marks.
func Encode[T any](records []T) []byte {
	c := &codec{known: map[string]int64{}}
	for _, record := range records {
		c.record(&record, 0)
	}
	return c.data
}

// Decode numbers the records from first. It reports whether the data held just enough of them to fill the list.
func Decode[T any](into []T, data []byte, first int32) bool {
	c := &codec{reading: true, data: data, whole: string(data)}
	for i := 0; i < len(into) && !c.malformed; i++ {
		c.record(&into[i], first+int32(i))
	}
	return !c.malformed && c.next == len(data)
}
