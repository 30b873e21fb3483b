-- name: Run :one
SELECT * FROM runs WHERE id = $1 AND workspace_id = $2;

-- name: RunsNamed :many
SELECT * FROM runs WHERE name = $1 AND workspace_id = $2 ORDER BY started_at;

-- name: UpdateRun :one
-- It starts the run if it is new. A change with no step has an empty step_id.
WITH shared AS (
    INSERT INTO agent_sources AS a (agent, workspace_id, source_id, first_at, last_at)
    SELECT @agent, @workspace_id, source, @at, @at FROM unnest(@shared::text[]) AS source ORDER BY source
    ON CONFLICT (agent, workspace_id, source_id) DO UPDATE SET last_at = greatest(a.last_at, excluded.last_at)
), run AS (
    INSERT INTO runs AS r (id, workspace_id, agent, name, parents, inherits_since, awaited, steps, last_step,
        started_at, active_at, shared_at)
    VALUES (@id, @workspace_id, @agent, @name, @parents::text[], sqlc.narg(inherits_since), @awaits::text[],
        (@step_id::text <> '')::integer, @step_id, @at, @at, @at)
    ON CONFLICT (id) DO UPDATE
    SET parents = r.parents || ARRAY(SELECT unnest(excluded.parents) EXCEPT SELECT unnest(r.parents)),
        inherits_since = least(r.inherits_since, excluded.inherits_since),
        awaited = ARRAY(SELECT unnest(r.awaited) EXCEPT ALL SELECT unnest(@arrived::text[])) || excluded.awaited,
        steps = r.steps + excluded.steps,
        last_step = CASE WHEN excluded.steps = 0 THEN r.last_step ELSE excluded.last_step END,
        active_at = excluded.active_at,
        shared_at = CASE WHEN @shared_all::boolean THEN excluded.shared_at ELSE r.shared_at END
    RETURNING steps
), step AS (
    INSERT INTO run_steps (run_id, number, id, kind, at, tool, call, input, result, digest, sources, exposes, detail)
    SELECT @id, run.steps, @step_id, @kind, @at, @tool, @call::bigint, @input, @result, @digest, @sources::text[],
        @exposes::text[], @detail
    FROM run WHERE @step_id <> ''
)
SELECT run.steps,
    EXISTS (SELECT FROM run_records k WHERE k.call = @call AND k.workspace_id = @workspace_id AND k.result_digest <> @digest)
        AS outdates
FROM run;

-- name: RunSteps :many
-- It leaves out the input and the result.
SELECT run_id, number, id, kind, at, tool, call, digest, sources, exposes, detail FROM run_steps
WHERE run_id = $1 AND number > @after ORDER BY number LIMIT @most;

-- name: WholeRunSteps :many
SELECT * FROM run_steps WHERE run_id = $1 AND number = ANY(@numbers::integer[]) ORDER BY number;

-- name: Lineage :many
WITH RECURSIVE lineage AS (
    SELECT r.id, r.parents FROM runs r WHERE r.id = ANY(@ids::text[])
    UNION
    SELECT r.id, r.parents FROM lineage l JOIN runs r ON r.id = ANY(l.parents))
SELECT sqlc.embed(runs), ARRAY(
    SELECT source FROM run_steps s, unnest(s.exposes) AS source WHERE s.run_id = runs.id AND s.exposes <> '{}' ORDER BY s.number
)::text[] AS sources
FROM lineage JOIN runs ON runs.id = lineage.id WHERE runs.workspace_id = @workspace_id ORDER BY runs.started_at, runs.id;

-- name: AgentSources :many
SELECT source_id FROM agent_sources
WHERE agent = $1 AND workspace_id = $2 AND last_at >= @since AND last_at > '-infinity' ORDER BY first_at, source_id;

-- name: NewestResults :many
SELECT s.run_id, s.number, s.id, s.at, s.tool, s.call, s.input, s.digest, s.detail,
    EXISTS (SELECT FROM run_records k WHERE k.call = s.call AND k.workspace_id = @workspace_id AND k.result_digest <> s.digest)
        AS outdates
FROM unnest(@calls::bigint[]) AS wanted, LATERAL (
    SELECT * FROM run_steps n WHERE n.call = wanted AND n.call <> 0 ORDER BY n.stored_at DESC LIMIT 1) s;

-- name: RecordsOfCall :many
SELECT * FROM run_records WHERE call = $1 AND workspace_id = $2 AND result_digest <> @other_than ORDER BY fact;

-- name: RecordsWithDigests :many
SELECT k.* FROM run_records k
JOIN (SELECT unnest(@calls::bigint[]) AS call, unnest(@digests::text[]) AS digest) wanted USING (call, digest)
WHERE k.workspace_id = @workspace_id;

-- name: SaveRecords :exec
INSERT INTO run_records (workspace_id, call, digest, source, fact, result_digest)
SELECT @workspace_id, unnest(@calls::bigint[]), unnest(@digests::text[]), unnest(@sources::integer[]),
    unnest(@facts::integer[]), unnest(@result_digests::text[])
ON CONFLICT (call, workspace_id, digest, source) DO UPDATE SET fact = excluded.fact, result_digest = excluded.result_digest;

-- name: DeleteRecords :exec
DELETE FROM run_records WHERE call = $1 AND workspace_id = $2 AND fact = ANY(@facts::integer[]);

-- name: WrittenValues :many
SELECT digest, at FROM written_values WHERE digest = ANY(@digests::bigint[]) AND workspace_id = @workspace_id;

-- name: AddWrittenValues :exec
INSERT INTO written_values (workspace_id, at, digest)
SELECT @workspace_id, @at, digest FROM unnest(@digests::bigint[]) AS digest ORDER BY digest ON CONFLICT DO NOTHING;

-- name: DeleteWrittenValues :exec
DELETE FROM written_values WHERE digest = ANY(@digests::bigint[]) AND workspace_id = @workspace_id;
