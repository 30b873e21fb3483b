-- name: WaitingItems :many
SELECT id, kind, reasons, fact, candidates, source, opened, assignee, snoozed_until, quiet,
    (CASE WHEN @words::text = '' THEN false ELSE strpos(
        lower(concat_ws(E'\n', proposal #>> '{text,content}', proposal #>> '{text,quote}', proposal #>> '{text,author}', proposal #>> '{text,note}')),
        lower(@words::text)) > 0 END)::boolean AS mentions
FROM review_items WHERE workspace_id = @workspace_id AND status = 'pending' AND opened > 0 AND (NOT quiet OR @quiet_too::boolean);

-- name: ItemsByID :many
SELECT * FROM review_items WHERE workspace_id = @workspace_id AND id = ANY(@ids::text[]);

-- name: DecidedItems :many
SELECT * FROM review_items WHERE workspace_id = @workspace_id AND closed > 0 AND closed < @before ORDER BY closed DESC LIMIT @max_rows;

-- name: CountDecidedItems :one
SELECT count(*) FROM review_items WHERE workspace_id = $1 AND closed > 0;

-- name: AnyPendingItem :one
SELECT EXISTS (SELECT FROM review_items WHERE workspace_id = @workspace_id AND status = 'pending' AND fingerprint = ANY(@fingerprints::text[]));

-- Assigning or snoozing a quiet item asks for attention, and so puts it in the queue.
-- name: AssignItems :exec
UPDATE review_items SET assignee = @assignee, assignee_name = @assignee_name, quiet = quiet AND @assignee = ''
WHERE workspace_id = @workspace_id AND id = ANY(@ids::text[]);

-- name: ReleaseItems :exec
UPDATE review_items SET assignee = '', assignee_name = '' WHERE workspace_id = $1 AND opened > 0 AND assignee = $2;

-- name: SnoozeItems :exec
UPDATE review_items SET snoozed_until = @until, quiet = false WHERE workspace_id = @workspace_id AND id = ANY(@ids::text[]);

-- name: SavePresence :exec
INSERT INTO review_presence (workspace_id, person, name, item, seen_at) VALUES ($1, $2, $3, $4, $5)
ON CONFLICT (workspace_id, person) DO UPDATE SET name = excluded.name, item = excluded.item, seen_at = excluded.seen_at;

-- name: Presences :many
SELECT person, name, item, seen_at FROM review_presence WHERE workspace_id = $1 AND seen_at > $2 ORDER BY name;

-- name: Reviewers :many
SELECT users.id, users.email FROM members JOIN users ON users.id = members.user_id
WHERE members.workspace_id = $1 AND members.role <> 'viewer' ORDER BY users.email;
