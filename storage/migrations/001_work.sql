-- +goose Up

-- A record that is always read whole is one JSON document, in the form that
-- office/work gives it. The columns beside it are copies, kept for queries.
-- Times are Unix milliseconds, and money is billionths of a dollar.

CREATE TABLE company (
    id  INTEGER PRIMARY KEY CHECK (id = 1),
    doc BLOB NOT NULL
) STRICT;

CREATE TABLE projects (
    id      INTEGER PRIMARY KEY,
    folded  TEXT NOT NULL UNIQUE, -- the name, as it is compared
    room    TEXT NOT NULL,
    private INTEGER NOT NULL,
    doc     BLOB NOT NULL
) STRICT;

CREATE TABLE requests (
    id       INTEGER PRIMARY KEY,
    client   TEXT NOT NULL,
    room     TEXT NOT NULL,
    private  INTEGER NOT NULL,
    project  TEXT NOT NULL,
    template INTEGER NOT NULL,
    stage    TEXT NOT NULL,
    active   INTEGER NOT NULL, -- it is not over
    busy     INTEGER NOT NULL, -- a round is running
    waiting  INTEGER NOT NULL, -- on a person
    stalled  INTEGER NOT NULL, -- on the monthly cap, or on the office resuming
    created  INTEGER NOT NULL,
    updated  INTEGER NOT NULL,
    doc      BLOB NOT NULL
) STRICT;
CREATE INDEX requests_by_client ON requests (client, created);
CREATE INDEX requests_by_project ON requests (project) WHERE project != '';
CREATE INDEX requests_by_template ON requests (template) WHERE template != 0;
CREATE INDEX requests_active ON requests (project) WHERE active;
CREATE INDEX requests_busy ON requests (id) WHERE busy;
CREATE INDEX requests_stalled ON requests (id) WHERE stalled;

-- The conversations of rounds, kept while their request can still use them.
CREATE TABLE turns (
    request      INTEGER NOT NULL REFERENCES requests,
    conversation INTEGER NOT NULL,
    seq          INTEGER NOT NULL,
    doc          BLOB NOT NULL,
    UNIQUE (request, conversation, seq)
) STRICT;

-- What a task's round has written and not yet committed. Task 0 holds the
-- client's attachments.
CREATE TABLE drafts (
    request INTEGER NOT NULL REFERENCES requests,
    task    INTEGER NOT NULL,
    path    TEXT NOT NULL,
    content BLOB, -- NULL if the file is deleted
    UNIQUE (request, task, path)
) STRICT;

CREATE TABLE notes (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    text     TEXT NOT NULL,
    employee INTEGER NOT NULL,
    request  INTEGER NOT NULL REFERENCES requests,
    room     TEXT NOT NULL,
    private  INTEGER NOT NULL,
    created  INTEGER NOT NULL
) STRICT;

-- How far a request read a page or channel. A schedule's next run starts from
-- its newest delivered mark.
CREATE TABLE readings (
    request   INTEGER NOT NULL REFERENCES requests,
    source    TEXT NOT NULL,
    template  INTEGER NOT NULL,
    delivered INTEGER NOT NULL DEFAULT 0,
    mark      TEXT NOT NULL, -- a channel's newest message, or a page's text
    links     TEXT NOT NULL, -- those on the page, one to a line
    UNIQUE (request, source)
) STRICT;
CREATE INDEX readings_delivered ON readings (template, source) WHERE delivered;

CREATE TABLE calls (
    id          INTEGER PRIMARY KEY,
    request     INTEGER NOT NULL REFERENCES requests,
    round       INTEGER NOT NULL,
    kind        TEXT NOT NULL,
    employee    INTEGER NOT NULL,
    model       TEXT NOT NULL,
    began       INTEGER NOT NULL,
    outcome     TEXT NOT NULL,
    reserved    INTEGER NOT NULL,
    cost        INTEGER NOT NULL DEFAULT 0,
    input       INTEGER NOT NULL DEFAULT 0,
    cached      INTEGER NOT NULL DEFAULT 0,
    cache_write INTEGER NOT NULL DEFAULT 0,
    output      INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX calls_open ON calls (id) WHERE outcome = 'open';

-- The sum of what open calls have reserved.
CREATE TABLE reserve (amount INTEGER NOT NULL) STRICT;
INSERT INTO reserve VALUES (0);
-- +goose StatementBegin
CREATE TRIGGER call_opened AFTER INSERT ON calls WHEN NEW.outcome = 'open'
BEGIN UPDATE reserve SET amount = amount + NEW.reserved; END;
-- +goose StatementEnd
-- +goose StatementBegin
CREATE TRIGGER call_closed AFTER UPDATE OF outcome ON calls WHEN OLD.outcome = 'open' AND NEW.outcome != 'open'
BEGIN UPDATE reserve SET amount = amount - OLD.reserved; END;
-- +goose StatementEnd

-- Running sums, so that neither the cap nor a cost report reads the ledger.
CREATE TABLE totals (
    month     TEXT NOT NULL,
    dimension TEXT NOT NULL,
    key       TEXT NOT NULL,
    cost      INTEGER NOT NULL,
    tokens    INTEGER NOT NULL,
    tasks     INTEGER NOT NULL,
    rework    INTEGER NOT NULL,
    PRIMARY KEY (month, dimension, key)
) STRICT, WITHOUT ROWID;

-- What work of each class has taken on each model, for estimates.
CREATE TABLE experience (
    model TEXT NOT NULL,
    class TEXT NOT NULL,
    doc   BLOB NOT NULL,
    PRIMARY KEY (model, class)
) STRICT, WITHOUT ROWID;

-- Input from Slack. A row stays, without its body, once the input has acted, so
-- that another delivery of it does nothing.
CREATE TABLE inbox (
    key      TEXT NOT NULL UNIQUE,
    body     BLOB, -- NULL once it has acted
    received INTEGER NOT NULL
) STRICT;
CREATE INDEX inbox_pending ON inbox (received) WHERE body IS NOT NULL;

-- Notices that are yet to be sent.
CREATE TABLE outbox (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    request INTEGER NOT NULL, -- 0 outside any request's thread
    doc     BLOB NOT NULL
) STRICT;
CREATE INDEX outbox_by_request ON outbox (request);

-- Requests that have changed since their board was last sent.
CREATE TABLE stale_boards (
    request INTEGER PRIMARY KEY REFERENCES requests,
    changes INTEGER NOT NULL
) STRICT;
