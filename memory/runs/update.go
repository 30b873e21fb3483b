package runs

import (
	"context"
	"slices"

	"stale/memory"
	"stale/memory/internal/engine"
	"stale/memory/lists"
	"stale/memory/tools"
)

func sourceIDs(sources []tools.Source) []string {
	return lists.Map(sources, func(source tools.Source) string { return source.ID })
}

// addSources adds those of the sources that the graph lacks, along with the ones that every agent with a run has.
func (s *Service) addSources(ctx context.Context, caller memory.Caller, sources []tools.Source) error {
	sources = append(slices.Clone(sources), unknownSource(caller.Source), UserSource(caller.Source))
	missing, err := engine.Read(ctx, s.engine, caller, func(v *engine.View) (bool, error) {
		return slices.ContainsFunc(sourceIDs(sources), func(id string) bool { return v.FindSource(id) == 0 }), nil
	})
	if err != nil || !missing {
		return err
	}
	return engine.Commit(ctx, s.engine, caller, func(tx *engine.Tx) error {
		for _, source := range sources {
			source.Add(tx)
		}
		if added := tx.Entry.Records.Sources; len(added) > 0 {
			tx.Record(memory.VerbRegistered, added[0].ID, len(added), "")
		}
		return nil
	})
}

// newStep returns a step that has an id, and holds words of the sources.
func newStep(kind StepKind, sources []string) Step {
	return Step{ID: memory.NewID("step"), Kind: kind, Sources: sources}
}

// update stores a change to a run, as it was just read with its state. The change's sources must be in the graph.
func (s *Service) update(
	ctx context.Context, caller memory.Caller, run Stored, known *state, change Update,
) (Updated, error) {
	change.Run = run
	change.At = s.engine.Now()
	if !change.Step.Hidden {
		change.Step.Exposes = known.exposure.lacking(change.Step.Sources)
	}
	change.Shared = slices.Concat(change.Step.Exposes, change.Awaits)
	change.SharedAll = len(change.Parents) > 0 || run.Steps > 0 && change.At.Sub(run.SharedAt) > shareInterval
	if change.SharedAll {
		// What it has from "all runs" is left out, or it would stay in the window for ever.
		run.Parents = slices.Concat(run.Parents, change.Parents)
		named, _, err := s.namedExposure(ctx, caller, run)
		if err != nil {
			return Updated{}, err
		}
		change.Shared = slices.Concat(change.Shared, known.exposure.sources, named)
	}
	updated, err := s.store.UpdateRun(ctx, caller.WorkspaceID, change)
	if err != nil {
		return updated, err
	}
	// This spares the next request a query. If the step is rolled back, that request sees that it is not there.
	if change.Step.ID != "" && updated.Steps == known.steps+1 {
		step := change.Step
		step.Number = updated.Steps
		known.apply(step)
	}
	return updated, nil
}

// updateNamed is update for a run that has not been read yet.
func (s *Service) updateNamed(ctx context.Context, caller memory.Caller, name string, change Update) error {
	return s.withRun(ctx, caller, name, func(run Stored, known *state) error {
		_, err := s.update(ctx, caller, run, known, change)
		return err
	})
}

// expectResult exposes a run to the untrusted sources of a result, until that result is reported. The model may be
// shown it even if it never is.
func (s *Service) expectResult(ctx context.Context, caller memory.Caller, name string, tool tools.Stored) error {
	expected := tool.ExpectedSources()
	var awaits []string
	err := s.withRun(ctx, caller, name, func(_ Stored, known *state) error {
		awaits = known.exposure.lacking(sourceIDs(expected))
		return nil
	})
	if err != nil || len(awaits) == 0 {
		return err
	}
	awaits, err = engine.Read(ctx, s.engine, caller, func(v *engine.View) ([]string, error) {
		return slices.DeleteFunc(slices.Clone(awaits), func(id string) bool { return v.Trusted(v.FindSource(id)) }), nil
	})
	if err != nil || len(awaits) == 0 {
		return err
	}
	if err := s.addSources(ctx, caller, expected); err != nil {
		return err
	}
	return s.updateNamed(ctx, caller, name, Update{Awaits: awaits})
}

// toolNamed returns a tool. One that is new is stored, so that an admin sees that it waits to be described.
func (s *Service) toolNamed(ctx context.Context, caller memory.Caller, name string) (tools.Stored, error) {
	tool, err := s.store.Tool(ctx, caller.WorkspaceID, name)
	if err != nil || tool.IsKnown() {
		return tool, err
	}
	return tool, s.store.SeeTools(ctx, caller.WorkspaceID, []tools.Sighting{tool.Sighting}, s.engine.Now())
}
