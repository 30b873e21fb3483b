-- name: WantLane :exec
INSERT INTO integration_lanes (integration_id, lane, due_at) VALUES (@integration_id, @lane, sqlc.arg(now)::timestamptz)
ON CONFLICT (integration_id, lane) DO UPDATE SET due_at = least(integration_lanes.due_at, excluded.due_at);

-- name: RestartLanes :exec
UPDATE integration_lanes SET run = run + 1, running = false, due_at = sqlc.arg(now)::timestamptz,
    held_until = CASE WHEN running THEN 'epoch' ELSE held_until END
WHERE integration_id = @integration_id;

-- A lane that is still running when its hold ends has lost its server.
-- name: QueueLanes :many
UPDATE integration_lanes SET queued_at = sqlc.arg(now)::timestamptz
WHERE (integration_id, lane) IN (
    SELECT l.integration_id, l.lane FROM integration_lanes AS l
    WHERE (sqlc.arg(integration_id)::text = '' OR l.integration_id = sqlc.arg(integration_id)::text)
        AND (l.running OR l.due_at <= sqlc.arg(now)::timestamptz) AND l.held_until <= sqlc.arg(now)::timestamptz
        AND (l.queued_at IS NULL OR l.queued_at < sqlc.arg(lost_before)::timestamptz)
    FOR UPDATE SKIP LOCKED
)
RETURNING integration_id, lane;

-- name: ClaimLane :one
UPDATE integration_lanes SET run = run + 1, running = true, held_until = @held_until, due_at = NULL, queued_at = NULL
WHERE integration_id = @integration_id AND lane = @lane AND (running OR due_at <= sqlc.arg(now)::timestamptz) AND held_until <= sqlc.arg(now)::timestamptz
RETURNING run, failures;

-- name: AdvanceLane :execrows
UPDATE integration_lanes SET held_until = @held_until, messages = messages + @messages, skipped = skipped + @skipped,
    last_skipped = coalesce(nullif(sqlc.arg(last_skipped)::text, ''), last_skipped)
WHERE integration_id = @integration_id AND lane = @lane AND run = @run AND running;

-- name: ReleaseLane :exec
UPDATE integration_lanes SET running = false, queued_at = NULL, held_until = @held_until, due_at = least(due_at, sqlc.narg(due_at)::timestamptz),
    succeeded_at = CASE WHEN sqlc.arg(succeeded)::boolean THEN sqlc.arg(now)::timestamptz ELSE succeeded_at END,
    failed_at = CASE WHEN sqlc.arg(failure)::text = '' THEN failed_at ELSE sqlc.arg(now)::timestamptz END,
    failure = coalesce(nullif(sqlc.arg(failure)::text, ''), failure),
    failures = CASE WHEN sqlc.arg(failure)::text <> '' THEN failures + 1 WHEN sqlc.arg(succeeded)::boolean THEN 0 ELSE failures END
WHERE integration_id = @integration_id AND lane = @lane AND run = @run;

-- name: WorkspaceLanes :many
SELECT l.* FROM integration_lanes AS l JOIN integrations AS i ON i.id = l.integration_id WHERE i.workspace_id = $1 ORDER BY l.lane;
