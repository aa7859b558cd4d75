CREATE SCHEMA app;
CREATE SCHEMA "Odd one";
CREATE TYPE app.mood AS ENUM ('1', '2');
CREATE TYPE app.pair AS (x int, y text);
CREATE DOMAIN app.small AS int CHECK (VALUE < 1000);
CREATE FUNCTION app.twice(int) RETURNS int IMMUTABLE RETURN $1 * 2;

CREATE TABLE app.t1 (id int PRIMARY KEY, n int NOT NULL UNIQUE, note text, mood app.mood);
CREATE TABLE app.t2 (id int PRIMARY KEY, n int REFERENCES app.t1, note text, pair app.pair);
CREATE TABLE app.t3 (id int PRIMARY KEY, n int REFERENCES app.t1, note text) PARTITION BY RANGE (id);
CREATE TABLE app.p1 PARTITION OF app.t3 FOR VALUES FROM (0) TO (100);
CREATE TABLE "Odd one"."T'4" (id int PRIMARY KEY, n app.small, note text);
CREATE TABLE "Odd one".t1 (id int NOT NULL UNIQUE, n int, note text);
INSERT INTO app.t1 VALUES (1, 1, '1'), (2, 2, '2');
INSERT INTO app.t2 VALUES (1, 1, '1');
INSERT INTO app.t3 VALUES (1, 2, '1');
INSERT INTO "Odd one"."T'4" VALUES (1, 1, '1');

CREATE VIEW app.v1 AS SELECT id, app.twice(n) AS n, note FROM "Odd one"."T'4";
CREATE VIEW app.v2 AS SELECT t2.id, t1.note, (SELECT count(*) FROM app.t3 WHERE t3.n = t1.id) AS n FROM app.t2 JOIN app.t1 ON t1.id = t2.n;
CREATE VIEW app.v3 AS SELECT v1.id, max(t2.note) AS note FROM app.v1 LEFT JOIN app.t2 ON t2.n = v1.n GROUP BY 1;

SELECT rowpost.create_queue('q', lanes => 2), rowpost.create_queue('r', lanes => 2);
SELECT rowpost.capture('q', 'app.t1', except_columns => '{note}');
SELECT rowpost.capture('q', 'app.t2', columns => '{n,pair}', filter => 'n > 0');
SELECT rowpost.capture('q', 'app.t3', filter => 'note <> ''''');
SELECT rowpost.capture_view('q', 'app.v1', '{id}');
SELECT rowpost.capture_view('q', 'app.v2', '{id}');
SELECT rowpost.capture_view('r', 'app.v3', '{id}', links => jsonb_build_object(
    'app.t2', 'SELECT v.id FROM changed JOIN "Odd one"."T''4" v ON v.n * 2 = changed.n'));
SELECT rowpost.capture_schema('r', 'Odd one');
