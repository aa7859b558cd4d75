-- The upgrade to version 3 alters tables that the application's writes lock, and rewrites stored events. So it is a series of
-- steps, each in a short transaction of its own. This script defines them, and _upgrade_step takes the next one. Writes work
-- between any two steps. Workers start only after the last, which drops all that this script creates.

-- Workers of versions 1 and 2 exit when they see oldest_worker. Nothing else reads it.
ALTER TABLE rowpost._installation ADD COLUMN upgrade_step text; -- the next step, or NULL if no upgrade is under way
UPDATE rowpost._installation SET version = 3, oldest_worker = 3, upgrade_step = 'await_workers';

-- An event's context is the text of the setting rowpost.context, and counts toward its size.
ALTER TABLE rowpost._pending ADD COLUMN context text;

-- An old worker reads oldest_worker only every ten seconds, and never again after an error about a missing function or column.
-- So the upgrade waits for it to exit. Its polls and claims call these functions, which fail and record that it is still there.
CREATE SEQUENCE rowpost._old_worker_seen; -- in milliseconds since 1970
SELECT setval('rowpost._old_worker_seen', (extract(epoch FROM clock_timestamp()) * 1000)::bigint);
DO $$
DECLARE
    signature text;
BEGIN
    FOREACH signature IN ARRAY ARRAY[
        '_open_segments(queue_id integer) RETURNS text[]', '_unbuilt_queues(queue_ids integer[]) RETURNS integer[]',
        '_fingerprints(queue_id integer, captures integer[]) RETURNS TABLE (capture_id integer, fingerprint bigint)']
    LOOP
        EXECUTE format($ddl$
            CREATE OR REPLACE FUNCTION rowpost.%s LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $body$
            BEGIN
                PERFORM setval('rowpost._old_worker_seen', (extract(epoch FROM clock_timestamp()) * 1000)::bigint);
                RAISE object_not_in_prerequisite_state USING MESSAGE = 'schema rowpost is being upgraded, and no longer serves this release';
            END $body$
            $ddl$, signature);
    END LOOP;
END $$;

-- A queue that the old function created now would miss the steps before run_scripts.
CREATE OR REPLACE FUNCTION rowpost._create_storage(q rowpost._queue) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    RAISE object_not_in_prerequisite_state USING MESSAGE = 'the upgrade of schema rowpost is unfinished',
        HINT = 'Wait for it, or run rowpost migrate to finish it.';
END $$;

-- A crash of the server empties these two. It has then ended the transactions, and the conversion starts again.
CREATE UNLOGGED TABLE rowpost._old_transaction (id text PRIMARY KEY);
CREATE UNLOGGED TABLE rowpost._converted_file (filenode oid PRIMARY KEY, blocks_left bigint NOT NULL);

-- Writers queue behind a request for a lock, so all the waits together get half a second. That is also less than deadlock_timeout,
-- so if there is a deadlock, this transaction gives up before a writer is cancelled.
CREATE FUNCTION rowpost._lock_briefly(tables regclass[]) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp SET lock_timeout = '500ms' AS $$
DECLARE
    deadline constant timestamptz := clock_timestamp() + least('500 ms', current_setting('deadlock_timeout')::interval / 2);
    one regclass;
BEGIN
    FOREACH one IN ARRAY tables LOOP
        PERFORM set_config('lock_timeout', greatest(1, extract(epoch FROM deadline - clock_timestamp()) * 1000)::integer::text, true);
        EXECUTE format('LOCK TABLE ONLY %s', one);
    END LOOP;
END $$;

-- The first queue whose pending tables have, or lack, a column. It locks those tables. NULL if there is none.
CREATE FUNCTION rowpost._lock_next_queue(column_name text, has_column boolean) RETURNS integer
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    queue integer;
    parent regclass;
BEGIN
    SELECT id, t INTO queue, parent FROM _queue, to_regclass('_pending_' || id) t
    WHERE EXISTS (SELECT FROM pg_attribute WHERE attrelid = t AND attname = column_name) = has_column ORDER BY id LIMIT 1;
    IF FOUND THEN
        PERFORM _lock_briefly(parent || ARRAY(SELECT inhrelid::regclass FROM pg_inherits WHERE inhparent = parent));
    END IF;
    RETURN queue;
END $$;

-- Adds the new columns to one queue's pending tables. Returns false if all queues have them.
CREATE FUNCTION rowpost._extend_queue() RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    queue constant integer := _lock_next_queue('context', false);
    sealed regclass;
BEGIN
    IF queue IS NULL THEN
        RETURN false;
    END IF;
    EXECUTE format('ALTER TABLE _pending_%s ADD context text, ADD part bigint, ALTER captured_at SET DEFAULT clock_timestamp()', queue);
    -- The parent table gets new indexes later, which can take long. With no seal and a pointer to a segment, no writer uses it.
    FOR sealed IN SELECT tgrelid FROM pg_trigger JOIN pg_inherits ON inhrelid = tgrelid
        WHERE inhparent = ('_pending_' || queue)::regclass AND tgname = 'seal'
    LOOP
        EXECUTE format('DROP TRIGGER seal ON %s', sealed);
    END LOOP;
    PERFORM setval(pointer, 1) FROM to_regclass('_pointer_' || queue) pointer
    WHERE to_regclass(format('_pending_%s_%s', queue, pg_sequence_last_value(pointer))) IS NULL;
    RETURN true;
END $$;

-- The old functions go on working with these columns, and the new ones need them.
CREATE FUNCTION rowpost._add_columns() RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    PERFORM _lock_briefly('{_backfill,_queue,_capture,_suspicion}');
    ALTER TABLE _queue
        ADD COLUMN sink_is_copy boolean, -- the kind of sink that the last worker to start had
        ADD COLUMN sink_keeps_transactions boolean,
        ADD COLUMN sink_needs_key boolean,
        ADD COLUMN outage_fix text,      -- the statement that ends an outage, if the sink knows one
        ADD COLUMN repair text NOT NULL DEFAULT 'keep_extra' CHECK (repair IN ('exact', 'keep_extra', 'off'));
    ALTER TABLE _capture
        ADD COLUMN send_new_columns boolean NOT NULL DEFAULT false, -- with except_columns; otherwise only known_columns are sent
        ADD COLUMN unlisted_columns text[], -- with columns: those that it left out, following renames
        ALTER source DROP NOT NULL, -- NULL once another capture has taken over the table
        ADD COLUMN captured_by text, -- the role that called capture, capture_view or capture_schema; following acts for it
        ADD COLUMN followed boolean NOT NULL DEFAULT false, -- a worker captured it in a followed schema, and nobody chose its options
        ADD COLUMN intact boolean NOT NULL DEFAULT false, -- see _is_intact; as of the last refresh
        ADD COLUMN filter_sql text, -- see _filter_sql; it outlasts the trigger
        ADD COLUMN constraints text[], -- see _constraints_of; as of catalog_hash
        ADD COLUMN catalog_hash bigint; -- see _catalog_hashes; NULL for a view, and for a table that is still to be observed
    ALTER TABLE _backfill
        ADD COLUMN rows_read bigint NOT NULL DEFAULT 0, -- with those that a filter left out
        ADD COLUMN filter text,           -- as the user wrote it
        ADD COLUMN filter_condition text, -- as PostgreSQL prints it, once it is checked
        ADD COLUMN filter_columns text[]; -- see _typed_columns
    -- The application's TRUNCATE may write here, and a sequence would change its lastval(). So ids are random.
    ALTER TABLE _suspicion ALTER id DROP IDENTITY, ALTER id SET DEFAULT uuid_hash_extended(gen_random_uuid(), 0);
    CREATE INDEX ON _suspicion (capture_id);
    ALTER TABLE _suspicion ADD COLUMN scope text NOT NULL DEFAULT 'extra_rows'; -- see _suspect
END $$;

CREATE FUNCTION rowpost._open_transactions() RETURNS TABLE (id text, pid integer)
LANGUAGE sql SET search_path = pg_catalog, rowpost, pg_temp AS $$
    SELECT virtualxid, pid FROM pg_locks JOIN pg_stat_get_activity(NULL) USING (pid)
    WHERE locktype = 'virtualxid' AND mode = 'ExclusiveLock' AND pid <> pg_backend_pid()
        AND datid = (SELECT oid FROM pg_database WHERE datname = current_database()) AND usesysid IS NOT NULL -- not autovacuum
$$;

-- Converts the events in the next 2,000 blocks. Returns false if none are left. Version 2 kept a context in "was", under the empty name.
CREATE FUNCTION rowpost._convert_events() RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp SET enable_seqscan = off SET jit = off AS $$
DECLARE
    events record;
    first_block bigint;
BEGIN
    SELECT * INTO events FROM (
        SELECT r.oid::regclass AS name, relfilenode AS filenode,
            coalesce(blocks_left, pg_relation_size(r.oid) / current_setting('block_size')::integer) AS blocks_left
        FROM pg_class r LEFT JOIN _converted_file ON filenode = relfilenode
        WHERE relnamespace = 'rowpost'::regnamespace AND relkind = 'r' AND relname ~ '^_(pending|parked|history)(_[0-9]+)+$'
    ) tables WHERE blocks_left > 0 LIMIT 1;
    IF NOT FOUND THEN
        RETURN false;
    END IF;
    first_block := greatest(events.blocks_left - 2000, 0);
    EXECUTE format($sql$
        UPDATE ONLY %s SET context = was -> '', was = nullif(was - '{""}'::text[], '')
        WHERE ctid >= '(%s,0)' AND ctid < '(%s,0)' AND was ?& '{""}'
        $sql$, events.name, first_block, events.blocks_left);
    INSERT INTO _converted_file VALUES (events.filenode, first_block) ON CONFLICT (filenode) DO UPDATE SET blocks_left = first_block;
    RETURN true;
END $$;

CREATE FUNCTION rowpost._finish_upgrade() RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp SET client_min_messages = warning AS $$
BEGIN
    UPDATE _queue SET sink_is_copy = is_copy FROM _sink WHERE queue_id = id;
    UPDATE _backfill SET rows_read = coalesce((SELECT p.rows_read FROM _backfill_progress p WHERE backfill_id = id), rows_sent);
    UPDATE _backfill SET (filter, filter_condition, filter_columns) = (f.filter, f.condition, f.columns)
    FROM _backfill_filter f WHERE backfill_id = id;

    PERFORM _lock_briefly('{_sink,_backfill_filter,_backfill_progress,_backfill,_queue,_capture}');
    ALTER TABLE _capture DROP COLUMN narrowed;
    DROP TABLE _sink, _backfill_filter, _backfill_progress, _old_transaction, _converted_file;
    DROP SEQUENCE _old_worker_seen;
    DROP FUNCTION IF EXISTS _with_context;
    DROP FUNCTION _lock_briefly, _lock_next_queue, _extend_queue, _add_columns, _open_transactions,
        _convert_events, _finish_upgrade, _upgrade_step;
END $$;

-- Takes the next step, and returns NULL. If it must wait, it returns for what. With at_once, the caller takes all steps in one
-- transaction, so no wait could help.
CREATE FUNCTION rowpost._upgrade_step(at_once boolean) RETURNS text
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    step text := (SELECT upgrade_step FROM _installation);
    pids text;
    queue integer;
BEGIN
    CASE step
    WHEN 'await_workers' THEN
        -- After an error, an old worker tries again within two seconds.
        IF NOT at_once AND extract(epoch FROM clock_timestamp()) * 1000 < pg_sequence_last_value('_old_worker_seen') + 3000 THEN
            RETURN 'the workers of the old release to stop';
        END IF;
        step := 'add_columns';
    WHEN 'add_columns' THEN
        PERFORM _add_columns();
        step := 'add_queue_columns';
    WHEN 'add_queue_columns' THEN
        IF NOT _extend_queue() THEN
            step := 'run_scripts';
        END IF;
    WHEN 'run_scripts' THEN
        -- The caller has just run the other scripts, in this transaction. They replace the functions, and lock nothing that a write needs.
        step := 'list_transactions';
    WHEN 'list_transactions' THEN
        -- A transaction that began before the scripts committed may still run the old functions, from its session's cache.
        INSERT INTO _old_transaction SELECT id FROM _open_transactions() WHERE NOT at_once;
        step := 'await_transactions';
    WHEN 'await_transactions' THEN
        SELECT string_agg(pid::text, ', ' ORDER BY pid) INTO pids FROM _open_transactions() JOIN _old_transaction USING (id);
        IF pids IS NOT NULL THEN
            RETURN format('transactions that began before the upgrade to end (pid %s in pg_stat_activity)', pids);
        END IF;
        ALTER TABLE _pending DROP attempts, DROP last_error; -- Only an event that has been parked has these.
        step := 'drop_queue_columns';
    WHEN 'drop_queue_columns' THEN
        -- The lock also waits for prepared transactions, so after this step all events in the old format have committed.
        queue := _lock_next_queue('attempts', true);
        IF queue IS NULL THEN
            step := 'convert_events';
        ELSE
            EXECUTE format('ALTER TABLE _pending_%s DROP attempts, DROP last_error', queue);
        END IF;
    WHEN 'convert_events' THEN
        IF NOT _convert_events() THEN
            step := 'finish';
        END IF;
    WHEN 'finish' THEN
        PERFORM _finish_upgrade();
        step := NULL;
    END CASE;
    UPDATE _installation SET upgrade_step = step;
    RETURN NULL;
END $$;

-- A new installation, which has no views yet, has no writers either.
DO $$
BEGIN
    WHILE to_regclass('rowpost.events') IS NULL AND (SELECT upgrade_step FROM rowpost._installation) IS NOT NULL LOOP
        PERFORM rowpost._upgrade_step(at_once => true);
    END LOOP;
END $$;
