-- A synthetic ward, as format 1 was first written. Never change this file: every later release must open it.
PRAGMA application_id = 1399156851;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE alerts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    stay INTEGER NOT NULL REFERENCES stays,
    name_then TEXT NOT NULL,
    time INTEGER NOT NULL,
    issued INTEGER NOT NULL,
    hour INTEGER NOT NULL,
    probability REAL NOT NULL,
    model INTEGER NOT NULL REFERENCES models,
    reasons TEXT NOT NULL,
    UNIQUE (stay, time)
);
INSERT INTO "alerts" VALUES(1,2,'left',1709284800000000,1709283900000000,1,6.81329724958164816006e-03,1,'[{"variable": "SBP", "group": "watching", "contribution": 0.278, "text": "Systolic pressure not measured so far"}, {"variable": "HR", "group": "watching", "contribution": 0.124, "text": "Heart rate: 1 new value in the last day, the latest this hour"}, {"variable": "Hgb", "group": "watching", "contribution": 0.07, "text": "Haemoglobin not measured so far"}, {"variable": "HCO3", "group": "watching", "contribution": 0.068, "text": "Bicarbonate not measured so far"}, {"variable": "Unit1", "group": "background", "contribution": 0.095, "text": "Not known whether in a medical ICU"}]');
INSERT INTO "alerts" VALUES(2,1,'a',1709284800000000,1709284800000000,1,2.2456632556836310377e-02,1,'[{"variable": "Temp", "group": "patient", "contribution": 0.577, "text": "Temperature 39 \u00b0C, high (normal 36 to 38), no earlier value"}, {"variable": "HR", "group": "patient", "contribution": 0.184, "text": "Heart rate 104 beats/min, high (normal 60 to 100), no earlier value"}, {"variable": "SBP", "group": "watching", "contribution": 0.258, "text": "Systolic pressure not measured so far"}, {"variable": "DBP", "group": "watching", "contribution": 0.084, "text": "Diastolic pressure not measured so far"}, {"variable": "Unit1", "group": "background", "contribution": 0.108, "text": "Not known whether in a medical ICU"}]');
INSERT INTO "alerts" VALUES(3,3,'e',1709284800000000,1709284800000000,1,1.83447184382100267341e-02,1,'[{"variable": "DBP", "group": "patient", "contribution": 0.308, "text": "Diastolic pressure 40 mmHg, low (normal 60 to 90), no earlier value"}, {"variable": "SBP", "group": "patient", "contribution": 0.153, "text": "Systolic pressure 80 mmHg, low (normal 90 to 140), no earlier value"}, {"variable": "SBP", "group": "watching", "contribution": 0.19, "text": "Systolic pressure: 1 new value in the last day, the latest this hour"}, {"variable": "Unit2", "group": "background", "contribution": 0.191, "text": "Not in a surgical ICU"}, {"variable": "Unit1", "group": "background", "contribution": 0.12, "text": "In a medical ICU"}]');
CREATE TABLE events (
    key INTEGER PRIMARY KEY,
    id TEXT NOT NULL,
    stay INTEGER REFERENCES stays,
    subject TEXT,
    time INTEGER NOT NULL,
    available INTEGER NOT NULL,
    "end" INTEGER NOT NULL,
    code TEXT NOT NULL,
    value,
    unit TEXT,
    route TEXT,
    sample TEXT,
    aliases TEXT,
    description TEXT,
    received INTEGER NOT NULL
);
INSERT INTO "events" VALUES(1,'1',1,NULL,1709283000000000,1709283000000000,1709283000000000,'HR',104.0,NULL,NULL,NULL,NULL,NULL,1709283000000000);
INSERT INTO "events" VALUES(2,'2',1,NULL,1709282100000000,1709282100000000,1709282100000000,'8310-5','102.2','degF',NULL,NULL,NULL,NULL,1709283000000000);
INSERT INTO "events" VALUES(3,'3',2,NULL,1709283000000000,1709283000000000,1709283000000000,'HR',70.0,NULL,NULL,NULL,NULL,NULL,1709283000000000);
INSERT INTO "events" VALUES(4,'4',1,NULL,1709283000000000,1709283000000000,1709286600000000,'Vancomycin',1.0,NULL,'IV',NULL,NULL,NULL,1709283000000000);
INSERT INTO "events" VALUES(5,'5',1,NULL,1709282100000000,1709282100000000,1709282100000000,'BloodCulture',NULL,NULL,NULL,'s1',NULL,NULL,1709283000000000);
INSERT INTO "events" VALUES(6,'Observation/1',3,NULL,1709283000000000,1709283000000000,1709283000000000,'8480-6',80.0,NULL,NULL,NULL,NULL,NULL,1709283000000000);
INSERT INTO "events" VALUES(7,'Observation/1',3,NULL,1709283000000000,1709283000000000,1709283000000000,'8462-4',40.0,NULL,NULL,NULL,NULL,NULL,1709283000000000);
INSERT INTO "events" VALUES(8,'6',NULL,'p',1709285700000000,1709286600000000,1709285700000000,'Lactate',4.1,NULL,NULL,NULL,NULL,NULL,1709286600000000);
INSERT INTO "events" VALUES(9,'7',1,NULL,1709283900000000,1709283900000000,1709283900000000,'Resp',35.0,NULL,NULL,NULL,NULL,NULL,1709286600000000);
CREATE TABLE firsts (what TEXT PRIMARY KEY NOT NULL, time INTEGER NOT NULL);
INSERT INTO "firsts" VALUES('stay',1709281200000000);
INSERT INTO "firsts" VALUES('icu',1709283000000000);
CREATE TABLE models (
    key INTEGER PRIMARY KEY,
    digest TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    policy TEXT NOT NULL
);
INSERT INTO "models" VALUES(1,'fcc5164a57ef4138','robust','{"threshold": 1e-06, "hold": 1, "snooze": 24, "rise": 1000000.0}');
CREATE TABLE resources (
    kind TEXT NOT NULL,
    id TEXT NOT NULL,
    subject TEXT,
    received INTEGER NOT NULL,
    facts TEXT NOT NULL,
    PRIMARY KEY (kind, id)
);
INSERT INTO "resources" VALUES('Medication','5',NULL,1709283000000000,'{"text": "Vancomycin"}');
INSERT INTO "resources" VALUES('Location','3',NULL,1709283000000000,'"MICU"');
INSERT INTO "resources" VALUES('Patient','q','q',1709283000000000,'{"born": "1950-06-01", "Gender": "female"}');
INSERT INTO "resources" VALUES('Encounter','h','q',1709283000000000,'{"subject": "q", "parent": null, "period": {"start": "2024-02-29T12:20:00+00:00"}, "class": "IMP", "took_place": true, "words": "ward IMP", "locations": []}');
INSERT INTO "resources" VALUES('Encounter','e','q',1709283000000000,'{"subject": "q", "parent": "h", "period": {"start": "2024-03-01T08:20:00+00:00"}, "class": "IMP", "took_place": true, "words": "stay IMP", "locations": [["3", "", {"start": "2024-03-01T08:20:00+00:00"}]]}');
CREATE TABLE risks (
    stay INTEGER NOT NULL REFERENCES stays,
    time INTEGER NOT NULL,
    issued INTEGER NOT NULL,
    revised INTEGER NOT NULL,
    probability REAL NOT NULL,
    alarm INTEGER NOT NULL,
    alert INTEGER NOT NULL,
    model INTEGER NOT NULL REFERENCES models
);
INSERT INTO "risks" VALUES(2,1709284800000000,1709283900000000,0,6.81329724958164816006e-03,1,1,1);
INSERT INTO "risks" VALUES(1,1709284800000000,1709284800000000,0,2.2456632556836310377e-02,1,1,1);
INSERT INTO "risks" VALUES(3,1709284800000000,1709284800000000,0,1.83447184382100267341e-02,1,1,1);
INSERT INTO "risks" VALUES(1,1709284800000000,1709286600000000,1,3.28321852220510579378e-02,1,0,1);
INSERT INTO "risks" VALUES(1,1709288400000000,1709288400000000,0,4.63302121785728396319e-02,1,0,1);
CREATE TABLE stays (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    stay TEXT NOT NULL UNIQUE,
    subject TEXT,
    admitted INTEGER NOT NULL,
    discharged INTEGER,
    hospital_admitted INTEGER,
    zoned INTEGER NOT NULL,
    fields TEXT NOT NULL,
    withdrawn INTEGER NOT NULL,
    closed INTEGER,
    risk REAL
);
INSERT INTO "stays" VALUES(1,'a','p',1709281200000000,NULL,1709173200000000,1,'{"Age": 71.5, "Gender": "M", "site": "North"}',0,1709288400000000,4.63302121785728396319e-02);
INSERT INTO "stays" VALUES(2,'left',NULL,1709281200000000,1709283900000000,NULL,1,'{"Age": "40"}',0,1709284800000000,6.81329724958164816006e-03);
INSERT INTO "stays" VALUES(3,'e','q',1709281200000000,NULL,1709209200000000,1,'{"Gender": "female", "born": "1950-06-01", "care_unit": "MICU"}',0,1709284800000000,1.83447184382100267341e-02);
CREATE INDEX stays_by_subject ON stays (subject, admitted) WHERE subject IS NOT NULL;
CREATE INDEX stays_by_discharge ON stays (discharged);
CREATE INDEX events_by_id ON events (id);
CREATE INDEX events_by_stay ON events (stay) WHERE stay IS NOT NULL;
CREATE INDEX events_by_subject ON events (subject, time) WHERE stay IS NULL;
CREATE INDEX resources_by_subject ON resources (subject);
CREATE INDEX risks_by_stay ON risks (stay);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('stays',3);
INSERT INTO "sqlite_sequence" VALUES('alerts',3);
COMMIT;
