package policy

import (
	"maps"
	"slices"

	"stale/memory/graph"
)

// HeldFlows is the part of the flows that runs through held things.
type HeldFlows struct {
	Pack Pack
	Type func(graph.ThingSeq) string
	// Inputs returns the held things that went into a thing.
	Inputs func(graph.ThingSeq) []graph.ThingSeq
	// AtFault reports whether a thing is held on its own account, and not only for what went into it.
	AtFault func(graph.ThingSeq) bool
}

// Named returns what a notice must name for a recipient who received some held things, oldest first.
//
// It names every held unit among them or inside them, and a unit stands for all that went into it. Outside any unit,
// it names raw goods such as a lot, and any other thing that is itself at fault, such as a shipment.
func (h HeldFlows) Named(received []graph.ThingSeq) []graph.ThingSeq {
	var named, units []graph.ThingSeq
	seen := map[graph.ThingSeq]bool{}
	for queue := slices.Clone(received); len(queue) > 0; queue = queue[1:] {
		s := queue[0]
		if seen[s] {
			continue
		}
		if h.Type(s) == h.Pack.Unit {
			units = append(units, s)
			continue
		}
		seen[s] = true
		inputs := h.Inputs(s)
		if h.AtFault(s) || len(inputs) == 0 || h.Pack.comesBeforeUnit(h.Type(s)) {
			named = append(named, s)
		}
		queue = append(queue, inputs...)
	}
	for queue := units; len(queue) > 0; queue = queue[1:] {
		s := queue[0]
		if seen[s] {
			continue
		}
		seen[s] = true
		if h.Type(s) == h.Pack.Unit {
			named = append(named, s)
		}
		queue = append(queue, h.Inputs(s)...)
	}
	slices.Sort(named)
	return named
}

func (p Pack) comesBeforeUnit(thingType string) bool {
	return slices.Contains(p.Types[:max(0, slices.Index(p.Types, p.Unit))], thingType)
}

// deliveries returns one for each recipient that anything held flowed to.
func (j *judge) deliveries(found outcomes) []Delivery {
	heldInputs := map[graph.ThingSeq][]graph.ThingSeq{}
	for _, thing := range j.Things {
		if found[thing.Seq].Disposition != Held {
			continue
		}
		for _, s := range thing.Into {
			heldInputs[s] = append(heldInputs[s], thing.Seq)
		}
	}
	// A thing may have taken its verdict from a flow, and be held by a decision as well.
	decided := outcomes{}
	j.takeFromDecisions(decided, j.findings.Judgments)
	flows := HeldFlows{
		Pack:    j.pack,
		Type:    func(s graph.ThingSeq) string { return j.Thing(s).Type },
		Inputs:  func(s graph.ThingSeq) []graph.ThingSeq { return heldInputs[s] },
		AtFault: func(s graph.ThingSeq) bool { return found[s].Cause != ByFlow || decided[s].Disposition == Held },
	}
	var deliveries []Delivery
	for _, s := range slices.Sorted(maps.Keys(heldInputs)) {
		if j.Thing(s).Type == j.pack.Recipient {
			deliveries = append(deliveries, Delivery{Recipient: s, Units: flows.Named(heldInputs[s])})
		}
	}
	return deliveries
}

// MergeDeliveries joins two lists into one with a delivery for each recipient, oldest recipient first.
func MergeDeliveries(first, second []Delivery) []Delivery {
	if len(second) == 0 {
		return first
	}
	named := map[graph.ThingSeq][]graph.ThingSeq{}
	for _, delivery := range slices.Concat(first, second) {
		named[delivery.Recipient] = union(named[delivery.Recipient], delivery.Units)
	}
	var merged []Delivery
	for _, recipient := range slices.Sorted(maps.Keys(named)) {
		merged = append(merged, Delivery{Recipient: recipient, Units: named[recipient]})
	}
	return merged
}
