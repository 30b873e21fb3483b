-- +goose Up

-- The files of an import wait here between its preview and its confirmation.
CREATE TABLE import_uploads (
    workspace_id text NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    owner        text NOT NULL,
    id           text NOT NULL,
    file         text NOT NULL,
    name         text NOT NULL,
    data         bytea NOT NULL,
    expires_at   timestamptz NOT NULL,
    PRIMARY KEY (workspace_id, owner, id, file)
);
