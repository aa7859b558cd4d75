package dev.rowpost.tools.bench;

import static java.util.stream.Collectors.joining;

import dev.rowpost.tools.Database;
import java.util.List;
import java.util.stream.IntStream;

/** The kinds of input of the scenario {@code inputs}. Each differs from {@link #PLAIN} in one way. */
enum Input {
    PLAIN("plain", 1, 6),
    WIDE("wide", 1, 200),
    MANY_TABLES("many-tables", 300, 6),
    HOT_KEY("hot-key", 1, 6),
    /** Clients reach each database through a proxy that adds 5 ms each way. */
    DELAY("delay", 1, 6);

    /** A column's type, and its value in the row {@code id}. */
    private record Column(String type, String value) {}

    /** The columns after the key repeat these. A plain row has only the first five. */
    private static final List<Column> COLUMNS = List.of(
            new Column("integer", "id % 500"),
            new Column("text", "md5(id::text)"),
            new Column("numeric(10, 2)", "id % 100000 / 100.0"),
            new Column("timestamptz", "timestamptz '2026-01-01' + id * interval '1.001 ms'"),
            new Column("uuid", "md5(id::text)::uuid"),
            new Column("boolean", "id % 2 = 0"),
            new Column("jsonb", "jsonb_build_object('id', id, 'tags', ARRAY['a', 'b'])"),
            new Column("bigint[]", "ARRAY[id, id + 1, id + 2]"),
            new Column("text[]", "ARRAY['item ' || id, 'new']"),
            new Column("double precision", "id / 7.0"));

    private final String label;
    private final int tables;
    private final int columns;

    Input(String label, int tables, int columns) {
        this.label = label;
        this.tables = tables;
        this.columns = columns;
    }

    String label() {
        return label;
    }

    /** Creates the empty tables, {@code t0} and on. */
    Database create(Database database) {
        String definitions = IntStream.range(1, columns)
                .mapToObj(i -> "value_" + i + " " + column(i).type())
                .collect(joining(", "));
        return database.run(IntStream.range(0, tables)
                .mapToObj(i -> "CREATE TABLE t" + i + " (id bigint PRIMARY KEY, " + definitions + ")")
                .collect(joining("; ")));
    }

    /** Makes this many changes, 100 in a transaction. The tables take turns at getting ten rows. */
    Database write(Database database, int events) {
        String change = this == HOT_KEY
                ? "INSERT INTO t0 %s ON CONFLICT (id) DO UPDATE SET value_1 = n".formatted(select("1", "1"))
                : "IF n %% 10 = 1 THEN EXECUTE 'INSERT INTO t' || n / 10 %% %d || $q$ %s$q$ USING n, least(n + 9, %d); END IF"
                        .formatted(tables, select("$1", "$2"), events);
        return database.run("""
                DO $$ BEGIN FOR n IN 1..%d LOOP
                    %s;
                    IF n %% 100 = 0 THEN SET LOCAL synchronous_commit = off; COMMIT; END IF;
                END LOOP; END $$""".formatted(events, change));
    }

    /** A query for one row as JSON, which serves as an emitted event's payload. */
    String payload() {
        return "SELECT to_jsonb(r) FROM (" + select("1", "1") + ") r";
    }

    /** A query whose result is equal in two databases that have the same rows. */
    String digest() {
        return IntStream.range(0, tables)
                .mapToObj(i -> "SELECT hash_record_extended(t, %d) FROM t%d t".formatted(i, i))
                .collect(joining(" UNION ALL ", "SELECT count(*), sum(hash) FROM (", ") hashes (hash)"));
    }

    private String select(String from, String to) {
        return IntStream.range(1, columns)
                .mapToObj(i -> column(i).value() + " AS value_" + i)
                .collect(joining(", ", "SELECT id, ", " FROM generate_series(" + from + "::bigint, " + to + ") id"));
    }

    private static Column column(int number) {
        return COLUMNS.get((number - 1) % COLUMNS.size());
    }
}
