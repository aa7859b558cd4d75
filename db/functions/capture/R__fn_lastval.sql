-- lastval() returns the session's own copy of the sequence that it gave to nextval last. So drawing an event's id changes it, and
-- code that runs in the application's session draws ids only with _next_event_id.
--
-- The sequence _lastval stands in for the application's. Where there is no value to put there, _no_lastval takes its place, which
-- the application may not read. Its value says why: -9223372036854775808 if lastval() was not defined, and one more if the schema's
-- owner may not read the application's sequence.
--
-- These functions run with their caller's search_path, because setting one would cost more than they do.

-- Draws an event's id, and leaves lastval() as it was. The trigger calls it for each row, so the two usual cases come first.
CREATE OR REPLACE FUNCTION rowpost._next_event_id() RETURNS bigint
LANGUAGE plpgsql AS $$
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

-- The sequences that a writer of these tables is likely to use, and that the schema's owner may not read: those in the tables'
-- schemas, and those in their defaults.
CREATE OR REPLACE FUNCTION rowpost._unreadable_sequences(tables regclass[]) RETURNS SETOF regclass
LANGUAGE sql STABLE SET search_path = pg_catalog, rowpost, pg_temp SET jit = off AS $$
    WITH unreadable AS MATERIALIZED (
        SELECT seqrelid FROM pg_sequence WHERE NOT has_sequence_privilege((SELECT _owner()::oid), seqrelid, 'SELECT, USAGE')
    )
    SELECT s.oid::regclass FROM unreadable JOIN pg_class s ON s.oid = seqrelid
    WHERE s.relnamespace IN (SELECT relnamespace FROM pg_class WHERE oid = ANY (tables)) OR EXISTS (
        SELECT FROM pg_depend JOIN pg_attrdef d ON classid = 'pg_attrdef'::regclass AND objid = d.oid
        WHERE refclassid = 'pg_class'::regclass AND refobjid = s.oid AND d.adrelid = ANY (tables))
$$;
