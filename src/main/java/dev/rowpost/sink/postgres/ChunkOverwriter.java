package dev.rowpost.sink.postgres;

import dev.rowpost.api.Chunk;
import dev.rowpost.api.Column;
import dev.rowpost.postgres.CatalogColumn;
import dev.rowpost.postgres.Quote;
import dev.rowpost.postgres.SqlSession;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Makes a chunk's rows equal in the copy, for a repair. It copies them into a temporary table, updates the rows that
 * differ, and inserts those that are missing. The table goes with the transaction, so a pooler is no obstacle.
 */
final class ChunkOverwriter {
    private static final String STAGED = "pg_temp.rowpost_chunk";

    private final SqlSession session;
    private final Binding binding;
    private final ChunkWriter writer;
    private final List<String> sourceNames;
    private final List<CatalogColumn> columns;
    private final String target;
    private final String sameKey;

    ChunkOverwriter(SqlSession session, Binding binding, Chunk chunk) {
        this.session = session;
        this.binding = binding;
        writer = new ChunkWriter(session, binding, chunk);
        sourceNames = binding.table().columns().stream().map(Column::name).toList();
        columns = sourceNames.stream().map(binding::column).toList();
        target = binding.target().sql();
        sameKey = binding.key().stream()
                .map(column -> column.matches("t", column.of("s")))
                .collect(Collectors.joining(" AND "));
    }

    /** Returns how many rows it changed. If that is empty, it has committed nothing. */
    OptionalLong write(boolean replicaRole) throws SQLException {
        // Writes to a captured copy need the context with which CopyPath finds loops.
        // Rows are compared in the copy's types, so one that rounds would hide a difference that verify reports.
        if (binding.target().captured()
                || writer.mayMergeKeys()
                || !binding.table().columns().stream().allMatch(binding::keepsValues)) {
            return OptionalLong.empty();
        }
        writer.begin(replicaRole);
        try {
            OptionalLong changed = mayCreateTemporaryTables() ? overwrite() : OptionalLong.empty();
            if (changed.isPresent()) {
                writer.commit();
            }
            return changed;
        } catch (SQLException e) {
            if (TargetErrors.isOutage(e)) {
                throw e;
            }
            // The queue finds the row at fault, or an order that the constraints allow.
            return OptionalLong.empty();
        }
    }

    private OptionalLong overwrite() throws SQLException {
        // Under this lock no one can add a foreign key.
        session.run("LOCK %s IN ROW EXCLUSIVE MODE".formatted(target));
        Optional<List<CatalogColumn>> fixed = fixedColumns();
        if (fixed.isEmpty()) {
            return OptionalLong.empty();
        }
        session.run("CREATE TEMPORARY TABLE %s ON COMMIT DROP AS SELECT %s FROM %s WITH NO DATA"
                .formatted(STAGED, names(columns), target));
        long rows = writer.copy(STAGED, sourceNames, List.of());
        if (binding.hasUniqueKey()) {
            // Look-ups in the key's index take less than the scan of the whole copy that the planner may prefer.
            session.run("SET LOCAL enable_hashjoin = off; SET LOCAL enable_mergejoin = off");
        }
        long updated = update(columns.stream()
                .filter(column -> !fixed.get().contains(column) && !isEqualByKey(column))
                .toList());
        long inserted = updated == rows && binding.hasUniqueKey() ? 0 : insert();
        return anyRowDiffers(fixed.get()) ? OptionalLong.empty() : OptionalLong.of(updated + inserted);
    }

    /**
     * The columns that it doesn't update, and only compares: no update can set them, or a foreign key would pass their
     * change on to other rows. Empty if an update of other columns could start a cascade too.
     */
    private Optional<List<CatalogColumn>> fixedColumns() throws SQLException {
        long root = binding.target().root();
        Set<String> cascading = new HashSet<>();
        for (ForeignKeys.Key key :
                ForeignKeys.read(session, List.of(root), Set.of()).to(root)) {
            // With no unique key a row may move to another partition, which PostgreSQL 14 takes for a delete.
            if (key.onDelete().changesChild() && !binding.hasUniqueKey()) {
                return Optional.empty();
            }
            if (key.onUpdate().changesChild()) {
                cascading.addAll(key.parent().columns());
            }
        }
        if (binding.target().columns().stream()
                .anyMatch(column -> column.isGenerated() && cascading.contains(column.name()))) {
            return Optional.empty();
        }
        return Optional.of(columns.stream()
                .filter(column -> column.isGenerated()
                        || (!isEqualByKey(column)
                                && (column.fill() == CatalogColumn.Fill.IDENTITY || cascading.contains(column.name()))))
                .toList());
    }

    private long update(List<CatalogColumn> some) throws SQLException {
        String assignments = some.stream()
                .map(column -> Quote.name(column.name()) + " = " + column.of("s"))
                .collect(Collectors.joining(", "));
        return some.isEmpty()
                ? 0
                : count("UPDATE %s t SET %s FROM %s s WHERE %s AND (%s)"
                        .formatted(binding.rowsSql(), assignments, STAGED, sameKey, differs(some)));
    }

    private long insert() throws SQLException {
        String names =
                names(columns.stream().filter(column -> !column.isGenerated()).toList());
        return count("""
                INSERT INTO %1$s (%2$s) OVERRIDING SYSTEM VALUE
                SELECT %2$s FROM %3$s s WHERE NOT EXISTS (SELECT FROM %5$s t WHERE %4$s)""".formatted(target, names, STAGED, sameKey, binding.rowsSql()));
    }

    private boolean anyRowDiffers(List<CatalogColumn> some) throws SQLException {
        return !some.isEmpty()
                && !session.firstText("SELECT pg_catalog.count(*) FROM %s s JOIN %s t ON %s WHERE %s"
                                .formatted(STAGED, binding.rowsSql(), sameKey, differs(some)))
                        .equals("0");
    }

    /** Values differ if their texts do. Where a type's equality says the same, it is faster, and comes first. */
    private static String differs(List<CatalogColumn> some) {
        return some.stream()
                .sorted(Comparator.comparing(CatalogColumn::hasEquivalentTexts))
                .map(column -> column.hasEquivalentTexts()
                        ? column.textOf("t") + " COLLATE \"C\" IS DISTINCT FROM " + column.textOf("s")
                        : column.parse(column.of("t")) + " IS DISTINCT FROM " + column.parse(column.of("s")))
                .collect(Collectors.joining(" OR "));
    }

    /** Whether two rows with the same key have the same text in this column. */
    private boolean isEqualByKey(CatalogColumn column) {
        return binding.key().contains(column) && !column.hasEquivalentTexts();
    }

    private boolean mayCreateTemporaryTables() throws SQLException {
        return session.firstText("SELECT pg_catalog.has_database_privilege(pg_catalog.current_database(), 'TEMPORARY')")
                .equals("t");
    }

    private long count(String write) throws SQLException {
        try (Statement statement = session.connection().createStatement()) {
            statement.setEscapeProcessing(false);
            return statement.executeLargeUpdate(write);
        }
    }

    private static String names(List<CatalogColumn> some) {
        return Quote.names("", some.stream().map(CatalogColumn::name).toList());
    }
}
