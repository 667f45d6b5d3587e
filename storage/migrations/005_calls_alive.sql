-- +goose Up

-- When the office was last known to be running with calls open, which bounds what a crash costs.
ALTER TABLE reserve ADD COLUMN alive INTEGER NOT NULL DEFAULT 0;

CREATE INDEX calls_by_request ON calls (request);
