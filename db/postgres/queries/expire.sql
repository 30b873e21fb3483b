-- name: ExpiringWorkspaces :many
SELECT id FROM workspaces WHERE (settings ->> 'keep_text_days')::integer > 0 ORDER BY id;

-- name: FactsHeardSince :many
SELECT DISTINCT c.fact FROM messages AS m
JOIN message_claims AS c ON c.workspace_id = m.workspace_id AND c.message_id = m.id
WHERE m.workspace_id = @workspace_id AND m.number > 0 AND m.received_at >= @since AND c.fact > 0;

-- An erased item has its id for a fingerprint.
-- name: ItemsWithText :many
SELECT * FROM review_items
WHERE workspace_id = @workspace_id AND opened > 0 AND opened > @after AND fingerprint <> id ORDER BY opened LIMIT @max_rows;

-- name: OldFamilies :many
SELECT split_part(m.key, '/', 1)::text AS family,
    array_remove(array_agg(DISTINCT coalesce(greatest(c.fact, i.result), 0)), 0)::integer[] AS facts
FROM messages AS m
LEFT JOIN message_claims AS c ON c.workspace_id = m.workspace_id AND c.message_id = m.id AND c.outcome <> 'outdated'
LEFT JOIN review_items AS i ON i.workspace_id = c.workspace_id AND i.id = c.item
WHERE m.workspace_id = @workspace_id AND m.number > 0 AND NOT m.erased
    AND (@every::boolean OR split_part(m.key, '/', 1) IN (SELECT unnest(@among::text[])))
GROUP BY 1
HAVING max(m.received_at) < @before::timestamptz AND NOT bool_or(m.state = 'waiting' OR coalesce(i.status = 'pending', false));
