package engine

import (
	"stale/memory"
	"stale/memory/graph"
	"stale/memory/lists"
)

const maxAlreadyExecuted = 50

// ShowReach sums up what a change reaches.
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

// Answer completes the Change with its node and source as they are after the write.
func (d Decided) Answer(v *View) *memory.Change {
	change := d.Change
	if d.Node != 0 {
		change.Node = v.ShowNode(d.Node)
	}
	if d.Source != 0 {
		change.Source = v.ShowSource(d.Source)
	}
	return &change
}

// LeftAsItWas is the result of a write that changed nothing about a node.
func LeftAsItWas(s graph.Seq, message string) Decided {
	return Decided{Change: memory.Change{Outcome: memory.Unchanged, Message: message}, Node: s}
}

// AppliedTo is the result of a write that replaced or retracted old, and left the node at the version now.
func (tx *Tx) AppliedTo(old, now graph.Seq) Decided {
	return Decided{
		Change: memory.Change{Outcome: memory.Applied, Reach: tx.ShowReach(tx.EffectOfChanging(old))},
		Node:   now,
	}
}

// WithChange adapts a function that decides on a Change, so that it can be passed to Write.
func WithChange(decide func(*Tx) (Decided, error)) func(*Tx) (Answer[*memory.Change], error) {
	return func(tx *Tx) (Answer[*memory.Change], error) {
		result, err := decide(tx)
		return result.Answer, err
	}
}
