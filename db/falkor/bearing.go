package falkor

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"stale/memory/graph"
)

// bearing writes one nested list, so that the many nodes with no bearing pay for one null.
func (p *params) bearing(b *graph.Bearing) {
	if b == nil {
		p.null()
		return
	}
	p.list(func() {
		numbers(p, b.About)
		numbers(p, b.Supports)
		numbers(p, b.SetAside)
		p.list(func() { p.text(b.MissingSupports...) })
		p.list(func() { p.text(b.MissingRequired...) })
		p.text(b.Measures).flag(b.Unverified).flag(b.Rebased)
	})
}

// bearingRow reads that list back.
type bearingRow graph.Bearing

func (b *bearingRow) UnmarshalJSON(list []byte) error {
	fields := [...]any{&b.About, &b.Supports, &b.SetAside, &b.MissingSupports, &b.MissingRequired, &b.Measures, &b.Unverified, &b.Rebased}
	// Decoding straight into fields would replace the pointers, and fill nothing.
	var values [len(fields)]jsontext.Value
	err := json.Unmarshal(list, &values)
	for i := 0; i < len(fields) && err == nil; i++ {
		if string(values[i]) != "[]" {
			err = json.Unmarshal(values[i], fields[i])
		}
	}
	return err
}
