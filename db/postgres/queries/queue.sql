-- name: AddItem :exec
INSERT INTO review_items (workspace_id, id, kind, status, reasons, fact, source, proposal, fingerprint, opened)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10);

-- name: CloseItem :exec
UPDATE review_items SET status = $3, closed = $4, result = $5 WHERE workspace_id = $1 AND id = $2;

-- name: Item :one
SELECT * FROM review_items WHERE workspace_id = $1 AND id = $2;

-- name: PendingItem :one
SELECT * FROM review_items WHERE workspace_id = $1 AND fingerprint = $2 AND status = 'pending';

-- name: Items :many
SELECT * FROM review_items WHERE workspace_id = $1 AND status = $2 AND opened > $3 ORDER BY opened LIMIT $4;

-- name: CountItems :one
SELECT count(*) FROM review_items WHERE workspace_id = $1 AND status = $2;
