package memory

import (
	"slices"

	"stale/memory/graph"
)

// carryHolds holds what a closed recall's held things have now gone into. An open recall does that itself, when it is judged again.
func (d *draft) carryHolds() error {
	drafted, records := map[graph.ThingSeq][]graph.ThingSeq{}, map[string]*RecallRecord{}
	type hold struct {
		recall string
		thing  graph.ThingSeq
	}
	var queue []hold
	for _, mark := range d.entry.records.Marks {
		if mark.Kind == graph.Flowed {
			drafted[mark.Thing] = append(drafted[mark.Thing], mark.Into)
			for _, id := range d.HeldBy(mark.Thing) {
				queue = append(queue, hold{id, mark.Into})
			}
		}
	}
	known, seen := d.Totals().Things, map[hold]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		next := queue[0]
		if records[next.recall] == nil {
			record, err := d.service.findRecall(d.ctx, d.caller.WorkspaceID, next.recall)
			if err != nil {
				return err
			}
			records[next.recall] = record
		}
		var thing graph.Thing
		onward := drafted[next.thing]
		if next.thing <= known {
			thing, onward = d.Thing(next.thing), slices.Concat(onward, d.FlowsFrom(next.thing))
		} else {
			thing = d.entry.records.Things[next.thing-known-1]
		}
		if record := records[next.recall]; seen[next] || record.State.Open() || thing.Type == record.Pack.Recipient {
			continue
		}
		if seen[next] = true; !slices.Contains(d.HeldBy(next.thing), next.recall) {
			d.markThings(graph.Held, next.recall, []graph.ThingSeq{next.thing})
		}
		for _, into := range onward {
			queue = append(queue, hold{next.recall, into})
		}
	}
	return nil
}
