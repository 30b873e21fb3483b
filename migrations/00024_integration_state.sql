-- +goose Up

-- Until places are first picked, deliveries from every place are read. Afterwards only theirs are, even if none is left.
ALTER TABLE integrations ADD COLUMN picked boolean NOT NULL DEFAULT false;
UPDATE integrations SET picked = true WHERE id IN (SELECT integration_id FROM integration_places);

-- Why the last delivery was refused. It is empty once one is accepted.
ALTER TABLE integrations ADD COLUMN refusal text NOT NULL DEFAULT '';
