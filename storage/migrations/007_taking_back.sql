-- +goose Up

-- Texts of the handbook that were replaced, so that this can be taken back.
CREATE TABLE handbooks (
    id   INTEGER PRIMARY KEY AUTOINCREMENT,
    text TEXT NOT NULL
) STRICT;

-- When a note was deleted, for the same reason; 0 unless it was.
ALTER TABLE notes ADD COLUMN deleted INTEGER NOT NULL DEFAULT 0;

CREATE INDEX requests_in_public ON requests (room) WHERE NOT private;
