-- One step on each line. DdlScript fills in the braces. A step that PostgreSQL or Rowpost refuses is skipped.

-- Tables
CREATE TABLE {new} (id int PRIMARY KEY, n int, note text)
CREATE TABLE {new} (id int, n int NOT NULL, note text)
CREATE TABLE {new} ()
CREATE TABLE {new} (id int, n int, note text) PARTITION BY RANGE (id)
CREATE TABLE {new} () INHERITS ({table})
DROP TABLE {table} CASCADE
DROP TABLE {table} CASCADE; CREATE TABLE {same} (id int PRIMARY KEY, n int, note text)
DROP TABLE {table} CASCADE; CREATE VIEW {same} AS SELECT 1 AS id
CREATE TABLE app.staged (LIKE {table} INCLUDING ALL); DROP TABLE {same} CASCADE; ALTER TABLE app.staged RENAME TO {bare}
ALTER TABLE {table} RENAME TO {name}; CREATE TABLE {same} (id {type} PRIMARY KEY, {field} {type})
CREATE TABLE app.staged (LIKE {table} INCLUDING ALL); ALTER TABLE {same} RENAME TO {name}; ALTER TABLE app.staged RENAME TO {bare}
ALTER TABLE {relation} RENAME TO {name}
ALTER TABLE {relation} SET SCHEMA {schema}
ALTER TABLE {relation} OWNER TO {role}
ALTER TABLE {table} SET UNLOGGED
ALTER TABLE {table} INHERIT {table}
ALTER TABLE {table} NO INHERIT {table}
TRUNCATE {table} CASCADE
CLUSTER {table} USING {index}

-- Partitions
CREATE TABLE {new} PARTITION OF {parent} FOR VALUES FROM (100) TO (200)
CREATE TABLE {new} PARTITION OF {parent} DEFAULT PARTITION BY HASH (id)
CREATE FOREIGN TABLE {new} PARTITION OF {parent} FOR VALUES FROM (200) TO (300) SERVER nowhere
ALTER TABLE {parent} DETACH PARTITION {partition}
ALTER TABLE {parent} ATTACH PARTITION {table} DEFAULT
CREATE TABLE app.staged (LIKE {table}) PARTITION BY RANGE (id); ALTER TABLE app.staged ATTACH PARTITION {same} DEFAULT; ALTER TABLE app.staged RENAME TO {name}

-- Columns and keys
ALTER TABLE {table} ADD {field} {type}
ALTER TABLE {table} ADD {field} int NOT NULL DEFAULT 1
ALTER TABLE {table} ADD {field} int GENERATED ALWAYS AS (id + 1) STORED
ALTER TABLE {table} ADD {field} int GENERATED ALWAYS AS (id + 1) VIRTUAL
ALTER TABLE {table} DROP {column} CASCADE
ALTER TABLE {table} DROP {column} CASCADE, ADD {field} {type}
ALTER TABLE {table} DROP id CASCADE, DROP n CASCADE, DROP note CASCADE
ALTER TABLE {relation} RENAME {column} TO {field}
ALTER TABLE {relation} RENAME id TO swapped; ALTER TABLE {same} RENAME n TO id; ALTER TABLE {same} RENAME swapped TO n
ALTER TABLE {table} ALTER {column} TYPE {type} USING NULL
ALTER TABLE {table} ALTER id TYPE numeric
ALTER TABLE {table} ALTER {column} TYPE text COLLATE "C"
ALTER TABLE {table} ALTER {column} DROP NOT NULL
ALTER TABLE {table} DROP CONSTRAINT {constraint} CASCADE
ALTER TABLE {table} DROP CONSTRAINT {constraint} CASCADE, ADD PRIMARY KEY ({column})
ALTER TABLE {table} DROP CONSTRAINT {constraint} CASCADE, ADD PRIMARY KEY (id) DEFERRABLE
ALTER TABLE {table} ADD PRIMARY KEY (id, note)
ALTER TABLE {table} ADD UNIQUE ({column})
ALTER TABLE {table} ADD FOREIGN KEY (n) REFERENCES {table} NOT VALID

-- Views
CREATE OR REPLACE VIEW {new} AS SELECT id, n, note FROM {relation}
CREATE OR REPLACE VIEW {view} AS SELECT id, n, note FROM {table}
CREATE OR REPLACE VIEW {view} AS SELECT 1 AS id, 1 AS n, '' AS note
CREATE OR REPLACE VIEW {view} AS SELECT a.id, a.n, b.note FROM {table} a JOIN {table} b ON b.id = a.n
DROP VIEW {view} CASCADE
DROP VIEW {view} CASCADE; CREATE VIEW {same} AS TABLE {relation}
DROP VIEW {view} CASCADE; CREATE VIEW {same} AS SELECT NULL::{type} AS id, note FROM {table}
DROP VIEW {view} CASCADE; CREATE MATERIALIZED VIEW {same} AS TABLE {table}
DROP VIEW {view} CASCADE; CREATE TABLE {same} (id int PRIMARY KEY, n int, note text)
ALTER VIEW {view} RENAME TO {name}; CREATE VIEW {same} AS TABLE {table}
CREATE TABLE IF NOT EXISTS "Odd one"."T'4" (id int PRIMARY KEY, n int, note text); CREATE VIEW app.v1 AS TABLE "Odd one"."T'4"
CREATE VIEW app.v2 AS TABLE {table}
CREATE VIEW app.v3 AS TABLE {relation}

-- Types, functions and schemas
ALTER TYPE app.mood RENAME VALUE '1' TO 'one'
ALTER TYPE app.pair ADD ATTRIBUTE {field} {type}
ALTER TYPE app.pair DROP ATTRIBUTE x, DROP ATTRIBUTE y
ALTER TYPE {own_type} RENAME TO {name}
ALTER TYPE {own_type} SET SCHEMA {schema}
DROP TYPE {own_type} CASCADE
CREATE OR REPLACE FUNCTION app.twice(int) RETURNS int IMMUTABLE RETURN $1 + $1
DROP FUNCTION app.twice CASCADE
CREATE SCHEMA {schema}
ALTER SCHEMA {schema} RENAME TO {schema}
ALTER SCHEMA {schema} OWNER TO {role}
DROP SCHEMA "Odd one" CASCADE

-- Triggers and rights
ALTER TABLE {table} DISABLE TRIGGER USER
ALTER TABLE {table} ENABLE TRIGGER USER
ALTER TABLE {table} DISABLE TRIGGER {trigger}
ALTER TABLE {table} ENABLE REPLICA TRIGGER {trigger}
SELECT FROM {table}; DROP TRIGGER {trigger} ON {same}
SELECT FROM {table}; ALTER TRIGGER {trigger} ON {same} RENAME TO {name}
DROP FUNCTION {trigger_function} CASCADE
ALTER TABLE {table} ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY
ALTER TABLE {table} DISABLE ROW LEVEL SECURITY
REVOKE ALL ON {relation} FROM {role} CASCADE
REVOKE ALL ON SCHEMA {schema} FROM {role} CASCADE

-- Writes
INSERT INTO {table} (id, n) VALUES ('{number}', '2')
UPDATE {table} SET note = '{number}'
DELETE FROM {table} WHERE id::text = '1'

-- Calls of Rowpost
SELECT rowpost.capture({queue}, $${table}$$, replace => true)
SELECT rowpost.capture({queue}, $${table}$$, except_columns => ARRAY['note'], replace => true)
SELECT rowpost.capture({queue}, $${table}$$, columns => ARRAY['n'], filter => 'note IS NOT NULL', replace => true)
SELECT rowpost.capture_schema({queue}, $${schema}$$)
SELECT rowpost.capture_view({queue}, $${view}$$, ARRAY['id'], replace => true)
SELECT rowpost.capture_view({queue}, $${view}$$, ARRAY['id', 'n'], replace => true)
SELECT rowpost.capture_view({queue}, $${view}$$, ARRAY['id'], jsonb_build_object($${table}$$, 'SELECT id FROM changed'), true)
SELECT rowpost.uncapture({queue}, $${relation}$$)
SELECT rowpost.backfill({queue})
SELECT rowpost.backfill({queue}, $${table}$$, filter => 'n IS NOT NULL')
