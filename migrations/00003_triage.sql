-- +goose Up

-- assignee is the id of a person's source, and empty for nobody.
ALTER TABLE review_items
    ADD COLUMN assignee      text NOT NULL DEFAULT '',
    ADD COLUMN assignee_name text NOT NULL DEFAULT '',
    ADD COLUMN snoozed_until timestamptz;
CREATE INDEX review_items_by_decision ON review_items (workspace_id, closed) WHERE closed > 0;

-- The item that each person last had open. A row counts only while it is recent, so losing one harms nothing.
CREATE TABLE review_presence (
    workspace_id text NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    person       text NOT NULL,
    name         text NOT NULL,
    item         text NOT NULL,
    seen_at      timestamptz NOT NULL,
    PRIMARY KEY (workspace_id, person)
);
