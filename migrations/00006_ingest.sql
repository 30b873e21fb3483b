-- +goose Up

-- Each edit or deletion of a message is a new row with the same key and the next revision.
CREATE TABLE messages (
    workspace_id   text NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    id             text NOT NULL,
    number         bigint NOT NULL GENERATED ALWAYS AS IDENTITY,
    key            text NOT NULL,
    revision       integer NOT NULL,
    -- parent is the key of the message that this one was attached to.
    parent         text NOT NULL,
    digest         text NOT NULL,
    sender         text NOT NULL,
    sender_name    text NOT NULL,
    sender_person  boolean NOT NULL,
    sender_vouches boolean NOT NULL,
    source_id      text NOT NULL,
    external_id    text NOT NULL,
    author         text NOT NULL,
    url            text NOT NULL,
    file_name      text NOT NULL,
    text           text NOT NULL,
    deleted        boolean NOT NULL,
    sent_at        timestamptz,
    -- sent_offset is the sender's distance from UTC in seconds, which decides what "tomorrow" means.
    sent_offset    integer NOT NULL,
    edited_at      timestamptz,
    received_at    timestamptz NOT NULL,
    state          text NOT NULL DEFAULT 'waiting',
    failure        text NOT NULL DEFAULT '',
    attempts       integer NOT NULL DEFAULT 0,
    claims         integer NOT NULL DEFAULT 0,
    settled        integer NOT NULL DEFAULT 0,
    PRIMARY KEY (id, workspace_id),
    UNIQUE (key, workspace_id, revision)
);
CREATE INDEX messages_by_number ON messages (workspace_id, number) WHERE number > 0;
CREATE INDEX messages_unfinished ON messages (workspace_id, state, number) WHERE number > 0 AND state <> 'done';
CREATE INDEX messages_by_parent ON messages (parent, workspace_id) WHERE parent <> '';

CREATE TABLE message_files (
    workspace_id text NOT NULL,
    message_id   text NOT NULL,
    data         bytea NOT NULL,
    PRIMARY KEY (message_id, workspace_id),
    FOREIGN KEY (message_id, workspace_id) REFERENCES messages ON DELETE CASCADE
);

-- outcome is empty until the claim is settled. fact and source are the numbers of records in the ledger.
CREATE TABLE message_claims (
    workspace_id text NOT NULL,
    message_id   text NOT NULL,
    position     integer NOT NULL,
    content      text NOT NULL,
    quote        text NOT NULL,
    confidence   double precision NOT NULL,
    outcome      text NOT NULL,
    fact         integer NOT NULL,
    item         text NOT NULL,
    source       integer NOT NULL,
    said_at      timestamptz NOT NULL,
    firm         boolean NOT NULL,
    withdrawn    boolean NOT NULL DEFAULT false,
    PRIMARY KEY (message_id, workspace_id, position),
    FOREIGN KEY (message_id, workspace_id) REFERENCES messages ON DELETE CASCADE
);
CREATE INDEX message_claims_by_fact ON message_claims (fact, workspace_id, said_at) WHERE fact > 0;
CREATE INDEX message_claims_by_item ON message_claims (item, workspace_id) WHERE item <> '';

-- candidates holds every fact that a claim may conflict with, when there are several.
ALTER TABLE review_items ADD COLUMN candidates integer[] NOT NULL DEFAULT '{}';
CREATE INDEX review_items_by_result ON review_items (result, workspace_id) WHERE result > 0;
CREATE INDEX review_items_rejected ON review_items (fingerprint, workspace_id) WHERE status = 'rejected';

CREATE VIEW message_revisions AS
SELECT messages.*, EXISTS (
    SELECT FROM messages AS later
    WHERE later.workspace_id = messages.workspace_id AND later.key = messages.key AND later.revision > messages.revision
) AS replaced
FROM messages;

-- A claim with who said it, and what became of its review item.
CREATE VIEW heard_claims AS
SELECT c.*, m.key, m.revision, m.sender, m.author, m.url,
    coalesce(i.status, '')::text AS item_status, coalesce(i.result, 0)::integer AS result
FROM message_claims AS c
JOIN messages AS m ON m.workspace_id = c.workspace_id AND m.id = c.message_id
LEFT JOIN review_items AS i ON i.workspace_id = c.workspace_id AND i.id = c.item;
