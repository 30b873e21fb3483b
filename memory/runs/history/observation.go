package history

import (
	"context"
	"slices"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/internal/paging"
	"stale/memory/lists"
	"stale/memory/records"
	"stale/memory/runs"
)

// ObservationQuery names an observation. The page applies to its records.
type ObservationQuery struct {
	memory.Page

	ID string `json:"id"`
}

// Observation is a result or a user's message, with a page of the records that it is cut into.
type Observation struct {
	*Step
	memory.Listing

	Run     string   `json:"run"`
	RunID   string   `json:"run_id"`
	Agent   string   `json:"agent"`
	Records []Record `json:"records"`
	// Grounds holds the first few of its records that became facts, because an action rested on them.
	Grounds      []Ground `json:"grounds"`
	GroundsTotal int      `json:"grounds_total"`
}

// Record holds a row's own fields, without those of the rows around it.
type Record struct {
	Fields []RecordField `json:"fields"`

	number int64
}

type RecordField struct {
	Path     string `json:"path"`
	Text     string `json:"text"`
	SourceID string `json:"source_id"`
	// Source is for pages.
	Source *memory.Source `json:"-"`
}

// Ground is a record's fact, with the first few actions that rest on it.
type Ground struct {
	Fact         *memory.Node   `json:"fact"`
	Actions      []*memory.Node `json:"actions"`
	ActionsTotal int            `json:"actions_total"`
}

// Observation returns one observation.
func (s *Service) Observation(ctx context.Context, caller memory.Caller, in ObservationQuery) (*Observation, error) {
	if err := memory.Authorize(caller, readers, in); err != nil {
		return nil, err
	}
	window, err := paging.WindowOf(in.Page)
	if err != nil {
		return nil, err
	}
	step, err := FindObservation(ctx, s.store, caller.WorkspaceID, in.ID)
	if err != nil {
		return nil, err
	}
	run, err := s.store.Run(ctx, caller.WorkspaceID, step.RunID)
	if err != nil {
		return nil, err
	}
	all, err := recordsOf(step)
	if err != nil {
		return nil, err
	}
	page, listing := paging.Cut(window, all, func(record Record) int64 { return record.number })
	return engine.Read(ctx, s.engine, withoutHead(caller), func(v *engine.View) (*Observation, error) {
		showSources(v, page)
		facts := runs.RecordFacts(v, step.ID)
		return &Observation{
			Step:         showStep(v, step),
			Listing:      listing,
			Run:          run.Name,
			RunID:        run.ID,
			Agent:        run.Agent,
			Records:      page,
			Grounds:      lists.MapWith(v, lists.First(facts, memory.DefaultLimit), showGround),
			GroundsTotal: len(facts),
		}, nil
	})
}

// StepFinder is the part of Store that FindObservation needs.
type StepFinder interface {
	Step(ctx context.Context, workspace, id string) (runs.Step, error)
}

// FindObservation returns the step that an observation's id names, or a refusal.
func FindObservation(ctx context.Context, store StepFinder, workspace, id string) (runs.Step, error) {
	step, err := store.Step(ctx, workspace, id)
	if err == nil && !step.IsObservation() {
		err = memory.FieldErrorf(memory.NotFound, "id",
			"There is no observation %.80q in this workspace. Read its run to find its id.", id)
	}
	return step, err
}

// recordsOf leaves out the rows that are only a line of a longer text, which is there whole.
func recordsOf(step runs.Step) (all []Record, err error) {
	if step.Result == nil {
		return nil, nil
	}
	result, err := records.Read(step.Result, step.Reading.Shape, nil)
	if err != nil {
		return nil, err
	}
	for i, row := range result.Rows {
		if len(row.Fields) == 0 || row.IsLine() {
			continue
		}
		fields := lists.Map(row.Fields, func(field records.Field) RecordField {
			return RecordField{Path: field.Path, Text: field.Text, SourceID: step.Reading.SourceOf(field.Author)}
		})
		all = append(all, Record{Fields: fields, number: int64(i + 1)})
	}
	return all, nil
}

func showSources(v *engine.View, page []Record) {
	shown := map[string]*memory.Source{}
	for _, record := range page {
		for i, field := range record.Fields {
			if shown[field.SourceID] == nil {
				shown[field.SourceID] = v.ShowSource(v.FindSource(field.SourceID))
			}
			record.Fields[i].Source = shown[field.SourceID]
		}
	}
}

func showGround(v *engine.View, fact graph.Seq) Ground {
	actions := v.ShowSample(slices.Sorted(v.Children(fact)))
	return Ground{Fact: v.ShowNode(fact), Actions: actions.First, ActionsTotal: actions.Total}
}
