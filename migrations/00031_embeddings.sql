-- +goose Up

-- A version's vector lies here and not in the graph, so that a rebuild need not compute it again. signs has the sign
-- of each of its numbers. Both are empty for a version with no text. A change of model must empty both tables.
CREATE TABLE embeddings (
    workspace_id text NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    version      integer NOT NULL,
    signs        bytea NOT NULL,
    vector       bytea NOT NULL,
    PRIMARY KEY (workspace_id, version)
);
ALTER TABLE embeddings ALTER signs SET STATISTICS 0, ALTER vector SET STATISTICS 0;

-- Every version up to through has a row in embeddings.
CREATE TABLE embedding_progress (
    workspace_id text PRIMARY KEY REFERENCES workspaces ON DELETE CASCADE,
    through      integer NOT NULL
);
