-- +goose Up

-- An erased message keeps its key and its times, so that it is known if it is delivered again.
ALTER TABLE messages ADD COLUMN erased boolean NOT NULL DEFAULT false;
CREATE INDEX messages_erased ON messages (sent_at, workspace_id) WHERE erased;

DROP VIEW message_revisions;
CREATE VIEW message_revisions AS
SELECT messages.*, EXISTS (
    SELECT FROM messages AS later
    WHERE later.workspace_id = messages.workspace_id AND later.key = messages.key AND later.revision > messages.revision
) AS replaced
FROM messages;

-- An erasure that Postgres has committed, and that FalkorDB's memory and saved file may still lack.
CREATE TABLE unfinished_erasures (
    workspace_id text NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    revision     bigint NOT NULL,
    PRIMARY KEY (workspace_id, revision)
);

-- The planner's statistics hold samples of a column, which would outlive an erasure.
ALTER TABLE ledger ALTER note SET STATISTICS 0, ALTER texts SET STATISTICS 0;
ALTER TABLE review_items ALTER proposal SET STATISTICS 0, ALTER fingerprint SET STATISTICS 0;
ALTER TABLE messages
    ALTER text SET STATISTICS 0, ALTER digest SET STATISTICS 0, ALTER external_id SET STATISTICS 0, ALTER author SET STATISTICS 0,
    ALTER url SET STATISTICS 0, ALTER file_name SET STATISTICS 0, ALTER failure SET STATISTICS 0;
ALTER TABLE message_files ALTER data SET STATISTICS 0;
ALTER TABLE message_claims ALTER content SET STATISTICS 0, ALTER quote SET STATISTICS 0;
ALTER TABLE deliveries ALTER header SET STATISTICS 0, ALTER body SET STATISTICS 0;
ALTER TABLE integration_archives ALTER data SET STATISTICS 0;
ALTER TABLE integration_lanes ALTER last_skipped SET STATISTICS 0;
ALTER TABLE notification_targets ALTER batch SET STATISTICS 0;
