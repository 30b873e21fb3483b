-- +goose Up

-- description is what an admin said of a tool, and is null until one has. The rest is what a host saw.
CREATE TABLE tools (
    name         text NOT NULL,
    workspace_id text NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    summary      text NOT NULL DEFAULT '',
    input_schema bytea,
    read_only    boolean NOT NULL DEFAULT false,
    digest       text NOT NULL DEFAULT '',
    seen_at      timestamptz,
    description  jsonb,
    source_id    text NOT NULL DEFAULT '',
    changed      boolean NOT NULL DEFAULT false,
    PRIMARY KEY (name, workspace_id)
);

-- A run's id is a digest of its workspace, agent and name. Its row is also the head of its list of steps.
CREATE TABLE runs (
    id             text PRIMARY KEY,
    workspace_id   text NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    agent          text NOT NULL,
    name           text NOT NULL,
    parents        text[] NOT NULL,
    -- If this is set, the run inherits the exposure of all its agent's runs since then.
    inherits_since timestamptz,
    -- awaited holds the sources of the results that have passed the guard and are not reported yet.
    awaited        text[] NOT NULL,
    steps          integer NOT NULL,
    last_step      text NOT NULL,
    started_at     timestamptz NOT NULL,
    active_at      timestamptz NOT NULL,
    -- shared_at is when all of its exposure was last copied to agent_sources.
    shared_at      timestamptz NOT NULL
) WITH (fillfactor = 70);
CREATE INDEX runs_by_name ON runs (name, workspace_id);
CREATE INDEX runs_by_time ON runs (workspace_id, started_at, id) WHERE started_at > '-infinity';

-- call is a digest of the agent, the tool and the input. It is 0 for a step that is no successful result.
CREATE TABLE run_steps (
    run_id    text NOT NULL REFERENCES runs ON DELETE CASCADE,
    number    integer NOT NULL,
    id        text NOT NULL UNIQUE,
    kind      text NOT NULL,
    at        timestamptz NOT NULL,
    -- Servers' clocks may differ, so the database's own says which result of a call is the newest.
    stored_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    tool      text NOT NULL,
    call      bigint NOT NULL,
    input     bytea,
    result    bytea,
    digest    text NOT NULL,
    -- sources holds all whose words it has, and exposes those of them that are new to the run.
    sources   text[] NOT NULL,
    exposes   text[] NOT NULL,
    detail    jsonb NOT NULL,
    PRIMARY KEY (run_id, number)
);
CREATE INDEX run_steps_by_call ON run_steps (call, stored_at) WHERE call <> 0;
CREATE INDEX run_steps_exposing ON run_steps (run_id) WHERE exposes <> '{}';

-- +goose StatementBegin
DO $$
BEGIN
    ALTER TABLE run_steps ALTER result SET COMPRESSION lz4;
EXCEPTION WHEN feature_not_supported THEN
    NULL;
END
$$;
-- +goose StatementEnd

-- Each source that an agent's runs have read from, so that "all its runs" needs no visit to each.
CREATE TABLE agent_sources (
    agent        text NOT NULL,
    workspace_id text NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    source_id    text NOT NULL,
    first_at     timestamptz NOT NULL,
    last_at      timestamptz NOT NULL,
    PRIMARY KEY (agent, workspace_id, source_id)
);
CREATE INDEX agent_sources_by_time ON agent_sources (agent, workspace_id, last_at) WHERE last_at > '-infinity';

-- The records that actions rest on. fact is a version in the ledger, and result_digest is that of the last result
-- that is known to hold the record.
CREATE TABLE run_records (
    call          bigint NOT NULL,
    workspace_id  text NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    digest        text NOT NULL,
    source        integer NOT NULL,
    fact          integer NOT NULL,
    result_digest text NOT NULL,
    PRIMARY KEY (call, workspace_id, digest, source)
);

-- Digests of the values that actions wrote with no trusted origin and no person's approval.
CREATE TABLE written_values (
    digest       bigint NOT NULL,
    workspace_id text NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    at           timestamptz NOT NULL,
    PRIMARY KEY (digest, workspace_id)
);
