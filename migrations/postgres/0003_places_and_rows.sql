-- Some tables become views. Analysts' own views of them are bound to the new ones at the end, and their grants carried over.

SELECT set_config('enrich.replaced', '{restaurants,known_places,candidate_places,inputs,loads,input_rows,input_lookups,set_aside_decisions,decisions}', true);

SELECT set_config('enrich.rebind', COALESCE(string_agg(CASE v.relkind
    WHEN 'v' THEN format('CREATE OR REPLACE VIEW %s %s AS %s', v.oid::regclass,
                         'WITH (' || array_to_string(v.reloptions, ', ') || ')', pg_get_viewdef(v.oid))
    ELSE format('DO $stop$ BEGIN RAISE EXCEPTION %L; END $stop$;',
                'drop the materialized view ' || v.oid::regclass || ', upgrade, and create it again')
END, ' '), '') || 'SELECT 1', true)
FROM pg_class v
WHERE v.oid IN (SELECT r.ev_class FROM pg_depend d JOIN pg_rewrite r ON r.oid = d.objid
                WHERE d.classid = 'pg_rewrite'::regclass
                  AND d.refobjid = ANY(CAST(current_setting('enrich.replaced') AS regclass[])))
  AND v.oid NOT IN ('results'::regclass, 'candidates'::regclass, 'census_places'::regclass);

-- A new table gets the grants of the one that it comes from.
SELECT set_config('enrich.regrant', COALESCE(string_agg(format('GRANT %s ON %I TO %s;', a.privilege_type, n.name,
    CASE a.grantee WHEN 0 THEN 'PUBLIC' ELSE a.grantee::regrole::text END), ' '), '') || 'SELECT 1', true)
FROM (SELECT name, name FROM unnest(CAST(current_setting('enrich.replaced') AS text[])) AS name
      UNION VALUES ('lists', 'inputs'), ('list_rows', 'input_rows'), ('row_answers', 'lookups'),
                   ('row_decisions', 'decisions'), ('answer_changes', 'decisions'), ('row_history', 'results'),
                   ('row_differences', 'input_rows'), ('differences', 'results'), ('write_backs', 'inputs'),
                   ('written_cells', 'input_rows'), ('place_files', 'inputs'),
                   ('model_tests', 'runs'), ('answered_requests', 'reply_cache'), ('audit_rows', 'decisions'),
                   ('kept_blanks', 'decisions'), ('outbox', 'runs'), ('quota_shares', 'quota_usage')) n (name, origin)
JOIN pg_class c ON c.oid = n.origin::regclass
CROSS JOIN aclexplode(c.relacl) a
WHERE a.grantee <> c.relowner;

-- One table of places.

ALTER TABLE restaurants RENAME TO places;
ALTER TABLE places ADD COLUMN first_seen_at TIMESTAMPTZ;
ALTER TABLE places ADD COLUMN last_seen_at TIMESTAMPTZ;
ALTER TABLE places ADD COLUMN replaced_at TIMESTAMPTZ;
ALTER TABLE places ADD COLUMN is_restaurant BOOLEAN NOT NULL DEFAULT TRUE;
ALTER TABLE places ADD COLUMN may_have_twin BOOLEAN NOT NULL DEFAULT TRUE;

-- The program applies those readings that are newer than their restaurant, fills in each blank business_status and its
-- WGS-84 coordinates, and drops this table, in the same transaction.
ALTER TABLE known_places RENAME TO upgrade_readings;
INSERT INTO upgrade_readings (
    id, name, address, city, district, business_area, category, cuisine, dishes, lng, lat, rating, price, opening_hours,
    phone, typecode, adcode, alias, business_status, first_seen_at, last_seen_at, may_have_twin
)
SELECT
    id, facts ->> 'name', facts ->> 'address', facts ->> 'city',
    facts ->> 'district', facts ->> 'business_area', facts ->> 'category',
    facts ->> 'cuisine', facts ->> 'dishes',
    CAST(facts -> 'location' ->> 'lng' AS DOUBLE PRECISION), CAST(facts -> 'location' ->> 'lat' AS DOUBLE PRECISION),
    CAST(facts ->> 'rating' AS DOUBLE PRECISION), CAST(facts ->> 'price' AS DOUBLE PRECISION),
    facts ->> 'opening_hours', facts ->> 'phone', facts ->> 'typecode',
    facts ->> 'adcode', facts ->> 'alias', '', seen_at, seen_at, TRUE
FROM candidate_places c WHERE NOT EXISTS (SELECT 1 FROM upgrade_readings k WHERE k.id = c.id);
ALTER TABLE candidate_places RENAME TO upgrade_candidates;

UPDATE places SET first_seen_at = COALESCE(missing_since, checked_at), last_seen_at = COALESCE(missing_since, checked_at);
UPDATE places SET first_seen_at = k.first_seen_at, may_have_twin = k.may_have_twin,
    last_seen_at = CASE WHEN places.missing_since > k.last_seen_at THEN k.last_seen_at ELSE places.last_seen_at END
FROM upgrade_readings k WHERE k.id = places.id;
INSERT INTO places (
    id, name, address, city, district, business_area, category, cuisine, dishes, lng, lat, lng_wgs84, lat_wgs84,
    rating, price, opening_hours, phone, business_status, typecode, adcode, alias,
    first_seen_at, last_seen_at, checked_at, missing_since, may_have_twin, is_restaurant
)
SELECT
    id, name, address, city, district, business_area, category, cuisine, dishes, lng, lat, lng_wgs84, lat_wgs84,
    rating, price, opening_hours, phone, business_status, typecode, adcode, alias,
    first_seen_at, last_seen_at, COALESCE(missing_since, last_seen_at), missing_since, may_have_twin, FALSE
FROM upgrade_readings k WHERE NOT EXISTS (SELECT 1 FROM places p WHERE p.id = k.id);
UPDATE places SET replaced_at = e.seen_at
FROM (SELECT place_id, MAX(seen_at) AS seen_at FROM place_events WHERE kind = 'replaced' GROUP BY place_id) e
WHERE e.place_id = places.id;

UPDATE places SET business_status = 'missing' WHERE missing_since IS NOT NULL;

ALTER TABLE census_members ADD COLUMN is_trading BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE census_members ADD COLUMN changed_in BIGINT;
UPDATE census_members SET is_trading = TRUE
WHERE counted AND place_id IN (SELECT id FROM upgrade_readings WHERE business_status = 'open');

DROP INDEX restaurants_by_district;
DROP INDEX restaurants_by_check;
DROP INDEX restaurants_not_trading;
DROP INDEX known_places_by_position;
CREATE INDEX restaurants_by_district ON places (city, district, rating) WHERE is_restaurant;
CREATE INDEX restaurants_not_trading ON places (business_status) WHERE is_restaurant AND business_status <> 'open';
CREATE INDEX known_places_by_position ON places (lat, lng);

CREATE VIEW restaurants AS
SELECT
    id, name, address, city, district, business_area, category, cuisine, dishes, lng, lat, lng_wgs84, lat_wgs84,
    rating, price, opening_hours, phone, business_status, checked_at, missing_since, alias, typecode, adcode
FROM places WHERE is_restaurant;

CREATE VIEW known_places AS
SELECT
    id, name, address, city, district, business_area, category, cuisine, dishes, lng, lat, lng_wgs84, lat_wgs84,
    rating, price, opening_hours, phone, business_status, typecode, adcode, alias,
    first_seen_at, last_seen_at, missing_since, may_have_twin
FROM places;

-- A candidate whose id has since passed to another shop is left out.
CREATE OR REPLACE VIEW candidates AS
SELECT
    l.id AS lookup_id,
    c.rank,
    c.value ->> 'id' AS place_id,
    CAST(c.value ->> 'score' AS DOUBLE PRECISION) AS probability,
    CAST(c.value ->> 'distance' AS DOUBLE PRECISION) AS metres,
    p.name, p.address, p.city, p.district, p.business_area, p.category, p.cuisine, p.dishes,
    p.lng, p.lat, p.rating, p.price, p.opening_hours, p.phone
FROM lookups l
CROSS JOIN jsonb_array_elements(l.candidates) WITH ORDINALITY AS c (value, rank)
LEFT JOIN places p ON p.id = c.value ->> 'id'
WHERE p.id = l.place_id OR p.name = c.value ->> 'name' OR COALESCE(p.replaced_at <= l.checked_at, TRUE);

CREATE VIEW candidate_places AS
SELECT
    id,
    jsonb_strip_nulls(jsonb_build_object(
        'id', id, 'name', name, 'alias', alias, 'address', address, 'city', city, 'district', district, 'adcode', adcode,
        'business_area', business_area, 'category', category, 'typecode', typecode, 'cuisine', cuisine, 'dishes', dishes,
        'location', CASE WHEN lng IS NOT NULL THEN jsonb_build_object('lng', lng, 'lat', lat) END,
        'rating', rating, 'price', price, 'opening_hours', opening_hours, 'phone', phone,
        'seen_at', CAST(ROUND(EXTRACT(EPOCH FROM last_seen_at) * 1000) AS BIGINT)
    )) AS facts,
    last_seen_at AS seen_at
FROM places
WHERE id IN (SELECT c.place_id FROM candidates c JOIN lookups l ON l.id = c.lookup_id
             WHERE c.place_id <> COALESCE(l.place_id, ''));

-- Rows that keep their identity, each with its own decision and answer.

ALTER TABLE inputs RENAME TO upgrade_inputs;
ALTER TABLE loads RENAME TO upgrade_loads;
ALTER TABLE input_rows RENAME TO upgrade_input_rows;
ALTER TABLE input_lookups RENAME TO upgrade_input_lookups;
ALTER TABLE set_aside_decisions RENAME TO upgrade_set_aside_decisions;
ALTER TABLE decisions RENAME TO upgrade_decisions;

CREATE TABLE lists (
    id             BIGINT PRIMARY KEY,
    name           TEXT NOT NULL UNIQUE,
    load_id        BIGINT NOT NULL,
    path           TEXT,
    origin         TEXT,
    source         TEXT NOT NULL,
    fingerprint    TEXT NOT NULL,
    columns        JSONB NOT NULL,
    row_count      BIGINT NOT NULL,
    loaded_at      TIMESTAMPTZ NOT NULL,
    min_confidence DOUBLE PRECISION NOT NULL,
    guessing       BOOLEAN NOT NULL,
    is_forgotten   BOOLEAN NOT NULL,
    layout         JSONB NOT NULL DEFAULT '{}',
    compared_with  TEXT NOT NULL DEFAULT ''
);

CREATE TABLE list_rows (
    row_key            TEXT PRIMARY KEY,
    list_id            BIGINT,
    line               BIGINT NOT NULL,
    row_id             TEXT,
    keyword            TEXT,
    cells              JSONB NOT NULL,
    source             TEXT NOT NULL,
    lookup_id          TEXT,
    query              JSONB NOT NULL,
    problem            TEXT,
    problem_message    TEXT,
    cells_key          TEXT,
    followed_lookup_id TEXT,
    followed_place_id  TEXT,
    generation         BIGINT NOT NULL DEFAULT 0,
    removed_at         TIMESTAMPTZ,
    revision           TEXT NOT NULL DEFAULT ''
);
CREATE INDEX list_rows_by_line ON list_rows (list_id, line, row_key);
CREATE INDEX list_rows_by_lookup ON list_rows (lookup_id);
CREATE INDEX list_rows_by_followed_lookup ON list_rows (followed_lookup_id) WHERE followed_lookup_id IS NOT NULL;
CREATE INDEX list_rows_by_cells ON list_rows (cells_key) WHERE cells_key IS NOT NULL;
CREATE INDEX list_rows_by_id ON list_rows (row_id) WHERE row_id IS NOT NULL;

CREATE TABLE row_answers (
    row_key          TEXT PRIMARY KEY,
    status           TEXT NOT NULL,
    place_id         TEXT,
    confidence       DOUBLE PRECISION,
    decided_by       TEXT,
    reason           TEXT,
    reason_code      TEXT,
    reason_message   TEXT,
    former_place_id  TEXT,
    lost_at          TIMESTAMPTZ,
    answer_lookup_id TEXT,
    needs_verdict    BOOLEAN NOT NULL
);
CREATE INDEX row_answers_by_place ON row_answers (place_id) WHERE place_id IS NOT NULL;
CREATE INDEX row_answers_by_former_place ON row_answers (former_place_id) WHERE former_place_id IS NOT NULL;

CREATE TABLE row_decisions (
    row_key         TEXT NOT NULL REFERENCES list_rows (row_key),
    source          TEXT NOT NULL,
    place_id        TEXT REFERENCES places (id),
    rejected        JSONB NOT NULL,
    lookup_id       TEXT NOT NULL,
    query           JSONB NOT NULL,
    cells           JSONB NOT NULL,
    decided_at      TIMESTAMPTZ NOT NULL,
    actor           TEXT,
    channel         TEXT,
    set_aside_at    TIMESTAMPTZ,
    set_aside_cause JSONB NOT NULL,
    reason          TEXT,
    reason_message  TEXT,
    lends_to_lookup TEXT,
    lends_to_cells  TEXT,
    PRIMARY KEY (row_key, source)
);
CREATE INDEX row_decisions_by_place ON row_decisions (place_id);
CREATE INDEX row_decisions_by_lookup ON row_decisions (lends_to_lookup);
CREATE INDEX row_decisions_by_cells ON row_decisions (lends_to_cells);

CREATE TABLE answer_changes (
    id           BIGINT GENERATED BY DEFAULT AS IDENTITY PRIMARY KEY,
    row_key      TEXT NOT NULL,
    changed_at   TIMESTAMPTZ NOT NULL,
    actor        TEXT,
    channel      TEXT,
    old_status   TEXT NOT NULL,
    new_status   TEXT NOT NULL,
    old_place_id TEXT,
    new_place_id TEXT,
    reason_code  TEXT
);
CREATE INDEX answer_changes_by_row ON answer_changes (row_key);

CREATE TABLE audit_rows (
    row_key    TEXT PRIMARY KEY,
    list_id    BIGINT NOT NULL,
    turn       BIGINT NOT NULL,
    drawn_at   TIMESTAMPTZ NOT NULL,
    matches    BIGINT NOT NULL,
    lookup_id  TEXT NOT NULL,
    place_id   TEXT NOT NULL,
    decided_by TEXT NOT NULL,
    is_right   BOOLEAN
);

CREATE TABLE row_differences (
    row_key TEXT NOT NULL,
    field   TEXT NOT NULL,
    kind    TEXT NOT NULL,
    yours   TEXT,
    found   TEXT,
    metres  DOUBLE PRECISION,
    PRIMARY KEY (row_key, field)
);

CREATE TABLE kept_blanks (
    row_key TEXT NOT NULL,
    field   TEXT NOT NULL,
    PRIMARY KEY (row_key, field)
);

CREATE TABLE write_backs (
    id         BIGINT PRIMARY KEY,
    list_id    BIGINT NOT NULL,
    origin     TEXT NOT NULL,
    table_name TEXT NOT NULL,
    id_column  TEXT NOT NULL,
    written_at TIMESTAMPTZ NOT NULL,
    state      TEXT NOT NULL
);

CREATE TABLE written_cells (
    write_back_id BIGINT NOT NULL REFERENCES write_backs (id),
    row_key       TEXT NOT NULL,
    column_name   TEXT NOT NULL,
    row_id        TEXT NOT NULL,
    old_value     JSONB NOT NULL,
    new_value     TEXT NOT NULL,
    own_value     TEXT NOT NULL,
    place_id      TEXT,
    PRIMARY KEY (write_back_id, row_key, column_name)
);
CREATE INDEX written_cells_by_row ON written_cells (row_id);

CREATE TABLE place_files (
    source     TEXT PRIMARY KEY,
    path       TEXT NOT NULL,
    revision   TEXT NOT NULL,
    places     BIGINT NOT NULL,
    changed_at TIMESTAMPTZ NOT NULL
);

CREATE TABLE model_tests (
    digest         TEXT NOT NULL PRIMARY KEY,
    model          TEXT NOT NULL,
    asked          BIGINT NOT NULL,
    answered_right BIGINT NOT NULL,
    tested_at      TIMESTAMPTZ NOT NULL
);

CREATE TABLE answered_requests (
    caller  TEXT NOT NULL,
    way     TEXT NOT NULL,
    request TEXT NOT NULL,
    PRIMARY KEY (caller, way)
);

CREATE TABLE outbox (
    input        TEXT NOT NULL,
    position     BIGINT NOT NULL,
    sender       TEXT NOT NULL,
    cause        TEXT,
    message      TEXT NOT NULL,
    message_json TEXT NOT NULL,
    raised_at    TIMESTAMPTZ NOT NULL,
    is_sent      BOOLEAN NOT NULL,
    PRIMARY KEY (input, position)
);

CREATE TABLE quota_shares (
    input        TEXT NOT NULL,
    month        TEXT NOT NULL,
    purpose      TEXT NOT NULL,
    calls        BIGINT NOT NULL DEFAULT 0,
    lookups      BIGINT NOT NULL DEFAULT 0,
    wanted       BIGINT NOT NULL DEFAULT 0,
    wanted_until TIMESTAMPTZ,
    PRIMARY KEY (input, month, purpose)
);

ALTER TABLE failures ADD COLUMN row_key TEXT;
ALTER TABLE failures ADD COLUMN is_waived BOOLEAN NOT NULL DEFAULT FALSE;
CREATE INDEX failures_by_lookup ON failures (lookup_id) WHERE lookup_id IS NOT NULL;

INSERT INTO lists (id, name, load_id, path, source, fingerprint, columns, row_count, loaded_at, min_confidence, guessing, is_forgotten)
SELECT
    i.load_id, i.name, i.load_id, i.path, COALESCE(o.source, 'amap'), i.fingerprint, i.columns, i.row_count, i.loaded_at, 0,
    EXISTS (SELECT 1 FROM upgrade_input_lookups k JOIN lookups l ON l.id = k.lookup_id
            WHERE k.load_id = i.load_id AND l.decided_by = 'guess' AND l.guessing),
    FALSE
FROM upgrade_inputs i LEFT JOIN upgrade_loads o ON o.id = i.load_id;

INSERT INTO list_rows (row_key, list_id, line, row_id, keyword, cells, source, lookup_id, query, problem, problem_message)
SELECT
    'r' || (SELECT substr(md5(random()::text), 1, 9)) || lpad(to_hex(ROW_NUMBER() OVER (ORDER BY w.load_id, w.line)), 7, '0'),
    i.id, w.line, w.row_id, w.keyword, w.cells, i.source, w.lookup_id, COALESCE(k.query, 'null'), w.problem, w.problem_message
FROM lists i
JOIN upgrade_input_rows w ON w.load_id = i.load_id
LEFT JOIN upgrade_input_lookups k ON k.load_id = w.load_id AND k.lookup_id = w.lookup_id;

-- A decision that covers no row waits on a row outside any list.
INSERT INTO list_rows (row_key, line, keyword, cells, source, lookup_id, query)
SELECT
    'r' || (SELECT substr(md5(random()::text), 1, 9)) || lpad(to_hex(ROW_NUMBER() OVER (ORDER BY d.lookup_id)), 7, '0'),
    0, l.keyword, jsonb_build_object('keyword', COALESCE(l.keyword, '')), COALESCE(l.source, 'amap'), d.lookup_id,
    COALESCE(l.query, '{"keyword":""}')
FROM upgrade_decisions d LEFT JOIN lookups l ON l.id = d.lookup_id
WHERE NOT EXISTS (SELECT 1 FROM list_rows w WHERE w.lookup_id = d.lookup_id);

-- The program fills in list_rows.cells_key, rejected and the keys for lending, in the same transaction.
INSERT INTO row_decisions (
    row_key, source, place_id, rejected, lookup_id, query, cells, decided_at, set_aside_at, set_aside_cause, reason, reason_message
)
SELECT
    w.row_key, w.source, d.place_id, '[]', w.lookup_id, w.query, w.cells, d.decided_at, a.set_aside_at,
    CASE WHEN a.lookup_id IS NULL THEN CAST('null' AS JSONB) ELSE '"replaced"' END, a.reason, a.reason_message
FROM upgrade_decisions d
JOIN list_rows w ON w.lookup_id = d.lookup_id
LEFT JOIN upgrade_set_aside_decisions a ON a.lookup_id = d.lookup_id;

-- Each row goes on showing what it showed.
INSERT INTO row_answers (row_key, status, reason, reason_code, reason_message, needs_verdict)
SELECT w.row_key, 'failed', w.problem, 'invalid_row', w.problem_message, FALSE
FROM list_rows w WHERE w.lookup_id IS NULL;

INSERT INTO row_answers (
    row_key, status, place_id, confidence, decided_by, reason, reason_code, reason_message, former_place_id, lost_at,
    answer_lookup_id, needs_verdict
)
SELECT
    w.row_key, l.status, l.place_id, l.confidence, l.decided_by, l.reason, l.reason_code, l.reason_message,
    NULLIF(l.former_place_id, l.place_id), CASE WHEN NULLIF(l.former_place_id, l.place_id) IS NOT NULL THEN l.former_until END,
    l.id, TRUE
FROM list_rows w JOIN lookups l ON l.id = w.lookup_id
WHERE NOT EXISTS (SELECT 1 FROM row_decisions d WHERE d.row_key = w.row_key)
UNION ALL
SELECT
    row_key, 'ambiguous', NULL, NULL, 'rules', reason, 'decision_set_aside', reason_message, place_id, set_aside_at, lookup_id, TRUE
FROM row_decisions WHERE set_aside_at IS NOT NULL
UNION ALL
SELECT
    d.row_key, CASE WHEN d.place_id IS NULL THEN 'not_found' ELSE 'matched' END, d.place_id, 1.0, 'person',
    CASE WHEN d.place_id IS NULL THEN 'A person chose none of the candidates' ELSE 'A person chose this place' END,
    CASE WHEN d.place_id IS NULL THEN 'person_chose_none' ELSE 'person_chose' END,
    CASE WHEN d.place_id IS NULL THEN '{"@":"reason-person-chose-none"}' ELSE '{"@":"reason-person-chose"}' END,
    NULLIF(l.former_place_id, d.place_id), CASE WHEN NULLIF(l.former_place_id, d.place_id) IS NOT NULL THEN l.former_until END,
    d.lookup_id, FALSE
FROM row_decisions d LEFT JOIN lookups l ON l.id = d.lookup_id
WHERE d.set_aside_at IS NULL;

-- The history of each row begins with that answer.
INSERT INTO answer_changes (row_key, changed_at, channel, old_status, new_status, new_place_id, reason_code)
SELECT
    a.row_key, COALESCE(d.set_aside_at, d.decided_at, l.checked_at, i.loaded_at),
    CASE WHEN a.decided_by = 'person' THEN NULL ELSE 'run' END, 'pending', a.status, a.place_id, a.reason_code
FROM row_answers a
JOIN list_rows w ON w.row_key = a.row_key
LEFT JOIN lists i ON i.id = w.list_id
LEFT JOIN row_decisions d ON d.row_key = a.row_key
LEFT JOIN lookups l ON l.id = w.lookup_id
ORDER BY a.row_key;

-- A guess is now a list's reading of an ambiguous verdict. The program does the same for --min-confidence.
UPDATE lookups SET status = 'ambiguous', place_id = NULL, decided_by = CASE WHEN by_model THEN 'agent' ELSE 'rules' END
WHERE decided_by = 'guess' AND guessing AND COALESCE(reason_code, '') <> 'model_guess';
UPDATE lookups SET guessing = FALSE WHERE guessing;

UPDATE failures SET row_key = w.row_key
FROM list_rows w
WHERE failures.resolved_at IS NULL AND failures.subject = 'row:' || w.list_id || ':' || w.line;

CREATE OR REPLACE VIEW results AS
SELECT
    i.name AS input, w.line, w.lookup_id, w.keyword, w.cells, COALESCE(a.status, 'pending') AS status,
    a.place_id, a.confidence, a.decided_by, a.reason, s.summary AS review_summary,
    p.name, p.address, p.city, p.district, p.business_area, p.category, p.cuisine, p.dishes, p.lng, p.lat, p.lng_wgs84, p.lat_wgs84,
    p.rating, p.price, p.opening_hours, p.phone, p.business_status, p.checked_at, p.missing_since,
    w.row_id, a.reason_code, a.former_place_id, p.alias, p.typecode, p.adcode, a.reason_message, w.row_key
FROM lists i
JOIN list_rows w ON w.list_id = i.id
LEFT JOIN row_answers a ON a.row_key = w.row_key
LEFT JOIN places p ON p.id = a.place_id
LEFT JOIN review_summaries s ON s.place_id = p.id
WHERE w.removed_at IS NULL;

CREATE OR REPLACE VIEW census_places AS
SELECT
    m.census, m.place_id, m.brand, m.around_place_id, m.metres, m.first_seen_at, m.last_seen_at, m.gone_since,
    name, address, city, district, business_area, category, cuisine, dishes, lng, lat, lng_wgs84, lat_wgs84,
    rating, price, opening_hours, phone, business_status, typecode, adcode, alias,
    w.keyword AS around_name, w.line AS around_line, w.row_id AS around_row_id
FROM census_members m
JOIN places p ON p.id = m.place_id
LEFT JOIN (
    SELECT c.name AS census, a.place_id, r.keyword, r.line, r.row_id
    FROM (SELECT DISTINCT name, around FROM censuses) c
    JOIN lists i ON i.name = c.around
    JOIN list_rows r ON r.list_id = i.id AND r.removed_at IS NULL
    JOIN row_answers a ON a.row_key = r.row_key
) w ON w.census = m.census AND w.place_id = m.around_place_id;

CREATE VIEW decisions AS
SELECT COALESCE(w.lookup_id, d.lookup_id) AS lookup_id, d.place_id, d.decided_at, d.row_key, i.name AS input, d.actor, d.channel
FROM row_decisions d
JOIN list_rows w ON w.row_key = d.row_key AND w.source = d.source
LEFT JOIN lists i ON i.id = w.list_id;

CREATE VIEW set_aside_decisions AS
SELECT COALESCE(w.lookup_id, d.lookup_id) AS lookup_id, d.set_aside_at, d.reason, d.reason_message, d.row_key
FROM row_decisions d
JOIN list_rows w ON w.row_key = d.row_key AND w.source = d.source
WHERE d.set_aside_at IS NOT NULL;

CREATE VIEW row_history AS
SELECT
    c.id, i.name AS input, c.row_key, w.row_id, c.changed_at, c.actor, c.channel,
    c.old_status, c.new_status, c.old_place_id, c.new_place_id, c.reason_code
FROM answer_changes c
JOIN list_rows w ON w.row_key = c.row_key
LEFT JOIN lists i ON i.id = w.list_id;

CREATE VIEW differences AS
SELECT i.name AS input, w.row_key, w.row_id, w.line, d.field, d.kind, d.yours, d.found, d.metres
FROM row_differences d
JOIN list_rows w ON w.row_key = d.row_key
JOIN lists i ON i.id = w.list_id
WHERE w.removed_at IS NULL;

CREATE VIEW inputs AS
SELECT name, load_id, path, fingerprint, columns, row_count, loaded_at FROM lists WHERE NOT is_forgotten;

CREATE VIEW loads AS
SELECT load_id AS id, name AS input, source FROM lists WHERE NOT is_forgotten;

CREATE VIEW input_rows AS
SELECT
    i.load_id, w.line, w.lookup_id, w.keyword, w.cells, w.problem, w.row_id, w.problem_message,
    w.followed_lookup_id AS earlier_lookup_id
FROM lists i JOIN list_rows w ON w.list_id = i.id
WHERE w.removed_at IS NULL;

CREATE VIEW input_lookups AS
SELECT load_id, lookup_id, line, query
FROM (SELECT i.load_id, w.lookup_id, w.line, w.query,
             ROW_NUMBER() OVER (PARTITION BY i.load_id, w.lookup_id ORDER BY w.line) AS position
      FROM lists i JOIN list_rows w ON w.list_id = i.id
      WHERE w.removed_at IS NULL AND w.lookup_id IS NOT NULL) numbered
WHERE position = 1;

DO $$ BEGIN
    EXECUTE current_setting('enrich.rebind');
    EXECUTE current_setting('enrich.regrant');
END $$;
DROP TABLE upgrade_candidates;
DROP TABLE upgrade_inputs;
DROP TABLE upgrade_loads;
DROP TABLE upgrade_input_rows;
DROP TABLE upgrade_input_lookups;
DROP TABLE upgrade_set_aside_decisions;
DROP TABLE upgrade_decisions;

COMMENT ON TABLE places IS 'Internal. One row for each place that a source has described. A fact that a reply leaves out keeps its value, an older reading never replaces a newer one, and an id that passes to another shop inherits nothing.';
COMMENT ON COLUMN places.id IS 'amap:ID, or local:NAME:ID for a local file';
COMMENT ON COLUMN places.first_seen_at IS 'When a reply first held it';
COMMENT ON COLUMN places.last_seen_at IS 'When a reply last held it';
COMMENT ON COLUMN places.replaced_at IS 'When its id last passed from another shop to this one';
COMMENT ON COLUMN places.is_restaurant IS 'Whether it was ever matched. Only such a place has a log of changes';
COMMENT ON COLUMN places.may_have_twin IS 'Whether the last reply that held it may have left out another branch of its brand in its city';
COMMENT ON VIEW restaurants IS 'One row for each place that was ever matched. Every fact is copied from the place source. A view of places.';
COMMENT ON VIEW known_places IS 'One row for each place that a reply held. Those that no match, candidate or census needs expire with --cache-for. A view of places.';
COMMENT ON VIEW candidate_places IS 'Internal. One row for each place that is a candidate and not the match. A view of places.';
COMMENT ON COLUMN candidate_places.id IS 'The place''s id';
COMMENT ON COLUMN candidate_places.facts IS 'What the source said of it, as JSON';
COMMENT ON COLUMN candidate_places.seen_at IS 'When the source said so';
COMMENT ON VIEW results IS 'One row for each row of each list, with its answer: its decision, else its match or verdict under its list''s settings. A view.';
COMMENT ON COLUMN results.decided_by IS 'rules, agent, person, assistant or guess';
COMMENT ON COLUMN results.row_key IS 'enrich''s own key for the row, which lasts through edits';
COMMENT ON COLUMN census_members.is_trading IS 'Whether it was there and open at the last complete pass';
COMMENT ON COLUMN census_members.changed_in IS 'The pass that last found it opened or closed';
COMMENT ON VIEW census_places IS 'One row for each place in a census. With --around, one for each row of the list that it is near.';
COMMENT ON COLUMN census_places.around_name IS 'With --around, the keyword of the list''s row';
COMMENT ON COLUMN census_places.around_line IS 'That row''s line';
COMMENT ON COLUMN census_places.around_row_id IS 'Its cell in --id-column';
COMMENT ON COLUMN place_events.kind IS 'closed, suspended, reopened, missing, returned, renamed, moved, replaced, relisted, appeared or disappeared';
COMMENT ON COLUMN place_events.old_value IS 'The status, name, address, coordinates or id before';
COMMENT ON COLUMN failures.row_key IS 'The row, if it is unusable';
COMMENT ON COLUMN failures.is_waived IS 'Whether a decision resolved it. Undoing the decision opens it again';
COMMENT ON TABLE lookups IS 'Internal. One row for each lookup that was tried, with its verdict before any decision or list''s settings. All lists share it.';
COMMENT ON COLUMN lookups.guessing IS 'Always false. See lists.guessing';
COMMENT ON TABLE lists IS 'Internal. One row for each list, also if it has been forgotten.';
COMMENT ON COLUMN lists.id IS 'Its number';
COMMENT ON COLUMN lists.name IS 'Its name';
COMMENT ON COLUMN lists.load_id IS 'Rises with each load';
COMMENT ON COLUMN lists.path IS 'The file that it was loaded from, which no command then overwrites. NULL for stdin or a database';
COMMENT ON COLUMN lists.origin IS 'The database that its table or query was read from, with no password';
COMMENT ON COLUMN lists.source IS 'The place source that its rows are looked up in';
COMMENT ON COLUMN lists.fingerprint IS 'A digest of the file and the reading options. An unchanged list is not loaded again';
COMMENT ON COLUMN lists.columns IS 'Your headers as a JSON array, in the file''s order';
COMMENT ON COLUMN lists.row_count IS 'How many rows it has';
COMMENT ON COLUMN lists.loaded_at IS 'When its rows were last loaded';
COMMENT ON COLUMN lists.min_confidence IS 'Its --min-confidence';
COMMENT ON COLUMN lists.guessing IS 'Whether it has --on-ambiguous best';
COMMENT ON COLUMN lists.is_forgotten IS 'Whether enrich forget has taken it out of results';
COMMENT ON COLUMN lists.layout IS 'Its columns'' roles, types and hidden state, its datum, and its table or sheet, as JSON';
COMMENT ON COLUMN lists.compared_with IS 'A digest of the roles and rules by which its differences were found';
COMMENT ON VIEW differences IS 'One row for each cell of a matched row that is blank, or that disagrees with its place. A view.';
COMMENT ON COLUMN differences.input IS 'The row''s list';
COMMENT ON COLUMN differences.row_key IS 'The row';
COMMENT ON COLUMN differences.row_id IS 'Its cell in --id-column';
COMMENT ON COLUMN differences.line IS 'Where it starts in the file';
COMMENT ON COLUMN differences.field IS 'name, address, phone or coordinates';
COMMENT ON COLUMN differences.kind IS 'blank or differs';
COMMENT ON COLUMN differences.yours IS 'Your cell. NULL if it is blank';
COMMENT ON COLUMN differences.found IS 'What the place has, with coordinates in your list''s datum. NULL if a write-back filled the cell from a match that was corrected, and nothing takes its place';
COMMENT ON COLUMN differences.metres IS 'Between the two positions';
COMMENT ON TABLE audit_rows IS 'Internal. The latest sample that enrich audit drew from each list.';
COMMENT ON COLUMN audit_rows.row_key IS 'The sampled row';
COMMENT ON COLUMN audit_rows.list_id IS 'Its list';
COMMENT ON COLUMN audit_rows.turn IS 'The order in which it was drawn';
COMMENT ON COLUMN audit_rows.drawn_at IS 'When';
COMMENT ON COLUMN audit_rows.matches IS 'How many automatic matches the list had';
COMMENT ON COLUMN audit_rows.lookup_id IS 'As in results then';
COMMENT ON COLUMN audit_rows.place_id IS 'As in results then';
COMMENT ON COLUMN audit_rows.decided_by IS 'As in results then';
COMMENT ON COLUMN audit_rows.is_right IS 'Whether a person chose that place. NULL until one has chosen';
COMMENT ON TABLE row_differences IS 'Internal. The rows behind differences.';
COMMENT ON COLUMN row_differences.row_key IS 'As in differences';
COMMENT ON COLUMN row_differences.field IS 'As in differences';
COMMENT ON COLUMN row_differences.kind IS 'As in differences';
COMMENT ON COLUMN row_differences.yours IS 'As in differences';
COMMENT ON COLUMN row_differences.found IS 'As in differences';
COMMENT ON COLUMN row_differences.metres IS 'As in differences';
COMMENT ON TABLE kept_blanks IS 'Internal. The blanks that a person told a write-back not to fill.';
COMMENT ON COLUMN kept_blanks.row_key IS 'As in differences';
COMMENT ON COLUMN kept_blanks.field IS 'As in differences';
COMMENT ON TABLE write_backs IS 'Internal. One row for each write-back that changed something and has not been undone.';
COMMENT ON COLUMN write_backs.id IS 'Rises with each';
COMMENT ON COLUMN write_backs.list_id IS 'Its list';
COMMENT ON COLUMN write_backs.origin IS 'The database that it wrote to, with no password';
COMMENT ON COLUMN write_backs.table_name IS 'The table';
COMMENT ON COLUMN write_backs.id_column IS 'The column by which it found the rows';
COMMENT ON COLUMN write_backs.written_at IS 'When';
COMMENT ON COLUMN write_backs.state IS 'done; or writing or undoing until that is known to have been committed';
COMMENT ON TABLE written_cells IS 'Internal. One row for each cell that a write-back wrote.';
COMMENT ON COLUMN written_cells.write_back_id IS 'The write-back';
COMMENT ON COLUMN written_cells.row_key IS 'The row';
COMMENT ON COLUMN written_cells.column_name IS 'The column';
COMMENT ON COLUMN written_cells.row_id IS 'The row''s id in your table';
COMMENT ON COLUMN written_cells.old_value IS 'What --undo restores, as JSON';
COMMENT ON COLUMN written_cells.new_value IS 'What was written';
COMMENT ON COLUMN written_cells.own_value IS 'What the cell held before any write-back, which is what the row is looked up by';
COMMENT ON COLUMN written_cells.place_id IS 'Where the value came from';
COMMENT ON TABLE list_rows IS 'Internal. One row for each row that a list has or had, and for each single lookup that was decided.';
COMMENT ON COLUMN list_rows.row_key IS 'Its key';
COMMENT ON COLUMN list_rows.list_id IS 'Its list. NULL for a single lookup';
COMMENT ON COLUMN list_rows.line IS 'Where it starts in the file. 0 for a single lookup';
COMMENT ON COLUMN list_rows.row_id IS 'Its cell in --id-column';
COMMENT ON COLUMN list_rows.keyword IS 'The keyword as typed';
COMMENT ON COLUMN list_rows.cells IS 'The whole row as a JSON object of text';
COMMENT ON COLUMN list_rows.source IS 'The place source that it is looked up in';
COMMENT ON COLUMN list_rows.lookup_id IS 'The key of what it asks. NULL for an unusable row';
COMMENT ON COLUMN list_rows.query IS 'The cleaned keyword and hints, as JSON';
COMMENT ON COLUMN list_rows.problem IS 'Why it is unusable';
COMMENT ON COLUMN list_rows.problem_message IS 'The same as a message id and arguments, in JSON';
COMMENT ON COLUMN list_rows.cells_key IS 'A digest of its cells, if they hold more than a name and a city';
COMMENT ON COLUMN list_rows.followed_lookup_id IS 'Its lookup before an edit that agrees with that lookup''s match';
COMMENT ON COLUMN list_rows.followed_place_id IS 'That match';
COMMENT ON COLUMN list_rows.generation IS 'How often it was edited so much that it may have become another customer';
COMMENT ON COLUMN list_rows.removed_at IS 'When it left its list';
COMMENT ON COLUMN list_rows.revision IS 'Changes with its decision, so that a choice made on an older state is refused';
COMMENT ON TABLE row_answers IS 'Internal. What each row shows. A row that waits for its first lookup may have none.';
COMMENT ON COLUMN row_answers.row_key IS 'The row';
COMMENT ON COLUMN row_answers.status IS 'As in results';
COMMENT ON COLUMN row_answers.place_id IS 'As in results';
COMMENT ON COLUMN row_answers.confidence IS 'As in results';
COMMENT ON COLUMN row_answers.decided_by IS 'As in results';
COMMENT ON COLUMN row_answers.reason IS 'As in results';
COMMENT ON COLUMN row_answers.reason_code IS 'As in results';
COMMENT ON COLUMN row_answers.reason_message IS 'As in results';
COMMENT ON COLUMN row_answers.former_place_id IS 'As in results';
COMMENT ON COLUMN row_answers.lost_at IS 'When the former place was found to be missing or replaced';
COMMENT ON COLUMN row_answers.answer_lookup_id IS 'The lookup whose candidates go with the answer';
COMMENT ON COLUMN row_answers.needs_verdict IS 'Whether that lookup''s verdict counts for the row, so that runs keep it fresh';
COMMENT ON TABLE row_decisions IS 'Internal. The rows behind decisions. A row has at most one for each place source.';
COMMENT ON COLUMN row_decisions.row_key IS 'The row';
COMMENT ON COLUMN row_decisions.source IS 'It counts only while the row is looked up in this place source';
COMMENT ON COLUMN row_decisions.place_id IS 'As in decisions';
COMMENT ON COLUMN row_decisions.rejected IS 'A JSON array of the places that were turned down with "none of these"';
COMMENT ON COLUMN row_decisions.lookup_id IS 'The lookup whose candidates were shown';
COMMENT ON COLUMN row_decisions.query IS 'What the row asked when it was decided';
COMMENT ON COLUMN row_decisions.cells IS 'What it held then. Edits are measured from here';
COMMENT ON COLUMN row_decisions.decided_at IS 'As in decisions';
COMMENT ON COLUMN row_decisions.actor IS 'As in decisions';
COMMENT ON COLUMN row_decisions.channel IS 'As in decisions';
COMMENT ON COLUMN row_decisions.set_aside_at IS 'As in set_aside_decisions. NULL while it is in force';
COMMENT ON COLUMN row_decisions.set_aside_cause IS 'JSON that says what would put it in force again';
COMMENT ON COLUMN row_decisions.reason IS 'As in set_aside_decisions';
COMMENT ON COLUMN row_decisions.reason_message IS 'As in set_aside_decisions';
COMMENT ON COLUMN row_decisions.lends_to_lookup IS 'Undecided rows with this lookup_id use it';
COMMENT ON COLUMN row_decisions.lends_to_cells IS 'Undecided rows with this cells_key use it';
COMMENT ON TABLE answer_changes IS 'Internal. The rows behind row_history.';
COMMENT ON COLUMN answer_changes.id IS 'As in row_history';
COMMENT ON COLUMN answer_changes.row_key IS 'As in row_history';
COMMENT ON COLUMN answer_changes.changed_at IS 'As in row_history';
COMMENT ON COLUMN answer_changes.actor IS 'As in row_history';
COMMENT ON COLUMN answer_changes.channel IS 'As in row_history';
COMMENT ON COLUMN answer_changes.old_status IS 'As in row_history';
COMMENT ON COLUMN answer_changes.new_status IS 'As in row_history';
COMMENT ON COLUMN answer_changes.old_place_id IS 'As in row_history';
COMMENT ON COLUMN answer_changes.new_place_id IS 'As in row_history';
COMMENT ON COLUMN answer_changes.reason_code IS 'As in row_history';
COMMENT ON VIEW row_history IS 'One row for each change of a row''s answer or of its decision, by a person or a run. A view.';
COMMENT ON COLUMN row_history.id IS 'Rises with each change';
COMMENT ON COLUMN row_history.input IS 'The row''s list. NULL for a single lookup';
COMMENT ON COLUMN row_history.row_key IS 'The row';
COMMENT ON COLUMN row_history.row_id IS 'Its cell in --id-column';
COMMENT ON COLUMN row_history.changed_at IS 'When it changed';
COMMENT ON COLUMN row_history.actor IS 'Who changed it. NULL for a run';
COMMENT ON COLUMN row_history.channel IS 'terminal, sheet, page, assistant or run. NULL for a decision that an older version stored';
COMMENT ON COLUMN row_history.old_status IS 'The status before. A row begins as pending';
COMMENT ON COLUMN row_history.new_status IS 'The status after';
COMMENT ON COLUMN row_history.old_place_id IS 'The match before';
COMMENT ON COLUMN row_history.new_place_id IS 'The match after';
COMMENT ON COLUMN row_history.reason_code IS 'The new answer''s reason';
COMMENT ON TABLE place_files IS 'Internal. One row for each local file of places, so that another file cannot take its name unnoticed.';
COMMENT ON COLUMN place_files.source IS 'local:NAME';
COMMENT ON COLUMN place_files.path IS 'Where it was last read';
COMMENT ON COLUMN place_files.revision IS 'A digest of its content';
COMMENT ON COLUMN place_files.places IS 'How many places it has';
COMMENT ON COLUMN place_files.changed_at IS 'When it was first read with this content';
COMMENT ON TABLE model_tests IS 'Internal. How each model did on rows that the rules are sure of.';
COMMENT ON COLUMN model_tests.digest IS 'A digest of the model, its address and the prompts';
COMMENT ON COLUMN model_tests.model IS 'The model as it was named';
COMMENT ON COLUMN model_tests.asked IS 'How many questions it was given';
COMMENT ON COLUMN model_tests.answered_right IS 'How many it got right. It passes with 85%';
COMMENT ON COLUMN model_tests.tested_at IS 'When it was tested';
COMMENT ON TABLE outbox IS 'Internal. One row for each alert that the robot has not yet accepted, and for each condition that it was told of and that still lasts.';
COMMENT ON COLUMN outbox.input IS 'The list or census. Empty if the run did not get so far';
COMMENT ON COLUMN outbox.position IS 'Its place among them, from 0';
COMMENT ON COLUMN outbox.sender IS 'The shard that raised it, or watchdog. Empty for a whole run';
COMMENT ON COLUMN outbox.cause IS 'What tells a lasting condition from others. NULL for something that happened once';
COMMENT ON COLUMN outbox.message IS 'What is to be told';
COMMENT ON COLUMN outbox.message_json IS 'The same as message ids and arguments, in JSON';
COMMENT ON COLUMN outbox.raised_at IS 'When it was found';
COMMENT ON COLUMN outbox.is_sent IS 'Whether the robot has accepted it';
COMMENT ON TABLE quota_shares IS 'Internal. One row for each list or census, month and purpose: the place searches that it has made, and that others leave for it.';
COMMENT ON COLUMN quota_shares.input IS 'The list or census';
COMMENT ON COLUMN quota_shares.month IS 'The month in UTC+8, as YYYY-MM';
COMMENT ON COLUMN quota_shares.purpose IS 'new_rows, refresh or census';
COMMENT ON COLUMN quota_shares.calls IS 'Searches made. Those of a killed run may be missing';
COMMENT ON COLUMN quota_shares.lookups IS 'The new lookups that they settled';
COMMENT ON COLUMN quota_shares.wanted IS 'Searches that its last run expected still to need';
COMMENT ON COLUMN quota_shares.wanted_until IS 'When that claim lapses, unless it runs again';
COMMENT ON TABLE answered_requests IS 'Internal. One request that Amap has answered for each way of asking, to serve as a control query.';
COMMENT ON COLUMN answered_requests.caller IS 'A digest of the server and the key';
COMMENT ON COLUMN answered_requests.way IS 'The path, and the page unless it is the first';
COMMENT ON COLUMN answered_requests.request IS 'Its path and parameters without the key, as JSON text';
COMMENT ON VIEW inputs IS 'Internal. One row for each list that has not been forgotten. A view of lists.';
COMMENT ON COLUMN inputs.name IS 'As in lists';
COMMENT ON COLUMN inputs.load_id IS 'As in lists';
COMMENT ON COLUMN inputs.path IS 'As in lists';
COMMENT ON COLUMN inputs.fingerprint IS 'As in lists';
COMMENT ON COLUMN inputs.columns IS 'As in lists';
COMMENT ON COLUMN inputs.row_count IS 'As in lists';
COMMENT ON COLUMN inputs.loaded_at IS 'As in lists';
COMMENT ON VIEW loads IS 'Internal. The latest load of each of those lists. A view of lists.';
COMMENT ON COLUMN loads.id IS 'Its load_id';
COMMENT ON COLUMN loads.input IS 'The list''s name';
COMMENT ON COLUMN loads.source IS 'As in lists';
COMMENT ON VIEW input_rows IS 'Internal. One row for each row of those loads. A view of list_rows.';
COMMENT ON COLUMN input_rows.load_id IS 'The load';
COMMENT ON COLUMN input_rows.line IS 'As in list_rows';
COMMENT ON COLUMN input_rows.lookup_id IS 'As in list_rows';
COMMENT ON COLUMN input_rows.keyword IS 'As in list_rows';
COMMENT ON COLUMN input_rows.cells IS 'As in list_rows';
COMMENT ON COLUMN input_rows.problem IS 'As in list_rows';
COMMENT ON COLUMN input_rows.row_id IS 'As in list_rows';
COMMENT ON COLUMN input_rows.problem_message IS 'As in list_rows';
COMMENT ON COLUMN input_rows.earlier_lookup_id IS 'Its followed_lookup_id';
COMMENT ON VIEW input_lookups IS 'Internal. One row for each distinct lookup of those loads. A view of list_rows.';
COMMENT ON COLUMN input_lookups.load_id IS 'The load';
COMMENT ON COLUMN input_lookups.lookup_id IS 'The lookup''s key';
COMMENT ON COLUMN input_lookups.line IS 'The first line that asks for it';
COMMENT ON COLUMN input_lookups.query IS 'The cleaned keyword and hints, as JSON';
COMMENT ON VIEW set_aside_decisions IS 'One row for each of those decisions that is not in force. Deciding again removes it. A view.';
COMMENT ON COLUMN set_aside_decisions.lookup_id IS 'What the row asks';
COMMENT ON COLUMN set_aside_decisions.set_aside_at IS 'When its shop was found to be replaced, or its row was edited against it';
COMMENT ON COLUMN set_aside_decisions.reason IS 'What happened, in prose';
COMMENT ON COLUMN set_aside_decisions.reason_message IS 'The same as a message id and arguments, in JSON';
COMMENT ON COLUMN set_aside_decisions.row_key IS 'The row';
COMMENT ON VIEW decisions IS 'One row for each row with a decision of its own, also if it has left its list. A view.';
COMMENT ON COLUMN decisions.lookup_id IS 'What the row asks';
COMMENT ON COLUMN decisions.place_id IS 'The chosen restaurant, or NULL for none of the candidates';
COMMENT ON COLUMN decisions.decided_at IS 'When it was chosen';
COMMENT ON COLUMN decisions.row_key IS 'The row';
COMMENT ON COLUMN decisions.input IS 'Its list. NULL for a decision on a single lookup, until a row asks the same';
COMMENT ON COLUMN decisions.actor IS 'Who chose: --by, else the system''s user. NULL if an older version stored it';
COMMENT ON COLUMN decisions.channel IS 'terminal, sheet, page or assistant. NULL if an older version stored it';
COMMENT ON COLUMN places.business_status IS 'missing if the source no longer has it; else open, suspended or closed, by the mark on its name. Only an open shop trades';
COMMENT ON COLUMN results.business_status IS 'missing if the source no longer has it; else open, suspended or closed, by the mark on its name. Only an open shop trades';
COMMENT ON COLUMN census_places.business_status IS 'missing if the source no longer has it; else open, suspended or closed, by the mark on its name. Only an open shop trades';

-- The views of places describe their facts as the table does.
DO $$
DECLARE described record;
BEGIN
    FOR described IN
        SELECT v.attrelid::regclass AS view, v.attname, col_description(t.attrelid, t.attnum) AS meaning
        FROM pg_attribute v JOIN pg_attribute t ON t.attrelid = 'places'::regclass AND t.attname = v.attname
        WHERE v.attrelid IN ('restaurants'::regclass, 'known_places'::regclass) AND v.attnum > 0
    LOOP
        EXECUTE format('COMMENT ON COLUMN %s.%I IS %L', described.view, described.attname, described.meaning);
    END LOOP;
END $$;
