package repair

import (
	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
)

// PredictedVerdicts says what would become of the actions that some work reaches.
type PredictedVerdicts struct {
	// First holds a few of them, led by those that would be allowed.
	First        []PredictedVerdict
	Freed, Total int
}

type PredictedVerdict struct {
	Action *memory.Node
	// Remains is a reason for which it would still be blocked, and empty if it would be allowed.
	Remains graph.Reason
}

func showPredicted(v *engine.View, all []graph.PredictedVerdict) PredictedVerdicts {
	predicted := PredictedVerdicts{Total: len(all)}
	for i, p := range all {
		if p.Remains == "" {
			predicted.Freed++
		}
		if i < maxPredicted {
			predicted.First = append(predicted.First, PredictedVerdict{v.ShowNode(p.Action), p.Remains})
		}
	}
	return predicted
}
