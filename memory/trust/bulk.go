package trust

import (
	"context"
	"slices"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/internal/forecasts"
	"stale/memory/lists"
)

// Step is a change to the trust or quarantine of sources.
type Step string

const (
	StepTrust      Step = "trust"
	StepDistrust   Step = "distrust"
	StepQuarantine Step = "quarantine"
	StepRestore    Step = "restore"
)

func (Step) Values() []string {
	return lists.Strings(StepTrust, StepDistrust, StepQuarantine, StepRestore)
}

var stepMarks = map[Step]graph.MarkKind{
	StepTrust:      graph.Trusted,
	StepDistrust:   graph.Distrusted,
	StepQuarantine: graph.Quarantined,
	StepRestore:    graph.Restored,
}

// Selection selects sources for one change: those named, or with All, those that match the search.
type Selection struct {
	Step  Step     `json:"grade"`
	IDs   []string `json:"ids,omitzero" max:"10000"`
	All   bool     `json:"all,omitzero"`
	Query string   `json:"query,omitzero"`
	State State    `json:"standing,omitzero"`
	// Whole widens the quarantine of one source to a group that it is in.
	Whole Group `json:"whole,omitzero"`
}

// BulkPreview is what a change to sources would do.
type BulkPreview struct {
	// Sources holds the first of the Count that would change. AlreadySo counts the others that were selected.
	Sources   []*memory.Source
	Count     int
	AlreadySo int
	Forecast  *memory.Forecast
	Basis     string
	// Group is set when the change would newly cover one.
	Group *GroupView
}

// PreviewMany says what ChangeMany would do with the selection.
func (s *Service) PreviewMany(ctx context.Context, caller memory.Caller, in Selection) (*BulkPreview, error) {
	if err := memory.Authorize(caller, memory.Viewers, in); err != nil {
		return nil, err
	}
	named, err := s.engine.SourcesNamed(ctx, caller, in.Query)
	if err != nil {
		return nil, err
	}
	return engine.Read(ctx, s.engine, caller, func(v *engine.View) (*BulkPreview, error) {
		selected, changing, group, err := resolveSelection(v, in, named)
		if err != nil {
			return nil, err
		}
		const shown = 12
		return &BulkPreview{
			Sources:   lists.Map(lists.First(changing, shown), v.ShowSource),
			Count:     len(changing),
			AlreadySo: len(slices.DeleteFunc(slices.Clone(selected), lists.Contains(changing))),
			Forecast:  forecasts.OfMarking(v, stepMarks[in.Step], changing...),
			Basis:     v.Basis(graph.Subject{Sources: selected}),
			Group:     group,
		}, nil
	})
}

// resolveSelection returns the selected sources, those that the step would change, and the group that it would
// newly quarantine, if any.
func resolveSelection(
	v *engine.View, in Selection, named engine.NamedSources,
) (selected, changing []graph.SourceSeq, group *GroupView, err error) {
	if in.All {
		selected = sourcesAmong(v, named, in.State)
	}
	for _, id := range in.IDs {
		source, err := v.SourceNamed("ids", id)
		if err != nil {
			return nil, nil, nil, err
		}
		selected = append(selected, source)
	}
	selected = lists.Distinct(selected)
	switch {
	case len(selected) == 0 && !in.All:
		return nil, nil, nil, memory.FieldErrorf(
			memory.Invalid, "ids", "No source is selected. Go back and select at least one.",
		)
	case len(selected) > memory.MaxBulk:
		return nil, nil, nil, memory.FieldErrorf(
			memory.TooLarge, "query", "%d sources match, and one change takes %d at most. Narrow the search.",
			len(selected), memory.MaxBulk,
		)
	case in.Whole != "":
		// The basis leaves out the rest of the group, or a flood of new senders could hold the quarantine off.
		group, changing, err = widenToGroup(v, in, selected)
		return selected, changing, group, err
	}
	kind := stepMarks[in.Step]
	unchanged := func(s graph.SourceSeq) bool { return whyNoChange(v, s, kind) != "" }
	changing = slices.DeleteFunc(slices.Clone(selected), unchanged)
	return selected, append(changing, CarriedWith(v, kind, changing...)...), nil, nil
}

type BulkChange struct {
	Selection

	Reason string `json:"reason,omitzero" max:"32768"`
	Basis  string `json:"basis"`
}

// ChangeMany changes all the selected sources in one ledger entry, and returns how many were not so already.
func (s *Service) ChangeMany(ctx context.Context, caller memory.Caller, in BulkChange) (int, error) {
	who := memory.People("change several sources at once")
	if err := memory.Authorize(caller, who, in); err != nil {
		return 0, err
	}
	named, err := s.engine.SourcesNamed(ctx, caller, in.Query)
	if err != nil {
		return 0, err
	}
	return engine.Write(ctx, s.engine, caller, engine.Op{Who: who}, func(tx *engine.Tx) (engine.Answer[int], error) {
		selected, changing, group, err := resolveSelection(tx.View, in.Selection, named)
		if err != nil {
			return nil, err
		}
		if err := tx.RequireBasis(graph.Subject{Sources: selected}, in.Basis); err != nil {
			return nil, err
		}
		kind := stepMarks[in.Step]
		for _, source := range changing {
			tx.AddMark(graph.Mark{Kind: kind, Source: source})
		}
		ids := lists.Map(changing, tx.SourceID)
		if group != nil {
			ids = slices.Insert(ids, 0, group.ID)
			err = quarantineGroup(tx, group)
		}
		if len(ids) > 0 {
			tx.Record(sourceVerbs[kind], ids[0], len(ids), in.Reason)
		}
		return func(*engine.View) int { return len(ids) }, err
	})
}

// StepsFor returns the changes that a reviewer is offered for the source. A quarantine is lifted
// before trust is changed.
func StepsFor(s *memory.Source) []Step {
	switch {
	case s.Quarantined:
		return []Step{StepRestore}
	case IsGroup(s):
		return []Step{StepQuarantine}
	case s.Trust == memory.Trusted:
		return []Step{StepDistrust, StepQuarantine}
	default:
		return []Step{StepTrust, StepQuarantine}
	}
}
