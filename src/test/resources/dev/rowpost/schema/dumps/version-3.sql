--
-- PostgreSQL database dump
--


-- Dumped from database version 14.23
-- Dumped by pg_dump version 14.23

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

--
-- Name: expected; Type: SCHEMA; Schema: -; Owner: -
--

CREATE SCHEMA expected;


--
-- Name: rowpost; Type: SCHEMA; Schema: -; Owner: -
--

CREATE SCHEMA rowpost;


--
-- Name: shop; Type: SCHEMA; Schema: -; Owner: -
--

CREATE SCHEMA shop;


--
-- Name: hstore; Type: EXTENSION; Schema: -; Owner: -
--

CREATE EXTENSION IF NOT EXISTS hstore WITH SCHEMA public;


--
-- Name: EXTENSION hstore; Type: COMMENT; Schema: -; Owner: -
--

COMMENT ON EXTENSION hstore IS 'data type for storing sets of (key, value) pairs';


--
-- Name: _image; Type: DOMAIN; Schema: rowpost; Owner: -
--

CREATE DOMAIN rowpost._image AS public.hstore;


--
-- Name: _add_backfill_filter(bigint, regclass, text, regclass); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._add_backfill_filter(backfill_id bigint, source regclass, filter text, checked_table regclass) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET "DateStyle" TO 'ISO, MDY'
    SET "IntervalStyle" TO 'postgres'
    SET extra_float_digits TO '3'
    SET lc_monetary TO 'C'
    SET standard_conforming_strings TO 'on'
    SET quote_all_identifiers TO 'off'
    AS $$
DECLARE
    condition text;
    flaw text;
BEGIN
    IF EXISTS (SELECT FROM pg_class WHERE oid = source AND relkind = 'v') THEN
        RAISE feature_not_supported USING MESSAGE = format('%s is a view, and only a table''s backfill takes a filter', source),
            HINT = 'Name a table, or backfill the whole view.';
    END IF;
    -- A filter can tell the caller what any column holds, even one that the capture leaves out.
    IF NOT has_table_privilege(_caller(), source, 'SELECT') OR EXISTS (
            SELECT FROM pg_class r, pg_roles who WHERE r.oid = source AND who.rolname = _caller() AND r.relrowsecurity
                AND NOT (who.rolsuper OR who.rolbypassrls OR pg_has_role(who.oid, r.relowner, 'USAGE'))) THEN
        RAISE insufficient_privilege USING MESSAGE = format('a backfill with a filter needs SELECT on all rows of %s', source);
    END IF;
    SELECT pg_get_expr(conbin, conrelid), _filter_flaw(conbin::text) INTO condition, flaw
    FROM pg_constraint WHERE conrelid = checked_table AND contype = 'c' AND _typed_columns(checked_table) = _typed_columns(source);
    IF condition IS NULL OR flaw IS NOT NULL THEN
        RAISE invalid_parameter_value USING MESSAGE = format('the filter of %s uses %s', source, coalesce(flaw, 'other columns')),
            HINT = 'A filter may use the row''s columns, constants, and immutable functions that are built in or an extension''s.';
    END IF;
    UPDATE _backfill SET filter = _add_backfill_filter.filter, filter_condition = condition, filter_columns = _typed_columns(source)
    WHERE id = backfill_id;
END $$;


SET default_tablespace = '';

SET default_table_access_method = heap;

--
-- Name: _capture; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._capture (
    id integer NOT NULL,
    queue_id integer NOT NULL,
    source regclass NOT NULL,
    schema_name text NOT NULL,
    table_name text NOT NULL,
    active boolean NOT NULL,
    columns text[],
    except_columns text[],
    filter text,
    key text[],
    always boolean NOT NULL,
    known_columns text[] NOT NULL,
    key_names text[] NOT NULL,
    key_kinds text[] NOT NULL,
    key_lost boolean DEFAULT false NOT NULL,
    granted text[] DEFAULT '{}'::text[] NOT NULL,
    observed jsonb,
    send_new_columns boolean DEFAULT false NOT NULL,
    unlisted_columns text[],
    catalog_hash bigint
);


--
-- Name: _add_stale(rowpost._capture, text[], "char", boolean, bigint, timestamp with time zone); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._add_stale(c rowpost._capture, keys text[], op "char", bulk boolean, backfill bigint, since timestamp with time zone) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET array_nulls TO 'on'
    SET jit TO 'off'
    AS $$
DECLARE
    current_part constant bigint := _lock_view_part(_view_pointer(c.id));
BEGIN
    INSERT INTO _stale (lane, keys, size, part, capture_id, op, is_bulk, backfill_id, captured_at)
    SELECT hashtext(CASE WHEN 'exact' = ALL (c.key_kinds) THEN k
            ELSE _hash(c, _image_of(c.key_names, _key_texts(k, cardinality(c.key_names))))::text END) & 15,
        array_agg(k), count(*), current_part, c.id, op, bulk, backfill, since
    FROM unnest(keys) k GROUP BY 1;
END $$;


--
-- Name: _backfill; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._backfill (
    id bigint NOT NULL,
    capture_id integer NOT NULL,
    state text DEFAULT 'running'::text NOT NULL,
    "position" text[],
    walked boolean DEFAULT false NOT NULL,
    rows_sent bigint DEFAULT 0 NOT NULL,
    rows_estimated bigint,
    last_error text,
    started_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    rows_read bigint DEFAULT 0 NOT NULL,
    filter text,
    filter_condition text,
    filter_columns text[],
    CONSTRAINT _backfill_state_check CHECK ((state = ANY (ARRAY['running'::text, 'done'::text, 'failed'::text, 'cancelled'::text])))
);


--
-- Name: _advance_backfill(rowpost._backfill, rowpost._capture, text[], bigint); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._advance_backfill(b rowpost._backfill, c rowpost._capture, last_key text[], sent bigint) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET enable_seqscan TO 'off'
    AS $$
DECLARE
    in_chunk bigint := sent;
BEGIN
    IF c.filter IS NOT NULL OR b.filter IS NOT NULL THEN
        EXECUTE format('SELECT count(*) FROM %s WHERE %s', _table_sql(c.source), _range_sql(c, b.position, last_key)) INTO in_chunk;
    END IF;
    UPDATE _backfill SET position = last_key, walked = last_key IS NULL, rows_sent = rows_sent + sent, rows_read = rows_read + in_chunk
    WHERE id = b.id;
END $$;


--
-- Name: _advance_routes(integer, bytea[], bytea[], bigint[]); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._advance_routes(queue_id integer, took bytea[], parked bytea[], delays_ms bigint[]) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    AS $_$
DECLARE
    one record;
BEGIN
    FOR one IN
        SELECT _from_utf8(route) AS route, sum(taken) AS taken, max(delay_ms) * interval '1 ms' AS delay
        FROM (SELECT unnest(took), 1, 0 UNION ALL SELECT unnest(parked), 0, unnest(delays_ms)) marked (route, taken, delay_ms) GROUP BY marked.route
    LOOP
        IF one.taken = 0 THEN
            PERFORM _schedule_probe(queue_id, one.route, greatest(one.delay, '1 s'));
        ELSE
            EXECUTE format($sql$
                UPDATE _parked_%1$s SET next_attempt_at = statement_timestamp() + $3 WHERE id = ANY (ARRAY(
                    SELECT id FROM _parked_%1$s WHERE _waits_for_route(reason, route) AND route = $1 AND next_attempt_at IS NULL
                    ORDER BY next_attempt_at, key_hash LIMIT $2 FOR UPDATE SKIP LOCKED))
                $sql$, queue_id) USING one.route, greatest(100, 2 * one.taken), one.delay;
        END IF;
    END LOOP;
END $_$;


--
-- Name: _advice(text, text, text); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._advice(obstacle text, hint text, call text) RETURNS text
    LANGUAGE sql IMMUTABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
    SELECT concat_ws(' ', format('Mend this first: %s.', obstacle), nullif(hint, ''), 'Then run ' || rtrim(call, ';'))
$$;


--
-- Name: _apply_event_changes(); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._apply_event_changes() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $_$
DECLARE
    change record;
    still_held bigint;
BEGIN
    FOR change IN
        SELECT q.id AS queue_id, q.name AS queue, part[2] AS wanted, array_agg(part[3]::bigint) AS ids
        FROM generate_series(0, 63) n, string_to_table(current_setting('rowpost.changed_events_' || n, true), ',') entry,
            string_to_array(entry, ' ') part JOIN _queue q ON q.id::text = part[1]
        GROUP BY 1, 2, 3 ORDER BY 1, 3 -- Discards go first, while their events are still parked.
    LOOP
        IF change.wanted = 'discarded' THEN
            PERFORM discard(change.queue, change.ids);
            CONTINUE;
        END IF;
        PERFORM requeue(change.queue, change.ids);
        EXECUTE format($sql$
            SELECT min(id) FROM (
                SELECT id, status, bool_or(status IN ('failed', 'retrying', 'leased')) OVER (PARTITION BY key_hash ORDER BY id) AS blocked
                FROM _parked_%1$s WHERE key_hash = ANY (ARRAY(SELECT DISTINCT key_hash FROM _parked_%1$s WHERE id = ANY ($1)))
            ) parked WHERE id = ANY ($1) AND status = 'held' AND blocked
            $sql$, change.queue_id) INTO still_held USING change.ids;
        IF still_held IS NOT NULL THEN
            RAISE feature_not_supported USING MESSAGE = format('event %s is held behind another event of its key', still_held),
                HINT = 'Requeue or discard the earlier event, which releases this one.';
        END IF;
    END LOOP;
    PERFORM set_config('rowpost.locked_lanes', '', true), set_config('rowpost.changed_events_' || n, '', true) FROM generate_series(0, 63) n;
    RETURN NULL;
END $_$;


--
-- Name: _apply_grants(text); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._apply_grants(former_role text DEFAULT NULL::text) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET quote_all_identifiers TO 'off'
    SET jit TO 'off'
    AS $_$
DECLARE
    command text;
BEGIN
    FOR command IN
        WITH objects (object, acl) AS (
            SELECT 'SCHEMA rowpost', nspacl FROM pg_namespace WHERE nspname = 'rowpost'
            UNION ALL
            SELECT CASE relkind WHEN 'S' THEN 'SEQUENCE' ELSE 'TABLE' END || ' rowpost.' || quote_ident(relname), relacl
            FROM pg_class WHERE relnamespace = 'rowpost'::regnamespace
            UNION ALL
            SELECT 'FUNCTION ' || oid::regprocedure, coalesce(proacl, acldefault('f', proowner))
            FROM pg_proc WHERE pronamespace = 'rowpost'::regnamespace AND proowner = _owner()
                AND proname !~ '^_capture_[0-9]+$' -- see _generate_capture
                AND NOT EXISTS (
                    SELECT FROM pg_depend WHERE classid = 'pg_proc'::regclass AND objid = pg_proc.oid AND deptype = 'e')
        ), actual AS (
            SELECT o.object, a.privilege_type AS privilege, coalesce(quote_ident(r.rolname), 'PUBLIC') AS role
            FROM objects o CROSS JOIN aclexplode(o.acl) a LEFT JOIN pg_roles r ON r.oid = a.grantee
            WHERE a.grantee <> _owner()
                AND (a.grantee = 0 OR r.rolname = former_role OR r.rolname IN (SELECT role FROM _grant))
        ), wanted AS (
            SELECT DISTINCT p.object, p.privilege, quote_ident(g.role) AS role
            FROM _grant g JOIN pg_roles r ON r.rolname = g.role AND r.oid <> _owner()
            JOIN _privileges() p ON p.access = g.access AND coalesce(p.queue_id = g.queue_id, true)
            UNION ALL
            SELECT 'SEQUENCE rowpost._lastval', 'SELECT', 'PUBLIC'
        )
        SELECT format(CASE WHEN wanted.role IS NULL THEN 'REVOKE %s ON %s FROM %s' ELSE 'GRANT %s ON %s TO %s' END,
            privilege, object, role)
        FROM actual FULL JOIN wanted USING (object, privilege, role)
        WHERE actual.role IS NULL OR wanted.role IS NULL
    LOOP
        EXECUTE command;
    END LOOP;
END $_$;


--
-- Name: _are_related(regclass, text, regclass, text); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._are_related(a regclass, a_column text, b regclass, b_column text) RETURNS boolean
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET jit TO 'off'
    AS $$
BEGIN
    RETURN (
        WITH RECURSIVE reached (side, relation, attnum) AS (
            SELECT side, attrelid, attnum FROM (VALUES (1, a, a_column), (2, b, b_column)) sides (side, whole, name), _members(whole) m
            JOIN pg_attribute ON attrelid = m WHERE attname = name
            UNION
            SELECT side, confrelid, confkey[array_position(conkey, attnum)]
            FROM reached JOIN pg_constraint ON conrelid = relation AND contype = 'f' AND attnum = ANY (conkey)
        )
        SELECT EXISTS (SELECT FROM reached GROUP BY relation, attnum HAVING count(*) = 2));
END $$;


--
-- Name: _are_valid_settings(jsonb); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._are_valid_settings(settings jsonb) RETURNS boolean
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
    PERFORM _change_settings(_change_settings(settings));
    RETURN true;
EXCEPTION WHEN undefined_object THEN
    RETURN false;
END $$;


--
-- Name: _backfill_at(bigint, text[]); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._backfill_at(backfill bigint, after text[]) RETURNS SETOF rowpost._backfill
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
    PERFORM _capture_to_load(capture_id) FROM _backfill WHERE id = backfill;
    RETURN QUERY SELECT * FROM _backfill b WHERE id = backfill AND state = 'running' AND NOT walked AND b.position IS NOT DISTINCT FROM after;
END $$;


--
-- Name: _backfill_chunk(rowpost._backfill, rowpost._capture, integer); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._backfill_chunk(b rowpost._backfill, c rowpost._capture, chunk integer) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET max_parallel_workers_per_gather TO '0'
    AS $$
DECLARE
    last_key constant text[] := _chunk_end(b, c, chunk);
    sent constant bigint := _backfill_range(b, c, _range_sql(c, b.position, last_key));
BEGIN
    PERFORM _advance_backfill(b, c, last_key, sent);
END $$;


--
-- Name: _backfill_failures(integer); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._backfill_failures(queue_id integer) RETURNS TABLE(backfill_id bigint, failed bigint)
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $_$
BEGIN
    IF _may(queue_id, '{monitor,operator,worker,admin}') THEN
        RETURN QUERY EXECUTE format($sql$
            SELECT backfill_id, count(*) FROM (
                SELECT backfill_id FROM _parked_%s WHERE status = 'failed'
                UNION ALL
                SELECT backfill_id FROM _view_failure WHERE capture_id IN (SELECT _views_of(%1$s))
            ) failures WHERE backfill_id IS NOT NULL GROUP BY 1
            $sql$, queue_id);
    END IF;
END $_$;


--
-- Name: _backfill_filter_sql(rowpost._backfill, rowpost._capture); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._backfill_filter_sql(b rowpost._backfill, c rowpost._capture) RETURNS text
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
    IF NOT b.filter_columns <@ _typed_columns(c.source) THEN
        RAISE object_not_in_prerequisite_state USING MESSAGE = 'a column was renamed, dropped or retyped after the filter was checked';
    END IF;
    RETURN concat(_filter_sql(c), ' AND (' || b.filter_condition || ')');
END $$;


--
-- Name: _queue; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._queue (
    id integer NOT NULL,
    name text NOT NULL,
    uid uuid DEFAULT gen_random_uuid() NOT NULL,
    lanes integer NOT NULL,
    keep_processed interval NOT NULL,
    paused boolean DEFAULT false NOT NULL,
    history_slot smallint DEFAULT 1 NOT NULL,
    outage text,
    outage_since timestamp with time zone,
    sink_is_copy boolean,
    outage_fix text
);


--
-- Name: _backfill_fix(rowpost._queue, rowpost._capture, bigint); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._backfill_fix(q rowpost._queue, c rowpost._capture, backfill bigint) RETURNS text
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    f constant _backfill := (SELECT s FROM _backfill s WHERE id = backfill AND NOT _is_view(c));
    call constant text := format('SELECT rowpost.backfill(%L, %L%s);', q.name, c.source, ', filter => ' || quote_literal(f.filter));
BEGIN
    -- Each of these is a name, in quotes if it needs them, and a type.
    IF EXISTS (SELECT FROM unnest(_without(f.filter_columns, _typed_columns(c.source))) gone WHERE _mentions(f.filter, substring(gone, '^(?:"[^"]*")+|^[^ ]+'))) THEN
        RETURN _advice('the filter names a column that has changed', 'Correct it.', call);
    END IF;
    RETURN call;
END $$;


--
-- Name: _backfill_range(rowpost._backfill, rowpost._capture, text); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._backfill_range(b rowpost._backfill, c rowpost._capture, range text) RETURNS bigint
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $_$
DECLARE
    rows constant text := format('FROM %s WHERE %s AND %s', _table_sql(c.source), range, _backfill_filter_sql(b, c));
    version constant text := 'concat(new.tableoid, new.ctid, new.xmin)';
    ids jsonb; -- by the version of the row
    sent bigint;
BEGIN
    -- Each of the three statements has a new snapshot. A writer that drew its id before the first has ended is either still running
    -- in the second, or has committed by the third, which then sees another version.
    EXECUTE format($sql$SELECT coalesce(jsonb_object_agg(%s, nextval('rowpost._event_id')), '{}') %s$sql$, version, rows) INTO ids;
    EXECUTE format($sql$SELECT $1 - ARRAY(SELECT %s %s AND CASE WHEN new.xmax <> '0' THEN _may_be_changing(new.xmax, new.tableoid) END)$sql$,
        version, rows) INTO ids USING ids;
    EXECUTE format($sql$
        WITH queued AS (
            %s RETURNING key
        ), skipped AS (
            INSERT INTO _backfill_skip (backfill_id, key)
            SELECT $1, texts FROM (
                SELECT %s %s EXCEPT SELECT ARRAY(SELECT key -> name FROM unnest($2) name) FROM queued
            ) missed (texts)
            WHERE (SELECT count(*) FROM queued) < (SELECT count(*) %3$s)
        )
        SELECT count(*) FROM queued
        $sql$, _enqueue_sql(c, 'r', format('SELECT %s, $3 ->> %s AS drawn %s AND $3 ? %2$s', _image_sql(c), version, rows), b.id, 'drawn::bigint'),
        _key_sql(c), rows) INTO sent USING b.id, c.key_names, ids;
    RETURN sent;
END $_$;


--
-- Name: _backfill_skipped(rowpost._backfill, rowpost._capture); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._backfill_skipped(b rowpost._backfill, c rowpost._capture) RETURNS boolean
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    last_id constant bigint := (SELECT max(id) FROM _backfill_skip);
    tried bigint;
    keys text;
    sent bigint;
BEGIN
    WITH taken AS (
        DELETE FROM _backfill_skip WHERE id IN (SELECT id FROM _backfill_skip WHERE backfill_id = b.id ORDER BY id LIMIT 500) RETURNING key
    )
    SELECT count(*), string_agg(_compare_sql(c, '=', key), ' OR ') INTO tried, keys FROM taken;
    sent := _backfill_range(b, c, '(' || coalesce(keys, 'false') || ')');
    UPDATE _backfill SET rows_sent = rows_sent + sent WHERE id = b.id AND sent > 0;
    RETURN tried > (SELECT count(*) FROM _backfill_skip WHERE backfill_id = b.id AND id > last_id);
END $$;


--
-- Name: _backfill_sources(text, regclass); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._backfill_sources(queue text, wanted regclass) RETURNS SETOF regclass
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    q _queue := _lock_queue(queue, '{operator,admin}');
BEGIN
    RETURN QUERY
    WITH RECURSIVE keys (child, parent) AS MATERIALIZED (
        SELECT DISTINCT coalesce(pg_partition_root(conrelid)::oid, conrelid), coalesce(pg_partition_root(confrelid)::oid, confrelid)
        FROM pg_constraint WHERE contype = 'f'
    ), chains (id, reached) AS (
        SELECT s.id, coalesce(pg_partition_root(r.oid)::oid, r.oid) FROM _capture s JOIN pg_class r ON r.oid = s.source
        WHERE s.queue_id = q.id AND s.active AND coalesce(s.source = wanted, true)
        UNION
        SELECT id, parent FROM chains JOIN keys ON child = reached
    )
    SELECT s.source FROM _capture s JOIN chains USING (id) GROUP BY s.id ORDER BY count(*), s.id;
    IF NOT FOUND THEN
        RAISE undefined_object USING MESSAGE = format('queue %L does not capture %s', queue, coalesce(wanted::text, 'any table')),
            HINT = format('First run SELECT rowpost.capture(%L, %L).', queue, coalesce(wanted::text, 'schema.table'));
    END IF;
END $$;


--
-- Name: _backfill_step(text, integer, boolean); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._backfill_step(queue text, chunk integer, for_copy boolean DEFAULT false) RETURNS boolean
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET row_security TO 'off'
    SET lock_timeout TO '200ms'
    SET jit TO 'off'
    SET "TimeZone" TO 'UTC'
    SET "DateStyle" TO 'ISO, MDY'
    SET "IntervalStyle" TO 'postgres'
    SET extra_float_digits TO '3'
    SET bytea_output TO 'hex'
    SET lc_monetary TO 'C'
    SET array_nulls TO 'on'
    SET standard_conforming_strings TO 'on'
    AS $_$
DECLARE
    q _queue := _queue_for(queue, '{worker}');
    b _backfill;
    c _capture;
    unsent boolean;
    moved boolean := false;
BEGIN
    PERFORM _require_read_committed('a backfill', 'to queue each row as it is now');
    IF q.paused OR NOT pg_try_advisory_xact_lock('_backfill'::regclass::oid::bigint << 31 | q.id) THEN
        RETURN false;
    END IF;
    FOR b IN SELECT s.* FROM _backfill s JOIN _capture t ON t.id = s.capture_id WHERE t.queue_id = q.id AND state = 'running' ORDER BY s.id LOOP
        CONTINUE WHEN _is_building(b);
        BEGIN
            EXIT WHEN NOT b.walked AND _has_pending(q.id, 2 * chunk);
            IF NOT b.walked OR EXISTS (SELECT FROM _backfill_skip WHERE backfill_id = b.id) THEN
                SELECT * INTO c FROM _capture WHERE id = b.capture_id;
                IF _table_sql(c.source) IS NULL THEN
                    RAISE undefined_table USING MESSAGE = 'the table was dropped';
                END IF;
                PERFORM _wait_for_claims(q.id);
                EXECUTE format('SELECT FROM %s LIMIT 0', _table_sql(c.source)); -- Locks the table against DDL.
                c := _refresh_capture(c.id);
                SELECT * INTO b FROM _backfill WHERE id = b.id AND state = 'running' FOR NO KEY UPDATE;
                CONTINUE WHEN NOT FOUND;
                IF NOT b.walked THEN
                    PERFORM _backfill_chunk(b, c, chunk);
                    RETURN true;
                END IF;
                moved := _backfill_skipped(b, c) OR moved;
            ELSE
                EXECUTE format($sql$
                    SELECT EXISTS (SELECT FROM _pending_%1$s WHERE backfill_id = $1)
                        OR EXISTS (SELECT FROM _parked_%1$s WHERE backfill_id = $1 AND status IN ('pending', 'leased'))
                    $sql$, q.id) INTO unsent USING b.id;
                CONTINUE WHEN unsent;
                UPDATE _backfill SET state = 'done' WHERE id = b.id AND state = 'running' AND walked;
                DELETE FROM _suspicion WHERE FOUND AND NOT for_copy AND capture_id = b.capture_id AND noted_at < b.started_at AND b.filter IS NULL;
                moved := true;
            END IF;
        EXCEPTION
            WHEN lock_not_available OR transaction_rollback OR insufficient_resources THEN
                EXIT;
            WHEN OTHERS THEN
                -- A data error's message may quote a row, which the monitor role must not see.
                UPDATE _backfill SET state = 'failed',
                    last_error = CASE WHEN left(SQLSTATE, 2) IN ('42', '54', '55') THEN SQLERRM
                        ELSE 'reading or filtering a row raised error ' || SQLSTATE END
                WHERE id = b.id;
                moved := true;
        END;
    END LOOP;
    RETURN moved;
END $_$;


--
-- Name: _backfilling_queues(integer[]); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._backfilling_queues(queue_ids integer[]) RETURNS integer[]
    LANGUAGE plpgsql STABLE SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
    RETURN ARRAY(
        SELECT queue_id FROM _replay WHERE queue_id = ANY (queue_ids)
        UNION ALL
        SELECT c.queue_id FROM _backfill b JOIN _capture c ON c.id = b.capture_id
        WHERE b.state = 'running' AND c.queue_id = ANY (queue_ids));
END $$;


--
-- Name: _base_type(oid, integer); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._base_type(INOUT type oid, INOUT modifier integer) RETURNS record
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
    WHILE (SELECT typtype = 'd' FROM pg_type WHERE oid = type) LOOP
        SELECT typbasetype, typtypmod INTO type, modifier FROM pg_type WHERE oid = type;
    END LOOP;
END $$;


--
-- Name: _begin_grant(text, text, text); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._begin_grant(role text, access text, queue text) RETURNS integer
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
    IF access IS NULL OR access NOT IN ('admin', 'worker', 'operator', 'monitor', 'emitter') THEN
        RAISE invalid_parameter_value USING MESSAGE = format('%L is no access level', access),
            HINT = 'Use admin, worker, operator, monitor or emitter.';
    END IF;
    PERFORM _lock_installation();
    -- A GRANT on a segment fails if the janitor truncates it meanwhile.
    PERFORM pg_advisory_xact_lock(_segments_lock(id)) FROM _queue q WHERE coalesce(q.name = queue, true);
    RETURN CASE WHEN queue IS NOT NULL THEN (_queue_for(queue, '{admin}')).id END;
END $$;


--
-- Name: _begin_joint_claim(integer, integer, integer, bigint); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._begin_joint_claim(queue_id integer, turn integer, most_events integer, most_bytes bigint) RETURNS integer
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET lock_timeout TO '2s'
    SET enable_seqscan TO 'on'
    SET enable_hashjoin TO 'on'
    AS $_$
DECLARE
    parts integer;
    ids bigint[];
BEGIN
    BEGIN
        EXECUTE format('LOCK TABLE _lane_%s IN EXCLUSIVE MODE', queue_id);
    EXCEPTION WHEN lock_not_available THEN
        RETURN 0;
    END;
    EXECUTE format($sql$
        WITH waiting AS (
            SELECT id, capture_id, least(1, greatest(1 / $2::float8, size / $3::float8)) AS share
            FROM _parked_%s WHERE reason = 'missing_row'
        ), total AS (
            SELECT CASE WHEN sum(share) > 1 THEN ceil(2 * sum(share))::integer ELSE 1 END AS parts, count(DISTINCT capture_id) AS tables
            FROM waiting
        ), cut AS (
            SELECT id, sum(share) OVER (PARTITION BY capture_id) * tables <= 0.5
                OR ntile(parts) OVER (PARTITION BY capture_id ORDER BY id) = $1 %% parts + 1 AS taken
            FROM waiting, total
        )
        SELECT (SELECT parts FROM total), array_agg(id) FROM cut WHERE taken
        $sql$, queue_id) INTO parts, ids USING turn, most_events, most_bytes;
    -- They go before the other events that are due.
    EXECUTE format($sql$
        UPDATE _parked_%1$s SET next_attempt_at = least(next_attempt_at, captured_at)
        WHERE id = ANY (ARRAY(SELECT id FROM _parked_%1$s WHERE id = ANY ($1) FOR UPDATE SKIP LOCKED))
        $sql$, queue_id) USING ids;
    RETURN parts;
END $_$;


--
-- Name: _begin_seals(rowpost._queue); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._begin_seals(q rowpost._queue) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $_$
BEGIN
    IF NOT EXISTS (SELECT FROM _seal WHERE queue_id = q.id) THEN
        EXECUTE format('INSERT INTO _seal (queue_id, open_parts)
            VALUES (%1$s, ARRAY(SELECT DISTINCT part FROM ONLY _pending_%1$s WHERE part IS NOT NULL))', q.id);
    END IF;
END $_$;


--
-- Name: _begin_view_step(integer); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._begin_view_step(capture integer) RETURNS rowpost._capture
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    c constant _capture := _capture_for_step(capture);
BEGIN
    RETURN CASE WHEN NOT (SELECT paused FROM _queue WHERE id = c.queue_id) THEN c END;
END $$;


--
-- Name: _blockers(regclass[], bigint); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._blockers(tables regclass[], patience_ms bigint DEFAULT 2000) RETURNS TABLE(relation oid, pid integer, mode text)
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    here constant oid := (SELECT oid FROM pg_database WHERE datname = current_database());
    seen text[];
BEGIN
    -- A worker's application_name is "rowpost claim" or "rowpost step", its queue's id, and its start and deadline in milliseconds.
    seen := ARRAY(
        SELECT DISTINCT l.virtualtransaction FROM pg_locks l
        WHERE l.database = here AND l.relation = ANY (tables::oid[]) AND l.granted AND l.pid IS DISTINCT FROM pg_backend_pid()
            AND NOT EXISTS (
                SELECT FROM pg_stat_get_activity(l.pid) a
                WHERE l.pid IS NOT NULL AND substring(a.application_name, '^rowpost (?:claim|step) [0-9]+ ([0-9]{1,15}) ')::bigint
                    > extract(epoch FROM clock_timestamp()) * 1000 - patience_ms));
    IF seen <> '{}' THEN
        PERFORM pg_sleep(0.05);
        RETURN QUERY
        SELECT l.relation, l.pid, l.mode FROM pg_locks l
        WHERE l.database = here AND l.relation = ANY (tables::oid[]) AND l.granted AND l.virtualtransaction = ANY (seen);
    END IF;
END $$;


--
-- Name: _build_keys(integer, text[], "char", bigint, boolean); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._build_keys(capture integer, keys text[], op "char", backfill bigint, alone boolean) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET work_mem TO '64MB'
    SET jit TO 'off'
    AS $$
DECLARE
    parts constant record := _view_parts(capture, keys);
    statement constant text := format('SELECT %s, %s FROM %s', parts.key_text, parts.image, parts.whole_rows);
    half constant integer := cardinality(keys) / 2;
    found_keys text[];
    documents _image[];
    repeats bigint;
    cause text;
    context text;
BEGIN
    BEGIN
        SELECT array_agg(key_text), array_agg(document), count(*) - count(DISTINCT key_text COLLATE "C") INTO found_keys, documents, repeats
        FROM _query_view(statement) AS t (key_text text, document _image);
        cause := CASE WHEN repeats > 0 THEN 'it has more than one row for this key' END;
    EXCEPTION WHEN OTHERS OR query_canceled THEN
        GET STACKED DIAGNOSTICS context = PG_EXCEPTION_CONTEXT;
        IF NOT (_is_row_error(capture, SQLSTATE) OR SQLSTATE = '57014' AND alone) THEN
            RAISE;
        END IF;
        cause := _safe_message(SQLSTATE, SQLERRM, context);
    END;
    IF cause IS NULL THEN
        PERFORM _queue_documents(capture, keys, found_keys, documents, op, backfill);
    ELSIF half = 0 THEN
        PERFORM _fail_view_item(capture, keys[1], backfill, NULL, NULL, cause);
    ELSE
        PERFORM _build_keys(capture, keys[:half], op, backfill, false);
        PERFORM _build_keys(capture, keys[half + 1:], op, backfill, false);
    END IF;
END $$;


--
-- Name: _build_step(integer, integer, integer); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._build_step(capture integer, most integer, most_pending integer) RETURNS integer
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET lock_timeout TO '200ms'
    AS $$
DECLARE
    claim constant record := _claim_stale(capture, most, most_pending);
    keys constant text[] := ARRAY(SELECT DISTINCT unnest(claim.claimed));
BEGIN
    IF keys <> '{}' THEN
        PERFORM _build_keys(capture, keys, claim.claimed_op, claim.backfill, cardinality(keys) = 1);
    END IF;
    RETURN coalesce(cardinality(claim.claimed), 0);
END $$;


--
-- Name: _called_functions(regclass); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._called_functions(source regclass) RETURNS SETOF oid
    LANGUAGE sql STABLE ROWS 2
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET jit TO 'off'
    AS $$
    WITH RECURSIVE reached (class, id) AS (
        SELECT 'pg_rewrite'::regclass::oid, rule FROM _view_relations(source) WHERE rule IS NOT NULL
        UNION
        SELECT refclassid, refobjid FROM reached JOIN pg_depend ON classid = class AND objid = id
        WHERE refclassid IN ('pg_proc'::regclass, 'pg_operator'::regclass)
    )
    SELECT id FROM reached WHERE class = 'pg_proc'::regclass AND id >= 16384
$$;


--
-- Name: _caller(); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._caller() RETURNS name
    LANGUAGE sql STABLE
    RETURN CASE current_setting('role'::text) WHEN 'none'::text THEN SESSION_USER ELSE (current_setting('role'::text))::name END;


--
-- Name: _can_read(regclass); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._can_read(source regclass) RETURNS boolean
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    owner constant oid := _owner();
BEGIN
    RETURN (
        SELECT has_schema_privilege(owner, relnamespace, 'USAGE') AND has_table_privilege(owner, oid, 'SELECT')
            AND has_table_privilege(owner, oid, 'UPDATE')
        FROM pg_class WHERE oid = source);
END $$;


--
-- Name: _canonical(text, text); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._canonical(value text, kind text) RETURNS text
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $_$
BEGIN
    IF kind = 'exact' THEN
        RETURN value;
    ELSIF kind = 'loose' THEN
        RETURN regexp_replace(lower(rtrim(value)), E'(\\.[0-9]*[1-9])0+\\M|\\.0+\\M|-(?=0(?![.0-9]))', E'\\1', 'g');
    END IF;
    BEGIN
        IF kind = 'interval' THEN
            RETURN interval_hash(value::interval);
        END IF;
        EXECUTE format('SELECT hashtext(rtrim($1) COLLATE %s)', kind::regcollation) INTO STRICT value USING value;
        RETURN value;
    EXCEPTION WHEN data_exception OR syntax_error_or_access_rule_violation THEN
        RETURN value; -- The column has changed its type or collation.
    END;
END $_$;


--
-- Name: _capture_1(); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._capture_1() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET "DateStyle" TO 'ISO, MDY'
    SET "IntervalStyle" TO 'postgres'
    SET extra_float_digits TO '3'
    SET bytea_output TO 'hex'
    SET lc_monetary TO 'C'
    AS $$
DECLARE
    op "char";
    key _image;
    image _image;  -- the new row, or the deleted one
    was _image;    -- an update's old values, where they differ
    context text;
    hash bigint;
    event_id bigint;
    slot bigint;
    usual boolean; -- the change makes at most one event, from OLD and NEW alone
    outdated tid;  -- NEW's ctid, if a nested statement may have changed the row again
    reborn boolean; -- a nested statement may have given OLD's key to a row again
    ignored text;
BEGIN
    IF coalesce(TG_ARGV[0], TG_OP) = 'UPDATE' THEN
        op := 'u';
        image := # NEW;
        was := ((# OLD) & '{id,name,price,tags}'::text[]) - image;
        usual := image ?& '{id}'::text[] AND _has_names('17360'::regclass, '{"id": 1, "cost": 4, "name": 2, "tags": 5, "price": 3}') AND NOT was ?| '{id}'::text[] AND NEW.xmax = '0' AND age(OLD.xmin) > 0;
        IF NOT usual THEN
            usual := image ?& '{id}'::text[] AND _has_names('17360'::regclass, '{"id": 1, "cost": 4, "name": 2, "tags": 5, "price": 3}') AND NOT was ?| '{id}'::text[]
                AND NOT (NEW.xmax <> '0' AND current_setting('rowpost.rewritten_1', true) IS NOT DISTINCT FROM 'on');
            ignored := CASE WHEN age(OLD.xmin) <= 0 THEN set_config('rowpost.rewritten_1', 'on', true) END;
        END IF;
    ELSIF coalesce(TG_ARGV[0], TG_OP) = 'INSERT' THEN
        op := 'c';
        image := # NEW;
        usual := image ?& '{id}'::text[] AND _has_names('17360'::regclass, '{"id": 1, "cost": 4, "name": 2, "tags": 5, "price": 3}')
            AND NOT (NEW.xmax <> '0' AND current_setting('rowpost.rewritten_1', true) IS NOT DISTINCT FROM 'on');
    ELSIF coalesce(TG_ARGV[0], TG_OP) = 'DELETE' THEN
        op := 'd';
        image := # OLD;
        usual := image ?& '{id}'::text[] AND _has_names('17360'::regclass, '{"id": 1, "cost": 4, "name": 2, "tags": 5, "price": 3}') AND NOT coalesce(nullif(current_setting('rowpost.born_1', true), '')::bigint
                > CASE WHEN age(OLD.xmin) > 0 THEN OLD.cmax::text::bigint ELSE -1 END, false);
        ignored := CASE WHEN age(OLD.xmin) <= 0 THEN set_config('rowpost.rewritten_1', 'on', true) END;
    ELSE
        PERFORM _capture_truncate(1, TG_RELID);
        RETURN NULL;
    END IF;

    IF NOT usual THEN
        IF op <> 'd' THEN
            outdated := CASE WHEN (NEW.xmax <> '0' AND current_setting('rowpost.rewritten_1', true) IS NOT DISTINCT FROM 'on') THEN NEW.ctid END;
        END IF;
        IF op <> 'c' THEN
            reborn := coalesce(nullif(current_setting('rowpost.born_1', true), '')::bigint
                > CASE WHEN age(OLD.xmin) > 0 THEN OLD.cmax::text::bigint ELSE -1 END, false);
        END IF;
        FOR op, key, image, was, hash IN
            SELECT * FROM _unusual_events('{"id": 1, "key": null, "active": true, "always": true, "filter": null, "source": "17360", "columns": null, "granted": [], "key_lost": false, "observed": {"oid": "17360", "name": "public.products", "epoch": "17360 16571 14", "owner": "10", "columns": {"id": {"type": "23", "place": 1, "attnum": 1, "version": "735"}, "cost": {"type": "1700", "place": 4, "attnum": 4, "version": "735"}, "name": {"coll": "100", "type": "25", "place": 2, "attnum": 2, "version": "735"}, "tags": {"coll": "100", "type": "1009", "place": 5, "attnum": 5, "version": "735"}, "price": {"type": "1700", "place": 3, "attnum": 3, "version": "735"}}}, "queue_id": 1, "key_kinds": ["exact"], "key_names": ["id"], "table_name": "products", "schema_name": "public", "known_columns": ["id", "name", "price", "tags"], "except_columns": ["cost"], "send_new_columns": false, "unlisted_columns": null}', TG_RELID,
                CASE WHEN op <> 'c' THEN # OLD END, CASE WHEN op <> 'd' THEN # NEW END, outdated, reborn)
        LOOP
            IF current_setting('rowpost.context', true) <> '' THEN
                context := _context();
            END IF;
            event_id := _next_event_id();
            slot := pg_sequence_last_value('rowpost._pointer_1');
            IF slot = 1 THEN
                INSERT INTO rowpost._pending_1_1 (id, key_hash, txid, capture_id, size, lane, op, key, image, was, context)
                SELECT event_id, hash, txid_current(), '1',
                    pg_column_size(image) + coalesce(pg_column_size(was), 0) + coalesce(octet_length(context), 0),
                    abs(hash % 4), op, key, image, was, context
                WHERE pg_sequence_last_value('rowpost._pointer_1') = 1;
            ELSIF slot = 2 THEN
                INSERT INTO rowpost._pending_1_2 (id, key_hash, txid, capture_id, size, lane, op, key, image, was, context)
                SELECT event_id, hash, txid_current(), '1',
                    pg_column_size(image) + coalesce(pg_column_size(was), 0) + coalesce(octet_length(context), 0),
                    abs(hash % 4), op, key, image, was, context
                WHERE pg_sequence_last_value('rowpost._pointer_1') = 2;
            ELSIF slot = 3 THEN
                INSERT INTO rowpost._pending_1_3 (id, key_hash, txid, capture_id, size, lane, op, key, image, was, context)
                SELECT event_id, hash, txid_current(), '1',
                    pg_column_size(image) + coalesce(pg_column_size(was), 0) + coalesce(octet_length(context), 0),
                    abs(hash % 4), op, key, image, was, context
                WHERE pg_sequence_last_value('rowpost._pointer_1') = 3;
            ELSE
                FOUND := false;
            END IF;
            IF NOT FOUND THEN
                INSERT INTO rowpost._pending_1 (id, key_hash, txid, capture_id, size, lane, op, key, image, was, context, part)
                VALUES (event_id, hash, txid_current(), '1',
                    pg_column_size(image) + coalesce(pg_column_size(was), 0) + coalesce(octet_length(context), 0),
                    abs(hash % 4), op, key, image, was, context, _current_part('rowpost._pointer_1'));
            END IF;
            IF op = 'c' AND TG_OP <> 'DELETE' THEN
                ignored := set_config('rowpost.born_1', greatest(nullif(current_setting('rowpost.born_1', true), '')::bigint,
                    CASE WHEN NEW.xmax = '0' THEN NEW.cmin WHEN age(OLD.xmin) > 0 THEN OLD.cmax ELSE '4294967295' END::text::bigint)::text, true);
                IF current_setting('transaction_isolation') = 'serializable' THEN
                    ignored := _remember_key(hash, TG_RELID, NEW.ctid);
                END IF;
            END IF;
        END LOOP;
    ELSIF was IS NULL OR NOT was = '' THEN -- An update that changes no captured column makes no event.
        image := image & '{id,name,price,tags}'::text[];
        key := image & '{id}'::text[];
        hash := hashtextextended(coalesce(image -> 'id'::text, ''), 1);
        IF current_setting('rowpost.context', true) <> '' THEN
            context := _context();
        END IF;
        event_id := _next_event_id();
        slot := pg_sequence_last_value('rowpost._pointer_1');
        IF slot = 1 THEN
            INSERT INTO rowpost._pending_1_1 (id, key_hash, txid, capture_id, size, lane, op, key, image, was, context)
            SELECT event_id, hash, txid_current(), '1',
                pg_column_size(image) + coalesce(pg_column_size(was), 0) + coalesce(octet_length(context), 0),
                abs(hash % 4), op, key, image, was, context
            WHERE pg_sequence_last_value('rowpost._pointer_1') = 1;
        ELSIF slot = 2 THEN
            INSERT INTO rowpost._pending_1_2 (id, key_hash, txid, capture_id, size, lane, op, key, image, was, context)
            SELECT event_id, hash, txid_current(), '1',
                pg_column_size(image) + coalesce(pg_column_size(was), 0) + coalesce(octet_length(context), 0),
                abs(hash % 4), op, key, image, was, context
            WHERE pg_sequence_last_value('rowpost._pointer_1') = 2;
        ELSIF slot = 3 THEN
            INSERT INTO rowpost._pending_1_3 (id, key_hash, txid, capture_id, size, lane, op, key, image, was, context)
            SELECT event_id, hash, txid_current(), '1',
                pg_column_size(image) + coalesce(pg_column_size(was), 0) + coalesce(octet_length(context), 0),
                abs(hash % 4), op, key, image, was, context
            WHERE pg_sequence_last_value('rowpost._pointer_1') = 3;
        ELSE
            FOUND := false;
        END IF;
        IF NOT FOUND THEN
            INSERT INTO rowpost._pending_1 (id, key_hash, txid, capture_id, size, lane, op, key, image, was, context, part)
            VALUES (event_id, hash, txid_current(), '1',
                pg_column_size(image) + coalesce(pg_column_size(was), 0) + coalesce(octet_length(context), 0),
                abs(hash % 4), op, key, image, was, context, _current_part('rowpost._pointer_1'));
        END IF;
        IF op = 'c' THEN
            ignored := set_config('rowpost.born_1', greatest(nullif(current_setting('rowpost.born_1', true), '')::bigint,
                CASE WHEN NEW.xmax = '0' THEN NEW.cmin WHEN age(OLD.xmin) > 0 THEN OLD.cmax ELSE '4294967295' END::text::bigint)::text, true);
            IF current_setting('transaction_isolation') = 'serializable' THEN
                ignored := _remember_key(hash, TG_RELID, NEW.ctid);
            END IF;
        END IF;
    END IF;
    RETURN NULL;
END$$;


--
-- Name: _capture_3(); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._capture_3() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET "DateStyle" TO 'ISO, MDY'
    SET "IntervalStyle" TO 'postgres'
    SET extra_float_digits TO '3'
    SET bytea_output TO 'hex'
    SET lc_monetary TO 'C'
    AS $$
DECLARE
    op "char";
    key _image;
    image _image;  -- the new row, or the deleted one
    was _image;    -- an update's old values, where they differ
    context text;
    hash bigint;
    event_id bigint;
    slot bigint;
    usual boolean; -- the change makes at most one event, from OLD and NEW alone
    outdated tid;  -- NEW's ctid, if a nested statement may have changed the row again
    reborn boolean; -- a nested statement may have given OLD's key to a row again
    ignored text;
BEGIN
    IF TG_OP = 'UPDATE' THEN
        op := 'u';
        image := # NEW;
        was := ((# OLD)) - image;
        usual := image ?& '{shop,sku}'::text[] AND NOT was ?| '{shop,sku}'::text[] AND NEW.xmax = '0' AND age(OLD.xmin) > 0;
        IF NOT usual THEN
            usual := image ?& '{shop,sku}'::text[] AND NOT was ?| '{shop,sku}'::text[]
                AND NOT (NEW.xmax <> '0' AND current_setting('rowpost.rewritten_3', true) IS NOT DISTINCT FROM 'on');
            ignored := CASE WHEN age(OLD.xmin) <= 0 THEN set_config('rowpost.rewritten_3', 'on', true) END;
        END IF;
    ELSIF TG_OP = 'INSERT' THEN
        op := 'c';
        image := # NEW;
        usual := image ?& '{shop,sku}'::text[]
            AND NOT (NEW.xmax <> '0' AND current_setting('rowpost.rewritten_3', true) IS NOT DISTINCT FROM 'on');
    ELSIF TG_OP = 'DELETE' THEN
        op := 'd';
        image := # OLD;
        usual := image ?& '{shop,sku}'::text[] AND NOT coalesce(nullif(current_setting('rowpost.born_3', true), '')::bigint
                > CASE WHEN age(OLD.xmin) > 0 THEN OLD.cmax::text::bigint ELSE -1 END, false);
        ignored := CASE WHEN age(OLD.xmin) <= 0 THEN set_config('rowpost.rewritten_3', 'on', true) END;
    ELSE
        PERFORM _capture_truncate(3, TG_RELID);
        RETURN NULL;
    END IF;

    IF NOT usual THEN
        IF op <> 'd' THEN
            outdated := CASE WHEN (NEW.xmax <> '0' AND current_setting('rowpost.rewritten_3', true) IS NOT DISTINCT FROM 'on') THEN NEW.ctid END;
        END IF;
        IF op <> 'c' THEN
            reborn := coalesce(nullif(current_setting('rowpost.born_3', true), '')::bigint
                > CASE WHEN age(OLD.xmin) > 0 THEN OLD.cmax::text::bigint ELSE -1 END, false);
        END IF;
        FOR op, key, image, was, hash IN
            SELECT * FROM _unusual_events('{"id": 3, "key": ["shop", "sku"], "active": true, "always": true, "filter": null, "source": "17367", "columns": null, "granted": [], "key_lost": false, "observed": {"oid": "17367", "name": "public.Stock", "epoch": "17367 16571 14", "owner": "10", "columns": {"sku": {"type": "2950", "place": 2, "attnum": 2, "version": "735"}, "shop": {"coll": "100", "type": "25", "place": 1, "attnum": 1, "version": "735"}}}, "queue_id": 2, "key_kinds": ["exact", "exact"], "key_names": ["shop", "sku"], "table_name": "Stock", "schema_name": "public", "known_columns": ["shop", "sku"], "except_columns": null, "send_new_columns": false, "unlisted_columns": null}', TG_RELID,
                CASE WHEN op <> 'c' THEN # OLD END, CASE WHEN op <> 'd' THEN # NEW END, outdated, reborn)
        LOOP
            IF current_setting('rowpost.context', true) <> '' THEN
                context := _context();
            END IF;
            event_id := _next_event_id();
            slot := pg_sequence_last_value('rowpost._pointer_2');
            IF slot = 1 THEN
                INSERT INTO rowpost._pending_2_1 (id, key_hash, txid, capture_id, size, lane, op, key, image, was, context)
                SELECT event_id, hash, txid_current(), '3',
                    pg_column_size(image) + coalesce(pg_column_size(was), 0) + coalesce(octet_length(context), 0),
                    abs(hash % 2), op, key, image, was, context
                WHERE pg_sequence_last_value('rowpost._pointer_2') = 1;
            ELSIF slot = 2 THEN
                INSERT INTO rowpost._pending_2_2 (id, key_hash, txid, capture_id, size, lane, op, key, image, was, context)
                SELECT event_id, hash, txid_current(), '3',
                    pg_column_size(image) + coalesce(pg_column_size(was), 0) + coalesce(octet_length(context), 0),
                    abs(hash % 2), op, key, image, was, context
                WHERE pg_sequence_last_value('rowpost._pointer_2') = 2;
            ELSIF slot = 3 THEN
                INSERT INTO rowpost._pending_2_3 (id, key_hash, txid, capture_id, size, lane, op, key, image, was, context)
                SELECT event_id, hash, txid_current(), '3',
                    pg_column_size(image) + coalesce(pg_column_size(was), 0) + coalesce(octet_length(context), 0),
                    abs(hash % 2), op, key, image, was, context
                WHERE pg_sequence_last_value('rowpost._pointer_2') = 3;
            ELSE
                FOUND := false;
            END IF;
            IF NOT FOUND THEN
                INSERT INTO rowpost._pending_2 (id, key_hash, txid, capture_id, size, lane, op, key, image, was, context, part)
                VALUES (event_id, hash, txid_current(), '3',
                    pg_column_size(image) + coalesce(pg_column_size(was), 0) + coalesce(octet_length(context), 0),
                    abs(hash % 2), op, key, image, was, context, _current_part('rowpost._pointer_2'));
            END IF;
            IF op = 'c' AND TG_OP <> 'DELETE' THEN
                ignored := set_config('rowpost.born_3', greatest(nullif(current_setting('rowpost.born_3', true), '')::bigint,
                    CASE WHEN NEW.xmax = '0' THEN NEW.cmin WHEN age(OLD.xmin) > 0 THEN OLD.cmax ELSE '4294967295' END::text::bigint)::text, true);
                IF current_setting('transaction_isolation') = 'serializable' THEN
                    ignored := _remember_key(hash, TG_RELID, NEW.ctid);
                END IF;
            END IF;
        END LOOP;
    ELSIF was IS NULL OR NOT was = '' THEN -- An update that changes no captured column makes no event.
        key := image & '{shop,sku}'::text[];
        hash := hashtextextended(coalesce(image -> 'sku'::text, ''), hashtextextended(coalesce(image -> 'shop'::text, ''), 3));
        IF current_setting('rowpost.context', true) <> '' THEN
            context := _context();
        END IF;
        event_id := _next_event_id();
        slot := pg_sequence_last_value('rowpost._pointer_2');
        IF slot = 1 THEN
            INSERT INTO rowpost._pending_2_1 (id, key_hash, txid, capture_id, size, lane, op, key, image, was, context)
            SELECT event_id, hash, txid_current(), '3',
                pg_column_size(image) + coalesce(pg_column_size(was), 0) + coalesce(octet_length(context), 0),
                abs(hash % 2), op, key, image, was, context
            WHERE pg_sequence_last_value('rowpost._pointer_2') = 1;
        ELSIF slot = 2 THEN
            INSERT INTO rowpost._pending_2_2 (id, key_hash, txid, capture_id, size, lane, op, key, image, was, context)
            SELECT event_id, hash, txid_current(), '3',
                pg_column_size(image) + coalesce(pg_column_size(was), 0) + coalesce(octet_length(context), 0),
                abs(hash % 2), op, key, image, was, context
            WHERE pg_sequence_last_value('rowpost._pointer_2') = 2;
        ELSIF slot = 3 THEN
            INSERT INTO rowpost._pending_2_3 (id, key_hash, txid, capture_id, size, lane, op, key, image, was, context)
            SELECT event_id, hash, txid_current(), '3',
                pg_column_size(image) + coalesce(pg_column_size(was), 0) + coalesce(octet_length(context), 0),
                abs(hash % 2), op, key, image, was, context
            WHERE pg_sequence_last_value('rowpost._pointer_2') = 3;
        ELSE
            FOUND := false;
        END IF;
        IF NOT FOUND THEN
            INSERT INTO rowpost._pending_2 (id, key_hash, txid, capture_id, size, lane, op, key, image, was, context, part)
            VALUES (event_id, hash, txid_current(), '3',
                pg_column_size(image) + coalesce(pg_column_size(was), 0) + coalesce(octet_length(context), 0),
                abs(hash % 2), op, key, image, was, context, _current_part('rowpost._pointer_2'));
        END IF;
        IF op = 'c' THEN
            ignored := set_config('rowpost.born_3', greatest(nullif(current_setting('rowpost.born_3', true), '')::bigint,
                CASE WHEN NEW.xmax = '0' THEN NEW.cmin WHEN age(OLD.xmin) > 0 THEN OLD.cmax ELSE '4294967295' END::text::bigint)::text, true);
            IF current_setting('transaction_isolation') = 'serializable' THEN
                ignored := _remember_key(hash, TG_RELID, NEW.ctid);
            END IF;
        END IF;
    END IF;
    RETURN NULL;
END$$;


--
-- Name: _capture_4(); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._capture_4() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET "DateStyle" TO 'ISO, MDY'
    SET "IntervalStyle" TO 'postgres'
    SET extra_float_digits TO '3'
    SET bytea_output TO 'hex'
    SET lc_monetary TO 'C'
    AS $$
DECLARE
    image _image;
    was _image;
BEGIN
    IF TG_OP = 'TRUNCATE' THEN
        PERFORM _capture_truncate_for_view(4, TG_RELID);
    ELSIF TG_ARGV[0] = '1' THEN
        IF TG_OP = 'UPDATE' THEN
            image := # NEW;
            was := (# OLD) - image;
            IF was - '{}'::text[] = '' THEN
                RETURN NULL;
            END IF;
            was := image || was;
        ELSE
            image := CASE TG_OP WHEN 'INSERT' THEN # NEW ELSE # OLD END;
        END IF;
        IF NOT image ?& '{id}'::text[] THEN
            image := _with_former_names(image, 17629, '{"id": 1}');
            was := _with_former_names(was, 17629, '{"id": 1}');
        END IF;
        image := image & '{id}'::text[];
        was := was & '{id}'::text[];
        INSERT INTO _change_in_part
        VALUES (_next_event_id(), clock_timestamp(), 1, image, CASE WHEN NOT was = image THEN was END, _lock_view_part('rowpost._view_pointer_4'));
    ELSIF TG_ARGV[0] = '2' THEN
        IF TG_OP = 'UPDATE' THEN
            image := # NEW;
            was := (# OLD) - image;
            IF was - '{}'::text[] = '' THEN
                RETURN NULL;
            END IF;
            was := image || was;
        ELSE
            image := CASE TG_OP WHEN 'INSERT' THEN # NEW ELSE # OLD END;
        END IF;
        IF NOT image ?& '{id}'::text[] THEN
            image := _with_former_names(image, 17636, '{"id": 1}');
            was := _with_former_names(was, 17636, '{"id": 1}');
        END IF;
        image := image & '{id}'::text[];
        was := was & '{id}'::text[];
        INSERT INTO _change_in_part
        VALUES (_next_event_id(), clock_timestamp(), 2, image, CASE WHEN NOT was = image THEN was END, _lock_view_part('rowpost._view_pointer_4'));
    ELSIF TG_ARGV[0] = '3' THEN
        IF TG_OP = 'UPDATE' THEN
            image := # NEW;
            was := (# OLD) - image;
            IF was - '{}'::text[] = '' THEN
                RETURN NULL;
            END IF;
            was := image || was;
        ELSE
            image := CASE TG_OP WHEN 'INSERT' THEN # NEW ELSE # OLD END;
        END IF;
        IF NOT image ?& '{about}'::text[] THEN
            image := _with_former_names(image, 17648, '{"about": 1}');
            was := _with_former_names(was, 17648, '{"about": 1}');
        END IF;
        image := image & '{about}'::text[];
        was := was & '{about}'::text[];
        INSERT INTO _change_in_part
        VALUES (_next_event_id(), clock_timestamp(), 3, image, CASE WHEN NOT was = image THEN was END, _lock_view_part('rowpost._view_pointer_4'));
    END IF;
    RETURN NULL;
END$$;


--
-- Name: _capture_5(); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._capture_5() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET "DateStyle" TO 'ISO, MDY'
    SET "IntervalStyle" TO 'postgres'
    SET extra_float_digits TO '3'
    SET bytea_output TO 'hex'
    SET lc_monetary TO 'C'
    AS $$
DECLARE
    op "char";
    key _image;
    image _image;  -- the new row, or the deleted one
    was _image;    -- an update's old values, where they differ
    context text;
    hash bigint;
    event_id bigint;
    slot bigint;
    usual boolean; -- the change makes at most one event, from OLD and NEW alone
    outdated tid;  -- NEW's ctid, if a nested statement may have changed the row again
    reborn boolean; -- a nested statement may have given OLD's key to a row again
    ignored text;
BEGIN
    IF TG_OP = 'UPDATE' THEN
        op := 'u';
        image := # NEW;
        was := ((# OLD)) - image;
        usual := image ?& '{id}'::text[] AND NOT was ?| '{id}'::text[] AND NEW.xmax = '0' AND age(OLD.xmin) > 0;
        IF NOT usual THEN
            usual := image ?& '{id}'::text[] AND NOT was ?| '{id}'::text[]
                AND NOT (NEW.xmax <> '0' AND current_setting('rowpost.rewritten_5', true) IS NOT DISTINCT FROM 'on');
            ignored := CASE WHEN age(OLD.xmin) <= 0 THEN set_config('rowpost.rewritten_5', 'on', true) END;
        END IF;
    ELSIF TG_OP = 'INSERT' THEN
        op := 'c';
        image := # NEW;
        usual := image ?& '{id}'::text[]
            AND NOT (NEW.xmax <> '0' AND current_setting('rowpost.rewritten_5', true) IS NOT DISTINCT FROM 'on');
    ELSIF TG_OP = 'DELETE' THEN
        op := 'd';
        image := # OLD;
        usual := image ?& '{id}'::text[] AND NOT coalesce(nullif(current_setting('rowpost.born_5', true), '')::bigint
                > CASE WHEN age(OLD.xmin) > 0 THEN OLD.cmax::text::bigint ELSE -1 END, false);
        ignored := CASE WHEN age(OLD.xmin) <= 0 THEN set_config('rowpost.rewritten_5', 'on', true) END;
    ELSE
        PERFORM _capture_truncate(5, TG_RELID);
        RETURN NULL;
    END IF;

    IF NOT usual THEN
        IF op <> 'd' THEN
            outdated := CASE WHEN (NEW.xmax <> '0' AND current_setting('rowpost.rewritten_5', true) IS NOT DISTINCT FROM 'on') THEN NEW.ctid END;
        END IF;
        IF op <> 'c' THEN
            reborn := coalesce(nullif(current_setting('rowpost.born_5', true), '')::bigint
                > CASE WHEN age(OLD.xmin) > 0 THEN OLD.cmax::text::bigint ELSE -1 END, false);
        END IF;
        FOR op, key, image, was, hash IN
            SELECT * FROM _unusual_events('{"id": 5, "key": null, "active": true, "always": true, "filter": null, "source": "17767", "columns": null, "granted": [], "key_lost": false, "observed": {"oid": "17767", "name": "public.orders", "epoch": "17767 16571 14", "owner": "10", "columns": {"id": {"type": "23", "place": 1, "attnum": 1, "version": "762"}, "name": {"coll": "100", "type": "25", "place": 2, "attnum": 2, "version": "762"}}}, "queue_id": 4, "key_kinds": ["exact"], "key_names": ["id"], "table_name": "orders", "schema_name": "public", "known_columns": ["id", "name"], "except_columns": null, "send_new_columns": false, "unlisted_columns": null}', TG_RELID,
                CASE WHEN op <> 'c' THEN # OLD END, CASE WHEN op <> 'd' THEN # NEW END, outdated, reborn)
        LOOP
            IF current_setting('rowpost.context', true) <> '' THEN
                context := _context();
            END IF;
            event_id := _next_event_id();
            slot := pg_sequence_last_value('rowpost._pointer_4');
            IF slot = 1 THEN
                INSERT INTO rowpost._pending_4_1 (id, key_hash, txid, capture_id, size, lane, op, key, image, was, context)
                SELECT event_id, hash, txid_current(), '5',
                    pg_column_size(image) + coalesce(pg_column_size(was), 0) + coalesce(octet_length(context), 0),
                    abs(hash % 2), op, key, image, was, context
                WHERE pg_sequence_last_value('rowpost._pointer_4') = 1;
            ELSIF slot = 2 THEN
                INSERT INTO rowpost._pending_4_2 (id, key_hash, txid, capture_id, size, lane, op, key, image, was, context)
                SELECT event_id, hash, txid_current(), '5',
                    pg_column_size(image) + coalesce(pg_column_size(was), 0) + coalesce(octet_length(context), 0),
                    abs(hash % 2), op, key, image, was, context
                WHERE pg_sequence_last_value('rowpost._pointer_4') = 2;
            ELSIF slot = 3 THEN
                INSERT INTO rowpost._pending_4_3 (id, key_hash, txid, capture_id, size, lane, op, key, image, was, context)
                SELECT event_id, hash, txid_current(), '5',
                    pg_column_size(image) + coalesce(pg_column_size(was), 0) + coalesce(octet_length(context), 0),
                    abs(hash % 2), op, key, image, was, context
                WHERE pg_sequence_last_value('rowpost._pointer_4') = 3;
            ELSE
                FOUND := false;
            END IF;
            IF NOT FOUND THEN
                INSERT INTO rowpost._pending_4 (id, key_hash, txid, capture_id, size, lane, op, key, image, was, context, part)
                VALUES (event_id, hash, txid_current(), '5',
                    pg_column_size(image) + coalesce(pg_column_size(was), 0) + coalesce(octet_length(context), 0),
                    abs(hash % 2), op, key, image, was, context, _current_part('rowpost._pointer_4'));
            END IF;
            IF op = 'c' AND TG_OP <> 'DELETE' THEN
                ignored := set_config('rowpost.born_5', greatest(nullif(current_setting('rowpost.born_5', true), '')::bigint,
                    CASE WHEN NEW.xmax = '0' THEN NEW.cmin WHEN age(OLD.xmin) > 0 THEN OLD.cmax ELSE '4294967295' END::text::bigint)::text, true);
                IF current_setting('transaction_isolation') = 'serializable' THEN
                    ignored := _remember_key(hash, TG_RELID, NEW.ctid);
                END IF;
            END IF;
        END LOOP;
    ELSIF was IS NULL OR NOT was = '' THEN -- An update that changes no captured column makes no event.
        key := image & '{id}'::text[];
        hash := hashtextextended(coalesce(image -> 'id'::text, ''), 5);
        IF current_setting('rowpost.context', true) <> '' THEN
            context := _context();
        END IF;
        event_id := _next_event_id();
        slot := pg_sequence_last_value('rowpost._pointer_4');
        IF slot = 1 THEN
            INSERT INTO rowpost._pending_4_1 (id, key_hash, txid, capture_id, size, lane, op, key, image, was, context)
            SELECT event_id, hash, txid_current(), '5',
                pg_column_size(image) + coalesce(pg_column_size(was), 0) + coalesce(octet_length(context), 0),
                abs(hash % 2), op, key, image, was, context
            WHERE pg_sequence_last_value('rowpost._pointer_4') = 1;
        ELSIF slot = 2 THEN
            INSERT INTO rowpost._pending_4_2 (id, key_hash, txid, capture_id, size, lane, op, key, image, was, context)
            SELECT event_id, hash, txid_current(), '5',
                pg_column_size(image) + coalesce(pg_column_size(was), 0) + coalesce(octet_length(context), 0),
                abs(hash % 2), op, key, image, was, context
            WHERE pg_sequence_last_value('rowpost._pointer_4') = 2;
        ELSIF slot = 3 THEN
            INSERT INTO rowpost._pending_4_3 (id, key_hash, txid, capture_id, size, lane, op, key, image, was, context)
            SELECT event_id, hash, txid_current(), '5',
                pg_column_size(image) + coalesce(pg_column_size(was), 0) + coalesce(octet_length(context), 0),
                abs(hash % 2), op, key, image, was, context
            WHERE pg_sequence_last_value('rowpost._pointer_4') = 3;
        ELSE
            FOUND := false;
        END IF;
        IF NOT FOUND THEN
            INSERT INTO rowpost._pending_4 (id, key_hash, txid, capture_id, size, lane, op, key, image, was, context, part)
            VALUES (event_id, hash, txid_current(), '5',
                pg_column_size(image) + coalesce(pg_column_size(was), 0) + coalesce(octet_length(context), 0),
                abs(hash % 2), op, key, image, was, context, _current_part('rowpost._pointer_4'));
        END IF;
        IF op = 'c' THEN
            ignored := set_config('rowpost.born_5', greatest(nullif(current_setting('rowpost.born_5', true), '')::bigint,
                CASE WHEN NEW.xmax = '0' THEN NEW.cmin WHEN age(OLD.xmin) > 0 THEN OLD.cmax ELSE '4294967295' END::text::bigint)::text, true);
            IF current_setting('transaction_isolation') = 'serializable' THEN
                ignored := _remember_key(hash, TG_RELID, NEW.ctid);
            END IF;
        END IF;
    END IF;
    RETURN NULL;
END$$;


--
-- Name: _capture_6(); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._capture_6() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET "DateStyle" TO 'ISO, MDY'
    SET "IntervalStyle" TO 'postgres'
    SET extra_float_digits TO '3'
    SET bytea_output TO 'hex'
    SET lc_monetary TO 'C'
    AS $$
DECLARE
    op "char";
    key _image;
    image _image;  -- the new row, or the deleted one
    was _image;    -- an update's old values, where they differ
    context text;
    hash bigint;
    event_id bigint;
    slot bigint;
    usual boolean; -- the change makes at most one event, from OLD and NEW alone
    outdated tid;  -- NEW's ctid, if a nested statement may have changed the row again
    reborn boolean; -- a nested statement may have given OLD's key to a row again
    ignored text;
BEGIN
    IF TG_OP = 'UPDATE' THEN
        op := 'u';
        image := # NEW;
        was := ((# OLD)) - image;
        usual := image ?& '{id}'::text[] AND NOT was ?| '{id}'::text[] AND NEW.xmax = '0' AND age(OLD.xmin) > 0;
        IF NOT usual THEN
            usual := image ?& '{id}'::text[] AND NOT was ?| '{id}'::text[]
                AND NOT (NEW.xmax <> '0' AND current_setting('rowpost.rewritten_6', true) IS NOT DISTINCT FROM 'on');
            ignored := CASE WHEN age(OLD.xmin) <= 0 THEN set_config('rowpost.rewritten_6', 'on', true) END;
        END IF;
    ELSIF TG_OP = 'INSERT' THEN
        op := 'c';
        image := # NEW;
        usual := image ?& '{id}'::text[]
            AND NOT (NEW.xmax <> '0' AND current_setting('rowpost.rewritten_6', true) IS NOT DISTINCT FROM 'on');
    ELSIF TG_OP = 'DELETE' THEN
        op := 'd';
        image := # OLD;
        usual := image ?& '{id}'::text[] AND NOT coalesce(nullif(current_setting('rowpost.born_6', true), '')::bigint
                > CASE WHEN age(OLD.xmin) > 0 THEN OLD.cmax::text::bigint ELSE -1 END, false);
        ignored := CASE WHEN age(OLD.xmin) <= 0 THEN set_config('rowpost.rewritten_6', 'on', true) END;
    ELSE
        PERFORM _capture_truncate(6, TG_RELID);
        RETURN NULL;
    END IF;

    IF NOT usual THEN
        IF op <> 'd' THEN
            outdated := CASE WHEN (NEW.xmax <> '0' AND current_setting('rowpost.rewritten_6', true) IS NOT DISTINCT FROM 'on') THEN NEW.ctid END;
        END IF;
        IF op <> 'c' THEN
            reborn := coalesce(nullif(current_setting('rowpost.born_6', true), '')::bigint
                > CASE WHEN age(OLD.xmin) > 0 THEN OLD.cmax::text::bigint ELSE -1 END, false);
        END IF;
        FOR op, key, image, was, hash IN
            SELECT * FROM _unusual_events('{"id": 6, "key": null, "active": true, "always": true, "filter": null, "source": "17883", "columns": null, "granted": [], "key_lost": false, "observed": {"oid": "17883", "name": "shop.item", "epoch": "17883 16571 14", "owner": "10", "columns": {"id": {"type": "23", "place": 1, "attnum": 1, "version": "767"}, "name": {"coll": "100", "type": "25", "place": 2, "attnum": 2, "version": "767"}}}, "queue_id": 5, "key_kinds": ["exact"], "key_names": ["id"], "table_name": "item", "schema_name": "shop", "known_columns": ["id", "name"], "except_columns": null, "send_new_columns": false, "unlisted_columns": null}', TG_RELID,
                CASE WHEN op <> 'c' THEN # OLD END, CASE WHEN op <> 'd' THEN # NEW END, outdated, reborn)
        LOOP
            IF current_setting('rowpost.context', true) <> '' THEN
                context := _context();
            END IF;
            event_id := _next_event_id();
            slot := pg_sequence_last_value('rowpost._pointer_5');
            IF slot = 1 THEN
                INSERT INTO rowpost._pending_5_1 (id, key_hash, txid, capture_id, size, lane, op, key, image, was, context)
                SELECT event_id, hash, txid_current(), '6',
                    pg_column_size(image) + coalesce(pg_column_size(was), 0) + coalesce(octet_length(context), 0),
                    abs(hash % 2), op, key, image, was, context
                WHERE pg_sequence_last_value('rowpost._pointer_5') = 1;
            ELSIF slot = 2 THEN
                INSERT INTO rowpost._pending_5_2 (id, key_hash, txid, capture_id, size, lane, op, key, image, was, context)
                SELECT event_id, hash, txid_current(), '6',
                    pg_column_size(image) + coalesce(pg_column_size(was), 0) + coalesce(octet_length(context), 0),
                    abs(hash % 2), op, key, image, was, context
                WHERE pg_sequence_last_value('rowpost._pointer_5') = 2;
            ELSIF slot = 3 THEN
                INSERT INTO rowpost._pending_5_3 (id, key_hash, txid, capture_id, size, lane, op, key, image, was, context)
                SELECT event_id, hash, txid_current(), '6',
                    pg_column_size(image) + coalesce(pg_column_size(was), 0) + coalesce(octet_length(context), 0),
                    abs(hash % 2), op, key, image, was, context
                WHERE pg_sequence_last_value('rowpost._pointer_5') = 3;
            ELSE
                FOUND := false;
            END IF;
            IF NOT FOUND THEN
                INSERT INTO rowpost._pending_5 (id, key_hash, txid, capture_id, size, lane, op, key, image, was, context, part)
                VALUES (event_id, hash, txid_current(), '6',
                    pg_column_size(image) + coalesce(pg_column_size(was), 0) + coalesce(octet_length(context), 0),
                    abs(hash % 2), op, key, image, was, context, _current_part('rowpost._pointer_5'));
            END IF;
            IF op = 'c' AND TG_OP <> 'DELETE' THEN
                ignored := set_config('rowpost.born_6', greatest(nullif(current_setting('rowpost.born_6', true), '')::bigint,
                    CASE WHEN NEW.xmax = '0' THEN NEW.cmin WHEN age(OLD.xmin) > 0 THEN OLD.cmax ELSE '4294967295' END::text::bigint)::text, true);
                IF current_setting('transaction_isolation') = 'serializable' THEN
                    ignored := _remember_key(hash, TG_RELID, NEW.ctid);
                END IF;
            END IF;
        END LOOP;
    ELSIF was IS NULL OR NOT was = '' THEN -- An update that changes no captured column makes no event.
        key := image & '{id}'::text[];
        hash := hashtextextended(coalesce(image -> 'id'::text, ''), 6);
        IF current_setting('rowpost.context', true) <> '' THEN
            context := _context();
        END IF;
        event_id := _next_event_id();
        slot := pg_sequence_last_value('rowpost._pointer_5');
        IF slot = 1 THEN
            INSERT INTO rowpost._pending_5_1 (id, key_hash, txid, capture_id, size, lane, op, key, image, was, context)
            SELECT event_id, hash, txid_current(), '6',
                pg_column_size(image) + coalesce(pg_column_size(was), 0) + coalesce(octet_length(context), 0),
                abs(hash % 2), op, key, image, was, context
            WHERE pg_sequence_last_value('rowpost._pointer_5') = 1;
        ELSIF slot = 2 THEN
            INSERT INTO rowpost._pending_5_2 (id, key_hash, txid, capture_id, size, lane, op, key, image, was, context)
            SELECT event_id, hash, txid_current(), '6',
                pg_column_size(image) + coalesce(pg_column_size(was), 0) + coalesce(octet_length(context), 0),
                abs(hash % 2), op, key, image, was, context
            WHERE pg_sequence_last_value('rowpost._pointer_5') = 2;
        ELSIF slot = 3 THEN
            INSERT INTO rowpost._pending_5_3 (id, key_hash, txid, capture_id, size, lane, op, key, image, was, context)
            SELECT event_id, hash, txid_current(), '6',
                pg_column_size(image) + coalesce(pg_column_size(was), 0) + coalesce(octet_length(context), 0),
                abs(hash % 2), op, key, image, was, context
            WHERE pg_sequence_last_value('rowpost._pointer_5') = 3;
        ELSE
            FOUND := false;
        END IF;
        IF NOT FOUND THEN
            INSERT INTO rowpost._pending_5 (id, key_hash, txid, capture_id, size, lane, op, key, image, was, context, part)
            VALUES (event_id, hash, txid_current(), '6',
                pg_column_size(image) + coalesce(pg_column_size(was), 0) + coalesce(octet_length(context), 0),
                abs(hash % 2), op, key, image, was, context, _current_part('rowpost._pointer_5'));
        END IF;
        IF op = 'c' THEN
            ignored := set_config('rowpost.born_6', greatest(nullif(current_setting('rowpost.born_6', true), '')::bigint,
                CASE WHEN NEW.xmax = '0' THEN NEW.cmin WHEN age(OLD.xmin) > 0 THEN OLD.cmax ELSE '4294967295' END::text::bigint)::text, true);
            IF current_setting('transaction_isolation') = 'serializable' THEN
                ignored := _remember_key(hash, TG_RELID, NEW.ctid);
            END IF;
        END IF;
    END IF;
    RETURN NULL;
END$$;


--
-- Name: _capture_7(); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._capture_7() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET "DateStyle" TO 'ISO, MDY'
    SET "IntervalStyle" TO 'postgres'
    SET extra_float_digits TO '3'
    SET bytea_output TO 'hex'
    SET lc_monetary TO 'C'
    AS $$
DECLARE
    op "char";
    key _image;
    image _image;  -- the new row, or the deleted one
    was _image;    -- an update's old values, where they differ
    context text;
    hash bigint;
    event_id bigint;
    slot bigint;
    usual boolean; -- the change makes at most one event, from OLD and NEW alone
    outdated tid;  -- NEW's ctid, if a nested statement may have changed the row again
    reborn boolean; -- a nested statement may have given OLD's key to a row again
    ignored text;
BEGIN
    IF TG_OP = 'UPDATE' THEN
        op := 'u';
        image := # NEW;
        was := ((# OLD) & '{name,id}'::text[]) - image;
        usual := image ?& '{id}'::text[] AND _has_names('18031'::regclass, '{"id": 1, "name": 2, "passport": 3}') AND NOT was ?| '{id}'::text[] AND NEW.xmax = '0' AND age(OLD.xmin) > 0;
        IF NOT usual THEN
            usual := image ?& '{id}'::text[] AND _has_names('18031'::regclass, '{"id": 1, "name": 2, "passport": 3}') AND NOT was ?| '{id}'::text[]
                AND NOT (NEW.xmax <> '0' AND current_setting('rowpost.rewritten_7', true) IS NOT DISTINCT FROM 'on');
            ignored := CASE WHEN age(OLD.xmin) <= 0 THEN set_config('rowpost.rewritten_7', 'on', true) END;
        END IF;
    ELSIF TG_OP = 'INSERT' THEN
        op := 'c';
        image := # NEW;
        usual := image ?& '{id}'::text[] AND _has_names('18031'::regclass, '{"id": 1, "name": 2, "passport": 3}')
            AND NOT (NEW.xmax <> '0' AND current_setting('rowpost.rewritten_7', true) IS NOT DISTINCT FROM 'on');
    ELSIF TG_OP = 'DELETE' THEN
        op := 'd';
        image := # OLD;
        usual := image ?& '{id}'::text[] AND _has_names('18031'::regclass, '{"id": 1, "name": 2, "passport": 3}') AND NOT coalesce(nullif(current_setting('rowpost.born_7', true), '')::bigint
                > CASE WHEN age(OLD.xmin) > 0 THEN OLD.cmax::text::bigint ELSE -1 END, false);
        ignored := CASE WHEN age(OLD.xmin) <= 0 THEN set_config('rowpost.rewritten_7', 'on', true) END;
    ELSE
        PERFORM _capture_truncate(7, TG_RELID);
        RETURN NULL;
    END IF;

    IF NOT usual THEN
        IF op <> 'd' THEN
            outdated := CASE WHEN (NEW.xmax <> '0' AND current_setting('rowpost.rewritten_7', true) IS NOT DISTINCT FROM 'on') THEN NEW.ctid END;
        END IF;
        IF op <> 'c' THEN
            reborn := coalesce(nullif(current_setting('rowpost.born_7', true), '')::bigint
                > CASE WHEN age(OLD.xmin) > 0 THEN OLD.cmax::text::bigint ELSE -1 END, false);
        END IF;
        FOR op, key, image, was, hash IN
            SELECT * FROM _unusual_events('{"id": 7, "key": null, "active": true, "always": true, "filter": null, "source": "18031", "columns": ["name"], "granted": [], "key_lost": false, "observed": {"oid": "18031", "name": "public.guest", "epoch": "18031 16571 14", "owner": "10", "columns": {"id": {"type": "23", "place": 1, "attnum": 1, "version": "776"}, "name": {"coll": "100", "type": "25", "place": 2, "attnum": 2, "version": "776"}, "passport": {"coll": "100", "type": "25", "place": 3, "attnum": 3, "version": "776"}}}, "queue_id": 6, "key_kinds": ["exact"], "key_names": ["id"], "table_name": "guest", "schema_name": "public", "known_columns": ["id", "name"], "except_columns": null, "send_new_columns": false, "unlisted_columns": ["passport"]}', TG_RELID,
                CASE WHEN op <> 'c' THEN # OLD END, CASE WHEN op <> 'd' THEN # NEW END, outdated, reborn)
        LOOP
            IF current_setting('rowpost.context', true) <> '' THEN
                context := _context();
            END IF;
            event_id := _next_event_id();
            slot := pg_sequence_last_value('rowpost._pointer_6');
            IF slot = 1 THEN
                INSERT INTO rowpost._pending_6_1 (id, key_hash, txid, capture_id, size, lane, op, key, image, was, context)
                SELECT event_id, hash, txid_current(), '7',
                    pg_column_size(image) + coalesce(pg_column_size(was), 0) + coalesce(octet_length(context), 0),
                    abs(hash % 2), op, key, image, was, context
                WHERE pg_sequence_last_value('rowpost._pointer_6') = 1;
            ELSIF slot = 2 THEN
                INSERT INTO rowpost._pending_6_2 (id, key_hash, txid, capture_id, size, lane, op, key, image, was, context)
                SELECT event_id, hash, txid_current(), '7',
                    pg_column_size(image) + coalesce(pg_column_size(was), 0) + coalesce(octet_length(context), 0),
                    abs(hash % 2), op, key, image, was, context
                WHERE pg_sequence_last_value('rowpost._pointer_6') = 2;
            ELSIF slot = 3 THEN
                INSERT INTO rowpost._pending_6_3 (id, key_hash, txid, capture_id, size, lane, op, key, image, was, context)
                SELECT event_id, hash, txid_current(), '7',
                    pg_column_size(image) + coalesce(pg_column_size(was), 0) + coalesce(octet_length(context), 0),
                    abs(hash % 2), op, key, image, was, context
                WHERE pg_sequence_last_value('rowpost._pointer_6') = 3;
            ELSE
                FOUND := false;
            END IF;
            IF NOT FOUND THEN
                INSERT INTO rowpost._pending_6 (id, key_hash, txid, capture_id, size, lane, op, key, image, was, context, part)
                VALUES (event_id, hash, txid_current(), '7',
                    pg_column_size(image) + coalesce(pg_column_size(was), 0) + coalesce(octet_length(context), 0),
                    abs(hash % 2), op, key, image, was, context, _current_part('rowpost._pointer_6'));
            END IF;
            IF op = 'c' AND TG_OP <> 'DELETE' THEN
                ignored := set_config('rowpost.born_7', greatest(nullif(current_setting('rowpost.born_7', true), '')::bigint,
                    CASE WHEN NEW.xmax = '0' THEN NEW.cmin WHEN age(OLD.xmin) > 0 THEN OLD.cmax ELSE '4294967295' END::text::bigint)::text, true);
                IF current_setting('transaction_isolation') = 'serializable' THEN
                    ignored := _remember_key(hash, TG_RELID, NEW.ctid);
                END IF;
            END IF;
        END LOOP;
    ELSIF was IS NULL OR NOT was = '' THEN -- An update that changes no captured column makes no event.
        image := image & '{name,id}'::text[];
        key := image & '{id}'::text[];
        hash := hashtextextended(coalesce(image -> 'id'::text, ''), 7);
        IF current_setting('rowpost.context', true) <> '' THEN
            context := _context();
        END IF;
        event_id := _next_event_id();
        slot := pg_sequence_last_value('rowpost._pointer_6');
        IF slot = 1 THEN
            INSERT INTO rowpost._pending_6_1 (id, key_hash, txid, capture_id, size, lane, op, key, image, was, context)
            SELECT event_id, hash, txid_current(), '7',
                pg_column_size(image) + coalesce(pg_column_size(was), 0) + coalesce(octet_length(context), 0),
                abs(hash % 2), op, key, image, was, context
            WHERE pg_sequence_last_value('rowpost._pointer_6') = 1;
        ELSIF slot = 2 THEN
            INSERT INTO rowpost._pending_6_2 (id, key_hash, txid, capture_id, size, lane, op, key, image, was, context)
            SELECT event_id, hash, txid_current(), '7',
                pg_column_size(image) + coalesce(pg_column_size(was), 0) + coalesce(octet_length(context), 0),
                abs(hash % 2), op, key, image, was, context
            WHERE pg_sequence_last_value('rowpost._pointer_6') = 2;
        ELSIF slot = 3 THEN
            INSERT INTO rowpost._pending_6_3 (id, key_hash, txid, capture_id, size, lane, op, key, image, was, context)
            SELECT event_id, hash, txid_current(), '7',
                pg_column_size(image) + coalesce(pg_column_size(was), 0) + coalesce(octet_length(context), 0),
                abs(hash % 2), op, key, image, was, context
            WHERE pg_sequence_last_value('rowpost._pointer_6') = 3;
        ELSE
            FOUND := false;
        END IF;
        IF NOT FOUND THEN
            INSERT INTO rowpost._pending_6 (id, key_hash, txid, capture_id, size, lane, op, key, image, was, context, part)
            VALUES (event_id, hash, txid_current(), '7',
                pg_column_size(image) + coalesce(pg_column_size(was), 0) + coalesce(octet_length(context), 0),
                abs(hash % 2), op, key, image, was, context, _current_part('rowpost._pointer_6'));
        END IF;
        IF op = 'c' THEN
            ignored := set_config('rowpost.born_7', greatest(nullif(current_setting('rowpost.born_7', true), '')::bigint,
                CASE WHEN NEW.xmax = '0' THEN NEW.cmin WHEN age(OLD.xmin) > 0 THEN OLD.cmax ELSE '4294967295' END::text::bigint)::text, true);
            IF current_setting('transaction_isolation') = 'serializable' THEN
                ignored := _remember_key(hash, TG_RELID, NEW.ctid);
            END IF;
        END IF;
    END IF;
    RETURN NULL;
END$$;


--
-- Name: _capture_8(); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._capture_8() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET "DateStyle" TO 'ISO, MDY'
    SET "IntervalStyle" TO 'postgres'
    SET extra_float_digits TO '3'
    SET bytea_output TO 'hex'
    SET lc_monetary TO 'C'
    AS $$
DECLARE
    op "char";
    key _image;
    image _image;  -- the new row, or the deleted one
    was _image;    -- an update's old values, where they differ
    context text;
    hash bigint;
    event_id bigint;
    slot bigint;
    usual boolean; -- the change makes at most one event, from OLD and NEW alone
    outdated tid;  -- NEW's ctid, if a nested statement may have changed the row again
    reborn boolean; -- a nested statement may have given OLD's key to a row again
    ignored text;
BEGIN
    IF TG_OP = 'UPDATE' THEN
        op := 'u';
        image := # NEW;
        was := ((# OLD) - '{photo}'::text[]) - image;
        usual := image ?& '{id}'::text[] AND _has_names('18023'::regclass, '{"at": 3, "id": 1, "name": 2, "photo": 4}') AND NOT was ?| '{id}'::text[] AND NEW.xmax = '0' AND age(OLD.xmin) > 0;
        IF NOT usual THEN
            usual := image ?& '{id}'::text[] AND _has_names('18023'::regclass, '{"at": 3, "id": 1, "name": 2, "photo": 4}') AND NOT was ?| '{id}'::text[]
                AND NOT (NEW.xmax <> '0' AND current_setting('rowpost.rewritten_8', true) IS NOT DISTINCT FROM 'on');
            ignored := CASE WHEN age(OLD.xmin) <= 0 THEN set_config('rowpost.rewritten_8', 'on', true) END;
        END IF;
    ELSIF TG_OP = 'INSERT' THEN
        op := 'c';
        image := # NEW;
        usual := image ?& '{id}'::text[] AND _has_names('18023'::regclass, '{"at": 3, "id": 1, "name": 2, "photo": 4}')
            AND NOT (NEW.xmax <> '0' AND current_setting('rowpost.rewritten_8', true) IS NOT DISTINCT FROM 'on');
    ELSIF TG_OP = 'DELETE' THEN
        op := 'd';
        image := # OLD;
        usual := image ?& '{id}'::text[] AND _has_names('18023'::regclass, '{"at": 3, "id": 1, "name": 2, "photo": 4}') AND NOT coalesce(nullif(current_setting('rowpost.born_8', true), '')::bigint
                > CASE WHEN age(OLD.xmin) > 0 THEN OLD.cmax::text::bigint ELSE -1 END, false);
        ignored := CASE WHEN age(OLD.xmin) <= 0 THEN set_config('rowpost.rewritten_8', 'on', true) END;
    ELSE
        PERFORM _capture_truncate(8, TG_RELID);
        RETURN NULL;
    END IF;

    IF NOT usual THEN
        IF op <> 'd' THEN
            outdated := CASE WHEN (NEW.xmax <> '0' AND current_setting('rowpost.rewritten_8', true) IS NOT DISTINCT FROM 'on') THEN NEW.ctid END;
        END IF;
        IF op <> 'c' THEN
            reborn := coalesce(nullif(current_setting('rowpost.born_8', true), '')::bigint
                > CASE WHEN age(OLD.xmin) > 0 THEN OLD.cmax::text::bigint ELSE -1 END, false);
        END IF;
        FOR op, key, image, was, hash IN
            SELECT * FROM _unusual_events('{"id": 8, "key": null, "active": true, "always": true, "filter": null, "source": "18023", "columns": null, "granted": [], "key_lost": false, "observed": {"oid": "18023", "name": "public.visit", "epoch": "18023 16571 14", "owner": "10", "columns": {"at": {"type": "1184", "place": 3, "attnum": 3, "version": "776"}, "id": {"type": "23", "place": 1, "attnum": 1, "version": "776"}, "name": {"coll": "100", "type": "25", "place": 2, "attnum": 2, "version": "776"}, "photo": {"type": "17", "place": 4, "attnum": 4, "version": "776"}}}, "queue_id": 6, "key_kinds": ["exact"], "key_names": ["id"], "table_name": "visit", "schema_name": "public", "known_columns": ["id", "name", "at"], "except_columns": ["photo"], "send_new_columns": true, "unlisted_columns": null}', TG_RELID,
                CASE WHEN op <> 'c' THEN # OLD END, CASE WHEN op <> 'd' THEN # NEW END, outdated, reborn)
        LOOP
            IF current_setting('rowpost.context', true) <> '' THEN
                context := _context();
            END IF;
            event_id := _next_event_id();
            slot := pg_sequence_last_value('rowpost._pointer_6');
            IF slot = 1 THEN
                INSERT INTO rowpost._pending_6_1 (id, key_hash, txid, capture_id, size, lane, op, key, image, was, context)
                SELECT event_id, hash, txid_current(), '8',
                    pg_column_size(image) + coalesce(pg_column_size(was), 0) + coalesce(octet_length(context), 0),
                    abs(hash % 2), op, key, image, was, context
                WHERE pg_sequence_last_value('rowpost._pointer_6') = 1;
            ELSIF slot = 2 THEN
                INSERT INTO rowpost._pending_6_2 (id, key_hash, txid, capture_id, size, lane, op, key, image, was, context)
                SELECT event_id, hash, txid_current(), '8',
                    pg_column_size(image) + coalesce(pg_column_size(was), 0) + coalesce(octet_length(context), 0),
                    abs(hash % 2), op, key, image, was, context
                WHERE pg_sequence_last_value('rowpost._pointer_6') = 2;
            ELSIF slot = 3 THEN
                INSERT INTO rowpost._pending_6_3 (id, key_hash, txid, capture_id, size, lane, op, key, image, was, context)
                SELECT event_id, hash, txid_current(), '8',
                    pg_column_size(image) + coalesce(pg_column_size(was), 0) + coalesce(octet_length(context), 0),
                    abs(hash % 2), op, key, image, was, context
                WHERE pg_sequence_last_value('rowpost._pointer_6') = 3;
            ELSE
                FOUND := false;
            END IF;
            IF NOT FOUND THEN
                INSERT INTO rowpost._pending_6 (id, key_hash, txid, capture_id, size, lane, op, key, image, was, context, part)
                VALUES (event_id, hash, txid_current(), '8',
                    pg_column_size(image) + coalesce(pg_column_size(was), 0) + coalesce(octet_length(context), 0),
                    abs(hash % 2), op, key, image, was, context, _current_part('rowpost._pointer_6'));
            END IF;
            IF op = 'c' AND TG_OP <> 'DELETE' THEN
                ignored := set_config('rowpost.born_8', greatest(nullif(current_setting('rowpost.born_8', true), '')::bigint,
                    CASE WHEN NEW.xmax = '0' THEN NEW.cmin WHEN age(OLD.xmin) > 0 THEN OLD.cmax ELSE '4294967295' END::text::bigint)::text, true);
                IF current_setting('transaction_isolation') = 'serializable' THEN
                    ignored := _remember_key(hash, TG_RELID, NEW.ctid);
                END IF;
            END IF;
        END LOOP;
    ELSIF was IS NULL OR NOT was = '' THEN -- An update that changes no captured column makes no event.
        image := image - '{photo}'::text[];
        key := image & '{id}'::text[];
        hash := hashtextextended(coalesce(image -> 'id'::text, ''), 8);
        IF current_setting('rowpost.context', true) <> '' THEN
            context := _context();
        END IF;
        event_id := _next_event_id();
        slot := pg_sequence_last_value('rowpost._pointer_6');
        IF slot = 1 THEN
            INSERT INTO rowpost._pending_6_1 (id, key_hash, txid, capture_id, size, lane, op, key, image, was, context)
            SELECT event_id, hash, txid_current(), '8',
                pg_column_size(image) + coalesce(pg_column_size(was), 0) + coalesce(octet_length(context), 0),
                abs(hash % 2), op, key, image, was, context
            WHERE pg_sequence_last_value('rowpost._pointer_6') = 1;
        ELSIF slot = 2 THEN
            INSERT INTO rowpost._pending_6_2 (id, key_hash, txid, capture_id, size, lane, op, key, image, was, context)
            SELECT event_id, hash, txid_current(), '8',
                pg_column_size(image) + coalesce(pg_column_size(was), 0) + coalesce(octet_length(context), 0),
                abs(hash % 2), op, key, image, was, context
            WHERE pg_sequence_last_value('rowpost._pointer_6') = 2;
        ELSIF slot = 3 THEN
            INSERT INTO rowpost._pending_6_3 (id, key_hash, txid, capture_id, size, lane, op, key, image, was, context)
            SELECT event_id, hash, txid_current(), '8',
                pg_column_size(image) + coalesce(pg_column_size(was), 0) + coalesce(octet_length(context), 0),
                abs(hash % 2), op, key, image, was, context
            WHERE pg_sequence_last_value('rowpost._pointer_6') = 3;
        ELSE
            FOUND := false;
        END IF;
        IF NOT FOUND THEN
            INSERT INTO rowpost._pending_6 (id, key_hash, txid, capture_id, size, lane, op, key, image, was, context, part)
            VALUES (event_id, hash, txid_current(), '8',
                pg_column_size(image) + coalesce(pg_column_size(was), 0) + coalesce(octet_length(context), 0),
                abs(hash % 2), op, key, image, was, context, _current_part('rowpost._pointer_6'));
        END IF;
        IF op = 'c' THEN
            ignored := set_config('rowpost.born_8', greatest(nullif(current_setting('rowpost.born_8', true), '')::bigint,
                CASE WHEN NEW.xmax = '0' THEN NEW.cmin WHEN age(OLD.xmin) > 0 THEN OLD.cmax ELSE '4294967295' END::text::bigint)::text, true);
            IF current_setting('transaction_isolation') = 'serializable' THEN
                ignored := _remember_key(hash, TG_RELID, NEW.ctid);
            END IF;
        END IF;
    END IF;
    RETURN NULL;
END$$;


--
-- Name: _capture_9(); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._capture_9() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET "DateStyle" TO 'ISO, MDY'
    SET "IntervalStyle" TO 'postgres'
    SET extra_float_digits TO '3'
    SET bytea_output TO 'hex'
    SET lc_monetary TO 'C'
    AS $$
DECLARE
    image _image;
    was _image;
BEGIN
    IF TG_OP = 'TRUNCATE' THEN
        PERFORM _capture_truncate_for_view(9, TG_RELID);
    ELSIF TG_ARGV[0] = '4' THEN
        IF TG_OP = 'UPDATE' THEN
            image := # NEW;
            was := (# OLD) - image;
            IF was - '{photo}'::text[] = '' THEN
                RETURN NULL;
            END IF;
            was := image || was;
        ELSE
            image := CASE TG_OP WHEN 'INSERT' THEN # NEW ELSE # OLD END;
        END IF;
        IF NOT image ?& '{id}'::text[] THEN
            image := _with_former_names(image, 18023, '{"id": 1}');
            was := _with_former_names(was, 18023, '{"id": 1}');
        END IF;
        image := image & '{id}'::text[];
        was := was & '{id}'::text[];
        INSERT INTO _change_in_part
        VALUES (_next_event_id(), clock_timestamp(), 4, image, CASE WHEN NOT was = image THEN was END, _lock_view_part('rowpost._view_pointer_9'));
    END IF;
    RETURN NULL;
END$$;


--
-- Name: _capture_fix(rowpost._queue, rowpost._capture, regclass); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._capture_fix(q rowpost._queue, c rowpost._capture, target regclass) RETURNS text
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    present constant text[] := _column_names(target);
    dropped constant text[] := CASE WHEN target = c.source THEN _without(c.except_columns, present) END;
    filter constant text := _current_filter(c);
    replaces constant boolean := target <> c.source AND target IS NOT DISTINCT FROM _with_first_name(c);
    k record;
    call text;
    hint text;
BEGIN
    SELECT names, is_primary INTO k FROM _unique_keys(target) WHERE flaw IS NULL
    ORDER BY names @> c.key_names AND names <@ c.key_names DESC, names && c.except_columns, is_primary DESC, index LIMIT 1;
    call := format('SELECT rowpost.capture(%s);', concat_ws(', ', quote_literal(q.name), quote_literal(target),
        CASE WHEN c.columns IS NOT NULL THEN 'columns => '
            || quote_literal(ARRAY(SELECT name FROM unnest(c.columns) name WHERE name = ANY (c.known_columns) AND name = ANY (present))) END,
        CASE WHEN c.except_columns IS NOT NULL THEN 'except_columns => '
            || quote_literal(nullif(dropped || _without(present, c.known_columns || _without(k.names, c.except_columns)), '{}')) END,
        'filter => ' || quote_literal(coalesce(filter, c.filter)),
        CASE WHEN NOT k.is_primary OR k.names @> c.key AND k.names <@ c.key THEN 'key => ' || quote_literal(k.names) END,
        CASE WHEN c.send_new_columns THEN 'send_new_columns => true' END,
        CASE WHEN target <> c.source AND NOT c.always THEN 'always => false' END, 'replace => true'));
    IF replaces THEN
        call := format('SELECT rowpost.uncapture(%L, %L); %s', q.name, c.source, call);
    END IF;

    PERFORM _check_table(target);
    PERFORM _choose_key(target, k.names);
    PERFORM _former_capture(q, target) WHERE NOT replaces;
    RETURN CASE
        WHEN k.names && c.except_columns THEN _advice(format('the only key of %s has an excluded column', target), 'Add another key.', call)
        WHEN c.filter IS NOT NULL AND (filter IS NULL OR EXISTS (
                SELECT attname, atttypid FROM pg_attribute WHERE attrelid = c.source AND attnum > 0 AND NOT attisdropped AND _mentions(filter, attname)
                EXCEPT SELECT attname, atttypid FROM pg_attribute WHERE attrelid = target))
            THEN _advice(format('the filter may not fit the columns of %s', target), 'Check it.', call)
        ELSE call END;
EXCEPTION WHEN syntax_error_or_access_rule_violation THEN
    GET STACKED DIAGNOSTICS hint = PG_EXCEPTION_HINT;
    RETURN _advice(SQLERRM, hint, call);
END $$;


--
-- Name: _capture_for_step(integer); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._capture_for_step(capture integer) RETURNS rowpost._capture
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
    PERFORM _queue_for((SELECT name FROM _queue s JOIN _capture c ON c.queue_id = s.id WHERE c.id = capture), '{worker}');
    PERFORM _require_read_committed('a view', 'to be read as it is now');
    IF NOT pg_try_advisory_xact_lock_shared(_view_lock(capture, 'steps')) THEN
        RETURN NULL;
    END IF;
    RETURN (SELECT c FROM _capture c JOIN _view v ON v.capture_id = c.id WHERE c.id = capture);
END $$;


--
-- Name: _capture_is_whole(integer); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._capture_is_whole(capture_id integer) RETURNS boolean
    LANGUAGE plpgsql STABLE SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
    IF EXISTS (SELECT FROM _view v WHERE v.capture_id = _capture_is_whole.capture_id) THEN
        RETURN (
            SELECT coalesce(bool_and(1 + (m = l.base_table)::integer <= (
                SELECT count(*) FROM pg_trigger t WHERE t.tgrelid = m AND (t.tgenabled = 'A' OR t.tgenabled = 'O' AND NOT c.always)
                    AND t.tgname IN (format('!rowpost_%s_link_%s', l.capture_id, l.id),
                        CASE m WHEN l.base_table THEN format('!rowpost_%s_truncate', l.capture_id) END))), false)
            FROM _capture c JOIN _link l ON l.capture_id = c.id, _members(l.base_table) m WHERE c.id = _capture_is_whole.capture_id);
    END IF;
    RETURN (
        SELECT coalesce(bool_and(CASE WHEN c.filter IS NULL THEN 1 ELSE 5 END + (m = c.source)::integer <= (
            SELECT count(*) FROM pg_trigger t
            WHERE t.tgrelid = m AND t.tgfoid = to_regproc('_capture_' || c.id) AND (m = c.source OR t.tgtype & 1 = 1)
                AND (t.tgenabled = 'A' OR t.tgenabled = 'O' AND NOT c.always))), false)
        FROM _capture c, _members(c.source) m WHERE c.id = capture_id);
END $$;


--
-- Name: _capture_schema_fix(rowpost._queue, regclass, text); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._capture_schema_fix(q rowpost._queue, target regclass, call text) RETURNS text
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    hint text;
BEGIN
    PERFORM _check_table(target), _former_capture(q, target) WHERE target IS NOT NULL;
    RETURN call;
EXCEPTION WHEN syntax_error_or_access_rule_violation THEN
    GET STACKED DIAGNOSTICS hint = PG_EXCEPTION_HINT;
    RETURN _advice(SQLERRM, hint, call);
END $$;


--
-- Name: _capture_to_load(integer); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._capture_to_load(capture integer) RETURNS rowpost._capture
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
    PERFORM _queue_for(q.name, '{worker}') FROM _capture c JOIN _queue q ON q.id = c.queue_id WHERE c.id = capture;
    RETURN (SELECT c FROM _capture c WHERE id = capture);
END $$;


--
-- Name: _capture_to_repair(integer, text); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._capture_to_repair(capture integer, lock_mode text) RETURNS rowpost._capture
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    c constant _capture := _capture_to_verify(capture);
BEGIN
    PERFORM _require_read_committed('a repair', 'to see each row as it is now');
    EXECUTE format('LOCK TABLE %s IN %s MODE', c.source, lock_mode);
    RETURN _refresh_capture(c.id);
END $$;


--
-- Name: _capture_to_verify(integer); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._capture_to_verify(capture integer) RETURNS rowpost._capture
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    c constant _capture := (SELECT s FROM _capture s JOIN pg_class t ON t.oid = s.source WHERE s.id = capture AND s.active);
BEGIN
    IF c.id IS NULL THEN
        RAISE object_not_in_prerequisite_state USING MESSAGE = 'the table is no longer captured';
    END IF;
    PERFORM _queue_for(name, '{operator,admin,worker}') FROM _queue WHERE id = c.queue_id;
    RETURN c;
END $$;


--
-- Name: _capture_truncate(integer, regclass); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._capture_truncate(capture_id integer, relation regclass) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET row_security TO 'off'
    SET jit TO 'off'
    AS $_$
DECLARE
    setting constant text := 'rowpost.truncated_' || capture_id::text;
    done constant text := coalesce(current_setting(setting, true), '');
    c _capture;
    leaves oid[];
    files text;
BEGIN
    IF strpos(done, _file_tag(relation)) > 0 THEN
        RETURN;
    ELSIF current_setting('transaction_isolation') IN ('repeatable read', 'serializable') THEN
        PERFORM _suspect(capture_id, 'a TRUNCATE under REPEATABLE READ or SERIALIZABLE may have removed rows that it didn''t see');
    END IF;
    SELECT * INTO c FROM _capture WHERE id = capture_id;
    IF NOT FOUND OR relation <> c.source AND c.source NOT IN (SELECT pg_partition_ancestors(relation)) THEN
        RETURN; -- A detached partition keeps this trigger.
    END IF;
    SELECT array_agg(r.oid) FILTER (WHERE pg_relation_size(m) > 0), string_agg(_file_tag(m), '') FILTER (WHERE age(r.xmin) > 0)
    INTO leaves, files
    FROM _members(relation) m JOIN pg_class r ON r.oid = m
    WHERE r.relkind = 'r' AND strpos(done, _file_tag(m)) = 0
        AND (m = relation OR age(r.xmin) > 0 OR relation = c.source AND NOT _sees_truncate(c, m));
    PERFORM set_config(setting, concat(done, files), true);
    IF leaves <> '{}' THEN
        c := _follow(c, _observe_columns(c));
        EXECUTE _enqueue_sql(c, 'd', format('SELECT %s FROM %s WHERE new.tableoid = ANY ($1) AND %s', _image_sql(c),
            _table_sql(CASE WHEN has_table_privilege(relation, 'SELECT') THEN relation ELSE c.source END), _filter_sql(c)))
            USING leaves;
    END IF;
EXCEPTION WHEN syntax_error_or_access_rule_violation OR object_not_in_prerequisite_state OR data_exception OR feature_not_supported THEN
    PERFORM _suspect(capture_id, 'a TRUNCATE could not be captured: '
        || CASE WHEN SQLSTATE LIKE '22%' THEN 'the filter raised an error' ELSE SQLERRM END);
END $_$;


--
-- Name: _capture_truncate_for_view(integer, regclass); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._capture_truncate_for_view(capture integer, relation regclass) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET row_security TO 'off'
    SET jit TO 'off'
    AS $_$
DECLARE
    c constant _capture := (SELECT s FROM _capture s WHERE id = capture);
    leaves constant oid[] := ARRAY(
        SELECT oid FROM _members(relation) m JOIN pg_class ON oid = m WHERE relkind = 'r' AND (m = relation OR NOT _sees_truncate(c, m)));
    l _link;
BEGIN
    IF current_setting('transaction_isolation') IN ('repeatable read', 'serializable') THEN
        PERFORM _suspect(capture, 'a TRUNCATE under REPEATABLE READ or SERIALIZABLE may have removed rows that it didn''t see');
    END IF;
    FOR l IN
        SELECT * FROM _link
        WHERE capture_id = capture AND leaves <> '{}' AND (base_table = relation OR base_table IN (SELECT pg_partition_ancestors(relation)))
    LOOP
        EXECUTE format($sql$
            INSERT INTO _change_in_part SELECT _next_event_id(), clock_timestamp(), $1, image, NULL, $6
            FROM (SELECT DISTINCT %s & $2 FROM %s WHERE new.tableoid = ANY ($3)) truncated (image)
            $sql$, CASE WHEN l.columns <@ _column_names(relation) THEN '(# new.*)' ELSE '_with_former_names(# new.*, $4, $5)' END,
            _table_sql(CASE WHEN has_table_privilege(relation, 'SELECT') THEN relation ELSE l.base_table END))
            USING l.id, l.columns, leaves, l.base_table, c.observed -> 'view' -> 'numbers' -> l.id::text, _lock_view_part(_view_pointer(capture));
    END LOOP;
EXCEPTION WHEN syntax_error_or_access_rule_violation OR object_not_in_prerequisite_state OR data_exception OR feature_not_supported THEN
    PERFORM _suspect(capture, 'a TRUNCATE could not be captured: '
        || CASE WHEN SQLSTATE LIKE '22%' THEN 'a virtual column raised an error' ELSE SQLERRM END);
END $_$;


--
-- Name: _capture_view_call(text, text, text[], jsonb, boolean); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._capture_view_call(queue text, source text, key text[], links jsonb, replace boolean) RETURNS text
    LANGUAGE sql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
    SELECT format('SELECT rowpost.capture_view(%s);', concat_ws(', ', quote_literal(queue), quote_literal(source), 'key => ' || quote_literal(key),
        'links => ' || quote_literal(links::text), CASE WHEN replace THEN 'replace => true' END))
$$;


--
-- Name: _capture_view_fix(rowpost._queue, rowpost._capture); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._capture_view_fix(q rowpost._queue, c rowpost._capture, OUT fix text, OUT runs boolean) RETURNS record
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET jit TO 'off'
    AS $$
DECLARE
    target constant regclass := coalesce((SELECT oid FROM pg_class WHERE oid = c.source), _with_first_name(c));
    given record;
    hint text;
BEGIN
    SELECT coalesce(array_agg(base_table) FILTER (WHERE r.oid IS NOT NULL), '{}') AS tables,
        coalesce(array_agg(query) FILTER (WHERE r.oid IS NOT NULL), '{}') AS queries,
        jsonb_object_agg(base_table, query) FILTER (WHERE r.oid IS NOT NULL) AS links,
        min(query) FILTER (WHERE c.observed -> 'view' -> 'given' ->> l.id::text <> _link_names(l)) AS in_doubt
    INTO given FROM _link l LEFT JOIN pg_class r ON r.oid = base_table WHERE capture_id = c.id AND NOT derived;
    fix := _capture_view_call(q.name, coalesce(target::text, format('%I.%I', c.schema_name, c.table_name)), c.key_names, given.links, true);
    runs := false;
    IF target IS NULL OR (_former_capture(q, target)).id <> c.id THEN
        fix := 'Create it again, and then run ' || rtrim(fix, ';');
    ELSIF given.in_doubt IS NOT NULL THEN
        fix := _advice('a link names a table or a column that has changed', format('Correct %L.', given.in_doubt), fix);
    ELSE
        PERFORM _check_view(target, c.key_names);
        PERFORM _plan_links(q.name, target, c.key_names, given.tables, given.queries, true);
        PERFORM _check_view_owners(target);
        runs := true;
    END IF;
EXCEPTION
    WHEN invalid_table_definition THEN -- Its hint has a better call.
        GET STACKED DIAGNOSTICS hint = PG_EXCEPTION_HINT;
        fix := rtrim(hint, ';');
    WHEN syntax_error_or_access_rule_violation OR invalid_parameter_value OR feature_not_supported THEN
        GET STACKED DIAGNOSTICS hint = PG_EXCEPTION_HINT;
        fix := _advice(SQLERRM, hint, fix);
END $$;


--
-- Name: _catalog_hashes(integer[]); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._catalog_hashes(captures integer[]) RETURNS TABLE(capture_id integer, hash bigint)
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
DECLARE
    epoch constant text := concat_ws(' ', '_capture'::regclass::oid, current_setting('server_version_num')::integer / 10000);
    since_crash uuid;
BEGIN
    IF NOT pg_is_in_recovery() THEN
        since_crash := (SELECT id FROM _since_crash);
    END IF;
    RETURN QUERY
    WITH tables AS MATERIALIZED (
        SELECT c.id, columns.user_types, hash_record_extended((epoch, r.relowner, columns.hash, keys.hash, members.hash), 0) AS hash
        FROM unnest(captures) c (id),
            LATERAL (
                SELECT oid, relkind, relowner FROM pg_class
                WHERE oid = (SELECT source FROM _capture WHERE id = c.id) AND relkind IN ('r', 'p') OFFSET 0
            ) r,
            LATERAL (
                SELECT sum(_mixed(hash_record_extended((attnum, attname, atttypid, attcollation, attnotnull, xmin), 0))),
                    array_agg(atttypid) FILTER (WHERE atttypid >= 16384)
                FROM pg_attribute WHERE attrelid = r.oid AND attnum > 0 AND NOT attisdropped
            ) columns (hash, user_types),
            LATERAL (
                SELECT sum(_mixed(hash_record_extended((indkey::int2[], indclass, indcollation, indimmediate), 0)))
                FROM pg_index WHERE indrelid = r.oid AND indisunique AND indisvalid AND indpred IS NULL AND indexprs IS NULL
            ) keys (hash),
            LATERAL (
                SELECT sum((
                    SELECT _mixed(hash_record_extended((oid, relnamespace::regnamespace::text, relname, relfilenode,
                        CASE relpersistence WHEN 'u' THEN concat('unlogged ', since_crash) END, (
                            SELECT sum(_mixed(hash_record_extended((tgname, tgenabled, t.xmin), 0))) FROM pg_trigger t
                            WHERE tgrelid = m AND starts_with(tgname || '_', '!rowpost_' || c.id || '_'))), 0))
                    FROM pg_class WHERE oid = m))
                FROM unnest(CASE r.relkind WHEN 'p' THEN ARRAY(SELECT _members(r.oid)::oid) ELSE ARRAY[r.oid] END) m
            ) members (hash)
    ), types AS (
        -- Many tables may use one type, which is read only once.
        SELECT jsonb_object_agg(type, _mixed(hash_record_extended((type, _describe_type(type), (
            SELECT sum(_mixed(hash_record_extended((e.oid, enumlabel), 0)))
            FROM pg_type t JOIN pg_enum e ON enumtypid IN (t.oid, t.typelem, t.typbasetype) WHERE t.oid = type)), 0))) AS hashes
        FROM (SELECT DISTINCT unnest(user_types) FROM tables) used (type)
    )
    SELECT t.id, CASE WHEN user_types IS NULL THEN t.hash
        ELSE hash_record_extended((t.hash, (SELECT sum(((TABLE types) -> type::text)::numeric) FROM unnest(user_types) type)), 0) END
    FROM tables t;
END $$;


--
-- Name: _change_event(); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._change_event() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $_$
DECLARE
    wanted text;
    q _queue;
    lane smallint;
    list constant text := 'rowpost.changed_events_' || (OLD.id & 63)::text;
BEGIN
    IF TG_OP <> 'UPDATE' THEN
        RAISE feature_not_supported USING MESSAGE = format('%s is not allowed on rowpost.events', TG_OP),
            HINT = 'Events come from triggers and rowpost.emit. To drop one, set its status to ''discarded''.';
    END IF;
    wanted := NEW.status;
    NEW.status := OLD.status;
    IF NEW IS DISTINCT FROM OLD THEN
        RAISE feature_not_supported USING MESSAGE = 'only an event''s status can be changed',
            HINT = 'To send other values, update the source row.';
    END IF;
    NEW.status := wanted;

    IF wanted = OLD.status THEN
        RETURN NEW;
    ELSIF OLD.status NOT IN ('failed', 'retrying', 'held', 'leased') OR wanted IS NULL OR wanted NOT IN ('pending', 'discarded')
        OR OLD.status = 'leased' AND wanted = 'pending' THEN
        RAISE feature_not_supported USING MESSAGE = format('event %s is %s, and can''t become %L', OLD.id, OLD.status, wanted),
            HINT = 'A failed, retrying or held event can become pending or discarded. To send a processed one again, use rowpost.replay.';
    END IF;

    q := _queue_for(OLD.queue, '{operator,admin}');
    WHILE wanted = 'discarded' OR OLD.status <> 'held' LOOP
        EXIT WHEN EXISTS (SELECT FROM _view_failure WHERE id = OLD.id); -- It has no lane.
        EXECUTE format('SELECT lane FROM _parked_%s WHERE id = $1 AND status <> ALL ($2)', q.id)
            INTO lane USING OLD.id, CASE wanted WHEN 'pending' THEN '{pending,held,leased}' ELSE '{pending}' END::text[];
        IF lane IS NULL THEN
            RETURN NULL; -- Another transaction has moved it since the statement began.
        END IF;
        EXIT WHEN strpos(current_setting('rowpost.locked_lanes', true), format('(%s %s)', q.id, lane)) > 0;
        PERFORM set_config('rowpost.locked_lanes', format('%s(%s %s)', current_setting('rowpost.locked_lanes', true), q.id, locked), true)
        FROM unnest(_lock_lanes_of(q.id, ARRAY[OLD.id])) locked;
    END LOOP;
    PERFORM set_config(list, format('%s%s %s %s,', current_setting(list, true), q.id, wanted, OLD.id), true);
    RETURN NEW;
END $_$;


--
-- Name: _change_keys(integer, text, smallint[], bigint[], bigint[]); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._change_keys(queue_id integer, action text, lanes smallint[], hashes bigint[], ids bigint[]) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $_$
DECLARE
    -- The parked events before the last listed one of their key. A look-up in JSON spares the planner a join.
    last_ids constant jsonb := (
        SELECT jsonb_object_agg(hash, id ORDER BY id) FROM unnest(hashes, ids) listed (hash, id) WHERE action IN ('SUPERSEDE', 'HOLD_EARLIER', 'HOLD_COVERED'));
    earlier constant text := 'key_hash = ANY (ARRAY(SELECT jsonb_object_keys($1)::bigint)) AND id < ($1 -> key_hash::text)::bigint';
    hold constant text := format($sql$
        UPDATE _parked_%s SET status = 'held', reason = 'behind_key', next_attempt_at = NULL WHERE %s AND $sql$, queue_id, earlier);
BEGIN
    CASE action
    WHEN 'COVER' THEN
        PERFORM _cover(queue_id, lane) FROM (SELECT DISTINCT unnest(lanes)) listed (lane);
    WHEN 'SUPERSEDE' THEN
        PERFORM _end_parked(queue_id, $sql$CASE WHEN status = 'failed' OR attempts > 0 THEN 's' ELSE 'p' END$sql$, earlier, last_ids);
    WHEN 'HOLD_EARLIER' THEN
        EXECUTE hold || $sql$status NOT IN ('failed', 'held') AND NOT replayed$sql$ USING last_ids;
    WHEN 'HOLD_COVERED' THEN
        EXECUTE hold || $sql$reason = 'covered'$sql$ USING last_ids;
    WHEN 'HOLD_BACKLOG' THEN
        PERFORM _hold_backlog(queue_id, lane) FROM (SELECT DISTINCT unnest(lanes)) listed (lane);
    WHEN 'RELEASE' THEN
        PERFORM _release(queue_id, hashes, 4);
    END CASE;
    EXECUTE format('UPDATE _lane_%s SET crashes = crashes WHERE lane = ANY ($1)', queue_id) USING lanes; -- See _lock_lanes_of.
END $_$;


--
-- Name: _change_settings(jsonb); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._change_settings(settings jsonb) RETURNS jsonb
    LANGUAGE plpgsql
    AS $$
DECLARE
    former jsonb;
BEGIN
    SELECT pg_catalog.jsonb_object_agg(key, pg_catalog.current_setting(key)) INTO former FROM pg_catalog.jsonb_each_text(settings)
    WHERE value OPERATOR(pg_catalog.<>) pg_catalog.current_setting(key);
    PERFORM pg_catalog.set_config(key, settings OPERATOR(pg_catalog.->>) key, true) FROM pg_catalog.jsonb_object_keys(former) key;
    RETURN former;
EXCEPTION WHEN invalid_parameter_value THEN
    RAISE undefined_object USING MESSAGE = pg_catalog.concat('a setting of its capture is no longer valid: ', SQLERRM);
END $$;


--
-- Name: _open_view_parts(integer); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._open_view_parts(capture integer) RETURNS bigint[]
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
    RETURN ARRAY(SELECT part FROM _open_view_part WHERE capture_id = capture UNION SELECT _current_view_part(_view_pointer(capture)) ORDER BY 1);
END $$;


--
-- Name: _change; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._change (
    id bigint NOT NULL,
    captured_at timestamp with time zone NOT NULL,
    link_id integer NOT NULL,
    image rowpost._image NOT NULL,
    was rowpost._image
)
WITH (autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='10000', vacuum_truncate=off);


--
-- Name: _change_in_part; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._change_in_part (
    part bigint NOT NULL
)
INHERITS (rowpost._change)
WITH (autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='10000', vacuum_truncate=off);


--
-- Name: _link; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._link (
    id integer NOT NULL,
    capture_id integer NOT NULL,
    base_table regclass NOT NULL,
    query text NOT NULL,
    derived boolean NOT NULL,
    columns text[] NOT NULL,
    joins regclass[] NOT NULL,
    granted text[] DEFAULT '{}'::text[] NOT NULL,
    last_error text
);


--
-- Name: _changes_of(integer); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._changes_of(capture integer) RETURNS TABLE(id bigint, captured_at timestamp with time zone)
    LANGUAGE sql STABLE
    BEGIN ATOMIC
 SELECT _change.id,
     _change.captured_at
    FROM ONLY rowpost._change
   WHERE (_change.link_id = ANY (ARRAY( SELECT _link.id
            FROM rowpost._link
           WHERE (_link.capture_id = _changes_of.capture))))
 UNION ALL
  SELECT _change_in_part.id,
     _change_in_part.captured_at
    FROM rowpost._change_in_part
   WHERE ((_change_in_part.part = ANY (( SELECT rowpost._open_view_parts(_changes_of.capture) AS _open_view_parts)::bigint[])) AND (_change_in_part.link_id = ANY (ARRAY( SELECT _link.id
            FROM rowpost._link
           WHERE (_link.capture_id = _changes_of.capture)))));
END;


--
-- Name: _check_base_table(regclass, regclass); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._check_base_table(source regclass, base_table regclass) RETURNS void
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    r constant pg_class := (SELECT c FROM pg_class c WHERE oid = base_table);
    flaw constant text := CASE
        WHEN r.relkind = 'm' THEN 'is a materialized view'
        WHEN r.relkind = 'f' THEN 'is a foreign table'
        WHEN r.relkind NOT IN ('r', 'p') THEN 'is not a table'
        WHEN r.relpersistence = 't' OR r.oid < 16384 OR r.relnamespace = 'rowpost'::regnamespace THEN 'is a temporary, system or Rowpost table'
        WHEN r.relkind = 'r' AND EXISTS (SELECT FROM pg_inherits WHERE inhparent = r.oid) THEN 'has inheritance children'
        WHEN EXISTS (SELECT FROM _members(base_table) m JOIN pg_class ON oid = m WHERE relkind = 'f') THEN 'has a foreign table as a partition' END;
BEGIN
    IF flaw IS NOT NULL THEN
        RAISE wrong_object_type USING MESSAGE = format('view %s depends on %s, which %s, so no trigger sees all its changes', source, base_table, flaw),
            HINT = 'Write the view over the tables that store the rows.';
    END IF;
END $$;


--
-- Name: _check_capture(regclass, text[], text[], text[]); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._check_capture(source regclass, columns text[], except_columns text[], key text[]) RETURNS void
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    wrong text;
BEGIN
    PERFORM _check_table(source);
    PERFORM _check_may_capture(source, 'capture');
    IF columns IS NOT NULL AND except_columns IS NOT NULL THEN
        RAISE invalid_parameter_value USING MESSAGE = 'give columns or except_columns, not both';
    END IF;

    -- A list may go on naming a column that was dropped after the table's capture.
    PERFORM _check_columns('table', source, key || ARRAY(
        SELECT given FROM unnest(columns || except_columns) given WHERE NOT EXISTS (
            SELECT FROM _capture c WHERE c.source = _check_capture.source AND c.active
                AND given = ANY (c.columns || c.except_columns) AND NOT c.observed -> 'columns' ? given)));
    SELECT name INTO wrong FROM unnest(_choose_key(source, key)) name WHERE name = ANY (except_columns);
    IF FOUND THEN
        RAISE invalid_parameter_value USING MESSAGE = format('column %I is part of the key of %s, and can''t be left out', wrong, source),
            HINT = 'Take it out of except_columns, or name another key.';
    END IF;
END $$;


--
-- Name: _check_columns(text, regclass, text[]); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._check_columns(kind text, source regclass, names text[]) RETURNS void
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    present constant text[] := _column_names(source);
    wrong text;
BEGIN
    SELECT quote_nullable(name) INTO wrong FROM unnest(names) name WHERE (name = ANY (present)) IS NOT TRUE;
    IF FOUND THEN
        RAISE undefined_column USING MESSAGE = format('%s %s has no column %s', kind, source, wrong),
            HINT = format('Its columns are %s.', left(array_to_string(present, ', '), 1000));
    END IF;
END $$;


--
-- Name: _check_keep_processed(interval); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._check_keep_processed(keep_processed interval) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
    IF keep_processed IS NULL OR keep_processed NOT BETWEEN '0' AND '100 years' THEN
        RAISE invalid_parameter_value USING MESSAGE = 'keep_processed must be an interval from 0 to 100 years';
    END IF;
END $$;


--
-- Name: _check_may_capture(regclass, text); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._check_may_capture(relation regclass, called text) RETURNS void
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    table_owner constant regrole := (SELECT relowner FROM pg_class WHERE oid = relation);
BEGIN
    IF NOT (has_table_privilege(_caller(), relation, 'TRIGGER') AND has_table_privilege(_caller(), relation, 'SELECT')) THEN
        RAISE insufficient_privilege USING MESSAGE = format('permission denied: role %I doesn''t own table %s', _caller(), relation),
            HINT = format('Call %s as %s, after SELECT rowpost.grant_access(%L, ''admin'').', called, table_owner, pg_get_userbyid(table_owner));
    END IF;
END $$;


--
-- Name: _check_range_entries(regclass); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._check_range_entries(source regclass) RETURNS void
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    known constant text[] := '{0 :relid,1 :subquery,2 :jointype,3 :functions,4 :tablefunc,5 :values_lists,6 :ctename,9 :groupexprs}';
    wrong record;
BEGIN
    SELECT relation, matched[2] AS kind INTO wrong
    FROM _view_relations(source), regexp_matches(tree, ' :rtekind (([0-9]+) [^ ]*)', 'g') matched WHERE matched[1] <> ALL (known);
    IF FOUND THEN
        RAISE feature_not_supported USING
            MESSAGE = format('view %s has a kind of FROM item that Rowpost doesn''t know (range entry kind %s)', wrong.relation, wrong.kind),
            HINT = 'A view may read tables, views, subqueries, joins, functions, XMLTABLE, JSON_TABLE, VALUES and WITH queries.';
    END IF;
END $$;


--
-- Name: _check_table(regclass); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._check_table(source regclass) RETURNS void
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    r pg_class := (SELECT c FROM pg_class c WHERE oid = source);
BEGIN
    IF r.oid IS NULL THEN
        RAISE undefined_table USING MESSAGE = 'capture needs a table', HINT = 'Name it as in ''public.products''.';
    ELSIF r.relkind NOT IN ('r', 'p') THEN
        RAISE wrong_object_type USING MESSAGE = format('%s is %s, and only tables can be captured', source, CASE r.relkind
                WHEN 'v' THEN 'a view' WHEN 'm' THEN 'a materialized view' WHEN 'f' THEN 'a foreign table' ELSE 'not a table' END),
            HINT = CASE r.relkind WHEN 'v' THEN 'rowpost.capture_view takes a view.' ELSE 'Capture the tables that store the rows.' END;
    ELSIF r.relpersistence = 't' OR r.relnamespace IN ('rowpost'::regnamespace, 'pg_catalog'::regnamespace) THEN
        RAISE wrong_object_type USING MESSAGE = format('%s is a temporary, system or Rowpost table', source),
            HINT = 'Capture one of the application''s permanent tables.';
    ELSIF r.relkind = 'r' AND EXISTS (SELECT FROM pg_inherits WHERE inhparent = source) THEN
        RAISE wrong_object_type USING MESSAGE = format('table %s has inheritance children, whose writes its triggers don''t see', source),
            HINT = 'Capture each child by itself, or move to declarative partitions.';
    END IF;
END $$;


--
-- Name: _check_view(regclass, text[]); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._check_view(source regclass, key text[]) RETURNS void
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    wrong text;
    key_type regtype;
BEGIN
    IF NOT EXISTS (SELECT FROM pg_class WHERE oid = source AND relkind = 'v' AND relpersistence <> 't') THEN
        RAISE wrong_object_type USING MESSAGE = format('capture_view needs a permanent, plain view, and %s is not one', coalesce(source::text, 'NULL')),
            HINT = 'rowpost.capture takes a table.';
    ELSIF (cardinality(key) BETWEEN 1 AND 32 AND cardinality(key) = cardinality(_sorted(key))) IS NOT TRUE THEN
        RAISE invalid_parameter_value USING MESSAGE = 'key must name 1 to 32 different columns of the view, which identify a row';
    END IF;
    PERFORM _check_range_entries(source);
    PERFORM _check_columns('view', source, key);
    SELECT attname INTO wrong FROM pg_attribute CROSS JOIN _base_type(atttypid, -1) b JOIN pg_type t ON t.oid = b.type
    WHERE attrelid = source AND attname = ANY (key) AND typarray = 0;
    IF FOUND THEN
        RAISE invalid_parameter_value USING MESSAGE = format('column %I of %s is an array, and can''t be part of a view''s key', wrong, source),
            HINT = 'Cast it to text in the view.';
    END IF;
    FOR wrong, key_type IN
        SELECT attname, t.oid FROM pg_attribute CROSS JOIN _base_type(atttypid, -1) b JOIN pg_type t ON t.oid = b.type
        WHERE attrelid = source AND attname = ANY (key) AND has_schema_privilege(typnamespace, 'USAGE')
    LOOP
        BEGIN
            EXECUTE format('SELECT NULL::%s ORDER BY 1', key_type);
        EXCEPTION WHEN undefined_function THEN
            RAISE invalid_parameter_value USING MESSAGE = format('column %I of %s can''t be sorted, and can''t be part of a view''s key', wrong, source),
                HINT = 'Cast it to text in the view.';
        END;
    END LOOP;
END $$;


--
-- Name: _check_view_owners(regclass); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._check_view_owners(source regclass) RETURNS void
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET jit TO 'off'
    AS $$
DECLARE
    r record;
BEGIN
    FOR r IN
        SELECT v.relation AS view, o.oid::regrole AS owner, t.oid::regclass AS relation, has_any_column_privilege(o.oid, t.oid, 'SELECT') AS may_read,
            t.relrowsecurity AND NOT (o.rolsuper OR o.rolbypassrls) AND (t.relforcerowsecurity OR NOT pg_has_role(o.oid, t.relowner, 'USAGE')) AS hidden
        FROM _view_relations(source) v JOIN pg_class own ON own.oid = v.relation JOIN pg_roles o ON o.oid = own.relowner
        CROSS JOIN regexp_matches(v.tree, ' :rtekind 0 :relid ([0-9]+) ', 'g') matched JOIN pg_class t ON t.oid = matched[1]::oid AND t.oid <> own.oid
        WHERE NOT EXISTS (SELECT FROM pg_options_to_table(own.reloptions) WHERE CASE option_name WHEN 'security_invoker' THEN option_value::boolean END)
    LOOP
        IF NOT r.may_read THEN
            RAISE insufficient_privilege USING MESSAGE = format('role %s owns view %s, but may not read %s', r.owner, r.view, r.relation),
                HINT = format('Run GRANT SELECT ON %s TO %s.', r.relation, r.owner);
        ELSIF r.hidden THEN
            RAISE insufficient_privilege USING
                MESSAGE = format('row-level security hides rows of %s from role %s, which owns view %s', r.relation, r.owner, r.view),
                HINT = 'Give the view an owner to whom it doesn''t apply.';
        END IF;
    END LOOP;
END $$;


--
-- Name: _choose_key(regclass, text[]); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._choose_key(source regclass, wanted text[]) RETURNS text[]
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    k record;
BEGIN
    SELECT * INTO k FROM _unique_keys(source)
    WHERE CASE WHEN wanted IS NULL THEN is_primary ELSE names @> wanted AND names <@ wanted END ORDER BY flaw NULLS FIRST;
    IF NOT FOUND AND wanted IS NULL THEN
        RAISE invalid_table_definition USING MESSAGE = format('table %s has no primary key', source),
            HINT = format('Add one, or name a unique set of NOT NULL columns: key => %L.',
                coalesce((SELECT min(names)::text FROM _unique_keys(source) WHERE flaw IS NULL), '{a,b}'));
    ELSIF NOT FOUND OR k.flaw = 'unusual' THEN
        RAISE invalid_table_definition USING
            MESSAGE = format('table %s has no plain unique index on exactly %s', source, coalesce(wanted, k.names)),
            HINT = 'Create one, with no WHERE, expression, operator class or collation of its own, or name another key.';
    ELSIF k.flaw = 'deferrable' THEN
        RAISE invalid_table_definition USING
            MESSAGE = format('the key %s of table %s is deferrable, so two rows may share it for a while', k.names, source),
            HINT = 'Make the constraint NOT DEFERRABLE, or name another unique set of NOT NULL columns with key =>.';
    ELSIF k.flaw = 'nullable' THEN
        RAISE invalid_table_definition USING MESSAGE = format('the key %s of table %s allows NULL', k.names, source),
            HINT = 'Make its columns NOT NULL, or name another key.';
    END IF;
    RETURN k.names;
END $$;


--
-- Name: _chunk_end(rowpost._backfill, rowpost._capture, integer); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._chunk_end(b rowpost._backfill, c rowpost._capture, chunk integer) RETURNS text[]
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET max_parallel_workers_per_gather TO '0'
    AS $_$
DECLARE
    row_bytes constant bigint := (SELECT sum(pg_table_size(m)) FROM _members(c.source) m) / greatest(b.rows_estimated, 1000);
    last_key text[];
BEGIN
    EXECUTE format('SELECT %s FROM (SELECT %s FROM %s WHERE %s ORDER BY %2$s OFFSET $1 LIMIT 1) new',
        _key_sql(c), _order_sql(c), _table_sql(c.source), _range_sql(c, b.position, NULL))
        INTO last_key USING least(chunk - 1, 32000000 / greatest(row_bytes, 1));
    RETURN last_key;
END $_$;


--
-- Name: _claim_changes(integer, integer, integer); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._claim_changes(capture integer, link integer, most integer, OUT taken integer, OUT changed rowpost._image[], OUT since timestamp with time zone, OUT statement text) RETURNS record
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    AS $$
DECLARE
    c constant _capture := _begin_view_step(capture);
    l constant _link := (SELECT s FROM _link s WHERE id = link AND capture_id = c.id);
    parts constant bigint[] := _open_view_parts(capture);
BEGIN
    WITH of_version_2 AS (
        DELETE FROM ONLY _change WHERE ctid = ANY (ARRAY(SELECT ctid FROM ONLY _change WHERE link_id = l.id ORDER BY id LIMIT most FOR UPDATE SKIP LOCKED))
        RETURNING captured_at, image, was
    ), in_parts AS (
        DELETE FROM _change_in_part WHERE ctid = ANY (ARRAY(
            SELECT ctid FROM _change_in_part WHERE part = ANY (parts) AND link_id = l.id ORDER BY part, id
            LIMIT most - (SELECT count(*) FROM of_version_2) FOR UPDATE SKIP LOCKED))
        RETURNING captured_at, image, was
    ), claimed AS (TABLE of_version_2 UNION ALL TABLE in_parts)
    SELECT count(*), min(captured_at), ARRAY(SELECT image FROM claimed UNION SELECT was FROM claimed WHERE was IS NOT NULL)
    INTO taken, since, changed FROM claimed;
    IF taken > 0 THEN
        statement := _link_sql(c, l);
        UPDATE _link SET last_error = NULL WHERE id = l.id AND last_error IS NOT NULL;
    END IF;
END $$;


--
-- Name: _claim_stale(integer, integer, integer); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._claim_stale(capture integer, most integer, most_pending integer, OUT claimed text[], OUT claimed_op "char", OUT backfill bigint) RETURNS record
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    AS $$
DECLARE
    c constant _capture := _begin_view_step(capture);
    parts constant bigint[] := _open_view_parts(capture);
    batch record;
    bulk boolean;
    is_long boolean;
    pending_keys _image;
    oldest_pending bigint;
    ready text[];
    kept text[];
    wanted integer := most;
BEGIN
    FOR batch IN
        SELECT oldest.* FROM unnest('{false,true}'::boolean[]) kind, LATERAL (
            SELECT id, lane, op, is_bulk, backfill_id, keys FROM _stale
            WHERE part = ANY (parts) AND capture_id = c.id AND is_bulk = kind ORDER BY part, id) oldest
    LOOP
        EXIT WHEN wanted <= 0 OR claimed IS NOT NULL AND (batch.is_bulk <> bulk OR batch.op <> claimed_op OR batch.backfill_id IS DISTINCT FROM backfill);
        IF batch.is_bulk IS DISTINCT FROM bulk THEN
            bulk := batch.is_bulk;
            SELECT * INTO is_long, pending_keys FROM _pending_keys(c, CASE WHEN bulk THEN most_pending ELSE 4 * most_pending END);
            oldest_pending := CASE WHEN is_long AND NOT bulk THEN _oldest_pending(c.queue_id) END;
        END IF;
        EXIT WHEN is_long AND (bulk OR batch.id > oldest_pending);
        CONTINUE WHEN pending_keys ?& batch.keys;
        CONTINUE WHEN NOT pg_try_advisory_xact_lock(_view_lock(c.id, batch.lane::text));
        SELECT keys INTO ready FROM _stale WHERE id = batch.id FOR UPDATE SKIP LOCKED;
        CONTINUE WHEN NOT FOUND;
        -- A backfill that has ended leaves its keys unsent, except those that an operator has requeued, which are never bulk.
        IF bulk AND batch.backfill_id IS NOT NULL AND NOT EXISTS (SELECT FROM _backfill WHERE id = batch.backfill_id AND state = 'running') THEN
            DELETE FROM _stale WHERE id = batch.id;
            CONTINUE;
        END IF;
        kept := '{}';
        IF pending_keys ?| ready THEN
            kept := ARRAY(SELECT key FROM unnest(ready) key WHERE pending_keys ?| ARRAY[key]);
            ready := ARRAY(SELECT key FROM unnest(ready) key WHERE NOT pending_keys ?| ARRAY[key]);
        END IF;
        kept := ready[wanted + 1:] || kept;
        IF kept = '{}' THEN
            DELETE FROM _stale WHERE id = batch.id;
        ELSE
            UPDATE _stale SET keys = kept, size = cardinality(kept) WHERE id = batch.id;
        END IF;
        claimed := claimed || ready[:wanted];
        wanted := wanted - cardinality(ready);
        claimed_op := batch.op;
        backfill := batch.backfill_id;
    END LOOP;
    IF claimed IS NOT NULL THEN
        UPDATE _view SET last_error = NULL WHERE capture_id = c.id AND last_error IS NOT NULL;
    END IF;
END $$;


--
-- Name: _claim_walk(integer, integer); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._claim_walk(capture integer, most integer) RETURNS TABLE(backfill bigint, after text[])
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
BEGIN
    IF pg_try_advisory_xact_lock(_view_lock((_begin_view_step(capture)).id, 'walk')) THEN
        RETURN QUERY
        SELECT b.id, b.position FROM _backfill b WHERE b.capture_id = capture AND state = 'running' AND NOT walked
            AND (SELECT coalesce(sum(size), 0) FROM _stale_of(capture) WHERE is_bulk AND backfill_id = b.id) < most;
    END IF;
END $$;


--
-- Name: _collate_sql(oid); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._collate_sql(collation_id oid) RETURNS text
    LANGUAGE sql STABLE
    RETURN (' COLLATE '::text || ((NULLIF(collation_id, (0)::oid))::regcollation)::text);


--
-- Name: _column_drift(jsonb, jsonb, text[], boolean); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._column_drift(before jsonb, today jsonb, names text[], rewritten boolean) RETURNS SETOF text
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET jit TO 'off'
    AS $$
DECLARE
    members constant oid[] := ARRAY(SELECT _members((today ->> 'oid')::oid));
BEGIN
    RETURN QUERY
    SELECT format('column %I was %s', n.key, change) FROM jsonb_each(today -> 'columns') n
    LEFT JOIN jsonb_each(before -> 'columns') o ON o.value -> 'attnum' = n.value -> 'attnum'
    CROSS JOIN LATERAL (SELECT CASE
        WHEN o.key IS NULL THEN CASE
            WHEN rewritten OR EXISTS (SELECT FROM pg_attribute WHERE attrelid = ANY (members) AND attname = n.key AND atthasmissing)
                THEN 'added with a default'
            WHEN before -> 'columns' ? n.key THEN 'dropped and added again' END
        WHEN o.key <> n.key THEN 'renamed'
        WHEN rewritten AND o.value -> 'version' <> n.value -> 'version' THEN 'rewritten'
        WHEN o.value -> 'type' <> n.value -> 'type' OR o.value -> 'inside' <> n.value -> 'inside' THEN 'given another type'
        END) changes (change)
    WHERE change IS NOT NULL AND n.key = ANY (names);

    RETURN QUERY
    SELECT 'a value of an enum was renamed'
    WHERE EXISTS (SELECT FROM jsonb_each(before -> 'labels') o WHERE o.value <> today -> 'labels' -> o.key);
END $$;


--
-- Name: _column_name(regclass, integer); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._column_name(relation regclass, number integer) RETURNS text
    LANGUAGE sql STABLE
    RETURN (pg_identify_object_as_address(('pg_class'::regclass)::oid, (relation)::oid, number)).object_names[3];


--
-- Name: _column_names(regclass); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._column_names(source regclass) RETURNS text[]
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
    RETURN ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = source AND attnum > 0 AND NOT attisdropped ORDER BY attnum);
END $$;


--
-- Name: _column_numbers(rowpost._capture); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._column_numbers(c rowpost._capture) RETURNS jsonb
    LANGUAGE sql IMMUTABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
    SELECT jsonb_object_agg(key, value -> 'attnum') FROM jsonb_each(c.observed -> 'columns')
$$;


--
-- Name: _compare_sql(rowpost._capture, text, text[]); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._compare_sql(c rowpost._capture, comparison text, texts text[]) RETURNS text
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
    RETURN (
        WITH sides AS (
            SELECT place, operators, format('new.%I::%s', name, type) AS mine, format('%L::%s', texts[place], type) AS other
            FROM _key_columns(c)
        ), tests AS (
            SELECT *, format('%s OPERATOR(%s.%s) %s', mine, operators, left(comparison, 1), other) AS decides,
                format('%s OPERATOR(%s.=) %s', mine, operators, other) AS ties
            FROM sides
        )
        SELECT CASE
            WHEN comparison = '=' THEN string_agg(ties, ' AND ')
            WHEN count(DISTINCT operators::oid) = 1 THEN format('(%s) OPERATOR(%s.%s) (%s)',
                string_agg(mine, ', ' ORDER BY place), min(operators::text), comparison, string_agg(other, ', ' ORDER BY place))
            -- A row comparison takes all its operators from one schema.
            ELSE min(format('%s OPERATOR(%s.%s=) %s', mine, operators, left(comparison, 1), other)) FILTER (WHERE place = 1)
                || ' AND ' || string_agg(format('(%s OR %s AND ', decides, ties), '' ORDER BY place)
                || (comparison = '<=')::text || repeat(')', count(*)::integer) END
        FROM tests);
END $$;


--
-- Name: _conjuncts(jsonb); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._conjuncts(condition jsonb) RETURNS SETOF jsonb
    LANGUAGE sql IMMUTABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET jit TO 'off'
    AS $$
    WITH RECURSIVE parts (part) AS (
        SELECT condition
        UNION ALL
        SELECT item FROM parts, _items(part -> 'args') WHERE part ->> 'boolop' = 'and'
    )
    SELECT part FROM parts WHERE part ->> 'node' IS NOT NULL AND part ->> 'boolop' IS DISTINCT FROM 'and'
$$;


--
-- Name: _context(); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._context() RETURNS text
    LANGUAGE sql STABLE
    RETURN CASE WHEN (octet_length(current_setting('rowpost.context'::text, true)) > 8192) THEN '{"truncated": true}'::text ELSE NULLIF(current_setting('rowpost.context'::text, true), ''::text) END;


--
-- Name: _context_json(text); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._context_json(context text) RETURNS jsonb
    LANGUAGE plpgsql STABLE STRICT
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
    RETURN context::jsonb;
EXCEPTION WHEN data_exception OR program_limit_exceeded OR feature_not_supported THEN
    RETURN to_jsonb(context);
END $$;


--
-- Name: _copy_for_replay_sql(rowpost._queue, text); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._copy_for_replay_sql(q rowpost._queue, rows text) RETURNS text
    LANGUAGE sql IMMUTABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $_$
    -- History has an event twice if it was replayed before.
    SELECT format($sql$
        INSERT INTO _parked_%s (id, key_hash, txid, captured_at, capture_id, size, lane, op, key, image, was, context, replayed, status, reason)
        SELECT id, key_hash, txid, captured_at, capture_id, size, lane, op, key, image, was, context, true, 'pending', 'replay' %s
        ON CONFLICT DO NOTHING
    $sql$, q.id, rows)
$_$;


--
-- Name: _count_replay(text, timestamp with time zone, timestamp with time zone, text, bigint[]); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._count_replay(queue text, since timestamp with time zone, until timestamp with time zone, source text, ids bigint[]) RETURNS bigint
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET jit TO 'off'
    SET enable_nestloop TO 'off'
    AS $$
DECLARE
    total bigint;
BEGIN
    EXECUTE 'SELECT count(DISTINCT id)' || _replay_sql(_queue_for(queue, '{operator,admin}'), since, until, ids)
        INTO total USING since, until, source, ids;
    RETURN total;
END $$;


--
-- Name: _cover(integer, smallint); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._cover(queue_id integer, lane smallint) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $_$
DECLARE
    ids bigint[];
BEGIN
    -- No claim reads further into a lane than this.
    EXECUTE format($sql$
        SELECT array_agg(id) FROM (
            SELECT id, lead(id) OVER (PARTITION BY key_hash, key ORDER BY id) AS later FROM (
                (SELECT id, key_hash, key, op FROM _pending_%1$s WHERE lane = $1 ORDER BY id LIMIT 10000)
                UNION ALL
                (SELECT id, key_hash, key, op FROM _parked_%1$s WHERE lane = $1 AND next_attempt_at IS NOT NULL AND NOT replayed
                    ORDER BY next_attempt_at, id LIMIT 10000)
            ) head WHERE op <> 'm'
        ) ordered WHERE later IS NOT NULL
        $sql$, queue_id) INTO ids USING lane;
    PERFORM _park_unsent(queue_id, lane, ids, 'pending', 'covered');
END $_$;


--
-- Name: _create_link_triggers(integer, integer, regclass, boolean); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._create_link_triggers(capture integer, link integer, base_table regclass, always boolean) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    t record;
BEGIN
    FOR t IN
        SELECT format('!rowpost_%s_link_%s', capture, link) AS name, 'AFTER INSERT OR UPDATE OR DELETE' AS timing, base_table AS member,
            'ROW' AS scope, quote_literal(link) AS argument
        UNION ALL
        SELECT format('!rowpost_%s_truncate', capture), 'BEFORE TRUNCATE', m, 'STATEMENT', '' FROM _members(base_table) m
    LOOP
        EXECUTE format('CREATE OR REPLACE TRIGGER %I %s ON %s FOR EACH %s EXECUTE FUNCTION _capture_%s(%s)',
            t.name, t.timing, t.member, t.scope, capture, t.argument);
        IF always THEN
            EXECUTE format('ALTER TABLE %s ENABLE ALWAYS TRIGGER %I', t.member, t.name);
        END IF;
    END LOOP;
END $$;


--
-- Name: _create_storage(rowpost._queue); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._create_storage(q rowpost._queue) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $_$
BEGIN
    EXECUTE format($ddl$
        -- On a logical subscriber, the capture triggers write here too, with ids of their own. captured_at keeps those rows apart.
        CREATE TABLE rowpost._pending_%1$s (LIKE _pending INCLUDING DEFAULTS, part bigint, PRIMARY KEY (lane, id, captured_at))
            WITH (autovacuum_enabled = off, vacuum_truncate = off, toast_tuple_target = 8160);
        -- A query that asks for abs(lane) can use no other index, whatever the statistics say.
        CREATE INDEX ON _pending_%1$s (part, abs(lane), id);
        CREATE TABLE rowpost._parked_%1$s (LIKE _parked INCLUDING DEFAULTS INCLUDING CONSTRAINTS, PRIMARY KEY (id));
        CREATE INDEX ON _parked_%1$s (key_hash, id);
        CREATE INDEX ON _parked_%1$s (lane, key_hash);
        CREATE INDEX ON _parked_%1$s (lane, next_attempt_at, id) WHERE next_attempt_at IS NOT NULL;
        CREATE INDEX ON _parked_%1$s (route, next_attempt_at, key_hash) WHERE reason IN ('route_down', 'sink_busy') AND route IS NOT NULL;
        CREATE INDEX ON _parked_%1$s (reason) WHERE reason IN ('slow_request', 'sink_busy', 'suspected', 'undecided');
        CREATE TABLE rowpost._history_%1$s (LIKE _history INCLUDING DEFAULTS) PARTITION BY LIST (slot);
        -- History has no key, and without this a publication of all tables would forbid purge to delete from it.
        ALTER TABLE _history_%1$s REPLICA IDENTITY FULL;
        CREATE TABLE rowpost._lane_%1$s (LIKE _lane INCLUDING DEFAULTS, PRIMARY KEY (lane));
        INSERT INTO _lane_%1$s (lane) SELECT generate_series(0, %2$s - 1);
        -- The number of the current segment or part, and the time of the last delivery. They are sequences because every snapshot
        -- sees a sequence's newest value, and setting it leaves no dead row.
        CREATE SEQUENCE rowpost._pointer_%1$s;
        CREATE SEQUENCE rowpost._moved_%1$s;
        SELECT setval('_pointer_%1$s', 1);
        $ddl$, q.id, q.lanes);
    FOR slot IN 1..3 LOOP
        EXECUTE format('CREATE TABLE rowpost._pending_%1$s_%2$s (PRIMARY KEY (lane, id)) INHERITS (_pending_%1$s)
            WITH (autovacuum_enabled = off, vacuum_truncate = off, toast_tuple_target = 8160)', q.id, slot);
        INSERT INTO _segment (queue_id, kind, slot) VALUES (q.id, 'pending', slot);
    END LOOP;
    FOR slot IN 1..6 LOOP
        EXECUTE format('CREATE TABLE rowpost._history_%1$s_%2$s PARTITION OF _history_%1$s FOR VALUES IN (%2$s)
            WITH (autovacuum_enabled = off, toast_tuple_target = 8160);
            ALTER TABLE _history_%1$s_%2$s REPLICA IDENTITY FULL', q.id, slot);
        INSERT INTO _segment (queue_id, kind, slot) VALUES (q.id, 'history', slot);
    END LOOP;
END $_$;


--
-- Name: _create_trigger_function(rowpost._capture, text, regclass[]); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._create_trigger_function(c rowpost._capture, body text, tables regclass[]) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $_$
BEGIN
    EXECUTE format($ddl$
        CREATE OR REPLACE FUNCTION rowpost._capture_%1$s() RETURNS trigger
        LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp
        SET TimeZone = 'UTC' SET DateStyle = 'ISO, MDY' SET IntervalStyle = 'postgres' SET extra_float_digits = 3
        SET bytea_output = 'hex' SET lc_monetary = 'C' AS %2$L;
        -- A role that may attach this function to a table can forge events. The table's owner needs it to add partitions.
        REVOKE ALL ON FUNCTION _capture_%1$s FROM PUBLIC;
        GRANT EXECUTE ON FUNCTION _capture_%1$s TO %3$s
        $ddl$, c.id, body, (SELECT concat_ws(', ', _owner(), string_agg(DISTINCT relowner::regrole::text, ', ')) FROM pg_class WHERE oid = ANY (tables)));
END $_$;


--
-- Name: _create_triggers(integer, regclass, text, text, boolean); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._create_triggers(capture_id integer, source regclass, condition text, alias text, always boolean) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $_$
DECLARE
    was_in constant text := format('(%s)', replace(condition, alias, 'old'));
    is_in constant text := format('(%s)', replace(condition, alias, 'new'));
    t record;
BEGIN
    FOR t IN
        SELECT '!rowpost_' || capture_id || suffix AS name, member, timing, scope, argument FROM (
            SELECT '', source, 'AFTER INSERT OR UPDATE OR DELETE', 'ROW', '' WHERE condition IS NULL
            UNION ALL
            SELECT suffix, source, timing, format('ROW WHEN (%s)', test), argument FROM (VALUES
                ('_insert', 'AFTER INSERT', is_in, ''),
                ('_delete', 'AFTER DELETE', was_in, ''),
                ('_update', 'AFTER UPDATE', was_in || ' AND ' || is_in, ''),
                ('_enter', 'AFTER UPDATE', was_in || ' IS NOT TRUE AND ' || is_in, '''INSERT'''),
                ('_leave', 'AFTER UPDATE', was_in || ' AND ' || is_in || ' IS NOT TRUE', '''DELETE''')
            ) filtered (suffix, timing, test, argument) WHERE condition IS NOT NULL
            UNION ALL
            SELECT '_truncate', source, 'BEFORE TRUNCATE', 'STATEMENT', ''
            UNION ALL
            -- PostgreSQL copies row triggers to partitions, but not TRUNCATE triggers. The WHEN repeats the first test of
            -- _capture_truncate, because compiling the function for each partition takes longer than truncating it.
            SELECT '_truncate', m, 'BEFORE TRUNCATE', format($sql$STATEMENT WHEN (strpos(concat(current_setting(%L, true)),
                format('(%%s %%s)', %L::regclass::oid, pg_relation_filenode(%2$L))) = 0)$sql$, 'rowpost.truncated_' || capture_id, m), ''
            FROM _members(source) m WHERE m <> source
        ) wanted (suffix, member, timing, scope, argument)
    LOOP
        EXECUTE format('CREATE TRIGGER %I %s ON %s FOR EACH %s EXECUTE FUNCTION _capture_%s(%s)',
            t.name, t.timing, t.member, t.scope, capture_id, t.argument);
        IF always THEN
            EXECUTE format('ALTER TABLE %s ENABLE ALWAYS TRIGGER %I', t.member, t.name);
        END IF;
    END LOOP;
END $_$;


--
-- Name: _current_filter(rowpost._capture); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._current_filter(c rowpost._capture) RETURNS text
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
    -- This removes "new." outside quotes.
    RETURN CASE WHEN c.filter IS NOT NULL THEN regexp_replace(_filter_sql(c), E'(''[^'']*''|"[^"]*")|\\mnew\\.', E'\\1', 'g') END;
EXCEPTION WHEN object_not_in_prerequisite_state OR invalid_parameter_value THEN
    RETURN NULL;
END $$;


--
-- Name: _current_part(regclass); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._current_part(pointer regclass) RETURNS bigint
    LANGUAGE plpgsql
    AS $$
DECLARE
    part constant bigint := pg_sequence_last_value(pointer);
BEGIN
    RETURN CASE WHEN part >= _first_part() AND pg_try_advisory_xact_lock_shared(pointer::integer, hashint8(part))
        THEN CASE pg_sequence_last_value(pointer) WHEN part THEN part END END;
END $$;


--
-- Name: _current_segment(integer); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._current_segment(queue_id integer) RETURNS regclass
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    pointer constant regclass := '_pointer_' || queue_id;
    slot constant bigint := pg_sequence_last_value(pointer);
    segment constant regclass := to_regclass(format('_pending_%s_%s', queue_id, slot));
BEGIN
    IF segment IS NOT NULL THEN
        EXECUTE format('LOCK TABLE %s IN ROW EXCLUSIVE MODE', segment);
        IF pg_sequence_last_value(pointer) = slot THEN
            RETURN segment;
        END IF;
    END IF;
    RETURN '_pending_' || queue_id;
END $$;


--
-- Name: _current_view_part(regclass); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._current_view_part(pointer regclass) RETURNS bigint
    LANGUAGE sql
    RETURN COALESCE(pg_sequence_last_value(pointer), (1)::bigint);


--
-- Name: _derive_links(regclass, text[]); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._derive_links(source regclass, key text[]) RETURNS TABLE(base_table regclass, query text, columns text[], joins regclass[], doubt text)
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET jit TO 'off'
    AS $$
#variable_conflict use_column
BEGIN
    RETURN QUERY
    WITH paths AS (SELECT * FROM _read_paths(source, key))
    SELECT t.base_table,
        (SELECT CASE WHEN bool_and(query IS NOT NULL) THEN string_agg(DISTINCT query, ' UNION ') END FROM paths WHERE base_table = t.base_table),
        _sorted(ARRAY(SELECT unnest(columns) FROM paths WHERE base_table = t.base_table)),
        ARRAY(SELECT DISTINCT unnest(joins) FROM paths WHERE base_table = t.base_table),
        (SELECT CASE WHEN count(*) = 0 THEN 'the view names it in a way that Rowpost can''t follow' ELSE min(doubt) END
            FROM paths WHERE base_table = t.base_table)
    FROM _view_tables(source) t;
END $$;


--
-- Name: _describe_type(oid); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._describe_type(type oid) RETURNS jsonb
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    t pg_type;
BEGIN
    SELECT * INTO t FROM pg_type WHERE oid = (SELECT b.type FROM _base_type(type, -1) b);
    IF t.typoutput = 'array_out'::regproc THEN
        RETURN jsonb_build_object('array', _describe_type(t.typelem),
            'delimiter', (SELECT typdelim::text FROM pg_type WHERE oid = t.typelem));
    ELSIF t.typtype = 'c' THEN
        RETURN jsonb_build_object('fields', ARRAY(
            SELECT jsonb_build_object('name', attname, 'type', _describe_type(atttypid))
            FROM pg_attribute WHERE attrelid = t.typrelid AND attnum > 0 AND NOT attisdropped ORDER BY attnum));
    END IF;
    RETURN jsonb_build_object('name', CASE WHEN t.typnamespace = 'pg_catalog'::regnamespace THEN t.typname ELSE 'other' END);
END $$;


--
-- Name: _drift(rowpost._capture, rowpost._capture); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._drift(stored rowpost._capture, c rowpost._capture) RETURNS SETOF text
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET jit TO 'off'
    AS $_$
DECLARE
    before constant jsonb := stored.observed;
    today constant jsonb := c.observed;
    -- A view that was created again has a new epoch, but its tables keep theirs.
    same_tables constant boolean := jsonb_path_query_array(before, '$.view.tables.*.epoch') = jsonb_path_query_array(today, '$.view.tables.*.epoch')
        AND _is_view(c);
    rewritten boolean;
BEGIN
    IF c.key_lost AND NOT stored.key_lost THEN
        RETURN NEXT 'its key was not unique for a time';
    END IF;
    IF today -> 'view' -> 'outdated' = 'true' AND before -> 'view' -> 'outdated' = 'false' THEN
        RETURN NEXT 'the view or a table beneath it was altered';
    END IF;
    IF before ->> 'since_crash' IS NOT NULL AND before -> 'since_crash' <> today -> 'since_crash' THEN
        RETURN NEXT 'a crash or a failover emptied an unlogged table';
    END IF;
    IF before = today THEN
        RETURN;
    ELSIF before -> 'epoch' <> today -> 'epoch' AND NOT same_tables THEN
        RETURN QUERY SELECT 'a column was added or renamed just before or after a restore' WHERE NOT before -> 'columns' ?& c.known_columns;
        RETURN;
    END IF;

    RETURN QUERY
    SELECT CASE
        WHEN n.key IS NULL THEN format('partition %s was detached or dropped', o.value ->> 'name')
        WHEN o.key IS NULL AND _was_attached(n.key::oid) THEN format('partition %s was attached', n.value ->> 'name')
        WHEN o.value -> 'triggers' <> n.value -> 'triggers' THEN format('a trigger on %s was disabled or changed', n.value ->> 'name')
        -- Until a table is truncated or rewritten, its relfilenode equals its OID.
        ELSE format('partition %s was truncated or rewritten', n.value ->> 'name') END
    FROM jsonb_each(before -> 'members') o FULL JOIN jsonb_each(today -> 'members') n ON n.key = o.key
    WHERE n.key IS NULL OR o.value -> 'triggers' <> n.value -> 'triggers'
        OR n.value ->> 'file' <> '0' AND (o.key IS NULL AND _was_attached(n.key::oid)
            OR n.value -> 'sees_truncate' = 'false' AND n.value ->> 'file' <> coalesce(o.value ->> 'file', n.key));

    RETURN QUERY
    SELECT format('function %s was replaced', key)
    FROM jsonb_each(before -> 'view' -> 'functions') o WHERE o.value <> today -> 'view' -> 'functions' -> key;

    rewritten := EXISTS (
        SELECT FROM jsonb_each(before -> 'members') o WHERE o.value -> 'file' <> today -> 'members' -> o.key -> 'file');
    RETURN QUERY SELECT _column_drift(before, today, c.known_columns, rewritten) WHERE before -> 'epoch' = today -> 'epoch';
    RETURN QUERY
    SELECT format('in %s, %s', n.value ->> 'name', reason)
    FROM jsonb_each(before -> 'view' -> 'tables') o JOIN jsonb_each(today -> 'view' -> 'tables') n USING (key),
        _column_drift(o.value, n.value, ARRAY(
            SELECT name FROM jsonb_object_keys(n.value -> 'columns') name WHERE NOT today -> 'view' -> 'ignored' -> n.key ? name), rewritten) reason;
END $_$;


--
-- Name: _drop_queue(text, boolean); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._drop_queue(queue text, force boolean) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET client_min_messages TO 'warning'
    SET lock_timeout TO '2s'
    AS $_$
DECLARE
    q _queue;
    undelivered boolean;
    grantees text[];
BEGIN
    -- drop_queue has done this, but an admin can also call this function directly.
    PERFORM _uncapture_all(queue);
    q := _lock_queue(queue, '{admin}');
    EXECUTE format('LOCK TABLE _pending_%1$s, _parked_%1$s', q.id);
    EXECUTE format('SELECT EXISTS (SELECT FROM _pending_%1$s) OR EXISTS (SELECT FROM _parked_%1$s)', q.id) INTO undelivered;
    IF force IS TRUE THEN
        NULL;
    ELSIF undelivered OR (SELECT pending + failed > 0 FROM _view_counts(q.id)) THEN
        RAISE object_in_use USING MESSAGE = format('queue %L has undelivered events', queue),
            HINT = format('Let a worker drain it, or drop them too: SELECT rowpost.drop_queue(%L, force => true).', queue);
    ELSIF current_setting('transaction_isolation') <> 'read committed' AND (EXISTS (SELECT FROM _views_of(q.id))
        OR EXISTS (SELECT FROM _storage(q.id) t WHERE t::text NOT LIKE '%history%' AND pg_relation_size(t) > 0)) THEN
        RAISE object_in_use USING MESSAGE = format('queue %L may have events that this snapshot doesn''t see', queue),
            HINT = 'Call drop_queue after BEGIN ISOLATION LEVEL READ COMMITTED, or with force => true.';
    END IF;

    PERFORM _purge_views(ARRAY(SELECT id FROM _capture WHERE queue_id = q.id));
    DELETE FROM _suspicion WHERE capture_id IN (SELECT id FROM _capture WHERE queue_id = q.id);
    grantees := ARRAY(SELECT DISTINCT role FROM _grant WHERE queue_id = q.id);
    DELETE FROM _queue WHERE id = q.id;
    PERFORM _generate_queue_ids();
    PERFORM _generate_all_events();
    EXECUTE format('DROP FUNCTION _emit_%1$s; DROP SEQUENCE _pointer_%1$s, _moved_%1$s;
        DROP TABLE _pending_%1$s, _parked_%1$s, _history_%1$s, _lane_%1$s CASCADE', q.id);
    PERFORM _apply_grants(role) FROM unnest(grantees) role;
END $_$;


--
-- Name: _drop_view_pointer(); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._drop_view_pointer() RETURNS trigger
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
    EXECUTE format('DROP SEQUENCE %s', _view_pointer(OLD.capture_id));
    RETURN NULL;
END $$;


--
-- Name: _emit_1(text, text, jsonb); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._emit_1(type text, key_text text, payload jsonb) RETURNS bigint
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    op "char" := 'm';
    key _image := _image_of('{key}', ARRAY[key_text]);
    image _image := _image_of('{type,payload}', ARRAY[type, payload::text]);
    was _image;
    context text;
    hash bigint := hashtextextended(key_text COLLATE "C", 0);
    event_id bigint;
    slot bigint;
BEGIN
    IF current_setting('rowpost.context', true) <> '' THEN
        context := _context();
    END IF;
    event_id := _next_event_id();
    slot := pg_sequence_last_value('rowpost._pointer_1');
    IF slot = 1 THEN
        INSERT INTO rowpost._pending_1_1 (id, key_hash, txid, capture_id, size, lane, op, key, image, was, context)
        SELECT event_id, hash, txid_current(), NULL,
            pg_column_size(image) + coalesce(pg_column_size(was), 0) + coalesce(octet_length(context), 0),
            abs(hash % 4), op, key, image, was, context
        WHERE pg_sequence_last_value('rowpost._pointer_1') = 1;
    ELSIF slot = 2 THEN
        INSERT INTO rowpost._pending_1_2 (id, key_hash, txid, capture_id, size, lane, op, key, image, was, context)
        SELECT event_id, hash, txid_current(), NULL,
            pg_column_size(image) + coalesce(pg_column_size(was), 0) + coalesce(octet_length(context), 0),
            abs(hash % 4), op, key, image, was, context
        WHERE pg_sequence_last_value('rowpost._pointer_1') = 2;
    ELSIF slot = 3 THEN
        INSERT INTO rowpost._pending_1_3 (id, key_hash, txid, capture_id, size, lane, op, key, image, was, context)
        SELECT event_id, hash, txid_current(), NULL,
            pg_column_size(image) + coalesce(pg_column_size(was), 0) + coalesce(octet_length(context), 0),
            abs(hash % 4), op, key, image, was, context
        WHERE pg_sequence_last_value('rowpost._pointer_1') = 3;
    ELSE
        FOUND := false;
    END IF;
    IF NOT FOUND THEN
        INSERT INTO rowpost._pending_1 (id, key_hash, txid, capture_id, size, lane, op, key, image, was, context, part)
        VALUES (event_id, hash, txid_current(), NULL,
            pg_column_size(image) + coalesce(pg_column_size(was), 0) + coalesce(octet_length(context), 0),
            abs(hash % 4), op, key, image, was, context, _current_part('rowpost._pointer_1'));
    END IF;
    RETURN event_id;
END$$;


--
-- Name: _emit_2(text, text, jsonb); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._emit_2(type text, key_text text, payload jsonb) RETURNS bigint
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    op "char" := 'm';
    key _image := _image_of('{key}', ARRAY[key_text]);
    image _image := _image_of('{type,payload}', ARRAY[type, payload::text]);
    was _image;
    context text;
    hash bigint := hashtextextended(key_text COLLATE "C", 0);
    event_id bigint;
    slot bigint;
BEGIN
    IF current_setting('rowpost.context', true) <> '' THEN
        context := _context();
    END IF;
    event_id := _next_event_id();
    slot := pg_sequence_last_value('rowpost._pointer_2');
    IF slot = 1 THEN
        INSERT INTO rowpost._pending_2_1 (id, key_hash, txid, capture_id, size, lane, op, key, image, was, context)
        SELECT event_id, hash, txid_current(), NULL,
            pg_column_size(image) + coalesce(pg_column_size(was), 0) + coalesce(octet_length(context), 0),
            abs(hash % 2), op, key, image, was, context
        WHERE pg_sequence_last_value('rowpost._pointer_2') = 1;
    ELSIF slot = 2 THEN
        INSERT INTO rowpost._pending_2_2 (id, key_hash, txid, capture_id, size, lane, op, key, image, was, context)
        SELECT event_id, hash, txid_current(), NULL,
            pg_column_size(image) + coalesce(pg_column_size(was), 0) + coalesce(octet_length(context), 0),
            abs(hash % 2), op, key, image, was, context
        WHERE pg_sequence_last_value('rowpost._pointer_2') = 2;
    ELSIF slot = 3 THEN
        INSERT INTO rowpost._pending_2_3 (id, key_hash, txid, capture_id, size, lane, op, key, image, was, context)
        SELECT event_id, hash, txid_current(), NULL,
            pg_column_size(image) + coalesce(pg_column_size(was), 0) + coalesce(octet_length(context), 0),
            abs(hash % 2), op, key, image, was, context
        WHERE pg_sequence_last_value('rowpost._pointer_2') = 3;
    ELSE
        FOUND := false;
    END IF;
    IF NOT FOUND THEN
        INSERT INTO rowpost._pending_2 (id, key_hash, txid, capture_id, size, lane, op, key, image, was, context, part)
        VALUES (event_id, hash, txid_current(), NULL,
            pg_column_size(image) + coalesce(pg_column_size(was), 0) + coalesce(octet_length(context), 0),
            abs(hash % 2), op, key, image, was, context, _current_part('rowpost._pointer_2'));
    END IF;
    RETURN event_id;
END$$;


--
-- Name: _emit_3(text, text, jsonb); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._emit_3(type text, key_text text, payload jsonb) RETURNS bigint
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    op "char" := 'm';
    key _image := _image_of('{key}', ARRAY[key_text]);
    image _image := _image_of('{type,payload}', ARRAY[type, payload::text]);
    was _image;
    context text;
    hash bigint := hashtextextended(key_text COLLATE "C", 0);
    event_id bigint;
    slot bigint;
BEGIN
    IF current_setting('rowpost.context', true) <> '' THEN
        context := _context();
    END IF;
    event_id := _next_event_id();
    slot := pg_sequence_last_value('rowpost._pointer_3');
    IF slot = 1 THEN
        INSERT INTO rowpost._pending_3_1 (id, key_hash, txid, capture_id, size, lane, op, key, image, was, context)
        SELECT event_id, hash, txid_current(), NULL,
            pg_column_size(image) + coalesce(pg_column_size(was), 0) + coalesce(octet_length(context), 0),
            abs(hash % 2), op, key, image, was, context
        WHERE pg_sequence_last_value('rowpost._pointer_3') = 1;
    ELSIF slot = 2 THEN
        INSERT INTO rowpost._pending_3_2 (id, key_hash, txid, capture_id, size, lane, op, key, image, was, context)
        SELECT event_id, hash, txid_current(), NULL,
            pg_column_size(image) + coalesce(pg_column_size(was), 0) + coalesce(octet_length(context), 0),
            abs(hash % 2), op, key, image, was, context
        WHERE pg_sequence_last_value('rowpost._pointer_3') = 2;
    ELSIF slot = 3 THEN
        INSERT INTO rowpost._pending_3_3 (id, key_hash, txid, capture_id, size, lane, op, key, image, was, context)
        SELECT event_id, hash, txid_current(), NULL,
            pg_column_size(image) + coalesce(pg_column_size(was), 0) + coalesce(octet_length(context), 0),
            abs(hash % 2), op, key, image, was, context
        WHERE pg_sequence_last_value('rowpost._pointer_3') = 3;
    ELSE
        FOUND := false;
    END IF;
    IF NOT FOUND THEN
        INSERT INTO rowpost._pending_3 (id, key_hash, txid, capture_id, size, lane, op, key, image, was, context, part)
        VALUES (event_id, hash, txid_current(), NULL,
            pg_column_size(image) + coalesce(pg_column_size(was), 0) + coalesce(octet_length(context), 0),
            abs(hash % 2), op, key, image, was, context, _current_part('rowpost._pointer_3'));
    END IF;
    RETURN event_id;
END$$;


--
-- Name: _emit_4(text, text, jsonb); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._emit_4(type text, key_text text, payload jsonb) RETURNS bigint
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    op "char" := 'm';
    key _image := _image_of('{key}', ARRAY[key_text]);
    image _image := _image_of('{type,payload}', ARRAY[type, payload::text]);
    was _image;
    context text;
    hash bigint := hashtextextended(key_text COLLATE "C", 0);
    event_id bigint;
    slot bigint;
BEGIN
    IF current_setting('rowpost.context', true) <> '' THEN
        context := _context();
    END IF;
    event_id := _next_event_id();
    slot := pg_sequence_last_value('rowpost._pointer_4');
    IF slot = 1 THEN
        INSERT INTO rowpost._pending_4_1 (id, key_hash, txid, capture_id, size, lane, op, key, image, was, context)
        SELECT event_id, hash, txid_current(), NULL,
            pg_column_size(image) + coalesce(pg_column_size(was), 0) + coalesce(octet_length(context), 0),
            abs(hash % 2), op, key, image, was, context
        WHERE pg_sequence_last_value('rowpost._pointer_4') = 1;
    ELSIF slot = 2 THEN
        INSERT INTO rowpost._pending_4_2 (id, key_hash, txid, capture_id, size, lane, op, key, image, was, context)
        SELECT event_id, hash, txid_current(), NULL,
            pg_column_size(image) + coalesce(pg_column_size(was), 0) + coalesce(octet_length(context), 0),
            abs(hash % 2), op, key, image, was, context
        WHERE pg_sequence_last_value('rowpost._pointer_4') = 2;
    ELSIF slot = 3 THEN
        INSERT INTO rowpost._pending_4_3 (id, key_hash, txid, capture_id, size, lane, op, key, image, was, context)
        SELECT event_id, hash, txid_current(), NULL,
            pg_column_size(image) + coalesce(pg_column_size(was), 0) + coalesce(octet_length(context), 0),
            abs(hash % 2), op, key, image, was, context
        WHERE pg_sequence_last_value('rowpost._pointer_4') = 3;
    ELSE
        FOUND := false;
    END IF;
    IF NOT FOUND THEN
        INSERT INTO rowpost._pending_4 (id, key_hash, txid, capture_id, size, lane, op, key, image, was, context, part)
        VALUES (event_id, hash, txid_current(), NULL,
            pg_column_size(image) + coalesce(pg_column_size(was), 0) + coalesce(octet_length(context), 0),
            abs(hash % 2), op, key, image, was, context, _current_part('rowpost._pointer_4'));
    END IF;
    RETURN event_id;
END$$;


--
-- Name: _emit_5(text, text, jsonb); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._emit_5(type text, key_text text, payload jsonb) RETURNS bigint
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    op "char" := 'm';
    key _image := _image_of('{key}', ARRAY[key_text]);
    image _image := _image_of('{type,payload}', ARRAY[type, payload::text]);
    was _image;
    context text;
    hash bigint := hashtextextended(key_text COLLATE "C", 0);
    event_id bigint;
    slot bigint;
BEGIN
    IF current_setting('rowpost.context', true) <> '' THEN
        context := _context();
    END IF;
    event_id := _next_event_id();
    slot := pg_sequence_last_value('rowpost._pointer_5');
    IF slot = 1 THEN
        INSERT INTO rowpost._pending_5_1 (id, key_hash, txid, capture_id, size, lane, op, key, image, was, context)
        SELECT event_id, hash, txid_current(), NULL,
            pg_column_size(image) + coalesce(pg_column_size(was), 0) + coalesce(octet_length(context), 0),
            abs(hash % 2), op, key, image, was, context
        WHERE pg_sequence_last_value('rowpost._pointer_5') = 1;
    ELSIF slot = 2 THEN
        INSERT INTO rowpost._pending_5_2 (id, key_hash, txid, capture_id, size, lane, op, key, image, was, context)
        SELECT event_id, hash, txid_current(), NULL,
            pg_column_size(image) + coalesce(pg_column_size(was), 0) + coalesce(octet_length(context), 0),
            abs(hash % 2), op, key, image, was, context
        WHERE pg_sequence_last_value('rowpost._pointer_5') = 2;
    ELSIF slot = 3 THEN
        INSERT INTO rowpost._pending_5_3 (id, key_hash, txid, capture_id, size, lane, op, key, image, was, context)
        SELECT event_id, hash, txid_current(), NULL,
            pg_column_size(image) + coalesce(pg_column_size(was), 0) + coalesce(octet_length(context), 0),
            abs(hash % 2), op, key, image, was, context
        WHERE pg_sequence_last_value('rowpost._pointer_5') = 3;
    ELSE
        FOUND := false;
    END IF;
    IF NOT FOUND THEN
        INSERT INTO rowpost._pending_5 (id, key_hash, txid, capture_id, size, lane, op, key, image, was, context, part)
        VALUES (event_id, hash, txid_current(), NULL,
            pg_column_size(image) + coalesce(pg_column_size(was), 0) + coalesce(octet_length(context), 0),
            abs(hash % 2), op, key, image, was, context, _current_part('rowpost._pointer_5'));
    END IF;
    RETURN event_id;
END$$;


--
-- Name: _emit_6(text, text, jsonb); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._emit_6(type text, key_text text, payload jsonb) RETURNS bigint
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    op "char" := 'm';
    key _image := _image_of('{key}', ARRAY[key_text]);
    image _image := _image_of('{type,payload}', ARRAY[type, payload::text]);
    was _image;
    context text;
    hash bigint := hashtextextended(key_text COLLATE "C", 0);
    event_id bigint;
    slot bigint;
BEGIN
    IF current_setting('rowpost.context', true) <> '' THEN
        context := _context();
    END IF;
    event_id := _next_event_id();
    slot := pg_sequence_last_value('rowpost._pointer_6');
    IF slot = 1 THEN
        INSERT INTO rowpost._pending_6_1 (id, key_hash, txid, capture_id, size, lane, op, key, image, was, context)
        SELECT event_id, hash, txid_current(), NULL,
            pg_column_size(image) + coalesce(pg_column_size(was), 0) + coalesce(octet_length(context), 0),
            abs(hash % 2), op, key, image, was, context
        WHERE pg_sequence_last_value('rowpost._pointer_6') = 1;
    ELSIF slot = 2 THEN
        INSERT INTO rowpost._pending_6_2 (id, key_hash, txid, capture_id, size, lane, op, key, image, was, context)
        SELECT event_id, hash, txid_current(), NULL,
            pg_column_size(image) + coalesce(pg_column_size(was), 0) + coalesce(octet_length(context), 0),
            abs(hash % 2), op, key, image, was, context
        WHERE pg_sequence_last_value('rowpost._pointer_6') = 2;
    ELSIF slot = 3 THEN
        INSERT INTO rowpost._pending_6_3 (id, key_hash, txid, capture_id, size, lane, op, key, image, was, context)
        SELECT event_id, hash, txid_current(), NULL,
            pg_column_size(image) + coalesce(pg_column_size(was), 0) + coalesce(octet_length(context), 0),
            abs(hash % 2), op, key, image, was, context
        WHERE pg_sequence_last_value('rowpost._pointer_6') = 3;
    ELSE
        FOUND := false;
    END IF;
    IF NOT FOUND THEN
        INSERT INTO rowpost._pending_6 (id, key_hash, txid, capture_id, size, lane, op, key, image, was, context, part)
        VALUES (event_id, hash, txid_current(), NULL,
            pg_column_size(image) + coalesce(pg_column_size(was), 0) + coalesce(octet_length(context), 0),
            abs(hash % 2), op, key, image, was, context, _current_part('rowpost._pointer_6'));
    END IF;
    RETURN event_id;
END$$;


--
-- Name: _emitter(text); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._emitter(queue text) RETURNS text
    LANGUAGE plpgsql STABLE SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
    RETURN '_emit_' || coalesce(_queue_id(queue), (_queue_for(queue, '{emitter}')).id);
END $$;


--
-- Name: _end_capture(rowpost._capture); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._end_capture(c rowpost._capture) RETURNS TABLE(relation regclass, rights text[])
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET client_min_messages TO 'warning'
    AS $$
BEGIN
    PERFORM _refresh_capture(c.id);
    UPDATE _backfill SET state = 'cancelled', last_error = 'the table is no longer captured' WHERE capture_id = c.id AND state = 'running';
    EXECUTE format('DROP FUNCTION IF EXISTS _capture_%s CASCADE', c.id);
    UPDATE _capture SET active = false, granted = '{}', key_lost = false WHERE id = c.id;
    RETURN QUERY
    SELECT c.source, _pass_on_rights(c.source, c.granted)
    UNION ALL
    SELECT base_table, _pass_on_rights(base_table, granted) FROM _link WHERE capture_id = c.id;
    UPDATE _link SET granted = '{}' WHERE capture_id = c.id;
    PERFORM _purge_views(ARRAY[c.id]) WHERE NOT EXISTS (SELECT FROM pg_class WHERE oid = c.source);
END $$;


--
-- Name: _end_leases(integer, bigint[]); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._end_leases(queue_id integer, ids bigint[]) RETURNS SETOF smallint
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $_$
DECLARE
    lanes smallint[];
BEGIN
    EXECUTE format('SELECT ARRAY(SELECT lane FROM _parked_%s WHERE id = ANY ($1) AND status = ''leased'')', queue_id) INTO lanes USING ids;
    lanes := _try_lock_lanes(queue_id, lanes);
    EXECUTE format($sql$
        UPDATE _parked_%s SET next_attempt_at = least(next_attempt_at, captured_at) WHERE id = ANY ($1) AND status = 'leased' AND lane = ANY ($2)
        $sql$, queue_id) USING ids, lanes;
    RETURN QUERY SELECT unnest(lanes);
END $_$;


--
-- Name: _end_parked(integer, text, text, anyelement); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._end_parked(queue_id integer, outcome text, condition text, argument anyelement) RETURNS bigint[]
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $_$
DECLARE
    hashes bigint[];
BEGIN
    EXECUTE format($sql$
        WITH moved AS (
            DELETE FROM _parked_%1$s WHERE %2$s RETURNING *
        ), history AS (
            INSERT INTO _history_%1$s (%3$s, attempts, last_error, replayed, outcome, slot, processed_at)
            SELECT %3$s, attempts, last_error, replayed, (%4$s)::"char", history_slot, clock_timestamp()
            FROM moved, (SELECT history_slot FROM _queue WHERE id = %1$s AND keep_processed > '0') kept
        )
        SELECT ARRAY(SELECT key_hash FROM moved)
        $sql$, queue_id, condition, _event_columns(), outcome) INTO hashes USING argument;
    RETURN hashes;
END $_$;


--
-- Name: _end_view_failures(integer, bigint[], boolean); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._end_view_failures(queue_id integer, ids bigint[], again boolean) RETURNS bigint
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    ended _view_failure[];
BEGIN
    WITH gone AS (
        DELETE FROM _view_failure WHERE capture_id IN (SELECT _views_of(queue_id)) AND (ids IS NULL OR id = ANY (ids)) RETURNING *
    )
    SELECT ARRAY(SELECT gone::_view_failure FROM gone) INTO ended;
    IF again THEN
        INSERT INTO _change_in_part SELECT id, clock_timestamp(), link_id, image, NULL, _lock_view_part(_view_pointer(capture_id))
        FROM unnest(ended) WHERE link_id IS NOT NULL;
        PERFORM _add_stale(c, keys, CASE WHEN backfill_id IS NULL THEN 'u' ELSE 'r' END::"char", false, backfill_id, clock_timestamp())
        FROM (SELECT capture_id, backfill_id, array_agg(key_text) AS keys FROM unnest(ended) WHERE link_id IS NULL GROUP BY 1, 2) failed
        JOIN _capture c ON c.id = failed.capture_id;
    END IF;
    RETURN cardinality(ended);
END $$;


--
-- Name: _end_walk(integer, bigint, text[], text); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._end_walk(capture integer, backfill bigint, last text[], cause text) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    c constant _capture := _capture_for_step(capture);
BEGIN
    UPDATE _backfill SET position = last, walked = last IS NULL, state = CASE WHEN cause IS NULL THEN state ELSE 'failed' END, last_error = cause
    WHERE id = backfill AND capture_id = c.id AND state = 'running';
END $$;


--
-- Name: _enqueue_sql(rowpost._capture, "char", text, bigint, text); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._enqueue_sql(c rowpost._capture, op "char", images text, backfill_id bigint DEFAULT NULL::bigint, id_sql text DEFAULT '_next_event_id()'::text) RETURNS text
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $_$
BEGIN
    RETURN format($sql$
        INSERT INTO %s (id, key_hash, txid, captured_at, capture_id, size, lane, op, key, image, context, backfill_id, part)
        SELECT %s, hash, txid_current(), clock_timestamp(), %s, pg_column_size(image) + coalesce(octet_length(context), 0),
            abs(hash %% %s), %L, image & %L::text[], image, context, %L, %L
        FROM (SELECT *, %s AS hash FROM (SELECT * FROM (%s) given OFFSET 0) images (image) OFFSET 0) hashed,
            _context() context
        $sql$, _current_segment(c.queue_id), id_sql, c.id, (SELECT lanes FROM _queue WHERE id = c.queue_id), op, c.key_names,
        backfill_id, _current_part(('_pointer_' || c.queue_id)::regclass), _hash_sql(c, 'image'), images);
END $_$;


--
-- Name: _event_columns(); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._event_columns() RETURNS text
    LANGUAGE sql IMMUTABLE
    RETURN 'id, key_hash, txid, captured_at, capture_id, size, lane, op, key, image, was, backfill_id, context'::text;


--
-- Name: _expire_history(rowpost._queue); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._expire_history(q rowpost._queue) RETURNS boolean
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    expired regclass;
    next_slot smallint;
BEGIN
    next_slot := (SELECT min(slot) FROM _segments(q, 'history') WHERE bytes = 0 AND NOT is_current);
    IF next_slot IS NOT NULL AND EXISTS (
        SELECT FROM _segments(q, 'history') WHERE is_current AND bytes > 0 AND turned_at <= now() - q.keep_processed / 4) THEN
        UPDATE _queue SET history_slot = next_slot WHERE id = q.id;
        UPDATE _segment SET turned_at = clock_timestamp()
        WHERE queue_id = q.id AND kind = 'history' AND slot IN (next_slot, q.history_slot);
        RETURN true;
    END IF;
    FOR expired IN
        SELECT relation FROM _segments(q, 'history') WHERE NOT is_current AND bytes > 0 AND turned_at <= now() - q.keep_processed
    LOOP
        -- Even a waiting lock request would fail a parallel pg_dump, which takes its locks with NOWAIT.
        CONTINUE WHEN EXISTS (SELECT FROM _blockers(ARRAY[expired]));
        EXECUTE format('TRUNCATE %s', expired);
        RETURN true;
    END LOOP;
    RETURN false;
END $$;


--
-- Name: _explain_not_requeued(rowpost._queue, bigint[]); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._explain_not_requeued(q rowpost._queue, ids bigint[]) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    e record;
BEGIN
    FOR e IN
        SELECT wanted AS id, known.status FROM unnest(ids[:20]) wanted
        LEFT JOIN (SELECT id, status FROM _all_events WHERE queue_id = q.id AND id = ANY (ids[:20])) known ON known.id = wanted
        WHERE known.status IS DISTINCT FROM 'failed' ORDER BY wanted
    LOOP
        RAISE WARNING 'event % is %, so it was not requeued%', e.id, coalesce(e.status, format('not in queue %L', q.name)),
            CASE WHEN e.status IN ('processed', 'skipped')
                THEN format('; to send it again, run SELECT rowpost.replay(%L, ids => ''{%s}'');', q.name, e.id) ELSE '' END;
    END LOOP;
END $$;


--
-- Name: _fail_view_item(integer, text, bigint, integer, rowpost._image, text); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._fail_view_item(capture integer, key text, backfill bigint, link integer, changed rowpost._image, cause text) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET array_nulls TO 'on'
    AS $$
DECLARE
    c constant _capture := _capture_for_step(capture);
BEGIN
    WITH earlier AS (DELETE FROM _view_failure WHERE capture_id = c.id AND key_text = key RETURNING backfill_id)
    INSERT INTO _view_failure (capture_id, link_id, key_text, backfill_id, image, last_error)
    SELECT c.id, l.id, key, coalesce(backfill, (SELECT max(backfill_id) FROM earlier)),
        coalesce(changed, _image_of(c.key_names, _key_texts(key, cardinality(c.key_names)))),
        left(regexp_replace(concat(coalesce('the link for ' || l.base_table::text, 'the view'), ' failed: ', cause), '[[:cntrl:]]+', ' ', 'g'), 1000)
    FROM (SELECT) one LEFT JOIN _link l ON l.id = link AND l.capture_id = c.id;
END $$;


--
-- Name: _file_tag(regclass); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._file_tag(relation regclass) RETURNS text
    LANGUAGE sql STABLE
    RETURN format('(%s %s)'::text, (relation)::oid, pg_relation_filenode(relation));


--
-- Name: _fill(text, jsonb); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._fill(template text, parts jsonb) RETURNS text
    LANGUAGE sql IMMUTABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
    SELECT string_agg(CASE WHEN n % 2 = 1 THEN piece ELSE coalesce(parts ->> piece, '{' || piece || '}') END, '' ORDER BY n)
    FROM regexp_split_to_table(template, '[{}]') WITH ORDINALITY pieces (piece, n)
$$;


--
-- Name: _filter_condition(regclass, text, text); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._filter_condition(source regclass, filter text, alias text) RETURNS text
    LANGUAGE plpgsql
    AS $_$
DECLARE
    query constant text := pg_catalog.format(E'SELECT FROM %s %s, (SELECT) %2$s_ WHERE (%s\n)', source, alias, filter);
    probe refcursor;
    condition text;
BEGIN
    IF pg_catalog.length(filter) > 10000 THEN
        RAISE invalid_parameter_value USING MESSAGE = 'it has more than 10000 characters';
    END IF;
    -- Opening a cursor checks that the text is a single query, and runs nothing.
    OPEN probe FOR EXECUTE query;
    CLOSE probe;
    EXECUTE pg_catalog.format('CREATE TEMPORARY VIEW %s AS %s', alias, query);
    PERFORM pg_catalog.set_config('search_path', 'pg_catalog, rowpost, pg_temp', true),
        pg_catalog.set_config('quote_all_identifiers', 'off', true), pg_catalog.set_config('DateStyle', 'ISO', true),
        pg_catalog.set_config('extra_float_digits', '3', true);
    condition := substring(pg_get_viewdef(alias::regclass), alias || E'_\\s+WHERE (.*);$');
    -- An index's predicate must be immutable too, so creating an index makes PostgreSQL check the filter.
    EXECUTE format('DROP VIEW %s; CREATE TEMPORARY TABLE %1$s (LIKE %s); CREATE INDEX ON %1$s ((1)) WHERE %3$s', alias, source, condition);
    RAISE SQLSTATE 'RP000'; -- Undoes the objects and the settings.
EXCEPTION
    WHEN SQLSTATE 'RP000' THEN
        RETURN condition;
    WHEN invalid_object_definition THEN
        RAISE invalid_parameter_value USING
            MESSAGE = pg_catalog.format('the filter of %s is not immutable: it uses the time, or a setting or value of the session', source),
            HINT = 'A cast between text and a date, a time or an enum counts too. Compare a column with a constant of its own type.';
    WHEN syntax_error_or_access_rule_violation OR data_exception OR feature_not_supported THEN
        RAISE invalid_parameter_value USING
            MESSAGE = pg_catalog.format('the filter can''t be used on table %s: %s', source, SQLERRM),
            HINT = 'Write one condition on the row''s columns, as after WHERE, such as status = ''active''.';
END $_$;


--
-- Name: _filter_flaw(text); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._filter_flaw(tree text) RETURNS text
    LANGUAGE sql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
    WITH used (field, id) AS (
        SELECT m[1], id::oid FROM regexp_matches(tree, E':(funcid|opnos?|consttype|resulttype) (?:\\(o )?([0-9]+(?: [0-9]+)*)', 'g') m,
            string_to_table(m[2], ' ') id
    ), trusted (class, id) AS (
        SELECT classid, objid FROM pg_depend WHERE deptype = 'e' AND objid >= 16384
    )
    SELECT 'a value of the session, such as the time or the user' WHERE tree ~ E'\\{SQLVALUEFUNCTION '
    UNION ALL
    SELECT 'a system column' WHERE tree ~ ':varattno (-|0)'
    UNION ALL
    SELECT 'a cast to a domain' WHERE tree ~ E'\\{COERCETODOMAIN '
    UNION ALL
    SELECT format('the function %s, which is %s', p.oid::regprocedure,
        CASE p.provolatile WHEN 'i' THEN 'neither built in nor an extension''s' ELSE 'not immutable' END)
    FROM used u LEFT JOIN pg_operator o ON u.field LIKE 'opno%' AND o.oid = u.id
    JOIN pg_proc p ON p.oid = CASE u.field WHEN 'funcid' THEN u.id ELSE o.oprcode::oid END
    WHERE p.provolatile <> 'i' OR p.oid >= 16384 AND ('pg_proc'::regclass::oid, p.oid) NOT IN (TABLE trusted)
    UNION ALL
    SELECT format('a value of type %s', t.oid::regtype)
    FROM used u JOIN pg_type a ON a.oid = u.id JOIN pg_type t ON t.oid = coalesce(nullif(a.typelem, 0), a.oid)
    WHERE u.field LIKE '%type' AND t.oid >= 16384 AND t.typtype <> 'e' AND ('pg_type'::regclass::oid, t.oid) NOT IN (TABLE trusted)
$$;


--
-- Name: _filter_sql(rowpost._capture); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._filter_sql(c rowpost._capture) RETURNS text
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET quote_all_identifiers TO 'off'
    AS $$
DECLARE
    name constant text := format('!rowpost_%s_insert', c.id);
    head constant text := format('CREATE TRIGGER %I AFTER INSERT ON %s FOR EACH ROW WHEN ', name, c.source);
    tail constant text := format(' EXECUTE FUNCTION _capture_%s()', c.id);
    definition text;
    flaw text;
BEGIN
    IF c.filter IS NULL THEN
        RETURN 'true';
    END IF;
    SELECT pg_get_triggerdef(oid), _filter_flaw(tgqual) INTO definition, flaw FROM pg_trigger WHERE tgrelid = c.source AND tgname = name;
    IF (starts_with(definition, head) AND right(definition, length(tail)) = tail) IS NOT TRUE THEN
        RAISE object_not_in_prerequisite_state USING MESSAGE = format('the trigger with the filter of %s is gone', c.source),
            HINT = 'Call rowpost.capture again.';
    ELSIF flaw IS NOT NULL THEN
        RAISE invalid_parameter_value USING MESSAGE = format('the filter of %s uses %s', c.source, flaw),
            HINT = 'A filter may use the row''s columns, constants, and immutable functions that are built in or an extension''s.';
    END IF;
    RETURN left(substr(definition, length(head) + 1), -length(tail));
END $$;


--
-- Name: _find_documents(integer, text[], boolean, boolean); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._find_documents(capture integer, keys text[], whole boolean, by_text boolean) RETURNS TABLE(n bigint, readable boolean, present boolean, document rowpost._image)
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET jit TO 'off'
    AS $$
DECLARE
    p constant record := _view_parts(capture, keys);
    has_row constant text := format('num_nulls(%s) = 0', p.key_list);
    half constant integer := cardinality(keys) / 2;
BEGIN
    RETURN QUERY
    SELECT DISTINCT ON (t.n) t.n, true, t.present, t.document FROM _query_view(format('SELECT k.n, %s, %s FROM %s LEFT JOIN %s ON %s', has_row,
        CASE WHEN whole THEN format('CASE WHEN %s THEN %s END::_image', has_row, p.image) ELSE 'NULL::_image' END,
        p.given, CASE WHEN whole THEN p.whole_rows ELSE p.key_rows END,
        p.is_given || CASE WHEN by_text THEN format(' AND %s = k.key_text', p.key_text) ELSE '' END)) AS t (n bigint, present boolean, document _image);
EXCEPTION WHEN OTHERS THEN
    IF NOT _is_row_error(capture, SQLSTATE, keys) THEN
        RAISE;
    ELSIF half = 0 THEN
        RETURN QUERY VALUES (1::bigint, false, false, NULL::_image);
    ELSE
        RETURN QUERY SELECT * FROM _find_documents(capture, keys[:half], whole, by_text);
        RETURN QUERY SELECT half + f.n, f.readable, f.present, f.document FROM _find_documents(capture, keys[half + 1:], whole, by_text) f;
    END IF;
END $$;


--
-- Name: _fingerprints(integer, integer[], integer); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._fingerprints(queue_id integer, captures integer[], worker_version integer DEFAULT NULL::integer) RETURNS TABLE(capture_id integer, fingerprint bigint)
    LANGUAGE plpgsql STABLE SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
BEGIN
    IF worker_version IS DISTINCT FROM (SELECT version FROM _installation) THEN
        RAISE object_not_in_prerequisite_state USING MESSAGE = 'schema rowpost has been upgraded, and no longer serves this release';
    ELSIF captures IS NULL THEN
        captures := ARRAY(SELECT s.id FROM _capture s WHERE s.queue_id = _fingerprints.queue_id);
    END IF;
    RETURN QUERY
    SELECT c.id, hashtextextended(concat(c.xmin,
        (SELECT t.xmin || '.' || t.typnamespace::regnamespace::text
            FROM pg_class r JOIN (SELECT oid, typnamespace, xmin::text FROM pg_type) t ON t.oid = r.reltype WHERE r.oid = c.source),
        -- Only a composite type can change, or one that may hold it. The order must not depend on the plan.
        (SELECT CASE
                WHEN bool_or(atttypid >= 16384 AND (SELECT greatest(typrelid, typelem, typbasetype) >= 16384 FROM pg_type WHERE oid = atttypid))
                THEN ARRAY(SELECT version::text FROM _type_versions(c.source) version ORDER BY 1)
                ELSE array_agg(a.xmin::text ORDER BY attnum) END
            FROM pg_attribute a WHERE attrelid = c.source AND attnum > 0),
        (SELECT sum(i.indexrelid::bigint) FROM pg_index i WHERE i.indrelid = c.source)), 0)
    -- OFFSET 0 makes it look up a claim's captures by id, and not read all of the queue's.
    FROM (SELECT s.id, s.queue_id, s.source, s.xmin FROM _capture s WHERE s.id = ANY (captures) OFFSET 0) c
    WHERE c.queue_id = _fingerprints.queue_id;
END $$;


--
-- Name: _finish_capture(text, regclass, text[]); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._finish_capture(queue text, source regclass, lent text[]) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
DECLARE
    q _queue := _lock_queue(queue, '{admin}');
    c _capture;
BEGIN
    lent := _record_lent_schema(source, lent);
    SELECT * INTO STRICT c FROM _capture s WHERE s.queue_id = q.id AND s.source = _finish_capture.source;
    PERFORM _check_capture(source, c.columns, c.except_columns, c.key_names);
    SELECT _observe(c), hash INTO c.observed, c.catalog_hash FROM _catalog_hashes(ARRAY[c.id]);
    IF _follow(c, c.observed) IS DISTINCT FROM c THEN
        c.catalog_hash := NULL; -- DDL came after the first part. The next refresh follows it.
    END IF;
    UPDATE _capture SET granted = _sorted(granted || lent), observed = c.observed, catalog_hash = c.catalog_hash WHERE id = c.id;
    PERFORM _filter_sql(c);
    PERFORM _record_shape(c);
END $$;


--
-- Name: _finish_view(text, integer, jsonb); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._finish_view(queue text, capture integer, lent jsonb) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    q constant _queue := _lock_queue(queue, '{admin}');
    c _capture;
    name text;
BEGIN
    SELECT s.* INTO STRICT c FROM _capture s JOIN _view v ON v.capture_id = s.id WHERE s.id = capture AND s.queue_id = q.id;
    UPDATE _link SET granted = _sorted(granted || _record_lent_schema(base_table, ARRAY(SELECT jsonb_array_elements_text(lent -> id::text))))
    WHERE capture_id = c.id;
    c.observed := NULL;
    UPDATE _capture SET observed = _observe(c) WHERE id = c.id RETURNING * INTO c;
    PERFORM _record_shape(c);
    FOR name IN SELECT f.name FROM _view_functions(c.source) f ORDER BY 1 LOOP
        RAISE WARNING 'view % uses %, whose result can change while the view''s tables don''t', c.source, name
            USING HINT = 'A document is built again only when one of its rows changes. If the function reads tables, name them in links.';
    END LOOP;
END $$;


--
-- Name: _first_part(); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._first_part() RETURNS bigint
    LANGUAGE sql IMMUTABLE
    RETURN 100;


--
-- Name: _follow(rowpost._capture, jsonb); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._follow(c rowpost._capture, today jsonb) RETURNS rowpost._capture
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    present constant text[] := _column_names(c.source);
    before constant jsonb := c.observed;
BEGIN
    IF NOT EXISTS (SELECT FROM pg_class WHERE oid = c.source) THEN
        RETURN c;
    END IF;
    c := _follow_names(c, present, before -> 'oid' <> today -> 'oid');
    c.known_columns := _sent_columns(c, present);
    c.key_lost := NOT _is_view(c) AND NOT (c.key_names <@ c.known_columns
        AND EXISTS (SELECT FROM _unique_keys(c.source) WHERE flaw IS NULL AND names @> c.key_names AND names <@ c.key_names));
    c.observed := today;
    RETURN c;
END $$;


--
-- Name: _follow_names(rowpost._capture, text[], boolean); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._follow_names(c rowpost._capture, present text[], restored boolean) RETURNS rowpost._capture
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    excluded text[];
BEGIN
    c.key_names := _names_now(c, c.key_names, present, restored);
    c.key := _names_now(c, c.key, present, restored);
    IF c.columns IS NOT NULL THEN
        c.columns := _names_now(c, c.columns, present, restored);
        c.unlisted_columns := _same_columns(c, c.unlisted_columns, present, restored);
    ELSIF c.except_columns IS NOT NULL THEN
        -- If an excluded column has given its name to another, both are excluded.
        excluded := _names_now(c, c.except_columns, present, restored);
        c.except_columns := excluded || _without(_same_columns(c, c.except_columns, present, restored), excluded);
        c.known_columns := _same_columns(c, c.known_columns, present, restored);
    END IF;
    RETURN c;
END $$;


--
-- Name: _followed(rowpost._capture); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._followed(c rowpost._capture) RETURNS rowpost._capture
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    today constant bigint := (SELECT hash FROM _catalog_hashes(ARRAY[c.id]));
BEGIN
    IF today = c.catalog_hash THEN
        RETURN c;
    ELSIF today IS NOT NULL AND NOT current_setting('transaction_read_only')::boolean THEN
        -- A new hash alone, as after a new unique index, must not make a read-only transaction try to store the capture.
        c.catalog_hash := today;
    END IF;
    RETURN _follow(c, _observe(c));
END $$;


--
-- Name: _former_capture(rowpost._queue, regclass); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._former_capture(q rowpost._queue, relation regclass) RETURNS rowpost._capture
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    old _capture;
BEGIN
    SELECT s.* INTO old FROM pg_class r JOIN pg_namespace n ON n.oid = r.relnamespace, LATERAL (
        SELECT * FROM _capture WHERE source = relation
        UNION ALL
        SELECT * FROM _capture WHERE table_name = relname::text COLLATE "default" AND schema_name = nspname::text COLLATE "default"
        OFFSET 0
    ) s
    WHERE r.oid = relation AND s.queue_id = q.id ORDER BY s.source = relation DESC;
    IF old.active AND old.source <> relation AND EXISTS (SELECT FROM pg_class WHERE oid = old.source) THEN
        RAISE duplicate_object USING
            MESSAGE = format('queue %L captures %s under its former name %s, so their rows would mix', q.name, old.source, relation),
            HINT = format('First run SELECT rowpost.uncapture(%L, %L).', q.name, old.source);
    END IF;
    RETURN old;
END $$;


--
-- Name: _free_segment(rowpost._queue); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._free_segment(q rowpost._queue) RETURNS boolean
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET lock_timeout TO '1500ms'
    AS $$
DECLARE
    old record;
    locked boolean;
    locked_by_writer boolean;
    wait_ms bigint;
    seal_only constant boolean := _has_parallel_dump();
BEGIN
    FOR old IN
        SELECT * FROM _segments(q, 'pending')
        WHERE NOT is_current AND (is_sealed OR bytes > CASE WHEN slot IS NULL THEN 200000 ELSE 0 END) ORDER BY bytes DESC
    LOOP
        -- Dead rows slow claims down, so a larger segment needs a longer wait for the open claims to end.
        wait_ms := least(2000 + old.bytes / 50000, 20000);
        PERFORM set_config('lock_timeout', (wait_ms * 3 / 4)::text, true);
        SELECT count(*) > 0 OR seal_only, count(*) FILTER (WHERE mode <> 'AccessShareLock') > 0 INTO locked, locked_by_writer
        FROM _blockers(ARRAY[old.relation], wait_ms);
        CONTINUE WHEN locked_by_writer OR locked AND (old.is_sealed OR old.slot IS NULL OR old.bytes < 200000);
        IF _has_events(old.relation) THEN
            -- Only a pointer that was set by hand can leave an event where claims don't read.
            UPDATE _seal SET sealed_slots = array_remove(sealed_slots, old.slot) WHERE queue_id = q.id AND old.is_sealed;
            DELETE FROM _seal WHERE queue_id = q.id AND old.slot IS NULL AND open_parts = '{}';
            CONTINUE;
        ELSIF locked THEN
            RETURN _seal_segment(q, old.relation);
        END IF;
        -- This waits for the claims that are open, and new ones wait behind it.
        EXECUTE format('LOCK TABLE ONLY %s', old.relation);
        IF _has_events(old.relation) THEN
            RETURN false;
        END IF;
        EXECUTE format('TRUNCATE ONLY %s', old.relation);
        UPDATE _seal SET sealed_slots = array_remove(sealed_slots, old.slot) WHERE queue_id = q.id AND old.is_sealed;
        RETURN true;
    END LOOP;
    -- Claims read all tables again, once there is nothing to leave out.
    DELETE FROM _seal WHERE queue_id = q.id AND sealed_slots = '{}' AND open_parts = '{}'
        AND (SELECT bytes FROM _segments(q, 'pending') WHERE slot IS NULL) <= 200000;
    RETURN FOUND;
EXCEPTION WHEN lock_not_available THEN
    RETURN false;
END $$;


--
-- Name: _from_utf8(bytea); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._from_utf8(bytes bytea) RETURNS text
    LANGUAGE plpgsql STABLE STRICT
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
    RETURN convert_from(bytes, 'UTF8');
EXCEPTION WHEN untranslatable_character THEN
    RETURN regexp_replace(encode(bytes, 'escape'), E'(\\\\[0-7]{3})+', '?', 'g');
END $$;


--
-- Name: _full_xid(xid); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._full_xid(short xid) RETURNS xid8
    LANGUAGE sql STABLE
    RETURN ((GREATEST((0)::bigint, ((txid_snapshot_xmax(txid_current_snapshot()) - '2147483648'::bigint) + (((((short)::text)::bigint - txid_snapshot_xmax(txid_current_snapshot())) + '2147483648'::bigint) & '4294967295'::bigint))))::text)::xid8;


--
-- Name: _generate_all_events(); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._generate_all_events() RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $_$
DECLARE
    branches constant text := $sql$
        SELECT %1$s AS queue_id, %2$L::text AS queue, 'pending' AS status, %4$s, 0 AS attempts, NULL::text AS last_error,
            NULL::timestamptz AS next_attempt_at, NULL::timestamptz AS processed_at, backfill_id, context,
            false AS replayed, NULL::text AS reason, NULL::text AS route
        FROM _pending%3$s
        UNION ALL
        SELECT %1$s, %2$L, status, %4$s, attempts, last_error, CASE WHEN status <> 'pending' THEN next_attempt_at END, NULL, backfill_id, context,
            replayed, reason, route
        FROM _parked%3$s
        UNION ALL
        SELECT %1$s, %2$L, 'failed', %4$s, 1, last_error, NULL, NULL, NULL, NULL, false, 'rejected', NULL FROM (
            -- A document that a view couldn't build has a key and no image.
            SELECT f.id, CASE WHEN backfill_id IS NULL THEN 'u' ELSE 'r' END::"char" AS op,
                capture_id, image AS key, NULL::_image AS image, NULL::_image AS was, txid, captured_at, last_error
            FROM _view_failure f JOIN _capture c ON c.id = f.capture_id WHERE c.queue_id = %1$s
        ) unbuilt
        UNION ALL
        SELECT %1$s, %2$L, 'processed', %4$s, %5$s FROM _history%3$s WHERE outcome = 'p'
        UNION ALL
        SELECT %1$s, %2$L, 'superseded', %4$s, %5$s FROM _history%3$s WHERE outcome = 's'
        UNION ALL
        SELECT %1$s, %2$L, 'discarded', %4$s, %5$s FROM _history%3$s WHERE outcome = 'd'
        UNION ALL
        SELECT %1$s, %2$L, 'skipped', %4$s, %5$s FROM _history%3$s WHERE outcome = 'k'
        $sql$;
BEGIN
    -- While there is no queue, the view gets its columns from the empty template tables.
    EXECUTE (
        SELECT 'CREATE OR REPLACE VIEW rowpost._all_events AS ' || string_agg(
            format(branches, id, name, suffix, 'id, op, capture_id, key, image, was, txid, captured_at',
                'attempts, last_error, NULL, processed_at, backfill_id, context, replayed, NULL, NULL'),
            'UNION ALL' ORDER BY id)
        FROM (
            SELECT id, name, '_' || id FROM _queue
            UNION ALL
            SELECT 0, '', '' WHERE NOT EXISTS (SELECT FROM _queue)
        ) queues (id, name, suffix));
END $_$;


--
-- Name: _generate_capture(rowpost._capture); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._generate_capture(c rowpost._capture) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $_$
DECLARE
    template constant text := $body$
DECLARE
    op "char";
    key _image;
    image _image;  -- the new row, or the deleted one
    was _image;    -- an update's old values, where they differ
    context text;
    hash bigint;
    event_id bigint;
    slot bigint;
    usual boolean; -- the change makes at most one event, from OLD and NEW alone
    outdated tid;  -- NEW's ctid, if a nested statement may have changed the row again
    reborn boolean; -- a nested statement may have given OLD's key to a row again
    ignored text;
BEGIN
    IF {operation} = 'UPDATE' THEN
        op := 'u';
        image := # NEW;
        was := ((# OLD){keep_captured_columns}) - image;
        usual := {names_are_current} AND NOT was ?| {key_columns} AND NEW.xmax = '0' AND age(OLD.xmin) > 0;
        IF NOT usual THEN
            usual := {names_are_current} AND NOT was ?| {key_columns}
                AND NOT {row_may_have_changed};
            ignored := {record_rewrite};
        END IF;
    ELSIF {operation} = 'INSERT' THEN
        op := 'c';
        image := # NEW;
        usual := {names_are_current}
            AND NOT {row_may_have_changed};
    ELSIF {operation} = 'DELETE' THEN
        op := 'd';
        image := # OLD;
        usual := {names_are_current} AND NOT {key_may_be_reused};
        ignored := {record_rewrite};
    ELSE
        PERFORM _capture_truncate({capture_id}, TG_RELID);
        RETURN NULL;
    END IF;

    IF NOT usual THEN
        IF op <> 'd' THEN
            outdated := CASE WHEN {row_may_have_changed} THEN NEW.ctid END;
        END IF;
        IF op <> 'c' THEN
            reborn := {key_may_be_reused};
        END IF;
        FOR op, key, image, was, hash IN
            SELECT * FROM _unusual_events({capture_as_json}, TG_RELID,
                CASE WHEN op <> 'c' THEN # OLD END, CASE WHEN op <> 'd' THEN # NEW END, outdated, reborn)
        LOOP
            {insert_event_in_loop}
            IF op = 'c' AND TG_OP <> 'DELETE' THEN
                {record_new_key_in_loop}
            END IF;
        END LOOP;
    ELSIF was IS NULL OR NOT was = '' THEN -- An update that changes no captured column makes no event.{drop_other_columns}
        key := image & {key_columns};
        hash := {hash_of_key};
        {insert_event}
        IF op = 'c' THEN
            {record_new_key}
        END IF;
    END IF;
    RETURN NULL;
END$body$;
    q constant _queue := (SELECT s FROM _queue s WHERE id = c.queue_id);
    rewritten constant text := quote_literal('rowpost.rewritten_' || c.id);
    born constant text := quote_literal('rowpost.born_' || c.id);
    last_born constant text := format('nullif(current_setting(%s, true), '''')::bigint', born);
    -- NEW.cmin is no longer a command's number once the transaction has changed the row again. If OLD doesn't tell the
    -- number either, the highest is used, so that every later delete checks for a row with its key.
    record_new_key constant text := format($code$ignored := set_config(%s, greatest(%s,
    CASE WHEN NEW.xmax = '0' THEN NEW.cmin WHEN age(OLD.xmin) > 0 THEN OLD.cmax ELSE '4294967295' END::text::bigint)::text, true);
IF current_setting('transaction_isolation') = 'serializable' THEN
    ignored := _remember_key(hash, TG_RELID, NEW.ctid);
END IF;$code$, born, last_born);
    body constant text := _fill(template, jsonb_build_object(
        'capture_id', c.id,
        'capture_as_json', quote_literal(
            to_jsonb(c) - 'catalog_hash'
                || jsonb_build_object('source', c.source::oid, 'filter', NULL, 'observed', c.observed - 'members' - 'labels')),
        -- With a filter, the trigger's argument makes an update that enters it an INSERT, and one that leaves it a DELETE.
        'operation', CASE WHEN c.filter IS NULL THEN 'TG_OP' ELSE 'coalesce(TG_ARGV[0], TG_OP)' END,
        'key_columns', format('%L::text[]', c.key_names),
        -- False if a column that this function names was renamed or dropped after it was generated.
        'names_are_current', format('image ?& %L::text[]', c.key_names) || _same_names_sql(c),
        'keep_captured_columns', _pick_sql(c),
        'drop_other_columns', coalesce(E'\n        image := image' || nullif(_pick_sql(c), '') || ';', ''),
        'hash_of_key', _hash_sql(c, 'image'),
        'insert_event', _insert_sql(q, c.id, 8),
        'insert_event_in_loop', _insert_sql(q, c.id, 12),
        'record_rewrite', format('CASE WHEN age(OLD.xmin) <= 0 THEN set_config(%s, ''on'', true) END', rewritten),
        'row_may_have_changed', format('(NEW.xmax <> ''0'' AND current_setting(%s, true) IS NOT DISTINCT FROM ''on'')', rewritten),
        'record_new_key', replace(record_new_key, E'\n', E'\n' || repeat(' ', 12)),
        'record_new_key_in_loop', replace(record_new_key, E'\n', E'\n' || repeat(' ', 16)),
        -- cmax is the command that removed OLD, but only if another transaction wrote OLD.
        'key_may_be_reused', format('coalesce(%s
                > CASE WHEN age(OLD.xmin) > 0 THEN OLD.cmax::text::bigint ELSE -1 END, false)', last_born)));
BEGIN
    IF _is_view(c) THEN
        PERFORM _generate_view_capture(c);
    ELSE
        PERFORM _create_trigger_function(c, body, ARRAY[c.source]);
    END IF;
END $_$;


--
-- Name: _generate_emit(rowpost._queue); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._generate_emit(q rowpost._queue) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $_$
BEGIN
    EXECUTE format('CREATE OR REPLACE FUNCTION rowpost._emit_%s(type text, key_text text, payload jsonb) RETURNS bigint
        LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS %L', q.id, format($body$
DECLARE
    op "char" := 'm';
    key _image := _image_of('{key}', ARRAY[key_text]);
    image _image := _image_of('{type,payload}', ARRAY[type, payload::text]);
    was _image;
    context text;
    hash bigint := hashtextextended(key_text COLLATE "C", 0);
    event_id bigint;
    slot bigint;
BEGIN
    %s
    RETURN event_id;
END$body$, _insert_sql(q, NULL, 4)));
END $_$;


--
-- Name: _generate_queue_ids(); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._generate_queue_ids() RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
    EXECUTE format('CREATE OR REPLACE FUNCTION rowpost._queue_id(queue text) RETURNS integer STABLE RETURN (%L::jsonb ->> queue)::integer',
        (SELECT jsonb_object_agg(name, id) FROM _queue));
END $$;


--
-- Name: _generate_view_capture(rowpost._capture); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._generate_view_capture(c rowpost._capture) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $_$
DECLARE
    branch constant text := $body$
    ELSIF TG_ARGV[0] = '{link}' THEN
        IF TG_OP = 'UPDATE' THEN
            image := # NEW;
            was := (# OLD) - image;
            IF was - {ignored} = '' THEN
                RETURN NULL;
            END IF;
            was := image || was;
        ELSE
            image := CASE TG_OP WHEN 'INSERT' THEN # NEW ELSE # OLD END;
        END IF;
        IF NOT image ?& {columns} THEN
            image := _with_former_names(image, {table}, {numbers});
            was := _with_former_names(was, {table}, {numbers});
        END IF;
        image := image & {columns};
        was := was & {columns};
        INSERT INTO _change_in_part
        VALUES (_next_event_id(), clock_timestamp(), {link}, image, CASE WHEN NOT was = image THEN was END, _lock_view_part('rowpost._view_pointer_{capture}'));$body$;
    branches constant text := (
        SELECT string_agg(_fill(branch, jsonb_build_object('capture', c.id, 'link', id, 'columns', format('%L::text[]', columns),
            'table', base_table::oid, 'numbers', quote_nullable(c.observed -> 'view' -> 'numbers' -> id::text),
            'ignored', format('%L::text[]', ARRAY(SELECT jsonb_array_elements_text(c.observed -> 'view' -> 'ignored' -> id::text))))), '' ORDER BY id)
        FROM _link WHERE capture_id = c.id);
BEGIN
    PERFORM _create_trigger_function(c, format($body$
DECLARE
    image _image;
    was _image;
BEGIN
    IF TG_OP = 'TRUNCATE' THEN
        PERFORM _capture_truncate_for_view(%s, TG_RELID);%s
    END IF;
    RETURN NULL;
END$body$, c.id, branches), ARRAY(SELECT base_table FROM _link WHERE capture_id = c.id));
END $_$;


--
-- Name: _generate_writers(rowpost._queue); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._generate_writers(q rowpost._queue) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
    PERFORM _generate_emit(q);
    PERFORM _refresh_capture(id) FROM _capture WHERE queue_id = q.id AND active;
    PERFORM _generate_capture(c) FROM _capture c JOIN pg_class ON pg_class.oid = c.source WHERE queue_id = q.id AND active;
END $$;


--
-- Name: _has_changes(integer, bigint[]); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._has_changes(link integer, parts bigint[]) RETURNS boolean
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
    RETURN (SELECT id FROM _change_in_part WHERE part = ANY (parts) AND link_id = link ORDER BY part DESC, id DESC LIMIT 1) IS NOT NULL;
END $$;


--
-- Name: _has_events(regclass); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._has_events(segment regclass) RETURNS boolean
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET enable_seqscan TO 'off'
    AS $$
DECLARE
    any_event boolean;
BEGIN
    EXECUTE format('SELECT true FROM ONLY %s ORDER BY lane DESC, id DESC LIMIT 1', segment) INTO any_event;
    RETURN any_event IS NOT NULL;
END $$;


--
-- Name: _has_key_sql(rowpost._capture, boolean); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._has_key_sql(c rowpost._capture, by_text boolean) RETURNS text
    LANGUAGE sql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $_$
    SELECT concat_ws(' AND ', string_agg(format('new.%I::%s OPERATOR(%s.=) k.c%s::%2$s', name, type, operators, place), ' AND '),
        CASE WHEN by_text THEN _key_sql(c) || ' COLLATE "C" = k.texts' END, _filter_sql(c))
    FROM _key_columns(c)
$_$;


--
-- Name: _has_money(oid); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._has_money(type oid) RETURNS boolean
    LANGUAGE sql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $_$
    SELECT jsonb_path_exists(_describe_type(type), 'strict $.** ? (@.name == "money" && !exists(@."type"))')
$_$;


--
-- Name: _has_names(regclass, jsonb); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._has_names(relation regclass, numbers jsonb) RETURNS boolean
    LANGUAGE plpgsql IMMUTABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
    RETURN NOT EXISTS (SELECT FROM jsonb_each_text(numbers) WHERE key IS DISTINCT FROM _column_name(relation, value::integer));
END $$;


--
-- Name: _has_parallel_dump(); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._has_parallel_dump() RETURNS boolean
    LANGUAGE sql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
    SELECT count(*) > 1 FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'pg_dump'
$$;


--
-- Name: _has_pending(integer, integer); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._has_pending(queue_id integer, events integer) RETURNS boolean
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $_$
DECLARE
    counted bigint;
BEGIN
    EXECUTE format('SELECT count(*) FROM (SELECT FROM _pending_%s LIMIT $1) few', queue_id) INTO counted USING events;
    RETURN counted >= events;
END $_$;


--
-- Name: _hash(rowpost._capture, rowpost._image); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._hash(c rowpost._capture, image rowpost._image) RETURNS bigint
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    hash bigint := c.id;
BEGIN
    FOR place IN 1..cardinality(c.key_names) LOOP
        hash := hashtextextended(coalesce(_canonical(image -> c.key_names[place], c.key_kinds[place]), ''), hash);
    END LOOP;
    RETURN hash;
END $$;


--
-- Name: _hash_sql(rowpost._capture, text); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._hash_sql(c rowpost._capture, image text) RETURNS text
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    hash text := c.id;
BEGIN
    FOR place IN 1..cardinality(c.key_names) LOOP
        hash := format('hashtextextended(coalesce(%s, ''''), %s)', format(
            CASE c.key_kinds[place] WHEN 'exact' THEN '%s -> %L::text' ELSE '_canonical(%s -> %L::text, %L)' END,
            image, c.key_names[place], c.key_kinds[place]), hash);
    END LOOP;
    RETURN hash;
END $$;


--
-- Name: _hold_backlog(integer, smallint); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._hold_backlog(queue_id integer, lane smallint) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $_$
DECLARE
    head constant text := format('(SELECT id, key_hash, size FROM _pending_%s WHERE lane = $1 ORDER BY id LIMIT $2) head', queue_id);
    hashes bigint[];
    ids bigint[];
BEGIN
    EXECUTE format('SELECT ARRAY(SELECT key_hash FROM %s GROUP BY key_hash HAVING count(*) >= 100)', head) INTO hashes USING lane, 1000;
    IF hashes <> '{}' THEN
        EXECUTE format($sql$
            SELECT array_agg(id) FROM (SELECT id, sum(size) OVER (ORDER BY id) - size AS bytes_before FROM %s WHERE key_hash = ANY ($3)) sized
            WHERE bytes_before < 32e6
            $sql$, head) INTO ids USING lane, 50000, hashes;
        PERFORM _park_unsent(queue_id, lane, ids, 'held', 'behind_key');
        PERFORM _release(queue_id, hashes, 4);
    END IF;
END $_$;


--
-- Name: _image_of(text[], text[]); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._image_of(names text[], texts text[]) RETURNS public.hstore
    LANGUAGE sql IMMUTABLE
    RETURN public.hstore(names, texts);


--
-- Name: _image_sql(rowpost._capture); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._image_sql(c rowpost._capture) RETURNS text
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
    RETURN format('((# new.*)%s)', _pick_sql(c));
END $$;


--
-- Name: _insert_sql(rowpost._queue, integer, integer); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._insert_sql(q rowpost._queue, capture_id integer, indent integer) RETURNS text
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $_$
DECLARE
    pointer constant text := quote_literal('rowpost._pointer_' || q.id);
    columns constant text := 'id, key_hash, txid, capture_id, size, lane, op, key, image, was, context';
    event constant text := _fill('event_id, hash, txid_current(), {capture_id},
        pg_column_size(image) + coalesce(pg_column_size(was), 0) + coalesce(octet_length(context), 0),
        abs(hash % {lanes}), op, key, image, was, context',
        jsonb_build_object('capture_id', quote_nullable(capture_id), 'lanes', q.lanes));
BEGIN
    RETURN replace(E'IF current_setting(''rowpost.context'', true) <> '''' THEN\n    context := _context();\nEND IF;\n'
        || format(E'event_id := _next_event_id();\nslot := pg_sequence_last_value(%s);\nIF ', pointer)
        || string_agg(format(E'slot = %s THEN\n    INSERT INTO rowpost._pending_%s_%1$s (%3$s)\n    SELECT %4$s\n'
            '    WHERE pg_sequence_last_value(%5$s) = %1$s;', s.slot, q.id, columns, event, pointer), E'\nELSIF ' ORDER BY s.slot)
        || format(E'\nELSE\n    FOUND := false;\nEND IF;\nIF NOT FOUND THEN\n    INSERT INTO rowpost._pending_%s (%s, part)\n'
            '    VALUES (%s, _current_part(%s));\nEND IF;', q.id, columns, event, pointer), E'\n', E'\n' || repeat(' ', indent))
    FROM _segment s WHERE s.queue_id = q.id AND s.kind = 'pending';
END $_$;


--
-- Name: _install_capture(text, regclass, text[], text[], text, text[], boolean, boolean, boolean); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._install_capture(queue text, source regclass, columns text[], except_columns text[], filter text, key text[], always boolean, replace boolean, send_new_columns boolean) RETURNS boolean
    LANGUAGE plpgsql
    SET lock_timeout TO '2s'
    AS $$
DECLARE
    alias constant text := pg_catalog.concat('r', pg_catalog.md5(pg_catalog.gen_random_uuid()::text));
    condition text;
    capture_id integer;
BEGIN
    IF NOT rowpost._needs_capture(queue, source, columns, except_columns, filter, key, always, replace, send_new_columns) THEN
        RETURN false;
    ELSIF filter IS NOT NULL THEN
        condition := rowpost._filter_condition(source, filter, alias);
    END IF;
    SELECT * INTO capture_id, always
    FROM rowpost._register_capture(queue, source, columns, except_columns, filter, key, always, replace, send_new_columns);
    PERFORM rowpost._create_triggers(capture_id, source, condition, alias, always);
    PERFORM rowpost._finish_capture(queue, source, rowpost._lend_table(source));
    RETURN true;
EXCEPTION WHEN lock_not_available THEN
    RAISE lock_not_available USING
        MESSAGE = pg_catalog.format('a long transaction is using table %s or queue %L, so capture gave up', source, queue),
        HINT = 'Try again when it has ended; pg_stat_activity shows it.';
END $$;


--
-- Name: _install_view(text, integer, boolean, rowpost._link[]); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._install_view(queue text, capture integer, needs_triggers boolean, removed rowpost._link[]) RETURNS TABLE(base_table text, query text, derived boolean)
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    parts constant record := _view_parts(capture, skip => 0, most => 0);
    l record;
    lent jsonb := '{}';
BEGIN
    PERFORM FROM _query_view('SELECT 1 FROM ' || parts.key_rows) AS t (one integer);
    PERFORM _take_back_rights(r.base_table, r.granted) FROM unnest(removed) r;
    FOR l IN SELECT * FROM _links_to_install(queue, capture) LOOP
        BEGIN
            PERFORM FROM _query_view(l.statement) AS t (key_text text);
        EXCEPTION WHEN syntax_error_or_access_rule_violation OR data_exception OR feature_not_supported THEN
            RAISE invalid_parameter_value USING MESSAGE = format('the link for %s doesn''t run: %s', l.base_table, SQLERRM),
                HINT = 'A link is one SELECT that reads "changed" and returns the view''s key. The columns of a composite key need the view''s names.';
        END;
        IF needs_triggers THEN
            PERFORM _create_link_triggers(capture, l.id, l.base_table, l.always);
        END IF;
        lent := lent || jsonb_build_object(l.id, _lend_rights(l.base_table));
        RETURN QUERY VALUES (l.base_table::text, l.query, l.derived);
    END LOOP;
    PERFORM _finish_view(queue, capture, lent);
END $$;


--
-- Name: _is_backfilling(integer); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._is_backfilling(queue_id integer) RETURNS boolean
    LANGUAGE plpgsql STABLE SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
    RETURN queue_id = ANY (_backfilling_queues(ARRAY[queue_id]));
END $$;


--
-- Name: _is_building(rowpost._backfill); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._is_building(b rowpost._backfill) RETURNS boolean
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
BEGIN
    RETURN EXISTS (SELECT FROM _view WHERE capture_id = b.capture_id) AND (NOT b.walked OR EXISTS (
        SELECT FROM _stale_of(b.capture_id) WHERE is_bulk AND backfill_id = b.id));
END $$;


--
-- Name: _is_captured(rowpost._queue, regclass); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._is_captured(q rowpost._queue, relation regclass) RETURNS boolean
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
    RETURN EXISTS (SELECT FROM _capture WHERE queue_id = q.id AND source = relation AND active);
END $$;


--
-- Name: _is_empty_view_part(integer, bigint); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._is_empty_view_part(capture integer, number bigint) RETURNS boolean
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    AS $$
BEGIN
    RETURN NOT EXISTS (SELECT FROM _link l WHERE l.capture_id = capture AND _has_changes(l.id, ARRAY[number]))
        AND NOT EXISTS (SELECT FROM _stale WHERE part = number AND capture_id = capture);
END $$;


--
-- Name: _seal; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._seal (
    queue_id integer NOT NULL,
    sealed_slots smallint[] DEFAULT '{}'::smallint[] NOT NULL,
    open_parts bigint[] NOT NULL,
    last_part bigint,
    bytes_before_part bigint
);


--
-- Name: _is_open(rowpost._seal, bigint); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._is_open(seal rowpost._seal, number bigint) RETURNS boolean
    LANGUAGE sql IMMUTABLE
    RETURN CASE WHEN (number >= rowpost._first_part()) THEN (number = ANY (COALESCE((seal).open_parts, '{}'::bigint[]))) ELSE ((number = ANY ((seal).sealed_slots)) IS NOT TRUE) END;


--
-- Name: _is_portable(rowpost._image, text); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._is_portable(image rowpost._image, context text DEFAULT NULL::text) RETURNS boolean
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
    RETURN convert_to(concat(image, context), 'UTF8') IS NOT NULL;
EXCEPTION WHEN untranslatable_character OR character_not_in_repertoire THEN
    RETURN false;
END $$;


--
-- Name: _is_row_error(integer, text, text[]); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._is_row_error(capture integer, state text, keys text[] DEFAULT NULL::text[]) RETURNS boolean
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
    IF NOT _may_be_row_error(state) THEN
        RETURN false;
    END IF;
    PERFORM FROM _view_parts(capture, keys, most => 0) p, _query_view('SELECT 1 FROM ' || p.whole_rows) AS t (one integer);
    RETURN true;
END $$;


--
-- Name: _is_running(xid); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._is_running(id xid) RETURNS boolean
    LANGUAGE plpgsql
    AS $$
BEGIN
    RETURN pg_xact_status(_full_xid(id)) IS NOT DISTINCT FROM 'in progress';
EXCEPTION WHEN invalid_parameter_value THEN
    RETURN false; -- It is in the future.
END $$;


--
-- Name: _is_view(rowpost._capture); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._is_view(c rowpost._capture) RETURNS boolean
    LANGUAGE sql IMMUTABLE
    RETURN COALESCE(((c).observed ? 'view'::text), false);


--
-- Name: _items(jsonb); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._items(list jsonb) RETURNS TABLE(item jsonb, place bigint)
    LANGUAGE sql IMMUTABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
    SELECT * FROM jsonb_array_elements(nullif(list, 'null')) WITH ORDINALITY
$$;


--
-- Name: _jsonb(public.hstore); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._jsonb(image public.hstore) RETURNS jsonb
    LANGUAGE sql IMMUTABLE
    RETURN public.hstore_to_jsonb(image);


--
-- Name: _key_argument(regclass); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._key_argument(source regclass) RETURNS text[]
    LANGUAGE sql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
    SELECT CASE WHEN NOT is_primary THEN names END FROM _unique_keys(source) WHERE flaw IS NULL ORDER BY is_primary DESC, index LIMIT 1
$$;


--
-- Name: _key_columns(rowpost._capture); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._key_columns(c rowpost._capture) RETURNS TABLE(place integer, name text, type text, operators regnamespace)
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
    IF _is_view(c) THEN
        RETURN QUERY SELECT * FROM _view_key_columns(c);
        RETURN;
    END IF;
    RETURN QUERY
    SELECT array_position(c.key_names, a.attname::text), a.attname::text COLLATE "default",
        format_type(CASE t.typtype WHEN 'p' THEN (_base_type(a.atttypid, -1)).type ELSE t.oid END, -1), p.oprnamespace::regnamespace
    FROM pg_index i CROSS JOIN unnest(i.indkey::int2[], i.indclass::oid[]) k (attnum, class)
    JOIN pg_attribute a ON a.attrelid = i.indrelid AND a.attnum = k.attnum
    JOIN pg_opclass o ON o.oid = k.class JOIN pg_type t ON t.oid = o.opcintype
    JOIN pg_amop m ON (m.amopfamily, m.amoplefttype, m.amoprighttype, m.amopstrategy) = (o.opcfamily, t.oid, t.oid, 3)
    JOIN pg_operator p ON p.oid = m.amopopr
    WHERE i.indexrelid = (
        SELECT min(index) FROM _unique_keys(c.source) WHERE flaw IS NULL AND names @> c.key_names AND names <@ c.key_names)
    ORDER BY 1;
    IF NOT FOUND THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = format('%s is no longer a unique, not-null key of %s', c.key_names, c.source),
            HINT = 'See rowpost.problems for the capture call that fixes it.';
    END IF;
END $$;


--
-- Name: _key_kinds(regclass, text[]); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._key_kinds(source regclass, names text[]) RETURNS text[]
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
    RETURN ARRAY(
        SELECT CASE
            WHEN NOT o.collisdeterministic THEN format('%s.%I', o.collnamespace::regnamespace, o.collname)
            WHEN t.oid = 'interval'::regtype THEN 'interval'
            WHEN t.typtype = 'e' OR t.oid = 'bpchar'::regtype AND b.modifier > 0 OR t.oid = ANY (
                '{int2,int4,int8,oid,text,varchar,name,uuid,bool,bytea,date,time,timetz,timestamp,timestamptz,inet,cidr,macaddr,money}'::regtype[])
                THEN 'exact'
            ELSE 'loose' END
        FROM unnest(names) WITH ORDINALITY k (name, place) JOIN pg_attribute a ON a.attrelid = source AND a.attname = k.name
        CROSS JOIN _base_type(a.atttypid, a.atttypmod) b JOIN pg_type t ON t.oid = b.type
        LEFT JOIN pg_collation o ON o.oid = a.attcollation
        ORDER BY place);
END $$;


--
-- Name: _key_rows_sql(rowpost._capture, text); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._key_rows_sql(c rowpost._capture, statement text) RETURNS text
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $_$
BEGIN
    RETURN (
        SELECT format('_run_view(%L, %L, $1, NULL::record) AS new (%s)', _view_settings(c), statement,
            string_agg(format('%I %s%s', name, type, _collate_sql(attcollation)), ', ' ORDER BY place))
        FROM _view_key_columns(c) JOIN pg_attribute ON attrelid = c.source AND attname = name);
END $_$;


--
-- Name: _key_sql(rowpost._capture); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._key_sql(c rowpost._capture) RETURNS text
    LANGUAGE sql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
    SELECT format('ARRAY[%s]', string_agg(format('format(''%%s'', new.%I)', name), ', ')) FROM unnest(c.key_names) name
$$;


--
-- Name: _key_text_sql(text[]); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._key_text_sql(texts text[]) RETURNS text
    LANGUAGE sql IMMUTABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
    SELECT format(CASE cardinality(texts) WHEN 1 THEN '(%s) COLLATE "C"' ELSE 'ARRAY[%s]::text COLLATE "C"' END, array_to_string(texts, ', '))
$$;


--
-- Name: _key_texts(text, integer); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._key_texts(key_text text, columns integer) RETURNS text[]
    LANGUAGE sql STABLE
    RETURN CASE WHEN (columns = 1) THEN ARRAY[key_text] ELSE (key_text)::text[] END;


--
-- Name: _keys_by_links_sql(integer, text[], text[], bigint); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._keys_by_links_sql(capture integer, after text[], last text[], most bigint) RETURNS text
    LANGUAGE plpgsql STABLE SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET jit TO 'off'
    AS $$
DECLARE
    c constant _capture := _view_to_read(capture);
    links constant text := (
        SELECT string_agg(format('(%s)', _link_keys_sql(c, l, format('NOT MATERIALIZED (SELECT %s FROM %s)',
            (SELECT string_agg(format('new.%I', name), ', ') FROM unnest(l.columns) name), _table_sql(l.base_table)))), ' UNION ')
        FROM _link l WHERE capture_id = c.id);
BEGIN
    RETURN format('SELECT %s FROM %s', _key_sql(c), _key_rows_sql(c, format('SELECT * FROM (%s) new WHERE %s ORDER BY %s LIMIT %s',
        links, _view_range_sql(c, after, last), _order_sql(c), coalesce(most::text, 'ALL'))));
END $$;


--
-- Name: _keys_in_table(integer, text[], text[], bigint); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._keys_in_table(capture integer, after text[], last text[], most bigint) RETURNS jsonb
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET row_security TO 'off'
    SET jit TO 'off'
    SET "TimeZone" TO 'UTC'
    SET "DateStyle" TO 'ISO, MDY'
    SET "IntervalStyle" TO 'postgres'
    SET extra_float_digits TO '3'
    SET bytea_output TO 'hex'
    SET lc_monetary TO 'C'
    SET array_nulls TO 'on'
    AS $_$
DECLARE
    c constant _capture := _view_to_read(capture);
    traced constant record := _trace_query(_query_tree(c.source), '[]', '');
    root record;
    keys jsonb;
BEGIN
    -- With equal types, no cast runs.
    SELECT min(l.base_table::oid) AS relation, string_agg(format('new.%I AS %I', own.attname, k.name), ', ' ORDER BY place) AS columns INTO root
    FROM unnest(c.key_names) WITH ORDINALITY k (name, place) JOIN pg_attribute a ON a.attrelid = c.source AND a.attname = k.name
    CROSS JOIN jsonb_extract_path(traced.result, a.attnum::text) col
    JOIN _link l ON l.capture_id = c.id AND l.base_table = (traced.reads ->> (col ->> 'read'))::oid
    JOIN pg_attribute own ON own.attrelid = l.base_table AND own.attname = col ->> 'name' AND (own.atttypid, own.attcollation) = (a.atttypid, a.attcollation)
    WHERE has_table_privilege(l.base_table, 'SELECT') AND NOT row_security_active(l.base_table)
    HAVING count(*) = cardinality(c.key_names) AND count(DISTINCT col -> 'read') = 1;
    IF FOUND THEN
        EXECUTE format('SELECT coalesce(jsonb_agg(texts), ''[]'') FROM (SELECT %s FROM (SELECT %s FROM %s) new WHERE %s ORDER BY %s LIMIT $1) keys (texts)',
            _key_sql(c), root.columns, _table_sql(root.relation), _view_range_sql(c, after, last), _order_sql(c)) INTO keys USING most;
    END IF;
    RETURN keys;
END $_$;


--
-- Name: _keys_sql(rowpost._capture, boolean); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._keys_sql(c rowpost._capture, by_text boolean) RETURNS text
    LANGUAGE sql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $_$
    SELECT format($sql$(
        SELECT (n - 1)::integer AS n, ARRAY[%s] AS texts, typed.*
        FROM jsonb_array_elements($1) WITH ORDINALITY given (key, n), jsonb_to_record(jsonb_object(ARRAY[%s])) typed (%s)
        ) k$sql$,
        string_agg(CASE WHEN by_text THEN given ELSE format('format(%L, c%s::%s)', '%s', place, type) END, ', ' ORDER BY place),
        string_agg(format('%L, %s', 'c' || place, given), ', '),
        -- As jsonb the text would stay a string, so _has_key_sql is left to cast it.
        string_agg(format('c%s %s', place, CASE type WHEN 'jsonb' THEN 'text' ELSE type END), ', '))
    FROM unnest(c.key_names) WITH ORDINALITY k (name, place) JOIN pg_attribute a ON a.attrelid = c.source AND a.attname = k.name,
        format_type((_base_type(a.atttypid, -1)).type, -1) type, format('key ->> %s', place - 1) given
$_$;


--
-- Name: _last_replayed_events(rowpost._queue); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._last_replayed_events(q rowpost._queue) RETURNS bigint[]
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET work_mem TO '64MB'
    AS $_$
DECLARE
    ids bigint[];
BEGIN
    -- An event that has been released may have been sent by a worker that crashed. History may have lost the start of an old replay.
    -- What an earlier cancel has left is needed.
    EXECUTE format($sql$
        WITH unsent AS (
            SELECT key_hash, max(id) AS newest, bool_or(reason <> 'replay') OR $2 AS may_be_sent
            FROM _parked_%1$s WHERE replayed GROUP BY key_hash
        ), delivered AS (
            SELECT key_hash, max(id) AS newest, (array_agg(id ORDER BY processed_at DESC, id DESC))[1] AS last,
                bool_or(replayed AND processed_at >= $1) AS was_replayed
            FROM _history_%1$s WHERE outcome = 'p' GROUP BY key_hash
        )
        SELECT ARRAY(
            SELECT id FROM unsent FULL JOIN delivered USING (key_hash), LATERAL (VALUES (unsent.newest), (delivered.newest)) newest (id)
            WHERE (may_be_sent OR was_replayed AND last < id) AND id >= coalesce(delivered.newest, id))
        $sql$, q.id) INTO ids USING (SELECT min(started_at) FROM _replay WHERE queue_id = q.id),
        EXISTS (SELECT FROM _replay WHERE queue_id = q.id AND (cancelled OR started_at < now() - q.keep_processed));
    RETURN ids;
END $_$;


--
-- Name: _leased_keys_sql(integer); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._leased_keys_sql(queue_id integer) RETURNS text
    LANGUAGE sql IMMUTABLE
    RETURN (('SELECT key_hash FROM _parked_'::text || (queue_id)::text) || ' WHERE reason = ''slow_request'''::text);


--
-- Name: _lend_rights(regclass); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._lend_rights(source regclass) RETURNS text[]
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
    PERFORM _lend_sequences(ARRAY[source]);
    RETURN _lend_table(source);
END $$;


--
-- Name: _lend_sequences(regclass[]); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._lend_sequences(tables regclass[]) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    lent constant regclass[] := ARRAY(
        SELECT s FROM _unreadable_sequences(tables) s JOIN pg_class ON oid = s
        WHERE pg_has_role(relowner, 'USAGE') AND has_schema_privilege(relnamespace, 'USAGE'));
BEGIN
    IF lent <> '{}' THEN
        EXECUTE format('GRANT SELECT ON SEQUENCE %s TO %s', array_to_string(lent, ', '), _owner());
        PERFORM _record_lent_sequences(lent);
    END IF;
END $$;


--
-- Name: _lend_table(regclass); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._lend_table(source regclass) RETURNS text[]
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    lent constant text[] := ARRAY(SELECT p FROM unnest('{SELECT,UPDATE}'::text[]) p WHERE NOT has_table_privilege(_owner()::oid, source, p));
    home constant regnamespace := (SELECT relnamespace FROM pg_class WHERE oid = source);
    lends_schema constant boolean := NOT has_schema_privilege(_owner()::oid, home, 'USAGE');
BEGIN
    IF lends_schema THEN
        EXECUTE format('GRANT USAGE ON SCHEMA %s TO %s', home, _owner());
    END IF;
    IF lent <> '{}' THEN
        EXECUTE format('GRANT %s ON %s TO %s', array_to_string(lent, ', '),
            (SELECT string_agg(m::text, ', ') FROM _members(source) m), _owner());
    END IF;
    RETURN lent || CASE WHEN lends_schema THEN '{USAGE}'::text[] END;
END $$;


--
-- Name: _link_keys_sql(rowpost._capture, rowpost._link, text); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._link_keys_sql(c rowpost._capture, l rowpost._link, changed text) RETURNS text
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    AS $_$
BEGIN
    RETURN (
        SELECT format(E'WITH changed AS %s SELECT %s FROM (\n%s\n) link%s', changed,
            string_agg(format('link.%I::%s%s AS %1$I', name, type, _collate_sql(attcollation)), ', ' ORDER BY place),
            -- A single key may have any name, but must be the only column.
            CASE WHEN count(*) = 1 THEN format(E'SELECT * FROM (\n%s\n) one UNION ALL SELECT NULL WHERE false', rtrim(l.query, E'; \n'))
                ELSE rtrim(l.query, E'; \n') END,
            CASE WHEN count(*) = 1 THEN format(' (%I)', min(name)) END)
        FROM _view_key_columns(c) JOIN pg_attribute ON attrelid = c.source AND attname = name);
END $_$;


--
-- Name: _link_names(rowpost._link); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._link_names(l rowpost._link) RETURNS text
    LANGUAGE sql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET quote_all_identifiers TO 'off'
    AS $$
    SELECT md5(string_agg(name, ' ' ORDER BY name)) FROM (
        SELECT concat_ws(' ', t, attname, atttypid::regtype) COLLATE "C" FROM unnest(l.joins || l.base_table) t
        LEFT JOIN pg_attribute ON attrelid = t AND attnum > 0 AND NOT attisdropped AND _mentions(l.query, attname)
    ) names (name)
$$;


--
-- Name: _link_sql(rowpost._capture, rowpost._link); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._link_sql(c rowpost._capture, l rowpost._link) RETURNS text
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    AS $_$
DECLARE
    changed constant text := (
        SELECT format('MATERIALIZED (SELECT %s FROM pg_catalog.unnest($1) image)', string_agg(format(
            CASE WHEN _has_money(b.type) THEN 'rowpost._read_money(%s, NULL::%s)' ELSE '(%s)::%s' END || '%s AS %I',
            format('image OPERATOR(rowpost.->) %L::text', attname), format_type(b.type, b.modifier), _collate_sql(attcollation), attname),
            ', ' ORDER BY attnum))
        FROM pg_attribute, _base_type(atttypid, atttypmod) b WHERE attrelid = l.base_table AND attname = ANY (l.columns));
BEGIN
    RETURN (
        SELECT format('SELECT key_text FROM (SELECT DISTINCT %s, %s FROM %s WHERE %s) keys (%s, key_text) ORDER BY %5$s',
            string_agg(format('new.%I', name), ', '), _key_text_sql(array_agg(format('format(''%%s'', new.%I)', name))),
            _key_rows_sql(c, _link_keys_sql(c, l, changed) || ' LIMIT CASE pg_catalog.cardinality($1) WHEN 0 THEN 0 END'),
            _view_range_sql(c, NULL, NULL), string_agg('c' || place, ', '))
        FROM unnest(c.key_names) WITH ORDINALITY k (name, place));
END $_$;


--
-- Name: _link_step(integer, integer, integer); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._link_step(capture integer, link integer, most integer) RETURNS integer
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET lock_timeout TO '200ms'
    AS $$
DECLARE
    claim constant record := _claim_changes(capture, link, most);
BEGIN
    IF claim.taken > 0 THEN
        PERFORM _run_link(capture, link, claim.statement, claim.changed, claim.since, claim.taken = 1);
        PERFORM _merge_stale(capture);
    END IF;
    RETURN claim.taken;
END $$;


--
-- Name: _links_to_install(text, integer); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._links_to_install(queue text, capture integer) RETURNS TABLE(id integer, base_table regclass, query text, derived boolean, always boolean, statement text)
    LANGUAGE plpgsql STABLE SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
    RETURN QUERY
    SELECT l.id, l.base_table, l.query, l.derived, c.always, _link_sql(c, l)
    FROM _capture c JOIN _link l ON l.capture_id = c.id
    WHERE c.id = capture AND c.queue_id = (SELECT q.id FROM _queue_for(queue, '{admin}') q) ORDER BY l.base_table::text;
END $$;


--
-- Name: _load_begin(text, bigint, text[]); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._load_begin(queue text, backfill bigint, after text[]) RETURNS boolean
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
    PERFORM _wait_for_claims((_queue_for(queue, '{worker}')).id);
    RETURN EXISTS (SELECT FROM _backfill_at(backfill, after));
END $$;


--
-- Name: _load_end(bigint, text[], text[], text[], bigint); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._load_end(backfill bigint, after text[], last text[], present text[], loaded bigint) RETURNS boolean
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET row_security TO 'off'
    SET lock_timeout TO '200ms'
    SET jit TO 'off'
    SET "TimeZone" TO 'UTC'
    SET "DateStyle" TO 'ISO, MDY'
    SET "IntervalStyle" TO 'postgres'
    SET extra_float_digits TO '3'
    SET bytea_output TO 'hex'
    SET lc_monetary TO 'C'
    SET array_nulls TO 'on'
    SET standard_conforming_strings TO 'on'
    AS $_$
DECLARE
    b _backfill;
    c _capture;
    excluded boolean;
BEGIN
    PERFORM FROM _backfill WHERE id = backfill FOR NO KEY UPDATE;
    SELECT * INTO b FROM _backfill_at(backfill, after);
    IF NOT FOUND THEN
        RETURN false;
    END IF;
    c := _capture_to_load(b.capture_id);
    EXECUTE format('SELECT EXISTS (SELECT FROM _pending_%1$s WHERE capture_id = $1) OR EXISTS (SELECT FROM _parked_%1$s WHERE capture_id = $1)',
        c.queue_id) INTO excluded USING c.id;
    IF excluded OR present <> '{}' THEN
        PERFORM _lock_unchanged(c);
        loaded := loaded + _backfill_range(b, c, _range_sql(c, after, last) || ' AND ' || _load_excludes_sql(c, present));
    END IF;
    PERFORM _advance_backfill(b, c, last, loaded);
    RETURN true;
END $_$;


--
-- Name: _load_excludes_sql(rowpost._capture, text[]); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._load_excludes_sql(c rowpost._capture, present text[]) RETURNS text
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $_$
BEGIN
    RETURN format('(EXISTS (%1$s) AND %2$s IN (%1$s) OR %3$s)',
        format('SELECT key_hash FROM _pending_%1$s WHERE capture_id = %2$s UNION ALL SELECT key_hash FROM _parked_%1$s WHERE capture_id = %2$s',
            c.queue_id, c.id),
        _hash_sql(c, format('_image_of(%L, %s)', c.key_names, _key_sql(c))),
        CASE WHEN present = '{}' THEN 'false' ELSE format('%s::text = ANY (%L::text[])', _key_sql(c), present) END);
END $_$;


--
-- Name: _load_plan(text, integer); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._load_plan(queue text, chunk integer) RETURNS TABLE(backfill bigint, capture integer, after text[], last text[], ready boolean)
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET row_security TO 'off'
    SET lock_timeout TO '200ms'
    SET jit TO 'off'
    SET "TimeZone" TO 'UTC'
    SET "DateStyle" TO 'ISO, MDY'
    SET "IntervalStyle" TO 'postgres'
    SET extra_float_digits TO '3'
    SET bytea_output TO 'hex'
    SET lc_monetary TO 'C'
    SET array_nulls TO 'on'
    AS $$
DECLARE
    q _queue := _queue_for(queue, '{worker}');
    b _backfill;
    c _capture;
BEGIN
    SELECT s.* INTO b FROM _backfill s JOIN _capture t ON t.id = s.capture_id JOIN pg_class r ON r.oid = t.source
    WHERE t.queue_id = q.id AND state = 'running' AND NOT walked AND r.relkind IN ('r', 'p') ORDER BY s.id LIMIT 1;
    IF NOT FOUND OR q.paused THEN
        RETURN;
    END IF;
    SELECT * INTO c FROM _capture WHERE id = b.capture_id;
    EXECUTE format('SELECT count(*) < 20000 AND max(backfill_id) IS NULL FROM (SELECT backfill_id FROM _pending_%s LIMIT 20000) few', q.id)
        INTO ready;
    RETURN QUERY SELECT b.id, c.id, b.position, CASE WHEN ready THEN _chunk_end(b, c, chunk) END, ready;
END $$;


--
-- Name: _load_refuse_row(); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._load_refuse_row() RETURNS boolean
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
    RAISE program_limit_exceeded USING MESSAGE = 'a row is too large to skip the queue';
END $$;


--
-- Name: _load_rows(bigint, text[], text[], text[], text[]); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._load_rows(backfill bigint, after text[], last text[], names text[], present text[]) RETURNS SETOF record
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET row_security TO 'off'
    SET lock_timeout TO '200ms'
    SET jit TO 'off'
    SET "TimeZone" TO 'UTC'
    SET "DateStyle" TO 'ISO, MDY'
    SET "IntervalStyle" TO 'postgres'
    SET extra_float_digits TO '3'
    SET bytea_output TO 'hex'
    SET lc_monetary TO 'C'
    SET array_nulls TO 'on'
    SET standard_conforming_strings TO 'on'
    SET work_mem TO '64MB'
    SET max_parallel_workers_per_gather TO '0'
    AS $_$
DECLARE
    b _backfill;
    c _capture;
    texts text[];
BEGIN
    SELECT * INTO STRICT b FROM _backfill_at(backfill, after);
    c := _capture_to_load(b.capture_id);
    BEGIN
        PERFORM _lock_unchanged(c);
        -- concat calls the type's output function, and never a user's cast. A NOT NULL that is NOT VALID leaves room for NULL.
        texts := ARRAY(
            SELECT format('CASE WHEN num_nulls(new.%1$I) = 0 THEN concat(new.%1$I) END', name)
            FROM unnest(names) WITH ORDINALITY wanted (name, place)
            JOIN pg_attribute ON attrelid = c.source AND attname = name AND attgenerated <> 'v' AND name = ANY (c.known_columns) ORDER BY place);
        IF cardinality(texts) <> cardinality(names) THEN
            RAISE undefined_column USING MESSAGE = 'a column is not captured';
        END IF;
        RETURN QUERY EXECUTE format('SELECT %s FROM %s WHERE %s AND %s AND NOT %s', array_to_string(texts, ', '), _table_sql(c.source),
            _range_sql(c, after, last), _backfill_filter_sql(b, c), _load_excludes_sql(c, present));
        RAISE SQLSTATE 'RP001';
    EXCEPTION WHEN SQLSTATE 'RP001' THEN
        NULL; -- Undoing the block has released the lock.
    END;
END $_$;


--
-- Name: _lock_installation(); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._lock_installation() RETURNS void
    LANGUAGE sql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
    UPDATE _installation SET version = version WHERE only_row
$$;


--
-- Name: _lock_lanes_of(integer, bigint[]); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._lock_lanes_of(queue_id integer, ids bigint[]) RETURNS smallint[]
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $_$
DECLARE
    lanes smallint[];
BEGIN
    EXECUTE format($sql$
        WITH locked AS (
            SELECT lane, xmax AS holder FROM _lane_%1$s WHERE lane IN (SELECT lane FROM _parked_%1$s WHERE $1 IS NULL OR id = ANY ($1))
            ORDER BY lane FOR UPDATE
        ), touched AS (
            UPDATE _lane_%1$s SET abandoned = abandoned OR lane IN (SELECT lane FROM locked WHERE _was_abandoned(holder))
            WHERE lane IN (SELECT lane FROM locked) AND xmin <> pg_current_xact_id()::xid
        )
        SELECT ARRAY(SELECT lane FROM locked)
        $sql$, queue_id) INTO lanes USING ids;
    RETURN lanes;
END $_$;


--
-- Name: _lock_producer(text, uuid); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._lock_producer(queue text, producer uuid) RETURNS boolean
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    q _queue := _queue_for(queue, '{worker}');
BEGIN
    PERFORM FROM _active_producer a JOIN _producer p USING (id)
    WHERE a.id = producer AND p.queue_id = q.id AND a.registered_at > now() - interval '1 hour'
        AND a.id NOT IN (SELECT _retired_producers(queue))
    FOR UPDATE OF a SKIP LOCKED;
    RETURN FOUND;
END $$;


--
-- Name: _lock_queue(text, text[]); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._lock_queue(queue text, levels text[]) RETURNS rowpost._queue
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
    PERFORM FROM _queue WHERE id = (SELECT id FROM _queue_for(queue, levels)) FOR NO KEY UPDATE;
    RETURN _queue_for(queue, levels);
END $$;


--
-- Name: _lock_tables(regclass[], boolean); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._lock_tables(tables regclass[], exclusive boolean) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET lock_timeout TO '2s'
    AS $$
DECLARE
    budget constant interval := least(current_setting('deadlock_timeout')::interval, '1 s') / 2;
    give_up constant timestamptz := clock_timestamp() + '10 s';
    deadline timestamptz;
    one regclass;
BEGIN
    LOOP
        BEGIN
            deadline := clock_timestamp() + budget;
            FOR one IN SELECT m FROM unnest(tables) WITH ORDINALITY given (t, place), _members(t) m
                WHERE has_table_privilege(m, 'UPDATE, DELETE, TRUNCATE') AND (SELECT relkind IN ('r', 'p') FROM pg_class WHERE oid = m)
                ORDER BY place
            LOOP
                PERFORM set_config('lock_timeout', greatest(1, extract(epoch FROM deadline - clock_timestamp()) * 1000)::integer::text, true);
                EXECUTE format('LOCK TABLE ONLY %s IN %s EXCLUSIVE MODE', one, CASE WHEN exclusive THEN 'ACCESS' ELSE 'SHARE ROW' END);
            END LOOP;
            RETURN;
        EXCEPTION WHEN lock_not_available THEN
            IF clock_timestamp() > give_up THEN
                RAISE lock_not_available USING MESSAGE = format('a long transaction is using table %s, so nothing was changed', one),
                    HINT = 'Try again when it has ended; pg_stat_activity shows it.';
            END IF;
            -- The next try waits for the busy table first, while it has no other lock.
            tables := one || array_remove(tables, one);
            PERFORM pg_sleep(0.1);
        END;
    END LOOP;
END $$;


--
-- Name: _lock_unchanged(rowpost._capture); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._lock_unchanged(c rowpost._capture) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
    EXECUTE format('SELECT FROM %s LIMIT 0', _table_sql(c.source));
    IF NOT _has_names(c.source, _column_numbers(c)) THEN
        RAISE undefined_column USING MESSAGE = 'the table was altered';
    END IF;
END $$;


--
-- Name: _lock_view_part(regclass); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._lock_view_part(pointer regclass) RETURNS bigint
    LANGUAGE plpgsql
    AS $$
DECLARE
    part bigint;
BEGIN
    LOOP
        part := _current_view_part(pointer);
        IF pg_try_advisory_xact_lock_shared(pointer::integer, hashint8(part % 8)) AND part = _current_view_part(pointer) THEN
            RETURN part;
        END IF;
    END LOOP;
END $$;


--
-- Name: _mark_stale(integer, text[], boolean, bigint, timestamp with time zone); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._mark_stale(capture integer, keys text[], bulk boolean, backfill bigint, since timestamp with time zone) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
    PERFORM _add_stale(_capture_for_step(capture), keys, CASE WHEN backfill IS NULL THEN 'u' ELSE 'r' END::"char", bulk, backfill, since);
END $$;


--
-- Name: _may(integer, text[]); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._may(queue_id integer, levels text[]) RETURNS boolean
    LANGUAGE plpgsql STABLE SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
    RETURN pg_has_role(_caller(), _owner(), 'USAGE') OR EXISTS (
        SELECT FROM _grant g JOIN pg_roles r ON r.rolname = g.role
        WHERE g.access = ANY (levels) AND (g.queue_id IS NULL OR g.queue_id = _may.queue_id)
            AND pg_has_role(_caller(), r.oid, 'USAGE'));
END $$;


--
-- Name: _may_be_changing(xid, oid); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._may_be_changing(xmax xid, relation oid) RETURNS boolean
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF _is_running(xmax) THEN
        RETURN true;
    ELSIF mxid_age(xmax) <= 0 THEN
        RETURN false;
    ELSIF mxid_age(xmax) > (SELECT mxid_age(relminmxid) FROM pg_class WHERE oid = relation) THEN
        RETURN false;
    END IF;
    RETURN EXISTS (SELECT FROM pg_get_multixact_members(xmax) m WHERE m.mode IN ('upd', 'nokeyupd') AND _is_running(m.xid));
END $$;


--
-- Name: _may_be_row_error(text); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._may_be_row_error(state text) RETURNS boolean
    LANGUAGE sql IMMUTABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
    SELECT left(state, 2) NOT IN ('08', '3F', '40', '53', '55', '57', '58') AND state NOT IN ('42501', '42P01', '42703', '42883')
$$;


--
-- Name: _members(regclass); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._members(source regclass) RETURNS SETOF regclass
    LANGUAGE plpgsql STABLE ROWS 5
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    AS $$
BEGIN
    RETURN QUERY
    WITH RECURSIVE tree (member) AS (
        SELECT oid FROM pg_class WHERE oid = source
        UNION ALL
        SELECT r.oid FROM tree JOIN pg_inherits i ON i.inhparent = member JOIN pg_class r ON r.oid = i.inhrelid AND r.relispartition
    )
    SELECT member::regclass FROM tree;
END $$;


--
-- Name: _mentions(text, text); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._mentions(query text, name text) RETURNS boolean
    LANGUAGE sql IMMUTABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $_$
    SELECT lower(replace(query, '"', '') COLLATE "C")
        ~ concat('(^|[^a-z0-9_])', regexp_replace(lower(replace(name, '"', '') COLLATE "C"), '([!-/:-@[-^`{-~])', E'\\\\\\1', 'g'), '($|[^a-z0-9_])')
$_$;


--
-- Name: _merge_stale(integer); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._merge_stale(capture integer) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET work_mem TO '64MB'
    AS $$
DECLARE
    c constant _capture := _capture_for_step(capture);
    current_part constant bigint := _lock_view_part(_view_pointer(c.id));
    parts constant bigint[] := _open_view_parts(capture);
BEGIN
    PERFORM FROM (SELECT sum(greatest(size, 64)) FROM _stale WHERE part = ANY (parts) AND capture_id = c.id AND op = 'u' GROUP BY txid) groups (weight)
    HAVING sum(weight) >= 1.25 * max(weight);
    IF NOT FOUND THEN
        RETURN;
    END IF;
    WITH batches AS (
        DELETE FROM _stale WHERE id = ANY (ARRAY(SELECT id FROM _stale WHERE part = ANY (parts) AND capture_id = c.id AND op = 'u' FOR UPDATE SKIP LOCKED))
        RETURNING *
    ), firsts AS (
        SELECT DISTINCT ON (key COLLATE "C") id, captured_at, is_bulk, lane, joined, key
        FROM (SELECT *, (sum(size) OVER (PARTITION BY is_bulk, lane ORDER BY id) - size) / 256 AS joined FROM batches) numbered, unnest(keys) key
        ORDER BY key COLLATE "C", is_bulk, id
    )
    INSERT INTO _stale (id, captured_at, part, capture_id, op, is_bulk, lane, size, keys)
    SELECT min(id), min(captured_at), current_part, c.id, 'u', is_bulk, lane, count(*), array_agg(key) FROM firsts GROUP BY is_bulk, lane, joined;
END $$;


--
-- Name: _mixed(bigint); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._mixed(record_hash bigint) RETURNS bigint
    LANGUAGE sql IMMUTABLE
    RETURN hashint8extended(record_hash, record_hash);


--
-- Name: _names_now(rowpost._capture, text[], text[], boolean); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._names_now(c rowpost._capture, names text[], present text[], restored boolean) RETURNS text[]
    LANGUAGE plpgsql STABLE STRICT
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    seen constant jsonb := c.observed -> 'columns';
    candidate text;
BEGIN
    FOR place IN 1..cardinality(names) LOOP
        CONTINUE WHEN names[place] = ANY (present) OR NOT seen ? names[place];
        candidate := _column_name(c.source, (seen -> names[place] ->> CASE WHEN restored THEN 'place' ELSE 'attnum' END)::integer);
        IF candidate = ANY (present) AND NOT (restored AND seen ? candidate) THEN
            names[place] := candidate;
        END IF;
    END LOOP;
    RETURN names;
END $$;


--
-- Name: _needs_capture(text, regclass, text[], text[], text, text[], boolean, boolean, boolean); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._needs_capture(queue text, source regclass, columns text[], except_columns text[], filter text, key text[], always boolean, replace boolean, send_new_columns boolean) RETURNS boolean
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
DECLARE
    q _queue := _lock_queue(queue, '{admin}');
    c _capture := (
        SELECT _refresh_capture(s.id) FROM _capture s WHERE s.queue_id = q.id AND s.source = _needs_capture.source AND s.active);
BEGIN
    PERFORM _check_capture(source, columns, except_columns, key);
    IF send_new_columns AND columns IS NOT NULL THEN
        RAISE invalid_parameter_value USING MESSAGE = 'send_new_columns goes with except_columns, not with columns';
    ELSIF c.id IS NULL THEN
        RETURN true;
    ELSIF (_sorted(c.columns), _sorted(c.except_columns), c.filter, _sorted(c.key_names), c.always, c.send_new_columns)
        IS NOT DISTINCT FROM (_sorted(columns), _sorted(nullif(except_columns, '{}')), filter, _sorted(_choose_key(source, key)),
            coalesce(always, c.always), _sends_new_columns(c, except_columns, send_new_columns, replace)) THEN
        RETURN c.key_kinds <> _key_kinds(source, c.key_names) OR NOT _capture_is_whole(c.id) OR NOT _can_read(source)
            OR EXISTS (SELECT FROM _members(source) m WHERE NOT _sees_truncate(c, m) OR m <> source AND EXISTS (
                -- Version 1 created a partition's trigger without the WHEN that makes TRUNCATE fast.
                SELECT FROM pg_trigger WHERE tgrelid = m AND tgname = '!rowpost_' || c.id || '_truncate' AND tgqual IS NULL));
    ELSIF replace IS NOT TRUE THEN
        RAISE duplicate_object USING MESSAGE = format('queue %L already captures %s, with other options or another key', queue, source),
            HINT = 'rowpost.captures shows them. To change them, add replace => true.';
    END IF;
    RETURN true;
END $$;


--
-- Name: _newest_events(integer, integer); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._newest_events(queue_id integer, most integer) RETURNS TABLE(id bigint, key_hash bigint, lane smallint, ctid tid, size integer, capture_id integer, txid bigint, captured_at timestamp with time zone, op "char", key rowpost._image, image rowpost._image, was rowpost._image, context text)
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET jit TO 'off'
    AS $_$
BEGIN
    PERFORM _queue_for(q.name, '{operator,admin,worker}') FROM _queue q WHERE q.id = queue_id;
    RETURN QUERY EXECUTE format($sql$
        SELECT * FROM (
            SELECT %2$s FROM _pending_%1$s
            UNION ALL SELECT %2$s FROM _parked_%1$s WHERE NOT replayed
            UNION ALL SELECT %2$s FROM _history_%1$s WHERE NOT replayed
            ORDER BY id DESC LIMIT $1
        ) newest ORDER BY id
        $sql$, queue_id, 'id, key_hash, lane, ctid, size, capture_id, txid, captured_at, op, key, image, was, context') USING most;
END $_$;


--
-- Name: _next_event_id(); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._next_event_id() RETURNS bigint
    LANGUAGE plpgsql
    AS $$
DECLARE
    prior bigint; -- NULL if lastval() is not defined
    id bigint;
BEGIN
    BEGIN
        prior := lastval();
    EXCEPTION
        WHEN object_not_in_prerequisite_state THEN
            NULL;
        WHEN insufficient_privilege THEN
            prior := -9223372036854775807;
    END;

    IF prior > -9223372036854775807 THEN
        -- One expression, so that a cancelled statement can't end between the calls. The second setval hides the value from other
        -- sessions, and leaves this one's copy.
        RETURN (ARRAY[nextval('rowpost._event_id'),
            nextval('rowpost._lastval'), setval('rowpost._lastval', prior), setval('rowpost._lastval', 1, false)])[1];
    END IF;
    id := nextval('rowpost._event_id');
    IF prior IS DISTINCT FROM -9223372036854775807 AND current_setting('rowpost.has_currval', true) IS DISTINCT FROM 'on' THEN
        BEGIN
            DISCARD SEQUENCES;
        EXCEPTION WHEN insufficient_privilege THEN -- in a security-restricted operation, such as a logical subscriber's write
            PERFORM nextval('rowpost._no_lastval'), setval('rowpost._no_lastval', -9223372036854775808);
        END;
    ELSE
        prior := (ARRAY[nextval('rowpost._no_lastval'), setval('rowpost._no_lastval', -9223372036854775807)])[1];
        IF has_sequence_privilege(_caller(), 'rowpost._no_lastval', 'SELECT, USAGE') THEN
            PERFORM _undefine_lastval();
        END IF;
    END IF;
    RETURN id;
END $$;


--
-- Name: _note_abandoned(integer, smallint[], smallint[], boolean, integer[]); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._note_abandoned(queue_id integer, lanes smallint[], blamed smallint[], for_copy boolean, sizes integer[]) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $_$
BEGIN
    PERFORM _cover(queue_id, lane) FROM unnest(lanes) lane WHERE for_copy;
    EXECUTE format($sql$
        UPDATE _lane_%1$s l SET abandoned = false, crashes = crashes + (lane = ANY ($2))::integer, suspect_rows = CASE
            WHEN lane <> ALL ($2) OR crashes >= cardinality($3) THEN suspect_rows
            ELSE (SELECT count(*) FROM (
                SELECT FROM _parked_%1$s WHERE lane = l.lane AND next_attempt_at <= now()
                UNION ALL
                SELECT FROM _pending_%1$s WHERE lane = l.lane LIMIT $3[l.crashes + 1]) head) END
        WHERE lane = ANY ($1)
        $sql$, queue_id) USING lanes, blamed, sizes;
END $_$;


--
-- Name: _note_marked(integer, smallint[], integer); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._note_marked(queue_id integer, lanes smallint[], most_crashes integer) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $_$
BEGIN
    EXECUTE format($sql$
        UPDATE _lane_%s l SET suspect_rows = greatest(suspect_rows - events, 0),
            crashes = CASE WHEN suspect_rows > events THEN least(crashes, $2) ELSE 0 END
        FROM (SELECT lane, count(*) FROM unnest($1) lane GROUP BY lane) marked (lane, events) WHERE l.lane = marked.lane
        $sql$, queue_id) USING lanes, most_crashes;
END $_$;


--
-- Name: _note_outage(text, bytea, bytea); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._note_outage(queue text, summary bytea, fix bytea) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
    UPDATE _queue SET outage = _from_utf8(summary), outage_fix = _from_utf8(fix),
        outage_since = CASE WHEN summary IS NOT NULL THEN coalesce(outage_since, now()) END
    WHERE id = (
        SELECT id FROM _queue WHERE id = (SELECT id FROM _queue_for(queue, '{worker}'))
            AND (outage, outage_fix) IS DISTINCT FROM (_from_utf8(summary), _from_utf8(fix))
        FOR NO KEY UPDATE SKIP LOCKED);
END $$;


--
-- Name: _note_sink(text, boolean); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._note_sink(queue text, is_copy boolean) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
    UPDATE _queue SET sink_is_copy = is_copy WHERE id = (
        SELECT id FROM _queue WHERE id = (SELECT id FROM _queue_for(queue, '{worker}')) AND sink_is_copy IS DISTINCT FROM is_copy
        FOR NO KEY UPDATE SKIP LOCKED);
END $$;


--
-- Name: _note_view_error(integer, integer, text); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._note_view_error(capture integer, link integer, cause text) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET lock_timeout TO '200ms'
    AS $$
BEGIN
    IF (_begin_view_step(capture)).id IS NOT NULL THEN
        UPDATE _link SET last_error = cause WHERE capture_id = capture AND id = link AND last_error IS DISTINCT FROM cause;
        UPDATE _view SET last_error = cause WHERE capture_id = capture AND link IS NULL AND last_error IS DISTINCT FROM cause;
    END IF;
END $$;


--
-- Name: _observe(rowpost._capture); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._observe(c rowpost._capture) RETURNS jsonb
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    AS $$
DECLARE
    today jsonb := _observe_columns(c);
BEGIN
    IF EXISTS (SELECT FROM pg_class WHERE oid = c.source AND relkind = 'v') THEN
        today := today || jsonb_build_object('view', _observe_view(c, today -> 'epoch'));
    END IF;
    IF EXISTS (SELECT FROM _watched_tables(c) m JOIN pg_class r ON r.oid = m WHERE relpersistence = 'u') AND NOT pg_is_in_recovery() THEN
        today := today || jsonb_build_object('since_crash', (SELECT id FROM _since_crash));
    END IF;
    RETURN today || jsonb_build_object(
        'members', (
            SELECT coalesce(jsonb_object_agg(r.oid, jsonb_build_object(
                'name', m::text, 'file', r.relfilenode, 'sees_truncate', _sees_truncate(c, m),
                'triggers', (
                    SELECT string_agg(t.xmin::text, ' ' ORDER BY t.tgname) FROM pg_trigger t
                    WHERE t.tgrelid = m AND starts_with(t.tgname || '_', '!rowpost_' || c.id || '_')))), '{}')
            FROM _watched_tables(c) m JOIN pg_class r ON r.oid = m));
END $$;


--
-- Name: _observe_columns(rowpost._capture); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._observe_columns(c rowpost._capture) RETURNS jsonb
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    AS $$
BEGIN
    RETURN jsonb_build_object(
        'oid', c.source::oid,
        'epoch', concat_ws(' ', c.source::oid, '_capture'::regclass::oid, current_setting('server_version_num')::integer / 10000),
        'name', _source_name(c),
        'owner', (SELECT relowner FROM pg_class WHERE oid = c.source),
        'columns', (
            SELECT coalesce(jsonb_object_agg(attname, jsonb_strip_nulls(to_jsonb(a) - 'attname')), '{}') FROM (
                SELECT attname, attnum, row_number() OVER (ORDER BY attnum) AS place, xmin::text AS version, atttypid AS type,
                    CASE WHEN atttypid >= 16384 THEN md5(_describe_type(atttypid)::text) END AS inside,
                    nullif(attcollation, 0) AS coll
                FROM pg_attribute WHERE attrelid = c.source AND attnum > 0 AND NOT attisdropped
            ) a),
        'labels', (
            SELECT coalesce(jsonb_object_agg(e.oid, e.enumlabel), '{}')
            FROM pg_attribute a JOIN pg_type t ON t.oid = a.atttypid JOIN pg_enum e ON e.enumtypid IN (t.oid, t.typelem, t.typbasetype)
            WHERE a.attrelid = c.source AND a.atttypid >= 16384));
END $$;


--
-- Name: _observe_view(rowpost._capture, jsonb); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._observe_view(c rowpost._capture, epoch jsonb) RETURNS jsonb
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET jit TO 'off'
    AS $$
DECLARE
    before constant jsonb := c.observed -> 'view';
    may_read constant boolean := EXISTS (SELECT FROM _view_functions(c.source) f WHERE f.may_read);
    called constant oid[] := ARRAY(SELECT _called_functions(c.source));
    today jsonb;
BEGIN
    SELECT jsonb_build_object(
        'query', (SELECT md5(string_agg(_without_positions(tree), '' ORDER BY relation)) FROM _view_relations(c.source)),
        'functions', (
            SELECT coalesce(jsonb_object_agg(oid::regprocedure, md5((prosrc, _without_positions(prosqlbody::text), proconfig, proisstrict)::text)), '{}')
            FROM pg_proc WHERE oid = ANY (called)),
        'versions', jsonb_build_object(
            'rules', (SELECT jsonb_object_agg(rule, w.xmin::text) FROM _view_relations(c.source) JOIN pg_rewrite w ON w.oid = rule),
            'functions', (SELECT coalesce(jsonb_object_agg(oid, xmin::text), '{}') FROM pg_proc WHERE oid = ANY (called))),
        'given', coalesce(before -> 'given', (SELECT coalesce(jsonb_object_agg(id, _link_names(s)), '{}') FROM _link s WHERE capture_id = c.id AND NOT derived)),
        'names', md5(string_agg(concat(base_table, t.used, l.columns <@ _column_names(base_table)), '' ORDER BY base_table::text COLLATE "C")),
        -- A function may read any column of a table whose link was given.
        'ignored', jsonb_object_agg(l.id, ARRAY(
            SELECT name FROM unnest(_column_names(base_table)) name
            WHERE t.used IS NOT NULL AND (l.derived OR NOT may_read) AND name <> ALL (t.used || l.columns))) FILTER (WHERE l.id IS NOT NULL),
        'tables', jsonb_object_agg(l.id, _observe_columns(jsonb_populate_record(c, jsonb_build_object('source', base_table::oid))))
            FILTER (WHERE l.id IS NOT NULL),
        'numbers', jsonb_object_agg(l.id, (
            SELECT coalesce(jsonb_object_agg(name,
                coalesce(to_jsonb(attnum), CASE WHEN c.observed -> 'epoch' = epoch THEN before -> 'numbers' -> l.id::text -> name END)), '{}')
            FROM unnest(l.columns) name LEFT JOIN pg_attribute ON attrelid = base_table AND attname = name)) FILTER (WHERE l.id IS NOT NULL))
    INTO today FROM _view_tables(c.source) t FULL JOIN (SELECT * FROM _link WHERE capture_id = c.id) l USING (base_table);
    RETURN today || jsonb_build_object('outdated', coalesce(before -> 'outdated' = 'true' OR before -> 'names' <> today -> 'names'
        OR c.observed -> 'epoch' = epoch AND before -> 'query' <> today -> 'query', false));
END $$;


--
-- Name: _oldest_pending(integer); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._oldest_pending(queue_id integer) RETURNS bigint
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    oldest bigint;
BEGIN
    EXECUTE format('SELECT min((SELECT id FROM %s WHERE lane = l.lane ORDER BY id LIMIT 1)) FROM _lane_%s l', _open_pending_sql(queue_id), queue_id)
        INTO oldest;
    RETURN oldest;
END $$;


--
-- Name: _open_part(rowpost._queue, bigint, bigint); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._open_part(q rowpost._queue, part bigint, parent_bytes bigint) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
    PERFORM _begin_seals(q);
    UPDATE _seal SET open_parts = array_remove(open_parts, part) || part, last_part = greatest(last_part, part), bytes_before_part = parent_bytes
    WHERE queue_id = q.id;
END $$;


--
-- Name: _open_pending_sql(integer); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._open_pending_sql(queue integer) RETURNS text
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    parent constant text := '_pending_' || queue;
    tables constant text[] := _unsealed_segments(queue);
BEGIN
    RETURN CASE WHEN tables = '{}' THEN parent ELSE (
        SELECT format('(%s) pending', string_agg(format('(SELECT %s AS lane, id, capture_id, key FROM ONLY %s ORDER BY 1, 2)', lane, source), ' UNION ALL '))
        FROM (
            SELECT 'lane', segment FROM unnest(tables) segment WHERE segment <> parent
            UNION ALL
            SELECT 'abs(lane)', parent || ' WHERE part ' || coalesce('= ' || part, 'IS NULL')
            FROM _seal, unnest(open_parts || NULL::bigint) part WHERE queue_id = queue
        ) open (lane, source)) END;
END $$;


--
-- Name: _order_sql(rowpost._capture); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._order_sql(c rowpost._capture) RETURNS text
    LANGUAGE sql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
    SELECT string_agg(format('new.%I', name), ', ' ORDER BY place) FROM _key_columns(c)
$$;


--
-- Name: _own_nodes(jsonb, text); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._own_nodes(query jsonb, node_type text) RETURNS SETOF jsonb
    LANGUAGE sql IMMUTABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET jit TO 'off'
    AS $_$
    WITH RECURSIVE parts (part) AS (
        SELECT query - 'node'
        UNION ALL
        SELECT child FROM parts, jsonb_path_query(part, 'strict $.**{1}') child
        WHERE part ->> 'node' IS DISTINCT FROM 'QUERY' AND jsonb_typeof(child) IN ('object', 'array')
    )
    SELECT part FROM parts WHERE part ->> 'node' = node_type
$_$;


--
-- Name: _own_row(rowpost._capture, regclass, tid, rowpost._image, rowpost._image); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._own_row(c rowpost._capture, relation regclass, version tid, image rowpost._image, fallback rowpost._image) RETURNS rowpost._image
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET row_security TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_tidscan TO 'on'
    SET jit TO 'off'
    AS $_$
DECLARE
    is_current boolean;
    versions tid[];
    condition text;
    found_row _image;
BEGIN
    IF version IS NOT NULL THEN
        EXECUTE format('SELECT true FROM %s WHERE new.ctid = $1 AND new.tableoid = $2',
            _table_sql(CASE WHEN has_table_privilege(relation, 'SELECT') THEN relation ELSE c.source END))
            INTO is_current USING version, relation;
        IF is_current THEN
            RETURN image;
        END IF;
        versions := ARRAY[version];
    ELSIF current_setting('transaction_isolation') = 'serializable' THEN
        versions := _remembered(c, relation, image);
        IF versions = '{}' THEN
            RETURN NULL;
        END IF;
    END IF;

    -- _filter_sql only needs to know that there is a filter. Reading the catalog takes no predicate lock; _capture would.
    c.filter := (SELECT min('') FROM pg_trigger WHERE tgrelid = c.source AND tgfoid = to_regproc('_capture_' || c.id) AND tgqual IS NOT NULL);
    condition := _compare_sql(c, '=', ARRAY(SELECT image -> name FROM unnest(c.key_names) name)) || ' AND ' || _filter_sql(c);
    IF versions IS NOT NULL AND _can_read(relation) THEN
        -- currtid2 follows a row's updates to its latest version. The CASE keeps the planner from using the key's index.
        EXECUTE format('SELECT %s FROM %s WHERE new.ctid = ANY ($1) AND CASE WHEN %s THEN true END', _image_sql(c), _table_sql(relation), condition)
            INTO found_row USING ARRAY(SELECT currtid2(relation::text, v) FROM unnest(versions) v);
    ELSE
        EXECUTE format('SELECT %s FROM %s WHERE %s AND age(new.xmin) <= 0', _image_sql(c), _table_sql(c.source), condition) INTO found_row;
    END IF;
    -- An equal key with other text has events of its own.
    RETURN CASE WHEN (found_row & c.key_names) = (image & c.key_names) OR fallback IS NULL THEN found_row END;
EXCEPTION WHEN syntax_error_or_access_rule_violation OR object_not_in_prerequisite_state OR data_exception THEN
    RETURN fallback;
END $_$;


--
-- Name: _owner(); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._owner() RETURNS regrole
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
    RETURN (SELECT nspowner FROM pg_namespace WHERE nspname = 'rowpost');
END $$;


--
-- Name: _park(integer, jsonb, bytea[]); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._park(queue_id integer, marks jsonb, texts bytea[]) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET enable_nestloop TO 'off'
    SET enable_hashjoin TO 'on'
    AS $_$
DECLARE
    decoded constant jsonb := to_jsonb(ARRAY(SELECT _from_utf8(unnest(texts))));
    -- Events that wait for a route have no time of their own. _advance_routes gives one of them the mark's delay.
    new_states constant text := $sql$
        SELECT id, status, reason, attempts, CASE WHEN NOT _waits_for_route(reason, $2 ->> route)
                THEN statement_timestamp() + delay_ms * interval '1 ms' END AS next_attempt_at,
            $2 ->> route AS route, $2 ->> last_error AS last_error, $2 ->> cause AS cause, $2 ->> advice AS advice, $2 ->> fix AS fix
        FROM jsonb_to_recordset($1) mark (id bigint, status text, reason text, attempts integer, delay_ms bigint,
            route integer, last_error integer, cause integer, advice integer, fix integer)
        $sql$;
    part record;
BEGIN
    FOR part IN
        SELECT (mark ->> 'lane')::smallint AS lane, (mark ->> 'is_parked')::boolean AS is_parked, jsonb_agg(mark) AS marks,
            array_agg((mark ->> 'id')::bigint) AS ids
        FROM jsonb_array_elements(marks) mark GROUP BY 1, 2
    LOOP
        EXECUTE format(CASE WHEN part.is_parked THEN $sql$
            UPDATE _parked_%1$s p SET status = new.status, reason = new.reason, attempts = new.attempts,
                next_attempt_at = new.next_attempt_at, route = coalesce(new.route, p.route),
                -- A mark with no error keeps the last one.
                last_error = coalesce(new.last_error, p.last_error), cause = coalesce(new.cause, p.cause),
                advice = coalesce(new.advice, p.advice), fix = CASE WHEN new.cause IS NULL THEN p.fix ELSE new.fix END
            FROM (%2$s) new WHERE p.id = new.id AND p.id = ANY ($3)
            $sql$ ELSE $sql$
            WITH moved AS (DELETE FROM _pending_%1$s WHERE lane = $4 AND id = ANY ($3) RETURNING *)
            INSERT INTO _parked_%1$s (%3$s, status, reason, attempts, next_attempt_at, route, last_error, cause, advice, fix)
            SELECT %3$s, status, reason, attempts, next_attempt_at, route, last_error, cause, advice, fix
            FROM moved JOIN (%2$s) new USING (id)
            $sql$ END, queue_id, new_states, _event_columns()) USING part.marks, decoded, part.ids, part.lane;
    END LOOP;
END $_$;


--
-- Name: _park_unsent(integer, smallint, bigint[], text, text); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._park_unsent(queue_id integer, lane smallint, ids bigint[], status text, reason text) RETURNS void
    LANGUAGE plpgsql STRICT
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $_$
BEGIN
    EXECUTE format($sql$
        WITH moved AS (
            DELETE FROM _pending_%1$s WHERE lane = $1 AND id = ANY ($2) RETURNING *
        ), changed AS (
            UPDATE _parked_%1$s SET status = $3, reason = $4, next_attempt_at = NULL WHERE id = ANY ($2)
        )
        INSERT INTO _parked_%1$s (%2$s, status, reason) SELECT %2$s, $3, $4 FROM moved
        $sql$, queue_id, _event_columns()) USING lane, ids, status, reason;
END $_$;


--
-- Name: _parked_keys(integer, bigint[], bigint[], boolean); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._parked_keys(queue_id integer, hashes bigint[], claimed bigint[], for_copy boolean) RETURNS TABLE(key_hash bigint, id bigint, reason text, texts text[], last_to_send bigint)
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $_$
BEGIN
    -- The subquery around $1 keeps the planner from making an estimate for each element.
    RETURN QUERY EXECUTE format(CASE WHEN for_copy THEN $sql$
        SELECT DISTINCT ON (key_hash, key, reason = 'covered') key_hash, id, reason,
            ARRAY(SELECT key -> name FROM unnest(@ key) name WHERE _is_portable(key)),
            max(id) FILTER (WHERE next_attempt_at IS NOT NULL AND NOT replayed) OVER (PARTITION BY key_hash, key)
        FROM _parked_%1$s WHERE key_hash = ANY ((SELECT $1)::bigint[]) AND id NOT IN (SELECT unnest($2))
        ORDER BY key_hash, key, reason = 'covered', id
        $sql$ ELSE $sql$
        SELECT hash, id, reason, '{}'::text[], NULL::bigint FROM unnest($1) hash, LATERAL (
            SELECT id, reason FROM _parked_%1$s WHERE key_hash BETWEEN hash AND hash AND id NOT IN (SELECT unnest($2))
            ORDER BY key_hash, id LIMIT 1
        ) first
        -- Mostly none is parked, and one pass over the index finds that out far sooner than a search for each key.
        WHERE (SELECT key_hash FROM _parked_%1$s WHERE key_hash = ANY ((SELECT $1)::bigint[]) ORDER BY key_hash LIMIT 1) IS NOT NULL
        $sql$ END, queue_id) USING hashes, claimed;
END $_$;


--
-- Name: _pass_on_rights(regclass, text[]); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._pass_on_rights(relation regclass, rights text[]) RETURNS text[]
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
    UPDATE _capture SET granted = _sorted(granted || rights) WHERE source = relation AND active;
    IF NOT FOUND THEN
        UPDATE _link SET granted = _sorted(granted || rights) WHERE base_table = relation AND capture_id IN (SELECT id FROM _capture WHERE active);
    END IF;
    RETURN CASE WHEN FOUND THEN '{}' ELSE rights END;
END $$;


--
-- Name: _pending_keys(rowpost._capture, integer); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._pending_keys(c rowpost._capture, most integer, OUT is_long boolean, OUT keys rowpost._image) RETURNS record
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $_$
DECLARE
    images _image[];
BEGIN
    EXECUTE format('SELECT count(*) = $2, array_agg(key) FILTER (WHERE capture_id = $1) FROM (SELECT capture_id, key FROM %s ORDER BY lane, id LIMIT $2) few',
        _open_pending_sql(c.queue_id)) INTO is_long, images USING c.id, most;
    keys := _image_of(ARRAY(
        SELECT CASE cardinality(c.key_names) WHEN 1 THEN image -> c.key_names[1] ELSE ARRAY(SELECT image -> name FROM unnest(c.key_names) name)::text END
        FROM unnest(images) image WHERE NOT is_long AND image ?& c.key_names), NULL);
END $_$;


--
-- Name: _pick_sql(rowpost._capture); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._pick_sql(c rowpost._capture) RETURNS text
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
    RETURN CASE
        WHEN c.columns IS NOT NULL THEN format(' & %L::text[]', _without(c.columns, c.unlisted_columns) || c.key_names)
        WHEN c.except_columns IS NULL THEN ''
        WHEN c.send_new_columns THEN format(' - %L::text[]', c.except_columns)
        ELSE format(' & %L::text[]', c.known_columns) END;
END $$;


--
-- Name: _plan_links(text, regclass, text[], regclass[], text[], boolean); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._plan_links(queue text, source regclass, key text[], tables regclass[], queries text[], replace boolean) RETURNS rowpost._link[]
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET jit TO 'off'
    AS $$
DECLARE
    all_tables constant regclass[] := ARRAY(SELECT base_table FROM _view_tables(source) UNION SELECT unnest(tables));
    links _link[];
    doubts text;
    proposal jsonb;
BEGIN
    PERFORM _check_base_table(source, t) FROM unnest(all_tables) t;
    IF all_tables = '{}' THEN
        RAISE invalid_parameter_value USING MESSAGE = format('view %s reads no table', source), HINT = 'links can name the tables that its functions read.';
    ELSIF cardinality(tables) > (SELECT count(DISTINCT t) FROM unnest(tables) t) THEN
        RAISE invalid_parameter_value USING MESSAGE = 'links names a table twice', HINT = 'Join its queries with UNION.';
    END IF;

    WITH given AS (
        -- A query can't use a column or a table without its name, unless it has * or NATURAL.
        SELECT base_table, query, _sorted(ARRAY(
                SELECT attname::text FROM pg_attribute WHERE attrelid = base_table AND attnum > 0 AND NOT attisdropped AND attgenerated <> 'v'
                    AND (query ~* '[*]|natural' OR _mentions(query, attname)))) AS columns,
            ARRAY(SELECT oid::regclass FROM pg_class WHERE oid = ANY (all_tables) AND _mentions(query, relname)) AS joins, NULL AS doubt
        FROM unnest(tables, queries) g (base_table, query)
    ), planned AS (
        SELECT *, false AS derived FROM given
        UNION ALL
        SELECT *, true FROM _derive_links(source, key) WHERE base_table <> ALL (tables)
    )
    SELECT array_agg((NULL, NULL, base_table, query, derived, columns, joins, '{}', NULL)::_link ORDER BY base_table),
        string_agg(base_table::text || ': ' || doubt, '; ' ORDER BY base_table),
        jsonb_object_agg(base_table, coalesce(query, format('SELECT %s FROM changed JOIN ...',
            (SELECT string_agg(quote_ident(name), ', ') FROM unnest(key) name)))) FILTER (WHERE doubt IS NOT NULL OR NOT derived)
    INTO links, doubts, proposal FROM planned;
    IF doubts IS NOT NULL THEN
        RAISE invalid_table_definition USING
            MESSAGE = format('capture_view can''t be sure which rows of %s a change affects, for %s', source, doubts),
            DETAIL = 'A link gives the view''s keys for the old and new rows in "changed". Too many keys are harmless; too few leave documents stale.',
            HINT = 'Check and complete this call: ' || _capture_view_call(queue, source::text, key, proposal, replace);
    END IF;
    RETURN links;
END $$;


--
-- Name: _portable_type(oid, integer); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._portable_type(type oid, modifier integer) RETURNS text
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
    RETURN (
        SELECT CASE
            WHEN t.typtype = 'e' THEN 'text'
            WHEN t.typoutput <> 'array_out'::regproc THEN format_type(t.oid, b.modifier)
            WHEN _portable_type(t.typelem, b.modifier) LIKE '%[]' THEN 'text[]'
            ELSE _portable_type(t.typelem, b.modifier) || '[]' END
        FROM _base_type(type, modifier) b JOIN pg_type t ON t.oid = b.type);
END $$;


--
-- Name: _possible_keys(integer, text[], text[], bigint); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._possible_keys(capture integer, after text[], last text[], most bigint) RETURNS SETOF text[]
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    keys constant jsonb := _keys_in_table(capture, after, last, most);
BEGIN
    IF keys IS NULL THEN
        RETURN QUERY SELECT * FROM _query_view(_keys_by_links_sql(capture, after, last, most)) AS t (texts text[]);
    ELSE
        RETURN QUERY SELECT ARRAY(SELECT jsonb_array_elements_text(key)) FROM jsonb_array_elements(keys) key;
    END IF;
END $$;


--
-- Name: _privileges(); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._privileges() RETURNS TABLE(access text, queue_id integer, object text, privilege text)
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
    RETURN QUERY
    WITH shared (levels, names) AS (VALUES
        ('{admin,operator,worker,monitor,emitter}'::text[], '{_installation}'::text[]),
        ('{admin,operator,worker,monitor}', '{queues,captures,links,backfills,problems,
            _queues_for,_queue_figures,_backfill_failures,_problems,_capture_is_whole}'),
        ('{admin,operator,worker}', '{_queue_for,_tables,_newest_events,_fingerprints,_refresh,_verify%,_write_state,_repair%,
            _query_view,_view_parts,_view_range_end,_image_of,_send_utf8,_is_portable}'),
        ('{admin,operator}', '{events,_jsonb,_context_json,requeue,discard,pause,resume,purge,backfill,cancel_backfill,
            _backfill_sources,_start_backfill,_filter_condition,replay,cancel_replay,_count_replay,_replay_progress}'),
        ('{admin}', '{create_queue,alter_queue,drop_queue,_drop_queue,capture,_needs_capture,_register_capture,
            _finish_capture,_create_triggers,_lend_rights,_take_back_rights,_members,_owner,uncapture,
            _install_capture,_lend_table,_lend_sequences,_unreadable_sequences,_record_lent_sequences,
            _unregister_capture,capture_schema,_register_schema,_lock_tables,_uncapture_all,
            capture_view,_register_view,_install_view,_links_to_install,_finish_view}'),
        ('{worker}', '{_queue,_is_backfilling,_was_abandoned,_tidy,_note_outage,_note_sink,_begin_joint_claim,
            _park,_park_unsent,_end_parked,_event_columns,_parked_keys,_change_keys,_release,_leased_keys_sql,_hold_backlog,_cover,
            _waits_for_route,_schedule_probe,_advance_routes,_restore_probes,_try_lock_lanes,_note_marked,_reset_crashes,
            _load_plan,_load_begin,_load_rows,_load_refuse_row,_load_end,
            _end_leases,_backfill_step,_unsealed_segments,_replay_step,_note_abandoned,_from_utf8,
            _backfilling_queues,_unbuilt_queues,
            _register_producer,_lock_producer,_retire_producer,_retired_producers,_remove_producers,
            _view_work,_link_step,_claim_changes,_run_link,_mark_stale,_merge_stale,_build_step,_claim_stale,_build_keys,_queue_documents,
            _walk_step,_claim_walk,_end_walk,_fail_view_item,_note_view_error}'),
        ('{admin,operator,worker}', '{_run_view,_change_settings,_read_money,_view_keys,_possible_keys,_keys_in_table,_keys_by_links_sql,
            _find_documents,_is_row_error,_may_be_row_error,_send_sql}'),
        ('{admin}', '{_create_link_triggers}'),
        ('{worker}', '{_safe_message}'),
        ('{worker}', '{_seal}'),
        ('{emitter}', '{emit,_emitter}')
    ), objects (name, object, privilege) AS (
        SELECT relname, 'TABLE rowpost.' || quote_ident(relname), p
        FROM pg_class, unnest(CASE relname WHEN 'events' THEN '{SELECT,UPDATE}' ELSE '{SELECT}' END::text[]) p
        WHERE relnamespace = 'rowpost'::regnamespace AND relkind IN ('r', 'v')
        UNION ALL
        SELECT proname, 'FUNCTION ' || oid::regprocedure, 'EXECUTE'
        FROM pg_proc WHERE pronamespace = 'rowpost'::regnamespace
    )
    SELECT level, NULL::integer, o.object, o.privilege
    FROM shared s CROSS JOIN unnest(s.levels) level CROSS JOIN unnest(s.names) pattern
    JOIN objects o ON o.name LIKE replace(pattern, '_', '!_') ESCAPE '!'
    UNION ALL
    SELECT level, NULL, 'SCHEMA rowpost', 'USAGE' FROM unnest('{admin,operator,worker,monitor,emitter}'::text[]) level
    UNION ALL
    SELECT own.level, q.id, format(own.object, q.id), p
    FROM _queue q, (VALUES
        ('worker', 'TABLE rowpost._pending_%s', '{SELECT,UPDATE,DELETE}'::text[]),
        ('worker', 'TABLE rowpost._parked_%s', '{SELECT,INSERT,UPDATE,DELETE}'),
        ('worker', 'TABLE rowpost._history_%s', '{INSERT}'),
        ('worker', 'TABLE rowpost._lane_%s', '{SELECT,UPDATE}'),
        ('emitter', 'FUNCTION _emit_%s(text,text,jsonb)', '{EXECUTE}')
    ) own (level, object, privileges), unnest(own.privileges) p
    UNION ALL
    SELECT 'worker', s.queue_id, format('TABLE rowpost._pending_%s_%s', s.queue_id, s.slot), p
    FROM _segment s, unnest('{SELECT,UPDATE,DELETE}'::text[]) p WHERE s.kind = 'pending';
END $$;


--
-- Name: _problems(); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._problems() RETURNS TABLE(severity text, queue text, problem text, fix text)
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET jit TO 'off'
    AS $$
DECLARE
    q _queue;
BEGIN
    IF to_regtype('rowpost._image') IS NULL THEN
        RETURN QUERY VALUES ('error', NULL, 'the extension hstore was dropped, and with it the data of all events, so captured writes and emit fail',
            'DROP SCHEMA rowpost CASCADE; -- then run rowpost migrate, and create the queues and captures again');
        RETURN;
    END IF;
    FOR q IN SELECT * FROM _queue WHERE _may(id, '{monitor,operator,worker,admin}') ORDER BY name LOOP
        RETURN QUERY
        SELECT p.severity, q.name, p.problem, p.fix FROM (
            SELECT * FROM _problems_of_queue(q)
            UNION ALL
            SELECT found.* FROM _views_of(q.id) capture JOIN _capture c ON c.id = capture, _problems_of_view(q, c) found
            UNION ALL
            SELECT * FROM _problems_of_schemas(q)
            UNION ALL
            SELECT * FROM _problems_of_sequences(q)
            UNION ALL
            SELECT found.* FROM _capture c, _problems_of_capture(q, c) found WHERE c.queue_id = q.id AND c.active
        ) p ORDER BY array_position('{error,warning}', p.severity);
    END LOOP;
    RETURN QUERY SELECT p.severity, NULL, p.problem, p.fix FROM _problems_of_publications() p;
END $$;


--
-- Name: _problems_of_capture(rowpost._queue, rowpost._capture); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._problems_of_capture(q rowpost._queue, stored rowpost._capture) RETURNS TABLE(severity text, problem text, fix text)
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $_$
DECLARE
    c constant _capture := _followed(stored);
    name constant text := _source_name(c);
    r constant pg_class := (SELECT t FROM pg_class t WHERE oid = c.source);
    replacement constant regclass := (
        SELECT oid FROM pg_class WHERE oid = (SELECT nullif(_with_first_name(c), c.source)) AND relkind IN ('r', 'p')
            AND NOT _is_captured(q, oid));
BEGIN
    IF r.oid IS NULL AND _is_view(c) THEN
        RETURN;
    ELSIF r.oid IS NULL THEN
        RETURN QUERY VALUES ('error', format('the captured table %s was dropped, and its rows stay in the copy', name),
            format('SELECT rowpost.uncapture(%L, NULL);', q.name));
        RETURN;
    END IF;

    -- A problem with no fix of its own is mended by capturing the table again.
    RETURN QUERY
    SELECT p.severity, format(p.problem, name, p.detail), coalesce(p.fix, _capture_fix(q, c, c.source)) FROM (VALUES
        (NOT _capture_is_whole(c.id), 'error', 'a trigger on %s is disabled or missing, or was enabled without ALWAYS, so changes are lost',
            NULL, NULL),
        (c.key_lost, 'error', 'the key %2$s of %1$s is no longer unique, NOT NULL and captured, so delivery to a copy waits', c.key_names::text, NULL),
        (NOT c.key_lost AND EXISTS (
                SELECT FROM unnest(c.key_kinds, _key_kinds(c.source, c.key_names)) k (was, kind) WHERE kind NOT IN (was, 'exact')),
            'warning', 'the key of %s has a new type whose equal values may differ in text, and their events are not kept in order', NULL, NULL),
        (NOT _can_read(c.source), 'warning', 'role %2$s may not read and lock %1$s, so backfill, verify and TRUNCATE don''t work',
            _owner()::text, format('GRANT USAGE ON SCHEMA %s TO %s; GRANT SELECT, UPDATE ON %s TO %2$s;', r.relnamespace::regnamespace,
                _owner(), c.source)),
        (row_security_active(c.source), 'warning',
            'row-level security hides rows of %s from role %s, so backfill, verify and TRUNCATE don''t work', _owner()::text,
            format('ALTER ROLE %s BYPASSRLS;', _owner()))
    ) p (applies, severity, problem, detail, fix) WHERE p.applies AND NOT _is_view(c);
    RETURN QUERY
    SELECT 'warning', format('%s is captured under its former name %s, which now belongs to a table that is not captured', name, replacement),
        _capture_fix(q, c, replacement)
    WHERE replacement IS NOT NULL AND NOT _is_view(c);
    RETURN QUERY
    SELECT 'warning', format('%s has inheritance children, and the rows of %s are not captured with it', name, child), _capture_fix(q, c, child)
    FROM pg_inherits, CAST(inhrelid AS regclass) child
    WHERE inhparent = r.oid AND r.relkind = 'r' AND NOT _is_captured(q, child);
    RETURN QUERY SELECT * FROM _problems_of_columns(q, c);

    RETURN QUERY
    SELECT 'warning', format('the copy of %s needs repair: %s', name, left(string_agg(reason, '; ' ORDER BY reason), 1000)),
        format(CASE q.sink_is_copy
            WHEN true THEN 'rowpost verify %s %s --repair' WHEN false THEN 'rowpost backfill %s %s'
            ELSE 'rowpost verify %s %s --repair  # for a stream sink: rowpost backfill %1$s %2$s' END,
            _shell_word(q.name), _shell_word(c.source::text))
    FROM (SELECT reason FROM _suspicion WHERE capture_id = c.id UNION SELECT _drift(stored, c)) reasons HAVING count(*) > 0;

    RETURN QUERY
    SELECT 'error', format('backfill %s of %s failed: %s', b.id, name, b.last_error), _backfill_fix(q, c, b.id)
    FROM (SELECT * FROM _backfill WHERE capture_id = c.id ORDER BY id DESC LIMIT 1) b WHERE b.state = 'failed';
END $_$;


--
-- Name: _problems_of_columns(rowpost._queue, rowpost._capture); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._problems_of_columns(q rowpost._queue, c rowpost._capture) RETURNS TABLE(severity text, problem text, fix text)
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    withheld constant text[] := CASE WHEN coalesce(c.columns, c.except_columns) IS NOT NULL THEN _withheld_columns(c) END;
    leave_out text;
    send text;
BEGIN
    IF withheld <> '{}' THEN
        -- The same list again would change nothing, so the fix first gives one that leaves these columns out.
        leave_out := _capture_fix(q, c, c.source);
        c.known_columns := c.known_columns || withheld;
        send := _capture_fix(q, c, c.source);
        RETURN QUERY
        SELECT 'warning', format(CASE WHEN c.columns IS NULL
                THEN 'new columns of %s are not sent: %s. The fix sends them. To leave them out for good, run only its first call'
                ELSE 'columns of %s are not sent, because they were left out under another name: %s. The fix sends them' END,
            _source_name(c), left(string_agg(quote_ident(name), ', '), 1000)), CASE WHEN send LIKE '%;' THEN leave_out || ' ' || send ELSE send END
        FROM unnest(withheld) name;
    END IF;
END $$;


--
-- Name: _problems_of_events(rowpost._queue); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._problems_of_events(q rowpost._queue) RETURNS TABLE(severity text, problem text, fix text)
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET jit TO 'off'
    AS $_$
DECLARE
    most constant integer := 5000;
    wanted text;
    g record;
BEGIN
    -- During an outage, its own row has the cause of the retries.
    FOREACH wanted IN ARRAY CASE WHEN q.outage IS NULL THEN '{failed,retrying}' ELSE '{failed}' END::text[] LOOP
        FOR g IN EXECUTE format($sql$
            SELECT (SELECT _source_name(c) FROM _capture c WHERE c.id = capture_id) AS source, cause, advice, fix,
                count(*) AS events, min(id) AS id, sum(count(*)) OVER () = $2 AS is_cut
            FROM (
                SELECT id, capture_id, cause, advice, fix FROM _parked_%s
                WHERE status = $1 AND reason NOT IN ('route_down', 'sink_busy')
                    -- As a rule a missing row comes soon.
                    AND (reason <> 'missing_row' OR fix IS NOT NULL AND NOT $3 AND (attempts > 2 OR captured_at < now() - interval '5 min'))
                UNION ALL
                SELECT id, capture_id, 'an error in ' || CASE WHEN link_id IS NULL THEN 'the view' ELSE 'a link' END,
                    'Correct the source row, or change the ' || CASE WHEN link_id IS NULL THEN 'view' ELSE 'link' END, NULL
                FROM _view_failure WHERE $1 = 'failed' AND capture_id IN (SELECT _views_of(%1$s))
                ORDER BY id LIMIT $2
            ) oldest GROUP BY capture_id, cause, advice, fix ORDER BY events DESC, min(id) LIMIT 10
        $sql$, q.id) USING wanted, most, _is_backfilling(q.id)
        LOOP
            severity := CASE WHEN wanted = 'failed' OR g.fix IS NOT NULL THEN 'error' ELSE 'warning' END;
            problem := format('%s%s %s %s with %s (event %s). %s%s.', CASE WHEN g.is_cut THEN 'at least ' END, g.events,
                coalesce(CASE g.events WHEN 1 THEN 'event of ' ELSE 'events of ' END || g.source,
                    CASE g.events WHEN 1 THEN 'emitted event' ELSE 'emitted events' END),
                CASE WHEN wanted = 'failed' THEN CASE g.events WHEN 1 THEN 'has' ELSE 'have' END || ' failed'
                     ELSE CASE g.events WHEN 1 THEN 'is' ELSE 'are' END || ' retrying' END,
                g.cause, g.id, coalesce(nullif(g.advice, ''), 'Read the error'),
                CASE WHEN wanted = 'failed' AND g.fix IS NULL THEN '; then run rowpost requeue ' || _shell_word(q.name) END);
            fix := coalesce(g.fix || format(';  -- in the target; then in the source: SELECT rowpost.requeue(%L);', q.name),
                format('SELECT key, last_error FROM rowpost.events WHERE queue = %L AND status = %L AND id = %s;', q.name, wanted, g.id));
            RETURN NEXT;
        END LOOP;
    END LOOP;
END $_$;


--
-- Name: _problems_of_publications(); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._problems_of_publications() RETURNS TABLE(severity text, problem text, fix text)
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    p record;
BEGIN
    FOR p IN
        SELECT pubname, string_agg(format('ALTER TABLE rowpost.%I REPLICA IDENTITY FULL;', relname), ' ' ORDER BY relname) FILTER (
            -- The templates stay empty.
            WHERE (pubupdate OR pubdelete) AND relname NOT IN ('_pending', '_parked', '_history', '_lane')
                AND relreplident <> 'f' AND pg_get_replica_identity_index(c.oid) IS NULL) AS identities
        FROM pg_publication, pg_get_publication_tables(pubname::text) published JOIN pg_class c ON c.oid = published.relid
        WHERE relnamespace = 'rowpost'::regnamespace GROUP BY pubname ORDER BY pubname
    LOOP
        IF p.identities IS NOT NULL THEN
            RETURN QUERY VALUES ('error', format('publication %I has tables of Rowpost''s with no replica identity, so updates and deletes '
                'fail there', p.pubname), p.identities);
        END IF;
        CONTINUE WHEN NOT EXISTS (SELECT FROM pg_replication_slots WHERE database = current_database()); -- It has no subscriber.
        RETURN QUERY VALUES ('warning', format('publication %I has Rowpost''s tables, so a subscriber gets every event, and stops if it lacks '
                'one of those tables', p.pubname),
            'Publish only your own tables or schemas. Or keep schema rowpost the same on each subscriber, after create_queue and migrate too, '
                'and disable Rowpost''s triggers there.');
    END LOOP;
END $$;


--
-- Name: _problems_of_queue(rowpost._queue); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._problems_of_queue(q rowpost._queue) RETURNS TABLE(severity text, problem text, fix text)
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET "IntervalStyle" TO 'postgres'
    AS $_$
DECLARE
    n record := _queue_figures(q.id);
    age constant interval := date_trunc('second', n.oldest_pending_age);
    stalled constant boolean := coalesce(pg_sequence_last_value(('_moved_' || q.id)::regclass), 0) < extract(epoch FROM clock_timestamp()) - 30;
BEGIN
    IF q.paused THEN
        RETURN QUERY VALUES ('warning', format('the queue is paused, with %s events pending', n.pending),
            format('SELECT rowpost.resume(%L);', q.name));
    ELSIF q.outage IS NOT NULL THEN
        RETURN QUERY VALUES ('error',
            format('the sink has had an outage for %s: %s', date_trunc('second', clock_timestamp() - q.outage_since), q.outage),
            coalesce(q.outage_fix || ';  -- in the target', 'rowpost doctor'));
    ELSIF age > '30 s' AND stalled THEN
        RETURN QUERY VALUES ('error', format('the backlog of %s events is not moving; the oldest has waited %s', n.pending, age),
            format('rowpost run --queue %s', _shell_word(q.name)));
    ELSIF age > '10 min' THEN
        RETURN QUERY VALUES ('warning', format('the backlog is %s events, and the oldest has waited %s. Add workers or threads, or raise '
            'the sink''s concurrency or the rate_limit.', n.pending, age), NULL);
    END IF;

    IF n.awaiting_route > 0 THEN
        RETURN QUERY EXECUTE format($sql$
            SELECT 'warning'::text, format('%%s for a route that is down, the oldest with %%s. %%s.',
                CASE $1 WHEN 1 THEN '1 key waits' ELSE $1 || ' keys wait' END, cause, coalesce(nullif(advice, ''), 'Read the error')), $2
            FROM _parked_%s WHERE reason = 'route_down' ORDER BY id LIMIT 1
        $sql$, q.id) USING n.awaiting_route, format(
            'SELECT route, count(*), min(last_error) FROM rowpost.events WHERE queue = %L AND status = ''retrying'' AND reason = ''route_down'' GROUP BY 1;',
            q.name);
    END IF;

    IF n.failed + n.retrying > 0 THEN
        RETURN QUERY SELECT * FROM _problems_of_events(q);
    END IF;

    RETURN QUERY
    WITH old AS (
        SELECT * FROM _segments(q, 'pending') WHERE NOT is_current AND bytes > 0
        UNION ALL
        SELECT * FROM _segments(q, 'history') WHERE NOT is_current AND bytes > 0 AND turned_at <= now() - q.keep_processed
    )
    SELECT 'warning', format('%s keeps %s of old segments from being freed',
            coalesce('the transaction of process ' || b.pid, 'a prepared transaction'), pg_size_pretty(sum(old.bytes))),
        CASE WHEN b.pid IS NULL THEN 'SELECT * FROM pg_prepared_xacts;' ELSE format('SELECT pg_terminate_backend(%s);', b.pid) END
    FROM (SELECT DISTINCT relation, pid FROM _blockers(ARRAY(SELECT relation FROM old))) b JOIN old ON old.relation = b.relation
    GROUP BY b.pid;
END $_$;


--
-- Name: _problems_of_schemas(rowpost._queue); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._problems_of_schemas(q rowpost._queue) RETURNS TABLE(severity text, problem text, fix text)
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
    RETURN QUERY
    SELECT 'warning',
        format('the table %s is neither captured nor excepted%s', u.source,
            CASE WHEN NOT keyed THEN '; give it a primary key, or leave it out with the fix' END),
        _capture_schema_fix(q, CASE WHEN keyed THEN u.source END, format('SELECT * FROM rowpost.capture_schema(%L, %L, except_tables => %L);', q.name, s.schema_name,
            ARRAY(SELECT relname::text FROM pg_class WHERE relnamespace = n.oid AND relkind IN ('r', 'p', 'f')
                AND relname = ANY ((s.except_tables || CASE WHEN NOT keyed THEN ARRAY[u.name] END)::name[]) ORDER BY 1)))
    FROM _captured_schema s JOIN pg_namespace n ON n.nspname = s.schema_name,
        _uncaptured(q.id, n.oid, s.except_tables) u JOIN pg_class r ON r.oid = u.source,
        LATERAL (SELECT EXISTS (SELECT FROM _unique_keys(u.source) WHERE flaw IS NULL)
            AND (r.relkind = 'p' OR NOT EXISTS (SELECT FROM pg_inherits WHERE inhparent = r.oid))) k (keyed)
    -- A partitioned table with no key of its own is captured through its partitions.
    WHERE s.queue_id = q.id AND NOT u.excepted AND (r.relkind = 'r' OR keyed)
        AND NOT EXISTS (SELECT FROM _unique_keys(nullif(pg_partition_root(r.oid), u.source)) WHERE flaw IS NULL);
END $$;


--
-- Name: _problems_of_sequences(rowpost._queue); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._problems_of_sequences(q rowpost._queue) RETURNS TABLE(severity text, problem text, fix text)
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
    RETURN QUERY
    SELECT 'warning', format('role %s may not read these sequences, so after a captured write lastval() fails for them: %s',
            _owner(), left(names, 1000)),
        format('GRANT SELECT ON SEQUENCE %s TO %s;', names, _owner())
    FROM (
        SELECT string_agg(s::text, ', ' ORDER BY s::text) FROM _unreadable_sequences(ARRAY(
            SELECT source FROM _capture WHERE queue_id = q.id AND active
            UNION
            SELECT base_table FROM _link JOIN _capture c ON c.id = capture_id WHERE queue_id = q.id AND active)) s
    ) unreadable (names) WHERE names IS NOT NULL;
END $$;


--
-- Name: _problems_of_view(rowpost._queue, rowpost._capture); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._problems_of_view(q rowpost._queue, stored rowpost._capture) RETURNS TABLE(severity text, problem text, fix text)
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET jit TO 'off'
    AS $$
DECLARE
    c constant _capture := _followed(stored);
    name constant text := _source_name(c);
BEGIN
    IF NOT EXISTS (SELECT FROM pg_class WHERE oid = c.source) THEN
        RETURN QUERY
        SELECT 'error', format('the captured view %s was dropped, so its changes wait', name), CASE WHEN f.runs THEN f.fix
            ELSE format('SELECT rowpost.uncapture(%L, NULL); -- To keep the view instead: %s', q.name, regexp_replace(f.fix, '[[:cntrl:]]+', ' ', 'g')) END
        FROM _capture_view_fix(q, c) f;
        RETURN;
    ELSIF c.active AND c.observed -> 'view' -> 'outdated' = 'true' THEN
        RETURN QUERY VALUES ('error', format('view %s or a table beneath it was altered, so its links may miss changes', name), (_capture_view_fix(q, c)).fix);
    ELSIF c.active AND NOT _capture_is_whole(c.id) THEN
        RETURN QUERY VALUES ('error',
            format('a trigger on a table beneath %s is disabled or missing, or was enabled without ALWAYS, so changes are lost', name),
            (_capture_view_fix(q, c)).fix);
    END IF;

    RETURN QUERY
    SELECT 'error', format('the worker role %I may not read %s, which view %s needs', r.rolname, string_agg(needed::text, ', ' ORDER BY needed::text), name),
        concat(string_agg(DISTINCT format('GRANT USAGE ON SCHEMA %s TO %I; ', relnamespace::regnamespace, r.rolname), '')
                FILTER (WHERE NOT has_schema_privilege(r.oid, relnamespace, 'USAGE')),
            format('GRANT SELECT ON %s TO %I;', string_agg(needed::text, ', ' ORDER BY needed::text), r.rolname))
    FROM pg_roles r, (SELECT c.source UNION SELECT unnest(joins) FROM _link WHERE capture_id = c.id) relations (needed) JOIN pg_class t ON t.oid = needed
    WHERE c.active AND r.rolname IN (SELECT role FROM _grant WHERE access = 'worker' AND coalesce(queue_id = q.id, true))
        AND NOT (has_any_column_privilege(r.oid, needed, 'SELECT') AND has_schema_privilege(r.oid, relnamespace, 'USAGE'))
    GROUP BY r.rolname;

    RETURN QUERY
    SELECT 'error', format('a worker can''t run %s, so changes wait: %s. Grant the worker''s role what it lacks, or run the fix '
        'if a name has changed.', what, cause), (_capture_view_fix(q, c)).fix
    FROM (
        SELECT 'view ' || name, last_error FROM _view WHERE capture_id = c.id
        UNION ALL
        SELECT format('the link from %s to view %s', base_table, name), last_error FROM _link WHERE capture_id = c.id
    ) errors (what, cause) WHERE cause IS NOT NULL
        AND ((_view_counts(q.id)).pending > 0 OR EXISTS (SELECT FROM _backfill WHERE capture_id = c.id AND state = 'running' AND NOT walked));

    RETURN QUERY
    SELECT 'warning', format(p.problem, l.base_table, name), coalesce(p.fix, (_capture_view_fix(q, c)).fix)
    FROM _link l JOIN pg_class t ON t.oid = l.base_table, LATERAL (VALUES
        (t.relkind = 'r' AND EXISTS (SELECT FROM pg_inherits WHERE inhparent = t.oid),
            '%s has inheritance children, whose changes don''t reach view %s', 'Move to declarative partitions.'),
        (NOT has_table_privilege(_owner()::oid, t.oid, 'SELECT'), 'Rowpost may not read %s, so a TRUNCATE of it doesn''t reach view %s', NULL)
    ) p (applies, problem, fix) WHERE l.capture_id = c.id AND c.active AND p.applies;
END $$;


--
-- Name: _purge_views(integer[]); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._purge_views(captures integer[]) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
    PERFORM pg_advisory_xact_lock(_view_lock(capture_id, 'steps')) FROM _view WHERE capture_id = ANY (captures) ORDER BY capture_id;
    DELETE FROM _change WHERE link_id IN (SELECT id FROM _link WHERE capture_id = ANY (captures));
    DELETE FROM _stale WHERE capture_id = ANY (captures);
    DELETE FROM _view_failure WHERE capture_id = ANY (captures);
END $$;


--
-- Name: _query_tree(regclass); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._query_tree(source regclass) RETURNS jsonb
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    token text;
    pieces text[] := '{}';
    -- What comes next at each open level: a node's type, a field, a field's value, or a list's first or a later item.
    expected text[] := '{first}';
    depth integer := 1;
BEGIN
    FOR token IN
        SELECT matched[1] FROM pg_rewrite, regexp_matches(ev_action::text COLLATE "C", E'[(){}]|(?:\\\\.|[^ \n\t(){}\\\\])+', 'g') matched
        WHERE ev_class = source AND ev_type = '1'
    LOOP
        IF token IN ('}', ')') THEN
            pieces := pieces || translate(token, ')', ']');
            depth := depth - 1;
        ELSIF expected[depth] = 'type' THEN
            pieces := pieces || ('"node":' || to_json(token)::text);
            expected[depth] := 'field';
        ELSIF expected[depth] = 'field' THEN
            CONTINUE WHEN NOT starts_with(token, ':'); -- the bytes of a constant
            pieces := pieces || (',' || to_json(substr(token, 2))::text || ':');
            expected[depth] := 'value';
        ELSE
            pieces := pieces || concat(CASE expected[depth] WHEN 'later' THEN ',' END,
                CASE token WHEN '{' THEN '{' WHEN '(' THEN '[' WHEN '<>' THEN 'null' ELSE to_json(token)::text END);
            expected[depth] := CASE expected[depth] WHEN 'value' THEN 'field' ELSE 'later' END;
            IF token IN ('{', '(') THEN
                depth := depth + 1;
                expected[depth] := CASE token WHEN '{' THEN 'type' ELSE 'first' END;
            END IF;
        END IF;
    END LOOP;
    RETURN array_to_string(pieces, '')::jsonb -> 0;
END $$;


--
-- Name: _query_view(text, rowpost._image[]); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._query_view(statement text, changed rowpost._image[] DEFAULT '{}'::rowpost._image[]) RETURNS SETOF record
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET row_security TO 'off'
    SET jit TO 'off'
    SET random_page_cost TO '1.1'
    SET max_parallel_workers_per_gather TO '0'
    SET work_mem TO '64MB'
    SET standard_conforming_strings TO 'on'
    SET "TimeZone" TO 'UTC'
    SET "DateStyle" TO 'ISO, MDY'
    SET "IntervalStyle" TO 'postgres'
    SET extra_float_digits TO '3'
    SET bytea_output TO 'hex'
    SET lc_monetary TO 'C'
    SET array_nulls TO 'on'
    AS $$
BEGIN
    RETURN QUERY EXECUTE statement USING changed;
END $$;


--
-- Name: _queue_documents(integer, text[], text[], rowpost._image[], "char", bigint); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._queue_documents(capture integer, keys text[], found_keys text[], documents rowpost._image[], op "char", backfill bigint) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET array_nulls TO 'on'
    SET work_mem TO '64MB'
    SET jit TO 'off'
    AS $_$
DECLARE
    c constant _capture := _capture_for_step(capture);
    gone constant text[] := ARRAY(SELECT unnest(keys) EXCEPT SELECT unnest(found_keys));
BEGIN
    -- The view may be put back before a worker's next check of the catalog, and these documents would stay.
    IF _view_was_altered(c) THEN
        PERFORM _refresh_capture(c.id);
    END IF;
    IF gone <> '{}' THEN
        EXECUTE _enqueue_sql(c, 'd', 'SELECT _image_of($2, NULL) || _image_of($3, _key_texts(k, cardinality($3))) FROM unnest($1) k', backfill)
            USING gone, c.known_columns, c.key_names;
    END IF;
    IF documents IS NOT NULL THEN
        EXECUTE _enqueue_sql(c, op, 'SELECT unnest($1)', backfill) USING documents;
    END IF;
    IF EXISTS (SELECT FROM _view_failure WHERE capture_id = c.id) THEN
        DELETE FROM _view_failure WHERE capture_id = c.id AND key_text = ANY (keys);
    END IF;
    UPDATE _backfill SET rows_sent = rows_sent + cardinality(documents) WHERE id = backfill AND capture_id = c.id AND documents IS NOT NULL;
END $_$;


--
-- Name: _queue_figures(integer); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._queue_figures(queue_id integer, OUT pending bigint, OUT retrying bigint, OUT held bigint, OUT failed bigint, OUT oldest_pending_age interval, OUT bytes bigint, OUT views text[], OUT unbuilt bigint, OUT replaying boolean, OUT awaiting_route bigint, OUT leased bigint) RETURNS record
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET jit TO 'off'
    AS $_$
DECLARE
    q _queue := (SELECT s FROM _queue s WHERE id = queue_id AND _may(id, '{monitor,operator,worker,admin}'));
    share numeric;
    unclaimed bigint;
    oldest timestamptz;
    replay_start timestamptz;
BEGIN
    IF q.id IS NULL THEN
        RETURN;
    END IF;
    SELECT CASE WHEN sum(s.bytes) > 512e6 THEN 128e6 / sum(s.bytes) ELSE 1 END INTO share FROM _segments(q, 'pending') s;
    -- One statement, whose snapshot the STABLE _view_counts shares, so that a document which is built meanwhile is counted once.
    EXECUTE format($sql$
        SELECT (SELECT count(*) FROM _pending_%1$s %2$s), parked.pending, parked.retrying, parked.held, parked.failed + of_views.failed,
            parked.awaiting_route, parked.leased, of_views.pending,
            least(parked.oldest, of_views.oldest, (
                SELECT min((SELECT captured_at FROM _pending_%1$s p WHERE p.lane = l.lane ORDER BY id LIMIT 1))
                FROM _lane_%1$s l))
        FROM _view_counts(%1$s) of_views, (
            SELECT count(*) FILTER (WHERE status = 'pending'), count(*) FILTER (WHERE status = 'retrying'),
                count(*) FILTER (WHERE status = 'held'), count(*) FILTER (WHERE status = 'failed'),
                count(*) FILTER (WHERE reason = 'route_down'), count(*) FILTER (WHERE status = 'leased'),
                min(captured_at) FILTER (WHERE status = 'pending' AND NOT replayed)
            FROM _parked_%1$s
        ) parked (pending, retrying, held, failed, awaiting_route, leased, oldest)
        $sql$, q.id, CASE WHEN share < 1 THEN format('TABLESAMPLE SYSTEM (%s)', share * 100) END)
        INTO unclaimed, pending, retrying, held, failed, awaiting_route, leased, unbuilt, oldest;
    views := ARRAY(SELECT _source_name(c) FROM _capture c JOIN _view ON capture_id = c.id WHERE c.queue_id = q.id AND active ORDER BY 1);
    pending := greatest(pending + unbuilt + round(unclaimed / share), (oldest IS NOT NULL)::integer);

    replay_start := (SELECT min(started_at) FROM _replay r WHERE r.queue_id = q.id);
    replaying := replay_start IS NOT NULL;
    -- A replayed event has waited since its replay began.
    oldest_pending_age := clock_timestamp() - least(oldest, CASE WHEN pending > 0 THEN replay_start END);
    bytes := (SELECT sum(pg_total_relation_size(t)) FROM _storage(q.id) t);
END $_$;


--
-- Name: _queue_for(text, text[]); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._queue_for(queue text, levels text[]) RETURNS rowpost._queue
    LANGUAGE plpgsql STABLE SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    q _queue;
BEGIN
    SELECT * INTO q FROM _queue WHERE name = queue;
    IF NOT FOUND THEN
        RAISE undefined_object USING MESSAGE = format('queue %L does not exist', queue),
            HINT = format('Check the name in rowpost.queues, or run SELECT rowpost.create_queue(%L).', queue);
    ELSIF NOT _may(q.id, levels) THEN
        RAISE insufficient_privilege USING
            MESSAGE = format('permission denied for queue %L: role %I lacks %s access', queue, _caller(), levels[1]),
            HINT = format('The owner of schema rowpost can run SELECT rowpost.grant_access(%L, %L, %L).',
                _caller(), levels[1], queue);
    ELSIF (SELECT upgrade_step FROM _installation) IS NOT NULL THEN
        -- An upgrade converts stored events table by table, so none may move meanwhile.
        RAISE object_not_in_prerequisite_state USING MESSAGE = 'the upgrade of schema rowpost is unfinished',
            HINT = 'Wait for it, or run rowpost migrate to finish it.';
    END IF;
    RETURN q;
END $$;


--
-- Name: _queue_id(text); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._queue_id(queue text) RETURNS integer
    LANGUAGE sql STABLE
    RETURN (('{"main": 1, "views": 3, "paused": 2, "replay": 4, "schema": 5, "defaults": 6}'::jsonb ->> queue))::integer;


--
-- Name: _queues_for(text[]); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._queues_for(levels text[]) RETURNS integer[]
    LANGUAGE plpgsql STABLE SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
    RETURN ARRAY(SELECT id FROM _queue WHERE _may(id, levels));
END $$;


--
-- Name: _range_sql(rowpost._capture, text[], text[]); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._range_sql(c rowpost._capture, after text[], last text[]) RETURNS text
    LANGUAGE sql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
    SELECT concat_ws(' AND ', 'true', CASE WHEN after IS NOT NULL THEN _compare_sql(c, '>', after) END,
        CASE WHEN last IS NOT NULL THEN _compare_sql(c, '<=', last) END)
$$;


--
-- Name: _read_money(text, anyelement); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._read_money(image_text text, INOUT value anyelement) RETURNS anyelement
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET lc_monetary TO 'C'
    AS $$
BEGIN
    value := image_text;
END $$;


--
-- Name: _read_paths(regclass, text[]); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._read_paths(source regclass, key text[]) RETURNS TABLE(base_table regclass, query text, columns text[], joins regclass[], doubt text)
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET jit TO 'off'
    AS $$
DECLARE
    traced constant record := _trace_query(_query_tree(source), '[]', '');
    root text;
    root_columns text[];
    next_read jsonb := '{}'; -- for each read that has a path, the next read on it
    id text;
    alias text;
    step record;
    picked text[];
    clauses text;
BEGIN
    SELECT min(col ->> 'read'), array_agg(col ->> 'name' ORDER BY place) INTO root, root_columns
    FROM unnest(key) WITH ORDINALITY k (name, place) JOIN pg_attribute ON attrelid = source AND attname = name,
        jsonb_extract_path(traced.result, attnum::text) col
    HAVING count(*) FILTER (WHERE col -> 'confined' = 'true') = cardinality(key) AND count(DISTINCT col -> 'read') = 1;

    WHILE root IS NOT NULL LOOP
        -- Paths along foreign keys are found first, and short ones before long ones.
        SELECT e.source, e.target INTO step
        FROM jsonb_to_recordset(traced.edges) e (source text, source_column text, target text, target_column text)
        WHERE (e.target = root OR next_read ? e.target) AND e.source <> root AND NOT next_read ? e.source
        ORDER BY _are_related((traced.reads ->> e.source)::oid, source_column, (traced.reads ->> e.target)::oid, target_column) DESC,
            e.target <> root, e.source, e.target;
        EXIT WHEN NOT FOUND;
        next_read := next_read || jsonb_build_object(step.source, step.target);
    END LOOP;

    FOR id, base_table IN SELECT r.key, r.value::oid FROM jsonb_each_text(traced.reads) r ORDER BY 1 LOOP
        SELECT NULL, '{}', '', 'changed', NULL, NULL INTO query, joins, clauses, alias, picked, doubt;
        columns := CASE WHEN id = root THEN root_columns END;
        IF root IS NULL THEN
            doubt := 'the key is not made of the plain columns of one table, or rows depend on those of other keys';
        ELSIF id <> root AND NOT next_read ? id THEN
            doubt := 'the view doesn''t tie it to the key by equal columns';
        END IF;
        WHILE next_read ? id LOOP
            SELECT target_table, array_agg(source_column) AS sources, jsonb_object_agg(target_column, source_column) AS equals,
                string_agg(DISTINCT format('t%s.%I %s %s.%I', cardinality(joins) + 1, target_column, operator, alias, source_column), ' AND ') AS test,
                bool_and(related) AS related, bool_and(_key_kinds(target_table, ARRAY[target_column]) = '{exact}'
                    AND _key_kinds(source_table, ARRAY[source_column]) = '{exact}') AS same_text
            INTO step FROM (
                SELECT *, bool_or(related) OVER () AS any_related
                FROM jsonb_to_recordset(traced.edges) e (source text, source_column text, target text, target_column text, operator text),
                    CAST((traced.reads ->> e.source)::oid AS regclass) source_table, CAST((traced.reads ->> e.target)::oid AS regclass) target_table,
                    _are_related(source_table, source_column, target_table, target_column) related
                WHERE e.source = id AND e.target = next_read ->> id
            ) e WHERE related OR NOT any_related GROUP BY target_table;
            columns := coalesce(columns, step.sources);
            id := next_read ->> id;
            doubt := coalesce(doubt, CASE
                WHEN step.target_table = ANY (joins || base_table) THEN format('the view joins %s to itself', step.target_table)
                WHEN NOT step.related THEN format('no foreign key backs the join to %s', step.target_table) END);
            IF id = root AND step.equals ?& root_columns AND step.related AND step.same_text THEN
                picked := ARRAY(SELECT step.equals ->> name FROM unnest(root_columns) name); -- It has the key itself.
            ELSE
                joins := joins || step.target_table;
                alias := 't' || cardinality(joins);
                clauses := format('%s JOIN %s %s ON %s', clauses, step.target_table, alias, step.test);
            END IF;
        END LOOP;
        IF id = root THEN
            SELECT format('SELECT %s FROM changed%s', string_agg(concat(alias, '.', quote_ident(own), ' AS ' || quote_ident(nullif(name, own))), ', '), clauses)
            INTO query FROM unnest(coalesce(picked, root_columns), key) k (own, name);
        END IF;
        RETURN NEXT;
    END LOOP;
END $$;


--
-- Name: _record_lent_schema(regclass, text[]); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._record_lent_schema(source regclass, lent text[]) RETURNS text[]
    LANGUAGE sql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
    INSERT INTO _lent_schema SELECT nspname FROM pg_class r JOIN pg_namespace n ON n.oid = relnamespace
    WHERE r.oid = source AND 'USAGE' = ANY (lent) ON CONFLICT DO NOTHING;
    SELECT array_remove(lent, 'USAGE')
$$;


--
-- Name: _record_lent_sequences(regclass[]); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._record_lent_sequences(lent regclass[]) RETURNS void
    LANGUAGE sql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
    INSERT INTO _lent_sequence SELECT unnest(lent) ON CONFLICT DO NOTHING
$$;


--
-- Name: _record_shape(rowpost._capture); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._record_shape(c rowpost._capture) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET quote_all_identifiers TO 'off'
    AS $_$
DECLARE
    previous constant jsonb := (SELECT shape FROM _shape WHERE capture_id = c.id ORDER BY id DESC LIMIT 1);
    last_id constant integer := (
        SELECT coalesce(max((col ->> 'id')::integer), 0) FROM _shape, jsonb_array_elements(shape -> 'columns') col WHERE capture_id = c.id);
    same_numbers constant boolean := previous -> 'oid' = c.observed -> 'oid';
    names constant text[] := ARRAY(SELECT col ->> 'name' FROM jsonb_array_elements(previous -> 'columns') col);
    numbers constant smallint[] := ARRAY(SELECT col ->> 'attnum' FROM jsonb_array_elements(previous -> 'columns') col);
    present constant text[] := _column_names(c.source);
    today jsonb;
    first_seq bigint := 0;
BEGIN
    WITH columns AS (
        SELECT a.*, coalesce((old ->> 'id')::integer, last_id + count(*) FILTER (WHERE old IS NULL) OVER (ORDER BY attnum)) AS id
        FROM pg_attribute a LEFT JOIN jsonb_array_elements(previous -> 'columns') WITH ORDINALITY known (old, place)
            ON place = CASE
                WHEN same_numbers THEN array_position(numbers, attnum)
                WHEN attname = ANY (names) THEN array_position(names, attname::text)
                WHEN names[attnum] <> ALL (present) THEN attnum END -- renamed since a restore
        WHERE attrelid = c.source AND attnum > 0 AND NOT attisdropped
    )
    SELECT jsonb_build_object('oid', r.oid, 'schema', n.nspname, 'table', r.relname,
        'key', ARRAY(SELECT id FROM columns WHERE attname = ANY (c.key_names) ORDER BY array_position(c.key_names, attname::text)),
        'columns', ARRAY(
            SELECT jsonb_build_object('id', id, 'attnum', attnum, 'name', attname, 'sql', format_type(atttypid, atttypmod),
                'base_sql', _portable_type(atttypid, atttypmod), 'captured', attname = ANY (c.known_columns),
                'virtual', attgenerated = 'v', 'type', _describe_type(atttypid))
            FROM columns ORDER BY attnum))
    || CASE WHEN _is_view(c) THEN '{"view": true}' ELSE '{}' END::jsonb
    INTO today FROM pg_class r JOIN pg_namespace n ON n.oid = r.relnamespace WHERE r.oid = c.source;

    IF today = previous THEN
        RETURN;
    ELSIF previous IS NOT NULL THEN
        -- The new types apply from about the first event whose transaction is no older than the DDL.
        EXECUTE format($sql$
            SELECT coalesce(min(id), nextval('rowpost._event_id')) FROM (
                SELECT id, capture_id, txid FROM _pending_%1$s UNION ALL SELECT id, capture_id, txid FROM _parked_%1$s WHERE NOT replayed
            ) undelivered WHERE capture_id = $1 AND txid >= $2 AND id > $3
            $sql$, c.queue_id) INTO first_seq USING c.id,
            (SELECT max(_full_xid(version)::text::bigint) FROM _type_versions(c.source) version WHERE same_numbers),
            (SELECT max(s.first_seq) FROM _shape s WHERE capture_id = c.id);
    END IF;
    INSERT INTO _shape (capture_id, first_seq, shape) VALUES (c.id, first_seq, today);
END $_$;


--
-- Name: _refresh(text); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._refresh(queue text) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    q _queue := _queue_for(queue, '{worker,operator,admin}');
BEGIN
    IF NOT current_setting('transaction_read_only')::boolean THEN
        INSERT INTO _since_crash DEFAULT VALUES ON CONFLICT DO NOTHING;
    END IF;
    PERFORM _refresh_capture(id) FROM (
        SELECT id, catalog_hash FROM _capture WHERE queue_id = q.id AND active
        EXCEPT
        SELECT * FROM _catalog_hashes(ARRAY(SELECT id FROM _capture WHERE queue_id = q.id AND active))
    ) changed ORDER BY id;
END $$;


--
-- Name: _refresh_capture(integer); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._refresh_capture(capture_id integer) RETURNS rowpost._capture
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    stored _capture := (SELECT s FROM _capture s WHERE id = capture_id);
    c _capture := _followed(stored);
BEGIN
    IF c IS NOT DISTINCT FROM stored THEN
        RETURN c;
    END IF;
    PERFORM FROM _queue WHERE id = c.queue_id FOR NO KEY UPDATE;
    SELECT * INTO stored FROM _capture WHERE id = capture_id FOR NO KEY UPDATE;
    c := _followed(stored);
    IF c IS NOT DISTINCT FROM stored OR NOT stored.active THEN
        RETURN stored;
    END IF;

    PERFORM _suspect(c.id, reason) FROM _drift(stored, c) reason;
    IF ARRAY(SELECT c.observed -> 'columns' -> name -> fact FROM unnest(c.key_names) name, unnest('{type,coll}'::text[]) fact)
        <> ARRAY(SELECT stored.observed -> 'columns' -> name -> fact FROM unnest(stored.key_names) name, unnest('{type,coll}'::text[]) fact)
    THEN
        PERFORM _restart_backfills(c.id); -- The keys may sort differently now.
    END IF;
    UPDATE _capture
    SET (columns, except_columns, key, known_columns, unlisted_columns, key_names, key_lost, observed, catalog_hash)
        = (c.columns, c.except_columns, c.key, c.known_columns, c.unlisted_columns, c.key_names, c.key_lost, c.observed, c.catalog_hash)
    WHERE id = c.id;
    PERFORM _record_shape(c);
    PERFORM _generate_capture(c);
    RETURN c;
END $$;


--
-- Name: _register_capture(text, regclass, text[], text[], text, text[], boolean, boolean, boolean); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._register_capture(queue text, source regclass, columns text[], except_columns text[], filter text, key text[], always boolean, replace boolean, send_new_columns boolean, OUT new_id integer, OUT fires_always boolean) RETURNS record
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET client_min_messages TO 'warning'
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
#variable_conflict use_variable
DECLARE
    q _queue := _lock_queue(queue, '{admin}');
    old _capture;
    existing _capture; -- old, if this table is captured now
    c _capture;
BEGIN
    PERFORM _check_capture(source, columns, except_columns, key);
    SELECT nspname, relname INTO c.schema_name, c.table_name
    FROM pg_class r JOIN pg_namespace n ON n.oid = r.relnamespace WHERE r.oid = source;
    old := _former_capture(q, source);
    IF old.id IS NOT NULL THEN
        -- It may take the place of a dropped view.
        PERFORM _purge_views(ARRAY[old.id]);
        PERFORM _take_back_rights(base_table, granted) FROM unnest(_remove_links(old.id, '{}'));
        DELETE FROM _view WHERE capture_id = old.id;
    END IF;

    IF old.active AND old.source = source THEN
        existing := old;
    END IF;
    c.id := coalesce(old.id, nextval(pg_get_serial_sequence('_capture', 'id')));
    c.queue_id := q.id;
    c.source := source;
    c.schema_name := coalesce(old.schema_name, c.schema_name);
    c.table_name := coalesce(old.table_name, c.table_name);
    c.active := true;
    c.columns := _sorted(columns);
    c.except_columns := _sorted(nullif(except_columns, '{}'));
    c.send_new_columns := _sends_new_columns(existing, except_columns, send_new_columns, replace);
    c.filter := filter;
    c.always := coalesce(always, existing.always, true);
    c.granted := coalesce(existing.granted, '{}');
    c.key := key;
    c.key_names := _choose_key(source, key);
    c.key_kinds := _key_kinds(source, c.key_names);
    c.key_lost := false;
    IF (_sorted(existing.columns), _sorted(existing.except_columns)) IS NOT DISTINCT FROM (c.columns, c.except_columns) THEN
        -- The same list says nothing about the columns that have come since it was first given.
        c.known_columns := existing.known_columns;
        c.unlisted_columns := existing.unlisted_columns;
    ELSE
        c.known_columns := _column_names(source);
        c.unlisted_columns := CASE WHEN columns IS NOT NULL THEN _without(c.known_columns, c.columns || c.key_names) END;
    END IF;
    c.known_columns := _sent_columns(c, _column_names(source));
    c.observed := _observe(c);

    IF old.id IS NULL THEN
        INSERT INTO _capture OVERRIDING SYSTEM VALUE VALUES (c.*);
    ELSE
        IF NOT old.active OR old.source <> source OR NOT _capture_is_whole(old.id) THEN
            PERFORM _suspect(c.id, 'capture was off for a time');
        ELSIF (old.known_columns, old.filter, old.key_names) IS DISTINCT FROM (c.known_columns, c.filter, c.key_names) THEN
            PERFORM _suspect(c.id, 'the captured columns, the filter or the key were replaced');
        END IF;
        IF (old.key_names, old.key_kinds) <> (c.key_names, c.key_kinds) THEN
            EXECUTE format('LOCK TABLE _lane_%s IN EXCLUSIVE MODE', q.id);
        END IF;
        -- This locks the table until the new triggers are committed.
        EXECUTE format('DROP FUNCTION IF EXISTS _capture_%s CASCADE', c.id);
        UPDATE _capture
        SET (source, active, columns, except_columns, send_new_columns, known_columns, unlisted_columns, filter, always, key, key_names,
                key_kinds, key_lost, granted, observed)
            = (c.source, c.active, c.columns, c.except_columns, c.send_new_columns, c.known_columns, c.unlisted_columns, c.filter, c.always,
                c.key, c.key_names, c.key_kinds, c.key_lost, c.granted, c.observed)
        WHERE id = c.id;
        IF (old.key_names, old.key_kinds) <> (c.key_names, c.key_kinds) THEN
            PERFORM _rekey(q, c);
        END IF;
    END IF;
    PERFORM _generate_capture(c);
    EXECUTE format('GRANT EXECUTE ON FUNCTION _capture_%s TO %I', c.id, _caller());
    new_id := c.id;
    fires_always := c.always;
END $$;


--
-- Name: _register_producer(text, uuid); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._register_producer(queue text, producer uuid) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
    INSERT INTO _producer SELECT producer, id FROM _queue_for(queue, '{worker}');
    INSERT INTO _active_producer (id) VALUES (producer);
    PERFORM FROM _active_producer WHERE id = producer FOR UPDATE;
    -- Nobody could fence a producer whose row a crash has undone, so this commit waits for the disk.
    SET LOCAL synchronous_commit TO DEFAULT;
    PERFORM set_config('synchronous_commit', 'local', true) WHERE current_setting('synchronous_commit') = 'off';
END $$;


--
-- Name: _register_schema(text, text, text[]); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._register_schema(queue text, schema text, except_tables text[]) RETURNS TABLE(source regclass, captured boolean, reason text, key text[])
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $_$
#variable_conflict use_variable
DECLARE
    q _queue := _lock_queue(queue, '{admin}');
    namespace constant pg_namespace := (SELECT n FROM pg_namespace n WHERE schema IN (nspname, quote_ident(nspname)) ORDER BY nspname = schema DESC LIMIT 1);
    excepted text[] := '{}';
    given text;
BEGIN
    IF namespace.oid IS NULL OR namespace.nspname ~ '^(pg_.*|information_schema|rowpost)$' THEN
        RAISE invalid_schema_name USING MESSAGE = format('the application has no schema %s', quote_nullable(schema)),
            HINT = 'Name one as in ''public''.';
    END IF;
    FOREACH given IN ARRAY coalesce(except_tables, '{}') LOOP
        SELECT excepted || relname::text INTO excepted FROM pg_class
        WHERE relnamespace = namespace.oid AND relkind IN ('r', 'p', 'f')
            AND given IN (relname, quote_ident(relname), namespace.nspname || '.' || relname, format('%I.%I', namespace.nspname, relname));
        IF NOT FOUND THEN
            RAISE undefined_table USING MESSAGE = format('schema %I has no table %s', namespace.nspname, quote_nullable(given)),
                HINT = 'Correct except_tables.';
        END IF;
    END LOOP;
    INSERT INTO _captured_schema VALUES (q.id, namespace.nspname, _sorted(excepted))
    ON CONFLICT ON CONSTRAINT _captured_schema_pkey DO UPDATE SET except_tables = excluded.except_tables;

    RETURN QUERY
    SELECT c.source, true, 'it was captured already', NULL::text[] FROM _capture c JOIN pg_class r ON r.oid = c.source
    WHERE c.queue_id = q.id AND c.active AND r.relnamespace = namespace.oid AND r.relkind IN ('r', 'p') ORDER BY r.relname;
    RETURN QUERY
    SELECT oid::regclass, false, 'it is a foreign table', NULL::text[] FROM pg_class WHERE relnamespace = namespace.oid AND relkind = 'f';
    RETURN QUERY
    SELECT u.source, false, CASE WHEN u.excepted THEN 'it is in except_tables' END, _key_argument(u.source)
    FROM _uncaptured(q.id, namespace.oid, excepted) u;
END $_$;


--
-- Name: _register_view(text, regclass, text[], regclass[], text[], name[], boolean, text, boolean); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._register_view(queue text, source regclass, key text[], tables regclass[], queries text[], path name[], replace boolean, time_zone text, always boolean, OUT capture integer, OUT needs_triggers boolean, OUT removed rowpost._link[]) RETURNS record
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET client_min_messages TO 'warning'
    SET quote_all_identifiers TO 'off'
    SET jit TO 'off'
    AS $$
DECLARE
    q constant _queue := _lock_queue(queue, '{admin}');
    links _link[];
    old _capture;
    c _capture;
    old_view _view;
    v _view;
    same_links boolean;
BEGIN
    PERFORM _check_view(source, key);
    IF NOT has_table_privilege(_caller(), source, 'SELECT') THEN
        RAISE insufficient_privilege USING MESSAGE = format('permission denied: role %I may not read view %s', _caller(), source);
    END IF;
    v.definition := _view_definition(source);
    PERFORM _check_view_owners(source);
    links := _plan_links(queue, source, key, tables, queries, replace);
    PERFORM _check_may_capture(base_table, 'capture_view') FROM unnest(links);
    old := _former_capture(q, source);
    IF old.active AND old.source <> source THEN
        -- Nothing watched the tables while the view was dropped, and that is when their columns can change type.
        c := old;
        c.source := source;
        c.observed := _observe(c);
        PERFORM _suspect(old.id, reason) FROM _drift(old, c) reason;
    ELSIF old.active THEN
        old := _refresh_capture(old.id);
    END IF;
    SELECT * INTO old_view FROM _view WHERE capture_id = old.id AND old.active;
    -- What is left out stays as it is, so that a repeated call from another session changes nothing.
    always := coalesce(always, CASE WHEN old_view.capture_id IS NOT NULL THEN old.always END, true);
    v.time_zone := coalesce(_time_zone_name(time_zone), old_view.time_zone, current_setting('TimeZone'));
    v.settings := CASE WHEN old_view.capture_id IS NULL OR time_zone IS NOT NULL AND replace OR NOT _are_valid_settings(old_view.settings)
        THEN _session_settings() ELSE old_view.settings END;
    same_links := ARRAY(SELECT (base_table, query, derived, columns) FROM _link WHERE capture_id = old.id ORDER BY 1)
        = ARRAY(SELECT (base_table, query, derived, columns) FROM unnest(links) ORDER BY 1);
    IF old.active AND replace IS NOT TRUE AND (old.key_names <> key OR old.always <> always OR old_view.time_zone <> v.time_zone
        OR ARRAY(SELECT (base_table, query) FROM _link WHERE capture_id = old.id AND NOT derived ORDER BY 1)
            <> ARRAY(SELECT (base_table, query) FROM unnest(links) WHERE NOT derived ORDER BY 1)) THEN
        RAISE duplicate_object USING MESSAGE = format('queue %L already captures %s, with another key, other links or other options', queue, source),
            HINT = 'rowpost.captures and rowpost.links show them. To change them, add replace => true.';
    END IF;

    IF old.id IS NULL THEN
        INSERT INTO _capture (queue_id, source, schema_name, table_name, active, always, known_columns, key_names, key_kinds)
        SELECT q.id, _register_view.source, nspname, relname, true, _register_view.always, '{}', '{}', '{}'
        FROM pg_class r JOIN pg_namespace n ON n.oid = relnamespace WHERE r.oid = _register_view.source RETURNING id INTO capture;
    ELSE
        capture := old.id;
        PERFORM pg_advisory_xact_lock(_view_lock(capture, 'steps'));
        IF NOT old.active OR NOT _capture_is_whole(capture) THEN
            PERFORM _suspect(capture, 'capture was off for a time');
        ELSIF old_view.definition IS DISTINCT FROM v.definition OR NOT same_links OR old.key_names <> key THEN
            PERFORM _suspect(capture, 'the view, its key or its links were replaced');
        ELSIF (old_view.time_zone, old_view.settings) <> (v.time_zone, v.settings) THEN
            PERFORM _suspect(capture, 'the time zone or another setting of the view was replaced');
        END IF;
    END IF;
    needs_triggers := old.id IS NULL OR old.always <> always OR NOT _capture_is_whole(capture)
        OR ARRAY(SELECT (base_table, columns) FROM _link WHERE capture_id = capture ORDER BY 1)
            <> ARRAY(SELECT (base_table, columns) FROM unnest(links) ORDER BY 1)
        OR EXISTS (SELECT FROM unnest(links) l, _members(l.base_table) m WHERE NOT _sees_truncate(old, m));
    IF needs_triggers THEN
        EXECUTE format('DROP FUNCTION IF EXISTS _capture_%s CASCADE', capture);
        PERFORM _rename_changes(id, old.observed -> 'view' -> 'numbers' -> id::text) FROM _link WHERE capture_id = capture;
    END IF;

    UPDATE _capture s SET (source, active, columns, except_columns, filter, key, always, known_columns, key_names, key_kinds, key_lost, granted)
        = (_register_view.source, true, NULL, NULL, NULL, _register_view.key, _register_view.always, _column_names(_register_view.source),
            _register_view.key, _key_kinds(_register_view.source, _register_view.key), false, '{}')
    WHERE s.id = capture RETURNING * INTO c;
    IF (old.key_names, old.key_kinds) <> (c.key_names, c.key_kinds) THEN
        DELETE FROM _stale WHERE capture_id = capture;
        DELETE FROM _view_failure WHERE capture_id = capture AND link_id IS NULL;
        EXECUTE format('LOCK TABLE _lane_%s IN EXCLUSIVE MODE', q.id);
        PERFORM _rekey(q, c);
    END IF;
    INSERT INTO _view (capture_id, definition, time_zone, settings, search_path) VALUES (capture, v.definition, v.time_zone, v.settings, (
        SELECT concat_ws(', ', 'pg_catalog', string_agg(quote_ident(name), ', '), 'pg_temp') FROM unnest(path) name WHERE name !~ '^pg_'))
    ON CONFLICT (capture_id) DO UPDATE SET (definition, time_zone, settings, search_path, last_error)
        = (excluded.definition, excluded.time_zone, excluded.settings, excluded.search_path, NULL);
    EXECUTE format('CREATE SEQUENCE IF NOT EXISTS rowpost._view_pointer_%s', capture);
    -- A dump reads the sequence after its snapshot, so the first part must be open before it has a row.
    INSERT INTO _open_view_part VALUES (capture, _current_view_part(_view_pointer(capture)), coalesce(pg_sequence_last_value('_event_id'), 0))
    ON CONFLICT DO NOTHING;
    INSERT INTO _link (capture_id, base_table, query, derived, columns, joins)
    SELECT capture, base_table, query, derived, columns, joins FROM unnest(links)
    ON CONFLICT (capture_id, base_table) DO UPDATE
    SET (query, derived, columns, joins, last_error) = (excluded.query, excluded.derived, excluded.columns, excluded.joins, NULL);
    removed := _remove_links(capture, ARRAY(SELECT base_table FROM unnest(links)));

    c.observed := NULL;
    c.observed := _observe(c);
    PERFORM _generate_view_capture(c);
    EXECUTE format('GRANT EXECUTE ON FUNCTION _capture_%s TO %I', capture, _caller());
END $$;


--
-- Name: _rekey(rowpost._queue, rowpost._capture); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._rekey(q rowpost._queue, c rowpost._capture) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $_$
BEGIN
    -- Under the new key, other events may have to wait for each other. So all are released, in their order, and workers hold them again.
    EXECUTE format($sql$
        WITH moved AS (DELETE FROM _pending_%1$s WHERE capture_id = $1 RETURNING *)
        INSERT INTO _parked_%1$s (%2$s, status, reason) SELECT %2$s, 'held', 'behind_key' FROM moved
        $sql$, q.id, _event_columns()) USING c.id;
    EXECUTE format($sql$
        UPDATE _parked_%s SET status = 'pending', reason = 'released', next_attempt_at = now(), attempts = 0,
            last_error = NULL, cause = NULL, advice = NULL, fix = NULL, key = CASE WHEN image ?& $2 THEN image & $2 ELSE key END,
            key_hash = CASE WHEN image ?& $2 THEN %s ELSE key_hash END, lane = CASE WHEN image ?& $2 THEN abs(%2$s %% $3) ELSE lane END
        WHERE capture_id = $1
        $sql$, q.id, _hash_sql(c, 'image')) USING c.id, c.key_names, q.lanes;
    PERFORM _restart_backfills(c.id);
END $_$;


--
-- Name: _release(integer, bigint[], integer); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._release(queue_id integer, hashes bigint[], at_least integer) RETURNS bigint
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    AS $_$
DECLARE
    released bigint;
BEGIN
    -- With "key_hash = hash", the planner may scan the primary key for the order by id.
    EXECUTE format($sql$
        UPDATE _parked_%1$s SET status = 'pending', reason = 'released', next_attempt_at = statement_timestamp() WHERE id = ANY (ARRAY(
            SELECT id FROM (SELECT hash, count(*) FROM unnest($1) hash GROUP BY hash) keys (hash, listed), LATERAL (
                SELECT id, reason, bool_and(reason IN ('behind_key', 'replay', 'released')) OVER (ORDER BY id) AS is_free FROM (
                    SELECT id, reason FROM _parked_%1$s WHERE key_hash BETWEEN hash AND hash AND reason <> 'covered'
                    ORDER BY key_hash, id LIMIT least(10000, greatest($2, 2 * listed))
                ) oldest
            ) parked WHERE is_free AND reason <> 'released' AND hash NOT IN (%2$s)))
        $sql$, queue_id, _leased_keys_sql(queue_id)) USING hashes, at_least;
    GET DIAGNOSTICS released = ROW_COUNT;
    RETURN released;
END $_$;


--
-- Name: _remember_key(bigint, oid, tid); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._remember_key(hash bigint, relation oid, version tid) RETURNS text
    LANGUAGE plpgsql
    AS $$
DECLARE
    setting constant text := 'rowpost.new_keys_' || (hash & 63)::text;
    entries constant text := coalesce(current_setting(setting, true), '');
BEGIN
    RETURN CASE WHEN octet_length(entries) <= 32000
        THEN set_config(setting, format(';%s=%s%s', hash # pg_relation_filenode(relation)::bigint, version, entries), true) END;
END $$;


--
-- Name: _remembered(rowpost._capture, regclass, rowpost._image); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._remembered(c rowpost._capture, relation regclass, image rowpost._image) RETURNS tid[]
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    hash constant bigint := _hash(c, image);
    entries constant text := coalesce(current_setting('rowpost.new_keys_' || (hash & 63), true), '');
BEGIN
    RETURN CASE WHEN octet_length(entries) <= 32000 THEN ARRAY(
        SELECT split_part(rest, ';', 1)::tid
        FROM string_to_table(entries, format(';%s=', hash # pg_relation_filenode(relation)::bigint)) rest WHERE rest LIKE '(%'
        -- Unequal keys share a hash only if a column isn't 'exact'. Otherwise the newest entry is enough.
        LIMIT CASE WHEN 'exact' = ALL (c.key_kinds) THEN 1 END) END;
END $$;


--
-- Name: _remove_links(integer, regclass[]); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._remove_links(capture integer, kept regclass[]) RETURNS rowpost._link[]
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    l _link;
    removed _link[] := '{}';
BEGIN
    FOR l IN DELETE FROM _link WHERE capture_id = capture AND base_table <> ALL (kept) RETURNING * LOOP
        DELETE FROM _change WHERE link_id = l.id;
        l.granted := _pass_on_rights(l.base_table, l.granted);
        removed := removed || l;
    END LOOP;
    RETURN removed;
END $$;


--
-- Name: _remove_producers(text, uuid[]); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._remove_producers(queue text, producers uuid[]) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    q _queue := _queue_for(queue, '{worker}');
BEGIN
    DELETE FROM _producer
    WHERE id = ANY (ARRAY(SELECT id FROM _producer WHERE id = ANY (producers) AND queue_id = q.id FOR UPDATE SKIP LOCKED));
END $$;


--
-- Name: _rename_changes(integer, jsonb); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._rename_changes(link integer, numbers jsonb) RETURNS void
    LANGUAGE sql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
    UPDATE _change SET
        image = image || _image_of(new_names, ARRAY(SELECT image -> name FROM unnest(old_names) name)),
        was = was || _image_of(new_names, ARRAY(SELECT was -> name FROM unnest(old_names) name))
    FROM (
        SELECT array_agg(key), array_agg(attname::text) FROM _link l, jsonb_each_text(numbers), pg_attribute
        WHERE l.id = link AND attrelid = base_table AND attnum = value::integer AND attname <> key
    ) renamed (old_names, new_names) WHERE link_id = link AND old_names IS NOT NULL
$$;


--
-- Name: _repair_delete(integer, jsonb, boolean, integer); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._repair_delete(capture integer, keys jsonb, by_text boolean, lock_millis integer) RETURNS bigint
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET row_security TO 'off'
    SET jit TO 'off'
    SET "TimeZone" TO 'UTC'
    SET "DateStyle" TO 'ISO, MDY'
    SET "IntervalStyle" TO 'postgres'
    SET extra_float_digits TO '3'
    SET bytea_output TO 'hex'
    SET lc_monetary TO 'C'
    SET array_nulls TO 'on'
    SET lock_timeout TO '100ms'
    AS $_$
DECLARE
    c _capture;
    queued bigint;
BEGIN
    PERFORM set_config('lock_timeout', least(greatest(lock_millis, 1), 2000)::text, true);
    c := _capture_to_repair(capture, 'SHARE');
    EXECUTE _enqueue_sql(c, 'd', format(
        'SELECT _image_of($2, NULL) || _image_of($3, k.texts) FROM %s WHERE NOT EXISTS (SELECT FROM %s WHERE %s)',
        _keys_sql(c, by_text), _table_sql(c.source), _has_key_sql(c, by_text))) USING keys, c.known_columns, c.key_names;
    GET DIAGNOSTICS queued = ROW_COUNT;
    RETURN queued;
END $_$;


--
-- Name: _repair_send(integer, jsonb); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._repair_send(capture integer, keys jsonb) RETURNS bigint
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET row_security TO 'off'
    SET jit TO 'off'
    SET "TimeZone" TO 'UTC'
    SET "DateStyle" TO 'ISO, MDY'
    SET "IntervalStyle" TO 'postgres'
    SET extra_float_digits TO '3'
    SET bytea_output TO 'hex'
    SET lc_monetary TO 'C'
    SET array_nulls TO 'on'
    AS $$
DECLARE
    c constant _capture := _capture_to_repair(capture, 'ACCESS SHARE');
    queued bigint;
BEGIN
    EXECUTE _enqueue_sql(c, 'r', format('SELECT %s FROM %s JOIN %s ON %s FOR SHARE OF new SKIP LOCKED',
        _image_sql(c), _keys_sql(c, false), _table_sql(c.source), _has_key_sql(c, false))) USING keys;
    GET DIAGNOSTICS queued = ROW_COUNT;
    RETURN queued;
END $$;


--
-- Name: _repair_view(integer, jsonb); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._repair_view(capture integer, keys jsonb) RETURNS bigint
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
    PERFORM _add_stale(_capture_to_verify(capture), _verify_view_keys(keys), 'r', false, NULL, clock_timestamp());
    RETURN jsonb_array_length(keys);
END $$;


--
-- Name: _replay_progress(text); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._replay_progress(queue text, OUT pending bigint, OUT parked bigint) RETURNS record
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET jit TO 'off'
    AS $_$
BEGIN
    EXECUTE format($sql$
        SELECT count(*) FILTER (WHERE NOT is_stopped), count(*) FILTER (WHERE is_stopped) FROM (
            SELECT replayed, status <> 'pending' AND bool_or(status IN ('retrying', 'failed') AND reason <> 'sink_busy')
                OVER (PARTITION BY key_hash ORDER BY id)
            FROM _parked_%s
        ) events (replayed, is_stopped) WHERE replayed
    $sql$, (_queue_for(queue, '{operator,admin}')).id) INTO pending, parked;
END $_$;


--
-- Name: _replay_sql(rowpost._queue, timestamp with time zone, timestamp with time zone, bigint[]); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._replay_sql(q rowpost._queue, since timestamp with time zone, until timestamp with time zone, ids bigint[]) RETURNS text
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $_$
DECLARE
    kept_since timestamptz;
    found_ids bigint;
BEGIN
    IF since IS NULL AND ids IS NULL THEN
        RAISE invalid_parameter_value USING MESSAGE = 'a replay needs since or ids',
            HINT = format('For example: SELECT rowpost.replay(%L, since => now() - interval ''2 hours'').', q.name);
    ELSIF until <= since THEN
        RAISE invalid_parameter_value USING MESSAGE = 'until must be later than since';
    END IF;
    IF since < now() - q.keep_processed THEN
        EXECUTE format('SELECT least(min(processed_at), $1) FROM _history_%s', q.id) INTO kept_since USING now() - q.keep_processed;
        IF since < kept_since THEN
            RAISE WARNING 'queue % has history only since %, so earlier events can''t be replayed', quote_literal(q.name),
                date_trunc('second', kept_since)
                USING HINT = 'rowpost.backfill sends the rows as they are now, and rowpost.alter_queue keeps history for longer.';
        END IF;
    END IF;
    IF ids IS NOT NULL THEN
        EXECUTE format('SELECT count(DISTINCT id) FROM _history_%s WHERE id = ANY ($1) AND outcome IN (''p'', ''k'')', q.id)
            INTO found_ids USING ids;
        IF found_ids < (SELECT count(DISTINCT id) FROM unnest(ids) id) THEN
            RAISE WARNING 'only % of these ids are processed or skipped events in the history of queue %', found_ids, quote_literal(q.name)
                USING HINT = 'rowpost.events has each one''s status. A failed event is sent again by rowpost.requeue.';
        END IF;
    END IF;
    -- An event that an earlier replay has yet to send is left out.
    RETURN format($sql$
        FROM _history_%1$s h
        WHERE outcome IN ('p', 'k') AND ($1 IS NULL OR processed_at >= $1) AND ($2 IS NULL OR processed_at < $2)
            AND ($3 IS NULL OR op = 'm' AND image -> 'type' = $3 OR capture_id IN (
                SELECT c.id FROM _capture c LEFT JOIN pg_class r ON r.oid = c.source LEFT JOIN pg_namespace n ON n.oid = r.relnamespace
                WHERE $3 IN (n.nspname || '.' || r.relname, r.relname, c.schema_name || '.' || c.table_name)))
            AND ($4 IS NULL OR id = ANY ($4))
            AND NOT EXISTS (SELECT FROM _parked_%1$s p WHERE p.id = h.id)
    $sql$, q.id);
END $_$;


--
-- Name: _replay_step(text, integer); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._replay_step(queue text, chunk integer) RETURNS boolean
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    AS $_$
DECLARE
    q _queue := _queue_for(queue, '{worker}');
    lanes constant smallint[] := ARRAY(SELECT generate_series(0, q.lanes - 1));
    changed bigint;
BEGIN
    IF q.paused OR NOT EXISTS (SELECT FROM _replay WHERE queue_id = q.id) THEN
        RETURN false;
    ELSIF NOT pg_try_advisory_xact_lock('_replay_step'::regproc::oid::bigint << 31 | q.id) THEN
        RETURN false;
    END IF;
    EXECUTE format($sql$
        SELECT count(*) FILTER (WHERE replayed) FROM (
            SELECT replayed FROM _parked_%s WHERE lane = ANY ($2) AND next_attempt_at <= now() ORDER BY lane, next_attempt_at LIMIT 4 * $1) due
        $sql$, q.id) INTO changed USING chunk, lanes;
    IF changed >= chunk THEN
        RETURN false;
    END IF;
    EXECUTE format($sql$
        UPDATE _parked_%1$s SET reason = 'released', next_attempt_at = statement_timestamp() WHERE id = ANY (ARRAY(
            SELECT id FROM _parked_%1$s WHERE reason = 'replay' AND lane + 0 = ANY ($1) AND key_hash NOT IN (%2$s) ORDER BY id LIMIT $2))
        $sql$, q.id, _leased_keys_sql(q.id)) USING _try_lock_lanes(q.id, lanes), chunk;
    GET DIAGNOSTICS changed = ROW_COUNT;
    IF changed = 0 THEN
        -- One statement, so that a replay which commits meanwhile is seen with its events or not at all.
        EXECUTE format($sql$
            DELETE FROM _replay WHERE queue_id = %1$s AND NOT EXISTS (SELECT FROM _parked_%1$s WHERE replayed AND status = 'pending')
            $sql$, q.id);
        GET DIAGNOSTICS changed = ROW_COUNT;
    END IF;
    RETURN changed > 0;
END $_$;


--
-- Name: _requeue(integer, bigint[]); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._requeue(queue_id integer, ids bigint[]) RETURNS bigint
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $_$
DECLARE
    lanes smallint[] := _lock_lanes_of(queue_id, ids);
    hashes bigint[];
    unbuilt constant bigint := _end_view_failures(queue_id, ids, true);
BEGIN
    EXECUTE format($sql$
        WITH requeued AS (
            UPDATE _parked_%s SET status = 'pending', reason = 'released', next_attempt_at = statement_timestamp(), attempts = 0,
                last_error = NULL, cause = NULL, advice = NULL, fix = NULL
            WHERE status IN ('failed', 'retrying') AND lane = ANY ($2) AND ($1 IS NULL OR id = ANY ($1)) RETURNING key_hash
        )
        SELECT ARRAY(TABLE requeued)
        $sql$, queue_id) INTO hashes USING ids, lanes;
    RETURN unbuilt + cardinality(hashes) + _release(queue_id, hashes, 10000);
END $_$;


--
-- Name: _require_read_committed(text, text); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._require_read_committed(subject text, purpose text) RETURNS void
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
    IF current_setting('transaction_isolation') <> 'read committed' THEN
        RAISE invalid_transaction_state USING MESSAGE = format('%s needs READ COMMITTED, %s', subject, purpose);
    END IF;
END $$;


--
-- Name: _reset_crashes(integer, smallint[]); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._reset_crashes(queue_id integer, lanes smallint[]) RETURNS SETOF smallint
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $_$
BEGIN
    EXECUTE format($sql$
        UPDATE _lane_%1$s SET crashes = 0 WHERE lane IN (
            SELECT lane FROM _lane_%1$s WHERE lane = ANY ($1) AND crashes > 0 AND NOT _was_abandoned(xmax) FOR UPDATE SKIP LOCKED)
        $sql$, queue_id) USING lanes;
    RETURN QUERY EXECUTE format('SELECT lane FROM _lane_%s WHERE lane = ANY ($1) AND (crashes > 0 OR _was_abandoned(xmax))', queue_id)
        USING lanes;
END $_$;


--
-- Name: _restart_backfills(integer); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._restart_backfills(of_capture integer) RETURNS void
    LANGUAGE sql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
    WITH restarted AS (
        UPDATE _backfill SET position = NULL, walked = false, rows_sent = 0, rows_read = 0
        WHERE capture_id = of_capture AND state = 'running' RETURNING id
    )
    DELETE FROM _backfill_skip WHERE backfill_id IN (TABLE restarted)
$$;


--
-- Name: _restore_probes(integer); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._restore_probes(queue_id integer) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    AS $_$
BEGIN
    -- It goes from each route's first entry in the index to the next route's. That entry is the probe, if there is one.
    EXECUTE format($sql$
        WITH RECURSIVE first AS (
            (%2$s ORDER BY route, next_attempt_at LIMIT 1)
            UNION ALL
            SELECT next.* FROM first, LATERAL (%2$s AND route > first.route ORDER BY route, next_attempt_at LIMIT 1) next
        )
        SELECT count(_schedule_probe(%1$s, route, '0')) FROM first WHERE next_attempt_at IS NULL
        $sql$, queue_id, format('SELECT route, next_attempt_at FROM _parked_%s WHERE _waits_for_route(reason, route)', queue_id));
END $_$;


--
-- Name: _retire_producer(text, uuid); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._retire_producer(queue text, producer uuid) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    q _queue := _queue_for(queue, '{worker}');
BEGIN
    DELETE FROM _active_producer a USING _producer p WHERE a.id = producer AND p.id = a.id AND p.queue_id = q.id;
END $$;


--
-- Name: _retired_producers(text); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._retired_producers(queue text) RETURNS SETOF uuid
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    q _queue := _queue_for(queue, '{worker}');
BEGIN
    RETURN QUERY
    SELECT p.id FROM _producer p
    WHERE p.queue_id = q.id AND NOT EXISTS (
        SELECT FROM _active_producer a
        WHERE a.id = p.id AND a.xmax <> '0' AND NOT _was_abandoned(a.xmax) AND a.registered_at > now() - interval '2 hours');
END $$;


--
-- Name: _rotate_segments(rowpost._queue); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._rotate_segments(q rowpost._queue) RETURNS boolean
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    pointer constant regclass := '_pointer_' || q.id;
    number constant bigint := pg_sequence_last_value(pointer);
    seal constant _seal := (SELECT s FROM _seal s WHERE queue_id = q.id);
    present record;
    locked oid[];
    read oid[];
    is_due boolean;
    next_slot integer;
BEGIN
    SELECT * INTO present FROM _segments(q, 'pending') WHERE is_current;
    -- A restore can leave the pointer at something that isn't open.
    IF present.is_sealed THEN
        UPDATE _seal SET sealed_slots = array_remove(sealed_slots, present.slot) WHERE queue_id = q.id;
        RETURN true;
    ELSIF NOT _is_open(seal, number) THEN
        PERFORM _open_part(q, number, 0);
        RETURN true;
    ELSIF present.slot IS NOT NULL AND present.bytes = 0 THEN
        RETURN false;
    END IF;

    SELECT coalesce(array_agg(b.relation), '{}'), coalesce(array_agg(b.relation) FILTER (WHERE b.mode = 'AccessShareLock'), '{}') INTO locked, read
    FROM _blockers(ARRAY(SELECT relation FROM _segments(q, 'pending')), 86400000) b; -- Workers lock every segment, so ignore them.
    -- A small segment is replaced too, after an hour. The parent table can shrink, by purge.
    is_due := CASE WHEN present.slot IS NULL THEN abs(present.bytes - coalesce(seal.bytes_before_part, 0)) >= 2000000
        ELSE present.bytes >= 2000000 OR present.turned_at <= now() - interval '1 hour'
            OR present.bytes > 200000 AND present.relation = ANY (read) END;
    IF NOT is_due AND present.slot IS NOT NULL THEN
        RETURN false;
    END IF;

    next_slot := (SELECT min(slot) FROM _segments(q, 'pending') WHERE bytes = 0 AND NOT is_sealed AND relation <> ALL (locked));
    IF next_slot IS NOT NULL THEN
        PERFORM setval(pointer, next_slot);
        UPDATE _segment SET turned_at = clock_timestamp() WHERE queue_id = q.id AND kind = 'pending' AND slot IN (next_slot, present.slot);
        RETURN true;
    END IF;

    -- No segment is empty and unlocked. A new part is no use if two segments can take turns once they have drained, if the old
    -- parts haven't drained, or if only a long write has locked the current table and would go on in the part.
    IF NOT is_due OR cardinality(seal.open_parts) >= 4 OR present.relation = ANY (locked) AND present.relation <> ALL (read)
        OR 2 <= (SELECT count(slot) FROM _segments(q, 'pending') WHERE NOT is_sealed AND relation <> ALL (locked)) THEN
        RETURN false;
    END IF;
    IF seal.last_part = ANY (seal.open_parts) THEN
        PERFORM setval(pointer, seal.last_part);
        UPDATE _segment SET turned_at = clock_timestamp() WHERE queue_id = q.id AND kind = 'pending' AND slot = present.slot;
    END IF;
    PERFORM _open_part(q, coalesce(seal.last_part + 1, _first_part()), bytes) FROM _segments(q, 'pending') WHERE slot IS NULL;
    RETURN true;
END $$;


--
-- Name: _run_link(integer, integer, text, rowpost._image[], timestamp with time zone, boolean); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._run_link(capture integer, link integer, statement text, changed rowpost._image[], since timestamp with time zone, alone boolean) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET work_mem TO '64MB'
    SET jit TO 'off'
    AS $$
DECLARE
    half constant integer := cardinality(changed) / 2;
    context text;
BEGIN
    PERFORM _mark_stale(capture, keys, total > 1000, NULL, since) FROM (
        SELECT array_agg(key_text), sum(count(*)) OVER () FROM (
            SELECT key_text, row_number() OVER () / 4096 AS chunk
            FROM _query_view(statement, changed) AS t (key_text text)
        ) numbered GROUP BY chunk ORDER BY chunk
    ) chunks (keys, total);
EXCEPTION WHEN OTHERS OR query_canceled THEN
    GET STACKED DIAGNOSTICS context = PG_EXCEPTION_CONTEXT;
    IF NOT (_may_be_row_error(SQLSTATE) OR SQLSTATE = '57014' AND alone) THEN
        RAISE;
    END IF;
    PERFORM FROM _query_view(statement) AS t (key_text text); -- If this fails too, no row is at fault.
    IF half = 0 OR SQLSTATE = '57014' THEN
        PERFORM _fail_view_item(capture, NULL, NULL, link, changed[n], _safe_message(SQLSTATE, SQLERRM, context)) FROM generate_subscripts(changed, 1) n;
    ELSE
        PERFORM _run_link(capture, link, statement, changed[:half], since, false);
        PERFORM _run_link(capture, link, statement, changed[half + 1:], since, false);
    END IF;
END $$;


--
-- Name: _run_view(jsonb, text, rowpost._image[], anyelement); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._run_view(settings jsonb, statement text, changed rowpost._image[], row_type anyelement) RETURNS SETOF anyelement
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    former constant jsonb := _change_settings(settings);
BEGIN
    RETURN QUERY EXECUTE statement USING changed;
    PERFORM rowpost._change_settings(former);
END $$;


--
-- Name: _safe_message(text, text, text); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._safe_message(state text, message text, context text) RETURNS text
    LANGUAGE sql IMMUTABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
    SELECT CASE WHEN left(state, 2) IN ('21', '22', '23', '54', '57') AND strpos(split_part(context, E'\n', 1), 'RAISE') = 0
        THEN regexp_replace(message, '(?<=: ).*|".*"', '...', 'g') ELSE 'it raised error ' || state END
$$;


--
-- Name: _same_columns(rowpost._capture, text[], text[], boolean); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._same_columns(c rowpost._capture, names text[], present text[], restored boolean) RETURNS text[]
    LANGUAGE plpgsql STABLE STRICT
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    seen constant jsonb := c.observed -> 'columns';
BEGIN
    -- A restore numbers the columns by position. That fails if it has fewer than were seen, or has put inherited ones first.
    IF restored AND (_column_name(c.source, (SELECT count(*) FROM jsonb_object_keys(seen))::integer) IS NULL
        OR EXISTS (SELECT FROM pg_inherits JOIN pg_class r ON r.oid = inhrelid WHERE inhrelid = c.source AND NOT relispartition)) THEN
        names := _names_now(c, names, present, restored);
    ELSE
        names := ARRAY(
            SELECT _column_name(c.source, (seen -> name ->> CASE WHEN restored THEN 'place' ELSE 'attnum' END)::integer) FROM unnest(names) name);
    END IF;
    RETURN ARRAY(SELECT name FROM unnest(names) name WHERE name = ANY (present));
END $$;


--
-- Name: _same_names_sql(rowpost._capture); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._same_names_sql(c rowpost._capture) RETURNS text
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
    RETURN CASE WHEN c.columns IS NULL AND c.except_columns IS NULL THEN '' ELSE format(' AND _has_names(%L::regclass, %L)',
        c.source::oid, _column_numbers(c)) END;
END $$;


--
-- Name: _schedule_probe(integer, text, interval); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._schedule_probe(queue_id integer, route text, delay interval) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    AS $_$
DECLARE
    probe bigint;
BEGIN
    EXECUTE format($sql$
        WITH waiting AS NOT MATERIALIZED (SELECT * FROM _parked_%1$s WHERE _waits_for_route(reason, route) AND route = $1)
        SELECT coalesce(
            (SELECT id FROM waiting WHERE next_attempt_at IS NULL AND key_hash >= $2 ORDER BY next_attempt_at, key_hash LIMIT 1),
            (SELECT id FROM waiting WHERE next_attempt_at IS NULL ORDER BY next_attempt_at, key_hash LIMIT 1))
        WHERE (SELECT next_attempt_at FROM waiting ORDER BY next_attempt_at, key_hash LIMIT 1) IS NULL
        $sql$, queue_id) INTO probe USING route, hashtextextended(random()::text, 0);
    IF probe IS NOT NULL THEN
        EXECUTE format($sql$
            UPDATE _parked_%1$s SET next_attempt_at = statement_timestamp() + $2
            WHERE id = (SELECT id FROM _parked_%1$s WHERE id = $1 AND _waits_for_route(reason, route) FOR UPDATE SKIP LOCKED)
            $sql$, queue_id) USING probe, delay;
    END IF;
END $_$;


--
-- Name: _seal_part(rowpost._queue); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._seal_part(q rowpost._queue) RETURNS boolean
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $_$
DECLARE
    pointer constant regclass := '_pointer_' || q.id;
    present constant bigint := pg_sequence_last_value(pointer);
    old bigint;
    any_event boolean;
BEGIN
    -- While writers use a part, the last one is kept open to be their next.
    FOR old IN
        SELECT part FROM _seal, unnest(open_parts) part
        WHERE queue_id = q.id AND part IS DISTINCT FROM present AND (part = last_part AND present >= _first_part()) IS NOT TRUE
    LOOP
        CONTINUE WHEN NOT pg_try_advisory_xact_lock(pointer::integer, hashint8(old));
        EXECUTE format('SELECT true FROM ONLY _pending_%s WHERE part = $1 ORDER BY abs(lane) DESC, id DESC LIMIT 1', q.id) INTO any_event USING old;
        CONTINUE WHEN any_event;
        UPDATE _seal SET open_parts = array_remove(open_parts, old) WHERE queue_id = q.id;
        RETURN true;
    END LOOP;
    RETURN false;
END $_$;


--
-- Name: _seal_segment(rowpost._queue, regclass); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._seal_segment(q rowpost._queue, segment regclass) RETURNS boolean
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
    -- This waits for transactions that have written to the segment, but not for readers.
    EXECUTE format('LOCK TABLE %s IN SHARE MODE', segment);
    IF _has_events(segment) THEN
        RETURN false;
    END IF;
    PERFORM _begin_seals(q);
    UPDATE _seal SET sealed_slots = sealed_slots || (SELECT slot FROM _segments(q, 'pending') WHERE relation = segment) WHERE queue_id = q.id;
    RETURN true;
END $$;


--
-- Name: _sees_truncate(rowpost._capture, regclass); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._sees_truncate(c rowpost._capture, member regclass) RETURNS boolean
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
    RETURN EXISTS (SELECT FROM pg_trigger WHERE tgrelid = member AND tgname = '!rowpost_' || c.id || '_truncate' AND tgenabled IN ('O', 'A'));
END $$;


--
-- Name: _segments(rowpost._queue, text); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._segments(q rowpost._queue, of_kind text) RETURNS TABLE(slot smallint, relation regclass, bytes bigint, is_current boolean, is_sealed boolean, turned_at timestamp with time zone)
    LANGUAGE sql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
    WITH own AS (SELECT slot, turned_at FROM _segment WHERE queue_id = q.id AND kind = of_kind)
    SELECT s.slot, t, pg_relation_size(t) + coalesce(pg_relation_size(nullif(r.reltoastrelid, 0)), 0),
        s.slot IS NOT DISTINCT FROM (
            SELECT slot FROM own
            WHERE slot = CASE of_kind WHEN 'history' THEN q.history_slot ELSE (SELECT pg_sequence_last_value(('_pointer_' || q.id)::regclass)) END),
        of_kind = 'pending' AND EXISTS (SELECT FROM _seal WHERE queue_id = q.id AND s.slot = ANY (sealed_slots)), s.turned_at
    FROM (TABLE own UNION ALL SELECT NULL, NULL WHERE of_kind = 'pending') s
    CROSS JOIN to_regclass(concat_ws('_', '', of_kind, q.id, s.slot)) t JOIN pg_class r ON r.oid = t
$$;


--
-- Name: _segments_lock(integer); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._segments_lock(queue_id integer) RETURNS bigint
    LANGUAGE sql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
    SELECT 'rowpost._segment'::regclass::oid::bigint << 31 | queue_id
$$;


--
-- Name: _send_sql(text); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._send_sql(image text) RETURNS text
    LANGUAGE sql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
    SELECT format('%s(%s)', CASE getdatabaseencoding() WHEN 'UTF8' THEN typsend::regproc::text ELSE 'rowpost._send_utf8' END, image)
    FROM pg_type WHERE oid = '_image'::regtype
$$;


--
-- Name: _send_utf8(rowpost._image); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._send_utf8(image rowpost._image) RETURNS bytea
    LANGUAGE plpgsql STABLE STRICT
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
    RETURN (
        SELECT int4send(count(*)::integer) || coalesce(string_agg(
            int4send(length(n)) || n || coalesce(int4send(length(v)) || v, int4send(-1)), '' ORDER BY place), '')
        FROM unnest(@ image) WITH ORDINALITY k (name, place), convert_to(name, 'UTF8') n, convert_to(image -> name, 'UTF8') v);
EXCEPTION WHEN untranslatable_character OR character_not_in_repertoire THEN
    RETURN NULL;
END $$;


--
-- Name: _sends_new_columns(rowpost._capture, text[], boolean, boolean); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._sends_new_columns(existing rowpost._capture, except_columns text[], given boolean, replace boolean) RETURNS boolean
    LANGUAGE sql IMMUTABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
    SELECT (except_columns <> '{}' AND coalesce(given, existing.send_new_columns AND replace IS NOT TRUE)) IS TRUE
$$;


--
-- Name: _sent_columns(rowpost._capture, text[]); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._sent_columns(c rowpost._capture, present text[]) RETURNS text[]
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
    RETURN ARRAY(
        SELECT name FROM unnest(present) name WHERE CASE
            WHEN c.columns IS NOT NULL THEN name = ANY (c.key_names) OR name = ANY (c.columns) AND name <> ALL (coalesce(c.unlisted_columns, '{}'))
            WHEN c.except_columns IS NOT NULL
                THEN name <> ALL (c.except_columns) AND (c.send_new_columns OR name = ANY (c.known_columns || c.key_names))
            ELSE true END);
END $$;


--
-- Name: _session_settings(); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._session_settings() RETURNS jsonb
    LANGUAGE sql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
    SELECT jsonb_object_agg(name, current_setting(name))
        -- All values above 0 mean the same, and drivers set different ones.
        || jsonb_build_object('extra_float_digits', least(current_setting('extra_float_digits')::integer, 1)::text)
    FROM unnest('{DateStyle,IntervalStyle,timezone_abbreviations,bytea_output,xmlbinary,lc_monetary,lc_numeric,lc_time,
        default_text_search_config}'::text[]) name
$$;


--
-- Name: _shell_word(text); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._shell_word(word text) RETURNS text
    LANGUAGE sql IMMUTABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $_$
    SELECT CASE WHEN word COLLATE "C" ~ '^[A-Za-z0-9_][A-Za-z0-9_.-]*$' THEN word ELSE '''' || replace(word, '''', '''"''"''') || '''' END
$_$;


--
-- Name: _sorted(text[]); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._sorted(names text[]) RETURNS text[]
    LANGUAGE sql IMMUTABLE STRICT
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
    SELECT ARRAY(SELECT DISTINCT name COLLATE "C" FROM unnest(names) name ORDER BY 1)
$$;


--
-- Name: _source_name(rowpost._capture); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._source_name(c rowpost._capture) RETURNS text
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
    RETURN coalesce(
        (SELECT nspname || '.' || relname FROM pg_class r JOIN pg_namespace n ON n.oid = relnamespace WHERE r.oid = c.source),
        c.schema_name || '.' || c.table_name);
END $$;


--
-- Name: _event_id; Type: SEQUENCE; Schema: rowpost; Owner: -
--

CREATE SEQUENCE rowpost._event_id
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: _stale; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._stale (
    id bigint DEFAULT nextval('rowpost._event_id'::regclass) NOT NULL,
    captured_at timestamp with time zone NOT NULL,
    backfill_id bigint,
    capture_id integer NOT NULL,
    size integer NOT NULL,
    lane smallint NOT NULL,
    op "char" NOT NULL,
    is_bulk boolean NOT NULL,
    keys text[] NOT NULL,
    part bigint NOT NULL,
    txid bigint DEFAULT txid_current() NOT NULL
)
WITH (autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='10000', vacuum_truncate=off);
ALTER TABLE ONLY rowpost._stale ALTER COLUMN keys SET STORAGE EXTERNAL;


--
-- Name: _stale_of(integer); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._stale_of(capture integer) RETURNS TABLE(id bigint, captured_at timestamp with time zone, backfill_id bigint, size integer, is_bulk boolean, keys text[])
    LANGUAGE sql STABLE
    BEGIN ATOMIC
 SELECT _stale.id,
     _stale.captured_at,
     _stale.backfill_id,
     _stale.size,
     _stale.is_bulk,
     _stale.keys
    FROM rowpost._stale
   WHERE ((_stale.part = ANY (( SELECT rowpost._open_view_parts(_stale_of.capture) AS _open_view_parts)::bigint[])) AND (_stale.capture_id = _stale_of.capture));
END;


--
-- Name: _start_backfill(text, regclass, text, regclass); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._start_backfill(queue text, relation regclass, filter text, checked_table regclass) RETURNS bigint
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    q _queue := _lock_queue(queue, '{operator,admin}');
    c _capture;
    started bigint;
BEGIN
    SELECT * INTO STRICT c FROM _capture WHERE queue_id = q.id AND source = relation AND active;
    PERFORM _refresh_capture(c.id);
    IF filter IS NULL THEN
        -- A running backfill of all rows is reused, unless it began before the copy came to need repair.
        UPDATE _backfill b SET state = 'cancelled', last_error = 'a new backfill took its place'
        WHERE capture_id = c.id AND state = 'running' AND started_at < ANY (SELECT noted_at FROM _suspicion WHERE capture_id = c.id);
        SELECT id INTO started FROM _backfill b WHERE capture_id = c.id AND state = 'running' AND b.filter IS NULL;
    END IF;
    IF started IS NULL THEN
        INSERT INTO _backfill (capture_id, rows_estimated) VALUES (c.id, (
            SELECT sum(CASE WHEN reltuples > 0 AND relpages > 0 THEN reltuples / relpages * pg_relation_size(m) / 8192
                ELSE pg_stat_get_live_tuples(m) END)
            FROM _members(c.source) m JOIN pg_class r ON r.oid = m AND r.relkind = 'r'))
        RETURNING id INTO started;
    END IF;
    IF filter IS NOT NULL THEN
        PERFORM _add_backfill_filter(started, c.source, filter, checked_table);
    END IF;
    RETURN started;
END $$;


--
-- Name: _storage(integer); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._storage(queue_id integer) RETURNS SETOF regclass
    LANGUAGE sql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
    SELECT to_regclass(name) FROM (
        VALUES ('_pending_' || queue_id), ('_parked_' || queue_id)
        UNION ALL
        SELECT format('_%s_%s_%s', s.kind, s.queue_id, s.slot) FROM _segment s WHERE s.queue_id = _storage.queue_id
    ) tables (name)
$$;


--
-- Name: _suspect(integer, text); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._suspect(capture_id integer, reason text) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
    INSERT INTO _suspicion (id, capture_id, reason) VALUES (_next_event_id(), capture_id, reason);
END $$;


--
-- Name: _table_sql(regclass); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._table_sql(source regclass) RETURNS text
    LANGUAGE sql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
    SELECT CASE relkind WHEN 'p' THEN '' ELSE 'ONLY ' END || source::text || ' new' FROM pg_class WHERE oid = source
$$;


--
-- Name: _tables(text); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._tables(queue text) RETURNS TABLE(capture_id integer, schema_name text, table_name text, active boolean, key_lost boolean, first_seq bigint, shape jsonb)
    LANGUAGE plpgsql STABLE SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    q _queue := _queue_for(queue, '{worker,operator,admin}');
BEGIN
    RETURN QUERY
    SELECT c.id, c.schema_name, c.table_name, c.active AND EXISTS (SELECT FROM pg_class WHERE oid = c.source), c.key_lost,
        s.first_seq, s.shape
    FROM _capture c JOIN _shape s ON s.capture_id = c.id WHERE c.queue_id = q.id ORDER BY c.id, s.id;
END $$;


--
-- Name: _take_back_rights(regclass, text[]); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._take_back_rights(source regclass, rights text[]) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    tables constant text := (
        SELECT string_agg(m::text, ', ') FROM _members(source) m JOIN pg_class r ON r.oid = m
        WHERE pg_has_role(r.relowner, 'USAGE') AND r.relowner <> _owner() AND has_schema_privilege(r.relnamespace, 'USAGE'));
    lent constant text := (SELECT string_agg(p, ', ') FROM unnest('{SELECT,UPDATE}'::text[]) p WHERE p = ANY (rights));
BEGIN
    IF lent IS NOT NULL AND tables IS NOT NULL THEN
        EXECUTE format('REVOKE %s ON %s FROM %s', lent, tables, _owner());
    ELSIF lent IS NOT NULL AND EXISTS (SELECT FROM pg_class WHERE oid = source AND relowner <> _owner()) THEN
        RAISE WARNING 'role % keeps % on %, which only the table''s owner can revoke', _owner(), lent, source;
    END IF;
END $$;


--
-- Name: _tidy(text, boolean); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._tidy(queue text, delivering boolean) RETURNS boolean
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET lock_timeout TO '100ms'
    AS $$
DECLARE
    q _queue := _queue_for(queue, '{worker}');
BEGIN
    PERFORM _require_read_committed('the janitor', 'to see that a segment is empty');
    IF delivering THEN
        PERFORM setval('_moved_' || q.id, extract(epoch FROM now())::bigint);
    END IF;
    IF NOT pg_try_advisory_xact_lock(_segments_lock(q.id)) THEN
        RETURN false;
    END IF;
    q := _queue_for(queue, '{worker}');
    -- A call takes at most one exclusive lock, so it can't be part of a deadlock.
    RETURN _tidy_views(q) OR _rotate_segments(q) OR _seal_part(q) OR _free_segment(q) OR _expire_history(q);
EXCEPTION WHEN lock_not_available THEN
    RETURN false;
END $$;


--
-- Name: _tidy_view_parts(integer); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._tidy_view_parts(capture integer) RETURNS boolean
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    last_id constant bigint := coalesce(pg_sequence_last_value('_event_id'), 0);
    pointer constant regclass := _view_pointer(capture);
    present bigint := _current_view_part(pointer);
    parts constant bigint[] := _open_view_parts(capture);
    old bigint;
BEGIN
    INSERT INTO _open_view_part VALUES (capture, present, last_id) ON CONFLICT DO NOTHING;
    IF FOUND THEN
        RETURN true;
    ELSIF present < ANY (parts) THEN
        present := setval(pointer, parts[cardinality(parts)]);
    END IF;
    FOREACH old IN ARRAY parts LOOP
        CONTINUE WHEN old % 8 = present % 8;
        CONTINUE WHEN NOT pg_try_advisory_xact_lock(pointer::integer, hashint8(old % 8));
        CONTINUE WHEN NOT _is_empty_view_part(capture, old);
        DELETE FROM _open_view_part WHERE capture_id = capture AND part = old;
    END LOOP;
    INSERT INTO _open_view_part
    SELECT capture, next, last_id FROM generate_series(present + 1, present + 7) next
    WHERE abs(last_id - (SELECT ids_at_opening FROM _open_view_part WHERE capture_id = capture AND part = present)) >= 5000
        AND next % 8 NOT IN (SELECT part % 8 FROM _open_view_part WHERE capture_id = capture)
    ORDER BY next LIMIT 1;
    RETURN FOUND;
END $$;


--
-- Name: _tidy_views(rowpost._queue); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._tidy_views(q rowpost._queue) RETURNS boolean
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
    RETURN (SELECT coalesce(bool_or(_tidy_view_parts(capture)), false) FROM _views_of(q.id) capture);
END $$;


--
-- Name: _time_zone_name(text); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._time_zone_name(time_zone text) RETURNS text
    LANGUAGE sql STRICT
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    AS $$
    SELECT set_config('TimeZone', time_zone, true)
$$;


--
-- Name: _trace_column(jsonb, jsonb); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._trace_column(expression jsonb, scopes jsonb) RETURNS jsonb
    LANGUAGE plpgsql IMMUTABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
    RETURN CASE expression ->> 'node'
        WHEN 'RELABELTYPE' THEN _trace_column(expression -> 'arg', scopes)
        WHEN 'VAR' THEN nullif(scopes -> (expression ->> 'varlevelsup')::integer -> 'from' -> (expression ->> 'varno')
                -> (expression ->> 'varattno'), 'null')
            || jsonb_build_object('position', expression -> 'varno')
            || CASE expression ->> 'varlevelsup' WHEN '0' THEN '{}' ELSE '{"confined": false}' END::jsonb END;
END $$;


--
-- Name: _trace_conditions(jsonb, jsonb); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._trace_conditions(query jsonb, scopes jsonb) RETURNS SETOF jsonb
    LANGUAGE sql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET jit TO 'off'
    AS $$
    WITH conditions (condition, limited) AS (
        SELECT query -> 'jointree' -> 'quals', query -> 'jointree'
        UNION ALL
        SELECT j -> 'quals', CASE j ->> 'jointype' WHEN '0' THEN j WHEN '1' THEN j -> 'rarg' WHEN '3' THEN j -> 'larg' END
        FROM _own_nodes(query -> 'jointree', 'JOINEXPR') j
    )
    SELECT edge FROM conditions, _conjuncts(condition) part, generate_series(0, 1) side,
        _trace_column(part -> 'args' -> side, scopes) a, _trace_edge(part, a, _trace_column(part -> 'args' -> (1 - side), scopes)) edge
    WHERE a -> 'position' IN (SELECT r -> 'rtindex' FROM _own_nodes(jsonb_build_array(limited), 'RANGETBLREF') r)
$$;


--
-- Name: _trace_edge(jsonb, jsonb, jsonb); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._trace_edge(comparison jsonb, a jsonb, b jsonb) RETURNS SETOF jsonb
    LANGUAGE sql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
    SELECT jsonb_build_object('source', a -> 'read', 'source_column', a -> 'name', 'target', b -> 'read', 'target_column', b -> 'name',
        'operator', CASE oprnamespace WHEN 'pg_catalog'::regnamespace THEN '=' ELSE format('OPERATOR(%s.=)', oprnamespace::regnamespace) END)
    FROM pg_operator o
    WHERE comparison ->> 'node' = 'OPEXPR' AND o.oid = (comparison ->> 'opno')::oid AND oprname = '=' AND oprcanmerge
        AND a -> 'confined' = 'true' AND a -> 'read' <> b -> 'read'
$$;


--
-- Name: _trace_query(jsonb, jsonb, text); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._trace_query(query jsonb, scopes jsonb, prefix text, OUT reads jsonb, OUT edges jsonb, OUT result jsonb) RETURNS record
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET jit TO 'off'
    AS $_$
DECLARE
    entry jsonb;
    place bigint;
    id text;
    nested record;
BEGIN
    reads := '{}';
    edges := '[]';
    scopes := jsonb_build_array(jsonb_build_object('from', '{}'::jsonb,
        'with', (SELECT jsonb_object_agg(item ->> 'ctename', item -> 'ctequery') FROM _items(query -> 'cteList')))) || scopes;

    FOR entry, place IN SELECT * FROM _items(query -> 'rtable') LOOP
        id := prefix || '.' || place;
        -- Before PostgreSQL 16, a view's query lists the view itself twice.
        CONTINUE WHEN entry ->> 'rtekind' = '0' AND entry ->> 'inFromCl' = 'false';
        IF entry ->> 'rtekind' = '0' AND (SELECT relkind <> 'v' FROM pg_class WHERE oid = (entry ->> 'relid')::oid) THEN
            SELECT jsonb_build_object(id, entry -> 'relid') AS reads, '[]'::jsonb AS edges,
                jsonb_object_agg(attnum, jsonb_build_object('read', id, 'name', attname, 'confined', true)) AS result
            INTO nested FROM pg_attribute WHERE attrelid = (entry ->> 'relid')::oid AND attnum > 0 AND attgenerated <> 'v';
        ELSIF entry ->> 'rtekind' = '0' THEN
            nested := _trace_query(_query_tree((entry ->> 'relid')::oid), '[]', id);
        ELSIF entry ->> 'rtekind' = '1' THEN
            nested := _trace_query(entry -> 'subquery', scopes, id);
        ELSIF entry ->> 'self_reference' = 'false' THEN -- a WITH query, whose own scopes begin where it is defined
            nested := _trace_query(scopes -> (entry ->> 'ctelevelsup')::integer -> 'with' -> (entry ->> 'ctename'),
                jsonb_path_query_array(scopes, '$[$up to last]', jsonb_build_object('up', (entry ->> 'ctelevelsup')::integer)), id);
        ELSE -- The columns of a join, or of GROUP BY, stand for earlier ones.
            SELECT '{}'::jsonb AS reads, '[]'::jsonb AS edges, jsonb_object_agg(i.place, _trace_column(item, scopes)) AS result
            INTO nested FROM _items(coalesce(entry -> 'joinaliasvars', entry -> 'groupexprs')) i;
        END IF;
        reads := reads || nested.reads;
        edges := edges || nested.edges;
        scopes := jsonb_set(scopes, ARRAY['0', 'from', place::text], coalesce(nested.result, '{}'));
    END LOOP;

    FOR entry, place IN SELECT * FROM _own_nodes(query, 'SUBLINK') WITH ORDINALITY LOOP
        nested := _trace_query(entry -> 'subselect', scopes, prefix || '.s' || place);
        reads := reads || nested.reads;
        edges := edges || nested.edges;
        -- WHERE column IN (SELECT column ...). Anywhere else, a NULL in the subquery's result would affect every row.
        IF entry ->> 'subLinkType' = '2' AND entry -> 'testexpr' -> 'args' -> 1 ->> 'node' = 'PARAM'
            AND entry IN (SELECT _conjuncts(query -> 'jointree' -> 'quals')) THEN
            edges := edges || to_jsonb(ARRAY(
                SELECT _trace_edge(entry -> 'testexpr', nested.result -> '1', _trace_column(entry -> 'testexpr' -> 'args' -> 0, scopes))));
        END IF;
    END LOOP;
    edges := edges || to_jsonb(ARRAY(SELECT _trace_conditions(query, scopes)));
    result := _trace_result(query, scopes);
END $_$;


--
-- Name: _trace_result(jsonb, jsonb); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._trace_result(query jsonb, scopes jsonb) RETURNS jsonb
    LANGUAGE sql IMMUTABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
    SELECT coalesce(jsonb_object_agg(target ->> 'resno', col || jsonb_build_object('confined', col -> 'confined' = 'true'
        AND query ->> 'limitCount' IS NULL AND query ->> 'limitOffset' IS NULL AND query ->> 'groupingSets' IS NULL
        AND (query ->> 'hasDistinctOn' = 'false' OR query -> 'distinctClause' @> listed)
        AND NOT EXISTS (SELECT FROM _items(query -> 'windowClause') w WHERE NOT w.item -> 'partitionClause' @> listed))), '{}')
    FROM _items(query -> 'targetList') t (target, place), _trace_column(target -> 'expr', scopes) col,
        jsonb_build_array(jsonb_build_object('tleSortGroupRef', target -> 'ressortgroupref')) listed
    WHERE col IS NOT NULL AND query ->> 'setOperations' IS NULL
$$;


--
-- Name: _try_lock_lanes(integer, smallint[]); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._try_lock_lanes(queue_id integer, lanes smallint[]) RETURNS smallint[]
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $_$
BEGIN
    EXECUTE format($sql$
        WITH locked AS (
            SELECT lane, xmax AS holder FROM _lane_%1$s WHERE lane = ANY ($1) FOR UPDATE SKIP LOCKED
        ), touched AS (
            UPDATE _lane_%1$s SET abandoned = abandoned OR lane IN (SELECT lane FROM locked WHERE _was_abandoned(holder))
            WHERE lane IN (SELECT lane FROM locked)
        )
        SELECT ARRAY(SELECT lane FROM locked)
    $sql$, queue_id) INTO lanes USING lanes;
    RETURN lanes;
END $_$;


--
-- Name: _type_versions(regclass); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._type_versions(source regclass) RETURNS SETOF xid
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    AS $$
BEGIN
    RETURN QUERY
    WITH RECURSIVE parts (type, version) AS (
        SELECT t.oid, t.xmin FROM pg_type t WHERE t.oid = (SELECT reltype FROM pg_class WHERE oid = source)
        UNION ALL
        SELECT inside.* FROM parts p, LATERAL (SELECT * FROM pg_type WHERE oid = p.type OFFSET 0) t, LATERAL (
            SELECT atttypid, a.xmin FROM pg_attribute a WHERE attrelid = t.typrelid AND attnum > 0
            UNION ALL
            SELECT greatest(t.typelem, t.typbasetype), NULL WHERE t.typrelid = 0
        ) inside
        WHERE p.type >= 16384
    )
    SELECT version FROM parts WHERE version IS NOT NULL;
END $$;


--
-- Name: _typed_columns(regclass); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._typed_columns(relation regclass) RETURNS text[]
    LANGUAGE sql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
    SELECT array_agg(format('%I %s', attname, atttypid::regtype) ORDER BY attnum)
    FROM pg_attribute WHERE attrelid = relation AND attnum > 0 AND NOT attisdropped
$$;


--
-- Name: _unbuilt_queues(integer[]); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._unbuilt_queues(queue_ids integer[]) RETURNS integer[]
    LANGUAGE plpgsql STABLE SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
    RETURN ARRAY(
        SELECT queue_id FROM (
            SELECT DISTINCT (SELECT queue_id FROM _capture WHERE id = v.capture_id) FROM _view v
        ) with_views
        WHERE queue_id = ANY (queue_ids) AND EXISTS (SELECT FROM _view_work(queue_id)));
END $$;


--
-- Name: _uncapture_all(text); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._uncapture_all(queue text) RETURNS TABLE(source regclass, rights text[])
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET lock_timeout TO '60s'
    AS $$
DECLARE
    q _queue;
    c _capture;
BEGIN
    PERFORM _lock_installation();
    q := _lock_queue(queue, '{admin}');
    -- Waiting for workers may take long, so it comes before any lock on the application's tables.
    EXECUTE format('LOCK TABLE _lane_%s', q.id);
    PERFORM set_config('lock_timeout', '2s', true);
    FOR c IN SELECT * FROM _capture WHERE queue_id = q.id AND active ORDER BY id LOOP
        RETURN QUERY SELECT * FROM _end_capture(c);
    END LOOP;
END $$;


--
-- Name: _uncaptured(integer, oid, text[]); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._uncaptured(queue_id integer, namespace oid, except_tables text[]) RETURNS TABLE(source regclass, name text, excepted boolean)
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET jit TO 'off'
    AS $$
BEGIN
    RETURN QUERY
    SELECT r.oid::regclass, r.relname::text COLLATE "default", r.oid IN (
        SELECT _members(e.oid) FROM pg_class e WHERE e.relnamespace = namespace AND e.relname = ANY (except_tables))
    FROM pg_class r
    WHERE r.relnamespace = namespace AND r.relkind IN ('r', 'p')
        AND r.oid NOT IN (SELECT _members(c.source) FROM _capture c WHERE c.queue_id = _uncaptured.queue_id AND c.active)
        -- An extension fills its own tables.
        AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = r.oid AND deptype = 'e')
    ORDER BY (SELECT count(*) FROM pg_partition_ancestors(r.oid) a WHERE a <> r.oid), r.relname;
END $$;


--
-- Name: _undefine_lastval(); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._undefine_lastval() RETURNS void
    LANGUAGE plpgsql
    SET client_min_messages TO 'error'
    AS $_$
BEGIN
    PERFORM set_config('rowpost.has_currval', 'on', false);
    BEGIN
        EXECUTE format('CREATE SEQUENCE rowpost._undone_%1$s; SELECT nextval(''rowpost._undone_%1$s'')', pg_backend_pid());
        RAISE 'undo';
    EXCEPTION WHEN OTHERS THEN
        NULL; -- An event trigger that refuses the DDL must not fail the write either.
    END;
END $_$;


--
-- Name: _unique_keys(regclass); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._unique_keys(source regclass) RETURNS TABLE(index oid, names text[], is_primary boolean, flaw text)
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
BEGIN
    RETURN QUERY
    SELECT i.indexrelid, array_agg(a.attname::text ORDER BY k.place), i.indisprimary, CASE
        WHEN NOT i.indimmediate THEN 'deferrable'
        WHEN NOT bool_and(a.attnotnull) THEN 'nullable'
        WHEN NOT bool_and(o.opcdefault AND o.opcmethod = 403 AND k.coll = a.attcollation) THEN 'unusual' END
    FROM pg_index i
    CROSS JOIN unnest(i.indkey::int2[], i.indclass::oid[], i.indcollation::oid[]) WITH ORDINALITY k (attnum, class, coll, place)
    JOIN pg_attribute a ON a.attrelid = i.indrelid AND a.attnum = k.attnum JOIN pg_opclass o ON o.oid = k.class
    WHERE i.indrelid = source AND i.indisunique AND i.indisvalid AND i.indpred IS NULL AND i.indexprs IS NULL
    GROUP BY i.indexrelid, i.indisprimary, i.indimmediate;
END $$;


--
-- Name: _unreadable_sequences(regclass[]); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._unreadable_sequences(tables regclass[]) RETURNS SETOF regclass
    LANGUAGE sql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET jit TO 'off'
    AS $$
    WITH unreadable AS MATERIALIZED (
        SELECT seqrelid FROM pg_sequence WHERE NOT has_sequence_privilege((SELECT _owner()::oid), seqrelid, 'SELECT, USAGE')
    )
    SELECT s.oid::regclass FROM unreadable JOIN pg_class s ON s.oid = seqrelid
    WHERE s.relnamespace IN (SELECT relnamespace FROM pg_class WHERE oid = ANY (tables)) OR EXISTS (
        SELECT FROM pg_depend JOIN pg_attrdef d ON classid = 'pg_attrdef'::regclass AND objid = d.oid
        WHERE refclassid = 'pg_class'::regclass AND refobjid = s.oid AND d.adrelid = ANY (tables))
$$;


--
-- Name: _unregister_capture(text, regclass); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._unregister_capture(queue text, source regclass) RETURNS TABLE(relation regclass, rights text[])
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    q _queue := _lock_queue(queue, '{admin}');
BEGIN
    RETURN QUERY
    SELECT ended.* FROM _capture c, _end_capture(c) ended
    WHERE c.queue_id = q.id AND c.active
        AND coalesce(c.source = _unregister_capture.source, NOT EXISTS (SELECT FROM pg_class WHERE oid = c.source));
    IF NOT FOUND AND source IS NOT NULL THEN
        RAISE NOTICE 'queue % does not capture %', quote_literal(queue), source;
    END IF;
END $$;


--
-- Name: _unsealed_segments(integer); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._unsealed_segments(queue_id integer) RETURNS text[]
    LANGUAGE plpgsql STABLE SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    parent constant text := '_pending_' || queue_id;
    seal constant _seal := (SELECT s FROM _seal s WHERE s.queue_id = _unsealed_segments.queue_id);
BEGIN
    IF seal IS NULL THEN
        RETURN '{}';
    ELSIF NOT _is_open(seal, pg_sequence_last_value(('_pointer_' || queue_id)::regclass)) THEN
        RETURN '{}';
    END IF;
    RETURN array_fill(parent, ARRAY[cardinality(seal.open_parts) + 1]) || ARRAY(
        SELECT parent || '_' || slot FROM _segment s
        WHERE s.queue_id = seal.queue_id AND kind = 'pending' AND slot <> ALL (seal.sealed_slots) ORDER BY slot);
END $$;


--
-- Name: _unusual_events(jsonb, regclass, rowpost._image, rowpost._image, tid, boolean); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._unusual_events(plan jsonb, relation regclass, old_row rowpost._image, new_row rowpost._image, outdated tid, reborn boolean) RETURNS TABLE(op "char", key rowpost._image, image rowpost._image, was rowpost._image, hash bigint)
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    c _capture := jsonb_populate_record(NULL::_capture, plan - 'source');
    names constant text[] := @ coalesce(new_row, old_row);
    successor _image; -- the row that has the old key now
BEGIN
    c.source := (plan ->> 'source')::oid;
    IF c.source <> relation AND c.source NOT IN (SELECT pg_partition_ancestors(relation)) THEN
        -- A restore has changed the OIDs. The captured table is the one whose row trigger isn't inherited.
        c.source := coalesce((
            SELECT min(tgrelid) FROM pg_partition_ancestors(relation) ancestor JOIN pg_trigger ON tgrelid = ancestor
            WHERE tgfoid = to_regproc('_capture_' || c.id) AND tgtype & 1 = 1 AND tgparentid = 0), relation);
    END IF;
    c := _follow_names(c, names, c.source <> (plan ->> 'source')::oid);
    old_row := old_row & _sent_columns(c, names);
    new_row := new_row & _sent_columns(c, names);

    IF old_row IS NOT NULL AND (new_row IS NULL OR (old_row - new_row) ?| c.key_names) THEN
        successor := CASE WHEN reborn THEN _own_row(c, relation, NULL, old_row, NULL) END;
        IF successor IS NULL OR (old_row - successor) ?| c.key_names THEN
            op := 'd';
            key := old_row & c.key_names;
            image := old_row;
            hash := _hash(c, key);
            RETURN NEXT;
            -- The successor's key is equal but has other text, and its event is already queued. A copy that compares keys as the
            -- source does would lose that row to this delete, so it is sent again.
            IF successor IS NOT NULL THEN
                op := 'c';
                key := successor & c.key_names;
                image := successor;
                RETURN NEXT;
            END IF;
        END IF;
        old_row := NULL;
    END IF;

    image := CASE WHEN outdated IS NULL THEN new_row ELSE _own_row(c, relation, outdated, new_row, new_row) END;
    was := old_row - image;
    IF image IS NOT NULL AND (was IS NULL OR NOT was = '') THEN
        op := CASE WHEN was IS NULL THEN 'c' ELSE 'u' END;
        key := image & c.key_names;
        hash := _hash(c, key);
        RETURN NEXT;
    END IF;
END $$;


--
-- Name: _verify_absent(integer, jsonb, boolean); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._verify_absent(capture integer, keys jsonb, by_text boolean) RETURNS TABLE(n integer)
    LANGUAGE plpgsql STABLE SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET row_security TO 'off'
    SET jit TO 'off'
    SET "TimeZone" TO 'UTC'
    SET "DateStyle" TO 'ISO, MDY'
    SET "IntervalStyle" TO 'postgres'
    SET extra_float_digits TO '3'
    SET bytea_output TO 'hex'
    SET lc_monetary TO 'C'
    SET array_nulls TO 'on'
    AS $$
DECLARE
    c constant _capture := _capture_to_verify(capture);
BEGIN
    RETURN QUERY EXECUTE format('SELECT k.n FROM %s WHERE NOT EXISTS (SELECT FROM %s WHERE %s)',
        _keys_sql(c, by_text), _table_sql(c.source), _has_key_sql(c, by_text)) USING keys;
END $$;


--
-- Name: _verify_clear(integer, bigint[]); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._verify_clear(capture integer, suspicions bigint[]) RETURNS bigint
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    c constant _capture := _capture_to_verify(capture);
    cleared bigint;
BEGIN
    DELETE FROM _suspicion WHERE capture_id = c.id AND id = ANY (suspicions);
    GET DIAGNOSTICS cleared = ROW_COUNT;
    RETURN cleared;
END $$;


--
-- Name: _verify_digest(integer, text[], text[], text[], bigint); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._verify_digest(capture integer, after text[], last text[], columns text[], most bigint) RETURNS TABLE(total bigint, bytes bigint, hashes numeric)
    LANGUAGE plpgsql STABLE SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET row_security TO 'off'
    SET jit TO 'off'
    SET "TimeZone" TO 'UTC'
    SET "DateStyle" TO 'ISO, MDY'
    SET "IntervalStyle" TO 'postgres'
    SET extra_float_digits TO '3'
    SET bytea_output TO 'hex'
    SET lc_monetary TO 'C'
    SET array_nulls TO 'on'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET max_parallel_workers_per_gather TO '0'
    AS $$
DECLARE
    c constant _capture := _capture_to_verify(capture);
BEGIN
    IF NOT columns <@ c.known_columns THEN
        RAISE object_not_in_prerequisite_state USING MESSAGE = format('the captured columns of %s have changed', c.source),
            HINT = 'Run verify again.';
    END IF;
    RETURN QUERY EXECUTE _verify_digest_sql(format('SELECT ROW(%s)::text FROM %s WHERE %s AND %s LIMIT %s',
        (SELECT string_agg(format('new.%I', name), ', ') FROM unnest(columns) name),
        _table_sql(c.source), _range_sql(c, after, last), _filter_sql(c), most));
END $$;


--
-- Name: _verify_digest_sql(text); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._verify_digest_sql(lines text) RETURNS text
    LANGUAGE sql IMMUTABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $_$
    SELECT format($digest$
        SELECT count(*), coalesce(sum(octet_length(line)), 0),
            coalesce(sum(hashtextextended(line, (SELECT pg_char_to_encoding(getdatabaseencoding())))), 0)
        FROM (%s) lines (line)
        $digest$, lines)
$_$;


--
-- Name: _verify_find(integer, jsonb, boolean); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._verify_find(capture integer, keys jsonb, by_text boolean) RETURNS TABLE(version xid, image bytea)
    LANGUAGE plpgsql STABLE SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET row_security TO 'off'
    SET jit TO 'off'
    SET "TimeZone" TO 'UTC'
    SET "DateStyle" TO 'ISO, MDY'
    SET "IntervalStyle" TO 'postgres'
    SET extra_float_digits TO '3'
    SET bytea_output TO 'hex'
    SET lc_monetary TO 'C'
    SET array_nulls TO 'on'
    AS $_$
DECLARE
    c constant _capture := _followed(_capture_to_verify(capture));
BEGIN
    RETURN QUERY EXECUTE format(
        'SELECT new.xmin, CASE WHEN new.ctid IS NULL THEN %s ELSE %s END FROM %s LEFT JOIN %s ON %s ORDER BY k.n',
        _send_sql('_image_of($2, k.texts)'), _send_sql(_image_sql(c)), _keys_sql(c, by_text), _table_sql(c.source),
        _has_key_sql(c, by_text)) USING keys, c.key_names;
END $_$;


--
-- Name: _verify_next(integer, text[], integer); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._verify_next(capture integer, after text[], size integer) RETURNS TABLE(last text[])
    LANGUAGE plpgsql STABLE SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET row_security TO 'off'
    SET jit TO 'off'
    SET "TimeZone" TO 'UTC'
    SET "DateStyle" TO 'ISO, MDY'
    SET "IntervalStyle" TO 'postgres'
    SET extra_float_digits TO '3'
    SET bytea_output TO 'hex'
    SET lc_monetary TO 'C'
    SET array_nulls TO 'on'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET max_parallel_workers_per_gather TO '0'
    AS $_$
DECLARE
    c constant _capture := _capture_to_verify(capture);
BEGIN
    RETURN QUERY EXECUTE format('SELECT %s FROM (SELECT %s FROM %s WHERE %s AND %s ORDER BY %2$s OFFSET $1 LIMIT 1) new',
        _key_sql(c), _order_sql(c), _table_sql(c.source), _range_sql(c, after, NULL), _filter_sql(c)) USING size - 1;
END $_$;


--
-- Name: _verify_pending(integer, bigint); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._verify_pending(capture integer, up_to bigint) RETURNS bigint
    LANGUAGE plpgsql STABLE SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET jit TO 'off'
    AS $_$
DECLARE
    pending bigint;
BEGIN
    EXECUTE format($sql$
        SELECT (SELECT count(*) FROM _pending_%1$s WHERE id <= $1) + count(*) FROM _parked_%1$s WHERE id <= $1 AND status IN ('pending', 'held')
        $sql$, (_capture_to_verify(capture)).queue_id) INTO pending USING up_to;
    RETURN pending;
END $_$;


--
-- Name: _verify_rows(integer, text[], text[]); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._verify_rows(capture integer, after text[], last text[]) RETURNS TABLE(version xid, image bytea)
    LANGUAGE plpgsql STABLE SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET row_security TO 'off'
    SET jit TO 'off'
    SET "TimeZone" TO 'UTC'
    SET "DateStyle" TO 'ISO, MDY'
    SET "IntervalStyle" TO 'postgres'
    SET extra_float_digits TO '3'
    SET bytea_output TO 'hex'
    SET lc_monetary TO 'C'
    SET array_nulls TO 'on'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET max_parallel_workers_per_gather TO '0'
    AS $$
DECLARE
    c constant _capture := _followed(_capture_to_verify(capture));
BEGIN
    RETURN QUERY EXECUTE format('SELECT new.xmin, %s FROM %s WHERE %s AND %s ORDER BY %s',
        _send_sql(_image_sql(c)), _table_sql(c.source), _range_sql(c, after, last), _filter_sql(c), _order_sql(c));
END $$;


--
-- Name: _verify_start(text, regclass); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._verify_start(queue text, only_source regclass) RETURNS TABLE(capture_id integer, rows_estimated bigint, suspicions bigint[])
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    q _queue := _queue_for(queue, '{operator,admin,worker}');
BEGIN
    PERFORM _refresh(queue);
    RETURN QUERY
    SELECT c.id,
        (SELECT sum(greatest(r.reltuples, 0))::bigint FROM _members(c.source) m JOIN pg_class r ON r.oid = m AND r.relkind = 'r'),
        ARRAY(SELECT s.id FROM _suspicion s WHERE s.capture_id = c.id)
    FROM _capture c JOIN pg_class t ON t.oid = c.source
    WHERE c.queue_id = q.id AND c.active AND coalesce(c.source = only_source, true) ORDER BY c.id;
    IF NOT FOUND THEN
        RAISE undefined_object USING MESSAGE = format('queue %L does not capture %s', queue, coalesce(only_source::text, 'any table')),
            HINT = 'rowpost.captures lists the captured tables.';
    END IF;
END $$;


--
-- Name: _verify_stop_delivery(integer); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._verify_stop_delivery(capture integer) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET lock_timeout TO '3s'
    AS $$
BEGIN
    PERFORM set_config('idle_in_transaction_session_timeout', '20s', true);
    EXECUTE format('LOCK TABLE _lane_%s IN EXCLUSIVE MODE', (_capture_to_verify(capture)).queue_id);
END $$;


--
-- Name: _verify_undelivered(integer, jsonb, boolean); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._verify_undelivered(capture integer, keys jsonb, by_text boolean) RETURNS TABLE(n integer, first_id bigint, failed boolean)
    LANGUAGE plpgsql STABLE SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET row_security TO 'off'
    SET jit TO 'off'
    SET "TimeZone" TO 'UTC'
    SET "DateStyle" TO 'ISO, MDY'
    SET "IntervalStyle" TO 'postgres'
    SET extra_float_digits TO '3'
    SET bytea_output TO 'hex'
    SET lc_monetary TO 'C'
    SET array_nulls TO 'on'
    SET enable_nestloop TO 'off'
    AS $_$
DECLARE
    c constant _capture := _capture_to_verify(capture);
BEGIN
    RETURN QUERY EXECUTE format($sql$
        SELECT n, coalesce(min(id) FILTER (WHERE repairs), min(id)), bool_or(failed) AND NOT bool_or(repairs)
        FROM (SELECT n, %s AS key_hash FROM (SELECT n, _image_of($2, texts) AS image FROM %s OFFSET 0) images OFFSET 0) wanted
        JOIN (
            SELECT id, key_hash, false AS failed, op IN ('r', 'd') AS repairs FROM _pending_%s
            UNION ALL
            SELECT id, key_hash, status = 'failed', status = 'pending' AND op IN ('r', 'd') FROM _parked_%3$s
        ) undelivered USING (key_hash)
        GROUP BY n
        $sql$, _hash_sql(c, 'image'), _keys_sql(c, by_text), c.queue_id) USING keys, c.key_names;
END $_$;


--
-- Name: _verify_view_absent(integer, jsonb, boolean); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._verify_view_absent(capture integer, keys jsonb, by_text boolean) RETURNS TABLE(n integer)
    LANGUAGE sql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
    SELECT n::integer - 1 FROM _find_documents(capture, _verify_view_keys(keys), false, by_text) WHERE readable AND NOT present
$$;


--
-- Name: _verify_view_digest(integer, text[], text[], text[], bigint); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._verify_view_digest(capture integer, after text[], last text[], columns text[], most bigint) RETURNS TABLE(total bigint, bytes bigint, hashes numeric)
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $_$
BEGIN
    RETURN QUERY
    SELECT t.* FROM _view_parts(capture, after => after, last => last, most => most) p,
        _query_view(_verify_digest_sql(format('SELECT ROW(%s)::text FROM %s OFFSET 0',
            (SELECT string_agg(format('new.%I', name), ', ') FROM unnest(columns) name),
            CASE WHEN columns <@ p.key_names THEN p.key_rows ELSE p.whole_rows END))) AS t (total bigint, bytes bigint, hashes numeric);
EXCEPTION WHEN OTHERS THEN
    IF NOT _is_row_error(capture, SQLSTATE) THEN
        RAISE;
    END IF;
    RETURN QUERY EXECUTE _verify_digest_sql($sql$SELECT encode(image, 'base64') FROM _verify_view_look_up($1, $2, true)$sql$)
        USING capture, _view_keys(capture, after, last, most);
END $_$;


--
-- Name: _verify_view_find(integer, jsonb, boolean); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._verify_view_find(capture integer, keys jsonb, by_text boolean) RETURNS TABLE(version text, image bytea, readable boolean)
    LANGUAGE sql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
    SELECT * FROM _verify_view_look_up(capture, _verify_view_keys(keys), by_text)
$$;


--
-- Name: _verify_view_keys(jsonb); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._verify_view_keys(keys jsonb) RETURNS text[]
    LANGUAGE sql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
    SELECT ARRAY(
        SELECT CASE jsonb_array_length(key) WHEN 1 THEN key ->> 0 ELSE ARRAY(SELECT jsonb_array_elements_text(key))::text END
        FROM jsonb_array_elements(keys) key)
$$;


--
-- Name: _verify_view_look_up(integer, text[], boolean); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._verify_view_look_up(capture integer, keys text[], by_text boolean) RETURNS TABLE(version text, image bytea, readable boolean)
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET array_nulls TO 'on'
    AS $_$
DECLARE
    p constant record := _view_parts(capture);
BEGIN
    RETURN QUERY EXECUTE format($sql$
        SELECT CASE WHEN present OR NOT readable THEN md5(image) END, image, readable
        FROM _find_documents($1, $2, true, $3) JOIN unnest($2) WITH ORDINALITY k (key_text, n) USING (n),
            _image_of($4, CASE cardinality($4) WHEN 1 THEN ARRAY[key_text] ELSE key_text::text[] END) key, LATERAL (SELECT %s) sent (image)
        ORDER BY n
        $sql$, _send_sql('coalesce(document, CASE WHEN readable THEN key ELSE _image_of($5, NULL) || key END)'))
        USING capture, keys, by_text, p.key_names, p.column_names;
END $_$;


--
-- Name: _verify_view_next(integer, text[], integer); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._verify_view_next(capture integer, after text[], size integer) RETURNS TABLE(last text[])
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
    RETURN QUERY SELECT texts FROM _view_range_end(capture, after, size) texts WHERE texts IS NOT NULL;
END $$;


--
-- Name: _verify_view_pending(integer, bigint); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._verify_view_pending(capture integer, up_to bigint) RETURNS bigint
    LANGUAGE sql STABLE SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET jit TO 'off'
    AS $$
    SELECT _verify_pending(capture, up_to) + (SELECT changes FROM _verify_view_unlinked(capture, up_to))
        + (SELECT coalesce(sum(size), 0) FROM _stale_of(capture) WHERE id <= up_to)
$$;


--
-- Name: _verify_view_rows(integer, text[], text[]); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._verify_view_rows(capture integer, after text[], last text[]) RETURNS TABLE(version text, image bytea, readable boolean)
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
    RETURN QUERY
    SELECT md5(t.image), t.image, true FROM _view_parts(capture, after => after, last => last) p,
        _query_view(format('SELECT %s FROM %s ORDER BY %s', _send_sql(p.image), p.whole_rows, p.key_list)) AS t (image bytea);
EXCEPTION WHEN OTHERS THEN
    IF NOT _is_row_error(capture, SQLSTATE) THEN
        RAISE;
    END IF;
    RETURN QUERY SELECT * FROM _verify_view_look_up(capture, _view_keys(capture, after, last, NULL), true) f WHERE f.version IS NOT NULL;
END $$;


--
-- Name: _verify_view_undelivered(integer, jsonb, boolean); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._verify_view_undelivered(capture integer, keys jsonb, by_text boolean) RETURNS TABLE(n integer, first_id bigint, failed boolean)
    LANGUAGE sql STABLE SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET enable_nestloop TO 'off'
    SET jit TO 'off'
    AS $$
    SELECT n, coalesce(min(id) FILTER (WHERE NOT failed), min(id)), bool_and(failed) FROM (
        SELECT * FROM _verify_undelivered(capture, keys, by_text)
        UNION ALL
        SELECT place::integer - 1, id, failed FROM unnest(_verify_view_keys(keys)) WITH ORDINALITY k (key_text, place) JOIN (
            SELECT id, unnest(s.keys), false FROM _stale_of(capture) s
            UNION ALL
            SELECT id, key_text, true FROM _view_failure WHERE capture_id = capture
        ) unbuilt (id, key_text, failed) USING (key_text)
    ) undelivered (n, id, failed) GROUP BY n
$$;


--
-- Name: _verify_view_unlinked(integer, bigint); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._verify_view_unlinked(capture integer, up_to bigint) RETURNS TABLE(changes bigint, newest bigint)
    LANGUAGE sql STABLE SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET jit TO 'off'
    AS $$
    SELECT count(*), max(changes.id) FROM _capture_to_verify(capture) c, LATERAL (SELECT id FROM _changes_of(c.id)) changes WHERE changes.id <= up_to
$$;


--
-- Name: _view_counts(integer); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._view_counts(queue_id integer, OUT pending bigint, OUT failed bigint, OUT oldest timestamp with time zone) RETURNS record
    LANGUAGE plpgsql STABLE PARALLEL RESTRICTED
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET jit TO 'off'
    AS $$
BEGIN
    SELECT coalesce(sum(n), 0), (SELECT count(*) FROM _view_failure WHERE capture_id IN (SELECT _views_of(queue_id))), min(since)
    INTO pending, failed, oldest FROM _views_of(queue_id) capture, LATERAL (
        SELECT count(*), min(captured_at) FROM _changes_of(capture)
        UNION ALL
        SELECT sum(size), min(captured_at) FROM _stale_of(capture)
    ) waiting (n, since);
END $$;


--
-- Name: _view_definition(regclass); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._view_definition(source regclass) RETURNS text
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET "DateStyle" TO 'ISO, MDY'
    SET "IntervalStyle" TO 'postgres'
    SET extra_float_digits TO '3'
    SET bytea_output TO 'hex'
    SET lc_monetary TO 'C'
    AS $$
BEGIN
    RETURN (SELECT string_agg(pg_get_viewdef(relation), '' ORDER BY relation::text) FROM _view_relations(source) WHERE rule IS NOT NULL);
END $$;


--
-- Name: _view_functions(regclass); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._view_functions(source regclass) RETURNS TABLE(name text, may_read boolean)
    LANGUAGE sql STABLE ROWS 10
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET jit TO 'off'
    AS $$
    SELECT p.oid::regprocedure::text, p.oid >= 16384
    FROM _view_relations(source), regexp_matches(tree, ' :(?:funcid|opfuncid) ([0-9]+) ', 'g') matched JOIN pg_proc p ON p.oid = matched[1]::oid
    WHERE provolatile = 'v' OR provolatile = 's'
        AND (p.oid >= 16384 OR proname IN ('now', 'transaction_timestamp', 'statement_timestamp', 'current_setting')
            OR proname = 'age' AND pronargs = 1)
    UNION
    SELECT 'CURRENT_DATE, CURRENT_TIMESTAMP, CURRENT_USER or the like', false FROM _view_relations(source) WHERE strpos(tree, '{SQLVALUEFUNCTION ') > 0
$$;


--
-- Name: _view_key_columns(rowpost._capture); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._view_key_columns(c rowpost._capture) RETURNS TABLE(place integer, name text, type text, operators regnamespace)
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
BEGIN
    IF NOT c.key_names <@ _column_names(c.source) THEN
        RAISE undefined_table USING MESSAGE = format('view %s was dropped, or has lost a column of its key', _source_name(c));
    END IF;
    RETURN QUERY
    SELECT array_position(c.key_names, a.attname::text), a.attname::text COLLATE "default", format_type(t.oid, -1), coalesce((
            SELECT oprnamespace FROM pg_operator WHERE (oprname, oprleft, oprright, oprnamespace) = ('=', t.oid, t.oid, t.typnamespace)),
        'pg_catalog'::regnamespace)::regnamespace
    FROM pg_attribute a CROSS JOIN _base_type(a.atttypid, -1) b JOIN pg_type t ON t.oid = b.type
    WHERE a.attrelid = c.source AND a.attname = ANY (c.key_names) ORDER BY 1;
END $$;


--
-- Name: _view_keys(integer, text[], text[], bigint); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._view_keys(capture integer, after text[], last text[], most bigint) RETURNS text[]
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    keys text[];
BEGIN
    RETURN ARRAY(
        SELECT t.key_text FROM _view_parts(capture, after => after, last => last, most => most) p,
            _query_view(format('SELECT %s FROM %s ORDER BY %s', p.key_text, p.key_rows, p.key_list)) AS t (key_text text));
EXCEPTION WHEN OTHERS THEN
    IF NOT _is_row_error(capture, SQLSTATE) THEN
        RAISE;
    END IF;
    keys := ARRAY(
        SELECT CASE cardinality(texts) WHEN 1 THEN texts[1] ELSE texts::text END
        FROM _possible_keys(capture, after, last, most) WITH ORDINALITY k (texts, place) GROUP BY texts ORDER BY min(place));
    RETURN ARRAY(SELECT keys[n] FROM _find_documents(capture, keys, false, true) WHERE present OR NOT readable ORDER BY n);
END $$;


--
-- Name: _view_lock(integer, text); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._view_lock(capture integer, what text) RETURNS bigint
    LANGUAGE sql STABLE
    RETURN (((('rowpost._stale'::regclass)::oid)::bigint << 31) | (((capture * 32) + CASE what WHEN 'steps'::text THEN 16 WHEN 'walk'::text THEN 17 ELSE (what)::integer END))::bigint);


--
-- Name: _view_parts(integer, text[], text[], text[], bigint, bigint); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._view_parts(capture integer, keys text[] DEFAULT NULL::text[], after text[] DEFAULT NULL::text[], last text[] DEFAULT NULL::text[], skip bigint DEFAULT NULL::bigint, most bigint DEFAULT NULL::bigint, OUT whole_rows text, OUT key_rows text, OUT column_names text[], OUT key_names text[], OUT key_list text, OUT key_texts text, OUT key_text text, OUT image text, OUT given text, OUT is_given text) RETURNS record
    LANGUAGE plpgsql STABLE SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET array_nulls TO 'on'
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    AS $_$
DECLARE
    c constant _capture := _view_to_read(capture);
    has_key text;
    typed_keys text;
    clauses text;
BEGIN
    column_names := c.known_columns;
    key_names := c.key_names;
    image := '(OPERATOR(rowpost.#) new.*)::rowpost._image';
    WITH columns AS (
        SELECT *, format('new.%I::%s OPERATOR(%s.=)', name, type, operators) AS equals, format('pg_catalog.format(''%%s'', new.%I)', name) AS own_text,
            CASE cardinality(c.key_names) WHEN 1 THEN keys ELSE ARRAY(SELECT (k::text[])[place] FROM unnest(keys) k) END AS texts
        FROM _view_key_columns(c)
    )
    SELECT string_agg(format('new.%I', name), ', '), string_agg(format('new.%I::%s', name, type), ', '),
        format('ARRAY[%s]', string_agg(own_text, ', ')), _key_text_sql(array_agg(own_text)),
        string_agg(CASE cardinality(keys) WHEN 1 THEN format('%s %L::%s', equals, texts[1], type)
            ELSE format('%s ANY (%L::%s[])', equals, texts, type) END, ' AND '),
        format('ROWS FROM (%s, pg_catalog.unnest(%L::text[])) WITH ORDINALITY k (%s, key_text, n)',
            string_agg(format('pg_catalog.unnest(%L::text[])', texts), ', '), keys, string_agg('c' || place, ', ')),
        string_agg(format('%s k.c%s::%s', equals, place, type), ' AND ')
    INTO key_list, typed_keys, key_texts, key_text, has_key, given, is_given FROM columns;
    IF cardinality(c.key_names) > 1 AND cardinality(keys) > 1 THEN
        has_key := format('%s AND EXISTS (SELECT FROM %s WHERE %s)', has_key, given, is_given);
    END IF;
    clauses := concat('FROM ', c.source, ' new WHERE ', CASE WHEN keys IS NULL THEN _view_range_sql(c, after, last) ELSE has_key END,
        ' ORDER BY ' || key_list || ' OFFSET ' || skip, ' LIMIT ' || most);
    whole_rows := format('_run_view(%L, %L, $1, NULL::%s) new', _view_settings(c), 'SELECT new.* ' || clauses, c.source);
    key_rows := _key_rows_sql(c, format('SELECT %s %s', typed_keys, clauses));
END $_$;


--
-- Name: _view_pointer(integer); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._view_pointer(capture integer) RETURNS regclass
    LANGUAGE sql STABLE
    RETURN (concat('rowpost._view_pointer_', capture))::regclass;


--
-- Name: _view_range_end(integer, text[], integer); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._view_range_end(capture integer, after text[], size integer) RETURNS text[]
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
    RETURN (
        SELECT t.texts FROM _view_parts(capture, after => after, skip => size - 1, most => 1) p,
            _query_view(format('SELECT %s FROM %s', p.key_texts, p.key_rows)) AS t (texts text[]));
EXCEPTION WHEN OTHERS THEN
    IF NOT _is_row_error(capture, SQLSTATE) THEN
        RAISE;
    END IF;
    RETURN (SELECT texts FROM _possible_keys(capture, after, NULL, size) texts OFFSET size - 1);
END $$;


--
-- Name: _view_range_sql(rowpost._capture, text[], text[]); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._view_range_sql(c rowpost._capture, after text[], last text[]) RETURNS text
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
    RETURN (SELECT string_agg(format('pg_catalog.num_nulls(new.%I) OPERATOR(pg_catalog.=) 0 AND ', name), '') FROM unnest(c.key_names) name)
        || _range_sql(c, after, last);
END $$;


--
-- Name: _view_relations(regclass); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._view_relations(source regclass) RETURNS TABLE(relation regclass, rule oid, tree text)
    LANGUAGE sql STABLE ROWS 10
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET jit TO 'off'
    AS $$
    WITH RECURSIVE reached (relation) AS (
        SELECT source::oid
        UNION
        SELECT matched[1]::oid FROM reached JOIN pg_class r ON r.oid = relation AND relkind = 'v'
        JOIN pg_rewrite ON ev_class = relation AND ev_type = '1', regexp_matches(ev_action::text, ' :rtekind 0 :relid ([0-9]+) ', 'g') matched
    )
    SELECT relation::regclass, w.oid, w.ev_action::text
    FROM reached JOIN pg_class r ON r.oid = relation LEFT JOIN pg_rewrite w ON ev_class = relation AND ev_type = '1' AND relkind = 'v'
$$;


--
-- Name: _view_settings(rowpost._capture); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._view_settings(c rowpost._capture) RETURNS jsonb
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
DECLARE
    settings jsonb;
BEGIN
    SELECT v.settings || jsonb_build_object('TimeZone', time_zone, 'search_path', search_path) INTO STRICT settings
    FROM _view v WHERE capture_id = c.id;
    RETURN CASE WHEN EXISTS (SELECT FROM pg_attribute WHERE attrelid = c.source AND attname = ANY (c.key_names) AND _has_money(atttypid))
        THEN settings - 'lc_monetary' ELSE settings END;
END $$;


--
-- Name: _view_tables(regclass); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._view_tables(source regclass) RETURNS TABLE(base_table regclass, used text[])
    LANGUAGE sql STABLE ROWS 10
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET jit TO 'off'
    AS $$
    WITH relations AS (SELECT * FROM _view_relations(source))
    SELECT t.relation, CASE
        WHEN named.needs_all OR EXISTS (
            SELECT FROM relations v WHERE strpos(v.tree, format(' :varattno 0 :vartype %s ', r.reltype)) > 0
                OR strpos(v.tree, ' :varattno 0 :vartype 2249 ') > 0 AND v.tree ~ ' :quals .* :alias [{]ALIAS [^{}]*[}] :rtindex ')
            THEN _sorted(_column_names(t.relation))
        ELSE _sorted(coalesce(named.names, '{}')) END
    FROM relations t JOIN pg_class r ON r.oid = t.relation, LATERAL (
        SELECT array_agg(attname::text) AS names, bool_or(attgenerated = 'v' OR attnum < 0 AND attname <> 'tableoid') AS needs_all
        FROM pg_depend JOIN pg_attribute ON attrelid = refobjid AND attnum = refobjsubid
        WHERE classid = 'pg_rewrite'::regclass AND objid = ANY (ARRAY(SELECT rule FROM relations))
            AND refclassid = 'pg_class'::regclass AND refobjid = t.relation
    ) named
    WHERE t.rule IS NULL
$$;


--
-- Name: _view_to_read(integer); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._view_to_read(capture integer) RETURNS rowpost._capture
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    c _capture;
BEGIN
    SELECT s.* INTO STRICT c FROM _capture s JOIN _view ON capture_id = s.id WHERE s.id = capture AND _may(queue_id, '{worker,operator,admin}');
    RETURN c;
END $$;


--
-- Name: _view_was_altered(rowpost._capture); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._view_was_altered(c rowpost._capture) RETURNS boolean
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
DECLARE
    versions constant jsonb := c.observed -> 'view' -> 'versions';
BEGIN
    RETURN EXISTS (SELECT FROM jsonb_each_text(versions -> 'rules') WHERE value <> (SELECT xmin::text FROM pg_rewrite WHERE oid = key::oid))
        OR EXISTS (SELECT FROM jsonb_each_text(versions -> 'functions') WHERE value <> (SELECT xmin::text FROM pg_proc WHERE oid = key::oid));
END $$;


--
-- Name: _view_work(integer); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._view_work(queue_id integer) RETURNS TABLE(step text, link_id integer, capture_id integer)
    LANGUAGE plpgsql STABLE SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    AS $$
DECLARE
    capture integer;
    parts bigint[];
BEGIN
    FOR capture IN SELECT _views_of(queue_id) LOOP
        parts := _open_view_parts(capture);
        RETURN QUERY
        SELECT 'link', l.id, capture FROM _link l
        WHERE l.capture_id = capture AND (EXISTS (SELECT FROM ONLY _change ch WHERE ch.link_id = l.id) OR _has_changes(l.id, parts))
        UNION ALL
        SELECT 'walk', NULL, capture FROM _backfill b WHERE b.capture_id = capture AND state = 'running' AND NOT walked;
        IF FOUND OR EXISTS (SELECT FROM _stale s WHERE part = ANY (parts) AND s.capture_id = capture) THEN
            RETURN QUERY VALUES ('build', NULL::integer, capture);
        END IF;
    END LOOP;
END $$;


--
-- Name: _views_of(integer); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._views_of(queue_id integer) RETURNS SETOF integer
    LANGUAGE plpgsql STABLE ROWS 2
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
    RETURN QUERY
    SELECT c.id FROM _view v JOIN _capture c ON c.id = v.capture_id
    WHERE c.queue_id = _views_of.queue_id AND (c.active OR EXISTS (SELECT FROM pg_class WHERE oid = c.source));
END $$;


--
-- Name: _wait_for_claims(integer); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._wait_for_claims(queue_id integer) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET lock_timeout TO '3s'
    AS $$
BEGIN
    EXECUTE format('LOCK TABLE _lane_%s IN EXCLUSIVE MODE', queue_id);
END $$;


--
-- Name: _waits_for_route(text, text); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._waits_for_route(reason text, route text) RETURNS boolean
    LANGUAGE sql IMMUTABLE
    RETURN ((reason = ANY (ARRAY['route_down'::text, 'sink_busy'::text])) AND (route IS NOT NULL));


--
-- Name: _walk_step(integer, integer); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._walk_step(capture integer, most integer) RETURNS integer
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET lock_timeout TO '200ms'
    SET jit TO 'off'
    AS $$
DECLARE
    walk record;
    last text[];
    cause text;
BEGIN
    SELECT * INTO walk FROM _claim_walk(capture, most);
    IF NOT FOUND THEN
        RETURN 0;
    END IF;
    BEGIN
        last := _view_range_end(capture, walk.after, most);
        PERFORM _mark_stale(capture, _view_keys(capture, walk.after, last, NULL), true, walk.backfill, clock_timestamp());
    EXCEPTION WHEN OTHERS OR query_canceled THEN
        IF NOT (_is_row_error(capture, SQLSTATE) OR SQLSTATE = '57014' AND most = 1) THEN
            RAISE;
        END IF;
        cause := 'listing the view''s keys raised error ' || SQLSTATE; -- The message may quote a row, which a monitor must not see.
    END;
    PERFORM _end_walk(capture, walk.backfill, last, cause);
    RETURN most;
END $$;


--
-- Name: _was_abandoned(xid); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._was_abandoned(locker xid) RETURNS boolean
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    wide xid8 := _full_xid(locker);
BEGIN
    RETURN locker <> '0' AND wide < pg_snapshot_xmax(pg_current_snapshot()) AND pg_xact_status(wide) IS NOT DISTINCT FROM 'aborted';
END $$;


--
-- Name: _was_attached(oid); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._was_attached(partition oid) RETURNS boolean
    LANGUAGE sql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
    SELECT NOT EXISTS (
        SELECT FROM pg_attribute own JOIN pg_attribute system ON system.attrelid = own.attrelid AND system.attnum = -1
        WHERE own.attrelid = partition AND own.attnum > 0 AND NOT own.attisdropped AND own.xmin = system.xmin AND own.cmin = system.cmin)
        AND pg_relation_size(partition) > 0
$$;


--
-- Name: _watched_tables(rowpost._capture); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._watched_tables(c rowpost._capture) RETURNS SETOF regclass
    LANGUAGE plpgsql STABLE ROWS 5
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
    IF EXISTS (SELECT FROM pg_class WHERE oid = c.source AND relkind = 'v') THEN
        RETURN QUERY SELECT DISTINCT m FROM _link l, _members(l.base_table) m WHERE l.capture_id = c.id;
    ELSE
        RETURN QUERY SELECT * FROM _members(c.source);
    END IF;
END $$;


--
-- Name: _with_first_name(rowpost._capture); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._with_first_name(c rowpost._capture) RETURNS regclass
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
    RETURN (SELECT r.oid FROM pg_class r JOIN pg_namespace n ON n.oid = relnamespace WHERE nspname = c.schema_name AND relname = c.table_name);
END $$;


--
-- Name: _with_former_names(rowpost._image, oid, jsonb); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._with_former_names(image rowpost._image, relation oid, numbers jsonb) RETURNS rowpost._image
    LANGUAGE sql STABLE STRICT
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
    SELECT image || _image_of(coalesce(array_agg(key), '{}'),
        coalesce(array_agg(image -> (pg_identify_object_as_address('pg_class'::regclass, relation, value::integer)).object_names[3]), '{}'))
    FROM jsonb_each_text(numbers) WHERE NOT image ?& ARRAY[key]
$$;


--
-- Name: _withheld_columns(rowpost._capture); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._withheld_columns(c rowpost._capture) RETURNS text[]
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
    RETURN ARRAY(
        SELECT name FROM unnest(_without(_column_names(c.source), c.known_columns)) name
        WHERE name = ANY (c.columns) OR name <> ALL (c.except_columns));
END $$;


--
-- Name: _without(text[], text[]); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._without(names text[], unwanted text[]) RETURNS text[]
    LANGUAGE sql IMMUTABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
    SELECT ARRAY(SELECT name FROM unnest(names) name WHERE name <> ALL (coalesce(unwanted, '{}')))
$$;


--
-- Name: _without_positions(text); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._without_positions(tree text) RETURNS text
    LANGUAGE sql IMMUTABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
    SELECT regexp_replace(tree, ' :[a-z_]*(location|stmt_len|_start|_end) -?[0-9]+', '', 'g')
$$;


--
-- Name: _write_state(text); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._write_state(queue text, OUT version text, OUT writers text) RETURNS record
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $_$
DECLARE
    q _queue := _queue_for(queue, '{operator,admin,worker}');
BEGIN
    version := concat(pg_sequence_last_value('_event_id'), ' ', (SELECT sum(fingerprint) FROM _installation i, _fingerprints(q.id, NULL, i.version)));
    SELECT string_agg(DISTINCT coalesce('process ' || l.pid, 'a prepared transaction'), ', ') INTO writers
    FROM pg_locks l LEFT JOIN pg_class r ON r.oid = l.relation LEFT JOIN pg_namespace n ON n.oid = r.relnamespace
    WHERE l.database = (SELECT oid FROM pg_database WHERE datname = current_database()) AND CASE
        -- Whoever creates a table locks its schema.
        WHEN l.locktype = 'object'
            THEN l.classid = 'pg_namespace'::regclass AND l.objid IN (SELECT oid FROM pg_namespace WHERE nspname !~ '^(pg_.*|rowpost)$')
        -- A reader of large objects has this lock too, but no transaction id.
        WHEN r.oid = 'pg_largeobject'::regclass
            THEN l.mode = 'RowExclusiveLock' AND l.virtualtransaction IN (SELECT virtualtransaction FROM pg_locks WHERE locktype = 'transactionid')
        ELSE l.mode IN ('RowExclusiveLock', 'ShareRowExclusiveLock', 'ExclusiveLock', 'AccessExclusiveLock') AND l.locktype = 'relation'
            AND r.relkind IN ('r', 'p', 'm') AND r.relpersistence <> 't' AND n.nspname NOT IN ('rowpost', 'pg_catalog') END;
END $_$;


--
-- Name: alter_queue(text, interval); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost.alter_queue(queue text, keep_processed interval) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    q _queue := _lock_queue(queue, '{admin}');
BEGIN
    PERFORM _check_keep_processed(keep_processed);
    UPDATE _queue SET keep_processed = alter_queue.keep_processed WHERE id = q.id;
END $$;


--
-- Name: FUNCTION alter_queue(queue text, keep_processed interval); Type: COMMENT; Schema: rowpost; Owner: -
--

COMMENT ON FUNCTION rowpost.alter_queue(queue text, keep_processed interval) IS 'Sets how long a queue keeps its processed events.';


--
-- Name: backfill(text, regclass, text); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost.backfill(queue text, source regclass DEFAULT NULL::regclass, filter text DEFAULT NULL::text) RETURNS SETOF bigint
    LANGUAGE plpgsql
    AS $$
DECLARE
    checked_table constant text := pg_catalog.concat('r', pg_catalog.md5(pg_catalog.gen_random_uuid()::text));
    relation regclass;
BEGIN
    FOR relation IN SELECT rowpost._backfill_sources(queue, source) LOOP
        IF filter IS NULL THEN
            RETURN NEXT rowpost._start_backfill(queue, relation, NULL, NULL);
            CONTINUE;
        END IF;
        EXECUTE pg_catalog.format('CREATE TEMPORARY TABLE %s (LIKE %s, CHECK (%s))',
            checked_table, relation, rowpost._filter_condition(relation, filter, checked_table));
        RETURN NEXT rowpost._start_backfill(queue, relation, filter, pg_catalog.concat('pg_temp.', checked_table)::regclass);
        EXECUTE pg_catalog.format('DROP TABLE pg_temp.%s', checked_table);
    END LOOP;
END $$;


--
-- Name: FUNCTION backfill(queue text, source regclass, filter text); Type: COMMENT; Schema: rowpost; Owner: -
--

COMMENT ON FUNCTION rowpost.backfill(queue text, source regclass, filter text) IS 'Asks workers to send the existing rows of one captured table, or of all; with a filter, only those that meet it. Returns an id for each.';


--
-- Name: cancel_backfill(bigint); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost.cancel_backfill(id bigint) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    queue constant text := (
        SELECT q.name FROM _backfill b JOIN _capture c ON c.id = b.capture_id JOIN _queue q ON q.id = c.queue_id
        WHERE b.id = cancel_backfill.id);
BEGIN
    IF queue IS NULL THEN
        RAISE undefined_object USING MESSAGE = format('backfill %s does not exist', id), HINT = 'rowpost.backfills lists them.';
    END IF;
    PERFORM _queue_for(queue, '{operator,admin}');
    UPDATE _backfill b SET state = 'cancelled' WHERE b.id = cancel_backfill.id AND state = 'running';
    DELETE FROM _backfill_skip WHERE backfill_id = cancel_backfill.id;
END $$;


--
-- Name: FUNCTION cancel_backfill(id bigint); Type: COMMENT; Schema: rowpost; Owner: -
--

COMMENT ON FUNCTION rowpost.cancel_backfill(id bigint) IS 'Stops a running backfill. The rows that it has queued are still delivered.';


--
-- Name: cancel_replay(text); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost.cancel_replay(queue text) RETURNS bigint
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET jit TO 'off'
    SET enable_nestloop TO 'off'
    SET lock_timeout TO '60s'
    AS $_$
DECLARE
    q _queue := _queue_for(queue, '{operator,admin}');
    last_events bigint[];
    hashes bigint[];
    copied bigint;
    any_replayed boolean;
BEGIN
    PERFORM _require_read_committed('cancel_replay', 'to see what the workers have delivered');
    PERFORM pg_advisory_xact_lock('_replay'::regclass::oid::bigint << 31 | q.id);
    EXECUTE format('SELECT EXISTS (SELECT FROM _parked_%s WHERE replayed)', q.id) INTO any_replayed;
    IF NOT any_replayed AND NOT EXISTS (SELECT FROM _replay WHERE queue_id = q.id) THEN
        RETURN 0;
    END IF;
    EXECUTE format('LOCK TABLE _lane_%s IN EXCLUSIVE MODE', q.id);
    PERFORM _lock_lanes_of(q.id, NULL);
    last_events := _last_replayed_events(q);

    -- A leased event holds its key until the answer comes.
    EXECUTE format($sql$
        WITH removed AS (DELETE FROM _parked_%s WHERE replayed AND id NOT IN (SELECT unnest($1)) AND status <> 'leased' RETURNING key_hash)
        SELECT ARRAY(TABLE removed)
        $sql$, q.id) INTO hashes USING last_events;
    -- A key with a newer event that is leased ends at that one.
    EXECUTE _copy_for_replay_sql(q, format($sql$
        FROM _history_%1$s h WHERE id IN (SELECT unnest($1)) AND outcome = 'p'
            AND NOT EXISTS (SELECT FROM _parked_%1$s p WHERE p.key_hash = h.key_hash AND p.id > h.id AND status = 'leased')
        $sql$, q.id)) USING last_events;
    GET DIAGNOSTICS copied = ROW_COUNT;
    INSERT INTO _replay (queue_id) SELECT q.id WHERE copied > 0;
    UPDATE _replay SET cancelled = true WHERE queue_id = q.id;
    PERFORM _release(q.id, ARRAY(SELECT DISTINCT unnest(hashes)), 100), _restore_probes(q.id);
    RETURN cardinality(hashes);
END $_$;


--
-- Name: FUNCTION cancel_replay(queue text); Type: COMMENT; Schema: rowpost; Owner: -
--

COMMENT ON FUNCTION rowpost.cancel_replay(queue text) IS 'Ends a queue''s replay, and returns how many events it won''t send. A key that has had part of it gets its newest event again.';


--
-- Name: capture(text, regclass, text[], text[], text, text[], boolean, boolean, boolean); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost.capture(queue text, source regclass, columns text[] DEFAULT NULL::text[], except_columns text[] DEFAULT NULL::text[], filter text DEFAULT NULL::text, key text[] DEFAULT NULL::text[], always boolean DEFAULT NULL::boolean, replace boolean DEFAULT false, send_new_columns boolean DEFAULT NULL::boolean) RETURNS void
    LANGUAGE plpgsql
    SET lock_timeout TO '2s'
    AS $$
BEGIN
    IF rowpost._install_capture(queue, source, columns, except_columns, filter, key, always, replace, send_new_columns) THEN
        PERFORM rowpost._lend_sequences(ARRAY[source]);
    END IF;
END $$;


--
-- Name: FUNCTION capture(queue text, source regclass, columns text[], except_columns text[], filter text, key text[], always boolean, replace boolean, send_new_columns boolean); Type: COMMENT; Schema: rowpost; Owner: -
--

COMMENT ON FUNCTION rowpost.capture(queue text, source regclass, columns text[], except_columns text[], filter text, key text[], always boolean, replace boolean, send_new_columns boolean) IS 'Installs the triggers that write a table''s changes to a queue. Repeating it is harmless; other options need replace.';


--
-- Name: capture_schema(text, text, text[]); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost.capture_schema(queue text, schema text, except_tables text[] DEFAULT '{}'::text[]) RETURNS TABLE(source text, captured boolean, reason text)
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    t record;
    done regclass[] := '{}';
    partitions regclass[] := '{}';
    hint text;
BEGIN
    PERFORM _lock_tables(ARRAY(SELECT s.source FROM _register_schema(queue, schema, except_tables) s WHERE s.reason IS NULL), false);
    FOR t IN SELECT * FROM _register_schema(queue, schema, except_tables) LOOP
        CONTINUE WHEN t.source = ANY (partitions); -- of a table that is captured now
        source := t.source::text;
        captured := t.captured;
        reason := t.reason;
        IF reason IS NULL THEN
            BEGIN
                PERFORM _install_capture(queue, t.source, NULL, NULL, NULL, t.key, NULL, false, NULL);
                captured := true;
                done := done || t.source;
                partitions := partitions || ARRAY(SELECT m FROM _members(t.source) m WHERE m <> t.source);
            EXCEPTION WHEN syntax_error_or_access_rule_violation THEN
                GET STACKED DIAGNOSTICS hint = PG_EXCEPTION_HINT;
                reason := concat_ws('. ', SQLERRM, nullif(hint, ''));
            END;
        END IF;
        RETURN NEXT;
    END LOOP;
    PERFORM _lend_sequences(done);
END $$;


--
-- Name: FUNCTION capture_schema(queue text, schema text, except_tables text[]); Type: COMMENT; Schema: rowpost; Owner: -
--

COMMENT ON FUNCTION rowpost.capture_schema(queue text, schema text, except_tables text[]) IS 'Captures every table of a schema that it can. Returns a row for each, with the reason if it was not captured now.';


--
-- Name: capture_view(text, regclass, text[], jsonb, boolean, text, boolean); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost.capture_view(queue text, source regclass, key text[], links jsonb DEFAULT NULL::jsonb, replace boolean DEFAULT false, time_zone text DEFAULT NULL::text, always boolean DEFAULT NULL::boolean) RETURNS TABLE(base_table text, query text, derived boolean)
    LANGUAGE plpgsql
    SET lock_timeout TO '2s'
    AS $_$
BEGIN
    IF pg_catalog.jsonb_path_exists(links, 'strict $ ? (@.type() != "object" || exists(@.* ? (@.type() != "string")))') THEN
        RAISE invalid_parameter_value USING MESSAGE = 'links must be a JSON object, with a query for each table that it names',
            HINT = 'For example: {"public.actor": "SELECT film_id FROM changed JOIN public.film_actor USING (actor_id)"}';
    END IF;
    RETURN QUERY
    SELECT installed.*
    FROM rowpost._register_view(queue, source, key, ARRAY(SELECT g.key::pg_catalog.regclass FROM pg_catalog.jsonb_each_text(links) g),
            ARRAY(SELECT g.value FROM pg_catalog.jsonb_each_text(links) g), pg_catalog.current_schemas(false), replace, time_zone, always) registered,
        rowpost._install_view(queue, registered.capture, registered.needs_triggers, registered.removed) installed;
EXCEPTION WHEN lock_not_available THEN
    RAISE lock_not_available USING
        MESSAGE = pg_catalog.format('a long transaction is using a table of view %s or queue %L, so capture_view gave up', source, queue),
        HINT = 'Try again when it has ended; pg_stat_activity shows it.';
END $_$;


--
-- Name: FUNCTION capture_view(queue text, source regclass, key text[], links jsonb, replace boolean, time_zone text, always boolean); Type: COMMENT; Schema: rowpost; Owner: -
--

COMMENT ON FUNCTION rowpost.capture_view(queue text, source regclass, key text[], links jsonb, replace boolean, time_zone text, always boolean) IS 'Keeps a queue''s destination equal to a view, by triggers on its tables. Returns the links. Repeating it is harmless.';


--
-- Name: create_queue(text, integer, interval); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost.create_queue(queue text, lanes integer DEFAULT 16, keep_processed interval DEFAULT '01:00:00'::interval) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET lock_timeout TO '10s'
    AS $_$
DECLARE
    q _queue;
BEGIN
    IF queue IS NULL OR length(queue) NOT BETWEEN 1 AND 63 OR queue ~ '[[:cntrl:]]|^ | $' THEN
        RAISE invalid_parameter_value USING
            MESSAGE = 'a queue''s name must have 1 to 63 characters, with no control character and no space at either end';
    ELSIF lanes IS NULL OR lanes NOT BETWEEN 1 AND 256 THEN
        RAISE invalid_parameter_value USING MESSAGE = 'lanes must be from 1 to 256';
    END IF;
    PERFORM _check_keep_processed(keep_processed);
    PERFORM _lock_installation();

    IF EXISTS (SELECT FROM _queue WHERE name = queue) THEN
        q := _queue_for(queue, '{admin}');
        IF lanes NOT IN (q.lanes, 16) THEN
            RAISE invalid_parameter_value USING MESSAGE = format('queue %L has %s lanes, and lanes are fixed', queue, q.lanes),
                HINT = 'Drain and drop the queue first, or create one with another name.';
        ELSIF (lanes, keep_processed) <> (q.lanes, q.keep_processed) THEN
            RAISE NOTICE 'queue % exists, and keeps its % lanes and keep_processed of %', quote_literal(queue), q.lanes,
                q.keep_processed USING HINT = 'rowpost.alter_queue changes keep_processed.';
        END IF;
        RETURN;
    ELSIF NOT _may(NULL, '{admin}') THEN
        RAISE insufficient_privilege USING MESSAGE = 'permission denied: creating a queue needs admin access on all queues';
    END IF;

    INSERT INTO _queue (name, lanes, keep_processed) VALUES (queue, lanes, keep_processed) RETURNING * INTO q;
    PERFORM _create_storage(q);
    PERFORM _generate_emit(q);
    PERFORM _generate_queue_ids();
    PERFORM _generate_all_events();
    PERFORM _apply_grants();
END $_$;


--
-- Name: FUNCTION create_queue(queue text, lanes integer, keep_processed interval); Type: COMMENT; Schema: rowpost; Owner: -
--

COMMENT ON FUNCTION rowpost.create_queue(queue text, lanes integer, keep_processed interval) IS 'Creates a queue. Repeating it is harmless. Lanes are fixed; a keep_processed of 0 keeps no history.';


--
-- Name: discard(text, bigint[]); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost.discard(queue text, ids bigint[]) RETURNS bigint
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $_$
DECLARE
    q _queue := _queue_for(queue, '{operator,admin}');
    lanes smallint[] := _lock_lanes_of(q.id, coalesce(ids, '{}'));
    parked_ids bigint[];
    hashes bigint[];
BEGIN
    EXECUTE format($sql$
        SELECT array_agg(id), array_agg(key_hash) FROM _parked_%s
        WHERE id = ANY ($1) AND lane = ANY ($2) AND reason NOT IN ('covered', 'released')
        $sql$, q.id) INTO parked_ids, hashes USING ids, lanes;
    IF parked_ids IS NOT NULL THEN
        PERFORM _end_parked(q.id, '''d''', 'id = ANY ($1)', parked_ids);
        PERFORM _change_keys(q.id, 'HOLD_COVERED', '{}', hashes, parked_ids);
        PERFORM _release(q.id, hashes, 10000), _restore_probes(q.id);
    END IF;
    RETURN coalesce(cardinality(parked_ids), 0) + _end_view_failures(q.id, coalesce(ids, '{}'), false);
END $_$;


--
-- Name: FUNCTION discard(queue text, ids bigint[]); Type: COMMENT; Schema: rowpost; Owner: -
--

COMMENT ON FUNCTION rowpost.discard(queue text, ids bigint[]) IS 'Discards failed, retrying, leased or held events, and returns how many. Events that were held behind them become pending.';


--
-- Name: drop_queue(text, boolean); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost.drop_queue(queue text, force boolean DEFAULT false) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
    PERFORM _take_back_rights(source, rights) FROM _uncapture_all(queue);
    -- Last, because the caller's access may end with the queue.
    PERFORM _drop_queue(queue, force);
EXCEPTION WHEN lock_not_available THEN
    RAISE lock_not_available USING
        MESSAGE = format('a long transaction is using queue %L or one of its tables, so drop_queue gave up', queue),
        HINT = 'Try again when it has ended; pg_stat_activity shows it.';
END $$;


--
-- Name: FUNCTION drop_queue(queue text, force boolean); Type: COMMENT; Schema: rowpost; Owner: -
--

COMMENT ON FUNCTION rowpost.drop_queue(queue text, force boolean) IS 'Drops a queue with its triggers and history. Undelivered events need force.';


--
-- Name: emit(text, text, text, jsonb); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost.emit(queue text, type text, key text, payload jsonb) RETURNS bigint
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $_$
DECLARE
    emitter text := _emitter(queue);
    event_id bigint;
BEGIN
    IF NOT has_function_privilege(emitter || '(text,text,jsonb)', 'EXECUTE') THEN
        RAISE insufficient_privilege USING
            MESSAGE = format('permission denied for queue %L: role %I lacks emitter access', queue, current_user),
            HINT = format('The owner of schema rowpost can run SELECT rowpost.grant_access(%L, ''emitter'', %L).',
                current_user, queue);
    ELSIF type IS NULL OR length(type) NOT BETWEEN 1 AND 1000 THEN
        RAISE invalid_parameter_value USING MESSAGE = 'an emitted event''s type must have 1 to 1000 characters';
    ELSIF key IS NULL THEN
        RAISE null_value_not_allowed USING MESSAGE = 'an emitted event needs a key',
            HINT = 'Events of one key are delivered in order. Where order doesn''t matter, use gen_random_uuid()::text.';
    END IF;
    EXECUTE format('SELECT %s($1, $2, $3)', emitter) INTO event_id USING type, key, payload;
    RETURN event_id;
END $_$;


--
-- Name: FUNCTION emit(queue text, type text, key text, payload jsonb); Type: COMMENT; Schema: rowpost; Owner: -
--

COMMENT ON FUNCTION rowpost.emit(queue text, type text, key text, payload jsonb) IS 'Queues an application''s own event in its transaction, for stream sinks. Returns its id.';


--
-- Name: grant_access(text, text, text); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost.grant_access(role text, access text, queue text DEFAULT NULL::text) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
#variable_conflict use_variable
DECLARE
    target integer := _begin_grant(role, access, queue);
BEGIN
    IF NOT EXISTS (SELECT FROM pg_roles WHERE rolname = role) THEN
        RAISE undefined_object USING MESSAGE = format('role %L does not exist', role),
            HINT = 'Create it first, and give its name without quotes.';
    END IF;
    INSERT INTO _grant (role, access, queue_id)
    SELECT role, access, target
    EXCEPT SELECT g.role, g.access, g.queue_id FROM _grant g;
    PERFORM _apply_grants();
END $$;


--
-- Name: FUNCTION grant_access(role text, access text, queue text); Type: COMMENT; Schema: rowpost; Owner: -
--

COMMENT ON FUNCTION rowpost.grant_access(role text, access text, queue text) IS 'Gives an existing role admin, worker, operator, monitor or emitter access, on one queue or on all.';


--
-- Name: pause(text); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost.pause(queue text) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
    UPDATE _queue SET paused = true WHERE id = (SELECT id FROM _queue_for(queue, '{operator,admin}'));
END $$;


--
-- Name: FUNCTION pause(queue text); Type: COMMENT; Schema: rowpost; Owner: -
--

COMMENT ON FUNCTION rowpost.pause(queue text) IS 'Stops delivery once the current batches end. Capture goes on.';


--
-- Name: purge(text); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost.purge(queue text) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET lock_timeout TO '60s'
    AS $$
DECLARE
    q _queue := _lock_queue(queue, '{operator,admin}');
    part regclass;
BEGIN
    UPDATE _backfill SET state = 'cancelled', last_error = 'the queue was purged'
    WHERE state = 'running' AND capture_id IN (SELECT id FROM _capture WHERE queue_id = q.id);
    PERFORM _purge_views(ARRAY(SELECT _views_of(q.id)));
    EXECUTE format('LOCK TABLE _lane_%s IN EXCLUSIVE MODE', q.id);
    -- This comes before the events go, so that a replay which commits meanwhile never keeps its events without its row.
    DELETE FROM _replay WHERE queue_id = q.id;
    -- Writers wait behind a waiting TRUNCATE. So the current segment is truncated last, and the lock timeout is short.
    PERFORM set_config('lock_timeout', '500ms', true);
    FOR part IN SELECT t FROM _storage(q.id) t WHERE pg_relation_size(t) > 0 ORDER BY t = _current_segment(q.id) LOOP
        BEGIN
            EXECUTE format('TRUNCATE ONLY %s', part);
        EXCEPTION WHEN lock_not_available THEN
            EXECUTE format('DELETE FROM ONLY %s', part);
            RAISE WARNING 'an open transaction is using %, so its events are dropped but their space is not freed', part
                USING HINT = 'Call purge again when it has ended.';
        END;
    END LOOP;
    PERFORM _suspect(id, 'the queue was purged') FROM _capture WHERE queue_id = q.id AND active;
END $$;


--
-- Name: FUNCTION purge(queue text); Type: COMMENT; Schema: rowpost; Owner: -
--

COMMENT ON FUNCTION rowpost.purge(queue text) IS 'Drops all events and history of a queue, and frees their space. The copy then needs repair.';


--
-- Name: replay(text, timestamp with time zone, timestamp with time zone, text, bigint[]); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost.replay(queue text, since timestamp with time zone DEFAULT NULL::timestamp with time zone, until timestamp with time zone DEFAULT NULL::timestamp with time zone, source text DEFAULT NULL::text, ids bigint[] DEFAULT NULL::bigint[]) RETURNS bigint
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET jit TO 'off'
    SET enable_nestloop TO 'off'
    SET lock_timeout TO '60s'
    AS $$
DECLARE
    q _queue := _queue_for(queue, '{operator,admin}');
    copying text;
    copied bigint;
    meanwhile bigint;
BEGIN
    PERFORM _require_read_committed('a replay', 'to see what another replay has queued');
    PERFORM pg_advisory_xact_lock('_replay'::regclass::oid::bigint << 31 | q.id);
    copying := _copy_for_replay_sql(q, _replay_sql(q, since, until, ids));
    EXECUTE copying USING since, until, source, ids;
    GET DIAGNOSTICS copied = ROW_COUNT;
    -- Until the commit, workers go on delivering newer events of the same keys. A replay with no end must have those too, or it
    -- would leave a key at an old value. Only this second, smaller copy keeps the workers waiting. A leased event needs no copy:
    -- it is held behind its key's replayed events, and sent again.
    IF copied > 0 AND until IS NULL AND ids IS NULL THEN
        EXECUTE format('LOCK TABLE _lane_%s IN EXCLUSIVE MODE', q.id);
        EXECUTE copying USING since, until, source, ids;
        GET DIAGNOSTICS meanwhile = ROW_COUNT;
        copied := copied + meanwhile;
    END IF;
    INSERT INTO _replay (queue_id) SELECT q.id WHERE copied > 0;
    RETURN copied;
END $$;


--
-- Name: FUNCTION replay(queue text, since timestamp with time zone, until timestamp with time zone, source text, ids bigint[]); Type: COMMENT; Schema: rowpost; Owner: -
--

COMMENT ON FUNCTION rowpost.replay(queue text, since timestamp with time zone, until timestamp with time zone, source text, ids bigint[]) IS 'Sends processed and skipped events from history again, with their first ids, and returns how many. It needs since or ids.';


--
-- Name: requeue(text); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost.requeue(queue text) RETURNS bigint
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
    RETURN _requeue((_queue_for(queue, '{operator,admin}')).id, NULL);
END $$;


--
-- Name: FUNCTION requeue(queue text); Type: COMMENT; Schema: rowpost; Owner: -
--

COMMENT ON FUNCTION rowpost.requeue(queue text) IS 'Makes all failed and retrying events pending, with the events held behind them, and resets their attempts. Returns how many.';


--
-- Name: requeue(text, bigint[]); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost.requeue(queue text, ids bigint[]) RETURNS bigint
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $_$
DECLARE
    q _queue := _queue_for(queue, '{operator,admin}');
    others bigint[];
BEGIN
    -- Only the ids that aren't parked are looked up, so the usual call doesn't scan history.
    EXECUTE format('SELECT ARRAY(SELECT unnest($1) EXCEPT SELECT id FROM _parked_%s WHERE id = ANY ($1) AND status = ANY ($2))', q.id)
        INTO others USING ids, '{failed,retrying,held}'::text[];
    IF others <> '{}' THEN
        PERFORM _explain_not_requeued(q, others);
    END IF;
    RETURN _requeue(q.id, coalesce(ids, '{}'));
END $_$;


--
-- Name: FUNCTION requeue(queue text, ids bigint[]); Type: COMMENT; Schema: rowpost; Owner: -
--

COMMENT ON FUNCTION rowpost.requeue(queue text, ids bigint[]) IS 'Makes these failed or retrying events pending, with the events held behind them, and resets their attempts. Returns how many.';


--
-- Name: resume(text); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost.resume(queue text) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
    UPDATE _queue SET paused = false WHERE id = (SELECT id FROM _queue_for(queue, '{operator,admin}'));
END $$;


--
-- Name: FUNCTION resume(queue text); Type: COMMENT; Schema: rowpost; Owner: -
--

COMMENT ON FUNCTION rowpost.resume(queue text) IS 'Lets workers deliver a paused queue again.';


--
-- Name: revoke_access(text, text, text); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost.revoke_access(role text, access text, queue text DEFAULT NULL::text) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
#variable_conflict use_variable
DECLARE
    target integer := _begin_grant(role, access, queue);
BEGIN
    IF target IS NOT NULL AND EXISTS (SELECT FROM _grant g WHERE (g.role, g.access) = (role, access) AND g.queue_id IS NULL) THEN
        RAISE invalid_parameter_value USING MESSAGE = format('role %I has %s access on all queues', role, access),
            HINT = 'Revoke that, with no queue, and grant the queues that it should keep.';
    END IF;
    DELETE FROM _grant g WHERE (g.role, g.access) = (role, access) AND (target IS NULL OR g.queue_id = target);
    IF FOUND THEN
        PERFORM _apply_grants(role);
    ELSE
        RAISE WARNING 'role % had no such access', quote_ident(role);
    END IF;
END $$;


--
-- Name: FUNCTION revoke_access(role text, access text, queue text); Type: COMMENT; Schema: rowpost; Owner: -
--

COMMENT ON FUNCTION rowpost.revoke_access(role text, access text, queue text) IS 'Takes an access level from a role, on one queue or on all.';


--
-- Name: uncapture(text, regclass); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost.uncapture(queue text, source regclass) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET lock_timeout TO '2s'
    AS $$
BEGIN
    PERFORM _take_back_rights(relation, rights) FROM _unregister_capture(queue, source);
EXCEPTION WHEN lock_not_available THEN
    RAISE lock_not_available USING MESSAGE = format('a long transaction is using table %s, so uncapture gave up', source),
        HINT = 'Try again when it has ended; pg_stat_activity shows it.';
END $$;


--
-- Name: FUNCTION uncapture(queue text, source regclass); Type: COMMENT; Schema: rowpost; Owner: -
--

COMMENT ON FUNCTION rowpost.uncapture(queue text, source regclass) IS 'Removes the triggers of a table or view; queued events stay. With a NULL source, forgets the captured tables that were dropped.';


--
-- Name: #; Type: OPERATOR; Schema: rowpost; Owner: -
--

CREATE OPERATOR rowpost.# (
    FUNCTION = public.hstore,
    RIGHTARG = record
);


--
-- Name: &; Type: OPERATOR; Schema: rowpost; Owner: -
--

CREATE OPERATOR rowpost.& (
    FUNCTION = public.slice,
    LEFTARG = public.hstore,
    RIGHTARG = text[]
);


--
-- Name: -; Type: OPERATOR; Schema: rowpost; Owner: -
--

CREATE OPERATOR rowpost.- (
    FUNCTION = public.delete,
    LEFTARG = public.hstore,
    RIGHTARG = text[]
);


--
-- Name: -; Type: OPERATOR; Schema: rowpost; Owner: -
--

CREATE OPERATOR rowpost.- (
    FUNCTION = public.delete,
    LEFTARG = public.hstore,
    RIGHTARG = public.hstore
);


--
-- Name: ->; Type: OPERATOR; Schema: rowpost; Owner: -
--

CREATE OPERATOR rowpost.-> (
    FUNCTION = public.fetchval,
    LEFTARG = public.hstore,
    RIGHTARG = text
);


--
-- Name: =; Type: OPERATOR; Schema: rowpost; Owner: -
--

CREATE OPERATOR rowpost.= (
    FUNCTION = public.hstore_eq,
    LEFTARG = public.hstore,
    RIGHTARG = public.hstore
);


--
-- Name: ?&; Type: OPERATOR; Schema: rowpost; Owner: -
--

CREATE OPERATOR rowpost.?& (
    FUNCTION = public.exists_all,
    LEFTARG = public.hstore,
    RIGHTARG = text[]
);


--
-- Name: ?|; Type: OPERATOR; Schema: rowpost; Owner: -
--

CREATE OPERATOR rowpost.?| (
    FUNCTION = public.exists_any,
    LEFTARG = public.hstore,
    RIGHTARG = text[]
);


--
-- Name: @; Type: OPERATOR; Schema: rowpost; Owner: -
--

CREATE OPERATOR rowpost.@ (
    FUNCTION = public.akeys,
    RIGHTARG = public.hstore
);


--
-- Name: ||; Type: OPERATOR; Schema: rowpost; Owner: -
--

CREATE OPERATOR rowpost.|| (
    FUNCTION = public.hs_concat,
    LEFTARG = public.hstore,
    RIGHTARG = public.hstore
);


--
-- Name: backfills; Type: TABLE; Schema: expected; Owner: -
--

CREATE TABLE expected.backfills (
    shown jsonb
);


--
-- Name: captures; Type: TABLE; Schema: expected; Owner: -
--

CREATE TABLE expected.captures (
    shown jsonb
);


--
-- Name: events; Type: TABLE; Schema: expected; Owner: -
--

CREATE TABLE expected.events (
    shown jsonb
);


--
-- Name: links; Type: TABLE; Schema: expected; Owner: -
--

CREATE TABLE expected.links (
    shown jsonb
);


--
-- Name: queues; Type: TABLE; Schema: expected; Owner: -
--

CREATE TABLE expected.queues (
    shown jsonb
);


--
-- Name: Stock; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public."Stock" (
    shop text NOT NULL,
    sku uuid NOT NULL
)
PARTITION BY HASH (shop);


--
-- Name: author; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.author (
    id integer NOT NULL,
    name text
);


--
-- Name: book; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.book (
    id integer NOT NULL,
    title text,
    pages integer,
    author_id integer
);


--
-- Name: note; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.note (
    about text,
    body text
);


--
-- Name: book_doc; Type: VIEW; Schema: public; Owner: -
--

CREATE VIEW public.book_doc AS
 SELECT b.id,
    b.title,
    a.name,
    (600 / b.pages) AS rate,
    ( SELECT max(note.body) AS max
           FROM public.note
          WHERE (note.about = (b.id)::text)) AS note
   FROM (public.book b
     JOIN public.author a ON ((a.id = b.author_id)));


--
-- Name: guest; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.guest (
    id integer NOT NULL,
    name text,
    passport text DEFAULT 'secret'::text
);


--
-- Name: orders; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.orders (
    id integer NOT NULL,
    name text
);


--
-- Name: products; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.products (
    id integer NOT NULL,
    title text,
    price numeric,
    cost numeric,
    tags text[]
);


--
-- Name: retired; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.retired (
    id integer NOT NULL
);


--
-- Name: stock_all; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.stock_all (
    shop text NOT NULL,
    sku uuid NOT NULL
);


--
-- Name: visit; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.visit (
    id integer NOT NULL,
    name text,
    at timestamp with time zone DEFAULT '2027-01-02 03:00:00+00'::timestamp with time zone,
    photo bytea
);


--
-- Name: visit_day; Type: VIEW; Schema: public; Owner: -
--

CREATE VIEW public.visit_day AS
 SELECT visit.id,
    visit.name,
    (visit.at)::date AS day
   FROM public.visit;


--
-- Name: _active_producer; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE UNLOGGED TABLE rowpost._active_producer (
    id uuid NOT NULL,
    registered_at timestamp with time zone DEFAULT now() NOT NULL
);


--
-- Name: _history_1; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._history_1 (
    id bigint NOT NULL,
    key_hash bigint NOT NULL,
    txid bigint NOT NULL,
    captured_at timestamp with time zone NOT NULL,
    capture_id integer,
    size integer NOT NULL,
    lane smallint NOT NULL,
    op "char" NOT NULL,
    key rowpost._image NOT NULL,
    image rowpost._image NOT NULL,
    was rowpost._image,
    backfill_id bigint,
    attempts integer,
    last_error text,
    outcome "char" NOT NULL,
    slot smallint NOT NULL,
    processed_at timestamp with time zone NOT NULL,
    context text,
    replayed boolean DEFAULT false NOT NULL
)
PARTITION BY LIST (slot);

ALTER TABLE ONLY rowpost._history_1 REPLICA IDENTITY FULL;


--
-- Name: _history_2; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._history_2 (
    id bigint NOT NULL,
    key_hash bigint NOT NULL,
    txid bigint NOT NULL,
    captured_at timestamp with time zone NOT NULL,
    capture_id integer,
    size integer NOT NULL,
    lane smallint NOT NULL,
    op "char" NOT NULL,
    key rowpost._image NOT NULL,
    image rowpost._image NOT NULL,
    was rowpost._image,
    backfill_id bigint,
    attempts integer,
    last_error text,
    outcome "char" NOT NULL,
    slot smallint NOT NULL,
    processed_at timestamp with time zone NOT NULL,
    context text,
    replayed boolean DEFAULT false NOT NULL
)
PARTITION BY LIST (slot);

ALTER TABLE ONLY rowpost._history_2 REPLICA IDENTITY FULL;


--
-- Name: _history_3; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._history_3 (
    id bigint NOT NULL,
    key_hash bigint NOT NULL,
    txid bigint NOT NULL,
    captured_at timestamp with time zone NOT NULL,
    capture_id integer,
    size integer NOT NULL,
    lane smallint NOT NULL,
    op "char" NOT NULL,
    key rowpost._image NOT NULL,
    image rowpost._image NOT NULL,
    was rowpost._image,
    backfill_id bigint,
    attempts integer,
    last_error text,
    outcome "char" NOT NULL,
    slot smallint NOT NULL,
    processed_at timestamp with time zone NOT NULL,
    context text,
    replayed boolean DEFAULT false NOT NULL
)
PARTITION BY LIST (slot);

ALTER TABLE ONLY rowpost._history_3 REPLICA IDENTITY FULL;


--
-- Name: _history_4; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._history_4 (
    id bigint NOT NULL,
    key_hash bigint NOT NULL,
    txid bigint NOT NULL,
    captured_at timestamp with time zone NOT NULL,
    capture_id integer,
    size integer NOT NULL,
    lane smallint NOT NULL,
    op "char" NOT NULL,
    key rowpost._image NOT NULL,
    image rowpost._image NOT NULL,
    was rowpost._image,
    backfill_id bigint,
    attempts integer,
    last_error text,
    outcome "char" NOT NULL,
    slot smallint NOT NULL,
    processed_at timestamp with time zone NOT NULL,
    context text,
    replayed boolean DEFAULT false NOT NULL
)
PARTITION BY LIST (slot);

ALTER TABLE ONLY rowpost._history_4 REPLICA IDENTITY FULL;


--
-- Name: _history_5; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._history_5 (
    id bigint NOT NULL,
    key_hash bigint NOT NULL,
    txid bigint NOT NULL,
    captured_at timestamp with time zone NOT NULL,
    capture_id integer,
    size integer NOT NULL,
    lane smallint NOT NULL,
    op "char" NOT NULL,
    key rowpost._image NOT NULL,
    image rowpost._image NOT NULL,
    was rowpost._image,
    backfill_id bigint,
    attempts integer,
    last_error text,
    outcome "char" NOT NULL,
    slot smallint NOT NULL,
    processed_at timestamp with time zone NOT NULL,
    context text,
    replayed boolean DEFAULT false NOT NULL
)
PARTITION BY LIST (slot);

ALTER TABLE ONLY rowpost._history_5 REPLICA IDENTITY FULL;


--
-- Name: _history_6; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._history_6 (
    id bigint NOT NULL,
    key_hash bigint NOT NULL,
    txid bigint NOT NULL,
    captured_at timestamp with time zone NOT NULL,
    capture_id integer,
    size integer NOT NULL,
    lane smallint NOT NULL,
    op "char" NOT NULL,
    key rowpost._image NOT NULL,
    image rowpost._image NOT NULL,
    was rowpost._image,
    backfill_id bigint,
    attempts integer,
    last_error text,
    outcome "char" NOT NULL,
    slot smallint NOT NULL,
    processed_at timestamp with time zone NOT NULL,
    context text,
    replayed boolean DEFAULT false NOT NULL
)
PARTITION BY LIST (slot);

ALTER TABLE ONLY rowpost._history_6 REPLICA IDENTITY FULL;


--
-- Name: _parked_1; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._parked_1 (
    id bigint NOT NULL,
    key_hash bigint NOT NULL,
    txid bigint NOT NULL,
    captured_at timestamp with time zone NOT NULL,
    capture_id integer,
    size integer NOT NULL,
    lane smallint NOT NULL,
    op "char" NOT NULL,
    key rowpost._image NOT NULL,
    image rowpost._image NOT NULL,
    was rowpost._image,
    backfill_id bigint,
    attempts integer DEFAULT 0 NOT NULL,
    last_error text,
    status text NOT NULL,
    next_attempt_at timestamp with time zone,
    context text,
    reason text NOT NULL,
    replayed boolean DEFAULT false NOT NULL,
    route text,
    cause text,
    advice text,
    fix text,
    CONSTRAINT due CHECK (
CASE
    WHEN ((reason = ANY (ARRAY['route_down'::text, 'sink_busy'::text])) AND (route IS NOT NULL)) THEN true
    ELSE ((next_attempt_at IS NOT NULL) = ((status = ANY (ARRAY['leased'::text, 'retrying'::text])) OR (reason = 'released'::text)))
END),
    CONSTRAINT state CHECK (
CASE status
    WHEN 'pending'::text THEN (reason = ANY (ARRAY['released'::text, 'covered'::text, 'replay'::text]))
    WHEN 'leased'::text THEN (reason = 'slow_request'::text)
    WHEN 'retrying'::text THEN (reason = ANY (ARRAY['error'::text, 'suspected'::text, 'undecided'::text, 'missing_row'::text, 'route_down'::text, 'sink_busy'::text]))
    WHEN 'failed'::text THEN (reason = ANY (ARRAY['rejected'::text, 'attempts_spent'::text]))
    WHEN 'held'::text THEN (reason = 'behind_key'::text)
    ELSE false
END)
);


--
-- Name: _parked_2; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._parked_2 (
    id bigint NOT NULL,
    key_hash bigint NOT NULL,
    txid bigint NOT NULL,
    captured_at timestamp with time zone NOT NULL,
    capture_id integer,
    size integer NOT NULL,
    lane smallint NOT NULL,
    op "char" NOT NULL,
    key rowpost._image NOT NULL,
    image rowpost._image NOT NULL,
    was rowpost._image,
    backfill_id bigint,
    attempts integer DEFAULT 0 NOT NULL,
    last_error text,
    status text NOT NULL,
    next_attempt_at timestamp with time zone,
    context text,
    reason text NOT NULL,
    replayed boolean DEFAULT false NOT NULL,
    route text,
    cause text,
    advice text,
    fix text,
    CONSTRAINT due CHECK (
CASE
    WHEN ((reason = ANY (ARRAY['route_down'::text, 'sink_busy'::text])) AND (route IS NOT NULL)) THEN true
    ELSE ((next_attempt_at IS NOT NULL) = ((status = ANY (ARRAY['leased'::text, 'retrying'::text])) OR (reason = 'released'::text)))
END),
    CONSTRAINT state CHECK (
CASE status
    WHEN 'pending'::text THEN (reason = ANY (ARRAY['released'::text, 'covered'::text, 'replay'::text]))
    WHEN 'leased'::text THEN (reason = 'slow_request'::text)
    WHEN 'retrying'::text THEN (reason = ANY (ARRAY['error'::text, 'suspected'::text, 'undecided'::text, 'missing_row'::text, 'route_down'::text, 'sink_busy'::text]))
    WHEN 'failed'::text THEN (reason = ANY (ARRAY['rejected'::text, 'attempts_spent'::text]))
    WHEN 'held'::text THEN (reason = 'behind_key'::text)
    ELSE false
END)
);


--
-- Name: _parked_3; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._parked_3 (
    id bigint NOT NULL,
    key_hash bigint NOT NULL,
    txid bigint NOT NULL,
    captured_at timestamp with time zone NOT NULL,
    capture_id integer,
    size integer NOT NULL,
    lane smallint NOT NULL,
    op "char" NOT NULL,
    key rowpost._image NOT NULL,
    image rowpost._image NOT NULL,
    was rowpost._image,
    backfill_id bigint,
    attempts integer DEFAULT 0 NOT NULL,
    last_error text,
    status text NOT NULL,
    next_attempt_at timestamp with time zone,
    context text,
    reason text NOT NULL,
    replayed boolean DEFAULT false NOT NULL,
    route text,
    cause text,
    advice text,
    fix text,
    CONSTRAINT due CHECK (
CASE
    WHEN ((reason = ANY (ARRAY['route_down'::text, 'sink_busy'::text])) AND (route IS NOT NULL)) THEN true
    ELSE ((next_attempt_at IS NOT NULL) = ((status = ANY (ARRAY['leased'::text, 'retrying'::text])) OR (reason = 'released'::text)))
END),
    CONSTRAINT state CHECK (
CASE status
    WHEN 'pending'::text THEN (reason = ANY (ARRAY['released'::text, 'covered'::text, 'replay'::text]))
    WHEN 'leased'::text THEN (reason = 'slow_request'::text)
    WHEN 'retrying'::text THEN (reason = ANY (ARRAY['error'::text, 'suspected'::text, 'undecided'::text, 'missing_row'::text, 'route_down'::text, 'sink_busy'::text]))
    WHEN 'failed'::text THEN (reason = ANY (ARRAY['rejected'::text, 'attempts_spent'::text]))
    WHEN 'held'::text THEN (reason = 'behind_key'::text)
    ELSE false
END)
);


--
-- Name: _parked_4; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._parked_4 (
    id bigint NOT NULL,
    key_hash bigint NOT NULL,
    txid bigint NOT NULL,
    captured_at timestamp with time zone NOT NULL,
    capture_id integer,
    size integer NOT NULL,
    lane smallint NOT NULL,
    op "char" NOT NULL,
    key rowpost._image NOT NULL,
    image rowpost._image NOT NULL,
    was rowpost._image,
    backfill_id bigint,
    attempts integer DEFAULT 0 NOT NULL,
    last_error text,
    status text NOT NULL,
    next_attempt_at timestamp with time zone,
    context text,
    reason text NOT NULL,
    replayed boolean DEFAULT false NOT NULL,
    route text,
    cause text,
    advice text,
    fix text,
    CONSTRAINT due CHECK (
CASE
    WHEN ((reason = ANY (ARRAY['route_down'::text, 'sink_busy'::text])) AND (route IS NOT NULL)) THEN true
    ELSE ((next_attempt_at IS NOT NULL) = ((status = ANY (ARRAY['leased'::text, 'retrying'::text])) OR (reason = 'released'::text)))
END),
    CONSTRAINT state CHECK (
CASE status
    WHEN 'pending'::text THEN (reason = ANY (ARRAY['released'::text, 'covered'::text, 'replay'::text]))
    WHEN 'leased'::text THEN (reason = 'slow_request'::text)
    WHEN 'retrying'::text THEN (reason = ANY (ARRAY['error'::text, 'suspected'::text, 'undecided'::text, 'missing_row'::text, 'route_down'::text, 'sink_busy'::text]))
    WHEN 'failed'::text THEN (reason = ANY (ARRAY['rejected'::text, 'attempts_spent'::text]))
    WHEN 'held'::text THEN (reason = 'behind_key'::text)
    ELSE false
END)
);


--
-- Name: _parked_5; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._parked_5 (
    id bigint NOT NULL,
    key_hash bigint NOT NULL,
    txid bigint NOT NULL,
    captured_at timestamp with time zone NOT NULL,
    capture_id integer,
    size integer NOT NULL,
    lane smallint NOT NULL,
    op "char" NOT NULL,
    key rowpost._image NOT NULL,
    image rowpost._image NOT NULL,
    was rowpost._image,
    backfill_id bigint,
    attempts integer DEFAULT 0 NOT NULL,
    last_error text,
    status text NOT NULL,
    next_attempt_at timestamp with time zone,
    context text,
    reason text NOT NULL,
    replayed boolean DEFAULT false NOT NULL,
    route text,
    cause text,
    advice text,
    fix text,
    CONSTRAINT due CHECK (
CASE
    WHEN ((reason = ANY (ARRAY['route_down'::text, 'sink_busy'::text])) AND (route IS NOT NULL)) THEN true
    ELSE ((next_attempt_at IS NOT NULL) = ((status = ANY (ARRAY['leased'::text, 'retrying'::text])) OR (reason = 'released'::text)))
END),
    CONSTRAINT state CHECK (
CASE status
    WHEN 'pending'::text THEN (reason = ANY (ARRAY['released'::text, 'covered'::text, 'replay'::text]))
    WHEN 'leased'::text THEN (reason = 'slow_request'::text)
    WHEN 'retrying'::text THEN (reason = ANY (ARRAY['error'::text, 'suspected'::text, 'undecided'::text, 'missing_row'::text, 'route_down'::text, 'sink_busy'::text]))
    WHEN 'failed'::text THEN (reason = ANY (ARRAY['rejected'::text, 'attempts_spent'::text]))
    WHEN 'held'::text THEN (reason = 'behind_key'::text)
    ELSE false
END)
);


--
-- Name: _parked_6; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._parked_6 (
    id bigint NOT NULL,
    key_hash bigint NOT NULL,
    txid bigint NOT NULL,
    captured_at timestamp with time zone NOT NULL,
    capture_id integer,
    size integer NOT NULL,
    lane smallint NOT NULL,
    op "char" NOT NULL,
    key rowpost._image NOT NULL,
    image rowpost._image NOT NULL,
    was rowpost._image,
    backfill_id bigint,
    attempts integer DEFAULT 0 NOT NULL,
    last_error text,
    status text NOT NULL,
    next_attempt_at timestamp with time zone,
    context text,
    reason text NOT NULL,
    replayed boolean DEFAULT false NOT NULL,
    route text,
    cause text,
    advice text,
    fix text,
    CONSTRAINT due CHECK (
CASE
    WHEN ((reason = ANY (ARRAY['route_down'::text, 'sink_busy'::text])) AND (route IS NOT NULL)) THEN true
    ELSE ((next_attempt_at IS NOT NULL) = ((status = ANY (ARRAY['leased'::text, 'retrying'::text])) OR (reason = 'released'::text)))
END),
    CONSTRAINT state CHECK (
CASE status
    WHEN 'pending'::text THEN (reason = ANY (ARRAY['released'::text, 'covered'::text, 'replay'::text]))
    WHEN 'leased'::text THEN (reason = 'slow_request'::text)
    WHEN 'retrying'::text THEN (reason = ANY (ARRAY['error'::text, 'suspected'::text, 'undecided'::text, 'missing_row'::text, 'route_down'::text, 'sink_busy'::text]))
    WHEN 'failed'::text THEN (reason = ANY (ARRAY['rejected'::text, 'attempts_spent'::text]))
    WHEN 'held'::text THEN (reason = 'behind_key'::text)
    ELSE false
END)
);


--
-- Name: _pending_1; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._pending_1 (
    id bigint NOT NULL,
    key_hash bigint NOT NULL,
    txid bigint NOT NULL,
    captured_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    capture_id integer,
    size integer NOT NULL,
    lane smallint NOT NULL,
    op "char" NOT NULL,
    key rowpost._image NOT NULL,
    image rowpost._image NOT NULL,
    was rowpost._image,
    backfill_id bigint,
    context text,
    part bigint
)
WITH (autovacuum_enabled=off, vacuum_truncate=off, toast_tuple_target='8160');


--
-- Name: _pending_2; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._pending_2 (
    id bigint NOT NULL,
    key_hash bigint NOT NULL,
    txid bigint NOT NULL,
    captured_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    capture_id integer,
    size integer NOT NULL,
    lane smallint NOT NULL,
    op "char" NOT NULL,
    key rowpost._image NOT NULL,
    image rowpost._image NOT NULL,
    was rowpost._image,
    backfill_id bigint,
    context text,
    part bigint
)
WITH (autovacuum_enabled=off, vacuum_truncate=off, toast_tuple_target='8160');


--
-- Name: _pending_3; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._pending_3 (
    id bigint NOT NULL,
    key_hash bigint NOT NULL,
    txid bigint NOT NULL,
    captured_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    capture_id integer,
    size integer NOT NULL,
    lane smallint NOT NULL,
    op "char" NOT NULL,
    key rowpost._image NOT NULL,
    image rowpost._image NOT NULL,
    was rowpost._image,
    backfill_id bigint,
    context text,
    part bigint
)
WITH (autovacuum_enabled=off, vacuum_truncate=off, toast_tuple_target='8160');


--
-- Name: _pending_4; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._pending_4 (
    id bigint NOT NULL,
    key_hash bigint NOT NULL,
    txid bigint NOT NULL,
    captured_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    capture_id integer,
    size integer NOT NULL,
    lane smallint NOT NULL,
    op "char" NOT NULL,
    key rowpost._image NOT NULL,
    image rowpost._image NOT NULL,
    was rowpost._image,
    backfill_id bigint,
    context text,
    part bigint
)
WITH (autovacuum_enabled=off, vacuum_truncate=off, toast_tuple_target='8160');


--
-- Name: _pending_5; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._pending_5 (
    id bigint NOT NULL,
    key_hash bigint NOT NULL,
    txid bigint NOT NULL,
    captured_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    capture_id integer,
    size integer NOT NULL,
    lane smallint NOT NULL,
    op "char" NOT NULL,
    key rowpost._image NOT NULL,
    image rowpost._image NOT NULL,
    was rowpost._image,
    backfill_id bigint,
    context text,
    part bigint
)
WITH (autovacuum_enabled=off, vacuum_truncate=off, toast_tuple_target='8160');


--
-- Name: _pending_6; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._pending_6 (
    id bigint NOT NULL,
    key_hash bigint NOT NULL,
    txid bigint NOT NULL,
    captured_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    capture_id integer,
    size integer NOT NULL,
    lane smallint NOT NULL,
    op "char" NOT NULL,
    key rowpost._image NOT NULL,
    image rowpost._image NOT NULL,
    was rowpost._image,
    backfill_id bigint,
    context text,
    part bigint
)
WITH (autovacuum_enabled=off, vacuum_truncate=off, toast_tuple_target='8160');


--
-- Name: _view_failure; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._view_failure (
    id bigint DEFAULT nextval('rowpost._event_id'::regclass) NOT NULL,
    capture_id integer NOT NULL,
    link_id integer,
    key_text text,
    backfill_id bigint,
    image rowpost._image NOT NULL,
    txid bigint DEFAULT txid_current() NOT NULL,
    captured_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    last_error text NOT NULL
);


--
-- Name: _all_events; Type: VIEW; Schema: rowpost; Owner: -
--

CREATE VIEW rowpost._all_events AS
 SELECT 1 AS queue_id,
    'main'::text AS queue,
    'pending'::text AS status,
    _pending_1.id,
    _pending_1.op,
    _pending_1.capture_id,
    _pending_1.key,
    _pending_1.image,
    _pending_1.was,
    _pending_1.txid,
    _pending_1.captured_at,
    0 AS attempts,
    NULL::text AS last_error,
    NULL::timestamp with time zone AS next_attempt_at,
    NULL::timestamp with time zone AS processed_at,
    _pending_1.backfill_id,
    _pending_1.context,
    false AS replayed,
    NULL::text AS reason,
    NULL::text AS route
   FROM rowpost._pending_1
UNION ALL
 SELECT 1 AS queue_id,
    'main'::text AS queue,
    _parked_1.status,
    _parked_1.id,
    _parked_1.op,
    _parked_1.capture_id,
    _parked_1.key,
    _parked_1.image,
    _parked_1.was,
    _parked_1.txid,
    _parked_1.captured_at,
    _parked_1.attempts,
    _parked_1.last_error,
        CASE
            WHEN (_parked_1.status <> 'pending'::text) THEN _parked_1.next_attempt_at
            ELSE NULL::timestamp with time zone
        END AS next_attempt_at,
    NULL::timestamp with time zone AS processed_at,
    _parked_1.backfill_id,
    _parked_1.context,
    _parked_1.replayed,
    _parked_1.reason,
    _parked_1.route
   FROM rowpost._parked_1
UNION ALL
 SELECT 1 AS queue_id,
    'main'::text AS queue,
    'failed'::text AS status,
    unbuilt.id,
    unbuilt.op,
    unbuilt.capture_id,
    unbuilt.key,
    unbuilt.image,
    unbuilt.was,
    unbuilt.txid,
    unbuilt.captured_at,
    1 AS attempts,
    unbuilt.last_error,
    NULL::timestamp with time zone AS next_attempt_at,
    NULL::timestamp with time zone AS processed_at,
    NULL::bigint AS backfill_id,
    NULL::text AS context,
    false AS replayed,
    'rejected'::text AS reason,
    NULL::text AS route
   FROM ( SELECT f.id,
            (
                CASE
                    WHEN (f.backfill_id IS NULL) THEN 'u'::text
                    ELSE 'r'::text
                END)::"char" AS op,
            f.capture_id,
            f.image AS key,
            (NULL::public.hstore)::rowpost._image AS image,
            (NULL::public.hstore)::rowpost._image AS was,
            f.txid,
            f.captured_at,
            f.last_error
           FROM (rowpost._view_failure f
             JOIN rowpost._capture c ON ((c.id = f.capture_id)))
          WHERE (c.queue_id = 1)) unbuilt
UNION ALL
 SELECT 1 AS queue_id,
    'main'::text AS queue,
    'processed'::text AS status,
    _history_1.id,
    _history_1.op,
    _history_1.capture_id,
    _history_1.key,
    _history_1.image,
    _history_1.was,
    _history_1.txid,
    _history_1.captured_at,
    _history_1.attempts,
    _history_1.last_error,
    NULL::timestamp with time zone AS next_attempt_at,
    _history_1.processed_at,
    _history_1.backfill_id,
    _history_1.context,
    _history_1.replayed,
    NULL::text AS reason,
    NULL::text AS route
   FROM rowpost._history_1
  WHERE (_history_1.outcome = 'p'::"char")
UNION ALL
 SELECT 1 AS queue_id,
    'main'::text AS queue,
    'superseded'::text AS status,
    _history_1.id,
    _history_1.op,
    _history_1.capture_id,
    _history_1.key,
    _history_1.image,
    _history_1.was,
    _history_1.txid,
    _history_1.captured_at,
    _history_1.attempts,
    _history_1.last_error,
    NULL::timestamp with time zone AS next_attempt_at,
    _history_1.processed_at,
    _history_1.backfill_id,
    _history_1.context,
    _history_1.replayed,
    NULL::text AS reason,
    NULL::text AS route
   FROM rowpost._history_1
  WHERE (_history_1.outcome = 's'::"char")
UNION ALL
 SELECT 1 AS queue_id,
    'main'::text AS queue,
    'discarded'::text AS status,
    _history_1.id,
    _history_1.op,
    _history_1.capture_id,
    _history_1.key,
    _history_1.image,
    _history_1.was,
    _history_1.txid,
    _history_1.captured_at,
    _history_1.attempts,
    _history_1.last_error,
    NULL::timestamp with time zone AS next_attempt_at,
    _history_1.processed_at,
    _history_1.backfill_id,
    _history_1.context,
    _history_1.replayed,
    NULL::text AS reason,
    NULL::text AS route
   FROM rowpost._history_1
  WHERE (_history_1.outcome = 'd'::"char")
UNION ALL
 SELECT 1 AS queue_id,
    'main'::text AS queue,
    'skipped'::text AS status,
    _history_1.id,
    _history_1.op,
    _history_1.capture_id,
    _history_1.key,
    _history_1.image,
    _history_1.was,
    _history_1.txid,
    _history_1.captured_at,
    _history_1.attempts,
    _history_1.last_error,
    NULL::timestamp with time zone AS next_attempt_at,
    _history_1.processed_at,
    _history_1.backfill_id,
    _history_1.context,
    _history_1.replayed,
    NULL::text AS reason,
    NULL::text AS route
   FROM rowpost._history_1
  WHERE (_history_1.outcome = 'k'::"char")
UNION ALL
 SELECT 2 AS queue_id,
    'paused'::text AS queue,
    'pending'::text AS status,
    _pending_2.id,
    _pending_2.op,
    _pending_2.capture_id,
    _pending_2.key,
    _pending_2.image,
    _pending_2.was,
    _pending_2.txid,
    _pending_2.captured_at,
    0 AS attempts,
    NULL::text AS last_error,
    NULL::timestamp with time zone AS next_attempt_at,
    NULL::timestamp with time zone AS processed_at,
    _pending_2.backfill_id,
    _pending_2.context,
    false AS replayed,
    NULL::text AS reason,
    NULL::text AS route
   FROM rowpost._pending_2
UNION ALL
 SELECT 2 AS queue_id,
    'paused'::text AS queue,
    _parked_2.status,
    _parked_2.id,
    _parked_2.op,
    _parked_2.capture_id,
    _parked_2.key,
    _parked_2.image,
    _parked_2.was,
    _parked_2.txid,
    _parked_2.captured_at,
    _parked_2.attempts,
    _parked_2.last_error,
        CASE
            WHEN (_parked_2.status <> 'pending'::text) THEN _parked_2.next_attempt_at
            ELSE NULL::timestamp with time zone
        END AS next_attempt_at,
    NULL::timestamp with time zone AS processed_at,
    _parked_2.backfill_id,
    _parked_2.context,
    _parked_2.replayed,
    _parked_2.reason,
    _parked_2.route
   FROM rowpost._parked_2
UNION ALL
 SELECT 2 AS queue_id,
    'paused'::text AS queue,
    'failed'::text AS status,
    unbuilt.id,
    unbuilt.op,
    unbuilt.capture_id,
    unbuilt.key,
    unbuilt.image,
    unbuilt.was,
    unbuilt.txid,
    unbuilt.captured_at,
    1 AS attempts,
    unbuilt.last_error,
    NULL::timestamp with time zone AS next_attempt_at,
    NULL::timestamp with time zone AS processed_at,
    NULL::bigint AS backfill_id,
    NULL::text AS context,
    false AS replayed,
    'rejected'::text AS reason,
    NULL::text AS route
   FROM ( SELECT f.id,
            (
                CASE
                    WHEN (f.backfill_id IS NULL) THEN 'u'::text
                    ELSE 'r'::text
                END)::"char" AS op,
            f.capture_id,
            f.image AS key,
            (NULL::public.hstore)::rowpost._image AS image,
            (NULL::public.hstore)::rowpost._image AS was,
            f.txid,
            f.captured_at,
            f.last_error
           FROM (rowpost._view_failure f
             JOIN rowpost._capture c ON ((c.id = f.capture_id)))
          WHERE (c.queue_id = 2)) unbuilt
UNION ALL
 SELECT 2 AS queue_id,
    'paused'::text AS queue,
    'processed'::text AS status,
    _history_2.id,
    _history_2.op,
    _history_2.capture_id,
    _history_2.key,
    _history_2.image,
    _history_2.was,
    _history_2.txid,
    _history_2.captured_at,
    _history_2.attempts,
    _history_2.last_error,
    NULL::timestamp with time zone AS next_attempt_at,
    _history_2.processed_at,
    _history_2.backfill_id,
    _history_2.context,
    _history_2.replayed,
    NULL::text AS reason,
    NULL::text AS route
   FROM rowpost._history_2
  WHERE (_history_2.outcome = 'p'::"char")
UNION ALL
 SELECT 2 AS queue_id,
    'paused'::text AS queue,
    'superseded'::text AS status,
    _history_2.id,
    _history_2.op,
    _history_2.capture_id,
    _history_2.key,
    _history_2.image,
    _history_2.was,
    _history_2.txid,
    _history_2.captured_at,
    _history_2.attempts,
    _history_2.last_error,
    NULL::timestamp with time zone AS next_attempt_at,
    _history_2.processed_at,
    _history_2.backfill_id,
    _history_2.context,
    _history_2.replayed,
    NULL::text AS reason,
    NULL::text AS route
   FROM rowpost._history_2
  WHERE (_history_2.outcome = 's'::"char")
UNION ALL
 SELECT 2 AS queue_id,
    'paused'::text AS queue,
    'discarded'::text AS status,
    _history_2.id,
    _history_2.op,
    _history_2.capture_id,
    _history_2.key,
    _history_2.image,
    _history_2.was,
    _history_2.txid,
    _history_2.captured_at,
    _history_2.attempts,
    _history_2.last_error,
    NULL::timestamp with time zone AS next_attempt_at,
    _history_2.processed_at,
    _history_2.backfill_id,
    _history_2.context,
    _history_2.replayed,
    NULL::text AS reason,
    NULL::text AS route
   FROM rowpost._history_2
  WHERE (_history_2.outcome = 'd'::"char")
UNION ALL
 SELECT 2 AS queue_id,
    'paused'::text AS queue,
    'skipped'::text AS status,
    _history_2.id,
    _history_2.op,
    _history_2.capture_id,
    _history_2.key,
    _history_2.image,
    _history_2.was,
    _history_2.txid,
    _history_2.captured_at,
    _history_2.attempts,
    _history_2.last_error,
    NULL::timestamp with time zone AS next_attempt_at,
    _history_2.processed_at,
    _history_2.backfill_id,
    _history_2.context,
    _history_2.replayed,
    NULL::text AS reason,
    NULL::text AS route
   FROM rowpost._history_2
  WHERE (_history_2.outcome = 'k'::"char")
UNION ALL
 SELECT 3 AS queue_id,
    'views'::text AS queue,
    'pending'::text AS status,
    _pending_3.id,
    _pending_3.op,
    _pending_3.capture_id,
    _pending_3.key,
    _pending_3.image,
    _pending_3.was,
    _pending_3.txid,
    _pending_3.captured_at,
    0 AS attempts,
    NULL::text AS last_error,
    NULL::timestamp with time zone AS next_attempt_at,
    NULL::timestamp with time zone AS processed_at,
    _pending_3.backfill_id,
    _pending_3.context,
    false AS replayed,
    NULL::text AS reason,
    NULL::text AS route
   FROM rowpost._pending_3
UNION ALL
 SELECT 3 AS queue_id,
    'views'::text AS queue,
    _parked_3.status,
    _parked_3.id,
    _parked_3.op,
    _parked_3.capture_id,
    _parked_3.key,
    _parked_3.image,
    _parked_3.was,
    _parked_3.txid,
    _parked_3.captured_at,
    _parked_3.attempts,
    _parked_3.last_error,
        CASE
            WHEN (_parked_3.status <> 'pending'::text) THEN _parked_3.next_attempt_at
            ELSE NULL::timestamp with time zone
        END AS next_attempt_at,
    NULL::timestamp with time zone AS processed_at,
    _parked_3.backfill_id,
    _parked_3.context,
    _parked_3.replayed,
    _parked_3.reason,
    _parked_3.route
   FROM rowpost._parked_3
UNION ALL
 SELECT 3 AS queue_id,
    'views'::text AS queue,
    'failed'::text AS status,
    unbuilt.id,
    unbuilt.op,
    unbuilt.capture_id,
    unbuilt.key,
    unbuilt.image,
    unbuilt.was,
    unbuilt.txid,
    unbuilt.captured_at,
    1 AS attempts,
    unbuilt.last_error,
    NULL::timestamp with time zone AS next_attempt_at,
    NULL::timestamp with time zone AS processed_at,
    NULL::bigint AS backfill_id,
    NULL::text AS context,
    false AS replayed,
    'rejected'::text AS reason,
    NULL::text AS route
   FROM ( SELECT f.id,
            (
                CASE
                    WHEN (f.backfill_id IS NULL) THEN 'u'::text
                    ELSE 'r'::text
                END)::"char" AS op,
            f.capture_id,
            f.image AS key,
            (NULL::public.hstore)::rowpost._image AS image,
            (NULL::public.hstore)::rowpost._image AS was,
            f.txid,
            f.captured_at,
            f.last_error
           FROM (rowpost._view_failure f
             JOIN rowpost._capture c ON ((c.id = f.capture_id)))
          WHERE (c.queue_id = 3)) unbuilt
UNION ALL
 SELECT 3 AS queue_id,
    'views'::text AS queue,
    'processed'::text AS status,
    _history_3.id,
    _history_3.op,
    _history_3.capture_id,
    _history_3.key,
    _history_3.image,
    _history_3.was,
    _history_3.txid,
    _history_3.captured_at,
    _history_3.attempts,
    _history_3.last_error,
    NULL::timestamp with time zone AS next_attempt_at,
    _history_3.processed_at,
    _history_3.backfill_id,
    _history_3.context,
    _history_3.replayed,
    NULL::text AS reason,
    NULL::text AS route
   FROM rowpost._history_3
  WHERE (_history_3.outcome = 'p'::"char")
UNION ALL
 SELECT 3 AS queue_id,
    'views'::text AS queue,
    'superseded'::text AS status,
    _history_3.id,
    _history_3.op,
    _history_3.capture_id,
    _history_3.key,
    _history_3.image,
    _history_3.was,
    _history_3.txid,
    _history_3.captured_at,
    _history_3.attempts,
    _history_3.last_error,
    NULL::timestamp with time zone AS next_attempt_at,
    _history_3.processed_at,
    _history_3.backfill_id,
    _history_3.context,
    _history_3.replayed,
    NULL::text AS reason,
    NULL::text AS route
   FROM rowpost._history_3
  WHERE (_history_3.outcome = 's'::"char")
UNION ALL
 SELECT 3 AS queue_id,
    'views'::text AS queue,
    'discarded'::text AS status,
    _history_3.id,
    _history_3.op,
    _history_3.capture_id,
    _history_3.key,
    _history_3.image,
    _history_3.was,
    _history_3.txid,
    _history_3.captured_at,
    _history_3.attempts,
    _history_3.last_error,
    NULL::timestamp with time zone AS next_attempt_at,
    _history_3.processed_at,
    _history_3.backfill_id,
    _history_3.context,
    _history_3.replayed,
    NULL::text AS reason,
    NULL::text AS route
   FROM rowpost._history_3
  WHERE (_history_3.outcome = 'd'::"char")
UNION ALL
 SELECT 3 AS queue_id,
    'views'::text AS queue,
    'skipped'::text AS status,
    _history_3.id,
    _history_3.op,
    _history_3.capture_id,
    _history_3.key,
    _history_3.image,
    _history_3.was,
    _history_3.txid,
    _history_3.captured_at,
    _history_3.attempts,
    _history_3.last_error,
    NULL::timestamp with time zone AS next_attempt_at,
    _history_3.processed_at,
    _history_3.backfill_id,
    _history_3.context,
    _history_3.replayed,
    NULL::text AS reason,
    NULL::text AS route
   FROM rowpost._history_3
  WHERE (_history_3.outcome = 'k'::"char")
UNION ALL
 SELECT 4 AS queue_id,
    'replay'::text AS queue,
    'pending'::text AS status,
    _pending_4.id,
    _pending_4.op,
    _pending_4.capture_id,
    _pending_4.key,
    _pending_4.image,
    _pending_4.was,
    _pending_4.txid,
    _pending_4.captured_at,
    0 AS attempts,
    NULL::text AS last_error,
    NULL::timestamp with time zone AS next_attempt_at,
    NULL::timestamp with time zone AS processed_at,
    _pending_4.backfill_id,
    _pending_4.context,
    false AS replayed,
    NULL::text AS reason,
    NULL::text AS route
   FROM rowpost._pending_4
UNION ALL
 SELECT 4 AS queue_id,
    'replay'::text AS queue,
    _parked_4.status,
    _parked_4.id,
    _parked_4.op,
    _parked_4.capture_id,
    _parked_4.key,
    _parked_4.image,
    _parked_4.was,
    _parked_4.txid,
    _parked_4.captured_at,
    _parked_4.attempts,
    _parked_4.last_error,
        CASE
            WHEN (_parked_4.status <> 'pending'::text) THEN _parked_4.next_attempt_at
            ELSE NULL::timestamp with time zone
        END AS next_attempt_at,
    NULL::timestamp with time zone AS processed_at,
    _parked_4.backfill_id,
    _parked_4.context,
    _parked_4.replayed,
    _parked_4.reason,
    _parked_4.route
   FROM rowpost._parked_4
UNION ALL
 SELECT 4 AS queue_id,
    'replay'::text AS queue,
    'failed'::text AS status,
    unbuilt.id,
    unbuilt.op,
    unbuilt.capture_id,
    unbuilt.key,
    unbuilt.image,
    unbuilt.was,
    unbuilt.txid,
    unbuilt.captured_at,
    1 AS attempts,
    unbuilt.last_error,
    NULL::timestamp with time zone AS next_attempt_at,
    NULL::timestamp with time zone AS processed_at,
    NULL::bigint AS backfill_id,
    NULL::text AS context,
    false AS replayed,
    'rejected'::text AS reason,
    NULL::text AS route
   FROM ( SELECT f.id,
            (
                CASE
                    WHEN (f.backfill_id IS NULL) THEN 'u'::text
                    ELSE 'r'::text
                END)::"char" AS op,
            f.capture_id,
            f.image AS key,
            (NULL::public.hstore)::rowpost._image AS image,
            (NULL::public.hstore)::rowpost._image AS was,
            f.txid,
            f.captured_at,
            f.last_error
           FROM (rowpost._view_failure f
             JOIN rowpost._capture c ON ((c.id = f.capture_id)))
          WHERE (c.queue_id = 4)) unbuilt
UNION ALL
 SELECT 4 AS queue_id,
    'replay'::text AS queue,
    'processed'::text AS status,
    _history_4.id,
    _history_4.op,
    _history_4.capture_id,
    _history_4.key,
    _history_4.image,
    _history_4.was,
    _history_4.txid,
    _history_4.captured_at,
    _history_4.attempts,
    _history_4.last_error,
    NULL::timestamp with time zone AS next_attempt_at,
    _history_4.processed_at,
    _history_4.backfill_id,
    _history_4.context,
    _history_4.replayed,
    NULL::text AS reason,
    NULL::text AS route
   FROM rowpost._history_4
  WHERE (_history_4.outcome = 'p'::"char")
UNION ALL
 SELECT 4 AS queue_id,
    'replay'::text AS queue,
    'superseded'::text AS status,
    _history_4.id,
    _history_4.op,
    _history_4.capture_id,
    _history_4.key,
    _history_4.image,
    _history_4.was,
    _history_4.txid,
    _history_4.captured_at,
    _history_4.attempts,
    _history_4.last_error,
    NULL::timestamp with time zone AS next_attempt_at,
    _history_4.processed_at,
    _history_4.backfill_id,
    _history_4.context,
    _history_4.replayed,
    NULL::text AS reason,
    NULL::text AS route
   FROM rowpost._history_4
  WHERE (_history_4.outcome = 's'::"char")
UNION ALL
 SELECT 4 AS queue_id,
    'replay'::text AS queue,
    'discarded'::text AS status,
    _history_4.id,
    _history_4.op,
    _history_4.capture_id,
    _history_4.key,
    _history_4.image,
    _history_4.was,
    _history_4.txid,
    _history_4.captured_at,
    _history_4.attempts,
    _history_4.last_error,
    NULL::timestamp with time zone AS next_attempt_at,
    _history_4.processed_at,
    _history_4.backfill_id,
    _history_4.context,
    _history_4.replayed,
    NULL::text AS reason,
    NULL::text AS route
   FROM rowpost._history_4
  WHERE (_history_4.outcome = 'd'::"char")
UNION ALL
 SELECT 4 AS queue_id,
    'replay'::text AS queue,
    'skipped'::text AS status,
    _history_4.id,
    _history_4.op,
    _history_4.capture_id,
    _history_4.key,
    _history_4.image,
    _history_4.was,
    _history_4.txid,
    _history_4.captured_at,
    _history_4.attempts,
    _history_4.last_error,
    NULL::timestamp with time zone AS next_attempt_at,
    _history_4.processed_at,
    _history_4.backfill_id,
    _history_4.context,
    _history_4.replayed,
    NULL::text AS reason,
    NULL::text AS route
   FROM rowpost._history_4
  WHERE (_history_4.outcome = 'k'::"char")
UNION ALL
 SELECT 5 AS queue_id,
    'schema'::text AS queue,
    'pending'::text AS status,
    _pending_5.id,
    _pending_5.op,
    _pending_5.capture_id,
    _pending_5.key,
    _pending_5.image,
    _pending_5.was,
    _pending_5.txid,
    _pending_5.captured_at,
    0 AS attempts,
    NULL::text AS last_error,
    NULL::timestamp with time zone AS next_attempt_at,
    NULL::timestamp with time zone AS processed_at,
    _pending_5.backfill_id,
    _pending_5.context,
    false AS replayed,
    NULL::text AS reason,
    NULL::text AS route
   FROM rowpost._pending_5
UNION ALL
 SELECT 5 AS queue_id,
    'schema'::text AS queue,
    _parked_5.status,
    _parked_5.id,
    _parked_5.op,
    _parked_5.capture_id,
    _parked_5.key,
    _parked_5.image,
    _parked_5.was,
    _parked_5.txid,
    _parked_5.captured_at,
    _parked_5.attempts,
    _parked_5.last_error,
        CASE
            WHEN (_parked_5.status <> 'pending'::text) THEN _parked_5.next_attempt_at
            ELSE NULL::timestamp with time zone
        END AS next_attempt_at,
    NULL::timestamp with time zone AS processed_at,
    _parked_5.backfill_id,
    _parked_5.context,
    _parked_5.replayed,
    _parked_5.reason,
    _parked_5.route
   FROM rowpost._parked_5
UNION ALL
 SELECT 5 AS queue_id,
    'schema'::text AS queue,
    'failed'::text AS status,
    unbuilt.id,
    unbuilt.op,
    unbuilt.capture_id,
    unbuilt.key,
    unbuilt.image,
    unbuilt.was,
    unbuilt.txid,
    unbuilt.captured_at,
    1 AS attempts,
    unbuilt.last_error,
    NULL::timestamp with time zone AS next_attempt_at,
    NULL::timestamp with time zone AS processed_at,
    NULL::bigint AS backfill_id,
    NULL::text AS context,
    false AS replayed,
    'rejected'::text AS reason,
    NULL::text AS route
   FROM ( SELECT f.id,
            (
                CASE
                    WHEN (f.backfill_id IS NULL) THEN 'u'::text
                    ELSE 'r'::text
                END)::"char" AS op,
            f.capture_id,
            f.image AS key,
            (NULL::public.hstore)::rowpost._image AS image,
            (NULL::public.hstore)::rowpost._image AS was,
            f.txid,
            f.captured_at,
            f.last_error
           FROM (rowpost._view_failure f
             JOIN rowpost._capture c ON ((c.id = f.capture_id)))
          WHERE (c.queue_id = 5)) unbuilt
UNION ALL
 SELECT 5 AS queue_id,
    'schema'::text AS queue,
    'processed'::text AS status,
    _history_5.id,
    _history_5.op,
    _history_5.capture_id,
    _history_5.key,
    _history_5.image,
    _history_5.was,
    _history_5.txid,
    _history_5.captured_at,
    _history_5.attempts,
    _history_5.last_error,
    NULL::timestamp with time zone AS next_attempt_at,
    _history_5.processed_at,
    _history_5.backfill_id,
    _history_5.context,
    _history_5.replayed,
    NULL::text AS reason,
    NULL::text AS route
   FROM rowpost._history_5
  WHERE (_history_5.outcome = 'p'::"char")
UNION ALL
 SELECT 5 AS queue_id,
    'schema'::text AS queue,
    'superseded'::text AS status,
    _history_5.id,
    _history_5.op,
    _history_5.capture_id,
    _history_5.key,
    _history_5.image,
    _history_5.was,
    _history_5.txid,
    _history_5.captured_at,
    _history_5.attempts,
    _history_5.last_error,
    NULL::timestamp with time zone AS next_attempt_at,
    _history_5.processed_at,
    _history_5.backfill_id,
    _history_5.context,
    _history_5.replayed,
    NULL::text AS reason,
    NULL::text AS route
   FROM rowpost._history_5
  WHERE (_history_5.outcome = 's'::"char")
UNION ALL
 SELECT 5 AS queue_id,
    'schema'::text AS queue,
    'discarded'::text AS status,
    _history_5.id,
    _history_5.op,
    _history_5.capture_id,
    _history_5.key,
    _history_5.image,
    _history_5.was,
    _history_5.txid,
    _history_5.captured_at,
    _history_5.attempts,
    _history_5.last_error,
    NULL::timestamp with time zone AS next_attempt_at,
    _history_5.processed_at,
    _history_5.backfill_id,
    _history_5.context,
    _history_5.replayed,
    NULL::text AS reason,
    NULL::text AS route
   FROM rowpost._history_5
  WHERE (_history_5.outcome = 'd'::"char")
UNION ALL
 SELECT 5 AS queue_id,
    'schema'::text AS queue,
    'skipped'::text AS status,
    _history_5.id,
    _history_5.op,
    _history_5.capture_id,
    _history_5.key,
    _history_5.image,
    _history_5.was,
    _history_5.txid,
    _history_5.captured_at,
    _history_5.attempts,
    _history_5.last_error,
    NULL::timestamp with time zone AS next_attempt_at,
    _history_5.processed_at,
    _history_5.backfill_id,
    _history_5.context,
    _history_5.replayed,
    NULL::text AS reason,
    NULL::text AS route
   FROM rowpost._history_5
  WHERE (_history_5.outcome = 'k'::"char")
UNION ALL
 SELECT 6 AS queue_id,
    'defaults'::text AS queue,
    'pending'::text AS status,
    _pending_6.id,
    _pending_6.op,
    _pending_6.capture_id,
    _pending_6.key,
    _pending_6.image,
    _pending_6.was,
    _pending_6.txid,
    _pending_6.captured_at,
    0 AS attempts,
    NULL::text AS last_error,
    NULL::timestamp with time zone AS next_attempt_at,
    NULL::timestamp with time zone AS processed_at,
    _pending_6.backfill_id,
    _pending_6.context,
    false AS replayed,
    NULL::text AS reason,
    NULL::text AS route
   FROM rowpost._pending_6
UNION ALL
 SELECT 6 AS queue_id,
    'defaults'::text AS queue,
    _parked_6.status,
    _parked_6.id,
    _parked_6.op,
    _parked_6.capture_id,
    _parked_6.key,
    _parked_6.image,
    _parked_6.was,
    _parked_6.txid,
    _parked_6.captured_at,
    _parked_6.attempts,
    _parked_6.last_error,
        CASE
            WHEN (_parked_6.status <> 'pending'::text) THEN _parked_6.next_attempt_at
            ELSE NULL::timestamp with time zone
        END AS next_attempt_at,
    NULL::timestamp with time zone AS processed_at,
    _parked_6.backfill_id,
    _parked_6.context,
    _parked_6.replayed,
    _parked_6.reason,
    _parked_6.route
   FROM rowpost._parked_6
UNION ALL
 SELECT 6 AS queue_id,
    'defaults'::text AS queue,
    'failed'::text AS status,
    unbuilt.id,
    unbuilt.op,
    unbuilt.capture_id,
    unbuilt.key,
    unbuilt.image,
    unbuilt.was,
    unbuilt.txid,
    unbuilt.captured_at,
    1 AS attempts,
    unbuilt.last_error,
    NULL::timestamp with time zone AS next_attempt_at,
    NULL::timestamp with time zone AS processed_at,
    NULL::bigint AS backfill_id,
    NULL::text AS context,
    false AS replayed,
    'rejected'::text AS reason,
    NULL::text AS route
   FROM ( SELECT f.id,
            (
                CASE
                    WHEN (f.backfill_id IS NULL) THEN 'u'::text
                    ELSE 'r'::text
                END)::"char" AS op,
            f.capture_id,
            f.image AS key,
            (NULL::public.hstore)::rowpost._image AS image,
            (NULL::public.hstore)::rowpost._image AS was,
            f.txid,
            f.captured_at,
            f.last_error
           FROM (rowpost._view_failure f
             JOIN rowpost._capture c ON ((c.id = f.capture_id)))
          WHERE (c.queue_id = 6)) unbuilt
UNION ALL
 SELECT 6 AS queue_id,
    'defaults'::text AS queue,
    'processed'::text AS status,
    _history_6.id,
    _history_6.op,
    _history_6.capture_id,
    _history_6.key,
    _history_6.image,
    _history_6.was,
    _history_6.txid,
    _history_6.captured_at,
    _history_6.attempts,
    _history_6.last_error,
    NULL::timestamp with time zone AS next_attempt_at,
    _history_6.processed_at,
    _history_6.backfill_id,
    _history_6.context,
    _history_6.replayed,
    NULL::text AS reason,
    NULL::text AS route
   FROM rowpost._history_6
  WHERE (_history_6.outcome = 'p'::"char")
UNION ALL
 SELECT 6 AS queue_id,
    'defaults'::text AS queue,
    'superseded'::text AS status,
    _history_6.id,
    _history_6.op,
    _history_6.capture_id,
    _history_6.key,
    _history_6.image,
    _history_6.was,
    _history_6.txid,
    _history_6.captured_at,
    _history_6.attempts,
    _history_6.last_error,
    NULL::timestamp with time zone AS next_attempt_at,
    _history_6.processed_at,
    _history_6.backfill_id,
    _history_6.context,
    _history_6.replayed,
    NULL::text AS reason,
    NULL::text AS route
   FROM rowpost._history_6
  WHERE (_history_6.outcome = 's'::"char")
UNION ALL
 SELECT 6 AS queue_id,
    'defaults'::text AS queue,
    'discarded'::text AS status,
    _history_6.id,
    _history_6.op,
    _history_6.capture_id,
    _history_6.key,
    _history_6.image,
    _history_6.was,
    _history_6.txid,
    _history_6.captured_at,
    _history_6.attempts,
    _history_6.last_error,
    NULL::timestamp with time zone AS next_attempt_at,
    _history_6.processed_at,
    _history_6.backfill_id,
    _history_6.context,
    _history_6.replayed,
    NULL::text AS reason,
    NULL::text AS route
   FROM rowpost._history_6
  WHERE (_history_6.outcome = 'd'::"char")
UNION ALL
 SELECT 6 AS queue_id,
    'defaults'::text AS queue,
    'skipped'::text AS status,
    _history_6.id,
    _history_6.op,
    _history_6.capture_id,
    _history_6.key,
    _history_6.image,
    _history_6.was,
    _history_6.txid,
    _history_6.captured_at,
    _history_6.attempts,
    _history_6.last_error,
    NULL::timestamp with time zone AS next_attempt_at,
    _history_6.processed_at,
    _history_6.backfill_id,
    _history_6.context,
    _history_6.replayed,
    NULL::text AS reason,
    NULL::text AS route
   FROM rowpost._history_6
  WHERE (_history_6.outcome = 'k'::"char");


--
-- Name: _backfill_id_seq; Type: SEQUENCE; Schema: rowpost; Owner: -
--

ALTER TABLE rowpost._backfill ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME rowpost._backfill_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: _backfill_skip; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._backfill_skip (
    id bigint NOT NULL,
    backfill_id bigint NOT NULL,
    key text[] NOT NULL
);


--
-- Name: _backfill_skip_id_seq; Type: SEQUENCE; Schema: rowpost; Owner: -
--

ALTER TABLE rowpost._backfill_skip ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME rowpost._backfill_skip_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: _capture_id_seq; Type: SEQUENCE; Schema: rowpost; Owner: -
--

ALTER TABLE rowpost._capture ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME rowpost._capture_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: _captured_schema; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._captured_schema (
    queue_id integer NOT NULL,
    schema_name text NOT NULL,
    except_tables text[] NOT NULL
);


--
-- Name: _grant; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._grant (
    id integer NOT NULL,
    role text NOT NULL,
    access text NOT NULL,
    queue_id integer
);


--
-- Name: _grant_id_seq; Type: SEQUENCE; Schema: rowpost; Owner: -
--

ALTER TABLE rowpost._grant ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME rowpost._grant_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: _history; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._history (
    id bigint NOT NULL,
    key_hash bigint NOT NULL,
    txid bigint NOT NULL,
    captured_at timestamp with time zone NOT NULL,
    capture_id integer,
    size integer NOT NULL,
    lane smallint NOT NULL,
    op "char" NOT NULL,
    key rowpost._image NOT NULL,
    image rowpost._image NOT NULL,
    was rowpost._image,
    backfill_id bigint,
    attempts integer,
    last_error text,
    outcome "char" NOT NULL,
    slot smallint NOT NULL,
    processed_at timestamp with time zone NOT NULL,
    context text,
    replayed boolean DEFAULT false NOT NULL
);


--
-- Name: _history_1_1; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._history_1_1 (
    id bigint NOT NULL,
    key_hash bigint NOT NULL,
    txid bigint NOT NULL,
    captured_at timestamp with time zone NOT NULL,
    capture_id integer,
    size integer NOT NULL,
    lane smallint NOT NULL,
    op "char" NOT NULL,
    key rowpost._image NOT NULL,
    image rowpost._image NOT NULL,
    was rowpost._image,
    backfill_id bigint,
    attempts integer,
    last_error text,
    outcome "char" NOT NULL,
    slot smallint NOT NULL,
    processed_at timestamp with time zone NOT NULL,
    context text,
    replayed boolean DEFAULT false NOT NULL
)
WITH (autovacuum_enabled=off, toast_tuple_target='8160');

ALTER TABLE ONLY rowpost._history_1_1 REPLICA IDENTITY FULL;


--
-- Name: _history_1_2; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._history_1_2 (
    id bigint NOT NULL,
    key_hash bigint NOT NULL,
    txid bigint NOT NULL,
    captured_at timestamp with time zone NOT NULL,
    capture_id integer,
    size integer NOT NULL,
    lane smallint NOT NULL,
    op "char" NOT NULL,
    key rowpost._image NOT NULL,
    image rowpost._image NOT NULL,
    was rowpost._image,
    backfill_id bigint,
    attempts integer,
    last_error text,
    outcome "char" NOT NULL,
    slot smallint NOT NULL,
    processed_at timestamp with time zone NOT NULL,
    context text,
    replayed boolean DEFAULT false NOT NULL
)
WITH (autovacuum_enabled=off, toast_tuple_target='8160');

ALTER TABLE ONLY rowpost._history_1_2 REPLICA IDENTITY FULL;


--
-- Name: _history_1_3; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._history_1_3 (
    id bigint NOT NULL,
    key_hash bigint NOT NULL,
    txid bigint NOT NULL,
    captured_at timestamp with time zone NOT NULL,
    capture_id integer,
    size integer NOT NULL,
    lane smallint NOT NULL,
    op "char" NOT NULL,
    key rowpost._image NOT NULL,
    image rowpost._image NOT NULL,
    was rowpost._image,
    backfill_id bigint,
    attempts integer,
    last_error text,
    outcome "char" NOT NULL,
    slot smallint NOT NULL,
    processed_at timestamp with time zone NOT NULL,
    context text,
    replayed boolean DEFAULT false NOT NULL
)
WITH (autovacuum_enabled=off, toast_tuple_target='8160');

ALTER TABLE ONLY rowpost._history_1_3 REPLICA IDENTITY FULL;


--
-- Name: _history_1_4; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._history_1_4 (
    id bigint NOT NULL,
    key_hash bigint NOT NULL,
    txid bigint NOT NULL,
    captured_at timestamp with time zone NOT NULL,
    capture_id integer,
    size integer NOT NULL,
    lane smallint NOT NULL,
    op "char" NOT NULL,
    key rowpost._image NOT NULL,
    image rowpost._image NOT NULL,
    was rowpost._image,
    backfill_id bigint,
    attempts integer,
    last_error text,
    outcome "char" NOT NULL,
    slot smallint NOT NULL,
    processed_at timestamp with time zone NOT NULL,
    context text,
    replayed boolean DEFAULT false NOT NULL
)
WITH (autovacuum_enabled=off, toast_tuple_target='8160');

ALTER TABLE ONLY rowpost._history_1_4 REPLICA IDENTITY FULL;


--
-- Name: _history_1_5; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._history_1_5 (
    id bigint NOT NULL,
    key_hash bigint NOT NULL,
    txid bigint NOT NULL,
    captured_at timestamp with time zone NOT NULL,
    capture_id integer,
    size integer NOT NULL,
    lane smallint NOT NULL,
    op "char" NOT NULL,
    key rowpost._image NOT NULL,
    image rowpost._image NOT NULL,
    was rowpost._image,
    backfill_id bigint,
    attempts integer,
    last_error text,
    outcome "char" NOT NULL,
    slot smallint NOT NULL,
    processed_at timestamp with time zone NOT NULL,
    context text,
    replayed boolean DEFAULT false NOT NULL
)
WITH (autovacuum_enabled=off, toast_tuple_target='8160');

ALTER TABLE ONLY rowpost._history_1_5 REPLICA IDENTITY FULL;


--
-- Name: _history_1_6; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._history_1_6 (
    id bigint NOT NULL,
    key_hash bigint NOT NULL,
    txid bigint NOT NULL,
    captured_at timestamp with time zone NOT NULL,
    capture_id integer,
    size integer NOT NULL,
    lane smallint NOT NULL,
    op "char" NOT NULL,
    key rowpost._image NOT NULL,
    image rowpost._image NOT NULL,
    was rowpost._image,
    backfill_id bigint,
    attempts integer,
    last_error text,
    outcome "char" NOT NULL,
    slot smallint NOT NULL,
    processed_at timestamp with time zone NOT NULL,
    context text,
    replayed boolean DEFAULT false NOT NULL
)
WITH (autovacuum_enabled=off, toast_tuple_target='8160');

ALTER TABLE ONLY rowpost._history_1_6 REPLICA IDENTITY FULL;


--
-- Name: _history_2_1; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._history_2_1 (
    id bigint NOT NULL,
    key_hash bigint NOT NULL,
    txid bigint NOT NULL,
    captured_at timestamp with time zone NOT NULL,
    capture_id integer,
    size integer NOT NULL,
    lane smallint NOT NULL,
    op "char" NOT NULL,
    key rowpost._image NOT NULL,
    image rowpost._image NOT NULL,
    was rowpost._image,
    backfill_id bigint,
    attempts integer,
    last_error text,
    outcome "char" NOT NULL,
    slot smallint NOT NULL,
    processed_at timestamp with time zone NOT NULL,
    context text,
    replayed boolean DEFAULT false NOT NULL
)
WITH (autovacuum_enabled=off, toast_tuple_target='8160');

ALTER TABLE ONLY rowpost._history_2_1 REPLICA IDENTITY FULL;


--
-- Name: _history_2_2; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._history_2_2 (
    id bigint NOT NULL,
    key_hash bigint NOT NULL,
    txid bigint NOT NULL,
    captured_at timestamp with time zone NOT NULL,
    capture_id integer,
    size integer NOT NULL,
    lane smallint NOT NULL,
    op "char" NOT NULL,
    key rowpost._image NOT NULL,
    image rowpost._image NOT NULL,
    was rowpost._image,
    backfill_id bigint,
    attempts integer,
    last_error text,
    outcome "char" NOT NULL,
    slot smallint NOT NULL,
    processed_at timestamp with time zone NOT NULL,
    context text,
    replayed boolean DEFAULT false NOT NULL
)
WITH (autovacuum_enabled=off, toast_tuple_target='8160');

ALTER TABLE ONLY rowpost._history_2_2 REPLICA IDENTITY FULL;


--
-- Name: _history_2_3; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._history_2_3 (
    id bigint NOT NULL,
    key_hash bigint NOT NULL,
    txid bigint NOT NULL,
    captured_at timestamp with time zone NOT NULL,
    capture_id integer,
    size integer NOT NULL,
    lane smallint NOT NULL,
    op "char" NOT NULL,
    key rowpost._image NOT NULL,
    image rowpost._image NOT NULL,
    was rowpost._image,
    backfill_id bigint,
    attempts integer,
    last_error text,
    outcome "char" NOT NULL,
    slot smallint NOT NULL,
    processed_at timestamp with time zone NOT NULL,
    context text,
    replayed boolean DEFAULT false NOT NULL
)
WITH (autovacuum_enabled=off, toast_tuple_target='8160');

ALTER TABLE ONLY rowpost._history_2_3 REPLICA IDENTITY FULL;


--
-- Name: _history_2_4; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._history_2_4 (
    id bigint NOT NULL,
    key_hash bigint NOT NULL,
    txid bigint NOT NULL,
    captured_at timestamp with time zone NOT NULL,
    capture_id integer,
    size integer NOT NULL,
    lane smallint NOT NULL,
    op "char" NOT NULL,
    key rowpost._image NOT NULL,
    image rowpost._image NOT NULL,
    was rowpost._image,
    backfill_id bigint,
    attempts integer,
    last_error text,
    outcome "char" NOT NULL,
    slot smallint NOT NULL,
    processed_at timestamp with time zone NOT NULL,
    context text,
    replayed boolean DEFAULT false NOT NULL
)
WITH (autovacuum_enabled=off, toast_tuple_target='8160');

ALTER TABLE ONLY rowpost._history_2_4 REPLICA IDENTITY FULL;


--
-- Name: _history_2_5; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._history_2_5 (
    id bigint NOT NULL,
    key_hash bigint NOT NULL,
    txid bigint NOT NULL,
    captured_at timestamp with time zone NOT NULL,
    capture_id integer,
    size integer NOT NULL,
    lane smallint NOT NULL,
    op "char" NOT NULL,
    key rowpost._image NOT NULL,
    image rowpost._image NOT NULL,
    was rowpost._image,
    backfill_id bigint,
    attempts integer,
    last_error text,
    outcome "char" NOT NULL,
    slot smallint NOT NULL,
    processed_at timestamp with time zone NOT NULL,
    context text,
    replayed boolean DEFAULT false NOT NULL
)
WITH (autovacuum_enabled=off, toast_tuple_target='8160');

ALTER TABLE ONLY rowpost._history_2_5 REPLICA IDENTITY FULL;


--
-- Name: _history_2_6; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._history_2_6 (
    id bigint NOT NULL,
    key_hash bigint NOT NULL,
    txid bigint NOT NULL,
    captured_at timestamp with time zone NOT NULL,
    capture_id integer,
    size integer NOT NULL,
    lane smallint NOT NULL,
    op "char" NOT NULL,
    key rowpost._image NOT NULL,
    image rowpost._image NOT NULL,
    was rowpost._image,
    backfill_id bigint,
    attempts integer,
    last_error text,
    outcome "char" NOT NULL,
    slot smallint NOT NULL,
    processed_at timestamp with time zone NOT NULL,
    context text,
    replayed boolean DEFAULT false NOT NULL
)
WITH (autovacuum_enabled=off, toast_tuple_target='8160');

ALTER TABLE ONLY rowpost._history_2_6 REPLICA IDENTITY FULL;


--
-- Name: _history_3_1; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._history_3_1 (
    id bigint NOT NULL,
    key_hash bigint NOT NULL,
    txid bigint NOT NULL,
    captured_at timestamp with time zone NOT NULL,
    capture_id integer,
    size integer NOT NULL,
    lane smallint NOT NULL,
    op "char" NOT NULL,
    key rowpost._image NOT NULL,
    image rowpost._image NOT NULL,
    was rowpost._image,
    backfill_id bigint,
    attempts integer,
    last_error text,
    outcome "char" NOT NULL,
    slot smallint NOT NULL,
    processed_at timestamp with time zone NOT NULL,
    context text,
    replayed boolean DEFAULT false NOT NULL
)
WITH (autovacuum_enabled=off, toast_tuple_target='8160');

ALTER TABLE ONLY rowpost._history_3_1 REPLICA IDENTITY FULL;


--
-- Name: _history_3_2; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._history_3_2 (
    id bigint NOT NULL,
    key_hash bigint NOT NULL,
    txid bigint NOT NULL,
    captured_at timestamp with time zone NOT NULL,
    capture_id integer,
    size integer NOT NULL,
    lane smallint NOT NULL,
    op "char" NOT NULL,
    key rowpost._image NOT NULL,
    image rowpost._image NOT NULL,
    was rowpost._image,
    backfill_id bigint,
    attempts integer,
    last_error text,
    outcome "char" NOT NULL,
    slot smallint NOT NULL,
    processed_at timestamp with time zone NOT NULL,
    context text,
    replayed boolean DEFAULT false NOT NULL
)
WITH (autovacuum_enabled=off, toast_tuple_target='8160');

ALTER TABLE ONLY rowpost._history_3_2 REPLICA IDENTITY FULL;


--
-- Name: _history_3_3; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._history_3_3 (
    id bigint NOT NULL,
    key_hash bigint NOT NULL,
    txid bigint NOT NULL,
    captured_at timestamp with time zone NOT NULL,
    capture_id integer,
    size integer NOT NULL,
    lane smallint NOT NULL,
    op "char" NOT NULL,
    key rowpost._image NOT NULL,
    image rowpost._image NOT NULL,
    was rowpost._image,
    backfill_id bigint,
    attempts integer,
    last_error text,
    outcome "char" NOT NULL,
    slot smallint NOT NULL,
    processed_at timestamp with time zone NOT NULL,
    context text,
    replayed boolean DEFAULT false NOT NULL
)
WITH (autovacuum_enabled=off, toast_tuple_target='8160');

ALTER TABLE ONLY rowpost._history_3_3 REPLICA IDENTITY FULL;


--
-- Name: _history_3_4; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._history_3_4 (
    id bigint NOT NULL,
    key_hash bigint NOT NULL,
    txid bigint NOT NULL,
    captured_at timestamp with time zone NOT NULL,
    capture_id integer,
    size integer NOT NULL,
    lane smallint NOT NULL,
    op "char" NOT NULL,
    key rowpost._image NOT NULL,
    image rowpost._image NOT NULL,
    was rowpost._image,
    backfill_id bigint,
    attempts integer,
    last_error text,
    outcome "char" NOT NULL,
    slot smallint NOT NULL,
    processed_at timestamp with time zone NOT NULL,
    context text,
    replayed boolean DEFAULT false NOT NULL
)
WITH (autovacuum_enabled=off, toast_tuple_target='8160');

ALTER TABLE ONLY rowpost._history_3_4 REPLICA IDENTITY FULL;


--
-- Name: _history_3_5; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._history_3_5 (
    id bigint NOT NULL,
    key_hash bigint NOT NULL,
    txid bigint NOT NULL,
    captured_at timestamp with time zone NOT NULL,
    capture_id integer,
    size integer NOT NULL,
    lane smallint NOT NULL,
    op "char" NOT NULL,
    key rowpost._image NOT NULL,
    image rowpost._image NOT NULL,
    was rowpost._image,
    backfill_id bigint,
    attempts integer,
    last_error text,
    outcome "char" NOT NULL,
    slot smallint NOT NULL,
    processed_at timestamp with time zone NOT NULL,
    context text,
    replayed boolean DEFAULT false NOT NULL
)
WITH (autovacuum_enabled=off, toast_tuple_target='8160');

ALTER TABLE ONLY rowpost._history_3_5 REPLICA IDENTITY FULL;


--
-- Name: _history_3_6; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._history_3_6 (
    id bigint NOT NULL,
    key_hash bigint NOT NULL,
    txid bigint NOT NULL,
    captured_at timestamp with time zone NOT NULL,
    capture_id integer,
    size integer NOT NULL,
    lane smallint NOT NULL,
    op "char" NOT NULL,
    key rowpost._image NOT NULL,
    image rowpost._image NOT NULL,
    was rowpost._image,
    backfill_id bigint,
    attempts integer,
    last_error text,
    outcome "char" NOT NULL,
    slot smallint NOT NULL,
    processed_at timestamp with time zone NOT NULL,
    context text,
    replayed boolean DEFAULT false NOT NULL
)
WITH (autovacuum_enabled=off, toast_tuple_target='8160');

ALTER TABLE ONLY rowpost._history_3_6 REPLICA IDENTITY FULL;


--
-- Name: _history_4_1; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._history_4_1 (
    id bigint NOT NULL,
    key_hash bigint NOT NULL,
    txid bigint NOT NULL,
    captured_at timestamp with time zone NOT NULL,
    capture_id integer,
    size integer NOT NULL,
    lane smallint NOT NULL,
    op "char" NOT NULL,
    key rowpost._image NOT NULL,
    image rowpost._image NOT NULL,
    was rowpost._image,
    backfill_id bigint,
    attempts integer,
    last_error text,
    outcome "char" NOT NULL,
    slot smallint NOT NULL,
    processed_at timestamp with time zone NOT NULL,
    context text,
    replayed boolean DEFAULT false NOT NULL
)
WITH (autovacuum_enabled=off, toast_tuple_target='8160');

ALTER TABLE ONLY rowpost._history_4_1 REPLICA IDENTITY FULL;


--
-- Name: _history_4_2; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._history_4_2 (
    id bigint NOT NULL,
    key_hash bigint NOT NULL,
    txid bigint NOT NULL,
    captured_at timestamp with time zone NOT NULL,
    capture_id integer,
    size integer NOT NULL,
    lane smallint NOT NULL,
    op "char" NOT NULL,
    key rowpost._image NOT NULL,
    image rowpost._image NOT NULL,
    was rowpost._image,
    backfill_id bigint,
    attempts integer,
    last_error text,
    outcome "char" NOT NULL,
    slot smallint NOT NULL,
    processed_at timestamp with time zone NOT NULL,
    context text,
    replayed boolean DEFAULT false NOT NULL
)
WITH (autovacuum_enabled=off, toast_tuple_target='8160');

ALTER TABLE ONLY rowpost._history_4_2 REPLICA IDENTITY FULL;


--
-- Name: _history_4_3; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._history_4_3 (
    id bigint NOT NULL,
    key_hash bigint NOT NULL,
    txid bigint NOT NULL,
    captured_at timestamp with time zone NOT NULL,
    capture_id integer,
    size integer NOT NULL,
    lane smallint NOT NULL,
    op "char" NOT NULL,
    key rowpost._image NOT NULL,
    image rowpost._image NOT NULL,
    was rowpost._image,
    backfill_id bigint,
    attempts integer,
    last_error text,
    outcome "char" NOT NULL,
    slot smallint NOT NULL,
    processed_at timestamp with time zone NOT NULL,
    context text,
    replayed boolean DEFAULT false NOT NULL
)
WITH (autovacuum_enabled=off, toast_tuple_target='8160');

ALTER TABLE ONLY rowpost._history_4_3 REPLICA IDENTITY FULL;


--
-- Name: _history_4_4; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._history_4_4 (
    id bigint NOT NULL,
    key_hash bigint NOT NULL,
    txid bigint NOT NULL,
    captured_at timestamp with time zone NOT NULL,
    capture_id integer,
    size integer NOT NULL,
    lane smallint NOT NULL,
    op "char" NOT NULL,
    key rowpost._image NOT NULL,
    image rowpost._image NOT NULL,
    was rowpost._image,
    backfill_id bigint,
    attempts integer,
    last_error text,
    outcome "char" NOT NULL,
    slot smallint NOT NULL,
    processed_at timestamp with time zone NOT NULL,
    context text,
    replayed boolean DEFAULT false NOT NULL
)
WITH (autovacuum_enabled=off, toast_tuple_target='8160');

ALTER TABLE ONLY rowpost._history_4_4 REPLICA IDENTITY FULL;


--
-- Name: _history_4_5; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._history_4_5 (
    id bigint NOT NULL,
    key_hash bigint NOT NULL,
    txid bigint NOT NULL,
    captured_at timestamp with time zone NOT NULL,
    capture_id integer,
    size integer NOT NULL,
    lane smallint NOT NULL,
    op "char" NOT NULL,
    key rowpost._image NOT NULL,
    image rowpost._image NOT NULL,
    was rowpost._image,
    backfill_id bigint,
    attempts integer,
    last_error text,
    outcome "char" NOT NULL,
    slot smallint NOT NULL,
    processed_at timestamp with time zone NOT NULL,
    context text,
    replayed boolean DEFAULT false NOT NULL
)
WITH (autovacuum_enabled=off, toast_tuple_target='8160');

ALTER TABLE ONLY rowpost._history_4_5 REPLICA IDENTITY FULL;


--
-- Name: _history_4_6; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._history_4_6 (
    id bigint NOT NULL,
    key_hash bigint NOT NULL,
    txid bigint NOT NULL,
    captured_at timestamp with time zone NOT NULL,
    capture_id integer,
    size integer NOT NULL,
    lane smallint NOT NULL,
    op "char" NOT NULL,
    key rowpost._image NOT NULL,
    image rowpost._image NOT NULL,
    was rowpost._image,
    backfill_id bigint,
    attempts integer,
    last_error text,
    outcome "char" NOT NULL,
    slot smallint NOT NULL,
    processed_at timestamp with time zone NOT NULL,
    context text,
    replayed boolean DEFAULT false NOT NULL
)
WITH (autovacuum_enabled=off, toast_tuple_target='8160');

ALTER TABLE ONLY rowpost._history_4_6 REPLICA IDENTITY FULL;


--
-- Name: _history_5_1; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._history_5_1 (
    id bigint NOT NULL,
    key_hash bigint NOT NULL,
    txid bigint NOT NULL,
    captured_at timestamp with time zone NOT NULL,
    capture_id integer,
    size integer NOT NULL,
    lane smallint NOT NULL,
    op "char" NOT NULL,
    key rowpost._image NOT NULL,
    image rowpost._image NOT NULL,
    was rowpost._image,
    backfill_id bigint,
    attempts integer,
    last_error text,
    outcome "char" NOT NULL,
    slot smallint NOT NULL,
    processed_at timestamp with time zone NOT NULL,
    context text,
    replayed boolean DEFAULT false NOT NULL
)
WITH (autovacuum_enabled=off, toast_tuple_target='8160');

ALTER TABLE ONLY rowpost._history_5_1 REPLICA IDENTITY FULL;


--
-- Name: _history_5_2; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._history_5_2 (
    id bigint NOT NULL,
    key_hash bigint NOT NULL,
    txid bigint NOT NULL,
    captured_at timestamp with time zone NOT NULL,
    capture_id integer,
    size integer NOT NULL,
    lane smallint NOT NULL,
    op "char" NOT NULL,
    key rowpost._image NOT NULL,
    image rowpost._image NOT NULL,
    was rowpost._image,
    backfill_id bigint,
    attempts integer,
    last_error text,
    outcome "char" NOT NULL,
    slot smallint NOT NULL,
    processed_at timestamp with time zone NOT NULL,
    context text,
    replayed boolean DEFAULT false NOT NULL
)
WITH (autovacuum_enabled=off, toast_tuple_target='8160');

ALTER TABLE ONLY rowpost._history_5_2 REPLICA IDENTITY FULL;


--
-- Name: _history_5_3; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._history_5_3 (
    id bigint NOT NULL,
    key_hash bigint NOT NULL,
    txid bigint NOT NULL,
    captured_at timestamp with time zone NOT NULL,
    capture_id integer,
    size integer NOT NULL,
    lane smallint NOT NULL,
    op "char" NOT NULL,
    key rowpost._image NOT NULL,
    image rowpost._image NOT NULL,
    was rowpost._image,
    backfill_id bigint,
    attempts integer,
    last_error text,
    outcome "char" NOT NULL,
    slot smallint NOT NULL,
    processed_at timestamp with time zone NOT NULL,
    context text,
    replayed boolean DEFAULT false NOT NULL
)
WITH (autovacuum_enabled=off, toast_tuple_target='8160');

ALTER TABLE ONLY rowpost._history_5_3 REPLICA IDENTITY FULL;


--
-- Name: _history_5_4; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._history_5_4 (
    id bigint NOT NULL,
    key_hash bigint NOT NULL,
    txid bigint NOT NULL,
    captured_at timestamp with time zone NOT NULL,
    capture_id integer,
    size integer NOT NULL,
    lane smallint NOT NULL,
    op "char" NOT NULL,
    key rowpost._image NOT NULL,
    image rowpost._image NOT NULL,
    was rowpost._image,
    backfill_id bigint,
    attempts integer,
    last_error text,
    outcome "char" NOT NULL,
    slot smallint NOT NULL,
    processed_at timestamp with time zone NOT NULL,
    context text,
    replayed boolean DEFAULT false NOT NULL
)
WITH (autovacuum_enabled=off, toast_tuple_target='8160');

ALTER TABLE ONLY rowpost._history_5_4 REPLICA IDENTITY FULL;


--
-- Name: _history_5_5; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._history_5_5 (
    id bigint NOT NULL,
    key_hash bigint NOT NULL,
    txid bigint NOT NULL,
    captured_at timestamp with time zone NOT NULL,
    capture_id integer,
    size integer NOT NULL,
    lane smallint NOT NULL,
    op "char" NOT NULL,
    key rowpost._image NOT NULL,
    image rowpost._image NOT NULL,
    was rowpost._image,
    backfill_id bigint,
    attempts integer,
    last_error text,
    outcome "char" NOT NULL,
    slot smallint NOT NULL,
    processed_at timestamp with time zone NOT NULL,
    context text,
    replayed boolean DEFAULT false NOT NULL
)
WITH (autovacuum_enabled=off, toast_tuple_target='8160');

ALTER TABLE ONLY rowpost._history_5_5 REPLICA IDENTITY FULL;


--
-- Name: _history_5_6; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._history_5_6 (
    id bigint NOT NULL,
    key_hash bigint NOT NULL,
    txid bigint NOT NULL,
    captured_at timestamp with time zone NOT NULL,
    capture_id integer,
    size integer NOT NULL,
    lane smallint NOT NULL,
    op "char" NOT NULL,
    key rowpost._image NOT NULL,
    image rowpost._image NOT NULL,
    was rowpost._image,
    backfill_id bigint,
    attempts integer,
    last_error text,
    outcome "char" NOT NULL,
    slot smallint NOT NULL,
    processed_at timestamp with time zone NOT NULL,
    context text,
    replayed boolean DEFAULT false NOT NULL
)
WITH (autovacuum_enabled=off, toast_tuple_target='8160');

ALTER TABLE ONLY rowpost._history_5_6 REPLICA IDENTITY FULL;


--
-- Name: _history_6_1; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._history_6_1 (
    id bigint NOT NULL,
    key_hash bigint NOT NULL,
    txid bigint NOT NULL,
    captured_at timestamp with time zone NOT NULL,
    capture_id integer,
    size integer NOT NULL,
    lane smallint NOT NULL,
    op "char" NOT NULL,
    key rowpost._image NOT NULL,
    image rowpost._image NOT NULL,
    was rowpost._image,
    backfill_id bigint,
    attempts integer,
    last_error text,
    outcome "char" NOT NULL,
    slot smallint NOT NULL,
    processed_at timestamp with time zone NOT NULL,
    context text,
    replayed boolean DEFAULT false NOT NULL
)
WITH (autovacuum_enabled=off, toast_tuple_target='8160');

ALTER TABLE ONLY rowpost._history_6_1 REPLICA IDENTITY FULL;


--
-- Name: _history_6_2; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._history_6_2 (
    id bigint NOT NULL,
    key_hash bigint NOT NULL,
    txid bigint NOT NULL,
    captured_at timestamp with time zone NOT NULL,
    capture_id integer,
    size integer NOT NULL,
    lane smallint NOT NULL,
    op "char" NOT NULL,
    key rowpost._image NOT NULL,
    image rowpost._image NOT NULL,
    was rowpost._image,
    backfill_id bigint,
    attempts integer,
    last_error text,
    outcome "char" NOT NULL,
    slot smallint NOT NULL,
    processed_at timestamp with time zone NOT NULL,
    context text,
    replayed boolean DEFAULT false NOT NULL
)
WITH (autovacuum_enabled=off, toast_tuple_target='8160');

ALTER TABLE ONLY rowpost._history_6_2 REPLICA IDENTITY FULL;


--
-- Name: _history_6_3; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._history_6_3 (
    id bigint NOT NULL,
    key_hash bigint NOT NULL,
    txid bigint NOT NULL,
    captured_at timestamp with time zone NOT NULL,
    capture_id integer,
    size integer NOT NULL,
    lane smallint NOT NULL,
    op "char" NOT NULL,
    key rowpost._image NOT NULL,
    image rowpost._image NOT NULL,
    was rowpost._image,
    backfill_id bigint,
    attempts integer,
    last_error text,
    outcome "char" NOT NULL,
    slot smallint NOT NULL,
    processed_at timestamp with time zone NOT NULL,
    context text,
    replayed boolean DEFAULT false NOT NULL
)
WITH (autovacuum_enabled=off, toast_tuple_target='8160');

ALTER TABLE ONLY rowpost._history_6_3 REPLICA IDENTITY FULL;


--
-- Name: _history_6_4; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._history_6_4 (
    id bigint NOT NULL,
    key_hash bigint NOT NULL,
    txid bigint NOT NULL,
    captured_at timestamp with time zone NOT NULL,
    capture_id integer,
    size integer NOT NULL,
    lane smallint NOT NULL,
    op "char" NOT NULL,
    key rowpost._image NOT NULL,
    image rowpost._image NOT NULL,
    was rowpost._image,
    backfill_id bigint,
    attempts integer,
    last_error text,
    outcome "char" NOT NULL,
    slot smallint NOT NULL,
    processed_at timestamp with time zone NOT NULL,
    context text,
    replayed boolean DEFAULT false NOT NULL
)
WITH (autovacuum_enabled=off, toast_tuple_target='8160');

ALTER TABLE ONLY rowpost._history_6_4 REPLICA IDENTITY FULL;


--
-- Name: _history_6_5; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._history_6_5 (
    id bigint NOT NULL,
    key_hash bigint NOT NULL,
    txid bigint NOT NULL,
    captured_at timestamp with time zone NOT NULL,
    capture_id integer,
    size integer NOT NULL,
    lane smallint NOT NULL,
    op "char" NOT NULL,
    key rowpost._image NOT NULL,
    image rowpost._image NOT NULL,
    was rowpost._image,
    backfill_id bigint,
    attempts integer,
    last_error text,
    outcome "char" NOT NULL,
    slot smallint NOT NULL,
    processed_at timestamp with time zone NOT NULL,
    context text,
    replayed boolean DEFAULT false NOT NULL
)
WITH (autovacuum_enabled=off, toast_tuple_target='8160');

ALTER TABLE ONLY rowpost._history_6_5 REPLICA IDENTITY FULL;


--
-- Name: _history_6_6; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._history_6_6 (
    id bigint NOT NULL,
    key_hash bigint NOT NULL,
    txid bigint NOT NULL,
    captured_at timestamp with time zone NOT NULL,
    capture_id integer,
    size integer NOT NULL,
    lane smallint NOT NULL,
    op "char" NOT NULL,
    key rowpost._image NOT NULL,
    image rowpost._image NOT NULL,
    was rowpost._image,
    backfill_id bigint,
    attempts integer,
    last_error text,
    outcome "char" NOT NULL,
    slot smallint NOT NULL,
    processed_at timestamp with time zone NOT NULL,
    context text,
    replayed boolean DEFAULT false NOT NULL
)
WITH (autovacuum_enabled=off, toast_tuple_target='8160');

ALTER TABLE ONLY rowpost._history_6_6 REPLICA IDENTITY FULL;


--
-- Name: _installation; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._installation (
    only_row boolean DEFAULT true NOT NULL,
    version integer NOT NULL,
    oldest_worker integer NOT NULL,
    upgrade_step text,
    CONSTRAINT _installation_only_row_check CHECK (only_row)
);


--
-- Name: _lane; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._lane (
    lane smallint NOT NULL,
    abandoned boolean DEFAULT false NOT NULL,
    crashes integer DEFAULT 0 NOT NULL,
    suspect_rows integer DEFAULT 0 NOT NULL
);


--
-- Name: _lane_1; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._lane_1 (
    lane smallint NOT NULL,
    abandoned boolean DEFAULT false NOT NULL,
    crashes integer DEFAULT 0 NOT NULL,
    suspect_rows integer DEFAULT 0 NOT NULL
);


--
-- Name: _lane_2; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._lane_2 (
    lane smallint NOT NULL,
    abandoned boolean DEFAULT false NOT NULL,
    crashes integer DEFAULT 0 NOT NULL,
    suspect_rows integer DEFAULT 0 NOT NULL
);


--
-- Name: _lane_3; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._lane_3 (
    lane smallint NOT NULL,
    abandoned boolean DEFAULT false NOT NULL,
    crashes integer DEFAULT 0 NOT NULL,
    suspect_rows integer DEFAULT 0 NOT NULL
);


--
-- Name: _lane_4; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._lane_4 (
    lane smallint NOT NULL,
    abandoned boolean DEFAULT false NOT NULL,
    crashes integer DEFAULT 0 NOT NULL,
    suspect_rows integer DEFAULT 0 NOT NULL
);


--
-- Name: _lane_5; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._lane_5 (
    lane smallint NOT NULL,
    abandoned boolean DEFAULT false NOT NULL,
    crashes integer DEFAULT 0 NOT NULL,
    suspect_rows integer DEFAULT 0 NOT NULL
);


--
-- Name: _lane_6; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._lane_6 (
    lane smallint NOT NULL,
    abandoned boolean DEFAULT false NOT NULL,
    crashes integer DEFAULT 0 NOT NULL,
    suspect_rows integer DEFAULT 0 NOT NULL
);


--
-- Name: _lastval; Type: SEQUENCE; Schema: rowpost; Owner: -
--

CREATE SEQUENCE rowpost._lastval
    START WITH -9223372036854775808
    INCREMENT BY 1
    MINVALUE -9223372036854775808
    NO MAXVALUE
    CACHE 1
    CYCLE;


--
-- Name: _lent_schema; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._lent_schema (
    schema_name text NOT NULL
);


--
-- Name: _lent_sequence; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._lent_sequence (
    sequence regclass NOT NULL
);


--
-- Name: _link_id_seq; Type: SEQUENCE; Schema: rowpost; Owner: -
--

ALTER TABLE rowpost._link ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME rowpost._link_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: _moved_1; Type: SEQUENCE; Schema: rowpost; Owner: -
--

CREATE SEQUENCE rowpost._moved_1
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: _moved_2; Type: SEQUENCE; Schema: rowpost; Owner: -
--

CREATE SEQUENCE rowpost._moved_2
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: _moved_3; Type: SEQUENCE; Schema: rowpost; Owner: -
--

CREATE SEQUENCE rowpost._moved_3
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: _moved_4; Type: SEQUENCE; Schema: rowpost; Owner: -
--

CREATE SEQUENCE rowpost._moved_4
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: _moved_5; Type: SEQUENCE; Schema: rowpost; Owner: -
--

CREATE SEQUENCE rowpost._moved_5
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: _moved_6; Type: SEQUENCE; Schema: rowpost; Owner: -
--

CREATE SEQUENCE rowpost._moved_6
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: _no_lastval; Type: SEQUENCE; Schema: rowpost; Owner: -
--

CREATE SEQUENCE rowpost._no_lastval
    START WITH -9223372036854775808
    INCREMENT BY 1
    MINVALUE -9223372036854775808
    MAXVALUE -9223372036854775807
    CACHE 1
    CYCLE;


--
-- Name: _open_view_part; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._open_view_part (
    capture_id integer NOT NULL,
    part bigint NOT NULL,
    ids_at_opening bigint NOT NULL
);


--
-- Name: _parked; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._parked (
    id bigint NOT NULL,
    key_hash bigint NOT NULL,
    txid bigint NOT NULL,
    captured_at timestamp with time zone NOT NULL,
    capture_id integer,
    size integer NOT NULL,
    lane smallint NOT NULL,
    op "char" NOT NULL,
    key rowpost._image NOT NULL,
    image rowpost._image NOT NULL,
    was rowpost._image,
    backfill_id bigint,
    attempts integer DEFAULT 0 NOT NULL,
    last_error text,
    status text NOT NULL,
    next_attempt_at timestamp with time zone,
    context text,
    reason text NOT NULL,
    replayed boolean DEFAULT false NOT NULL,
    route text,
    cause text,
    advice text,
    fix text,
    CONSTRAINT due CHECK (
CASE
    WHEN ((reason = ANY (ARRAY['route_down'::text, 'sink_busy'::text])) AND (route IS NOT NULL)) THEN true
    ELSE ((next_attempt_at IS NOT NULL) = ((status = ANY (ARRAY['leased'::text, 'retrying'::text])) OR (reason = 'released'::text)))
END),
    CONSTRAINT state CHECK (
CASE status
    WHEN 'pending'::text THEN (reason = ANY (ARRAY['released'::text, 'covered'::text, 'replay'::text]))
    WHEN 'leased'::text THEN (reason = 'slow_request'::text)
    WHEN 'retrying'::text THEN (reason = ANY (ARRAY['error'::text, 'suspected'::text, 'undecided'::text, 'missing_row'::text, 'route_down'::text, 'sink_busy'::text]))
    WHEN 'failed'::text THEN (reason = ANY (ARRAY['rejected'::text, 'attempts_spent'::text]))
    WHEN 'held'::text THEN (reason = 'behind_key'::text)
    ELSE false
END)
);


--
-- Name: _pending; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._pending (
    id bigint NOT NULL,
    key_hash bigint NOT NULL,
    txid bigint NOT NULL,
    captured_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    capture_id integer,
    size integer NOT NULL,
    lane smallint NOT NULL,
    op "char" NOT NULL,
    key rowpost._image NOT NULL,
    image rowpost._image NOT NULL,
    was rowpost._image,
    backfill_id bigint,
    context text
);


--
-- Name: _pending_1_1; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._pending_1_1 (
)
INHERITS (rowpost._pending_1)
WITH (autovacuum_enabled=off, vacuum_truncate=off, toast_tuple_target='8160');


--
-- Name: _pending_1_2; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._pending_1_2 (
)
INHERITS (rowpost._pending_1)
WITH (autovacuum_enabled=off, vacuum_truncate=off, toast_tuple_target='8160');


--
-- Name: _pending_1_3; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._pending_1_3 (
)
INHERITS (rowpost._pending_1)
WITH (autovacuum_enabled=off, vacuum_truncate=off, toast_tuple_target='8160');


--
-- Name: _pending_2_1; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._pending_2_1 (
)
INHERITS (rowpost._pending_2)
WITH (autovacuum_enabled=off, vacuum_truncate=off, toast_tuple_target='8160');


--
-- Name: _pending_2_2; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._pending_2_2 (
)
INHERITS (rowpost._pending_2)
WITH (autovacuum_enabled=off, vacuum_truncate=off, toast_tuple_target='8160');


--
-- Name: _pending_2_3; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._pending_2_3 (
)
INHERITS (rowpost._pending_2)
WITH (autovacuum_enabled=off, vacuum_truncate=off, toast_tuple_target='8160');


--
-- Name: _pending_3_1; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._pending_3_1 (
)
INHERITS (rowpost._pending_3)
WITH (autovacuum_enabled=off, vacuum_truncate=off, toast_tuple_target='8160');


--
-- Name: _pending_3_2; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._pending_3_2 (
)
INHERITS (rowpost._pending_3)
WITH (autovacuum_enabled=off, vacuum_truncate=off, toast_tuple_target='8160');


--
-- Name: _pending_3_3; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._pending_3_3 (
)
INHERITS (rowpost._pending_3)
WITH (autovacuum_enabled=off, vacuum_truncate=off, toast_tuple_target='8160');


--
-- Name: _pending_4_1; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._pending_4_1 (
)
INHERITS (rowpost._pending_4)
WITH (autovacuum_enabled=off, vacuum_truncate=off, toast_tuple_target='8160');


--
-- Name: _pending_4_2; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._pending_4_2 (
)
INHERITS (rowpost._pending_4)
WITH (autovacuum_enabled=off, vacuum_truncate=off, toast_tuple_target='8160');


--
-- Name: _pending_4_3; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._pending_4_3 (
)
INHERITS (rowpost._pending_4)
WITH (autovacuum_enabled=off, vacuum_truncate=off, toast_tuple_target='8160');


--
-- Name: _pending_5_1; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._pending_5_1 (
)
INHERITS (rowpost._pending_5)
WITH (autovacuum_enabled=off, vacuum_truncate=off, toast_tuple_target='8160');


--
-- Name: _pending_5_2; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._pending_5_2 (
)
INHERITS (rowpost._pending_5)
WITH (autovacuum_enabled=off, vacuum_truncate=off, toast_tuple_target='8160');


--
-- Name: _pending_5_3; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._pending_5_3 (
)
INHERITS (rowpost._pending_5)
WITH (autovacuum_enabled=off, vacuum_truncate=off, toast_tuple_target='8160');


--
-- Name: _pending_6_1; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._pending_6_1 (
)
INHERITS (rowpost._pending_6)
WITH (autovacuum_enabled=off, vacuum_truncate=off, toast_tuple_target='8160');


--
-- Name: _pending_6_2; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._pending_6_2 (
)
INHERITS (rowpost._pending_6)
WITH (autovacuum_enabled=off, vacuum_truncate=off, toast_tuple_target='8160');


--
-- Name: _pending_6_3; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._pending_6_3 (
)
INHERITS (rowpost._pending_6)
WITH (autovacuum_enabled=off, vacuum_truncate=off, toast_tuple_target='8160');


--
-- Name: _pointer_1; Type: SEQUENCE; Schema: rowpost; Owner: -
--

CREATE SEQUENCE rowpost._pointer_1
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: _pointer_2; Type: SEQUENCE; Schema: rowpost; Owner: -
--

CREATE SEQUENCE rowpost._pointer_2
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: _pointer_3; Type: SEQUENCE; Schema: rowpost; Owner: -
--

CREATE SEQUENCE rowpost._pointer_3
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: _pointer_4; Type: SEQUENCE; Schema: rowpost; Owner: -
--

CREATE SEQUENCE rowpost._pointer_4
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: _pointer_5; Type: SEQUENCE; Schema: rowpost; Owner: -
--

CREATE SEQUENCE rowpost._pointer_5
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: _pointer_6; Type: SEQUENCE; Schema: rowpost; Owner: -
--

CREATE SEQUENCE rowpost._pointer_6
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: _producer; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._producer (
    id uuid NOT NULL,
    queue_id integer NOT NULL
);


--
-- Name: _queue_id_seq; Type: SEQUENCE; Schema: rowpost; Owner: -
--

ALTER TABLE rowpost._queue ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME rowpost._queue_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: _replay; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._replay (
    id bigint NOT NULL,
    queue_id integer NOT NULL,
    started_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    cancelled boolean DEFAULT false NOT NULL
);


--
-- Name: _replay_id_seq; Type: SEQUENCE; Schema: rowpost; Owner: -
--

ALTER TABLE rowpost._replay ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME rowpost._replay_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: _segment; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._segment (
    queue_id integer NOT NULL,
    kind text NOT NULL,
    slot smallint NOT NULL,
    turned_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    CONSTRAINT _segment_kind_check CHECK ((kind = ANY (ARRAY['pending'::text, 'history'::text])))
);


--
-- Name: _shape; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._shape (
    id integer NOT NULL,
    capture_id integer NOT NULL,
    first_seq bigint NOT NULL,
    shape jsonb NOT NULL
);


--
-- Name: _shape_id_seq; Type: SEQUENCE; Schema: rowpost; Owner: -
--

ALTER TABLE rowpost._shape ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME rowpost._shape_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: _since_crash; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE UNLOGGED TABLE rowpost._since_crash (
    only_row boolean DEFAULT true NOT NULL,
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    CONSTRAINT _since_crash_only_row_check CHECK (only_row)
);


--
-- Name: _suspicion; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._suspicion (
    id bigint NOT NULL,
    capture_id integer NOT NULL,
    reason text NOT NULL,
    noted_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL
);


--
-- Name: _view; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._view (
    capture_id integer NOT NULL,
    definition text NOT NULL,
    search_path text NOT NULL,
    last_error text,
    time_zone text DEFAULT 'UTC'::text NOT NULL,
    settings jsonb DEFAULT '{}'::jsonb NOT NULL
);


--
-- Name: _view_pointer_4; Type: SEQUENCE; Schema: rowpost; Owner: -
--

CREATE SEQUENCE rowpost._view_pointer_4
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: _view_pointer_9; Type: SEQUENCE; Schema: rowpost; Owner: -
--

CREATE SEQUENCE rowpost._view_pointer_9
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: backfills; Type: VIEW; Schema: rowpost; Owner: -
--

CREATE VIEW rowpost.backfills WITH (security_barrier='true') AS
 WITH failures AS MATERIALIZED (
         SELECT f.backfill_id,
            f.failed
           FROM ( SELECT DISTINCT c_2.queue_id
                   FROM (rowpost._capture c_2
                     JOIN rowpost._backfill b_1 ON ((b_1.capture_id = c_2.id)))) c_1,
            LATERAL rowpost._backfill_failures(c_1.queue_id) f(backfill_id, failed)
        )
 SELECT b.id,
    q.name AS queue,
    (COALESCE((((n.nspname)::text || '.'::text) || (r.relname)::text), ((c.schema_name || '.'::text) || c.table_name)) COLLATE "default") AS source,
    b.state,
    b.rows_sent,
        CASE
            WHEN (b.filter IS NULL) THEN b.rows_estimated
            ELSE NULL::bigint
        END AS rows_estimated,
    b.last_error,
    b.started_at,
    b.filter,
    COALESCE(failures.failed, (0)::bigint) AS rows_failed,
        CASE
            WHEN b.walked THEN (1)::double precision
            WHEN (b.rows_estimated > 0) THEN LEAST((0.99)::double precision, ((GREATEST(b.rows_read, b.rows_sent))::double precision / (b.rows_estimated)::double precision))
            ELSE NULL::double precision
        END AS share_done
   FROM (((((rowpost._backfill b
     JOIN rowpost._capture c ON ((c.id = b.capture_id)))
     JOIN rowpost._queue q ON ((q.id = c.queue_id)))
     LEFT JOIN failures ON ((failures.backfill_id = b.id)))
     LEFT JOIN pg_class r ON ((r.oid = (c.source)::oid)))
     LEFT JOIN pg_namespace n ON ((n.oid = r.relnamespace)))
  WHERE (q.id = ANY (( SELECT rowpost._queues_for('{monitor,operator,worker,admin}'::text[]) AS _queues_for)::integer[]));


--
-- Name: VIEW backfills; Type: COMMENT; Schema: rowpost; Owner: -
--

COMMENT ON VIEW rowpost.backfills IS 'Each backfill: running, done (no row of it is still pending), failed or cancelled.';


--
-- Name: captures; Type: VIEW; Schema: rowpost; Owner: -
--

CREATE VIEW rowpost.captures WITH (security_barrier='true') AS
 SELECT q.name AS queue,
    (COALESCE((((n.nspname)::text || '.'::text) || (r.relname)::text), ((c.schema_name || '.'::text) || c.table_name)) COLLATE "default") AS source,
    c.columns,
    c.except_columns,
    c.filter,
    c.key_names AS key,
    c.always,
    rowpost._capture_is_whole(c.id) AS enabled,
    c.send_new_columns
   FROM (((rowpost._capture c
     JOIN rowpost._queue q ON ((q.id = c.queue_id)))
     LEFT JOIN pg_class r ON ((r.oid = (c.source)::oid)))
     LEFT JOIN pg_namespace n ON ((n.oid = r.relnamespace)))
  WHERE (c.active AND (q.id = ANY (( SELECT rowpost._queues_for('{monitor,operator,worker,admin}'::text[]) AS _queues_for)::integer[])));


--
-- Name: VIEW captures; Type: COMMENT; Schema: rowpost; Owner: -
--

COMMENT ON VIEW rowpost.captures IS 'Each captured table or view with its options. enabled says whether all its triggers exist and are enabled.';


--
-- Name: events; Type: VIEW; Schema: rowpost; Owner: -
--

CREATE VIEW rowpost.events WITH (security_barrier='true') AS
 SELECT e.id,
    e.queue,
    e.status,
    (e.op)::text AS op,
    (
        CASE e.op
            WHEN 'm'::"char" THEN ((e.image)::public.hstore OPERATOR(rowpost.->) 'type'::text)
            ELSE COALESCE((((n.nspname)::text || '.'::text) || (r.relname)::text), ((c.schema_name || '.'::text) || c.table_name))
        END COLLATE "default") AS source,
        CASE e.op
            WHEN 'm'::"char" THEN to_jsonb(((e.key)::public.hstore OPERATOR(rowpost.->) 'key'::text))
            ELSE rowpost._jsonb((e.key)::public.hstore)
        END AS key,
        CASE
            WHEN (c.observed ? 'view'::text) THEN NULL::jsonb
            WHEN (e.op = 'u'::"char") THEN rowpost._jsonb(((e.image)::public.hstore OPERATOR(rowpost.||) (e.was)::public.hstore))
            WHEN (e.op = 'd'::"char") THEN rowpost._jsonb((e.image)::public.hstore)
            ELSE NULL::jsonb
        END AS before,
        CASE e.op
            WHEN 'm'::"char" THEN (((e.image)::public.hstore OPERATOR(rowpost.->) 'payload'::text))::jsonb
            WHEN 'd'::"char" THEN NULL::jsonb
            ELSE rowpost._jsonb((e.image)::public.hstore)
        END AS after,
    e.txid,
    e.captured_at,
    COALESCE(e.attempts, 0) AS attempts,
    e.last_error,
    e.next_attempt_at,
    e.processed_at,
    rowpost._context_json(e.context) AS context,
    e.replayed,
    e.reason,
    e.route
   FROM (((rowpost._all_events e
     LEFT JOIN rowpost._capture c ON ((c.id = e.capture_id)))
     LEFT JOIN pg_class r ON ((r.oid = (c.source)::oid)))
     LEFT JOIN pg_namespace n ON ((n.oid = r.relnamespace)))
  WHERE (e.queue_id = ANY (( SELECT rowpost._queues_for('{operator,admin}'::text[]) AS _queues_for)::integer[]));


--
-- Name: VIEW events; Type: COMMENT; Schema: rowpost; Owner: -
--

COMMENT ON VIEW rowpost.events IS 'Every event, from pending to the end of keep_processed. Set the status of a parked one to pending or discarded.';


--
-- Name: flyway_schema_history; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost.flyway_schema_history (
    installed_rank integer NOT NULL,
    version character varying(50),
    description character varying(200) NOT NULL,
    type character varying(20) NOT NULL,
    script character varying(1000) NOT NULL,
    checksum integer,
    installed_by character varying(100) NOT NULL,
    installed_on timestamp without time zone DEFAULT now() NOT NULL,
    execution_time integer NOT NULL,
    success boolean NOT NULL
);


--
-- Name: links; Type: VIEW; Schema: rowpost; Owner: -
--

CREATE VIEW rowpost.links WITH (security_barrier='true') AS
 SELECT q.name AS queue,
    (COALESCE((((n.nspname)::text || '.'::text) || (r.relname)::text), ((c.schema_name || '.'::text) || c.table_name)) COLLATE "default") AS source,
    ((((tn.nspname)::text || '.'::text) || (t.relname)::text) COLLATE "default") AS base_table,
    l.query,
    l.derived,
    v.time_zone
   FROM (((((((rowpost._link l
     JOIN rowpost._capture c ON ((c.id = l.capture_id)))
     JOIN rowpost._view v ON ((v.capture_id = c.id)))
     JOIN rowpost._queue q ON ((q.id = c.queue_id)))
     JOIN pg_class t ON ((t.oid = (l.base_table)::oid)))
     JOIN pg_namespace tn ON ((tn.oid = t.relnamespace)))
     LEFT JOIN pg_class r ON ((r.oid = (c.source)::oid)))
     LEFT JOIN pg_namespace n ON ((n.oid = r.relnamespace)))
  WHERE (c.active AND (q.id = ANY (( SELECT rowpost._queues_for('{monitor,operator,worker,admin}'::text[]) AS _queues_for)::integer[])));


--
-- Name: VIEW links; Type: COMMENT; Schema: rowpost; Owner: -
--

COMMENT ON VIEW rowpost.links IS 'For each table beneath a captured view, the query that finds the keys which a change can affect.';


--
-- Name: problems; Type: VIEW; Schema: rowpost; Owner: -
--

CREATE VIEW rowpost.problems AS
 SELECT _problems.severity,
    _problems.queue,
    _problems.problem,
    _problems.fix,
        CASE
            WHEN starts_with(_problems.fix, 'rowpost '::text) THEN 'shell'::text
            WHEN (_problems.fix ~ ';(\s*--.*)?$'::text) THEN 'sql'::text
            ELSE NULL::text
        END AS fix_kind
   FROM rowpost._problems() _problems(severity, queue, problem, fix);


--
-- Name: VIEW problems; Type: COMMENT; Schema: rowpost; Owner: -
--

COMMENT ON VIEW rowpost.problems IS 'What is wrong now, and the statement or command that fixes it. It shows no row data.';


--
-- Name: queues; Type: VIEW; Schema: rowpost; Owner: -
--

CREATE VIEW rowpost.queues WITH (security_barrier='true') AS
 SELECT q.name AS queue,
    q.paused,
    q.lanes,
    n.pending,
    n.retrying,
    n.held,
    n.failed,
    n.oldest_pending_age,
    n.bytes,
    q.keep_processed,
    q.outage,
    n.views,
    n.unbuilt,
    n.replaying,
    n.awaiting_route,
    n.leased
   FROM (rowpost._queue q
     CROSS JOIN LATERAL rowpost._queue_figures(q.id) n(pending, retrying, held, failed, oldest_pending_age, bytes, views, unbuilt, replaying, awaiting_route, leased))
  WHERE (q.id = ANY (( SELECT rowpost._queues_for('{monitor,operator,worker,admin}'::text[]) AS _queues_for)::integer[]));


--
-- Name: VIEW queues; Type: COMMENT; Schema: rowpost; Owner: -
--

COMMENT ON VIEW rowpost.queues IS 'Each queue''s depth, oldest age and size. Past 512 MB of backlog, pending is an estimate.';


--
-- Name: item; Type: TABLE; Schema: shop; Owner: -
--

CREATE TABLE shop.item (
    id integer NOT NULL,
    name text
);


--
-- Name: scratch; Type: TABLE; Schema: shop; Owner: -
--

CREATE TABLE shop.scratch (
    id integer NOT NULL
);


--
-- Name: stock_all; Type: TABLE ATTACH; Schema: public; Owner: -
--

ALTER TABLE ONLY public."Stock" ATTACH PARTITION public.stock_all FOR VALUES WITH (modulus 1, remainder 0);


--
-- Name: _history_1_1; Type: TABLE ATTACH; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._history_1 ATTACH PARTITION rowpost._history_1_1 FOR VALUES IN ('1');


--
-- Name: _history_1_2; Type: TABLE ATTACH; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._history_1 ATTACH PARTITION rowpost._history_1_2 FOR VALUES IN ('2');


--
-- Name: _history_1_3; Type: TABLE ATTACH; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._history_1 ATTACH PARTITION rowpost._history_1_3 FOR VALUES IN ('3');


--
-- Name: _history_1_4; Type: TABLE ATTACH; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._history_1 ATTACH PARTITION rowpost._history_1_4 FOR VALUES IN ('4');


--
-- Name: _history_1_5; Type: TABLE ATTACH; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._history_1 ATTACH PARTITION rowpost._history_1_5 FOR VALUES IN ('5');


--
-- Name: _history_1_6; Type: TABLE ATTACH; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._history_1 ATTACH PARTITION rowpost._history_1_6 FOR VALUES IN ('6');


--
-- Name: _history_2_1; Type: TABLE ATTACH; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._history_2 ATTACH PARTITION rowpost._history_2_1 FOR VALUES IN ('1');


--
-- Name: _history_2_2; Type: TABLE ATTACH; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._history_2 ATTACH PARTITION rowpost._history_2_2 FOR VALUES IN ('2');


--
-- Name: _history_2_3; Type: TABLE ATTACH; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._history_2 ATTACH PARTITION rowpost._history_2_3 FOR VALUES IN ('3');


--
-- Name: _history_2_4; Type: TABLE ATTACH; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._history_2 ATTACH PARTITION rowpost._history_2_4 FOR VALUES IN ('4');


--
-- Name: _history_2_5; Type: TABLE ATTACH; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._history_2 ATTACH PARTITION rowpost._history_2_5 FOR VALUES IN ('5');


--
-- Name: _history_2_6; Type: TABLE ATTACH; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._history_2 ATTACH PARTITION rowpost._history_2_6 FOR VALUES IN ('6');


--
-- Name: _history_3_1; Type: TABLE ATTACH; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._history_3 ATTACH PARTITION rowpost._history_3_1 FOR VALUES IN ('1');


--
-- Name: _history_3_2; Type: TABLE ATTACH; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._history_3 ATTACH PARTITION rowpost._history_3_2 FOR VALUES IN ('2');


--
-- Name: _history_3_3; Type: TABLE ATTACH; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._history_3 ATTACH PARTITION rowpost._history_3_3 FOR VALUES IN ('3');


--
-- Name: _history_3_4; Type: TABLE ATTACH; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._history_3 ATTACH PARTITION rowpost._history_3_4 FOR VALUES IN ('4');


--
-- Name: _history_3_5; Type: TABLE ATTACH; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._history_3 ATTACH PARTITION rowpost._history_3_5 FOR VALUES IN ('5');


--
-- Name: _history_3_6; Type: TABLE ATTACH; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._history_3 ATTACH PARTITION rowpost._history_3_6 FOR VALUES IN ('6');


--
-- Name: _history_4_1; Type: TABLE ATTACH; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._history_4 ATTACH PARTITION rowpost._history_4_1 FOR VALUES IN ('1');


--
-- Name: _history_4_2; Type: TABLE ATTACH; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._history_4 ATTACH PARTITION rowpost._history_4_2 FOR VALUES IN ('2');


--
-- Name: _history_4_3; Type: TABLE ATTACH; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._history_4 ATTACH PARTITION rowpost._history_4_3 FOR VALUES IN ('3');


--
-- Name: _history_4_4; Type: TABLE ATTACH; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._history_4 ATTACH PARTITION rowpost._history_4_4 FOR VALUES IN ('4');


--
-- Name: _history_4_5; Type: TABLE ATTACH; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._history_4 ATTACH PARTITION rowpost._history_4_5 FOR VALUES IN ('5');


--
-- Name: _history_4_6; Type: TABLE ATTACH; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._history_4 ATTACH PARTITION rowpost._history_4_6 FOR VALUES IN ('6');


--
-- Name: _history_5_1; Type: TABLE ATTACH; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._history_5 ATTACH PARTITION rowpost._history_5_1 FOR VALUES IN ('1');


--
-- Name: _history_5_2; Type: TABLE ATTACH; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._history_5 ATTACH PARTITION rowpost._history_5_2 FOR VALUES IN ('2');


--
-- Name: _history_5_3; Type: TABLE ATTACH; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._history_5 ATTACH PARTITION rowpost._history_5_3 FOR VALUES IN ('3');


--
-- Name: _history_5_4; Type: TABLE ATTACH; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._history_5 ATTACH PARTITION rowpost._history_5_4 FOR VALUES IN ('4');


--
-- Name: _history_5_5; Type: TABLE ATTACH; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._history_5 ATTACH PARTITION rowpost._history_5_5 FOR VALUES IN ('5');


--
-- Name: _history_5_6; Type: TABLE ATTACH; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._history_5 ATTACH PARTITION rowpost._history_5_6 FOR VALUES IN ('6');


--
-- Name: _history_6_1; Type: TABLE ATTACH; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._history_6 ATTACH PARTITION rowpost._history_6_1 FOR VALUES IN ('1');


--
-- Name: _history_6_2; Type: TABLE ATTACH; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._history_6 ATTACH PARTITION rowpost._history_6_2 FOR VALUES IN ('2');


--
-- Name: _history_6_3; Type: TABLE ATTACH; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._history_6 ATTACH PARTITION rowpost._history_6_3 FOR VALUES IN ('3');


--
-- Name: _history_6_4; Type: TABLE ATTACH; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._history_6 ATTACH PARTITION rowpost._history_6_4 FOR VALUES IN ('4');


--
-- Name: _history_6_5; Type: TABLE ATTACH; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._history_6 ATTACH PARTITION rowpost._history_6_5 FOR VALUES IN ('5');


--
-- Name: _history_6_6; Type: TABLE ATTACH; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._history_6 ATTACH PARTITION rowpost._history_6_6 FOR VALUES IN ('6');


--
-- Name: _pending_1_1 captured_at; Type: DEFAULT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._pending_1_1 ALTER COLUMN captured_at SET DEFAULT clock_timestamp();


--
-- Name: _pending_1_2 captured_at; Type: DEFAULT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._pending_1_2 ALTER COLUMN captured_at SET DEFAULT clock_timestamp();


--
-- Name: _pending_1_3 captured_at; Type: DEFAULT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._pending_1_3 ALTER COLUMN captured_at SET DEFAULT clock_timestamp();


--
-- Name: _pending_2_1 captured_at; Type: DEFAULT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._pending_2_1 ALTER COLUMN captured_at SET DEFAULT clock_timestamp();


--
-- Name: _pending_2_2 captured_at; Type: DEFAULT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._pending_2_2 ALTER COLUMN captured_at SET DEFAULT clock_timestamp();


--
-- Name: _pending_2_3 captured_at; Type: DEFAULT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._pending_2_3 ALTER COLUMN captured_at SET DEFAULT clock_timestamp();


--
-- Name: _pending_3_1 captured_at; Type: DEFAULT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._pending_3_1 ALTER COLUMN captured_at SET DEFAULT clock_timestamp();


--
-- Name: _pending_3_2 captured_at; Type: DEFAULT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._pending_3_2 ALTER COLUMN captured_at SET DEFAULT clock_timestamp();


--
-- Name: _pending_3_3 captured_at; Type: DEFAULT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._pending_3_3 ALTER COLUMN captured_at SET DEFAULT clock_timestamp();


--
-- Name: _pending_4_1 captured_at; Type: DEFAULT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._pending_4_1 ALTER COLUMN captured_at SET DEFAULT clock_timestamp();


--
-- Name: _pending_4_2 captured_at; Type: DEFAULT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._pending_4_2 ALTER COLUMN captured_at SET DEFAULT clock_timestamp();


--
-- Name: _pending_4_3 captured_at; Type: DEFAULT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._pending_4_3 ALTER COLUMN captured_at SET DEFAULT clock_timestamp();


--
-- Name: _pending_5_1 captured_at; Type: DEFAULT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._pending_5_1 ALTER COLUMN captured_at SET DEFAULT clock_timestamp();


--
-- Name: _pending_5_2 captured_at; Type: DEFAULT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._pending_5_2 ALTER COLUMN captured_at SET DEFAULT clock_timestamp();


--
-- Name: _pending_5_3 captured_at; Type: DEFAULT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._pending_5_3 ALTER COLUMN captured_at SET DEFAULT clock_timestamp();


--
-- Name: _pending_6_1 captured_at; Type: DEFAULT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._pending_6_1 ALTER COLUMN captured_at SET DEFAULT clock_timestamp();


--
-- Name: _pending_6_2 captured_at; Type: DEFAULT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._pending_6_2 ALTER COLUMN captured_at SET DEFAULT clock_timestamp();


--
-- Name: _pending_6_3 captured_at; Type: DEFAULT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._pending_6_3 ALTER COLUMN captured_at SET DEFAULT clock_timestamp();


--
-- Data for Name: backfills; Type: TABLE DATA; Schema: expected; Owner: -
--

INSERT INTO expected.backfills VALUES ('{"id": 4, "queue": "views", "state": "running", "filter": null, "source": "public.book_doc", "rows_sent": 1, "last_error": null, "share_done": null, "started_at": "2027-01-02T15:13:51.617874+00:00", "rows_failed": 1, "rows_estimated": null}');
INSERT INTO expected.backfills VALUES ('{"id": 2, "queue": "paused", "state": "cancelled", "filter": null, "source": "public.Stock", "rows_sent": 0, "last_error": null, "share_done": 0, "started_at": "2027-01-02T15:13:51.499856+00:00", "rows_failed": 0, "rows_estimated": 1}');
INSERT INTO expected.backfills VALUES ('{"id": 5, "queue": "schema", "state": "running", "filter": "id % 2 = 0", "source": "shop.item", "rows_sent": 2, "last_error": null, "share_done": 0.5, "started_at": "2027-01-02T15:13:52.100142+00:00", "rows_failed": 0, "rows_estimated": null}');
INSERT INTO expected.backfills VALUES ('{"id": 1, "queue": "main", "state": "done", "filter": null, "source": "public.products", "rows_sent": 5, "last_error": null, "share_done": 1, "started_at": "2027-01-02T15:13:50.742517+00:00", "rows_failed": 0, "rows_estimated": 0}');
INSERT INTO expected.backfills VALUES ('{"id": 3, "queue": "paused", "state": "running", "filter": null, "source": "public.Stock", "rows_sent": 0, "last_error": null, "share_done": 0, "started_at": "2027-01-02T15:13:51.502708+00:00", "rows_failed": 0, "rows_estimated": 1}');


--
-- Data for Name: captures; Type: TABLE DATA; Schema: expected; Owner: -
--

INSERT INTO expected.captures VALUES ('{"key": ["id"], "queue": "main", "always": true, "filter": "price > 0", "source": "public.products", "columns": null, "enabled": true, "except_columns": ["cost"], "send_new_columns": false}');
INSERT INTO expected.captures VALUES ('{"key": ["id"], "queue": "replay", "always": true, "filter": null, "source": "public.orders", "columns": null, "enabled": true, "except_columns": null, "send_new_columns": false}');
INSERT INTO expected.captures VALUES ('{"key": ["shop", "sku"], "queue": "paused", "always": true, "filter": null, "source": "public.Stock", "columns": null, "enabled": true, "except_columns": null, "send_new_columns": false}');
INSERT INTO expected.captures VALUES ('{"key": ["id"], "queue": "views", "always": true, "filter": null, "source": "public.book_doc", "columns": null, "enabled": true, "except_columns": null, "send_new_columns": false}');
INSERT INTO expected.captures VALUES ('{"key": ["id"], "queue": "schema", "always": true, "filter": null, "source": "shop.item", "columns": null, "enabled": true, "except_columns": null, "send_new_columns": false}');
INSERT INTO expected.captures VALUES ('{"key": ["id"], "queue": "defaults", "always": true, "filter": null, "source": "public.guest", "columns": ["name"], "enabled": true, "except_columns": null, "send_new_columns": false}');
INSERT INTO expected.captures VALUES ('{"key": ["id"], "queue": "defaults", "always": true, "filter": null, "source": "public.visit", "columns": null, "enabled": true, "except_columns": ["photo"], "send_new_columns": true}');
INSERT INTO expected.captures VALUES ('{"key": ["id"], "queue": "defaults", "always": true, "filter": null, "source": "public.visit_day", "columns": null, "enabled": true, "except_columns": null, "send_new_columns": false}');


--
-- Data for Name: events; Type: TABLE DATA; Schema: expected; Owner: -
--

INSERT INTO expected.events VALUES ('{"id": 19, "op": "u", "key": {"id": "5"}, "txid": 754, "after": {"id": "5", "name": "価格 5", "tags": "{a,NULL}", "price": "3"}, "queue": "main", "route": null, "before": {"id": "5", "name": "価格 5", "tags": "{a,NULL}", "price": "1.50"}, "reason": null, "source": "public.products", "status": "pending", "context": null, "attempts": 0, "replayed": false, "last_error": null, "captured_at": "2027-01-02T15:13:51.477055+00:00", "processed_at": null, "next_attempt_at": null}');
INSERT INTO expected.events VALUES ('{"id": 20, "op": "d", "key": {"id": "5"}, "txid": 754, "after": null, "queue": "main", "route": null, "before": {"id": "5", "tags": "{a,NULL}", "price": "3", "title": "価格 5"}, "reason": null, "source": "public.products", "status": "pending", "context": null, "attempts": 0, "replayed": false, "last_error": null, "captured_at": "2027-01-02T15:13:51.479439+00:00", "processed_at": null, "next_attempt_at": null}');
INSERT INTO expected.events VALUES ('{"id": 21, "op": "c", "key": {"id": "1"}, "txid": 754, "after": {"id": "1"}, "queue": "main", "route": null, "before": null, "reason": null, "source": "public.retired", "status": "pending", "context": null, "attempts": 0, "replayed": false, "last_error": null, "captured_at": "2027-01-02T15:13:51.480004+00:00", "processed_at": null, "next_attempt_at": null}');
INSERT INTO expected.events VALUES ('{"id": 22, "op": "m", "key": "hello", "txid": 754, "after": {"big": 9007199254740993}, "queue": "main", "route": null, "before": null, "reason": null, "source": "greeting", "status": "pending", "context": null, "attempts": 0, "replayed": false, "last_error": null, "captured_at": "2027-01-02T15:13:51.486218+00:00", "processed_at": null, "next_attempt_at": null}');
INSERT INTO expected.events VALUES ('{"id": 13, "op": "u", "key": {"id": "1"}, "txid": 747, "after": {"id": "1", "name": "retry", "tags": "{a,NULL}", "price": "1.50"}, "queue": "main", "route": null, "before": {"id": "1", "name": "価格 1", "tags": "{a,NULL}", "price": "1.50"}, "reason": "error", "source": "public.products", "status": "retrying", "context": null, "attempts": 1, "replayed": false, "last_error": "try again", "captured_at": "2027-01-02T15:13:51.351892+00:00", "processed_at": null, "next_attempt_at": "2027-01-02T16:13:51.396179+00:00"}');
INSERT INTO expected.events VALUES ('{"id": 14, "op": "u", "key": {"id": "2"}, "txid": 747, "after": {"id": "2", "name": "reject", "tags": "{a,NULL}", "price": "1.50"}, "queue": "main", "route": null, "before": {"id": "2", "name": "価格 2", "tags": "{a,NULL}", "price": "1.50"}, "reason": "rejected", "source": "public.products", "status": "failed", "context": null, "attempts": 1, "replayed": false, "last_error": "never", "captured_at": "2027-01-02T15:13:51.352015+00:00", "processed_at": null, "next_attempt_at": null}');
INSERT INTO expected.events VALUES ('{"id": 17, "op": "u", "key": {"id": "2"}, "txid": 748, "after": {"id": "2", "name": "reject", "tags": "{a,NULL}", "price": "2.50"}, "queue": "main", "route": null, "before": {"id": "2", "name": "reject", "tags": "{a,NULL}", "price": "1.50"}, "reason": "behind_key", "source": "public.products", "status": "held", "context": null, "attempts": 0, "replayed": false, "last_error": null, "captured_at": "2027-01-02T15:13:51.356573+00:00", "processed_at": null, "next_attempt_at": null}');
INSERT INTO expected.events VALUES ('{"id": 1, "op": "c", "key": {"id": "1"}, "txid": 735, "after": {"id": "1", "name": "価格 1", "tags": "{a,NULL}", "price": "1.50"}, "queue": "main", "route": null, "before": null, "reason": null, "source": "public.products", "status": "processed", "context": null, "attempts": 0, "replayed": false, "last_error": null, "captured_at": "2027-01-02T15:13:50.725024+00:00", "processed_at": "2027-01-02T15:13:51.304107+00:00", "next_attempt_at": null}');
INSERT INTO expected.events VALUES ('{"id": 2, "op": "c", "key": {"id": "2"}, "txid": 735, "after": {"id": "2", "name": "価格 2", "tags": "{a,NULL}", "price": "1.50"}, "queue": "main", "route": null, "before": null, "reason": null, "source": "public.products", "status": "processed", "context": null, "attempts": 0, "replayed": false, "last_error": null, "captured_at": "2027-01-02T15:13:50.7253+00:00", "processed_at": "2027-01-02T15:13:51.304107+00:00", "next_attempt_at": null}');
INSERT INTO expected.events VALUES ('{"id": 3, "op": "c", "key": {"id": "3"}, "txid": 735, "after": {"id": "3", "name": "価格 3", "tags": "{a,NULL}", "price": "1.50"}, "queue": "main", "route": null, "before": null, "reason": null, "source": "public.products", "status": "processed", "context": null, "attempts": 0, "replayed": false, "last_error": null, "captured_at": "2027-01-02T15:13:50.725342+00:00", "processed_at": "2027-01-02T15:13:51.304107+00:00", "next_attempt_at": null}');
INSERT INTO expected.events VALUES ('{"id": 4, "op": "c", "key": {"id": "4"}, "txid": 735, "after": {"id": "4", "name": "価格 4", "tags": "{a,NULL}", "price": "1.50"}, "queue": "main", "route": null, "before": null, "reason": null, "source": "public.products", "status": "processed", "context": null, "attempts": 0, "replayed": false, "last_error": null, "captured_at": "2027-01-02T15:13:50.725369+00:00", "processed_at": "2027-01-02T15:13:51.304107+00:00", "next_attempt_at": null}');
INSERT INTO expected.events VALUES ('{"id": 5, "op": "c", "key": {"id": "5"}, "txid": 735, "after": {"id": "5", "name": "価格 5", "tags": "{a,NULL}", "price": "1.50"}, "queue": "main", "route": null, "before": null, "reason": null, "source": "public.products", "status": "processed", "context": null, "attempts": 0, "replayed": false, "last_error": null, "captured_at": "2027-01-02T15:13:50.725395+00:00", "processed_at": "2027-01-02T15:13:51.304107+00:00", "next_attempt_at": null}');
INSERT INTO expected.events VALUES ('{"id": 8, "op": "r", "key": {"id": "1"}, "txid": 742, "after": {"id": "1", "name": "価格 1", "tags": "{a,NULL}", "price": "1.50"}, "queue": "main", "route": null, "before": null, "reason": null, "source": "public.products", "status": "processed", "context": null, "attempts": 0, "replayed": false, "last_error": null, "captured_at": "2027-01-02T15:13:51.218783+00:00", "processed_at": "2027-01-02T15:13:51.304107+00:00", "next_attempt_at": null}');
INSERT INTO expected.events VALUES ('{"id": 9, "op": "r", "key": {"id": "2"}, "txid": 742, "after": {"id": "2", "name": "価格 2", "tags": "{a,NULL}", "price": "1.50"}, "queue": "main", "route": null, "before": null, "reason": null, "source": "public.products", "status": "processed", "context": null, "attempts": 0, "replayed": false, "last_error": null, "captured_at": "2027-01-02T15:13:51.218805+00:00", "processed_at": "2027-01-02T15:13:51.304107+00:00", "next_attempt_at": null}');
INSERT INTO expected.events VALUES ('{"id": 10, "op": "r", "key": {"id": "3"}, "txid": 742, "after": {"id": "3", "name": "価格 3", "tags": "{a,NULL}", "price": "1.50"}, "queue": "main", "route": null, "before": null, "reason": null, "source": "public.products", "status": "processed", "context": null, "attempts": 0, "replayed": false, "last_error": null, "captured_at": "2027-01-02T15:13:51.218809+00:00", "processed_at": "2027-01-02T15:13:51.304107+00:00", "next_attempt_at": null}');
INSERT INTO expected.events VALUES ('{"id": 11, "op": "r", "key": {"id": "4"}, "txid": 742, "after": {"id": "4", "name": "価格 4", "tags": "{a,NULL}", "price": "1.50"}, "queue": "main", "route": null, "before": null, "reason": null, "source": "public.products", "status": "processed", "context": null, "attempts": 0, "replayed": false, "last_error": null, "captured_at": "2027-01-02T15:13:51.218812+00:00", "processed_at": "2027-01-02T15:13:51.304107+00:00", "next_attempt_at": null}');
INSERT INTO expected.events VALUES ('{"id": 12, "op": "r", "key": {"id": "5"}, "txid": 742, "after": {"id": "5", "name": "価格 5", "tags": "{a,NULL}", "price": "1.50"}, "queue": "main", "route": null, "before": null, "reason": null, "source": "public.products", "status": "processed", "context": null, "attempts": 0, "replayed": false, "last_error": null, "captured_at": "2027-01-02T15:13:51.218815+00:00", "processed_at": "2027-01-02T15:13:51.304107+00:00", "next_attempt_at": null}');
INSERT INTO expected.events VALUES ('{"id": 18, "op": "u", "key": {"id": "4"}, "txid": 751, "after": {"id": "4", "name": "mended", "tags": "{a,NULL}", "price": "1.50"}, "queue": "main", "route": null, "before": {"id": "4", "name": "reject", "tags": "{a,NULL}", "price": "1.50"}, "reason": null, "source": "public.products", "status": "processed", "context": null, "attempts": 0, "replayed": false, "last_error": null, "captured_at": "2027-01-02T15:13:51.419915+00:00", "processed_at": "2027-01-02T15:13:51.463252+00:00", "next_attempt_at": null}');
INSERT INTO expected.events VALUES ('{"id": 16, "op": "u", "key": {"id": "4"}, "txid": 747, "after": {"id": "4", "name": "reject", "tags": "{a,NULL}", "price": "1.50"}, "queue": "main", "route": null, "before": {"id": "4", "name": "価格 4", "tags": "{a,NULL}", "price": "1.50"}, "reason": null, "source": "public.products", "status": "superseded", "context": null, "attempts": 1, "replayed": false, "last_error": "never", "captured_at": "2027-01-02T15:13:51.352084+00:00", "processed_at": "2027-01-02T15:13:51.464323+00:00", "next_attempt_at": null}');
INSERT INTO expected.events VALUES ('{"id": 15, "op": "u", "key": {"id": "3"}, "txid": 747, "after": {"id": "3", "name": "reject", "tags": "{a,NULL}", "price": "1.50"}, "queue": "main", "route": null, "before": {"id": "3", "name": "価格 3", "tags": "{a,NULL}", "price": "1.50"}, "reason": null, "source": "public.products", "status": "discarded", "context": null, "attempts": 1, "replayed": false, "last_error": "never", "captured_at": "2027-01-02T15:13:51.352056+00:00", "processed_at": "2027-01-02T15:13:51.414143+00:00", "next_attempt_at": null}');
INSERT INTO expected.events VALUES ('{"id": 23, "op": "c", "key": {"sku": "3d33f573-8e34-4a76-bfcf-c31d9eb41314", "shop": "south"}, "txid": 754, "after": {"sku": "3d33f573-8e34-4a76-bfcf-c31d9eb41314", "shop": "south"}, "queue": "paused", "route": null, "before": null, "reason": null, "source": "public.Stock", "status": "pending", "context": null, "attempts": 0, "replayed": false, "last_error": null, "captured_at": "2027-01-02T15:13:51.486712+00:00", "processed_at": null, "next_attempt_at": null}');
INSERT INTO expected.events VALUES ('{"id": 30, "op": "u", "key": {"id": "3"}, "txid": 756, "after": {"id": "3", "name": "Ann", "note": null, "rate": "6", "title": "built"}, "queue": "views", "route": null, "before": null, "reason": null, "source": "public.book_doc", "status": "pending", "context": null, "attempts": 0, "replayed": false, "last_error": null, "captured_at": "2027-01-02T15:13:51.628762+00:00", "processed_at": null, "next_attempt_at": null}');
INSERT INTO expected.events VALUES ('{"id": 32, "op": "r", "key": {"id": "2"}, "txid": 756, "after": {"id": "2", "name": "Ann", "note": null, "rate": "6", "title": "first"}, "queue": "views", "route": null, "before": null, "reason": null, "source": "public.book_doc", "status": "pending", "context": null, "attempts": 0, "replayed": false, "last_error": null, "captured_at": "2027-01-02T15:13:51.632613+00:00", "processed_at": null, "next_attempt_at": null}');
INSERT INTO expected.events VALUES ('{"id": 29, "op": "u", "key": {"about": "no number"}, "txid": 756, "after": null, "queue": "views", "route": null, "before": null, "reason": "rejected", "source": "public.book_doc", "status": "failed", "context": null, "attempts": 1, "replayed": false, "last_error": "the link for public.note failed: invalid input syntax for type integer: ...", "captured_at": "2027-01-02T15:13:51.625392+00:00", "processed_at": null, "next_attempt_at": null}');
INSERT INTO expected.events VALUES ('{"id": 31, "op": "r", "key": {"id": "1"}, "txid": 756, "after": null, "queue": "views", "route": null, "before": null, "reason": "rejected", "source": "public.book_doc", "status": "failed", "context": null, "attempts": 1, "replayed": false, "last_error": "the view failed: division by zero", "captured_at": "2027-01-02T15:13:51.631772+00:00", "processed_at": null, "next_attempt_at": null}');
INSERT INTO expected.events VALUES ('{"id": 43, "op": "u", "key": {"id": "1"}, "txid": 766, "after": {"id": "1", "name": "sent"}, "queue": "replay", "route": null, "before": {"id": "1", "name": "paid"}, "reason": null, "source": "public.orders", "status": "pending", "context": "plain text", "attempts": 0, "replayed": false, "last_error": null, "captured_at": "2027-01-02T15:13:51.920454+00:00", "processed_at": null, "next_attempt_at": null}');
INSERT INTO expected.events VALUES ('{"id": 41, "op": "c", "key": {"id": "3"}, "txid": 762, "after": {"id": "3", "name": "reject"}, "queue": "replay", "route": null, "before": null, "reason": "rejected", "source": "public.orders", "status": "failed", "context": {"actor": "ann"}, "attempts": 1, "replayed": false, "last_error": "never", "captured_at": "2027-01-02T15:13:51.711431+00:00", "processed_at": null, "next_attempt_at": null}');
INSERT INTO expected.events VALUES ('{"id": 42, "op": "u", "key": {"id": "1"}, "txid": 762, "after": {"id": "1", "name": "paid"}, "queue": "replay", "route": null, "before": {"id": "1", "name": "new"}, "reason": "replay", "source": "public.orders", "status": "pending", "context": {"actor": "ann"}, "attempts": 0, "replayed": true, "last_error": null, "captured_at": "2027-01-02T15:13:51.711688+00:00", "processed_at": null, "next_attempt_at": null}');
INSERT INTO expected.events VALUES ('{"id": 40, "op": "c", "key": {"id": "2"}, "txid": 762, "after": {"id": "2", "name": "draft"}, "queue": "replay", "route": null, "before": null, "reason": "replay", "source": "public.orders", "status": "pending", "context": {"actor": "ann"}, "attempts": 0, "replayed": true, "last_error": null, "captured_at": "2027-01-02T15:13:51.711396+00:00", "processed_at": null, "next_attempt_at": null}');
INSERT INTO expected.events VALUES ('{"id": 39, "op": "c", "key": {"id": "1"}, "txid": 762, "after": {"id": "1", "name": "new"}, "queue": "replay", "route": null, "before": null, "reason": "released", "source": "public.orders", "status": "pending", "context": {"actor": "ann"}, "attempts": 0, "replayed": true, "last_error": null, "captured_at": "2027-01-02T15:13:51.711153+00:00", "processed_at": null, "next_attempt_at": null}');
INSERT INTO expected.events VALUES ('{"id": 39, "op": "c", "key": {"id": "1"}, "txid": 762, "after": {"id": "1", "name": "new"}, "queue": "replay", "route": null, "before": null, "reason": null, "source": "public.orders", "status": "processed", "context": {"actor": "ann"}, "attempts": 0, "replayed": false, "last_error": null, "captured_at": "2027-01-02T15:13:51.711153+00:00", "processed_at": "2027-01-02T15:13:51.89936+00:00", "next_attempt_at": null}');
INSERT INTO expected.events VALUES ('{"id": 42, "op": "u", "key": {"id": "1"}, "txid": 762, "after": {"id": "1", "name": "paid"}, "queue": "replay", "route": null, "before": {"id": "1", "name": "new"}, "reason": null, "source": "public.orders", "status": "processed", "context": {"actor": "ann"}, "attempts": 0, "replayed": false, "last_error": null, "captured_at": "2027-01-02T15:13:51.711688+00:00", "processed_at": "2027-01-02T15:13:51.89936+00:00", "next_attempt_at": null}');
INSERT INTO expected.events VALUES ('{"id": 40, "op": "c", "key": {"id": "2"}, "txid": 762, "after": {"id": "2", "name": "draft"}, "queue": "replay", "route": null, "before": null, "reason": null, "source": "public.orders", "status": "skipped", "context": {"actor": "ann"}, "attempts": 0, "replayed": false, "last_error": null, "captured_at": "2027-01-02T15:13:51.711396+00:00", "processed_at": "2027-01-02T15:13:51.899634+00:00", "next_attempt_at": null}');
INSERT INTO expected.events VALUES ('{"id": 45, "op": "r", "key": {"id": "2"}, "txid": 773, "after": {"id": "2", "name": "old"}, "queue": "schema", "route": null, "before": null, "reason": null, "source": "shop.item", "status": "pending", "context": null, "attempts": 0, "replayed": false, "last_error": null, "captured_at": "2027-01-02T15:13:52.109965+00:00", "processed_at": null, "next_attempt_at": null}');
INSERT INTO expected.events VALUES ('{"id": 46, "op": "r", "key": {"id": "4"}, "txid": 773, "after": {"id": "4", "name": "old"}, "queue": "schema", "route": null, "before": null, "reason": null, "source": "shop.item", "status": "pending", "context": null, "attempts": 0, "replayed": false, "last_error": null, "captured_at": "2027-01-02T15:13:52.109983+00:00", "processed_at": null, "next_attempt_at": null}');
INSERT INTO expected.events VALUES ('{"id": 44, "op": "c", "key": {"id": "9"}, "txid": 767, "after": {"id": "9", "name": "orphan"}, "queue": "schema", "route": null, "before": null, "reason": "missing_row", "source": "shop.item", "status": "retrying", "context": null, "attempts": 1, "replayed": false, "last_error": "no parent", "captured_at": "2027-01-02T15:13:52.001471+00:00", "processed_at": null, "next_attempt_at": "2027-01-02T16:13:52.079215+00:00"}');
INSERT INTO expected.events VALUES ('{"id": 49, "op": "u", "key": {"id": "1"}, "txid": 776, "after": {"id": "1", "name": "third"}, "queue": "defaults", "route": null, "before": {"id": "1", "name": "second"}, "reason": "released", "source": "public.guest", "status": "pending", "context": null, "attempts": 0, "replayed": true, "last_error": null, "captured_at": "2027-01-02T15:13:52.19447+00:00", "processed_at": null, "next_attempt_at": null}');
INSERT INTO expected.events VALUES ('{"id": 47, "op": "c", "key": {"id": "1"}, "txid": 776, "after": {"id": "1", "name": "first"}, "queue": "defaults", "route": null, "before": null, "reason": null, "source": "public.guest", "status": "processed", "context": null, "attempts": 0, "replayed": false, "last_error": null, "captured_at": "2027-01-02T15:13:52.193846+00:00", "processed_at": "2027-01-02T15:13:52.240149+00:00", "next_attempt_at": null}');
INSERT INTO expected.events VALUES ('{"id": 48, "op": "u", "key": {"id": "1"}, "txid": 776, "after": {"id": "1", "name": "second"}, "queue": "defaults", "route": null, "before": {"id": "1", "name": "first"}, "reason": null, "source": "public.guest", "status": "processed", "context": null, "attempts": 0, "replayed": false, "last_error": null, "captured_at": "2027-01-02T15:13:52.1944+00:00", "processed_at": "2027-01-02T15:13:52.240149+00:00", "next_attempt_at": null}');
INSERT INTO expected.events VALUES ('{"id": 49, "op": "u", "key": {"id": "1"}, "txid": 776, "after": {"id": "1", "name": "third"}, "queue": "defaults", "route": null, "before": {"id": "1", "name": "second"}, "reason": null, "source": "public.guest", "status": "processed", "context": null, "attempts": 0, "replayed": false, "last_error": null, "captured_at": "2027-01-02T15:13:52.19447+00:00", "processed_at": "2027-01-02T15:13:52.240149+00:00", "next_attempt_at": null}');


--
-- Data for Name: links; Type: TABLE DATA; Schema: expected; Owner: -
--

INSERT INTO expected.links VALUES ('{"query": "SELECT t1.id FROM changed JOIN public.book t1 ON t1.author_id = changed.id", "queue": "views", "source": "public.book_doc", "derived": true, "time_zone": "Etc/UTC", "base_table": "public.author"}');
INSERT INTO expected.links VALUES ('{"query": "SELECT changed.id FROM changed", "queue": "views", "source": "public.book_doc", "derived": true, "time_zone": "Etc/UTC", "base_table": "public.book"}');
INSERT INTO expected.links VALUES ('{"query": "SELECT about FROM changed", "queue": "views", "source": "public.book_doc", "derived": false, "time_zone": "Etc/UTC", "base_table": "public.note"}');
INSERT INTO expected.links VALUES ('{"query": "SELECT changed.id FROM changed", "queue": "defaults", "source": "public.visit_day", "derived": true, "time_zone": "America/New_York", "base_table": "public.visit"}');


--
-- Data for Name: queues; Type: TABLE DATA; Schema: expected; Owner: -
--

INSERT INTO expected.queues VALUES ('{"held": 0, "bytes": 196608, "lanes": 2, "queue": "paused", "views": [], "failed": 0, "leased": 0, "outage": null, "paused": true, "pending": 1, "unbuilt": 0, "retrying": 0, "replaying": false, "awaiting_route": 0, "keep_processed": "00:00:00", "oldest_pending_age": "00:00:00.863311"}');
INSERT INTO expected.queues VALUES ('{"held": 1, "bytes": 245760, "lanes": 4, "queue": "main", "views": [], "failed": 1, "leased": 0, "outage": null, "paused": false, "pending": 4, "unbuilt": 0, "retrying": 1, "replaying": false, "awaiting_route": 0, "keep_processed": "100 years", "oldest_pending_age": "00:00:00.875769"}');
INSERT INTO expected.queues VALUES ('{"held": 0, "bytes": 196608, "lanes": 2, "queue": "views", "views": ["public.book_doc"], "failed": 2, "leased": 0, "outage": null, "paused": false, "pending": 7, "unbuilt": 5, "retrying": 0, "replaying": false, "awaiting_route": 0, "keep_processed": "100 years", "oldest_pending_age": "00:00:00.727228"}');
INSERT INTO expected.queues VALUES ('{"held": 0, "bytes": 245760, "lanes": 2, "queue": "replay", "views": [], "failed": 1, "leased": 0, "outage": null, "paused": false, "pending": 4, "unbuilt": 0, "retrying": 0, "replaying": true, "awaiting_route": 0, "keep_processed": "100 years", "oldest_pending_age": "00:00:00.440887"}');
INSERT INTO expected.queues VALUES ('{"held": 0, "bytes": 237568, "lanes": 2, "queue": "schema", "views": [], "failed": 0, "leased": 0, "outage": null, "paused": false, "pending": 2, "unbuilt": 0, "retrying": 1, "replaying": false, "awaiting_route": 0, "keep_processed": "100 years", "oldest_pending_age": "00:00:00.250985"}');
INSERT INTO expected.queues VALUES ('{"held": 0, "bytes": 245760, "lanes": 2, "queue": "defaults", "views": ["public.visit_day"], "failed": 0, "leased": 0, "outage": null, "paused": false, "pending": 1, "unbuilt": 0, "retrying": 0, "replaying": true, "awaiting_route": 0, "keep_processed": "100 years", "oldest_pending_age": "00:00:00.111481"}');


--
-- Data for Name: author; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.author VALUES (1, 'Ann');
INSERT INTO public.author VALUES (2, 'Ben');


--
-- Data for Name: book; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.book VALUES (1, 'first', 0, 1);
INSERT INTO public.book VALUES (5, 'first', 100, 1);
INSERT INTO public.book VALUES (6, 'first', 100, 1);
INSERT INTO public.book VALUES (7, 'first', 100, 1);
INSERT INTO public.book VALUES (8, 'first', 100, 2);
INSERT INTO public.book VALUES (9, 'first', 100, 2);
INSERT INTO public.book VALUES (3, 'built', 100, 1);
INSERT INTO public.book VALUES (4, 'stale', 100, 1);
INSERT INTO public.book VALUES (10, 'first', 100, 1);


--
-- Data for Name: guest; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.guest VALUES (1, 'third', 'secret');


--
-- Data for Name: note; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.note VALUES ('no number', 'fails in its link');


--
-- Data for Name: orders; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.orders VALUES (2, 'draft');
INSERT INTO public.orders VALUES (3, 'reject');
INSERT INTO public.orders VALUES (1, 'sent');


--
-- Data for Name: products; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.products VALUES (1, 'retry', 1.50, 1, '{a,NULL}');
INSERT INTO public.products VALUES (3, 'reject', 1.50, 1, '{a,NULL}');
INSERT INTO public.products VALUES (2, 'reject', 2.50, 1, '{a,NULL}');
INSERT INTO public.products VALUES (4, 'mended', 1.50, 1, '{a,NULL}');


--
-- Data for Name: retired; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.retired VALUES (1);


--
-- Data for Name: stock_all; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.stock_all VALUES ('north', '2a9d0697-2d26-4586-a1b6-e1f51a996c99');
INSERT INTO public.stock_all VALUES ('south', '3d33f573-8e34-4a76-bfcf-c31d9eb41314');


--
-- Data for Name: visit; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: _active_producer; Type: TABLE DATA; Schema: rowpost; Owner: -
--

INSERT INTO rowpost._active_producer VALUES ('00000000-0000-0000-0000-000000000001', '2027-01-02 15:13:52.248273+00');


--
-- Data for Name: _backfill; Type: TABLE DATA; Schema: rowpost; Owner: -
--

INSERT INTO rowpost._backfill OVERRIDING SYSTEM VALUE VALUES (1, 1, 'done', NULL, true, 5, 0, NULL, '2027-01-02 15:13:50.742517+00', 5, NULL, NULL, NULL);
INSERT INTO rowpost._backfill OVERRIDING SYSTEM VALUE VALUES (2, 3, 'cancelled', NULL, false, 0, 1, NULL, '2027-01-02 15:13:51.499856+00', 0, NULL, NULL, NULL);
INSERT INTO rowpost._backfill OVERRIDING SYSTEM VALUE VALUES (3, 3, 'running', NULL, false, 0, 1, NULL, '2027-01-02 15:13:51.502708+00', 0, NULL, NULL, NULL);
INSERT INTO rowpost._backfill OVERRIDING SYSTEM VALUE VALUES (4, 4, 'running', '{4}', false, 1, NULL, NULL, '2027-01-02 15:13:51.617874+00', 0, NULL, NULL, NULL);
INSERT INTO rowpost._backfill OVERRIDING SYSTEM VALUE VALUES (5, 6, 'running', '{4}', false, 2, 8, NULL, '2027-01-02 15:13:52.100142+00', 4, 'id % 2 = 0', '((id % 2) = 0)', '{"id integer","name text"}');


--
-- Data for Name: _backfill_skip; Type: TABLE DATA; Schema: rowpost; Owner: -
--



--
-- Data for Name: _capture; Type: TABLE DATA; Schema: rowpost; Owner: -
--

INSERT INTO rowpost._capture OVERRIDING SYSTEM VALUE VALUES (1, 1, 'public.products', 'public', 'products', true, NULL, '{cost}', 'price > 0', NULL, true, '{id,name,price,tags}', '{id}', '{exact}', false, '{}', '{"oid": "17360", "name": "public.products", "epoch": "17360 16571 14", "owner": "10", "labels": {}, "columns": {"id": {"type": "23", "place": 1, "attnum": 1, "version": "735"}, "cost": {"type": "1700", "place": 4, "attnum": 4, "version": "735"}, "name": {"coll": "100", "type": "25", "place": 2, "attnum": 2, "version": "735"}, "tags": {"coll": "100", "type": "1009", "place": 5, "attnum": 5, "version": "735"}, "price": {"type": "1700", "place": 3, "attnum": 3, "version": "735"}}, "members": {"17360": {"file": "17360", "name": "public.products", "triggers": "736 736 736 736 736 736", "sees_truncate": true}}}', false, NULL, 7923184205306118063);
INSERT INTO rowpost._capture OVERRIDING SYSTEM VALUE VALUES (5, 4, 'public.orders', 'public', 'orders', true, NULL, NULL, NULL, NULL, true, '{id,name}', '{id}', '{exact}', false, '{}', '{"oid": "17767", "name": "public.orders", "epoch": "17767 16571 14", "owner": "10", "labels": {}, "columns": {"id": {"type": "23", "place": 1, "attnum": 1, "version": "762"}, "name": {"coll": "100", "type": "25", "place": 2, "attnum": 2, "version": "762"}}, "members": {"17767": {"file": "17767", "name": "public.orders", "triggers": "763 763", "sees_truncate": true}}}', false, NULL, -5914190947578061769);
INSERT INTO rowpost._capture OVERRIDING SYSTEM VALUE VALUES (3, 2, 'public."Stock"', 'public', 'Stock', true, NULL, NULL, NULL, '{shop,sku}', true, '{shop,sku}', '{shop,sku}', '{exact,exact}', false, '{}', '{"oid": "17367", "name": "public.Stock", "epoch": "17367 16571 14", "owner": "10", "labels": {}, "columns": {"sku": {"type": "2950", "place": 2, "attnum": 2, "version": "735"}, "shop": {"coll": "100", "type": "25", "place": 1, "attnum": 1, "version": "735"}}, "members": {"17367": {"file": "0", "name": "public.\"Stock\"", "triggers": "739 739", "sees_truncate": true}, "17372": {"file": "17372", "name": "public.stock_all", "triggers": "739 739", "sees_truncate": true}}}', false, NULL, -112580744274255489);
INSERT INTO rowpost._capture OVERRIDING SYSTEM VALUE VALUES (2, 1, 'public.retired', 'public', 'retired', false, NULL, NULL, NULL, NULL, true, '{id}', '{id}', '{exact}', false, '{}', '{"oid": "17379", "name": "public.retired", "epoch": "17379 16571 14", "owner": "10", "labels": {}, "columns": {"id": {"type": "23", "place": 1, "attnum": 1, "version": "735"}}, "members": {"17379": {"file": "17379", "name": "public.retired", "triggers": "738 738", "sees_truncate": true}}}', false, NULL, -9123772167220679650);
INSERT INTO rowpost._capture OVERRIDING SYSTEM VALUE VALUES (4, 3, 'public.book_doc', 'public', 'book_doc', true, NULL, NULL, NULL, '{id}', true, '{id,title,name,rate,note}', '{id}', '{exact}', false, '{}', '{"oid": "17653", "name": "public.book_doc", "view": {"given": {"3": "4cf58c319085f412a229dd63dcec980f"}, "names": "9a22b07229bce8d110d9993598fb0474", "query": "6bc2f394a49cede320b6735af9b480d3", "tables": {"1": {"oid": "17629", "name": "public.author", "epoch": "17629 16571 14", "owner": "10", "labels": {}, "columns": {"id": {"type": "23", "place": 1, "attnum": 1, "version": "756"}, "name": {"coll": "100", "type": "25", "place": 2, "attnum": 2, "version": "756"}}}, "2": {"oid": "17636", "name": "public.book", "epoch": "17636 16571 14", "owner": "10", "labels": {}, "columns": {"id": {"type": "23", "place": 1, "attnum": 1, "version": "756"}, "pages": {"type": "23", "place": 3, "attnum": 3, "version": "756"}, "title": {"coll": "100", "type": "25", "place": 2, "attnum": 2, "version": "756"}, "author_id": {"type": "23", "place": 4, "attnum": 4, "version": "756"}}}, "3": {"oid": "17648", "name": "public.note", "epoch": "17648 16571 14", "owner": "10", "labels": {}, "columns": {"body": {"coll": "100", "type": "25", "place": 2, "attnum": 2, "version": "756"}, "about": {"coll": "100", "type": "25", "place": 1, "attnum": 1, "version": "756"}}}}, "ignored": {"1": [], "2": [], "3": []}, "numbers": {"1": {"id": 1}, "2": {"id": 1}, "3": {"about": 1}}, "outdated": false, "versions": {"rules": {"17656": "756"}, "functions": {}}, "functions": {}}, "epoch": "17653 16571 14", "owner": "10", "labels": {}, "columns": {"id": {"type": "23", "place": 1, "attnum": 1, "version": "756"}, "name": {"coll": "100", "type": "25", "place": 3, "attnum": 3, "version": "756"}, "note": {"coll": "100", "type": "25", "place": 5, "attnum": 5, "version": "756"}, "rate": {"type": "23", "place": 4, "attnum": 4, "version": "756"}, "title": {"coll": "100", "type": "25", "place": 2, "attnum": 2, "version": "756"}}, "members": {"17629": {"file": "17629", "name": "public.author", "triggers": "757 757", "sees_truncate": true}, "17636": {"file": "17636", "name": "public.book", "triggers": "757 757", "sees_truncate": true}, "17648": {"file": "17648", "name": "public.note", "triggers": "757 757", "sees_truncate": true}}}', false, NULL, NULL);
INSERT INTO rowpost._capture OVERRIDING SYSTEM VALUE VALUES (6, 5, 'shop.item', 'shop', 'item', true, NULL, NULL, NULL, NULL, true, '{id,name}', '{id}', '{exact}', false, '{}', '{"oid": "17883", "name": "shop.item", "epoch": "17883 16571 14", "owner": "10", "labels": {}, "columns": {"id": {"type": "23", "place": 1, "attnum": 1, "version": "767"}, "name": {"coll": "100", "type": "25", "place": 2, "attnum": 2, "version": "767"}}, "members": {"17883": {"file": "17883", "name": "shop.item", "triggers": "769 769", "sees_truncate": true}}}', false, NULL, -3452758972063641648);
INSERT INTO rowpost._capture OVERRIDING SYSTEM VALUE VALUES (7, 6, 'public.guest', 'public', 'guest', true, '{name}', NULL, NULL, NULL, true, '{id,name}', '{id}', '{exact}', false, '{}', '{"oid": "18031", "name": "public.guest", "epoch": "18031 16571 14", "owner": "10", "labels": {}, "columns": {"id": {"type": "23", "place": 1, "attnum": 1, "version": "776"}, "name": {"coll": "100", "type": "25", "place": 2, "attnum": 2, "version": "776"}, "passport": {"coll": "100", "type": "25", "place": 3, "attnum": 3, "version": "776"}}, "members": {"18031": {"file": "18031", "name": "public.guest", "triggers": "777 777", "sees_truncate": true}}}', false, '{passport}', -899091556168426862);
INSERT INTO rowpost._capture OVERRIDING SYSTEM VALUE VALUES (8, 6, 'public.visit', 'public', 'visit', true, NULL, '{photo}', NULL, NULL, true, '{id,name,at}', '{id}', '{exact}', false, '{}', '{"oid": "18023", "name": "public.visit", "epoch": "18023 16571 14", "owner": "10", "labels": {}, "columns": {"at": {"type": "1184", "place": 3, "attnum": 3, "version": "776"}, "id": {"type": "23", "place": 1, "attnum": 1, "version": "776"}, "name": {"coll": "100", "type": "25", "place": 2, "attnum": 2, "version": "776"}, "photo": {"type": "17", "place": 4, "attnum": 4, "version": "776"}}, "members": {"18023": {"file": "18023", "name": "public.visit", "triggers": "781 781", "sees_truncate": true}}}', true, NULL, 998307289546518281);
INSERT INTO rowpost._capture OVERRIDING SYSTEM VALUE VALUES (9, 6, 'public.visit_day', 'public', 'visit_day', true, NULL, NULL, NULL, '{id}', true, '{id,name,day}', '{id}', '{exact}', false, '{}', '{"oid": "18039", "name": "public.visit_day", "view": {"given": {}, "names": "555c92ad3fde97faad3219a7052692e9", "query": "6b039986c0016cad0b77efbe8b21315b", "tables": {"4": {"oid": "18023", "name": "public.visit", "epoch": "18023 16571 14", "owner": "10", "labels": {}, "columns": {"at": {"type": "1184", "place": 3, "attnum": 3, "version": "776"}, "id": {"type": "23", "place": 1, "attnum": 1, "version": "776"}, "name": {"coll": "100", "type": "25", "place": 2, "attnum": 2, "version": "776"}, "photo": {"type": "17", "place": 4, "attnum": 4, "version": "776"}}}}, "ignored": {"4": ["photo"]}, "numbers": {"4": {"id": 1}}, "outdated": false, "versions": {"rules": {"18042": "776"}, "functions": {}}, "functions": {}}, "epoch": "18039 16571 14", "owner": "10", "labels": {}, "columns": {"id": {"type": "23", "place": 1, "attnum": 1, "version": "776"}, "day": {"type": "1082", "place": 3, "attnum": 3, "version": "776"}, "name": {"coll": "100", "type": "25", "place": 2, "attnum": 2, "version": "776"}}, "members": {"18023": {"file": "18023", "name": "public.visit", "triggers": "782 782", "sees_truncate": true}}}', false, NULL, NULL);


--
-- Data for Name: _captured_schema; Type: TABLE DATA; Schema: rowpost; Owner: -
--

INSERT INTO rowpost._captured_schema VALUES (5, 'shop', '{scratch}');


--
-- Data for Name: _change; Type: TABLE DATA; Schema: rowpost; Owner: -
--



--
-- Data for Name: _change_in_part; Type: TABLE DATA; Schema: rowpost; Owner: -
--

INSERT INTO rowpost._change_in_part VALUES (37, '2027-01-02 15:13:51.635952+00', 1, '"id"=>"2"', NULL, 1);
INSERT INTO rowpost._change_in_part VALUES (38, '2027-01-02 15:13:51.636013+00', 2, '"id"=>"10"', '"id"=>"2"', 1);


--
-- Data for Name: _grant; Type: TABLE DATA; Schema: rowpost; Owner: -
--

INSERT INTO rowpost._grant OVERRIDING SYSTEM VALUE VALUES (1, 'pg_monitor', 'monitor', NULL);
INSERT INTO rowpost._grant OVERRIDING SYSTEM VALUE VALUES (2, 'pg_monitor', 'emitter', 1);


--
-- Data for Name: _history; Type: TABLE DATA; Schema: rowpost; Owner: -
--



--
-- Data for Name: _history_1_1; Type: TABLE DATA; Schema: rowpost; Owner: -
--

INSERT INTO rowpost._history_1_1 VALUES (1, 7824809448058425558, 735, '2027-01-02 15:13:50.725024+00', 1, 76, 2, 'c', '"id"=>"1"', '"id"=>"1", "name"=>"価格 1", "tags"=>"{a,NULL}", "price"=>"1.50"', NULL, NULL, NULL, NULL, 'p', 1, '2027-01-02 15:13:51.304107+00', NULL, false);
INSERT INTO rowpost._history_1_1 VALUES (2, -3977389621410443194, 735, '2027-01-02 15:13:50.7253+00', 1, 76, 2, 'c', '"id"=>"2"', '"id"=>"2", "name"=>"価格 2", "tags"=>"{a,NULL}", "price"=>"1.50"', NULL, NULL, NULL, NULL, 'p', 1, '2027-01-02 15:13:51.304107+00', NULL, false);
INSERT INTO rowpost._history_1_1 VALUES (3, -8380970123549670987, 735, '2027-01-02 15:13:50.725342+00', 1, 76, 3, 'c', '"id"=>"3"', '"id"=>"3", "name"=>"価格 3", "tags"=>"{a,NULL}", "price"=>"1.50"', NULL, NULL, NULL, NULL, 'p', 1, '2027-01-02 15:13:51.304107+00', NULL, false);
INSERT INTO rowpost._history_1_1 VALUES (4, 6927637424923632950, 735, '2027-01-02 15:13:50.725369+00', 1, 76, 2, 'c', '"id"=>"4"', '"id"=>"4", "name"=>"価格 4", "tags"=>"{a,NULL}", "price"=>"1.50"', NULL, NULL, NULL, NULL, 'p', 1, '2027-01-02 15:13:51.304107+00', NULL, false);
INSERT INTO rowpost._history_1_1 VALUES (5, -4228864427823923077, 735, '2027-01-02 15:13:50.725395+00', 1, 76, 1, 'c', '"id"=>"5"', '"id"=>"5", "name"=>"価格 5", "tags"=>"{a,NULL}", "price"=>"1.50"', NULL, NULL, NULL, NULL, 'p', 1, '2027-01-02 15:13:51.304107+00', NULL, false);
INSERT INTO rowpost._history_1_1 VALUES (8, 7824809448058425558, 742, '2027-01-02 15:13:51.218783+00', 1, 76, 2, 'r', '"id"=>"1"', '"id"=>"1", "name"=>"価格 1", "tags"=>"{a,NULL}", "price"=>"1.50"', NULL, 1, NULL, NULL, 'p', 1, '2027-01-02 15:13:51.304107+00', NULL, false);
INSERT INTO rowpost._history_1_1 VALUES (9, -3977389621410443194, 742, '2027-01-02 15:13:51.218805+00', 1, 76, 2, 'r', '"id"=>"2"', '"id"=>"2", "name"=>"価格 2", "tags"=>"{a,NULL}", "price"=>"1.50"', NULL, 1, NULL, NULL, 'p', 1, '2027-01-02 15:13:51.304107+00', NULL, false);
INSERT INTO rowpost._history_1_1 VALUES (10, -8380970123549670987, 742, '2027-01-02 15:13:51.218809+00', 1, 76, 3, 'r', '"id"=>"3"', '"id"=>"3", "name"=>"価格 3", "tags"=>"{a,NULL}", "price"=>"1.50"', NULL, 1, NULL, NULL, 'p', 1, '2027-01-02 15:13:51.304107+00', NULL, false);
INSERT INTO rowpost._history_1_1 VALUES (11, 6927637424923632950, 742, '2027-01-02 15:13:51.218812+00', 1, 76, 2, 'r', '"id"=>"4"', '"id"=>"4", "name"=>"価格 4", "tags"=>"{a,NULL}", "price"=>"1.50"', NULL, 1, NULL, NULL, 'p', 1, '2027-01-02 15:13:51.304107+00', NULL, false);
INSERT INTO rowpost._history_1_1 VALUES (12, -4228864427823923077, 742, '2027-01-02 15:13:51.218815+00', 1, 76, 1, 'r', '"id"=>"5"', '"id"=>"5", "name"=>"価格 5", "tags"=>"{a,NULL}", "price"=>"1.50"', NULL, 1, NULL, NULL, 'p', 1, '2027-01-02 15:13:51.304107+00', NULL, false);
INSERT INTO rowpost._history_1_1 VALUES (15, -8380970123549670987, 747, '2027-01-02 15:13:51.352056+00', 1, 102, 3, 'u', '"id"=>"3"', '"id"=>"3", "name"=>"reject", "tags"=>"{a,NULL}", "price"=>"1.50"', '"name"=>"価格 3"', NULL, 1, 'never', 'd', 1, '2027-01-02 15:13:51.414143+00', NULL, false);
INSERT INTO rowpost._history_1_1 VALUES (18, 6927637424923632950, 751, '2027-01-02 15:13:51.419915+00', 1, 100, 2, 'u', '"id"=>"4"', '"id"=>"4", "name"=>"mended", "tags"=>"{a,NULL}", "price"=>"1.50"', '"name"=>"reject"', NULL, NULL, NULL, 'p', 1, '2027-01-02 15:13:51.463252+00', NULL, false);
INSERT INTO rowpost._history_1_1 VALUES (16, 6927637424923632950, 747, '2027-01-02 15:13:51.352084+00', 1, 102, 2, 'u', '"id"=>"4"', '"id"=>"4", "name"=>"reject", "tags"=>"{a,NULL}", "price"=>"1.50"', '"name"=>"価格 4"', NULL, 1, 'never', 's', 1, '2027-01-02 15:13:51.464323+00', NULL, false);


--
-- Data for Name: _history_1_2; Type: TABLE DATA; Schema: rowpost; Owner: -
--



--
-- Data for Name: _history_1_3; Type: TABLE DATA; Schema: rowpost; Owner: -
--



--
-- Data for Name: _history_1_4; Type: TABLE DATA; Schema: rowpost; Owner: -
--



--
-- Data for Name: _history_1_5; Type: TABLE DATA; Schema: rowpost; Owner: -
--



--
-- Data for Name: _history_1_6; Type: TABLE DATA; Schema: rowpost; Owner: -
--



--
-- Data for Name: _history_2_1; Type: TABLE DATA; Schema: rowpost; Owner: -
--



--
-- Data for Name: _history_2_2; Type: TABLE DATA; Schema: rowpost; Owner: -
--



--
-- Data for Name: _history_2_3; Type: TABLE DATA; Schema: rowpost; Owner: -
--



--
-- Data for Name: _history_2_4; Type: TABLE DATA; Schema: rowpost; Owner: -
--



--
-- Data for Name: _history_2_5; Type: TABLE DATA; Schema: rowpost; Owner: -
--



--
-- Data for Name: _history_2_6; Type: TABLE DATA; Schema: rowpost; Owner: -
--



--
-- Data for Name: _history_3_1; Type: TABLE DATA; Schema: rowpost; Owner: -
--



--
-- Data for Name: _history_3_2; Type: TABLE DATA; Schema: rowpost; Owner: -
--



--
-- Data for Name: _history_3_3; Type: TABLE DATA; Schema: rowpost; Owner: -
--



--
-- Data for Name: _history_3_4; Type: TABLE DATA; Schema: rowpost; Owner: -
--



--
-- Data for Name: _history_3_5; Type: TABLE DATA; Schema: rowpost; Owner: -
--



--
-- Data for Name: _history_3_6; Type: TABLE DATA; Schema: rowpost; Owner: -
--



--
-- Data for Name: _history_4_1; Type: TABLE DATA; Schema: rowpost; Owner: -
--

INSERT INTO rowpost._history_4_1 VALUES (39, -5974808321655261486, 762, '2027-01-02 15:13:51.711153+00', 5, 50, 0, 'c', '"id"=>"1"', '"id"=>"1", "name"=>"new"', NULL, NULL, NULL, NULL, 'p', 1, '2027-01-02 15:13:51.89936+00', '{"actor": "ann"}', false);
INSERT INTO rowpost._history_4_1 VALUES (42, -5974808321655261486, 762, '2027-01-02 15:13:51.711688+00', 5, 74, 0, 'u', '"id"=>"1"', '"id"=>"1", "name"=>"paid"', '"name"=>"new"', NULL, NULL, NULL, 'p', 1, '2027-01-02 15:13:51.89936+00', '{"actor": "ann"}', false);
INSERT INTO rowpost._history_4_1 VALUES (40, -6537475441801403587, 762, '2027-01-02 15:13:51.711396+00', 5, 52, 1, 'c', '"id"=>"2"', '"id"=>"2", "name"=>"draft"', NULL, NULL, NULL, NULL, 'k', 1, '2027-01-02 15:13:51.899634+00', '{"actor": "ann"}', false);


--
-- Data for Name: _history_4_2; Type: TABLE DATA; Schema: rowpost; Owner: -
--



--
-- Data for Name: _history_4_3; Type: TABLE DATA; Schema: rowpost; Owner: -
--



--
-- Data for Name: _history_4_4; Type: TABLE DATA; Schema: rowpost; Owner: -
--



--
-- Data for Name: _history_4_5; Type: TABLE DATA; Schema: rowpost; Owner: -
--



--
-- Data for Name: _history_4_6; Type: TABLE DATA; Schema: rowpost; Owner: -
--



--
-- Data for Name: _history_5_1; Type: TABLE DATA; Schema: rowpost; Owner: -
--



--
-- Data for Name: _history_5_2; Type: TABLE DATA; Schema: rowpost; Owner: -
--



--
-- Data for Name: _history_5_3; Type: TABLE DATA; Schema: rowpost; Owner: -
--



--
-- Data for Name: _history_5_4; Type: TABLE DATA; Schema: rowpost; Owner: -
--



--
-- Data for Name: _history_5_5; Type: TABLE DATA; Schema: rowpost; Owner: -
--



--
-- Data for Name: _history_5_6; Type: TABLE DATA; Schema: rowpost; Owner: -
--



--
-- Data for Name: _history_6_1; Type: TABLE DATA; Schema: rowpost; Owner: -
--

INSERT INTO rowpost._history_6_1 VALUES (47, 2164311663635207341, 776, '2027-01-02 15:13:52.193846+00', 7, 36, 1, 'c', '"id"=>"1"', '"id"=>"1", "name"=>"first"', NULL, NULL, NULL, NULL, 'p', 1, '2027-01-02 15:13:52.240149+00', NULL, false);
INSERT INTO rowpost._history_6_1 VALUES (48, 2164311663635207341, 776, '2027-01-02 15:13:52.1944+00', 7, 62, 1, 'u', '"id"=>"1"', '"id"=>"1", "name"=>"second"', '"name"=>"first"', NULL, NULL, NULL, 'p', 1, '2027-01-02 15:13:52.240149+00', NULL, false);
INSERT INTO rowpost._history_6_1 VALUES (49, 2164311663635207341, 776, '2027-01-02 15:13:52.19447+00', 7, 62, 1, 'u', '"id"=>"1"', '"id"=>"1", "name"=>"third"', '"name"=>"second"', NULL, NULL, NULL, 'p', 1, '2027-01-02 15:13:52.240149+00', NULL, false);


--
-- Data for Name: _history_6_2; Type: TABLE DATA; Schema: rowpost; Owner: -
--



--
-- Data for Name: _history_6_3; Type: TABLE DATA; Schema: rowpost; Owner: -
--



--
-- Data for Name: _history_6_4; Type: TABLE DATA; Schema: rowpost; Owner: -
--



--
-- Data for Name: _history_6_5; Type: TABLE DATA; Schema: rowpost; Owner: -
--



--
-- Data for Name: _history_6_6; Type: TABLE DATA; Schema: rowpost; Owner: -
--



--
-- Data for Name: _installation; Type: TABLE DATA; Schema: rowpost; Owner: -
--

INSERT INTO rowpost._installation VALUES (true, 3, 3, NULL);


--
-- Data for Name: _lane; Type: TABLE DATA; Schema: rowpost; Owner: -
--



--
-- Data for Name: _lane_1; Type: TABLE DATA; Schema: rowpost; Owner: -
--

INSERT INTO rowpost._lane_1 VALUES (0, false, 0, 0);
INSERT INTO rowpost._lane_1 VALUES (1, false, 0, 0);
INSERT INTO rowpost._lane_1 VALUES (3, false, 0, 0);
INSERT INTO rowpost._lane_1 VALUES (2, false, 0, 0);


--
-- Data for Name: _lane_2; Type: TABLE DATA; Schema: rowpost; Owner: -
--

INSERT INTO rowpost._lane_2 VALUES (0, false, 0, 0);
INSERT INTO rowpost._lane_2 VALUES (1, false, 0, 0);


--
-- Data for Name: _lane_3; Type: TABLE DATA; Schema: rowpost; Owner: -
--

INSERT INTO rowpost._lane_3 VALUES (0, false, 0, 0);
INSERT INTO rowpost._lane_3 VALUES (1, false, 0, 0);


--
-- Data for Name: _lane_4; Type: TABLE DATA; Schema: rowpost; Owner: -
--

INSERT INTO rowpost._lane_4 VALUES (0, false, 0, 0);
INSERT INTO rowpost._lane_4 VALUES (1, false, 0, 0);


--
-- Data for Name: _lane_5; Type: TABLE DATA; Schema: rowpost; Owner: -
--

INSERT INTO rowpost._lane_5 VALUES (0, false, 0, 0);
INSERT INTO rowpost._lane_5 VALUES (1, false, 0, 0);


--
-- Data for Name: _lane_6; Type: TABLE DATA; Schema: rowpost; Owner: -
--

INSERT INTO rowpost._lane_6 VALUES (0, false, 0, 0);
INSERT INTO rowpost._lane_6 VALUES (1, false, 0, 0);


--
-- Data for Name: _lent_schema; Type: TABLE DATA; Schema: rowpost; Owner: -
--



--
-- Data for Name: _lent_sequence; Type: TABLE DATA; Schema: rowpost; Owner: -
--



--
-- Data for Name: _link; Type: TABLE DATA; Schema: rowpost; Owner: -
--

INSERT INTO rowpost._link OVERRIDING SYSTEM VALUE VALUES (1, 4, 'public.author', 'SELECT t1.id FROM changed JOIN public.book t1 ON t1.author_id = changed.id', true, '{id}', '{public.book}', '{}', NULL);
INSERT INTO rowpost._link OVERRIDING SYSTEM VALUE VALUES (2, 4, 'public.book', 'SELECT changed.id FROM changed', true, '{id}', '{}', '{}', NULL);
INSERT INTO rowpost._link OVERRIDING SYSTEM VALUE VALUES (3, 4, 'public.note', 'SELECT about FROM changed', false, '{about}', '{}', '{}', NULL);
INSERT INTO rowpost._link OVERRIDING SYSTEM VALUE VALUES (4, 9, 'public.visit', 'SELECT changed.id FROM changed', true, '{id}', '{}', '{}', NULL);


--
-- Data for Name: _open_view_part; Type: TABLE DATA; Schema: rowpost; Owner: -
--

INSERT INTO rowpost._open_view_part VALUES (4, 1, 23);
INSERT INTO rowpost._open_view_part VALUES (9, 1, 49);


--
-- Data for Name: _parked; Type: TABLE DATA; Schema: rowpost; Owner: -
--



--
-- Data for Name: _parked_1; Type: TABLE DATA; Schema: rowpost; Owner: -
--

INSERT INTO rowpost._parked_1 VALUES (13, 7824809448058425558, 747, '2027-01-02 15:13:51.351892+00', 1, 101, 2, 'u', '"id"=>"1"', '"id"=>"1", "name"=>"retry", "tags"=>"{a,NULL}", "price"=>"1.50"', '"name"=>"価格 1"', NULL, 1, 'try again', 'retrying', '2027-01-02 16:13:51.396179+00', NULL, 'error', false, NULL, 'an error that may quote the row', 'Read last_error in rowpost.events', NULL);
INSERT INTO rowpost._parked_1 VALUES (14, -3977389621410443194, 747, '2027-01-02 15:13:51.352015+00', 1, 102, 2, 'u', '"id"=>"2"', '"id"=>"2", "name"=>"reject", "tags"=>"{a,NULL}", "price"=>"1.50"', '"name"=>"価格 2"', NULL, 1, 'never', 'failed', NULL, NULL, 'rejected', false, NULL, 'an error that may quote the row', 'Read last_error in rowpost.events', NULL);
INSERT INTO rowpost._parked_1 VALUES (17, -3977389621410443194, 748, '2027-01-02 15:13:51.356573+00', 1, 99, 2, 'u', '"id"=>"2"', '"id"=>"2", "name"=>"reject", "tags"=>"{a,NULL}", "price"=>"2.50"', '"price"=>"1.50"', NULL, 0, NULL, 'held', NULL, NULL, 'behind_key', false, NULL, NULL, NULL, NULL);


--
-- Data for Name: _parked_2; Type: TABLE DATA; Schema: rowpost; Owner: -
--



--
-- Data for Name: _parked_3; Type: TABLE DATA; Schema: rowpost; Owner: -
--



--
-- Data for Name: _parked_4; Type: TABLE DATA; Schema: rowpost; Owner: -
--

INSERT INTO rowpost._parked_4 VALUES (41, -7424733538077922856, 762, '2027-01-02 15:13:51.711431+00', 5, 53, 0, 'c', '"id"=>"3"', '"id"=>"3", "name"=>"reject"', NULL, NULL, 1, 'never', 'failed', NULL, '{"actor": "ann"}', 'rejected', false, NULL, 'an error that may quote the row', 'Read last_error in rowpost.events', NULL);
INSERT INTO rowpost._parked_4 VALUES (42, -5974808321655261486, 762, '2027-01-02 15:13:51.711688+00', 5, 74, 0, 'u', '"id"=>"1"', '"id"=>"1", "name"=>"paid"', '"name"=>"new"', NULL, 0, NULL, 'pending', NULL, '{"actor": "ann"}', 'replay', true, NULL, NULL, NULL, NULL);
INSERT INTO rowpost._parked_4 VALUES (40, -6537475441801403587, 762, '2027-01-02 15:13:51.711396+00', 5, 52, 1, 'c', '"id"=>"2"', '"id"=>"2", "name"=>"draft"', NULL, NULL, 0, NULL, 'pending', NULL, '{"actor": "ann"}', 'replay', true, NULL, NULL, NULL, NULL);
INSERT INTO rowpost._parked_4 VALUES (39, -5974808321655261486, 762, '2027-01-02 15:13:51.711153+00', 5, 50, 0, 'c', '"id"=>"1"', '"id"=>"1", "name"=>"new"', NULL, NULL, 0, NULL, 'pending', '2027-01-02 15:13:51.917892+00', '{"actor": "ann"}', 'released', true, NULL, NULL, NULL, NULL);


--
-- Data for Name: _parked_5; Type: TABLE DATA; Schema: rowpost; Owner: -
--

INSERT INTO rowpost._parked_5 VALUES (44, 2123368843398131763, 767, '2027-01-02 15:13:52.001471+00', 6, 37, 1, 'c', '"id"=>"9"', '"id"=>"9", "name"=>"orphan"', NULL, NULL, 1, 'no parent', 'retrying', '2027-01-02 16:13:52.079215+00', NULL, 'missing_row', false, NULL, 'an error that may quote the row', 'Read last_error in rowpost.events', NULL);


--
-- Data for Name: _parked_6; Type: TABLE DATA; Schema: rowpost; Owner: -
--

INSERT INTO rowpost._parked_6 VALUES (49, 2164311663635207341, 776, '2027-01-02 15:13:52.19447+00', 7, 62, 1, 'u', '"id"=>"1"', '"id"=>"1", "name"=>"third"', '"name"=>"second"', NULL, 0, NULL, 'pending', '2027-01-02 15:13:52.253844+00', NULL, 'released', true, NULL, NULL, NULL, NULL);


--
-- Data for Name: _pending; Type: TABLE DATA; Schema: rowpost; Owner: -
--



--
-- Data for Name: _pending_1; Type: TABLE DATA; Schema: rowpost; Owner: -
--



--
-- Data for Name: _pending_1_1; Type: TABLE DATA; Schema: rowpost; Owner: -
--

INSERT INTO rowpost._pending_1_1 VALUES (19, -4228864427823923077, 754, '2027-01-02 15:13:51.477055+00', 1, 98, 1, 'u', '"id"=>"5"', '"id"=>"5", "name"=>"価格 5", "tags"=>"{a,NULL}", "price"=>"3"', '"price"=>"1.50"', NULL, NULL, NULL);
INSERT INTO rowpost._pending_1_1 VALUES (20, -4228864427823923077, 754, '2027-01-02 15:13:51.479439+00', 1, 74, 1, 'd', '"id"=>"5"', '"id"=>"5", "tags"=>"{a,NULL}", "price"=>"3", "title"=>"価格 5"', NULL, NULL, NULL, NULL);
INSERT INTO rowpost._pending_1_1 VALUES (21, -7730117496915505144, 754, '2027-01-02 15:13:51.480004+00', 2, 19, 0, 'c', '"id"=>"1"', '"id"=>"1"', NULL, NULL, NULL, NULL);
INSERT INTO rowpost._pending_1_1 VALUES (22, 3449563369152288809, 754, '2027-01-02 15:13:51.486218+00', NULL, 68, 1, 'm', '"key"=>"hello"', '"type"=>"greeting", "payload"=>"{\"big\": 9007199254740993}"', NULL, NULL, NULL, NULL);


--
-- Data for Name: _pending_1_2; Type: TABLE DATA; Schema: rowpost; Owner: -
--



--
-- Data for Name: _pending_1_3; Type: TABLE DATA; Schema: rowpost; Owner: -
--



--
-- Data for Name: _pending_2; Type: TABLE DATA; Schema: rowpost; Owner: -
--



--
-- Data for Name: _pending_2_1; Type: TABLE DATA; Schema: rowpost; Owner: -
--

INSERT INTO rowpost._pending_2_1 VALUES (23, 8949992125257550499, 754, '2027-01-02 15:13:51.486712+00', 3, 72, 1, 'c', '"sku"=>"3d33f573-8e34-4a76-bfcf-c31d9eb41314", "shop"=>"south"', '"sku"=>"3d33f573-8e34-4a76-bfcf-c31d9eb41314", "shop"=>"south"', NULL, NULL, NULL, NULL);


--
-- Data for Name: _pending_2_2; Type: TABLE DATA; Schema: rowpost; Owner: -
--



--
-- Data for Name: _pending_2_3; Type: TABLE DATA; Schema: rowpost; Owner: -
--



--
-- Data for Name: _pending_3; Type: TABLE DATA; Schema: rowpost; Owner: -
--



--
-- Data for Name: _pending_3_1; Type: TABLE DATA; Schema: rowpost; Owner: -
--

INSERT INTO rowpost._pending_3_1 VALUES (30, -8115116434335699397, 756, '2027-01-02 15:13:51.628762+00', 4, 77, 1, 'u', '"id"=>"3"', '"id"=>"3", "name"=>"Ann", "note"=>NULL, "rate"=>"6", "title"=>"built"', NULL, NULL, NULL, NULL);
INSERT INTO rowpost._pending_3_1 VALUES (32, 132024801243355533, 756, '2027-01-02 15:13:51.632613+00', 4, 77, 1, 'r', '"id"=>"2"', '"id"=>"2", "name"=>"Ann", "note"=>NULL, "rate"=>"6", "title"=>"first"', NULL, 4, NULL, NULL);


--
-- Data for Name: _pending_3_2; Type: TABLE DATA; Schema: rowpost; Owner: -
--



--
-- Data for Name: _pending_3_3; Type: TABLE DATA; Schema: rowpost; Owner: -
--



--
-- Data for Name: _pending_4; Type: TABLE DATA; Schema: rowpost; Owner: -
--



--
-- Data for Name: _pending_4_1; Type: TABLE DATA; Schema: rowpost; Owner: -
--

INSERT INTO rowpost._pending_4_1 VALUES (43, -5974808321655261486, 766, '2027-01-02 15:13:51.920454+00', 5, 69, 0, 'u', '"id"=>"1"', '"id"=>"1", "name"=>"sent"', '"name"=>"paid"', NULL, 'plain text', NULL);


--
-- Data for Name: _pending_4_2; Type: TABLE DATA; Schema: rowpost; Owner: -
--



--
-- Data for Name: _pending_4_3; Type: TABLE DATA; Schema: rowpost; Owner: -
--



--
-- Data for Name: _pending_5; Type: TABLE DATA; Schema: rowpost; Owner: -
--



--
-- Data for Name: _pending_5_1; Type: TABLE DATA; Schema: rowpost; Owner: -
--

INSERT INTO rowpost._pending_5_1 VALUES (45, 5419390210966016463, 773, '2027-01-02 15:13:52.109965+00', 6, 34, 1, 'r', '"id"=>"2"', '"id"=>"2", "name"=>"old"', NULL, 5, NULL, NULL);
INSERT INTO rowpost._pending_5_1 VALUES (46, 166065602683413570, 773, '2027-01-02 15:13:52.109983+00', 6, 34, 0, 'r', '"id"=>"4"', '"id"=>"4", "name"=>"old"', NULL, 5, NULL, NULL);


--
-- Data for Name: _pending_5_2; Type: TABLE DATA; Schema: rowpost; Owner: -
--



--
-- Data for Name: _pending_5_3; Type: TABLE DATA; Schema: rowpost; Owner: -
--



--
-- Data for Name: _pending_6; Type: TABLE DATA; Schema: rowpost; Owner: -
--



--
-- Data for Name: _pending_6_1; Type: TABLE DATA; Schema: rowpost; Owner: -
--



--
-- Data for Name: _pending_6_2; Type: TABLE DATA; Schema: rowpost; Owner: -
--



--
-- Data for Name: _pending_6_3; Type: TABLE DATA; Schema: rowpost; Owner: -
--



--
-- Data for Name: _producer; Type: TABLE DATA; Schema: rowpost; Owner: -
--

INSERT INTO rowpost._producer VALUES ('00000000-0000-0000-0000-000000000001', 6);


--
-- Data for Name: _queue; Type: TABLE DATA; Schema: rowpost; Owner: -
--

INSERT INTO rowpost._queue OVERRIDING SYSTEM VALUE VALUES (2, 'paused', 'c7f288ff-58b7-4ba7-b116-4a6d157d9fb0', 2, '00:00:00', true, 1, NULL, NULL, NULL, NULL);
INSERT INTO rowpost._queue OVERRIDING SYSTEM VALUE VALUES (1, 'main', '0cf8b102-bbac-4c56-880c-bdb47005e184', 4, '100 years', false, 1, NULL, NULL, true, NULL);
INSERT INTO rowpost._queue OVERRIDING SYSTEM VALUE VALUES (3, 'views', 'e922e7de-565a-4287-ba99-ddd8e17f48fe', 2, '100 years', false, 1, NULL, NULL, NULL, NULL);
INSERT INTO rowpost._queue OVERRIDING SYSTEM VALUE VALUES (4, 'replay', '5e4964f1-1679-4385-9f82-fef42daf5ef0', 2, '100 years', false, 1, NULL, NULL, false, NULL);
INSERT INTO rowpost._queue OVERRIDING SYSTEM VALUE VALUES (5, 'schema', '30d016d0-7088-414d-a5f8-259685cee818', 2, '100 years', false, 1, NULL, NULL, true, NULL);
INSERT INTO rowpost._queue OVERRIDING SYSTEM VALUE VALUES (6, 'defaults', 'f9e2a407-ef5c-490d-85a8-1b6ee4d4644a', 2, '100 years', false, 1, NULL, NULL, false, NULL);


--
-- Data for Name: _replay; Type: TABLE DATA; Schema: rowpost; Owner: -
--

INSERT INTO rowpost._replay OVERRIDING SYSTEM VALUE VALUES (1, 4, '2027-01-02 15:13:51.917708+00', false);
INSERT INTO rowpost._replay OVERRIDING SYSTEM VALUE VALUES (2, 6, '2027-01-02 15:13:52.252184+00', true);


--
-- Data for Name: _seal; Type: TABLE DATA; Schema: rowpost; Owner: -
--

INSERT INTO rowpost._seal VALUES (1, '{3}', '{}', NULL, NULL);


--
-- Data for Name: _segment; Type: TABLE DATA; Schema: rowpost; Owner: -
--

INSERT INTO rowpost._segment VALUES (1, 'pending', 1, '2027-01-02 15:13:50.590573+00');
INSERT INTO rowpost._segment VALUES (1, 'pending', 2, '2027-01-02 15:13:50.592979+00');
INSERT INTO rowpost._segment VALUES (1, 'pending', 3, '2027-01-02 15:13:50.595131+00');
INSERT INTO rowpost._segment VALUES (1, 'history', 1, '2027-01-02 15:13:50.596456+00');
INSERT INTO rowpost._segment VALUES (1, 'history', 2, '2027-01-02 15:13:50.597786+00');
INSERT INTO rowpost._segment VALUES (1, 'history', 3, '2027-01-02 15:13:50.599044+00');
INSERT INTO rowpost._segment VALUES (1, 'history', 4, '2027-01-02 15:13:50.600298+00');
INSERT INTO rowpost._segment VALUES (1, 'history', 5, '2027-01-02 15:13:50.601561+00');
INSERT INTO rowpost._segment VALUES (1, 'history', 6, '2027-01-02 15:13:50.602803+00');
INSERT INTO rowpost._segment VALUES (2, 'pending', 1, '2027-01-02 15:13:50.638037+00');
INSERT INTO rowpost._segment VALUES (2, 'pending', 2, '2027-01-02 15:13:50.640082+00');
INSERT INTO rowpost._segment VALUES (2, 'pending', 3, '2027-01-02 15:13:50.642143+00');
INSERT INTO rowpost._segment VALUES (2, 'history', 1, '2027-01-02 15:13:50.6434+00');
INSERT INTO rowpost._segment VALUES (2, 'history', 2, '2027-01-02 15:13:50.644678+00');
INSERT INTO rowpost._segment VALUES (2, 'history', 3, '2027-01-02 15:13:50.645969+00');
INSERT INTO rowpost._segment VALUES (2, 'history', 4, '2027-01-02 15:13:50.647208+00');
INSERT INTO rowpost._segment VALUES (2, 'history', 5, '2027-01-02 15:13:50.648477+00');
INSERT INTO rowpost._segment VALUES (2, 'history', 6, '2027-01-02 15:13:50.649751+00');
INSERT INTO rowpost._segment VALUES (3, 'pending', 1, '2027-01-02 15:13:51.530115+00');
INSERT INTO rowpost._segment VALUES (3, 'pending', 2, '2027-01-02 15:13:51.532332+00');
INSERT INTO rowpost._segment VALUES (3, 'pending', 3, '2027-01-02 15:13:51.53468+00');
INSERT INTO rowpost._segment VALUES (3, 'history', 1, '2027-01-02 15:13:51.536063+00');
INSERT INTO rowpost._segment VALUES (3, 'history', 2, '2027-01-02 15:13:51.537424+00');
INSERT INTO rowpost._segment VALUES (3, 'history', 3, '2027-01-02 15:13:51.538748+00');
INSERT INTO rowpost._segment VALUES (3, 'history', 4, '2027-01-02 15:13:51.54003+00');
INSERT INTO rowpost._segment VALUES (3, 'history', 5, '2027-01-02 15:13:51.541346+00');
INSERT INTO rowpost._segment VALUES (3, 'history', 6, '2027-01-02 15:13:51.542586+00');
INSERT INTO rowpost._segment VALUES (4, 'pending', 1, '2027-01-02 15:13:51.659111+00');
INSERT INTO rowpost._segment VALUES (4, 'pending', 2, '2027-01-02 15:13:51.661286+00');
INSERT INTO rowpost._segment VALUES (4, 'pending', 3, '2027-01-02 15:13:51.663404+00');
INSERT INTO rowpost._segment VALUES (4, 'history', 1, '2027-01-02 15:13:51.664774+00');
INSERT INTO rowpost._segment VALUES (4, 'history', 2, '2027-01-02 15:13:51.666051+00');
INSERT INTO rowpost._segment VALUES (4, 'history', 3, '2027-01-02 15:13:51.667351+00');
INSERT INTO rowpost._segment VALUES (4, 'history', 4, '2027-01-02 15:13:51.668639+00');
INSERT INTO rowpost._segment VALUES (4, 'history', 5, '2027-01-02 15:13:51.669903+00');
INSERT INTO rowpost._segment VALUES (4, 'history', 6, '2027-01-02 15:13:51.671172+00');
INSERT INTO rowpost._segment VALUES (5, 'pending', 1, '2027-01-02 15:13:51.943821+00');
INSERT INTO rowpost._segment VALUES (5, 'pending', 2, '2027-01-02 15:13:51.94603+00');
INSERT INTO rowpost._segment VALUES (5, 'pending', 3, '2027-01-02 15:13:51.948175+00');
INSERT INTO rowpost._segment VALUES (5, 'history', 1, '2027-01-02 15:13:51.949536+00');
INSERT INTO rowpost._segment VALUES (5, 'history', 2, '2027-01-02 15:13:51.950791+00');
INSERT INTO rowpost._segment VALUES (5, 'history', 3, '2027-01-02 15:13:51.952118+00');
INSERT INTO rowpost._segment VALUES (5, 'history', 4, '2027-01-02 15:13:51.953586+00');
INSERT INTO rowpost._segment VALUES (5, 'history', 5, '2027-01-02 15:13:51.954806+00');
INSERT INTO rowpost._segment VALUES (5, 'history', 6, '2027-01-02 15:13:51.956033+00');
INSERT INTO rowpost._segment VALUES (6, 'pending', 1, '2027-01-02 15:13:52.137018+00');
INSERT INTO rowpost._segment VALUES (6, 'pending', 2, '2027-01-02 15:13:52.139271+00');
INSERT INTO rowpost._segment VALUES (6, 'pending', 3, '2027-01-02 15:13:52.141394+00');
INSERT INTO rowpost._segment VALUES (6, 'history', 1, '2027-01-02 15:13:52.142743+00');
INSERT INTO rowpost._segment VALUES (6, 'history', 2, '2027-01-02 15:13:52.144126+00');
INSERT INTO rowpost._segment VALUES (6, 'history', 3, '2027-01-02 15:13:52.145459+00');
INSERT INTO rowpost._segment VALUES (6, 'history', 4, '2027-01-02 15:13:52.14674+00');
INSERT INTO rowpost._segment VALUES (6, 'history', 5, '2027-01-02 15:13:52.148037+00');
INSERT INTO rowpost._segment VALUES (6, 'history', 6, '2027-01-02 15:13:52.149271+00');


--
-- Data for Name: _shape; Type: TABLE DATA; Schema: rowpost; Owner: -
--

INSERT INTO rowpost._shape OVERRIDING SYSTEM VALUE VALUES (1, 1, 0, '{"key": [1], "oid": "17360", "table": "products", "schema": "public", "columns": [{"id": 1, "sql": "integer", "name": "id", "type": {"name": "int4"}, "attnum": 1, "virtual": false, "base_sql": "integer", "captured": true}, {"id": 2, "sql": "text", "name": "name", "type": {"name": "text"}, "attnum": 2, "virtual": false, "base_sql": "text", "captured": true}, {"id": 3, "sql": "numeric", "name": "price", "type": {"name": "numeric"}, "attnum": 3, "virtual": false, "base_sql": "numeric", "captured": true}, {"id": 4, "sql": "numeric", "name": "cost", "type": {"name": "numeric"}, "attnum": 4, "virtual": false, "base_sql": "numeric", "captured": false}, {"id": 5, "sql": "text[]", "name": "tags", "type": {"array": {"name": "text"}, "delimiter": ","}, "attnum": 5, "virtual": false, "base_sql": "text[]", "captured": true}]}');
INSERT INTO rowpost._shape OVERRIDING SYSTEM VALUE VALUES (2, 2, 0, '{"key": [1], "oid": "17379", "table": "retired", "schema": "public", "columns": [{"id": 1, "sql": "integer", "name": "id", "type": {"name": "int4"}, "attnum": 1, "virtual": false, "base_sql": "integer", "captured": true}]}');
INSERT INTO rowpost._shape OVERRIDING SYSTEM VALUE VALUES (3, 3, 0, '{"key": [1, 2], "oid": "17367", "table": "Stock", "schema": "public", "columns": [{"id": 1, "sql": "text", "name": "shop", "type": {"name": "text"}, "attnum": 1, "virtual": false, "base_sql": "text", "captured": true}, {"id": 2, "sql": "uuid", "name": "sku", "type": {"name": "uuid"}, "attnum": 2, "virtual": false, "base_sql": "uuid", "captured": true}]}');
INSERT INTO rowpost._shape OVERRIDING SYSTEM VALUE VALUES (4, 4, 0, '{"key": [1], "oid": "17653", "view": true, "table": "book_doc", "schema": "public", "columns": [{"id": 1, "sql": "integer", "name": "id", "type": {"name": "int4"}, "attnum": 1, "virtual": false, "base_sql": "integer", "captured": true}, {"id": 2, "sql": "text", "name": "title", "type": {"name": "text"}, "attnum": 2, "virtual": false, "base_sql": "text", "captured": true}, {"id": 3, "sql": "text", "name": "name", "type": {"name": "text"}, "attnum": 3, "virtual": false, "base_sql": "text", "captured": true}, {"id": 4, "sql": "integer", "name": "rate", "type": {"name": "int4"}, "attnum": 4, "virtual": false, "base_sql": "integer", "captured": true}, {"id": 5, "sql": "text", "name": "note", "type": {"name": "text"}, "attnum": 5, "virtual": false, "base_sql": "text", "captured": true}]}');
INSERT INTO rowpost._shape OVERRIDING SYSTEM VALUE VALUES (5, 5, 0, '{"key": [1], "oid": "17767", "table": "orders", "schema": "public", "columns": [{"id": 1, "sql": "integer", "name": "id", "type": {"name": "int4"}, "attnum": 1, "virtual": false, "base_sql": "integer", "captured": true}, {"id": 2, "sql": "text", "name": "name", "type": {"name": "text"}, "attnum": 2, "virtual": false, "base_sql": "text", "captured": true}]}');
INSERT INTO rowpost._shape OVERRIDING SYSTEM VALUE VALUES (6, 6, 0, '{"key": [1], "oid": "17883", "table": "item", "schema": "shop", "columns": [{"id": 1, "sql": "integer", "name": "id", "type": {"name": "int4"}, "attnum": 1, "virtual": false, "base_sql": "integer", "captured": true}, {"id": 2, "sql": "text", "name": "name", "type": {"name": "text"}, "attnum": 2, "virtual": false, "base_sql": "text", "captured": true}]}');
INSERT INTO rowpost._shape OVERRIDING SYSTEM VALUE VALUES (7, 7, 0, '{"key": [1], "oid": "18031", "table": "guest", "schema": "public", "columns": [{"id": 1, "sql": "integer", "name": "id", "type": {"name": "int4"}, "attnum": 1, "virtual": false, "base_sql": "integer", "captured": true}, {"id": 2, "sql": "text", "name": "name", "type": {"name": "text"}, "attnum": 2, "virtual": false, "base_sql": "text", "captured": true}, {"id": 3, "sql": "text", "name": "passport", "type": {"name": "text"}, "attnum": 3, "virtual": false, "base_sql": "text", "captured": false}]}');
INSERT INTO rowpost._shape OVERRIDING SYSTEM VALUE VALUES (8, 8, 0, '{"key": [1], "oid": "18023", "table": "visit", "schema": "public", "columns": [{"id": 1, "sql": "integer", "name": "id", "type": {"name": "int4"}, "attnum": 1, "virtual": false, "base_sql": "integer", "captured": true}, {"id": 2, "sql": "text", "name": "name", "type": {"name": "text"}, "attnum": 2, "virtual": false, "base_sql": "text", "captured": true}, {"id": 3, "sql": "timestamp with time zone", "name": "at", "type": {"name": "timestamptz"}, "attnum": 3, "virtual": false, "base_sql": "timestamp with time zone", "captured": true}, {"id": 4, "sql": "bytea", "name": "photo", "type": {"name": "bytea"}, "attnum": 4, "virtual": false, "base_sql": "bytea", "captured": false}]}');
INSERT INTO rowpost._shape OVERRIDING SYSTEM VALUE VALUES (9, 9, 0, '{"key": [1], "oid": "18039", "view": true, "table": "visit_day", "schema": "public", "columns": [{"id": 1, "sql": "integer", "name": "id", "type": {"name": "int4"}, "attnum": 1, "virtual": false, "base_sql": "integer", "captured": true}, {"id": 2, "sql": "text", "name": "name", "type": {"name": "text"}, "attnum": 2, "virtual": false, "base_sql": "text", "captured": true}, {"id": 3, "sql": "date", "name": "day", "type": {"name": "date"}, "attnum": 3, "virtual": false, "base_sql": "date", "captured": true}]}');


--
-- Data for Name: _since_crash; Type: TABLE DATA; Schema: rowpost; Owner: -
--

INSERT INTO rowpost._since_crash VALUES (true, '010b6ddd-02b4-4921-8f2e-c237431af1e0');


--
-- Data for Name: _stale; Type: TABLE DATA; Schema: rowpost; Owner: -
--

INSERT INTO rowpost._stale VALUES (33, '2027-01-02 15:13:51.634416+00', 4, 4, 1, 12, 'r', true, '{4}', 1, 756);
INSERT INTO rowpost._stale VALUES (34, '2027-01-02 15:13:51.634416+00', 4, 4, 1, 8, 'r', true, '{3}', 1, 756);
INSERT INTO rowpost._stale VALUES (36, '2027-01-02 15:13:51.634714+00', NULL, 4, 1, 12, 'u', false, '{4}', 1, 756);


--
-- Data for Name: _suspicion; Type: TABLE DATA; Schema: rowpost; Owner: -
--

INSERT INTO rowpost._suspicion VALUES (7, 3, 'the queue was purged', '2027-01-02 15:13:50.72987+00');


--
-- Data for Name: _view; Type: TABLE DATA; Schema: rowpost; Owner: -
--

INSERT INTO rowpost._view VALUES (4, ' SELECT b.id,
    b.title,
    a.name,
    (600 / b.pages) AS rate,
    ( SELECT max(note.body) AS max
           FROM public.note
          WHERE (note.about = (b.id)::text)) AS note
   FROM (public.book b
     JOIN public.author a ON ((a.id = b.author_id)));', 'pg_catalog, public, pg_temp', NULL, 'Etc/UTC', '{"lc_time": "C", "DateStyle": "ISO, MDY", "xmlbinary": "base64", "lc_numeric": "C", "lc_monetary": "C", "bytea_output": "hex", "IntervalStyle": "postgres", "extra_float_digits": "1", "timezone_abbreviations": "Default", "default_text_search_config": "pg_catalog.english"}');
INSERT INTO rowpost._view VALUES (9, ' SELECT visit.id,
    visit.name,
    (visit.at)::date AS day
   FROM public.visit;', 'pg_catalog, public, pg_temp', NULL, 'America/New_York', '{"lc_time": "C", "DateStyle": "ISO, MDY", "xmlbinary": "base64", "lc_numeric": "C", "lc_monetary": "C", "bytea_output": "hex", "IntervalStyle": "postgres", "extra_float_digits": "1", "timezone_abbreviations": "Default", "default_text_search_config": "pg_catalog.english"}');


--
-- Data for Name: _view_failure; Type: TABLE DATA; Schema: rowpost; Owner: -
--

INSERT INTO rowpost._view_failure VALUES (29, 4, 3, NULL, NULL, '"about"=>"no number"', 756, '2027-01-02 15:13:51.625392+00', 'the link for public.note failed: invalid input syntax for type integer: ...');
INSERT INTO rowpost._view_failure VALUES (31, 4, NULL, '1', 4, '"id"=>"1"', 756, '2027-01-02 15:13:51.631772+00', 'the view failed: division by zero');


--
-- Data for Name: flyway_schema_history; Type: TABLE DATA; Schema: rowpost; Owner: -
--

INSERT INTO rowpost.flyway_schema_history VALUES (1, '1', 'tables', 'SQL', 'tables/V1__tables.sql', 853173149, 'postgres', '2027-01-02 15:13:49.817608', 43, true);
INSERT INTO rowpost.flyway_schema_history VALUES (2, '2', 'version', 'SQL', 'tables/V2__version.sql', -1132501687, 'postgres', '2027-01-02 15:13:49.817608', 31, true);
INSERT INTO rowpost.flyway_schema_history VALUES (3, '2.1', 'upgrade steps', 'SQL', 'tables/V2_1__upgrade_steps.sql', -465059689, 'postgres', '2027-01-02 15:13:49.817608', 19, true);
INSERT INTO rowpost.flyway_schema_history VALUES (4, '3', 'version', 'SQL', 'tables/V3__version.sql', -483007577, 'postgres', '2027-01-02 15:13:49.817608', 27, true);
INSERT INTO rowpost.flyway_schema_history VALUES (5, NULL, 'fn alter queue', 'SQL', 'functions/api/R__fn_alter_queue.sql', 766763431, 'postgres', '2027-01-02 15:13:49.817608', 1, true);
INSERT INTO rowpost.flyway_schema_history VALUES (6, NULL, 'fn apply grants', 'SQL', 'functions/access/R__fn_apply_grants.sql', -895519002, 'postgres', '2027-01-02 15:13:49.817608', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (7, NULL, 'fn backfill', 'SQL', 'functions/api/R__fn_backfill.sql', 179221809, 'postgres', '2027-01-02 15:13:49.817608', 1, true);
INSERT INTO rowpost.flyway_schema_history VALUES (8, NULL, 'fn backfill chunk', 'SQL', 'functions/backfill/R__fn_backfill_chunk.sql', -63552564, 'postgres', '2027-01-02 15:13:49.817608', 1, true);
INSERT INTO rowpost.flyway_schema_history VALUES (9, NULL, 'fn backfill filter', 'SQL', 'functions/backfill/R__fn_backfill_filter.sql', 2108205625, 'postgres', '2027-01-02 15:13:49.817608', 1, true);
INSERT INTO rowpost.flyway_schema_history VALUES (10, NULL, 'fn backfill range', 'SQL', 'functions/backfill/R__fn_backfill_range.sql', -2017697022, 'postgres', '2027-01-02 15:13:49.817608', 3, true);
INSERT INTO rowpost.flyway_schema_history VALUES (11, NULL, 'fn backfill step', 'SQL', 'functions/backfill/R__fn_backfill_step.sql', -1767730593, 'postgres', '2027-01-02 15:13:49.817608', 1, true);
INSERT INTO rowpost.flyway_schema_history VALUES (12, NULL, 'fn begin joint claim', 'SQL', 'functions/delivery/R__fn_begin_joint_claim.sql', -980976750, 'postgres', '2027-01-02 15:13:49.817608', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (13, NULL, 'fn blockers', 'SQL', 'functions/storage/R__fn_blockers.sql', -460319919, 'postgres', '2027-01-02 15:13:49.817608', 1, true);
INSERT INTO rowpost.flyway_schema_history VALUES (14, NULL, 'fn build step', 'SQL', 'functions/view/R__fn_build_step.sql', 697210947, 'postgres', '2027-01-02 15:13:49.817608', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (15, NULL, 'fn caller', 'SQL', 'functions/access/R__fn_caller.sql', -678784006, 'postgres', '2027-01-02 15:13:49.817608', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (16, NULL, 'fn cancel backfill', 'SQL', 'functions/api/R__fn_cancel_backfill.sql', -1841317708, 'postgres', '2027-01-02 15:13:49.817608', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (17, NULL, 'fn cancel replay', 'SQL', 'functions/api/R__fn_cancel_replay.sql', 1545625345, 'postgres', '2027-01-02 15:13:49.817608', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (18, NULL, 'fn canonical', 'SQL', 'functions/capture/R__fn_canonical.sql', -513652794, 'postgres', '2027-01-02 15:13:49.817608', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (19, NULL, 'fn capture', 'SQL', 'functions/api/R__fn_capture.sql', -361635031, 'postgres', '2027-01-02 15:13:49.817608', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (20, NULL, 'fn capture fixes', 'SQL', 'functions/monitor/R__fn_capture_fixes.sql', -273965085, 'postgres', '2027-01-02 15:13:49.817608', 1, true);
INSERT INTO rowpost.flyway_schema_history VALUES (21, NULL, 'fn capture schema', 'SQL', 'functions/api/R__fn_capture_schema.sql', 1776795061, 'postgres', '2027-01-02 15:13:49.817608', 1, true);
INSERT INTO rowpost.flyway_schema_history VALUES (22, NULL, 'fn capture truncate', 'SQL', 'functions/capture/R__fn_capture_truncate.sql', -2109733207, 'postgres', '2027-01-02 15:13:49.817608', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (23, NULL, 'fn capture view', 'SQL', 'functions/api/R__fn_capture_view.sql', -1638978103, 'postgres', '2027-01-02 15:13:49.817608', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (24, NULL, 'fn catalog hashes', 'SQL', 'functions/ddl/R__fn_catalog_hashes.sql', -646444257, 'postgres', '2027-01-02 15:13:49.817608', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (25, NULL, 'fn change event', 'SQL', 'functions/api/R__fn_change_event.sql', 1231674355, 'postgres', '2027-01-02 15:13:49.817608', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (26, NULL, 'fn check capture', 'SQL', 'functions/capture/R__fn_check_capture.sql', -1605676429, 'postgres', '2027-01-02 15:13:49.817608', 2, true);
INSERT INTO rowpost.flyway_schema_history VALUES (27, NULL, 'fn claim stale', 'SQL', 'functions/view/R__fn_claim_stale.sql', -1528308424, 'postgres', '2027-01-02 15:13:49.817608', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (28, NULL, 'fn context', 'SQL', 'functions/capture/R__fn_context.sql', 664728207, 'postgres', '2027-01-02 15:13:49.817608', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (29, NULL, 'fn counts', 'SQL', 'functions/monitor/R__fn_counts.sql', 197585300, 'postgres', '2027-01-02 15:13:49.817608', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (30, NULL, 'fn create queue', 'SQL', 'functions/api/R__fn_create_queue.sql', -402353795, 'postgres', '2027-01-02 15:13:49.817608', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (31, NULL, 'fn create storage', 'SQL', 'functions/storage/R__fn_create_storage.sql', 928321214, 'postgres', '2027-01-02 15:13:49.817608', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (32, NULL, 'fn create triggers', 'SQL', 'functions/capture/R__fn_create_triggers.sql', -1636193797, 'postgres', '2027-01-02 15:13:49.817608', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (33, NULL, 'fn derive links', 'SQL', 'functions/view/R__fn_derive_links.sql', -255239851, 'postgres', '2027-01-02 15:13:49.817608', 1, true);
INSERT INTO rowpost.flyway_schema_history VALUES (34, NULL, 'fn discard', 'SQL', 'functions/api/R__fn_discard.sql', 445442936, 'postgres', '2027-01-02 15:13:49.817608', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (35, NULL, 'fn drift', 'SQL', 'functions/ddl/R__fn_drift.sql', -1873076739, 'postgres', '2027-01-02 15:13:49.817608', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (36, NULL, 'fn drop queue', 'SQL', 'functions/api/R__fn_drop_queue.sql', 1512172960, 'postgres', '2027-01-02 15:13:49.817608', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (37, NULL, 'fn emit', 'SQL', 'functions/api/R__fn_emit.sql', 2109917742, 'postgres', '2027-01-02 15:13:49.817608', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (38, NULL, 'fn encoding', 'SQL', 'functions/delivery/R__fn_encoding.sql', -1210170302, 'postgres', '2027-01-02 15:13:49.817608', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (39, NULL, 'fn expire history', 'SQL', 'functions/storage/R__fn_expire_history.sql', -763416698, 'postgres', '2027-01-02 15:13:49.817608', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (40, NULL, 'fn filter', 'SQL', 'functions/capture/R__fn_filter.sql', 2031326573, 'postgres', '2027-01-02 15:13:49.817608', 1, true);
INSERT INTO rowpost.flyway_schema_history VALUES (41, NULL, 'fn find documents', 'SQL', 'functions/view/R__fn_find_documents.sql', 1646833273, 'postgres', '2027-01-02 15:13:49.817608', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (42, NULL, 'fn fingerprints', 'SQL', 'functions/ddl/R__fn_fingerprints.sql', 1682924443, 'postgres', '2027-01-02 15:13:49.817608', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (43, NULL, 'fn follow names', 'SQL', 'functions/ddl/R__fn_follow_names.sql', -867314669, 'postgres', '2027-01-02 15:13:49.817608', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (44, NULL, 'fn free segment', 'SQL', 'functions/storage/R__fn_free_segment.sql', -629094221, 'postgres', '2027-01-02 15:13:49.817608', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (45, NULL, 'fn full xid', 'SQL', 'functions/delivery/R__fn_full_xid.sql', 456894373, 'postgres', '2027-01-02 15:13:49.817608', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (46, NULL, 'fn generate all events', 'SQL', 'functions/storage/R__fn_generate_all_events.sql', 839323158, 'postgres', '2027-01-02 15:13:49.817608', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (47, NULL, 'fn generate capture', 'SQL', 'functions/capture/R__fn_generate_capture.sql', -377794349, 'postgres', '2027-01-02 15:13:49.817608', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (48, NULL, 'fn generate view capture', 'SQL', 'functions/view/R__fn_generate_view_capture.sql', 1707086825, 'postgres', '2027-01-02 15:13:49.817608', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (49, NULL, 'fn grant access', 'SQL', 'functions/api/R__fn_grant_access.sql', -1981225295, 'postgres', '2027-01-02 15:13:49.817608', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (50, NULL, 'fn hold and release', 'SQL', 'functions/delivery/R__fn_hold_and_release.sql', -1966979224, 'postgres', '2027-01-02 15:13:49.817608', 1, true);
INSERT INTO rowpost.flyway_schema_history VALUES (51, NULL, 'fn insert sql', 'SQL', 'functions/capture/R__fn_insert_sql.sql', 428196160, 'postgres', '2027-01-02 15:13:49.817608', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (52, NULL, 'fn install view', 'SQL', 'functions/view/R__fn_install_view.sql', 1228577280, 'postgres', '2027-01-02 15:13:49.817608', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (53, NULL, 'fn keys', 'SQL', 'functions/capture/R__fn_keys.sql', -1449473633, 'postgres', '2027-01-02 15:13:49.817608', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (54, NULL, 'fn lanes', 'SQL', 'functions/delivery/R__fn_lanes.sql', -1068254469, 'postgres', '2027-01-02 15:13:49.817608', 2, true);
INSERT INTO rowpost.flyway_schema_history VALUES (55, NULL, 'fn lastval', 'SQL', 'functions/capture/R__fn_lastval.sql', -1634962520, 'postgres', '2027-01-02 15:13:49.817608', 1, true);
INSERT INTO rowpost.flyway_schema_history VALUES (56, NULL, 'fn lend rights', 'SQL', 'functions/access/R__fn_lend_rights.sql', -1620678356, 'postgres', '2027-01-02 15:13:49.817608', 2, true);
INSERT INTO rowpost.flyway_schema_history VALUES (57, NULL, 'fn link sql', 'SQL', 'functions/view/R__fn_link_sql.sql', -659484076, 'postgres', '2027-01-02 15:13:49.817608', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (58, NULL, 'fn link step', 'SQL', 'functions/view/R__fn_link_step.sql', 503161149, 'postgres', '2027-01-02 15:13:49.817608', 1, true);
INSERT INTO rowpost.flyway_schema_history VALUES (59, NULL, 'fn load', 'SQL', 'functions/backfill/R__fn_load.sql', 1971486854, 'postgres', '2027-01-02 15:13:49.817608', 2, true);
INSERT INTO rowpost.flyway_schema_history VALUES (60, NULL, 'fn lock installation', 'SQL', 'functions/storage/R__fn_lock_installation.sql', -3888204, 'postgres', '2027-01-02 15:13:49.817608', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (61, NULL, 'fn may', 'SQL', 'functions/access/R__fn_may.sql', -81063666, 'postgres', '2027-01-02 15:13:49.817608', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (62, NULL, 'fn members', 'SQL', 'functions/capture/R__fn_members.sql', 292051526, 'postgres', '2027-01-02 15:13:49.817608', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (63, NULL, 'fn newest events', 'SQL', 'functions/delivery/R__fn_newest_events.sql', -304697777, 'postgres', '2027-01-02 15:13:49.817608', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (64, NULL, 'fn note outage', 'SQL', 'functions/delivery/R__fn_note_outage.sql', -1065223480, 'postgres', '2027-01-02 15:13:49.817608', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (65, NULL, 'fn note sink', 'SQL', 'functions/delivery/R__fn_note_sink.sql', -1992893825, 'postgres', '2027-01-02 15:13:49.817608', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (66, NULL, 'fn observe', 'SQL', 'functions/ddl/R__fn_observe.sql', 1551234827, 'postgres', '2027-01-02 15:13:49.817608', 1, true);
INSERT INTO rowpost.flyway_schema_history VALUES (67, NULL, 'fn open view parts', 'SQL', 'functions/view/R__fn_open_view_parts.sql', -369533838, 'postgres', '2027-01-02 15:13:49.817608', 2, true);
INSERT INTO rowpost.flyway_schema_history VALUES (68, NULL, 'fn own row', 'SQL', 'functions/capture/R__fn_own_row.sql', 1506817176, 'postgres', '2027-01-02 15:13:49.817608', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (69, NULL, 'fn park', 'SQL', 'functions/delivery/R__fn_park.sql', 1474933225, 'postgres', '2027-01-02 15:13:49.817608', 1, true);
INSERT INTO rowpost.flyway_schema_history VALUES (70, NULL, 'fn parts', 'SQL', 'functions/storage/R__fn_parts.sql', -1934566413, 'postgres', '2027-01-02 15:13:49.817608', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (71, NULL, 'fn pause', 'SQL', 'functions/api/R__fn_pause.sql', 1004425325, 'postgres', '2027-01-02 15:13:49.817608', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (72, NULL, 'fn pending keys', 'SQL', 'functions/view/R__fn_pending_keys.sql', -1577535590, 'postgres', '2027-01-02 15:13:49.817608', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (73, NULL, 'fn plan links', 'SQL', 'functions/view/R__fn_plan_links.sql', -1823822577, 'postgres', '2027-01-02 15:13:49.817608', 1, true);
INSERT INTO rowpost.flyway_schema_history VALUES (74, NULL, 'fn poll', 'SQL', 'functions/delivery/R__fn_poll.sql', 1592654938, 'postgres', '2027-01-02 15:13:49.817608', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (75, NULL, 'fn privileges', 'SQL', 'functions/access/R__fn_privileges.sql', -536939394, 'postgres', '2027-01-02 15:13:49.817608', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (76, NULL, 'fn problems', 'SQL', 'functions/monitor/R__fn_problems.sql', -70776658, 'postgres', '2027-01-02 15:13:49.817608', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (77, NULL, 'fn problems of capture', 'SQL', 'functions/monitor/R__fn_problems_of_capture.sql', 753981490, 'postgres', '2027-01-02 15:13:49.817608', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (78, NULL, 'fn problems of columns', 'SQL', 'functions/monitor/R__fn_problems_of_columns.sql', -361639228, 'postgres', '2027-01-02 15:13:49.817608', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (79, NULL, 'fn problems of events', 'SQL', 'functions/monitor/R__fn_problems_of_events.sql', -1561999433, 'postgres', '2027-01-02 15:13:49.817608', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (80, NULL, 'fn problems of publications', 'SQL', 'functions/monitor/R__fn_problems_of_publications.sql', 1094699693, 'postgres', '2027-01-02 15:13:49.817608', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (81, NULL, 'fn problems of queue', 'SQL', 'functions/monitor/R__fn_problems_of_queue.sql', -1631141504, 'postgres', '2027-01-02 15:13:49.817608', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (82, NULL, 'fn problems of schemas', 'SQL', 'functions/monitor/R__fn_problems_of_schemas.sql', -1998163290, 'postgres', '2027-01-02 15:13:49.817608', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (83, NULL, 'fn problems of sequences', 'SQL', 'functions/monitor/R__fn_problems_of_sequences.sql', -375401135, 'postgres', '2027-01-02 15:13:49.817608', 2, true);
INSERT INTO rowpost.flyway_schema_history VALUES (84, NULL, 'fn problems of view', 'SQL', 'functions/monitor/R__fn_problems_of_view.sql', -1567394820, 'postgres', '2027-01-02 15:13:49.817608', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (85, NULL, 'fn producers', 'SQL', 'functions/delivery/R__fn_producers.sql', 1449917589, 'postgres', '2027-01-02 15:13:49.817608', 1, true);
INSERT INTO rowpost.flyway_schema_history VALUES (86, NULL, 'fn purge', 'SQL', 'functions/api/R__fn_purge.sql', 1590652016, 'postgres', '2027-01-02 15:13:49.817608', 1, true);
INSERT INTO rowpost.flyway_schema_history VALUES (87, NULL, 'fn query tree', 'SQL', 'functions/view/R__fn_query_tree.sql', -1262190196, 'postgres', '2027-01-02 15:13:49.817608', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (88, NULL, 'fn query view', 'SQL', 'functions/view/R__fn_query_view.sql', -258650150, 'postgres', '2027-01-02 15:13:49.817608', 1, true);
INSERT INTO rowpost.flyway_schema_history VALUES (89, NULL, 'fn queue for', 'SQL', 'functions/access/R__fn_queue_for.sql', 1215937721, 'postgres', '2027-01-02 15:13:49.817608', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (90, NULL, 'fn record shape', 'SQL', 'functions/ddl/R__fn_record_shape.sql', -1603862320, 'postgres', '2027-01-02 15:13:49.817608', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (91, NULL, 'fn refresh', 'SQL', 'functions/ddl/R__fn_refresh.sql', 1119863561, 'postgres', '2027-01-02 15:13:49.817608', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (92, NULL, 'fn register capture', 'SQL', 'functions/capture/R__fn_register_capture.sql', 2056994263, 'postgres', '2027-01-02 15:13:49.817608', 1, true);
INSERT INTO rowpost.flyway_schema_history VALUES (93, NULL, 'fn register view', 'SQL', 'functions/view/R__fn_register_view.sql', 2015909708, 'postgres', '2027-01-02 15:13:49.817608', 1, true);
INSERT INTO rowpost.flyway_schema_history VALUES (94, NULL, 'fn repair', 'SQL', 'functions/verify/R__fn_repair.sql', 1217310040, 'postgres', '2027-01-02 15:13:49.817608', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (95, NULL, 'fn replay', 'SQL', 'functions/api/R__fn_replay.sql', -1494429892, 'postgres', '2027-01-02 15:13:49.817608', 1, true);
INSERT INTO rowpost.flyway_schema_history VALUES (96, NULL, 'fn replay step', 'SQL', 'functions/delivery/R__fn_replay_step.sql', -481579805, 'postgres', '2027-01-02 15:13:49.817608', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (97, NULL, 'fn requeue', 'SQL', 'functions/api/R__fn_requeue.sql', 1250130289, 'postgres', '2027-01-02 15:13:49.817608', 1, true);
INSERT INTO rowpost.flyway_schema_history VALUES (98, NULL, 'fn require read committed', 'SQL', 'functions/access/R__fn_require_read_committed.sql', 1153593416, 'postgres', '2027-01-02 15:13:49.817608', 1, true);
INSERT INTO rowpost.flyway_schema_history VALUES (99, NULL, 'fn resume', 'SQL', 'functions/api/R__fn_resume.sql', -111866602, 'postgres', '2027-01-02 15:13:49.817608', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (100, NULL, 'fn revoke access', 'SQL', 'functions/api/R__fn_revoke_access.sql', 143820642, 'postgres', '2027-01-02 15:13:49.817608', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (101, NULL, 'fn rotate segments', 'SQL', 'functions/storage/R__fn_rotate_segments.sql', 484537691, 'postgres', '2027-01-02 15:13:49.817608', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (102, NULL, 'fn routes', 'SQL', 'functions/delivery/R__fn_routes.sql', -580934709, 'postgres', '2027-01-02 15:13:49.817608', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (103, NULL, 'fn row sql', 'SQL', 'functions/capture/R__fn_row_sql.sql', -1454310047, 'postgres', '2027-01-02 15:13:49.817608', 1, true);
INSERT INTO rowpost.flyway_schema_history VALUES (104, NULL, 'fn seal segment', 'SQL', 'functions/storage/R__fn_seal_segment.sql', 1863977984, 'postgres', '2027-01-02 15:13:49.817608', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (105, NULL, 'fn segments', 'SQL', 'functions/storage/R__fn_segments.sql', -1335829726, 'postgres', '2027-01-02 15:13:49.817608', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (106, NULL, 'fn sent columns', 'SQL', 'functions/capture/R__fn_sent_columns.sql', 2105651692, 'postgres', '2027-01-02 15:13:49.817608', 1, true);
INSERT INTO rowpost.flyway_schema_history VALUES (107, NULL, 'fn stale keys', 'SQL', 'functions/view/R__fn_stale_keys.sql', 169955097, 'postgres', '2027-01-02 15:13:49.817608', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (108, NULL, 'fn tables', 'SQL', 'functions/ddl/R__fn_tables.sql', 2130892165, 'postgres', '2027-01-02 15:13:49.817608', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (109, NULL, 'fn tidy', 'SQL', 'functions/storage/R__fn_tidy.sql', 1287307522, 'postgres', '2027-01-02 15:13:49.817608', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (110, NULL, 'fn trace query', 'SQL', 'functions/view/R__fn_trace_query.sql', 900169722, 'postgres', '2027-01-02 15:13:49.817608', 1, true);
INSERT INTO rowpost.flyway_schema_history VALUES (111, NULL, 'fn types', 'SQL', 'functions/ddl/R__fn_types.sql', -1213254588, 'postgres', '2027-01-02 15:13:49.817608', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (112, NULL, 'fn unbuilt queues', 'SQL', 'functions/view/R__fn_unbuilt_queues.sql', 881521334, 'postgres', '2027-01-02 15:13:49.817608', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (113, NULL, 'fn uncapture', 'SQL', 'functions/api/R__fn_uncapture.sql', 1171076185, 'postgres', '2027-01-02 15:13:49.817608', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (114, NULL, 'fn unusual events', 'SQL', 'functions/capture/R__fn_unusual_events.sql', -469430265, 'postgres', '2027-01-02 15:13:49.817608', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (115, NULL, 'fn verify', 'SQL', 'functions/verify/R__fn_verify.sql', -946425531, 'postgres', '2027-01-02 15:13:49.817608', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (116, NULL, 'fn verify digest sql', 'SQL', 'functions/verify/R__fn_verify_digest_sql.sql', 1281103681, 'postgres', '2027-01-02 15:13:49.817608', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (117, NULL, 'fn verify keys', 'SQL', 'functions/verify/R__fn_verify_keys.sql', -1163192489, 'postgres', '2027-01-02 15:13:49.817608', 1, true);
INSERT INTO rowpost.flyway_schema_history VALUES (118, NULL, 'fn verify ranges', 'SQL', 'functions/verify/R__fn_verify_ranges.sql', -207228632, 'postgres', '2027-01-02 15:13:49.817608', 1, true);
INSERT INTO rowpost.flyway_schema_history VALUES (119, NULL, 'fn verify view', 'SQL', 'functions/verify/R__fn_verify_view.sql', -2090534354, 'postgres', '2027-01-02 15:13:49.817608', 1, true);
INSERT INTO rowpost.flyway_schema_history VALUES (120, NULL, 'fn view backlog', 'SQL', 'functions/view/R__fn_view_backlog.sql', 1266962134, 'postgres', '2027-01-02 15:13:49.817608', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (121, NULL, 'fn view catalog', 'SQL', 'functions/view/R__fn_view_catalog.sql', 2107202001, 'postgres', '2027-01-02 15:13:49.817608', 2, true);
INSERT INTO rowpost.flyway_schema_history VALUES (122, NULL, 'fn view keys', 'SQL', 'functions/view/R__fn_view_keys.sql', -269214499, 'postgres', '2027-01-02 15:13:49.817608', 1, true);
INSERT INTO rowpost.flyway_schema_history VALUES (123, NULL, 'fn view settings', 'SQL', 'functions/view/R__fn_view_settings.sql', -540507605, 'postgres', '2027-01-02 15:13:49.817608', 1, true);
INSERT INTO rowpost.flyway_schema_history VALUES (124, NULL, 'fn view steps', 'SQL', 'functions/view/R__fn_view_steps.sql', 2132806594, 'postgres', '2027-01-02 15:13:49.817608', 2, true);
INSERT INTO rowpost.flyway_schema_history VALUES (125, NULL, 'fn walk step', 'SQL', 'functions/view/R__fn_walk_step.sql', -877271863, 'postgres', '2027-01-02 15:13:49.817608', 1, true);
INSERT INTO rowpost.flyway_schema_history VALUES (126, NULL, 'fn was abandoned', 'SQL', 'functions/delivery/R__fn_was_abandoned.sql', 1594749983, 'postgres', '2027-01-02 15:13:49.817608', 1, true);
INSERT INTO rowpost.flyway_schema_history VALUES (127, NULL, 'fn write state', 'SQL', 'functions/verify/R__fn_write_state.sql', 1307339460, 'postgres', '2027-01-02 15:13:49.817608', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (128, NULL, 'view backfills', 'SQL', 'views/R__view_backfills.sql', 180156249, 'postgres', '2027-01-02 15:13:49.817608', 2, true);
INSERT INTO rowpost.flyway_schema_history VALUES (129, NULL, 'view captures', 'SQL', 'views/R__view_captures.sql', -1817523991, 'postgres', '2027-01-02 15:13:49.817608', 1, true);
INSERT INTO rowpost.flyway_schema_history VALUES (130, NULL, 'view events', 'SQL', 'views/R__view_events.sql', 2108570437, 'postgres', '2027-01-02 15:13:49.817608', 3, true);
INSERT INTO rowpost.flyway_schema_history VALUES (131, NULL, 'view links', 'SQL', 'views/R__view_links.sql', -1848162711, 'postgres', '2027-01-02 15:13:49.817608', 1, true);
INSERT INTO rowpost.flyway_schema_history VALUES (132, NULL, 'view problems', 'SQL', 'views/R__view_problems.sql', 1070062117, 'postgres', '2027-01-02 15:13:49.817608', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (133, NULL, 'view queues', 'SQL', 'views/R__view_queues.sql', 893000639, 'postgres', '2027-01-02 15:13:49.817608', 0, true);


--
-- Data for Name: item; Type: TABLE DATA; Schema: shop; Owner: -
--

INSERT INTO shop.item VALUES (1, 'old');
INSERT INTO shop.item VALUES (2, 'old');
INSERT INTO shop.item VALUES (3, 'old');
INSERT INTO shop.item VALUES (4, 'old');
INSERT INTO shop.item VALUES (5, 'old');
INSERT INTO shop.item VALUES (6, 'old');
INSERT INTO shop.item VALUES (7, 'old');
INSERT INTO shop.item VALUES (8, 'old');
INSERT INTO shop.item VALUES (9, 'orphan');


--
-- Data for Name: scratch; Type: TABLE DATA; Schema: shop; Owner: -
--



--
-- Name: _backfill_id_seq; Type: SEQUENCE SET; Schema: rowpost; Owner: -
--

SELECT pg_catalog.setval('rowpost._backfill_id_seq', 5, true);


--
-- Name: _backfill_skip_id_seq; Type: SEQUENCE SET; Schema: rowpost; Owner: -
--

SELECT pg_catalog.setval('rowpost._backfill_skip_id_seq', 1, false);


--
-- Name: _capture_id_seq; Type: SEQUENCE SET; Schema: rowpost; Owner: -
--

SELECT pg_catalog.setval('rowpost._capture_id_seq', 9, true);


--
-- Name: _event_id; Type: SEQUENCE SET; Schema: rowpost; Owner: -
--

SELECT pg_catalog.setval('rowpost._event_id', 49, true);


--
-- Name: _grant_id_seq; Type: SEQUENCE SET; Schema: rowpost; Owner: -
--

SELECT pg_catalog.setval('rowpost._grant_id_seq', 2, true);


--
-- Name: _lastval; Type: SEQUENCE SET; Schema: rowpost; Owner: -
--

SELECT pg_catalog.setval('rowpost._lastval', 1, false);


--
-- Name: _link_id_seq; Type: SEQUENCE SET; Schema: rowpost; Owner: -
--

SELECT pg_catalog.setval('rowpost._link_id_seq', 4, true);


--
-- Name: _moved_1; Type: SEQUENCE SET; Schema: rowpost; Owner: -
--

SELECT pg_catalog.setval('rowpost._moved_1', 1, false);


--
-- Name: _moved_2; Type: SEQUENCE SET; Schema: rowpost; Owner: -
--

SELECT pg_catalog.setval('rowpost._moved_2', 1, false);


--
-- Name: _moved_3; Type: SEQUENCE SET; Schema: rowpost; Owner: -
--

SELECT pg_catalog.setval('rowpost._moved_3', 1, false);


--
-- Name: _moved_4; Type: SEQUENCE SET; Schema: rowpost; Owner: -
--

SELECT pg_catalog.setval('rowpost._moved_4', 1, false);


--
-- Name: _moved_5; Type: SEQUENCE SET; Schema: rowpost; Owner: -
--

SELECT pg_catalog.setval('rowpost._moved_5', 1, false);


--
-- Name: _moved_6; Type: SEQUENCE SET; Schema: rowpost; Owner: -
--

SELECT pg_catalog.setval('rowpost._moved_6', 1, false);


--
-- Name: _no_lastval; Type: SEQUENCE SET; Schema: rowpost; Owner: -
--

SELECT pg_catalog.setval('rowpost._no_lastval', -9223372036854775808, false);


--
-- Name: _pointer_1; Type: SEQUENCE SET; Schema: rowpost; Owner: -
--

SELECT pg_catalog.setval('rowpost._pointer_1', 1, true);


--
-- Name: _pointer_2; Type: SEQUENCE SET; Schema: rowpost; Owner: -
--

SELECT pg_catalog.setval('rowpost._pointer_2', 1, true);


--
-- Name: _pointer_3; Type: SEQUENCE SET; Schema: rowpost; Owner: -
--

SELECT pg_catalog.setval('rowpost._pointer_3', 1, true);


--
-- Name: _pointer_4; Type: SEQUENCE SET; Schema: rowpost; Owner: -
--

SELECT pg_catalog.setval('rowpost._pointer_4', 1, true);


--
-- Name: _pointer_5; Type: SEQUENCE SET; Schema: rowpost; Owner: -
--

SELECT pg_catalog.setval('rowpost._pointer_5', 1, true);


--
-- Name: _pointer_6; Type: SEQUENCE SET; Schema: rowpost; Owner: -
--

SELECT pg_catalog.setval('rowpost._pointer_6', 1, true);


--
-- Name: _queue_id_seq; Type: SEQUENCE SET; Schema: rowpost; Owner: -
--

SELECT pg_catalog.setval('rowpost._queue_id_seq', 6, true);


--
-- Name: _replay_id_seq; Type: SEQUENCE SET; Schema: rowpost; Owner: -
--

SELECT pg_catalog.setval('rowpost._replay_id_seq', 2, true);


--
-- Name: _shape_id_seq; Type: SEQUENCE SET; Schema: rowpost; Owner: -
--

SELECT pg_catalog.setval('rowpost._shape_id_seq', 9, true);


--
-- Name: _view_pointer_4; Type: SEQUENCE SET; Schema: rowpost; Owner: -
--

SELECT pg_catalog.setval('rowpost._view_pointer_4', 1, false);


--
-- Name: _view_pointer_9; Type: SEQUENCE SET; Schema: rowpost; Owner: -
--

SELECT pg_catalog.setval('rowpost._view_pointer_9', 1, false);


--
-- Name: Stock Stock_shop_sku_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public."Stock"
    ADD CONSTRAINT "Stock_shop_sku_key" UNIQUE (shop, sku);


--
-- Name: author author_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.author
    ADD CONSTRAINT author_pkey PRIMARY KEY (id);


--
-- Name: book book_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.book
    ADD CONSTRAINT book_pkey PRIMARY KEY (id);


--
-- Name: guest guest_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.guest
    ADD CONSTRAINT guest_pkey PRIMARY KEY (id);


--
-- Name: orders orders_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.orders
    ADD CONSTRAINT orders_pkey PRIMARY KEY (id);


--
-- Name: products products_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.products
    ADD CONSTRAINT products_pkey PRIMARY KEY (id);


--
-- Name: retired retired_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.retired
    ADD CONSTRAINT retired_pkey PRIMARY KEY (id);


--
-- Name: stock_all stock_all_shop_sku_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.stock_all
    ADD CONSTRAINT stock_all_shop_sku_key UNIQUE (shop, sku);


--
-- Name: visit visit_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.visit
    ADD CONSTRAINT visit_pkey PRIMARY KEY (id);


--
-- Name: _active_producer _active_producer_pkey; Type: CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._active_producer
    ADD CONSTRAINT _active_producer_pkey PRIMARY KEY (id);


--
-- Name: _backfill _backfill_pkey; Type: CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._backfill
    ADD CONSTRAINT _backfill_pkey PRIMARY KEY (id);


--
-- Name: _backfill_skip _backfill_skip_pkey; Type: CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._backfill_skip
    ADD CONSTRAINT _backfill_skip_pkey PRIMARY KEY (id);


--
-- Name: _capture _capture_pkey; Type: CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._capture
    ADD CONSTRAINT _capture_pkey PRIMARY KEY (id);


--
-- Name: _capture _capture_queue_id_source_key; Type: CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._capture
    ADD CONSTRAINT _capture_queue_id_source_key UNIQUE (queue_id, source);


--
-- Name: _captured_schema _captured_schema_pkey; Type: CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._captured_schema
    ADD CONSTRAINT _captured_schema_pkey PRIMARY KEY (queue_id, schema_name);


--
-- Name: _change_in_part _change_in_part_pkey; Type: CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._change_in_part
    ADD CONSTRAINT _change_in_part_pkey PRIMARY KEY (part, link_id, id, captured_at);


--
-- Name: _change _change_pkey; Type: CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._change
    ADD CONSTRAINT _change_pkey PRIMARY KEY (link_id, id);


--
-- Name: _grant _grant_pkey; Type: CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._grant
    ADD CONSTRAINT _grant_pkey PRIMARY KEY (id);


--
-- Name: _installation _installation_pkey; Type: CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._installation
    ADD CONSTRAINT _installation_pkey PRIMARY KEY (only_row);


--
-- Name: _lane_1 _lane_1_pkey; Type: CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._lane_1
    ADD CONSTRAINT _lane_1_pkey PRIMARY KEY (lane);


--
-- Name: _lane_2 _lane_2_pkey; Type: CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._lane_2
    ADD CONSTRAINT _lane_2_pkey PRIMARY KEY (lane);


--
-- Name: _lane_3 _lane_3_pkey; Type: CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._lane_3
    ADD CONSTRAINT _lane_3_pkey PRIMARY KEY (lane);


--
-- Name: _lane_4 _lane_4_pkey; Type: CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._lane_4
    ADD CONSTRAINT _lane_4_pkey PRIMARY KEY (lane);


--
-- Name: _lane_5 _lane_5_pkey; Type: CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._lane_5
    ADD CONSTRAINT _lane_5_pkey PRIMARY KEY (lane);


--
-- Name: _lane_6 _lane_6_pkey; Type: CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._lane_6
    ADD CONSTRAINT _lane_6_pkey PRIMARY KEY (lane);


--
-- Name: _lent_schema _lent_schema_pkey; Type: CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._lent_schema
    ADD CONSTRAINT _lent_schema_pkey PRIMARY KEY (schema_name);


--
-- Name: _lent_sequence _lent_sequence_pkey; Type: CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._lent_sequence
    ADD CONSTRAINT _lent_sequence_pkey PRIMARY KEY (sequence);


--
-- Name: _link _link_capture_id_base_table_key; Type: CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._link
    ADD CONSTRAINT _link_capture_id_base_table_key UNIQUE (capture_id, base_table);


--
-- Name: _link _link_pkey; Type: CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._link
    ADD CONSTRAINT _link_pkey PRIMARY KEY (id);


--
-- Name: _open_view_part _open_view_part_pkey; Type: CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._open_view_part
    ADD CONSTRAINT _open_view_part_pkey PRIMARY KEY (capture_id, part);


--
-- Name: _parked_1 _parked_1_pkey; Type: CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._parked_1
    ADD CONSTRAINT _parked_1_pkey PRIMARY KEY (id);


--
-- Name: _parked_2 _parked_2_pkey; Type: CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._parked_2
    ADD CONSTRAINT _parked_2_pkey PRIMARY KEY (id);


--
-- Name: _parked_3 _parked_3_pkey; Type: CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._parked_3
    ADD CONSTRAINT _parked_3_pkey PRIMARY KEY (id);


--
-- Name: _parked_4 _parked_4_pkey; Type: CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._parked_4
    ADD CONSTRAINT _parked_4_pkey PRIMARY KEY (id);


--
-- Name: _parked_5 _parked_5_pkey; Type: CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._parked_5
    ADD CONSTRAINT _parked_5_pkey PRIMARY KEY (id);


--
-- Name: _parked_6 _parked_6_pkey; Type: CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._parked_6
    ADD CONSTRAINT _parked_6_pkey PRIMARY KEY (id);


--
-- Name: _pending_1_1 _pending_1_1_pkey; Type: CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._pending_1_1
    ADD CONSTRAINT _pending_1_1_pkey PRIMARY KEY (lane, id);


--
-- Name: _pending_1_2 _pending_1_2_pkey; Type: CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._pending_1_2
    ADD CONSTRAINT _pending_1_2_pkey PRIMARY KEY (lane, id);


--
-- Name: _pending_1_3 _pending_1_3_pkey; Type: CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._pending_1_3
    ADD CONSTRAINT _pending_1_3_pkey PRIMARY KEY (lane, id);


--
-- Name: _pending_1 _pending_1_pkey; Type: CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._pending_1
    ADD CONSTRAINT _pending_1_pkey PRIMARY KEY (lane, id, captured_at);


--
-- Name: _pending_2_1 _pending_2_1_pkey; Type: CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._pending_2_1
    ADD CONSTRAINT _pending_2_1_pkey PRIMARY KEY (lane, id);


--
-- Name: _pending_2_2 _pending_2_2_pkey; Type: CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._pending_2_2
    ADD CONSTRAINT _pending_2_2_pkey PRIMARY KEY (lane, id);


--
-- Name: _pending_2_3 _pending_2_3_pkey; Type: CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._pending_2_3
    ADD CONSTRAINT _pending_2_3_pkey PRIMARY KEY (lane, id);


--
-- Name: _pending_2 _pending_2_pkey; Type: CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._pending_2
    ADD CONSTRAINT _pending_2_pkey PRIMARY KEY (lane, id, captured_at);


--
-- Name: _pending_3_1 _pending_3_1_pkey; Type: CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._pending_3_1
    ADD CONSTRAINT _pending_3_1_pkey PRIMARY KEY (lane, id);


--
-- Name: _pending_3_2 _pending_3_2_pkey; Type: CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._pending_3_2
    ADD CONSTRAINT _pending_3_2_pkey PRIMARY KEY (lane, id);


--
-- Name: _pending_3_3 _pending_3_3_pkey; Type: CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._pending_3_3
    ADD CONSTRAINT _pending_3_3_pkey PRIMARY KEY (lane, id);


--
-- Name: _pending_3 _pending_3_pkey; Type: CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._pending_3
    ADD CONSTRAINT _pending_3_pkey PRIMARY KEY (lane, id, captured_at);


--
-- Name: _pending_4_1 _pending_4_1_pkey; Type: CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._pending_4_1
    ADD CONSTRAINT _pending_4_1_pkey PRIMARY KEY (lane, id);


--
-- Name: _pending_4_2 _pending_4_2_pkey; Type: CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._pending_4_2
    ADD CONSTRAINT _pending_4_2_pkey PRIMARY KEY (lane, id);


--
-- Name: _pending_4_3 _pending_4_3_pkey; Type: CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._pending_4_3
    ADD CONSTRAINT _pending_4_3_pkey PRIMARY KEY (lane, id);


--
-- Name: _pending_4 _pending_4_pkey; Type: CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._pending_4
    ADD CONSTRAINT _pending_4_pkey PRIMARY KEY (lane, id, captured_at);


--
-- Name: _pending_5_1 _pending_5_1_pkey; Type: CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._pending_5_1
    ADD CONSTRAINT _pending_5_1_pkey PRIMARY KEY (lane, id);


--
-- Name: _pending_5_2 _pending_5_2_pkey; Type: CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._pending_5_2
    ADD CONSTRAINT _pending_5_2_pkey PRIMARY KEY (lane, id);


--
-- Name: _pending_5_3 _pending_5_3_pkey; Type: CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._pending_5_3
    ADD CONSTRAINT _pending_5_3_pkey PRIMARY KEY (lane, id);


--
-- Name: _pending_5 _pending_5_pkey; Type: CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._pending_5
    ADD CONSTRAINT _pending_5_pkey PRIMARY KEY (lane, id, captured_at);


--
-- Name: _pending_6_1 _pending_6_1_pkey; Type: CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._pending_6_1
    ADD CONSTRAINT _pending_6_1_pkey PRIMARY KEY (lane, id);


--
-- Name: _pending_6_2 _pending_6_2_pkey; Type: CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._pending_6_2
    ADD CONSTRAINT _pending_6_2_pkey PRIMARY KEY (lane, id);


--
-- Name: _pending_6_3 _pending_6_3_pkey; Type: CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._pending_6_3
    ADD CONSTRAINT _pending_6_3_pkey PRIMARY KEY (lane, id);


--
-- Name: _pending_6 _pending_6_pkey; Type: CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._pending_6
    ADD CONSTRAINT _pending_6_pkey PRIMARY KEY (lane, id, captured_at);


--
-- Name: _producer _producer_pkey; Type: CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._producer
    ADD CONSTRAINT _producer_pkey PRIMARY KEY (id);


--
-- Name: _queue _queue_name_key; Type: CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._queue
    ADD CONSTRAINT _queue_name_key UNIQUE (name);


--
-- Name: _queue _queue_pkey; Type: CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._queue
    ADD CONSTRAINT _queue_pkey PRIMARY KEY (id);


--
-- Name: _replay _replay_pkey; Type: CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._replay
    ADD CONSTRAINT _replay_pkey PRIMARY KEY (id);


--
-- Name: _seal _seal_pkey; Type: CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._seal
    ADD CONSTRAINT _seal_pkey PRIMARY KEY (queue_id);


--
-- Name: _segment _segment_pkey; Type: CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._segment
    ADD CONSTRAINT _segment_pkey PRIMARY KEY (queue_id, kind, slot);


--
-- Name: _shape _shape_pkey; Type: CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._shape
    ADD CONSTRAINT _shape_pkey PRIMARY KEY (id);


--
-- Name: _since_crash _since_crash_pkey; Type: CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._since_crash
    ADD CONSTRAINT _since_crash_pkey PRIMARY KEY (only_row);


--
-- Name: _stale _stale_pkey; Type: CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._stale
    ADD CONSTRAINT _stale_pkey PRIMARY KEY (id);


--
-- Name: _suspicion _suspicion_pkey; Type: CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._suspicion
    ADD CONSTRAINT _suspicion_pkey PRIMARY KEY (id);


--
-- Name: _view_failure _view_failure_pkey; Type: CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._view_failure
    ADD CONSTRAINT _view_failure_pkey PRIMARY KEY (id);


--
-- Name: _view _view_pkey; Type: CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._view
    ADD CONSTRAINT _view_pkey PRIMARY KEY (capture_id);


--
-- Name: flyway_schema_history flyway_schema_history_pk; Type: CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost.flyway_schema_history
    ADD CONSTRAINT flyway_schema_history_pk PRIMARY KEY (installed_rank);


--
-- Name: item item_pkey; Type: CONSTRAINT; Schema: shop; Owner: -
--

ALTER TABLE ONLY shop.item
    ADD CONSTRAINT item_pkey PRIMARY KEY (id);


--
-- Name: scratch scratch_pkey; Type: CONSTRAINT; Schema: shop; Owner: -
--

ALTER TABLE ONLY shop.scratch
    ADD CONSTRAINT scratch_pkey PRIMARY KEY (id);


--
-- Name: _backfill_capture_id_id_idx; Type: INDEX; Schema: rowpost; Owner: -
--

CREATE INDEX _backfill_capture_id_id_idx ON rowpost._backfill USING btree (capture_id, id);


--
-- Name: _backfill_capture_id_idx; Type: INDEX; Schema: rowpost; Owner: -
--

CREATE INDEX _backfill_capture_id_idx ON rowpost._backfill USING btree (capture_id) WHERE (state = 'running'::text);


--
-- Name: _capture_source_idx; Type: INDEX; Schema: rowpost; Owner: -
--

CREATE INDEX _capture_source_idx ON rowpost._capture USING btree (source);


--
-- Name: _capture_table_name_schema_name_idx; Type: INDEX; Schema: rowpost; Owner: -
--

CREATE INDEX _capture_table_name_schema_name_idx ON rowpost._capture USING btree (table_name, schema_name);


--
-- Name: _parked_1_key_hash_id_idx; Type: INDEX; Schema: rowpost; Owner: -
--

CREATE INDEX _parked_1_key_hash_id_idx ON rowpost._parked_1 USING btree (key_hash, id);


--
-- Name: _parked_1_lane_key_hash_idx; Type: INDEX; Schema: rowpost; Owner: -
--

CREATE INDEX _parked_1_lane_key_hash_idx ON rowpost._parked_1 USING btree (lane, key_hash);


--
-- Name: _parked_1_lane_next_attempt_at_id_idx; Type: INDEX; Schema: rowpost; Owner: -
--

CREATE INDEX _parked_1_lane_next_attempt_at_id_idx ON rowpost._parked_1 USING btree (lane, next_attempt_at, id) WHERE (next_attempt_at IS NOT NULL);


--
-- Name: _parked_1_reason_idx; Type: INDEX; Schema: rowpost; Owner: -
--

CREATE INDEX _parked_1_reason_idx ON rowpost._parked_1 USING btree (reason) WHERE (reason = ANY (ARRAY['slow_request'::text, 'sink_busy'::text, 'suspected'::text, 'undecided'::text]));


--
-- Name: _parked_1_route_next_attempt_at_key_hash_idx; Type: INDEX; Schema: rowpost; Owner: -
--

CREATE INDEX _parked_1_route_next_attempt_at_key_hash_idx ON rowpost._parked_1 USING btree (route, next_attempt_at, key_hash) WHERE ((reason = ANY (ARRAY['route_down'::text, 'sink_busy'::text])) AND (route IS NOT NULL));


--
-- Name: _parked_2_key_hash_id_idx; Type: INDEX; Schema: rowpost; Owner: -
--

CREATE INDEX _parked_2_key_hash_id_idx ON rowpost._parked_2 USING btree (key_hash, id);


--
-- Name: _parked_2_lane_key_hash_idx; Type: INDEX; Schema: rowpost; Owner: -
--

CREATE INDEX _parked_2_lane_key_hash_idx ON rowpost._parked_2 USING btree (lane, key_hash);


--
-- Name: _parked_2_lane_next_attempt_at_id_idx; Type: INDEX; Schema: rowpost; Owner: -
--

CREATE INDEX _parked_2_lane_next_attempt_at_id_idx ON rowpost._parked_2 USING btree (lane, next_attempt_at, id) WHERE (next_attempt_at IS NOT NULL);


--
-- Name: _parked_2_reason_idx; Type: INDEX; Schema: rowpost; Owner: -
--

CREATE INDEX _parked_2_reason_idx ON rowpost._parked_2 USING btree (reason) WHERE (reason = ANY (ARRAY['slow_request'::text, 'sink_busy'::text, 'suspected'::text, 'undecided'::text]));


--
-- Name: _parked_2_route_next_attempt_at_key_hash_idx; Type: INDEX; Schema: rowpost; Owner: -
--

CREATE INDEX _parked_2_route_next_attempt_at_key_hash_idx ON rowpost._parked_2 USING btree (route, next_attempt_at, key_hash) WHERE ((reason = ANY (ARRAY['route_down'::text, 'sink_busy'::text])) AND (route IS NOT NULL));


--
-- Name: _parked_3_key_hash_id_idx; Type: INDEX; Schema: rowpost; Owner: -
--

CREATE INDEX _parked_3_key_hash_id_idx ON rowpost._parked_3 USING btree (key_hash, id);


--
-- Name: _parked_3_lane_key_hash_idx; Type: INDEX; Schema: rowpost; Owner: -
--

CREATE INDEX _parked_3_lane_key_hash_idx ON rowpost._parked_3 USING btree (lane, key_hash);


--
-- Name: _parked_3_lane_next_attempt_at_id_idx; Type: INDEX; Schema: rowpost; Owner: -
--

CREATE INDEX _parked_3_lane_next_attempt_at_id_idx ON rowpost._parked_3 USING btree (lane, next_attempt_at, id) WHERE (next_attempt_at IS NOT NULL);


--
-- Name: _parked_3_reason_idx; Type: INDEX; Schema: rowpost; Owner: -
--

CREATE INDEX _parked_3_reason_idx ON rowpost._parked_3 USING btree (reason) WHERE (reason = ANY (ARRAY['slow_request'::text, 'sink_busy'::text, 'suspected'::text, 'undecided'::text]));


--
-- Name: _parked_3_route_next_attempt_at_key_hash_idx; Type: INDEX; Schema: rowpost; Owner: -
--

CREATE INDEX _parked_3_route_next_attempt_at_key_hash_idx ON rowpost._parked_3 USING btree (route, next_attempt_at, key_hash) WHERE ((reason = ANY (ARRAY['route_down'::text, 'sink_busy'::text])) AND (route IS NOT NULL));


--
-- Name: _parked_4_key_hash_id_idx; Type: INDEX; Schema: rowpost; Owner: -
--

CREATE INDEX _parked_4_key_hash_id_idx ON rowpost._parked_4 USING btree (key_hash, id);


--
-- Name: _parked_4_lane_key_hash_idx; Type: INDEX; Schema: rowpost; Owner: -
--

CREATE INDEX _parked_4_lane_key_hash_idx ON rowpost._parked_4 USING btree (lane, key_hash);


--
-- Name: _parked_4_lane_next_attempt_at_id_idx; Type: INDEX; Schema: rowpost; Owner: -
--

CREATE INDEX _parked_4_lane_next_attempt_at_id_idx ON rowpost._parked_4 USING btree (lane, next_attempt_at, id) WHERE (next_attempt_at IS NOT NULL);


--
-- Name: _parked_4_reason_idx; Type: INDEX; Schema: rowpost; Owner: -
--

CREATE INDEX _parked_4_reason_idx ON rowpost._parked_4 USING btree (reason) WHERE (reason = ANY (ARRAY['slow_request'::text, 'sink_busy'::text, 'suspected'::text, 'undecided'::text]));


--
-- Name: _parked_4_route_next_attempt_at_key_hash_idx; Type: INDEX; Schema: rowpost; Owner: -
--

CREATE INDEX _parked_4_route_next_attempt_at_key_hash_idx ON rowpost._parked_4 USING btree (route, next_attempt_at, key_hash) WHERE ((reason = ANY (ARRAY['route_down'::text, 'sink_busy'::text])) AND (route IS NOT NULL));


--
-- Name: _parked_5_key_hash_id_idx; Type: INDEX; Schema: rowpost; Owner: -
--

CREATE INDEX _parked_5_key_hash_id_idx ON rowpost._parked_5 USING btree (key_hash, id);


--
-- Name: _parked_5_lane_key_hash_idx; Type: INDEX; Schema: rowpost; Owner: -
--

CREATE INDEX _parked_5_lane_key_hash_idx ON rowpost._parked_5 USING btree (lane, key_hash);


--
-- Name: _parked_5_lane_next_attempt_at_id_idx; Type: INDEX; Schema: rowpost; Owner: -
--

CREATE INDEX _parked_5_lane_next_attempt_at_id_idx ON rowpost._parked_5 USING btree (lane, next_attempt_at, id) WHERE (next_attempt_at IS NOT NULL);


--
-- Name: _parked_5_reason_idx; Type: INDEX; Schema: rowpost; Owner: -
--

CREATE INDEX _parked_5_reason_idx ON rowpost._parked_5 USING btree (reason) WHERE (reason = ANY (ARRAY['slow_request'::text, 'sink_busy'::text, 'suspected'::text, 'undecided'::text]));


--
-- Name: _parked_5_route_next_attempt_at_key_hash_idx; Type: INDEX; Schema: rowpost; Owner: -
--

CREATE INDEX _parked_5_route_next_attempt_at_key_hash_idx ON rowpost._parked_5 USING btree (route, next_attempt_at, key_hash) WHERE ((reason = ANY (ARRAY['route_down'::text, 'sink_busy'::text])) AND (route IS NOT NULL));


--
-- Name: _parked_6_key_hash_id_idx; Type: INDEX; Schema: rowpost; Owner: -
--

CREATE INDEX _parked_6_key_hash_id_idx ON rowpost._parked_6 USING btree (key_hash, id);


--
-- Name: _parked_6_lane_key_hash_idx; Type: INDEX; Schema: rowpost; Owner: -
--

CREATE INDEX _parked_6_lane_key_hash_idx ON rowpost._parked_6 USING btree (lane, key_hash);


--
-- Name: _parked_6_lane_next_attempt_at_id_idx; Type: INDEX; Schema: rowpost; Owner: -
--

CREATE INDEX _parked_6_lane_next_attempt_at_id_idx ON rowpost._parked_6 USING btree (lane, next_attempt_at, id) WHERE (next_attempt_at IS NOT NULL);


--
-- Name: _parked_6_reason_idx; Type: INDEX; Schema: rowpost; Owner: -
--

CREATE INDEX _parked_6_reason_idx ON rowpost._parked_6 USING btree (reason) WHERE (reason = ANY (ARRAY['slow_request'::text, 'sink_busy'::text, 'suspected'::text, 'undecided'::text]));


--
-- Name: _parked_6_route_next_attempt_at_key_hash_idx; Type: INDEX; Schema: rowpost; Owner: -
--

CREATE INDEX _parked_6_route_next_attempt_at_key_hash_idx ON rowpost._parked_6 USING btree (route, next_attempt_at, key_hash) WHERE ((reason = ANY (ARRAY['route_down'::text, 'sink_busy'::text])) AND (route IS NOT NULL));


--
-- Name: _pending_1_part_abs_id_idx; Type: INDEX; Schema: rowpost; Owner: -
--

CREATE INDEX _pending_1_part_abs_id_idx ON rowpost._pending_1 USING btree (part, abs(lane), id);


--
-- Name: _pending_2_part_abs_id_idx; Type: INDEX; Schema: rowpost; Owner: -
--

CREATE INDEX _pending_2_part_abs_id_idx ON rowpost._pending_2 USING btree (part, abs(lane), id);


--
-- Name: _pending_3_part_abs_id_idx; Type: INDEX; Schema: rowpost; Owner: -
--

CREATE INDEX _pending_3_part_abs_id_idx ON rowpost._pending_3 USING btree (part, abs(lane), id);


--
-- Name: _pending_4_part_abs_id_idx; Type: INDEX; Schema: rowpost; Owner: -
--

CREATE INDEX _pending_4_part_abs_id_idx ON rowpost._pending_4 USING btree (part, abs(lane), id);


--
-- Name: _pending_5_part_abs_id_idx; Type: INDEX; Schema: rowpost; Owner: -
--

CREATE INDEX _pending_5_part_abs_id_idx ON rowpost._pending_5 USING btree (part, abs(lane), id);


--
-- Name: _pending_6_part_abs_id_idx; Type: INDEX; Schema: rowpost; Owner: -
--

CREATE INDEX _pending_6_part_abs_id_idx ON rowpost._pending_6 USING btree (part, abs(lane), id);


--
-- Name: _producer_queue_id_idx; Type: INDEX; Schema: rowpost; Owner: -
--

CREATE INDEX _producer_queue_id_idx ON rowpost._producer USING btree (queue_id);


--
-- Name: _shape_capture_id_id_idx; Type: INDEX; Schema: rowpost; Owner: -
--

CREATE INDEX _shape_capture_id_id_idx ON rowpost._shape USING btree (capture_id, id);


--
-- Name: _stale_part_capture_id_is_bulk_id_idx; Type: INDEX; Schema: rowpost; Owner: -
--

CREATE INDEX _stale_part_capture_id_is_bulk_id_idx ON rowpost._stale USING btree (part, capture_id, is_bulk, id);


--
-- Name: _suspicion_capture_id_idx; Type: INDEX; Schema: rowpost; Owner: -
--

CREATE INDEX _suspicion_capture_id_idx ON rowpost._suspicion USING btree (capture_id);


--
-- Name: _view_failure_capture_id_idx; Type: INDEX; Schema: rowpost; Owner: -
--

CREATE INDEX _view_failure_capture_id_idx ON rowpost._view_failure USING btree (capture_id);


--
-- Name: _view_failure_key_text_idx; Type: INDEX; Schema: rowpost; Owner: -
--

CREATE INDEX _view_failure_key_text_idx ON rowpost._view_failure USING hash (key_text);


--
-- Name: flyway_schema_history_s_idx; Type: INDEX; Schema: rowpost; Owner: -
--

CREATE INDEX flyway_schema_history_s_idx ON rowpost.flyway_schema_history USING btree (success);


--
-- Name: stock_all_shop_sku_key; Type: INDEX ATTACH; Schema: public; Owner: -
--

ALTER INDEX public."Stock_shop_sku_key" ATTACH PARTITION public.stock_all_shop_sku_key;


--
-- Name: products !rowpost_1_delete; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER "!rowpost_1_delete" AFTER DELETE ON public.products FOR EACH ROW WHEN ((old.price > (0)::numeric)) EXECUTE FUNCTION rowpost._capture_1();

ALTER TABLE public.products ENABLE ALWAYS TRIGGER "!rowpost_1_delete";


--
-- Name: products !rowpost_1_enter; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER "!rowpost_1_enter" AFTER UPDATE ON public.products FOR EACH ROW WHEN ((((old.price > (0)::numeric) IS NOT TRUE) AND (new.price > (0)::numeric))) EXECUTE FUNCTION rowpost._capture_1('INSERT');

ALTER TABLE public.products ENABLE ALWAYS TRIGGER "!rowpost_1_enter";


--
-- Name: products !rowpost_1_insert; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER "!rowpost_1_insert" AFTER INSERT ON public.products FOR EACH ROW WHEN ((new.price > (0)::numeric)) EXECUTE FUNCTION rowpost._capture_1();

ALTER TABLE public.products ENABLE ALWAYS TRIGGER "!rowpost_1_insert";


--
-- Name: products !rowpost_1_leave; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER "!rowpost_1_leave" AFTER UPDATE ON public.products FOR EACH ROW WHEN (((old.price > (0)::numeric) AND ((new.price > (0)::numeric) IS NOT TRUE))) EXECUTE FUNCTION rowpost._capture_1('DELETE');

ALTER TABLE public.products ENABLE ALWAYS TRIGGER "!rowpost_1_leave";


--
-- Name: products !rowpost_1_truncate; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER "!rowpost_1_truncate" BEFORE TRUNCATE ON public.products FOR EACH STATEMENT EXECUTE FUNCTION rowpost._capture_1();

ALTER TABLE public.products ENABLE ALWAYS TRIGGER "!rowpost_1_truncate";


--
-- Name: products !rowpost_1_update; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER "!rowpost_1_update" AFTER UPDATE ON public.products FOR EACH ROW WHEN (((old.price > (0)::numeric) AND (new.price > (0)::numeric))) EXECUTE FUNCTION rowpost._capture_1();

ALTER TABLE public.products ENABLE ALWAYS TRIGGER "!rowpost_1_update";


--
-- Name: Stock !rowpost_3; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER "!rowpost_3" AFTER INSERT OR DELETE OR UPDATE ON public."Stock" FOR EACH ROW EXECUTE FUNCTION rowpost._capture_3();

ALTER TABLE public."Stock" ENABLE ALWAYS TRIGGER "!rowpost_3";


--
-- Name: Stock !rowpost_3_truncate; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER "!rowpost_3_truncate" BEFORE TRUNCATE ON public."Stock" FOR EACH STATEMENT EXECUTE FUNCTION rowpost._capture_3();

ALTER TABLE public."Stock" ENABLE ALWAYS TRIGGER "!rowpost_3_truncate";


--
-- Name: stock_all !rowpost_3_truncate; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER "!rowpost_3_truncate" BEFORE TRUNCATE ON public.stock_all FOR EACH STATEMENT WHEN ((strpos(concat(current_setting('rowpost.truncated_3'::text, true)), format('(%s %s)'::text, ('public.stock_all'::regclass)::oid, pg_relation_filenode('public.stock_all'::regclass))) = 0)) EXECUTE FUNCTION rowpost._capture_3();

ALTER TABLE public.stock_all ENABLE ALWAYS TRIGGER "!rowpost_3_truncate";


--
-- Name: author !rowpost_4_link_1; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER "!rowpost_4_link_1" AFTER INSERT OR DELETE OR UPDATE ON public.author FOR EACH ROW EXECUTE FUNCTION rowpost._capture_4('1');

ALTER TABLE public.author ENABLE ALWAYS TRIGGER "!rowpost_4_link_1";


--
-- Name: book !rowpost_4_link_2; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER "!rowpost_4_link_2" AFTER INSERT OR DELETE OR UPDATE ON public.book FOR EACH ROW EXECUTE FUNCTION rowpost._capture_4('2');

ALTER TABLE public.book ENABLE ALWAYS TRIGGER "!rowpost_4_link_2";


--
-- Name: note !rowpost_4_link_3; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER "!rowpost_4_link_3" AFTER INSERT OR DELETE OR UPDATE ON public.note FOR EACH ROW EXECUTE FUNCTION rowpost._capture_4('3');

ALTER TABLE public.note ENABLE ALWAYS TRIGGER "!rowpost_4_link_3";


--
-- Name: author !rowpost_4_truncate; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER "!rowpost_4_truncate" BEFORE TRUNCATE ON public.author FOR EACH STATEMENT EXECUTE FUNCTION rowpost._capture_4();

ALTER TABLE public.author ENABLE ALWAYS TRIGGER "!rowpost_4_truncate";


--
-- Name: book !rowpost_4_truncate; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER "!rowpost_4_truncate" BEFORE TRUNCATE ON public.book FOR EACH STATEMENT EXECUTE FUNCTION rowpost._capture_4();

ALTER TABLE public.book ENABLE ALWAYS TRIGGER "!rowpost_4_truncate";


--
-- Name: note !rowpost_4_truncate; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER "!rowpost_4_truncate" BEFORE TRUNCATE ON public.note FOR EACH STATEMENT EXECUTE FUNCTION rowpost._capture_4();

ALTER TABLE public.note ENABLE ALWAYS TRIGGER "!rowpost_4_truncate";


--
-- Name: orders !rowpost_5; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER "!rowpost_5" AFTER INSERT OR DELETE OR UPDATE ON public.orders FOR EACH ROW EXECUTE FUNCTION rowpost._capture_5();

ALTER TABLE public.orders ENABLE ALWAYS TRIGGER "!rowpost_5";


--
-- Name: orders !rowpost_5_truncate; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER "!rowpost_5_truncate" BEFORE TRUNCATE ON public.orders FOR EACH STATEMENT EXECUTE FUNCTION rowpost._capture_5();

ALTER TABLE public.orders ENABLE ALWAYS TRIGGER "!rowpost_5_truncate";


--
-- Name: guest !rowpost_7; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER "!rowpost_7" AFTER INSERT OR DELETE OR UPDATE ON public.guest FOR EACH ROW EXECUTE FUNCTION rowpost._capture_7();

ALTER TABLE public.guest ENABLE ALWAYS TRIGGER "!rowpost_7";


--
-- Name: guest !rowpost_7_truncate; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER "!rowpost_7_truncate" BEFORE TRUNCATE ON public.guest FOR EACH STATEMENT EXECUTE FUNCTION rowpost._capture_7();

ALTER TABLE public.guest ENABLE ALWAYS TRIGGER "!rowpost_7_truncate";


--
-- Name: visit !rowpost_8; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER "!rowpost_8" AFTER INSERT OR DELETE OR UPDATE ON public.visit FOR EACH ROW EXECUTE FUNCTION rowpost._capture_8();

ALTER TABLE public.visit ENABLE ALWAYS TRIGGER "!rowpost_8";


--
-- Name: visit !rowpost_8_truncate; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER "!rowpost_8_truncate" BEFORE TRUNCATE ON public.visit FOR EACH STATEMENT EXECUTE FUNCTION rowpost._capture_8();

ALTER TABLE public.visit ENABLE ALWAYS TRIGGER "!rowpost_8_truncate";


--
-- Name: visit !rowpost_9_link_4; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER "!rowpost_9_link_4" AFTER INSERT OR DELETE OR UPDATE ON public.visit FOR EACH ROW EXECUTE FUNCTION rowpost._capture_9('4');

ALTER TABLE public.visit ENABLE ALWAYS TRIGGER "!rowpost_9_link_4";


--
-- Name: visit !rowpost_9_truncate; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER "!rowpost_9_truncate" BEFORE TRUNCATE ON public.visit FOR EACH STATEMENT EXECUTE FUNCTION rowpost._capture_9();

ALTER TABLE public.visit ENABLE ALWAYS TRIGGER "!rowpost_9_truncate";


--
-- Name: events apply_changes; Type: TRIGGER; Schema: rowpost; Owner: -
--

CREATE TRIGGER apply_changes AFTER UPDATE ON rowpost.events FOR EACH STATEMENT EXECUTE FUNCTION rowpost._apply_event_changes();


--
-- Name: events change; Type: TRIGGER; Schema: rowpost; Owner: -
--

CREATE TRIGGER change INSTEAD OF INSERT OR DELETE OR UPDATE ON rowpost.events FOR EACH ROW EXECUTE FUNCTION rowpost._change_event();


--
-- Name: _view drop_pointer; Type: TRIGGER; Schema: rowpost; Owner: -
--

CREATE TRIGGER drop_pointer AFTER DELETE ON rowpost._view FOR EACH ROW EXECUTE FUNCTION rowpost._drop_view_pointer();


--
-- Name: item !rowpost_6; Type: TRIGGER; Schema: shop; Owner: -
--

CREATE TRIGGER "!rowpost_6" AFTER INSERT OR DELETE OR UPDATE ON shop.item FOR EACH ROW EXECUTE FUNCTION rowpost._capture_6();

ALTER TABLE shop.item ENABLE ALWAYS TRIGGER "!rowpost_6";


--
-- Name: item !rowpost_6_truncate; Type: TRIGGER; Schema: shop; Owner: -
--

CREATE TRIGGER "!rowpost_6_truncate" BEFORE TRUNCATE ON shop.item FOR EACH STATEMENT EXECUTE FUNCTION rowpost._capture_6();

ALTER TABLE shop.item ENABLE ALWAYS TRIGGER "!rowpost_6_truncate";


--
-- Name: book book_author_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.book
    ADD CONSTRAINT book_author_id_fkey FOREIGN KEY (author_id) REFERENCES public.author(id);


--
-- Name: _active_producer _active_producer_id_fkey; Type: FK CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._active_producer
    ADD CONSTRAINT _active_producer_id_fkey FOREIGN KEY (id) REFERENCES rowpost._producer(id) ON DELETE CASCADE;


--
-- Name: _backfill _backfill_capture_id_fkey; Type: FK CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._backfill
    ADD CONSTRAINT _backfill_capture_id_fkey FOREIGN KEY (capture_id) REFERENCES rowpost._capture(id) ON DELETE CASCADE;


--
-- Name: _backfill_skip _backfill_skip_backfill_id_fkey; Type: FK CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._backfill_skip
    ADD CONSTRAINT _backfill_skip_backfill_id_fkey FOREIGN KEY (backfill_id) REFERENCES rowpost._backfill(id) ON DELETE CASCADE;


--
-- Name: _capture _capture_queue_id_fkey; Type: FK CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._capture
    ADD CONSTRAINT _capture_queue_id_fkey FOREIGN KEY (queue_id) REFERENCES rowpost._queue(id) ON DELETE CASCADE;


--
-- Name: _captured_schema _captured_schema_queue_id_fkey; Type: FK CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._captured_schema
    ADD CONSTRAINT _captured_schema_queue_id_fkey FOREIGN KEY (queue_id) REFERENCES rowpost._queue(id) ON DELETE CASCADE;


--
-- Name: _grant _grant_queue_id_fkey; Type: FK CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._grant
    ADD CONSTRAINT _grant_queue_id_fkey FOREIGN KEY (queue_id) REFERENCES rowpost._queue(id) ON DELETE CASCADE;


--
-- Name: _link _link_capture_id_fkey; Type: FK CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._link
    ADD CONSTRAINT _link_capture_id_fkey FOREIGN KEY (capture_id) REFERENCES rowpost._view(capture_id) ON DELETE CASCADE;


--
-- Name: _open_view_part _open_view_part_capture_id_fkey; Type: FK CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._open_view_part
    ADD CONSTRAINT _open_view_part_capture_id_fkey FOREIGN KEY (capture_id) REFERENCES rowpost._view(capture_id) ON DELETE CASCADE;


--
-- Name: _producer _producer_queue_id_fkey; Type: FK CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._producer
    ADD CONSTRAINT _producer_queue_id_fkey FOREIGN KEY (queue_id) REFERENCES rowpost._queue(id) ON DELETE CASCADE;


--
-- Name: _replay _replay_queue_id_fkey; Type: FK CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._replay
    ADD CONSTRAINT _replay_queue_id_fkey FOREIGN KEY (queue_id) REFERENCES rowpost._queue(id) ON DELETE CASCADE;


--
-- Name: _seal _seal_queue_id_fkey; Type: FK CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._seal
    ADD CONSTRAINT _seal_queue_id_fkey FOREIGN KEY (queue_id) REFERENCES rowpost._queue(id) ON DELETE CASCADE;


--
-- Name: _segment _segment_queue_id_fkey; Type: FK CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._segment
    ADD CONSTRAINT _segment_queue_id_fkey FOREIGN KEY (queue_id) REFERENCES rowpost._queue(id) ON DELETE CASCADE;


--
-- Name: _shape _shape_capture_id_fkey; Type: FK CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._shape
    ADD CONSTRAINT _shape_capture_id_fkey FOREIGN KEY (capture_id) REFERENCES rowpost._capture(id) ON DELETE CASCADE;


--
-- Name: _view _view_capture_id_fkey; Type: FK CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._view
    ADD CONSTRAINT _view_capture_id_fkey FOREIGN KEY (capture_id) REFERENCES rowpost._capture(id) ON DELETE CASCADE;


--
-- Name: _view_failure _view_failure_capture_id_fkey; Type: FK CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._view_failure
    ADD CONSTRAINT _view_failure_capture_id_fkey FOREIGN KEY (capture_id) REFERENCES rowpost._view(capture_id) ON DELETE CASCADE;


--
-- Name: _view_failure _view_failure_link_id_fkey; Type: FK CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._view_failure
    ADD CONSTRAINT _view_failure_link_id_fkey FOREIGN KEY (link_id) REFERENCES rowpost._link(id) ON DELETE CASCADE;


--
-- Name: SCHEMA rowpost; Type: ACL; Schema: -; Owner: -
--

GRANT USAGE ON SCHEMA rowpost TO pg_monitor;


--
-- Name: FUNCTION _add_backfill_filter(backfill_id bigint, source regclass, filter text, checked_table regclass); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._add_backfill_filter(backfill_id bigint, source regclass, filter text, checked_table regclass) FROM PUBLIC;


--
-- Name: FUNCTION _add_stale(c rowpost._capture, keys text[], op "char", bulk boolean, backfill bigint, since timestamp with time zone); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._add_stale(c rowpost._capture, keys text[], op "char", bulk boolean, backfill bigint, since timestamp with time zone) FROM PUBLIC;


--
-- Name: FUNCTION _advance_backfill(b rowpost._backfill, c rowpost._capture, last_key text[], sent bigint); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._advance_backfill(b rowpost._backfill, c rowpost._capture, last_key text[], sent bigint) FROM PUBLIC;


--
-- Name: FUNCTION _advance_routes(queue_id integer, took bytea[], parked bytea[], delays_ms bigint[]); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._advance_routes(queue_id integer, took bytea[], parked bytea[], delays_ms bigint[]) FROM PUBLIC;


--
-- Name: FUNCTION _advice(obstacle text, hint text, call text); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._advice(obstacle text, hint text, call text) FROM PUBLIC;


--
-- Name: FUNCTION _apply_event_changes(); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._apply_event_changes() FROM PUBLIC;


--
-- Name: FUNCTION _apply_grants(former_role text); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._apply_grants(former_role text) FROM PUBLIC;


--
-- Name: FUNCTION _are_related(a regclass, a_column text, b regclass, b_column text); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._are_related(a regclass, a_column text, b regclass, b_column text) FROM PUBLIC;


--
-- Name: FUNCTION _are_valid_settings(settings jsonb); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._are_valid_settings(settings jsonb) FROM PUBLIC;


--
-- Name: FUNCTION _backfill_at(backfill bigint, after text[]); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._backfill_at(backfill bigint, after text[]) FROM PUBLIC;


--
-- Name: FUNCTION _backfill_chunk(b rowpost._backfill, c rowpost._capture, chunk integer); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._backfill_chunk(b rowpost._backfill, c rowpost._capture, chunk integer) FROM PUBLIC;


--
-- Name: FUNCTION _backfill_failures(queue_id integer); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._backfill_failures(queue_id integer) FROM PUBLIC;
GRANT ALL ON FUNCTION rowpost._backfill_failures(queue_id integer) TO pg_monitor;


--
-- Name: FUNCTION _backfill_filter_sql(b rowpost._backfill, c rowpost._capture); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._backfill_filter_sql(b rowpost._backfill, c rowpost._capture) FROM PUBLIC;


--
-- Name: FUNCTION _backfill_fix(q rowpost._queue, c rowpost._capture, backfill bigint); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._backfill_fix(q rowpost._queue, c rowpost._capture, backfill bigint) FROM PUBLIC;


--
-- Name: FUNCTION _backfill_range(b rowpost._backfill, c rowpost._capture, range text); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._backfill_range(b rowpost._backfill, c rowpost._capture, range text) FROM PUBLIC;


--
-- Name: FUNCTION _backfill_skipped(b rowpost._backfill, c rowpost._capture); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._backfill_skipped(b rowpost._backfill, c rowpost._capture) FROM PUBLIC;


--
-- Name: FUNCTION _backfill_sources(queue text, wanted regclass); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._backfill_sources(queue text, wanted regclass) FROM PUBLIC;


--
-- Name: FUNCTION _backfill_step(queue text, chunk integer, for_copy boolean); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._backfill_step(queue text, chunk integer, for_copy boolean) FROM PUBLIC;


--
-- Name: FUNCTION _backfilling_queues(queue_ids integer[]); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._backfilling_queues(queue_ids integer[]) FROM PUBLIC;


--
-- Name: FUNCTION _base_type(INOUT type oid, INOUT modifier integer); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._base_type(INOUT type oid, INOUT modifier integer) FROM PUBLIC;


--
-- Name: FUNCTION _begin_grant(role text, access text, queue text); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._begin_grant(role text, access text, queue text) FROM PUBLIC;


--
-- Name: FUNCTION _begin_joint_claim(queue_id integer, turn integer, most_events integer, most_bytes bigint); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._begin_joint_claim(queue_id integer, turn integer, most_events integer, most_bytes bigint) FROM PUBLIC;


--
-- Name: FUNCTION _begin_seals(q rowpost._queue); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._begin_seals(q rowpost._queue) FROM PUBLIC;


--
-- Name: FUNCTION _begin_view_step(capture integer); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._begin_view_step(capture integer) FROM PUBLIC;


--
-- Name: FUNCTION _blockers(tables regclass[], patience_ms bigint); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._blockers(tables regclass[], patience_ms bigint) FROM PUBLIC;


--
-- Name: FUNCTION _build_keys(capture integer, keys text[], op "char", backfill bigint, alone boolean); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._build_keys(capture integer, keys text[], op "char", backfill bigint, alone boolean) FROM PUBLIC;


--
-- Name: FUNCTION _build_step(capture integer, most integer, most_pending integer); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._build_step(capture integer, most integer, most_pending integer) FROM PUBLIC;


--
-- Name: FUNCTION _called_functions(source regclass); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._called_functions(source regclass) FROM PUBLIC;


--
-- Name: FUNCTION _caller(); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._caller() FROM PUBLIC;


--
-- Name: FUNCTION _can_read(source regclass); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._can_read(source regclass) FROM PUBLIC;


--
-- Name: FUNCTION _canonical(value text, kind text); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._canonical(value text, kind text) FROM PUBLIC;


--
-- Name: FUNCTION _capture_1(); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._capture_1() FROM PUBLIC;


--
-- Name: FUNCTION _capture_3(); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._capture_3() FROM PUBLIC;


--
-- Name: FUNCTION _capture_4(); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._capture_4() FROM PUBLIC;


--
-- Name: FUNCTION _capture_5(); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._capture_5() FROM PUBLIC;


--
-- Name: FUNCTION _capture_6(); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._capture_6() FROM PUBLIC;


--
-- Name: FUNCTION _capture_7(); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._capture_7() FROM PUBLIC;


--
-- Name: FUNCTION _capture_8(); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._capture_8() FROM PUBLIC;


--
-- Name: FUNCTION _capture_9(); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._capture_9() FROM PUBLIC;


--
-- Name: FUNCTION _capture_fix(q rowpost._queue, c rowpost._capture, target regclass); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._capture_fix(q rowpost._queue, c rowpost._capture, target regclass) FROM PUBLIC;


--
-- Name: FUNCTION _capture_for_step(capture integer); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._capture_for_step(capture integer) FROM PUBLIC;


--
-- Name: FUNCTION _capture_is_whole(capture_id integer); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._capture_is_whole(capture_id integer) FROM PUBLIC;
GRANT ALL ON FUNCTION rowpost._capture_is_whole(capture_id integer) TO pg_monitor;


--
-- Name: FUNCTION _capture_schema_fix(q rowpost._queue, target regclass, call text); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._capture_schema_fix(q rowpost._queue, target regclass, call text) FROM PUBLIC;


--
-- Name: FUNCTION _capture_to_load(capture integer); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._capture_to_load(capture integer) FROM PUBLIC;


--
-- Name: FUNCTION _capture_to_repair(capture integer, lock_mode text); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._capture_to_repair(capture integer, lock_mode text) FROM PUBLIC;


--
-- Name: FUNCTION _capture_to_verify(capture integer); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._capture_to_verify(capture integer) FROM PUBLIC;


--
-- Name: FUNCTION _capture_truncate(capture_id integer, relation regclass); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._capture_truncate(capture_id integer, relation regclass) FROM PUBLIC;


--
-- Name: FUNCTION _capture_truncate_for_view(capture integer, relation regclass); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._capture_truncate_for_view(capture integer, relation regclass) FROM PUBLIC;


--
-- Name: FUNCTION _capture_view_call(queue text, source text, key text[], links jsonb, replace boolean); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._capture_view_call(queue text, source text, key text[], links jsonb, replace boolean) FROM PUBLIC;


--
-- Name: FUNCTION _capture_view_fix(q rowpost._queue, c rowpost._capture, OUT fix text, OUT runs boolean); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._capture_view_fix(q rowpost._queue, c rowpost._capture, OUT fix text, OUT runs boolean) FROM PUBLIC;


--
-- Name: FUNCTION _catalog_hashes(captures integer[]); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._catalog_hashes(captures integer[]) FROM PUBLIC;


--
-- Name: FUNCTION _change_event(); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._change_event() FROM PUBLIC;


--
-- Name: FUNCTION _change_keys(queue_id integer, action text, lanes smallint[], hashes bigint[], ids bigint[]); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._change_keys(queue_id integer, action text, lanes smallint[], hashes bigint[], ids bigint[]) FROM PUBLIC;


--
-- Name: FUNCTION _change_settings(settings jsonb); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._change_settings(settings jsonb) FROM PUBLIC;


--
-- Name: FUNCTION _open_view_parts(capture integer); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._open_view_parts(capture integer) FROM PUBLIC;


--
-- Name: FUNCTION _changes_of(capture integer); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._changes_of(capture integer) FROM PUBLIC;


--
-- Name: FUNCTION _check_base_table(source regclass, base_table regclass); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._check_base_table(source regclass, base_table regclass) FROM PUBLIC;


--
-- Name: FUNCTION _check_capture(source regclass, columns text[], except_columns text[], key text[]); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._check_capture(source regclass, columns text[], except_columns text[], key text[]) FROM PUBLIC;


--
-- Name: FUNCTION _check_columns(kind text, source regclass, names text[]); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._check_columns(kind text, source regclass, names text[]) FROM PUBLIC;


--
-- Name: FUNCTION _check_keep_processed(keep_processed interval); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._check_keep_processed(keep_processed interval) FROM PUBLIC;


--
-- Name: FUNCTION _check_may_capture(relation regclass, called text); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._check_may_capture(relation regclass, called text) FROM PUBLIC;


--
-- Name: FUNCTION _check_range_entries(source regclass); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._check_range_entries(source regclass) FROM PUBLIC;


--
-- Name: FUNCTION _check_table(source regclass); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._check_table(source regclass) FROM PUBLIC;


--
-- Name: FUNCTION _check_view(source regclass, key text[]); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._check_view(source regclass, key text[]) FROM PUBLIC;


--
-- Name: FUNCTION _check_view_owners(source regclass); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._check_view_owners(source regclass) FROM PUBLIC;


--
-- Name: FUNCTION _choose_key(source regclass, wanted text[]); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._choose_key(source regclass, wanted text[]) FROM PUBLIC;


--
-- Name: FUNCTION _chunk_end(b rowpost._backfill, c rowpost._capture, chunk integer); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._chunk_end(b rowpost._backfill, c rowpost._capture, chunk integer) FROM PUBLIC;


--
-- Name: FUNCTION _claim_changes(capture integer, link integer, most integer, OUT taken integer, OUT changed rowpost._image[], OUT since timestamp with time zone, OUT statement text); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._claim_changes(capture integer, link integer, most integer, OUT taken integer, OUT changed rowpost._image[], OUT since timestamp with time zone, OUT statement text) FROM PUBLIC;


--
-- Name: FUNCTION _claim_stale(capture integer, most integer, most_pending integer, OUT claimed text[], OUT claimed_op "char", OUT backfill bigint); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._claim_stale(capture integer, most integer, most_pending integer, OUT claimed text[], OUT claimed_op "char", OUT backfill bigint) FROM PUBLIC;


--
-- Name: FUNCTION _claim_walk(capture integer, most integer); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._claim_walk(capture integer, most integer) FROM PUBLIC;


--
-- Name: FUNCTION _collate_sql(collation_id oid); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._collate_sql(collation_id oid) FROM PUBLIC;


--
-- Name: FUNCTION _column_drift(before jsonb, today jsonb, names text[], rewritten boolean); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._column_drift(before jsonb, today jsonb, names text[], rewritten boolean) FROM PUBLIC;


--
-- Name: FUNCTION _column_name(relation regclass, number integer); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._column_name(relation regclass, number integer) FROM PUBLIC;


--
-- Name: FUNCTION _column_names(source regclass); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._column_names(source regclass) FROM PUBLIC;


--
-- Name: FUNCTION _column_numbers(c rowpost._capture); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._column_numbers(c rowpost._capture) FROM PUBLIC;


--
-- Name: FUNCTION _compare_sql(c rowpost._capture, comparison text, texts text[]); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._compare_sql(c rowpost._capture, comparison text, texts text[]) FROM PUBLIC;


--
-- Name: FUNCTION _conjuncts(condition jsonb); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._conjuncts(condition jsonb) FROM PUBLIC;


--
-- Name: FUNCTION _context(); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._context() FROM PUBLIC;


--
-- Name: FUNCTION _context_json(context text); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._context_json(context text) FROM PUBLIC;


--
-- Name: FUNCTION _copy_for_replay_sql(q rowpost._queue, rows text); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._copy_for_replay_sql(q rowpost._queue, rows text) FROM PUBLIC;


--
-- Name: FUNCTION _count_replay(queue text, since timestamp with time zone, until timestamp with time zone, source text, ids bigint[]); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._count_replay(queue text, since timestamp with time zone, until timestamp with time zone, source text, ids bigint[]) FROM PUBLIC;


--
-- Name: FUNCTION _cover(queue_id integer, lane smallint); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._cover(queue_id integer, lane smallint) FROM PUBLIC;


--
-- Name: FUNCTION _create_link_triggers(capture integer, link integer, base_table regclass, always boolean); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._create_link_triggers(capture integer, link integer, base_table regclass, always boolean) FROM PUBLIC;


--
-- Name: FUNCTION _create_storage(q rowpost._queue); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._create_storage(q rowpost._queue) FROM PUBLIC;


--
-- Name: FUNCTION _create_trigger_function(c rowpost._capture, body text, tables regclass[]); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._create_trigger_function(c rowpost._capture, body text, tables regclass[]) FROM PUBLIC;


--
-- Name: FUNCTION _create_triggers(capture_id integer, source regclass, condition text, alias text, always boolean); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._create_triggers(capture_id integer, source regclass, condition text, alias text, always boolean) FROM PUBLIC;


--
-- Name: FUNCTION _current_filter(c rowpost._capture); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._current_filter(c rowpost._capture) FROM PUBLIC;


--
-- Name: FUNCTION _current_part(pointer regclass); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._current_part(pointer regclass) FROM PUBLIC;


--
-- Name: FUNCTION _current_segment(queue_id integer); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._current_segment(queue_id integer) FROM PUBLIC;


--
-- Name: FUNCTION _current_view_part(pointer regclass); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._current_view_part(pointer regclass) FROM PUBLIC;


--
-- Name: FUNCTION _derive_links(source regclass, key text[]); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._derive_links(source regclass, key text[]) FROM PUBLIC;


--
-- Name: FUNCTION _describe_type(type oid); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._describe_type(type oid) FROM PUBLIC;


--
-- Name: FUNCTION _drift(stored rowpost._capture, c rowpost._capture); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._drift(stored rowpost._capture, c rowpost._capture) FROM PUBLIC;


--
-- Name: FUNCTION _drop_queue(queue text, force boolean); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._drop_queue(queue text, force boolean) FROM PUBLIC;


--
-- Name: FUNCTION _drop_view_pointer(); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._drop_view_pointer() FROM PUBLIC;


--
-- Name: FUNCTION _emit_1(type text, key_text text, payload jsonb); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._emit_1(type text, key_text text, payload jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION rowpost._emit_1(type text, key_text text, payload jsonb) TO pg_monitor;


--
-- Name: FUNCTION _emit_2(type text, key_text text, payload jsonb); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._emit_2(type text, key_text text, payload jsonb) FROM PUBLIC;


--
-- Name: FUNCTION _emit_3(type text, key_text text, payload jsonb); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._emit_3(type text, key_text text, payload jsonb) FROM PUBLIC;


--
-- Name: FUNCTION _emit_4(type text, key_text text, payload jsonb); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._emit_4(type text, key_text text, payload jsonb) FROM PUBLIC;


--
-- Name: FUNCTION _emit_5(type text, key_text text, payload jsonb); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._emit_5(type text, key_text text, payload jsonb) FROM PUBLIC;


--
-- Name: FUNCTION _emit_6(type text, key_text text, payload jsonb); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._emit_6(type text, key_text text, payload jsonb) FROM PUBLIC;


--
-- Name: FUNCTION _emitter(queue text); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._emitter(queue text) FROM PUBLIC;
GRANT ALL ON FUNCTION rowpost._emitter(queue text) TO pg_monitor;


--
-- Name: FUNCTION _end_capture(c rowpost._capture); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._end_capture(c rowpost._capture) FROM PUBLIC;


--
-- Name: FUNCTION _end_leases(queue_id integer, ids bigint[]); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._end_leases(queue_id integer, ids bigint[]) FROM PUBLIC;


--
-- Name: FUNCTION _end_parked(queue_id integer, outcome text, condition text, argument anyelement); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._end_parked(queue_id integer, outcome text, condition text, argument anyelement) FROM PUBLIC;


--
-- Name: FUNCTION _end_view_failures(queue_id integer, ids bigint[], again boolean); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._end_view_failures(queue_id integer, ids bigint[], again boolean) FROM PUBLIC;


--
-- Name: FUNCTION _end_walk(capture integer, backfill bigint, last text[], cause text); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._end_walk(capture integer, backfill bigint, last text[], cause text) FROM PUBLIC;


--
-- Name: FUNCTION _enqueue_sql(c rowpost._capture, op "char", images text, backfill_id bigint, id_sql text); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._enqueue_sql(c rowpost._capture, op "char", images text, backfill_id bigint, id_sql text) FROM PUBLIC;


--
-- Name: FUNCTION _event_columns(); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._event_columns() FROM PUBLIC;


--
-- Name: FUNCTION _expire_history(q rowpost._queue); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._expire_history(q rowpost._queue) FROM PUBLIC;


--
-- Name: FUNCTION _explain_not_requeued(q rowpost._queue, ids bigint[]); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._explain_not_requeued(q rowpost._queue, ids bigint[]) FROM PUBLIC;


--
-- Name: FUNCTION _fail_view_item(capture integer, key text, backfill bigint, link integer, changed rowpost._image, cause text); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._fail_view_item(capture integer, key text, backfill bigint, link integer, changed rowpost._image, cause text) FROM PUBLIC;


--
-- Name: FUNCTION _file_tag(relation regclass); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._file_tag(relation regclass) FROM PUBLIC;


--
-- Name: FUNCTION _fill(template text, parts jsonb); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._fill(template text, parts jsonb) FROM PUBLIC;


--
-- Name: FUNCTION _filter_condition(source regclass, filter text, alias text); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._filter_condition(source regclass, filter text, alias text) FROM PUBLIC;


--
-- Name: FUNCTION _filter_flaw(tree text); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._filter_flaw(tree text) FROM PUBLIC;


--
-- Name: FUNCTION _filter_sql(c rowpost._capture); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._filter_sql(c rowpost._capture) FROM PUBLIC;


--
-- Name: FUNCTION _find_documents(capture integer, keys text[], whole boolean, by_text boolean); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._find_documents(capture integer, keys text[], whole boolean, by_text boolean) FROM PUBLIC;


--
-- Name: FUNCTION _fingerprints(queue_id integer, captures integer[], worker_version integer); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._fingerprints(queue_id integer, captures integer[], worker_version integer) FROM PUBLIC;


--
-- Name: FUNCTION _finish_capture(queue text, source regclass, lent text[]); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._finish_capture(queue text, source regclass, lent text[]) FROM PUBLIC;


--
-- Name: FUNCTION _finish_view(queue text, capture integer, lent jsonb); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._finish_view(queue text, capture integer, lent jsonb) FROM PUBLIC;


--
-- Name: FUNCTION _first_part(); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._first_part() FROM PUBLIC;


--
-- Name: FUNCTION _follow(c rowpost._capture, today jsonb); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._follow(c rowpost._capture, today jsonb) FROM PUBLIC;


--
-- Name: FUNCTION _follow_names(c rowpost._capture, present text[], restored boolean); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._follow_names(c rowpost._capture, present text[], restored boolean) FROM PUBLIC;


--
-- Name: FUNCTION _followed(c rowpost._capture); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._followed(c rowpost._capture) FROM PUBLIC;


--
-- Name: FUNCTION _former_capture(q rowpost._queue, relation regclass); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._former_capture(q rowpost._queue, relation regclass) FROM PUBLIC;


--
-- Name: FUNCTION _free_segment(q rowpost._queue); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._free_segment(q rowpost._queue) FROM PUBLIC;


--
-- Name: FUNCTION _from_utf8(bytes bytea); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._from_utf8(bytes bytea) FROM PUBLIC;


--
-- Name: FUNCTION _full_xid(short xid); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._full_xid(short xid) FROM PUBLIC;


--
-- Name: FUNCTION _generate_all_events(); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._generate_all_events() FROM PUBLIC;


--
-- Name: FUNCTION _generate_capture(c rowpost._capture); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._generate_capture(c rowpost._capture) FROM PUBLIC;


--
-- Name: FUNCTION _generate_emit(q rowpost._queue); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._generate_emit(q rowpost._queue) FROM PUBLIC;


--
-- Name: FUNCTION _generate_queue_ids(); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._generate_queue_ids() FROM PUBLIC;


--
-- Name: FUNCTION _generate_view_capture(c rowpost._capture); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._generate_view_capture(c rowpost._capture) FROM PUBLIC;


--
-- Name: FUNCTION _generate_writers(q rowpost._queue); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._generate_writers(q rowpost._queue) FROM PUBLIC;


--
-- Name: FUNCTION _has_changes(link integer, parts bigint[]); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._has_changes(link integer, parts bigint[]) FROM PUBLIC;


--
-- Name: FUNCTION _has_events(segment regclass); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._has_events(segment regclass) FROM PUBLIC;


--
-- Name: FUNCTION _has_key_sql(c rowpost._capture, by_text boolean); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._has_key_sql(c rowpost._capture, by_text boolean) FROM PUBLIC;


--
-- Name: FUNCTION _has_money(type oid); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._has_money(type oid) FROM PUBLIC;


--
-- Name: FUNCTION _has_names(relation regclass, numbers jsonb); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._has_names(relation regclass, numbers jsonb) FROM PUBLIC;


--
-- Name: FUNCTION _has_parallel_dump(); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._has_parallel_dump() FROM PUBLIC;


--
-- Name: FUNCTION _has_pending(queue_id integer, events integer); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._has_pending(queue_id integer, events integer) FROM PUBLIC;


--
-- Name: FUNCTION _hash(c rowpost._capture, image rowpost._image); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._hash(c rowpost._capture, image rowpost._image) FROM PUBLIC;


--
-- Name: FUNCTION _hash_sql(c rowpost._capture, image text); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._hash_sql(c rowpost._capture, image text) FROM PUBLIC;


--
-- Name: FUNCTION _hold_backlog(queue_id integer, lane smallint); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._hold_backlog(queue_id integer, lane smallint) FROM PUBLIC;


--
-- Name: FUNCTION _image_of(names text[], texts text[]); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._image_of(names text[], texts text[]) FROM PUBLIC;


--
-- Name: FUNCTION _image_sql(c rowpost._capture); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._image_sql(c rowpost._capture) FROM PUBLIC;


--
-- Name: FUNCTION _insert_sql(q rowpost._queue, capture_id integer, indent integer); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._insert_sql(q rowpost._queue, capture_id integer, indent integer) FROM PUBLIC;


--
-- Name: FUNCTION _install_capture(queue text, source regclass, columns text[], except_columns text[], filter text, key text[], always boolean, replace boolean, send_new_columns boolean); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._install_capture(queue text, source regclass, columns text[], except_columns text[], filter text, key text[], always boolean, replace boolean, send_new_columns boolean) FROM PUBLIC;


--
-- Name: FUNCTION _install_view(queue text, capture integer, needs_triggers boolean, removed rowpost._link[]); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._install_view(queue text, capture integer, needs_triggers boolean, removed rowpost._link[]) FROM PUBLIC;


--
-- Name: FUNCTION _is_backfilling(queue_id integer); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._is_backfilling(queue_id integer) FROM PUBLIC;


--
-- Name: FUNCTION _is_building(b rowpost._backfill); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._is_building(b rowpost._backfill) FROM PUBLIC;


--
-- Name: FUNCTION _is_captured(q rowpost._queue, relation regclass); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._is_captured(q rowpost._queue, relation regclass) FROM PUBLIC;


--
-- Name: FUNCTION _is_empty_view_part(capture integer, number bigint); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._is_empty_view_part(capture integer, number bigint) FROM PUBLIC;


--
-- Name: FUNCTION _is_open(seal rowpost._seal, number bigint); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._is_open(seal rowpost._seal, number bigint) FROM PUBLIC;


--
-- Name: FUNCTION _is_portable(image rowpost._image, context text); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._is_portable(image rowpost._image, context text) FROM PUBLIC;


--
-- Name: FUNCTION _is_row_error(capture integer, state text, keys text[]); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._is_row_error(capture integer, state text, keys text[]) FROM PUBLIC;


--
-- Name: FUNCTION _is_running(id xid); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._is_running(id xid) FROM PUBLIC;


--
-- Name: FUNCTION _is_view(c rowpost._capture); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._is_view(c rowpost._capture) FROM PUBLIC;


--
-- Name: FUNCTION _items(list jsonb); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._items(list jsonb) FROM PUBLIC;


--
-- Name: FUNCTION _jsonb(image public.hstore); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._jsonb(image public.hstore) FROM PUBLIC;


--
-- Name: FUNCTION _key_argument(source regclass); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._key_argument(source regclass) FROM PUBLIC;


--
-- Name: FUNCTION _key_columns(c rowpost._capture); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._key_columns(c rowpost._capture) FROM PUBLIC;


--
-- Name: FUNCTION _key_kinds(source regclass, names text[]); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._key_kinds(source regclass, names text[]) FROM PUBLIC;


--
-- Name: FUNCTION _key_rows_sql(c rowpost._capture, statement text); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._key_rows_sql(c rowpost._capture, statement text) FROM PUBLIC;


--
-- Name: FUNCTION _key_sql(c rowpost._capture); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._key_sql(c rowpost._capture) FROM PUBLIC;


--
-- Name: FUNCTION _key_text_sql(texts text[]); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._key_text_sql(texts text[]) FROM PUBLIC;


--
-- Name: FUNCTION _key_texts(key_text text, columns integer); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._key_texts(key_text text, columns integer) FROM PUBLIC;


--
-- Name: FUNCTION _keys_by_links_sql(capture integer, after text[], last text[], most bigint); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._keys_by_links_sql(capture integer, after text[], last text[], most bigint) FROM PUBLIC;


--
-- Name: FUNCTION _keys_in_table(capture integer, after text[], last text[], most bigint); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._keys_in_table(capture integer, after text[], last text[], most bigint) FROM PUBLIC;


--
-- Name: FUNCTION _keys_sql(c rowpost._capture, by_text boolean); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._keys_sql(c rowpost._capture, by_text boolean) FROM PUBLIC;


--
-- Name: FUNCTION _last_replayed_events(q rowpost._queue); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._last_replayed_events(q rowpost._queue) FROM PUBLIC;


--
-- Name: FUNCTION _leased_keys_sql(queue_id integer); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._leased_keys_sql(queue_id integer) FROM PUBLIC;


--
-- Name: FUNCTION _lend_rights(source regclass); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._lend_rights(source regclass) FROM PUBLIC;


--
-- Name: FUNCTION _lend_sequences(tables regclass[]); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._lend_sequences(tables regclass[]) FROM PUBLIC;


--
-- Name: FUNCTION _lend_table(source regclass); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._lend_table(source regclass) FROM PUBLIC;


--
-- Name: FUNCTION _link_keys_sql(c rowpost._capture, l rowpost._link, changed text); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._link_keys_sql(c rowpost._capture, l rowpost._link, changed text) FROM PUBLIC;


--
-- Name: FUNCTION _link_names(l rowpost._link); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._link_names(l rowpost._link) FROM PUBLIC;


--
-- Name: FUNCTION _link_sql(c rowpost._capture, l rowpost._link); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._link_sql(c rowpost._capture, l rowpost._link) FROM PUBLIC;


--
-- Name: FUNCTION _link_step(capture integer, link integer, most integer); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._link_step(capture integer, link integer, most integer) FROM PUBLIC;


--
-- Name: FUNCTION _links_to_install(queue text, capture integer); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._links_to_install(queue text, capture integer) FROM PUBLIC;


--
-- Name: FUNCTION _load_begin(queue text, backfill bigint, after text[]); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._load_begin(queue text, backfill bigint, after text[]) FROM PUBLIC;


--
-- Name: FUNCTION _load_end(backfill bigint, after text[], last text[], present text[], loaded bigint); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._load_end(backfill bigint, after text[], last text[], present text[], loaded bigint) FROM PUBLIC;


--
-- Name: FUNCTION _load_excludes_sql(c rowpost._capture, present text[]); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._load_excludes_sql(c rowpost._capture, present text[]) FROM PUBLIC;


--
-- Name: FUNCTION _load_plan(queue text, chunk integer); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._load_plan(queue text, chunk integer) FROM PUBLIC;


--
-- Name: FUNCTION _load_refuse_row(); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._load_refuse_row() FROM PUBLIC;


--
-- Name: FUNCTION _load_rows(backfill bigint, after text[], last text[], names text[], present text[]); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._load_rows(backfill bigint, after text[], last text[], names text[], present text[]) FROM PUBLIC;


--
-- Name: FUNCTION _lock_installation(); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._lock_installation() FROM PUBLIC;


--
-- Name: FUNCTION _lock_lanes_of(queue_id integer, ids bigint[]); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._lock_lanes_of(queue_id integer, ids bigint[]) FROM PUBLIC;


--
-- Name: FUNCTION _lock_producer(queue text, producer uuid); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._lock_producer(queue text, producer uuid) FROM PUBLIC;


--
-- Name: FUNCTION _lock_queue(queue text, levels text[]); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._lock_queue(queue text, levels text[]) FROM PUBLIC;


--
-- Name: FUNCTION _lock_tables(tables regclass[], exclusive boolean); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._lock_tables(tables regclass[], exclusive boolean) FROM PUBLIC;


--
-- Name: FUNCTION _lock_unchanged(c rowpost._capture); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._lock_unchanged(c rowpost._capture) FROM PUBLIC;


--
-- Name: FUNCTION _lock_view_part(pointer regclass); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._lock_view_part(pointer regclass) FROM PUBLIC;


--
-- Name: FUNCTION _mark_stale(capture integer, keys text[], bulk boolean, backfill bigint, since timestamp with time zone); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._mark_stale(capture integer, keys text[], bulk boolean, backfill bigint, since timestamp with time zone) FROM PUBLIC;


--
-- Name: FUNCTION _may(queue_id integer, levels text[]); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._may(queue_id integer, levels text[]) FROM PUBLIC;


--
-- Name: FUNCTION _may_be_changing(xmax xid, relation oid); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._may_be_changing(xmax xid, relation oid) FROM PUBLIC;


--
-- Name: FUNCTION _may_be_row_error(state text); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._may_be_row_error(state text) FROM PUBLIC;


--
-- Name: FUNCTION _members(source regclass); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._members(source regclass) FROM PUBLIC;


--
-- Name: FUNCTION _mentions(query text, name text); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._mentions(query text, name text) FROM PUBLIC;


--
-- Name: FUNCTION _merge_stale(capture integer); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._merge_stale(capture integer) FROM PUBLIC;


--
-- Name: FUNCTION _mixed(record_hash bigint); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._mixed(record_hash bigint) FROM PUBLIC;


--
-- Name: FUNCTION _names_now(c rowpost._capture, names text[], present text[], restored boolean); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._names_now(c rowpost._capture, names text[], present text[], restored boolean) FROM PUBLIC;


--
-- Name: FUNCTION _needs_capture(queue text, source regclass, columns text[], except_columns text[], filter text, key text[], always boolean, replace boolean, send_new_columns boolean); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._needs_capture(queue text, source regclass, columns text[], except_columns text[], filter text, key text[], always boolean, replace boolean, send_new_columns boolean) FROM PUBLIC;


--
-- Name: FUNCTION _newest_events(queue_id integer, most integer); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._newest_events(queue_id integer, most integer) FROM PUBLIC;


--
-- Name: FUNCTION _next_event_id(); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._next_event_id() FROM PUBLIC;


--
-- Name: FUNCTION _note_abandoned(queue_id integer, lanes smallint[], blamed smallint[], for_copy boolean, sizes integer[]); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._note_abandoned(queue_id integer, lanes smallint[], blamed smallint[], for_copy boolean, sizes integer[]) FROM PUBLIC;


--
-- Name: FUNCTION _note_marked(queue_id integer, lanes smallint[], most_crashes integer); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._note_marked(queue_id integer, lanes smallint[], most_crashes integer) FROM PUBLIC;


--
-- Name: FUNCTION _note_outage(queue text, summary bytea, fix bytea); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._note_outage(queue text, summary bytea, fix bytea) FROM PUBLIC;


--
-- Name: FUNCTION _note_sink(queue text, is_copy boolean); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._note_sink(queue text, is_copy boolean) FROM PUBLIC;


--
-- Name: FUNCTION _note_view_error(capture integer, link integer, cause text); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._note_view_error(capture integer, link integer, cause text) FROM PUBLIC;


--
-- Name: FUNCTION _observe(c rowpost._capture); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._observe(c rowpost._capture) FROM PUBLIC;


--
-- Name: FUNCTION _observe_columns(c rowpost._capture); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._observe_columns(c rowpost._capture) FROM PUBLIC;


--
-- Name: FUNCTION _observe_view(c rowpost._capture, epoch jsonb); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._observe_view(c rowpost._capture, epoch jsonb) FROM PUBLIC;


--
-- Name: FUNCTION _oldest_pending(queue_id integer); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._oldest_pending(queue_id integer) FROM PUBLIC;


--
-- Name: FUNCTION _open_part(q rowpost._queue, part bigint, parent_bytes bigint); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._open_part(q rowpost._queue, part bigint, parent_bytes bigint) FROM PUBLIC;


--
-- Name: FUNCTION _open_pending_sql(queue integer); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._open_pending_sql(queue integer) FROM PUBLIC;


--
-- Name: FUNCTION _order_sql(c rowpost._capture); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._order_sql(c rowpost._capture) FROM PUBLIC;


--
-- Name: FUNCTION _own_nodes(query jsonb, node_type text); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._own_nodes(query jsonb, node_type text) FROM PUBLIC;


--
-- Name: FUNCTION _own_row(c rowpost._capture, relation regclass, version tid, image rowpost._image, fallback rowpost._image); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._own_row(c rowpost._capture, relation regclass, version tid, image rowpost._image, fallback rowpost._image) FROM PUBLIC;


--
-- Name: FUNCTION _owner(); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._owner() FROM PUBLIC;


--
-- Name: FUNCTION _park(queue_id integer, marks jsonb, texts bytea[]); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._park(queue_id integer, marks jsonb, texts bytea[]) FROM PUBLIC;


--
-- Name: FUNCTION _park_unsent(queue_id integer, lane smallint, ids bigint[], status text, reason text); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._park_unsent(queue_id integer, lane smallint, ids bigint[], status text, reason text) FROM PUBLIC;


--
-- Name: FUNCTION _parked_keys(queue_id integer, hashes bigint[], claimed bigint[], for_copy boolean); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._parked_keys(queue_id integer, hashes bigint[], claimed bigint[], for_copy boolean) FROM PUBLIC;


--
-- Name: FUNCTION _pass_on_rights(relation regclass, rights text[]); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._pass_on_rights(relation regclass, rights text[]) FROM PUBLIC;


--
-- Name: FUNCTION _pending_keys(c rowpost._capture, most integer, OUT is_long boolean, OUT keys rowpost._image); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._pending_keys(c rowpost._capture, most integer, OUT is_long boolean, OUT keys rowpost._image) FROM PUBLIC;


--
-- Name: FUNCTION _pick_sql(c rowpost._capture); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._pick_sql(c rowpost._capture) FROM PUBLIC;


--
-- Name: FUNCTION _plan_links(queue text, source regclass, key text[], tables regclass[], queries text[], replace boolean); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._plan_links(queue text, source regclass, key text[], tables regclass[], queries text[], replace boolean) FROM PUBLIC;


--
-- Name: FUNCTION _portable_type(type oid, modifier integer); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._portable_type(type oid, modifier integer) FROM PUBLIC;


--
-- Name: FUNCTION _possible_keys(capture integer, after text[], last text[], most bigint); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._possible_keys(capture integer, after text[], last text[], most bigint) FROM PUBLIC;


--
-- Name: FUNCTION _privileges(); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._privileges() FROM PUBLIC;


--
-- Name: FUNCTION _problems(); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._problems() FROM PUBLIC;
GRANT ALL ON FUNCTION rowpost._problems() TO pg_monitor;


--
-- Name: FUNCTION _problems_of_capture(q rowpost._queue, stored rowpost._capture); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._problems_of_capture(q rowpost._queue, stored rowpost._capture) FROM PUBLIC;


--
-- Name: FUNCTION _problems_of_columns(q rowpost._queue, c rowpost._capture); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._problems_of_columns(q rowpost._queue, c rowpost._capture) FROM PUBLIC;


--
-- Name: FUNCTION _problems_of_events(q rowpost._queue); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._problems_of_events(q rowpost._queue) FROM PUBLIC;


--
-- Name: FUNCTION _problems_of_publications(); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._problems_of_publications() FROM PUBLIC;


--
-- Name: FUNCTION _problems_of_queue(q rowpost._queue); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._problems_of_queue(q rowpost._queue) FROM PUBLIC;


--
-- Name: FUNCTION _problems_of_schemas(q rowpost._queue); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._problems_of_schemas(q rowpost._queue) FROM PUBLIC;


--
-- Name: FUNCTION _problems_of_sequences(q rowpost._queue); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._problems_of_sequences(q rowpost._queue) FROM PUBLIC;


--
-- Name: FUNCTION _problems_of_view(q rowpost._queue, stored rowpost._capture); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._problems_of_view(q rowpost._queue, stored rowpost._capture) FROM PUBLIC;


--
-- Name: FUNCTION _purge_views(captures integer[]); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._purge_views(captures integer[]) FROM PUBLIC;


--
-- Name: FUNCTION _query_tree(source regclass); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._query_tree(source regclass) FROM PUBLIC;


--
-- Name: FUNCTION _query_view(statement text, changed rowpost._image[]); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._query_view(statement text, changed rowpost._image[]) FROM PUBLIC;


--
-- Name: FUNCTION _queue_documents(capture integer, keys text[], found_keys text[], documents rowpost._image[], op "char", backfill bigint); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._queue_documents(capture integer, keys text[], found_keys text[], documents rowpost._image[], op "char", backfill bigint) FROM PUBLIC;


--
-- Name: FUNCTION _queue_figures(queue_id integer, OUT pending bigint, OUT retrying bigint, OUT held bigint, OUT failed bigint, OUT oldest_pending_age interval, OUT bytes bigint, OUT views text[], OUT unbuilt bigint, OUT replaying boolean, OUT awaiting_route bigint, OUT leased bigint); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._queue_figures(queue_id integer, OUT pending bigint, OUT retrying bigint, OUT held bigint, OUT failed bigint, OUT oldest_pending_age interval, OUT bytes bigint, OUT views text[], OUT unbuilt bigint, OUT replaying boolean, OUT awaiting_route bigint, OUT leased bigint) FROM PUBLIC;
GRANT ALL ON FUNCTION rowpost._queue_figures(queue_id integer, OUT pending bigint, OUT retrying bigint, OUT held bigint, OUT failed bigint, OUT oldest_pending_age interval, OUT bytes bigint, OUT views text[], OUT unbuilt bigint, OUT replaying boolean, OUT awaiting_route bigint, OUT leased bigint) TO pg_monitor;


--
-- Name: FUNCTION _queue_for(queue text, levels text[]); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._queue_for(queue text, levels text[]) FROM PUBLIC;


--
-- Name: FUNCTION _queue_id(queue text); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._queue_id(queue text) FROM PUBLIC;


--
-- Name: FUNCTION _queues_for(levels text[]); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._queues_for(levels text[]) FROM PUBLIC;
GRANT ALL ON FUNCTION rowpost._queues_for(levels text[]) TO pg_monitor;


--
-- Name: FUNCTION _range_sql(c rowpost._capture, after text[], last text[]); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._range_sql(c rowpost._capture, after text[], last text[]) FROM PUBLIC;


--
-- Name: FUNCTION _read_money(image_text text, INOUT value anyelement); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._read_money(image_text text, INOUT value anyelement) FROM PUBLIC;


--
-- Name: FUNCTION _read_paths(source regclass, key text[]); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._read_paths(source regclass, key text[]) FROM PUBLIC;


--
-- Name: FUNCTION _record_lent_schema(source regclass, lent text[]); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._record_lent_schema(source regclass, lent text[]) FROM PUBLIC;


--
-- Name: FUNCTION _record_lent_sequences(lent regclass[]); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._record_lent_sequences(lent regclass[]) FROM PUBLIC;


--
-- Name: FUNCTION _record_shape(c rowpost._capture); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._record_shape(c rowpost._capture) FROM PUBLIC;


--
-- Name: FUNCTION _refresh(queue text); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._refresh(queue text) FROM PUBLIC;


--
-- Name: FUNCTION _refresh_capture(capture_id integer); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._refresh_capture(capture_id integer) FROM PUBLIC;


--
-- Name: FUNCTION _register_capture(queue text, source regclass, columns text[], except_columns text[], filter text, key text[], always boolean, replace boolean, send_new_columns boolean, OUT new_id integer, OUT fires_always boolean); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._register_capture(queue text, source regclass, columns text[], except_columns text[], filter text, key text[], always boolean, replace boolean, send_new_columns boolean, OUT new_id integer, OUT fires_always boolean) FROM PUBLIC;


--
-- Name: FUNCTION _register_producer(queue text, producer uuid); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._register_producer(queue text, producer uuid) FROM PUBLIC;


--
-- Name: FUNCTION _register_schema(queue text, schema text, except_tables text[]); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._register_schema(queue text, schema text, except_tables text[]) FROM PUBLIC;


--
-- Name: FUNCTION _register_view(queue text, source regclass, key text[], tables regclass[], queries text[], path name[], replace boolean, time_zone text, always boolean, OUT capture integer, OUT needs_triggers boolean, OUT removed rowpost._link[]); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._register_view(queue text, source regclass, key text[], tables regclass[], queries text[], path name[], replace boolean, time_zone text, always boolean, OUT capture integer, OUT needs_triggers boolean, OUT removed rowpost._link[]) FROM PUBLIC;


--
-- Name: FUNCTION _rekey(q rowpost._queue, c rowpost._capture); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._rekey(q rowpost._queue, c rowpost._capture) FROM PUBLIC;


--
-- Name: FUNCTION _release(queue_id integer, hashes bigint[], at_least integer); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._release(queue_id integer, hashes bigint[], at_least integer) FROM PUBLIC;


--
-- Name: FUNCTION _remember_key(hash bigint, relation oid, version tid); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._remember_key(hash bigint, relation oid, version tid) FROM PUBLIC;


--
-- Name: FUNCTION _remembered(c rowpost._capture, relation regclass, image rowpost._image); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._remembered(c rowpost._capture, relation regclass, image rowpost._image) FROM PUBLIC;


--
-- Name: FUNCTION _remove_links(capture integer, kept regclass[]); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._remove_links(capture integer, kept regclass[]) FROM PUBLIC;


--
-- Name: FUNCTION _remove_producers(queue text, producers uuid[]); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._remove_producers(queue text, producers uuid[]) FROM PUBLIC;


--
-- Name: FUNCTION _rename_changes(link integer, numbers jsonb); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._rename_changes(link integer, numbers jsonb) FROM PUBLIC;


--
-- Name: FUNCTION _repair_delete(capture integer, keys jsonb, by_text boolean, lock_millis integer); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._repair_delete(capture integer, keys jsonb, by_text boolean, lock_millis integer) FROM PUBLIC;


--
-- Name: FUNCTION _repair_send(capture integer, keys jsonb); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._repair_send(capture integer, keys jsonb) FROM PUBLIC;


--
-- Name: FUNCTION _repair_view(capture integer, keys jsonb); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._repair_view(capture integer, keys jsonb) FROM PUBLIC;


--
-- Name: FUNCTION _replay_progress(queue text, OUT pending bigint, OUT parked bigint); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._replay_progress(queue text, OUT pending bigint, OUT parked bigint) FROM PUBLIC;


--
-- Name: FUNCTION _replay_sql(q rowpost._queue, since timestamp with time zone, until timestamp with time zone, ids bigint[]); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._replay_sql(q rowpost._queue, since timestamp with time zone, until timestamp with time zone, ids bigint[]) FROM PUBLIC;


--
-- Name: FUNCTION _replay_step(queue text, chunk integer); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._replay_step(queue text, chunk integer) FROM PUBLIC;


--
-- Name: FUNCTION _requeue(queue_id integer, ids bigint[]); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._requeue(queue_id integer, ids bigint[]) FROM PUBLIC;


--
-- Name: FUNCTION _require_read_committed(subject text, purpose text); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._require_read_committed(subject text, purpose text) FROM PUBLIC;


--
-- Name: FUNCTION _reset_crashes(queue_id integer, lanes smallint[]); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._reset_crashes(queue_id integer, lanes smallint[]) FROM PUBLIC;


--
-- Name: FUNCTION _restart_backfills(of_capture integer); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._restart_backfills(of_capture integer) FROM PUBLIC;


--
-- Name: FUNCTION _restore_probes(queue_id integer); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._restore_probes(queue_id integer) FROM PUBLIC;


--
-- Name: FUNCTION _retire_producer(queue text, producer uuid); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._retire_producer(queue text, producer uuid) FROM PUBLIC;


--
-- Name: FUNCTION _retired_producers(queue text); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._retired_producers(queue text) FROM PUBLIC;


--
-- Name: FUNCTION _rotate_segments(q rowpost._queue); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._rotate_segments(q rowpost._queue) FROM PUBLIC;


--
-- Name: FUNCTION _run_link(capture integer, link integer, statement text, changed rowpost._image[], since timestamp with time zone, alone boolean); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._run_link(capture integer, link integer, statement text, changed rowpost._image[], since timestamp with time zone, alone boolean) FROM PUBLIC;


--
-- Name: FUNCTION _run_view(settings jsonb, statement text, changed rowpost._image[], row_type anyelement); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._run_view(settings jsonb, statement text, changed rowpost._image[], row_type anyelement) FROM PUBLIC;


--
-- Name: FUNCTION _safe_message(state text, message text, context text); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._safe_message(state text, message text, context text) FROM PUBLIC;


--
-- Name: FUNCTION _same_columns(c rowpost._capture, names text[], present text[], restored boolean); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._same_columns(c rowpost._capture, names text[], present text[], restored boolean) FROM PUBLIC;


--
-- Name: FUNCTION _same_names_sql(c rowpost._capture); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._same_names_sql(c rowpost._capture) FROM PUBLIC;


--
-- Name: FUNCTION _schedule_probe(queue_id integer, route text, delay interval); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._schedule_probe(queue_id integer, route text, delay interval) FROM PUBLIC;


--
-- Name: FUNCTION _seal_part(q rowpost._queue); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._seal_part(q rowpost._queue) FROM PUBLIC;


--
-- Name: FUNCTION _seal_segment(q rowpost._queue, segment regclass); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._seal_segment(q rowpost._queue, segment regclass) FROM PUBLIC;


--
-- Name: FUNCTION _sees_truncate(c rowpost._capture, member regclass); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._sees_truncate(c rowpost._capture, member regclass) FROM PUBLIC;


--
-- Name: FUNCTION _segments(q rowpost._queue, of_kind text); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._segments(q rowpost._queue, of_kind text) FROM PUBLIC;


--
-- Name: FUNCTION _segments_lock(queue_id integer); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._segments_lock(queue_id integer) FROM PUBLIC;


--
-- Name: FUNCTION _send_sql(image text); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._send_sql(image text) FROM PUBLIC;


--
-- Name: FUNCTION _send_utf8(image rowpost._image); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._send_utf8(image rowpost._image) FROM PUBLIC;


--
-- Name: FUNCTION _sends_new_columns(existing rowpost._capture, except_columns text[], given boolean, replace boolean); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._sends_new_columns(existing rowpost._capture, except_columns text[], given boolean, replace boolean) FROM PUBLIC;


--
-- Name: FUNCTION _sent_columns(c rowpost._capture, present text[]); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._sent_columns(c rowpost._capture, present text[]) FROM PUBLIC;


--
-- Name: FUNCTION _session_settings(); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._session_settings() FROM PUBLIC;


--
-- Name: FUNCTION _shell_word(word text); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._shell_word(word text) FROM PUBLIC;


--
-- Name: FUNCTION _sorted(names text[]); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._sorted(names text[]) FROM PUBLIC;


--
-- Name: FUNCTION _source_name(c rowpost._capture); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._source_name(c rowpost._capture) FROM PUBLIC;


--
-- Name: FUNCTION _stale_of(capture integer); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._stale_of(capture integer) FROM PUBLIC;


--
-- Name: FUNCTION _start_backfill(queue text, relation regclass, filter text, checked_table regclass); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._start_backfill(queue text, relation regclass, filter text, checked_table regclass) FROM PUBLIC;


--
-- Name: FUNCTION _storage(queue_id integer); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._storage(queue_id integer) FROM PUBLIC;


--
-- Name: FUNCTION _suspect(capture_id integer, reason text); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._suspect(capture_id integer, reason text) FROM PUBLIC;


--
-- Name: FUNCTION _table_sql(source regclass); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._table_sql(source regclass) FROM PUBLIC;


--
-- Name: FUNCTION _tables(queue text); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._tables(queue text) FROM PUBLIC;


--
-- Name: FUNCTION _take_back_rights(source regclass, rights text[]); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._take_back_rights(source regclass, rights text[]) FROM PUBLIC;


--
-- Name: FUNCTION _tidy(queue text, delivering boolean); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._tidy(queue text, delivering boolean) FROM PUBLIC;


--
-- Name: FUNCTION _tidy_view_parts(capture integer); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._tidy_view_parts(capture integer) FROM PUBLIC;


--
-- Name: FUNCTION _tidy_views(q rowpost._queue); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._tidy_views(q rowpost._queue) FROM PUBLIC;


--
-- Name: FUNCTION _time_zone_name(time_zone text); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._time_zone_name(time_zone text) FROM PUBLIC;


--
-- Name: FUNCTION _trace_column(expression jsonb, scopes jsonb); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._trace_column(expression jsonb, scopes jsonb) FROM PUBLIC;


--
-- Name: FUNCTION _trace_conditions(query jsonb, scopes jsonb); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._trace_conditions(query jsonb, scopes jsonb) FROM PUBLIC;


--
-- Name: FUNCTION _trace_edge(comparison jsonb, a jsonb, b jsonb); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._trace_edge(comparison jsonb, a jsonb, b jsonb) FROM PUBLIC;


--
-- Name: FUNCTION _trace_query(query jsonb, scopes jsonb, prefix text, OUT reads jsonb, OUT edges jsonb, OUT result jsonb); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._trace_query(query jsonb, scopes jsonb, prefix text, OUT reads jsonb, OUT edges jsonb, OUT result jsonb) FROM PUBLIC;


--
-- Name: FUNCTION _trace_result(query jsonb, scopes jsonb); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._trace_result(query jsonb, scopes jsonb) FROM PUBLIC;


--
-- Name: FUNCTION _try_lock_lanes(queue_id integer, lanes smallint[]); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._try_lock_lanes(queue_id integer, lanes smallint[]) FROM PUBLIC;


--
-- Name: FUNCTION _type_versions(source regclass); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._type_versions(source regclass) FROM PUBLIC;


--
-- Name: FUNCTION _typed_columns(relation regclass); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._typed_columns(relation regclass) FROM PUBLIC;


--
-- Name: FUNCTION _unbuilt_queues(queue_ids integer[]); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._unbuilt_queues(queue_ids integer[]) FROM PUBLIC;


--
-- Name: FUNCTION _uncapture_all(queue text); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._uncapture_all(queue text) FROM PUBLIC;


--
-- Name: FUNCTION _uncaptured(queue_id integer, namespace oid, except_tables text[]); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._uncaptured(queue_id integer, namespace oid, except_tables text[]) FROM PUBLIC;


--
-- Name: FUNCTION _undefine_lastval(); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._undefine_lastval() FROM PUBLIC;


--
-- Name: FUNCTION _unique_keys(source regclass); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._unique_keys(source regclass) FROM PUBLIC;


--
-- Name: FUNCTION _unreadable_sequences(tables regclass[]); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._unreadable_sequences(tables regclass[]) FROM PUBLIC;


--
-- Name: FUNCTION _unregister_capture(queue text, source regclass); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._unregister_capture(queue text, source regclass) FROM PUBLIC;


--
-- Name: FUNCTION _unsealed_segments(queue_id integer); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._unsealed_segments(queue_id integer) FROM PUBLIC;


--
-- Name: FUNCTION _unusual_events(plan jsonb, relation regclass, old_row rowpost._image, new_row rowpost._image, outdated tid, reborn boolean); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._unusual_events(plan jsonb, relation regclass, old_row rowpost._image, new_row rowpost._image, outdated tid, reborn boolean) FROM PUBLIC;


--
-- Name: FUNCTION _verify_absent(capture integer, keys jsonb, by_text boolean); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._verify_absent(capture integer, keys jsonb, by_text boolean) FROM PUBLIC;


--
-- Name: FUNCTION _verify_clear(capture integer, suspicions bigint[]); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._verify_clear(capture integer, suspicions bigint[]) FROM PUBLIC;


--
-- Name: FUNCTION _verify_digest(capture integer, after text[], last text[], columns text[], most bigint); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._verify_digest(capture integer, after text[], last text[], columns text[], most bigint) FROM PUBLIC;


--
-- Name: FUNCTION _verify_digest_sql(lines text); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._verify_digest_sql(lines text) FROM PUBLIC;


--
-- Name: FUNCTION _verify_find(capture integer, keys jsonb, by_text boolean); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._verify_find(capture integer, keys jsonb, by_text boolean) FROM PUBLIC;


--
-- Name: FUNCTION _verify_next(capture integer, after text[], size integer); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._verify_next(capture integer, after text[], size integer) FROM PUBLIC;


--
-- Name: FUNCTION _verify_pending(capture integer, up_to bigint); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._verify_pending(capture integer, up_to bigint) FROM PUBLIC;


--
-- Name: FUNCTION _verify_rows(capture integer, after text[], last text[]); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._verify_rows(capture integer, after text[], last text[]) FROM PUBLIC;


--
-- Name: FUNCTION _verify_start(queue text, only_source regclass); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._verify_start(queue text, only_source regclass) FROM PUBLIC;


--
-- Name: FUNCTION _verify_stop_delivery(capture integer); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._verify_stop_delivery(capture integer) FROM PUBLIC;


--
-- Name: FUNCTION _verify_undelivered(capture integer, keys jsonb, by_text boolean); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._verify_undelivered(capture integer, keys jsonb, by_text boolean) FROM PUBLIC;


--
-- Name: FUNCTION _verify_view_absent(capture integer, keys jsonb, by_text boolean); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._verify_view_absent(capture integer, keys jsonb, by_text boolean) FROM PUBLIC;


--
-- Name: FUNCTION _verify_view_digest(capture integer, after text[], last text[], columns text[], most bigint); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._verify_view_digest(capture integer, after text[], last text[], columns text[], most bigint) FROM PUBLIC;


--
-- Name: FUNCTION _verify_view_find(capture integer, keys jsonb, by_text boolean); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._verify_view_find(capture integer, keys jsonb, by_text boolean) FROM PUBLIC;


--
-- Name: FUNCTION _verify_view_keys(keys jsonb); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._verify_view_keys(keys jsonb) FROM PUBLIC;


--
-- Name: FUNCTION _verify_view_look_up(capture integer, keys text[], by_text boolean); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._verify_view_look_up(capture integer, keys text[], by_text boolean) FROM PUBLIC;


--
-- Name: FUNCTION _verify_view_next(capture integer, after text[], size integer); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._verify_view_next(capture integer, after text[], size integer) FROM PUBLIC;


--
-- Name: FUNCTION _verify_view_pending(capture integer, up_to bigint); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._verify_view_pending(capture integer, up_to bigint) FROM PUBLIC;


--
-- Name: FUNCTION _verify_view_rows(capture integer, after text[], last text[]); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._verify_view_rows(capture integer, after text[], last text[]) FROM PUBLIC;


--
-- Name: FUNCTION _verify_view_undelivered(capture integer, keys jsonb, by_text boolean); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._verify_view_undelivered(capture integer, keys jsonb, by_text boolean) FROM PUBLIC;


--
-- Name: FUNCTION _verify_view_unlinked(capture integer, up_to bigint); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._verify_view_unlinked(capture integer, up_to bigint) FROM PUBLIC;


--
-- Name: FUNCTION _view_counts(queue_id integer, OUT pending bigint, OUT failed bigint, OUT oldest timestamp with time zone); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._view_counts(queue_id integer, OUT pending bigint, OUT failed bigint, OUT oldest timestamp with time zone) FROM PUBLIC;


--
-- Name: FUNCTION _view_definition(source regclass); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._view_definition(source regclass) FROM PUBLIC;


--
-- Name: FUNCTION _view_functions(source regclass); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._view_functions(source regclass) FROM PUBLIC;


--
-- Name: FUNCTION _view_key_columns(c rowpost._capture); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._view_key_columns(c rowpost._capture) FROM PUBLIC;


--
-- Name: FUNCTION _view_keys(capture integer, after text[], last text[], most bigint); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._view_keys(capture integer, after text[], last text[], most bigint) FROM PUBLIC;


--
-- Name: FUNCTION _view_lock(capture integer, what text); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._view_lock(capture integer, what text) FROM PUBLIC;


--
-- Name: FUNCTION _view_parts(capture integer, keys text[], after text[], last text[], skip bigint, most bigint, OUT whole_rows text, OUT key_rows text, OUT column_names text[], OUT key_names text[], OUT key_list text, OUT key_texts text, OUT key_text text, OUT image text, OUT given text, OUT is_given text); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._view_parts(capture integer, keys text[], after text[], last text[], skip bigint, most bigint, OUT whole_rows text, OUT key_rows text, OUT column_names text[], OUT key_names text[], OUT key_list text, OUT key_texts text, OUT key_text text, OUT image text, OUT given text, OUT is_given text) FROM PUBLIC;


--
-- Name: FUNCTION _view_pointer(capture integer); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._view_pointer(capture integer) FROM PUBLIC;


--
-- Name: FUNCTION _view_range_end(capture integer, after text[], size integer); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._view_range_end(capture integer, after text[], size integer) FROM PUBLIC;


--
-- Name: FUNCTION _view_range_sql(c rowpost._capture, after text[], last text[]); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._view_range_sql(c rowpost._capture, after text[], last text[]) FROM PUBLIC;


--
-- Name: FUNCTION _view_relations(source regclass); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._view_relations(source regclass) FROM PUBLIC;


--
-- Name: FUNCTION _view_settings(c rowpost._capture); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._view_settings(c rowpost._capture) FROM PUBLIC;


--
-- Name: FUNCTION _view_tables(source regclass); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._view_tables(source regclass) FROM PUBLIC;


--
-- Name: FUNCTION _view_to_read(capture integer); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._view_to_read(capture integer) FROM PUBLIC;


--
-- Name: FUNCTION _view_was_altered(c rowpost._capture); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._view_was_altered(c rowpost._capture) FROM PUBLIC;


--
-- Name: FUNCTION _view_work(queue_id integer); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._view_work(queue_id integer) FROM PUBLIC;


--
-- Name: FUNCTION _views_of(queue_id integer); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._views_of(queue_id integer) FROM PUBLIC;


--
-- Name: FUNCTION _wait_for_claims(queue_id integer); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._wait_for_claims(queue_id integer) FROM PUBLIC;


--
-- Name: FUNCTION _waits_for_route(reason text, route text); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._waits_for_route(reason text, route text) FROM PUBLIC;


--
-- Name: FUNCTION _walk_step(capture integer, most integer); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._walk_step(capture integer, most integer) FROM PUBLIC;


--
-- Name: FUNCTION _was_abandoned(locker xid); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._was_abandoned(locker xid) FROM PUBLIC;


--
-- Name: FUNCTION _was_attached(partition oid); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._was_attached(partition oid) FROM PUBLIC;


--
-- Name: FUNCTION _watched_tables(c rowpost._capture); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._watched_tables(c rowpost._capture) FROM PUBLIC;


--
-- Name: FUNCTION _with_first_name(c rowpost._capture); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._with_first_name(c rowpost._capture) FROM PUBLIC;


--
-- Name: FUNCTION _with_former_names(image rowpost._image, relation oid, numbers jsonb); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._with_former_names(image rowpost._image, relation oid, numbers jsonb) FROM PUBLIC;


--
-- Name: FUNCTION _withheld_columns(c rowpost._capture); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._withheld_columns(c rowpost._capture) FROM PUBLIC;


--
-- Name: FUNCTION _without(names text[], unwanted text[]); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._without(names text[], unwanted text[]) FROM PUBLIC;


--
-- Name: FUNCTION _without_positions(tree text); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._without_positions(tree text) FROM PUBLIC;


--
-- Name: FUNCTION _write_state(queue text, OUT version text, OUT writers text); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._write_state(queue text, OUT version text, OUT writers text) FROM PUBLIC;


--
-- Name: FUNCTION alter_queue(queue text, keep_processed interval); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost.alter_queue(queue text, keep_processed interval) FROM PUBLIC;


--
-- Name: FUNCTION backfill(queue text, source regclass, filter text); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost.backfill(queue text, source regclass, filter text) FROM PUBLIC;


--
-- Name: FUNCTION cancel_backfill(id bigint); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost.cancel_backfill(id bigint) FROM PUBLIC;


--
-- Name: FUNCTION cancel_replay(queue text); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost.cancel_replay(queue text) FROM PUBLIC;


--
-- Name: FUNCTION capture(queue text, source regclass, columns text[], except_columns text[], filter text, key text[], always boolean, replace boolean, send_new_columns boolean); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost.capture(queue text, source regclass, columns text[], except_columns text[], filter text, key text[], always boolean, replace boolean, send_new_columns boolean) FROM PUBLIC;


--
-- Name: FUNCTION capture_schema(queue text, schema text, except_tables text[]); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost.capture_schema(queue text, schema text, except_tables text[]) FROM PUBLIC;


--
-- Name: FUNCTION capture_view(queue text, source regclass, key text[], links jsonb, replace boolean, time_zone text, always boolean); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost.capture_view(queue text, source regclass, key text[], links jsonb, replace boolean, time_zone text, always boolean) FROM PUBLIC;


--
-- Name: FUNCTION create_queue(queue text, lanes integer, keep_processed interval); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost.create_queue(queue text, lanes integer, keep_processed interval) FROM PUBLIC;


--
-- Name: FUNCTION discard(queue text, ids bigint[]); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost.discard(queue text, ids bigint[]) FROM PUBLIC;


--
-- Name: FUNCTION drop_queue(queue text, force boolean); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost.drop_queue(queue text, force boolean) FROM PUBLIC;


--
-- Name: FUNCTION emit(queue text, type text, key text, payload jsonb); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost.emit(queue text, type text, key text, payload jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION rowpost.emit(queue text, type text, key text, payload jsonb) TO pg_monitor;


--
-- Name: FUNCTION grant_access(role text, access text, queue text); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost.grant_access(role text, access text, queue text) FROM PUBLIC;


--
-- Name: FUNCTION pause(queue text); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost.pause(queue text) FROM PUBLIC;


--
-- Name: FUNCTION purge(queue text); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost.purge(queue text) FROM PUBLIC;


--
-- Name: FUNCTION replay(queue text, since timestamp with time zone, until timestamp with time zone, source text, ids bigint[]); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost.replay(queue text, since timestamp with time zone, until timestamp with time zone, source text, ids bigint[]) FROM PUBLIC;


--
-- Name: FUNCTION requeue(queue text); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost.requeue(queue text) FROM PUBLIC;


--
-- Name: FUNCTION requeue(queue text, ids bigint[]); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost.requeue(queue text, ids bigint[]) FROM PUBLIC;


--
-- Name: FUNCTION resume(queue text); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost.resume(queue text) FROM PUBLIC;


--
-- Name: FUNCTION revoke_access(role text, access text, queue text); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost.revoke_access(role text, access text, queue text) FROM PUBLIC;


--
-- Name: FUNCTION uncapture(queue text, source regclass); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost.uncapture(queue text, source regclass) FROM PUBLIC;


--
-- Name: TABLE _installation; Type: ACL; Schema: rowpost; Owner: -
--

GRANT SELECT ON TABLE rowpost._installation TO pg_monitor;


--
-- Name: SEQUENCE _lastval; Type: ACL; Schema: rowpost; Owner: -
--

GRANT SELECT ON SEQUENCE rowpost._lastval TO PUBLIC;


--
-- Name: TABLE backfills; Type: ACL; Schema: rowpost; Owner: -
--

GRANT SELECT ON TABLE rowpost.backfills TO pg_monitor;


--
-- Name: TABLE captures; Type: ACL; Schema: rowpost; Owner: -
--

GRANT SELECT ON TABLE rowpost.captures TO pg_monitor;


--
-- Name: TABLE links; Type: ACL; Schema: rowpost; Owner: -
--

GRANT SELECT ON TABLE rowpost.links TO pg_monitor;


--
-- Name: TABLE problems; Type: ACL; Schema: rowpost; Owner: -
--

GRANT SELECT ON TABLE rowpost.problems TO pg_monitor;


--
-- Name: TABLE queues; Type: ACL; Schema: rowpost; Owner: -
--

GRANT SELECT ON TABLE rowpost.queues TO pg_monitor;


--
-- PostgreSQL database dump complete
--


