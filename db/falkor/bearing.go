package falkor

import "stale/memory/graph"

// bearing writes one nested list, so that the many nodes with no bearing pay for one null.
func (p *params) bearing(b *graph.Relevance) {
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

// bearing reads that list back.
func (p *page) bearing() *graph.Relevance {
	if p.skip("null") {
		return nil
	}
	p.expect("[")
	defer p.expect("]")
	return &graph.Relevance{
		About: listOf(p, seq[graph.ThingSeq]), Supports: listOf(p, seq[graph.Seq]), SetAside: listOf(p, seq[graph.Seq]),
		MissingSupports: listOf(p, (*page).text), MissingRequired: listOf(p, (*page).text),
		Measures: p.text(), Unverified: p.flag(), Rebased: p.flag(),
	}
}
