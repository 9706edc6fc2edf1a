-- The old way of renaming moves foreign keys and leaves views alone, so analysts' views read the new views of the same names.
PRAGMA legacy_alter_table = ON;
DROP VIEW results;
DROP VIEW candidates;
DROP VIEW census_places;

-- One table of places.

ALTER TABLE restaurants RENAME TO places;
ALTER TABLE places ADD COLUMN first_seen_at TEXT;
ALTER TABLE places ADD COLUMN last_seen_at TEXT;
ALTER TABLE places ADD COLUMN replaced_at TEXT;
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
    id, json_extract(facts, '$.name'), json_extract(facts, '$.address'), json_extract(facts, '$.city'),
    json_extract(facts, '$.district'), json_extract(facts, '$.business_area'), json_extract(facts, '$.category'),
    json_extract(facts, '$.cuisine'), json_extract(facts, '$.dishes'),
    json_extract(facts, '$.location.lng'), json_extract(facts, '$.location.lat'),
    json_extract(facts, '$.rating'), json_extract(facts, '$.price'),
    json_extract(facts, '$.opening_hours'), json_extract(facts, '$.phone'), json_extract(facts, '$.typecode'),
    json_extract(facts, '$.adcode'), json_extract(facts, '$.alias'), '', seen_at, seen_at, TRUE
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
ALTER TABLE census_members ADD COLUMN changed_in INTEGER;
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
CREATE VIEW candidates AS
SELECT
    l.id AS lookup_id,
    c.key + 1 AS rank,
    json_extract(c.value, '$.id') AS place_id,
    json_extract(c.value, '$.score') AS probability,
    json_extract(c.value, '$.distance') AS metres,
    p.name, p.address, p.city, p.district, p.business_area, p.category, p.cuisine, p.dishes,
    p.lng, p.lat, p.rating, p.price, p.opening_hours, p.phone
FROM lookups l
CROSS JOIN json_each(l.candidates) c
LEFT JOIN places p ON p.id = json_extract(c.value, '$.id')
WHERE p.id = l.place_id OR p.name = json_extract(c.value, '$.name') OR COALESCE(p.replaced_at <= l.checked_at, TRUE);

CREATE VIEW candidate_places AS
SELECT
    id,
    json_patch('{}', json_object(
        'id', id, 'name', name, 'alias', alias, 'address', address, 'city', city, 'district', district, 'adcode', adcode,
        'business_area', business_area, 'category', category, 'typecode', typecode, 'cuisine', cuisine, 'dishes', dishes,
        'location', CASE WHEN lng IS NOT NULL THEN json_object('lng', lng, 'lat', lat) END,
        'rating', rating, 'price', price, 'opening_hours', opening_hours, 'phone', phone,
        'seen_at', CAST(ROUND((julianday(last_seen_at) - 2440587.5) * 86400000) AS BIGINT)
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
    id             INTEGER PRIMARY KEY,
    name           TEXT NOT NULL UNIQUE,
    load_id        INTEGER NOT NULL,
    path           TEXT,
    origin         TEXT,
    source         TEXT NOT NULL,
    fingerprint    TEXT NOT NULL,
    columns        TEXT NOT NULL,
    row_count      INTEGER NOT NULL,
    loaded_at      TEXT NOT NULL,
    min_confidence REAL NOT NULL,
    guessing       BOOLEAN NOT NULL,
    is_forgotten   BOOLEAN NOT NULL,
    layout         TEXT NOT NULL DEFAULT '{}',
    compared_with  TEXT NOT NULL DEFAULT ''
);

CREATE TABLE list_rows (
    row_key            TEXT PRIMARY KEY,
    list_id            INTEGER,
    line               INTEGER NOT NULL,
    row_id             TEXT,
    keyword            TEXT,
    cells              TEXT NOT NULL,
    source             TEXT NOT NULL,
    lookup_id          TEXT,
    query              TEXT NOT NULL,
    problem            TEXT,
    problem_message    TEXT,
    cells_key          TEXT,
    followed_lookup_id TEXT,
    followed_place_id  TEXT,
    generation         INTEGER NOT NULL DEFAULT 0,
    removed_at         TEXT,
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
    confidence       REAL,
    decided_by       TEXT,
    reason           TEXT,
    reason_code      TEXT,
    reason_message   TEXT,
    former_place_id  TEXT,
    lost_at          TEXT,
    answer_lookup_id TEXT,
    needs_verdict    BOOLEAN NOT NULL
);
CREATE INDEX row_answers_by_place ON row_answers (place_id) WHERE place_id IS NOT NULL;
CREATE INDEX row_answers_by_former_place ON row_answers (former_place_id) WHERE former_place_id IS NOT NULL;

CREATE TABLE row_decisions (
    row_key         TEXT NOT NULL REFERENCES list_rows (row_key),
    source          TEXT NOT NULL,
    place_id        TEXT REFERENCES places (id),
    rejected        TEXT NOT NULL,
    lookup_id       TEXT NOT NULL,
    query           TEXT NOT NULL,
    cells           TEXT NOT NULL,
    decided_at      TEXT NOT NULL,
    actor           TEXT,
    channel         TEXT,
    set_aside_at    TEXT,
    set_aside_cause TEXT NOT NULL,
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
    id           INTEGER PRIMARY KEY,
    row_key      TEXT NOT NULL,
    changed_at   TEXT NOT NULL,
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
    list_id    INTEGER NOT NULL,
    turn       INTEGER NOT NULL,
    drawn_at   TEXT NOT NULL,
    matches    INTEGER NOT NULL,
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
    metres  REAL,
    PRIMARY KEY (row_key, field)
) WITHOUT ROWID;

CREATE TABLE kept_blanks (
    row_key TEXT NOT NULL,
    field   TEXT NOT NULL,
    PRIMARY KEY (row_key, field)
);

CREATE TABLE write_backs (
    id         INTEGER PRIMARY KEY,
    list_id    INTEGER NOT NULL,
    origin     TEXT NOT NULL,
    table_name TEXT NOT NULL,
    id_column  TEXT NOT NULL,
    written_at TEXT NOT NULL,
    state      TEXT NOT NULL
);

CREATE TABLE written_cells (
    write_back_id INTEGER NOT NULL REFERENCES write_backs (id),
    row_key       TEXT NOT NULL,
    column_name   TEXT NOT NULL,
    row_id        TEXT NOT NULL,
    old_value     TEXT NOT NULL,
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
    places     INTEGER NOT NULL,
    changed_at TEXT NOT NULL
);

CREATE TABLE model_tests (
    digest         TEXT NOT NULL PRIMARY KEY,
    model          TEXT NOT NULL,
    asked          INTEGER NOT NULL,
    answered_right INTEGER NOT NULL,
    tested_at      TEXT NOT NULL
);

CREATE TABLE answered_requests (
    caller  TEXT NOT NULL,
    way     TEXT NOT NULL,
    request TEXT NOT NULL,
    PRIMARY KEY (caller, way)
);

CREATE TABLE outbox (
    input        TEXT NOT NULL,
    position     INTEGER NOT NULL,
    sender       TEXT NOT NULL,
    cause        TEXT,
    message      TEXT NOT NULL,
    message_json TEXT NOT NULL,
    raised_at    TEXT NOT NULL,
    is_sent      BOOLEAN NOT NULL,
    PRIMARY KEY (input, position)
);

CREATE TABLE quota_shares (
    input        TEXT NOT NULL,
    month        TEXT NOT NULL,
    purpose      TEXT NOT NULL,
    calls        INTEGER NOT NULL DEFAULT 0,
    lookups      INTEGER NOT NULL DEFAULT 0,
    wanted       INTEGER NOT NULL DEFAULT 0,
    wanted_until TEXT,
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
    'r' || (SELECT substr(lower(hex(randomblob(5))), 2)) || printf('%07x', ROW_NUMBER() OVER (ORDER BY w.load_id, w.line)),
    i.id, w.line, w.row_id, w.keyword, w.cells, i.source, w.lookup_id, COALESCE(k.query, 'null'), w.problem, w.problem_message
FROM lists i
JOIN upgrade_input_rows w ON w.load_id = i.load_id
LEFT JOIN upgrade_input_lookups k ON k.load_id = w.load_id AND k.lookup_id = w.lookup_id;

-- A decision that covers no row waits on a row outside any list.
INSERT INTO list_rows (row_key, line, keyword, cells, source, lookup_id, query)
SELECT
    'r' || (SELECT substr(lower(hex(randomblob(5))), 2)) || printf('%07x', ROW_NUMBER() OVER (ORDER BY d.lookup_id)),
    0, l.keyword, json_object('keyword', COALESCE(l.keyword, '')), COALESCE(l.source, 'amap'), d.lookup_id,
    COALESCE(l.query, '{"keyword":""}')
FROM upgrade_decisions d LEFT JOIN lookups l ON l.id = d.lookup_id
WHERE NOT EXISTS (SELECT 1 FROM list_rows w WHERE w.lookup_id = d.lookup_id);

-- The program fills in list_rows.cells_key, rejected and the keys for lending, in the same transaction.
INSERT INTO row_decisions (
    row_key, source, place_id, rejected, lookup_id, query, cells, decided_at, set_aside_at, set_aside_cause, reason, reason_message
)
SELECT
    w.row_key, w.source, d.place_id, '[]', w.lookup_id, w.query, w.cells, d.decided_at, a.set_aside_at,
    CASE WHEN a.lookup_id IS NULL THEN 'null' ELSE '"replaced"' END, a.reason, a.reason_message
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

CREATE VIEW results AS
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

CREATE VIEW census_places AS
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

DROP TABLE upgrade_candidates;
DROP TABLE upgrade_inputs;
DROP TABLE upgrade_loads;
DROP TABLE upgrade_input_rows;
DROP TABLE upgrade_input_lookups;
DROP TABLE upgrade_set_aside_decisions;
DROP TABLE upgrade_decisions;
PRAGMA legacy_alter_table = OFF;
