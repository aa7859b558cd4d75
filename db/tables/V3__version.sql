-- In an upgrade this script is part of the step run_scripts, whose transaction is long. So it must not lock a table against the
-- application's writes, or drop what the old triggers use. V2_1__upgrade_steps.sql has those changes.

-- Functions of earlier versions that were removed, or now have other parameters or results. A new installation has none of them.
DROP FUNCTION IF EXISTS rowpost._newer_feature, rowpost._open_segments, rowpost._unbuilt_queues, rowpost._fingerprints, rowpost._insert_sql;
DROP FUNCTION IF EXISTS rowpost.capture, rowpost._needs_capture, rowpost._register_capture, rowpost._enqueue_sql, rowpost._capture_call;
DROP FUNCTION IF EXISTS rowpost.capture_view, rowpost._register_view, rowpost._query_view, rowpost._view_parts, rowpost._claim_changes,
    rowpost._run_link, rowpost._links_to_install, rowpost._verify_view_join;
DROP FUNCTION IF EXISTS rowpost._verify_view_rows, rowpost._verify_view_look_up, rowpost._verify_view_find;
DROP FUNCTION IF EXISTS rowpost._problems_of_queue, rowpost._problems_of_events;

UPDATE rowpost._capture SET unlisted_columns = ARRAY(SELECT jsonb_object_keys(observed -> 'columns') EXCEPT SELECT unnest(known_columns))
WHERE columns IS NOT NULL;

ALTER TABLE rowpost._view
    ADD COLUMN time_zone text NOT NULL DEFAULT 'UTC', -- the view and its links run in it
    ADD COLUMN settings jsonb NOT NULL DEFAULT '{}';  -- and under these; see _session_settings

ALTER TABLE rowpost._replay
    ADD COLUMN cancelled boolean NOT NULL DEFAULT false; -- what is left only brings keys back to their newest events

-- R__fn_lastval.sql explains these. Every role may read the first, and no access level the second.
CREATE SEQUENCE rowpost._lastval MINVALUE -9223372036854775808 CYCLE;
CREATE SEQUENCE rowpost._no_lastval MINVALUE -9223372036854775808 MAXVALUE -9223372036854775807 CYCLE;
DO $$
BEGIN
    IF current_setting('server_version_num')::integer >= 150000 THEN
        EXECUTE 'ALTER SEQUENCE rowpost._lastval SET UNLOGGED; ALTER SEQUENCE rowpost._no_lastval SET UNLOGGED';
    END IF;
END $$;

-- The sequences on which capture has granted SELECT to the owner of schema rowpost. uninstall revokes it.
CREATE TABLE rowpost._lent_sequence (sequence regclass PRIMARY KEY);

-- A crash or a failover empties this table, as it does the application's unlogged ones. A worker then adds a row with a new id.
CREATE UNLOGGED TABLE rowpost._since_crash (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    id       uuid NOT NULL DEFAULT gen_random_uuid()
);
INSERT INTO rowpost._since_crash DEFAULT VALUES;

-- The Kafka producers that may have written for a queue, until they are fenced. R__fn_producers.sql has the rules.
CREATE TABLE rowpost._producer (
    id       uuid PRIMARY KEY,
    queue_id integer NOT NULL REFERENCES rowpost._queue ON DELETE CASCADE
);
CREATE INDEX ON rowpost._producer (queue_id);

-- Those that may still be used. A crash can undo a claim's lock on its row, so the table is unlogged, and a crash empties it.
CREATE UNLOGGED TABLE rowpost._active_producer (
    id            uuid PRIMARY KEY REFERENCES rowpost._producer ON DELETE CASCADE,
    registered_at timestamptz NOT NULL DEFAULT now()
);

DROP FUNCTION IF EXISTS rowpost._is_portable, rowpost._newest_events;
DO $$
DECLARE
    events regclass;
BEGIN
    FOR events IN SELECT oid FROM pg_class WHERE relnamespace = 'rowpost'::regnamespace AND relname ~ '^_(parked|history)(_[0-9]+)?$' LOOP
        EXECUTE format('ALTER TABLE %s ADD COLUMN context text', events);
    END LOOP;
END $$;

-- These are looked up once for each captured table.
CREATE INDEX ON rowpost._capture (source);
CREATE INDEX ON rowpost._capture (table_name, schema_name);
CREATE INDEX ON rowpost._backfill (capture_id, id);
CREATE INDEX ON rowpost._backfill (capture_id) WHERE state = 'running'; -- for each poll

-- The janitor runs no DDL but TRUNCATE: a seal is a row, and parts of _pending_N stand in for locked segments. A queue has a row here
-- only while claims can leave something out. R__fn_seal_segment.sql and R__fn_parts.sql have the rules.
CREATE TABLE rowpost._seal (
    queue_id          integer PRIMARY KEY REFERENCES rowpost._queue ON DELETE CASCADE,
    sealed_slots      smallint[] NOT NULL DEFAULT '{}',
    open_parts        bigint[] NOT NULL, -- all others are sealed
    last_part         bigint,            -- the highest that was opened
    bytes_before_part bigint             -- the size of _pending_N when the current part began
);
DROP FUNCTION IF EXISTS rowpost._divert_event, rowpost._create_segment, rowpost._dump_sessions;
ALTER TABLE rowpost._pending ALTER captured_at SET DEFAULT clock_timestamp();
DO $$
DECLARE
    s rowpost._segment;
    queue integer;
BEGIN
    -- Writers don't use the parent table now: see _extend_queue.
    FOR queue IN SELECT id FROM rowpost._queue LOOP
        EXECUTE format($ddl$
            ALTER TABLE ONLY rowpost._pending_%1$s DROP CONSTRAINT _pending_%1$s_pkey, ADD PRIMARY KEY (lane, id, captured_at),
                SET (autovacuum_enabled = off, toast_tuple_target = 8160);
            CREATE INDEX ON rowpost._pending_%1$s (part, abs(lane), id);
            ALTER TABLE rowpost._history_%1$s REPLICA IDENTITY FULL
            $ddl$, queue);
    END LOOP;
    -- Segments beyond the third go if no writer can be about to use them. The others stay, as ordinary segments.
    FOR s IN
        DELETE FROM rowpost._segment WHERE CASE WHEN kind = 'pending' AND slot > 3 AND turned_at < now() - interval '5 minutes'
            THEN slot <> pg_sequence_last_value(('rowpost._pointer_' || queue_id)::regclass)
                AND pg_relation_size(format('rowpost._pending_%s_%s', queue_id, slot)::regclass) = 0 END
        RETURNING *
    LOOP
        EXECUTE format('DROP TABLE rowpost._pending_%s_%s', s.queue_id, s.slot);
    END LOOP;
    FOR s IN SELECT * FROM rowpost._segment WHERE kind = 'history' LOOP
        EXECUTE format('ALTER TABLE rowpost._history_%s_%s REPLICA IDENTITY FULL', s.queue_id, s.slot);
    END LOOP;
END $$;

-- A view's changes and stale keys are in parts, which R__fn_open_view_parts.sql explains. Writers of _change don't wait for any of this.
CREATE TABLE rowpost._open_view_part (
    capture_id     integer NOT NULL REFERENCES rowpost._view ON DELETE CASCADE,
    part           bigint NOT NULL,
    ids_at_opening bigint NOT NULL, -- how many ids _event_id had given; it only decides when the next part opens
    PRIMARY KEY (capture_id, part)
);

-- _change itself has only what the triggers of version 2 wrote. On a logical subscriber, the triggers write here too, with ids of their
-- own, and captured_at keeps those rows apart.
CREATE TABLE rowpost._change_in_part (part bigint NOT NULL, PRIMARY KEY (part, link_id, id, captured_at)) INHERITS (rowpost._change)
WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 10000, vacuum_truncate = off);

DROP INDEX rowpost._stale_capture_id_is_bulk_id_idx;
ALTER TABLE rowpost._stale
    DROP COLUMN digest,
    ADD COLUMN part bigint NOT NULL DEFAULT 1,
    ADD COLUMN txid bigint NOT NULL DEFAULT txid_current(); -- of the transaction that wrote the batch; see _merge_stale
ALTER TABLE rowpost._stale ALTER part DROP DEFAULT;
CREATE INDEX ON rowpost._stale (part, capture_id, is_bulk, id);

DO $$
DECLARE
    capture integer;
BEGIN
    FOR capture IN SELECT capture_id FROM rowpost._view LOOP
        EXECUTE format('CREATE SEQUENCE rowpost._view_pointer_%s', capture);
        INSERT INTO rowpost._open_view_part VALUES (capture, 1, 0);
    END LOOP;
END $$;

ALTER TABLE rowpost._replay DROP COLUMN fed_at;

-- Versions 1 and 2 moved parked events back to the pending table. Now they stay, and come before all pending events of their keys.
DO $$
DECLARE
    queue integer;
BEGIN
    FOR queue IN SELECT id FROM rowpost._queue LOOP
        EXECUTE format($sql$
            WITH newest (hash, last_id) AS (
                SELECT key_hash, max(id) FROM (
                    SELECT key_hash, id FROM rowpost._parked_%1$s
                    UNION ALL
                    SELECT key_hash, id FROM rowpost._pending_%1$s WHERE backfill_id < 0 OR attempts IS NOT NULL
                ) once_parked GROUP BY key_hash
            ), moved AS (
                DELETE FROM rowpost._pending_%1$s USING newest WHERE key_hash = hash AND id <= last_id RETURNING *
            )
            INSERT INTO rowpost._parked_%1$s (%2$s, status, next_attempt_at, awaits_row) SELECT %2$s, 'released', now(), false FROM moved
            $sql$, queue, 'id, key_hash, txid, captured_at, capture_id, size, lane, op, key, image, was, backfill_id, attempts, last_error');
    END LOOP;
END $$;

-- A parked event has a status, which users see, and a reason. dev.rowpost.queue.State explains each.
DROP FUNCTION IF EXISTS rowpost._unpark, rowpost._unpark_answered, rowpost._promote_retries, rowpost._release_held, rowpost._release,
    rowpost._note_abandoned, rowpost._note_outage, rowpost._note_sink, rowpost._begin_joint_claim, rowpost._failure_cause, rowpost._is_reported_elsewhere;
DO $$
DECLARE
    suffix text;
BEGIN
    FOR suffix IN SELECT '' UNION ALL SELECT '_' || id FROM rowpost._queue LOOP
        EXECUTE format($sql$
            ALTER TABLE rowpost._history%1$s ADD COLUMN replayed boolean NOT NULL DEFAULT false;
            ALTER TABLE rowpost._parked%1$s
                ADD COLUMN reason text,
                ADD COLUMN replayed boolean NOT NULL DEFAULT false,
                ADD COLUMN route text,
                ADD COLUMN receipt text, -- this and the next are of a consumer's lease
                ADD COLUMN lease_ends_at timestamptz,
                ADD COLUMN cause text,  -- of the last failure. Like the two below, it has no row data.
                ADD COLUMN advice text,
                ADD COLUMN fix text;    -- a statement for the target
            $sql$, suffix);
        IF suffix <> '' THEN -- The templates have no key, so a publication would forbid an UPDATE.
            EXECUTE format($sql$
                UPDATE rowpost._history%1$s SET replayed = true, backfill_id = NULL WHERE backfill_id < 0;
                UPDATE rowpost._parked%1$s SET
                    reason = CASE
                        WHEN status IN ('covered', 'released') THEN status
                        WHEN status = 'waiting' THEN 'replay'
                        WHEN status = 'held' THEN 'behind_key'
                        WHEN status = 'failed' THEN CASE WHEN attempts > 1 THEN 'attempts_spent' ELSE 'rejected' END
                        WHEN last_error IS NULL THEN 'slow_request'
                        WHEN awaits_row THEN 'missing_row'
                        WHEN starts_with(last_error, 'its route is down: ') THEN 'route_down'
                        WHEN attempts IS NULL THEN 'undecided'
                        WHEN attempts = 0 THEN 'suspected'
                        ELSE 'error' END,
                    status = CASE
                        WHEN status IN ('covered', 'released', 'waiting') THEN 'pending'
                        WHEN status = 'retrying' AND last_error IS NULL THEN 'leased'
                        ELSE status END,
                    attempts = coalesce(attempts, 0), replayed = coalesce(backfill_id < 0, false), backfill_id = nullif(backfill_id, -1),
                    cause = CASE WHEN last_error IS NOT NULL THEN 'an error from before the upgrade' END,
                    fix = CASE WHEN awaits_row THEN substring(last_error, ' run there: (.*)') END;
                $sql$, suffix);
        END IF;
        EXECUTE format($sql$
            ALTER TABLE rowpost._parked%1$s
                DROP COLUMN awaits_row,
                ALTER reason SET NOT NULL,
                ALTER attempts SET NOT NULL,
                ALTER attempts SET DEFAULT 0,
                ADD CONSTRAINT state CHECK (CASE status
                    WHEN 'pending'  THEN reason IN ('released', 'covered', 'replay')
                    WHEN 'leased'   THEN reason IN ('slow_request', 'received', 'acknowledged')
                    WHEN 'retrying' THEN reason IN ('error', 'lease_ended', 'suspected', 'undecided', 'missing_row', 'route_down', 'sink_busy')
                    WHEN 'failed'   THEN reason IN ('rejected', 'attempts_spent', 'endpoint_disabled')
                    WHEN 'held'     THEN reason IN ('behind_key')
                    ELSE false END),
                -- A claim reads a parked event once its next_attempt_at has come.
                ADD CONSTRAINT due CHECK (CASE
                    WHEN reason IN ('route_down', 'sink_busy') AND route IS NOT NULL THEN true
                    ELSE (next_attempt_at IS NOT NULL) = (status = 'retrying' OR reason IN ('released', 'slow_request')) END);
            $sql$, suffix);
        CONTINUE WHEN suffix = '';
        EXECUTE format($sql$
            DROP INDEX rowpost._parked%1$s_next_attempt_at_idx, rowpost._parked%1$s_lane_key_hash_idx;
            CREATE INDEX ON rowpost._parked%1$s (lane, next_attempt_at, id);
            CREATE INDEX ON rowpost._parked%1$s (route, next_attempt_at, key_hash) WHERE reason IN ('route_down', 'sink_busy') AND route IS NOT NULL;
            CREATE INDEX ON rowpost._parked%1$s (reason) WHERE reason IN ('slow_request', 'sink_busy', 'suspected', 'undecided');
            CREATE INDEX ON rowpost._parked%1$s (key_hash) WHERE status = 'leased';
            CREATE INDEX ON rowpost._parked%1$s (key_hash) WHERE reason = 'behind_key';
            $sql$, suffix);
    END LOOP;
END $$;

-- The outbox. The functions in db/functions/outbox explain these.
DROP FUNCTION IF EXISTS rowpost._begin_grant, rowpost._emitter, rowpost._privileges, rowpost._replay_step, rowpost._try_lock_lanes;
CREATE TABLE rowpost._scheduled (LIKE rowpost._pending INCLUDING DEFAULTS, deliver_at timestamptz NOT NULL); -- a template, like _pending
ALTER TABLE rowpost._scheduled DROP IF EXISTS attempts, DROP IF EXISTS last_error;
DO $$
DECLARE
    queue integer;
BEGIN
    FOR queue IN SELECT id FROM rowpost._queue LOOP
        EXECUTE format($ddl$
            CREATE TABLE rowpost._scheduled_%1$s (LIKE rowpost._scheduled INCLUDING DEFAULTS, PRIMARY KEY (id))
                WITH (autovacuum_vacuum_scale_factor = 0.02, vacuum_truncate = off);
            CREATE INDEX ON rowpost._scheduled_%1$s (lane, deliver_at, id);
            CREATE INDEX ON rowpost._scheduled_%1$s (key_hash, deliver_at, id);
            CREATE SEQUENCE rowpost._received_%1$s;
            CREATE SEQUENCE rowpost._tidied_%1$s;
            $ddl$, queue);
    END LOOP;
END $$;

CREATE TABLE rowpost._subscription (
    id       bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    queue_id integer NOT NULL REFERENCES rowpost._queue ON DELETE CASCADE,
    type     text NOT NULL -- it may end in *
);

CREATE TYPE rowpost._next_event AS (id bigint, lane smallint, key_hash bigint, size integer, stored_in regclass, place tid,
    goes_alone boolean, is_free boolean);

-- What receive returns: the columns of rowpost.events, and the receipt.
CREATE TYPE rowpost._received AS (id bigint, queue text, status text, op text, source text, key jsonb, before jsonb, after jsonb, txid bigint,
    captured_at timestamptz, attempts integer, last_error text, next_attempt_at timestamptz, processed_at timestamptz, context jsonb,
    replayed boolean, reason text, route text, cause text, receipt text);

-- Routes and customers' endpoints. db/functions/endpoint has the rules.
DROP FUNCTION IF EXISTS rowpost.replay, rowpost._count_replay, rowpost._replay_sql;
CREATE DOMAIN rowpost._queue_name AS text; -- see R__fn_requeue.sql
ALTER TABLE rowpost._history ADD COLUMN route text;
DO $$
DECLARE
    queue integer;
BEGIN
    FOR queue IN SELECT id FROM rowpost._queue LOOP
        EXECUTE format($ddl$
            ALTER TABLE rowpost._history_%1$s ADD COLUMN route text;
            CREATE INDEX ON rowpost._history_%1$s (route) WHERE route IS NOT NULL;
            CREATE INDEX ON rowpost._parked_%1$s (route, status, next_attempt_at) WHERE route IS NOT NULL
            $ddl$, queue);
    END LOOP;
END $$;

-- The error of a CHECK would print the row with its secrets, so set_endpoint does the checks.
CREATE TABLE rowpost._endpoint (
    id              uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    queue_id        integer NOT NULL REFERENCES rowpost._queue ON DELETE CASCADE,
    route           text NOT NULL,
    revision        uuid NOT NULL DEFAULT gen_random_uuid(), -- new after each change that may end the endpoint's failures
    url             text NOT NULL,
    secret          text NOT NULL,
    previous_secret text,
    previous_until  timestamptz,
    types           text[],
    headers         jsonb NOT NULL,
    disabled        boolean NOT NULL DEFAULT false,
    UNIQUE (queue_id, route)
);

-- Workers write here, so that they don't wait for an application that is changing the endpoint.
CREATE TABLE rowpost._endpoint_health (
    endpoint_id     uuid PRIMARY KEY REFERENCES rowpost._endpoint ON DELETE CASCADE,
    revision        uuid NOT NULL, -- that the next three are about
    failing_since   timestamptz,   -- the first failure since the last success
    last_failure_at timestamptz,
    last_error      text,
    last_success_at timestamptz
) WITH (fillfactor = 70);

-- R__fn_remember.sql explains these.
DROP FUNCTION IF EXISTS rowpost._store_view;
ALTER TABLE rowpost._view ADD COLUMN remember text[] NOT NULL DEFAULT '{}';
CREATE TABLE rowpost._remembered (
    capture_id integer NOT NULL REFERENCES rowpost._view ON DELETE CASCADE,
    digest     bytea NOT NULL,
    image      rowpost._image NOT NULL,
    PRIMARY KEY (capture_id, digest)
);

-- Repairs. R__fn_start_repairs.sql explains these tables.
DROP FUNCTION IF EXISTS rowpost.create_queue, rowpost.alter_queue, rowpost._suspect, rowpost._repair_send, rowpost._repair_delete,
    rowpost._capture_to_repair, rowpost._repair_view, rowpost._verify_clear, rowpost._load_rows;

CREATE TABLE rowpost._repair (
    id             bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    queue_id       integer NOT NULL, -- the capture's, for the index below
    capture_id     integer NOT NULL REFERENCES rowpost._capture ON DELETE CASCADE,
    kind           text NOT NULL CHECK (kind IN ('repair', 'check', 'recheck', 'refresh')),
    cause          text NOT NULL,
    suspicions     bigint[] NOT NULL DEFAULT '{}', -- those that it clears when it is done
    scope          text NOT NULL CHECK (scope IN ('schema', 'rows', 'extra_rows')), -- see _suspect
    state          text NOT NULL DEFAULT 'running' CHECK (state IN ('running', 'waiting', 'done', 'cancelled')),
    phase          text NOT NULL CHECK (phase IN ('alter', 'await_earlier', 'find_extra', 'compare', 'resend', 'delete', 'await_own')),
    paced          boolean NOT NULL DEFAULT false, -- whether its next step waits for _check_pace
    step           bigint NOT NULL DEFAULT 0, -- how many steps are saved, so that none is saved twice
    next_step_at   timestamptz NOT NULL DEFAULT clock_timestamp(),
    position       text[],   -- how far find_extra or compare has read
    range_rows     integer NOT NULL DEFAULT 1000, -- the size of compare's next range
    most_differed  boolean NOT NULL DEFAULT false, -- in its last range; the next is then written with no comparison
    awaited_id     bigint,   -- in the await phases: the last event id that had been drawn when the phase began
    writers        bigint[], -- the transactions that were writing to the table when find_extra ended
    by_text        boolean NOT NULL DEFAULT false, -- see R__fn_verify_keys.sql
    rows_estimated bigint,
    rows_read      bigint NOT NULL DEFAULT 0, -- in this phase
    rows_in_copy   bigint,                    -- without those that it keeps in any case; NULL before find_extra has ended
    rows_extra     bigint NOT NULL DEFAULT 0, -- found only in the copy, and not deleted
    rows_withheld  bigint NOT NULL DEFAULT 0, -- those of them that wait for an operator
    rows_allowed   bigint NOT NULL DEFAULT 0, -- how many an operator has let it delete
    rows_different bigint NOT NULL DEFAULT 0, -- or missing
    rows_repaired  bigint NOT NULL DEFAULT 0,
    failures       integer NOT NULL DEFAULT 0, -- of the next step
    last_error     text,
    started_at     timestamptz NOT NULL DEFAULT clock_timestamp(),
    finished_at    timestamptz
);
CREATE INDEX ON rowpost._repair (capture_id, id);
CREATE UNIQUE INDEX ON rowpost._repair (capture_id) WHERE state IN ('running', 'waiting');
CREATE INDEX ON rowpost._repair (queue_id, paced, next_step_at) WHERE state IN ('running', 'waiting');

-- Keys that a repair has yet to queue.
CREATE TABLE rowpost._repair_key (
    repair_id bigint NOT NULL REFERENCES rowpost._repair ON DELETE CASCADE,
    op        "char" NOT NULL CHECK (op IN ('r', 'd')),
    digest    uuid NOT NULL, -- of the key, which may be too long for an index
    key       jsonb NOT NULL,
    event_id  bigint CHECK ((event_id IS NOT NULL) = (op = 'd')), -- see R__fn_queue_repairs.sql
    PRIMARY KEY (repair_id, op, digest)
);

-- Keys that a check found only in the copy, with no known cause. No repair deletes their rows unasked.
CREATE TABLE rowpost._unexplained_key (
    capture_id integer NOT NULL REFERENCES rowpost._capture ON DELETE CASCADE,
    digest     uuid NOT NULL,
    PRIMARY KEY (capture_id, digest)
);

-- What is known of a capture's copy. It isn't in _capture, where each update makes workers read the catalog again.
CREATE TABLE rowpost._copy_state (
    capture_id     integer PRIMARY KEY REFERENCES rowpost._capture ON DELETE CASCADE,
    shape_id       integer NOT NULL, -- the _shape whose columns the copy's rows have
    checked_at     timestamptz NOT NULL DEFAULT clock_timestamp(), -- the next check counts from here
    needs_recheck  boolean NOT NULL DEFAULT false, -- rows were repaired, and no check has confirmed that
    verified_at    timestamptz,
    history        text, -- see _note_history; NULL until a worker has looked
    unlisted_extra boolean NOT NULL DEFAULT false, -- it may have extra rows that belong in _unexplained_key, and aren't there yet
    rows_before    bigint, -- while deletes wait for an operator: its rows before the repair added any
    rows_extra     bigint NOT NULL DEFAULT 0, -- this and the next are what problems reports
    rows_different bigint NOT NULL DEFAULT 0
);
INSERT INTO rowpost._copy_state (capture_id, shape_id) SELECT capture_id, max(id) FROM rowpost._shape GROUP BY capture_id;

-- The checks of all queues and workers together get a fixed share of the server's time.
CREATE TABLE rowpost._check_pace (
    only_row     boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    next_step_at timestamptz NOT NULL DEFAULT clock_timestamp()
);
INSERT INTO rowpost._check_pace DEFAULT VALUES;

-- Following. R__fn_follow_step.sql explains it.
DROP FUNCTION IF EXISTS rowpost._drift, rowpost._column_drift, rowpost.capture_schema, rowpost._register_schema, rowpost._uncaptured,
    rowpost._capture_schema_fix, rowpost._check_may_capture, rowpost._with_first_name, rowpost._current_filter;

UPDATE rowpost._capture SET captured_by = (SELECT pg_get_userbyid(relowner) FROM pg_class WHERE oid = source);

ALTER TABLE rowpost._captured_schema
    ADD COLUMN is_prefix boolean NOT NULL DEFAULT false, -- schema_name ends in a *, which stands for any text
    ADD COLUMN follow boolean NOT NULL DEFAULT false,
    ADD COLUMN captured_by text; -- as in _capture

-- A table that following doesn't capture, or a name under which it captures none.
CREATE TABLE rowpost._left_out (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    queue_id    integer NOT NULL REFERENCES rowpost._queue ON DELETE CASCADE,
    reason      text NOT NULL CHECK (reason IN ('excepted', 'uncaptured', 'replaced', 'detached', 'admitted')),
    relation    regclass,
    schema_name text,
    table_name  text CHECK ((table_name IS NULL) = (relation IS NOT NULL)),
    UNIQUE (queue_id, relation, reason),
    UNIQUE (queue_id, schema_name, table_name, reason)
);

-- A task whose last attempt failed.
CREATE TABLE rowpost._follow_failure (
    id              bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    queue_id        integer NOT NULL REFERENCES rowpost._queue ON DELETE CASCADE,
    action          text NOT NULL,
    capture_id      integer,
    relation        oid,
    attempts        integer NOT NULL,
    next_attempt_at timestamptz NOT NULL,
    was_busy        boolean NOT NULL, -- it only failed to get a lock in time
    catalog_stamp   text,             -- after any other error. A change of the catalog may have mended that.
    last_error      text NOT NULL
);
CREATE INDEX ON rowpost._follow_failure (queue_id, relation);

-- A write to a partition that no worker had seen. The application writes here, so there is no constraint. See R__fn_new_partitions.sql.
CREATE TABLE rowpost._new_partition (
    capture_id integer NOT NULL,
    partition  oid NOT NULL,
    name       text NOT NULL,
    is_creator boolean NOT NULL, -- the transaction that wrote had created the partition
    row_place  tid,              -- the ctid, xmin and cmin of the row that it wrote
    row_xmin   text,
    row_cmin   text
);
ALTER TABLE rowpost._new_partition REPLICA IDENTITY FULL;

-- The id that the sink last gave a capture's copy. See R__fn_note_copy_ids.sql.
CREATE TABLE rowpost._copy_id (
    capture_id integer PRIMARY KEY REFERENCES rowpost._capture ON DELETE CASCADE,
    id         text NOT NULL
);

-- The constraints, enum values and other parts that a captured table has ever been seen to have. See R__fn_source_history.sql.
CREATE TABLE rowpost._seen_definition (
    capture_id integer NOT NULL REFERENCES rowpost._capture ON DELETE CASCADE,
    kind       text NOT NULL CHECK (kind IN ('constraint', 'key', 'not_null', 'generated', 'partitioned', 'partition', 'view', 'label', 'attribute')),
    subject    text NOT NULL,
    id         uuid NOT NULL,
    name       text NOT NULL,
    PRIMARY KEY (capture_id, kind, subject, id, name)
);

-- A table that following has added, or that was renamed, until the sink has found its place in the target free. See R__fn_new_copies.sql.
CREATE TABLE rowpost._new_copy (
    capture_id integer PRIMARY KEY REFERENCES rowpost._capture ON DELETE CASCADE,
    is_renamed boolean NOT NULL DEFAULT false,
    is_held    boolean NOT NULL DEFAULT false -- the target's table had rows, so events and the backfill wait for accept_copy
);

-- What the next claims of a sink that keeps transactions take. R__fn_cuts.sql has the rules.
CREATE TABLE rowpost._cut (
    queue_id  integer NOT NULL REFERENCES rowpost._queue ON DELETE CASCADE,
    last_id   bigint NOT NULL, -- it has the transactions whose last event has at most this id
    is_open   boolean NOT NULL,
    events    bigint,          -- how many it has besides those of the cuts before it
    next_txid bigint,          -- this transaction and those above it came after the plan
    left_out  bigint[],        -- the transactions that were running then, or that have events on both sides of last_id
    txid      bigint NOT NULL DEFAULT txid_current(), -- of its writer, which after a restore isn't the row's xmin
    PRIMARY KEY (queue_id, last_id),
    CHECK (num_nulls(events, next_txid, left_out) = CASE WHEN is_open THEN 3 ELSE 0 END)
);
-- A worker that crashed before the upgrade may have written any pending event to its copy.
INSERT INTO rowpost._cut (queue_id, last_id, is_open) SELECT id, (SELECT last_value FROM rowpost._event_id), true FROM rowpost._queue;
