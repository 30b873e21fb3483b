-- +goose Up
-- A connector's note of a message's parts held each author's name, which no erasure reached. The id is enough.
UPDATE integration_notes
SET value = convert_to(regexp_replace(convert_from(value, 'UTF8'),
    '("ID":"(?:[^"\\]|\\.)+","Name":")(?:[^"\\]|\\.)*(","Domain":)', '\1\2', 'g'), 'UTF8')
WHERE position('","Domain":"'::bytea IN value) > 0;

-- Setting the type again drops the planner's samples of the column.
ALTER TABLE integration_notes ALTER value TYPE bytea, ALTER value SET STATISTICS 0;
