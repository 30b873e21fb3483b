package settings

import (
	"cmp"
	"context"
	"slices"

	"stale/memory"
	"stale/memory/internal/engine"
	"stale/memory/lists"
)

// Get returns the settings of the caller's workspace.
func (s *Service) Get(ctx context.Context, caller memory.Caller, _ struct{}) (*memory.Settings, error) {
	return s.engine.ReadSettings(ctx, caller)
}

// Change changes the settings, and logs what changed. Only an admin may call it.
func (s *Service) Change(
	ctx context.Context, caller memory.Caller, in memory.SettingsChange,
) (*memory.Settings, error) {
	op := engine.Op{Who: memory.Admins("change settings"), Input: in}
	return engine.Write(ctx, s.engine, caller, op, func(tx *engine.Tx) (engine.Answer[*memory.Settings], error) {
		settings, err := changedSettings(tx, in)
		if err != nil {
			return nil, err
		}
		if changes := settings.DescribeAgainst(tx.Settings, in.Names); changes != "" {
			tx.Record(memory.VerbSettingsChanged, "", 1, changes)
			tx.OnCommit(func(ctx context.Context) error { return s.store.SaveSettings(ctx, caller.WorkspaceID, settings) })
		}
		return func(*engine.View) *memory.Settings { return &settings }, nil
	})
}

func changedSettings(tx *engine.Tx, in memory.SettingsChange) (memory.Settings, error) {
	settings := tx.Settings
	if in.Basis != "" && in.Basis != settings.Basis() {
		return settings, memory.FieldErrorf(
			memory.Conflict,
			"basis",
			"Someone changed the settings after you opened them, so nothing was saved. "+
				"Check them as they now are, and make your change again.",
		)
	}
	settings.AutoApply = cmp.Or(in.AutoApply, settings.AutoApply)
	settings.TimeZone = cmp.Or(in.TimeZone, settings.TimeZone)
	settings.OutsiderClaims = cmp.Or(in.OutsiderClaims, settings.OutsiderClaims)
	settings.ConfidenceThreshold = *cmp.Or(in.ConfidenceThreshold, &settings.ConfidenceThreshold)
	settings.KeepTextDays = *cmp.Or(in.KeepTextDays, &settings.KeepTextDays)
	if in.OpenSources != nil {
		var unlisted []string
		if in.Listed != nil {
			unlisted = slices.DeleteFunc(slices.Clone(settings.OpenSources), lists.Contains(in.Listed))
		}
		settings.OpenSources = slices.Compact(slices.Sorted(slices.Values(slices.Concat(unlisted, in.OpenSources))))
	}
	if in.Approvers != nil {
		settings.Approvers = slices.Compact(slices.Sorted(slices.Values(in.Approvers)))
	}
	for _, id := range in.OpenSources {
		if _, err := tx.SourceNamed("open_sources", id); err != nil {
			return settings, err
		}
		if memory.IsReservedID(id) {
			return settings, memory.FieldErrorf(
				memory.Invalid, "open_sources",
				"%s is the source of a person, an agent or a connector, which no other agent may cite. Leave it out.",
				id,
			)
		}
	}
	for _, id := range in.Approvers {
		if !memory.IsPersonID(id) || !memory.IDPattern.MatchString(id) {
			return settings, memory.FieldErrorf(
				memory.Invalid, "approvers", "%.80q is not a person's source id. Those begin with %s", id,
				memory.PersonPrefix,
			)
		}
	}
	return settings, nil
}
