-- Stores each value of each type in each other type that accepts its text, as the sink would.
SET client_min_messages = error; SET TimeZone = 'UTC'; SET DateStyle = 'ISO, MDY'; SET lc_monetary = 'C';

CREATE DOMAIN public.price AS numeric(6, 2);
CREATE DOMAIN public.day AS date;
CREATE DOMAIN public.positive AS float8 CHECK (VALUE > 0);
CREATE TYPE public.mood AS ENUM ('abc', 'yes');
CREATE TYPE public.exact_pair AS (a numeric, b numeric);
CREATE TYPE public.rounded_pair AS (a real, b real);

-- Every built-in type that has a text to read, and some with modifiers, domains and elements.
CREATE TABLE public.type AS
SELECT format_type(oid, -1) AS name FROM pg_type
WHERE typnamespace = 'pg_catalog'::regnamespace AND typtype IN ('b', 'r', 'm') AND typinput <> 'array_in'::regproc
    AND typcategory <> 'Z' AND typname <> 'gtsvector' AND typname !~ '^pg_(node_tree|ndistinct|dependencies|mcv_list|brin_.*)$'
UNION
SELECT unnest(ARRAY['"char"', 'numeric(6,2)', 'numeric(20,0)', 'character(4)', 'character varying(3)', 'bit(3)', 'timestamp(0) without time zone',
    'timestamp(3) with time zone', 'time(0) without time zone', 'interval year', 'interval day', 'interval(0)', 'public.price', 'public.day',
    'public.positive', 'public.mood', 'public.exact_pair', 'public.rounded_pair', 'integer[]', 'bigint[]', 'numeric[]', 'numeric(6,2)[]', 'real[]',
    'text[]', 'name[]', 'character(4)[]', 'date[]', 'timestamp without time zone[]', 'json[]', 'jsonb[]', 'public.price[]']);

CREATE TABLE public.literal AS SELECT unnest(ARRAY[
    '0', '-0', '1', '7', '07', '101', '-1', '1.5', '1.50', '1.234', '0.1', '16777217', '9007199254740993', '1000000000000000', '0.12345678901234567890123',
    'NaN', 'infinity', 'abc', 'ab', 'ab  ', 'ABC', 'yes', '', repeat('long', 20), '2026-01-02', '2026-01-02 03:04:05.678901', '2026-01-02 03:04:05+02',
    '03:04:05.678', '03:04:05+02', '1 year 2 mons 3 days 04:05:06.7', '10.1.2.3/32', '10.1.2.3/8', '10.0.0.0/8', '08:00:2b:01:02:03',
    '08:00:2b:01:02:03:04:05', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', '{"b": 1,  "a": "\""}', '{"a": 1, "a": 2}', '$.a', '<a>b</a>', '(1,2)',
    '(0.12345678901234567,2)', '[(3,2),(1,4)]', '((0,0),(1,1),(2,0))', '<(1,2),3>', '(1,1),(0,0)', '{1,2,3}', '[0:1]={1,NULL}', '{{1.234},{1.5}}', '{1.5}', '{16777217}',
    '{ab,"ab  "}', '{' || repeat('long', 20) || '}', '{"2026-01-02 03:04:05"}', '{2026-01-02}', '{"{\"a\": 1, \"a\": 2}"}', '[1,5]', '[1.5,2.5)',
    '[2026-01-02 03:04,2026-02-01)', '[2026-01-02,2026-02-01)', '{[1,5]}', '{[2026-01-02 03:04,2026-02-01)}', '1 2', 'a:1 b:2', 'a & b', '0/16', '1:5:2',
    '=r/' || quote_ident(current_user), 'pg_class', 'now', 'english']) AS text;

-- The text of the value that a column of the type stores for this text, or NULL if it refuses it.
CREATE FUNCTION public.stored(text text, type text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    result text;
BEGIN
    -- Unlike a cast, a record's input function refuses a text that is too long.
    EXECUTE format('SELECT concat((%L::public.%I).value)', ROW(text)::text, 'of ' || type) INTO result;
    RETURN result;
EXCEPTION WHEN OTHERS THEN
    RETURN NULL;
END $$;
DO $$ DECLARE t text; BEGIN
    FOR t IN SELECT name FROM type LOOP EXECUTE format('CREATE TYPE public.%I AS (value %s)', 'of ' || t, t); END LOOP;
END $$;

CREATE TABLE public.sample AS
SELECT DISTINCT name AS type, value FROM type, literal, stored(text, name) value
WHERE value IS NOT NULL AND (text <> 'now' OR name = 'regproc') AND stored(value, name) = value;

CREATE TABLE public.pair AS
WITH copied AS MATERIALIZED (
    SELECT value, name, stored(value, name) AS text FROM (SELECT DISTINCT value FROM sample) s, type)
SELECT row_number() OVER () AS id, s.type AS source_type, s.value AS source_text, c.name AS copy_type, c.text AS copy_text,
    NULL::boolean AS lost, NULL::boolean AS kept
FROM sample s JOIN copied c USING (value) WHERE c.text IS NOT NULL AND c.name <> s.type;

-- What doesn't count in a text: zeros after a number's point, the padding of char(n), and the layout of json.
CREATE FUNCTION public.plain(text text, type text) RETURNS text LANGUAGE sql AS $$
    SELECT CASE
        WHEN type ~ 'numeric|price|integer|bigint|smallint' THEN regexp_replace(text, '\.0+\M|(\.\d*[1-9])0+\M', '\1', 'g')
        WHEN type ~ '^(bpchar|character\(4\))$' THEN rtrim(text)
        WHEN type = 'character(4)[]' THEN replace(regexp_replace(text, ' +"', '"', 'g'), '"', '')
        ELSE text END
$$;
CREATE FUNCTION public.as_source(p pair) RETURNS text LANGUAGE sql AS $$
    SELECT CASE
        WHEN p.source_type ~ '^(numeric|public.price|integer|bigint|smallint)' AND p.copy_type ~ '^(real|double precision|public.positive)$'
            THEN p.copy_text::numeric::text
        WHEN p.source_type ~ '^(numeric|public.price|integer|bigint|smallint)' AND p.copy_type = 'money' THEN trim_scale(p.copy_text::money::numeric)::text
        WHEN p.source_type ~ 'int' AND p.copy_type ~ 'numeric|price' THEN plain(p.copy_text, 'numeric')
        WHEN p.copy_type ~ '^(bpchar|character\(4\))' THEN plain(p.copy_text, p.copy_type)
        ELSE p.copy_text END
$$;

-- A value is lost if the copy doesn't give it back.
UPDATE pair p SET lost = CASE
    WHEN source_type ~ '^json(\[\])?$' AND copy_type = replace(source_type, 'json', 'jsonb') THEN source_text ~ '"a\\?":.*"a\\?":'
    WHEN copy_text = source_text AND copy_type !~ '^(bpchar|character\(4\))' THEN false
    ELSE plain(stored(as_source(p), source_type), source_type) IS DISTINCT FROM plain(source_text, source_type) END;

-- A value that isn't lost must pass if its text is the same, or both types are of one category, such as numbers or times.
CREATE FUNCTION public.category(type text) RETURNS text LANGUAGE sql AS $$
    SELECT CASE WHEN type !~ '^reg|vector$|^"char"$' THEN typcategory::text || (type LIKE '%[]') END FROM pg_type WHERE oid = to_regtype(rtrim(type, '[]'))
$$;
UPDATE pair SET kept = NOT lost AND (copy_text = source_text AND copy_type !~ '^(bpchar|character\(4\))' OR category(source_type) = category(copy_type)) IS TRUE;

-- Some types accept any text, so each pair keeps only a few values of each kind.
DELETE FROM pair WHERE id IN (
    SELECT id FROM (
        SELECT id, refused, row_number() OVER (PARTITION BY source_type, copy_type, lost, refused, copy_text = source_text ORDER BY md5(source_text)) AS place
        FROM pair, LATERAL (SELECT lost AND stored(copy_text, source_type) IS NULL AS refused) back) ranked
    WHERE place > CASE WHEN refused THEN 1 ELSE 4 END);

-- A row for each pair of one source type, with its value in the column of its copy's type.
CREATE PROCEDURE public.create_tables(of_type text) LANGUAGE plpgsql AS $$
DECLARE
    p pair;
BEGIN
    DROP TABLE IF EXISTS public.original, public.copy;
    EXECUTE (
        SELECT format('CREATE TABLE public.original (id int PRIMARY KEY, %s); CREATE TABLE public.copy (id int PRIMARY KEY, %s)',
            string_agg(format('%I %s', copy_type, of_type), ', '), string_agg(format('%I %s', copy_type, copy_type), ', '))
        FROM (SELECT DISTINCT copy_type FROM pair WHERE source_type = of_type) types);
    FOR p IN SELECT * FROM pair WHERE source_type = of_type LOOP
        EXECUTE format('INSERT INTO public.original (id, %I) VALUES (%s, %L); INSERT INTO public.copy (id, %1$I) VALUES (%2$s, %4$L)',
            p.copy_type, p.id, p.source_text, p.copy_text);
    END LOOP;
END $$;
