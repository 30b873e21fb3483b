-- name: AddMessage :execrows
INSERT INTO messages (workspace_id, id, key, revision, parent, digest, sender, sender_name, sender_person, sender_vouches,
    source_id, external_id, author, url, file_name, text, deleted, sent_at, sent_offset, edited_at, received_at, erased, mentions)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19, $20, $21, $22, $23)
ON CONFLICT (workspace_id, key, revision) DO NOTHING;

-- name: AddMessageFile :exec
INSERT INTO message_files (workspace_id, message_id, data) VALUES ($1, $2, $3);

-- name: MessageFile :one
SELECT data FROM message_files WHERE workspace_id = $1 AND message_id = $2;

-- name: Message :one
SELECT * FROM message_revisions WHERE workspace_id = $1 AND id = $2;

-- The lock keeps an erasure from passing between this and the revision that follows from it.
-- name: LatestMessage :one
SELECT * FROM message_revisions WHERE workspace_id = $1 AND key = $2 ORDER BY revision DESC LIMIT 1 FOR KEY SHARE;

-- name: ErasedMessages :many
SELECT id, key, sender FROM messages WHERE workspace_id = $1 AND erased AND sent_at = $2 AND parent = '';

-- name: AttachedKeys :many
SELECT DISTINCT key FROM messages WHERE workspace_id = $1 AND parent = $2 AND parent <> '' ORDER BY key;

-- name: SaveMessageText :execrows
UPDATE messages SET text = $3, author = $4, url = $5, sent_at = $6, sent_offset = $7, mentions = $8
WHERE workspace_id = $1 AND id = $2 AND text = '' AND NOT erased;

-- name: SaveMessageState :exec
UPDATE messages SET state = @state, failure = CASE WHEN erased THEN '' ELSE @failure::text END, attempts = @attempts
WHERE workspace_id = @workspace_id AND id = @id AND state = 'waiting' AND settled = @settled;

-- name: ReopenMessages :many
UPDATE messages SET state = 'waiting', failure = '', attempts = 0
WHERE workspace_id = @workspace_id AND number > 0 AND state = 'failed' AND (@id::text = '' OR id = @id::text)
RETURNING id, (file_name <> '')::boolean AS has_file;

-- name: Messages :many
SELECT id, number, revision, replaced, sender_name, source_id, author, file_name, left(text, 300)::text AS text, deleted, erased,
    received_at, state, failure, attempts, claims, settled,
    ARRAY(
        SELECT CASE WHEN item_quiet THEN 'quiet' ELSE outcome END || ' ' || count(*) FROM heard_claims AS c
        WHERE c.workspace_id = m.workspace_id AND c.message_id = m.id AND position >= 0 AND outcome <> '' GROUP BY outcome, item_quiet
    )::text[] AS outcomes
FROM message_revisions AS m
WHERE m.workspace_id = @workspace_id AND m.id = ANY(ARRAY(
    (SELECT every.id FROM messages AS every
     WHERE every.workspace_id = @workspace_id AND @state::text = '' AND every.number > 0 AND every.number < @before ORDER BY every.number DESC LIMIT @max_rows)
    UNION ALL
    (SELECT open.id FROM messages AS open
     WHERE open.workspace_id = @workspace_id AND open.state <> 'done' AND open.state = @state::text AND open.number > 0 AND open.number < @before
     ORDER BY open.number DESC LIMIT @max_rows)
))
ORDER BY number DESC;

-- name: CountMessages :one
SELECT count(*) FILTER (WHERE state = 'waiting') AS waiting, count(*) FILTER (WHERE state = 'failed') AS failed,
    coalesce(sum(attempts), 0)::bigint AS attempts,
    (SELECT coalesce(max(number), 0) FROM messages AS m WHERE m.workspace_id = @workspace_id AND m.number > 0)::bigint AS last,
    (SELECT count(*) FROM (SELECT FROM messages AS m WHERE m.workspace_id = @workspace_id AND m.number > 0 LIMIT @count_to) AS counted) AS total
FROM messages WHERE messages.workspace_id = @workspace_id AND messages.number > 0 AND state <> 'done';

-- name: Progress :many
SELECT id, claims, settled, state, replaced, erased FROM message_revisions WHERE workspace_id = @workspace_id AND id = ANY(@ids::text[]);

-- name: SaveProgress :exec
WITH moved AS (
    UPDATE messages SET claims = saved.found, settled = saved.done, state = saved.state, failure = '', attempts = 0
    FROM (SELECT unnest(@ids::text[]) AS id, unnest(@found::integer[]) AS found, unnest(@done::integer[]) AS done, unnest(@states::text[]) AS state) AS saved
    WHERE messages.workspace_id = @workspace_id AND messages.id = ANY(@ids::text[]) AND messages.id = saved.id
)
INSERT INTO message_claims (workspace_id, message_id, position, content, quote, confidence, outcome, fact, item, source, said_at, firm)
SELECT @workspace_id, unnest(@messages::text[]), unnest(@positions::integer[]), unnest(@contents::text[]), unnest(@quotes::text[]),
    unnest(@confidences::double precision[]), unnest(@outcomes::text[]), unnest(@facts::integer[]), unnest(@items::text[]),
    unnest(@sources::integer[]), unnest(@said_ats::timestamptz[]), unnest(@firm::boolean[])
ON CONFLICT (workspace_id, message_id, position) DO UPDATE
SET outcome = excluded.outcome, fact = excluded.fact, item = excluded.item, source = excluded.source, said_at = excluded.said_at, firm = excluded.firm;

-- name: MessageClaims :many
SELECT * FROM heard_claims WHERE workspace_id = $1 AND message_id = $2 AND position >= $3 ORDER BY position LIMIT $4;

-- name: EarlierClaims :many
SELECT * FROM heard_claims
WHERE workspace_id = @workspace_id AND key = @key AND revision < @revision AND outcome <> ''
    AND (NOT withdrawn OR @withdrawn_too::boolean)
ORDER BY revision, position;

-- name: WithdrawEarlierClaims :exec
UPDATE message_claims AS c SET withdrawn = true FROM messages AS m
WHERE m.workspace_id = $1 AND m.key = $2 AND m.revision < $3 AND c.workspace_id = m.workspace_id AND c.message_id = m.id AND NOT c.withdrawn;

-- name: ClaimsAbout :many
SELECT * FROM heard_claims AS heard
WHERE heard.workspace_id = @workspace_id AND heard.outcome <> 'outdated' AND (heard.fact > 0 AND heard.fact = ANY(@facts::integer[]) OR heard.item <> '' AND heard.item = ANY(@items::text[] || ARRAY(
    SELECT i.id FROM review_items AS i WHERE i.workspace_id = @workspace_id AND i.result > 0 AND i.result = ANY(@facts::integer[])
)))
ORDER BY said_at DESC, message_id, position LIMIT @max_rows;

-- name: LastSaid :many
SELECT fact, source, sender, max(said_at)::timestamptz AS said_at FROM heard_claims
WHERE workspace_id = @workspace_id AND fact > 0 AND fact = ANY(@facts::integer[]) AND outcome = 'confirmed' AND firm AND NOT withdrawn
GROUP BY fact, source, sender;

-- name: OutdatedBy :many
SELECT DISTINCT content FROM message_claims
WHERE workspace_id = $1 AND fact > 0 AND fact = $2 AND outcome = 'outdated' AND NOT withdrawn LIMIT $3;

-- name: RejectedItem :one
SELECT * FROM review_items WHERE workspace_id = $1 AND fingerprint = $2 AND status = 'rejected' ORDER BY closed DESC LIMIT 1;

-- name: RefileItem :exec
UPDATE review_items SET kind = $3, fact = $4, candidates = $5, reasons = $6, quiet = false WHERE workspace_id = $1 AND id = $2;

-- name: MessageRevision :one
SELECT * FROM message_revisions WHERE workspace_id = $1 AND key = $2 AND revision = $3;

-- name: EarlierUploads :many
SELECT * FROM message_revisions
WHERE workspace_id = @workspace_id AND file_name <> '' AND file_name = @file_name AND source_id = @source_id AND external_id = ''
    AND number < @before AND text <> '' AND NOT replaced AND key NOT LIKE '%/%/%'
ORDER BY number DESC LIMIT @max_rows;

-- name: SaveMessageKey :exec
UPDATE messages SET key = $3, revision = $4 WHERE workspace_id = $1 AND id = $2;
