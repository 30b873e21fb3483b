-- +goose Up

-- A rotated key goes on working until retires_at, unless it expires or is revoked first.
ALTER TABLE keys ADD COLUMN retires_at timestamptz;
