package trust

import (
	"context"
	"slices"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/lists"
)

// OpenableSources lists the sources that no agent may cite until an admin opens them, and any
// others that the settings name, oldest first.
func (s *Service) OpenableSources(ctx context.Context, caller memory.Caller, _ struct{}) ([]*memory.Source, error) {
	settings, err := s.engine.ReadSettings(ctx, caller)
	if err != nil {
		return nil, err
	}
	return engine.Read(ctx, s.engine, caller, func(v *engine.View) ([]*memory.Source, error) {
		return lists.Map(v.SourcesWhere(func(source graph.SourceSeq) bool {
			record := v.Source(source)
			return !memory.IsReservedID(record.ID) &&
				(!memory.IsAgentID(v.SourceID(record.Registrar)) || slices.Contains(settings.OpenSources, record.ID))
		}), v.ShowSource), nil
	})
}

// QuarantinedAgents returns the ids of their sources.
func (s *Service) QuarantinedAgents(ctx context.Context, caller memory.Caller, _ struct{}) ([]string, error) {
	if err := memory.Viewers.Check(caller.Actor); err != nil {
		return nil, err
	}
	return engine.Read(ctx, s.engine, caller, func(v *engine.View) ([]string, error) {
		return lists.Map(v.SourcesWhere(func(source graph.SourceSeq) bool {
			return v.Quarantined(source) && memory.IsAgentID(v.SourceID(source))
		}), v.SourceID), nil
	})
}
