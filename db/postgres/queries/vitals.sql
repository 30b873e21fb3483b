-- name: Backlogs :many
SELECT 'review'::text AS queue, count(*) AS waiting, coalesce(extract(epoch FROM now() - min(filed_at)), 0)::float8 AS oldest_seconds
FROM review_items WHERE status = 'pending' AND NOT quiet
UNION ALL
SELECT 'messages', count(*), coalesce(extract(epoch FROM now() - min(received_at)), 0) FROM messages WHERE number > 0 AND state = 'waiting'
UNION ALL
SELECT 'failed_messages', count(*), coalesce(extract(epoch FROM now() - min(received_at)), 0) FROM messages WHERE number > 0 AND state = 'failed'
UNION ALL
SELECT 'deliveries', count(*), coalesce(extract(epoch FROM now() - min(received_at)), 0) FROM deliveries WHERE body IS NOT NULL;

-- name: FailingIntegrations :many
SELECT i.type, count(DISTINCT i.id) FILTER (WHERE l.failures > 0 OR i.refusal <> '') AS failing
FROM integrations AS i LEFT JOIN integration_lanes AS l ON l.integration_id = i.id GROUP BY i.type;

-- name: RecentHeads :many
SELECT w.id, w.revision FROM workspaces AS w JOIN ledger AS l ON l.workspace_id = w.id AND l.revision = w.revision
ORDER BY l.at DESC LIMIT @max_rows;
