-- The lock makes a change of password wait, so that it also ends a session begun with the old one.
-- name: AddSession :execrows
INSERT INTO sessions (id, hash, user_id, method, address, browser, created_at, seen_at, expires_at)
SELECT @id, @hash, users.id, @method, @address, @browser, @created_at, @created_at, @expires_at
FROM users WHERE users.id = @user_id AND password_hash = @password_hash FOR SHARE;

-- name: SessionWithHash :many
SELECT sqlc.embed(sessions), sqlc.embed(users), coalesce(members.role, '')::text AS member_role,
       coalesce(w.id, '') AS workspace_id, coalesce(w.slug, '') AS slug, coalesce(w.name, '') AS name,
       coalesce(w.settings ->> 'time_zone', '')::text AS time_zone,
       coalesce(w.revision, 0) AS revision, coalesce(w.hash, '') AS head_hash, coalesce(w.checksum, 0) AS checksum,
       coalesce(w.sources, 0) AS sources, coalesce(w.things, 0) AS things, coalesce(w.versions, 0) AS versions, coalesce(w.marks, 0) AS marks
FROM sessions
JOIN users ON users.id = sessions.user_id
LEFT JOIN members ON members.user_id = users.id
LEFT JOIN workspaces w ON w.id = members.workspace_id
WHERE sessions.hash = $1
ORDER BY members.joined_at, w.slug;

-- name: Sessions :many
SELECT * FROM sessions WHERE user_id = $1 AND expires_at > $2 ORDER BY seen_at DESC, id;

-- name: TouchSession :exec
UPDATE sessions SET seen_at = $2 WHERE id = $1;

-- name: EndSession :execrows
DELETE FROM sessions WHERE user_id = $1 AND id = $2;

-- name: EndSessions :exec
DELETE FROM sessions WHERE user_id = @user_id AND id <> @kept;

-- name: AddAgent :exec
INSERT INTO agents (workspace_id, name, vouches) VALUES ($1, $2, $3);

-- name: Agents :many
SELECT name, vouches FROM agents WHERE workspace_id = $1 ORDER BY name;

-- name: AddKey :exec
INSERT INTO keys (id, hash, workspace_id, agent, prefix, role, created_by, created_at, expires_at) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9);

-- name: KeyWithHash :one
SELECT sqlc.embed(keys), agents.vouches, sqlc.embed(workspaces)
FROM keys
JOIN agents ON agents.workspace_id = keys.workspace_id AND agents.name = keys.agent
JOIN workspaces ON workspaces.id = keys.workspace_id
WHERE keys.hash = $1;

-- name: Keys :many
SELECT * FROM keys WHERE workspace_id = $1 ORDER BY agent, created_at DESC, id;

-- name: TouchKey :exec
UPDATE keys SET used_at = $2 WHERE id = (SELECT k.id FROM keys k WHERE k.id = $1 FOR UPDATE SKIP LOCKED);

-- name: RevokeKey :one
UPDATE keys SET revoked_at = $3 WHERE workspace_id = $1 AND id = $2 AND revoked_at IS NULL RETURNING *;

-- name: RetireKey :one
UPDATE keys SET retires_at = $3 WHERE workspace_id = $1 AND id = $2 AND revoked_at IS NULL AND retires_at IS NULL RETURNING *;

-- name: AddLink :exec
INSERT INTO links (id, hash, kind, workspace_id, email, role, created_by, expires_at)
VALUES (@id, @hash, @kind, nullif(@workspace_id::text, ''), @email, @role, @created_by, @expires_at);

-- name: LinkWithHash :one
SELECT sqlc.embed(links), coalesce(slug, '') AS slug, coalesce(name, '') AS name
FROM links LEFT JOIN workspaces ON workspaces.id = links.workspace_id WHERE links.hash = $1;

-- name: Links :many
SELECT * FROM links WHERE workspace_id = @workspace_id::text AND kind = @kind AND expires_at > @now ORDER BY email;

-- name: RemoveLink :execrows
DELETE FROM links WHERE id = $1;

-- name: RemoveLinksTo :exec
DELETE FROM links WHERE kind = $1 AND email = $2;

-- name: RemoveLinksOfKind :many
DELETE FROM links WHERE kind = $1 RETURNING id;

-- name: CountAttempt :one
INSERT INTO attempts (bucket, count, resets_at) VALUES (@bucket, 1, @resets_at)
ON CONFLICT (bucket) DO UPDATE
SET count = CASE WHEN attempts.resets_at <= @now THEN 1 ELSE attempts.count + 1 END,
    resets_at = CASE WHEN attempts.resets_at <= @now THEN excluded.resets_at ELSE attempts.resets_at END
RETURNING count;

-- name: RefundAttempt :exec
UPDATE attempts SET count = count - 1 WHERE bucket = $1 AND count > 0;

-- name: Sweep :exec
WITH s AS (DELETE FROM sessions WHERE id IN (SELECT id FROM sessions WHERE sessions.expires_at <= @now FOR UPDATE SKIP LOCKED)),
     l AS (DELETE FROM links WHERE id IN (SELECT id FROM links WHERE links.expires_at <= @now FOR UPDATE SKIP LOCKED)),
     u AS (DELETE FROM import_uploads WHERE id IN (SELECT id FROM import_uploads WHERE import_uploads.expires_at <= @now FOR UPDATE SKIP LOCKED))
DELETE FROM attempts WHERE bucket IN (SELECT a.bucket FROM attempts a WHERE a.resets_at <= @now FOR UPDATE SKIP LOCKED);
