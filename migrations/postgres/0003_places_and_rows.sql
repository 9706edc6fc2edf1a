-- Some tables become views. Analysts' own views of them are bound to the new ones at the end, and their grants carried over.

SELECT set_config('enrich.replaced', '{restaurants,known_places,candidate_places}', true);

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
      UNION VALUES ('answers', 'results')) n (name, origin)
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

CREATE OR REPLACE VIEW census_places AS
SELECT
    m.census, m.place_id, m.brand, m.around_place_id, m.metres, m.first_seen_at, m.last_seen_at, m.gone_since,
    name, address, city, district, business_area, category, cuisine, dishes, lng, lat, lng_wgs84, lat_wgs84,
    rating, price, opening_hours, phone, business_status, typecode, adcode, alias
FROM census_members m
JOIN places ON id = m.place_id;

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

CREATE OR REPLACE VIEW results AS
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

DO $$ BEGIN
    EXECUTE current_setting('enrich.rebind');
    EXECUTE current_setting('enrich.regrant');
END $$;
DROP TABLE upgrade_candidates;

COMMENT ON TABLE places IS 'Internal. One row for each place that a source has described. A fact that a reply leaves out keeps its value, an older reading never replaces a newer one, and an id that passes to another shop inherits nothing.';
COMMENT ON COLUMN places.id IS 'amap:ID, or local:NAME:ID for a local file';
COMMENT ON COLUMN places.first_seen_at IS 'When a reply first held it';
COMMENT ON COLUMN places.last_seen_at IS 'When a reply last held it';
COMMENT ON COLUMN places.replaced_at IS 'When its id last passed from another shop to this one';
COMMENT ON COLUMN places.is_restaurant IS 'Whether it was ever matched. Only such a place has events and a log of changes';
COMMENT ON COLUMN places.may_have_twin IS 'Whether every search that returned it may have left out another place of the same name';
COMMENT ON VIEW restaurants IS 'One row for each place that was ever matched. Every fact is copied from the place source. A view of places.';
COMMENT ON VIEW known_places IS 'One row for each place that a reply held. Those that no match, candidate or census needs expire with --cache-for. A view of places.';
COMMENT ON VIEW candidate_places IS 'Internal. One row for each place that is a candidate and not the match. A view of places.';
COMMENT ON COLUMN candidate_places.id IS 'The place''s id';
COMMENT ON COLUMN candidate_places.facts IS 'What the source said of it, as JSON';
COMMENT ON COLUMN candidate_places.seen_at IS 'When the source said so';
COMMENT ON VIEW answers IS 'Internal. One row for each lookup that was tried or decided, with a person''s decision laid over its verdict. A view.';
COMMENT ON COLUMN answers.lookup_id IS 'The lookup';
COMMENT ON COLUMN answers.status IS 'As in results';
COMMENT ON COLUMN answers.place_id IS 'As in results';
COMMENT ON COLUMN answers.confidence IS 'As in results';
COMMENT ON COLUMN answers.decided_by IS 'As in results';
COMMENT ON COLUMN answers.reason IS 'As in results';
COMMENT ON COLUMN answers.reason_code IS 'As in results';
COMMENT ON COLUMN answers.reason_message IS 'As in results';
COMMENT ON COLUMN answers.former_place_id IS 'As in results';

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
