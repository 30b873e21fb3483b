package trust

import (
	"context"
	"slices"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/internal/paging"
	"stale/memory/lists"
)

// vouches reports whether the caller is an agent whose word makes a source trusted.
func vouches(v *engine.View) bool {
	return v.Caller.Vouches() && !v.Quarantined(v.FindSource(v.Caller.Source))
}

// MayCite reports whether the caller may say that a fact came from the source.
func MayCite(v *engine.View, settings memory.Settings, s graph.SourceSeq) bool {
	source := v.Source(s)
	registrar := v.SourceID(source.Registrar)
	switch {
	case source.ID == v.Caller.Source:
		return true
	case memory.IsReservedID(source.ID):
		return memory.IsConnectorID(v.Caller.Source) && SpeakerParts(source.ID) != nil
	case v.Caller.IsPerson() || registrar == v.Caller.Source:
		return true
	default:
		return vouches(v) && (memory.IsAgentID(registrar) || slices.Contains(settings.OpenSources, source.ID))
	}
}

// Cite looks up the source that a fact is said to come from.
func Cite(tx *engine.Tx, id string) (graph.SourceSeq, error) {
	if id == tx.Caller.Source {
		return tx.Self(), nil
	}
	return citable(tx.View, tx.Settings, id)
}

// citable looks up a source other than the caller's own, and refuses one that the caller may not cite.
func citable(v *engine.View, settings memory.Settings, id string) (graph.SourceSeq, error) {
	source, err := v.SourceNamed("source_id", id)
	if err == nil && !MayCite(v, settings, source) {
		return 0, memory.FieldErrorf(
			memory.Forbidden, "source_id",
			"You may not cite the source %s. Use your own, %s, or one that you registered.", id, v.Caller.Source,
		)
	}
	return source, err
}

// CheckCitation refuses a caller who may not say that something came from the source, by the rule that
// Remember applies.
func (s *Service) CheckCitation(ctx context.Context, caller memory.Caller, sourceID string) error {
	if err := memory.Members.Check(caller.Actor); err != nil {
		return err
	}
	if sourceID == caller.Source {
		return nil
	}
	check := func(settings memory.Settings) error {
		_, err := engine.Read(ctx, s.engine, caller, func(v *engine.View) (graph.SourceSeq, error) {
			return citable(v, settings, sourceID)
		})
		return err
	}
	// Settings can only allow more, so most calls are spared reading them.
	if err := check(memory.Settings{}); !memory.Forbidden.Is(err) {
		return err
	}
	settings, err := s.store.Settings(ctx, caller.WorkspaceID)
	if err != nil {
		return err
	}
	return check(settings)
}

// OpenableSources lists the sources that no agent may cite until an admin opens them, and any
// others that the settings name, newest first.
func (s *Service) OpenableSources(ctx context.Context, caller memory.Caller, in SourcesQuery) (*SourceList, error) {
	settings, err := s.engine.ReadSettings(ctx, caller)
	if err != nil {
		return nil, err
	}
	isOpen := lists.Contains(settings.OpenSources)
	list := func(v *engine.View, w paging.Window, named engine.NamedSources) *SourceList {
		openable := func(source graph.SourceSeq) bool {
			record := v.Source(source)
			return (!memory.IsAgentID(v.SourceID(record.Registrar)) || isOpen(record.ID))
		}
		page, listing, _ := pageOfSources(v, w, named.Where(openable), in)
		return &SourceList{listing, lists.Map(page, v.ShowSource)}
	}
	in.OnlyOutsiders = true
	return findSources(ctx, s, caller, in, list)
}
