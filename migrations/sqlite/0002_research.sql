ALTER TABLE review_sources ADD COLUMN for_questions BOOLEAN NOT NULL DEFAULT FALSE;

CREATE TABLE review_dishes (
    place_id TEXT NOT NULL REFERENCES restaurants (id),
    position INTEGER NOT NULL,
    dish     TEXT NOT NULL,
    url      TEXT NOT NULL,
    PRIMARY KEY (place_id, position)
);

-- A stored dish is a page's own words, so its page can be found again.
WITH RECURSIVE parts (place_id, position, dish, rest) AS (
    SELECT place_id, 0, '', dishes || ',' FROM review_summaries WHERE dishes IS NOT NULL
    UNION ALL
    SELECT place_id, position + 1, substr(rest, 1, instr(rest, ',') - 1), substr(rest, instr(rest, ',') + 1)
    FROM parts WHERE rest <> ''
)
INSERT INTO review_dishes (place_id, position, dish, url)
SELECT p.place_id, p.position, p.dish, s.url
FROM parts p
JOIN review_sources s ON s.place_id = p.place_id AND s.position = (
    SELECT MIN(position) FROM review_sources WHERE place_id = p.place_id AND instr(excerpt, p.dish) > 0
)
WHERE p.position > 0;

CREATE TABLE questions (
    name     TEXT PRIMARY KEY,
    position INTEGER NOT NULL,
    ask      TEXT NOT NULL,
    type     TEXT NOT NULL
);

CREATE TABLE place_questions (
    place_id     TEXT NOT NULL REFERENCES restaurants (id),
    question     TEXT NOT NULL REFERENCES questions (name),
    ask          TEXT NOT NULL,
    asked_with   TEXT,
    needs_search BOOLEAN NOT NULL,
    value        TEXT,
    quote        TEXT,
    url          TEXT,
    other_quote  TEXT,
    other_url    TEXT,
    PRIMARY KEY (place_id, question)
);

CREATE VIEW place_answers AS
SELECT place_id, question, value, quote, url, other_quote, other_url, ask FROM place_questions WHERE value IS NOT NULL;
