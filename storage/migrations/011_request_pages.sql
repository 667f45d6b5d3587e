-- +goose Up

-- The further pages of a long request's lists, from 1. Page 0 is in the request's own
-- document, which may hold any number of records; the lists are those of all pages in order.
CREATE TABLE request_pages (
    request INTEGER NOT NULL REFERENCES requests,
    number  INTEGER NOT NULL,
    hash    TEXT NOT NULL, -- of doc
    doc     BLOB NOT NULL
) STRICT;
CREATE UNIQUE INDEX request_pages_in_order ON request_pages (request, number);
