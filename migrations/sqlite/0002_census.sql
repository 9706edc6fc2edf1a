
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
