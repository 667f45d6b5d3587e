-- +goose Up

-- Tool calls that do more than read or edit a draft.
CREATE TABLE tool_calls (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    request      INTEGER NOT NULL REFERENCES requests,
    conversation INTEGER NOT NULL,
    key          TEXT NOT NULL,
    state        TEXT NOT NULL,
    outside      INTEGER NOT NULL,
    held_with    INTEGER NOT NULL,
    doc          BLOB NOT NULL,
    UNIQUE (request, conversation, key)
) STRICT;
CREATE INDEX tool_calls_under_way ON tool_calls (id) WHERE state = 'running' AND outside;

ALTER TABLE drafts ADD COLUMN mode INTEGER NOT NULL DEFAULT 0; -- a work.FileMode

-- Three flags of an active request become its place.
UPDATE requests SET doc = CAST(json_set(
    json_remove(CAST(doc AS TEXT), '$.queued', '$.holding', '$.mounted'),
    '$.place', CASE
        WHEN CAST(doc AS TEXT) ->> 'mounted' THEN 'mounted'
        WHEN CAST(doc AS TEXT) ->> 'holding' THEN 'holding'
        WHEN CAST(doc AS TEXT) ->> 'queued' THEN 'queued'
        ELSE ''
    END) AS BLOB)
WHERE active;
