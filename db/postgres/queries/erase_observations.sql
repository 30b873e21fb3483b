-- A result that is named takes with it each equal result of the same call.
-- name: ObservationsNamed :many
SELECT DISTINCT s.id, s.at, s.tool, s.sources, s.detail
FROM run_steps named
JOIN runs r ON r.id = named.run_id
JOIN LATERAL (
    SELECT * FROM run_steps same WHERE same.id = named.id
    UNION ALL
    SELECT * FROM run_steps same WHERE same.call = named.call AND same.call <> 0 AND same.digest = named.digest
) s ON true
WHERE named.id = ANY(@ids::text[]) AND r.workspace_id = @workspace_id AND NOT s.detail ? 'erased';

-- name: ObservationsOf :many
SELECT s.id, s.at, s.tool, s.sources, s.detail FROM runs r JOIN run_steps s ON s.run_id = r.id
WHERE r.workspace_id = @workspace_id AND r.started_at > '-infinity' AND s.digest <> '' AND NOT s.detail ? 'erased'
    AND (s.sources && @sources::text[] OR r.agent = ANY(@sources::text[]) OR s.detail ->> 'action' = ANY(@actions::text[]));

-- name: DifferentResults :many
SELECT DISTINCT ON (digest) * FROM run_steps
WHERE call = $1 AND call <> 0 AND result IS NOT NULL AND digest > @after ORDER BY digest LIMIT @most;

-- A digest is scrambled, since a guess could be tested against it. The records that were last found in that result
-- get the same, or they would count as gone from it.
-- name: EraseObservations :exec
WITH erased AS (
    SELECT s.id, s.call, s.digest, left(encode(sha256((@salt::text || s.digest)::bytea), 'hex'), 32) AS scrambled
    FROM run_steps s WHERE s.id = ANY(@ids::text[])
), records AS (
    UPDATE run_records k SET result_digest = e.scrambled FROM erased e
    WHERE k.workspace_id = @workspace_id AND k.result_digest = e.digest AND e.call IN (0, k.call)
)
UPDATE run_steps s SET input = NULL, result = NULL, digest = e.scrambled, detail = s.detail || '{"erased": true}'
FROM erased e WHERE s.id = e.id;

-- name: ForgetRecords :exec
DELETE FROM run_records WHERE workspace_id = $1 AND fact IN (SELECT unnest(@facts::integer[]));

-- name: ForgetCalls :exec
UPDATE run_steps s SET detail = s.detail - 'payload' FROM runs r
WHERE r.id = s.run_id AND r.workspace_id = $1 AND r.started_at > '-infinity' AND s.detail ? 'payload'
    AND s.detail ->> 'action' IN (SELECT unnest(@actions::text[]));
