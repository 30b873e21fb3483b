package memory

import (
	"context"
	"slices"
	"strings"

	"stale/memory/graph"
)

// erasedThing is what a thing is left with. A thing may have no name, so an empty one would not say that it was erased.
var erasedThing = ThingText{Name: ErasedText}

// allThings includes the thing that was asked for, which may have been erased before.
func (p *erasurePlan) allThings() []graph.ThingSeq {
	if p.thing != 0 {
		return []graph.ThingSeq{p.thing}
	}
	return p.things
}

// planThings finds the thing that was asked for, or those that stand for a doomed source: they have its id, or its
// address. Anyone can take a name, so a thing that only shares one stays. It returns every name and address that goes.
func (r *reading) planThings(plan *erasurePlan) *[]string {
	plan.things = nil
	plan.namesakes = nil
	names := slices.Clone(plan.names)
	sourceWords := strings.FieldsFunc(strings.ToLower(strings.Join(slices.Concat(plan.names, plan.SpeakerIDs), " ")),
		func(r rune) bool { return strings.ContainsRune(" <>(),;", r) })
	isSourceAddress := among(sourceWords)
	for thing := graph.ThingSeq(1); thing <= r.Totals().Things; thing++ {
		if plan.source == 0 && thing != plan.thing {
			continue
		}
		certain := thing == plan.thing || slices.Contains(plan.SpeakerIDs, r.thingID(thing))
		r.withThingText(thing, func(text ThingText) {
			addresses := text.addresses()
			switch {
			case text == erasedThing || text == ThingText{}:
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

// addresses returns them in lower case. An import has checked that they can be read.
func (t ThingText) addresses() []string {
	parsed, _ := addressesIn(t.Email)
	addresses := make([]string, len(parsed))
	for i, one := range parsed {
		addresses[i] = strings.ToLower(one.Address)
	}
	return addresses
}

// recallsTouchedBy returns the ids of the recalls whose notices and news may hold a doomed name or note.
func (r *reading) recallsTouchedBy(plan *erasurePlan) []string {
	var ids []string
	for _, mark := range r.recallNotes() {
		if len(plan.things) > 0 || slices.Contains(plan.recallNotes, mark.Seq) {
			ids = append(ids, mark.Item)
		}
	}
	return distinct(ids)
}

// reopenNotices makes a draft again of each approved notice that has yet to go and now reads otherwise.
func (d *draft) reopenNotices(ctx context.Context, plan *erasurePlan) error {
	erasedName := among(plan.things)
	erasedNote := among(plan.recallNotes)
	for _, recall := range d.recallsTouchedBy(plan) {
		records, err := d.service.ledger.Notices(ctx, d.caller.WorkspaceID, recall, 0)
		if err != nil {
			return err
		}
		for _, record := range records {
			if len(record.Approvals) == 0 {
				continue
			}
			approval := &record.Approvals[len(record.Approvals)-1]
			content := approval.Content
			changed := erasedName(record.Recipient) || slices.ContainsFunc(content.Units, erasedName) ||
				erasedNote(content.Reason) || erasedNote(content.Addition)
			gone := record.DueAt.IsZero() && (approval.Sent != 0 || approval.Downloaded != 0)
			if !changed || gone {
				continue
			}
			approval.Lapsed = true
			reopened := notice{NoticeRecord: record}
			reopened.dequeue()
			if err := d.service.ledger.SaveNotice(ctx, &reopened.NoticeRecord); err != nil {
				return err
			}
		}
	}
	return nil
}
