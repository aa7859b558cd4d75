-- The application of RandomMigrationTest. Schemas app and tenant_* are followed; lib, staging and test are not.
--
-- The comment of a table or a view lists the names that it has had, and its copy must have one of them. A relation with
-- no comment isn't compared. Each value that must never reach the target has the word SECRET.
--
-- Keys are counted in slots of {unit}. Slots 0 to 4 always have all their rows, and only slots 5 to 8 come and go. So no
-- repair needs to delete half of a table.
CREATE SCHEMA app;
CREATE SCHEMA tenant_1;
CREATE SCHEMA lib;
CREATE SCHEMA staging;
CREATE SCHEMA docs;
CREATE SCHEMA test;

-- An expression of this type, whose value depends on n.
CREATE FUNCTION test.value(name text, type oid, modifier integer) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    t pg_type := (SELECT t FROM pg_type t WHERE oid = type);
BEGIN
    RETURN format('(%s)::%s', CASE
        WHEN name LIKE 'secret%' THEN $e$'SECRET' || n$e$
        WHEN name = 'until' THEN $e$clock_timestamp() + n % 3 * interval '20 ms'$e$
        WHEN t.typtype = 'd' THEN test.value(name, t.typbasetype, t.typtypmod)
        WHEN t.typtype = 'e' THEN format('(%L::text[])[1 + n %% %s]', array_agg(enumlabel ORDER BY enumsortorder), count(*))
        WHEN t.typtype = 'c' THEN (SELECT 'ROW(' || string_agg(test.value(attname, atttypid, atttypmod), ', ' ORDER BY attnum) || ')'
            FROM pg_attribute WHERE attrelid = t.typrelid AND NOT attisdropped)
        WHEN t.typcategory = 'A' THEN 'ARRAY[' || test.value(name, t.typelem, modifier) || ']'
        WHEN t.typcategory = 'S' THEN $e$md5(n::text) || E'\t"ü\\'$e$
        WHEN t.typcategory = 'D' THEN $e$timestamp '2020-01-01' + n * interval '1 day 1.5 s'$e$
        WHEN t.typname = 'bool' THEN 'n % 2 = 0'
        WHEN t.typname = 'uuid' THEN 'md5(n::text)'
        WHEN t.typname = 'jsonb' THEN $e$jsonb_build_object('n', n)$e$
        WHEN t.typname = 'int8' THEN 'n + 5000000000'
        ELSE 'n / 7.0' END, format_type(type, modifier))
    FROM pg_enum WHERE enumtypid = type;
END $$;

CREATE FUNCTION test.key(t regclass) RETURNS text LANGUAGE sql AS $$
    SELECT quote_ident(attname) FROM pg_index JOIN pg_attribute ON attrelid = t AND attnum = indkey[0] WHERE indrelid = t AND indisprimary
$$;

-- Inserts or updates the rows from one key to another, whatever columns the table has now.
CREATE FUNCTION test.write(t regclass, first bigint, last bigint, salt integer) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE (
        SELECT format('INSERT INTO %s (%s) SELECT %s FROM generate_series(%s, %s) k, CAST(k %% 1000 + %s AS integer) n ON CONFLICT (%s) DO %s',
            t, string_agg(name, ', '),
            string_agg(CASE WHEN name = test.key(t) THEN 'k' WHEN attnotnull THEN value ELSE 'CASE WHEN n % 9 > 0 THEN ' || value || ' END' END, ', '),
            first, last, salt, test.key(t), 'UPDATE SET ' || string_agg(name || ' = excluded.' || name, ', '))
        FROM pg_attribute, quote_ident(attname) name, test.value(attname, atttypid, atttypmod) value
        WHERE attrelid = t AND attnum > 0 AND NOT attisdropped AND attgenerated = '');
END $$;

CREATE FUNCTION test.fill(t regclass, first_slot integer, last_slot integer, salt integer) RETURNS void LANGUAGE sql AS $$
    SELECT test.write(t, first_slot * {unit}, (last_slot + 1) * {unit} - 1, salt)
$$;

CREATE FUNCTION test.bounds(slot integer) RETURNS text LANGUAGE sql AS $$
    SELECT format('FROM (%s) TO (%s)', slot * {unit}, (slot + 1) * {unit})
$$;

CREATE TYPE lib.mood AS ENUM ('sad', 'fine');
CREATE TYPE lib.address AS (street text, number integer);
CREATE DOMAIN lib.code AS varchar(6);

CREATE TABLE app.users (id integer PRIMARY KEY, name varchar(8) NOT NULL, age smallint NOT NULL, mood lib.mood, secret text);
CREATE TABLE app.orders (id integer PRIMARY KEY, total numeric(8, 2) NOT NULL, items integer NOT NULL, ship_to lib.address, note text);
CREATE TABLE app.authors (id integer PRIMARY KEY, name text, rank integer);
CREATE TABLE tenant_1.things (id integer PRIMARY KEY, code lib.code, tags varchar(4)[], size integer NOT NULL, day date);
CREATE TABLE app.logs (id integer PRIMARY KEY, line text NOT NULL, level smallint, secret text) PARTITION BY RANGE (id);
CREATE TABLE app.logs_0 PARTITION OF app.logs FOR VALUES FROM (0) TO (5 * {unit});
CREATE TABLE app.logs_5 PARTITION OF app.logs FOR VALUES FROM (5 * {unit}) TO (6 * {unit});
CREATE TABLE app.logs_6 PARTITION OF app.logs FOR VALUES FROM (6 * {unit}) TO (7 * {unit});
CREATE TABLE app.vault (id integer PRIMARY KEY, secret text);
CREATE TABLE lib.notes (id integer PRIMARY KEY, stars integer);
CREATE TABLE lib.offers (id integer PRIMARY KEY, price integer, until timestamptz);
CREATE TABLE lib.rates (id integer PRIMARY KEY, rate integer);
SELECT test.fill(t::regclass, 0, 6, 0)
FROM unnest('{app.users,app.orders,app.authors,tenant_1.things,app.logs,app.vault,lib.notes,lib.offers,lib.rates}'::text[]) t;

CREATE FUNCTION lib.rate(key integer) RETURNS integer LANGUAGE sql STABLE AS 'SELECT rate FROM lib.rates WHERE id = key';
CREATE VIEW docs.author AS SELECT id, name, (SELECT sum(stars) FROM lib.notes n WHERE n.id = a.id) AS stars FROM app.authors a;
CREATE VIEW docs.offer AS SELECT id, price + lib.rate(id) AS price FROM lib.offers WHERE id < 5 * {unit} OR until > now();

COMMENT ON TABLE app.users IS 'app.users';
COMMENT ON TABLE app.orders IS 'app.orders';
COMMENT ON TABLE app.authors IS 'app.authors';
COMMENT ON TABLE app.logs IS 'app.logs';
COMMENT ON TABLE tenant_1.things IS 'tenant_1.things';
COMMENT ON VIEW docs.author IS 'docs.author';
COMMENT ON VIEW docs.offer IS 'docs.offer';
