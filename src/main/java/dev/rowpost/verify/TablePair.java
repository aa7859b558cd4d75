package dev.rowpost.verify;

import dev.rowpost.api.Column;
import dev.rowpost.api.ConfigurationException;
import dev.rowpost.api.Table;
import dev.rowpost.api.TableName;
import dev.rowpost.postgres.CatalogColumn;
import dev.rowpost.postgres.CatalogTable;
import dev.rowpost.postgres.PostgresErrors;
import dev.rowpost.postgres.PostgresUrl;
import dev.rowpost.postgres.SqlSession;
import dev.rowpost.sink.postgres.PostgresCopyReader;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A table in each of two databases, neither of which needs Rowpost. Both are only read.
 *
 * @param table the source's table, as SQL names it
 * @param copyTable the other's, or null for the same schema and name
 * @param key the columns of one of the source's unique indexes, or none for its primary key or else its first
 * @param exceptColumns those to leave out
 */
public record TablePair(
        PostgresUrl sourceUrl,
        String table,
        PostgresUrl copyUrl,
        @Nullable String copyTable,
        List<String> key,
        List<String> exceptColumns) {

    /** What was found, and the source's columns that the copy lacks, which were not compared. */
    public record Result(Findings findings, List<String> absentColumns) {}

    public Result compare(VerifyOptions options) throws SQLException, InterruptedException {
        try (SqlSession session = SqlSession.open(sourceUrl.dataSource())) {
            CatalogTable original = find(session, table)
                    .orElseThrow(() -> new ConfigurationException(sourceUrl + " has no table " + table
                            + "; give --table as SQL names it, with double quotes around capitals"));
            CatalogTable target = findCopy(original.name());
            Table shared = shared(original, target);
            try (PostgresCopyReader copy =
                    PostgresCopyReader.open(copyUrl, shared, any -> Optional.of(target), this::failure)) {
                TableSource source =
                        new TableSource(session, original, shared, options.maxWait(), copy.matchesKeysByText());
                if (source.hasNullKeys()) {
                    throw new ConfigurationException("some rows of " + original.name() + " have NULL in ("
                            + String.join(", ", shared.key()) + "); name other columns with --key");
                }
                List<String> absent = original.columns().stream()
                        .map(CatalogColumn::name)
                        .filter(name -> target.column(name).isEmpty() && !exceptColumns.contains(name))
                        .toList();
                return new Result(new Comparison(source, copy, options, differences -> {}).run(), absent);
            }
        }
    }

    private CatalogTable findCopy(TableName original) {
        try (SqlSession session = SqlSession.open(copyUrl.dataSource())) {
            Optional<CatalogTable> found = copyTable == null
                    ? session.read(() -> CatalogTable.find(session, original))
                    : find(session, copyTable);
            return found.orElseThrow(() -> new ConfigurationException(copyUrl + " has no table "
                    + (copyTable == null ? original : copyTable) + "; name the copy with --against-table"));
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    /** The name is read under the role's own search path. */
    private static Optional<CatalogTable> find(SqlSession session, String name) throws SQLException {
        List<TableName> names =
                session.queryAndCommit("""
                SELECT n.nspname, c.relname FROM pg_catalog.pg_class c
                JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace WHERE c.oid = pg_catalog.to_regclass(?)""", List.of(name), row -> new TableName(row.getString(1), row.getString(2)));

        return names.isEmpty() ? Optional.empty() : session.read(() -> CatalogTable.find(session, names.get(0)));
    }

    private Table shared(CatalogTable original, CatalogTable target) {
        List<String> keyNames = (key.isEmpty() ? original.uniques().stream().findFirst() : original.uniqueOver(key))
                .orElseThrow(() -> new ConfigurationException(original.name()
                        + (key.isEmpty()
                                ? " has no primary key or unique index to pair rows by; add one"
                                : " has no unique index on exactly the columns of --key; name those of one")))
                .columns();
        for (String name : exceptColumns) {
            if (original.column(name).isEmpty() || keyNames.contains(name)) {
                throw new ConfigurationException("--except-columns names " + name + ", which is "
                        + (keyNames.contains(name) ? "part of the key" : "no column") + " of " + original.name());
            }
        }
        for (String name : keyNames) {
            if (target.column(name).isEmpty()) {
                throw new ConfigurationException("the copy " + target.name() + " lacks the key column " + name
                        + "; name a unique set of columns that both have with --key");
            }
        }
        List<Column> columns = original.columns().stream()
                .filter(column -> target.column(column.name()).isPresent() && !exceptColumns.contains(column.name()))
                .map(column -> new Column(column.name(), column.type(), column.base(), List.of()))
                .toList();
        return new Table(original.name(), original.name(), columns, keyNames);
    }

    /** Names the database that failed, since there are two. */
    private RuntimeException failure(SQLException error) {
        Optional<String> mistake = PostgresErrors.mistake(error);
        String message = "--against " + copyUrl + ": " + mistake.orElseGet(() -> PostgresErrors.message(error));
        return mistake.isPresent() || PostgresErrors.state(error).startsWith("42")
                ? new ConfigurationException(message)
                : new IllegalStateException(message);
    }
}
