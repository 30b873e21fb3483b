package memory

import (
	"stale/memory/graph"
	"stale/memory/lists"
)

type Outcome string

const (
	Applied   Outcome = "applied"
	Queued    Outcome = "queued"
	Rejected  Outcome = "rejected"
	Unchanged Outcome = "unchanged"
)

// Change says what became of a request to change a node or a source, and what it reaches.
type Change struct {
	Reach

	Outcome Outcome `json:"outcome"`
	// Node is the new version, or the one that was retracted, endorsed or left as it was.
	Node     *Node    `json:"node"`
	Source   *Source  `json:"source,omitzero"`
	ReviewID string   `json:"review_id"`
	Reasons  []Reason `json:"reasons,omitempty"`
	// Revision is that of a decision on a review item, by which it can be undone.
	Revision int64 `json:"revision,omitzero"`
	// Message says why nothing was applied, and what to do next.
	Message string `json:"message,omitzero"`
}

// Reach counts what a change touches, or would if it were approved.
type Reach struct {
	// Affected counts current nodes, apart from actions that have run.
	Affected int `json:"affected"`
	// AlreadyExecuted holds the ids of the nearest actions that ran on what is changing.
	AlreadyExecuted      []string `json:"already_executed"`
	AlreadyExecutedTotal int      `json:"already_executed_total"`
}

const maxAlreadyExecuted = 50

func (r *reading) reach(effect graph.Effect) Reach {
	return Reach{
		Affected:             len(effect.Affected),
		AlreadyExecuted:      lists.Map(effect.Ran[:min(len(effect.Ran), maxAlreadyExecuted)], r.ID),
		AlreadyExecutedTotal: len(effect.Ran),
	}
}

// decided is a Change before its node and source are read back.
type decided struct {
	Change

	node   graph.Seq
	source graph.SourceSeq
}

func (c decided) answer(r *reading) *Change {
	change := c.Change
	if c.node != 0 {
		change.Node = r.node(c.node)
	}
	if c.source != 0 {
		change.Source = r.source(c.source)
	}
	return &change
}

func unchangedNode(s graph.Seq, message string) decided {
	return decided{Change: Change{Outcome: Unchanged, Message: message}, node: s}
}

func (d *draft) appliedTo(old, now graph.Seq) decided {
	return decided{Change: Change{Outcome: Applied, Reach: d.reach(d.EffectOfChanging(old))}, node: now}
}

// changing adapts a decision about a Change to change.
func changing(decide func(*draft) (decided, error)) func(*draft) (answer[*Change], error) {
	return func(d *draft) (answer[*Change], error) {
		result, err := decide(d)
		return result.answer, err
	}
}
