package history

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/internal/paging"
	"stale/memory/lists"
	"stale/memory/runs"
)

type RunQuery struct {
	memory.Page

	Run   string `json:"run"            jsonschema:"The host's name for the run, or its id."`
	Agent string `json:"agent,omitzero" jsonschema:"Whose run it is, if several agents have one of that name."`
}

// Run is a run with a page of its steps, oldest first.
type Run struct {
	RunSummary
	memory.Listing

	// Parents holds the ids of the runs whose exposure it inherits.
	Parents []string `json:"parents,omitempty"`
	// InheritsSince is set if it inherits the exposure of all its agent's runs since then.
	InheritsSince time.Time `json:"inherits_since,omitzero"`
	// Inherited holds the untrusted sources that it is exposed to, though none of its steps has their words.
	Inherited SourceSample `json:"inherited"`
	Steps     []*Step      `json:"steps"`
}

// SourceSample holds the first few of Total sources.
type SourceSample struct {
	First []*memory.Source `json:"first"`
	Total int              `json:"total"`
}

func sampleOf(v *engine.View, ids []string) SourceSample {
	const most = 10
	first := lists.Map(lists.First(ids, most), v.FindSource)
	return SourceSample{First: lists.Map(first, v.ShowSource), Total: len(ids)}
}

// Step is one thing that happened in a run: an observation, an action, or the guard's request to read again.
type Step struct {
	Number int           `json:"number"`
	ID     string        `json:"id"`
	Kind   runs.StepKind `json:"kind"`
	At     time.Time     `json:"at"`
	Tool   string        `json:"tool,omitzero"`

	// Input and Result are left out once the observation has expired or been erased. A user's message is a Result too.
	Input   jsontext.Value `json:"input,omitzero"`
	Result  jsontext.Value `json:"result,omitzero"`
	Digest  string         `json:"digest,omitzero"`
	Expired bool           `json:"expired,omitzero"`
	Erased  bool           `json:"erased,omitzero"`
	Failed  bool           `json:"failed,omitzero"`
	// Reread says that the guard asked for this result.
	Reread bool `json:"reread,omitzero"`
	// Removed counts the records of quarantined speakers that were taken out of the result.
	Removed int `json:"removed,omitzero"`

	// Sources holds all whose words it has, the untrusted first. Exposes holds the untrusted that were new to the run.
	Sources SourceSample `json:"sources"`
	Exposes SourceSample `json:"exposes"`

	// ActionID names the action that the step wrote, or whose outcome it is. Action is the version that it wrote.
	ActionID string       `json:"action_id,omitzero"`
	Action   *memory.Node `json:"action,omitzero"`
	// Shown holds the refs of the nodes that an answer from memory showed the run for the first time.
	Shown []string `json:"shown,omitempty"`
}

func showStep(v *engine.View, stored runs.Step) *Step {
	doubted := untrusted(v, stored.Sources)
	step := &Step{
		Number:   stored.Number,
		ID:       stored.ID,
		Kind:     stored.Kind,
		At:       stored.At,
		Tool:     stored.Tool,
		Input:    stored.Input,
		Result:   stored.Result,
		Digest:   stored.Digest,
		Expired:  stored.IsObservation() && stored.Result == nil && !stored.Erased,
		Erased:   stored.Erased,
		Failed:   stored.Failed,
		Reread:   stored.Reread,
		Removed:  stored.Removed,
		Sources:  sampleOf(v, slices.Concat(doubted, lists.Without(stored.Sources, doubted))),
		Exposes:  sampleOf(v, untrusted(v, stored.Exposes)),
		ActionID: stored.Action,
		Shown:    lists.Map(stored.Versions, v.Ref),
	}
	if stored.Kind == runs.StepAction {
		version := versionAt(v, v.Find(stored.Action, 0), stored.At)
		step.Action = v.WithVerdict(version, v.ShowNode(version))
	}
	return step
}

// versionAt returns the version of an action that was its newest at a time.
func versionAt(v *engine.View, action graph.Seq, at time.Time) graph.Seq {
	for v.Version(action).At > at.UnixMicro() && v.Traced(v.Version(action).Supersedes) {
		action = v.Version(action).Supersedes
	}
	return action
}

// Get returns a run's observations and actions, in order.
func (s *Service) Get(ctx context.Context, caller memory.Caller, in RunQuery) (*Run, error) {
	if err := memory.Authorize(caller, readers, in); err != nil {
		return nil, err
	}
	window, err := paging.WindowOf(in.Page)
	if err != nil {
		return nil, err
	}
	run, err := s.find(ctx, caller, in)
	if err != nil {
		return nil, err
	}
	steps, listing, err := s.stepsIn(ctx, run, window)
	if err != nil {
		return nil, err
	}
	exposures, err := s.exposuresOf(ctx, caller, run)
	if err != nil {
		return nil, err
	}
	return engine.Read(ctx, s.engine, withoutHead(caller), func(v *engine.View) (*Run, error) {
		return &Run{
			RunSummary:    summarize(v, exposures[0]),
			Listing:       listing,
			Parents:       run.Parents,
			InheritsSince: run.InheritsSince,
			Inherited:     sampleOf(v, untrusted(v, exposures[0].inherited)),
			Steps:         lists.MapWith(v, steps, showStep),
		}, nil
	})
}

// ChangeToken returns a number that changes whenever a run's page could, since a step is no entry in the ledger.
func (s *Service) ChangeToken(ctx context.Context, caller memory.Caller, in RunQuery) (int64, error) {
	if err := memory.Authorize(caller, readers, in); err != nil {
		return 0, err
	}
	revision, err := s.engine.Revision(ctx, caller)
	if err != nil {
		return 0, err
	}
	run, err := s.find(ctx, caller, in)
	return memory.ChangeToken(revision, run.LastStep), err
}

// find looks for an id first, so that no host can hide a run by giving another its id for a name.
func (s *Service) find(ctx context.Context, caller memory.Caller, in RunQuery) (runs.Stored, error) {
	run, err := s.store.Run(ctx, caller.WorkspaceID, in.Run)
	if err != nil || run.ID != "" {
		return run, err
	}
	named, err := s.store.RunsNamed(ctx, caller.WorkspaceID, in.Run)
	if err != nil {
		return run, err
	}
	if in.Agent != "" {
		named = slices.DeleteFunc(named, func(run runs.Stored) bool { return run.Agent != agentID(in.Agent) })
	}
	switch len(named) {
	case 0:
		return run, memory.FieldErrorf(memory.NotFound, "run",
			"There is no run %.80q here. List the runs to find its name and its agent.", in.Run)
	case 1:
		return named[0], nil
	default:
		agents := lists.Map(named, func(run runs.Stored) string { return run.Agent })
		return run, memory.FieldErrorf(memory.Invalid, "agent",
			"Several agents have a run %.80q. Give agent as one of: %.400s.", in.Run, strings.Join(agents, ", "))
	}
}

// maxPageBytes ends a page of steps early, since each may hold a megabyte.
const maxPageBytes = 4 * runs.MaxResult

func (s *Service) stepsIn(
	ctx context.Context, run runs.Stored, window paging.Window,
) ([]runs.Step, memory.Listing, error) {
	listing := memory.Listing{Total: run.Steps}
	last := int(min(window.After, int64(run.Steps)))
	sizes, err := s.store.StepSizes(ctx, run.ID, last, min(window.Limit, run.Steps-last))
	if err != nil {
		return nil, listing, err
	}
	var numbers []int
	for bytes := 0; len(numbers) < len(sizes) && bytes < maxPageBytes; {
		bytes += sizes[len(numbers)]
		last++
		numbers = append(numbers, last)
	}
	if last < run.Steps {
		listing.NextCursor = paging.Cursor(int64(last))
	}
	steps, err := s.store.WholeRunSteps(ctx, run.ID, numbers)
	return steps, listing, err
}
