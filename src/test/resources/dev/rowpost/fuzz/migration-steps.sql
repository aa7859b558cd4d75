-- The migrations of RandomMigrationTest. Each has a name and then its lines. A trial runs them in one transaction, or each
-- line in its own while writers and workers go on. MigrationScript explains the placeholders.

-- add a column
ALTER TABLE {table} ADD {name} text

-- add a column with a constant default
ALTER TABLE {table} ADD {name} integer NOT NULL DEFAULT {number}

-- add a column with a volatile default
ALTER TABLE {table} ADD {name} uuid NOT NULL DEFAULT gen_random_uuid()

-- add a column with a default, and change or drop the default
ALTER TABLE {table} ADD {name} varchar(5) DEFAULT 'first'
ALTER TABLE {table} ALTER {name} {SET DEFAULT 'later'|DROP DEFAULT}

-- add a column, fill it and require it
ALTER TABLE {table} ADD {name} smallint
UPDATE {table} SET {name} = {key} % 100; ALTER TABLE {table} ALTER {name} SET NOT NULL

-- add a column of one of the application's types
ALTER TABLE {table} ADD {name} {lib.address DEFAULT jsonb_populate_record(NULL::lib.address, jsonb_build_object('number', 1))|lib.mood DEFAULT enum_first(NULL::lib.mood)|lib.code DEFAULT 'abc'}

-- add a generated column
ALTER TABLE {table} ADD {name} bigint GENERATED ALWAYS AS (7 * {number}) STORED

-- drop a column
ALTER TABLE {table} DROP {column}

-- drop a required column
ALTER TABLE {table} DROP {required_column}

-- drop a column and add one of its name
ALTER TABLE {table} DROP {column}
ALTER TABLE {table} ADD {column} text{| DEFAULT 'again'}

-- allow NULL in a column
ALTER TABLE {table} ALTER {required_column} DROP NOT NULL
UPDATE {table} SET {required_column} = NULL WHERE {key} = 1

-- rename a column
ALTER TABLE {table} RENAME {column} TO {name}

-- rename the key
ALTER TABLE {table} RENAME {key} TO {name}

-- rename the excluded column
ALTER TABLE {table} RENAME {secret_column} TO secret_{name}

-- replace a column by a new one
ALTER TABLE {table} ADD {name} text
UPDATE {table} SET {name} = 'was ' || {column}::text
ALTER TABLE {table} DROP {column}; ALTER TABLE {table} RENAME {name} TO {column}

-- widen a number
ALTER TABLE {table} ALTER {integer_column} TYPE {bigint|numeric|text}

-- widen a number and change its values
ALTER TABLE {table} ALTER {integer_column} TYPE bigint USING {integer_column} * 10000000000

-- widen the key
ALTER TABLE {plain} ALTER {key} TYPE bigint
SELECT test.write('{plain}', 5000000000, 5000000002, {number})

-- widen a decimal
ALTER TABLE {table} ALTER {numeric_column} TYPE numeric({28, 2|30, 4})

-- widen a string
ALTER TABLE {table} ALTER {varchar_column} TYPE {varchar(50)|text}

-- rewrite a column's values with its type unchanged
ALTER TABLE {table} ALTER {text_column} TYPE text USING upper({text_column})

-- turn text into a number
ALTER TABLE {table} ALTER {text_column} DROP DEFAULT, ALTER {text_column} TYPE integer USING length({text_column})

-- add an attribute to a composite type
ALTER TYPE lib.address ADD ATTRIBUTE {name} text

-- add a value to an enum
ALTER TYPE lib.mood ADD VALUE '{name}'

-- rename a value of an enum
ALTER TYPE lib.mood RENAME VALUE '{mood}' TO '{name}'

-- create a table with rows
CREATE TABLE app.{name} (id integer PRIMARY KEY, label varchar(9) NOT NULL, amount integer, mood lib.mood); SELECT test.fill('app.{name}', 0, 6, {number}); COMMENT ON TABLE app.{name} IS 'app.{name}'

-- create a table, and its key later
CREATE TABLE app.{name} AS SELECT n AS id, n * 2 AS twice, n * 3 AS thrice, n + 1 AS next, n + 2 AS later FROM generate_series(0, 7 * {unit} - 1) n
ALTER TABLE app.{name} ADD PRIMARY KEY (id); COMMENT ON TABLE app.{name} IS 'app.{name}'

-- create a partitioned table
CREATE TABLE app.{name} (id integer PRIMARY KEY, line text, level integer NOT NULL) PARTITION BY RANGE (id)
CREATE TABLE app.{name}_0 PARTITION OF app.{name} FOR VALUES FROM (0) TO (5 * {unit}); SELECT test.fill('app.{name}', 0, 4, {number}); COMMENT ON TABLE app.{name} IS 'app.{name}'

-- create a schema with a table
CREATE SCHEMA tenant_{name}
CREATE TABLE tenant_{name}.things (id integer PRIMARY KEY, size integer NOT NULL, note text); SELECT test.fill('tenant_{name}.things', 0, 5, {number}); COMMENT ON TABLE tenant_{name}.things IS 'tenant_{name}.things'

-- move a table into a followed schema
CREATE TABLE staging.{name} (id integer PRIMARY KEY, note text, size integer, level integer, line text); SELECT test.fill('staging.{name}', 0, 8, {number})
ALTER TABLE staging.{name} SET SCHEMA app; COMMENT ON TABLE app.{name} IS 'app.{name}'

-- rename a table
ALTER TABLE {table} RENAME TO {name}; COMMENT ON TABLE {schema}.{name} IS '{names} {schema}.{name}'

-- drop a table
DROP TABLE {added}

-- empty a table and load it again
TRUNCATE {plain}; SELECT test.fill('{plain}', 0, 5, {number})

-- rewrite a table
CLUSTER {plain} USING {index}

-- write while the triggers are off
ALTER TABLE {plain} DISABLE TRIGGER USER
SELECT test.write('{plain}', 2, 5, {number}); DELETE FROM {plain} WHERE {key} BETWEEN 5 * {unit} AND 5 * {unit} + 3
ALTER TABLE {plain} ENABLE TRIGGER USER

-- swap a table for a rebuilt one
CREATE TABLE {schema}.{name} (LIKE {plain} INCLUDING DEFAULTS INCLUDING INDEXES)
SELECT test.fill('{schema}.{name}', 0, {4|5|8}, {number})
ALTER TABLE {plain} RENAME TO {name}_old; ALTER TABLE {schema}.{name} RENAME TO {bare}; COMMENT ON TABLE {schema}.{name}_old IS NULL; COMMENT ON TABLE {plain} IS '{names}'
{DROP TABLE|ANALYZE} {schema}.{name}_old

-- swap a table for one from another schema
CREATE TABLE staging.{name} (LIKE {plain} INCLUDING INDEXES, {name} integer); SELECT test.fill('staging.{name}', 0, {4|7}, {number})
COMMENT ON TABLE {plain} IS NULL; CREATE SCHEMA old_{name}; ALTER TABLE {plain} SET SCHEMA old_{name}; ALTER TABLE staging.{name} RENAME TO {bare}; ALTER TABLE staging.{bare} SET SCHEMA {schema}; COMMENT ON TABLE {plain} IS '{names}'

-- drop a table, and rename a staging table to its name
CREATE TABLE {schema}.{name} (LIKE {unviewed} INCLUDING INDEXES); SELECT test.fill('{schema}.{name}', 0, {4|6}, {number})
DROP TABLE {unviewed}
ALTER TABLE {schema}.{name} RENAME TO {bare}; COMMENT ON TABLE {unviewed} IS '{names}'

-- replace the key by a new column
ALTER TABLE {unviewed} ADD {name} bigint
UPDATE {unviewed} SET {name} = {key}; ALTER TABLE {unviewed} DROP {key}; ALTER TABLE {unviewed} RENAME {name} TO {key}; ALTER TABLE {unviewed} ADD PRIMARY KEY ({key})

-- give two columns each other's names
ALTER TABLE {table} ADD {name} text DEFAULT 'swapped'
ALTER TABLE {table} RENAME {column} TO swapping; ALTER TABLE {table} RENAME {name} TO {column}; ALTER TABLE {table} RENAME swapping TO {name}

-- swap a table for a partitioned one
CREATE TABLE {schema}.{name} (LIKE {unviewed} INCLUDING INDEXES) PARTITION BY RANGE ({key}); CREATE TABLE {schema}.{name}_0 PARTITION OF {schema}.{name} FOR VALUES FROM (0) TO (5 * {unit})
SELECT test.fill('{schema}.{name}', 0, 4, {number})
DROP TABLE {unviewed}; ALTER TABLE {schema}.{name} RENAME TO {bare}; COMMENT ON TABLE {unviewed} IS '{names}'

-- drop a table and create it again
CREATE TABLE staging.{name} (LIKE {unviewed} INCLUDING INDEXES); DROP TABLE {unviewed}
CREATE TABLE {unviewed} (LIKE staging.{name} INCLUDING INDEXES); SELECT test.fill('{unviewed}', 0, {4|6}, {number}); COMMENT ON TABLE {unviewed} IS '{names}'

-- move a table to another followed schema
CREATE SCHEMA tenant_{name}; ALTER TABLE {plain} SET SCHEMA tenant_{name}; COMMENT ON TABLE tenant_{name}.{bare} IS '{names} tenant_{name}.{bare}'

-- add an attribute to a composite type, and drop it
ALTER TYPE lib.address ADD ATTRIBUTE {name} integer
ALTER TYPE lib.address DROP ATTRIBUTE {name}

-- swap the excepted table
CREATE TABLE staging.{name} (LIKE app.vault INCLUDING INDEXES); SELECT test.fill('staging.{name}', 0, 5, {number})
ALTER TABLE app.vault RENAME TO {name}; ALTER TABLE staging.{name} RENAME TO vault; ALTER TABLE staging.vault SET SCHEMA app
{DROP TABLE|ANALYZE} app.{name}

-- create a partition and fill it
CREATE TABLE {schema}.{name} PARTITION OF {parent} FOR VALUES {free_bounds}
SELECT test.fill('{parent}', {free_slot}, {free_slot}, {number})

-- create a partition, fill it and truncate it
CREATE TABLE {schema}.{name} PARTITION OF {parent} FOR VALUES {free_bounds}
SELECT test.fill('{parent}', {free_slot}, {free_slot}, {number})
TRUNCATE {schema}.{name}

-- create a partition, fill it and drop it
CREATE TABLE {schema}.{name} PARTITION OF {parent} FOR VALUES {free_bounds}
SELECT test.fill('{parent}', {free_slot}, {free_slot}, {number})
DROP TABLE {schema}.{name}

-- attach a partition with rows
CREATE TABLE {schema}.{name} (LIKE {parent} INCLUDING GENERATED INCLUDING INDEXES); SELECT test.fill('{schema}.{name}', {free_slot}, {free_slot}, {number})
ALTER TABLE {parent} ATTACH PARTITION {schema}.{name} FOR VALUES {free_bounds}

-- detach a partition and drop it
ALTER TABLE {parent} DETACH PARTITION {partition}
DROP TABLE {partition}

-- detach a partition and keep it
ALTER TABLE {parent} DETACH PARTITION {known_partition}

-- detach a partition, change it and attach it again
ALTER TABLE {parent} DETACH PARTITION {partition}
DELETE FROM {partition} WHERE {key} % 2 = 0
ALTER TABLE {parent} ATTACH PARTITION {partition} {partition_bounds}

-- drop a partition
DROP TABLE {partition} /* of {parent} */

-- truncate a partition
TRUNCATE {partition} /* of {parent} */

-- replace a view
CREATE OR REPLACE VIEW docs.offer AS SELECT id, price + lib.rate(id) + {number} AS price FROM lib.offers WHERE id < 5 * {unit} OR until > now()

-- replace a view, so that it has other rows
CREATE OR REPLACE VIEW docs.author AS SELECT * FROM ({author_query}) was WHERE id < {5|6|9} * {unit}

-- drop a view and create it with other columns
DROP VIEW docs.author
CREATE VIEW docs.author AS SELECT id, {number} AS {name}, (SELECT {sum|max}(stars)::bigint FROM lib.notes n WHERE n.id = o.id) AS stars FROM lib.offers o; COMMENT ON VIEW docs.author IS 'docs.author'

-- add an inheritance child beneath a view
CREATE TABLE lib.{name} (PRIMARY KEY (id)) INHERITS (lib.notes)
SELECT test.fill('lib.{name}', 0, 1, {number})
