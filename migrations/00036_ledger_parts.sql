-- +goose Up

-- The parts of a large write that are not in the ledger yet. Number 0 describes the others.
CREATE TABLE ledger_parts (
    workspace_id text NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    plan         text NOT NULL,
    number       integer NOT NULL,
    part         bytea NOT NULL,
    staged_at    timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (workspace_id, plan, number)
);

-- A part is soon deleted, so it is not worth compressing, and no sample of its text may stay behind.
ALTER TABLE ledger_parts ALTER part SET STORAGE EXTERNAL, ALTER part SET STATISTICS 0;

CREATE INDEX ledger_continued ON ledger (workspace_id, revision) WHERE verb = 'write.continued';
