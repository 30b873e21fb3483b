-- A digest covers the workspace, so the index of digests alone finds the rows.
-- name: Mentions :many
SELECT wanted.key::bigint AS key, found.id::text AS id, found.status::text AS status, found.source::integer AS source,
    found.source_id::text AS source_id, found.text::text AS text
FROM (SELECT unnest(@keys::bigint[]) AS key) AS wanted, LATERAL (
    (SELECT m.id, '' AS status, 0 AS source, m.source_id, m.text FROM messages AS m
    WHERE m.mentions <> '{}' AND m.mentions @> ARRAY[wanted.key] AND m.workspace_id || '' = @workspace_id::text
    ORDER BY m.number + 0 DESC LIMIT 10)
    UNION ALL
    (SELECT i.id, i.status, i.source, '', concat_ws(' . ', i.proposal #>> '{text,content}', i.proposal #>> '{text,quote}')
    FROM review_items AS i
    WHERE i.mentions <> '{}' AND i.mentions @> ARRAY[wanted.key] AND i.workspace_id || '' = @workspace_id::text
        AND i.status IN ('pending', 'rejected')
    ORDER BY i.status DESC, i.opened + 0 DESC LIMIT 10)
) AS found;

-- name: MessagesWithoutMentions :many
SELECT workspace_id, id, text FROM messages WHERE mentions IS NULL ORDER BY number LIMIT 100;

-- name: ItemsWithoutMentions :many
SELECT workspace_id, id, concat_ws(' . ', proposal #>> '{text,content}', proposal #>> '{text,quote}')::text AS text
FROM review_items WHERE mentions IS NULL ORDER BY opened LIMIT 100;

-- A row that has been erased or read meanwhile has mentions already.
-- name: SaveMessageMentions :exec
UPDATE messages SET mentions = $3 WHERE workspace_id = $1 AND id = $2 AND mentions IS NULL;

-- name: SaveItemMentions :exec
UPDATE review_items SET mentions = $3 WHERE workspace_id = $1 AND id = $2 AND mentions IS NULL;
