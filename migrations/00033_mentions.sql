-- +goose Up

-- mentions holds digests of the accounts, addresses and links in the row's text. It is null until they are worked out.
ALTER TABLE messages ADD COLUMN mentions bigint[];
ALTER TABLE review_items ADD COLUMN mentions bigint[];

CREATE INDEX messages_by_mention ON messages USING gin (mentions) WITH (fastupdate = off) WHERE mentions <> '{}';
CREATE INDEX review_items_by_mention ON review_items USING gin (mentions) WITH (fastupdate = off) WHERE mentions <> '{}';
CREATE INDEX messages_without_mentions ON messages (number) WHERE mentions IS NULL;
CREATE INDEX review_items_without_mentions ON review_items (opened) WHERE mentions IS NULL;
