-- name: Workspace :one
SELECT * FROM workspaces WHERE id = $1;

-- name: AllWorkspaces :many
SELECT * FROM workspaces ORDER BY slug;

-- name: LockWorkspace :one
SELECT * FROM workspaces WHERE id = $1 FOR NO KEY UPDATE;

-- name: SaveSettings :exec
UPDATE workspaces SET settings = $2 WHERE id = $1;

-- name: AppendEntries :exec
WITH moved AS (
    UPDATE workspaces
    SET revision = @head_revision, hash = @head_hash, sources = @sources, things = @things, versions = @versions, marks = @marks, checksum = @checksum
    WHERE id = @workspace_id
)
INSERT INTO ledger (workspace_id, revision, at, actor, actor_name, verb, subject, count, note, previous, hash, body, texts)
SELECT @workspace_id, unnest(@revisions::bigint[]), unnest(@ats::timestamptz[]), unnest(@actors::text[]), unnest(@actor_names::text[]),
       unnest(@verbs::text[]), unnest(@subjects::text[]), unnest(@counts::integer[]), unnest(@notes::text[]),
       unnest(@previous::text[]), unnest(@hashes::text[]), unnest(@bodies::bytea[]), unnest(@texts::bytea[]);

-- Entries stops after the one that takes the page past 8 MB, since a batch can be 16.
-- name: Entries :many
SELECT revision, at, actor, actor_name, verb, subject, count, note, previous, hash, body, texts
FROM (
    SELECT page.*, coalesce(sum(octet_length(body) + octet_length(texts))
        OVER (ORDER BY revision ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING), 0) AS bytes_before
    FROM (
        SELECT * FROM ledger
        WHERE workspace_id = @workspace_id AND revision > @after::bigint AND revision <= @through::bigint
    ) AS page
) AS sized
WHERE bytes_before < 8388608
ORDER BY revision;

-- name: RevisionAt :one
SELECT coalesce((SELECT revision FROM ledger WHERE workspace_id = $1 AND at > '-infinity' AND at <= $2 ORDER BY at DESC, revision DESC LIMIT 1), 0)::bigint;
