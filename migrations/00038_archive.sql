-- +goose Up

-- The archive holds a workspace's older records, so that its graph need not. Like the graph, it is made from the ledger.
-- A workspace's row here says how much of the ledger that is. Whoever changes the archive locks the row.
CREATE TABLE archives (
    workspace_id text PRIMARY KEY REFERENCES workspaces ON DELETE CASCADE,
    revision     bigint NOT NULL DEFAULT 0,
    hash         text NOT NULL DEFAULT '',
    partial      text NOT NULL DEFAULT '',
    erased       bigint NOT NULL DEFAULT 0,
    sources      integer NOT NULL DEFAULT 0,
    things       integer NOT NULL DEFAULT 0,
    versions     integer NOT NULL DEFAULT 0,
    marks        integer NOT NULL DEFAULT 0
);

-- In these tables, sort is 1 for sources, 2 for things, 3 for versions and 4 for marks.

-- A pack holds the topology of the records after one number and up to another.
CREATE TABLE archived_packs (
    workspace_id text NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    sort         smallint NOT NULL,
    after        integer NOT NULL,
    through      integer NOT NULL,
    data         bytea NOT NULL,
    PRIMARY KEY (workspace_id, sort, through)
);
-- Ids hardly compress, and a server that starts reads every pack.
ALTER TABLE archived_packs ALTER data SET STORAGE EXTERNAL, ALTER data SET STATISTICS 0;

-- The next two have a row or more for each record, and a foreign key would be checked for each. The trigger below
-- empties them instead.

-- terms holds a version's search terms, or a thing's name in lower case.
CREATE TABLE archived_texts (
    workspace_id text NOT NULL,
    sort         smallint NOT NULL,
    seq          integer NOT NULL,
    text         jsonb NOT NULL,
    terms        text NOT NULL,
    PRIMARY KEY (workspace_id, sort, seq)
);
ALTER TABLE archived_texts ALTER text SET STATISTICS 0, ALTER terms SET STATISTICS 0;

-- A version has a row here for each of its terms that stands for an account, an address or a link.
CREATE TABLE archived_identifiers (
    workspace_id text NOT NULL,
    term         text NOT NULL,
    version      integer NOT NULL,
    PRIMARY KEY (workspace_id, term, version)
);
ALTER TABLE archived_identifiers ALTER term SET STATISTICS 0;

-- +goose StatementBegin
CREATE FUNCTION empty_archive() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM archived_packs WHERE workspace_id = OLD.workspace_id;
    DELETE FROM archived_texts WHERE workspace_id = OLD.workspace_id;
    DELETE FROM archived_identifiers WHERE workspace_id = OLD.workspace_id;
    RETURN NULL;
END
$$;
-- +goose StatementEnd
CREATE TRIGGER empty_archive AFTER DELETE ON archives FOR EACH ROW EXECUTE FUNCTION empty_archive();
