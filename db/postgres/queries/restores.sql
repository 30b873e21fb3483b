-- name: MarkWorkspacesToPause :exec
INSERT INTO workspaces_to_pause (workspace_id, backed_up_at) SELECT id, @backed_up_at FROM workspaces ON CONFLICT DO NOTHING;

-- name: WorkspacesToPause :many
SELECT p.workspace_id, w.slug, p.backed_up_at FROM workspaces_to_pause AS p JOIN workspaces AS w ON w.id = p.workspace_id ORDER BY w.slug;

-- name: UnmarkWorkspaceToPause :exec
DELETE FROM workspaces_to_pause WHERE workspace_id = $1;
