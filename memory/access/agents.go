package access

import (
	"context"

	"stale/memory"
	"stale/memory/lists"
)

// Source is the id by which memory knows the agent.
func (a Agent) Source() string { return memory.AgentPrefix + a.Name }

func (a Agent) callerBeside(other memory.Caller, role memory.Role) memory.Caller {
	return memory.Caller{Actor: memory.Agent(a.Name, role, a.Vouches), WorkspaceID: other.WorkspaceID, Slug: other.Slug}
}

func (a Agent) introduction() string {
	if a.Vouches {
		return "This is a new agent, which may vouch."
	}
	return "This is a new agent, which may not vouch."
}

// Agents lists a workspace's agents. Every person in the workspace may call it.
func (s *Service) Agents(ctx context.Context, caller memory.Caller) ([]Agent, error) {
	if err := requirePerson(caller); err != nil {
		return nil, err
	}
	return s.store.Agents(ctx, caller.WorkspaceID)
}

func (s *Service) Agent(ctx context.Context, caller memory.Caller, name string) (Agent, error) {
	agents, err := s.Agents(ctx, caller)
	agent, known := lists.Find(agents, func(a Agent) bool { return a.Name == name })
	if err == nil && !known {
		err = memory.Errorf(memory.NotFound, "This workspace has no agent called %.80q. Settings lists its agents.", name)
	}
	return agent, err
}

// EnrolAgent adds an agent without a key, unless it exists, and returns it as a member.
func (s *Service) EnrolAgent(
	ctx context.Context, caller memory.Caller, name string, vouch bool,
) (memory.Caller, error) {
	enrolled := Agent{Name: name, Vouches: vouch}.callerBeside(caller, memory.Member)
	err := s.Manage(ctx, caller, func(ctx context.Context) (memory.LoggedChange, error) {
		agent, isNew, err := s.ensureAgent(ctx, caller.WorkspaceID, name, &vouch, &vouch)
		if err == nil && !isNew {
			err = ErrUnchanged
		}
		return memory.LoggedChange{
			Verb:     VerbAgentAdded,
			Subject:  agent.Source(),
			Note:     agent.introduction(),
			NewAgent: &enrolled.Actor,
		}, err
	})
	if err != nil {
		return memory.Caller{}, err
	}
	return enrolled, nil
}

// ensureAgent adds an agent unless it exists. It never changes whether an agent vouches, since all that the agent has
// written was judged by that setting.
func (s *Service) ensureAgent(
	ctx context.Context, workspace, name string, vouchIfKnown, vouchIfNew *bool,
) (agent Agent, isNew bool, err error) {
	agents, err := s.store.Agents(ctx, workspace)
	if err != nil {
		return agent, false, err
	}
	agent, known := lists.Find(agents, func(a Agent) bool { return a.Name == name })
	switch {
	case !known && vouchIfNew == nil:
		unchosen := memory.FieldErrorf(memory.Invalid, "vouch", "This is a new agent, so choose whether it may vouch.")
		return agent, false, memory.Join(checkAgentName(name), unchosen)
	case !known:
		if err := checkAgentName(name); err != nil {
			return agent, false, err
		}
		agent = Agent{Name: name, Vouches: *vouchIfNew}
		return agent, true, s.store.AddAgent(ctx, workspace, agent)
	case vouchIfKnown == nil || *vouchIfKnown == agent.Vouches:
		return agent, false, nil
	case agent.Vouches:
		return agent, false, memory.FieldErrorf(
			memory.Conflict,
			"vouch",
			"The agent %s already vouches, and so would any key of its. Use a new name for an agent that does not, or quarantine this one.",
			name,
		)
	default:
		return agent, false, memory.FieldErrorf(
			memory.Conflict,
			"vouch",
			"The agent %s does not vouch, and a new key cannot change that. Use a new name for an agent that does, or have a reviewer trust this one's sources.",
			name,
		)
	}
}
