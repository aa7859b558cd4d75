package dev.rowpost.sink.postgres;

import dev.rowpost.api.TableName;
import dev.rowpost.postgres.CatalogTable;
import dev.rowpost.postgres.Quote;
import dev.rowpost.postgres.SqlSession;
import dev.rowpost.sink.Failures;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps what a change of the schema would destroy. A repair brings back only the rows that the source still has. */
final class OldValues {
    private static final Logger LOG = LoggerFactory.getLogger(OldValues.class);
    private static final String PREFIX = "rowpost_old_";
    private static final String REFERRING = """
            SELECT conname FROM pg_constraint
            WHERE confdeltype IN ('c', 'n', 'd') AND confrelid IN (SELECT ?::int8::oid UNION SELECT relid FROM pg_partition_tree(?::int8::oid))""";

    private OldValues() {}

    /** Copies a column's texts to a new column, in the same rewrite of the table as these clauses of ALTER TABLE. */
    static void keepColumn(SqlSession target, TableName table, String column, List<String> clauses)
            throws SQLException {
        CatalogTable now = CatalogTable.find(target, table).orElseThrow();
        String kept = IntStream.iterate(1, number -> number + 1)
                .mapToObj(number -> PlanContext.numbered(PREFIX + column, number))
                .filter(name -> now.column(name).isEmpty())
                .findFirst()
                .orElseThrow();
        target.run(
                "ALTER TABLE %1$s ADD %2$s text; ALTER TABLE %1$s ALTER %2$s TYPE text USING CASE WHEN num_nulls(%3$s) = 0 THEN concat(%3$s) END%4$s"
                        .formatted(
                                now.sql(),
                                Quote.name(kept),
                                Quote.name(column),
                                clauses.stream().map(clause -> ", " + clause).collect(Collectors.joining())));
        LOG.warn(
                "The new type of {} in the target's {} doesn't hold all its values, so they are kept in {}",
                column,
                table,
                kept);
    }

    /** Moves the rows that meet the condition to a new table, if there are any. {@code rows} is the table, with or without its children. */
    static void moveRows(SqlSession target, CatalogTable table, String rows, String condition) throws SQLException {
        if (target.firstText("SELECT 1 FROM %s WHERE %s LIMIT 1".formatted(rows, condition))
                .isEmpty()) {
            return;
        }
        for (List<String> key : target.rows(REFERRING, table.oid(), table.oid())) {
            throw Failures.outage(
                    "rows of the target's %s don't fit the source's new key, and deleting them would cascade by the foreign key \"%s\""
                            .formatted(table.name(), key.get(0)),
                    "Give those rows their new keys, or drop that foreign key");
        }
        TableName kept = PlanContext.freeName(
                target,
                new TableName(table.name().schema(), PREFIX + table.name().table()),
                Set.of());
        target.run(
                "CREATE TABLE %1$s (LIKE %2$s); WITH moved AS (DELETE FROM %4$s WHERE %3$s RETURNING *) INSERT INTO %1$s TABLE moved"
                        .formatted(Quote.name(kept), table.sql(), condition, rows));
        LOG.warn("Rows of the target's {} don't fit the source's new key, so they are kept in {}", table.name(), kept);
    }
}
