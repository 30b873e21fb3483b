-- name: CountQueuedItems :one
SELECT count(*) FROM review_items WHERE workspace_id = $1 AND status = 'pending' AND NOT quiet;

-- name: RaiseItems :exec
UPDATE review_items SET quiet = false, raised = @revision WHERE workspace_id = @workspace_id AND id = ANY(@ids::text[]) AND quiet;

-- name: NewlyQueuedItems :many
SELECT * FROM review_items
WHERE workspace_id = @workspace_id AND status = 'pending' AND NOT quiet
    AND (raised = 0 AND id = ANY(@opened::text[]) OR raised > @since AND raised <= @through)
ORDER BY opened;

-- name: WorkspacesToQuiet :many
SELECT workspace_id FROM workspaces_to_quiet;

-- name: QuietItems :exec
WITH done AS (DELETE FROM workspaces_to_quiet WHERE workspaces_to_quiet.workspace_id = @workspace_id)
UPDATE review_items SET quiet = true WHERE review_items.workspace_id = @workspace_id AND id = ANY(@ids::text[]);
