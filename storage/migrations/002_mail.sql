-- +goose Up

-- A request's threads in Slack. It has a new one when its first message is
-- deleted or its channel goes, and replies in the old ones still count.
CREATE TABLE threads (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    request INTEGER NOT NULL REFERENCES requests,
    channel TEXT NOT NULL,
    ts      TEXT NOT NULL DEFAULT '', -- of its first message; empty while that is in doubt
    board   INTEGER NOT NULL,         -- the first message is a board, not a scheduled run's content
    lost    INTEGER NOT NULL DEFAULT 0,
    digest  TEXT NOT NULL DEFAULT '', -- of the board as Slack has it, if that is known
    touched INTEGER NOT NULL
) STRICT;
CREATE INDEX threads_by_request ON threads (request);
CREATE INDEX threads_by_place ON threads (channel, ts);
CREATE INDEX threads_by_time ON threads (touched);

-- The messages of notices that may be edited later.
CREATE TABLE posts (
    request INTEGER NOT NULL REFERENCES requests,
    subject TEXT NOT NULL,
    part    INTEGER NOT NULL,
    channel TEXT NOT NULL,
    ts      TEXT NOT NULL,
    PRIMARY KEY (request, subject, part)
) STRICT, WITHOUT ROWID;

-- How far a notice has been sent.
ALTER TABLE outbox ADD COLUMN progress BLOB NOT NULL DEFAULT x'7b7d';

ALTER TABLE inbox ADD COLUMN thread TEXT NOT NULL DEFAULT '';  -- of a message, whose turn it waits for
ALTER TABLE inbox ADD COLUMN wording TEXT NOT NULL DEFAULT ''; -- a digest of a message's newest text
ALTER TABLE inbox ADD COLUMN edited TEXT NOT NULL DEFAULT '';  -- the timestamp of the edit that gave it

-- The inbox knows every message that has acted since this time, and may have
-- forgotten older ones.
CREATE TABLE horizon (at INTEGER NOT NULL) STRICT;
