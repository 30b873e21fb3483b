-- An item that wrote a fact goes with that fact. One whose approval was undone names it no more, and is found by its words.
-- An erased item has its id for a fingerprint.
-- name: ItemsToErase :many
SELECT * FROM review_items
WHERE workspace_id = @workspace_id AND opened > 0 AND fingerprint <> id AND (
    source IN (SELECT unnest(@sources::integer[])) OR id IN (SELECT unnest(@ids::text[]))
    OR result IN (SELECT unnest(@facts::integer[]))
    OR result = 0 AND (proposal #>> '{text,content}' = ANY(@wordings::text[]) OR proposal #>> '{text,quote}' = ANY(@wordings::text[]))
)
ORDER BY opened;

-- name: ItemsAboutFacts :many
SELECT * FROM review_items
WHERE workspace_id = @workspace_id AND opened > 0 AND fingerprint <> id AND (
    fact IN (SELECT unnest(@facts::integer[])) OR candidates && @facts::integer[]
    OR result IN (SELECT unnest(@successors::integer[]))
)
ORDER BY opened;

-- name: MessagesOutside :many
SELECT id FROM messages
WHERE workspace_id = @workspace_id AND id = ANY(@ids::text[]) AND NOT erased
    AND split_part(key, '/', 1) NOT IN (SELECT unnest(@families::text[]));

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

-- A connector delivers a message's quotes and files as parts, which have its time and an id that continues its own.
-- name: FamiliesOfParts :many
SELECT DISTINCT split_part(part.key, '/', 1)::text
FROM messages AS whole
JOIN messages AS part ON part.sender = whole.sender AND coalesce(part.sent_at, 'epoch') = coalesce(whole.sent_at, 'epoch')
WHERE whole.workspace_id = @workspace_id AND whole.number > 0 AND part.workspace_id = @workspace_id AND part.number > 0
    AND split_part(whole.key, '/', 1) IN (SELECT unnest(@families::text[])) AND starts_with(whole.sender, @connector_prefix::text)
    AND whole.external_id <> '' AND starts_with(part.external_id, whole.external_id || '/');

-- What someone passes on has a source of its own in the same place, and is credited to their name after a prefix.
-- It is theirs if it is a part of their message. If it came with no words of theirs, they must have no namesake in that place.
-- name: PassedOnSources :many
WITH heard AS (
    SELECT m.source_id, split_part(m.source_id, '.', 1) AS place, m.author, m.external_id, coalesce(m.sent_at, 'epoch') AS sent_at,
        m.source_id IN (SELECT unnest(@speakers::text[])) AS own
    FROM messages AS m
    WHERE m.workspace_id = @workspace_id AND m.number > 0 AND NOT m.erased AND starts_with(m.source_id, @connector_prefix::text)
), sole_names AS (
    SELECT place, author FROM heard GROUP BY place, author HAVING bool_and(own)
)
SELECT part.source_id::text FROM heard AS part
JOIN heard AS whole ON whole.place = part.place AND whole.sent_at = part.sent_at
WHERE whole.own AND NOT part.own AND starts_with(part.author, @passed_on_by::text) AND starts_with(part.external_id, whole.external_id || '/')
UNION
SELECT part.source_id::text FROM heard AS part
JOIN sole_names ON sole_names.place = part.place AND part.author = @passed_on_by::text || sole_names.author
WHERE NOT part.own;

-- name: SurvivingConfirmations :many
SELECT * FROM heard_claims AS c
WHERE c.workspace_id = @workspace_id AND c.fact > 0 AND c.fact = ANY(@facts::integer[])
    AND c.outcome = 'confirmed' AND c.firm AND NOT c.withdrawn AND c.content <> @placeholder::text
    AND split_part(c.key, '/', 1) NOT IN (SELECT unnest(@families::text[]))
ORDER BY said_at DESC, message_id, position;

-- name: OthersMessages :many
SELECT id, source_id, file_name, left(text, 300)::text AS text, count(*) OVER () AS total FROM messages
WHERE workspace_id = @workspace_id AND number > 0 AND NOT erased AND NOT deleted
    AND split_part(key, '/', 1) IN (SELECT unnest(@families::text[]))
    AND source_id NOT IN (SELECT unnest(@owners::text[])) AND sender NOT IN (SELECT unnest(@owners::text[]))
ORDER BY number LIMIT @max_rows;

-- name: WaitingUploads :many
SELECT owner, name FROM import_uploads WHERE workspace_id = $1 AND expires_at > now() ORDER BY owner, id, file;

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
    SET erased = true, mentions = '{}', text = '', digest = '', external_id = '', author = '', url = '', file_name = '', failure = '',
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
UPDATE review_items SET proposal = jsonb_set(proposal, '{text}', '{"content": ""}'), fingerprint = id, mentions = '{}'
WHERE workspace_id = @workspace_id AND id IN (SELECT unnest(@ids::text[]));

-- name: EraseItemReasons :exec
UPDATE review_items SET proposal = proposal #- '{text,note}'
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
