-- Version 2 adds views, replay, capture_schema and backfill filters. It alters no table of version 1, so it waits for no claim.
-- Workers that were built for version 1 can still use it, so oldest_worker stays 1.
UPDATE rowpost._installation SET version = 2;

-- Functions of version 1 that were removed, or now have other parameters or results. A new installation has none of them.
DROP FUNCTION IF EXISTS rowpost._insert_sql(rowpost._queue, integer, text);
DROP FUNCTION IF EXISTS rowpost._release(integer, bigint[]), rowpost._discard_even_if_released;
DROP FUNCTION IF EXISTS rowpost._check_held CASCADE; -- with its trigger
DROP FUNCTION IF EXISTS rowpost._unregister_capture(text, regclass), rowpost._end_capture(rowpost._capture);
DROP FUNCTION IF EXISTS rowpost.backfill(text, regclass);
DROP FUNCTION IF EXISTS rowpost._backfill_step(text, integer);

-- A captured view. It also has a row in _capture, whose source is the view.
CREATE TABLE rowpost._view (
    capture_id  integer PRIMARY KEY REFERENCES rowpost._capture ON DELETE CASCADE,
    definition  text NOT NULL, -- the text of the view and of those beneath it, when it was captured
    search_path text NOT NULL, -- of the caller of capture_view; the view and its links run with it
    last_error  text           -- why a worker can't read the view at all
);

CREATE TABLE rowpost._link (
    id         integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    capture_id integer NOT NULL REFERENCES rowpost._view ON DELETE CASCADE,
    base_table regclass NOT NULL,
    query      text NOT NULL,
    derived    boolean NOT NULL,
    columns    text[] NOT NULL,     -- those that "changed" has
    joins      regclass[] NOT NULL, -- the tables that the query reads
    granted    text[] NOT NULL DEFAULT '{}', -- as in _capture
    last_error text,                -- why a worker can't run the query at all
    UNIQUE (capture_id, base_table)
);

-- A changed row beneath a view, whose link hasn't run yet. The application writes here, so there is no foreign key.
CREATE TABLE rowpost._change (
    id          bigint NOT NULL,
    captured_at timestamptz NOT NULL,
    link_id     integer NOT NULL,
    image       rowpost._image NOT NULL, -- the link's columns of the new row, or of the deleted one
    was         rowpost._image,          -- those of an update's old row, if they differ
    PRIMARY KEY (link_id, id)
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 10000, vacuum_truncate = off);

-- A batch of a view's keys, whose documents are still to be built. _view_parts defines a key's text.
CREATE TABLE rowpost._stale (
    id          bigint PRIMARY KEY DEFAULT nextval('rowpost._event_id'),
    captured_at timestamptz NOT NULL,
    backfill_id bigint,
    digest      bigint, -- of the keys, if the batch is part of a large rebuild
    capture_id  integer NOT NULL,
    size        integer NOT NULL,
    lane        smallint NOT NULL,
    op          "char" NOT NULL,
    is_bulk     boolean NOT NULL,
    keys        text[] NOT NULL
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 10000, vacuum_truncate = off);
ALTER TABLE rowpost._stale ALTER keys SET STORAGE EXTERNAL;
CREATE INDEX ON rowpost._stale (capture_id, is_bulk, id);
CREATE INDEX ON rowpost._stale (digest) WHERE digest IS NOT NULL;

-- A key for which the view raised an error, or a changed row for which its link did. Users see a failed event.
CREATE TABLE rowpost._view_failure (
    id          bigint PRIMARY KEY DEFAULT nextval('rowpost._event_id'),
    capture_id  integer NOT NULL REFERENCES rowpost._view ON DELETE CASCADE,
    link_id     integer REFERENCES rowpost._link ON DELETE CASCADE, -- for a changed row
    key_text    text,                                               -- for a key
    backfill_id bigint,                                             -- for a key that a backfill has yet to send
    image       rowpost._image NOT NULL,
    txid        bigint NOT NULL DEFAULT txid_current(),
    captured_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    last_error  text NOT NULL
);
CREATE INDEX ON rowpost._view_failure (capture_id);
CREATE INDEX ON rowpost._view_failure USING hash (key_text);

-- The schemas that capture_schema has captured, so that problems can name a table that is left out.
CREATE TABLE rowpost._captured_schema (
    queue_id      integer NOT NULL REFERENCES rowpost._queue ON DELETE CASCADE,
    schema_name   text NOT NULL,
    except_tables text[] NOT NULL,
    PRIMARY KEY (queue_id, schema_name)
);

-- The schemas on which capture has granted USAGE to the owner of schema rowpost. uninstall revokes it.
CREATE TABLE rowpost._lent_schema (schema_name text PRIMARY KEY);

-- A replay that still has events to send. The events are in their queue's own tables, with a backfill_id of -1.
CREATE TABLE rowpost._replay (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    queue_id   integer NOT NULL REFERENCES rowpost._queue ON DELETE CASCADE,
    started_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    fed_at     timestamptz NOT NULL DEFAULT '-infinity' -- when _replay_step last made some of its events pending
);

-- The condition of a backfill that sends only some rows.
CREATE TABLE rowpost._backfill_filter (
    backfill_id bigint PRIMARY KEY REFERENCES rowpost._backfill ON DELETE CASCADE,
    filter      text NOT NULL,  -- as the user wrote it
    condition   text NOT NULL,  -- as PostgreSQL prints it, once it is checked
    columns     text[] NOT NULL -- see _typed_columns
);

-- How many rows a backfill has read, including those that a filter left out.
CREATE TABLE rowpost._backfill_progress (
    backfill_id bigint PRIMARY KEY REFERENCES rowpost._backfill ON DELETE CASCADE,
    rows_read   bigint NOT NULL
);

-- The kind of sink that the last worker to start had for a queue. It picks the fix that problems shows.
CREATE TABLE rowpost._sink (
    queue_id integer PRIMARY KEY REFERENCES rowpost._queue ON DELETE CASCADE,
    is_copy  boolean NOT NULL
);
