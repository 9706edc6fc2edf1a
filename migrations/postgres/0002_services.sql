CREATE TABLE call_schedule (
    service TEXT PRIMARY KEY,
    last_slot DOUBLE PRECISION NOT NULL,
    booked DOUBLE PRECISION NOT NULL
);

COMMENT ON TABLE call_schedule IS 'Internal. One row for each paced service, through which processes share its rate.';
COMMENT ON COLUMN call_schedule.service IS 'amap_search, amap_other, model or web_search';
COMMENT ON COLUMN call_schedule.last_slot IS 'When the last booked call may be sent, in seconds since 1970';
COMMENT ON COLUMN call_schedule.booked IS 'When that call was booked, in seconds since 1970';

