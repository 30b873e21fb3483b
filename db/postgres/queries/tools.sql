-- name: Tools :many
SELECT * FROM tools WHERE workspace_id = $1 ORDER BY name;

-- name: Tool :one
SELECT * FROM tools WHERE name = $1 AND workspace_id = $2;

-- name: SeeTools :exec
INSERT INTO tools AS t (workspace_id, seen_at, name, summary, input_schema, read_only, digest)
SELECT @workspace_id, @at::timestamptz, unnest(@names::text[]), unnest(@summaries::text[]), unnest(@schemas::bytea[]),
    unnest(@read_only::boolean[]), unnest(@digests::text[])
ON CONFLICT (name, workspace_id) DO UPDATE
SET summary = excluded.summary, input_schema = excluded.input_schema, read_only = excluded.read_only,
    digest = excluded.digest, seen_at = excluded.seen_at,
    changed = t.changed OR t.description IS NOT NULL AND t.digest NOT IN ('', excluded.digest)
WHERE excluded.digest <> '';

-- name: DescribeTool :exec
INSERT INTO tools AS t (workspace_id, name, description, source_id) VALUES (@workspace_id, @name, @description, @source_id)
ON CONFLICT (name, workspace_id) DO UPDATE
SET description = excluded.description, source_id = excluded.source_id, changed = t.digest <> @digest;
