-- name: SwapSecretKey :many
WITH earlier AS (DELETE FROM last_secret_key RETURNING fingerprint),
     latest AS (INSERT INTO last_secret_key (fingerprint) VALUES (@fingerprint::text))
SELECT fingerprint FROM earlier WHERE fingerprint <> @fingerprint::text;
