-- name: EmbeddingBacklogs :many
SELECT w.id, w.versions
FROM workspaces AS w LEFT JOIN embedding_progress AS p ON p.workspace_id = w.id
WHERE w.versions > coalesce(p.through, 0);

-- name: TryLockEmbeddings :one
SELECT pg_try_advisory_xact_lock(hashtextextended('embeddings:' || @workspace_id::text, 0));

-- name: EmbeddedThrough :one
SELECT coalesce((SELECT through FROM embedding_progress WHERE workspace_id = $1), 0)::integer;

-- name: SaveEmbeddings :exec
WITH moved AS (
    INSERT INTO embedding_progress (workspace_id, through) VALUES (@workspace_id, @through)
    ON CONFLICT (workspace_id) DO UPDATE SET through = excluded.through
)
INSERT INTO embeddings (workspace_id, version, signs, vector)
SELECT @workspace_id, unnest(@versions::integer[]), unnest(@signs::bytea[]), unnest(@vectors::bytea[])
ON CONFLICT DO NOTHING;

-- EraseEmbeddings leaves an empty row even where there was none, which keeps out a vector that is being computed.
-- name: EraseEmbeddings :exec
INSERT INTO embeddings (workspace_id, version, signs, vector)
SELECT @workspace_id, unnest(@versions::integer[]), '', ''
ON CONFLICT (workspace_id, version) DO UPDATE SET signs = '', vector = '';

-- name: EmbeddingSigns :many
SELECT e.signs FROM embeddings AS e
WHERE e.workspace_id = @workspace_id AND e.version > @after::integer
    AND e.version <= least(@through::integer,
        coalesce((SELECT p.through FROM embedding_progress AS p WHERE p.workspace_id = @workspace_id), 0))
ORDER BY e.version;

-- name: EmbeddingVectors :many
SELECT coalesce((SELECT e.vector FROM embeddings AS e WHERE e.workspace_id = @workspace_id AND e.version = wanted.version), '')::bytea
FROM unnest(@versions::integer[]) WITH ORDINALITY AS wanted (version, place)
ORDER BY wanted.place;
