-- name: WorkspacesLargerThan :many
SELECT id FROM workspaces WHERE sources::bigint + things + versions + marks > @records::bigint;

-- name: ArchivePosition :one
SELECT * FROM archives WHERE workspace_id = $1;

-- name: LockArchive :one
INSERT INTO archives (workspace_id) VALUES ($1)
ON CONFLICT (workspace_id) DO UPDATE SET revision = archives.revision
RETURNING *;

-- name: MoveArchive :exec
UPDATE archives
SET revision = $2, hash = $3, partial = $4, erased = $5, sources = $6, things = $7, versions = $8, marks = $9
WHERE workspace_id = $1;

-- name: DropArchive :exec
DELETE FROM archives WHERE workspace_id = $1;

-- name: SavePack :exec
INSERT INTO archived_packs (workspace_id, sort, after, through, data) VALUES ($1, $2, $3, $4, $5)
ON CONFLICT (workspace_id, sort, through) DO UPDATE SET data = excluded.data;

-- name: AddArchivedTexts :copyfrom
INSERT INTO archived_texts (workspace_id, sort, seq, text, terms, identifiers) VALUES ($1, $2, $3, $4, $5, $6);

-- name: AddArchivedIdentifiers :copyfrom
INSERT INTO archived_identifiers (workspace_id, term, version) VALUES ($1, $2, $3);

-- name: AddArchivedOverflow :copyfrom
INSERT INTO archived_overflow (workspace_id, version, terms) VALUES ($1, $2, $3);

-- ArchivedPacks returns those that hold any record after one and up to another.
-- name: ArchivedPacks :many
SELECT p.after, p.through, p.data FROM archived_packs AS p
WHERE p.workspace_id = @workspace_id AND p.sort = @sort AND p.through > @after::integer AND p.through <= (
    SELECT min(last.through) FROM archived_packs AS last
    WHERE last.workspace_id = @workspace_id AND last.sort = @sort AND last.through >= @through::integer)
ORDER BY p.through;

-- ArchivedTexts gives null for a record that is not there.
-- name: ArchivedTexts :many
SELECT (SELECT t.text FROM archived_texts AS t WHERE t.workspace_id = @workspace_id AND t.sort = @sort AND t.seq = wanted.seq)::jsonb
FROM unnest(@seqs::integer[]) WITH ORDINALITY AS wanted (seq, place)
ORDER BY wanted.place;

-- name: ArchivedTerms :many
SELECT terms FROM archived_texts
WHERE workspace_id = @workspace_id AND sort = 3 AND seq > @after::integer AND seq <= @through::integer
ORDER BY seq;

-- name: ArchivedThingsNamed :many
SELECT seq FROM archived_texts
WHERE workspace_id = @workspace_id AND sort = 2 AND seq <= @through::integer AND strpos(terms, @part::text) > 0;

-- ArchivedHolders returns the oldest and the newest holders of each term.
-- name: ArchivedHolders :many
SELECT wanted.place::integer AS place, found.version::integer AS version
FROM unnest(@terms::text[]) WITH ORDINALITY AS wanted (term, place), LATERAL (
    (SELECT i.version FROM archived_identifiers AS i
     WHERE i.workspace_id = @workspace_id AND i.term = wanted.term AND i.version <= @through::integer
     ORDER BY i.version LIMIT @most::integer)
    UNION
    (SELECT i.version FROM archived_identifiers AS i
     WHERE i.workspace_id = @workspace_id AND i.term = wanted.term AND i.version <= @through::integer
     ORDER BY i.version DESC LIMIT @most::integer)
) AS found;

-- The first step knows nothing of the order. The planner would otherwise read each row's terms, from the newest back.
-- name: ArchivedOverflowHolders :many
WITH holders AS MATERIALIZED (SELECT workspace_id, version FROM archived_overflow WHERE terms @> ARRAY[@term::bigint])
SELECT version FROM holders WHERE workspace_id = @workspace_id::text AND version <= @through::integer
ORDER BY version DESC LIMIT @most::integer;

-- name: AllArchivedTerms :many
SELECT t.terms, t.identifiers,
    (SELECT o.terms FROM archived_overflow AS o WHERE o.workspace_id = t.workspace_id AND o.version = t.seq)::bigint[] AS overflow
FROM archived_texts AS t
WHERE t.workspace_id = @workspace_id AND t.sort = 3 AND t.seq > @after::integer AND t.seq <= @through::integer
ORDER BY t.seq;

-- name: EraseArchivedOverflow :exec
DELETE FROM archived_overflow WHERE workspace_id = $1 AND version = $2;

-- name: EraseArchivedIdentifier :exec
DELETE FROM archived_identifiers WHERE workspace_id = $1 AND term = $2 AND version = $3;

-- Given a list of numbers, the planner reads the whole of a workspace that it has not seen. So these take one each.

-- name: ReplaceArchivedText :one
UPDATE archived_texts AS t SET text = @text, terms = @terms, identifiers = ''
WHERE t.workspace_id = @workspace_id AND t.sort = @sort AND t.seq = @seq
RETURNING (SELECT was.identifiers FROM archived_texts AS was
    WHERE was.workspace_id = @workspace_id AND was.sort = @sort AND was.seq = @seq)::text AS old_identifiers;

-- name: RemoveArchivedFields :exec
UPDATE archived_texts SET text = text - @fields::text[] WHERE workspace_id = @workspace_id AND sort = @sort AND seq = @seq;
