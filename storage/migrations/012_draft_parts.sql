-- +goose Up

-- The content of a draft's large files, in parts, so that no transaction is long.
CREATE TABLE draft_parts (
    request INTEGER NOT NULL REFERENCES requests,
    task    INTEGER NOT NULL,
    hash    TEXT NOT NULL,    -- git's id of the whole
    start   INTEGER NOT NULL, -- in bytes
    content BLOB NOT NULL
) STRICT;
CREATE UNIQUE INDEX draft_parts_in_order ON draft_parts (request, task, hash, start);

-- A file that has a hash is in parts, and its own content is empty.
ALTER TABLE drafts ADD COLUMN hash TEXT NOT NULL DEFAULT '';
ALTER TABLE drafts ADD COLUMN size INTEGER NOT NULL DEFAULT 0;

-- A chat's large file has a hash, so that it can be listed without being read.
ALTER TABLE scratch ADD COLUMN hash TEXT NOT NULL DEFAULT '';
ALTER TABLE scratch ADD COLUMN size INTEGER NOT NULL DEFAULT 0;
CREATE INDEX scratch_listed ON scratch (chat, hash, path, mode, size);
