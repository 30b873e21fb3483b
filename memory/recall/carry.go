package recall

import (
	"slices"

	"stale/memory/graph"
	"stale/memory/internal/engine"
)

// CarryHolds holds what a closed recall's held things have now gone into. An open recall does that itself, when it is judged again.
func (s *Service) CarryHolds(tx *engine.Tx) error {
	records := map[string]*Record{}
	type hold struct {
		recall string
		thing  graph.ThingSeq
	}
	var queue []hold
	for _, mark := range tx.Entry.Records.Marks {
		if mark.Kind == graph.Flowed {
			for _, id := range tx.HeldBy(mark.Thing) {
				queue = append(queue, hold{id, mark.Into})
			}
		}
	}
	seen := map[hold]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		next := queue[0]
		if records[next.recall] == nil {
			record, err := s.findRecall(tx.Ctx, tx.Caller.WorkspaceID, next.recall)
			if err != nil {
				return err
			}
			records[next.recall] = record
		}
		thing := tx.Draft.Thing(next.thing)
		if record := records[next.recall]; seen[next] || record.State.Open() || thing.Type == record.Pack.Recipient {
			continue
		}
		seen[next] = true
		if !slices.Contains(tx.HeldBy(next.thing), next.recall) {
			markThings(tx, graph.Held, next.recall, []graph.ThingSeq{next.thing})
		}
		for _, into := range tx.Draft.FlowsFrom(next.thing) {
			queue = append(queue, hold{next.recall, into})
		}
	}
	return nil
}
