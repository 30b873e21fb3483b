-- +goose Up

CREATE TABLE integrations (
    id              text PRIMARY KEY,
    workspace_id    text NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    type            text NOT NULL,
    name            text NOT NULL,
    trust           text NOT NULL,
    settings        jsonb NOT NULL,
    sealed          bytea NOT NULL,
    listening_until timestamptz,
    refused_at      timestamptz,
    created_at      timestamptz NOT NULL
);
CREATE INDEX integrations_by_workspace ON integrations (workspace_id);

-- A lane is one integration's deliveries, pulls or import. One run holds it at a time.
CREATE TABLE integration_lanes (
    integration_id text NOT NULL REFERENCES integrations ON DELETE CASCADE,
    lane           text NOT NULL,
    -- run fences off a server that has lost its hold.
    run            bigint NOT NULL DEFAULT 0,
    running        boolean NOT NULL DEFAULT false,
    held_until     timestamptz NOT NULL DEFAULT 'epoch',
    due_at         timestamptz,
    queued_at      timestamptz,
    succeeded_at   timestamptz,
    failed_at      timestamptz,
    failure        text NOT NULL DEFAULT '',
    -- failures counts the runs that have failed since the last success.
    failures       integer NOT NULL DEFAULT 0,
    messages       bigint NOT NULL DEFAULT 0,
    skipped        bigint NOT NULL DEFAULT 0,
    last_skipped   text NOT NULL DEFAULT '',
    PRIMARY KEY (integration_id, lane)
);

CREATE TABLE integration_places (
    integration_id text NOT NULL REFERENCES integrations ON DELETE CASCADE,
    id             text NOT NULL,
    name           text NOT NULL,
    url            text NOT NULL,
    cursor         bytea NOT NULL DEFAULT '',
    messages       bigint NOT NULL DEFAULT 0,
    pulled_at      timestamptz,
    caught_up_at   timestamptz,
    PRIMARY KEY (integration_id, id)
);

-- Once a delivery is read, only its key is kept, to know a repeat by.
CREATE TABLE deliveries (
    integration_id text NOT NULL REFERENCES integrations ON DELETE CASCADE,
    key            text NOT NULL,
    number         bigint NOT NULL GENERATED ALWAYS AS IDENTITY,
    header         jsonb,
    body           bytea,
    received_at    timestamptz NOT NULL,
    PRIMARY KEY (integration_id, key)
);
CREATE INDEX deliveries_unread ON deliveries (integration_id, number) WHERE body IS NOT NULL;
CREATE INDEX deliveries_read ON deliveries (received_at) WHERE body IS NULL;

CREATE TABLE integration_archives (
    integration_id text PRIMARY KEY REFERENCES integrations ON DELETE CASCADE,
    data           bytea NOT NULL,
    cursor         bytea NOT NULL DEFAULT ''
);

CREATE TABLE integration_notes (
    integration_id text NOT NULL REFERENCES integrations ON DELETE CASCADE,
    key            text NOT NULL,
    value          bytea NOT NULL,
    PRIMARY KEY (integration_id, key)
);
