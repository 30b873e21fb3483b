package telemetry

import (
	"context"
	"slices"

	"stale/handlers/api"
	"stale/memory"
	"stale/memory/graph"
)

// gates are the operations that answer whether an action may run.
var gates = []string{"check_action", "execute_action", "guard"}

// CountVerdicts wraps the firewall's operations, so that REST and MCP are counted alike.
func (m *Metrics) CountVerdicts(operations []api.Operation) {
	for i, op := range operations {
		if slices.Contains(gates, op.Name) {
			operations[i].Call = m.counting(op)
		}
	}
}

func (m *Metrics) counting(op api.Operation) func(context.Context, memory.Caller, func(any) error) (any, error) {
	allowed := m.verdicts.WithLabelValues(op.Name, "allowed")
	blocked := m.verdicts.WithLabelValues(op.Name, "blocked")
	failed := m.verdicts.WithLabelValues(op.Name, "error")
	block := func(reason graph.Reason) {
		blocked.Inc()
		m.blocks.WithLabelValues(string(reason)).Inc()
	}
	return func(ctx context.Context, caller memory.Caller, decode func(any) error) (any, error) {
		answer, err := op.Call(ctx, caller, decode)
		if err == nil {
			switch verdict, _ := answer.(*memory.Verdict); {
			case verdict == nil || verdict.Allowed:
				allowed.Inc()
			case verdict.WasAllowed == nil:
				block(nearestReason(memory.Details{Blockers: verdict.Blockers}))
			}
			return answer, nil
		}
		switch refusal := memory.AsError(err); {
		case refusal.Code == memory.Unavailable && ctx.Err() == nil:
			failed.Inc()
		case refusal.Code == memory.Forbidden, refusal.Code == memory.Conflict:
			block(nearestReason(refusal.Details))
		}
		return answer, err
	}
}

// nearestReason labels a verdict by its nearest blocker. It is "other" for a refusal that no blocker caused, such as
// a call that nobody proposed.
func nearestReason(details memory.Details) graph.Reason {
	switch {
	case len(details.Blockers) > 0:
		return details.Blockers[0].Reason
	case len(details.Reasons) > 0:
		return details.Reasons[0]
	default:
		return "other"
	}
}
