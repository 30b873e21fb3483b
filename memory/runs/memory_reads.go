package runs

import (
	"context"
	"slices"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/lists"
)

// InRun calls one of memory's own operations. If the request is in a run, what the answer shows counts as observed,
// and is stored before the answer is given.
func (s *Service) InRun(
	ctx context.Context, caller memory.Caller, operation string, call func(memory.Caller) error,
) error {
	if caller.Run == "" {
		return call(caller)
	}
	watched := caller
	watched.Shown = &memory.Shown{}
	// A refusal can show nodes too.
	refusal := call(watched)
	versions, quoted := watched.Shown.Collected()
	if len(versions) == 0 && len(quoted) == 0 {
		return refusal
	}
	caller.Urgent = true
	if err := s.observeMemory(ctx, caller, operation, versions, quoted); err != nil {
		return err
	}
	return refusal
}

func (s *Service) observeMemory(
	ctx context.Context, caller memory.Caller, operation string, versions []graph.Seq, quoted []graph.SourceSeq,
) error {
	sources, err := engine.Read(ctx, s.engine, caller, func(v *engine.View) ([]string, error) {
		// An operation that was refused may have shown what it had only drafted.
		versions = slices.DeleteFunc(versions, func(s graph.Seq) bool { return s > v.Totals().Versions })
		untrusted := slices.DeleteFunc(slices.Clone(quoted), func(s graph.SourceSeq) bool {
			return s > v.Totals().Sources || v.Trusted(s)
		})
		return lists.Map(append(v.TaintingSources(versions), untrusted...), v.SourceID), nil
	})
	if err != nil {
		return err
	}
	if err := s.addSources(ctx, caller, nil); err != nil {
		return err
	}
	return s.withRun(ctx, caller, caller.Run, func(run Stored, known *state) error {
		step := newStep(StepMemory, known.exposure.lacking(sources))
		step.Tool = operation
		step.Versions = slices.DeleteFunc(versions, func(s graph.Seq) bool { return known.shownNodes[s] })
		if len(step.Versions) == 0 && len(step.Sources) == 0 {
			return nil
		}
		_, err := s.update(ctx, caller, run, known, Update{Step: step})
		return err
	})
}
