-- +goose Up

-- The bookmark at which an unsent message begins, so that an erasure can have it composed again.
ALTER TABLE notification_targets
    ADD COLUMN batch_after    bigint NOT NULL DEFAULT 0,
    ADD COLUMN batch_after_at timestamptz NOT NULL DEFAULT 'epoch';
UPDATE notification_targets SET batch_after = revision, batch_after_at = told_at;
