package dev.rowpost.tools.demo;

import dev.rowpost.Rowpost;
import dev.rowpost.tools.Database;
import dev.rowpost.tools.Server;
import dev.rowpost.tools.Session;
import dev.rowpost.tools.Wait;
import java.util.Map;

/** The demo's database, its writers, and the two ways of copying its products. */
final class Shop implements AutoCloseable {
    private static final String SCHEMA = """
            CREATE TABLE products (
                id integer PRIMARY KEY,
                name text NOT NULL,
                price numeric(8, 2) NOT NULL,
                updated_at timestamptz NOT NULL DEFAULT now());
            CREATE TABLE reviews (product_id integer REFERENCES products, stars integer);
            CREATE VIEW product_doc AS
            SELECT id, name, (SELECT round(avg(stars), 1) FROM reviews WHERE product_id = id) AS rating FROM products;
            INSERT INTO products SELECT n, 'Product ' || n, 10 + n % 90 FROM generate_series(1, 1000) n;
            CREATE TABLE job_copy (LIKE products INCLUDING INDEXES);
            CREATE TABLE rowpost_copy (LIKE products INCLUDING INDEXES)""";

    /** The copy's newest stamp is :last. */
    private static final String TIMESTAMP_JOB = """
            WITH copied AS (
                INSERT INTO job_copy
                SELECT * FROM products WHERE updated_at > (SELECT coalesce(max(updated_at), '-infinity') FROM job_copy)
                ON CONFLICT (id) DO UPDATE SET name = excluded.name, price = excluded.price, updated_at = excluded.updated_at
                RETURNING 1)
            SELECT count(*) FROM copied""";

    record Progress(long jobRead, long rowpostSent) {}

    record Difference(long stale, long extra, long missing) {
        long wrong() {
            return stale + extra + missing;
        }
    }

    private final Database database;
    private final Session session;
    private final Session batch;
    private final Rowpost worker;
    private long sent;

    Shop(Server server) {
        database = server.postgres();
        Rowpost.migrate(database.dataSource());
        batch = database.session();
        session = database.session()
                .run(SCHEMA)
                .run("SELECT rowpost.create_queue('copy')")
                .run("SELECT rowpost.capture('copy', 'products')")
                .run("SELECT rowpost.backfill('copy')")
                .run(
                        "SELECT rowpost.create_queue('search'), rowpost.capture_view('search', 'product_doc', key => '{id}')")
                .run("SELECT rowpost.backfill('search')");
        worker = Rowpost.builder(database.dataSource())
                .sink(
                        "copy",
                        "postgres",
                        Map.of(
                                "url",
                                url(),
                                "create_tables",
                                true,
                                "tables",
                                Map.of("public.products", "public.rowpost_copy")))
                .sink(
                        "search",
                        "postgres",
                        Map.of(
                                "url",
                                url(),
                                "create_tables",
                                true,
                                "tables",
                                Map.of("public.product_doc", "public.search_copy")))
                .start();
    }

    String url() {
        return database.url();
    }

    long beginPriceBatch() {
        return batch.run("BEGIN")
                .rows("UPDATE products SET price = price * 1.1, updated_at = now() WHERE id <= 500 RETURNING id")
                .size();
    }

    void commitPriceBatch() {
        batch.run("COMMIT");
    }

    void editProduct() {
        session.run("UPDATE products SET name = 'Teapot', updated_at = now() WHERE id = 700");
    }

    void deleteProduct() {
        session.run("DELETE FROM products WHERE id = 900");
    }

    /** Reviews the renamed product, and returns its document in the copy of the view. */
    String reviewProduct() {
        session.run("INSERT INTO reviews VALUES (700, 4), (700, 5)");
        sync();
        return session.text("SELECT to_json(s) FROM search_copy s WHERE id = 700");
    }

    /** Runs a migration, which fires no trigger, and returns how many rows of Rowpost's copy then get the new value. */
    long addCurrency() {
        session.run("ALTER TABLE products ADD currency text DEFAULT 'EUR'");
        Wait.until(
                "the copy is repaired",
                () -> count("rowpost.repairs WHERE source = 'public.products' AND state = 'done'") > 0);
        return count("rowpost_copy WHERE currency = 'EUR'");
    }

    /** Runs the job once, and lets the worker catch up. */
    Progress sync() {
        long read = session.number(TIMESTAMP_JOB);
        Wait.until(
                "the worker has caught up",
                () -> count("rowpost.backfills WHERE state = 'running'") == 0
                        && count("rowpost.queues WHERE pending + leased + retrying + failed > 0") == 0);
        long before = sent;
        sent = count("rowpost.events WHERE queue = 'copy'");
        return new Progress(read, sent - before);
    }

    Difference compare(String copy) {
        String both = "products p FULL JOIN " + copy + " c USING (id) WHERE ";
        return new Difference(
                count(both + "p.id = c.id AND p::text <> c::text"),
                count(both + "p.id IS NULL"),
                count(both + "c.id IS NULL"));
    }

    long count(String rows) {
        return session.number("SELECT count(*) FROM " + rows);
    }

    @Override
    public void close() {
        worker.close();
        batch.close();
        session.close();
    }
}
