-- PostgreSQL stores a view as a parsed query in pg_rewrite.ev_action, in the form {NODE :field value :list (value ...)}.
-- These functions turn that into JSON and search it.

-- The query of a view. Each node is an object whose member "node" has its type. Each scalar is a string, or null.
CREATE OR REPLACE FUNCTION rowpost._query_tree(source regclass) RETURNS jsonb
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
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

-- The items of a list, with their positions from 1. An empty list is stored as null.
CREATE OR REPLACE FUNCTION rowpost._items(list jsonb) RETURNS TABLE (item jsonb, place bigint)
LANGUAGE sql IMMUTABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
    SELECT * FROM jsonb_array_elements(nullif(list, 'null')) WITH ORDINALITY
$$;

-- The nodes of one type in a query, without those in its subqueries.
CREATE OR REPLACE FUNCTION rowpost._own_nodes(query jsonb, node_type text) RETURNS SETOF jsonb
LANGUAGE sql IMMUTABLE SET search_path = pg_catalog, rowpost, pg_temp SET jit = off AS $$
    WITH RECURSIVE parts (part) AS (
        SELECT query - 'node'
        UNION ALL
        SELECT child FROM parts, jsonb_path_query(part, 'strict $.**{1}') child
        WHERE part ->> 'node' IS DISTINCT FROM 'QUERY' AND jsonb_typeof(child) IN ('object', 'array')
    )
    SELECT part FROM parts WHERE part ->> 'node' = node_type
$$;

-- The parts of a condition that are joined by AND.
CREATE OR REPLACE FUNCTION rowpost._conjuncts(condition jsonb) RETURNS SETOF jsonb
LANGUAGE sql IMMUTABLE SET search_path = pg_catalog, rowpost, pg_temp SET jit = off AS $$
    WITH RECURSIVE parts (part) AS (
        SELECT condition
        UNION ALL
        SELECT item FROM parts, _items(part -> 'args') WHERE part ->> 'boolop' = 'and'
    )
    SELECT part FROM parts WHERE part ->> 'node' IS NOT NULL AND part ->> 'boolop' IS DISTINCT FROM 'and'
$$;
