CREATE VIEW duplicate_rows AS
SELECT input, place_id, line, row_id, keyword
FROM (
    SELECT input, place_id, line, row_id, keyword, COUNT(*) OVER (PARTITION BY input, place_id) AS sharing
    FROM results
    WHERE place_id IS NOT NULL
) counted
WHERE sharing > 1;
