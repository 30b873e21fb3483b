package firewall

import (
	"context"
	"fmt"
	"strings"
	"time"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
)

// The subject of these is an agent's source id, or nothing for the workspace.
const (
	VerbWorkspacePaused  memory.Verb = "workspace.paused"
	VerbWorkspaceResumed memory.Verb = "workspace.resumed"
	VerbAgentPaused      memory.Verb = "agent.paused"
	VerbAgentResumed     memory.Verb = "agent.resumed"
)

type PauseRequest struct {
	Agent  string `json:"agent,omitzero"  jsonschema:"One agent's source id, such as agent:support. With none, it is the whole workspace."`
	Reason string `json:"reason,omitzero" jsonschema:"Why."`
}

// PauseList holds the pauses in force, with the workspace's first.
type PauseList struct {
	Pauses []*memory.Pause `json:"pauses"`
}

func showPauses(v *engine.View) *PauseList { return &PauseList{v.ShowPauses()} }

func (s *Service) Pauses(ctx context.Context, caller memory.Caller, _ struct{}) (*PauseList, error) {
	return engine.Query(ctx, s.engine, caller, nil, func(v *engine.View) (*PauseList, error) { return showPauses(v), nil })
}

// Pause blocks every action of one agent or of the workspace, approved or not. Any signed-in member may call it, and
// so may the command line. Pausing what is paused changes nothing.
func (s *Service) Pause(ctx context.Context, caller memory.Caller, in PauseRequest) (*PauseList, error) {
	who := memory.Pausers
	if caller.Actor == memory.Operator() {
		who = memory.Members
	}
	return s.setPause(ctx, caller, who, graph.Paused, in)
}

// restoredReason is what every page of a restored workspace says until an admin resumes it.
const restoredReason = "Restored from a backup of %s. Before resuming, compare with your own systems: " +
	"reject each action that has run since, or it can run again. " +
	"Repeat every later quarantine, change of a fact, revoked key, removed person and erasure."

// PauseRestored pauses a workspace that has come back from a backup, in the operator's name. Its reason replaces that
// of a pause in force, which would not say what to compare.
func (s *Service) PauseRestored(ctx context.Context, workspace string, backedUpAt time.Time) error {
	operator := memory.Caller{Actor: memory.Operator(), WorkspaceID: workspace}
	return engine.Commit(ctx, s.engine, operator, func(tx *engine.Tx) error {
		when := backedUpAt.In(tx.Settings.Zone()).Format("2 Jan 2006, 15:04 MST")
		tx.AddMark(graph.Mark{Kind: graph.Paused})
		tx.Record(VerbWorkspacePaused, "", 1, fmt.Sprintf(restoredReason, when))
		return nil
	})
}

// Resume ends one pause. Resuming the workspace leaves each agent's own pause in force. Only an admin may call it.
func (s *Service) Resume(ctx context.Context, caller memory.Caller, in PauseRequest) (*PauseList, error) {
	return s.setPause(ctx, caller, memory.Resumers, graph.Resumed, in)
}

func (s *Service) setPause(
	ctx context.Context, caller memory.Caller, who memory.Permission, kind graph.MarkKind, in PauseRequest,
) (*PauseList, error) {
	op := engine.Op{Who: who, Input: in, Urgent: true}
	return engine.Write(ctx, s.engine, caller, op, func(tx *engine.Tx) (engine.Answer[*PauseList], error) {
		agent, err := agentToPause(tx.View, in.Agent)
		if err != nil {
			return nil, err
		}
		if isPaused := tx.Pause(agent).Seq != 0; isPaused != (kind == graph.Paused) {
			tx.AddMark(graph.Mark{Kind: kind, StandingFields: graph.StandingFields{Agent: agent}})
			tx.Record(pauseVerb(kind, agent), tx.SourceID(agent), 1, in.Reason)
		}
		return showPauses, nil
	})
}

// agentToPause finds an agent by its source id or its name. It returns zero for no name, which is the workspace.
func agentToPause(v *engine.View, name string) (graph.SourceSeq, error) {
	if name == "" {
		return 0, nil
	}
	if agent := v.FindSource(memory.AgentPrefix + strings.TrimPrefix(name, memory.AgentPrefix)); agent != 0 {
		return agent, nil
	}
	return 0, memory.FieldErrorf(memory.NotFound, "agent",
		"%.80q is not an agent of this workspace. Give its source id, such as agent:support.", name)
}

func pauseVerb(kind graph.MarkKind, agent graph.SourceSeq) memory.Verb {
	switch {
	case kind == graph.Paused && agent == 0:
		return VerbWorkspacePaused
	case kind == graph.Paused:
		return VerbAgentPaused
	case agent == 0:
		return VerbWorkspaceResumed
	default:
		return VerbAgentResumed
	}
}
