package erase

import (
	"cmp"
	"context"
	"slices"
	"time"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/lists"
	"stale/memory/runs"
	"stale/memory/runs/history"
)

// An observation is erased whole, like a message. The run that read it stays exposed to its sources.

// RunCopies lists what the tables of runs hold of the texts in scope.
type RunCopies struct {
	// Observations holds those that are not erased yet, without their texts.
	Observations []runs.Step
	// Records holds the records' facts in scope, and Actions the ids of the traced actions. Runs keep digests of both.
	Records []graph.Seq
	Actions []string
}

// Observation removes an observation's input and result, the equal results of the same call, and the facts that were
// written from its records.
func (s *Service) Observation(ctx context.Context, caller memory.Caller, in Request) (*Result, error) {
	return s.erase(ctx, caller, in, scopeOfObservation)
}

// PreviewObservation says what Observation would do, and changes nothing.
func (s *Service) PreviewObservation(ctx context.Context, caller memory.Caller, in PreviewQuery) (*Preview, error) {
	return s.preview(ctx, caller, in, scopeOfObservation)
}

// scopeOfObservation has no versions yet, since only Postgres knows the observation. planRuns adds them.
func scopeOfObservation(_ *engine.View, id string) (*Scope, error) {
	return &Scope{verb: memory.VerbObservationErased, subject: id, observation: id}, nil
}

// planRuns finds the observations that hold a text in scope.
func (s *Service) planRuns(ctx context.Context, workspace string, plan *erasurePlan, inspect inspector) (err error) {
	if plan.observation != "" {
		err = s.addObservation(ctx, workspace, plan, inspect)
	}
	if err != nil {
		return err
	}
	// readFrom holds the source of each record that is erased wherever it was said, by the id of its observation.
	readFrom := map[string]string{}
	err = inspect(func(v *engine.View) error {
		plan.inRuns.Records, plan.inRuns.Actions = tracedAmong(v, plan.Versions)
		for _, fact := range plan.Everywhere {
			if id := memory.ObservationOf(v.ID(fact)); id != "" && v.Traced(fact) {
				readFrom[id] = v.SourceID(v.From(fact))
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	for id, source := range readFrom {
		holders, err := s.holdersOf(ctx, workspace, id, source, plan.Wordings)
		if err != nil {
			return err
		}
		plan.inRuns.Observations = append(plan.inRuns.Observations, holders...)
	}
	if len(plan.SpeakerIDs)+len(plan.inRuns.Actions) > 0 {
		plan.inRuns.Observations, err = s.store.ObservationsOf(ctx, workspace, plan.SpeakerIDs, plan.inRuns.Actions)
	}
	oldestFirst := func(a, b runs.Step) int { return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.ID, b.ID)) }
	slices.SortFunc(plan.inRuns.Observations, oldestFirst)
	plan.inRuns.Observations = slices.CompactFunc(
		plan.inRuns.Observations,
		func(a, b runs.Step) bool { return a.ID == b.ID },
	)
	return err
}

// addObservation completes the scope of an observation that was asked for.
func (s *Service) addObservation(ctx context.Context, workspace string, plan *erasurePlan, inspect inspector) error {
	asked, err := history.FindObservation(ctx, s.store, workspace, plan.observation)
	if err != nil {
		return err
	}
	plan.ownerIDs = asked.Sources
	plan.inRuns.Observations, err = s.store.ObservationsNamed(ctx, workspace, []string{asked.ID})
	if err != nil {
		return err
	}
	return inspect(func(v *engine.View) error {
		plan.Versions = recordsOf(v, append([]runs.Step{asked}, plan.inRuns.Observations...))
		plan.laterNotes = 0
		countLaterNotes(v, plan.Scope, plan.Versions)
		return nil
	})
}

func isExposure(v *engine.View, s graph.Seq) bool { return v.Traced(s) && memory.IsExposureID(v.ID(s)) }

func recordsOf(v *engine.View, observations []runs.Step) (facts []graph.Seq) {
	for _, step := range observations {
		facts = append(facts, runs.RecordFacts(v, step.ID)...)
	}
	return lists.SortedSet(facts)
}

func tracedAmong(v *engine.View, versions []graph.Seq) (records []graph.Seq, actions []string) {
	for _, s := range versions {
		switch {
		case !v.Traced(s):
		case v.Kind(s) == graph.Action:
			actions = append(actions, v.ID(s))
		default:
			records = append(records, s)
		}
	}
	return records, lists.Distinct(actions)
}

// holdersOf returns the observation that a record was read from, and the other results of that call which hold it.
func (s *Service) holdersOf(ctx context.Context, workspace, id, source string, wordings []string) ([]runs.Step, error) {
	origin, err := s.store.Step(ctx, workspace, id)
	if err != nil {
		return nil, err
	}
	ids := []string{id}
	const atOnce = 20
	for after, more := "", len(wordings) > 0; more; {
		results, err := s.store.DifferentResults(ctx, origin.Call, after, atOnce)
		if err != nil {
			return nil, err
		}
		for _, result := range results {
			holds, err := runs.HoldsRecord(result, source, wordings[0])
			if err != nil {
				return nil, err
			}
			if holds {
				ids = append(ids, result.ID)
			}
			after = result.Digest
		}
		more = len(results) == atOnce
	}
	return s.store.ObservationsNamed(ctx, workspace, ids)
}

// nearObservations returns the versions that may repeat an observation in scope: its other records, the action whose
// outcome it is, and what agents wrote to memory once they had read from a source in scope.
func nearObservations(v *engine.View, plan *erasurePlan) []graph.Seq {
	near := recordsOf(v, plan.inRuns.Observations)
	for _, step := range plan.inRuns.Observations {
		if action := v.Find(step.Action, 0); action != 0 {
			near = append(near, action)
		}
	}
	return append(near, slices.DeleteFunc(v.Descendants(plan.exposures), v.Traced)...)
}

// listLostObservations lists those that hold the words of a source that was not asked for.
func listLostObservations(v *engine.View, preview *Preview, plan *erasurePlan) {
	listed := 0
	for _, step := range plan.inRuns.Observations {
		others := lists.Without(step.Sources, plan.ownerIDs)
		switch {
		case len(others) == 0:
		case listed == maxLosses:
			preview.MoreLosses++
		default:
			listed++
			text := cmp.Or(step.Tool, "A message") + ", " + step.At.UTC().Format(time.RFC1123)
			preview.addLoss(withOwner(v, Loss{Kind: LostObservation, ID: step.ID, Text: text}, v.FindSource(others[0])))
		}
	}
}
