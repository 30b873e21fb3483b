package recall_test

import (
	"slices"

	"stale/memory/importer"
	"stale/memory/recall/policy"
)

// truth returns the verdict that each thing should have, and what each customer should hear of.
func (g *incident) truth() (map[string]policy.Disposition, map[string][]string) {
	verdicts := map[string]policy.Disposition{}
	for _, id := range g.things {
		verdicts[id] = policy.Unaffected
	}
	atFault := map[string]bool{g.recall.ThingID: true}
	var worsen func(id string, verdict policy.Disposition)
	worsen = func(id string, verdict policy.Disposition) {
		if g.types[id] == "customer" || !verdict.WorseThan(verdicts[id]) {
			return
		}
		verdicts[id] = verdict
		if verdict != policy.Reaffirmed {
			for _, next := range g.flows[id] {
				worsen(next, verdict)
			}
		}
	}
	decide := func(id string, verdict policy.Disposition) {
		atFault[id] = atFault[id] || verdict == policy.Held
		worsen(id, verdict)
	}
	if g.recall.ThingID != "" {
		worsen(g.recall.ThingID, policy.Held)
	}
	about := map[string][]*planted{}
	for _, d := range g.decisions {
		about[d.about] = append(about[d.about], d)
		if len(d.suspect) > 0 {
			decide(d.about, d.deserves(g.needs, d.suspect))
		}
	}
	for _, id := range g.besideHeld(verdicts) {
		if len(about[id]) == 0 {
			worsen(id, policy.Escalated)
		}
		for _, d := range about[id] {
			worsen(id, d.deserves(g.needs, g.drifted))
		}
	}
	told := map[string][]string{}
	for _, id := range g.things {
		if verdicts[id] != policy.Held || g.types[id] == "shipment" && !atFault[id] {
			continue
		}
		// A batch is named wherever it ends up. Anything else is named where it arrives outside a batch.
		for _, customer := range g.customersOf(id, g.types[id] == "batch", map[string]bool{}) {
			told[customer] = append(told[customer], id)
		}
	}
	return verdicts, told
}

func (g *incident) besideHeld(verdicts map[string]policy.Disposition) []string {
	var beside []string
	for _, outputs := range g.flows {
		if g.recall.Sideways &&
			slices.ContainsFunc(outputs, func(id string) bool { return g.types[id] == "batch" && verdicts[id] == policy.Held }) {
			beside = append(beside, outputs...)
		}
	}
	return slices.DeleteFunc(
		beside, func(id string) bool { return g.types[id] != "batch" || verdicts[id] != policy.Unaffected },
	)
}

func (g *incident) customersOf(id string, throughBatches bool, seen map[string]bool) []string {
	if seen[id] || g.types[id] == "batch" && !throughBatches {
		return nil
	}
	seen[id] = true
	if g.types[id] == "customer" {
		return []string{id}
	}
	var customers []string
	for _, next := range g.flows[id] {
		customers = append(customers, g.customersOf(next, throughBatches, seen)...)
	}
	return customers
}

// sellLate sends some things that are held, and some that are not, to new customers. Half go in a new shipment. It
// returns the flows to import, and the customers who must be told.
func (g *incident) sellLate(verdicts map[string]policy.Disposition) (late importer.Import, mustHear map[string]bool) {
	mustHear = map[string]bool{}
	for _, id := range slices.Concat(g.ofType("lot"), g.ofType("batch"), g.ofType("shipment")) {
		if !g.chance(4) {
			continue
		}
		customer := g.id()
		late.Things = append(late.Things, importer.ThingRow{ID: customer, Type: "customer"})
		from := id
		if g.chance(2) {
			from = g.id()
			late.Things = append(late.Things, importer.ThingRow{ID: from, Type: "shipment"})
			late.Flows = append(late.Flows, importer.FlowRow{From: id, To: from})
		}
		late.Flows = append(late.Flows, importer.FlowRow{From: from, To: customer})
		if verdicts[id].Stops() {
			mustHear[customer] = true
		}
	}
	return late, mustHear
}
