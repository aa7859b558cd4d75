package dev.rowpost.tools.bench;

import dev.rowpost.tools.Database;
import dev.rowpost.tools.Session;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** The rows that every contestant gets, in the table {@code items}. The same id always has the same values. */
public enum Rows {
    SMALL("200 bytes", 4),
    WIDE("2 kB", 60);

    public static final String TABLE = """
            CREATE TABLE items (id bigint PRIMARY KEY, sku text NOT NULL, price numeric(10, 2) NOT NULL,
                stock integer NOT NULL, updated_at timestamptz NOT NULL, description text NOT NULL)""";

    static final String DIGEST = digest("items");

    /** Small enough that logical decoding never spills a transaction to disk. */
    private static final int TRANSACTION = 10_000;

    private final String size;
    private final int hashes;

    Rows(String size, int hashes) {
        this.size = size;
        this.hashes = hashes;
    }

    /** Such as "1,000 rows of 200 bytes". */
    public String describe(int count) {
        return count(count) + " rows of " + size;
    }

    String size() {
        return size;
    }

    static String count(int count) {
        return String.format(Locale.ROOT, "%,d", count);
    }

    /** A query for the rows from one id to another. The text is hashes, so that compression can't flatter anyone. */
    String select(String from, String to) {
        String description = hashes <= 4
                ? "encode(sha512(int8send(id)), 'hex')"
                : "(SELECT string_agg(encode(sha512(int8send(id * 100 + n)), 'hex'), '') FROM generate_series(1, %d) n)"
                        .formatted(hashes / 4);
        return """
                SELECT id, 'SKU-' || id AS sku, id %% 100000 / 100.0 AS price, id %% 500 AS stock,
                       timestamptz '2026-01-01' + id * interval '1.001 ms' AS updated_at, %s AS description
                FROM generate_series(%s::bigint, %s) id""".formatted(description, from, to);
    }

    /** Inserts the ids 1 to count, on all cores. */
    public void load(Database database, int count) {
        load(database, 1, count);
    }

    /** Inserts these ids, on all cores. The last id is in the transaction that commits last. */
    void load(Database database, int first, int last) {
        int writers = Runtime.getRuntime().availableProcessors();
        IntStream.range(0, writers).parallel().forEach(writer -> {
            try (Session session = database.session()) {
                for (int from = first + writer * TRANSACTION; from < last; from += writers * TRANSACTION) {
                    insert(session, from, Math.min(from + TRANSACTION, last) - 1);
                }
            }
        });
        try (Session session = database.session()) {
            insert(session, last, last);
        }
    }

    void insert(Session session, int from, int to) {
        session.run("INSERT INTO items " + select("?", "?"), from, to);
    }

    /** Refuses a copy whose {@code items} aren't the source's. */
    static void requireEqual(Database source, Database copy) {
        requireEqual(source, copy, List.of("items"));
    }

    static void requireEqual(Database source, Database copy, List<String> tables) {
        for (String table : tables) {
            if (!source.text(digest(table)).equals(copy.text(digest(table)))) {
                throw new IllegalStateException(
                        "The run doesn't count: the copy of " + table + " differs from the source");
            }
        }
    }

    private static String digest(String table) {
        return "SELECT count(*), sum(hash_record_extended(t, 0)) FROM " + table + " t";
    }
}
