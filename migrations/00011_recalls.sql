-- +goose Up

-- A recall is also its own job: record says which step is next, and turn guards each save.
-- It holds ids and the numbers of ledger records, and no text.
CREATE TABLE recalls (
    workspace_id  text NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    id            text NOT NULL,
    turn          bigint NOT NULL,
    state         text NOT NULL,
    opened        integer NOT NULL,
    -- seen adds up the versions and marks that its findings take in.
    seen          bigint NOT NULL,
    record        bytea NOT NULL,
    traced        bytea,
    judged        bytea,
    PRIMARY KEY (workspace_id, id)
);
CREATE INDEX recalls_by_age ON recalls (workspace_id, opened);
CREATE INDEX recalls_open ON recalls (workspace_id) WHERE state IN ('running', 'ready');
