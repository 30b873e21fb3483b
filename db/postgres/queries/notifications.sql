-- A person who changes their pace is not kept waiting by the old one.
-- name: SaveTarget :exec
INSERT INTO notification_targets AS t (id, workspace_id, user_id, kind, name, host, address, secret, topics, pace, revision, told_at, due_at)
SELECT @id, w.id, nullif(@user_id::text, ''), @kind, @name, @host, coalesce(@address::bytea, ''), coalesce(@secret::bytea, ''),
    @topics::text[], @pace, w.revision, @now, @now
FROM workspaces w WHERE w.id = @workspace_id
ON CONFLICT (workspace_id, user_id) DO UPDATE SET topics = excluded.topics, pace = excluded.pace,
    due_at = CASE WHEN t.claim = '' AND t.pace <> excluded.pace THEN excluded.due_at ELSE t.due_at END;

-- name: Targets :many
SELECT * FROM notification_targets WHERE workspace_id = $1 AND user_id IS NULL ORDER BY name, id;

-- name: PersonsTarget :one
SELECT * FROM notification_targets WHERE workspace_id = @workspace_id AND user_id = @user_id::text;

-- name: RemovePersonsTarget :exec
DELETE FROM notification_targets WHERE workspace_id = @workspace_id AND user_id = @user_id::text;

-- name: RemoveTarget :exec
DELETE FROM notification_targets WHERE workspace_id = $1 AND id = $2;

-- name: ResumeTarget :exec
UPDATE notification_targets SET stopped = false, attempts = 0, failure = '', due_at = @now
WHERE workspace_id = @workspace_id AND id = @id AND claim = '';

-- name: ClaimTarget :one
UPDATE notification_targets t SET claim = @claim, due_at = @until
FROM workspaces w
WHERE w.id = t.workspace_id AND t.id = (
    SELECT due.id FROM notification_targets due JOIN workspaces head ON head.id = due.workspace_id
    WHERE NOT due.stopped AND due.due_at <= @now AND (due.batch_id <> '' OR due.revision < head.revision OR due.next_expiry <= @now)
    ORDER BY due.due_at LIMIT 1 FOR UPDATE OF due SKIP LOCKED
)
RETURNING sqlc.embed(t), w.slug;

-- name: SaveTargetProgress :execrows
UPDATE notification_targets
SET revision = @revision, told_at = @told_at, next_expiry = @next_expiry, batch_id = @batch_id, batch = @batch, attempts = @attempts,
    batch_after = CASE WHEN batch_id = '' THEN revision ELSE batch_after END,
    batch_after_at = CASE WHEN batch_id = '' THEN told_at ELSE batch_after_at END,
    due_at = @due_at, stopped = @stopped, sent_at = @sent_at, failure = @failure, claim = CASE WHEN @release::boolean THEN '' ELSE claim END
WHERE id = @id AND claim = @claim;
