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

DROP INDEX restaurants_by_district;
DROP INDEX restaurants_by_check;
DROP INDEX restaurants_not_trading;
DROP INDEX known_places_by_position;
CREATE INDEX restaurants_by_district ON places (city, district, rating) WHERE is_restaurant;
CREATE INDEX restaurants_not_trading ON places (business_status)
    WHERE is_restaurant AND (business_status <> 'open' OR missing_since IS NOT NULL);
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

CREATE VIEW census_places AS
SELECT
    m.census, m.place_id, m.brand, m.around_place_id, m.metres, m.first_seen_at, m.last_seen_at, m.gone_since,
    name, address, city, district, business_area, category, cuisine, dishes, lng, lat, lng_wgs84, lat_wgs84,
    rating, price, opening_hours, phone, business_status, typecode, adcode, alias
FROM census_members m
JOIN places ON id = m.place_id;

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

-- One answer.

CREATE VIEW answers AS
SELECT
    l.id AS lookup_id,
    CASE WHEN d.lookup_id IS NULL THEN l.status WHEN a.lookup_id IS NOT NULL THEN 'ambiguous'
         WHEN d.place_id IS NULL THEN 'not_found' ELSE 'matched' END AS status,
    CASE WHEN d.lookup_id IS NULL THEN l.place_id WHEN a.lookup_id IS NULL THEN d.place_id END AS place_id,
    CASE WHEN d.lookup_id IS NULL THEN l.confidence WHEN a.lookup_id IS NULL THEN 1.0 END AS confidence,
    CASE WHEN d.lookup_id IS NULL THEN l.decided_by WHEN a.lookup_id IS NULL THEN 'person' ELSE 'rules' END AS decided_by,
    CASE WHEN d.lookup_id IS NULL THEN l.reason WHEN a.lookup_id IS NOT NULL THEN a.reason
         WHEN d.place_id IS NULL THEN 'A person chose none of the candidates' ELSE 'A person chose this place' END AS reason,
    CASE WHEN d.lookup_id IS NULL THEN l.reason_code WHEN a.lookup_id IS NOT NULL THEN 'decision_set_aside'
         WHEN d.place_id IS NULL THEN 'person_chose_none' ELSE 'person_chose' END AS reason_code,
    CASE WHEN d.lookup_id IS NULL THEN l.reason_message WHEN a.lookup_id IS NOT NULL THEN a.reason_message
         WHEN d.place_id IS NULL THEN '{"@":"reason-person-chose-none"}' ELSE '{"@":"reason-person-chose"}' END AS reason_message,
    CASE WHEN a.lookup_id IS NOT NULL THEN d.place_id
         ELSE NULLIF(l.former_place_id, CASE WHEN d.lookup_id IS NULL THEN l.place_id ELSE d.place_id END) END AS former_place_id
FROM lookups l
LEFT JOIN decisions d ON d.lookup_id = l.id
LEFT JOIN set_aside_decisions a ON a.lookup_id = d.lookup_id;

-- A decision on a lookup that was never tried needs a row to hang on.
INSERT INTO lookups (id, keyword, query, status, reason, run_id)
SELECT k.lookup_id, k.query ->> 'keyword', k.query, 'pending', '', 0 FROM input_lookups k JOIN decisions USING (lookup_id)
WHERE TRUE ON CONFLICT DO NOTHING;

CREATE VIEW results AS
SELECT
    i.name AS input, w.line, w.lookup_id, w.keyword, w.cells,
    CASE WHEN w.lookup_id IS NULL THEN 'failed' ELSE COALESCE(a.status, 'pending') END AS status,
    a.place_id, a.confidence, a.decided_by, COALESCE(w.problem, a.reason) AS reason, s.summary AS review_summary,
    p.name, p.address, p.city, p.district, p.business_area, p.category, p.cuisine, p.dishes, p.lng, p.lat, p.lng_wgs84, p.lat_wgs84,
    p.rating, p.price, p.opening_hours, p.phone, p.business_status, p.checked_at, p.missing_since,
    w.row_id, CASE WHEN w.lookup_id IS NULL THEN 'invalid_row' ELSE a.reason_code END AS reason_code, a.former_place_id,
    p.alias, p.typecode, p.adcode, COALESCE(w.problem_message, a.reason_message) AS reason_message
FROM inputs i
JOIN input_rows w ON w.load_id = i.load_id
LEFT JOIN answers a ON a.lookup_id = w.lookup_id
LEFT JOIN places p ON p.id = a.place_id
LEFT JOIN review_summaries s ON s.place_id = p.id;

DROP TABLE upgrade_candidates;
PRAGMA legacy_alter_table = OFF;
