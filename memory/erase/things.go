package erase

import (
	"slices"
	"strings"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/lists"
)

// allThings includes the thing that was asked for, which may have been erased before.
func (p *erasurePlan) allThings() []graph.ThingSeq {
	if p.thing != 0 {
		return []graph.ThingSeq{p.thing}
	}
	return p.things
}

// planThings finds the thing that was asked for, or those that stand for a doomed source: they have its id, or its
// address. Anyone can take a name, so a thing that only shares one stays. It returns every name and address that goes.
func planThings(v *engine.View, plan *erasurePlan) *[]string {
	plan.things = nil
	plan.namesakes = nil
	names := slices.Clone(plan.names)
	sourceWords := strings.FieldsFunc(strings.ToLower(strings.Join(slices.Concat(plan.names, plan.SpeakerIDs), " ")),
		func(r rune) bool { return strings.ContainsRune(" <>(),;", r) })
	isSourceAddress := lists.Contains(sourceWords)
	for thing := graph.ThingSeq(1); thing <= v.Totals().Things; thing++ {
		if plan.source == 0 && thing != plan.thing {
			continue
		}
		certain := thing == plan.thing || slices.Contains(plan.SpeakerIDs, v.ThingID(thing))
		v.WithThingText(thing, func(text memory.ThingText) {
			addresses := addressesOf(text)
			switch {
			case text == memory.ErasedThing || text == memory.ThingText{}:
			case certain || slices.ContainsFunc(addresses, isSourceAddress):
				plan.things = append(plan.things, thing)
				names = append(names, text.Name)
				names = append(names, addresses...)
			case slices.ContainsFunc(plan.names, func(name string) bool { return strings.EqualFold(name, text.Name) }):
				plan.namesakes = append(plan.namesakes, thing)
			}
		})
	}
	return &names
}

// recallsTouchedBy returns the ids of the recalls whose notices and news may hold a doomed name or note.
func recallsTouchedBy(v *engine.View, plan *erasurePlan) []string {
	var ids []string
	for _, mark := range recallNotes(v) {
		if len(plan.things) > 0 || slices.Contains(plan.recallNotes, mark.Seq) {
			ids = append(ids, mark.Item)
		}
	}
	return lists.Distinct(ids)
}

// addressesOf returns them in lower case. An import has checked that they can be read.
func addressesOf(t memory.ThingText) []string {
	parsed, _ := memory.ParseAddresses(t.Email)
	addresses := make([]string, len(parsed))
	for i, one := range parsed {
		addresses[i] = strings.ToLower(one.Address)
	}
	return addresses
}
