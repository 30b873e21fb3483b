package trust

import (
	"context"
	"maps"
	"slices"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/internal/paging"
	"stale/memory/lists"
)

// State is a source's trust and quarantine in one word.
type State string

const (
	StateTrusted     State = "trusted"
	StateUntrusted   State = "untrusted"
	StateQuarantined State = "quarantined"
)

func (State) Values() []string {
	return lists.Strings(StateTrusted, StateUntrusted, StateQuarantined)
}

func stateOf(v *engine.View, s graph.SourceSeq) State {
	if v.Quarantined(s) {
		return StateQuarantined
	}
	return State(memory.TrustOf(v.Trusted(s)))
}

type SourcesQuery struct {
	memory.Page

	Query string `json:"query,omitzero"    jsonschema:"Part of a name or an id."`
	State State  `json:"standing,omitzero" jsonschema:"Only sources that stand so."`

	// OnlyOutsiders leaves out the sources of agents, people and connectors.
	OnlyOutsiders bool `json:"-"`
	// Uncounted stops at the end of the page.
	Uncounted bool `json:"-"`
}

type SourceList struct {
	memory.Listing

	Sources []*memory.Source `json:"sources"`
}

// Sources lists sources, newest first.
func (s *Service) Sources(ctx context.Context, caller memory.Caller, in SourcesQuery) (*SourceList, error) {
	list := func(v *engine.View, w paging.Window, named engine.NamedSources) *SourceList {
		page, listing, _ := pageOfSources(v, w, named, in)
		return &SourceList{listing, lists.Map(page, v.ShowSource)}
	}
	return findSources(ctx, s, caller, in, list)
}

func findSources[T any](
	ctx context.Context, s *Service, caller memory.Caller, in SourcesQuery,
	answer func(*engine.View, paging.Window, engine.NamedSources) *T,
) (*T, error) {
	if err := memory.Authorize(caller, memory.Viewers, in); err != nil {
		return nil, err
	}
	window, err := paging.WindowOf(in.Page)
	if err != nil {
		return nil, err
	}
	named, err := s.engine.SourcesNamed(ctx, caller, in.Query)
	if err != nil {
		return nil, err
	}
	return engine.Read(ctx, s.engine, caller, func(v *engine.View) (*T, error) {
		return answer(v, window, named), nil
	})
}

// pageOfSources cuts a page from the named sources, newest first. It also counts them by state, whichever state the
// query asks for, with their total under the empty one.
func pageOfSources(
	v *engine.View, w paging.Window, named engine.NamedSources, in SourcesQuery,
) ([]graph.SourceSeq, memory.Listing, map[State]int) {
	var first []graph.SourceSeq
	var all, quarantined, trusted int
	for source := range named.NewestFirst(v.Totals().Sources) {
		if in.Uncounted && len(first) > w.Limit {
			break
		}
		if in.OnlyOutsiders && memory.IsReservedID(v.SourceID(source)) {
			continue
		}
		all++
		if v.Quarantined(source) {
			quarantined++
		} else if v.Trusted(source) {
			trusted++
		}
		if len(first) <= w.Limit && paging.NewestFirst(source) > w.After &&
			(in.State == "" || in.State == stateOf(v, source)) {
			first = append(first, source)
		}
	}
	counts := map[State]int{
		"": all, StateQuarantined: quarantined, StateTrusted: trusted, StateUntrusted: all - quarantined - trusted,
	}
	maps.DeleteFunc(counts, func(_ State, count int) bool { return count == 0 })
	page, listing := paging.Cut(w, first, paging.NewestFirst)
	listing.Total = counts[in.State]
	listing.TotalIsFloor = in.Uncounted && listing.NextCursor != ""
	return page, listing, counts
}

// sourcesAmong returns the named sources, newest first, that have the state if one is given.
func sourcesAmong(v *engine.View, named engine.NamedSources, state State) []graph.SourceSeq {
	var matches []graph.SourceSeq
	for source := range named.NewestFirst(v.Totals().Sources) {
		if state == "" || state == stateOf(v, source) {
			matches = append(matches, source)
		}
	}
	return matches
}

// SourcesByID returns the sources with these ids. It leaves out the ids that name no source.
func (s *Service) SourcesByID(
	ctx context.Context, caller memory.Caller, ids []string,
) (map[string]*memory.Source, error) {
	return engine.Query(ctx, s.engine, caller, nil, func(v *engine.View) (map[string]*memory.Source, error) {
		sources := map[string]*memory.Source{}
		for _, id := range ids {
			if source := v.FindSource(id); source != 0 && sources[id] == nil {
				sources[id] = v.ShowSource(source)
			}
		}
		return sources, nil
	})
}

// QuarantinedAgents returns the source ids of the agents that are quarantined.
func (s *Service) QuarantinedAgents(ctx context.Context, caller memory.Caller, _ struct{}) ([]string, error) {
	if err := memory.Viewers.Check(caller.Actor); err != nil {
		return nil, err
	}
	return engine.Read(ctx, s.engine, caller, func(v *engine.View) ([]string, error) {
		ids := lists.Map(v.QuarantinedSources(), v.SourceID)
		return slices.DeleteFunc(ids, func(id string) bool { return !memory.IsAgentID(id) }), nil
	})
}
