ALTER TABLE input_rows ADD COLUMN row_id TEXT;
ALTER TABLE input_rows ADD COLUMN problem_message TEXT;
ALTER TABLE input_rows ADD COLUMN earlier_lookup_id TEXT;
CREATE INDEX input_rows_by_id ON input_rows (load_id, row_id) WHERE row_id IS NOT NULL;

