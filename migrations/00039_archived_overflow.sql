-- +goose Up

-- The archive is made from the ledger. It is emptied because its terms held every word of a payload.
DELETE FROM archives;

-- A version's identifiers say which rows of archived_identifiers go when it is erased.
ALTER TABLE archived_texts ADD identifiers text NOT NULL DEFAULT '', ALTER identifiers SET STATISTICS 0;

-- A version has a row here if its payload has more words than the search index keeps in memory. terms holds a hash of
-- each of the others, with the workspace.
CREATE TABLE archived_overflow (
    workspace_id text NOT NULL REFERENCES archives ON DELETE CASCADE,
    version      integer NOT NULL,
    terms        bigint[] NOT NULL,
    PRIMARY KEY (workspace_id, version)
);
-- Hashes do not compress.
ALTER TABLE archived_overflow ALTER terms SET STORAGE EXTERNAL, ALTER terms SET STATISTICS 0;
CREATE INDEX archived_overflow_terms ON archived_overflow USING gin (terms);
