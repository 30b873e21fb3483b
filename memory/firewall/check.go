package firewall

import (
	"context"
	"time"

	"stale/memory"
	"stale/memory/internal/engine"
)

// Check returns an action's verdict.
func (s *Service) Check(ctx context.Context, caller memory.Caller, in memory.NodeQuery) (*memory.Verdict, error) {
	caller.Urgent = true
	return engine.QueryAsOf(ctx, s.engine, caller, in, in.AsOf, func(v *engine.View) (*memory.Verdict, error) {
		action, err := v.ActionNamed(in.ID)
		if err != nil {
			return nil, err
		}
		return v.ShowVerdict(action), nil
	})
}

// MaxWait is the longest wait, in seconds. Hosts and proxies give up on a call after a minute.
const MaxWait = 50

type CheckQuery struct {
	memory.NodeQuery

	Wait int `json:"wait,omitzero" jsonschema:"If it is blocked, wait up to this many seconds (50 at most), and answer as soon as it is let through or rejected."`
}

// Await is Check, but waits a while for a blocked action to be decided.
func (s *Service) Await(ctx context.Context, caller memory.Caller, in CheckQuery) (*memory.Verdict, error) {
	switch {
	case in.Wait < 0 || in.Wait > MaxWait:
		return nil, memory.FieldErrorf(
			memory.Invalid, "wait", "wait cannot be %d. Give 0 to %d seconds, and ask again if it is still blocked.",
			in.Wait, MaxWait,
		)
	case in.Wait > 0 && in.AsOf != "":
		return nil, memory.FieldErrorf(memory.Invalid, "wait", "The past does not change. Give wait or as_of, not both.")
	case in.Wait == 0:
		return s.Check(ctx, caller, in.NodeQuery)
	}
	waitCtx, cancel := s.engine.Patience(time.Duration(in.Wait) * time.Second)
	defer cancel()
	for {
		verdict, err := s.Check(ctx, caller, in.NodeQuery)
		if err != nil || !verdict.State.Stopped() || waitCtx.Err() != nil {
			return verdict, err
		}
		ctx, caller, err = s.engine.AwaitChange(ctx, waitCtx, caller, verdict.Revision)
		if err != nil {
			return nil, err
		}
	}
}
