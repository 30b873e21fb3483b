-- +goose Up
-- The fingerprint of the secret key that a server last started with, so that one with another key can say so.
CREATE TABLE last_secret_key (fingerprint text NOT NULL);
