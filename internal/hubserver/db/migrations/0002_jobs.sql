-- One row for each chunk that a project has sent. River's own tables hold its key alone.
CREATE TABLE jobs (
    project    integer NOT NULL REFERENCES projects,
    id         text COLLATE "C" NOT NULL,
    -- These are json, since jsonb refuses some strings that a document may hold.
    chunk      json,
    answer     json,
    failure    json,
    changed_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (project, id),
    -- A chunk's text goes as soon as its job ends.
    CHECK (num_nonnulls(chunk, answer, failure) = 1)
);

CREATE INDEX jobs_queued ON jobs (project) WHERE chunk IS NOT NULL;
CREATE INDEX jobs_by_age ON jobs (changed_at);

CREATE TABLE workers (
    id       text PRIMARY KEY,
    prompt   text NOT NULL,
    -- The ids in river_job that it is working on, which are its own until alive_to.
    running  bigint[] NOT NULL,
    alive_to timestamptz NOT NULL
);

-- A tombstone does not say which words it is for, so it takes all of its project's chunks and answers.
CREATE FUNCTION purge_jobs() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM jobs WHERE project = NEW.project;
    RETURN NULL;
END
$$;

CREATE TRIGGER purge_jobs AFTER INSERT ON events FOR EACH ROW WHEN (NEW.tombstone) EXECUTE FUNCTION purge_jobs();
