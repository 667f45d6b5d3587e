-- +goose Up

-- What an outside tool gave that was too large for a prompt.
CREATE TABLE tool_files (
    request INTEGER NOT NULL REFERENCES requests,
    name    TEXT NOT NULL,
    content BLOB NOT NULL,
    UNIQUE (request, name)
) STRICT;

CREATE INDEX tool_calls_approved ON tool_calls (id) WHERE state = 'approved';

-- The files that each run of a template is given.
CREATE TABLE template_files (
    template INTEGER NOT NULL,
    name     TEXT NOT NULL,
    content  BLOB NOT NULL
) STRICT;

CREATE INDEX template_files_by_template ON template_files (template);
