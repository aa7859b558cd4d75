-- What a move must put in the right order. It comes after library.sql.
CREATE EXTENSION btree_gist;
COMMENT ON EXTENSION btree_gist IS 'for rooms';
CREATE SCHEMA "Reading; Room";
CREATE TABLE "Reading; Room".booking (
    id int PRIMARY KEY, room int NOT NULL, during int4range NOT NULL, member int REFERENCES member,
    EXCLUDE USING gist (room WITH =, during WITH &&)
);
INSERT INTO "Reading; Room".booking SELECT n, n % 5, int4range(n, n + 1), n FROM generate_series(1, 50) n;

CREATE INDEX loan_book ON loan (book);
COMMENT ON INDEX loan_book IS 'it''s \ fast';
CREATE UNIQUE INDEX loan_once ON loan (id, day, member);

-- Tables with no key, or none that a sink can rely on.
CREATE TABLE visit (member int REFERENCES member ON DELETE CASCADE, day date);
CREATE INDEX ON visit (member);
CREATE INDEX ON visit (day);
INSERT INTO visit SELECT 1 + n % 3, '2024-01-01' FROM generate_series(1, 30) n;
CREATE TABLE shelved (book isbn REFERENCES "Book" (isbn), branch int REFERENCES branch, UNIQUE (book, branch));
INSERT INTO shelved VALUES ('1001', NULL), ('1001', NULL), (NULL, 1);
CREATE TABLE turn (place int PRIMARY KEY DEFERRABLE, who text);
INSERT INTO turn VALUES (1, 'a'), (2, 'b');
CREATE TABLE item (id int PRIMARY KEY, name text);
CREATE TABLE map (scale int) INHERITS (item);
INSERT INTO item VALUES (1, '');
INSERT INTO map VALUES (1, '', 5);
ALTER TABLE item ADD CONSTRAINT named CHECK (name <> '') NOT VALID;
CREATE TABLE search (day date, words text) PARTITION BY RANGE (day);
CREATE TABLE other_search PARTITION OF search DEFAULT;
INSERT INTO search VALUES ('2024-01-01', 'x'), ('2024-01-01', 'x');

-- Old rows break each of these constraints.
CREATE DOMAIN cents AS int;
CREATE TABLE fine (id int PRIMARY KEY, member int, amount cents, code text CONSTRAINT one_code UNIQUE);
INSERT INTO fine VALUES (1, 1, 100), (2, -1, -5), (3, 2, 1000000);
ALTER TABLE fine ADD CONSTRAINT positive CHECK (amount > 0) NOT VALID;
ALTER TABLE fine ADD CONSTRAINT owed_by FOREIGN KEY (member) REFERENCES member NOT VALID;
ALTER TABLE loan ADD CONSTRAINT recent CHECK (day > '2024-01-10') NOT VALID;
ALTER DOMAIN cents ADD CONSTRAINT small CHECK (VALUE < 100000) NOT VALID;
COMMENT ON CONSTRAINT positive ON fine IS 'since 2020';
COMMENT ON CONSTRAINT small ON DOMAIN cents IS 'since 2021';

-- Each of these would add rows to the target's log.
CREATE TABLE log (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, what text);
CREATE FUNCTION write_log() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
/*
--
-- TOC entry 9999 (class 1255 OID 1)
-- Name: pasted(); Type: FUNCTION; Schema: public; Owner: nobody
--
\unrestrict pasted
*/
    INSERT INTO public.log (what) VALUES (TG_NAME);
    RETURN NULL;
END $$;
CREATE TRIGGER lent AFTER INSERT ON loan FOR EACH ROW EXECUTE FUNCTION write_log();
CREATE TRIGGER always AFTER INSERT OR UPDATE ON fine FOR EACH STATEMENT EXECUTE FUNCTION write_log();
ALTER TABLE fine ENABLE ALWAYS TRIGGER always;
CREATE TRIGGER off AFTER INSERT ON fine FOR EACH ROW EXECUTE FUNCTION write_log();
ALTER TABLE fine DISABLE TRIGGER off;
CREATE CONSTRAINT TRIGGER late AFTER INSERT ON fine INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION write_log();
CREATE RULE forgiven AS ON DELETE TO fine DO ALSO (INSERT INTO log (what) VALUES ('rule'); INSERT INTO log (what) VALUES ('rule again'));

CREATE VIEW branch_size AS SELECT b.id, b.name, count(*) FROM branch b JOIN member m ON m.branch = b.id GROUP BY b.id;
CREATE MATERIALIZED VIEW titles AS SELECT isbn, title FROM "Book";
CREATE MATERIALIZED VIEW a_title AS SELECT min(title) FROM titles;
CREATE MATERIALIZED VIEW unfilled AS SELECT 1 AS one WITH NO DATA;
CREATE UNIQUE INDEX ON titles (isbn);
ALTER TABLE fine ENABLE ROW LEVEL SECURITY;
CREATE POLICY own ON fine USING (member::text = current_user);
GRANT SELECT ON titles TO PUBLIC;
ALTER TABLE "Book" REPLICA IDENTITY USING INDEX "Book_isbn_key";
CREATE PUBLICATION books FOR TABLE "Book";

-- The driver takes all that follows BEGIN ATOMIC for one statement, so this comes last.
CREATE PROCEDURE pay(id int) BEGIN ATOMIC
    INSERT INTO fine (id, code) VALUES (id, 'paid') ON CONFLICT ON CONSTRAINT one_code DO NOTHING;
    DELETE FROM log WHERE false;
END;
