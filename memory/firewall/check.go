package firewall

import (
	"context"

	"stale/memory"
	"stale/memory/internal/engine"
)

// Check returns an action's verdict.
func (s *Service) Check(ctx context.Context, caller memory.Caller, in memory.NodeQuery) (*memory.Verdict, error) {
	return engine.QueryAsOf(ctx, s.engine, caller, in, in.AsOf, func(v *engine.View) (*memory.Verdict, error) {
		action, err := v.ActionNamed(in.ID)
		if err != nil {
			return nil, err
		}
		return v.ShowVerdict(action), nil
	})
}
