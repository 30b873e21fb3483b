package reports

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"stale/memory"
	"stale/memory/internal/engine"
	"stale/memory/ledger"
	"stale/memory/trust"
)

// Participant is a person or an agent, by the id of their source.
type Participant struct{ ID, Name string }

// Participants lists everyone who has done anything in the workspace, by name.
func (s *Service) Participants(ctx context.Context, caller memory.Caller, _ struct{}) ([]Participant, error) {
	if err := memory.Viewers.Check(caller.Actor); err != nil {
		return nil, err
	}
	all, err := s.store.Participants(ctx, caller.WorkspaceID)
	slices.SortStableFunc(
		all, func(a, b Participant) int { return cmp.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)) },
	)
	return all, err
}

type Activity struct {
	memory.Listing

	Rows []ActivityRow
	// Node and Source are those that the query named.
	Node   *memory.Node
	Source *memory.Source
	// Namesakes is set, and nothing else is, when the query's name for a source fits several.
	Namesakes *trust.SourceList
}

// Activity is Events, with the things that each entry was done to. It takes a source's name, or part of it,
// in place of its id.
func (s *Service) Activity(ctx context.Context, caller memory.Caller, in EventsQuery) (*Activity, error) {
	if err := memory.Authorize(caller, memory.Viewers, in); err != nil {
		return nil, err
	}
	if in.Source != "" {
		meant, err := s.sourcesMeantBy(ctx, caller, in.Source)
		if err != nil {
			return nil, err
		}
		if meant.Total > 1 {
			return &Activity{Namesakes: meant}, nil
		}
		in.Source = meant.Sources[0].ID
	}
	list, err := s.Events(ctx, caller, in)
	if err != nil {
		return nil, err
	}
	rows, err := s.activityRows(ctx, caller, list.Events, in)
	if err != nil {
		return nil, err
	}
	return engine.Read(ctx, s.engine, caller, func(v *engine.View) (*Activity, error) {
		activity := &Activity{Listing: list.Listing, Rows: rows}
		focus := focusOf(v, in)
		if focus.node != 0 {
			activity.Node = v.ShowNode(focus.node)
		}
		if focus.source != 0 {
			activity.Source = v.ShowSource(focus.source)
		}
		return activity, nil
	})
}

// sourcesMeantBy returns the source with that id, or else those with that very name, or else those
// whose name contains it. It is an error if there is none.
func (s *Service) sourcesMeantBy(ctx context.Context, caller memory.Caller, typed string) (*trust.SourceList, error) {
	byID, err := engine.Read(ctx, s.engine, caller, func(v *engine.View) (*memory.Source, error) {
		var source *memory.Source
		seq := v.FindSource(typed)
		if seq != 0 {
			source = v.ShowSource(seq)
		}
		return source, nil
	})
	if err != nil {
		return nil, err
	}
	if byID != nil {
		return &trust.SourceList{Listing: memory.Listing{Total: 1}, Sources: []*memory.Source{byID}}, nil
	}

	name := strings.TrimSpace(typed)
	found, err := s.trust.Sources(ctx, caller, trust.SourcesQuery{Query: name})
	if err != nil {
		return nil, err
	}
	if found.Total == 0 {
		return nil, memory.FieldErrorf(
			memory.NotFound, "source", "No source has %.80q in its name or id. Try a shorter part of it.", name,
		)
	}
	if found.Total > len(found.Sources) {
		// One that is not on this page may have the very name too.
		return found, nil
	}
	exact := slices.DeleteFunc(slices.Clone(found.Sources), func(source *memory.Source) bool {
		return !strings.EqualFold(source.Name, name)
	})
	if len(exact) == 0 {
		return found, nil
	}
	return &trust.SourceList{Listing: memory.Listing{Total: len(exact)}, Sources: exact}, nil
}

// exportBatch is how many entries an export holds in memory at once.
const exportBatch = 500

// ExportActivity hands every matching entry to write, newest first and a batch at a time.
// It ignores the query's page. Entries added once it has begun are left out.
func (s *Service) ExportActivity(
	ctx context.Context, caller memory.Caller, in EventsQuery, write func([]ActivityRow) error,
) error {
	if err := memory.Authorize(caller, memory.Viewers, in); err != nil {
		return err
	}
	filter, err := s.eventFilter(ctx, caller, in)
	if err != nil {
		return err
	}
	filter.Limit = exportBatch
	filter.Uncounted = true
	export := func(batch ledger.EventFilter) ([]*memory.Event, error) {
		events, _, err := s.store.Events(ctx, caller.WorkspaceID, batch)
		if err != nil || len(events) == 0 {
			return nil, err
		}
		rows, err := s.activityRows(ctx, caller, events, in)
		if err != nil {
			return nil, err
		}
		return events, write(rows)
	}
	revisions := filter.Revisions
	if revisions == nil {
		for {
			events, err := export(filter)
			if err != nil || len(events) < exportBatch {
				return err
			}
			filter.Before = events[exportBatch-1].Revision
		}
	}
	for end := len(revisions); end > 0 && err == nil; end -= exportBatch {
		filter.Revisions = revisions[max(0, end-exportBatch):end]
		_, err = export(filter)
	}
	return err
}
