-- +goose Up

-- The requests whose pull request is being opened or watched. A branch has one at most.
CREATE TABLE pulls (
    request INTEGER PRIMARY KEY REFERENCES requests,
    project TEXT NOT NULL,
    branch  TEXT NOT NULL,
    UNIQUE (project, branch)
) STRICT;
