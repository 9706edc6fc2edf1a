CREATE VIEW duplicate_rows AS
SELECT input, place_id, line, row_id, keyword
FROM (
    SELECT input, place_id, line, row_id, keyword, COUNT(*) OVER (PARTITION BY input, place_id) AS sharing
    FROM results
    WHERE place_id IS NOT NULL
) counted
WHERE sharing > 1;

COMMENT ON VIEW duplicate_rows IS 'One row for each row that shares its place with another row of its list.';
COMMENT ON COLUMN duplicate_rows.input IS 'The list''s name';
COMMENT ON COLUMN duplicate_rows.place_id IS 'The shared place';
COMMENT ON COLUMN duplicate_rows.line IS 'Where the row starts in the list';
COMMENT ON COLUMN duplicate_rows.row_id IS 'Its cell in --id-column';
COMMENT ON COLUMN duplicate_rows.keyword IS 'The keyword as typed';
