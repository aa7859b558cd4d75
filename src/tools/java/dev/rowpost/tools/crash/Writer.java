package dev.rowpost.tools.crash;

import dev.rowpost.tools.Session;
import dev.rowpost.tools.Wait;
import java.util.Random;

/** The application. Every statement adds its changes to the ledger, so both commit or neither does. */
final class Writer {
    /** The keys that small transactions fight over. */
    static final int HOT = 20;

    private static final int BULK = 1000;

    private final int itemKeys;
    private final Random random;
    private final Tally tally;
    private final Transactor transactor;

    Writer(int itemKeys, Random random, Tally tally, Verdict verdict) {
        this.itemKeys = itemKeys;
        this.random = random;
        this.tally = tally;
        transactor = new Transactor(random, tally, verdict);
    }

    /** A short transaction, often on hot keys. Some are rolled back, whole or in part. */
    void small(Session session) {
        transactor.run(session, () -> {
            change(session, "items", random.nextBoolean() ? HOT : itemKeys);
            if (random.nextInt(10) == 0) {
                session.run("SAVEPOINT part");
                change(session, "orders", Schema.ORDERS);
                session.run("ROLLBACK TO part");
                tally.add("rollbacks");
            }
            change(session, "orders", random.nextBoolean() ? HOT : Schema.ORDERS);
        });
    }

    /** A transaction that commits after many that wrote later. */
    void late(Session session) {
        transactor.run(session, () -> {
            upsert(session, "items", HOT + 1 + random.nextInt(itemKeys - BULK), 20);
            upsert(session, "orders", HOT + 1 + random.nextInt(Schema.ORDERS - HOT), 1);
            Wait.millis(200 + random.nextInt(1500));
            tally.add("late transactions");
        });
    }

    /** Returns about how many items it changed. */
    int bulk(Session session) {
        int first = 1 + random.nextInt(itemKeys - BULK);
        boolean deleting = random.nextInt(10) == 0;
        boolean committed = transactor.run(session, () -> {
            if (deleting) {
                delete(session, "items", first, BULK / 10);
            } else {
                upsert(session, "items", first, BULK);
            }
        });
        return !committed ? 0 : deleting ? BULK / 10 : BULK;
    }

    static void upsert(Session session, String table, int first, int count) {
        session.run("""
                WITH changed AS (
                    INSERT INTO %1$s SELECT id, nextval('versions'), md5(random()::text) FROM generate_series(?, ?) id
                    ON CONFLICT (id) DO UPDATE SET version = excluded.version, note = excluded.note RETURNING id, version)
                INSERT INTO ledger (source, key, version, kind) SELECT '%1$s', id, version, 'WRITE' FROM changed""".formatted(table), first, first + count - 1);
    }

    private static void delete(Session session, String table, int first, int count) {
        session.run("""
                WITH gone AS (DELETE FROM %1$s WHERE id BETWEEN ? AND ? RETURNING id, version)
                INSERT INTO ledger (source, key, version, kind) SELECT '%1$s', id, version, 'DELETE' FROM gone""".formatted(table), first, first + count - 1);
    }

    private static void changeKey(Session session, String table, int from, int to) {
        session.run("""
                WITH was AS (SELECT id, version FROM %1$s WHERE id = ? FOR UPDATE),
                moved AS (
                    UPDATE %1$s t SET id = ?, version = nextval('versions') FROM was WHERE t.id = was.id
                    RETURNING was.id AS old_id, was.version AS old_version, t.id, t.version)
                INSERT INTO ledger (source, key, version, kind)
                SELECT '%1$s', old_id, old_version, 'DELETE' FROM moved
                UNION ALL SELECT '%1$s', id, version, 'WRITE' FROM moved""".formatted(table), from, to);
    }

    private void change(Session session, String table, int keys) {
        int key = 1 + random.nextInt(keys - 1);
        switch (random.nextInt(10)) {
            case 0 -> delete(session, table, key, 1);
            case 1 -> {
                delete(session, table, key, 1);
                changeKey(session, table, key + 1, key);
            }
            default -> upsert(session, table, key, 1);
        }
    }
}
