-- +goose Up

-- A target with a user_id is that person's own mail, and goes when they leave the workspace.
-- pace says how often they may be mailed.
ALTER TABLE notification_targets
    ADD COLUMN user_id text,
    ADD COLUMN pace    text NOT NULL DEFAULT '',
    ADD UNIQUE (workspace_id, user_id),
    ADD FOREIGN KEY (workspace_id, user_id) REFERENCES members ON DELETE CASCADE ON UPDATE CASCADE;
