package history

import (
	"context"
	"slices"
	"strings"
	"time"

	"stale/memory"
	"stale/memory/internal/engine"
	"stale/memory/internal/paging"
	"stale/memory/lists"
	"stale/memory/runs"
)

// RunSummary is a run, without anything that was said in it.
type RunSummary struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Agent is the id of the agent's source.
	Agent     string    `json:"agent"`
	StartedAt time.Time `json:"started_at"`
	ActiveAt  time.Time `json:"active_at"`
	// Exposed says that something which the run has read or inherited is untrusted now.
	Exposed bool `json:"exposed"`
	// ExposedAt is the number of its first step with such text. It is zero if all its exposure is inherited.
	ExposedAt int `json:"exposed_at,omitzero"`
	StepCount int `json:"step_count"`
}

func summaryOf(run runs.Stored) RunSummary {
	return RunSummary{
		ID: run.ID, Name: run.Name, Agent: run.Agent, StartedAt: run.StartedAt, ActiveAt: run.ActiveAt,
		StepCount: run.Steps,
	}
}

// exposure is all the sources that a run has read from.
type exposure struct {
	run runs.Stored
	// steps holds those that brought it a new source, and inherited the sources that none of its steps has.
	steps     []runs.Step
	inherited []string
}

func (s *Service) exposuresOf(ctx context.Context, caller memory.Caller, all ...runs.Stored) ([]exposure, error) {
	steps, err := s.store.ExposingSteps(ctx, lists.Map(all, func(run runs.Stored) string { return run.ID }))
	if err != nil {
		return nil, err
	}
	exposures := make([]exposure, len(all))
	for i, run := range all {
		inherited, err := s.runs.InheritedSources(ctx, caller, run)
		if err != nil {
			return nil, err
		}
		own := slices.Concat(lists.Map(steps[run.ID], func(step runs.Step) []string { return step.Exposes })...)
		exposures[i] = exposure{run: run, steps: steps[run.ID], inherited: lists.Without(inherited, own)}
	}
	return exposures, nil
}

func summarize(v *engine.View, e exposure) RunSummary {
	summary := summaryOf(e.run)
	first, _ := lists.Find(e.steps, func(step runs.Step) bool { return len(untrusted(v, step.Exposes)) > 0 })
	summary.ExposedAt = first.Number
	summary.Exposed = first.Number != 0 || len(untrusted(v, e.inherited)) > 0
	return summary
}

func untrusted(v *engine.View, sources []string) []string {
	return slices.DeleteFunc(slices.Clone(sources), func(id string) bool { return v.Trusted(v.FindSource(id)) })
}

type ListQuery struct {
	memory.Page

	Agent string `json:"agent,omitzero" jsonschema:"Only the runs of this agent, such as agent:support."`
}

type RunList struct {
	memory.Listing

	Runs []RunSummary `json:"runs"`
}

// agentID takes an agent's name as well as its source's id.
func agentID(agent string) string {
	if agent == "" {
		return ""
	}
	return memory.AgentPrefix + strings.TrimPrefix(agent, memory.AgentPrefix)
}

// List returns runs, newest first.
func (s *Service) List(ctx context.Context, caller memory.Caller, in ListQuery) (*RunList, error) {
	if err := memory.MayRead(caller, in); err != nil {
		return nil, err
	}
	window, err := paging.WindowOf(memory.Page{Limit: in.Limit})
	if err != nil {
		return nil, err
	}
	last, err := s.runAtCursor(ctx, caller, in.Cursor)
	if err != nil {
		return nil, err
	}
	page, err := s.store.NewestRuns(ctx, caller.WorkspaceID, agentID(in.Agent), last, window.Limit+1)
	if err != nil {
		return nil, err
	}
	total, err := s.store.CountRuns(ctx, caller.WorkspaceID, agentID(in.Agent), paging.CountFloor+1)
	if err != nil {
		return nil, err
	}
	listing := memory.Listing{Total: min(total, paging.CountFloor), TotalIsFloor: total > paging.CountFloor}
	if len(page) > window.Limit {
		page = page[:window.Limit]
		listing.NextCursor = page[window.Limit-1].ID
	}
	exposures, err := s.exposuresOf(ctx, caller, page...)
	if err != nil {
		return nil, err
	}
	return engine.Read(ctx, s.engine, withoutHead(caller), func(v *engine.View) (*RunList, error) {
		return &RunList{Listing: listing, Runs: lists.MapWith(v, exposures, summarize)}, nil
	})
}

// withoutHead has a read ask for the ledger's head again. A step may be newer than the request, and name a source or
// an action that is newer too.
func withoutHead(caller memory.Caller) memory.Caller {
	caller.Head = nil
	return caller
}

func (s *Service) runAtCursor(ctx context.Context, caller memory.Caller, cursor string) (runs.Stored, error) {
	if cursor == "" {
		return runs.Stored{}, nil
	}
	run, err := s.store.Run(ctx, caller.WorkspaceID, cursor)
	if err == nil && run.ID == "" {
		err = paging.BadCursor()
	}
	return run, err
}
