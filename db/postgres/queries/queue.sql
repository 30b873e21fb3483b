-- name: AddItem :exec
INSERT INTO review_items (workspace_id, id, kind, status, reasons, fact, source, proposal, fingerprint, opened, candidates, quiet, mentions)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13);

-- name: SaveItems :exec
UPDATE review_items SET status = saved.status, fact = saved.fact, closed = saved.closed, result = saved.result,
    quiet = saved.quiet, raised = 0
FROM (
    SELECT unnest(@ids::text[]) AS id, unnest(@statuses::text[]) AS status, unnest(@facts::integer[]) AS fact,
        unnest(@closed::integer[]) AS closed, unnest(@results::integer[]) AS result, unnest(@quiet::boolean[]) AS quiet
) AS saved
WHERE workspace_id = @workspace_id AND review_items.id = saved.id;

-- name: Item :one
SELECT * FROM review_items WHERE workspace_id = $1 AND id = $2;

-- name: PendingItem :one
SELECT * FROM review_items WHERE workspace_id = $1 AND fingerprint = $2 AND status = 'pending';

-- name: Items :many
SELECT * FROM review_items WHERE workspace_id = $1 AND status = $2 AND quiet = $3 AND opened > 0 AND opened > $4 ORDER BY opened LIMIT $5;

-- name: CountItems :one
SELECT count(*) FROM review_items WHERE workspace_id = $1 AND status = $2 AND quiet = $3 AND opened > 0;
