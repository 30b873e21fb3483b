package memory

import (
	"slices"

	"stale/memory/graph"
)

// carryHolds holds what a closed recall's held things have now gone into. An open recall does that itself, when it is judged again.
func (d *draft) carryHolds() error {
	records := map[string]*RecallRecord{}
	type hold struct {
		recall string
		thing  graph.ThingSeq
	}
	var queue []hold
	for _, mark := range d.entry.records.Marks {
		if mark.Kind == graph.Flowed {
			for _, id := range d.HeldBy(mark.Thing) {
				queue = append(queue, hold{id, mark.Into})
			}
		}
	}
	seen := map[hold]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		next := queue[0]
		if records[next.recall] == nil {
			record, err := d.service.findRecall(d.ctx, d.caller.WorkspaceID, next.recall)
			if err != nil {
				return err
			}
			records[next.recall] = record
		}
		thing := d.Draft.Thing(next.thing)
		if record := records[next.recall]; seen[next] || record.State.Open() || thing.Type == record.Pack.Recipient {
			continue
		}
		if seen[next] = true; !slices.Contains(d.HeldBy(next.thing), next.recall) {
			d.markThings(graph.Held, next.recall, []graph.ThingSeq{next.thing})
		}
		for _, into := range d.Draft.FlowsFrom(next.thing) {
			queue = append(queue, hold{next.recall, into})
		}
	}
	return nil
}
