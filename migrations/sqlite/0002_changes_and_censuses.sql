-- Lists: the user's own ids, and rows that are edited.

ALTER TABLE input_rows ADD COLUMN row_id TEXT;
ALTER TABLE input_rows ADD COLUMN problem_message TEXT;
ALTER TABLE input_rows ADD COLUMN earlier_lookup_id TEXT;
DROP INDEX input_rows_by_lookup;
CREATE INDEX input_rows_by_lookup ON input_rows (lookup_id, load_id);
CREATE INDEX input_rows_by_id ON input_rows (load_id, row_id) WHERE row_id IS NOT NULL;
CREATE INDEX input_rows_by_earlier_lookup ON input_rows (earlier_lookup_id, load_id) WHERE earlier_lookup_id IS NOT NULL;

-- Rates that processes share.

CREATE TABLE call_schedule (
    service TEXT PRIMARY KEY NOT NULL,
    last_slot REAL NOT NULL,
    booked REAL NOT NULL
);

-- Reasons as codes, and what happens to places.

ALTER TABLE restaurants ADD COLUMN alias TEXT;
ALTER TABLE restaurants ADD COLUMN typecode TEXT;
ALTER TABLE restaurants ADD COLUMN adcode TEXT;

ALTER TABLE lookups ADD COLUMN source TEXT;
ALTER TABLE lookups ADD COLUMN reason_code TEXT;
ALTER TABLE lookups ADD COLUMN reason_message TEXT;
ALTER TABLE lookups ADD COLUMN rules_version INTEGER;
ALTER TABLE lookups ADD COLUMN by_model BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE lookups ADD COLUMN former_place_id TEXT;
ALTER TABLE lookups ADD COLUMN former_reason TEXT;
ALTER TABLE lookups ADD COLUMN former_until TEXT;
CREATE INDEX lookups_by_former_place ON lookups (former_place_id) WHERE former_place_id IS NOT NULL;

CREATE TABLE set_aside_decisions (
    lookup_id      TEXT PRIMARY KEY REFERENCES decisions (lookup_id) ON DELETE CASCADE,
    set_aside_at   TEXT NOT NULL,
    reason         TEXT NOT NULL,
    reason_message TEXT NOT NULL
);
CREATE INDEX decisions_by_place ON decisions (place_id);

ALTER TABLE loads ADD COLUMN source TEXT;
ALTER TABLE failures ADD COLUMN message_json TEXT;
ALTER TABLE runs ADD COLUMN message_json TEXT;

UPDATE lookups SET by_model = TRUE WHERE decided_by = 'agent' OR decided_by = 'guess' AND reason LIKE 'the model %';

-- A place's id begins with its source, and all the lookups of a load have the same one.
UPDATE lookups SET source = CASE WHEN known.place_id LIKE 'local:%' THEN 'local:' || substr(known.place_id, 7, instr(substr(known.place_id, 7), ':') - 1) ELSE 'amap' END
FROM (SELECT l.id, COALESCE(l.place_id, json_extract(candidates, '$[0].id'), d.place_id) AS place_id
      FROM lookups l LEFT JOIN decisions d ON d.lookup_id = l.id) AS known
WHERE known.id = lookups.id AND known.place_id IS NOT NULL;
UPDATE loads SET source = (SELECT MIN(l.source) FROM input_lookups k JOIN lookups l ON l.id = k.lookup_id
                           WHERE k.load_id = loads.id);
UPDATE lookups SET source = (SELECT MIN(o.source) FROM input_lookups k JOIN loads o ON o.id = k.load_id
                             WHERE k.lookup_id = lookups.id)
WHERE source IS NULL;

-- No foreign key: a census also records events of places that no row is matched to.
CREATE TABLE place_events (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    place_id  TEXT NOT NULL,
    name      TEXT NOT NULL,
    kind      TEXT NOT NULL,
    old_value TEXT,
    new_value TEXT,
    census    TEXT,
    run_id    INTEGER,
    seen_at   TEXT NOT NULL
);
CREATE INDEX place_events_by_place ON place_events (place_id);
CREATE INDEX place_events_by_run ON place_events (run_id);

CREATE TABLE notifications (
    subject       TEXT PRIMARY KEY,
    last_event_id INTEGER NOT NULL,
    sent_at       TEXT NOT NULL
);

DROP VIEW results;
CREATE VIEW results AS
SELECT
    i.name AS input,
    w.line,
    w.lookup_id,
    w.keyword,
    w.cells,
    CASE
        WHEN w.lookup_id IS NULL THEN 'failed'
        WHEN d.lookup_id IS NULL THEN COALESCE(l.status, 'pending')
        WHEN a.lookup_id IS NOT NULL THEN 'ambiguous'
        WHEN d.place_id IS NULL THEN 'not_found'
        ELSE 'matched'
    END AS status,
    CASE WHEN d.lookup_id IS NULL THEN l.place_id WHEN a.lookup_id IS NULL THEN d.place_id END AS place_id,
    CASE WHEN d.lookup_id IS NULL THEN l.confidence WHEN a.lookup_id IS NULL THEN 1.0 END AS confidence,
    CASE WHEN d.lookup_id IS NULL THEN l.decided_by WHEN a.lookup_id IS NULL THEN 'person' ELSE 'rules' END AS decided_by,
    CASE
        WHEN d.lookup_id IS NULL THEN COALESCE(w.problem, l.reason)
        WHEN a.lookup_id IS NOT NULL THEN a.reason
        WHEN d.place_id IS NULL THEN 'A person chose none of the candidates'
        ELSE 'A person chose this place'
    END AS reason,
    s.summary AS review_summary,
    r.name, r.address, r.city, r.district, r.business_area, r.category, r.cuisine, r.dishes,
    r.lng, r.lat, r.lng_wgs84, r.lat_wgs84, r.rating, r.price, r.opening_hours, r.phone,
    r.business_status, r.checked_at, r.missing_since,
    w.row_id,
    CASE
        WHEN w.lookup_id IS NULL THEN 'invalid_row'
        WHEN d.lookup_id IS NULL THEN l.reason_code
        WHEN a.lookup_id IS NOT NULL THEN 'decision_set_aside'
        WHEN d.place_id IS NULL THEN 'person_chose_none'
        ELSE 'person_chose'
    END AS reason_code,
    CASE WHEN a.lookup_id IS NULL THEN NULLIF(l.former_place_id, r.id) ELSE d.place_id END AS former_place_id,
    r.alias, r.typecode, r.adcode,
    CASE
        WHEN w.lookup_id IS NULL THEN w.problem_message
        WHEN d.lookup_id IS NULL THEN l.reason_message
        WHEN a.lookup_id IS NOT NULL THEN a.reason_message
        WHEN d.place_id IS NULL THEN '{"@":"reason-person-chose-none"}'
        ELSE '{"@":"reason-person-chose"}'
    END AS reason_message
FROM inputs i
JOIN input_rows w ON w.load_id = i.load_id
LEFT JOIN lookups l ON l.id = w.lookup_id
LEFT JOIN decisions d ON d.lookup_id = w.lookup_id
LEFT JOIN set_aside_decisions a ON a.lookup_id = d.lookup_id
LEFT JOIN restaurants r ON r.id = CASE WHEN d.lookup_id IS NULL THEN l.place_id WHEN a.lookup_id IS NULL THEN d.place_id END
LEFT JOIN review_summaries s ON s.place_id = r.id;

-- The facts are the restaurant's, unless the place was seen later as a runner-up. A candidate whose id has since passed
-- to another shop is left out.
CREATE VIEW candidates AS
SELECT
    l.id AS lookup_id,
    c.key + 1 AS rank,
    json_extract(c.value, '$.id') AS place_id,
    json_extract(c.value, '$.score') AS probability,
    json_extract(c.value, '$.distance') AS metres,
    CASE WHEN p.id IS NULL THEN r.name ELSE json_extract(p.facts, '$.name') END AS name,
    CASE WHEN p.id IS NULL THEN r.address ELSE json_extract(p.facts, '$.address') END AS address,
    CASE WHEN p.id IS NULL THEN r.city ELSE json_extract(p.facts, '$.city') END AS city,
    CASE WHEN p.id IS NULL THEN r.district ELSE json_extract(p.facts, '$.district') END AS district,
    CASE WHEN p.id IS NULL THEN r.business_area ELSE json_extract(p.facts, '$.business_area') END AS business_area,
    CASE WHEN p.id IS NULL THEN r.category ELSE json_extract(p.facts, '$.category') END AS category,
    CASE WHEN p.id IS NULL THEN r.cuisine ELSE json_extract(p.facts, '$.cuisine') END AS cuisine,
    CASE WHEN p.id IS NULL THEN r.dishes ELSE json_extract(p.facts, '$.dishes') END AS dishes,
    CASE WHEN p.id IS NULL THEN r.lng ELSE json_extract(p.facts, '$.location.lng') END AS lng,
    CASE WHEN p.id IS NULL THEN r.lat ELSE json_extract(p.facts, '$.location.lat') END AS lat,
    CASE WHEN p.id IS NULL THEN r.rating ELSE json_extract(p.facts, '$.rating') END AS rating,
    CASE WHEN p.id IS NULL THEN r.price ELSE json_extract(p.facts, '$.price') END AS price,
    CASE WHEN p.id IS NULL THEN r.opening_hours ELSE json_extract(p.facts, '$.opening_hours') END AS opening_hours,
    CASE WHEN p.id IS NULL THEN r.phone ELSE json_extract(p.facts, '$.phone') END AS phone
FROM lookups l
CROSS JOIN json_each(l.candidates) c
LEFT JOIN restaurants r ON r.id = json_extract(c.value, '$.id')
LEFT JOIN candidate_places p ON p.id = json_extract(c.value, '$.id')
    AND (r.id IS NULL OR p.seen_at > r.checked_at AND r.id <> COALESCE(l.place_id, ''))
WHERE r.id = l.place_id OR r.name = json_extract(c.value, '$.name') OR NOT EXISTS (
    SELECT 1 FROM place_events e WHERE e.place_id = r.id AND e.kind = 'replaced' AND e.seen_at > l.checked_at);

-- Known places and censuses.

CREATE TABLE known_places (
    id              TEXT PRIMARY KEY,
    name            TEXT NOT NULL,
    address         TEXT,
    city            TEXT,
    district        TEXT,
    business_area   TEXT,
    category        TEXT,
    cuisine         TEXT,
    dishes          TEXT,
    lng             REAL,
    lat             REAL,
    lng_wgs84       REAL,
    lat_wgs84       REAL,
    rating          REAL,
    price           REAL,
    opening_hours   TEXT,
    phone           TEXT,
    business_status TEXT NOT NULL,
    typecode        TEXT,
    adcode          TEXT,
    alias           TEXT,
    first_seen_at   TEXT NOT NULL,
    last_seen_at    TEXT NOT NULL,
    missing_since   TEXT,
    may_have_twin   BOOLEAN NOT NULL DEFAULT FALSE
);
CREATE INDEX known_places_by_position ON known_places (lat, lng);

-- These have no entry in known_names, so they settle no lookup until a reply holds them again.
INSERT INTO known_places (
    id, name, address, city, district, business_area, category, cuisine, dishes, lng, lat, lng_wgs84, lat_wgs84,
    rating, price, opening_hours, phone, business_status, first_seen_at, last_seen_at
)
SELECT
    id, name, address, city, district, business_area, category, cuisine, dishes, lng, lat, lng_wgs84, lat_wgs84,
    rating, price, opening_hours, phone, business_status, checked_at, checked_at
FROM restaurants WHERE id LIKE 'amap:%' AND missing_since IS NULL;

CREATE TABLE known_names (
    brand_key TEXT NOT NULL,
    adcode    TEXT NOT NULL,
    place_id  TEXT NOT NULL,
    PRIMARY KEY (brand_key, adcode, place_id)
) WITHOUT ROWID;

CREATE TABLE censuses (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    name         TEXT NOT NULL,
    started_at   TEXT NOT NULL,
    ended_at     TEXT,
    complete     BOOLEAN NOT NULL DEFAULT FALSE,
    places       INTEGER NOT NULL DEFAULT 0,
    calls        INTEGER NOT NULL DEFAULT 0,
    source       TEXT NOT NULL,
    types        TEXT NOT NULL,
    area         TEXT,
    adcode       TEXT,
    around       TEXT,
    radius       INTEGER,
    revision     TEXT NOT NULL,
    first_run_id INTEGER NOT NULL
);
CREATE INDEX censuses_by_name ON censuses (name, id);

CREATE TABLE census_parts (
    census  TEXT NOT NULL,
    part    TEXT NOT NULL,
    counted BOOLEAN NOT NULL DEFAULT FALSE,
    PRIMARY KEY (census, part)
);

CREATE TABLE census_cells (
    id     INTEGER PRIMARY KEY AUTOINCREMENT,
    census TEXT NOT NULL,
    state  TEXT NOT NULL,
    query  TEXT NOT NULL
);

CREATE TABLE census_members (
    census          TEXT NOT NULL,
    place_id        TEXT NOT NULL,
    part            TEXT NOT NULL,
    brand           TEXT NOT NULL,
    around_place_id TEXT,
    metres          REAL,
    first_seen_at   TEXT NOT NULL,
    last_seen_at    TEXT NOT NULL,
    gone_since      TEXT,
    pass_id         INTEGER NOT NULL,
    counted         BOOLEAN NOT NULL DEFAULT FALSE,
    PRIMARY KEY (census, place_id, part)
);
CREATE INDEX census_members_by_place ON census_members (place_id);

CREATE VIEW census_places AS
SELECT
    m.census, m.place_id, m.brand, m.around_place_id, m.metres, m.first_seen_at, m.last_seen_at, m.gone_since,
    k.name, k.address, k.city, k.district, k.business_area, k.category, k.cuisine, k.dishes,
    k.lng, k.lat, k.lng_wgs84, k.lat_wgs84, k.rating, k.price, k.opening_hours, k.phone,
    k.business_status, k.typecode, k.adcode, k.alias
FROM census_members m
JOIN known_places k ON k.id = m.place_id;

-- The user's own questions.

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

-- Rows that share a place.

CREATE VIEW duplicate_rows AS
SELECT input, place_id, line, row_id, keyword
FROM (
    SELECT input, place_id, line, row_id, keyword, COUNT(*) OVER (PARTITION BY input, place_id) AS sharing
    FROM results
    WHERE place_id IS NOT NULL
) counted
WHERE sharing > 1;
