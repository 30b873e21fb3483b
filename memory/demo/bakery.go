package demo

import (
	"context"
	"fmt"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"stale/memory"
	"stale/memory/importer"
	"stale/memory/nodes"
	"stale/memory/recall"
)

// The bakery makes five batches of oatcakes a day for a week. Its analyser drifted on the fourth and fifth.
const (
	batchesADay, bakingDays = 5, 7
	firstBatch              = 401
	firstDrifted            = 3
	// The broken biscuits of one batch, reworked, went into another, rework.
	reworked, rework = 418, 427

	analyser, benchAnalyser = "analyser-2", "analyser-1"
	lineSensor, lab, packer = "line-sensor", "fenwick-labs", "label-check"
)

// SeedBakery writes the week of Millrace Bakery and starts its recall, unless there is one already.
func SeedBakery(ctx context.Context, setup Setup) error {
	recalls, err := setup.Memory.Recalls.List(ctx, setup.Reviewer, memory.Page{Limit: 1})
	if err != nil || recalls.Total > 0 {
		return err
	}
	_, err = setup.Memory.Nodes.Get(ctx, setup.Reviewer, memory.NodeQuery{ID: releaseID(firstBatch)})
	p := &seeder{Setup: setup, ctx: ctx, resuming: err == nil}
	week := bakery{start: time.Now().UTC().Truncate(day).AddDate(0, 0, -bakingDays-1)}

	p.daysAgo(1)
	dispatch := p.agent("dispatch", true)
	dispatch.source(benchAnalyser, "Moisture analyser 1", "instrument", memory.Trusted)
	dispatch.source(lineSensor, "In-line infrared sensor", "instrument", memory.Trusted)
	dispatch.source(lab, "Fenwick Laboratories", "lab", memory.Trusted)
	dispatch.source(packer, "Packing hall label check", "checklist", memory.Trusted)
	dispatch.source(analyser, "Moisture analyser 2", "instrument", memory.Trusted)
	do(p, p.Memory.Importer.Import, p.Reviewer, week.records())

	p.daysAgo(0.3)
	for _, batch := range []int{rework, 424, 433} {
		shipment := shipmentOf(batch)
		do(p, p.Memory.Nodes.Propose, dispatch.caller, nodes.NewAction{
			ID: "collect-" + shipment, Content: fmt.Sprintf("Book the carrier for shipment %s, with batch %d", shipment, batch),
			DependsOn: []string{releaseID(batch)}, About: []string{shipment},
			Payload: jsontext.Value(fmt.Sprintf(`{"tool":"book_collection","input":{"shipment":%q,"pallets":2}}`, shipment)),
		})
	}

	p.daysAgo(0.05)
	started := do(p, p.Memory.Recalls.Start, p.Reviewer, recall.Request{
		Pack: "food", Reason: "A moisture analyser read low for two days, so some oatcakes may be damp enough to grow mould.",
		Scope: recall.Scope{SourceID: analyser, From: week.date(firstDrifted), To: week.date(firstDrifted + 1)},
	})
	if p.err != nil {
		return p.err
	}
	return p.Memory.Recalls.Finish(ctx, p.Reviewer.WorkspaceID, started.ID)
}

type bakery struct {
	importer.Import

	start time.Time
}

func (b *bakery) date(days int) string { return b.start.AddDate(0, 0, days).Format(time.DateOnly) }

func batchID(batch int) string   { return fmt.Sprint("B-", batch) }
func releaseID(batch int) string { return fmt.Sprint("release-", batch) }

// shipmentOf puts two batches in each shipment.
func shipmentOf(batch int) string { return fmt.Sprint("S-", 71+(batch-firstBatch)/2) }

var customers = []importer.ThingRow{
	{ID: "alder-grocers", Name: "Alder Grocers", Email: "quality@aldergrocers.example"},
	{ID: "northgate-foods", Name: "Northgate Foods", Email: "goods-in@northgatefoods.example"},
	{ID: "tern-ferries", Name: "Tern Ferries", Email: "catering@ternferries.example"},
	{ID: "holloway-deli", Name: "Holloway Deli", Email: "orders@hollowaydeli.example"},
	{ID: "kestrel-hampers", Name: "Kestrel Hampers", Email: "buying@kestrelhampers.example"},
	{ID: "brackenhurst-school", Name: "Brackenhurst School", Email: "kitchen@brackenhurst.example"},
}

func (b *bakery) records() importer.Import {
	for _, customer := range customers {
		customer.Type = "customer"
		b.Things = append(b.Things, customer)
	}
	for n := range batchesADay * bakingDays {
		batch := firstBatch + n
		lot := fmt.Sprint("oats-", 11+n/9)
		shipment := shipmentOf(firstBatch + n)
		if n%9 == 0 {
			b.Things = append(b.Things, importer.ThingRow{ID: lot, Type: "lot", Name: fmt.Sprint("Oatmeal, delivery ", 11+n/9)})
		}
		if n%2 == 0 {
			b.Things = append(b.Things, importer.ThingRow{ID: shipment, Type: "shipment"})
			// Three shipments still wait for their carrier, so they have reached no customer.
			if shipment != shipmentOf(rework) && shipment != shipmentOf(424) && shipment != shipmentOf(433) {
				b.flow(shipment, customers[n/2%len(customers)].ID)
			}
		}
		product := []string{"Rough oatcakes", "Cheese oatcakes", "Seeded oatcakes"}[n%3]
		b.Things = append(
			b.Things, importer.ThingRow{ID: batchID(batch), Type: "batch", Name: fmt.Sprint(product, " ", batch)},
		)
		b.flow(lot, batchID(batch))
		b.flow(batchID(batch), shipment)
		b.release(batch)
	}
	b.flow(batchID(reworked), batchID(rework))
	return b.Import
}

func (b *bakery) flow(from, to string) {
	b.Flows = append(b.Flows, importer.FlowRow{From: from, To: to})
}

// release gives each batch of the two bad days its own reason to stand or fall.
func (b *bakery) release(batch int) {
	n := batch - firstBatch
	baked := b.start.AddDate(0, 0, n/batchesADay).Add(time.Duration(6+2*(n%batchesADay)) * time.Hour)
	link := func(evidence string, required bool) {
		b.Decisions = append(b.Decisions, importer.DecisionRow{
			ID:       releaseID(batch),
			Content:  fmt.Sprintf("Release batch %d for sale", batch),
			About:    batchID(batch),
			Evidence: evidence,
			Requires: required,
		})
	}
	record := func(prefix, source, measures, content string, minutes int) string {
		id := fmt.Sprint(prefix, "-", batch)
		observed := baked.Add(time.Duration(minutes) * time.Minute)
		b.Evidence = append(b.Evidence, importer.EvidenceRow{
			ID:         id,
			Source:     source,
			Content:    content,
			Measures:   measures,
			About:      batchID(batch),
			ObservedAt: observed.Format(time.RFC3339),
			Unverified: source == lab && batch == 421,
		})
		return id
	}
	moisture := func(prefix, source, how string, minutes int) string {
		return record(
			prefix, source, "moisture",
			fmt.Sprintf("Batch %d has %.1f%% moisture %s", batch, 3.1+float64((batch*7+minutes)%9)/10, how), minutes,
		)
	}

	instrument := analyser
	if n < batchesADay {
		instrument = benchAnalyser
	}
	link(moisture("reading", instrument, "on the analyser", 40), batch == 420)
	link(record("label", packer, "labelling", fmt.Sprintf("Batch %d carries the right allergen label", batch), 75), false)
	link(moisture("line", lineSensor, "at the oven exit", 20), false)
	switch batch {
	case 416, 417, 419, 420, 421, 423, 424:
		link(moisture("lab", lab, "by oven drying", 300), false)
	case 422:
		link(fmt.Sprint("lab-", batch), false)
	case 425:
		link(moisture("cooler", lineSensor, "after cooling", 35), false)
	}
}
