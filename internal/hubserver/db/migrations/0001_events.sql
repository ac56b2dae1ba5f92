CREATE TABLE projects (
    id         integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name       text NOT NULL UNIQUE,
    repository text NOT NULL DEFAULT '',
    -- The cursor of the last event. Writers hold this row until they commit,
    -- so events become visible in the order of their numbers.
    seq        bigint NOT NULL DEFAULT 0,
    stamp      bigint NOT NULL DEFAULT 0,
    created_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE tokens (
    id         text PRIMARY KEY,
    project    integer NOT NULL REFERENCES projects,
    hash       bytea NOT NULL UNIQUE,
    may_write  boolean NOT NULL,
    note       text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    revoked_at timestamptz
);

-- A foreign key would check for each row what the writer's lock on the project has shown.
CREATE TABLE events (
    project   integer NOT NULL,
    seq       bigint NOT NULL,
    stamp     bigint NOT NULL,
    item      text COLLATE "C" NOT NULL,
    id        text COLLATE "C" NOT NULL,
    tombstone boolean NOT NULL,
    line      bytea NOT NULL,
    PRIMARY KEY (project, seq),
    -- The id is a hash of the item too, so this keeps each event once.
    UNIQUE (item, id, project)
);

CREATE INDEX events_tombstones ON events (item) WHERE tombstone;
