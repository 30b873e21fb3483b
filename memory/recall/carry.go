package recall

import (
	"cmp"
	"maps"
	"slices"

	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/recall/policy"
)

// CarryHolds follows the flows that a write adds out of what a closed recall holds. It holds what they reach, and
// drafts a notice for each recipient. An open recall does both itself, when it is judged again.
func (s *Service) CarryHolds(tx *engine.Tx) error {
	newFlows := map[string][]flow{}
	for _, mark := range tx.Entry.Records.Marks {
		if mark.Kind != graph.Flowed {
			continue
		}
		for _, id := range tx.HeldBy(mark.Thing) {
			newFlows[id] = append(newFlows[id], flow{mark.Thing, mark.Into})
		}
	}
	for _, id := range slices.Sorted(maps.Keys(newFlows)) {
		record, err := s.findRecall(tx.Ctx, tx.Caller.WorkspaceID, id)
		if err != nil {
			return err
		}
		if record.State.Open() {
			continue
		}
		file, err := s.recallFile(tx.Ctx, record)
		if err != nil {
			return err
		}
		followed := holdOnward(tx, record, newFlows[id])
		late := lateDeliveries(tx, record, file, followed)
		record.LateDeliveries = policy.MergeDeliveries(record.LateDeliveries, late)
		if len(late) > 0 {
			tx.AddMark(graph.Mark{Kind: graph.Noted, Item: record.ID})
			record.Called = tx.Next.Marks
			s.saveRecall(tx, record)
		}
	}
	return nil
}

type flow struct{ from, into graph.ThingSeq }

// holdOnward holds all that some flows lead to, as far as a recipient. For each thing that it reaches, it returns the
// things from which it did.
func holdOnward(tx *engine.Tx, record *Record, queue []flow) map[graph.ThingSeq][]graph.ThingSeq {
	followed := map[graph.ThingSeq][]graph.ThingSeq{}
	for ; len(queue) > 0; queue = queue[1:] {
		thing := queue[0].into
		followed[thing] = append(followed[thing], queue[0].from)
		if len(followed[thing]) > 1 || tx.Draft.Thing(thing).Type == record.Pack.Recipient {
			continue
		}
		if !slices.Contains(tx.HeldBy(thing), record.ID) {
			tx.AddMark(graph.Mark{Kind: graph.Held, Thing: thing, Item: record.ID})
		}
		for _, into := range tx.Draft.FlowsFrom(thing) {
			queue = append(queue, flow{thing, into})
		}
	}
	return followed
}

// lateDeliveries returns what has reached each recipient along the flows that holdOnward followed.
func lateDeliveries(
	tx *engine.Tx, record *Record, file *policy.File, followed map[graph.ThingSeq][]graph.ThingSeq,
) []policy.Delivery {
	isFree := func(s graph.ThingSeq) bool { return !slices.Contains(tx.HeldBy(s), record.ID) }
	flows := policy.HeldFlows{
		Pack: record.Pack,
		Type: func(s graph.ThingSeq) string { return tx.Draft.Thing(s).Type },
		Inputs: func(s graph.ThingSeq) []graph.ThingSeq {
			if s > tx.Totals().Things {
				return followed[s]
			}
			return append(slices.DeleteFunc(tx.FlowsInto(s), isFree), followed[s]...)
		},
		AtFault: func(s graph.ThingSeq) bool {
			return file.Disposition(s).Stops() && file.Outcome(s).Cause != policy.ByFlow
		},
	}
	var deliveries []policy.Delivery
	for _, s := range slices.Sorted(maps.Keys(followed)) {
		if flows.Type(s) == record.Pack.Recipient {
			deliveries = append(deliveries, policy.Delivery{Recipient: s, Units: flows.Named(followed[s])})
		}
	}
	return deliveries
}

// RequireMayCorrect refuses a correction of the records by someone who may not approve, while an open recall stops an
// action. The recall would judge again, and might let that action through.
func (s *Service) RequireMayCorrect(tx *engine.Tx) error {
	if tx.MayRelease() {
		return nil
	}
	open, err := s.store.OpenRecalls(tx.Ctx, tx.Caller.WorkspaceID)
	for _, record := range open {
		err = cmp.Or(err, requireMayLoosen(tx, record.ID))
	}
	return err
}
