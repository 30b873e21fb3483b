-- +goose Up

-- crashes counts the runs in a row that began after a server had died over the message, and did not end either.
ALTER TABLE messages ADD COLUMN crashes integer NOT NULL DEFAULT 0;
