package falkor

import (
	"github.com/go-json-experiment/json"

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
	return json.Unmarshal(list, &[...]any{&b.About, &b.Supports, &b.SetAside, &b.MissingSupports, &b.MissingRequired, &b.Measures, &b.Unverified, &b.Rebased})
}
