-- +goose Up

CREATE TABLE templates (
    id      INTEGER PRIMARY KEY AUTOINCREMENT, -- requests and totals outlive a template
    folded  TEXT NOT NULL, -- the name, as it is compared
    room    TEXT NOT NULL,
    private INTEGER NOT NULL,
    digest  INTEGER NOT NULL,
    due     INTEGER, -- its next run; NULL unless it has a live schedule
    doc     BLOB NOT NULL
) STRICT;
CREATE INDEX templates_by_name ON templates (folded);
CREATE INDEX templates_due ON templates (due) WHERE due IS NOT NULL;

-- Those whose Home tab is kept fresh.
CREATE TABLE homes (
    person TEXT PRIMARY KEY,
    opened INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

-- When each request was last reported or answered, for the digest.
CREATE TABLE deliveries (
    request INTEGER PRIMARY KEY REFERENCES requests,
    at      INTEGER NOT NULL
) STRICT;
CREATE INDEX deliveries_by_time ON deliveries (at);
-- +goose StatementBegin
CREATE TRIGGER request_delivered AFTER UPDATE OF stage ON requests
WHEN NEW.stage IN ('reported', 'answered') AND OLD.stage != NEW.stage
BEGIN INSERT OR REPLACE INTO deliveries VALUES (NEW.id, NEW.updated); END;
-- +goose StatementEnd

-- It covers the lists of active requests, which then read only the rows that they show.
CREATE INDEX requests_agenda ON requests (id, waiting, stalled, client, private, room, active) WHERE active;
CREATE INDEX calls_by_time ON calls (began);
