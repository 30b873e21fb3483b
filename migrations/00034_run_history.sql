-- +goose Up

CREATE INDEX run_steps_by_tool ON run_steps (tool, at) WHERE result IS NOT NULL AND call <> 0;
CREATE INDEX run_steps_to_expire ON run_steps (at) WHERE result IS NOT NULL;

-- The planner's samples would keep a text after it has been erased.
ALTER TABLE run_steps
    ALTER input SET STATISTICS 0, ALTER result SET STATISTICS 0, ALTER digest SET STATISTICS 0, ALTER detail SET STATISTICS 0;
ALTER TABLE run_records ALTER digest SET STATISTICS 0, ALTER result_digest SET STATISTICS 0;
