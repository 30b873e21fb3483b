-- +goose Up

-- The ledger has the moment too, but a metric should not have to load every workspace to learn it.
ALTER TABLE review_items ADD COLUMN filed_at timestamptz NOT NULL DEFAULT now();
