ALTER TABLE review_sources ADD COLUMN for_questions BOOLEAN NOT NULL DEFAULT FALSE;

CREATE TABLE review_dishes (
    place_id TEXT NOT NULL REFERENCES restaurants (id),
    position BIGINT NOT NULL,
    dish     TEXT NOT NULL,
    url      TEXT NOT NULL,
    PRIMARY KEY (place_id, position)
);

-- A stored dish is a page's own words, so its page can be found again.
INSERT INTO review_dishes (place_id, position, dish, url)
SELECT DISTINCT ON (r.place_id, p.position) r.place_id, p.position, p.dish, s.url
FROM review_summaries r
CROSS JOIN unnest(string_to_array(r.dishes, ',')) WITH ORDINALITY AS p (dish, position)
JOIN review_sources s ON s.place_id = r.place_id AND strpos(s.excerpt, p.dish) > 0
ORDER BY r.place_id, p.position, s.position;

CREATE TABLE questions (
    name     TEXT PRIMARY KEY,
    position BIGINT NOT NULL,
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

COMMENT ON COLUMN review_sources.for_questions IS 'Whether only the questions read it, and not the summary';

COMMENT ON VIEW place_answers IS 'One row for each question that the pages answer for a restaurant. No row means no evidence, not "no".';
COMMENT ON COLUMN place_answers.place_id IS 'The restaurant';
COMMENT ON COLUMN place_answers.question IS 'The question''s name';
COMMENT ON COLUMN place_answers.value IS 'yes, no, a number or words: the model''s reading of the quote. mixed where pages disagree';
COMMENT ON COLUMN place_answers.quote IS 'The page''s own words';
COMMENT ON COLUMN place_answers.url IS 'The page';
COMMENT ON COLUMN place_answers.other_quote IS 'Where pages disagree, the words of the other side';
COMMENT ON COLUMN place_answers.other_url IS 'Their page';
COMMENT ON COLUMN place_answers.ask IS 'The question as it was worded for this restaurant';

COMMENT ON TABLE review_dishes IS 'One row for each dish of a review summary.';
COMMENT ON COLUMN review_dishes.place_id IS 'The restaurant';
COMMENT ON COLUMN review_dishes.position IS 'Its order within the restaurant, from 1';
COMMENT ON COLUMN review_dishes.dish IS 'The page''s own words for it';
COMMENT ON COLUMN review_dishes.url IS 'The first page that names it';

COMMENT ON TABLE questions IS 'One row for each question that has been asked with --ask.';
COMMENT ON COLUMN questions.name IS 'Its name';
COMMENT ON COLUMN questions.position IS 'Its order in exports, from 1';
COMMENT ON COLUMN questions.ask IS 'Its latest wording';
COMMENT ON COLUMN questions.type IS 'yes_no, number or text';

COMMENT ON TABLE place_questions IS 'One row for each question and restaurant, whether or not the pages answer it.';
COMMENT ON COLUMN place_questions.place_id IS 'The restaurant';
COMMENT ON COLUMN place_questions.question IS 'The question''s name';
COMMENT ON COLUMN place_questions.ask IS 'The question as it was worded for this restaurant';
COMMENT ON COLUMN place_questions.asked_with IS 'Identifies the model and wording that have read the stored pages. NULL when it must be asked again';
COMMENT ON COLUMN place_questions.needs_search IS 'Whether the search with its own words is still to be made';
COMMENT ON COLUMN place_questions.value IS 'As in place_answers, or NULL with no evidence';
COMMENT ON COLUMN place_questions.quote IS 'The page''s own words';
COMMENT ON COLUMN place_questions.url IS 'The page';
COMMENT ON COLUMN place_questions.other_quote IS 'Where pages disagree, the words of the other side';
COMMENT ON COLUMN place_questions.other_url IS 'Their page';
