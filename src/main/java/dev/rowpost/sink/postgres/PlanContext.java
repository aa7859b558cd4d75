package dev.rowpost.sink.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rowpost.api.Table;
import dev.rowpost.api.TableName;
import dev.rowpost.postgres.Quote;
import dev.rowpost.postgres.SqlSession;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * What a plan for one copy goes by.
 *
 * @param original empty if the source isn't asked, or no longer has the table
 * @param refusal why the plan is made, if the target has refused a row
 * @param copies the OIDs of the queue's copies
 */
record PlanContext(
        SqlSession target, Table table, Optional<Original> original, Refusal refusal, Mode mode, Set<Long> copies) {
    private static final int MAX_NAME_BYTES = 63;

    /** How much to plan. Without {@code create_tables} any change is an outage. */
    enum Mode {
        /** Changes will be made. */
        CREATE_TABLES,
        /** Only what no row, or the refused row, can do without. */
        NEEDED,
        /** All that a person should run, now that there is an outage. */
        ADVICE
    }

    boolean createTables() {
        return mode == Mode.CREATE_TABLES;
    }

    /** Whether to plan a change without which some rows still go in. */
    boolean wants(boolean explainsRefusal) {
        return mode != Mode.NEEDED || explainsRefusal;
    }

    /** Text holds any value exactly, so it replaces a type that the target lacks. */
    String type(String sqlType, String baseSqlType) throws SQLException {
        for (String type : List.of(sqlType, baseSqlType)) {
            // The server parses the text as a type's name alone, so what passes is safe to put in a statement.
            if (!target.rows("SELECT FROM pg_type WHERE oid = to_regtype(?) AND NOT typnotnull", type)
                    .isEmpty()) {
                return type;
            }
        }
        return "text";
    }

    /** The statement, with its semicolon, or an empty text. IF NOT EXISTS would still ask for the right to create schemas. */
    String createSchema(String schema) throws SQLException {
        return target.rows("SELECT FROM pg_namespace WHERE nspname = ?::name", schema)
                        .isEmpty()
                ? "CREATE SCHEMA " + Quote.name(schema) + "; "
                : "";
    }

    static TableName freeName(SqlSession target, TableName wanted, Set<TableName> planned) throws SQLException {
        for (int number = 1; ; number++) {
            TableName name = new TableName(wanted.schema(), numbered(wanted.table(), number));
            if (!planned.contains(name)
                    && target.rows("SELECT WHERE to_regclass(?) IS NOT NULL", Quote.name(name))
                            .isEmpty()) {
                return name;
            }
        }
    }

    /** The name itself for 1, and then with _2 and so on. It is cut so that PostgreSQL needn't. */
    static String numbered(String name, int number) {
        String suffix = number == 1 ? "" : "_" + number;
        String start = name;
        while ((start + suffix).getBytes(UTF_8).length > MAX_NAME_BYTES) {
            start = start.substring(0, start.offsetByCodePoints(start.length(), -1));
        }
        return start + suffix;
    }
}
