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
        )
        SELECT format(CASE WHEN wanted.role IS NULL THEN 'REVOKE %s ON %s FROM %s' ELSE 'GRANT %s ON %s TO %s' END,
            privilege, object, role)
        FROM actual FULL JOIN wanted USING (object, privilege, role)
        WHERE actual.role IS NULL OR wanted.role IS NULL
    LOOP
        EXECUTE command;
    END LOOP;
END $_$;


SET default_tablespace = '';

SET default_table_access_method = heap;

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
    CONSTRAINT _backfill_state_check CHECK ((state = ANY (ARRAY['running'::text, 'done'::text, 'failed'::text, 'cancelled'::text])))
);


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
    narrowed boolean DEFAULT false NOT NULL,
    key_names text[] NOT NULL,
    key_kinds text[] NOT NULL,
    key_lost boolean DEFAULT false NOT NULL,
    granted text[] DEFAULT '{}'::text[] NOT NULL,
    observed jsonb
);


--
-- Name: _backfill_chunk(rowpost._backfill, rowpost._capture, integer); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._backfill_chunk(b rowpost._backfill, c rowpost._capture, chunk integer) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET max_parallel_workers_per_gather TO '0'
    AS $_$
DECLARE
    after constant text := CASE WHEN b.position IS NULL THEN 'true' ELSE _compare_sql(c, '>', b.position) END;
    key_list constant text := (SELECT string_agg(format('new.%I', name), ', ' ORDER BY place) FROM _key_columns(c));
    row_bytes constant bigint := (SELECT sum(pg_table_size(m)) FROM _members(c.source) m) / greatest(b.rows_estimated, 1000);
    last_key text[];
    sent bigint;
BEGIN
    EXECUTE format('SELECT %s FROM (SELECT %s FROM %s WHERE %s ORDER BY %2$s OFFSET $1 LIMIT 1) new',
        _key_sql(c), key_list, _table_sql(c.source), after)
        INTO last_key USING least(chunk - 1, 32000000 / greatest(row_bytes, 1));
    sent := _backfill_range(b, c, after || CASE WHEN last_key IS NULL THEN '' ELSE ' AND ' || _compare_sql(c, '<=', last_key) END);
    UPDATE _backfill SET position = last_key, walked = last_key IS NULL, rows_sent = rows_sent + sent WHERE id = b.id;
END $_$;


--
-- Name: _backfill_range(rowpost._backfill, rowpost._capture, text); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._backfill_range(b rowpost._backfill, c rowpost._capture, range text) RETURNS bigint
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $_$
DECLARE
    rows constant text := format('FROM %s WHERE %s AND %s', _table_sql(c.source), range, _filter_sql(c));
    sent bigint;
BEGIN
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
        $sql$, _enqueue_sql(c, 'r', format('SELECT %s %s FOR SHARE SKIP LOCKED', _image_sql(c), rows), b.id), _key_sql(c), rows)
        INTO sent USING b.id, c.key_names;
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
-- Name: _backfill_step(text, integer); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._backfill_step(queue text, chunk integer) RETURNS boolean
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
    AS $_$
DECLARE
    q _queue := _queue_for(queue, '{worker}');
    b _backfill;
    c _capture;
    waiting bigint;
    unsent boolean;
    moved boolean := false;
BEGIN
    IF current_setting('transaction_isolation') <> 'read committed' THEN
        RAISE invalid_transaction_state USING MESSAGE = 'a backfill needs READ COMMITTED, to queue each row as it is now';
    ELSIF q.paused OR NOT pg_try_advisory_xact_lock('_backfill'::regclass::oid::bigint << 31 | q.id) THEN
        RETURN false;
    END IF;
    FOR b IN SELECT s.* FROM _backfill s JOIN _capture t ON t.id = s.capture_id WHERE t.queue_id = q.id AND state = 'running' ORDER BY s.id LOOP
        BEGIN
            IF NOT b.walked THEN
                EXECUTE format('SELECT count(*) FROM (SELECT FROM _pending_%s LIMIT $1) few', q.id) INTO waiting USING 2 * chunk;
                EXIT WHEN waiting >= 2 * chunk;
            END IF;
            IF NOT b.walked OR EXISTS (SELECT FROM _backfill_skip WHERE backfill_id = b.id) THEN
                SELECT * INTO c FROM _capture WHERE id = b.capture_id;
                IF _table_sql(c.source) IS NULL THEN
                    RAISE undefined_table USING MESSAGE = 'the table was dropped';
                END IF;
                EXECUTE format('SELECT FROM %s LIMIT 0', _table_sql(c.source)); -- Holds off DDL.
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
                        OR EXISTS (SELECT FROM _parked_%1$s WHERE backfill_id = $1 AND status = 'covered')
                    $sql$, q.id) INTO unsent USING b.id;
                CONTINUE WHEN unsent;
                UPDATE _backfill SET state = 'done' WHERE id = b.id AND state = 'running' AND walked;
                DELETE FROM _suspicion WHERE FOUND AND capture_id = b.capture_id AND noted_at < b.started_at;
                moved := true;
            END IF;
        EXCEPTION
            WHEN lock_not_available OR transaction_rollback OR insufficient_resources THEN
                EXIT;
            WHEN OTHERS THEN
                -- A data error may quote a row, and monitors read this.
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
-- Name: _caller(); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._caller() RETURNS name
    LANGUAGE sql STABLE
    RETURN CASE current_setting('role'::text) WHEN 'none'::text THEN SESSION_USER ELSE (current_setting('role'::text))::name END;


--
-- Name: _can_read(regclass); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._can_read(source regclass) RETURNS boolean
    LANGUAGE sql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
    SELECT has_schema_privilege(_owner()::oid, relnamespace, 'USAGE') AND has_table_privilege(_owner()::oid, oid, 'SELECT')
        AND has_table_privilege(_owner()::oid, oid, 'UPDATE')
    FROM pg_class WHERE oid = source
$$;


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
    image _image;
    was _image;
    hash bigint;
    slot bigint;
    usual boolean;
    outdated tid;
    reborn boolean;
    ignored text;
BEGIN
    IF coalesce(TG_ARGV[0], TG_OP) = 'UPDATE' THEN
        op := 'u';
        image := # NEW;
        was := ((# OLD) - '{cost}'::text[]) - image;
        usual := image ?& '{id,cost}'::text[] AND NOT was ?| '{id}'::text[] AND NEW.xmax = '0' AND age(OLD.xmin) > 0;
        IF NOT usual THEN
            usual := image ?& '{id,cost}'::text[] AND NOT was ?| '{id}'::text[] AND NOT (NEW.xmax <> '0' AND current_setting('rowpost.rewritten_1', true) IS NOT DISTINCT FROM 'on');
            ignored := CASE WHEN age(OLD.xmin) <= 0 THEN set_config('rowpost.rewritten_1', 'on', true) END;
        END IF;
    ELSIF coalesce(TG_ARGV[0], TG_OP) = 'INSERT' THEN
        op := 'c';
        image := # NEW;
        usual := image ?& '{id,cost}'::text[] AND NOT (NEW.xmax <> '0' AND current_setting('rowpost.rewritten_1', true) IS NOT DISTINCT FROM 'on');
        ignored := set_config('rowpost.born_1', greatest(NEW.cmin::text::bigint, nullif(current_setting('rowpost.born_1', true), '')::bigint)::text, true);
    ELSIF coalesce(TG_ARGV[0], TG_OP) = 'DELETE' THEN
        op := 'd';
        image := # OLD;
        usual := image ?& '{id,cost}'::text[] AND NOT coalesce(nullif(current_setting('rowpost.born_1', true), '')::bigint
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
            SELECT * FROM _unusual_events('{"id": 1, "key": null, "active": true, "always": false, "filter": null, "source": "16864", "columns": null, "granted": [], "key_lost": false, "narrowed": false, "observed": {"oid": "16864", "name": "public.products", "epoch": "16864 16571 14", "owner": "10", "columns": {"id": {"type": "23", "place": 1, "attnum": 1, "version": "735"}, "cost": {"type": "1700", "place": 4, "attnum": 4, "version": "735"}, "name": {"coll": "100", "type": "25", "place": 2, "attnum": 2, "version": "735"}, "tags": {"coll": "100", "type": "1009", "place": 5, "attnum": 5, "version": "735"}, "price": {"type": "1700", "place": 3, "attnum": 3, "version": "735"}}}, "queue_id": 1, "key_kinds": ["exact"], "key_names": ["id"], "table_name": "products", "schema_name": "public", "known_columns": ["id", "name", "price", "tags"], "except_columns": ["cost"]}', TG_RELID, CASE WHEN op <> 'c' THEN # OLD END, CASE WHEN op <> 'd' THEN # NEW END,
                outdated, reborn)
        LOOP
    slot := pg_sequence_last_value('rowpost._pointer_1');
    IF slot = 1 THEN
        INSERT INTO rowpost._pending_1_1 (id, key_hash, txid, captured_at, capture_id, size, lane, op, key, image, was)
        VALUES (nextval('rowpost._event_id'), hash, txid_current(), clock_timestamp(), '1',
            pg_column_size(image) + coalesce(pg_column_size(was), 0), abs(hash % 4), op, key, image, was);
    ELSIF slot = 2 THEN
        INSERT INTO rowpost._pending_1_2 (id, key_hash, txid, captured_at, capture_id, size, lane, op, key, image, was)
        VALUES (nextval('rowpost._event_id'), hash, txid_current(), clock_timestamp(), '1',
            pg_column_size(image) + coalesce(pg_column_size(was), 0), abs(hash % 4), op, key, image, was);
    ELSIF slot = 3 THEN
        INSERT INTO rowpost._pending_1_3 (id, key_hash, txid, captured_at, capture_id, size, lane, op, key, image, was)
        VALUES (nextval('rowpost._event_id'), hash, txid_current(), clock_timestamp(), '1',
            pg_column_size(image) + coalesce(pg_column_size(was), 0), abs(hash % 4), op, key, image, was);
    ELSE
        INSERT INTO rowpost._pending_1 (id, key_hash, txid, captured_at, capture_id, size, lane, op, key, image, was)
        VALUES (nextval('rowpost._event_id'), hash, txid_current(), clock_timestamp(), '1',
            pg_column_size(image) + coalesce(pg_column_size(was), 0), abs(hash % 4), op, key, image, was);
    END IF;
        END LOOP;
        IF TG_OP = 'UPDATE' THEN
            ignored := set_config('rowpost.born_1', greatest(NEW.cmin::text::bigint, nullif(current_setting('rowpost.born_1', true), '')::bigint)::text, true);
        END IF;
    ELSIF was IS NULL OR NOT was = '' THEN
        image := image - '{cost}'::text[];
        key := image & '{id}'::text[];
        hash := hashtextextended(coalesce(image -> 'id'::text, ''), 1);
    slot := pg_sequence_last_value('rowpost._pointer_1');
    IF slot = 1 THEN
        INSERT INTO rowpost._pending_1_1 (id, key_hash, txid, captured_at, capture_id, size, lane, op, key, image, was)
        VALUES (nextval('rowpost._event_id'), hash, txid_current(), clock_timestamp(), '1',
            pg_column_size(image) + coalesce(pg_column_size(was), 0), abs(hash % 4), op, key, image, was);
    ELSIF slot = 2 THEN
        INSERT INTO rowpost._pending_1_2 (id, key_hash, txid, captured_at, capture_id, size, lane, op, key, image, was)
        VALUES (nextval('rowpost._event_id'), hash, txid_current(), clock_timestamp(), '1',
            pg_column_size(image) + coalesce(pg_column_size(was), 0), abs(hash % 4), op, key, image, was);
    ELSIF slot = 3 THEN
        INSERT INTO rowpost._pending_1_3 (id, key_hash, txid, captured_at, capture_id, size, lane, op, key, image, was)
        VALUES (nextval('rowpost._event_id'), hash, txid_current(), clock_timestamp(), '1',
            pg_column_size(image) + coalesce(pg_column_size(was), 0), abs(hash % 4), op, key, image, was);
    ELSE
        INSERT INTO rowpost._pending_1 (id, key_hash, txid, captured_at, capture_id, size, lane, op, key, image, was)
        VALUES (nextval('rowpost._event_id'), hash, txid_current(), clock_timestamp(), '1',
            pg_column_size(image) + coalesce(pg_column_size(was), 0), abs(hash % 4), op, key, image, was);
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
    image _image;
    was _image;
    hash bigint;
    slot bigint;
    usual boolean;
    outdated tid;
    reborn boolean;
    ignored text;
BEGIN
    IF TG_OP = 'UPDATE' THEN
        op := 'u';
        image := # NEW;
        was := ((# OLD)) - image;
        usual := image ?& '{shop,sku}'::text[] AND NOT was ?| '{shop,sku}'::text[] AND NEW.xmax = '0' AND age(OLD.xmin) > 0;
        IF NOT usual THEN
            usual := image ?& '{shop,sku}'::text[] AND NOT was ?| '{shop,sku}'::text[] AND NOT (NEW.xmax <> '0' AND current_setting('rowpost.rewritten_3', true) IS NOT DISTINCT FROM 'on');
            ignored := CASE WHEN age(OLD.xmin) <= 0 THEN set_config('rowpost.rewritten_3', 'on', true) END;
        END IF;
    ELSIF TG_OP = 'INSERT' THEN
        op := 'c';
        image := # NEW;
        usual := image ?& '{shop,sku}'::text[] AND NOT (NEW.xmax <> '0' AND current_setting('rowpost.rewritten_3', true) IS NOT DISTINCT FROM 'on');
        ignored := set_config('rowpost.born_3', greatest(NEW.cmin::text::bigint, nullif(current_setting('rowpost.born_3', true), '')::bigint)::text, true);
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
            SELECT * FROM _unusual_events('{"id": 3, "key": ["shop", "sku"], "active": true, "always": true, "filter": null, "source": "16871", "columns": null, "granted": [], "key_lost": false, "narrowed": false, "observed": {"oid": "16871", "name": "public.Stock", "epoch": "16871 16571 14", "owner": "10", "columns": {"sku": {"type": "2950", "place": 2, "attnum": 2, "version": "735"}, "shop": {"coll": "100", "type": "25", "place": 1, "attnum": 1, "version": "735"}}}, "queue_id": 2, "key_kinds": ["exact", "exact"], "key_names": ["shop", "sku"], "table_name": "Stock", "schema_name": "public", "known_columns": ["shop", "sku"], "except_columns": null}', TG_RELID, CASE WHEN op <> 'c' THEN # OLD END, CASE WHEN op <> 'd' THEN # NEW END,
                outdated, reborn)
        LOOP
    slot := pg_sequence_last_value('rowpost._pointer_2');
    IF slot = 1 THEN
        INSERT INTO rowpost._pending_2_1 (id, key_hash, txid, captured_at, capture_id, size, lane, op, key, image, was)
        VALUES (nextval('rowpost._event_id'), hash, txid_current(), clock_timestamp(), '3',
            pg_column_size(image) + coalesce(pg_column_size(was), 0), abs(hash % 2), op, key, image, was);
    ELSIF slot = 2 THEN
        INSERT INTO rowpost._pending_2_2 (id, key_hash, txid, captured_at, capture_id, size, lane, op, key, image, was)
        VALUES (nextval('rowpost._event_id'), hash, txid_current(), clock_timestamp(), '3',
            pg_column_size(image) + coalesce(pg_column_size(was), 0), abs(hash % 2), op, key, image, was);
    ELSIF slot = 3 THEN
        INSERT INTO rowpost._pending_2_3 (id, key_hash, txid, captured_at, capture_id, size, lane, op, key, image, was)
        VALUES (nextval('rowpost._event_id'), hash, txid_current(), clock_timestamp(), '3',
            pg_column_size(image) + coalesce(pg_column_size(was), 0), abs(hash % 2), op, key, image, was);
    ELSE
        INSERT INTO rowpost._pending_2 (id, key_hash, txid, captured_at, capture_id, size, lane, op, key, image, was)
        VALUES (nextval('rowpost._event_id'), hash, txid_current(), clock_timestamp(), '3',
            pg_column_size(image) + coalesce(pg_column_size(was), 0), abs(hash % 2), op, key, image, was);
    END IF;
        END LOOP;
        IF TG_OP = 'UPDATE' THEN
            ignored := set_config('rowpost.born_3', greatest(NEW.cmin::text::bigint, nullif(current_setting('rowpost.born_3', true), '')::bigint)::text, true);
        END IF;
    ELSIF was IS NULL OR NOT was = '' THEN
        key := image & '{shop,sku}'::text[];
        hash := hashtextextended(coalesce(image -> 'sku'::text, ''), hashtextextended(coalesce(image -> 'shop'::text, ''), 3));
    slot := pg_sequence_last_value('rowpost._pointer_2');
    IF slot = 1 THEN
        INSERT INTO rowpost._pending_2_1 (id, key_hash, txid, captured_at, capture_id, size, lane, op, key, image, was)
        VALUES (nextval('rowpost._event_id'), hash, txid_current(), clock_timestamp(), '3',
            pg_column_size(image) + coalesce(pg_column_size(was), 0), abs(hash % 2), op, key, image, was);
    ELSIF slot = 2 THEN
        INSERT INTO rowpost._pending_2_2 (id, key_hash, txid, captured_at, capture_id, size, lane, op, key, image, was)
        VALUES (nextval('rowpost._event_id'), hash, txid_current(), clock_timestamp(), '3',
            pg_column_size(image) + coalesce(pg_column_size(was), 0), abs(hash % 2), op, key, image, was);
    ELSIF slot = 3 THEN
        INSERT INTO rowpost._pending_2_3 (id, key_hash, txid, captured_at, capture_id, size, lane, op, key, image, was)
        VALUES (nextval('rowpost._event_id'), hash, txid_current(), clock_timestamp(), '3',
            pg_column_size(image) + coalesce(pg_column_size(was), 0), abs(hash % 2), op, key, image, was);
    ELSE
        INSERT INTO rowpost._pending_2 (id, key_hash, txid, captured_at, capture_id, size, lane, op, key, image, was)
        VALUES (nextval('rowpost._event_id'), hash, txid_current(), clock_timestamp(), '3',
            pg_column_size(image) + coalesce(pg_column_size(was), 0), abs(hash % 2), op, key, image, was);
    END IF;
    END IF;
    RETURN NULL;
END$$;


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
    outage_since timestamp with time zone
);


--
-- Name: _capture_call(rowpost._queue, rowpost._capture); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._capture_call(q rowpost._queue, c rowpost._capture) RETURNS text
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    present constant text[] := _column_names(c.source);
    excluded constant text[] := ARRAY(SELECT name FROM unnest(c.except_columns) name WHERE name = ANY (present) AND name <> ALL (c.key_names));
    key constant text[] := CASE WHEN NOT c.key_lost THEN c.key ELSE (
        SELECT CASE WHEN NOT is_primary THEN names END FROM _unique_keys(c.source) WHERE flaw IS NULL ORDER BY is_primary DESC LIMIT 1) END;
BEGIN
    IF c.filter IS NOT NULL THEN
        BEGIN
            -- The stored text has the names of its day; the trigger has followed renames. Quoted text is passed over.
            c.filter := regexp_replace(_filter_sql(c), E'(''[^'']*''|"[^"]*")|\\mnew\\.', E'\\1', 'g');
        EXCEPTION WHEN object_not_in_prerequisite_state OR invalid_parameter_value THEN
            NULL; -- The trigger is gone.
        END;
    END IF;
    RETURN format('SELECT rowpost.capture(%s);', concat_ws(', ', quote_literal(q.name), quote_literal(c.source),
        CASE WHEN c.columns IS NOT NULL
            THEN 'columns => ' || quote_literal(ARRAY(SELECT name FROM unnest(c.columns) name WHERE name = ANY (present))) END,
        'except_columns => ' || quote_literal(nullif(excluded, '{}')), 'filter => ' || quote_literal(c.filter),
        'key => ' || quote_literal(key), CASE WHEN c.always THEN 'always => true' END, 'replace => true'));
END $$;


--
-- Name: _capture_is_whole(integer); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._capture_is_whole(capture_id integer) RETURNS boolean
    LANGUAGE plpgsql STABLE SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
    RETURN (
        SELECT coalesce(bool_and(CASE WHEN c.filter IS NULL THEN 1 ELSE 5 END + (m = c.source)::integer <= (
            SELECT count(*) FROM pg_trigger t
            WHERE t.tgrelid = m AND t.tgfoid = to_regproc('_capture_' || c.id) AND (m = c.source OR t.tgtype & 1 = 1)
                AND (t.tgenabled = 'A' OR t.tgenabled = 'O' AND NOT c.always))), false)
        FROM _capture c, _members(c.source) m WHERE c.id = capture_id);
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
    IF current_setting('transaction_isolation') <> 'read committed' THEN
        RAISE invalid_transaction_state USING MESSAGE = 'a repair needs READ COMMITTED, to see each row as it is now';
    END IF;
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
    AS $_$
DECLARE
    c _capture := (SELECT _followed(stored) FROM _capture stored WHERE id = capture_id);
    leaves oid[];
BEGIN
    IF current_setting('transaction_isolation') IN ('repeatable read', 'serializable') THEN
        PERFORM _suspect(capture_id, 'a TRUNCATE under REPEATABLE READ or SERIALIZABLE may have removed rows that it didn''t see');
    END IF;
    IF c.id IS NULL OR relation NOT IN (SELECT _members(c.source)) THEN
        RETURN; -- A detached partition keeps this trigger.
    END IF;
    leaves := ARRAY(
        SELECT r.oid FROM _members(relation) m JOIN pg_class r ON r.oid = m
        WHERE r.relkind = 'r' AND (m = relation OR relation = c.source AND NOT _sees_truncate(c, m)));
    IF leaves <> '{}' THEN
        EXECUTE _enqueue_sql(c, 'd', format('SELECT %s FROM %s WHERE new.tableoid = ANY ($1) AND %s', _image_sql(c),
            _table_sql(CASE WHEN has_table_privilege(relation, 'SELECT') THEN relation ELSE c.source END), _filter_sql(c)))
            USING leaves;
    END IF;
EXCEPTION WHEN syntax_error_or_access_rule_violation OR object_not_in_prerequisite_state OR data_exception OR feature_not_supported THEN
    PERFORM _suspect(capture_id, 'a TRUNCATE could not be captured: '
        || CASE WHEN SQLSTATE LIKE '22%' THEN 'the filter raised an error' ELSE SQLERRM END);
END $_$;


--
-- Name: _change_event(); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._change_event() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    wanted text;
BEGIN
    IF TG_OP <> 'UPDATE' THEN
        RAISE feature_not_supported USING MESSAGE = format('%s is not allowed on rowpost.events', TG_OP),
            HINT = 'Events come from triggers and rowpost.emit. To give one up, set its status to ''discarded''.';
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
    ELSIF OLD.status NOT IN ('failed', 'retrying', 'held') OR wanted IS NULL OR wanted NOT IN ('pending', 'discarded') THEN
        RAISE feature_not_supported USING MESSAGE = format('event %s is %s, and can''t become %L', OLD.id, OLD.status, wanted),
            HINT = 'A failed, retrying or held event can become pending or discarded. To send rows again, use rowpost.backfill.';
    ELSIF wanted = 'discarded' THEN
        RETURN CASE WHEN _discard_even_if_released(OLD.queue, OLD.id) THEN NEW END;
    ELSIF OLD.status = 'held' THEN
        -- It follows the event that it waits for, which this statement may yet reach.
        PERFORM set_config('rowpost.held', concat_ws(',', OLD.id, nullif(held, '')), true)
        FROM current_setting('rowpost.held', true) held WHERE coalesce(length(held), 0) < 10000;
        RETURN NEW;
    END IF;
    RETURN CASE WHEN requeue(OLD.queue, ARRAY[OLD.id]) > 0 THEN NEW END;
END $$;


--
-- Name: _check_capture(regclass, text[], text[], text[]); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._check_capture(source regclass, columns text[], except_columns text[], key text[]) RETURNS void
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    r pg_class := (SELECT c FROM pg_class c WHERE oid = source);
    present constant text[] := _column_names(source);
    wrong text;
BEGIN
    IF r.oid IS NULL THEN
        RAISE undefined_table USING MESSAGE = 'capture needs a table', HINT = 'Name it as in ''public.products''.';
    ELSIF r.relkind NOT IN ('r', 'p') THEN
        RAISE wrong_object_type USING MESSAGE = format('%s is %s, and only tables can be captured', source, CASE r.relkind
                WHEN 'v' THEN 'a view' WHEN 'm' THEN 'a materialized view' WHEN 'f' THEN 'a foreign table' ELSE 'no table' END),
            HINT = 'Capture the tables that hold the rows.';
    ELSIF r.relpersistence = 't' OR r.relnamespace IN ('rowpost'::regnamespace, 'pg_catalog'::regnamespace) THEN
        RAISE wrong_object_type USING MESSAGE = format('%s is a temporary, system or Rowpost table', source),
            HINT = 'Capture one of the application''s lasting tables.';
    ELSIF NOT (has_table_privilege(_caller(), source, 'TRIGGER') AND has_table_privilege(_caller(), source, 'SELECT')) THEN
        RAISE insufficient_privilege USING MESSAGE = format('permission denied: role %I doesn''t own table %s', _caller(), source),
            HINT = format('Call capture as %s, after SELECT rowpost.grant_access(%L, ''admin'').', r.relowner::regrole,
                pg_get_userbyid(r.relowner));
    ELSIF r.relkind = 'r' AND EXISTS (SELECT FROM pg_inherits WHERE inhparent = source) THEN
        RAISE wrong_object_type USING MESSAGE = format('table %s has inheritance children, whose writes its triggers don''t see', source),
            HINT = 'Capture each child by itself, or move to declarative partitions.';
    ELSIF columns IS NOT NULL AND except_columns IS NOT NULL THEN
        RAISE invalid_parameter_value USING MESSAGE = 'give columns or except_columns, not both';
    END IF;

    SELECT quote_nullable(name) INTO wrong FROM unnest(columns || except_columns || key) name WHERE (name = ANY (present)) IS NOT TRUE;
    IF FOUND THEN
        RAISE undefined_column USING MESSAGE = format('table %s has no column %s', source, wrong),
            HINT = format('Its columns are %s.', left(array_to_string(present, ', '), 1000));
    END IF;
    SELECT name INTO wrong FROM unnest(_choose_key(source, key)) name WHERE name = ANY (except_columns);
    IF FOUND THEN
        RAISE invalid_parameter_value USING MESSAGE = format('column %I is part of the key of %s, and can''t be left out', wrong, source),
            HINT = 'Take it out of except_columns, or name another key.';
    END IF;
END $$;


--
-- Name: _check_held(); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._check_held() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    ids bigint[] := string_to_array(current_setting('rowpost.held', true), ',');
    still_held bigint := (SELECT min(id) FROM events WHERE status = 'held' AND id = ANY (ids));
BEGIN
    IF still_held IS NOT NULL THEN
        RAISE feature_not_supported USING MESSAGE = format('event %s is held behind another event of its key', still_held),
            HINT = 'Requeue or discard that one, and this one follows.';
    END IF;
    PERFORM set_config('rowpost.held', '', true);
    RETURN NULL;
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
-- Name: _column_names(regclass); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._column_names(source regclass) RETURNS text[]
    LANGUAGE sql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
    SELECT ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = source AND attnum > 0 AND NOT attisdropped ORDER BY attnum)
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
-- Name: _counts(integer); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._counts(queue_id integer, OUT pending bigint, OUT retrying bigint, OUT held bigint, OUT failed bigint, OUT oldest_pending_age interval, OUT bytes bigint) RETURNS record
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET jit TO 'off'
    AS $_$
DECLARE
    q _queue := (SELECT s FROM _queue s WHERE id = queue_id AND _may(id, '{monitor,operator,worker,admin}'));
    share numeric;
    unclaimed bigint;
    oldest timestamptz;
BEGIN
    IF q.id IS NULL THEN
        RETURN;
    END IF;
    SELECT CASE WHEN sum(s.bytes) > 512e6 THEN 128e6 / sum(s.bytes) ELSE 1 END INTO share FROM _segments(q, 'pending') s;
    EXECUTE format($sql$
        SELECT (SELECT count(*) FROM _pending_%1$s %2$s), count(*) FILTER (WHERE status = 'covered'),
            count(*) FILTER (WHERE status = 'retrying'), count(*) FILTER (WHERE status = 'held'), count(*) FILTER (WHERE status = 'failed'),
            least(min(captured_at) FILTER (WHERE status = 'covered'), (
                SELECT min((SELECT captured_at FROM _pending_%1$s p WHERE p.lane = l.lane ORDER BY id LIMIT 1)) FROM _lane_%1$s l))
        FROM _parked_%1$s
        $sql$, q.id, CASE WHEN share < 1 THEN format('TABLESAMPLE SYSTEM (%s)', share * 100) END)
        INTO unclaimed, pending, retrying, held, failed, oldest;
    pending := greatest(pending + round(unclaimed / share), (oldest IS NOT NULL)::integer);
    oldest_pending_age := clock_timestamp() - oldest;
    bytes := (SELECT sum(pg_total_relation_size(t)) FROM _storage(q.id) t);
END $_$;


--
-- Name: _create_segment(integer, integer); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._create_segment(queue_id integer, slot integer) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $_$
DECLARE
    command text;
BEGIN
    -- The high toast_tuple_target spares writers the compression of rows that fit a page.
    EXECUTE format('CREATE TABLE rowpost._pending_%1$s_%2$s (PRIMARY KEY (lane, id)) INHERITS (_pending_%1$s)
        WITH (autovacuum_enabled = off, vacuum_truncate = off, toast_tuple_target = 8160)', queue_id, slot);
    INSERT INTO _segment (queue_id, kind, slot) VALUES (queue_id, 'pending', slot);
    -- Whoever may use the parent, a worker or a backup role, needs the segment too.
    FOR command IN
        SELECT format('GRANT %s ON _pending_%s_%s TO %s', a.privilege_type, queue_id, slot,
            coalesce(nullif(a.grantee, 0)::regrole::text, 'PUBLIC'))
        FROM pg_class, aclexplode(relacl) a WHERE oid = ('_pending_' || queue_id)::regclass AND a.grantee <> relowner
    LOOP
        EXECUTE command;
    END LOOP;
END $_$;


--
-- Name: _create_storage(rowpost._queue); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._create_storage(q rowpost._queue) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $_$
BEGIN
    EXECUTE format($ddl$
        CREATE TABLE rowpost._pending_%1$s (LIKE _pending, PRIMARY KEY (lane, id)) WITH (vacuum_truncate = off);
        CREATE TABLE rowpost._parked_%1$s (LIKE _parked, PRIMARY KEY (id));
        CREATE INDEX ON _parked_%1$s (key_hash, id);
        CREATE INDEX ON _parked_%1$s (lane, key_hash);
        CREATE INDEX ON _parked_%1$s (next_attempt_at) WHERE status = 'retrying';
        CREATE TABLE rowpost._history_%1$s (LIKE _history) PARTITION BY LIST (slot);
        CREATE TABLE rowpost._lane_%1$s (LIKE _lane INCLUDING DEFAULTS, PRIMARY KEY (lane));
        INSERT INTO _lane_%1$s (lane) SELECT generate_series(0, %2$s - 1);
        -- Sequences, because every snapshot sees their newest value and setting one leaves no dead row.
        CREATE SEQUENCE rowpost._pointer_%1$s;
        CREATE SEQUENCE rowpost._moved_%1$s;
        SELECT setval('_pointer_%1$s', 1);
        $ddl$, q.id, q.lanes);
    PERFORM _create_segment(q.id, slot) FROM generate_series(1, 3) slot;
    FOR slot IN 1..6 LOOP
        EXECUTE format('CREATE TABLE rowpost._history_%1$s_%2$s PARTITION OF _history_%1$s FOR VALUES IN (%2$s)
            WITH (autovacuum_enabled = off, toast_tuple_target = 8160)', q.id, slot);
        INSERT INTO _segment (queue_id, kind, slot) VALUES (q.id, 'history', slot);
    END LOOP;
END $_$;


--
-- Name: _create_triggers(integer, regclass, text, text, boolean); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._create_triggers(capture_id integer, source regclass, condition text, alias text, always boolean) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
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
            -- PostgreSQL copies row triggers to partitions, but not this kind.
            SELECT '_truncate', m, 'BEFORE TRUNCATE', 'STATEMENT', '' FROM _members(source) m
        ) wanted (suffix, member, timing, scope, argument)
    LOOP
        EXECUTE format('CREATE TRIGGER %I %s ON %s FOR EACH %s EXECUTE FUNCTION _capture_%s(%s)',
            t.name, t.timing, t.member, t.scope, capture_id, t.argument);
        IF always THEN
            EXECUTE format('ALTER TABLE %s ENABLE ALWAYS TRIGGER %I', t.member, t.name);
        END IF;
    END LOOP;
END $$;


--
-- Name: _current_segment(integer); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._current_segment(queue_id integer) RETURNS regclass
    LANGUAGE sql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
    SELECT coalesce(
        (SELECT t FROM to_regclass(format('_pending_%s_%s', queue_id, pg_sequence_last_value(('_pointer_' || queue_id)::regclass))) t
            WHERE NOT EXISTS (SELECT FROM pg_trigger WHERE tgrelid = t AND tgname = 'seal')),
        ('_pending_' || queue_id)::regclass)
$$;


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
-- Name: _discard_even_if_released(text, bigint); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._discard_even_if_released(queue text, event_id bigint) RETURNS boolean
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $_$
DECLARE
    q _queue := _queue_for(queue, '{operator,admin}');
BEGIN
    IF discard(queue, ARRAY[event_id]) > 0 THEN
        RETURN true;
    END IF;
    EXECUTE format($sql$
        WITH released AS (
            DELETE FROM _pending_%1$s
            WHERE lane = ANY ($2) AND id = $1 AND pg_xact_status(_full_xid(xmin)) = 'in progress' RETURNING *
        )
        INSERT INTO _parked_%1$s SELECT *, 'held', NULL, false FROM released
        $sql$, q.id) USING event_id, ARRAY(SELECT generate_series(0, q.lanes - 1))::smallint[];
    RETURN discard(queue, ARRAY[event_id]) > 0;
END $_$;


--
-- Name: _divert_event(); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._divert_event() RETURNS trigger
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $_$
BEGIN
    EXECUTE format('INSERT INTO %I SELECT ($1).*', TG_ARGV[0]) USING NEW;
    RETURN NULL;
END $_$;


--
-- Name: _drift(rowpost._capture, rowpost._capture); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._drift(stored rowpost._capture, c rowpost._capture) RETURNS SETOF text
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET jit TO 'off'
    AS $$
DECLARE
    before constant jsonb := stored.observed;
    today constant jsonb := c.observed;
    members oid[];
    rewritten boolean;
BEGIN
    IF c.key_lost AND NOT stored.key_lost THEN
        RETURN NEXT 'its key was not unique for a time';
    END IF;
    IF before = today THEN
        RETURN;
    ELSIF before -> 'epoch' <> today -> 'epoch' THEN
        RETURN QUERY SELECT 'a column was added or renamed around a restore' WHERE NOT before -> 'columns' ?& c.known_columns;
        RETURN;
    END IF;
    members := ARRAY(SELECT _members(c.source));

    RETURN QUERY
    SELECT CASE
        WHEN n.key IS NULL THEN format('partition %s was detached or dropped', o.value ->> 'name')
        WHEN o.key IS NULL AND _was_attached(n.key::oid) THEN format('partition %s was attached', n.value ->> 'name')
        WHEN o.value -> 'triggers' <> n.value -> 'triggers' THEN format('a trigger on %s was disabled or changed', n.value ->> 'name')
        -- A table's first file has the table's own number.
        ELSE format('partition %s was truncated or rewritten', n.value ->> 'name') END
    FROM jsonb_each(before -> 'members') o FULL JOIN jsonb_each(today -> 'members') n ON n.key = o.key
    WHERE n.key IS NULL OR o.value -> 'triggers' <> n.value -> 'triggers'
        OR n.value ->> 'file' <> '0' AND (o.key IS NULL AND _was_attached(n.key::oid)
            OR n.value -> 'sees_truncate' = 'false' AND n.value ->> 'file' <> coalesce(o.value ->> 'file', n.key));

    rewritten := EXISTS (
        SELECT FROM jsonb_each(before -> 'members') o WHERE o.value -> 'file' <> today -> 'members' -> o.key -> 'file');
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
    WHERE change IS NOT NULL AND n.key = ANY (c.known_columns);

    RETURN QUERY
    SELECT 'a value of an enum was renamed'
    WHERE EXISTS (SELECT FROM jsonb_each(before -> 'labels') o WHERE o.value <> today -> 'labels' -> o.key);
END $$;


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
    ELSIF undelivered THEN
        RAISE object_in_use USING MESSAGE = format('queue %L has undelivered events', queue),
            HINT = format('Let a worker drain it, or drop them too: SELECT rowpost.drop_queue(%L, force => true).', queue);
    ELSIF current_setting('transaction_isolation') <> 'read committed' AND EXISTS (
        SELECT FROM _storage(q.id) t WHERE t::text NOT LIKE '%history%' AND pg_relation_size(t) > 0) THEN
        RAISE object_in_use USING MESSAGE = format('queue %L may have events that this snapshot doesn''t see', queue),
            HINT = 'Call drop_queue after BEGIN ISOLATION LEVEL READ COMMITTED, or with force => true.';
    END IF;

    DELETE FROM _suspicion WHERE capture_id IN (SELECT id FROM _capture WHERE queue_id = q.id);
    grantees := ARRAY(SELECT DISTINCT role FROM _grant WHERE queue_id = q.id);
    DELETE FROM _queue WHERE id = q.id;
    PERFORM _generate_all_events();
    EXECUTE format('DROP FUNCTION _emit_%1$s; DROP SEQUENCE _pointer_%1$s, _moved_%1$s;
        DROP TABLE _pending_%1$s, _parked_%1$s, _history_%1$s, _lane_%1$s CASCADE', q.id);
    PERFORM _apply_grants(role) FROM unnest(grantees) role;
END $_$;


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
    hash bigint := hashtextextended(key_text COLLATE "C", 0);
    event_id bigint := nextval('rowpost._event_id');
    slot bigint;
BEGIN
    slot := pg_sequence_last_value('rowpost._pointer_1');
    IF slot = 1 THEN
        INSERT INTO rowpost._pending_1_1 (id, key_hash, txid, captured_at, capture_id, size, lane, op, key, image, was)
        VALUES (event_id, hash, txid_current(), clock_timestamp(), NULL,
            pg_column_size(image) + coalesce(pg_column_size(was), 0), abs(hash % 4), op, key, image, was);
    ELSIF slot = 2 THEN
        INSERT INTO rowpost._pending_1_2 (id, key_hash, txid, captured_at, capture_id, size, lane, op, key, image, was)
        VALUES (event_id, hash, txid_current(), clock_timestamp(), NULL,
            pg_column_size(image) + coalesce(pg_column_size(was), 0), abs(hash % 4), op, key, image, was);
    ELSIF slot = 3 THEN
        INSERT INTO rowpost._pending_1_3 (id, key_hash, txid, captured_at, capture_id, size, lane, op, key, image, was)
        VALUES (event_id, hash, txid_current(), clock_timestamp(), NULL,
            pg_column_size(image) + coalesce(pg_column_size(was), 0), abs(hash % 4), op, key, image, was);
    ELSE
        INSERT INTO rowpost._pending_1 (id, key_hash, txid, captured_at, capture_id, size, lane, op, key, image, was)
        VALUES (event_id, hash, txid_current(), clock_timestamp(), NULL,
            pg_column_size(image) + coalesce(pg_column_size(was), 0), abs(hash % 4), op, key, image, was);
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
    hash bigint := hashtextextended(key_text COLLATE "C", 0);
    event_id bigint := nextval('rowpost._event_id');
    slot bigint;
BEGIN
    slot := pg_sequence_last_value('rowpost._pointer_2');
    IF slot = 1 THEN
        INSERT INTO rowpost._pending_2_1 (id, key_hash, txid, captured_at, capture_id, size, lane, op, key, image, was)
        VALUES (event_id, hash, txid_current(), clock_timestamp(), NULL,
            pg_column_size(image) + coalesce(pg_column_size(was), 0), abs(hash % 2), op, key, image, was);
    ELSIF slot = 2 THEN
        INSERT INTO rowpost._pending_2_2 (id, key_hash, txid, captured_at, capture_id, size, lane, op, key, image, was)
        VALUES (event_id, hash, txid_current(), clock_timestamp(), NULL,
            pg_column_size(image) + coalesce(pg_column_size(was), 0), abs(hash % 2), op, key, image, was);
    ELSIF slot = 3 THEN
        INSERT INTO rowpost._pending_2_3 (id, key_hash, txid, captured_at, capture_id, size, lane, op, key, image, was)
        VALUES (event_id, hash, txid_current(), clock_timestamp(), NULL,
            pg_column_size(image) + coalesce(pg_column_size(was), 0), abs(hash % 2), op, key, image, was);
    ELSE
        INSERT INTO rowpost._pending_2 (id, key_hash, txid, captured_at, capture_id, size, lane, op, key, image, was)
        VALUES (event_id, hash, txid_current(), clock_timestamp(), NULL,
            pg_column_size(image) + coalesce(pg_column_size(was), 0), abs(hash % 2), op, key, image, was);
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
    RETURN '_emit_' || coalesce((SELECT id FROM _queue WHERE name = queue), (_queue_for(queue, '{emitter}')).id);
END $$;


--
-- Name: _end_capture(rowpost._capture); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._end_capture(c rowpost._capture) RETURNS text[]
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET client_min_messages TO 'warning'
    AS $$
BEGIN
    PERFORM _refresh_capture(c.id);
    UPDATE _backfill SET state = 'cancelled', last_error = 'the table is no longer captured' WHERE capture_id = c.id AND state = 'running';
    EXECUTE format('DROP FUNCTION IF EXISTS _capture_%s CASCADE', c.id);
    UPDATE _capture SET active = false, granted = '{}', key_lost = false WHERE id = c.id;
    UPDATE _capture SET granted = _sorted(granted || c.granted) WHERE source = c.source AND active;
    RETURN CASE WHEN FOUND THEN '{}' ELSE c.granted END;
END $$;


--
-- Name: _enqueue_sql(rowpost._capture, "char", text, bigint); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._enqueue_sql(c rowpost._capture, op "char", images text, backfill_id bigint DEFAULT NULL::bigint) RETURNS text
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $_$
BEGIN
    RETURN format($sql$
        INSERT INTO %s (id, key_hash, txid, captured_at, capture_id, size, lane, op, key, image, backfill_id)
        SELECT nextval('rowpost._event_id'), hash, txid_current(), clock_timestamp(), %s, pg_column_size(image),
            abs(hash %% %s), %L, image & %L::text[], image, %L
        FROM (SELECT image, %s AS hash FROM (SELECT * FROM (%s) given OFFSET 0) images (image) OFFSET 0) hashed
        $sql$, _current_segment(c.queue_id), c.id, (SELECT lanes FROM _queue WHERE id = c.queue_id), op, c.key_names,
        backfill_id, _hash_sql(c, 'image'), images);
END $_$;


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
        -- Even waiting for the lock would end a parallel pg_dump, whose workers take theirs with NOWAIT.
        CONTINUE WHEN EXISTS (SELECT FROM _blockers(ARRAY[expired]));
        EXECUTE format('TRUNCATE %s', expired);
        RETURN true;
    END LOOP;
    RETURN false;
END $$;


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
    -- A cursor takes one query and no more, and opening it runs nothing.
    OPEN probe FOR EXECUTE query;
    CLOSE probe;
    EXECUTE pg_catalog.format('CREATE TEMPORARY VIEW %s AS %s', alias, query);
    PERFORM pg_catalog.set_config('search_path', 'pg_catalog, rowpost, pg_temp', true),
        pg_catalog.set_config('quote_all_identifiers', 'off', true), pg_catalog.set_config('DateStyle', 'ISO', true),
        pg_catalog.set_config('extra_float_digits', '3', true);
    condition := substring(pg_get_viewdef(alias::regclass), alias || E'_\\s+WHERE (.*);$');
    -- An index has the same need as a filter, so PostgreSQL judges what is immutable.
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
        RAISE object_not_in_prerequisite_state USING MESSAGE = format('the trigger that holds the filter of %s is gone', c.source),
            HINT = 'Call rowpost.capture again.';
    ELSIF flaw IS NOT NULL THEN
        RAISE invalid_parameter_value USING MESSAGE = format('the filter of %s uses %s', c.source, flaw),
            HINT = 'A filter may use the row''s columns, constants, and immutable functions that are built in or an extension''s.';
    END IF;
    RETURN left(substr(definition, length(head) + 1), -length(tail));
END $$;


--
-- Name: _fingerprints(integer, integer[]); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._fingerprints(queue_id integer, captures integer[]) RETURNS TABLE(capture_id integer, fingerprint bigint)
    LANGUAGE plpgsql STABLE SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
BEGIN
    RETURN QUERY
    SELECT c.id, hashtextextended(concat(c.xmin,
        (SELECT t.xmin || '.' || t.typnamespace::regnamespace::text
            FROM pg_class r JOIN (SELECT oid, typnamespace, xmin::text FROM pg_type) t ON t.oid = r.reltype WHERE r.oid = c.source),
        (SELECT string_agg(version::text, ',') FROM _type_versions(c.source) version),
        (SELECT sum(i.indexrelid::bigint) FROM pg_index i WHERE i.indrelid = c.source)), 0)
    FROM _capture c WHERE c.queue_id = _fingerprints.queue_id AND (captures IS NULL OR c.id = ANY (captures));
END $$;


--
-- Name: _finish_capture(text, regclass, text[]); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._finish_capture(queue text, source regclass, lent text[]) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    q _queue := _lock_queue(queue, '{admin}');
    c _capture;
BEGIN
    UPDATE _capture s SET granted = _sorted(s.granted || lent), observed = _observe(s)
    WHERE s.queue_id = q.id AND s.source = _finish_capture.source RETURNING * INTO STRICT c;
    PERFORM _check_capture(source, c.columns, c.except_columns, c.key_names);
    PERFORM _filter_sql(c);
    PERFORM _record_shape(c);
END $$;


--
-- Name: _follow_names(rowpost._capture, text[], boolean); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._follow_names(c rowpost._capture, present text[], restored boolean) RETURNS rowpost._capture
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
    c.narrowed := c.narrowed OR coalesce(NOT present @> c.except_columns, false);
    c.key_names := _names_now(c, c.key_names, present, restored);
    c.key := _names_now(c, c.key, present, restored);
    c.columns := _names_now(c, c.columns, present, restored);
    c.except_columns := _names_now(c, c.except_columns, present, restored);
    IF c.narrowed THEN
        c.known_columns := _names_now(c, c.known_columns, present, restored);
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
    present constant text[] := _column_names(c.source);
    before constant jsonb := c.observed;
    today jsonb;
    successors text[];
BEGIN
    IF NOT EXISTS (SELECT FROM pg_class WHERE oid = c.source) THEN
        RETURN c;
    END IF;
    today := _observe(c);
    c := _follow_names(c, present, before -> 'oid' <> today -> 'oid');
    IF before -> 'epoch' = today -> 'epoch' THEN
        -- An excluded column may have been renamed, and its name given to another.
        successors := ARRAY(
            SELECT n.key FROM jsonb_each(today -> 'columns') n JOIN unnest(c.except_columns) name
                ON before -> 'columns' -> name -> 'attnum' = n.value -> 'attnum' AND n.key <> name);
        IF successors <> '{}' THEN
            c.narrowed := true;
            c.except_columns := c.except_columns || successors;
        END IF;
    END IF;
    c.known_columns := _sent_columns(c, present);
    c.key_lost := NOT EXISTS (SELECT FROM _unique_keys(c.source) WHERE flaw IS NULL AND names @> c.key_names AND names <@ c.key_names);
    c.observed := today;
    RETURN c;
END $$;


--
-- Name: _free_segment(rowpost._queue); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._free_segment(q rowpost._queue) RETURNS boolean
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET lock_timeout TO '1500ms'
    AS $_$
DECLARE
    old record;
    held boolean;
    held_by_writer boolean;
    patience_ms bigint;
    -- A worker of a parallel pg_dump locks all segments for a moment, with NOWAIT, and the dump ends if it meets our lock.
    -- So while one runs, segments are only sealed, until the current one's dead rows would slow claims down badly.
    shy constant boolean := (
        SELECT count(*) > 1 FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'pg_dump')
        AND NOT EXISTS (SELECT FROM _segments(q, 'pending') WHERE is_current AND bytes > 64e6);
BEGIN
    FOR old IN
        SELECT * FROM _segments(q, 'pending')
        WHERE NOT is_current AND (bytes > 0 OR is_sealed
            OR slot > 3 AND turned_at < now() - interval '5 minutes' AND _open_segments(q.id) = '{}')
        ORDER BY bytes DESC
    LOOP
        -- Dead rows slow claims down, so the more there are, the longer the janitor must wait for one.
        patience_ms := least(2000 + old.bytes / 50000, 20000);
        PERFORM set_config('lock_timeout', (patience_ms * 3 / 4)::text, true);
        SELECT count(*) > 0 OR shy, count(*) FILTER (WHERE mode <> 'AccessShareLock') > 0 INTO held, held_by_writer
        FROM _blockers(ARRAY[old.relation], patience_ms);
        CONTINUE WHEN held_by_writer OR held AND (old.is_sealed OR old.bytes < 200000);
        CONTINUE WHEN _has_events(old.relation);
        IF held THEN
            RETURN _seal_segment(q, old.relation);
        ELSIF old.bytes = 0 THEN
            PERFORM FROM _queue WHERE id = q.id FOR NO KEY UPDATE NOWAIT;
        END IF;
        -- This waits for the claims that are open, and new ones wait behind it.
        EXECUTE format('LOCK TABLE %s', old.relation);
        IF _has_events(old.relation) THEN
            RETURN false;
        ELSIF old.is_sealed THEN
            EXECUTE format('TRUNCATE %1$s; DROP TRIGGER seal ON %1$s', old.relation);
        ELSIF old.bytes > 0 THEN
            EXECUTE format('TRUNCATE %s', old.relation);
        ELSE
            -- No writer is on its way here: the pointer left minutes ago.
            DELETE FROM _segment WHERE queue_id = q.id AND kind = 'pending' AND slot = old.slot;
            PERFORM _generate_writers(q);
            EXECUTE format('DROP TABLE %s', old.relation);
        END IF;
        RETURN true;
    END LOOP;
    RETURN false;
EXCEPTION WHEN lock_not_available THEN
    RETURN false;
END $_$;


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
    RETURN (SELECT ((GREATEST((0)::bigint, ((near.near + (((((_full_xid.short)::text)::bigint - near.near) + '2147483648'::bigint) & '4294967295'::bigint)) - '2147483648'::bigint)))::text)::xid8 AS "greatest" FROM txid_snapshot_xmax(txid_current_snapshot()) near(near));


--
-- Name: _generate_all_events(); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._generate_all_events() RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $_$
DECLARE
    branches constant text := $sql$
        SELECT %1$s AS queue_id, %2$L::text AS queue, 'pending' AS status, %4$s,
            NULL::timestamptz AS next_attempt_at, NULL::timestamptz AS processed_at
        FROM _pending%3$s
        UNION ALL
        SELECT %1$s, %2$L, CASE status WHEN 'covered' THEN 'pending' ELSE status END, %4$s, next_attempt_at, NULL
        FROM _parked%3$s
        UNION ALL
        SELECT %1$s, %2$L, 'processed', %4$s, NULL, processed_at FROM _history%3$s WHERE outcome = 'p'
        UNION ALL
        SELECT %1$s, %2$L, 'superseded', %4$s, NULL, processed_at FROM _history%3$s WHERE outcome = 's'
        UNION ALL
        SELECT %1$s, %2$L, 'discarded', %4$s, NULL, processed_at FROM _history%3$s WHERE outcome = 'd'
        $sql$;
BEGIN
    -- The empty templates give the view its columns while there is no queue.
    EXECUTE (
        SELECT 'CREATE OR REPLACE VIEW rowpost._all_events AS ' || string_agg(
            format(branches, id, name, suffix, 'id, op, capture_id, key, image, was, txid, captured_at, attempts, last_error'),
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
    present constant text[] := _column_names(c.source);
    needed constant text[] := c.key_names || ARRAY(
        SELECT unnest(coalesce(c.columns, CASE WHEN c.narrowed THEN c.known_columns ELSE c.except_columns END))
        INTERSECT SELECT unnest(present) ORDER BY 1);
    rewritten constant text := quote_literal('rowpost.rewritten_' || c.id);
    born constant text := quote_literal('rowpost.born_' || c.id);
    pick constant text := _pick_sql(c);
    body text;
BEGIN
    body := format($body$
DECLARE
    op "char";
    key _image;
    image _image;
    was _image;
    hash bigint;
    slot bigint;
    usual boolean;
    outdated tid;
    reborn boolean;
    ignored text;
BEGIN
    IF %1$s = 'UPDATE' THEN
        op := 'u';
        image := # NEW;
        was := ((# OLD)%2$s) - image;
        usual := image ?& %3$L::text[] AND NOT was ?| %4$L::text[] AND NEW.xmax = '0' AND age(OLD.xmin) > 0;
        IF NOT usual THEN
            usual := image ?& %3$L::text[] AND NOT was ?| %4$L::text[] AND NOT %5$s;
            ignored := %8$s;
        END IF;
    ELSIF %1$s = 'INSERT' THEN
        op := 'c';
        image := # NEW;
        usual := image ?& %3$L::text[] AND NOT %5$s;
        ignored := %7$s;
    ELSIF %1$s = 'DELETE' THEN
        op := 'd';
        image := # OLD;
        usual := image ?& %3$L::text[] AND NOT %6$s;
        ignored := %8$s;
    ELSE
        PERFORM _capture_truncate(%9$s, TG_RELID);
        RETURN NULL;
    END IF;

    IF NOT usual THEN
        IF op <> 'd' THEN
            outdated := CASE WHEN %5$s THEN NEW.ctid END;
        END IF;
        IF op <> 'c' THEN
            reborn := %6$s;
        END IF;
        FOR op, key, image, was, hash IN
            SELECT * FROM _unusual_events(%10$L, TG_RELID, CASE WHEN op <> 'c' THEN # OLD END, CASE WHEN op <> 'd' THEN # NEW END,
                outdated, reborn)
        LOOP
    %11$s
        END LOOP;
        IF TG_OP = 'UPDATE' THEN
            ignored := %7$s;
        END IF;
    ELSIF was IS NULL OR NOT was = '' THEN%12$s
        key := image & %4$L::text[];
        hash := %13$s;
    %11$s
    END IF;
    RETURN NULL;
END$body$,
        CASE WHEN c.filter IS NULL THEN 'TG_OP' ELSE 'coalesce(TG_ARGV[0], TG_OP)' END, pick, needed, c.key_names,
        format('(NEW.xmax <> ''0'' AND current_setting(%s, true) IS NOT DISTINCT FROM ''on'')', rewritten),
        -- cmax is no command's number if the transaction made the version too.
        format('coalesce(nullif(current_setting(%s, true), '''')::bigint
            > CASE WHEN age(OLD.xmin) > 0 THEN OLD.cmax::text::bigint ELSE -1 END, false)', born),
        format('set_config(%1$s, greatest(NEW.cmin::text::bigint, nullif(current_setting(%1$s, true), '''')::bigint)::text, true)', born),
        format('CASE WHEN age(OLD.xmin) <= 0 THEN set_config(%s, ''on'', true) END', rewritten),
        c.id, to_jsonb(c) || jsonb_build_object('source', c.source::oid, 'filter', NULL, 'observed', c.observed - 'members' - 'labels'),
        _insert_sql((SELECT q FROM _queue q WHERE id = c.queue_id), c.id, 'nextval(''rowpost._event_id'')'),
        CASE WHEN pick <> '' THEN format(E'\n        image := image%s;', pick) END, _hash_sql(c, 'image'));
    EXECUTE format($ddl$
        CREATE OR REPLACE FUNCTION rowpost._capture_%1$s() RETURNS trigger
        LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp
        SET TimeZone = 'UTC' SET DateStyle = 'ISO, MDY' SET IntervalStyle = 'postgres' SET extra_float_digits = 3
        SET bytea_output = 'hex' SET lc_monetary = 'C' AS %2$L;
        -- Whoever may attach it to a table can forge events. The table's owner needs that right to add partitions.
        REVOKE ALL ON FUNCTION _capture_%1$s FROM PUBLIC;
        GRANT EXECUTE ON FUNCTION _capture_%1$s TO %3$s
        $ddl$, c.id, body, (SELECT relowner::regrole FROM pg_class WHERE oid = c.source));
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
    hash bigint := hashtextextended(key_text COLLATE "C", 0);
    event_id bigint := nextval('rowpost._event_id');
    slot bigint;
BEGIN
    %s
    RETURN event_id;
END$body$, _insert_sql(q, NULL, 'event_id')));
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
-- Name: _image_of(text[], text[]); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._image_of(names text[], texts text[]) RETURNS public.hstore
    LANGUAGE sql IMMUTABLE
    RETURN public.hstore(names, texts);


--
-- Name: _image_sql(rowpost._capture); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._image_sql(c rowpost._capture) RETURNS text
    LANGUAGE sql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
    SELECT format('((# new.*)%s)', _pick_sql(c))
$$;


--
-- Name: _insert_sql(rowpost._queue, integer, text); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._insert_sql(q rowpost._queue, capture_id integer, event_id_sql text) RETURNS text
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $_$
DECLARE
    rest constant text := format('(id, key_hash, txid, captured_at, capture_id, size, lane, op, key, image, was)
        VALUES (%s, hash, txid_current(), clock_timestamp(), %L,
            pg_column_size(image) + coalesce(pg_column_size(was), 0), abs(hash %% %s), op, key, image, was);',
        event_id_sql, capture_id, q.lanes);
BEGIN
    RETURN (
        SELECT format(E'slot := pg_sequence_last_value(''rowpost._pointer_%s'');\n    IF ', q.id)
            || string_agg(format(E'slot = %s THEN\n        INSERT INTO rowpost._pending_%s_%1$s %3$s', s.slot, q.id, rest),
                E'\n    ELSIF ' ORDER BY s.slot)
            || format(E'\n    ELSE\n        INSERT INTO rowpost._pending_%s %s\n    END IF;', q.id, rest)
        FROM _segment s WHERE s.queue_id = q.id AND s.kind = 'pending');
END $_$;


--
-- Name: _is_backfilling(integer); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._is_backfilling(queue_id integer) RETURNS boolean
    LANGUAGE plpgsql STABLE SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
    RETURN EXISTS (
        SELECT FROM _backfill b JOIN _capture c ON c.id = b.capture_id
        WHERE b.state = 'running' AND c.queue_id = _is_backfilling.queue_id);
END $$;


--
-- Name: _is_portable(rowpost._image); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._is_portable(image rowpost._image) RETURNS boolean
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
    RETURN convert_to(format('%s', image), 'UTF8') IS NOT NULL;
EXCEPTION WHEN untranslatable_character OR character_not_in_repertoire THEN
    RETURN false;
END $$;


--
-- Name: _jsonb(public.hstore); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._jsonb(image public.hstore) RETURNS jsonb
    LANGUAGE sql IMMUTABLE
    RETURN public.hstore_to_jsonb(image);


--
-- Name: _key_columns(rowpost._capture); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._key_columns(c rowpost._capture) RETURNS TABLE(place integer, name text, type text, operators regnamespace)
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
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
            HINT = 'See rowpost.problems for the capture call that mends it.';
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
-- Name: _key_sql(rowpost._capture); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._key_sql(c rowpost._capture) RETURNS text
    LANGUAGE sql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
    SELECT format('ARRAY[%s]', string_agg(format('format(''%%s'', new.%I)', name), ', ')) FROM unnest(c.key_names) name
$$;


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
-- Name: _lend_rights(regclass); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._lend_rights(source regclass) RETURNS text[]
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    lent constant text[] := ARRAY(SELECT p FROM unnest('{SELECT,UPDATE}'::text[]) p WHERE NOT has_table_privilege(_owner()::oid, source, p));
    home constant regnamespace := (SELECT relnamespace FROM pg_class WHERE oid = source);
BEGIN
    IF NOT has_schema_privilege(_owner()::oid, home, 'USAGE') THEN
        EXECUTE format('GRANT USAGE ON SCHEMA %s TO %s', home, _owner());
    END IF;
    IF lent <> '{}' THEN
        EXECUTE format('GRANT %s ON %s TO %s', array_to_string(lent, ', '),
            (SELECT string_agg(m::text, ', ') FROM _members(source) m), _owner());
    END IF;
    RETURN lent;
END $$;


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
-- Name: _members(regclass); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._members(source regclass) RETURNS SETOF regclass
    LANGUAGE sql STABLE ROWS 5
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
    WITH RECURSIVE tree (member) AS (
        SELECT oid FROM pg_class WHERE oid = source
        UNION ALL
        SELECT r.oid FROM tree JOIN pg_inherits i ON i.inhparent = member JOIN pg_class r ON r.oid = i.inhrelid AND r.relispartition
    )
    SELECT member::regclass FROM tree
$$;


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
        candidate := (pg_identify_object_as_address('pg_class'::regclass, c.source,
            (seen -> names[place] ->> CASE WHEN restored THEN 'place' ELSE 'attnum' END)::integer)).object_names[3];
        IF candidate = ANY (present) AND NOT (restored AND seen ? candidate) THEN
            names[place] := candidate;
        END IF;
    END LOOP;
    RETURN names;
END $$;


--
-- Name: _needs_capture(text, regclass, text[], text[], text, text[], boolean, boolean); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._needs_capture(queue text, source regclass, columns text[], except_columns text[], filter text, key text[], always boolean, replace boolean) RETURNS boolean
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    q _queue := _lock_queue(queue, '{admin}');
    c _capture := (
        SELECT _refresh_capture(s.id) FROM _capture s WHERE s.queue_id = q.id AND s.source = _needs_capture.source AND s.active);
BEGIN
    PERFORM _check_capture(source, columns, except_columns, key);
    IF c.id IS NULL THEN
        RETURN true;
    ELSIF (_sorted(c.columns), _sorted(c.except_columns), c.filter, _sorted(c.key), c.always, _sorted(c.key_names))
        IS NOT DISTINCT FROM (_sorted(columns), _sorted(nullif(except_columns, '{}')), filter, _sorted(key), always IS TRUE,
            _sorted(_choose_key(source, key))) THEN
        RETURN c.narrowed OR c.key_kinds <> _key_kinds(source, c.key_names) OR NOT _capture_is_whole(c.id) OR NOT _can_read(source)
            OR EXISTS (SELECT FROM _members(source) m WHERE NOT _sees_truncate(c, m));
    ELSIF replace IS NOT TRUE THEN
        RAISE duplicate_object USING MESSAGE = format('queue %L already captures %s, with other options or another key', queue, source),
            HINT = 'rowpost.captures shows them. To change them, add replace => true.';
    END IF;
    RETURN true;
END $$;


--
-- Name: _note_abandoned(text, smallint[], smallint[], boolean, integer[]); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._note_abandoned(queue text, lanes smallint[], blamed smallint[], cover boolean, sizes integer[]) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $_$
DECLARE
    q _queue := _queue_for(queue, '{worker}');
    one smallint;
BEGIN
    FOREACH one IN ARRAY CASE WHEN cover THEN lanes ELSE '{}' END LOOP
        EXECUTE format($sql$
            WITH head AS (
                SELECT id, lead(id) OVER (PARTITION BY key_hash, key ORDER BY id) AS successor
                FROM (SELECT id, key_hash, key, op FROM _pending_%1$s WHERE lane = $1 ORDER BY id LIMIT $2) p WHERE op <> 'm'
            ), moved AS (
                DELETE FROM _pending_%1$s WHERE lane = $1 AND id = ANY (ARRAY(SELECT id FROM head WHERE successor IS NOT NULL))
                RETURNING *
            )
            INSERT INTO _parked_%1$s SELECT *, 'covered', NULL, false FROM moved
            $sql$, q.id) USING one, sizes[1];
    END LOOP;
    -- The suspects are as many as the dead claim can have held.
    EXECUTE format($sql$
        UPDATE _lane_%1$s l SET abandoned = false, crashes = crashes + (lane = ANY ($2))::integer, suspect_rows = CASE
            WHEN lane <> ALL ($2) OR crashes >= cardinality($3) THEN suspect_rows
            ELSE (SELECT count(*) FROM (SELECT FROM _pending_%1$s WHERE lane = l.lane ORDER BY id LIMIT $3[l.crashes + 1]) head) END
        WHERE lane = ANY ($1)
        $sql$, q.id) USING lanes, blamed, sizes;
END $_$;


--
-- Name: _note_outage(text, text); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._note_outage(queue text, cause text) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
    UPDATE _queue SET outage = cause, outage_since = CASE WHEN cause IS NOT NULL THEN coalesce(outage_since, now()) END
    WHERE id = (
        SELECT id FROM _queue WHERE id = (SELECT id FROM _queue_for(queue, '{worker}')) AND outage IS DISTINCT FROM cause
        FOR NO KEY UPDATE SKIP LOCKED);
END $$;


--
-- Name: _observe(rowpost._capture); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._observe(c rowpost._capture) RETURNS jsonb
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    AS $_$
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
            WHERE a.attrelid = c.source AND a.atttypid >= 16384),
        'members', (
            SELECT jsonb_object_agg(r.oid, jsonb_build_object(
                'name', m::text, 'file', r.relfilenode, 'sees_truncate', _sees_truncate(c, m),
                'triggers', (
                    SELECT string_agg(t.xmin::text, ' ' ORDER BY t.tgname) FROM pg_trigger t
                    WHERE t.tgrelid = m AND t.tgname ~ ('^!rowpost_' || c.id || '(_|$)'))))
            FROM _members(c.source) m JOIN pg_class r ON r.oid = m));
END $_$;


--
-- Name: _open_segments(integer); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._open_segments(queue_id integer) RETURNS text[]
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET plan_cache_mode TO 'force_generic_plan'
    SET quote_all_identifiers TO 'off'
    AS $$
DECLARE
    fallback constant text := '_pending_' || queue_id;
    parent constant oid := fallback::regclass;
BEGIN
    RETURN coalesce((
        SELECT fallback || array_agg(segment::regclass::text ORDER BY segment) FILTER (WHERE seal IS NULL) FROM (
            SELECT inhrelid, (SELECT oid FROM pg_trigger WHERE tgrelid = inhrelid AND tgname = 'seal' AND tgenabled = 'A')
            FROM pg_inherits WHERE inhparent = parent
        ) segments (segment, seal) HAVING count(seal) > 0), '{}');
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
-- Name: _own_row(rowpost._capture, regclass, tid, rowpost._image, rowpost._image); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._own_row(c rowpost._capture, relation regclass, version tid, image rowpost._image, fallback rowpost._image) RETURNS rowpost._image
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET row_security TO 'off'
    AS $_$
DECLARE
    is_current boolean;
    found_row _image;
BEGIN
    IF version IS NOT NULL THEN
        EXECUTE format('SELECT true FROM %s WHERE new.ctid = $1 AND new.tableoid = $2',
            _table_sql(CASE WHEN has_table_privilege(relation, 'SELECT') THEN relation ELSE c.source END))
            INTO is_current USING version, relation;
        IF is_current THEN
            RETURN image;
        END IF;
    END IF;
    c.filter := (SELECT filter FROM _capture WHERE id = c.id);
    EXECUTE format('SELECT %s FROM %s WHERE %s AND age(new.xmin) <= 0 AND %s', _image_sql(c), _table_sql(c.source),
        _compare_sql(c, '=', ARRAY(SELECT image -> name FROM unnest(c.key_names) name)), _filter_sql(c)) INTO found_row;
    -- An equal key with other text has events of its own.
    RETURN CASE WHEN (found_row & c.key_names) = (image & c.key_names) OR fallback IS NULL THEN found_row END;
EXCEPTION WHEN syntax_error_or_access_rule_violation OR object_not_in_prerequisite_state OR data_exception THEN
    RETURN fallback;
END $_$;


--
-- Name: _owner(); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._owner() RETURNS regrole
    LANGUAGE sql STABLE
    RETURN (SELECT (pg_namespace.nspowner)::regrole AS nspowner FROM pg_namespace WHERE (pg_namespace.nspname = 'rowpost'::name));


--
-- Name: _pick_sql(rowpost._capture); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._pick_sql(c rowpost._capture) RETURNS text
    LANGUAGE sql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
    SELECT CASE
        WHEN c.columns IS NOT NULL THEN format(' & %L::text[]', c.columns || c.key_names)
        WHEN c.narrowed THEN format(' & %L::text[]', c.known_columns)
        WHEN c.except_columns IS NOT NULL THEN format(' - %L::text[]', c.except_columns)
        ELSE '' END
$$;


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
        ('{admin,operator,worker,monitor}', '{queues,captures,backfills,problems,_queues_for,_counts,_problems,_capture_is_whole}'),
        ('{admin,operator,worker}', '{_queue_for,_tables,_fingerprints,_refresh,_verify%,_repair%}'),
        ('{admin,operator}', '{events,_jsonb,requeue,discard,pause,resume,purge,backfill,cancel_backfill}'),
        ('{admin}', '{create_queue,alter_queue,drop_queue,_drop_queue,capture,_needs_capture,_register_capture,
            _finish_capture,_filter_condition,_create_triggers,_lend_rights,_take_back_rights,_members,_owner,uncapture,
            _unregister_capture,_uncapture_all}'),
        ('{worker}', '{_queue,_is_backfilling,_was_abandoned,_tidy,_note_outage,_promote_retries,_release_held,
            _backfill_step,_open_segments,_note_abandoned,_is_portable,_send_utf8,_from_utf8}'),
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
    AS $$
DECLARE
    q _queue;
BEGIN
    FOR q IN SELECT * FROM _queue WHERE _may(id, '{monitor,operator,worker,admin}') ORDER BY name LOOP
        RETURN QUERY
        SELECT p.severity, q.name, p.problem, p.fix FROM (
            SELECT * FROM _problems_of_queue(q)
            UNION ALL
            SELECT found.* FROM _capture c, _problems_of_capture(q, c) found WHERE c.queue_id = q.id AND c.active
        ) p ORDER BY array_position('{error,warning}', p.severity);
    END LOOP;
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
    again constant text := _capture_call(q, c);
    r constant pg_class := (SELECT t FROM pg_class t WHERE oid = c.source);
    heir constant regclass := (
        SELECT t.oid FROM pg_class t JOIN pg_namespace n ON n.oid = t.relnamespace
        WHERE nspname = c.schema_name AND relname = c.table_name AND relkind IN ('r', 'p')
            AND t.oid NOT IN (SELECT source FROM _capture WHERE queue_id = q.id AND active));
BEGIN
    IF r.oid IS NULL THEN
        RETURN QUERY VALUES ('error', format('the captured table %s was dropped, and its rows stay in the copy', name),
            format('SELECT rowpost.uncapture(%L, NULL);', q.name));
        RETURN;
    END IF;

    RETURN QUERY
    SELECT p.severity, format(p.problem, name, p.detail), p.fix FROM (VALUES
        (NOT _capture_is_whole(c.id), 'error', 'a trigger on %s is disabled or missing, so changes are lost', NULL, again),
        (c.key_lost, 'error', 'the key %2$s of %1$s is no longer unique and NOT NULL, so delivery to a copy waits', c.key_names::text, again),
        (NOT c.key_lost AND EXISTS (
                SELECT FROM unnest(c.key_kinds, _key_kinds(c.source, c.key_names)) k (was, kind) WHERE kind NOT IN (was, 'exact')),
            'warning', 'the key of %s has a new type whose equal values may read differently, and those are not kept in order', NULL, again),
        (heir IS NOT NULL, 'warning', '%s is captured under its former name %s, which now belongs to a table that is not', heir::text,
            format('SELECT rowpost.uncapture(%L, %L); ', q.name, c.source) || replace(again, quote_literal(c.source), quote_literal(heir))),
        (c.narrowed, 'warning', 'an excluded column of %s was renamed or dropped, so new columns are not sent until the next capture',
            NULL, again),
        (r.relkind = 'r' AND EXISTS (SELECT FROM pg_inherits WHERE inhparent = r.oid), 'warning',
            '%s has inheritance children, whose rows are not captured with it', NULL, (
                SELECT string_agg(format('SELECT rowpost.capture(%L, %L);', q.name, inhrelid::regclass), ' ')
                FROM pg_inherits WHERE inhparent = r.oid)),
        (NOT _can_read(c.source), 'warning', 'role %2$s may not read and lock %1$s, so backfill, verify and TRUNCATE don''t work',
            _owner()::text, format('GRANT USAGE ON SCHEMA %s TO %s; GRANT SELECT, UPDATE ON %s TO %2$s;', r.relnamespace::regnamespace,
                _owner(), c.source)),
        (row_security_active(c.source), 'warning',
            'row-level security hides rows of %s from role %s, so backfill, verify and TRUNCATE don''t work', _owner()::text,
            format('ALTER ROLE %s BYPASSRLS;', _owner()))
    ) p (applies, severity, problem, detail, fix) WHERE p.applies;

    RETURN QUERY
    SELECT 'warning', format('the copy of %s needs repair: %s', name, left(string_agg(reason, '; ' ORDER BY reason), 1000)),
        format('rowpost verify %s %s --repair  # for a stream sink: rowpost backfill %1$s %2$s', _shell_word(q.name),
            _shell_word(c.source::text))
    FROM (SELECT reason FROM _suspicion WHERE capture_id = c.id UNION SELECT _drift(stored, c)) reasons HAVING count(*) > 0;

    RETURN QUERY
    SELECT 'error', format('backfill %s of %s failed: %s', b.id, name, b.last_error), format('SELECT rowpost.backfill(%L, %L);', q.name, c.source)
    FROM (SELECT * FROM _backfill WHERE capture_id = c.id ORDER BY id DESC LIMIT 1) b WHERE b.state = 'failed';
END $_$;


--
-- Name: _problems_of_queue(rowpost._queue); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._problems_of_queue(q rowpost._queue) RETURNS TABLE(severity text, problem text, fix text)
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET "IntervalStyle" TO 'postgres'
    AS $$
DECLARE
    n record := _counts(q.id);
    age constant interval := date_trunc('second', n.oldest_pending_age);
    still constant boolean := coalesce(pg_sequence_last_value(('_moved_' || q.id)::regclass), 0) < extract(epoch FROM clock_timestamp()) - 30;
BEGIN
    IF q.paused THEN
        RETURN QUERY VALUES ('warning', format('the queue is paused, with %s events pending', n.pending),
            format('SELECT rowpost.resume(%L);', q.name));
    ELSIF q.outage IS NOT NULL THEN
        RETURN QUERY VALUES ('error',
            format('the sink has had an outage for %s: %s', date_trunc('second', clock_timestamp() - q.outage_since), q.outage),
            'Mend the sink or its configuration; delivery resumes by itself. rowpost doctor checks it.');
    ELSIF age > '30 s' AND still THEN
        RETURN QUERY VALUES ('error', format('the backlog of %s events is not moving; the oldest has waited %s', n.pending, age),
            format('rowpost run --queue %s', _shell_word(q.name)));
    ELSIF age > '10 min' THEN
        RETURN QUERY VALUES ('warning', format('the backlog is %s events, and the oldest has waited %s', n.pending, age),
            'Add workers or threads, or raise the sink''s concurrency or the rate_limit.');
    END IF;

    IF n.failed > 0 THEN
        RETURN QUERY VALUES ('error', format('%s failed, with %s held; rowpost.events has each one''s last_error',
                CASE n.failed WHEN 1 THEN '1 event has' ELSE n.failed || ' events have' END, n.held),
            format('SELECT rowpost.requeue(%L);', q.name));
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
END $$;


--
-- Name: _promote_retries(text, boolean, integer); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._promote_retries(queue text, waiters boolean, most integer) RETURNS integer
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $_$
DECLARE
    q _queue := _queue_for(queue, '{worker}');
    due constant text := format('FROM _parked_%s WHERE status = ''retrying'' AND next_attempt_at <= now()', q.id);
    lanes smallint[];
    ids bigint[];
BEGIN
    IF waiters THEN
        EXECUTE format($sql$
            UPDATE _parked_%1$s SET next_attempt_at = now() WHERE id IN (
                SELECT id FROM _parked_%1$s WHERE status = 'retrying' AND awaits_row AND next_attempt_at > now()
                FOR UPDATE SKIP LOCKED)
            $sql$, q.id);
    END IF;
    EXECUTE format($sql$
        WITH locked AS (
            SELECT lane, xmax AS holder FROM _lane_%1$s WHERE lane IN (SELECT lane %2$s) FOR UPDATE SKIP LOCKED
        ), touched AS (
            UPDATE _lane_%1$s SET abandoned = abandoned OR lane IN (SELECT lane FROM locked WHERE _was_abandoned(holder))
            WHERE lane IN (SELECT lane FROM locked)
        )
        SELECT ARRAY(SELECT lane FROM locked)
        $sql$, q.id, due) INTO lanes;
    EXECUTE format('SELECT ARRAY(SELECT id %s AND lane = ANY ($1) ORDER BY next_attempt_at LIMIT $2 FOR UPDATE SKIP LOCKED)', due)
        INTO ids USING lanes, most;
    RETURN cardinality(_unpark(q.id, ids, false));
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
    END IF;
    RETURN q;
END $$;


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
    INTO today FROM pg_class r JOIN pg_namespace n ON n.oid = r.relnamespace WHERE r.oid = c.source;

    IF today = previous THEN
        RETURN;
    ELSIF previous IS NOT NULL THEN
        -- The new types hold from about the first event whose transaction is no older than the DDL.
        EXECUTE format($sql$
            SELECT coalesce(min(id), nextval('rowpost._event_id')) FROM _pending_%s WHERE capture_id = $1 AND txid >= $2 AND id > $3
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
    PERFORM _refresh_capture(id) FROM _capture WHERE queue_id = q.id AND active ORDER BY id;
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
    SET (columns, except_columns, key, known_columns, narrowed, key_names, key_lost, observed)
        = (c.columns, c.except_columns, c.key, c.known_columns, c.narrowed, c.key_names, c.key_lost, c.observed)
    WHERE id = c.id;
    PERFORM _record_shape(c);
    PERFORM _generate_capture(c);
    RETURN c;
END $$;


--
-- Name: _register_capture(text, regclass, text[], text[], text, text[], boolean); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._register_capture(queue text, source regclass, columns text[], except_columns text[], filter text, key text[], always boolean) RETURNS integer
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    SET client_min_messages TO 'warning'
    AS $$
#variable_conflict use_variable
DECLARE
    q _queue := _lock_queue(queue, '{admin}');
    old _capture;
    c _capture;
BEGIN
    PERFORM _check_capture(source, columns, except_columns, key);
    SELECT nspname, relname INTO c.schema_name, c.table_name
    FROM pg_class r JOIN pg_namespace n ON n.oid = r.relnamespace WHERE r.oid = source;
    -- A table that takes the place of a dropped one takes its id too, so that the events of a key stay in order.
    SELECT * INTO old FROM _capture s
    WHERE s.queue_id = q.id AND (s.source = _register_capture.source OR (s.schema_name, s.table_name) = (c.schema_name, c.table_name))
    ORDER BY s.source = _register_capture.source DESC;
    IF old.active AND old.source <> source AND EXISTS (SELECT FROM pg_class WHERE oid = old.source) THEN
        RAISE duplicate_object USING
            MESSAGE = format('queue %L captures %s under its former name %s, so their rows would mix', queue, old.source, source),
            HINT = format('First run SELECT rowpost.uncapture(%L, %L).', queue, old.source);
    END IF;

    c := (coalesce(old.id, nextval(pg_get_serial_sequence('_capture', 'id'))), q.id, source,
        coalesce(old.schema_name, c.schema_name), coalesce(old.table_name, c.table_name), true, _sorted(columns),
        _sorted(nullif(except_columns, '{}')), filter, key, always IS TRUE, NULL, false, _choose_key(source, key), NULL, false,
        CASE WHEN old.source = source THEN old.granted ELSE '{}' END, NULL);
    c.key_kinds := _key_kinds(source, c.key_names);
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
        SET (source, active, columns, except_columns, filter, key, always, known_columns, narrowed, key_names, key_kinds, key_lost,
                granted, observed)
            = (c.source, true, c.columns, c.except_columns, c.filter, c.key, c.always, c.known_columns, false, c.key_names,
                c.key_kinds, false, c.granted, c.observed)
        WHERE id = c.id;
        IF (old.key_names, old.key_kinds) <> (c.key_names, c.key_kinds) THEN
            PERFORM _rekey(q, c);
        END IF;
    END IF;
    PERFORM _generate_capture(c);
    EXECUTE format('GRANT EXECUTE ON FUNCTION _capture_%s TO %I', c.id, _caller());
    RETURN c.id;
END $$;


--
-- Name: _rekey(rowpost._queue, rowpost._capture); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._rekey(q rowpost._queue, c rowpost._capture) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $_$
DECLARE
    parked bigint[];
BEGIN
    -- Chains of parked events no longer hold under the new key; workers form them anew.
    EXECUTE format('SELECT ARRAY(SELECT id FROM _parked_%s WHERE capture_id = $1)', q.id) INTO parked USING c.id;
    PERFORM _unpark(q.id, parked, true);
    EXECUTE format($sql$
        UPDATE _pending_%s SET key = image & $2, key_hash = %s, lane = abs(%2$s %% $3) WHERE capture_id = $1 AND image ?& $2
        $sql$, q.id, _hash_sql(c, 'image')) USING c.id, c.key_names, q.lanes;
    PERFORM _restart_backfills(c.id);
END $_$;


--
-- Name: _release(integer, bigint[]); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._release(queue_id integer, hashes bigint[]) RETURNS bigint
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $_$
DECLARE
    ids bigint[];
BEGIN
    EXECUTE format($sql$
        SELECT array_agg(id) FROM (
            SELECT id, status, bool_or(status IN ('failed', 'retrying')) OVER (PARTITION BY key_hash ORDER BY id) AS blocked
            FROM _parked_%s WHERE key_hash = ANY ($1)
        ) chains WHERE status = 'held' AND NOT blocked
        $sql$, queue_id) INTO ids USING hashes;
    RETURN cardinality(_unpark(queue_id, ids, false));
END $_$;


--
-- Name: _release_held(text, bigint[]); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._release_held(queue text, hashes bigint[]) RETURNS bigint
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
    RETURN _release((_queue_for(queue, '{worker}')).id, hashes);
END $$;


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
-- Name: _requeue(integer, bigint[]); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._requeue(queue_id integer, ids bigint[]) RETURNS bigint
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $_$
DECLARE
    lanes smallint[] := _lock_lanes_of(queue_id, ids);
    hashes bigint[];
BEGIN
    EXECUTE format($sql$
        SELECT array_agg(id) FROM _parked_%s
        WHERE status IN ('failed', 'retrying') AND lane = ANY ($2) AND ($1 IS NULL OR id = ANY ($1))
        $sql$, queue_id) INTO ids USING ids, lanes;
    hashes := _unpark(queue_id, ids, true);
    RETURN cardinality(hashes) + _release(queue_id, hashes);
END $_$;


--
-- Name: _restart_backfills(integer); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._restart_backfills(of_capture integer) RETURNS void
    LANGUAGE sql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
    WITH restarted AS (
        UPDATE _backfill SET position = NULL, walked = false, rows_sent = 0 WHERE capture_id = of_capture AND state = 'running' RETURNING id
    )
    DELETE FROM _backfill_skip WHERE backfill_id IN (TABLE restarted)
$$;


--
-- Name: _rotate_segments(rowpost._queue); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._rotate_segments(q rowpost._queue) RETURNS boolean
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    present record;
    held oid[];
    read oid[];
    next_slot integer;
BEGIN
    SELECT * INTO present FROM _segments(q, 'pending') WHERE is_current;
    -- A restore can leave the pointer at a sealed segment.
    IF present.bytes = 0 AND NOT present.is_sealed THEN
        RETURN false;
    END IF;
    SELECT coalesce(array_agg(b.relation), '{}'), array_agg(b.relation) FILTER (WHERE b.mode = 'AccessShareLock') INTO held, read
    FROM _blockers(ARRAY(SELECT relation FROM _segments(q, 'pending')), 86400000) b; -- Workers hold all segments alike.
    -- A segment that has stopped growing is freed too, in the end.
    IF present.bytes < 2000000 AND present.turned_at > now() - interval '1 hour' AND NOT present.is_sealed
        AND NOT (present.bytes > 200000 AND present.relation = ANY (coalesce(read, '{}'))) THEN
        RETURN false;
    END IF;

    next_slot := (SELECT min(slot) FROM _segments(q, 'pending') WHERE bytes = 0 AND NOT is_sealed AND relation <> ALL (held));
    IF next_slot IS NOT NULL THEN
        PERFORM setval('_pointer_' || q.id, next_slot);
        UPDATE _segment SET turned_at = clock_timestamp()
        WHERE queue_id = q.id AND kind = 'pending' AND slot IN (next_slot, present.slot);
        RETURN true;
    END IF;

    -- Segments that are merely full will drain. For those that are held, fresh ones stand in.
    next_slot := (SELECT min(n) FROM generate_series(1, 9) n WHERE n NOT IN (SELECT slot FROM _segments(q, 'pending')));
    IF next_slot IS NULL OR (SELECT count(*) FROM _segments(q, 'pending') WHERE relation <> ALL (held)) >= 2 THEN
        RETURN false;
    END IF;
    PERFORM _lock_installation();
    PERFORM FROM _queue WHERE id = q.id FOR NO KEY UPDATE;
    PERFORM _create_segment(q.id, next_slot);
    PERFORM _generate_writers(q);
    RETURN true;
END $$;


--
-- Name: _seal_segment(rowpost._queue, regclass); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._seal_segment(q rowpost._queue, segment regclass) RETURNS boolean
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $_$
BEGIN
    -- This waits for whoever has written to it, and not for readers.
    EXECUTE format('LOCK TABLE %s IN SHARE ROW EXCLUSIVE MODE', segment);
    IF _has_events(segment) THEN
        RETURN false;
    END IF;
    EXECUTE format('CREATE TRIGGER seal BEFORE INSERT ON %1$s FOR EACH ROW EXECUTE FUNCTION _divert_event(%2$L);
        ALTER TABLE %1$s ENABLE ALWAYS TRIGGER seal', segment, '_pending_' || q.id);
    RETURN true;
END $_$;


--
-- Name: _sees_truncate(rowpost._capture, regclass); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._sees_truncate(c rowpost._capture, member regclass) RETURNS boolean
    LANGUAGE sql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
    SELECT EXISTS (SELECT FROM pg_trigger WHERE tgrelid = member AND tgname = '!rowpost_' || c.id || '_truncate' AND tgenabled IN ('O', 'A'))
$$;


--
-- Name: _segments(rowpost._queue, text); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._segments(q rowpost._queue, of_kind text) RETURNS TABLE(slot smallint, relation regclass, bytes bigint, is_current boolean, is_sealed boolean, turned_at timestamp with time zone)
    LANGUAGE sql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
    SELECT s.slot, t, pg_relation_size(t) + coalesce(pg_relation_size(nullif(r.reltoastrelid, 0)), 0),
        s.slot = CASE of_kind WHEN 'history' THEN q.history_slot ELSE pg_sequence_last_value(('_pointer_' || q.id)::regclass) END,
        EXISTS (SELECT FROM pg_trigger WHERE tgrelid = t AND tgname = 'seal'), s.turned_at
    FROM _segment s CROSS JOIN to_regclass(format('_%s_%s_%s', s.kind, s.queue_id, s.slot)) t JOIN pg_class r ON r.oid = t
    WHERE s.queue_id = q.id AND s.kind = of_kind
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
    SELECT format('%s(%s)', CASE getdatabaseencoding() WHEN 'UTF8' THEN typsend::regproc::text ELSE '_send_utf8' END, image)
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
-- Name: _sent_columns(rowpost._capture, text[]); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._sent_columns(c rowpost._capture, present text[]) RETURNS text[]
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
    RETURN ARRAY(
        SELECT name FROM unnest(present) name WHERE CASE
            WHEN c.columns IS NOT NULL THEN name = ANY (c.columns || c.key_names)
            WHEN c.narrowed THEN name = ANY (c.known_columns)
            ELSE name <> ALL (coalesce(c.except_columns, '{}')) END);
END $$;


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
    LANGUAGE sql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
    SELECT coalesce(
        (SELECT nspname || '.' || relname FROM pg_class r JOIN pg_namespace n ON n.oid = relnamespace WHERE r.oid = c.source),
        c.schema_name || '.' || c.table_name)
$$;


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
    LANGUAGE sql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
    INSERT INTO _suspicion (capture_id, reason) VALUES (capture_id, reason)
$$;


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
        WHERE pg_has_role(r.relowner, 'USAGE') AND r.relowner <> _owner());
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
    IF current_setting('transaction_isolation') <> 'read committed' THEN
        RAISE invalid_transaction_state USING MESSAGE = 'the janitor needs READ COMMITTED, to see that a segment is empty';
    END IF;
    IF delivering THEN
        PERFORM setval('_moved_' || q.id, extract(epoch FROM now())::bigint);
    END IF;
    IF NOT pg_try_advisory_xact_lock(_segments_lock(q.id)) THEN
        RETURN false;
    END IF;
    q := _queue_for(queue, '{worker}');
    -- One exclusive lock a transaction, so that it can't be part of a deadlock.
    RETURN _rotate_segments(q) OR _free_segment(q) OR _expire_history(q);
EXCEPTION WHEN lock_not_available THEN
    RETURN false;
END $$;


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
    -- First the workers, who may take a while; only then the application's tables.
    EXECUTE format('LOCK TABLE _lane_%s', q.id);
    PERFORM set_config('lock_timeout', '2s', true);
    FOR c IN SELECT * FROM _capture WHERE queue_id = q.id AND active ORDER BY id LOOP
        source := c.source;
        rights := _end_capture(c);
        RETURN NEXT;
    END LOOP;
END $$;


--
-- Name: _unique_keys(regclass); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._unique_keys(source regclass) RETURNS TABLE(index oid, names text[], is_primary boolean, flaw text)
    LANGUAGE sql STABLE
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
    SELECT i.indexrelid, array_agg(a.attname::text ORDER BY k.place), i.indisprimary, CASE
        WHEN NOT i.indimmediate THEN 'deferrable'
        WHEN NOT bool_and(a.attnotnull) THEN 'nullable'
        WHEN NOT bool_and(o.opcdefault AND o.opcmethod = 403 AND k.coll = a.attcollation) THEN 'unusual' END
    FROM pg_index i
    CROSS JOIN unnest(i.indkey::int2[], i.indclass::oid[], i.indcollation::oid[]) WITH ORDINALITY k (attnum, class, coll, place)
    JOIN pg_attribute a ON a.attrelid = i.indrelid AND a.attnum = k.attnum JOIN pg_opclass o ON o.oid = k.class
    WHERE i.indrelid = source AND i.indisunique AND i.indisvalid AND i.indpred IS NULL AND i.indexprs IS NULL
    GROUP BY i.indexrelid, i.indisprimary, i.indimmediate
$$;


--
-- Name: _unpark(integer, bigint[], boolean); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._unpark(queue_id integer, ids bigint[], afresh boolean) RETURNS bigint[]
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $_$
DECLARE
    hashes bigint[] := '{}';
BEGIN
    IF cardinality(ids) > 0 THEN
        EXECUTE format($sql$
            WITH moved AS (
                DELETE FROM _parked_%s WHERE id = ANY ($1) RETURNING *
            ), pending AS (
                INSERT INTO %s
                SELECT id, key_hash, txid, captured_at, capture_id, size, lane, op, key, image, was, backfill_id,
                    CASE WHEN $2 THEN 0 ELSE attempts END, CASE WHEN NOT $2 THEN last_error END
                FROM moved ORDER BY id
            )
            SELECT ARRAY(SELECT key_hash FROM moved)
            $sql$, queue_id, _current_segment(queue_id)) INTO hashes USING ids, afresh;
    END IF;
    RETURN hashes;
END $_$;


--
-- Name: _unregister_capture(text, regclass); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost._unregister_capture(queue text, source regclass) RETURNS SETOF text[]
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    q _queue := _lock_queue(queue, '{admin}');
BEGIN
    RETURN QUERY
    SELECT _end_capture(c) FROM _capture c
    WHERE c.queue_id = q.id AND c.active
        AND coalesce(c.source = _unregister_capture.source, NOT EXISTS (SELECT FROM pg_class WHERE oid = c.source));
    IF NOT FOUND AND source IS NOT NULL THEN
        RAISE NOTICE 'queue % does not capture %', quote_literal(queue), source;
    END IF;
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
    heir _image;
BEGIN
    c.source := (plan ->> 'source')::oid;
    IF c.source <> relation AND c.source NOT IN (SELECT pg_partition_ancestors(relation)) THEN
        c.source := coalesce((SELECT source FROM _capture WHERE id = c.id), relation); -- after a restore
    END IF;
    c := _follow_names(c, names, c.source <> (plan ->> 'source')::oid);
    old_row := old_row & _sent_columns(c, names);
    new_row := new_row & _sent_columns(c, names);

    IF old_row IS NOT NULL AND (new_row IS NULL OR (old_row - new_row) ?| c.key_names) THEN
        heir := CASE WHEN reborn THEN _own_row(c, relation, NULL, old_row, NULL) END;
        IF heir IS NULL OR (old_row - heir) ?| c.key_names THEN
            op := 'd';
            key := old_row & c.key_names;
            image := old_row;
            hash := _hash(c, key);
            RETURN NEXT;
            -- An equal key with other text is queued already, and a copy that compares as the source does has just lost it.
            IF heir IS NOT NULL THEN
                op := 'c';
                key := heir & c.key_names;
                image := heir;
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
    AS $_$
DECLARE
    c constant _capture := _capture_to_verify(capture);
BEGIN
    IF NOT columns <@ c.known_columns THEN
        RAISE object_not_in_prerequisite_state USING MESSAGE = format('the captured columns of %s have changed', c.source),
            HINT = 'Run verify again.';
    END IF;
    RETURN QUERY EXECUTE format($sql$
        SELECT count(*), coalesce(sum(octet_length(line)), 0),
            coalesce(sum(hashtextextended(line, (SELECT pg_char_to_encoding(getdatabaseencoding())))), 0)
        FROM (SELECT ROW(%s)::text AS line FROM %s WHERE %s AND %s LIMIT %s) lines
        $sql$, (SELECT string_agg(format('new.%I', name), ', ') FROM unnest(columns) name),
        _table_sql(c.source), _range_sql(c, after, last), _filter_sql(c), most);
END $_$;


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
    EXECUTE format('SELECT count(*) FROM _pending_%s WHERE id <= $1', (_capture_to_verify(capture)).queue_id) INTO pending USING up_to;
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
            HINT = 'rowpost.captures lists what it does.';
    END IF;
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
        SELECT n, coalesce(min(id) FILTER (WHERE mends), min(id)), bool_or(failed) AND NOT bool_or(mends)
        FROM (SELECT n, %s AS key_hash FROM (SELECT n, _image_of($2, texts) AS image FROM %s OFFSET 0) images OFFSET 0) wanted
        JOIN (
            SELECT id, key_hash, false AS failed, op IN ('r', 'd') AS mends FROM _pending_%s
            UNION ALL
            SELECT id, key_hash, status = 'failed', false FROM _parked_%3$s
        ) undelivered USING (key_hash)
        GROUP BY n
        $sql$, _hash_sql(c, 'image'), _keys_sql(c, by_text), c.queue_id) USING keys, c.key_names;
END $_$;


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
-- Name: backfill(text, regclass); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost.backfill(queue text, source regclass DEFAULT NULL::regclass) RETURNS SETOF bigint
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
DECLARE
    q _queue := _lock_queue(queue, '{operator,admin}');
    c _capture;
    backfill_id bigint;
BEGIN
    -- Parents first: by the longest chain of foreign keys that leads away from a table.
    FOR c IN
        WITH RECURSIVE chains (id, reached, depth) AS (
            SELECT s.id, r.oid, 0 FROM _capture s JOIN pg_class r ON r.oid = s.source
            WHERE s.queue_id = q.id AND s.active AND coalesce(s.source = backfill.source, true)
            UNION
            SELECT id, confrelid, depth + 1 FROM chains JOIN pg_constraint ON conrelid = reached AND contype = 'f'
            WHERE confrelid <> reached AND depth < 50
        )
        SELECT s.* FROM _capture s JOIN chains USING (id) GROUP BY s.id ORDER BY max(depth), s.id
    LOOP
        PERFORM _refresh_capture(c.id);
        -- One that is running serves, unless it began before something went wrong.
        UPDATE _backfill b SET state = 'cancelled', last_error = 'a new backfill took its place'
        WHERE capture_id = c.id AND state = 'running' AND started_at < ANY (SELECT noted_at FROM _suspicion WHERE capture_id = c.id);
        SELECT id INTO backfill_id FROM _backfill WHERE capture_id = c.id AND state = 'running';
        IF NOT FOUND THEN
            INSERT INTO _backfill (capture_id, rows_estimated) VALUES (c.id, (
                SELECT sum(CASE WHEN reltuples > 0 AND relpages > 0 THEN reltuples / relpages * pg_relation_size(m) / 8192
                    ELSE pg_stat_get_live_tuples(m) END)
                FROM _members(c.source) m JOIN pg_class r ON r.oid = m AND r.relkind = 'r'))
            RETURNING id INTO backfill_id;
        END IF;
        RETURN NEXT backfill_id;
    END LOOP;
    IF NOT FOUND THEN
        RAISE undefined_object USING MESSAGE = format('queue %L does not capture %s', queue, coalesce(source::text, 'any table')),
            HINT = format('First run SELECT rowpost.capture(%L, %L).', queue, coalesce(source::text, 'schema.table'));
    END IF;
END $$;


--
-- Name: FUNCTION backfill(queue text, source regclass); Type: COMMENT; Schema: rowpost; Owner: -
--

COMMENT ON FUNCTION rowpost.backfill(queue text, source regclass) IS 'Asks workers to send the existing rows of one captured table, or of all. Returns an id for each.';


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
-- Name: capture(text, regclass, text[], text[], text, text[], boolean, boolean); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost.capture(queue text, source regclass, columns text[] DEFAULT NULL::text[], except_columns text[] DEFAULT NULL::text[], filter text DEFAULT NULL::text, key text[] DEFAULT NULL::text[], always boolean DEFAULT false, replace boolean DEFAULT false) RETURNS void
    LANGUAGE plpgsql
    SET lock_timeout TO '2s'
    AS $$
DECLARE
    alias constant text := pg_catalog.concat('r', pg_catalog.md5(pg_catalog.gen_random_uuid()::text));
    condition text;
    capture_id integer;
BEGIN
    IF NOT rowpost._needs_capture(queue, source, columns, except_columns, filter, key, always, replace) THEN
        RETURN;
    ELSIF filter IS NOT NULL THEN
        condition := rowpost._filter_condition(source, filter, alias);
    END IF;
    capture_id := rowpost._register_capture(queue, source, columns, except_columns, filter, key, always);
    PERFORM rowpost._create_triggers(capture_id, source, condition, alias, always);
    PERFORM rowpost._finish_capture(queue, source, rowpost._lend_rights(source));
EXCEPTION WHEN lock_not_available THEN
    RAISE lock_not_available USING
        MESSAGE = pg_catalog.format('a long transaction is using table %s or queue %L, so capture gave up', source, queue),
        HINT = 'Try again when it has ended; pg_stat_activity shows it.';
END $$;


--
-- Name: FUNCTION capture(queue text, source regclass, columns text[], except_columns text[], filter text, key text[], always boolean, replace boolean); Type: COMMENT; Schema: rowpost; Owner: -
--

COMMENT ON FUNCTION rowpost.capture(queue text, source regclass, columns text[], except_columns text[], filter text, key text[], always boolean, replace boolean) IS 'Installs the triggers that write a table''s changes to a queue. Repeating it is harmless; other options need replace.';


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
    hashes bigint[];
BEGIN
    EXECUTE format($sql$
        WITH moved AS (
            DELETE FROM _parked_%1$s WHERE id = ANY ($1) AND lane = ANY ($2) AND status <> 'covered' RETURNING *
        ), history AS (
            INSERT INTO _history_%1$s
            SELECT id, key_hash, txid, captured_at, capture_id, size, lane, op, key, image, was, backfill_id, attempts,
                last_error, 'd', $3, clock_timestamp()
            FROM moved WHERE $4
        )
        SELECT ARRAY(SELECT key_hash FROM moved)
        $sql$, q.id) INTO hashes USING ids, lanes, q.history_slot, q.keep_processed > '0';
    PERFORM _release(q.id, hashes);
    RETURN cardinality(hashes);
END $_$;


--
-- Name: FUNCTION discard(queue text, ids bigint[]); Type: COMMENT; Schema: rowpost; Owner: -
--

COMMENT ON FUNCTION rowpost.discard(queue text, ids bigint[]) IS 'Gives up on failed, retrying or held events, and releases what no longer waits behind anything. Returns how many.';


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

COMMENT ON FUNCTION rowpost.pause(queue text) IS 'Stops delivery after the batches in hand. Capture goes on.';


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
    EXECUTE format('LOCK TABLE _lane_%s IN EXCLUSIVE MODE', q.id);
    -- Writers queue up behind a waiting TRUNCATE, so theirs comes last and none waits long.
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

COMMENT ON FUNCTION rowpost.requeue(queue text) IS 'Makes all failed and retrying events pending with fresh attempts, and what is held behind them. Returns how many.';


--
-- Name: requeue(text, bigint[]); Type: FUNCTION; Schema: rowpost; Owner: -
--

CREATE FUNCTION rowpost.requeue(queue text, ids bigint[]) RETURNS bigint
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'rowpost', 'pg_temp'
    AS $$
BEGIN
    RETURN _requeue((_queue_for(queue, '{operator,admin}')).id, coalesce(ids, '{}'));
END $$;


--
-- Name: FUNCTION requeue(queue text, ids bigint[]); Type: COMMENT; Schema: rowpost; Owner: -
--

COMMENT ON FUNCTION rowpost.requeue(queue text, ids bigint[]) IS 'Makes these failed or retrying events pending with fresh attempts, and what is held behind them. Returns how many.';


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
    PERFORM _take_back_rights(source, rights) FROM _unregister_capture(queue, source) rights;
EXCEPTION WHEN lock_not_available THEN
    RAISE lock_not_available USING MESSAGE = format('a long transaction is using table %s, so uncapture gave up', source),
        HINT = 'Try again when it has ended; pg_stat_activity shows it.';
END $$;


--
-- Name: FUNCTION uncapture(queue text, source regclass); Type: COMMENT; Schema: rowpost; Owner: -
--

COMMENT ON FUNCTION rowpost.uncapture(queue text, source regclass) IS 'Removes a table''s triggers; queued events stay. With a NULL source, forgets the captured tables that were dropped.';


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
    processed_at timestamp with time zone NOT NULL
)
PARTITION BY LIST (slot);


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
    processed_at timestamp with time zone NOT NULL
)
PARTITION BY LIST (slot);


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
    attempts integer,
    last_error text,
    status text NOT NULL,
    next_attempt_at timestamp with time zone,
    awaits_row boolean NOT NULL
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
    attempts integer,
    last_error text,
    status text NOT NULL,
    next_attempt_at timestamp with time zone,
    awaits_row boolean NOT NULL
);


--
-- Name: _pending_1; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._pending_1 (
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
    last_error text
)
WITH (vacuum_truncate=off);


--
-- Name: _pending_2; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._pending_2 (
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
    last_error text
)
WITH (vacuum_truncate=off);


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
    _pending_1.attempts,
    _pending_1.last_error,
    NULL::timestamp with time zone AS next_attempt_at,
    NULL::timestamp with time zone AS processed_at
   FROM rowpost._pending_1
UNION ALL
 SELECT 1 AS queue_id,
    'main'::text AS queue,
        CASE _parked_1.status
            WHEN 'covered'::text THEN 'pending'::text
            ELSE _parked_1.status
        END AS status,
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
    _parked_1.next_attempt_at,
    NULL::timestamp with time zone AS processed_at
   FROM rowpost._parked_1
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
    _history_1.processed_at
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
    _history_1.processed_at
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
    _history_1.processed_at
   FROM rowpost._history_1
  WHERE (_history_1.outcome = 'd'::"char")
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
    _pending_2.attempts,
    _pending_2.last_error,
    NULL::timestamp with time zone AS next_attempt_at,
    NULL::timestamp with time zone AS processed_at
   FROM rowpost._pending_2
UNION ALL
 SELECT 2 AS queue_id,
    'paused'::text AS queue,
        CASE _parked_2.status
            WHEN 'covered'::text THEN 'pending'::text
            ELSE _parked_2.status
        END AS status,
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
    _parked_2.next_attempt_at,
    NULL::timestamp with time zone AS processed_at
   FROM rowpost._parked_2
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
    _history_2.processed_at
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
    _history_2.processed_at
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
    _history_2.processed_at
   FROM rowpost._history_2
  WHERE (_history_2.outcome = 'd'::"char");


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
-- Name: _event_id; Type: SEQUENCE; Schema: rowpost; Owner: -
--

CREATE SEQUENCE rowpost._event_id
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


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
    processed_at timestamp with time zone NOT NULL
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
    processed_at timestamp with time zone NOT NULL
)
WITH (autovacuum_enabled=off, toast_tuple_target='8160');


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
    processed_at timestamp with time zone NOT NULL
)
WITH (autovacuum_enabled=off, toast_tuple_target='8160');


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
    processed_at timestamp with time zone NOT NULL
)
WITH (autovacuum_enabled=off, toast_tuple_target='8160');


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
    processed_at timestamp with time zone NOT NULL
)
WITH (autovacuum_enabled=off, toast_tuple_target='8160');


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
    processed_at timestamp with time zone NOT NULL
)
WITH (autovacuum_enabled=off, toast_tuple_target='8160');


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
    processed_at timestamp with time zone NOT NULL
)
WITH (autovacuum_enabled=off, toast_tuple_target='8160');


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
    processed_at timestamp with time zone NOT NULL
)
WITH (autovacuum_enabled=off, toast_tuple_target='8160');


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
    processed_at timestamp with time zone NOT NULL
)
WITH (autovacuum_enabled=off, toast_tuple_target='8160');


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
    processed_at timestamp with time zone NOT NULL
)
WITH (autovacuum_enabled=off, toast_tuple_target='8160');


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
    processed_at timestamp with time zone NOT NULL
)
WITH (autovacuum_enabled=off, toast_tuple_target='8160');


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
    processed_at timestamp with time zone NOT NULL
)
WITH (autovacuum_enabled=off, toast_tuple_target='8160');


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
    processed_at timestamp with time zone NOT NULL
)
WITH (autovacuum_enabled=off, toast_tuple_target='8160');


--
-- Name: _installation; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._installation (
    only_row boolean DEFAULT true NOT NULL,
    version integer NOT NULL,
    oldest_worker integer NOT NULL,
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
    attempts integer,
    last_error text,
    status text NOT NULL,
    next_attempt_at timestamp with time zone,
    awaits_row boolean DEFAULT false NOT NULL
);


--
-- Name: _pending; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._pending (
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
    last_error text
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
-- Name: _suspicion; Type: TABLE; Schema: rowpost; Owner: -
--

CREATE TABLE rowpost._suspicion (
    id bigint NOT NULL,
    capture_id integer NOT NULL,
    reason text NOT NULL,
    noted_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL
);


--
-- Name: _suspicion_id_seq; Type: SEQUENCE; Schema: rowpost; Owner: -
--

ALTER TABLE rowpost._suspicion ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME rowpost._suspicion_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: backfills; Type: VIEW; Schema: rowpost; Owner: -
--

CREATE VIEW rowpost.backfills WITH (security_barrier='true') AS
 SELECT b.id,
    q.name AS queue,
    (COALESCE((((n.nspname)::text || '.'::text) || (r.relname)::text), ((c.schema_name || '.'::text) || c.table_name)) COLLATE "default") AS source,
    b.state,
    b.rows_sent,
    b.rows_estimated,
    b.last_error,
    b.started_at
   FROM ((((rowpost._backfill b
     JOIN rowpost._capture c ON ((c.id = b.capture_id)))
     JOIN rowpost._queue q ON ((q.id = c.queue_id)))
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
    rowpost._capture_is_whole(c.id) AS enabled
   FROM (((rowpost._capture c
     JOIN rowpost._queue q ON ((q.id = c.queue_id)))
     LEFT JOIN pg_class r ON ((r.oid = (c.source)::oid)))
     LEFT JOIN pg_namespace n ON ((n.oid = r.relnamespace)))
  WHERE (c.active AND (q.id = ANY (( SELECT rowpost._queues_for('{monitor,operator,worker,admin}'::text[]) AS _queues_for)::integer[])));


--
-- Name: VIEW captures; Type: COMMENT; Schema: rowpost; Owner: -
--

COMMENT ON VIEW rowpost.captures IS 'Each captured table with its options. enabled says whether all its triggers are there and fire.';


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
        CASE e.op
            WHEN 'u'::"char" THEN rowpost._jsonb(((e.image)::public.hstore OPERATOR(rowpost.||) (e.was)::public.hstore))
            WHEN 'd'::"char" THEN rowpost._jsonb((e.image)::public.hstore)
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
    e.processed_at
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
-- Name: problems; Type: VIEW; Schema: rowpost; Owner: -
--

CREATE VIEW rowpost.problems AS
 SELECT _problems.severity,
    _problems.queue,
    _problems.problem,
    _problems.fix
   FROM rowpost._problems() _problems(severity, queue, problem, fix);


--
-- Name: VIEW problems; Type: COMMENT; Schema: rowpost; Owner: -
--

COMMENT ON VIEW rowpost.problems IS 'What is wrong now, and the statement or command that mends it. It shows no row data.';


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
    q.keep_processed
   FROM (rowpost._queue q
     CROSS JOIN LATERAL rowpost._counts(q.id) n(pending, retrying, held, failed, oldest_pending_age, bytes))
  WHERE (q.id = ANY (( SELECT rowpost._queues_for('{monitor,operator,worker,admin}'::text[]) AS _queues_for)::integer[]));


--
-- Name: VIEW queues; Type: COMMENT; Schema: rowpost; Owner: -
--

COMMENT ON VIEW rowpost.queues IS 'Each queue''s depth, oldest age and size. Past 512 MB of backlog, pending is an estimate.';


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
-- Data for Name: backfills; Type: TABLE DATA; Schema: expected; Owner: -
--

INSERT INTO expected.backfills VALUES ('{"id": 1, "queue": "main", "state": "done", "source": "public.products", "rows_sent": 5, "last_error": null, "started_at": "2026-12-26T13:05:03.814298+00:00", "rows_estimated": 0}');
INSERT INTO expected.backfills VALUES ('{"id": 2, "queue": "paused", "state": "cancelled", "source": "public.Stock", "rows_sent": 0, "last_error": null, "started_at": "2026-12-26T13:05:04.793478+00:00", "rows_estimated": 1}');
INSERT INTO expected.backfills VALUES ('{"id": 3, "queue": "paused", "state": "running", "source": "public.Stock", "rows_sent": 0, "last_error": null, "started_at": "2026-12-26T13:05:04.800867+00:00", "rows_estimated": 1}');


--
-- Data for Name: captures; Type: TABLE DATA; Schema: expected; Owner: -
--

INSERT INTO expected.captures VALUES ('{"key": ["id"], "queue": "main", "always": false, "filter": "price > 0", "source": "public.products", "columns": null, "enabled": true, "except_columns": ["cost"]}');
INSERT INTO expected.captures VALUES ('{"key": ["shop", "sku"], "queue": "paused", "always": true, "filter": null, "source": "public.Stock", "columns": null, "enabled": true, "except_columns": null}');


--
-- Data for Name: events; Type: TABLE DATA; Schema: expected; Owner: -
--

INSERT INTO expected.events VALUES ('{"id": 18, "op": "u", "key": {"id": "5"}, "txid": 752, "after": {"id": "5", "name": "価格 5", "tags": "{a,NULL}", "price": "3"}, "queue": "main", "before": {"id": "5", "name": "価格 5", "tags": "{a,NULL}", "price": "1.50"}, "source": "public.products", "status": "pending", "attempts": 0, "last_error": null, "captured_at": "2026-12-26T13:05:04.761903+00:00", "processed_at": null, "next_attempt_at": null}');
INSERT INTO expected.events VALUES ('{"id": 19, "op": "d", "key": {"id": "5"}, "txid": 752, "after": null, "queue": "main", "before": {"id": "5", "tags": "{a,NULL}", "price": "3", "title": "価格 5"}, "source": "public.products", "status": "pending", "attempts": 0, "last_error": null, "captured_at": "2026-12-26T13:05:04.763011+00:00", "processed_at": null, "next_attempt_at": null}');
INSERT INTO expected.events VALUES ('{"id": 20, "op": "c", "key": {"id": "1"}, "txid": 752, "after": {"id": "1"}, "queue": "main", "before": null, "source": "public.retired", "status": "pending", "attempts": 0, "last_error": null, "captured_at": "2026-12-26T13:05:04.764006+00:00", "processed_at": null, "next_attempt_at": null}');
INSERT INTO expected.events VALUES ('{"id": 21, "op": "m", "key": "hello", "txid": 752, "after": {"big": 9007199254740993}, "queue": "main", "before": null, "source": "greeting", "status": "pending", "attempts": 0, "last_error": null, "captured_at": "2026-12-26T13:05:04.775787+00:00", "processed_at": null, "next_attempt_at": null}');
INSERT INTO expected.events VALUES ('{"id": 12, "op": "u", "key": {"id": "1"}, "txid": 746, "after": {"id": "1", "name": "retry", "tags": "{a,NULL}", "price": "1.50"}, "queue": "main", "before": {"id": "1", "name": "価格 1", "tags": "{a,NULL}", "price": "1.50"}, "source": "public.products", "status": "retrying", "attempts": 1, "last_error": "try again", "captured_at": "2026-12-26T13:05:04.487482+00:00", "processed_at": null, "next_attempt_at": "2026-12-26T14:05:04.580843+00:00"}');
INSERT INTO expected.events VALUES ('{"id": 13, "op": "u", "key": {"id": "2"}, "txid": 746, "after": {"id": "2", "name": "reject", "tags": "{a,NULL}", "price": "1.50"}, "queue": "main", "before": {"id": "2", "name": "価格 2", "tags": "{a,NULL}", "price": "1.50"}, "source": "public.products", "status": "failed", "attempts": 1, "last_error": "never", "captured_at": "2026-12-26T13:05:04.487632+00:00", "processed_at": null, "next_attempt_at": null}');
INSERT INTO expected.events VALUES ('{"id": 16, "op": "u", "key": {"id": "2"}, "txid": 747, "after": {"id": "2", "name": "reject", "tags": "{a,NULL}", "price": "2.50"}, "queue": "main", "before": {"id": "2", "name": "reject", "tags": "{a,NULL}", "price": "1.50"}, "source": "public.products", "status": "held", "attempts": 0, "last_error": null, "captured_at": "2026-12-26T13:05:04.494722+00:00", "processed_at": null, "next_attempt_at": null}');
INSERT INTO expected.events VALUES ('{"id": 1, "op": "c", "key": {"id": "1"}, "txid": 735, "after": {"id": "1", "name": "価格 1", "tags": "{a,NULL}", "price": "1.50"}, "queue": "main", "before": null, "source": "public.products", "status": "processed", "attempts": 0, "last_error": null, "captured_at": "2026-12-26T13:05:03.791043+00:00", "processed_at": "2026-12-26T13:05:04.425722+00:00", "next_attempt_at": null}');
INSERT INTO expected.events VALUES ('{"id": 2, "op": "c", "key": {"id": "2"}, "txid": 735, "after": {"id": "2", "name": "価格 2", "tags": "{a,NULL}", "price": "1.50"}, "queue": "main", "before": null, "source": "public.products", "status": "processed", "attempts": 0, "last_error": null, "captured_at": "2026-12-26T13:05:03.79131+00:00", "processed_at": "2026-12-26T13:05:04.425722+00:00", "next_attempt_at": null}');
INSERT INTO expected.events VALUES ('{"id": 3, "op": "c", "key": {"id": "3"}, "txid": 735, "after": {"id": "3", "name": "価格 3", "tags": "{a,NULL}", "price": "1.50"}, "queue": "main", "before": null, "source": "public.products", "status": "processed", "attempts": 0, "last_error": null, "captured_at": "2026-12-26T13:05:03.791346+00:00", "processed_at": "2026-12-26T13:05:04.425722+00:00", "next_attempt_at": null}');
INSERT INTO expected.events VALUES ('{"id": 4, "op": "c", "key": {"id": "4"}, "txid": 735, "after": {"id": "4", "name": "価格 4", "tags": "{a,NULL}", "price": "1.50"}, "queue": "main", "before": null, "source": "public.products", "status": "processed", "attempts": 0, "last_error": null, "captured_at": "2026-12-26T13:05:03.791375+00:00", "processed_at": "2026-12-26T13:05:04.425722+00:00", "next_attempt_at": null}');
INSERT INTO expected.events VALUES ('{"id": 5, "op": "c", "key": {"id": "5"}, "txid": 735, "after": {"id": "5", "name": "価格 5", "tags": "{a,NULL}", "price": "1.50"}, "queue": "main", "before": null, "source": "public.products", "status": "processed", "attempts": 0, "last_error": null, "captured_at": "2026-12-26T13:05:03.7914+00:00", "processed_at": "2026-12-26T13:05:04.425722+00:00", "next_attempt_at": null}');
INSERT INTO expected.events VALUES ('{"id": 7, "op": "r", "key": {"id": "1"}, "txid": 741, "after": {"id": "1", "name": "価格 1", "tags": "{a,NULL}", "price": "1.50"}, "queue": "main", "before": null, "source": "public.products", "status": "processed", "attempts": 0, "last_error": null, "captured_at": "2026-12-26T13:05:04.323554+00:00", "processed_at": "2026-12-26T13:05:04.425722+00:00", "next_attempt_at": null}');
INSERT INTO expected.events VALUES ('{"id": 8, "op": "r", "key": {"id": "2"}, "txid": 741, "after": {"id": "2", "name": "価格 2", "tags": "{a,NULL}", "price": "1.50"}, "queue": "main", "before": null, "source": "public.products", "status": "processed", "attempts": 0, "last_error": null, "captured_at": "2026-12-26T13:05:04.323582+00:00", "processed_at": "2026-12-26T13:05:04.425722+00:00", "next_attempt_at": null}');
INSERT INTO expected.events VALUES ('{"id": 9, "op": "r", "key": {"id": "3"}, "txid": 741, "after": {"id": "3", "name": "価格 3", "tags": "{a,NULL}", "price": "1.50"}, "queue": "main", "before": null, "source": "public.products", "status": "processed", "attempts": 0, "last_error": null, "captured_at": "2026-12-26T13:05:04.323588+00:00", "processed_at": "2026-12-26T13:05:04.425722+00:00", "next_attempt_at": null}');
INSERT INTO expected.events VALUES ('{"id": 10, "op": "r", "key": {"id": "4"}, "txid": 741, "after": {"id": "4", "name": "価格 4", "tags": "{a,NULL}", "price": "1.50"}, "queue": "main", "before": null, "source": "public.products", "status": "processed", "attempts": 0, "last_error": null, "captured_at": "2026-12-26T13:05:04.323593+00:00", "processed_at": "2026-12-26T13:05:04.425722+00:00", "next_attempt_at": null}');
INSERT INTO expected.events VALUES ('{"id": 11, "op": "r", "key": {"id": "5"}, "txid": 741, "after": {"id": "5", "name": "価格 5", "tags": "{a,NULL}", "price": "1.50"}, "queue": "main", "before": null, "source": "public.products", "status": "processed", "attempts": 0, "last_error": null, "captured_at": "2026-12-26T13:05:04.323597+00:00", "processed_at": "2026-12-26T13:05:04.425722+00:00", "next_attempt_at": null}');
INSERT INTO expected.events VALUES ('{"id": 17, "op": "u", "key": {"id": "4"}, "txid": 750, "after": {"id": "4", "name": "mended", "tags": "{a,NULL}", "price": "1.50"}, "queue": "main", "before": {"id": "4", "name": "reject", "tags": "{a,NULL}", "price": "1.50"}, "source": "public.products", "status": "processed", "attempts": 0, "last_error": null, "captured_at": "2026-12-26T13:05:04.659885+00:00", "processed_at": "2026-12-26T13:05:04.731945+00:00", "next_attempt_at": null}');
INSERT INTO expected.events VALUES ('{"id": 15, "op": "u", "key": {"id": "4"}, "txid": 746, "after": {"id": "4", "name": "reject", "tags": "{a,NULL}", "price": "1.50"}, "queue": "main", "before": {"id": "4", "name": "価格 4", "tags": "{a,NULL}", "price": "1.50"}, "source": "public.products", "status": "superseded", "attempts": 1, "last_error": "never", "captured_at": "2026-12-26T13:05:04.487692+00:00", "processed_at": "2026-12-26T13:05:04.734954+00:00", "next_attempt_at": null}');
INSERT INTO expected.events VALUES ('{"id": 14, "op": "u", "key": {"id": "3"}, "txid": 746, "after": {"id": "3", "name": "reject", "tags": "{a,NULL}", "price": "1.50"}, "queue": "main", "before": {"id": "3", "name": "価格 3", "tags": "{a,NULL}", "price": "1.50"}, "source": "public.products", "status": "discarded", "attempts": 1, "last_error": "never", "captured_at": "2026-12-26T13:05:04.487667+00:00", "processed_at": "2026-12-26T13:05:04.649838+00:00", "next_attempt_at": null}');
INSERT INTO expected.events VALUES ('{"id": 22, "op": "c", "key": {"sku": "e6574580-0ff3-4e08-ab7b-c25119526d8f", "shop": "south"}, "txid": 752, "after": {"sku": "e6574580-0ff3-4e08-ab7b-c25119526d8f", "shop": "south"}, "queue": "paused", "before": null, "source": "public.Stock", "status": "pending", "attempts": 0, "last_error": null, "captured_at": "2026-12-26T13:05:04.776802+00:00", "processed_at": null, "next_attempt_at": null}');


--
-- Data for Name: queues; Type: TABLE DATA; Schema: expected; Owner: -
--

INSERT INTO expected.queues VALUES ('{"held": 1, "bytes": 221184, "lanes": 4, "queue": "main", "failed": 1, "paused": false, "pending": 4, "retrying": 1, "keep_processed": "100 years", "oldest_pending_age": "00:00:00.109869"}');
INSERT INTO expected.queues VALUES ('{"held": 0, "bytes": 172032, "lanes": 2, "queue": "paused", "failed": 0, "paused": true, "pending": 1, "retrying": 0, "keep_processed": "00:00:00", "oldest_pending_age": "00:00:00.099803"}');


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

INSERT INTO public.stock_all VALUES ('north', 'c3879107-865a-402f-b14f-a143c5761641');
INSERT INTO public.stock_all VALUES ('south', 'e6574580-0ff3-4e08-ab7b-c25119526d8f');


--
-- Data for Name: _backfill; Type: TABLE DATA; Schema: rowpost; Owner: -
--

INSERT INTO rowpost._backfill OVERRIDING SYSTEM VALUE VALUES (1, 1, 'done', NULL, true, 5, 0, NULL, '2026-12-26 13:05:03.814298+00');
INSERT INTO rowpost._backfill OVERRIDING SYSTEM VALUE VALUES (2, 3, 'cancelled', NULL, false, 0, 1, NULL, '2026-12-26 13:05:04.793478+00');
INSERT INTO rowpost._backfill OVERRIDING SYSTEM VALUE VALUES (3, 3, 'running', NULL, false, 0, 1, NULL, '2026-12-26 13:05:04.800867+00');


--
-- Data for Name: _backfill_skip; Type: TABLE DATA; Schema: rowpost; Owner: -
--



--
-- Data for Name: _capture; Type: TABLE DATA; Schema: rowpost; Owner: -
--

INSERT INTO rowpost._capture OVERRIDING SYSTEM VALUE VALUES (1, 1, 'public.products', 'public', 'products', true, NULL, '{cost}', 'price > 0', NULL, false, '{id,name,price,tags}', false, '{id}', '{exact}', false, '{}', '{"oid": "16864", "name": "public.products", "epoch": "16864 16571 14", "owner": "10", "labels": {}, "columns": {"id": {"type": "23", "place": 1, "attnum": 1, "version": "735"}, "cost": {"type": "1700", "place": 4, "attnum": 4, "version": "735"}, "name": {"coll": "100", "type": "25", "place": 2, "attnum": 2, "version": "735"}, "tags": {"coll": "100", "type": "1009", "place": 5, "attnum": 5, "version": "735"}, "price": {"type": "1700", "place": 3, "attnum": 3, "version": "735"}}, "members": {"16864": {"file": "16864", "name": "public.products", "triggers": "736 736 736 736 736 736", "sees_truncate": true}}}');
INSERT INTO rowpost._capture OVERRIDING SYSTEM VALUE VALUES (3, 2, 'public."Stock"', 'public', 'Stock', true, NULL, NULL, NULL, '{shop,sku}', true, '{shop,sku}', false, '{shop,sku}', '{exact,exact}', false, '{}', '{"oid": "16871", "name": "public.Stock", "epoch": "16871 16571 14", "owner": "10", "labels": {}, "columns": {"sku": {"type": "2950", "place": 2, "attnum": 2, "version": "735"}, "shop": {"coll": "100", "type": "25", "place": 1, "attnum": 1, "version": "735"}}, "members": {"16871": {"file": "0", "name": "public.\"Stock\"", "triggers": "739 739", "sees_truncate": true}, "16876": {"file": "16876", "name": "public.stock_all", "triggers": "739 739", "sees_truncate": true}}}');
INSERT INTO rowpost._capture OVERRIDING SYSTEM VALUE VALUES (2, 1, 'public.retired', 'public', 'retired', false, NULL, NULL, NULL, NULL, false, '{id}', false, '{id}', '{exact}', false, '{}', '{"oid": "16883", "name": "public.retired", "epoch": "16883 16571 14", "owner": "10", "labels": {}, "columns": {"id": {"type": "23", "place": 1, "attnum": 1, "version": "735"}}, "members": {"16883": {"file": "16883", "name": "public.retired", "triggers": "738 738", "sees_truncate": true}}}');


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

INSERT INTO rowpost._history_1_1 VALUES (1, 7824809448058425558, 735, '2026-12-26 13:05:03.791043+00', 1, 76, 2, 'c', '"id"=>"1"', '"id"=>"1", "name"=>"価格 1", "tags"=>"{a,NULL}", "price"=>"1.50"', NULL, NULL, NULL, NULL, 'p', 1, '2026-12-26 13:05:04.425722+00');
INSERT INTO rowpost._history_1_1 VALUES (2, -3977389621410443194, 735, '2026-12-26 13:05:03.79131+00', 1, 76, 2, 'c', '"id"=>"2"', '"id"=>"2", "name"=>"価格 2", "tags"=>"{a,NULL}", "price"=>"1.50"', NULL, NULL, NULL, NULL, 'p', 1, '2026-12-26 13:05:04.425722+00');
INSERT INTO rowpost._history_1_1 VALUES (3, -8380970123549670987, 735, '2026-12-26 13:05:03.791346+00', 1, 76, 3, 'c', '"id"=>"3"', '"id"=>"3", "name"=>"価格 3", "tags"=>"{a,NULL}", "price"=>"1.50"', NULL, NULL, NULL, NULL, 'p', 1, '2026-12-26 13:05:04.425722+00');
INSERT INTO rowpost._history_1_1 VALUES (4, 6927637424923632950, 735, '2026-12-26 13:05:03.791375+00', 1, 76, 2, 'c', '"id"=>"4"', '"id"=>"4", "name"=>"価格 4", "tags"=>"{a,NULL}", "price"=>"1.50"', NULL, NULL, NULL, NULL, 'p', 1, '2026-12-26 13:05:04.425722+00');
INSERT INTO rowpost._history_1_1 VALUES (5, -4228864427823923077, 735, '2026-12-26 13:05:03.7914+00', 1, 76, 1, 'c', '"id"=>"5"', '"id"=>"5", "name"=>"価格 5", "tags"=>"{a,NULL}", "price"=>"1.50"', NULL, NULL, NULL, NULL, 'p', 1, '2026-12-26 13:05:04.425722+00');
INSERT INTO rowpost._history_1_1 VALUES (7, 7824809448058425558, 741, '2026-12-26 13:05:04.323554+00', 1, 76, 2, 'r', '"id"=>"1"', '"id"=>"1", "name"=>"価格 1", "tags"=>"{a,NULL}", "price"=>"1.50"', NULL, 1, NULL, NULL, 'p', 1, '2026-12-26 13:05:04.425722+00');
INSERT INTO rowpost._history_1_1 VALUES (8, -3977389621410443194, 741, '2026-12-26 13:05:04.323582+00', 1, 76, 2, 'r', '"id"=>"2"', '"id"=>"2", "name"=>"価格 2", "tags"=>"{a,NULL}", "price"=>"1.50"', NULL, 1, NULL, NULL, 'p', 1, '2026-12-26 13:05:04.425722+00');
INSERT INTO rowpost._history_1_1 VALUES (9, -8380970123549670987, 741, '2026-12-26 13:05:04.323588+00', 1, 76, 3, 'r', '"id"=>"3"', '"id"=>"3", "name"=>"価格 3", "tags"=>"{a,NULL}", "price"=>"1.50"', NULL, 1, NULL, NULL, 'p', 1, '2026-12-26 13:05:04.425722+00');
INSERT INTO rowpost._history_1_1 VALUES (10, 6927637424923632950, 741, '2026-12-26 13:05:04.323593+00', 1, 76, 2, 'r', '"id"=>"4"', '"id"=>"4", "name"=>"価格 4", "tags"=>"{a,NULL}", "price"=>"1.50"', NULL, 1, NULL, NULL, 'p', 1, '2026-12-26 13:05:04.425722+00');
INSERT INTO rowpost._history_1_1 VALUES (11, -4228864427823923077, 741, '2026-12-26 13:05:04.323597+00', 1, 76, 1, 'r', '"id"=>"5"', '"id"=>"5", "name"=>"価格 5", "tags"=>"{a,NULL}", "price"=>"1.50"', NULL, 1, NULL, NULL, 'p', 1, '2026-12-26 13:05:04.425722+00');
INSERT INTO rowpost._history_1_1 VALUES (14, -8380970123549670987, 746, '2026-12-26 13:05:04.487667+00', 1, 102, 3, 'u', '"id"=>"3"', '"id"=>"3", "name"=>"reject", "tags"=>"{a,NULL}", "price"=>"1.50"', '"name"=>"価格 3"', NULL, 1, 'never', 'd', 1, '2026-12-26 13:05:04.649838+00');
INSERT INTO rowpost._history_1_1 VALUES (17, 6927637424923632950, 750, '2026-12-26 13:05:04.659885+00', 1, 100, 2, 'u', '"id"=>"4"', '"id"=>"4", "name"=>"mended", "tags"=>"{a,NULL}", "price"=>"1.50"', '"name"=>"reject"', NULL, NULL, NULL, 'p', 1, '2026-12-26 13:05:04.731945+00');
INSERT INTO rowpost._history_1_1 VALUES (15, 6927637424923632950, 746, '2026-12-26 13:05:04.487692+00', 1, 102, 2, 'u', '"id"=>"4"', '"id"=>"4", "name"=>"reject", "tags"=>"{a,NULL}", "price"=>"1.50"', '"name"=>"価格 4"', NULL, 1, 'never', 's', 1, '2026-12-26 13:05:04.734954+00');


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
-- Data for Name: _installation; Type: TABLE DATA; Schema: rowpost; Owner: -
--

INSERT INTO rowpost._installation VALUES (true, 1, 1);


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
-- Data for Name: _parked; Type: TABLE DATA; Schema: rowpost; Owner: -
--



--
-- Data for Name: _parked_1; Type: TABLE DATA; Schema: rowpost; Owner: -
--

INSERT INTO rowpost._parked_1 VALUES (12, 7824809448058425558, 746, '2026-12-26 13:05:04.487482+00', 1, 101, 2, 'u', '"id"=>"1"', '"id"=>"1", "name"=>"retry", "tags"=>"{a,NULL}", "price"=>"1.50"', '"name"=>"価格 1"', NULL, 1, 'try again', 'retrying', '2026-12-26 14:05:04.580843+00', false);
INSERT INTO rowpost._parked_1 VALUES (13, -3977389621410443194, 746, '2026-12-26 13:05:04.487632+00', 1, 102, 2, 'u', '"id"=>"2"', '"id"=>"2", "name"=>"reject", "tags"=>"{a,NULL}", "price"=>"1.50"', '"name"=>"価格 2"', NULL, 1, 'never', 'failed', NULL, false);
INSERT INTO rowpost._parked_1 VALUES (16, -3977389621410443194, 747, '2026-12-26 13:05:04.494722+00', 1, 99, 2, 'u', '"id"=>"2"', '"id"=>"2", "name"=>"reject", "tags"=>"{a,NULL}", "price"=>"2.50"', '"price"=>"1.50"', NULL, NULL, NULL, 'held', NULL, false);


--
-- Data for Name: _parked_2; Type: TABLE DATA; Schema: rowpost; Owner: -
--



--
-- Data for Name: _pending; Type: TABLE DATA; Schema: rowpost; Owner: -
--



--
-- Data for Name: _pending_1; Type: TABLE DATA; Schema: rowpost; Owner: -
--



--
-- Data for Name: _pending_1_1; Type: TABLE DATA; Schema: rowpost; Owner: -
--

INSERT INTO rowpost._pending_1_1 VALUES (18, -4228864427823923077, 752, '2026-12-26 13:05:04.761903+00', 1, 98, 1, 'u', '"id"=>"5"', '"id"=>"5", "name"=>"価格 5", "tags"=>"{a,NULL}", "price"=>"3"', '"price"=>"1.50"', NULL, NULL, NULL);
INSERT INTO rowpost._pending_1_1 VALUES (19, -4228864427823923077, 752, '2026-12-26 13:05:04.763011+00', 1, 74, 1, 'd', '"id"=>"5"', '"id"=>"5", "tags"=>"{a,NULL}", "price"=>"3", "title"=>"価格 5"', NULL, NULL, NULL, NULL);
INSERT INTO rowpost._pending_1_1 VALUES (20, -7730117496915505144, 752, '2026-12-26 13:05:04.764006+00', 2, 19, 0, 'c', '"id"=>"1"', '"id"=>"1"', NULL, NULL, NULL, NULL);
INSERT INTO rowpost._pending_1_1 VALUES (21, 3449563369152288809, 752, '2026-12-26 13:05:04.775787+00', NULL, 68, 1, 'm', '"key"=>"hello"', '"type"=>"greeting", "payload"=>"{\"big\": 9007199254740993}"', NULL, NULL, NULL, NULL);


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

INSERT INTO rowpost._pending_2_1 VALUES (22, 3163703098743664420, 752, '2026-12-26 13:05:04.776802+00', 3, 72, 0, 'c', '"sku"=>"e6574580-0ff3-4e08-ab7b-c25119526d8f", "shop"=>"south"', '"sku"=>"e6574580-0ff3-4e08-ab7b-c25119526d8f", "shop"=>"south"', NULL, NULL, NULL, NULL);


--
-- Data for Name: _pending_2_2; Type: TABLE DATA; Schema: rowpost; Owner: -
--



--
-- Data for Name: _pending_2_3; Type: TABLE DATA; Schema: rowpost; Owner: -
--



--
-- Data for Name: _queue; Type: TABLE DATA; Schema: rowpost; Owner: -
--

INSERT INTO rowpost._queue OVERRIDING SYSTEM VALUE VALUES (1, 'main', 'a3a0bd89-171f-4f16-9d2f-b1d1e7d4f01a', 4, '100 years', false, 1, NULL, NULL);
INSERT INTO rowpost._queue OVERRIDING SYSTEM VALUE VALUES (2, 'paused', '587ef8dd-cc62-4098-8e20-329d81578cbf', 2, '00:00:00', true, 1, NULL, NULL);


--
-- Data for Name: _segment; Type: TABLE DATA; Schema: rowpost; Owner: -
--

INSERT INTO rowpost._segment VALUES (1, 'pending', 1, '2026-12-26 13:05:03.66831+00');
INSERT INTO rowpost._segment VALUES (1, 'pending', 2, '2026-12-26 13:05:03.671414+00');
INSERT INTO rowpost._segment VALUES (1, 'pending', 3, '2026-12-26 13:05:03.673777+00');
INSERT INTO rowpost._segment VALUES (1, 'history', 1, '2026-12-26 13:05:03.675405+00');
INSERT INTO rowpost._segment VALUES (1, 'history', 2, '2026-12-26 13:05:03.676619+00');
INSERT INTO rowpost._segment VALUES (1, 'history', 3, '2026-12-26 13:05:03.677913+00');
INSERT INTO rowpost._segment VALUES (1, 'history', 4, '2026-12-26 13:05:03.679279+00');
INSERT INTO rowpost._segment VALUES (1, 'history', 5, '2026-12-26 13:05:03.680621+00');
INSERT INTO rowpost._segment VALUES (1, 'history', 6, '2026-12-26 13:05:03.681986+00');
INSERT INTO rowpost._segment VALUES (2, 'pending', 1, '2026-12-26 13:05:03.709961+00');
INSERT INTO rowpost._segment VALUES (2, 'pending', 2, '2026-12-26 13:05:03.711799+00');
INSERT INTO rowpost._segment VALUES (2, 'pending', 3, '2026-12-26 13:05:03.713586+00');
INSERT INTO rowpost._segment VALUES (2, 'history', 1, '2026-12-26 13:05:03.71489+00');
INSERT INTO rowpost._segment VALUES (2, 'history', 2, '2026-12-26 13:05:03.71601+00');
INSERT INTO rowpost._segment VALUES (2, 'history', 3, '2026-12-26 13:05:03.71709+00');
INSERT INTO rowpost._segment VALUES (2, 'history', 4, '2026-12-26 13:05:03.718016+00');
INSERT INTO rowpost._segment VALUES (2, 'history', 5, '2026-12-26 13:05:03.719055+00');
INSERT INTO rowpost._segment VALUES (2, 'history', 6, '2026-12-26 13:05:03.720105+00');


--
-- Data for Name: _shape; Type: TABLE DATA; Schema: rowpost; Owner: -
--

INSERT INTO rowpost._shape OVERRIDING SYSTEM VALUE VALUES (1, 1, 0, '{"key": [1], "oid": "16864", "table": "products", "schema": "public", "columns": [{"id": 1, "sql": "integer", "name": "id", "type": {"name": "int4"}, "attnum": 1, "virtual": false, "base_sql": "integer", "captured": true}, {"id": 2, "sql": "text", "name": "name", "type": {"name": "text"}, "attnum": 2, "virtual": false, "base_sql": "text", "captured": true}, {"id": 3, "sql": "numeric", "name": "price", "type": {"name": "numeric"}, "attnum": 3, "virtual": false, "base_sql": "numeric", "captured": true}, {"id": 4, "sql": "numeric", "name": "cost", "type": {"name": "numeric"}, "attnum": 4, "virtual": false, "base_sql": "numeric", "captured": false}, {"id": 5, "sql": "text[]", "name": "tags", "type": {"array": {"name": "text"}, "delimiter": ","}, "attnum": 5, "virtual": false, "base_sql": "text[]", "captured": true}]}');
INSERT INTO rowpost._shape OVERRIDING SYSTEM VALUE VALUES (2, 2, 0, '{"key": [1], "oid": "16883", "table": "retired", "schema": "public", "columns": [{"id": 1, "sql": "integer", "name": "id", "type": {"name": "int4"}, "attnum": 1, "virtual": false, "base_sql": "integer", "captured": true}]}');
INSERT INTO rowpost._shape OVERRIDING SYSTEM VALUE VALUES (3, 3, 0, '{"key": [1, 2], "oid": "16871", "table": "Stock", "schema": "public", "columns": [{"id": 1, "sql": "text", "name": "shop", "type": {"name": "text"}, "attnum": 1, "virtual": false, "base_sql": "text", "captured": true}, {"id": 2, "sql": "uuid", "name": "sku", "type": {"name": "uuid"}, "attnum": 2, "virtual": false, "base_sql": "uuid", "captured": true}]}');


--
-- Data for Name: _suspicion; Type: TABLE DATA; Schema: rowpost; Owner: -
--

INSERT INTO rowpost._suspicion OVERRIDING SYSTEM VALUE VALUES (1, 3, 'the queue was purged', '2026-12-26 13:05:03.795658+00');


--
-- Data for Name: flyway_schema_history; Type: TABLE DATA; Schema: rowpost; Owner: -
--

INSERT INTO rowpost.flyway_schema_history VALUES (1, '1', 'tables', 'SQL', 'tables/V1__tables.sql', 853173149, 'postgres', '2026-12-26 13:05:03.167717', 63, true);
INSERT INTO rowpost.flyway_schema_history VALUES (2, NULL, 'fn alter queue', 'SQL', 'functions/R__fn_alter_queue.sql', 766763431, 'postgres', '2026-12-26 13:05:03.167717', 3, true);
INSERT INTO rowpost.flyway_schema_history VALUES (3, NULL, 'fn apply grants', 'SQL', 'functions/R__fn_apply_grants.sql', -905929751, 'postgres', '2026-12-26 13:05:03.167717', 1, true);
INSERT INTO rowpost.flyway_schema_history VALUES (4, NULL, 'fn backfill', 'SQL', 'functions/R__fn_backfill.sql', 895157007, 'postgres', '2026-12-26 13:05:03.167717', 2, true);
INSERT INTO rowpost.flyway_schema_history VALUES (5, NULL, 'fn backfill chunk', 'SQL', 'functions/R__fn_backfill_chunk.sql', 1915072167, 'postgres', '2026-12-26 13:05:03.167717', 2, true);
INSERT INTO rowpost.flyway_schema_history VALUES (6, NULL, 'fn backfill step', 'SQL', 'functions/R__fn_backfill_step.sql', 1873661127, 'postgres', '2026-12-26 13:05:03.167717', 2, true);
INSERT INTO rowpost.flyway_schema_history VALUES (7, NULL, 'fn blockers', 'SQL', 'functions/R__fn_blockers.sql', -436717115, 'postgres', '2026-12-26 13:05:03.167717', 1, true);
INSERT INTO rowpost.flyway_schema_history VALUES (8, NULL, 'fn caller', 'SQL', 'functions/R__fn_caller.sql', -1051748489, 'postgres', '2026-12-26 13:05:03.167717', 1, true);
INSERT INTO rowpost.flyway_schema_history VALUES (9, NULL, 'fn cancel backfill', 'SQL', 'functions/R__fn_cancel_backfill.sql', -1841317708, 'postgres', '2026-12-26 13:05:03.167717', 1, true);
INSERT INTO rowpost.flyway_schema_history VALUES (10, NULL, 'fn canonical', 'SQL', 'functions/R__fn_canonical.sql', -2033486746, 'postgres', '2026-12-26 13:05:03.167717', 2, true);
INSERT INTO rowpost.flyway_schema_history VALUES (11, NULL, 'fn capture', 'SQL', 'functions/R__fn_capture.sql', 238092914, 'postgres', '2026-12-26 13:05:03.167717', 2, true);
INSERT INTO rowpost.flyway_schema_history VALUES (12, NULL, 'fn capture truncate', 'SQL', 'functions/R__fn_capture_truncate.sql', 1906302970, 'postgres', '2026-12-26 13:05:03.167717', 1, true);
INSERT INTO rowpost.flyway_schema_history VALUES (13, NULL, 'fn change event', 'SQL', 'functions/R__fn_change_event.sql', 31261664, 'postgres', '2026-12-26 13:05:03.167717', 2, true);
INSERT INTO rowpost.flyway_schema_history VALUES (14, NULL, 'fn check capture', 'SQL', 'functions/R__fn_check_capture.sql', -1144810159, 'postgres', '2026-12-26 13:05:03.167717', 3, true);
INSERT INTO rowpost.flyway_schema_history VALUES (15, NULL, 'fn counts', 'SQL', 'functions/R__fn_counts.sql', 633712280, 'postgres', '2026-12-26 13:05:03.167717', 2, true);
INSERT INTO rowpost.flyway_schema_history VALUES (16, NULL, 'fn create queue', 'SQL', 'functions/R__fn_create_queue.sql', -617366050, 'postgres', '2026-12-26 13:05:03.167717', 2, true);
INSERT INTO rowpost.flyway_schema_history VALUES (17, NULL, 'fn create storage', 'SQL', 'functions/R__fn_create_storage.sql', 1457744836, 'postgres', '2026-12-26 13:05:03.167717', 2, true);
INSERT INTO rowpost.flyway_schema_history VALUES (18, NULL, 'fn create triggers', 'SQL', 'functions/R__fn_create_triggers.sql', -1390440991, 'postgres', '2026-12-26 13:05:03.167717', 1, true);
INSERT INTO rowpost.flyway_schema_history VALUES (19, NULL, 'fn discard', 'SQL', 'functions/R__fn_discard.sql', -484939781, 'postgres', '2026-12-26 13:05:03.167717', 1, true);
INSERT INTO rowpost.flyway_schema_history VALUES (20, NULL, 'fn drift', 'SQL', 'functions/R__fn_drift.sql', -856436214, 'postgres', '2026-12-26 13:05:03.167717', 2, true);
INSERT INTO rowpost.flyway_schema_history VALUES (21, NULL, 'fn drop queue', 'SQL', 'functions/R__fn_drop_queue.sql', 1246278217, 'postgres', '2026-12-26 13:05:03.167717', 2, true);
INSERT INTO rowpost.flyway_schema_history VALUES (22, NULL, 'fn emit', 'SQL', 'functions/R__fn_emit.sql', 1535054637, 'postgres', '2026-12-26 13:05:03.167717', 2, true);
INSERT INTO rowpost.flyway_schema_history VALUES (23, NULL, 'fn encoding', 'SQL', 'functions/R__fn_encoding.sql', 817187784, 'postgres', '2026-12-26 13:05:03.167717', 1, true);
INSERT INTO rowpost.flyway_schema_history VALUES (24, NULL, 'fn expire history', 'SQL', 'functions/R__fn_expire_history.sql', 879049573, 'postgres', '2026-12-26 13:05:03.167717', 1, true);
INSERT INTO rowpost.flyway_schema_history VALUES (25, NULL, 'fn filter', 'SQL', 'functions/R__fn_filter.sql', 1329426335, 'postgres', '2026-12-26 13:05:03.167717', 2, true);
INSERT INTO rowpost.flyway_schema_history VALUES (26, NULL, 'fn fingerprints', 'SQL', 'functions/R__fn_fingerprints.sql', 27416160, 'postgres', '2026-12-26 13:05:03.167717', 1, true);
INSERT INTO rowpost.flyway_schema_history VALUES (27, NULL, 'fn follow names', 'SQL', 'functions/R__fn_follow_names.sql', -680831479, 'postgres', '2026-12-26 13:05:03.167717', 1, true);
INSERT INTO rowpost.flyway_schema_history VALUES (28, NULL, 'fn free segment', 'SQL', 'functions/R__fn_free_segment.sql', 915356090, 'postgres', '2026-12-26 13:05:03.167717', 1, true);
INSERT INTO rowpost.flyway_schema_history VALUES (29, NULL, 'fn full xid', 'SQL', 'functions/R__fn_full_xid.sql', -1721994324, 'postgres', '2026-12-26 13:05:03.167717', 1, true);
INSERT INTO rowpost.flyway_schema_history VALUES (30, NULL, 'fn generate all events', 'SQL', 'functions/R__fn_generate_all_events.sql', 593235079, 'postgres', '2026-12-26 13:05:03.167717', 1, true);
INSERT INTO rowpost.flyway_schema_history VALUES (31, NULL, 'fn generate capture', 'SQL', 'functions/R__fn_generate_capture.sql', 229002846, 'postgres', '2026-12-26 13:05:03.167717', 1, true);
INSERT INTO rowpost.flyway_schema_history VALUES (32, NULL, 'fn grant access', 'SQL', 'functions/R__fn_grant_access.sql', -1981225295, 'postgres', '2026-12-26 13:05:03.167717', 1, true);
INSERT INTO rowpost.flyway_schema_history VALUES (33, NULL, 'fn insert sql', 'SQL', 'functions/R__fn_insert_sql.sql', 1293311252, 'postgres', '2026-12-26 13:05:03.167717', 1, true);
INSERT INTO rowpost.flyway_schema_history VALUES (34, NULL, 'fn keys', 'SQL', 'functions/R__fn_keys.sql', 1790490491, 'postgres', '2026-12-26 13:05:03.167717', 2, true);
INSERT INTO rowpost.flyway_schema_history VALUES (35, NULL, 'fn lend rights', 'SQL', 'functions/R__fn_lend_rights.sql', -903462672, 'postgres', '2026-12-26 13:05:03.167717', 2, true);
INSERT INTO rowpost.flyway_schema_history VALUES (36, NULL, 'fn lock installation', 'SQL', 'functions/R__fn_lock_installation.sql', -3888204, 'postgres', '2026-12-26 13:05:03.167717', 1, true);
INSERT INTO rowpost.flyway_schema_history VALUES (37, NULL, 'fn may', 'SQL', 'functions/R__fn_may.sql', -81063666, 'postgres', '2026-12-26 13:05:03.167717', 1, true);
INSERT INTO rowpost.flyway_schema_history VALUES (38, NULL, 'fn members', 'SQL', 'functions/R__fn_members.sql', 1627287670, 'postgres', '2026-12-26 13:05:03.167717', 1, true);
INSERT INTO rowpost.flyway_schema_history VALUES (39, NULL, 'fn note abandoned', 'SQL', 'functions/R__fn_note_abandoned.sql', 131950575, 'postgres', '2026-12-26 13:05:03.167717', 1, true);
INSERT INTO rowpost.flyway_schema_history VALUES (40, NULL, 'fn note outage', 'SQL', 'functions/R__fn_note_outage.sql', -1807323774, 'postgres', '2026-12-26 13:05:03.167717', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (41, NULL, 'fn observe', 'SQL', 'functions/R__fn_observe.sql', -564408044, 'postgres', '2026-12-26 13:05:03.167717', 1, true);
INSERT INTO rowpost.flyway_schema_history VALUES (42, NULL, 'fn pause', 'SQL', 'functions/R__fn_pause.sql', 155450017, 'postgres', '2026-12-26 13:05:03.167717', 1, true);
INSERT INTO rowpost.flyway_schema_history VALUES (43, NULL, 'fn privileges', 'SQL', 'functions/R__fn_privileges.sql', -401020439, 'postgres', '2026-12-26 13:05:03.167717', 1, true);
INSERT INTO rowpost.flyway_schema_history VALUES (44, NULL, 'fn problems', 'SQL', 'functions/R__fn_problems.sql', -1654954673, 'postgres', '2026-12-26 13:05:03.167717', 1, true);
INSERT INTO rowpost.flyway_schema_history VALUES (45, NULL, 'fn problems of capture', 'SQL', 'functions/R__fn_problems_of_capture.sql', -2082905072, 'postgres', '2026-12-26 13:05:03.167717', 2, true);
INSERT INTO rowpost.flyway_schema_history VALUES (46, NULL, 'fn problems of queue', 'SQL', 'functions/R__fn_problems_of_queue.sql', -1488394022, 'postgres', '2026-12-26 13:05:03.167717', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (47, NULL, 'fn promote retries', 'SQL', 'functions/R__fn_promote_retries.sql', 908052173, 'postgres', '2026-12-26 13:05:03.167717', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (48, NULL, 'fn purge', 'SQL', 'functions/R__fn_purge.sql', -1556871569, 'postgres', '2026-12-26 13:05:03.167717', 1, true);
INSERT INTO rowpost.flyway_schema_history VALUES (49, NULL, 'fn queue for', 'SQL', 'functions/R__fn_queue_for.sql', 1516656129, 'postgres', '2026-12-26 13:05:03.167717', 2, true);
INSERT INTO rowpost.flyway_schema_history VALUES (50, NULL, 'fn record shape', 'SQL', 'functions/R__fn_record_shape.sql', 172878289, 'postgres', '2026-12-26 13:05:03.167717', 1, true);
INSERT INTO rowpost.flyway_schema_history VALUES (51, NULL, 'fn refresh', 'SQL', 'functions/R__fn_refresh.sql', 457171414, 'postgres', '2026-12-26 13:05:03.167717', 1, true);
INSERT INTO rowpost.flyway_schema_history VALUES (52, NULL, 'fn register capture', 'SQL', 'functions/R__fn_register_capture.sql', -769132625, 'postgres', '2026-12-26 13:05:03.167717', 2, true);
INSERT INTO rowpost.flyway_schema_history VALUES (53, NULL, 'fn repair', 'SQL', 'functions/R__fn_repair.sql', 1062085198, 'postgres', '2026-12-26 13:05:03.167717', 1, true);
INSERT INTO rowpost.flyway_schema_history VALUES (54, NULL, 'fn requeue', 'SQL', 'functions/R__fn_requeue.sql', 1339558458, 'postgres', '2026-12-26 13:05:03.167717', 1, true);
INSERT INTO rowpost.flyway_schema_history VALUES (55, NULL, 'fn resume', 'SQL', 'functions/R__fn_resume.sql', -111866602, 'postgres', '2026-12-26 13:05:03.167717', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (56, NULL, 'fn revoke access', 'SQL', 'functions/R__fn_revoke_access.sql', 143820642, 'postgres', '2026-12-26 13:05:03.167717', 1, true);
INSERT INTO rowpost.flyway_schema_history VALUES (57, NULL, 'fn rotate segments', 'SQL', 'functions/R__fn_rotate_segments.sql', 1782403571, 'postgres', '2026-12-26 13:05:03.167717', 1, true);
INSERT INTO rowpost.flyway_schema_history VALUES (58, NULL, 'fn row sql', 'SQL', 'functions/R__fn_row_sql.sql', -1645722550, 'postgres', '2026-12-26 13:05:03.167717', 2, true);
INSERT INTO rowpost.flyway_schema_history VALUES (59, NULL, 'fn seal segment', 'SQL', 'functions/R__fn_seal_segment.sql', 122774197, 'postgres', '2026-12-26 13:05:03.167717', 1, true);
INSERT INTO rowpost.flyway_schema_history VALUES (60, NULL, 'fn segments', 'SQL', 'functions/R__fn_segments.sql', -1419634071, 'postgres', '2026-12-26 13:05:03.167717', 1, true);
INSERT INTO rowpost.flyway_schema_history VALUES (61, NULL, 'fn tables', 'SQL', 'functions/R__fn_tables.sql', -184907862, 'postgres', '2026-12-26 13:05:03.167717', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (62, NULL, 'fn tidy', 'SQL', 'functions/R__fn_tidy.sql', 732899746, 'postgres', '2026-12-26 13:05:03.167717', 0, true);
INSERT INTO rowpost.flyway_schema_history VALUES (63, NULL, 'fn types', 'SQL', 'functions/R__fn_types.sql', -903298449, 'postgres', '2026-12-26 13:05:03.167717', 1, true);
INSERT INTO rowpost.flyway_schema_history VALUES (64, NULL, 'fn uncapture', 'SQL', 'functions/R__fn_uncapture.sql', 580262702, 'postgres', '2026-12-26 13:05:03.167717', 1, true);
INSERT INTO rowpost.flyway_schema_history VALUES (65, NULL, 'fn unpark', 'SQL', 'functions/R__fn_unpark.sql', -34890596, 'postgres', '2026-12-26 13:05:03.167717', 1, true);
INSERT INTO rowpost.flyway_schema_history VALUES (66, NULL, 'fn unusual events', 'SQL', 'functions/R__fn_unusual_events.sql', 233079873, 'postgres', '2026-12-26 13:05:03.167717', 2, true);
INSERT INTO rowpost.flyway_schema_history VALUES (67, NULL, 'fn verify', 'SQL', 'functions/R__fn_verify.sql', 765260299, 'postgres', '2026-12-26 13:05:03.167717', 2, true);
INSERT INTO rowpost.flyway_schema_history VALUES (68, NULL, 'fn verify keys', 'SQL', 'functions/R__fn_verify_keys.sql', 1394650087, 'postgres', '2026-12-26 13:05:03.167717', 8, true);
INSERT INTO rowpost.flyway_schema_history VALUES (69, NULL, 'fn verify ranges', 'SQL', 'functions/R__fn_verify_ranges.sql', 658399679, 'postgres', '2026-12-26 13:05:03.167717', 8, true);
INSERT INTO rowpost.flyway_schema_history VALUES (70, NULL, 'fn was abandoned', 'SQL', 'functions/R__fn_was_abandoned.sql', 146180245, 'postgres', '2026-12-26 13:05:03.167717', 1, true);
INSERT INTO rowpost.flyway_schema_history VALUES (71, NULL, 'view backfills', 'SQL', 'views/R__view_backfills.sql', -1949420383, 'postgres', '2026-12-26 13:05:03.167717', 4, true);
INSERT INTO rowpost.flyway_schema_history VALUES (72, NULL, 'view captures', 'SQL', 'views/R__view_captures.sql', 791966703, 'postgres', '2026-12-26 13:05:03.167717', 2, true);
INSERT INTO rowpost.flyway_schema_history VALUES (73, NULL, 'view events', 'SQL', 'views/R__view_events.sql', -1609381131, 'postgres', '2026-12-26 13:05:03.167717', 7, true);
INSERT INTO rowpost.flyway_schema_history VALUES (74, NULL, 'view problems', 'SQL', 'views/R__view_problems.sql', -1074891976, 'postgres', '2026-12-26 13:05:03.167717', 2, true);
INSERT INTO rowpost.flyway_schema_history VALUES (75, NULL, 'view queues', 'SQL', 'views/R__view_queues.sql', 916070796, 'postgres', '2026-12-26 13:05:03.167717', 1, true);


--
-- Name: _backfill_id_seq; Type: SEQUENCE SET; Schema: rowpost; Owner: -
--

SELECT pg_catalog.setval('rowpost._backfill_id_seq', 3, true);


--
-- Name: _backfill_skip_id_seq; Type: SEQUENCE SET; Schema: rowpost; Owner: -
--

SELECT pg_catalog.setval('rowpost._backfill_skip_id_seq', 1, false);


--
-- Name: _capture_id_seq; Type: SEQUENCE SET; Schema: rowpost; Owner: -
--

SELECT pg_catalog.setval('rowpost._capture_id_seq', 3, true);


--
-- Name: _event_id; Type: SEQUENCE SET; Schema: rowpost; Owner: -
--

SELECT pg_catalog.setval('rowpost._event_id', 22, true);


--
-- Name: _grant_id_seq; Type: SEQUENCE SET; Schema: rowpost; Owner: -
--

SELECT pg_catalog.setval('rowpost._grant_id_seq', 2, true);


--
-- Name: _moved_1; Type: SEQUENCE SET; Schema: rowpost; Owner: -
--

SELECT pg_catalog.setval('rowpost._moved_1', 1, false);


--
-- Name: _moved_2; Type: SEQUENCE SET; Schema: rowpost; Owner: -
--

SELECT pg_catalog.setval('rowpost._moved_2', 1, false);


--
-- Name: _pointer_1; Type: SEQUENCE SET; Schema: rowpost; Owner: -
--

SELECT pg_catalog.setval('rowpost._pointer_1', 1, true);


--
-- Name: _pointer_2; Type: SEQUENCE SET; Schema: rowpost; Owner: -
--

SELECT pg_catalog.setval('rowpost._pointer_2', 1, true);


--
-- Name: _queue_id_seq; Type: SEQUENCE SET; Schema: rowpost; Owner: -
--

SELECT pg_catalog.setval('rowpost._queue_id_seq', 2, true);


--
-- Name: _shape_id_seq; Type: SEQUENCE SET; Schema: rowpost; Owner: -
--

SELECT pg_catalog.setval('rowpost._shape_id_seq', 3, true);


--
-- Name: _suspicion_id_seq; Type: SEQUENCE SET; Schema: rowpost; Owner: -
--

SELECT pg_catalog.setval('rowpost._suspicion_id_seq', 1, true);


--
-- Name: Stock Stock_shop_sku_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public."Stock"
    ADD CONSTRAINT "Stock_shop_sku_key" UNIQUE (shop, sku);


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
    ADD CONSTRAINT _pending_1_pkey PRIMARY KEY (lane, id);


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
    ADD CONSTRAINT _pending_2_pkey PRIMARY KEY (lane, id);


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
-- Name: _suspicion _suspicion_pkey; Type: CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._suspicion
    ADD CONSTRAINT _suspicion_pkey PRIMARY KEY (id);


--
-- Name: flyway_schema_history flyway_schema_history_pk; Type: CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost.flyway_schema_history
    ADD CONSTRAINT flyway_schema_history_pk PRIMARY KEY (installed_rank);


--
-- Name: _parked_1_key_hash_id_idx; Type: INDEX; Schema: rowpost; Owner: -
--

CREATE INDEX _parked_1_key_hash_id_idx ON rowpost._parked_1 USING btree (key_hash, id);


--
-- Name: _parked_1_lane_key_hash_idx; Type: INDEX; Schema: rowpost; Owner: -
--

CREATE INDEX _parked_1_lane_key_hash_idx ON rowpost._parked_1 USING btree (lane, key_hash);


--
-- Name: _parked_1_next_attempt_at_idx; Type: INDEX; Schema: rowpost; Owner: -
--

CREATE INDEX _parked_1_next_attempt_at_idx ON rowpost._parked_1 USING btree (next_attempt_at) WHERE (status = 'retrying'::text);


--
-- Name: _parked_2_key_hash_id_idx; Type: INDEX; Schema: rowpost; Owner: -
--

CREATE INDEX _parked_2_key_hash_id_idx ON rowpost._parked_2 USING btree (key_hash, id);


--
-- Name: _parked_2_lane_key_hash_idx; Type: INDEX; Schema: rowpost; Owner: -
--

CREATE INDEX _parked_2_lane_key_hash_idx ON rowpost._parked_2 USING btree (lane, key_hash);


--
-- Name: _parked_2_next_attempt_at_idx; Type: INDEX; Schema: rowpost; Owner: -
--

CREATE INDEX _parked_2_next_attempt_at_idx ON rowpost._parked_2 USING btree (next_attempt_at) WHERE (status = 'retrying'::text);


--
-- Name: _shape_capture_id_id_idx; Type: INDEX; Schema: rowpost; Owner: -
--

CREATE INDEX _shape_capture_id_id_idx ON rowpost._shape USING btree (capture_id, id);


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


--
-- Name: products !rowpost_1_enter; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER "!rowpost_1_enter" AFTER UPDATE ON public.products FOR EACH ROW WHEN ((((old.price > (0)::numeric) IS NOT TRUE) AND (new.price > (0)::numeric))) EXECUTE FUNCTION rowpost._capture_1('INSERT');


--
-- Name: products !rowpost_1_insert; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER "!rowpost_1_insert" AFTER INSERT ON public.products FOR EACH ROW WHEN ((new.price > (0)::numeric)) EXECUTE FUNCTION rowpost._capture_1();


--
-- Name: products !rowpost_1_leave; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER "!rowpost_1_leave" AFTER UPDATE ON public.products FOR EACH ROW WHEN (((old.price > (0)::numeric) AND ((new.price > (0)::numeric) IS NOT TRUE))) EXECUTE FUNCTION rowpost._capture_1('DELETE');


--
-- Name: products !rowpost_1_truncate; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER "!rowpost_1_truncate" BEFORE TRUNCATE ON public.products FOR EACH STATEMENT EXECUTE FUNCTION rowpost._capture_1();


--
-- Name: products !rowpost_1_update; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER "!rowpost_1_update" AFTER UPDATE ON public.products FOR EACH ROW WHEN (((old.price > (0)::numeric) AND (new.price > (0)::numeric))) EXECUTE FUNCTION rowpost._capture_1();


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

CREATE TRIGGER "!rowpost_3_truncate" BEFORE TRUNCATE ON public.stock_all FOR EACH STATEMENT EXECUTE FUNCTION rowpost._capture_3();

ALTER TABLE public.stock_all ENABLE ALWAYS TRIGGER "!rowpost_3_truncate";


--
-- Name: events change; Type: TRIGGER; Schema: rowpost; Owner: -
--

CREATE TRIGGER change INSTEAD OF INSERT OR DELETE OR UPDATE ON rowpost.events FOR EACH ROW EXECUTE FUNCTION rowpost._change_event();


--
-- Name: events check_held; Type: TRIGGER; Schema: rowpost; Owner: -
--

CREATE TRIGGER check_held AFTER UPDATE ON rowpost.events FOR EACH STATEMENT EXECUTE FUNCTION rowpost._check_held();


--
-- Name: _pending_1_3 seal; Type: TRIGGER; Schema: rowpost; Owner: -
--

CREATE TRIGGER seal BEFORE INSERT ON rowpost._pending_1_3 FOR EACH ROW EXECUTE FUNCTION rowpost._divert_event('_pending_1');

ALTER TABLE rowpost._pending_1_3 ENABLE ALWAYS TRIGGER seal;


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
-- Name: _grant _grant_queue_id_fkey; Type: FK CONSTRAINT; Schema: rowpost; Owner: -
--

ALTER TABLE ONLY rowpost._grant
    ADD CONSTRAINT _grant_queue_id_fkey FOREIGN KEY (queue_id) REFERENCES rowpost._queue(id) ON DELETE CASCADE;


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
-- Name: SCHEMA rowpost; Type: ACL; Schema: -; Owner: -
--

GRANT USAGE ON SCHEMA rowpost TO pg_monitor;


--
-- Name: FUNCTION _apply_grants(former_role text); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._apply_grants(former_role text) FROM PUBLIC;


--
-- Name: FUNCTION _backfill_chunk(b rowpost._backfill, c rowpost._capture, chunk integer); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._backfill_chunk(b rowpost._backfill, c rowpost._capture, chunk integer) FROM PUBLIC;


--
-- Name: FUNCTION _backfill_range(b rowpost._backfill, c rowpost._capture, range text); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._backfill_range(b rowpost._backfill, c rowpost._capture, range text) FROM PUBLIC;


--
-- Name: FUNCTION _backfill_skipped(b rowpost._backfill, c rowpost._capture); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._backfill_skipped(b rowpost._backfill, c rowpost._capture) FROM PUBLIC;


--
-- Name: FUNCTION _backfill_step(queue text, chunk integer); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._backfill_step(queue text, chunk integer) FROM PUBLIC;


--
-- Name: FUNCTION _base_type(INOUT type oid, INOUT modifier integer); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._base_type(INOUT type oid, INOUT modifier integer) FROM PUBLIC;


--
-- Name: FUNCTION _begin_grant(role text, access text, queue text); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._begin_grant(role text, access text, queue text) FROM PUBLIC;


--
-- Name: FUNCTION _blockers(tables regclass[], patience_ms bigint); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._blockers(tables regclass[], patience_ms bigint) FROM PUBLIC;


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
-- Name: FUNCTION _capture_call(q rowpost._queue, c rowpost._capture); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._capture_call(q rowpost._queue, c rowpost._capture) FROM PUBLIC;


--
-- Name: FUNCTION _capture_is_whole(capture_id integer); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._capture_is_whole(capture_id integer) FROM PUBLIC;
GRANT ALL ON FUNCTION rowpost._capture_is_whole(capture_id integer) TO pg_monitor;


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
-- Name: FUNCTION _change_event(); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._change_event() FROM PUBLIC;


--
-- Name: FUNCTION _check_capture(source regclass, columns text[], except_columns text[], key text[]); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._check_capture(source regclass, columns text[], except_columns text[], key text[]) FROM PUBLIC;


--
-- Name: FUNCTION _check_held(); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._check_held() FROM PUBLIC;


--
-- Name: FUNCTION _check_keep_processed(keep_processed interval); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._check_keep_processed(keep_processed interval) FROM PUBLIC;


--
-- Name: FUNCTION _choose_key(source regclass, wanted text[]); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._choose_key(source regclass, wanted text[]) FROM PUBLIC;


--
-- Name: FUNCTION _column_names(source regclass); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._column_names(source regclass) FROM PUBLIC;


--
-- Name: FUNCTION _compare_sql(c rowpost._capture, comparison text, texts text[]); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._compare_sql(c rowpost._capture, comparison text, texts text[]) FROM PUBLIC;


--
-- Name: FUNCTION _counts(queue_id integer, OUT pending bigint, OUT retrying bigint, OUT held bigint, OUT failed bigint, OUT oldest_pending_age interval, OUT bytes bigint); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._counts(queue_id integer, OUT pending bigint, OUT retrying bigint, OUT held bigint, OUT failed bigint, OUT oldest_pending_age interval, OUT bytes bigint) FROM PUBLIC;
GRANT ALL ON FUNCTION rowpost._counts(queue_id integer, OUT pending bigint, OUT retrying bigint, OUT held bigint, OUT failed bigint, OUT oldest_pending_age interval, OUT bytes bigint) TO pg_monitor;


--
-- Name: FUNCTION _create_segment(queue_id integer, slot integer); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._create_segment(queue_id integer, slot integer) FROM PUBLIC;


--
-- Name: FUNCTION _create_storage(q rowpost._queue); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._create_storage(q rowpost._queue) FROM PUBLIC;


--
-- Name: FUNCTION _create_triggers(capture_id integer, source regclass, condition text, alias text, always boolean); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._create_triggers(capture_id integer, source regclass, condition text, alias text, always boolean) FROM PUBLIC;


--
-- Name: FUNCTION _current_segment(queue_id integer); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._current_segment(queue_id integer) FROM PUBLIC;


--
-- Name: FUNCTION _describe_type(type oid); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._describe_type(type oid) FROM PUBLIC;


--
-- Name: FUNCTION _discard_even_if_released(queue text, event_id bigint); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._discard_even_if_released(queue text, event_id bigint) FROM PUBLIC;


--
-- Name: FUNCTION _divert_event(); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._divert_event() FROM PUBLIC;


--
-- Name: FUNCTION _drift(stored rowpost._capture, c rowpost._capture); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._drift(stored rowpost._capture, c rowpost._capture) FROM PUBLIC;


--
-- Name: FUNCTION _drop_queue(queue text, force boolean); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._drop_queue(queue text, force boolean) FROM PUBLIC;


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
-- Name: FUNCTION _emitter(queue text); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._emitter(queue text) FROM PUBLIC;
GRANT ALL ON FUNCTION rowpost._emitter(queue text) TO pg_monitor;


--
-- Name: FUNCTION _end_capture(c rowpost._capture); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._end_capture(c rowpost._capture) FROM PUBLIC;


--
-- Name: FUNCTION _enqueue_sql(c rowpost._capture, op "char", images text, backfill_id bigint); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._enqueue_sql(c rowpost._capture, op "char", images text, backfill_id bigint) FROM PUBLIC;


--
-- Name: FUNCTION _expire_history(q rowpost._queue); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._expire_history(q rowpost._queue) FROM PUBLIC;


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
-- Name: FUNCTION _fingerprints(queue_id integer, captures integer[]); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._fingerprints(queue_id integer, captures integer[]) FROM PUBLIC;


--
-- Name: FUNCTION _finish_capture(queue text, source regclass, lent text[]); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._finish_capture(queue text, source regclass, lent text[]) FROM PUBLIC;


--
-- Name: FUNCTION _follow_names(c rowpost._capture, present text[], restored boolean); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._follow_names(c rowpost._capture, present text[], restored boolean) FROM PUBLIC;


--
-- Name: FUNCTION _followed(c rowpost._capture); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._followed(c rowpost._capture) FROM PUBLIC;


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
-- Name: FUNCTION _generate_writers(q rowpost._queue); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._generate_writers(q rowpost._queue) FROM PUBLIC;


--
-- Name: FUNCTION _has_events(segment regclass); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._has_events(segment regclass) FROM PUBLIC;


--
-- Name: FUNCTION _has_key_sql(c rowpost._capture, by_text boolean); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._has_key_sql(c rowpost._capture, by_text boolean) FROM PUBLIC;


--
-- Name: FUNCTION _hash(c rowpost._capture, image rowpost._image); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._hash(c rowpost._capture, image rowpost._image) FROM PUBLIC;


--
-- Name: FUNCTION _hash_sql(c rowpost._capture, image text); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._hash_sql(c rowpost._capture, image text) FROM PUBLIC;


--
-- Name: FUNCTION _image_of(names text[], texts text[]); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._image_of(names text[], texts text[]) FROM PUBLIC;


--
-- Name: FUNCTION _image_sql(c rowpost._capture); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._image_sql(c rowpost._capture) FROM PUBLIC;


--
-- Name: FUNCTION _insert_sql(q rowpost._queue, capture_id integer, event_id_sql text); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._insert_sql(q rowpost._queue, capture_id integer, event_id_sql text) FROM PUBLIC;


--
-- Name: FUNCTION _is_backfilling(queue_id integer); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._is_backfilling(queue_id integer) FROM PUBLIC;


--
-- Name: FUNCTION _is_portable(image rowpost._image); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._is_portable(image rowpost._image) FROM PUBLIC;


--
-- Name: FUNCTION _jsonb(image public.hstore); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._jsonb(image public.hstore) FROM PUBLIC;


--
-- Name: FUNCTION _key_columns(c rowpost._capture); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._key_columns(c rowpost._capture) FROM PUBLIC;


--
-- Name: FUNCTION _key_kinds(source regclass, names text[]); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._key_kinds(source regclass, names text[]) FROM PUBLIC;


--
-- Name: FUNCTION _key_sql(c rowpost._capture); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._key_sql(c rowpost._capture) FROM PUBLIC;


--
-- Name: FUNCTION _keys_sql(c rowpost._capture, by_text boolean); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._keys_sql(c rowpost._capture, by_text boolean) FROM PUBLIC;


--
-- Name: FUNCTION _lend_rights(source regclass); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._lend_rights(source regclass) FROM PUBLIC;


--
-- Name: FUNCTION _lock_installation(); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._lock_installation() FROM PUBLIC;


--
-- Name: FUNCTION _lock_lanes_of(queue_id integer, ids bigint[]); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._lock_lanes_of(queue_id integer, ids bigint[]) FROM PUBLIC;


--
-- Name: FUNCTION _lock_queue(queue text, levels text[]); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._lock_queue(queue text, levels text[]) FROM PUBLIC;


--
-- Name: FUNCTION _may(queue_id integer, levels text[]); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._may(queue_id integer, levels text[]) FROM PUBLIC;


--
-- Name: FUNCTION _members(source regclass); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._members(source regclass) FROM PUBLIC;


--
-- Name: FUNCTION _names_now(c rowpost._capture, names text[], present text[], restored boolean); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._names_now(c rowpost._capture, names text[], present text[], restored boolean) FROM PUBLIC;


--
-- Name: FUNCTION _needs_capture(queue text, source regclass, columns text[], except_columns text[], filter text, key text[], always boolean, replace boolean); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._needs_capture(queue text, source regclass, columns text[], except_columns text[], filter text, key text[], always boolean, replace boolean) FROM PUBLIC;


--
-- Name: FUNCTION _note_abandoned(queue text, lanes smallint[], blamed smallint[], cover boolean, sizes integer[]); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._note_abandoned(queue text, lanes smallint[], blamed smallint[], cover boolean, sizes integer[]) FROM PUBLIC;


--
-- Name: FUNCTION _note_outage(queue text, cause text); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._note_outage(queue text, cause text) FROM PUBLIC;


--
-- Name: FUNCTION _observe(c rowpost._capture); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._observe(c rowpost._capture) FROM PUBLIC;


--
-- Name: FUNCTION _open_segments(queue_id integer); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._open_segments(queue_id integer) FROM PUBLIC;


--
-- Name: FUNCTION _order_sql(c rowpost._capture); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._order_sql(c rowpost._capture) FROM PUBLIC;


--
-- Name: FUNCTION _own_row(c rowpost._capture, relation regclass, version tid, image rowpost._image, fallback rowpost._image); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._own_row(c rowpost._capture, relation regclass, version tid, image rowpost._image, fallback rowpost._image) FROM PUBLIC;


--
-- Name: FUNCTION _owner(); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._owner() FROM PUBLIC;


--
-- Name: FUNCTION _pick_sql(c rowpost._capture); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._pick_sql(c rowpost._capture) FROM PUBLIC;


--
-- Name: FUNCTION _portable_type(type oid, modifier integer); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._portable_type(type oid, modifier integer) FROM PUBLIC;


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
-- Name: FUNCTION _problems_of_queue(q rowpost._queue); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._problems_of_queue(q rowpost._queue) FROM PUBLIC;


--
-- Name: FUNCTION _promote_retries(queue text, waiters boolean, most integer); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._promote_retries(queue text, waiters boolean, most integer) FROM PUBLIC;


--
-- Name: FUNCTION _queue_for(queue text, levels text[]); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._queue_for(queue text, levels text[]) FROM PUBLIC;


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
-- Name: FUNCTION _register_capture(queue text, source regclass, columns text[], except_columns text[], filter text, key text[], always boolean); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._register_capture(queue text, source regclass, columns text[], except_columns text[], filter text, key text[], always boolean) FROM PUBLIC;


--
-- Name: FUNCTION _rekey(q rowpost._queue, c rowpost._capture); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._rekey(q rowpost._queue, c rowpost._capture) FROM PUBLIC;


--
-- Name: FUNCTION _release(queue_id integer, hashes bigint[]); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._release(queue_id integer, hashes bigint[]) FROM PUBLIC;


--
-- Name: FUNCTION _release_held(queue text, hashes bigint[]); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._release_held(queue text, hashes bigint[]) FROM PUBLIC;


--
-- Name: FUNCTION _repair_delete(capture integer, keys jsonb, by_text boolean, lock_millis integer); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._repair_delete(capture integer, keys jsonb, by_text boolean, lock_millis integer) FROM PUBLIC;


--
-- Name: FUNCTION _repair_send(capture integer, keys jsonb); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._repair_send(capture integer, keys jsonb) FROM PUBLIC;


--
-- Name: FUNCTION _requeue(queue_id integer, ids bigint[]); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._requeue(queue_id integer, ids bigint[]) FROM PUBLIC;


--
-- Name: FUNCTION _restart_backfills(of_capture integer); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._restart_backfills(of_capture integer) FROM PUBLIC;


--
-- Name: FUNCTION _rotate_segments(q rowpost._queue); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._rotate_segments(q rowpost._queue) FROM PUBLIC;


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
-- Name: FUNCTION _sent_columns(c rowpost._capture, present text[]); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._sent_columns(c rowpost._capture, present text[]) FROM PUBLIC;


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
-- Name: FUNCTION _type_versions(source regclass); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._type_versions(source regclass) FROM PUBLIC;


--
-- Name: FUNCTION _uncapture_all(queue text); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._uncapture_all(queue text) FROM PUBLIC;


--
-- Name: FUNCTION _unique_keys(source regclass); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._unique_keys(source regclass) FROM PUBLIC;


--
-- Name: FUNCTION _unpark(queue_id integer, ids bigint[], afresh boolean); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._unpark(queue_id integer, ids bigint[], afresh boolean) FROM PUBLIC;


--
-- Name: FUNCTION _unregister_capture(queue text, source regclass); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._unregister_capture(queue text, source regclass) FROM PUBLIC;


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
-- Name: FUNCTION _verify_undelivered(capture integer, keys jsonb, by_text boolean); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._verify_undelivered(capture integer, keys jsonb, by_text boolean) FROM PUBLIC;


--
-- Name: FUNCTION _was_abandoned(locker xid); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._was_abandoned(locker xid) FROM PUBLIC;


--
-- Name: FUNCTION _was_attached(partition oid); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost._was_attached(partition oid) FROM PUBLIC;


--
-- Name: FUNCTION alter_queue(queue text, keep_processed interval); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost.alter_queue(queue text, keep_processed interval) FROM PUBLIC;


--
-- Name: FUNCTION backfill(queue text, source regclass); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost.backfill(queue text, source regclass) FROM PUBLIC;


--
-- Name: FUNCTION cancel_backfill(id bigint); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost.cancel_backfill(id bigint) FROM PUBLIC;


--
-- Name: FUNCTION capture(queue text, source regclass, columns text[], except_columns text[], filter text, key text[], always boolean, replace boolean); Type: ACL; Schema: rowpost; Owner: -
--

REVOKE ALL ON FUNCTION rowpost.capture(queue text, source regclass, columns text[], except_columns text[], filter text, key text[], always boolean, replace boolean) FROM PUBLIC;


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
-- Name: TABLE backfills; Type: ACL; Schema: rowpost; Owner: -
--

GRANT SELECT ON TABLE rowpost.backfills TO pg_monitor;


--
-- Name: TABLE captures; Type: ACL; Schema: rowpost; Owner: -
--

GRANT SELECT ON TABLE rowpost.captures TO pg_monitor;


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


