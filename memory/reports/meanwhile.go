package reports

import (
	"context"
	"slices"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/ledger"
	"stale/memory/lists"
)

// Shown is what a page showed, and when.
type Shown struct {
	Revision int64 `json:"revision"`
	// About holds the ids of its nodes, sources, review items and recalls. An unknown one is passed over.
	About []string `json:"about,omitzero" max:"500"`
}

const (
	// meanwhileRows is how many entries Meanwhile returns.
	meanwhileRows = 3
	// meanwhileSearch is how many of the newest entries it searches for those that leave no trace in the graph.
	meanwhileSearch = 200
)

// Meanwhile returns the last few things done to what a page showed, or beneath it, newest first.
func (s *Service) Meanwhile(ctx context.Context, caller memory.Caller, in Shown) ([]ActivityRow, error) {
	revisions, err := engine.Query(
		ctx, s.engine, caller, in, func(v *engine.View) ([]int64, error) { return touchedSince(v, in), nil },
	)
	if err != nil {
		return nil, err
	}
	newest, _, err := s.store.Events(ctx, caller.WorkspaceID, ledger.EventFilter{Limit: meanwhileSearch, Uncounted: true})
	if err != nil {
		return nil, err
	}
	for _, event := range newest {
		if event.Revision > in.Revision && slices.Contains(in.About, event.Subject) {
			revisions = append(revisions, event.Revision)
		}
	}
	if len(revisions) == 0 {
		return nil, nil
	}
	slices.Sort(revisions)
	filter := ledger.EventFilter{Revisions: slices.Compact(revisions), Limit: meanwhileRows}
	events, _, err := s.store.Events(ctx, caller.WorkspaceID, filter)
	if err != nil {
		return nil, err
	}
	return s.activityRows(ctx, caller, events, EventsQuery{})
}

// touchedSince returns the revisions of the later moves and marks that bear on what was shown, in no order.
func touchedSince(v *engine.View, shown Shown) []int64 {
	var versions []graph.Seq
	var marks []graph.Mark
	firstVersions := map[graph.Seq]bool{}
	for _, id := range shown.About {
		if version := v.Find(memory.SplitRef(id)); version != 0 {
			versions = append(versions, v.SubjectOf(version).Versions...)
			firstVersions[v.FirstVersion(version)] = true
		}
		if source := v.FindSource(id); source != 0 {
			marks = append(marks, v.SourceMovesSince(shown.Revision, source)...)
		}
	}
	if len(versions) > 0 {
		versions = lists.Distinct(versions)
		marks = append(marks, v.MovesSince(shown.Revision, versions...)...)
		marks = append(marks, v.DecisionsSince(shown.Revision, versions...)...)
	}
	for m := v.Totals().Marks; m > 0 && v.Mark(m).Revision > shown.Revision; m-- {
		mark := v.Mark(m)
		if firstVersions[v.FirstVersion(mark.Version)] || mark.Item != "" && slices.Contains(shown.About, mark.Item) {
			marks = append(marks, mark)
		}
	}
	revisions := make([]int64, len(marks))
	for i, mark := range marks {
		revisions[i] = mark.Revision
	}
	return revisions
}
