-- name: CountCrash :one
UPDATE messages SET crashes = crashes + 1 WHERE workspace_id = $1 AND id = $2 AND state = 'waiting' RETURNING crashes;

-- name: ForgetCrashes :exec
UPDATE messages SET crashes = 0 WHERE workspace_id = $1 AND id = $2 AND crashes > 0;
