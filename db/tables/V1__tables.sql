-- Everything whose name starts with an underscore is private.

-- hstore goes where applications expect it, so that they can use it too.
DO $$
BEGIN
    EXECUTE format('CREATE EXTENSION IF NOT EXISTS hstore SCHEMA %s', coalesce(to_regnamespace('public')::text, 'rowpost'));
END $$;

-- Rowpost never has hstore's schema on its search_path: others may be able to plant a closer overload there.
-- These aliases are bound to the extension's functions by OID, and so also survive a move of the extension.
DO $$
DECLARE
    home text := (SELECT extnamespace::regnamespace FROM pg_extension WHERE extname = 'hstore');
BEGIN
    EXECUTE format($ddl$
        CREATE DOMAIN rowpost._image AS %1$s.hstore;
        CREATE OPERATOR rowpost.# (FUNCTION = %1$s.hstore, RIGHTARG = record);
        CREATE OPERATOR rowpost.& (FUNCTION = %1$s.slice, LEFTARG = %1$s.hstore, RIGHTARG = text[]);
        CREATE OPERATOR rowpost.@ (FUNCTION = %1$s.akeys, RIGHTARG = %1$s.hstore);
        CREATE FUNCTION rowpost._jsonb(image %1$s.hstore) RETURNS jsonb IMMUTABLE RETURN %1$s.hstore_to_jsonb(image);
        CREATE FUNCTION rowpost._image_of(names text[], texts text[]) RETURNS %1$s.hstore IMMUTABLE
            RETURN %1$s.hstore(names, texts);
        $ddl$, home);
    IF home <> 'rowpost' THEN
        EXECUTE format($ddl$
            CREATE OPERATOR rowpost.-> (FUNCTION = %1$s.fetchval, LEFTARG = %1$s.hstore, RIGHTARG = text);
            CREATE OPERATOR rowpost.?& (FUNCTION = %1$s.exists_all, LEFTARG = %1$s.hstore, RIGHTARG = text[]);
            CREATE OPERATOR rowpost.?| (FUNCTION = %1$s.exists_any, LEFTARG = %1$s.hstore, RIGHTARG = text[]);
            CREATE OPERATOR rowpost.- (FUNCTION = %1$s.delete, LEFTARG = %1$s.hstore, RIGHTARG = text[]);
            CREATE OPERATOR rowpost.- (FUNCTION = %1$s.delete, LEFTARG = %1$s.hstore, RIGHTARG = %1$s.hstore);
            CREATE OPERATOR rowpost.|| (FUNCTION = %1$s.hs_concat, LEFTARG = %1$s.hstore, RIGHTARG = %1$s.hstore);
            CREATE OPERATOR rowpost.= (FUNCTION = %1$s.hstore_eq, LEFTARG = %1$s.hstore, RIGHTARG = %1$s.hstore);
            $ddl$, home);
    END IF;
END $$;

CREATE TABLE rowpost._installation (
    only_row      boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    version       integer NOT NULL, -- of the newest versioned migration
    oldest_worker integer NOT NULL  -- the lowest schema version that a worker may have been built for
);
INSERT INTO rowpost._installation (version, oldest_worker) VALUES (1, 1);

CREATE TABLE rowpost._queue (
    id             integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name           text NOT NULL UNIQUE,
    uid            uuid NOT NULL DEFAULT gen_random_uuid(),
    lanes          integer NOT NULL,
    keep_processed interval NOT NULL,
    paused         boolean NOT NULL DEFAULT false,
    history_slot   smallint NOT NULL DEFAULT 1,
    outage         text,
    outage_since   timestamptz
);

CREATE TABLE rowpost._grant (
    id       integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    role     text NOT NULL,
    access   text NOT NULL,
    queue_id integer REFERENCES rowpost._queue ON DELETE CASCADE -- NULL for all queues
);

-- A row outlives uncapture, because queued events point to it and its id seeds their key hashes.
CREATE TABLE rowpost._capture (
    id             integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    queue_id       integer NOT NULL REFERENCES rowpost._queue ON DELETE CASCADE,
    source         regclass NOT NULL,
    schema_name    text NOT NULL, -- as first captured: topics and indexes keep this name
    table_name     text NOT NULL,
    active         boolean NOT NULL,
    columns        text[],
    except_columns text[],
    filter         text,
    key            text[],
    always         boolean NOT NULL,
    known_columns  text[] NOT NULL, -- what was sent when the table was last observed
    narrowed       boolean NOT NULL DEFAULT false, -- an excluded column has lost its name, so only known ones are sent
    key_names      text[] NOT NULL, -- in the index's order, following renames
    key_kinds      text[] NOT NULL, -- see _canonical
    key_lost       boolean NOT NULL DEFAULT false,
    granted        text[] NOT NULL DEFAULT '{}', -- privileges on the source that the owner got through capture
    observed       jsonb, -- see _observe
    UNIQUE (queue_id, source)
);

-- A table's names and types over time. An image has neither, and the catalog knows only today's.
CREATE TABLE rowpost._shape (
    id         integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    capture_id integer NOT NULL REFERENCES rowpost._capture ON DELETE CASCADE,
    first_seq  bigint NOT NULL, -- picks the types for an event's JSON, and nothing else
    shape      jsonb NOT NULL
);
CREATE INDEX ON rowpost._shape (capture_id, id);

-- Why a copy may differ from its source, until a clean verify or a finished backfill.
-- The application's TRUNCATE may write here, so there is no constraint that could refuse it or make it wait.
CREATE TABLE rowpost._suspicion (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    capture_id integer NOT NULL,
    reason     text NOT NULL,
    noted_at   timestamptz NOT NULL DEFAULT clock_timestamp()
);

CREATE TABLE rowpost._backfill (
    id             bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    capture_id     integer NOT NULL REFERENCES rowpost._capture ON DELETE CASCADE,
    state          text NOT NULL DEFAULT 'running' CHECK (state IN ('running', 'done', 'failed', 'cancelled')),
    position       text[], -- the last key read
    walked         boolean NOT NULL DEFAULT false,
    rows_sent      bigint NOT NULL DEFAULT 0,
    rows_estimated bigint,
    last_error     text,
    started_at     timestamptz NOT NULL DEFAULT clock_timestamp()
);

-- Keys that a writer held when their chunk came.
CREATE TABLE rowpost._backfill_skip (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    backfill_id bigint NOT NULL REFERENCES rowpost._backfill ON DELETE CASCADE,
    key         text[] NOT NULL
);

CREATE TABLE rowpost._segment (
    queue_id  integer NOT NULL REFERENCES rowpost._queue ON DELETE CASCADE,
    kind      text NOT NULL CHECK (kind IN ('pending', 'history')),
    slot      smallint NOT NULL,
    turned_at timestamptz NOT NULL DEFAULT clock_timestamp(), -- when it last became, or ceased to be, the current one
    PRIMARY KEY (queue_id, kind, slot)
);

-- CACHE 1 makes id order the order in which writers held a row's lock.
CREATE SEQUENCE rowpost._event_id CACHE 1;

-- The four tables below stay empty. Each queue has its own copies, named with its id.

CREATE TABLE rowpost._pending (
    id          bigint NOT NULL,
    key_hash    bigint NOT NULL, -- equal for keys that compare equal; events with one hash are delivered in order
    txid        bigint NOT NULL,
    captured_at timestamptz NOT NULL,
    capture_id  integer,         -- NULL for an emitted event
    size        integer NOT NULL, -- of image and was, uncompressed
    lane        smallint NOT NULL,
    op          "char" NOT NULL,
    key         rowpost._image NOT NULL,
    image       rowpost._image NOT NULL, -- the new row, the deleted row, or an emitted type and payload
    was         rowpost._image,  -- an update's old values, where they differ
    backfill_id bigint,
    attempts    integer,
    last_error  text
);

CREATE TABLE rowpost._parked (
    LIKE rowpost._pending,
    status          text NOT NULL, -- retrying, failed or held
    next_attempt_at timestamptz,
    awaits_row      boolean NOT NULL DEFAULT false -- it needs another key's event first, such as its parent's
);

CREATE TABLE rowpost._history (
    LIKE rowpost._pending,
    outcome      "char" NOT NULL, -- processed, superseded or discarded
    slot         smallint NOT NULL,
    processed_at timestamptz NOT NULL
);

-- A lane's row is locked by whoever moves its events.
CREATE TABLE rowpost._lane (
    lane         smallint NOT NULL,
    abandoned    boolean NOT NULL DEFAULT false, -- a claim died here, and another lock has since overwritten its trace
    crashes      integer NOT NULL DEFAULT 0, -- claims that ended without a commit, while events were under suspicion
    suspect_rows integer NOT NULL DEFAULT 0  -- how many more events are delivered with care
);
