package dev.rowpost.move;

import dev.rowpost.api.ConfigurationException;
import dev.rowpost.api.Table;
import dev.rowpost.api.TableName;
import dev.rowpost.postgres.CatalogTable;
import dev.rowpost.postgres.PostgresErrors;
import dev.rowpost.postgres.Quote;
import dev.rowpost.postgres.SqlSession;
import java.math.BigInteger;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** Finds the writes to the target's tables since it last looked. Triggers add them to a table, from which it takes them. */
final class TargetLog {
    static final String SCHEMA = "rowpost_target";
    static final String TABLE = SCHEMA + ".cutover_log";

    /** A copy, as {@code copy-versions.sql} describes it. */
    record Copy(String version, boolean isLogged) {}

    // The log is useless after a crash, which also ends the cut-over.
    private static final String CREATE = """
            CREATE UNLOGGED TABLE %s (capture integer NOT NULL, key text[], change numeric, CHECK (num_nulls(key, change) = 1))""".formatted(TABLE);
    private static final String TAKE = """
            WITH taken AS (DELETE FROM %s RETURNING *) SELECT capture, key, sum(change) FROM taken GROUP BY 1, 2""".formatted(TABLE);
    private static final String LEAVES = """
            SELECT oid::regclass FROM pg_class
            WHERE relkind = 'r' AND oid = ANY (?::int8::oid || ARRAY(SELECT relid::oid FROM pg_partition_tree(?::int8::oid)))""";
    private static final String FUNCTIONS = """
            SELECT oid::regprocedure FROM pg_proc WHERE pronamespace = to_regnamespace(?) AND starts_with(proname, ?)""";
    private static final String OWN_SCHEMA = "Made by rowpost cutover --live.";
    private static final String IS_OWN_AND_EMPTY = """
            SELECT FROM pg_namespace n WHERE nspname = ?::name AND obj_description(n.oid, 'pg_namespace') = ?
                AND NOT EXISTS (SELECT FROM pg_depend WHERE refclassid = n.tableoid AND refobjid = n.oid)""";

    private final SqlSession target;
    private final Duration maxWait;

    /** @param maxWait how long to wait for a transaction that uses a table */
    TargetLog(SqlSession target, Duration maxWait) {
        this.target = target;
        this.maxWait = maxWait;
    }

    void create() throws SQLException {
        // IF NOT EXISTS would need the right to create a schema in any case.
        if (!finds("SELECT FROM pg_namespace WHERE nspname = ?::name", SCHEMA)) {
            alter(
                    "CREATE SCHEMA %1$s; COMMENT ON SCHEMA %1$s IS %2$s".formatted(SCHEMA, Quote.literal(OWN_SCHEMA)),
                    "the schema " + SCHEMA);
        }
        alter(CREATE, TABLE);
    }

    boolean exists() throws SQLException {
        return finds("SELECT FROM pg_tables WHERE schemaname || '.' || tablename = ?", TABLE);
    }

    /** Removes the triggers and the table, also those of an earlier run. The schema stays if the sink has something there. */
    void remove() throws SQLException {
        if (exists()) {
            for (List<String> function :
                    target.read(() -> target.rows(FUNCTIONS, SCHEMA, LogTrigger.FUNCTION_PREFIX))) {
                alter("DROP FUNCTION IF EXISTS " + function.get(0) + " CASCADE", "a table with a trigger of cutover");
            }
            alter("DROP TABLE " + TABLE, TABLE);
            if (finds(IS_OWN_AND_EMPTY, SCHEMA, OWN_SCHEMA)) {
                alter("DROP SCHEMA " + SCHEMA, "the schema " + SCHEMA);
            }
        }
    }

    /** Gives a copy new triggers. Empty if it doesn't exist, or {@link LogTrigger} has none for it. */
    Optional<LogTrigger> watch(int capture, Table table, TableName name) throws SQLException {
        alter("DROP FUNCTION IF EXISTS " + LogTrigger.function(capture) + " CASCADE", name.toString());
        Optional<LogTrigger> trigger =
                target.read(() -> CatalogTable.find(target, name)).flatMap(copy -> LogTrigger.of(capture, table, copy));
        if (trigger.isPresent()) {
            long oid = trigger.get().copy().oid();
            alter(trigger.get().createFunction(), name.toString());
            for (List<String> leaf : target.read(() -> target.rows(LEAVES, oid, oid))) {
                alter(trigger.get().createTrigger(leaf.get(0)), leaf.get(0));
            }
        }
        return trigger;
    }

    /** Takes and returns them by capture. */
    Map<Integer, Copy> copies(Map<Integer, TableName> names) throws SQLException {
        List<Object> parameters = List.of(
                LogTrigger.TRIGGER_PREFIX,
                names.keySet().toArray(Integer[]::new),
                names.values().stream().map(Quote::name).toArray(String[]::new),
                TABLE);
        return target
                .read(() -> target.query(
                        Schema.resource("copy-versions.sql"),
                        parameters,
                        row -> Map.entry(row.getInt(1), new Copy(row.getString(2), row.getBoolean(3)))))
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    BigInteger rowSum(LogTrigger trigger) throws SQLException {
        return new BigInteger(target.write(() -> target.firstText(trigger.rowSum())));
    }

    /** Reports the writes that have committed since the last call. */
    void read(ChangeListener listener) throws SQLException {
        target.write(() -> {
            listener.readFrom(target, TAKE);
            return true;
        });
    }

    boolean isEmpty() throws SQLException {
        return !finds("SELECT FROM " + TABLE + " LIMIT 1");
    }

    private boolean finds(String query, Object... parameters) throws SQLException {
        return !target.read(() -> target.rows(query, parameters)).isEmpty();
    }

    /** The sink waits behind a waiting lock, so each try is short. It is long enough to make autovacuum give way. */
    private void alter(String sql, String object) throws SQLException {
        long began = System.nanoTime();
        while (true) {
            try {
                target.write(() -> {
                    target.run("SET LOCAL lock_timeout = '1500ms'; SET LOCAL synchronous_commit = off; " + sql);
                    return true;
                });
                return;
            } catch (SQLException e) {
                String state = PostgresErrors.state(e);
                if (state.equals("42501")) {
                    throw new ConfigurationException(
                            "cutover --live logs the target's writes with triggers, and the target says: "
                                    + PostgresErrors.message(e)
                                    + "; connect to it as the owner of its tables, or leave out --live");
                } else if (!state.matches("55P03|40P01")) {
                    throw e;
                } else if (System.nanoTime() - began > maxWait.toNanos()) {
                    throw new IllegalStateException(
                            "a long transaction in the target is using " + object + "; end it, and run cutover again");
                }
            }
        }
    }
}
