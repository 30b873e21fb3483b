-- +goose Up

-- A quiet item waits outside the queue. raised is the revision at which something was first built on its fact.
ALTER TABLE review_items ADD COLUMN quiet boolean NOT NULL DEFAULT false, ADD COLUMN raised bigint NOT NULL DEFAULT 0;
CREATE INDEX review_items_queued ON review_items (workspace_id, opened) WHERE status = 'pending' AND NOT quiet;

-- Only the graph can tell whether anything rests on a fact, so a job goes through these workspaces' waiting items.
CREATE TABLE workspaces_to_quiet (workspace_id text PRIMARY KEY REFERENCES workspaces ON DELETE CASCADE);
INSERT INTO workspaces_to_quiet SELECT DISTINCT workspace_id FROM review_items WHERE status = 'pending';

DROP VIEW heard_claims;
CREATE VIEW heard_claims AS
SELECT c.*, m.key, m.revision, m.sender, m.author, m.url,
    coalesce(i.status, '')::text AS item_status, coalesce(i.result, 0)::integer AS result,
    coalesce(i.quiet, false)::boolean AS item_quiet
FROM message_claims AS c
JOIN messages AS m ON m.workspace_id = c.workspace_id AND m.id = c.message_id
LEFT JOIN review_items AS i ON i.workspace_id = c.workspace_id AND i.id = c.item;
