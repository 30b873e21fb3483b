-- name: StageParts :exec
INSERT INTO ledger_parts (workspace_id, plan, number, part)
SELECT @workspace_id, @plan, unnest(@numbers::integer[]), unnest(@parts::bytea[]);

-- name: StagedPart :one
SELECT part FROM ledger_parts WHERE workspace_id = $1 AND plan = $2 AND number = $3;

-- name: DropParts :exec
DELETE FROM ledger_parts WHERE workspace_id = $1 AND plan = $2;

-- name: DropAllParts :exec
DELETE FROM ledger_parts WHERE workspace_id = $1;

-- name: DropAbandonedParts :exec
DELETE FROM ledger_parts WHERE workspace_id = $1 AND staged_at < now() - interval '1 day';

-- name: CountContinued :one
SELECT count(*) FROM ledger
WHERE workspace_id = @workspace_id AND verb = 'write.continued' AND revision >= @since::bigint AND revision < @until::bigint;

-- name: LastErasure :one
SELECT coalesce(max(revision), 0)::bigint FROM ledger WHERE workspace_id = $1 AND verb LIKE '%.erased';
