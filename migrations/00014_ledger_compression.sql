-- +goose Up

-- The default method takes longer to compress a large entry than Stale takes to decide it. A Postgres built without LZ4 keeps the default.
-- +goose StatementBegin
DO $$
BEGIN
    ALTER TABLE ledger ALTER body SET COMPRESSION lz4, ALTER texts SET COMPRESSION lz4;
EXCEPTION WHEN feature_not_supported THEN
    NULL;
END
$$;
-- +goose StatementEnd
