-- name: Imports :many
SELECT l.revision, l.at, l.actor_name, l.note, EXISTS (
    SELECT FROM ledger u
    WHERE u.verb = 'records.import_undone' AND u.subject = l.revision::text AND u.workspace_id = l.workspace_id
) AS undone
FROM ledger l
WHERE l.workspace_id = @workspace_id AND l.verb = 'records.imported' AND l.revision < @before
ORDER BY l.revision DESC LIMIT @most;

-- name: ImportMappings :many
SELECT headings, name, mapping FROM import_mappings WHERE workspace_id = $1 ORDER BY used_at DESC;

-- name: SaveImportMapping :exec
INSERT INTO import_mappings (workspace_id, headings, name, mapping, used_at) VALUES ($1, $2, $3, $4, $5)
ON CONFLICT (workspace_id, headings, name) DO UPDATE SET mapping = excluded.mapping, used_at = excluded.used_at;

-- name: DropOldImportMappings :exec
DELETE FROM import_mappings d WHERE d.workspace_id = @workspace_id AND (d.headings, d.name) IN (
    SELECT m.headings, m.name FROM import_mappings m WHERE m.workspace_id = @workspace_id ORDER BY m.used_at DESC OFFSET @kept
);
