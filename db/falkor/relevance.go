package falkor

import "stale/memory/graph"

// relevance writes a version's relevance as one nested list, so that the many nodes that have none cost only one
// null. The stored property is called "bearing".
func (p *params) relevance(r *graph.Relevance) {
	if r == nil {
		p.null()
		return
	}
	p.list(func() {
		numbers(p, r.About)
		numbers(p, r.Supports)
		numbers(p, r.SetAside)
		p.list(func() { p.text(r.MissingSupports...) })
		p.list(func() { p.text(r.MissingRequired...) })
		p.text(r.Measures).flag(r.Unverified).flag(r.Rebased)
	})
}

// relevance reads the list that params.relevance wrote.
func (p *page) relevance() *graph.Relevance {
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
