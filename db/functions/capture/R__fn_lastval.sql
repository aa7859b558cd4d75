-- lastval() returns the session's own copy of the sequence that it gave to nextval last. So drawing an event's id changes it. Code that
-- runs in the application's session calls _read_lastval before it uses a sequence, and gives the result to _restore_lastval after.
-- These functions run with their caller's search_path, because setting one would cost more than they do.

-- NULL if lastval() is not defined. If the schema's owner may not read it, a value of the sequence _unreadable_lastval.
CREATE OR REPLACE FUNCTION rowpost._read_lastval() RETURNS bigint
LANGUAGE plpgsql AS $$
BEGIN
    RETURN lastval();
EXCEPTION
    WHEN object_not_in_prerequisite_state THEN
        RETURN NULL;
    WHEN insufficient_privilege THEN
        RETURN nextval('rowpost._unreadable_lastval');
END $$;

-- Makes lastval() return what _read_lastval did, or else fail. The result means nothing.
CREATE OR REPLACE FUNCTION rowpost._restore_lastval(prior bigint) RETURNS bigint
LANGUAGE plpgsql AS $$
DECLARE
    ignored bigint;
BEGIN
    IF prior > -9223372036854775807 THEN
        ignored := nextval('rowpost._lastval');
        ignored := setval('rowpost._lastval', prior);
        ignored := setval('rowpost._lastval', 1, false); -- This hides the value from other sessions, and leaves this one's copy.
    ELSIF prior IS NULL AND current_setting('rowpost.has_currval', true) IS DISTINCT FROM 'on' THEN
        DISCARD SEQUENCES;
    ELSE
        ignored := nextval('rowpost._unreadable_lastval');
        IF has_sequence_privilege(_caller(), 'rowpost._unreadable_lastval', 'SELECT, USAGE') THEN
            PERFORM _undefine_lastval();
        END IF;
    END IF;
    RETURN NULL;
END $$;

-- For a caller who may read any sequence, such as a superuser. lastval() is not defined once its sequence is gone. This is far
-- slower than DISCARD SEQUENCES, but leaves currval() as it is.
CREATE OR REPLACE FUNCTION rowpost._undefine_lastval() RETURNS void
LANGUAGE plpgsql SET client_min_messages = error AS $$
BEGIN
    PERFORM set_config('rowpost.has_currval', 'on', false);
    BEGIN
        EXECUTE format('CREATE SEQUENCE rowpost._undone_%1$s; SELECT nextval(''rowpost._undone_%1$s'')', pg_backend_pid());
        RAISE 'undo';
    EXCEPTION WHEN OTHERS THEN
        NULL; -- An event trigger that refuses the DDL must not fail the write either.
    END;
END $$;

-- Draws an event's id, and leaves lastval() as it was.
CREATE OR REPLACE FUNCTION rowpost._next_event_id() RETURNS bigint
LANGUAGE plpgsql AS $$
DECLARE
    prior bigint := _read_lastval();
    id constant bigint := nextval('rowpost._event_id');
BEGIN
    prior := _restore_lastval(prior);
    RETURN id;
END $$;

-- The sequences that a writer of these tables is likely to use, and that the schema's owner may not read: those in the tables'
-- schemas, and those in their defaults.
CREATE OR REPLACE FUNCTION rowpost._unreadable_sequences(tables regclass[]) RETURNS SETOF regclass
LANGUAGE sql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
    WITH unreadable AS MATERIALIZED (
        SELECT seqrelid FROM pg_sequence WHERE NOT has_sequence_privilege((SELECT _owner()::oid), seqrelid, 'SELECT, USAGE')
    )
    SELECT s.oid::regclass FROM unreadable JOIN pg_class s ON s.oid = seqrelid
    WHERE s.relnamespace IN (SELECT relnamespace FROM pg_class WHERE oid = ANY (tables)) OR EXISTS (
        SELECT FROM pg_depend JOIN pg_attrdef d ON classid = 'pg_attrdef'::regclass AND objid = d.oid
        WHERE refclassid = 'pg_class'::regclass AND refobjid = s.oid AND d.adrelid = ANY (tables))
$$;
