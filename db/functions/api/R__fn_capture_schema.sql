-- The part of capture_schema that runs as the schema's owner. It stores the call, and returns each table that is still to
-- capture with the key to use, and each other table with what to say of it.
CREATE OR REPLACE FUNCTION rowpost._register_schema(queue text, schema text, except_tables text[], follow boolean)
RETURNS TABLE (source regclass, captured boolean, reason text, key text[], needs_backfill boolean)
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET jit = off AS $$
#variable_conflict use_variable
DECLARE
    q _queue := _lock_queue(queue, '{admin}');
    s _captured_schema;
    earlier _captured_schema;
    namespaces oid[];
BEGIN
    s.queue_id := q.id;
    s.schema_name := (SELECT nspname FROM pg_namespace WHERE schema IN (nspname, quote_ident(nspname)) ORDER BY nspname = schema DESC LIMIT 1);
    s.is_prefix := s.schema_name IS NULL AND strpos(schema, '*') > 0;
    IF s.is_prefix AND strpos(schema, '*') < length(schema) THEN
        RAISE invalid_parameter_value USING MESSAGE = format('the schema %L has a * that is not at its end', schema),
            HINT = 'Write the start of the names, as in ''tenant_*''.';
    ELSIF s.is_prefix THEN
        s.schema_name := schema;
    END IF;
    IF s.schema_name IS NULL OR _is_system_schema(s.schema_name) THEN
        RAISE invalid_schema_name USING MESSAGE = format('the application has no schema %s', quote_nullable(schema)),
            HINT = 'Name one as in ''public''.';
    END IF;
    namespaces := ARRAY(SELECT oid FROM pg_namespace WHERE _covers(s, nspname));
    SELECT * INTO earlier FROM _captured_schema e WHERE e.queue_id = q.id AND e.schema_name = s.schema_name;
    s.follow := coalesce(follow, earlier.follow, true);
    s.captured_by := _caller();
    s.except_tables := _sorted(ARRAY(SELECT _excepted_name(s, namespaces, given) FROM unnest(except_tables) given));
    DELETE FROM _captured_schema e WHERE e.queue_id = q.id AND e.schema_name = s.schema_name;
    INSERT INTO _captured_schema VALUES (s.*);

    DELETE FROM _left_out l WHERE l.queue_id = q.id AND l.reason = 'excepted'
        AND _covers(s, coalesce(l.schema_name, (SELECT nspname FROM pg_class r JOIN pg_namespace n ON n.oid = relnamespace WHERE r.oid = l.relation)));
    -- A partition that is newly excepted needs a new admission.
    DELETE FROM _left_out l USING pg_class r WHERE l.queue_id = q.id AND l.reason = 'admitted' AND r.oid = l.relation
        AND r.relnamespace = ANY (namespaces) AND r.relname = ANY (_without(s.except_tables, earlier.except_tables)::name[]);
    PERFORM _leave_out(q.id, oid, 'excepted') FROM pg_class
    WHERE relnamespace = ANY (namespaces) AND relname = ANY (s.except_tables::name[]) AND NOT _is_captured(q, oid);

    RETURN QUERY
    SELECT c.source, true, 'it was captured already', NULL::text[], false FROM _capture c JOIN pg_class r ON r.oid = c.source
    WHERE c.queue_id = q.id AND c.active AND r.relnamespace = ANY (namespaces) AND r.relkind IN ('r', 'p') ORDER BY r.relnamespace, r.relname;
    RETURN QUERY
    SELECT oid::regclass, false, 'it is a foreign table', NULL::text[], false FROM pg_class WHERE relnamespace = ANY (namespaces) AND relkind = 'f';
    -- A table that has come since an earlier call is treated as a worker would treat it.
    RETURN QUERY
    SELECT u.source, false, CASE
            WHEN u.left_out = 'excepted' THEN 'it is in except_tables'
            WHEN u.left_out = 'replaced' THEN 'another table has taken its place; capture takes it by itself'
            WHEN u.left_out = 'detached' THEN 'it is a detached partition; capture takes it by itself'
            WHEN _is_left_to_partitions(q, u.source) THEN 'it has no key, so its partitions are captured by themselves'
            WHEN u.source IN (SELECT relation FROM _replacements(q, NULL) JOIN _capture c ON c.id = capture_id
                    WHERE NOT _can_replace(c, relation) AND (earlier.follow AND s.follow OR _leaves_out(c)))
                THEN 'it has the former name of a table with other columns; see rowpost.problems'
            WHEN u.source IN (SELECT relation FROM _replacements(q, NULL) JOIN _capture c ON c.id = capture_id WHERE _leaves_out(c))
                THEN 'it takes the place of a table with options, and a worker captures it with those'
            WHEN earlier.follow AND s.follow AND u.left_out IS NULL AND EXISTS (SELECT FROM _namesakes(q, u.source) n WHERE _has_options(n))
                THEN 'a table of its name has options in another schema, and a worker captures it with those'
            WHEN earlier.follow AND s.follow AND u.left_out IS NULL AND (_original_of(q, u.source) IS NOT NULL OR _column_names(u.source) && _excluded_names(q))
                THEN 'it may have what the queue leaves out of another table; capture takes it by itself' END,
        _key_argument(u.source), earlier.queue_id IS NOT NULL AND s.follow AND NOT EXISTS (SELECT FROM _capture c WHERE c.source = u.source AND c.queue_id = q.id)
    FROM _uncaptured(q, ARRAY(SELECT oid FROM pg_class WHERE relnamespace = ANY (namespaces) AND relkind IN ('r', 'p'))) u;
END $$;

-- The name of a table in except_tables, without quotes or schema. With a * it stands for the table in each schema, also in later ones.
CREATE OR REPLACE FUNCTION rowpost._excepted_name(s rowpost._captured_schema, namespaces oid[], given text) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    found_name constant text := (
        SELECT min(relname::text) FROM pg_class r JOIN pg_namespace n ON n.oid = relnamespace
        WHERE n.oid = ANY (namespaces) AND relkind IN ('r', 'p', 'f') AND (given IN (relname, quote_ident(relname))
            OR NOT s.is_prefix AND given IN (nspname || '.' || relname, format('%I.%I', nspname, relname))));
BEGIN
    IF found_name IS NULL AND (namespaces <> '{}' OR given ~ '[."]' OR given IS NULL) THEN
        RAISE undefined_table USING MESSAGE = format('schema %I has no table %s', s.schema_name, quote_nullable(given)),
            HINT = 'Correct except_tables.' || CASE WHEN s.is_prefix THEN ' With a *, name its tables without their schemas.' ELSE '' END;
    END IF;
    RETURN coalesce(found_name, given);
END $$;

CREATE OR REPLACE FUNCTION rowpost.capture_schema(queue text, schema text, except_tables text[] DEFAULT '{}', follow boolean DEFAULT NULL)
RETURNS TABLE (source text, captured boolean, reason text)
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    plan constant jsonb := (
        SELECT jsonb_agg(to_jsonb(s) || jsonb_build_object('relation', s.source::oid)) FROM _register_schema(queue, schema, except_tables, follow) s);
    t record;
    done regclass[] := '{}';
    later regclass[] := '{}';
    partitions regclass[] := '{}';
    hint text;
BEGIN
    PERFORM _lock_tables(ARRAY(SELECT relation FROM jsonb_to_recordset(plan) s (relation oid, reason text) WHERE s.reason IS NULL), false);
    FOR t IN SELECT * FROM jsonb_to_recordset(plan) s (source text, relation oid, captured boolean, reason text, key text[], needs_backfill boolean) LOOP
        CONTINUE WHEN t.relation = ANY (partitions); -- of a table that is captured now
        source := t.source;
        captured := t.captured;
        reason := t.reason;
        IF reason IS NULL THEN
            BEGIN
                PERFORM _install_capture(queue, t.relation, NULL, NULL, NULL, t.key, NULL, false, NULL);
                captured := true;
                done := done || t.relation::regclass;
                later := later || CASE WHEN t.needs_backfill THEN ARRAY[t.relation::regclass] END;
                partitions := partitions || ARRAY(SELECT m FROM _members(t.relation) m WHERE m <> t.relation);
            EXCEPTION WHEN syntax_error_or_access_rule_violation THEN
                GET STACKED DIAGNOSTICS hint = PG_EXCEPTION_HINT;
                reason := concat_ws('. ', SQLERRM, nullif(hint, ''));
            END;
        END IF;
        RETURN NEXT;
    END LOOP;
    PERFORM _check_except_tables(queue, schema);
    PERFORM _lend_sequences(done);
    PERFORM _start_backfill(queue, relation, NULL, NULL) FROM _parents_first(later) relation;
END $$;

COMMENT ON FUNCTION rowpost.capture_schema IS
    'Captures every table of a schema that it can, and has workers capture later ones. Returns a row for each, with the reason if it was not captured now.';
