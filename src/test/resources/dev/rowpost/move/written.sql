-- Each kind of object and attribute that cutover has a statement for. :reader is a role.
CREATE SCHEMA "Side Line";
CREATE EXTENSION btree_gist;
CREATE COLLATION plain (locale = 'C');
CREATE TYPE mood AS ENUM ('low', 'fine', 'high');
CREATE TYPE place AS (street text COLLATE "C", number int);
CREATE DOMAIN code AS varchar(8) COLLATE "C" DEFAULT 'a' NOT NULL CONSTRAINT known CHECK (VALUE IN ('a', 'b'));
CREATE FUNCTION twice(n int) RETURNS int LANGUAGE sql IMMUTABLE RETURN n * 2;
CREATE TABLE account (
    id     bigint GENERATED ALWAYS AS IDENTITY (START 10 CACHE 2) PRIMARY KEY,
    tenant name NOT NULL DEFAULT current_user,
    name   text COLLATE plain,
    double int GENERATED ALWAYS AS (twice(level)) STORED,
    level  int CHECK (level BETWEEN 0 AND 9 AND level <> 5),
    mood   mood,
    status varchar(9) CONSTRAINT status_known CHECK (status IN ('new', 'old')),
    home   place,
    code   code
) WITH (fillfactor = 80, toast.autovacuum_enabled = false);
CREATE TABLE "Side Line"."Odd ""Name" (n serial CONSTRAINT "odd.key" PRIMARY KEY, "a b" text COLLATE "C", during int4range, EXCLUDE USING gist (n WITH =, during WITH &&));
CREATE INDEX needs_an_extension ON account USING gist (id, level);
CREATE TABLE reading (at date, account bigint REFERENCES account, value numeric(6, 2) DEFAULT 0, PRIMARY KEY (at, account)) PARTITION BY RANGE (at);
CREATE TABLE reading_2025 PARTITION OF reading FOR VALUES FROM ('2025-01-01') TO ('2026-01-01') PARTITION BY HASH (account);
CREATE TABLE reading_2025_all PARTITION OF reading_2025 FOR VALUES WITH (MODULUS 1, REMAINDER 0);
CREATE TABLE reading_rest PARTITION OF reading DEFAULT;
CREATE INDEX reading_value ON reading (value);
CREATE UNLOGGED TABLE note (line text CHECK (line <> ''));
CREATE TABLE long_note (more text) INHERITS (note);
CREATE TABLE tag (name text NOT NULL UNIQUE, hidden boolean);
CREATE SEQUENCE ticket AS smallint INCREMENT -1 CYCLE;
CREATE INDEX account_name ON account (lower(name)) INCLUDE (level) WITH (fillfactor = 70) WHERE status IN ('new', 'old');
ALTER INDEX account_name ALTER 1 SET STATISTICS 50;
ALTER TABLE account CLUSTER ON account_pkey, REPLICA IDENTITY FULL, ALTER name SET STORAGE EXTERNAL, ALTER name SET STATISTICS 500,
    ALTER name SET (n_distinct = 5), ALTER name SET COMPRESSION pglz;
ALTER TABLE tag REPLICA IDENTITY USING INDEX tag_name_key;
CREATE STATISTICS account_stats ON level, mood FROM account;

CREATE FUNCTION total() RETURNS bigint LANGUAGE sql SECURITY DEFINER SET search_path = public AS 'SELECT count(*) FROM account';
CREATE PROCEDURE clear() LANGUAGE sql AS 'DELETE FROM account';
CREATE FUNCTION any_new() RETURNS boolean LANGUAGE sql RETURN EXISTS (SELECT FROM account WHERE status IN ('a', 'b'));
CREATE FUNCTION keep() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NEW; END';
CREATE TRIGGER keep BEFORE UPDATE ON account FOR EACH ROW WHEN (NEW.status IN ('new', 'old')) EXECUTE FUNCTION keep();
CREATE TRIGGER keep AFTER INSERT ON reading FOR EACH ROW EXECUTE FUNCTION keep();
CREATE CONSTRAINT TRIGGER late AFTER INSERT ON tag DEFERRABLE FOR EACH ROW EXECUTE FUNCTION keep();
ALTER TABLE tag DISABLE TRIGGER late;
CREATE VIEW first AS SELECT 'a' AS name;
CREATE VIEW summary WITH (security_barrier) AS SELECT a.id, a.name, count(*) FROM account a JOIN reading r ON r.account = a.id GROUP BY a.id;
CREATE VIEW shown AS SELECT name FROM tag WHERE NOT hidden WITH CHECK OPTION;
CREATE OR REPLACE VIEW first AS SELECT name FROM shown WHERE name::varchar IN ('a', 'b');
ALTER VIEW shown ALTER name SET DEFAULT 'x';
CREATE MATERIALIZED VIEW sums AS SELECT at, sum(value) FROM reading GROUP BY at;
CREATE UNIQUE INDEX sums_at ON sums (at);
CREATE RULE no_delete AS ON DELETE TO note DO INSTEAD NOTHING;

ALTER TABLE account ENABLE ROW LEVEL SECURITY;
ALTER TABLE long_note ENABLE ROW LEVEL SECURITY;
CREATE POLICY own ON account TO :reader USING (tenant = current_user AND status IN ('new', 'old'));
CREATE POLICY tagged ON account AS RESTRICTIVE FOR INSERT WITH CHECK (EXISTS (SELECT FROM tag WHERE tag.name = account.name));
GRANT USAGE ON SCHEMA "Side Line" TO :reader;
GRANT SELECT ON account, summary TO :reader WITH GRANT OPTION;
GRANT UPDATE (name) ON account TO :reader;
GRANT USAGE ON SEQUENCE ticket TO PUBLIC;
REVOKE TRUNCATE ON tag FROM CURRENT_USER;
REVOKE EXECUTE ON FUNCTION total FROM PUBLIC;
REVOKE USAGE ON TYPE mood FROM PUBLIC;
ALTER DEFAULT PRIVILEGES IN SCHEMA "Side Line" GRANT SELECT ON TABLES TO :reader;
COMMENT ON TABLE account IS 'It''s a comment';
COMMENT ON COLUMN account.name IS 'b';
COMMENT ON COLUMN place.street IS 'c';
COMMENT ON CONSTRAINT known ON DOMAIN code IS 'd';
COMMENT ON CONSTRAINT "odd.key" ON "Side Line"."Odd ""Name" IS 'e';
COMMENT ON INDEX account_name IS 'f';
COMMENT ON POLICY own ON account IS 'g';
COMMENT ON FUNCTION twice IS 'h';
COMMENT ON SCHEMA "Side Line" IS 'i';
COMMENT ON STATISTICS account_stats IS 'j';
COMMENT ON TRIGGER keep ON account IS 'k';

INSERT INTO account (name, level, mood, status, home) VALUES ('a', 1, 'low', 'new', ('x', 1));
INSERT INTO reading VALUES ('2025-05-05', 10, 1.5), ('2030-01-01', 10, 2);
INSERT INTO "Side Line"."Odd ""Name" DEFAULT VALUES;
INSERT INTO tag VALUES ('a', false);
REFRESH MATERIALIZED VIEW sums;
