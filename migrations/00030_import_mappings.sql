-- +goose Up

-- How each sheet was read when it was last imported. headings and name are digests.
CREATE TABLE import_mappings (
    workspace_id text NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    headings     text NOT NULL,
    name         text NOT NULL,
    mapping      bytea NOT NULL,
    used_at      timestamptz NOT NULL,
    PRIMARY KEY (workspace_id, headings, name)
);

CREATE INDEX ledger_imports ON ledger (workspace_id, revision) WHERE verb = 'records.imported';
CREATE INDEX ledger_undone_imports ON ledger (subject, workspace_id) WHERE verb = 'records.import_undone';
