-- name: SaveIntegration :exec
INSERT INTO integrations (id, workspace_id, type, name, trust, settings, sealed, listening_until, created_at)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)
ON CONFLICT (id) DO UPDATE SET name = excluded.name, trust = excluded.trust, settings = excluded.settings,
    sealed = excluded.sealed, listening_until = excluded.listening_until;

-- name: Integration :one
SELECT * FROM integrations WHERE id = $1;

-- name: LockIntegration :exec
SELECT id FROM integrations WHERE id = $1 AND workspace_id = $2 FOR NO KEY UPDATE;

-- name: Integrations :many
SELECT * FROM integrations WHERE workspace_id = $1 ORDER BY created_at, id;

-- name: ReplaceSealed :execrows
UPDATE integrations SET sealed = @sealed WHERE id = @id AND sealed = @old;

-- name: DeleteIntegration :exec
DELETE FROM integrations WHERE id = $1;

-- name: NoteRefusal :exec
UPDATE integrations SET refused_at = sqlc.arg(now)::timestamptz, refusal = @refusal
WHERE id = @id AND (refusal = '' OR refused_at < sqlc.arg(now)::timestamptz - interval '1 minute');

-- name: ClearRefusal :exec
UPDATE integrations SET refusal = '' WHERE id = $1;

-- name: MarkPicked :exec
UPDATE integrations SET picked = true WHERE id = $1;

-- name: AddPlace :exec
INSERT INTO integration_places (integration_id, id, name, url) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING;

-- name: DeletePlace :exec
DELETE FROM integration_places WHERE integration_id = $1 AND id = $2;

-- name: Places :many
SELECT * FROM integration_places WHERE integration_id = $1 ORDER BY name, id;

-- name: AdvancePlace :exec
UPDATE integration_places SET cursor = @cursor, messages = messages + @messages, pulled_at = sqlc.arg(now)::timestamptz,
    caught_up_at = CASE WHEN sqlc.arg(more)::boolean THEN caught_up_at ELSE sqlc.arg(now)::timestamptz END
WHERE integration_id = @integration_id AND id = @id;

-- name: AddDelivery :execrows
INSERT INTO deliveries (integration_id, key, header, body, received_at) VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING;

-- name: NextDelivery :one
SELECT * FROM deliveries WHERE integration_id = $1 AND body IS NOT NULL AND number > $2 ORDER BY number LIMIT 1;

-- name: CloseDelivery :exec
UPDATE deliveries SET header = NULL, body = NULL WHERE integration_id = $1 AND key = $2;

-- name: ForgetDeliveries :exec
DELETE FROM deliveries WHERE body IS NULL AND received_at < $1;

-- name: AddArchive :execrows
INSERT INTO integration_archives (integration_id, data) VALUES ($1, $2) ON CONFLICT DO NOTHING;

-- name: Archive :one
SELECT data, cursor FROM integration_archives WHERE integration_id = $1;

-- name: AdvanceArchive :exec
UPDATE integration_archives SET cursor = $2 WHERE integration_id = $1;

-- name: DeleteArchive :exec
DELETE FROM integration_archives WHERE integration_id = $1;

-- name: IntegrationNote :one
SELECT value FROM integration_notes WHERE integration_id = $1 AND key = $2;

-- name: SaveIntegrationNote :exec
INSERT INTO integration_notes (integration_id, key, value) VALUES ($1, $2, $3)
ON CONFLICT (integration_id, key) DO UPDATE SET value = excluded.value;

-- name: DeleteIntegrationNote :exec
DELETE FROM integration_notes WHERE integration_id = $1 AND key = $2;
