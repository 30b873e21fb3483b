package runs

import (
	"context"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
)

type UserTrust struct {
	Agent string       `json:"agent" jsonschema:"The agent's source id, such as agent:coder."`
	Trust memory.Trust `json:"trust" jsonschema:"Whether what its user types is trusted. Untrusted by default."`
}

// SetUserTrust says whether an agent's user is trusted, and returns that user's source.
func (s *Service) SetUserTrust(ctx context.Context, caller memory.Caller, in UserTrust) (*memory.Source, error) {
	op := engine.Op{Who: memory.Admins("trust an agent's user"), Input: in}
	// The command line manages keys, and sets this as it makes one.
	if caller.Actor == memory.Operator() {
		op.Who = memory.Members
	}
	return engine.Write(ctx, s.engine, caller, op, func(tx *engine.Tx) (engine.Answer[*memory.Source], error) {
		if !memory.IsAgentID(in.Agent) || tx.FindSource(in.Agent) == 0 {
			return nil, memory.FieldErrorf(memory.NotFound, "agent",
				"%.80q is not an agent of this workspace. Give its source id, such as agent:support.", in.Agent)
		}
		user := UserSource(in.Agent)
		known := tx.FindSource(user.ID)
		source := user.Add(tx)
		wasTrusted := known != 0 && tx.TrustedWhenRestored(known)
		switch {
		case in.Trust == memory.Trusted && !wasTrusted:
			tx.AddMark(graph.Mark{Kind: graph.Trusted, Source: source})
			tx.Record(memory.VerbTrusted, user.ID, 1, "")
		case in.Trust == memory.Untrusted && wasTrusted:
			tx.AddMark(graph.Mark{Kind: graph.Distrusted, Source: source})
			tx.Record(memory.VerbDistrusted, user.ID, 1, "")
		case known == 0:
			tx.Record(memory.VerbRegistered, user.ID, 1, "")
		}
		return func(v *engine.View) *memory.Source { return v.ShowSource(source) }, nil
	})
}

// TrustsUser reports whether an admin trusts an agent's user, whatever quarantine there is.
func (s *Service) TrustsUser(ctx context.Context, caller memory.Caller, agent string) (bool, error) {
	return engine.Query(ctx, s.engine, caller, nil, func(v *engine.View) (bool, error) {
		user := v.FindSource(UserSource(agent).ID)
		return user != 0 && v.TrustedWhenRestored(user), nil
	})
}
