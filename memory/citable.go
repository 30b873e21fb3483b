package memory

import (
	"context"
	"slices"

	"stale/memory/graph"
	"stale/memory/lists"
)

// OpenableSources lists the sources that no agent may cite until an admin opens them, and any
// others that the settings name, oldest first.
func (s *Service) OpenableSources(ctx context.Context, caller Caller, _ struct{}) ([]*Source, error) {
	settings, err := s.Settings(ctx, caller, struct{}{})
	if err != nil {
		return nil, err
	}
	return read(ctx, s, caller, func(r *reading) ([]*Source, error) {
		return lists.Map(r.sourcesWhere(func(source graph.SourceSeq) bool {
			record := r.Source(source)
			return !reserved(record.ID) && (!isAgent(r.sourceID(record.Registrar)) || slices.Contains(settings.OpenSources, record.ID))
		}), r.source), nil
	})
}

// QuarantinedAgents returns the ids of their sources.
func (s *Service) QuarantinedAgents(ctx context.Context, caller Caller, _ struct{}) ([]string, error) {
	if err := anyone.check(caller.Actor); err != nil {
		return nil, err
	}
	return read(ctx, s, caller, func(r *reading) ([]string, error) {
		return lists.Map(r.sourcesWhere(func(source graph.SourceSeq) bool { return r.Quarantined(source) && isAgent(r.sourceID(source)) }), r.sourceID), nil
	})
}

func (r *reading) sourcesWhere(wanted func(graph.SourceSeq) bool) (sources []graph.SourceSeq) {
	for source := graph.SourceSeq(1); source <= r.Totals().Sources; source++ {
		if wanted(source) {
			sources = append(sources, source)
		}
	}
	return sources
}
