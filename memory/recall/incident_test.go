package recall_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"stale/memory/graph"
	"stale/memory/importer"
	"stale/memory/memorytest"
	"stale/memory/nodes"
	"stale/memory/recall"
	"stale/memory/trust"
)

// incident is a generated plant, a fault in it, and the generator's own record of what it planted.
// Every id is random, and the rows are shuffled.
type incident struct {
	rand  *rand.Rand
	needs int

	recall  recall.Request
	world   importer.Import
	beliefs []nodes.NewNode
	rulings importer.Import
	// These happen once the decisions are made.
	retracted, replaced []string

	analyser, shady string
	labs            []string

	types     map[string]string
	things    []string
	flows     map[string][]string
	decisions []*planted
	// drifted holds what the suspect readings measure.
	drifted map[string]bool
}

var (
	driftStart = time.Date(2026, 3, 2, 8, 0, 0, 0, time.UTC)
	driftEnd   = time.Date(2026, 3, 4, 17, 30, 0, 0, time.UTC)
	measures   = []string{"moisture", "metal", ""}
)

func generate(seed uint64, batches int) *incident {
	g := &incident{
		rand:    rand.New(rand.NewPCG(seed, 8)),
		needs:   2,
		types:   map[string]string{},
		flows:   map[string][]string{},
		drifted: map[string]bool{},
	}
	g.analyser, g.shady = g.id(), g.id()
	for range 8 {
		g.labs = append(g.labs, g.id())
	}
	g.recall = recall.Request{Pack: "food", Reason: "The analyser drifted.", Sideways: g.chance(3)}
	lots := g.plant(batches)
	switch g.rand.IntN(7) {
	case 0:
		g.recall.ThingID = pick(g, lots)
		g.flow(g.recall.ThingID, pick(g, g.ofType(pick(g, []string{"batch", "shipment", "customer"}))))
	case 2:
		g.recall.ThingID = pick(g, g.ofType("shipment"))
	case 1:
		g.recall.FactIDs = []string{g.fact(importer.EvidenceRow{Source: g.analyser, Measures: "moisture"})}
		g.drifted["moisture"] = true
	default:
		g.recall.SourceID, g.recall.From, g.recall.To = g.analyser, driftStart.Format(
			time.RFC3339,
		), driftEnd.Format(
			time.RFC3339,
		)
	}
	g.fact(importer.EvidenceRow{Source: g.shady})
	g.fact(importer.EvidenceRow{Source: g.analyser, ObservedAt: "2020-01-01"})
	for _, thing := range g.things {
		for range map[string]int{"lot": g.rand.IntN(10) / 9, "batch": (g.rand.IntN(10) + 8) / 9, "shipment": g.rand.IntN(20) / 19}[g.types[thing]] {
			g.decide(thing)
		}
	}
	shuffle(g, g.world.Things)
	shuffle(g, g.world.Flows)
	shuffle(g, g.world.Evidence)
	shuffle(g, g.rulings.Decisions)
	return g
}

func (g *incident) id() string         { return fmt.Sprintf("%012x", g.rand.Uint64()>>16) }
func (g *incident) chance(in int) bool { return g.rand.IntN(in) == 0 }

func pick[T any](g *incident, list []T) T { return list[g.rand.IntN(len(list))] }

func shuffle[T any](g *incident, list []T) {
	g.rand.Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
}

// plant lays out things and flows, and returns the lots. Rework may loop, customers send things back,
// and some lots are sold as they are.
func (g *incident) plant(size int) []string {
	add := func(kind string, count int) []string {
		for range count {
			id := g.id()
			g.types[id], g.things = kind, append(g.things, id)
			g.world.Things = append(g.world.Things, importer.ThingRow{ID: id, Type: kind, Name: "Thing " + id})
		}
		return g.things[len(g.things)-count:]
	}
	flow := g.flow
	lots, batches := add("lot", 1+size/3+g.rand.IntN(1+size/3)), add("batch", size)
	shipments, customers := add("shipment", 1+size/2), add("customer", 2+size/10)
	for _, batch := range batches {
		for range 1 + g.rand.IntN(2) {
			flow(pick(g, lots), batch)
		}
		for range g.rand.IntN(3) {
			flow(batch, pick(g, shipments))
		}
		if g.chance(10) {
			flow(pick(g, batches), batch)
		}
		if g.chance(40) {
			flow(pick(g, customers), batch)
		}
	}
	for _, shipment := range shipments {
		if !g.chance(8) {
			flow(shipment, pick(g, customers))
		}
	}
	for _, lot := range lots {
		if g.chance(6) {
			flow(lot, pick(g, slices.Concat(shipments, customers)))
		}
	}
	return lots
}

func (g *incident) flow(from, to string) {
	if from != to && !slices.Contains(g.flows[from], to) {
		g.flows[from] = append(g.flows[from], to)
		g.world.Flows = append(g.world.Flows, importer.FlowRow{From: from, To: to})
	}
}

func (g *incident) ofType(kind string) []string {
	return slices.DeleteFunc(slices.Clone(g.things), func(id string) bool { return g.types[id] != kind })
}

func (g *incident) fact(row importer.EvidenceRow) string {
	row.ID = g.id()
	row.Content = "Result " + row.ID
	g.world.Evidence = append(g.world.Evidence, row)
	return row.ID
}

func (g *incident) belief(parents ...string) string {
	id := g.id()
	g.beliefs = append(
		g.beliefs,
		nodes.NewNode{Statement: nodes.Statement{ID: id, Kind: graph.Belief, Content: "Summary " + id, DependsOn: parents}},
	)
	return id
}

// sometimesDeep puts a node beneath a few beliefs.
func (g *incident) sometimesDeep(id string) string {
	for g.chance(6) {
		id = g.belief(id)
	}
	return id
}

// suspectReading is taken at an awkward moment as often as not, and may have been replaced since.
func (g *incident) suspectReading(measure string) string {
	moments := []string{
		"", "2026-03-02", "2026-03-04", driftStart.Format(time.RFC3339), driftEnd.Format(time.RFC3339),
		driftStart.Add(time.Duration(g.rand.Int64N(int64(driftEnd.Sub(driftStart))))).Format(time.RFC3339),
	}
	id := g.fact(
		importer.EvidenceRow{Source: g.analyser, Measures: measure, ObservedAt: pick(g, moments), About: g.recall.ThingID},
	)
	g.drifted[measure] = true
	if g.recall.FactIDs != nil {
		g.recall.FactIDs = append(g.recall.FactIDs, id)
	}
	if g.chance(12) && len(g.replaced) < 20 {
		g.replaced = append(g.replaced, id)
	}
	return id
}

// otherReading is the analyser's, and not suspect.
func (g *incident) otherReading(measure string) string {
	moments := []string{
		"2026-03-01",
		"2026-03-05",
		driftStart.Add(-time.Second).Format(time.RFC3339),
		driftEnd.Add(time.Second).Format(time.RFC3339),
	}
	return g.fact(importer.EvidenceRow{Source: g.analyser, Measures: measure, ObservedAt: pick(g, moments)})
}

// load writes the incident into a workspace, with an action about each batch.
func (g *incident) load(w *memorytest.World) {
	w.T.Helper()
	memorytest.Must(w, w.Importer.Import, w.Reviewer, g.world)
	w.Fact("order", "Ship what is ready.", memorytest.Team)
	added := slices.Clone(g.beliefs)
	for _, id := range g.things {
		if g.types[id] == "batch" {
			added = append(added, nodes.NewNode{Statement: nodes.Statement{
				ID:        "ship-" + id,
				Kind:      graph.Action,
				Content:   "Ship " + id,
				DependsOn: []string{"order"},
				Relevance: nodes.Relevance{About: []string{id}},
			}})
		}
	}
	for batch := range slices.Chunk(added, 10000) {
		memorytest.Must(w, w.Nodes.AddBatch, w.Reviewer, nodes.Batch{Nodes: batch})
	}
	if len(g.rulings.Decisions) > 0 {
		memorytest.Must(w, w.Importer.Import, w.Reviewer, g.rulings)
	}
	memorytest.Must(w, w.Trust.Quarantine, w.Reviewer, trust.SourceChange{ID: g.shady})
	for _, id := range g.retracted {
		memorytest.Must(w, w.Nodes.Update, w.Reviewer, nodes.Update{ID: id, Retract: true})
	}
	for _, id := range g.replaced {
		memorytest.Must(
			w, w.Nodes.Update, w.Reviewer,
			nodes.Update{ID: id, NewID: id + "-2", NewContent: "Retested", SourceID: memorytest.Team},
		)
	}
}
