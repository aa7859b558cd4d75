package dev.rowpost.verify;

import static dev.rowpost.postgres.TextRows.TABLE;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rowpost.api.Column;
import dev.rowpost.api.Table;
import dev.rowpost.postgres.CatalogColumn;
import dev.rowpost.postgres.CatalogTable;
import dev.rowpost.postgres.Digest;
import dev.rowpost.postgres.KeyRange;
import dev.rowpost.postgres.KeyedTable;
import dev.rowpost.postgres.SqlSession;
import dev.rowpost.postgres.TextRows;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Any table with a key, read with the caller's own rights. Nothing is known of how it gets to its copy. */
final class TableSource implements Source {
    private final Table table;
    private final CatalogTable catalog;
    private final KeyedTable keyed;
    private final Duration lag;
    private final long estimate;
    private final List<Column> keyColumns;
    private final String values;
    private final String isTheKey;

    /** See {@link dev.rowpost.api.CopyReader#matchesKeysByText} for {@code byText}. */
    TableSource(SqlSession session, CatalogTable catalog, Table table, Duration lag, boolean byText)
            throws SQLException {
        this.table = table;
        this.catalog = catalog;
        this.lag = lag;
        keyed = new KeyedTable(session, catalog, catalog.sql(), columns(table.key()));
        keyColumns = table.key().stream()
                .flatMap(name ->
                        table.columns().stream().filter(column -> column.name().equals(name)))
                .toList();
        values = columns(table.columns().stream().map(Column::name).toList()).stream()
                .map(column -> column.textOf(TABLE))
                .collect(Collectors.joining(", ", TABLE + ".xmin, ", ""));
        isTheKey = IntStream.range(0, byText ? keyColumns.size() : 0)
                .mapToObj(i -> " AND " + keyed.key().get(i).textOf(TABLE) + " COLLATE \"C\" = " + TextRows.text(i))
                .collect(Collectors.joining("", "true", ""));
        estimate = session.read(() -> session.query(
                        "SELECT greatest(reltuples, 0)::int8 FROM pg_class WHERE oid = ?::regclass",
                        List.of(catalog.sql()),
                        row -> row.getLong(1)))
                .get(0);
    }

    boolean hasNullKeys() throws SQLException {
        return !keyed.unmatchable(new KeyRange(null, null), 0, 1).isEmpty();
    }

    @Override
    public Table table() {
        return table;
    }

    @Override
    public long estimate() {
        return estimate;
    }

    @Override
    public KeyRange next(@Nullable List<String> after, int rows) throws SQLException {
        return keyed.next(after, rows);
    }

    @Override
    public Digest digest(KeyRange range, List<String> columns, long limit) throws SQLException {
        return keyed.digest(range, columns(columns), limit);
    }

    @Override
    public List<State> rows(KeyRange range) throws SQLException {
        return keyed.select(range, values, row -> state(row, 1));
    }

    @Override
    public List<State> find(List<List<String>> keys) throws SQLException {
        List<State> states = new ArrayList<>();
        for (List<String> key : keys) {
            List<byte @Nullable []> texts = new ArrayList<>();
            key.forEach(text -> texts.add(text.getBytes(UTF_8)));
            states.add(new State(new TextRow(keyColumns, texts), null));
        }
        keyed.lookUp(
                asRows(keys),
                isTheKey + ", " + values,
                row -> row.getBoolean(2) ? states.set(row.getInt(1), state(row, 3)) : states.get(row.getInt(1)));
        return states;
    }

    @Override
    public List<Boolean> contains(List<List<String>> keys) throws SQLException {
        List<Boolean> present = new ArrayList<>(Collections.nCopies(keys.size(), false));
        keyed.lookUp(asRows(keys), isTheKey, row -> present.set(row.getInt(1), row.getBoolean(2)));
        return present;
    }

    @Override
    public Duration lag() {
        return lag;
    }

    @Override
    public Map<Integer, Undelivered> undelivered(List<List<String>> keys) {
        return Map.of();
    }

    @Override
    public long pendingUpTo(long event) {
        return 0;
    }

    private State state(ResultSet row, int version) throws SQLException {
        List<byte @Nullable []> texts = new ArrayList<>(table.columns().size());
        for (int i = 1; i <= table.columns().size(); i++) {
            texts.add(row.getBytes(version + i));
        }
        return new State(new TextRow(table.columns(), texts), row.getString(version));
    }

    private TextRows asRows(List<List<String>> keys) {
        return new TextRows(keys.stream().map(TextRows.Values::of).toList(), IntStream.range(0, keyColumns.size()));
    }

    private List<CatalogColumn> columns(List<String> names) {
        return names.stream().map(name -> catalog.column(name).orElseThrow()).toList();
    }
}
