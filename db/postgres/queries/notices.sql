-- name: Notices :many
SELECT * FROM recall_notices
WHERE workspace_id = @workspace_id AND recall_id = @recall_id AND (@recipient::integer = 0 OR recipient = @recipient) ORDER BY recipient;

-- name: SaveNotice :exec
INSERT INTO recall_notices (workspace_id, recall_id, recipient, record, due_at) VALUES ($1, $2, $3, $4, $5)
ON CONFLICT (workspace_id, recall_id, recipient) DO UPDATE SET record = excluded.record, due_at = excluded.due_at;

-- name: ClaimNotice :one
UPDATE recall_notices n SET due_at = @until::timestamptz
FROM workspaces w
WHERE w.id = n.workspace_id AND (n.workspace_id, n.recall_id, n.recipient) = (
    SELECT due.workspace_id, due.recall_id, due.recipient FROM recall_notices due
    WHERE due.due_at <= @now::timestamptz ORDER BY due.due_at LIMIT 1 FOR UPDATE SKIP LOCKED
)
RETURNING n.workspace_id, n.recall_id, n.recipient, w.slug;

-- name: KindsOfTarget :many
SELECT DISTINCT kind FROM notification_targets WHERE workspace_id = @workspace_id AND @topic::text = ANY (topics);
