-- name: Recall :many
SELECT workspace_id, id, turn, state, opened, record FROM recalls WHERE workspace_id = $1 AND id = $2;

-- name: LockRecalls :exec
SELECT FROM recalls WHERE workspace_id = @workspace_id AND (id = @id OR @id = '' AND state IN ('running', 'ready')) FOR NO KEY UPDATE;

-- name: Recalls :many
SELECT workspace_id, id, turn, state, opened, record FROM recalls
WHERE workspace_id = @workspace_id AND (@before::integer = 0 OR opened < @before) ORDER BY opened DESC LIMIT @most;

-- name: CountRecalls :one
SELECT count(*) FROM recalls WHERE workspace_id = $1;

-- name: OpenRecalls :many
SELECT workspace_id, id, turn, state, opened, record FROM recalls WHERE workspace_id = $1 AND state IN ('running', 'ready') ORDER BY opened;

-- name: ActiveRecalls :many
SELECT workspace_id, id, turn, state, opened, record FROM recalls
WHERE workspace_id = $1 AND (state IN ('running', 'ready') OR delivered_late) ORDER BY opened;

-- name: RecallsBehind :many
SELECT r.workspace_id, r.id, r.turn, r.state, r.opened, r.record FROM recalls r JOIN workspaces w ON w.id = r.workspace_id
WHERE r.state IN ('running', 'ready') AND (r.state = 'running' OR r.seen <> w.versions::bigint + w.marks);

-- name: SaveRecall :execrows
INSERT INTO recalls (workspace_id, id, turn, state, opened, seen, record, traced, judged, delivered_late)
VALUES (@workspace_id, @id, @turn, @state, @opened, @seen, @record, @traced, @judged, @delivered_late)
ON CONFLICT (workspace_id, id) DO UPDATE
SET turn = excluded.turn, state = excluded.state, seen = excluded.seen, record = excluded.record,
    delivered_late = excluded.delivered_late,
    traced = coalesce(excluded.traced, recalls.traced), judged = coalesce(excluded.judged, recalls.judged)
WHERE recalls.turn = excluded.turn - 1;

-- name: RecallPapers :one
SELECT traced, judged FROM recalls WHERE workspace_id = $1 AND id = $2;
