package dev.rowpost.sink.postgres;

import dev.rowpost.api.SourceDatabase;
import dev.rowpost.api.Table;
import dev.rowpost.api.TableName;
import dev.rowpost.postgres.CatalogTable;
import dev.rowpost.postgres.PostgresErrors;
import dev.rowpost.postgres.SqlSession;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A captured table as the source has it now, and as it was seen before. See {@code R__fn_source_history.sql}. */
final class Original {
    enum Kind {
        CONSTRAINT,
        KEY,
        NOT_NULL,
        GENERATED,
        PARTITIONED,
        PARTITION,
        VIEW,
        LABEL,
        ATTRIBUTE
    }

    /**
     * A part that the table once had.
     *
     * @param subject a type's name, or an empty text for the table itself
     * @param nameToday empty if the part is gone
     */
    record Seen(Kind kind, String subject, String name, Optional<String> nameToday) {}

    @FunctionalInterface
    interface Query<T> {
        T run(SqlSession source) throws SQLException;
    }

    private record Sent(
            TableName table,
            String name,
            String type,
            boolean isKey,
            boolean isCurrent,
            boolean tookName,
            boolean fieldsChanged) {}

    private final SourceDatabase source;
    private final Table table;
    private final List<Sent> columns;
    private @Nullable List<Seen> history;
    private @Nullable CatalogTable catalog;

    private Original(SourceDatabase source, Table table) {
        this.source = source;
        this.table = table;
        columns = call(
                "_source_columns(?, ?, ?)",
                row -> new Sent(
                        new TableName(row.getString(1), row.getString(2)),
                        row.getString(3),
                        row.getString(4),
                        row.getBoolean(5),
                        row.getBoolean(6),
                        row.getBoolean(7),
                        row.getBoolean(8)));
    }

    /** Empty if the table is dropped, or no longer captured. */
    static Optional<Original> find(SourceDatabase source, Table table) {
        return Optional.of(new Original(source, table)).filter(found -> !found.columns.isEmpty());
    }

    /** Whether the source has other columns than the worker knows. Following those would undo a newer worker's changes. */
    boolean isNewer() {
        return !columns.stream().allMatch(Sent::isCurrent)
                || !columns.stream()
                        .map(sent -> List.of(sent.name(), sent.type(), sent.isKey()))
                        .toList()
                        .equals(table.columns().stream()
                                .map(known -> List.of(
                                        known.name(),
                                        known.sqlType(),
                                        table.key().contains(known.name())))
                                .toList());
    }

    /** Whether a column has just got a name that another had before. */
    boolean hasReusedName() {
        return columns.stream().anyMatch(Sent::tookName);
    }

    /** Whether a composite type in this column has ever had other fields. */
    boolean fieldsChanged(String column) {
        return columns.stream().anyMatch(sent -> sent.name().equals(column) && sent.fieldsChanged());
    }

    /** Whether an earlier event may have a value that today's types refuse. */
    boolean hasChangedTypes() {
        return columns.stream().anyMatch(Sent::fieldsChanged)
                || table.columns().stream()
                        .anyMatch(column -> column.formerTypes().stream()
                                .anyMatch(former -> !TypeWidths.holds(column.sqlType(), former)))
                || seen(Kind.LABEL).stream()
                        .anyMatch(label -> !label.nameToday().equals(Optional.of(label.name())));
    }

    /** See {@code R__fn_resend_rows.sql}. */
    Optional<Boolean> resend(List<String> keys) {
        List<Object> parameters = parameters((Object) keys.toArray(String[]::new));
        return source.transact(connection -> new SqlSession(connection)
                .query(
                        "SELECT rowpost._resend_rows(?, ?, ?, ?)",
                        parameters,
                        row -> Optional.ofNullable(row.getObject(1, Boolean.class)))
                .get(0));
    }

    CatalogTable catalog() {
        if (catalog == null) {
            catalog = read(session -> CatalogTable.find(session, columns.get(0).table()))
                    .orElseThrow(() -> CopyBusyException.outdated(table.name()));
        }
        return catalog;
    }

    List<Seen> seen(Kind kind) {
        if (history == null) {
            history = call(
                    "_source_history(?, ?, ?)",
                    row -> new Seen(
                            Kind.valueOf(row.getString(1).toUpperCase(Locale.ROOT)),
                            row.getString(2),
                            row.getString(3),
                            Optional.ofNullable(row.getString(4))));
        }
        return history.stream().filter(part -> part.kind() == kind).toList();
    }

    /** Whether the source has dropped or replaced such a part. */
    boolean dropped(Kind kind, String subject, String name) {
        return seen(kind).contains(new Seen(kind, subject, name, Optional.empty()));
    }

    boolean hasDroppedConstraint() {
        return seen(Kind.CONSTRAINT).stream().anyMatch(part -> part.nameToday().isEmpty());
    }

    /** The views of the table that are gone, each with its schema, as SQL. */
    List<String> droppedViews() {
        return seen(Kind.VIEW).stream()
                .filter(view -> view.nameToday().isEmpty())
                .map(Seen::name)
                .toList();
    }

    /** The names of the constraints that the source still has, and that a right copy may break. */
    List<String> unfitConstraints() {
        return call("_unfit_constraints(?, ?, ?)", row -> row.getString(1));
    }

    /** The other names that this enum value or attribute has had. */
    List<String> formerNames(Kind kind, String type, String name) {
        return seen(kind).stream()
                .filter(part -> part.subject().equals(type) && part.nameToday().equals(Optional.of(name)))
                .map(Seen::name)
                .filter(former -> !former.equals(name))
                .toList();
    }

    /** The value that a new column's default gave to all rows, if the source has stored it once. It is row data. */
    Optional<String> storedDefault(String column) {
        return call("_source_default(?, ?, ?, ?)", row -> Optional.ofNullable(row.getString(1)), column)
                .get(0);
    }

    /** Reads the catalog. Printing a definition locks its table, so it doesn't wait for a migration. */
    <T> T read(Query<T> query) {
        return source.transact(connection -> {
            SqlSession session = new SqlSession(connection);
            try {
                return session.peek(() -> {
                    session.run("SET LOCAL lock_timeout = '500ms'");
                    return query.run(session);
                });
            } catch (SQLException e) {
                if (PostgresErrors.state(e).equals("55P03")) {
                    throw CopyBusyException.sourceLocked(table.name());
                }
                throw e;
            }
        });
    }

    private <T> List<T> call(String function, SqlSession.Reader<T> reader, Object... more) {
        return read(session -> session.query("SELECT * FROM rowpost." + function, parameters(more), reader));
    }

    private List<Object> parameters(Object... more) {
        return Stream.concat(
                        Stream.of(
                                source.queue(),
                                table.capturedAs().schema(),
                                table.capturedAs().table()),
                        Stream.of(more))
                .toList();
    }
}
