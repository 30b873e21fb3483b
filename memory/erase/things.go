package erase

import (
	"slices"
	"strings"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/lists"
)

// planThings finds the thing that was asked for, or the things that have the id or address of a source in scope.
// Anyone can take a name, so a thing that only shares a name with the source stays.
func planThings(v *engine.View, plan *erasurePlan) {
	plan.things = nil
	plan.namesakes = nil
	plan.erasedNames = slices.Clone(plan.speakerNames)
	namesAndIDs := strings.ToLower(strings.Join(slices.Concat(plan.speakerNames, plan.SpeakerIDs), " "))
	isSeparator := func(r rune) bool { return strings.ContainsRune(" <>(),;", r) }
	isSourceAddress := lists.Contains(strings.FieldsFunc(namesAndIDs, isSeparator))
	for thing := graph.ThingSeq(1); thing <= v.Totals().Things; thing++ {
		isEdit := v.FindThing(v.ThingID(thing)) != thing
		if isEdit || plan.source == 0 && thing != plan.thing {
			continue
		}
		certain := thing == plan.thing || slices.Contains(plan.SpeakerIDs, v.ThingID(thing))
		withThingTexts(v, thing, func(texts []memory.ThingText) {
			var names, addresses []string
			for _, text := range texts {
				names = append(names, text.Name)
				addresses = append(addresses, addressesOf(text)...)
			}
			isThingName := func(name string) bool {
				return slices.ContainsFunc(names, func(own string) bool { return strings.EqualFold(name, own) })
			}
			switch {
			case len(texts) == 0:
				// There is nothing left to erase.
			case certain || slices.ContainsFunc(addresses, isSourceAddress):
				plan.things = append(plan.things, thing)
				plan.erasedNames = append(plan.erasedNames, names...)
				plan.erasedNames = append(plan.erasedNames, addresses...)
			case slices.ContainsFunc(plan.speakerNames, isThingName):
				plan.namesakes = append(plan.namesakes, thing)
			}
		})
	}
}

// withThingTexts passes use each text that a thing has had through its edits, apart from those that are gone.
func withThingTexts(v *engine.View, thing graph.ThingSeq, use func([]memory.ThingText)) {
	var texts []memory.ThingText
	records := v.ThingRecords(thing)
	for i, record := range records {
		v.WithThingRecordText(record, func(text memory.ThingText) {
			if text != memory.ErasedThing && text != (memory.ThingText{}) {
				texts = append(texts, text)
			}
			if i == len(records)-1 {
				use(texts)
			}
		})
	}
}

// recallsTouchedBy returns the ids of the recalls whose notices and news may hold a name or a note in scope.
func recallsTouchedBy(v *engine.View, plan *erasurePlan) []string {
	var ids []string
	for _, mark := range recallNotes(v) {
		if len(plan.things) > 0 || slices.Contains(plan.recallNotes, mark.Seq) {
			ids = append(ids, mark.Item)
		}
	}
	return lists.Distinct(ids)
}

// addressesOf returns a thing's email addresses in lower case. The import has already checked that they parse.
func addressesOf(t memory.ThingText) []string {
	parsed, _ := memory.ParseAddresses(t.Email)
	addresses := make([]string, len(parsed))
	for i, one := range parsed {
		addresses[i] = strings.ToLower(one.Address)
	}
	return addresses
}
