-- Whether a foreign key joins these columns, or both refer to the same column.
CREATE OR REPLACE FUNCTION rowpost._are_related(a regclass, a_column text, b regclass, b_column text) RETURNS boolean
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp SET jit = off AS $$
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

-- For each read in a view, the query that follows its edges to the read that has the view's key. doubt says why it isn't to be
-- used unless the user gives it. query is NULL if no edges lead there.
--
-- A link runs after the change has committed, so rows on its path may have changed again. Then the changed row nearest to the
-- document finds it, by its old values. That holds because each path continues as the path of the next read.
CREATE OR REPLACE FUNCTION rowpost._read_paths(source regclass, key text[])
RETURNS TABLE (base_table regclass, query text, columns text[], joins regclass[], doubt text)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp SET jit = off AS $$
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

-- One link for each table that a view reads. A table that is read twice gets the keys of both paths.
CREATE OR REPLACE FUNCTION rowpost._derive_links(source regclass, key text[])
RETURNS TABLE (base_table regclass, query text, columns text[], joins regclass[], doubt text)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp SET jit = off AS $$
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
