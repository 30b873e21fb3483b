package engine

import (
	"stale/memory"
	"stale/memory/graph"
	"stale/memory/lists"
)

const maxAlreadyExecuted = 50

func (v *View) ShowReach(effect graph.Effect) memory.Reach {
	return memory.Reach{
		Affected:             len(effect.Affected),
		AlreadyExecuted:      lists.Map(lists.First(effect.Ran, maxAlreadyExecuted), v.ID),
		AlreadyExecutedTotal: len(effect.Ran),
	}
}

// Decided is a Change before its node and source are read back.
type Decided struct {
	memory.Change

	Node   graph.Seq
	Source graph.SourceSeq
}

func (c Decided) Answer(v *View) *memory.Change {
	change := c.Change
	if c.Node != 0 {
		change.Node = v.ShowNode(c.Node)
	}
	if c.Source != 0 {
		change.Source = v.ShowSource(c.Source)
	}
	return &change
}

func LeftAsItWas(s graph.Seq, message string) Decided {
	return Decided{Change: memory.Change{Outcome: memory.Unchanged, Message: message}, Node: s}
}

func (tx *Tx) AppliedTo(old, now graph.Seq) Decided {
	return Decided{
		Change: memory.Change{Outcome: memory.Applied, Reach: tx.ShowReach(tx.EffectOfChanging(old))},
		Node:   now,
	}
}

// WithChange adapts a decision about a Change to change.
func WithChange(decide func(*Tx) (Decided, error)) func(*Tx) (Answer[*memory.Change], error) {
	return func(tx *Tx) (Answer[*memory.Change], error) {
		result, err := decide(tx)
		return result.Answer, err
	}
}
