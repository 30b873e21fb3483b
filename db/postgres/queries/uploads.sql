-- name: SaveUpload :exec
WITH older AS (
    DELETE FROM import_uploads d WHERE d.workspace_id = @workspace_id AND d.owner = @owner AND d.id NOT IN (
        SELECT u.id FROM import_uploads u WHERE u.workspace_id = @workspace_id AND u.owner = @owner
        GROUP BY u.id ORDER BY max(u.expires_at) DESC LIMIT @others_kept))
INSERT INTO import_uploads (workspace_id, owner, id, file, name, data, expires_at)
SELECT @workspace_id, @owner, @id, unnest(@files::text[]), unnest(@names::text[]), unnest(@contents::bytea[]), @expires_at;

-- name: UploadedFiles :many
SELECT file, name, data FROM import_uploads WHERE workspace_id = $1 AND owner = $2 AND id = $3 AND expires_at > @now
ORDER BY file;

-- name: DeleteUpload :exec
DELETE FROM import_uploads WHERE workspace_id = $1 AND owner = $2 AND id = $3;
