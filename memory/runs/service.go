// Package runs keeps an agent's books for it.
//
// A host reports what the agent reads, as observations, and asks the guard before each call. This package traces each
// argument of the call to where it was seen, and writes an ordinary action that rests on those records and on all that
// the run was exposed to. From there on, the firewall treats it like any other.
//
// Observations live in Postgres, and enter the graph only when an action rests on them.
package runs

import (
	"strconv"
	"strings"

	"stale/memory"
	"stale/memory/firewall"
	"stale/memory/internal/engine"
	"stale/memory/tools"
)

// Service holds the operations. It is safe for concurrent use.
type Service struct {
	engine   *engine.Engine
	firewall *firewall.Service
	store    Store
	states   *states
}

func New(e *engine.Engine, store Store, f *firewall.Service) *Service {
	return &Service{engine: e, firewall: f, store: store, states: newStates()}
}

// runID returns the id of an agent's run. Two agents may give their runs the same name.
func runID(workspace, agent, name string) string {
	return "run_" + memory.Digest(workspace, agent, name)[:24]
}

// callOf returns the Call of the caller's results for a payload with this digest.
func callOf(caller memory.Caller, payloadKey int64) int64 {
	return memory.Digest64(caller.WorkspaceID, caller.Source, strconv.FormatInt(payloadKey, 10))
}

// UserSource returns the source of what an agent's user says. It is untrusted until an admin trusts it.
func UserSource(agent string) tools.Source {
	name := strings.TrimPrefix(agent, memory.AgentPrefix)
	return tools.NewSource("user", name, memory.SourceText{Name: "The user of " + name, Type: "user"})
}

// unknownSource returns the source of untrusted text that an agent has read, when Stale cannot say whose it was. Every
// agent that has ever had a run has one.
func unknownSource(agent string) tools.Source {
	name := strings.TrimPrefix(agent, memory.AgentPrefix)
	return tools.NewSource("exposed", name, memory.SourceText{Name: "Untrusted text that " + name + " read", Type: "run"})
}
