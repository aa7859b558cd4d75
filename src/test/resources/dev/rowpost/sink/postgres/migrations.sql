-- Each case has a schema, its rows, a migration with later writes, and perhaps a query that must then be true in a target that began
-- with the same schema. An empty line in a migration ends a transaction.

-- case: columns come with and without defaults
CREATE TYPE size AS ENUM ('s');
CREATE TABLE t (id int PRIMARY KEY, size size);
-- rows
INSERT INTO t VALUES (1), (2);
-- migration
ALTER TYPE size ADD VALUE 'm';

ALTER TABLE t ADD a text NOT NULL DEFAULT 'it''s \ ?', ADD b int[] DEFAULT '{{1,NULL}}', ADD c size DEFAULT 'm', ADD d int, ADD e box DEFAULT '(1,1),(0,0)';
INSERT INTO t (id, a) VALUES (3, 'x');
-- true of a dump
SELECT count(*) = 0 FROM pg_attrdef WHERE adrelid = 't'::regclass

-- case: types get wider under foreign keys and views
CREATE TABLE t (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, a varchar(2) COLLATE "C" NOT NULL DEFAULT 'a', b numeric(3,1) CHECK (b > 0),
    c varchar(2), d timestamp(0), e int, twice bigint GENERATED ALWAYS AS (e * 2) STORED);
CREATE TABLE child (id serial PRIMARY KEY, parent int REFERENCES t ON DELETE CASCADE);
CREATE VIEW v AS SELECT t.id, a FROM t JOIN child ON parent = t.id;
-- rows
INSERT INTO t (b, e) VALUES (1.5, 1); INSERT INTO child VALUES (1, 1);
-- migration
DROP VIEW v;
ALTER TABLE t DROP twice;
ALTER TABLE t ALTER id TYPE bigint, ALTER a TYPE varchar(9), ALTER b TYPE numeric(8,3), ALTER c TYPE text, ALTER d TYPE timestamp, ALTER e TYPE bigint;
ALTER TABLE t ADD twice bigint GENERATED ALWAYS AS (e * 2) STORED;
ALTER TABLE child ALTER parent TYPE bigint;
INSERT INTO t OVERRIDING SYSTEM VALUE VALUES (5000000000, 'longer', 1234.567, 'longer', '2020-01-01 00:00:00.25', 5000000000);
INSERT INTO child VALUES (2, 5000000000);
-- true of a dump
SELECT (SELECT max(id) FROM v) = 5000000000 AND (SELECT pg_collation_for(a) FROM t LIMIT 1) = '"C"'
    AND (SELECT count(*) FROM pg_constraint WHERE conname IN ('child_parent_fkey', 't_b_check')) = 2

-- case: types change in kind
CREATE TYPE size AS ENUM ('s', 'm');
CREATE TABLE t (id text PRIMARY KEY, n text NOT NULL DEFAULT 'none' CHECK (n <> ''), at timestamp, size size DEFAULT 's');
CREATE INDEX ON t (lower(n));
CREATE TABLE child (id int PRIMARY KEY, parent text REFERENCES t);
-- rows
INSERT INTO t VALUES ('1', 'one', '2020-01-01 12:00'); INSERT INTO child VALUES (1, '1');
-- migration
DROP INDEX t_lower_idx;
ALTER TABLE child DROP CONSTRAINT child_parent_fkey, ALTER parent TYPE int USING parent::int;
ALTER TABLE t ALTER n DROP DEFAULT, DROP CONSTRAINT t_n_check, ALTER size DROP DEFAULT;
CREATE TYPE new_size AS ENUM ('s', 'l');
ALTER TABLE t ALTER id TYPE int USING id::int, ALTER n TYPE int USING length(n), ALTER at TYPE date, ALTER size TYPE new_size USING size::text::new_size;
ALTER TABLE child ADD FOREIGN KEY (parent) REFERENCES t;
INSERT INTO t VALUES (2, 2, '2021-01-01', 'l');
-- true of a dump
SELECT id + n = 4 FROM t WHERE rowpost_old_n = 'one' AND rowpost_old_at = '2020-01-01 12:00:00'

-- case: columns that can't be NULL are dropped
CREATE DOMAIN filled AS text NOT NULL;
CREATE TABLE parent (id int PRIMARY KEY);
CREATE TABLE t (id int PRIMARY KEY, a text NOT NULL, b filled, c int CHECK (c IS NOT NULL), d int NOT NULL DEFAULT 0 UNIQUE, e int REFERENCES parent,
    f text NOT NULL GENERATED ALWAYS AS (upper(a)) STORED);
-- rows
INSERT INTO parent VALUES (1); INSERT INTO t VALUES (1, 'a', 'b', 1, 0, 1);
-- migration
ALTER TABLE t DROP f, DROP a, DROP b, DROP c, DROP d, DROP e;
INSERT INTO t VALUES (2), (3); DELETE FROM parent;
-- true of a dump
SELECT (a, b, c, e) = ('a', 'b', 1, 1) FROM t WHERE id = 1

-- case: constraints are dropped or loosened
CREATE DOMAIN small AS int NOT NULL CHECK (VALUE < 10);
CREATE TABLE parent (id int PRIMARY KEY);
CREATE TABLE t (id int PRIMARY KEY, a text NOT NULL, b int CHECK (b > 0), c int CHECK (c < 5), d int UNIQUE, e int REFERENCES parent ON DELETE CASCADE,
    f small, g text, kept int UNIQUE CHECK (kept > 0), h int GENERATED ALWAYS AS (b + 1) STORED);
CREATE UNIQUE INDEX lower_g ON t (lower(g));
-- rows
INSERT INTO parent VALUES (1); INSERT INTO t VALUES (1, 'a', 1, 1, 1, 1, 1, 'g');
-- migration
ALTER TABLE t RENAME a TO label;
ALTER TABLE t ALTER label DROP NOT NULL, DROP CONSTRAINT t_b_check, DROP CONSTRAINT t_c_check, ADD CONSTRAINT t_c_check CHECK (c < 50),
    DROP CONSTRAINT t_d_key, DROP CONSTRAINT t_e_fkey, ALTER h DROP EXPRESSION;
ALTER DOMAIN small DROP CONSTRAINT small_check; ALTER DOMAIN small DROP NOT NULL; DROP INDEX lower_g;
INSERT INTO t VALUES (2, NULL, -1, 40, 1, 7, 99, 'G', NULL, 77), (3, NULL, 1, 1, 1, 1, NULL, 'g', NULL, 78); DELETE FROM parent;
-- true of a dump
SELECT count(*) = 2 FROM pg_constraint WHERE conname LIKE 't_kept%'

-- case: a foreign key that would cascade is dropped
CREATE TABLE parent (id int PRIMARY KEY);
CREATE TABLE t (id int PRIMARY KEY, parent int REFERENCES parent ON DELETE CASCADE);
-- rows
INSERT INTO parent VALUES (1); INSERT INTO t VALUES (1, 1);
-- migration
ALTER TABLE t DROP CONSTRAINT t_parent_fkey; DELETE FROM parent;

-- case: the key gets a column
CREATE TABLE t (id int PRIMARY KEY, name text);
CREATE TABLE child (id int PRIMARY KEY, parent int REFERENCES t);
-- rows
INSERT INTO t VALUES (1, 'a'); INSERT INTO child VALUES (1, 1);
-- migration
ALTER TABLE t ADD tenant int NOT NULL DEFAULT 1, DROP CONSTRAINT t_pkey CASCADE, ADD PRIMARY KEY (tenant, id);
INSERT INTO t VALUES (1, 'b', 2);
-- true of a dump
SELECT to_regclass('rowpost_old_t') IS NULL

-- case: the key moves to a unique column
CREATE TABLE t (id int PRIMARY KEY, code text NOT NULL UNIQUE);
-- rows
INSERT INTO t VALUES (1, 'a');
-- migration
ALTER TABLE t DROP CONSTRAINT t_pkey, ALTER id DROP NOT NULL, ADD PRIMARY KEY (code);
INSERT INTO t VALUES (1, 'b'), (NULL, 'c');

-- case: the key is replaced by a new column
CREATE TABLE t (id int PRIMARY KEY, name text);
-- rows
INSERT INTO t VALUES (1, 'a'), (2, 'b');
-- migration
ALTER TABLE t DROP id, ADD uid uuid PRIMARY KEY DEFAULT gen_random_uuid();
INSERT INTO t VALUES ('c');
-- true of a dump
SELECT count(*) = 2 FROM rowpost_old_t

-- case: a composite type gets, renames and loses attributes
CREATE TYPE pair AS (a int, b text, c int);
CREATE TABLE t (id int PRIMARY KEY, p pair, many pair[]);
-- rows
INSERT INTO t VALUES (1, '(1,x,2)', '{"(3,y,4)"}');
-- migration
ALTER TYPE pair RENAME ATTRIBUTE a TO first; ALTER TYPE pair DROP ATTRIBUTE b, ADD ATTRIBUTE d date, ADD ATTRIBUTE e int;
INSERT INTO t VALUES (2, '(1,2,2020-01-01,3)');
-- true of a dump
SELECT (p).first = 1 FROM t WHERE rowpost_old_p = '(1,x,2)' AND rowpost_old_many = '{"(3,y,4)"}'

-- case: a composite type gets an attribute, and no event comes
CREATE TYPE pair AS (a int);
CREATE TABLE t (id int PRIMARY KEY, p pair);
-- rows
INSERT INTO t VALUES (1, '(1)');
-- migration
ALTER TYPE pair ADD ATTRIBUTE b int;

-- case: an enum gets and renames values
CREATE TYPE size AS ENUM ('s', 'm');
CREATE TABLE t (id int PRIMARY KEY, size size);
-- rows
INSERT INTO t VALUES (1, 's'), (2, 'm');
-- migration
ALTER TYPE size RENAME VALUE 's' TO 'small'; ALTER TYPE size ADD VALUE 's' BEFORE 'small';

INSERT INTO t VALUES (3, 's'), (4, 'small');
-- true of a dump
SELECT enum_range(NULL::size) = '{s,small,m}'

-- case: events from before the types changed are still waiting
CREATE TYPE size AS ENUM ('s');
CREATE TYPE pair AS (a int);
CREATE TABLE t (id int PRIMARY KEY, size size);
CREATE TABLE u (id int PRIMARY KEY, p pair);
CREATE TABLE w (id int PRIMARY KEY, n text);
-- rows
INSERT INTO t VALUES (1, 's'); INSERT INTO u VALUES (1, '(1)'); INSERT INTO w VALUES (1, 'one');
-- migration
INSERT INTO t VALUES (2, 's'); INSERT INTO u VALUES (2, '(2)'); INSERT INTO w VALUES (2, 'two');
UPDATE t SET id = id WHERE id = 1; UPDATE u SET p = '(5)' WHERE id = 1; UPDATE u SET p = '(1)' WHERE id = 1;

ALTER TYPE size RENAME VALUE 's' TO 'small'; ALTER TYPE pair ADD ATTRIBUTE b int; ALTER TABLE w ALTER n TYPE int USING length(n);

INSERT INTO t VALUES (3, 'small'); INSERT INTO u VALUES (3, '(3,3)'); INSERT INTO w VALUES (3, 3);

-- case: partitions are created, attached, detached and dropped
CREATE TABLE t (id int PRIMARY KEY, name text NOT NULL) PARTITION BY RANGE (id);
CREATE TABLE t1 PARTITION OF t FOR VALUES FROM (0) TO (10);
CREATE TABLE t2 PARTITION OF t FOR VALUES FROM (10) TO (20);
CREATE TABLE t3 PARTITION OF t FOR VALUES FROM (20) TO (100);
-- rows
INSERT INTO t SELECT n, n FROM generate_series(0, 99) n;
-- migration
ALTER TABLE t DETACH PARTITION t1; DROP TABLE t1, t2;
CREATE TABLE t2 PARTITION OF t FOR VALUES FROM (15) TO (20) PARTITION BY LIST (id); CREATE TABLE t2a PARTITION OF t2 DEFAULT;
CREATE TABLE t4 (name text NOT NULL, id int PRIMARY KEY); INSERT INTO t4 VALUES ('attached', 100);
ALTER TABLE t ATTACH PARTITION t4 FOR VALUES FROM (100) TO (200);
ALTER TABLE t ALTER name DROP NOT NULL;
INSERT INTO t VALUES (15, NULL);

-- case: a partition is created, filled and truncated
CREATE TABLE t (id int PRIMARY KEY) PARTITION BY LIST (id);
CREATE TABLE t1 PARTITION OF t FOR VALUES IN (1, 2);
-- rows
INSERT INTO t VALUES (1), (2);
-- migration
CREATE TABLE t3 PARTITION OF t FOR VALUES IN (3); INSERT INTO t VALUES (3); TRUNCATE t3;

-- case: a partition is split out of the default one, and another comes and goes before its event
CREATE TABLE t (id int PRIMARY KEY) PARTITION BY LIST (id);
CREATE TABLE rest PARTITION OF t DEFAULT;
CREATE TABLE u (id int PRIMARY KEY) PARTITION BY LIST (id);
CREATE TABLE u1 PARTITION OF u FOR VALUES IN (1, 2);
-- rows
INSERT INTO t VALUES (1), (2), (3); INSERT INTO u VALUES (1), (2);
-- migration
CREATE TABLE u3 PARTITION OF u FOR VALUES IN (3); INSERT INTO u VALUES (3);

DROP TABLE u3;
DELETE FROM t WHERE id = 1; CREATE TABLE t1 PARTITION OF t FOR VALUES IN (1); INSERT INTO t VALUES (1);
-- true of a dump
SELECT id = 1 FROM t1

-- case: hash partitions are split
CREATE TABLE t (id int PRIMARY KEY) PARTITION BY HASH (id);
CREATE TABLE t0 PARTITION OF t FOR VALUES WITH (MODULUS 1, REMAINDER 0);
-- rows
INSERT INTO t SELECT generate_series(1, 20);
-- migration
ALTER TABLE t DETACH PARTITION t0;
CREATE TABLE a PARTITION OF t FOR VALUES WITH (MODULUS 2, REMAINDER 0); CREATE TABLE b PARTITION OF t FOR VALUES WITH (MODULUS 2, REMAINDER 1);
INSERT INTO t TABLE t0; DROP TABLE t0;
-- true of a dump
SELECT (SELECT count(*) FROM a) + (SELECT count(*) FROM b) = 20

-- case: a detached partition is captured by itself
CREATE TABLE t (id int PRIMARY KEY) PARTITION BY LIST (id);
CREATE TABLE t1 PARTITION OF t FOR VALUES IN (1);
CREATE TABLE t2 PARTITION OF t FOR VALUES IN (2, 3);
-- rows
INSERT INTO t VALUES (1), (2), (3);
-- migration
ALTER TABLE t DETACH PARTITION t1;
SELECT rowpost.capture('q', 't1'); SELECT rowpost.backfill('q', 't1');
INSERT INTO t1 VALUES (9);

-- case: new tables use a new enum and a new schema
CREATE TABLE t (id int PRIMARY KEY);
-- rows
INSERT INTO t VALUES (1);
-- migration
CREATE SCHEMA other; CREATE TYPE other.mood AS ENUM ('sad', 'glad');
CREATE TABLE other.u (id int PRIMARY KEY, mood other.mood); INSERT INTO other.u VALUES (1, 'glad');
CREATE TABLE w (mood other.mood PRIMARY KEY); INSERT INTO w VALUES ('sad'), ('glad');
SELECT rowpost.capture_schema('q', 'other'); SELECT rowpost.backfill('q', 'other.u');

-- case: a table is swapped for a rebuilt one
CREATE TABLE t (id int PRIMARY KEY, a varchar(1) NOT NULL UNIQUE, gone int NOT NULL, b int);
-- rows
INSERT INTO t VALUES (1, 'a', 1, 1), (2, 'b', 2, 2), (3, 'c', 3, 3);
-- migration
CREATE TABLE staging (b text, a text, id bigint PRIMARY KEY, c int);
INSERT INTO staging VALUES ('one', 'long', 1, 1), ('two', 'long', 2, 2), (NULL, NULL, 5000000000, 3);
DROP TABLE t; ALTER TABLE staging RENAME TO t;

-- case: names are swapped, or come back
CREATE TABLE t (id int PRIMARY KEY, a int NOT NULL UNIQUE, b text, c text, d int);
-- rows
INSERT INTO t VALUES (1, 1, 'x', 'old', 1), (2, 2, 'x', 'old', 2);
-- migration
ALTER TABLE t RENAME a TO tmp; ALTER TABLE t RENAME b TO a; ALTER TABLE t RENAME tmp TO b;
ALTER TABLE t DROP c; ALTER TABLE t RENAME d TO c;
INSERT INTO t VALUES (3, 3, NULL, 3);

-- case: a dropped table's copy is safe from a cascade
CREATE TABLE t (id int PRIMARY KEY); CREATE TABLE kid (id int PRIMARY KEY REFERENCES t ON DELETE CASCADE);
-- rows
INSERT INTO t VALUES (1), (2); INSERT INTO kid TABLE t;
-- migration
DROP TABLE kid; DELETE FROM t WHERE id = 1;
-- true of a dump
SELECT count(*) = 2 FROM kid

-- case: a view is dropped for a new type
CREATE TABLE t (id int PRIMARY KEY, n text); CREATE VIEW plain AS SELECT upper(n) FROM t; CREATE VIEW above AS TABLE plain;
-- rows
INSERT INTO t VALUES (1, '1');
-- migration
DROP VIEW plain CASCADE; ALTER TABLE t ALTER n TYPE int USING n::int;

-- case: a default partition that a foreign key refers to is split
CREATE TABLE t (id int PRIMARY KEY) PARTITION BY LIST (id); CREATE TABLE rest PARTITION OF t DEFAULT;
CREATE TABLE kid (id int PRIMARY KEY REFERENCES t ON DELETE CASCADE);
-- rows
INSERT INTO t VALUES (1), (2); INSERT INTO kid TABLE t;
-- migration
ALTER TABLE kid DROP CONSTRAINT kid_id_fkey; ALTER TABLE t DETACH PARTITION rest; CREATE TABLE one PARTITION OF t FOR VALUES IN (1);
DELETE FROM rest WHERE id = 1; INSERT INTO t VALUES (1); ALTER TABLE t ATTACH PARTITION rest DEFAULT;
ALTER TABLE kid ADD FOREIGN KEY (id) REFERENCES t ON DELETE CASCADE;
-- true of a dump
SELECT (TABLE one) = 1 AND convalidated FROM pg_constraint WHERE conrelid = 'kid'::regclass AND confrelid = 't'::regclass
