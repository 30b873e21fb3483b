-- An item that wrote a fact goes with that fact. One whose approval was undone names it no more, and is found by its words.
-- An erased item has its id for a fingerprint.
-- name: ItemsToErase :many
SELECT * FROM review_items
WHERE workspace_id = @workspace_id AND opened > 0 AND fingerprint <> id AND CASE
    WHEN result > 0 THEN result IN (SELECT unnest(@facts::integer[]))
    ELSE fact IN (SELECT unnest(@facts::integer[])) OR source IN (SELECT unnest(@sources::integer[])) OR id IN (SELECT unnest(@ids::text[]))
        OR proposal #>> '{text,content}' = ANY(@wordings::text[]) OR proposal #>> '{text,quote}' = ANY(@wordings::text[])
END
ORDER BY opened;

-- A family is a message with all its revisions and attachments. It is named by the first part of their keys.
-- name: FamiliesToErase :many
SELECT DISTINCT split_part(m.key, '/', 1)::text FROM messages AS m
WHERE m.workspace_id = @workspace_id AND m.number > 0 AND (
    m.source_id IN (SELECT unnest(@source_ids::text[])) OR m.sender IN (SELECT unnest(@source_ids::text[])) OR m.id IN (SELECT unnest(@messages::text[]))
    OR EXISTS (
        SELECT FROM heard_claims AS c
        WHERE c.workspace_id = @workspace_id AND c.message_id = m.id AND (
            c.outcome <> 'outdated' AND c.fact IN (SELECT unnest(@facts::integer[])) OR c.result IN (SELECT unnest(@facts::integer[]))
            OR c.item IN (SELECT unnest(@items::text[])) OR c.quote = ANY(@wordings::text[]) OR c.content = ANY(@wordings::text[])
        )
    )
);

-- name: DescribeFamilies :one
WITH family AS (
    SELECT m.id, m.erased FROM messages AS m
    WHERE m.workspace_id = @workspace_id AND m.number > 0 AND split_part(m.key, '/', 1) IN (SELECT unnest(@families::text[]))
)
SELECT (SELECT count(*) FROM family WHERE NOT erased) AS messages, ARRAY(
    SELECT DISTINCT greatest(c.fact, c.result) FROM heard_claims AS c
    WHERE c.workspace_id = @workspace_id AND c.message_id IN (SELECT id FROM family) AND c.outcome <> 'outdated' AND greatest(c.fact, c.result) > 0
)::integer[] AS facts;

-- LockFamilies waits for whoever is adding a revision or an attachment, so that the next statement sees it.
-- name: LockFamilies :exec
SELECT FROM messages WHERE workspace_id = @workspace_id AND number > 0 AND split_part(key, '/', 1) IN (SELECT unnest(@families::text[])) FOR UPDATE;

-- Only a key made from an outside id is kept. Any other may be a digest of the text or of a file's name, and is scrambled.
-- name: EraseFamilies :exec
WITH named AS (
    SELECT m.id, split_part(m.key, '/', 1) AS family,
        CASE WHEN m.external_id <> '' THEN split_part(m.key, '/', 1) ELSE encode(sha256((@salt::text || split_part(m.key, '/', 1))::bytea), 'hex') END AS root
    FROM messages AS m
    WHERE m.workspace_id = @workspace_id AND m.number > 0 AND NOT m.erased AND split_part(m.key, '/', 1) IN (SELECT unnest(@families::text[]))
), emptied AS (
    UPDATE messages AS m
    SET erased = true, text = '', digest = '', external_id = '', author = '', url = '', file_name = '', failure = '',
        claims = settled, state = CASE WHEN state = 'failed' THEN 'done' ELSE state END,
        key = root || CASE WHEN key = family THEN '' ELSE '/' || encode(sha256((@salt::text || key)::bytea), 'hex') END,
        parent = CASE parent WHEN '' THEN '' WHEN family THEN root ELSE root || '/' || encode(sha256((@salt::text || parent)::bytea), 'hex') END
    FROM named WHERE m.workspace_id = @workspace_id AND m.id = named.id
), files AS (
    DELETE FROM message_files AS f WHERE f.workspace_id = @workspace_id AND f.message_id IN (SELECT id FROM named)
), unsettled AS (
    DELETE FROM message_claims AS u WHERE u.workspace_id = @workspace_id AND u.message_id IN (SELECT id FROM named) AND u.outcome = ''
)
UPDATE message_claims AS c SET content = @placeholder, quote = @placeholder
WHERE c.workspace_id = @workspace_id AND c.message_id IN (SELECT id FROM named) AND c.outcome <> '';

-- The planner needs its samples of these columns, so they are taken again.
-- name: ResampleKeys :exec
ANALYZE messages (key, parent);

-- name: EraseItems :exec
UPDATE review_items SET proposal = jsonb_set(proposal, '{text}', '{"content": ""}'), fingerprint = id
WHERE workspace_id = @workspace_id AND id IN (SELECT unnest(@ids::text[]));

-- name: RewriteTexts :exec
UPDATE ledger SET note = rewritten.note, texts = rewritten.texts
FROM (SELECT unnest(@revisions::bigint[]) AS revision, unnest(@notes::text[]) AS note, unnest(@texts::bytea[]) AS texts) AS rewritten
WHERE workspace_id = @workspace_id AND ledger.revision = rewritten.revision;

-- A server that is composing a notification loses its claim, and so cannot store what it has read.
-- Idle targets are locked too, so that none is claimed before the erasure commits.
-- name: InterruptNotifications :exec
UPDATE notification_targets SET claim = '', due_at = CASE WHEN claim = '' THEN due_at ELSE now() END WHERE workspace_id = $1;

-- The bookmark goes back, so that the rest of the message's news is told again.
-- name: DropNotifications :exec
UPDATE notification_targets SET batch_id = '', batch = NULL, revision = batch_after, told_at = batch_after_at
WHERE workspace_id = @workspace_id AND batch IS NOT NULL
    AND EXISTS (SELECT FROM unnest(@ids::text[]) AS named WHERE position(convert_to(named, 'UTF8') IN batch) > 0);

-- name: ForgetSkipped :exec
UPDATE integration_lanes SET last_skipped = ''
WHERE last_skipped <> '' AND integration_id IN (SELECT id FROM integrations WHERE workspace_id = $1);

-- Postgres keeps its old samples of a table that it finds empty, so a blank, expired row is left for it to sample.
-- name: DropUploads :exec
WITH dropped AS (DELETE FROM import_uploads AS u WHERE u.workspace_id = @workspace_id)
INSERT INTO import_uploads (workspace_id, owner, id, file, name, data, expires_at)
VALUES (@workspace_id, '', gen_random_uuid()::text, '', '', '', 'epoch');

-- name: ResampleUploads :exec
ANALYZE import_uploads (name, data);

-- name: BeginErasure :exec
INSERT INTO unfinished_erasures (workspace_id, revision) VALUES ($1, $2);

-- name: UnfinishedErasures :many
SELECT DISTINCT workspace_id FROM unfinished_erasures;

-- name: FinishErasures :exec
DELETE FROM unfinished_erasures WHERE workspace_id = $1 AND revision <= $2;
