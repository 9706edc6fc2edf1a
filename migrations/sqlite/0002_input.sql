ALTER TABLE input_rows ADD COLUMN row_id TEXT;
