-- +goose Up

-- What is remembered of a DM or a thread in which people talk to the office.
CREATE TABLE chats (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    room    TEXT NOT NULL,
    thread  TEXT NOT NULL, -- empty for a DM
    touched INTEGER NOT NULL,
    doc     BLOB NOT NULL,
    UNIQUE (room, thread)
) STRICT;
CREATE INDEX chats_by_time ON chats (touched);

-- A chat's files: those that people attached, and those that its commands made.
CREATE TABLE scratch (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    chat    INTEGER NOT NULL,
    path    TEXT NOT NULL,
    saved   INTEGER NOT NULL,
    mode    INTEGER NOT NULL,
    content BLOB NOT NULL,
    UNIQUE (chat, path)
) STRICT;
CREATE INDEX scratch_by_time ON scratch (saved);

-- The answers that wait for something.
CREATE INDEX requests_expiring ON requests (updated) WHERE stage IN ('talking', 'offering');
