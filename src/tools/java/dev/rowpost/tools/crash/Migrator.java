package dev.rowpost.tools.crash;

import dev.rowpost.tools.Session;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.Set;

/**
 * Migrates the source while the faults go on: the schema {@code shop}, which the copy follows, and {@code items}. Each
 * migration is one transaction and starts from what the catalog has, so a crash of the source may cut it off anywhere.
 */
final class Migrator {
    /** Keys up to 1,000 always have rows, and at most 600 others do. So no repair has to delete half of a table. */
    static final String SCHEMA = """
            CREATE SCHEMA shop;
            CREATE TABLE shop.customers (id integer PRIMARY KEY, visits integer NOT NULL, points integer NOT NULL DEFAULT 0);
            CREATE TABLE shop.readings (id integer PRIMARY KEY, visits integer NOT NULL) PARTITION BY RANGE (id);
            CREATE TABLE shop.readings_0 PARTITION OF shop.readings FOR VALUES FROM (1) TO (1001);
            CREATE TABLE shop.tags (id integer, visits integer);
            INSERT INTO shop.tags SELECT id / 3, 0 FROM generate_series(3, 3000) id;
            INSERT INTO shop.customers SELECT id, 0 FROM generate_series(1, 1300) id;
            INSERT INTO shop.readings SELECT id, 0 FROM generate_series(1, 1000) id;
            SELECT rowpost.capture_schema('copy', 'shop');
            SELECT rowpost.backfill('copy', t::regclass) FROM unnest('{shop.customers,shop.readings,shop.tags}'::text[]) t""";

    /** A lock that didn't come in time, and a deadlock with a writer. */
    private static final Set<String> EXPECTED = Set.of("55P03", "40P01");

    private static final Duration PAUSE = Duration.ofSeconds(3);
    private static final Duration PAUSE_FOR_ITEMS = Duration.ofSeconds(20);

    private enum Kind {
        ADD_COLUMN,
        ATTACH_PARTITION,
        RENAME_COLUMN,
        CREATE_TABLE,
        WIDEN_COLUMN,
        DROP_PARTITION,
        SWAP_TABLE,
        DROP_COLUMN
    }

    private final Random random;
    private final Tally tally;
    private final Verdict verdict;
    private int tried;
    private long nextOfShop = System.nanoTime();
    private long nextOfItems = System.nanoTime();

    Migrator(Random random, Tally tally, Verdict verdict) {
        this.random = random;
        this.tally = tally;
        this.verdict = verdict;
    }

    /** Takes the kinds in turn. The first turn has no pauses but the caller's, so that a short run has each kind. */
    void migrateShop(Session source) {
        if (System.nanoTime() - nextOfShop >= 0) {
            Kind kind = Kind.values()[tried++ % Kind.values().length];
            run(source, statements(kind, source), "migrations of shop");
            nextOfShop = System.nanoTime() + (tried < Kind.values().length ? 0 : PAUSE.toNanos());
        }
    }

    /** Gives each row another value with no event, so that a repair meets the writes which the ledger has. */
    void migrateItems(Session source) {
        // A statement that waited for a dump's lock would stop all writers meanwhile.
        if (System.nanoTime() - nextOfItems >= 0
                && source.number("SELECT count(*) FROM pg_stat_activity WHERE application_name = 'pg_dump'") == 0) {
            String statement = columns(source, "items").contains("revision")
                    ? "ALTER TABLE items ALTER revision TYPE integer USING revision + 1"
                    : "ALTER TABLE items ADD revision integer NOT NULL DEFAULT 1";
            boolean committed = run(source, statement, "migrations of items");
            nextOfItems = System.nanoTime() + (committed ? PAUSE_FOR_ITEMS : PAUSE).toNanos();
        }
    }

    /** A write that stays open for a moment, and fits every shape that the tables get. */
    void write(Session source) {
        int first = 1 + random.nextInt(990);
        int removable = 1001 + random.nextInt(600);
        run(source, """
                UPDATE shop.%1$s SET visits = visits + 1 WHERE id BETWEEN %2$d AND %2$d + 10 OR id = %3$d + 1;
                DELETE FROM shop.%1$s WHERE id = %3$d;
                UPDATE shop.tags SET visits = (visits + 1) %% 2 WHERE id BETWEEN %2$d AND %2$d + 10;
                INSERT INTO shop.tags VALUES (%2$d, 0), (%2$d, NULL);
                SELECT pg_sleep(0.05)""".formatted(random.nextBoolean() ? "customers" : "readings", first, removable), "writes to shop");
    }

    private String statements(Kind kind, Session source) {
        List<String> columns = columns(source, "shop.customers");
        String newest = columns.get(columns.size() - 1);
        String fresh = "added_" + tried;
        int slot = 1 + tried / Kind.values().length % 3;
        return switch (kind) {
            case ADD_COLUMN ->
                "ALTER TABLE shop.customers ADD %s integer NOT NULL DEFAULT %s"
                        .formatted(fresh, random.nextBoolean() ? "7" : "random() * 1000");
            case RENAME_COLUMN -> "ALTER TABLE shop.customers RENAME %s TO %s".formatted(newest, fresh);
            case WIDEN_COLUMN -> """
                    ALTER TABLE shop.customers ALTER %1$s TYPE bigint;
                    UPDATE shop.customers SET %1$s = 5000000000 + id WHERE id <= 10""".formatted(newest);
            case DROP_COLUMN ->
                "ALTER TABLE shop.customers DROP IF EXISTS " + (columns.size() > 3 ? columns.get(2) : fresh);
            case CREATE_TABLE -> """
                    CREATE TABLE shop.%1$s (id integer PRIMARY KEY, note text);
                    INSERT INTO shop.%1$s SELECT id, md5(random()::text) FROM generate_series(1, 200) id""".formatted(fresh);
            case ATTACH_PARTITION -> """
                    DROP TABLE IF EXISTS shop.readings_%1$d;
                    CREATE TABLE shop.readings_%1$d (LIKE shop.readings);
                    INSERT INTO shop.readings_%1$d SELECT id, %3$d FROM generate_series(%2$d, %2$d + 199) id;
                    ALTER TABLE shop.readings ATTACH PARTITION shop.readings_%1$d FOR VALUES FROM (%2$d) TO (%2$d + 200)""".formatted(slot, 801 + 200 * slot, tried);
            case DROP_PARTITION -> "DROP TABLE IF EXISTS shop.readings_" + (1 + random.nextInt(slot));
            case SWAP_TABLE -> """
                    CREATE TABLE shop.%1$s (LIKE shop.customers INCLUDING ALL);
                    INSERT INTO shop.%1$s SELECT * FROM shop.customers WHERE id <= 1000;
                    INSERT INTO shop.%1$s (id, visits) SELECT id, 0 FROM generate_series(1001, 1600) id WHERE random() < 0.5;
                    ALTER TABLE shop.customers RENAME TO customers_old;
                    ALTER TABLE shop.%1$s RENAME TO customers;
                    DROP TABLE shop.customers_old""".formatted(fresh);
        };
    }

    static List<String> columns(Session session, String table) {
        return session.lines(
                "SELECT attname FROM pg_attribute WHERE attrelid = ?::regclass AND attnum > 0 AND NOT attisdropped ORDER BY attnum",
                table);
    }

    /** Returns whether the statements committed. */
    private boolean run(Session source, String statements, String what) {
        try {
            source.run("BEGIN; SET LOCAL lock_timeout = '3s'; " + statements + "; COMMIT");
            tally.add(what);
            return true;
        } catch (Session.Failure e) {
            if (Loops.isServerDown(e)) {
                throw e;
            }
            if (!EXPECTED.contains(e.sqlState())) {
                verdict.add(Verdict.Breach.FAILED_WRITE, e);
            }
            source.run("ROLLBACK");
            return false;
        }
    }
}
