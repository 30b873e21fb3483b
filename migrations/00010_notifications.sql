-- +goose Up

-- A place that is told of news, and how far it has been told.
-- address and secret are sealed. revision and told_at are the bookmark.
-- batch is a message that is composed and not yet accepted; it is stored with the bookmark that it ends at.
-- due_at is when the row may next be worked on, which makes it the lease of whoever holds claim.
CREATE TABLE notification_targets (
    id           text PRIMARY KEY,
    workspace_id text NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    kind         text NOT NULL,
    name         text NOT NULL,
    host         text NOT NULL,
    address      bytea NOT NULL,
    secret       bytea NOT NULL,
    topics       text[] NOT NULL,
    revision     bigint NOT NULL,
    told_at      timestamptz NOT NULL,
    next_expiry  timestamptz,
    batch_id     text NOT NULL DEFAULT '',
    batch        bytea,
    attempts     integer NOT NULL DEFAULT 0,
    due_at       timestamptz NOT NULL,
    claim        text NOT NULL DEFAULT '',
    stopped      boolean NOT NULL DEFAULT false,
    sent_at      timestamptz,
    failure      text NOT NULL DEFAULT ''
);
CREATE INDEX notification_targets_by_workspace ON notification_targets (workspace_id);
