-- +goose Up

-- Writers ask for the latest erasure while they hold a lock. Without this, the planner may read the whole ledger.
CREATE INDEX ledger_erasures ON ledger (workspace_id, revision) WHERE verb LIKE '%.erased';
