-- Times are UTC text of one width, such as 2026-05-01T04:00:00.000Z, so that they sort.

CREATE TABLE runs (
    id               INTEGER PRIMARY KEY AUTOINCREMENT,
    input            TEXT,
    shard            TEXT,
    started_at       TEXT NOT NULL,
    ended_at         TEXT,
    end_reason       TEXT,
    exit_code        INTEGER,
    message          TEXT,
    matched          INTEGER,
    ambiguous        INTEGER,
    not_found        INTEGER,
    failed           INTEGER,
    pending          INTEGER,
    lookups          INTEGER NOT NULL DEFAULT 0,
    refreshed        INTEGER NOT NULL DEFAULT 0,
    reviewed         INTEGER NOT NULL DEFAULT 0,
    amap_calls       INTEGER NOT NULL DEFAULT 0,
    amap_other_calls INTEGER NOT NULL DEFAULT 0,
    model_calls      INTEGER NOT NULL DEFAULT 0,
    web_calls        INTEGER NOT NULL DEFAULT 0,
    tokens           INTEGER NOT NULL DEFAULT 0,
    cost             REAL NOT NULL DEFAULT 0
);

-- A list is written as a new load, and its input switches to that load only when it is whole.
CREATE TABLE loads (
    id    INTEGER PRIMARY KEY AUTOINCREMENT,
    input TEXT NOT NULL
);

CREATE TABLE inputs (
    name        TEXT PRIMARY KEY,
    load_id     INTEGER NOT NULL UNIQUE,
    path        TEXT,
    fingerprint TEXT NOT NULL,
    columns     TEXT NOT NULL,
    row_count   INTEGER NOT NULL,
    loaded_at   TEXT NOT NULL
);

CREATE TABLE input_rows (
    load_id   INTEGER NOT NULL,
    line      INTEGER NOT NULL,
    lookup_id TEXT,
    keyword   TEXT,
    cells     TEXT NOT NULL,
    problem   TEXT,
    PRIMARY KEY (load_id, line)
);
CREATE INDEX input_rows_by_lookup ON input_rows (lookup_id);

CREATE TABLE input_lookups (
    load_id   INTEGER NOT NULL,
    lookup_id TEXT NOT NULL,
    line      INTEGER NOT NULL,
    query     TEXT NOT NULL,
    PRIMARY KEY (load_id, line),
    UNIQUE (lookup_id, load_id)
) WITHOUT ROWID;

CREATE TABLE restaurants (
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
    checked_at      TEXT NOT NULL,
    missing_since   TEXT
);
CREATE INDEX restaurants_by_district ON restaurants (city, district, rating);
CREATE INDEX restaurants_by_check ON restaurants (checked_at);
CREATE INDEX restaurants_not_trading ON restaurants (business_status)
    WHERE business_status <> 'open' OR missing_since IS NOT NULL;

CREATE TABLE restaurant_changes (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    place_id   TEXT NOT NULL REFERENCES restaurants (id),
    field      TEXT NOT NULL,
    old_value  TEXT,
    new_value  TEXT,
    changed_at TEXT NOT NULL
);
CREATE INDEX restaurant_changes_by_place ON restaurant_changes (place_id);
CREATE INDEX restaurant_changes_by_field ON restaurant_changes (field, changed_at);

CREATE TABLE opening_intervals (
    place_id TEXT NOT NULL REFERENCES restaurants (id),
    weekday  INTEGER NOT NULL,
    opens    TEXT NOT NULL,
    closes   TEXT NOT NULL,
    PRIMARY KEY (place_id, weekday, opens)
) WITHOUT ROWID;

CREATE TABLE lookups (
    id           TEXT PRIMARY KEY,
    keyword      TEXT NOT NULL,
    query        TEXT NOT NULL,
    status       TEXT NOT NULL,
    place_id     TEXT REFERENCES restaurants (id),
    confidence   REAL,
    decided_by   TEXT,
    reason       TEXT NOT NULL,
    candidates   TEXT,
    judged_with  TEXT,
    guessing     BOOLEAN NOT NULL DEFAULT FALSE,
    checked_at   TEXT,
    wait_factor  INTEGER NOT NULL DEFAULT 1,
    search_again BOOLEAN NOT NULL DEFAULT FALSE,
    tokens       INTEGER NOT NULL DEFAULT 0,
    cost         REAL NOT NULL DEFAULT 0,
    run_id       INTEGER NOT NULL
);
CREATE INDEX lookups_by_place ON lookups (place_id);

-- Apart from restaurants, which holds only places that were matched.
CREATE TABLE candidate_places (
    id      TEXT PRIMARY KEY,
    facts   TEXT NOT NULL,
    seen_at TEXT NOT NULL
);

CREATE TABLE decisions (
    lookup_id  TEXT PRIMARY KEY,
    place_id   TEXT REFERENCES restaurants (id),
    decided_at TEXT NOT NULL
);

CREATE TABLE failures (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    subject     TEXT NOT NULL,
    run_id      INTEGER NOT NULL,
    lookup_id   TEXT,
    place_id    TEXT,
    input       TEXT,
    line        INTEGER,
    keyword     TEXT,
    stage       TEXT NOT NULL,
    kind        TEXT NOT NULL,
    permanent   BOOLEAN NOT NULL,
    message     TEXT NOT NULL,
    attempts    INTEGER NOT NULL,
    failed_at   TEXT NOT NULL,
    resolved_at TEXT
);
CREATE UNIQUE INDEX failures_open ON failures (subject) WHERE resolved_at IS NULL;

CREATE TABLE review_checks (
    place_id        TEXT PRIMARY KEY REFERENCES restaurants (id),
    checked_at      TEXT NOT NULL,
    pages           INTEGER NOT NULL,
    summarised_with TEXT
);

CREATE TABLE review_sources (
    place_id TEXT NOT NULL REFERENCES restaurants (id),
    position INTEGER NOT NULL,
    url      TEXT NOT NULL,
    title    TEXT NOT NULL,
    excerpt  TEXT NOT NULL,
    PRIMARY KEY (place_id, position)
);

CREATE TABLE review_summaries (
    place_id      TEXT PRIMARY KEY REFERENCES restaurants (id),
    summary       TEXT NOT NULL,
    dishes        TEXT,
    pages         INTEGER NOT NULL,
    model         TEXT NOT NULL,
    summarised_at TEXT NOT NULL
);

CREATE TABLE review_points (
    place_id  TEXT NOT NULL REFERENCES restaurants (id),
    position  INTEGER NOT NULL,
    aspect    TEXT NOT NULL,
    sentiment TEXT NOT NULL,
    quote     TEXT NOT NULL,
    url       TEXT NOT NULL,
    PRIMARY KEY (place_id, position)
);

CREATE TABLE traces (
    lookup_id TEXT PRIMARY KEY,
    stored_at TEXT NOT NULL,
    steps     TEXT NOT NULL
);
CREATE INDEX traces_by_age ON traces (stored_at);

CREATE TABLE reply_cache (
    digest    BLOB PRIMARY KEY,
    stored_at TEXT NOT NULL,
    answer    BLOB NOT NULL
);
CREATE INDEX reply_cache_by_age ON reply_cache (stored_at);

CREATE TABLE quota_usage (
    meter TEXT NOT NULL,
    month TEXT NOT NULL,
    calls INTEGER NOT NULL,
    PRIMARY KEY (meter, month)
);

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
        WHEN d.place_id IS NULL THEN 'not_found'
        ELSE 'matched'
    END AS status,
    CASE WHEN d.lookup_id IS NULL THEN l.place_id ELSE d.place_id END AS place_id,
    CASE WHEN d.lookup_id IS NULL THEN l.confidence ELSE 1.0 END AS confidence,
    CASE WHEN d.lookup_id IS NULL THEN l.decided_by ELSE 'person' END AS decided_by,
    CASE
        WHEN d.lookup_id IS NULL THEN COALESCE(w.problem, l.reason)
        WHEN d.place_id IS NULL THEN 'A person chose none of the candidates'
        ELSE 'A person chose this place'
    END AS reason,
    s.summary AS review_summary,
    r.name, r.address, r.city, r.district, r.business_area, r.category, r.cuisine, r.dishes,
    r.lng, r.lat, r.lng_wgs84, r.lat_wgs84, r.rating, r.price, r.opening_hours, r.phone,
    r.business_status, r.checked_at, r.missing_since
FROM inputs i
JOIN input_rows w ON w.load_id = i.load_id
LEFT JOIN lookups l ON l.id = w.lookup_id
LEFT JOIN decisions d ON d.lookup_id = w.lookup_id
LEFT JOIN restaurants r ON r.id = CASE WHEN d.lookup_id IS NULL THEN l.place_id ELSE d.place_id END
LEFT JOIN review_summaries s ON s.place_id = r.id;
