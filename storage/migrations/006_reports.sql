-- +goose Up

-- Each report as it was made, for its Details.
CREATE TABLE reports (
    request INTEGER NOT NULL REFERENCES requests,
    number  INTEGER NOT NULL,
    doc     BLOB NOT NULL,
    PRIMARY KEY (request, number)
) STRICT;

INSERT OR IGNORE INTO reports
SELECT request, CAST(doc AS TEXT) ->> '$.report.number', CAST(json_remove(CAST(doc AS TEXT) -> '$.report', '$.extras', '$.diff') AS BLOB)
FROM outbox WHERE CAST(doc AS TEXT) -> '$.report' IS NOT NULL;
