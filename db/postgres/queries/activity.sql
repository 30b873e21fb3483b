-- Participants steps through the index from one actor to the next, rather than read every entry. EventsByActor says why
-- it uses BETWEEN.
-- name: Participants :many
WITH RECURSIVE actors (id) AS (
    SELECT ''::text
    UNION ALL
    SELECT (
        SELECT later.actor FROM ledger AS later WHERE later.workspace_id = @workspace_id AND later.actor <> '' AND later.actor > actors.id
        ORDER BY later.actor LIMIT 1
    )
    FROM actors WHERE actors.id IS NOT NULL
)
SELECT latest.actor, latest.actor_name FROM actors
CROSS JOIN LATERAL (
    SELECT own.actor, own.actor_name FROM ledger AS own
    WHERE own.workspace_id = @workspace_id AND own.actor <> '' AND own.actor BETWEEN actors.id AND actors.id
    ORDER BY own.actor DESC, own.revision DESC LIMIT 1
) AS latest;

-- name: ItemSubjects :many
SELECT id, kind, fact, result, source, coalesce(proposal -> 'text' ->> 'content', '')::text AS content FROM review_items
WHERE workspace_id = @workspace_id AND id = ANY(@ids::text[]);
