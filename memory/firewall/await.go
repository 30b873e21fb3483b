package firewall

import (
	"context"
	"time"

	"stale/memory"
)

// MaxWait, in seconds, stays under the minute after which hosts and proxies give up on a call.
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
	patience, cancel := s.engine.Patience(time.Duration(in.Wait) * time.Second)
	defer cancel()
	for {
		verdict, err := s.Check(ctx, caller, in.NodeQuery)
		if err != nil || !verdict.State.Stopped() || patience.Err() != nil {
			return verdict, err
		}
		ctx, caller, err = s.engine.AwaitChange(ctx, patience, caller, verdict.Revision)
		if err != nil {
			return nil, err
		}
	}
}
