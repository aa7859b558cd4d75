-- The application of TransparencyTest.
CREATE TABLE orders (id serial PRIMARY KEY, total numeric DEFAULT 0, placed timestamptz DEFAULT '2027-01-01 12:00Z', secret text);
-- Values are computed in the columns' order, so order_id gets lastval() before the row's own id is drawn.
CREATE TABLE lines (order_id int REFERENCES orders ON DELETE CASCADE, id bigserial PRIMARY KEY, amount float8 DEFAULT 0.1);
CREATE TABLE tags (name text PRIMARY KEY, uses int DEFAULT 1);
CREATE TABLE visits (id serial, day int, PRIMARY KEY (id, day)) PARTITION BY RANGE (day);
CREATE TABLE visits_early PARTITION OF visits FOR VALUES FROM (0) TO (10);
CREATE TABLE visits_late PARTITION OF visits DEFAULT;
CREATE TABLE notes (order_id int, id serial PRIMARY KEY, body text);
CREATE VIEW order_doc AS SELECT id, total, (SELECT count(*) FROM notes WHERE order_id = o.id) AS notes FROM orders o;
CREATE SEQUENCE ticket START 9000 CACHE 5;

-- The application's own trigger draws a number between two of Rowpost's, and reports what it sees.
CREATE TABLE audit (id serial PRIMARY KEY, seen text);
CREATE FUNCTION attempt(query text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    result text;
BEGIN
    EXECUTE query INTO result;
    RETURN result;
EXCEPTION WHEN OTHERS THEN
    RETURN SQLSTATE || ' ' || SQLERRM;
END $$;
CREATE FUNCTION audit() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE NOTICE 'depth %, lastval %, zone %', pg_trigger_depth(), attempt('SELECT lastval()'), current_setting('TimeZone');
    INSERT INTO audit (seen) VALUES (OLD::text);
    RETURN NULL;
END $$;
CREATE TRIGGER audit AFTER DELETE ON lines FOR EACH ROW EXECUTE FUNCTION audit();

INSERT INTO orders (total) SELECT n FROM generate_series(1, 40) n;
INSERT INTO lines (order_id) SELECT id FROM orders WHERE id <= 30;
INSERT INTO tags SELECT 'tag ' || n FROM generate_series(1, 10) n;
INSERT INTO visits (day) SELECT generate_series(1, 20);
GRANT ALL ON ALL TABLES IN SCHEMA public TO PUBLIC;
GRANT ALL ON ALL SEQUENCES IN SCHEMA public TO PUBLIC;
