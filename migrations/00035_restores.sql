-- +goose Up

-- A workspace that has been restored from a backup, and must be paused before it is served. Pausing needs the graph,
-- so it cannot share the restore's transaction.
CREATE TABLE workspaces_to_pause (
    workspace_id text PRIMARY KEY REFERENCES workspaces ON DELETE CASCADE,
    backed_up_at timestamptz NOT NULL
);
