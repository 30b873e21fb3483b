-- Each filter has queries of its own, so that each has a plan that uses its index.

-- name: Events :many
SELECT revision, at, actor, actor_name, verb, subject, count, note, hash FROM ledger
WHERE workspace_id = @workspace_id AND revision >= @since::bigint AND revision < @before::bigint AND verb <> 'write.continued'
ORDER BY revision DESC LIMIT @max_rows;

-- With actor = @actor, a planner that has seen few actors reads the primary key backwards, which for a rare one is the whole
-- ledger. Only the index by actor gives this order.
-- name: EventsByActor :many
SELECT revision, at, actor, actor_name, verb, subject, count, note, hash FROM ledger
WHERE workspace_id = @workspace_id AND actor <> '' AND actor BETWEEN @actor::text AND @actor::text
    AND revision >= @since::bigint AND revision < @before::bigint
ORDER BY actor DESC, revision DESC LIMIT @max_rows;

-- name: CountEventsByActor :one
SELECT count(*) FROM (
    SELECT 1 FROM ledger
    WHERE workspace_id = @workspace_id AND actor <> '' AND actor BETWEEN @actor::text AND @actor::text
        AND revision >= @since::bigint AND revision < @until::bigint
    ORDER BY actor DESC, revision DESC LIMIT @max_rows
) AS counted;

-- name: RevisionsByActor :many
SELECT revision FROM ledger
WHERE workspace_id = @workspace_id AND actor <> '' AND actor = @actor AND revision = ANY(@revisions::bigint[])
ORDER BY revision;

-- name: EventsAt :many
SELECT found.revision, at, actor, actor_name, verb, subject, count, note, hash
FROM (SELECT DISTINCT unnest(@revisions::bigint[]) AS revision) AS wanted
CROSS JOIN LATERAL (SELECT * FROM ledger WHERE workspace_id = @workspace_id AND ledger.revision = wanted.revision LIMIT 1) AS found
ORDER BY found.revision DESC;
