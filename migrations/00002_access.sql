-- +goose Up

-- An address names an account only for signing in with a password. confirmed means that the
-- operator or a provider stands behind it; anyone who can invite can make up the others.
CREATE TABLE users (
    id            text PRIMARY KEY,
    email         text NOT NULL,
    password_hash text NOT NULL,
    confirmed     boolean NOT NULL,
    demo          boolean NOT NULL,
    founder       boolean NOT NULL
);
CREATE UNIQUE INDEX users_by_email ON users (email) WHERE password_hash <> '';
CREATE UNIQUE INDEX users_one_demo ON users (demo) WHERE demo;

CREATE TABLE identities (
    issuer  text NOT NULL,
    subject text NOT NULL,
    user_id text NOT NULL REFERENCES users ON DELETE CASCADE,
    label   text NOT NULL,
    email   text NOT NULL,
    PRIMARY KEY (issuer, subject),
    UNIQUE (user_id, issuer)
);

CREATE TABLE members (
    workspace_id text NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    user_id      text NOT NULL REFERENCES users ON DELETE CASCADE,
    role         text NOT NULL CHECK (role IN ('viewer', 'member', 'admin')),
    joined_at    timestamptz NOT NULL,
    PRIMARY KEY (workspace_id, user_id)
);
CREATE INDEX members_by_user ON members (user_id);

-- An allowed domain does not bring back someone who was removed, through any provider.
CREATE TABLE removals (
    workspace_id text NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    email        text NOT NULL,
    PRIMARY KEY (workspace_id, email)
);

CREATE TABLE sessions (
    id         text PRIMARY KEY,
    hash       bytea NOT NULL UNIQUE,
    user_id    text NOT NULL REFERENCES users ON DELETE CASCADE,
    method     text NOT NULL,
    address    text NOT NULL,
    browser    text NOT NULL,
    created_at timestamptz NOT NULL,
    seen_at    timestamptz NOT NULL,
    expires_at timestamptz NOT NULL
);
CREATE INDEX sessions_by_user ON sessions (user_id);
CREATE INDEX sessions_by_expiry ON sessions (expires_at);

CREATE TABLE agents (
    workspace_id text NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    name         text NOT NULL,
    vouches      boolean NOT NULL,
    PRIMARY KEY (workspace_id, name)
);

CREATE TABLE keys (
    id           text PRIMARY KEY,
    hash         bytea NOT NULL UNIQUE,
    workspace_id text NOT NULL,
    agent        text NOT NULL,
    prefix       text NOT NULL,
    role         text NOT NULL CHECK (role IN ('viewer', 'member')),
    created_by   text NOT NULL,
    created_at   timestamptz NOT NULL,
    expires_at   timestamptz,
    used_at      timestamptz,
    revoked_at   timestamptz,
    FOREIGN KEY (workspace_id, agent) REFERENCES agents ON DELETE CASCADE
);
CREATE INDEX keys_by_agent ON keys (workspace_id, agent);

-- One-time links: invitations, the first admin's, and the demo's.
CREATE TABLE links (
    id           text PRIMARY KEY,
    hash         bytea NOT NULL UNIQUE,
    kind         text NOT NULL,
    workspace_id text REFERENCES workspaces ON DELETE CASCADE,
    email        text NOT NULL,
    role         text NOT NULL,
    created_by   text NOT NULL,
    expires_at   timestamptz NOT NULL
);
CREATE INDEX links_by_workspace ON links (workspace_id);

-- The row says that the demo made this workspace. sealed_key is encrypted with the secret key.
CREATE TABLE demos (
    workspace_id text PRIMARY KEY REFERENCES workspaces ON DELETE CASCADE,
    sealed_key   bytea
);

-- Password attempts. bucket is a keyed hash, since people type passwords into the wrong field.
CREATE TABLE attempts (
    bucket    bytea PRIMARY KEY,
    count     integer NOT NULL,
    resets_at timestamptz NOT NULL
);
CREATE INDEX attempts_by_expiry ON attempts (resets_at);
