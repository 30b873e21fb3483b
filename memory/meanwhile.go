package memory

import (
	"context"
	"slices"

	"stale/memory/graph"
)

// Shown is what a page showed, and when.
type Shown struct {
	Revision int64 `json:"revision"`
	// About holds the ids of its nodes, sources, review items and recalls. An unknown one is passed over.
	About []string `json:"about,omitzero" max:"500"`
}

const (
	// meanwhileDeeds is how many entries Meanwhile returns.
	meanwhileDeeds = 3
	// meanwhileSearch is how many of the newest entries it searches for those that leave no trace in the graph.
	meanwhileSearch = 200
)

// Meanwhile returns the last few things done to what a page showed, or beneath it, newest first.
func (s *Service) Meanwhile(ctx context.Context, caller Caller, in Shown) ([]Deed, error) {
	revisions, err := query(ctx, s, caller, in, func(r *reading) ([]int64, error) { return r.touchedSince(in), nil })
	if err != nil {
		return nil, err
	}
	newest, _, err := s.ledger.Events(ctx, caller.WorkspaceID, EventFilter{Limit: meanwhileSearch, Uncounted: true})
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
	filter := EventFilter{Revisions: slices.Compact(revisions), Limit: meanwhileDeeds}
	events, _, err := s.ledger.Events(ctx, caller.WorkspaceID, filter)
	if err != nil {
		return nil, err
	}
	return s.deeds(ctx, caller, events, EventsQuery{})
}

// touchedSince returns the revisions of the later moves and marks that bear on what was shown, in no order.
func (r *reading) touchedSince(shown Shown) []int64 {
	var versions []graph.Seq
	var marks []graph.Mark
	lines := map[graph.Seq]bool{}
	for _, id := range shown.About {
		if version := r.Find(splitRef(id)); version != 0 {
			versions = append(versions, r.SubjectOf(version).Versions...)
			lines[r.Line(version)] = true
		}
		if source := r.FindSource(id); source != 0 {
			marks = append(marks, r.SourceMovesSince(shown.Revision, source)...)
		}
	}
	if len(versions) > 0 {
		versions = distinct(versions)
		marks = append(marks, r.MovesSince(shown.Revision, versions...)...)
		marks = append(marks, r.DecisionsSince(shown.Revision, versions...)...)
	}
	for m := r.Totals().Marks; m > 0 && r.Mark(m).Revision > shown.Revision; m-- {
		mark := r.Mark(m)
		if lines[r.Line(mark.Version)] || mark.Item != "" && slices.Contains(shown.About, mark.Item) {
			marks = append(marks, mark)
		}
	}
	revisions := make([]int64, len(marks))
	for i, mark := range marks {
		revisions[i] = mark.Revision
	}
	return revisions
}
