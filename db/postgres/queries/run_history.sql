-- name: NewestRuns :many
SELECT * FROM runs r
WHERE r.workspace_id = @workspace_id AND r.started_at > '-infinity' AND (@agent::text = '' OR r.agent = @agent)
    AND (r.started_at, r.id) < (@before::timestamptz, @before_id::text)
ORDER BY r.started_at DESC, r.id DESC LIMIT @most;

-- name: CountRuns :one
SELECT count(*) FROM (
    SELECT FROM runs r
    WHERE r.workspace_id = @workspace_id AND r.started_at > '-infinity' AND (@agent::text = '' OR r.agent = @agent) LIMIT @most
) counted;

-- name: ExposingSteps :many
SELECT run_id, number, exposes FROM run_steps WHERE run_id = ANY(@runs::text[]) AND exposes <> '{}' ORDER BY run_id, number;

-- name: StepSizes :many
SELECT number, (coalesce(octet_length(input), 0) + coalesce(octet_length(result), 0))::integer AS bytes FROM run_steps
WHERE run_id = $1 AND number > @after ORDER BY number LIMIT @most;

-- name: Step :one
SELECT s.* FROM run_steps s JOIN runs r ON r.id = s.run_id WHERE s.id = $1 AND r.workspace_id = $2;

-- name: RecentResults :many
SELECT s.* FROM run_steps s JOIN runs r ON r.id = s.run_id
WHERE s.tool = $1 AND r.workspace_id = $2 AND s.result IS NOT NULL AND s.call <> 0 ORDER BY s.at DESC LIMIT @most;

-- name: ExpireSteps :execrows
UPDATE run_steps SET input = NULL, result = NULL
WHERE id IN (SELECT s.id FROM run_steps s WHERE s.result IS NOT NULL AND s.at < @before LIMIT @most FOR UPDATE SKIP LOCKED);
