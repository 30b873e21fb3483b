package firewall

import (
	"context"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/lists"
)

// Rejections names the waiting actions that a person has seen, and stops together.
type Rejections struct {
	Refs []string `json:"refs" max:"10000"`
	Note string   `json:"note" max:"32768"`
}

// RejectMany rejects waiting actions in one entry, and counts them. If one has a newer version or no longer waits,
// none is rejected. Nothing approves many actions at once, since each approval deserves its own look.
func (s *Service) RejectMany(ctx context.Context, caller memory.Caller, in Rejections) (int, error) {
	op := engine.Op{Who: memory.People("reject actions"), Input: in}
	return engine.Write(ctx, s.engine, caller, op, func(tx *engine.Tx) (engine.Answer[int], error) {
		var actions []graph.Seq
		for _, ref := range in.Refs {
			action, err := tx.ActionNamed(ref)
			if err != nil {
				return nil, err
			}
			if !tx.Rules().State(action).Stopped() {
				return nil, memory.Errorf(memory.Conflict,
					"One of these actions has changed, or no longer waits. Nothing was rejected; look at them again.")
			}
			actions = append(actions, action)
		}
		actions = lists.Distinct(actions)
		if len(actions) == 0 {
			return nil, memory.FieldErrorf(memory.Invalid, "refs", "refs is empty. Name the actions to reject.")
		}
		for _, action := range actions {
			tx.AddMark(graph.Mark{Kind: graph.Rejected, Version: action})
		}
		tx.Record(memory.VerbRejected, tx.Ref(actions[0]), len(actions), in.Note)
		return func(*engine.View) int { return len(actions) }, nil
	})
}
