CREATE TABLE call_schedule (
    service TEXT PRIMARY KEY NOT NULL,
    last_slot REAL NOT NULL,
    booked REAL NOT NULL
);

