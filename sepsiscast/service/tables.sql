-- Format 1. Times are microseconds since 1970, UTC. AUTOINCREMENT keeps a purged number from coming back.

-- When each of these first happened. 'stay': one was sent, so hours that ended earlier can only have been replayed.
-- 'icu': a FHIR Encounter was marked as intensive care, so that from then on others are no stays.
CREATE TABLE firsts (what TEXT PRIMARY KEY NOT NULL, time INTEGER NOT NULL);

CREATE TABLE stays (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    stay TEXT NOT NULL UNIQUE,
    subject TEXT,
    admitted INTEGER NOT NULL,
    discharged INTEGER,
    hospital_admitted INTEGER,
    zoned INTEGER NOT NULL,          -- Whether its times had an offset or a zone. If not, they were taken as UTC.
    fields TEXT NOT NULL,            -- The rest of its row, as JSON, before any mapping.
    withdrawn INTEGER NOT NULL,      -- Whether its Encounter turned out to be no stay.
    closed INTEGER,                  -- The end of the latest closed hour.
    risk REAL                        -- The risk last issued for that hour.
);
CREATE INDEX stays_by_subject ON stays (subject, admitted) WHERE subject IS NOT NULL;
CREATE INDEX stays_by_discharge ON stays (discharged);

-- Codes, values and units are kept as they were sent, so a mended mapping applies to them at the next start.
CREATE TABLE events (
    key INTEGER PRIMARY KEY,
    id TEXT NOT NULL,                -- The components of a FHIR Observation share one.
    stay INTEGER REFERENCES stays,   -- Without one, it is of whichever of its subject's stays it falls in.
    subject TEXT,
    time INTEGER NOT NULL,
    available INTEGER NOT NULL,      -- This and the next are never before `time`, which stands in for them.
    "end" INTEGER NOT NULL,
    code TEXT NOT NULL,
    value,                           -- A number or text.
    unit TEXT,
    route TEXT,
    sample TEXT,
    aliases TEXT,                    -- Its other codes, a line each.
    description TEXT,
    received INTEGER NOT NULL        -- When this version of it first came.
);
CREATE INDEX events_by_id ON events (id);
CREATE INDEX events_by_stay ON events (stay) WHERE stay IS NOT NULL;
CREATE INDEX events_by_subject ON events (subject, time) WHERE stay IS NULL;

-- What FHIR's Patients, Encounters, Locations and Medications said, for the requests that refer to them.
CREATE TABLE resources (
    kind TEXT NOT NULL,              -- Its resourceType.
    id TEXT NOT NULL,
    subject TEXT,
    received INTEGER NOT NULL,
    facts TEXT NOT NULL,             -- JSON: only what a stay or an event needs, so no name or address.
    PRIMARY KEY (kind, id)
);
CREATE INDEX resources_by_subject ON resources (subject);

CREATE TABLE models (
    key INTEGER PRIMARY KEY,
    digest TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    policy TEXT NOT NULL             -- JSON.
);

-- Rows of the two logs are added, and purged with their stay. They are never changed.
CREATE TABLE risks (
    stay INTEGER NOT NULL REFERENCES stays,
    time INTEGER NOT NULL,           -- The end of the hour that was scored.
    issued INTEGER NOT NULL,
    revised INTEGER NOT NULL,        -- Whether a late value changed an hour that had closed.
    probability REAL NOT NULL,
    alarm INTEGER NOT NULL,
    alert INTEGER NOT NULL,
    model INTEGER NOT NULL REFERENCES models
);
CREATE INDEX risks_by_stay ON risks (stay);

CREATE TABLE alerts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    stay INTEGER NOT NULL REFERENCES stays,
    name_then TEXT NOT NULL,         -- The stay's.
    time INTEGER NOT NULL,
    issued INTEGER NOT NULL,
    hour INTEGER NOT NULL,
    probability REAL NOT NULL,
    model INTEGER NOT NULL REFERENCES models,
    reasons TEXT NOT NULL,           -- JSON.
    UNIQUE (stay, time)
);
