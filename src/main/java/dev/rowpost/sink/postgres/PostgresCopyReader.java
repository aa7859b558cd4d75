package dev.rowpost.sink.postgres;

import static dev.rowpost.sink.postgres.TargetChecks.INTEGER;
import static dev.rowpost.sink.postgres.TargetChecks.TEXT;

import dev.rowpost.api.Column;
import dev.rowpost.api.ConfigurationException;
import dev.rowpost.api.Row;
import dev.rowpost.api.Table;
import dev.rowpost.postgres.BadValues;
import dev.rowpost.postgres.CatalogColumn;
import dev.rowpost.postgres.CatalogTable;
import dev.rowpost.postgres.Digest;
import dev.rowpost.postgres.KeyRange;
import dev.rowpost.postgres.KeyedTable;
import dev.rowpost.postgres.PostgresErrors;
import dev.rowpost.postgres.PostgresUrl;
import dev.rowpost.postgres.SqlSession;
import dev.rowpost.postgres.TargetServer;
import dev.rowpost.sink.SortedCopy;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a table back for verify and repairs, whether the sink wrote it or someone else did. It needs only {@code SELECT}. A worker
 * may create or alter the table meanwhile.
 */
public final class PostgresCopyReader implements SortedCopy {
    /** Looks the copy up in the catalog, inside a transaction. Empty if it doesn't exist yet. */
    @FunctionalInterface
    public interface Finder {
        Optional<CatalogTable> find(SqlSession session) throws SQLException;
    }

    @FunctionalInterface
    private interface Query<T> {
        T run(OpenTable found) throws SQLException;
    }

    private record OpenTable(
            CatalogTable target, KeyedTable copy, Map<String, CatalogColumn> columns, RowComparison comparison) {}

    private static final String UNDEFINED_COLUMN = "42703";

    /** A repair's step holds up one of the queue's threads, so it rather tries again later. */
    private static final Duration STEP_LOCK_WAIT = Duration.ofMillis(250);

    private final SqlSession session;
    private final Runnable release;
    private final Table table;
    private final Finder finder;
    private final Function<SQLException, RuntimeException> failure;
    private @Nullable OpenTable found;

    /** The last that was found. While the copy stays the same, its comparison keeps what it has learned of the types. */
    private @Nullable OpenTable paired;

    private @Nullable List<String> position;
    private boolean pastLastKey;
    private long unmatchable;

    private PostgresCopyReader(
            SqlSession session,
            Runnable release,
            Table table,
            Finder finder,
            Function<SQLException, RuntimeException> failure) {
        this.session = session;
        this.release = release;
        this.table = table;
        this.finder = finder;
        this.failure = failure;
    }

    /** Takes the source's table, and what to throw for an error of the target. */
    public static PostgresCopyReader open(
            PostgresUrl url, Table table, Finder finder, Function<SQLException, RuntimeException> failure) {
        try {
            SqlSession session = SqlSession.open(url.dataSource());
            return new PostgresCopyReader(session, session::close, table, finder, failure);
        } catch (SQLException e) {
            throw failure.apply(e);
        }
    }

    /** Reads on a pooled connection. The same thread must close it, and any may use it. */
    static PostgresCopyReader borrow(
            TargetConnections connections,
            Table table,
            Finder finder,
            Function<SQLException, RuntimeException> failure) {
        try {
            TargetServer.Loan loan = connections.borrowWithoutDeadline();
            try {
                SqlSession session = new SqlSession(loan.connection());
                Runnable release = () -> {
                    session.rollback();
                    loan.close();
                };
                return new PostgresCopyReader(session, release, table, finder, failure);
            } catch (SQLException e) {
                loan.close();
                throw e;
            }
        } catch (SQLException e) {
            throw failure.apply(e);
        }
    }

    /** The same, until the time limit. */
    static PostgresCopyReader borrow(
            TargetConnections connections,
            Duration limit,
            Table table,
            Finder finder,
            Function<SQLException, RuntimeException> failure) {
        try {
            TimedSession timed = connections.borrow(() -> limit);
            // An abort alone would leave the query running in the target.
            timed.session().setTimeouts(limit, STEP_LOCK_WAIT);
            return new PostgresCopyReader(
                    timed.session(), timed::close, table, finder, e -> failure.apply(timed.explain(e)));
        } catch (SQLException e) {
            throw failure.apply(e);
        }
    }

    @Override
    public long count() {
        return run(0L, opened -> opened.copy().count());
    }

    @Override
    public List<Entry> scan(int limit) {
        return run(List.of(), opened -> {
            List<List<String>> keys = pastLastKey ? List.of() : opened.copy().keys(position, 0, limit);
            if (!keys.isEmpty()) {
                position = keys.get(keys.size() - 1);
                return entries(opened, keys);
            }
            pastLastKey = true;
            List<String> labels = opened.copy().unmatchable(new KeyRange(null, null), unmatchable, limit);
            unmatchable += labels.size();
            return labels.stream().map(label -> new Entry(label, null)).toList();
        });
    }

    /** A position is the texts of a key, as in a {@link KeyRange}. */
    @Override
    public Optional<Page> scanFrom(@Nullable List<String> after, int limit) {
        return Optional.of(run(new Page(List.of(), null), opened -> {
            List<List<String>> keys = opened.copy().keys(after, 0, limit);
            KeyRange range = new KeyRange(after, keys.size() < limit ? null : keys.get(limit - 1));
            List<Entry> entries = new ArrayList<>(entries(opened, keys));
            opened.copy().unmatchable(range, 0, limit).forEach(label -> entries.add(new Entry(label, null)));
            return new Page(entries, range.last());
        }));
    }

    private List<Entry> entries(OpenTable opened, List<List<String>> keys) throws SQLException {
        Map<Integer, Pattern> padding = padding(opened.copy().key());
        List<List<String>> plain =
                keys.stream().map(key -> unpadded(key, padding)).toList();
        List<Boolean> foreign = matchesKeysByText()
                ? Collections.nCopies(keys.size(), false)
                : opened.comparison().changedBySourceType(plain);
        return IntStream.range(0, keys.size())
                .mapToObj(i -> new Entry(String.join(", ", keys.get(i)), foreign.get(i) ? null : plain.get(i)))
                .toList();
    }

    @Override
    public Optional<KeyRange> peek(int rows) {
        return pastLastKey
                ? Optional.empty()
                : run(Optional.empty(), opened -> Optional.of(opened.copy().next(position, rows)));
    }

    @Override
    public void skip(KeyRange range) {
        position = range.last();
        pastLastKey = position == null;
    }

    @Override
    public Optional<Digest> digest(KeyRange range, List<String> columns, long limit) {
        return run(Optional.empty(), opened -> {
            List<CatalogColumn> paired = columns.stream()
                    .filter(opened.comparison()::trustsEqualTexts)
                    .flatMap(name -> Optional.ofNullable(opened.columns().get(name)).stream())
                    .toList();
            return paired.size() < columns.size()
                    ? Optional.empty()
                    : BadValues.attempt(() -> opened.copy().digest(range, paired, limit));
        });
    }

    @Override
    public List<Optional<List<String>>> compare(List<Row> rows) {
        // The comparison must use the columns that the copy has now.
        found = null;
        return run(
                Collections.nCopies(rows.size(), Optional.empty()),
                opened -> opened.comparison().compare(rows));
    }

    @Override
    public List<Boolean> contains(List<Row> keys) {
        return run(
                Collections.nCopies(keys.size(), false),
                opened -> opened.comparison().contains(keys));
    }

    @Override
    public boolean matchesKeysByText() {
        return run(
                false,
                opened -> table.columns().stream()
                        .filter(column -> table.key().contains(column.name()))
                        .allMatch(column -> {
                            CatalogColumn copy =
                                    Objects.requireNonNull(opened.columns().get(column.name()));
                            return !copy.hasEquivalentTexts()
                                    && (copy.type().equals(column.sqlType())
                                            || copy.base().matches(TEXT)
                                            || (copy.base().matches(INTEGER)
                                                    && column.baseSqlType().matches(INTEGER)));
                        }));
    }

    @Override
    public void close() {
        release.run();
    }

    /** Takes off the zeros or spaces that the copy's type adds to a key, where the source's type has none. */
    private Map<Integer, Pattern> padding(List<CatalogColumn> columns) {
        Map<Integer, Pattern> byPlace = new HashMap<>();
        for (Column column : table.columns()) {
            int place = table.key().indexOf(column.name());
            String base = place < 0 ? "" : columns.get(place).base();
            if (base.equals("numeric") && column.baseSqlType().matches(INTEGER)) {
                byPlace.put(place, Pattern.compile("\\.0+$"));
            } else if (base.equals("bpchar") && column.baseSqlType().matches("text|character varying.*")) {
                byPlace.put(place, Pattern.compile(" +$"));
            }
        }
        return byPlace;
    }

    private static List<String> unpadded(List<String> key, Map<Integer, Pattern> padding) {
        List<String> texts = new ArrayList<>(key);
        padding.forEach((place, pattern) ->
                texts.set(place, pattern.matcher(key.get(place)).replaceFirst("")));
        return texts;
    }

    private <T> T run(T ifAbsent, Query<T> query) {
        try {
            if (found != null) {
                try {
                    return query.run(found);
                } catch (SQLException e) {
                    if (!PostgresErrors.state(e).equals(UNDEFINED_COLUMN)) {
                        throw e;
                    }
                }
            }
            found = session.read(this::find).orElse(null);
            return found == null ? ifAbsent : query.run(found);
        } catch (SQLException e) {
            throw failure.apply(e);
        }
    }

    private Optional<OpenTable> find() throws SQLException {
        Optional<CatalogTable> target = finder.find(session);
        return target.isEmpty() ? Optional.empty() : Optional.of(pair(target.get()));
    }

    private OpenTable pair(CatalogTable target) throws SQLException {
        Map<String, CatalogColumn> columns =
                new HashMap<>(Binding.of(table, target, null).columns());
        for (Column column : table.columns()) {
            if (table.key().contains(column.name()) && !columns.containsKey(column.name())) {
                // The copy follows a rename only with the next event.
                columns.put(
                        column.name(),
                        column.formerNames().stream()
                                .flatMap(name -> target.column(name).stream())
                                .findFirst()
                                .orElseThrow(() -> new ConfigurationException("the copy " + target.name()
                                        + " lacks the key column " + column.name() + "; add and fill it")));
            }
        }
        Binding binding = new Binding(table, target, columns);
        KeyedTable copy = new KeyedTable(session, target, binding.rowsSql(), binding.key());
        if (paired == null
                || !paired.columns().equals(columns)
                || !paired.target().equals(target)) {
            paired = new OpenTable(target, copy, columns, new RowComparison(session, table, copy, columns));
        }
        return paired;
    }
}
