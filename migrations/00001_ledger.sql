-- +goose Up

-- A workspace's row is also the head of its ledger. Writers lock it.
CREATE TABLE workspaces (
    id         text PRIMARY KEY,
    slug       text NOT NULL UNIQUE,
    name       text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    settings   jsonb NOT NULL DEFAULT '{}',
    revision   bigint NOT NULL DEFAULT 0,
    hash       text NOT NULL DEFAULT '',
    sources    integer NOT NULL DEFAULT 0,
    things     integer NOT NULL DEFAULT 0,
    versions   integer NOT NULL DEFAULT 0,
    marks      integer NOT NULL DEFAULT 0,
    checksum   bigint NOT NULL DEFAULT 0
) WITH (fillfactor = 50);

-- body and texts are JSON, kept as bytes because the chain covers their exact spelling.
CREATE TABLE ledger (
    workspace_id text NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    revision     bigint NOT NULL,
    at           timestamptz NOT NULL,
    actor        text NOT NULL,
    actor_name   text NOT NULL,
    verb         text NOT NULL,
    subject      text NOT NULL,
    count        integer NOT NULL,
    note         text NOT NULL,
    previous     text NOT NULL,
    hash         text NOT NULL,
    body         bytea NOT NULL,
    texts        bytea NOT NULL,
    PRIMARY KEY (workspace_id, revision)
);
CREATE INDEX ledger_by_time ON ledger (workspace_id, at) WHERE at > '-infinity';
CREATE INDEX ledger_by_actor ON ledger (workspace_id, actor, revision) WHERE actor <> '';

-- fact, source, opened, closed and result are the numbers of records in the ledger; 0 is none.
CREATE TABLE review_items (
    workspace_id text NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    id           text NOT NULL,
    kind         text NOT NULL,
    status       text NOT NULL,
    reasons      text[] NOT NULL,
    fact         integer NOT NULL,
    source       integer NOT NULL,
    proposal     jsonb NOT NULL,
    fingerprint  text NOT NULL,
    opened       integer NOT NULL,
    closed       integer NOT NULL DEFAULT 0,
    result       integer NOT NULL DEFAULT 0,
    PRIMARY KEY (id, workspace_id)
);
CREATE INDEX review_items_by_status ON review_items (workspace_id, status, opened) WHERE opened > 0;
CREATE UNIQUE INDEX review_items_waiting_once ON review_items (fingerprint, workspace_id) WHERE status = 'pending';
