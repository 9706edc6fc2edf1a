ALTER TABLE input_rows ADD COLUMN row_id TEXT;
ALTER TABLE input_rows ADD COLUMN problem_message TEXT;
ALTER TABLE input_rows ADD COLUMN earlier_lookup_id TEXT;
DROP INDEX input_rows_by_lookup;
CREATE INDEX input_rows_by_lookup ON input_rows (lookup_id, load_id);
CREATE INDEX input_rows_by_id ON input_rows (load_id, row_id) WHERE row_id IS NOT NULL;
CREATE INDEX input_rows_by_earlier_lookup ON input_rows (earlier_lookup_id, load_id) WHERE earlier_lookup_id IS NOT NULL;

COMMENT ON COLUMN input_rows.row_id IS 'Its cell in --id-column';
COMMENT ON COLUMN input_rows.problem_message IS 'The problem as a message id with arguments, for showing in either language';
COMMENT ON COLUMN input_rows.earlier_lookup_id IS 'Its lookup in the load before, if that was another one whose answer still fits';

