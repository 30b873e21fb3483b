-- +goose Up

-- What has been done about the notice to one recipient of a recall. A draft that nobody has touched has no row.
-- record holds the numbers of ledger records, and none of the notice's text.
-- due_at is set while it waits for the webhook, and is the lease of the server that is sending it.
CREATE TABLE recall_notices (
    workspace_id text NOT NULL,
    recall_id    text NOT NULL,
    recipient    integer NOT NULL,
    record       bytea NOT NULL,
    due_at       timestamptz,
    PRIMARY KEY (workspace_id, recall_id, recipient),
    FOREIGN KEY (workspace_id, recall_id) REFERENCES recalls ON DELETE CASCADE
);
CREATE INDEX recall_notices_due ON recall_notices (due_at) WHERE due_at IS NOT NULL;
