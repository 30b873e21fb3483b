package recall_test

import (
	"maps"
	"slices"

	"stale/memory/importer"
	"stale/memory/recall/policy"
)

// planted is what the generator knows of a decision because it chose it. It looks at no graph.
type planted struct {
	id, about string
	// suspect holds what its suspect readings measure. Of those, inherited came only with its parent.
	suspect, inherited map[string]bool
	// good and unverified count, for each measure, the labs that gave it such a result and no better.
	good, unverified map[string]int
	missing          int
	// doomed requires something that is suspect, retracted or held; flawed, something else that is unsound; unsure, something in doubt.
	doomed, flawed, unsure bool
	// spoiled has a support that makes it stale or tainted, whatever its verdict.
	spoiled bool
}

func (d *planted) deserves(needs int, suspect map[string]bool) policy.Disposition {
	verdict := policy.Reaffirmed
	if d.unsure || len(suspect) == 0 {
		verdict = policy.Escalated
	}
	if d.doomed || d.flawed && len(suspect) > 0 {
		return policy.Held
	}
	for measure := range suspect {
		switch {
		case d.good[measure] >= needs:
		case d.good[measure]+d.unverified[measure]+d.missing >= needs, d.inherited[measure]:
			verdict = policy.Escalated
		default:
			return policy.Held
		}
	}
	return verdict
}

func (g *incident) link(d *planted, evidence string, requires bool) {
	g.rulings.Decisions = append(
		g.rulings.Decisions,
		importer.DecisionRow{ID: d.id, Content: "Release " + d.about, About: d.about, Evidence: evidence, Requires: requires},
	)
}

func (g *incident) decide(thing string) {
	d := &planted{
		id:         g.id(),
		about:      thing,
		suspect:    map[string]bool{},
		inherited:  map[string]bool{},
		good:       map[string]int{},
		unverified: map[string]int{},
	}
	if len(g.decisions) > 0 && g.chance(10) {
		g.require(d, pick(g, g.decisions))
	}
	tested := []string{measures[g.rand.IntN(8)/6*(1+g.rand.IntN(2))]}
	if g.chance(8) {
		tested = measures[:2]
	}
	for _, measure := range tested {
		switch {
		case g.chance(3):
			requires := g.chance(10)
			g.link(d, g.sometimesDeep(g.suspectReading(measure)), requires)
			d.suspect[measure], d.inherited[measure], d.doomed = true, false, d.doomed || requires
		case g.recall.SourceID != "":
			g.link(d, g.otherReading(measure), false)
		default:
			g.link(d, g.otherReading("weight"), false)
		}
		g.support(d, measure)
	}
	for g.chance(7) {
		g.link(d, g.id(), false)
		d.missing++
	}
	if g.chance(6) {
		g.addRequirement(d)
	}
	g.decisions = append(g.decisions, d)
}

// require rests a decision on one that is traced.
func (g *incident) require(d, parent *planted) {
	if len(parent.suspect) == 0 {
		return
	}
	g.link(d, parent.id, true)
	verdict := parent.deserves(g.needs, parent.suspect)
	d.suspect, d.inherited = maps.Clone(parent.suspect), maps.Clone(parent.suspect)
	d.doomed, d.unsure, d.flawed, d.spoiled = verdict == policy.Held, verdict == policy.Escalated, parent.spoiled, parent.spoiled
}

// support gives a decision results from labs of its own choosing, and decoys that look like one more.
func (g *incident) support(d *planted, measure string) {
	labs := slices.Clone(g.labs)
	shuffle(g, labs)
	result := func(lab int) string { return g.fact(importer.EvidenceRow{Source: labs[lab], Measures: measure}) }
	d.good[measure], d.unverified[measure] = pick(g, []int{0, 1, 1, 2, 2, 2, 3}), g.rand.IntN(8)/6
	for lab := range d.good[measure] {
		g.link(d, g.sometimesDeep(result(lab)), false)
	}
	for range d.unverified[measure] {
		g.link(d, g.sometimesDeep(g.fact(importer.EvidenceRow{Source: labs[3], Measures: measure, Unverified: true})), false)
	}
	for g.chance(3) {
		switch decoy := g.rand.IntN(12); {
		case decoy < 3:
			g.link(d, g.fact(importer.EvidenceRow{Source: labs[4], Measures: "label"}), false)
		case decoy < 6 && d.good[measure] > 0:
			g.link(d, result(0), false)
		case decoy < 9 && d.good[measure] > 0:
			g.link(d, g.belief(result(0), result(5)), false)
		case decoy >= 9:
			g.link(d, g.sometimesDeep(g.spoil(result(6), measure)), false)
			d.spoiled = true
		}
	}
}

// spoil has a result retracted or replaced later, or swaps it for one from the lab that will be quarantined.
func (g *incident) spoil(id, measure string) string {
	switch spoiling := g.rand.IntN(3); {
	case spoiling == 0 && len(g.retracted) < 20:
		g.retracted = append(g.retracted, id)
	case spoiling == 1 && len(g.replaced) < 20:
		g.replaced = append(g.replaced, id)
	default:
		id = g.fact(importer.EvidenceRow{Source: g.shady, Measures: measure})
	}
	return id
}

func (g *incident) addRequirement(d *planted) {
	row := importer.EvidenceRow{Source: g.labs[7], Measures: "label"}
	switch g.rand.IntN(5) {
	case 0:
		g.link(d, g.id(), true)
		d.unsure = true
		return
	case 1:
		row.Unverified, d.unsure = true, true
	case 2:
		row.Source, d.flawed, d.spoiled = g.shady, true, true
	default:
	}
	g.link(d, g.fact(row), true)
}
