-- +goose Up

-- Set once something held has reached a recipient after the recall was closed, so that the overview can find it.
ALTER TABLE recalls ADD COLUMN delivered_late boolean NOT NULL DEFAULT false;
