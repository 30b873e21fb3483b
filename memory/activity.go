package memory

import (
	"cmp"
	"context"
	"slices"
	"strings"
)

// ActivityLog finds what the ledger's entries are about.
type ActivityLog interface {
	// Participants returns everyone with an entry, under the name in their latest.
	Participants(ctx context.Context, workspace string) ([]Participant, error)
	// ItemSubjects leaves out the ids that name no review item.
	ItemSubjects(ctx context.Context, workspace string, ids []string) (map[string]ItemSubject, error)
}

// Participant is a person or an agent, by the id of their source.
type Participant struct{ ID, Name string }

// Participants lists everyone who has done anything in the workspace, by name.
func (s *Service) Participants(ctx context.Context, caller Caller, _ struct{}) ([]Participant, error) {
	if err := anyone.check(caller.Actor); err != nil {
		return nil, err
	}
	all, err := s.ledger.Participants(ctx, caller.WorkspaceID)
	slices.SortStableFunc(all, func(a, b Participant) int { return cmp.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)) })
	return all, err
}

type Activity struct {
	Listing

	Deeds []Deed
	// Node and Source are those that the query named.
	Node   *Node
	Source *Source
	// Namesakes is set, and nothing else is, when the query's name for a source fits several.
	Namesakes *SourceList
}

// Activity is Events, with the things that each entry was done to. It takes a source's name, or part of it,
// in place of its id.
func (s *Service) Activity(ctx context.Context, caller Caller, in EventsQuery) (*Activity, error) {
	if err := admit(caller, anyone, in); err != nil {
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
	deeds, err := s.deeds(ctx, caller, list.Events, in)
	if err != nil {
		return nil, err
	}
	return read(ctx, s, caller, func(r *reading) (*Activity, error) {
		activity := &Activity{Listing: list.Listing, Deeds: deeds}
		focus := r.focusOf(in)
		if focus.node != 0 {
			activity.Node = r.node(focus.node)
		}
		if focus.source != 0 {
			activity.Source = r.source(focus.source)
		}
		return activity, nil
	})
}

// sourcesMeantBy returns the source with that id, or else those with that very name, or else those
// whose name contains it. It is an error if there is none.
func (s *Service) sourcesMeantBy(ctx context.Context, caller Caller, typed string) (*SourceList, error) {
	byID, err := read(ctx, s, caller, func(r *reading) (*Source, error) {
		var source *Source
		seq := r.FindSource(typed)
		if seq != 0 {
			source = r.source(seq)
		}
		return source, nil
	})
	if err != nil {
		return nil, err
	}
	if byID != nil {
		return &SourceList{Listing: Listing{Total: 1}, Sources: []*Source{byID}}, nil
	}

	name := strings.TrimSpace(typed)
	found, err := s.Sources(ctx, caller, SourcesQuery{Query: name})
	if err != nil {
		return nil, err
	}
	if found.Total == 0 {
		return nil, FieldErrorf(NotFound, "source", "No source has %.80q in its name or id. Try a shorter part of it.", name)
	}
	if found.Total > len(found.Sources) {
		// One that is not on this page may have the very name too.
		return found, nil
	}
	exact := slices.DeleteFunc(slices.Clone(found.Sources), func(source *Source) bool {
		return !strings.EqualFold(source.Name, name)
	})
	if len(exact) == 0 {
		return found, nil
	}
	return &SourceList{Listing: Listing{Total: len(exact)}, Sources: exact}, nil
}

// exportBatch is how many entries an export holds in memory at once.
const exportBatch = 500

// ExportActivity hands every matching entry to write, newest first and a batch at a time.
// It ignores the query's page. Entries added once it has begun are left out.
func (s *Service) ExportActivity(ctx context.Context, caller Caller, in EventsQuery, write func([]Deed) error) error {
	if err := admit(caller, anyone, in); err != nil {
		return err
	}
	filter, err := s.eventFilter(ctx, caller, in)
	if err != nil {
		return err
	}
	filter.Limit = exportBatch
	filter.Uncounted = true
	export := func(batch EventFilter) ([]*Event, error) {
		events, _, err := s.ledger.Events(ctx, caller.WorkspaceID, batch)
		if err != nil || len(events) == 0 {
			return nil, err
		}
		deeds, err := s.deeds(ctx, caller, events, in)
		if err != nil {
			return nil, err
		}
		return events, write(deeds)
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
