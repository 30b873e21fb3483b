package postgres

import (
	"context"
	"errors"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"

	"stale/db/postgres/queries"
	"stale/memory/graph"
	"stale/memory/lists"
	"stale/memory/runs"
)

func runOf(row queries.Run) runs.Stored {
	run := runs.Stored{
		ID:        row.ID,
		Agent:     row.Agent,
		Name:      row.Name,
		Parents:   row.Parents,
		Awaited:   row.Awaited,
		Steps:     int(row.Steps),
		LastStep:  row.LastStep,
		StartedAt: row.StartedAt.UTC(),
		ActiveAt:  row.ActiveAt.UTC(),
		SharedAt:  row.SharedAt.UTC(),
	}
	if row.InheritsSince != nil {
		run.InheritsSince = row.InheritsSince.UTC()
	}
	return run
}

func stepOf(row queries.RunStep) (runs.Step, error) {
	step := runs.Step{
		RunID:   row.RunID,
		Number:  int(row.Number),
		ID:      row.ID,
		Kind:    runs.StepKind(row.Kind),
		At:      row.At.UTC(),
		Tool:    row.Tool,
		Call:    row.Call,
		Input:   row.Input,
		Result:  row.Result,
		Digest:  row.Digest,
		Sources: row.Sources,
		Exposes: row.Exposes,
	}
	err := json.Unmarshal(row.Detail, &step.StepDetail)
	return step, err
}

func (s *Store) Run(ctx context.Context, workspace, id string) (runs.Stored, error) {
	row, err := s.queries(ctx).Run(ctx, queries.RunParams{ID: id, WorkspaceID: workspace})
	if errors.Is(err, pgx.ErrNoRows) {
		return runs.Stored{}, nil
	}
	return runOf(row), err
}

func (s *Store) RunsNamed(ctx context.Context, workspace, name string) ([]runs.Stored, error) {
	rows, err := s.queries(ctx).RunsNamed(ctx, queries.RunsNamedParams{Name: name, WorkspaceID: workspace})
	return lists.Map(rows, runOf), err
}

// notNull turns a nil list, which would be sent as NULL, into an empty one.
func notNull(list []string) []string { return append([]string{}, list...) }

func (s *Store) UpdateRun(ctx context.Context, workspace string, change runs.Update) (runs.Updated, error) {
	step := change.Step
	detail, err := json.Marshal(step.StepDetail)
	if err != nil {
		return runs.Updated{}, err
	}
	params := queries.UpdateRunParams{
		WorkspaceID: workspace,
		ID:          change.Run.ID,
		Agent:       change.Run.Agent,
		Name:        change.Run.Name,
		At:          change.At,
		Parents:     notNull(change.Parents),
		Awaits:      notNull(change.Awaits),
		Arrived:     notNull(change.Arrived),
		Shared:      lists.SortedSet(change.Shared),
		SharedAll:   change.SharedAll,
		StepID:      step.ID,
		Kind:        string(step.Kind),
		Tool:        step.Tool,
		Call:        step.Call,
		Input:       step.Input,
		Result:      step.Result,
		Digest:      step.Digest,
		Sources:     notNull(step.Sources),
		Exposes:     notNull(step.Exposes),
		Detail:      detail,
	}
	if !change.InheritsSince.IsZero() {
		params.InheritsSince = &change.InheritsSince
	}
	row, err := s.queries(ctx).UpdateRun(ctx, params)
	return runs.Updated{Steps: int(row.Steps), OutdatesRecords: row.Outdates}, err
}

func (s *Store) RunSteps(ctx context.Context, run string, after, most int) ([]runs.Step, error) {
	rows, err := s.queries(ctx).RunSteps(ctx, queries.RunStepsParams{RunID: run, After: int32(after), Most: int32(most)})
	return convertAll(rows, err, func(row queries.RunStepsRow) (runs.Step, error) {
		return stepOf(queries.RunStep{
			RunID: row.RunID, Number: row.Number, ID: row.ID, Kind: row.Kind, At: row.At, Tool: row.Tool, Call: row.Call,
			Digest: row.Digest, Sources: row.Sources, Exposes: row.Exposes, Detail: row.Detail,
		})
	})
}

func (s *Store) WholeRunSteps(ctx context.Context, run string, numbers []int) ([]runs.Step, error) {
	params := queries.WholeRunStepsParams{RunID: run, Numbers: lists.Map(numbers, func(n int) int32 { return int32(n) })}
	rows, err := s.queries(ctx).WholeRunSteps(ctx, params)
	return convertAll(rows, err, stepOf)
}

func (s *Store) Lineage(ctx context.Context, workspace string, ids []string) ([]runs.Relative, error) {
	rows, err := s.queries(ctx).Lineage(ctx, queries.LineageParams{WorkspaceID: workspace, Ids: ids})
	return lists.Map(rows, func(row queries.LineageRow) runs.Relative {
		return runs.Relative{Stored: runOf(row.Run), Sources: row.Sources}
	}), err
}

func (s *Store) AgentSources(ctx context.Context, workspace, agent string, since time.Time) ([]string, error) {
	return s.queries(ctx).AgentSources(ctx, queries.AgentSourcesParams{Agent: agent, WorkspaceID: workspace, Since: since})
}

func (s *Store) NewestResults(ctx context.Context, workspace string, calls []int64) ([]runs.Newest, error) {
	rows, err := s.queries(ctx).NewestResults(ctx, queries.NewestResultsParams{WorkspaceID: workspace, Calls: calls})
	return convertAll(rows, err, func(row queries.NewestResultsRow) (runs.Newest, error) {
		step, err := stepOf(queries.RunStep{
			RunID: row.RunID, Number: row.Number, ID: row.ID, At: row.At, Tool: row.Tool, Call: row.Call,
			Input: row.Input, Digest: row.Digest, Detail: row.Detail,
		})
		return runs.Newest{Step: step, OutdatesRecords: row.Outdates}, err
	})
}

func recordOf(row queries.RunRecord) runs.Record {
	key := runs.RecordKey{Call: row.Call, Digest: row.Digest, Source: graph.SourceSeq(row.Source)}
	return runs.Record{RecordKey: key, Fact: graph.Seq(row.Fact), ResultDigest: row.ResultDigest}
}

func (s *Store) UncheckedRecords(ctx context.Context, workspace string, result runs.Step) ([]runs.Record, error) {
	params := queries.RecordsOfCallParams{Call: result.Call, WorkspaceID: workspace, OtherThan: result.Digest}
	rows, err := s.queries(ctx).RecordsOfCall(ctx, params)
	return lists.Map(rows, recordOf), err
}

func (s *Store) RunRecords(ctx context.Context, workspace string, keys []runs.RecordKey) ([]runs.Record, error) {
	params := queries.RecordsWithDigestsParams{WorkspaceID: workspace}
	for _, key := range keys {
		params.Calls = append(params.Calls, key.Call)
		params.Digests = append(params.Digests, key.Digest)
	}
	rows, err := s.queries(ctx).RecordsWithDigests(ctx, params)
	return lists.Map(rows, recordOf), err
}

func (s *Store) SaveRecords(ctx context.Context, workspace string, records []runs.Record) error {
	params := queries.SaveRecordsParams{WorkspaceID: workspace}
	for _, record := range records {
		params.Calls = append(params.Calls, record.Call)
		params.Digests = append(params.Digests, record.Digest)
		params.Sources = append(params.Sources, int32(record.Source))
		params.Facts = append(params.Facts, int32(record.Fact))
		params.ResultDigests = append(params.ResultDigests, record.ResultDigest)
	}
	return s.queries(ctx).SaveRecords(ctx, params)
}

func (s *Store) DeleteRecords(ctx context.Context, workspace string, call int64, facts []graph.Seq) error {
	params := queries.DeleteRecordsParams{Call: call, WorkspaceID: workspace}
	params.Facts = lists.Map(facts, func(fact graph.Seq) int32 { return int32(fact) })
	return s.queries(ctx).DeleteRecords(ctx, params)
}

func (s *Store) WrittenValues(ctx context.Context, workspace string, digests []int64) (map[int64]time.Time, error) {
	rows, err := s.queries(ctx).WrittenValues(ctx, queries.WrittenValuesParams{WorkspaceID: workspace, Digests: digests})
	written := map[int64]time.Time{}
	for _, row := range rows {
		written[row.Digest] = row.At
	}
	return written, err
}

func (s *Store) AddWrittenValues(ctx context.Context, workspace string, digests []int64, at time.Time) error {
	params := queries.AddWrittenValuesParams{WorkspaceID: workspace, Digests: digests, At: at}
	return s.queries(ctx).AddWrittenValues(ctx, params)
}

func (s *Store) DeleteWrittenValues(ctx context.Context, workspace string, digests []int64) error {
	params := queries.DeleteWrittenValuesParams{WorkspaceID: workspace, Digests: digests}
	return s.queries(ctx).DeleteWrittenValues(ctx, params)
}
