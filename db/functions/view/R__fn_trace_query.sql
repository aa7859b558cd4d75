-- Works out from a view's query which rows can affect which. A "read" is one mention of a table. A "column" is
-- {"read": id, "name": name, "confined": boolean}. It is confined if a change of the table's row affects only rows of the
-- result that have the same value in this column. LIMIT, for one, ends that for every column.
--
-- An "edge" from one read to another says that a row of the first matters only together with rows of the second that are equal
-- in two columns. Anything that these functions don't understand gives no edge and no column, which can only lead to a refusal.
--
-- scopes lists the enclosing queries, innermost first: {"from": {position: {column number: column}}, "with": {name: query}}.

-- The column that an expression is, or NULL if it computes something.
CREATE OR REPLACE FUNCTION rowpost._trace_column(expression jsonb, scopes jsonb) RETURNS jsonb
LANGUAGE plpgsql IMMUTABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    RETURN CASE expression ->> 'node'
        WHEN 'RELABELTYPE' THEN _trace_column(expression -> 'arg', scopes)
        WHEN 'VAR' THEN nullif(scopes -> (expression ->> 'varlevelsup')::integer -> 'from' -> (expression ->> 'varno')
                -> (expression ->> 'varattno'), 'null')
            || jsonb_build_object('position', expression -> 'varno')
            || CASE expression ->> 'varlevelsup' WHEN '0' THEN '{}' ELSE '{"confined": false}' END::jsonb END;
END $$;

-- The edge that "a = b" gives from a to b, if it is an ordinary equality.
CREATE OR REPLACE FUNCTION rowpost._trace_edge(comparison jsonb, a jsonb, b jsonb) RETURNS SETOF jsonb
LANGUAGE sql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
    SELECT jsonb_build_object('source', a -> 'read', 'source_column', a -> 'name', 'target', b -> 'read', 'target_column', b -> 'name',
        'operator', CASE oprnamespace WHEN 'pg_catalog'::regnamespace THEN '=' ELSE format('OPERATOR(%s.=)', oprnamespace::regnamespace) END)
    FROM pg_operator o
    WHERE comparison ->> 'node' = 'OPEXPR' AND o.oid = (comparison ->> 'opno')::oid AND oprname = '=' AND oprcanmerge
        AND a -> 'confined' = 'true' AND a -> 'read' <> b -> 'read'
$$;

-- The edges from a query's WHERE and ON conditions. An outer join's condition limits only the rows of its optional side.
CREATE OR REPLACE FUNCTION rowpost._trace_conditions(query jsonb, scopes jsonb) RETURNS SETOF jsonb
LANGUAGE sql STABLE SET search_path = pg_catalog, rowpost, pg_temp SET jit = off AS $$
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

-- The columns of a query's result, by number.
CREATE OR REPLACE FUNCTION rowpost._trace_result(query jsonb, scopes jsonb) RETURNS jsonb
LANGUAGE sql IMMUTABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
    SELECT coalesce(jsonb_object_agg(target ->> 'resno', col || jsonb_build_object('confined', col -> 'confined' = 'true'
        AND query ->> 'limitCount' IS NULL AND query ->> 'limitOffset' IS NULL AND query ->> 'groupingSets' IS NULL
        AND (query ->> 'hasDistinctOn' = 'false' OR query -> 'distinctClause' @> listed)
        AND NOT EXISTS (SELECT FROM _items(query -> 'windowClause') w WHERE NOT w.item -> 'partitionClause' @> listed))), '{}')
    FROM _items(query -> 'targetList') t (target, place), _trace_column(target -> 'expr', scopes) col,
        jsonb_build_array(jsonb_build_object('tleSortGroupRef', target -> 'ressortgroupref')) listed
    WHERE col IS NOT NULL AND query ->> 'setOperations' IS NULL
$$;

-- Traces a query with all its subqueries and views. reads maps each read's id to its table; the ids start with this prefix.
CREATE OR REPLACE FUNCTION rowpost._trace_query(query jsonb, scopes jsonb, prefix text, OUT reads jsonb, OUT edges jsonb, OUT result jsonb)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp SET jit = off AS $$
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
END $$;
