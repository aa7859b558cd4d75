package dev.rowpost.tools.crash;

import dev.rowpost.tools.Database;
import dev.rowpost.tools.Session;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The test's tables, and how their evidence is read. {@code items} feeds a file, a copy and any added sink; {@code orders} a webhook, endpoints and consumers; a view of both another file. */
final class Schema {
    static final int ORDERS = 500;

    /** How many queues capture {@code orders}, apart from the view's. */
    static final int ORDER_QUEUES = 3;

    /** A position is drawn while its writer holds the row's lock, so for one key it follows commit order. */
    static final String SOURCE = """
            CREATE SEQUENCE versions;
            CREATE TABLE items (id bigint PRIMARY KEY, version bigint NOT NULL, note text NOT NULL);
            CREATE TABLE orders (LIKE items INCLUDING INDEXES);
            CREATE TABLE ledger (position bigserial, source text, key bigint, version bigint, kind text)""";

    static final String QUEUES = """
            SELECT rowpost.create_queue(name, keep_processed => '10 seconds') FROM unnest('{file,copy,hook,view}'::text[]) name;
            SELECT rowpost.capture('file', 'items');
            SELECT rowpost.capture('copy', 'items');
            SELECT rowpost.capture('hook', 'orders');
            CREATE VIEW order_docs AS SELECT id, o.version, coalesce(i.version, 0) AS item_version FROM orders o LEFT JOIN items i USING (id);
            SELECT rowpost.capture_view('view', 'order_docs', '{id}', links => '{"items": "SELECT id FROM changed JOIN orders USING (id)"}')""";

    /** Conditions on {@code rowpost.events}. */
    static final String UNDELIVERED_POST =
            "queue = 'hook' AND status IN ('pending', 'leased', 'retrying', 'held', 'failed')";

    static final String BAD_KEY = "key ->> 'id' IN ('%d', '%d')".formatted(Receiver.FAILING_KEY, Receiver.HANGING_KEY);

    /** Takes the names of a further queue and of the table that it captures. */
    static final String ADDED_QUEUE =
            "SELECT rowpost.create_queue('%1$s', keep_processed => '10 seconds'); SELECT rowpost.capture('%1$s', '%2$s')";

    /** The copy, with triggers that keep every write to it. */
    static final String TARGET = """
            CREATE TABLE items (id bigint PRIMARY KEY, version bigint NOT NULL, note text NOT NULL);
            CREATE TABLE watched (position bigserial, txid xid8 DEFAULT pg_current_xact_id(), op text, key bigint, version bigint);
            CREATE FUNCTION watch() RETURNS trigger LANGUAGE plpgsql AS $$
            BEGIN
                INSERT INTO public.watched (op, key, version) SELECT TG_ARGV[0], id, version FROM changed;
                RETURN NULL;
            END $$;
            CREATE TRIGGER c AFTER INSERT ON items REFERENCING NEW TABLE changed EXECUTE FUNCTION watch('c');
            CREATE TRIGGER u AFTER UPDATE ON items REFERENCING NEW TABLE changed EXECUTE FUNCTION watch('u');
            CREATE TRIGGER d AFTER DELETE ON items REFERENCING OLD TABLE changed EXECUTE FUNCTION watch('d')""";

    private Schema() {}

    /**
     * Writes the rows that precede capture, and returns the highest key for writers. Those below the rows start out
     * free, and the last tenth of the rows reach a sink only by backfill.
     */
    static int fill(Database source, int rows) {
        source.run("""
                INSERT INTO items SELECT id, nextval('versions'), md5(id::text) FROM generate_series(%d, %d) id;
                INSERT INTO ledger (source, key, version, kind) SELECT 'items', id, version, 'INITIAL' FROM items""".formatted(rows / 2 + 1, rows / 2 + rows));
        return rows / 2 + rows - rows / 10;
    }

    static Ledger ledger(Session source, String table) {
        Ledger ledger = new Ledger();
        scan(
                source,
                "SELECT key, version, kind FROM ledger WHERE source = '" + table + "' ORDER BY position",
                row -> ledger.add(row.getLong(1), row.getLong(2), Ledger.Kind.valueOf(row.getString(3))));
        return ledger;
    }

    /** Each write has the id of the target's transaction as its id. */
    static List<Delivery> writesTo(Session copy) {
        List<Delivery> writes = new ArrayList<>();
        scan(
                copy,
                "SELECT txid, op, key, version FROM watched ORDER BY position",
                row -> writes.add(
                        new Delivery(row.getString(1), row.getString(2).charAt(0), row.getLong(3), row.getLong(4))));
        return writes;
    }

    static Map<Long, Long> versions(Session copy) {
        Map<Long, Long> versions = new HashMap<>();
        scan(copy, "SELECT id, version FROM items", row -> versions.put(row.getLong(1), row.getLong(2)));
        return versions;
    }

    /** Every value of every row, in one line. */
    static String digest(Session database, String table) {
        return database.text("SELECT count(*), md5(string_agg(t::text, ',' ORDER BY id)) FROM " + table + " t");
    }

    private interface RowReader {
        void read(ResultSet row) throws SQLException;
    }

    private static void scan(Session session, String query, RowReader reader) {
        try (Statement statement = session.connection().createStatement()) {
            // Only in a transaction does the driver fetch in parts.
            session.connection().setAutoCommit(false);
            statement.setFetchSize(50_000);
            ResultSet rows = statement.executeQuery(query);
            while (rows.next()) {
                reader.read(rows);
            }
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }
}
