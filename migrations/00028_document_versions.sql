-- +goose Up

-- An upload is compared with the earlier ones of the same name, to find the document that it is a version of.
CREATE INDEX messages_by_file_name ON messages (file_name, workspace_id) WHERE file_name <> '';
