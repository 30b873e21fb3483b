package reports

import (
	"cmp"
	"context"
	"slices"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/internal/paging"
	"stale/memory/lists"
	"stale/memory/trust"
)

// Relation is a way in which nodes bear on a source.
type Relation string

const (
	// RelationResting is all that is current and traces to the source, apart from actions that have run.
	RelationResting Relation = "resting"
	// RelationOwn is every version that it said or wrote.
	RelationOwn Relation = "own"
	RelationRan Relation = "ran"
)

func (Relation) Values() []string { return lists.Strings(RelationResting, RelationOwn, RelationRan) }

type ProfileQuery struct {
	memory.Page

	ID   string   `json:"id"`
	Show Relation `json:"show,omitzero"`
}

// SourceProfile is a source, its history, and a page of what bears on it, newest first.
type SourceProfile struct {
	*memory.Source
	memory.NodeList

	Show      Relation
	Relations map[Relation]int
	// Waiting counts the review items that it said, or that are about it.
	Waiting int
	// History holds the latest of its Changes of trust, latest first.
	History []*memory.Move
	Changes int
	// Registrar is nil for the source of an agent or a person.
	Registrar *memory.Source
	StartedAs memory.Trust
	Groups    []*trust.GroupView
}

func (s *Service) SourceProfile(ctx context.Context, caller memory.Caller, in ProfileQuery) (*SourceProfile, error) {
	if err := memory.Authorize(caller, memory.Viewers, in); err != nil {
		return nil, err
	}
	window, err := paging.WindowOf(in.Page)
	if err != nil {
		return nil, err
	}
	waiting, err := s.store.WaitingItems(ctx, caller.WorkspaceID, "", false)
	if err != nil {
		return nil, err
	}
	return engine.Read(ctx, s.engine, caller, func(v *engine.View) (*SourceProfile, error) {
		source, err := v.SourceNamed("id", in.ID)
		if err != nil {
			return nil, err
		}
		record := v.Source(source)
		effect := v.RestingOn(source)
		history := v.SourceMovesSince(0, source)
		slices.Reverse(history)
		profile := &SourceProfile{
			Source:    v.ShowSource(source),
			Show:      cmp.Or(in.Show, RelationResting),
			Relations: map[Relation]int{},
			History:   v.ShowMoves(history),
			Changes:   len(history),
			StartedAs: memory.TrustOf(record.Trusted),
			Groups:    trust.GroupViewsOf(v, source),
		}
		if record.Registrar != 0 {
			profile.Registrar = v.ShowSource(record.Registrar)
		}
		for _, item := range waiting {
			if item.Source == source {
				profile.Waiting++
			}
		}
		own := slices.Clone(v.VersionsOf(source))
		slices.Reverse(own)
		related := map[Relation][]graph.Seq{
			RelationResting: effect.Affected,
			RelationOwn:     own,
			RelationRan:     effect.Ran,
		}
		for relation, versions := range related {
			profile.Relations[relation] = len(versions)
			if relation == profile.Show {
				page, listing := paging.Cut(window, versions, paging.NewestFirst)
				profile.NodeList = memory.NodeList{Listing: listing, Nodes: lists.Map(page, v.ShowNode)}
			}
		}
		return profile, nil
	})
}
