package dev.rowpost.sink.postgres;

import dev.rowpost.postgres.CatalogColumn;
import dev.rowpost.postgres.Quote;
import dev.rowpost.postgres.SqlSession;
import dev.rowpost.postgres.TextRows;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/**
 * A value that a row has for one statement of a transaction, so that another row can take its unique value. If no
 * column suits, nothing is assigned, and the write that follows fails.
 */
enum SpareValue {
    NULL,
    /** One that no row is likely to have. */
    UNUSED;

    void assign(SqlSession session, ForeignKeys keys, Exclusion index, Collection<Change> holders) throws SQLException {
        for (List<Change> group : Change.byMapping(holders)) {
            ColumnMapping mapping = group.get(0).mapping();
            // The row's own change must overwrite the value, and no foreign key may pass it on.
            Optional<String> assignment = mapping.columns().stream()
                    .skip(mapping.key().size())
                    .filter(column -> index.indexes(column) && column.fill() != CatalogColumn.Fill.IDENTITY)
                    .filter(column -> keys.to(mapping.root()).stream()
                            .noneMatch(key -> key.parent().columns().contains(column.name())))
                    .filter(column -> this == NULL
                            || keys.from(mapping.root()).stream()
                                    .noneMatch(key -> key.child().columns().contains(column.name())))
                    .flatMap(
                            column -> valueFor(column).map(value -> Quote.name(column.name()) + " = " + value).stream())
                    .reduce((first, last) -> last);
            if (assignment.isPresent()) {
                TextRows rows = Change.keys(group);
                rows.positions(
                        session,
                        "UPDATE %s SET %s FROM %s WHERE %s"
                                .formatted(mapping.tableSql(), assignment.get(), rows.sql(), mapping.hasKeySql()));
            }
        }
    }

    private Optional<String> valueFor(CatalogColumn column) {
        if (this == NULL) {
            return column.fill() == CatalogColumn.Fill.REQUIRED ? Optional.empty() : Optional.of("NULL");
        }
        String value = switch (column.base()) {
            case "smallint" -> Short.MAX_VALUE + " - s.n";
            case "integer", "bigint", "numeric" -> Integer.MAX_VALUE + " - s.n";
            case "text", "character varying", "bpchar", "uuid" -> "pg_catalog.gen_random_uuid()::text";
            case "date", "timestamp without time zone", "timestamp with time zone" -> "date '9999-12-31' - s.n";
            default -> column.base().endsWith("range") && !column.base().endsWith("multirange") ? "'empty'" : null;
        };
        return Optional.ofNullable(value).map(sql -> "(" + sql + ")::" + column.type());
    }
}
