package dev.rowpost.move;

import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.api.Table;
import dev.rowpost.api.TableName;
import dev.rowpost.postgres.PostgresErrors;
import dev.rowpost.postgres.SqlSession;
import dev.rowpost.queue.QueueStore;
import dev.rowpost.sink.DatabaseCopy;
import dev.rowpost.verify.QueueCopy;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** A connection to each database of a cut-over, and the questions that its steps ask of them. */
public final class Cutover implements AutoCloseable {

    private final DataSource database;
    private final String queue;
    private final DatabaseCopy sink;
    private final SqlSession source;
    private final SqlSession target;
    private final LeftBehind leftBehind;
    private final SchemaComparison schemas;
    private final CatalogCache<Map<TableName, TableName>> copies = new CatalogCache<>();
    private final CatalogCache<List<DatabaseCopy.Flaw>> flaws = new CatalogCache<>();
    private List<TableName> refreshed = List.of();
    private @Nullable LastLook lastLook;

    /**
     * Connects to both databases.
     *
     * @param leftBehind the names that the user has given up
     * @param otherSchemas those that are no part of the move. They are left behind, and writes to them may go on.
     */
    public Cutover(
            DataSource database, String queue, DatabaseCopy sink, List<String> leftBehind, List<String> otherSchemas)
            throws SQLException {
        this.leftBehind = new LeftBehind(leftBehind, otherSchemas);
        this.database = database;
        this.queue = queue;
        this.sink = sink;
        source = SqlSession.open(database);
        try {
            target = SqlSession.open(sink.url().dataSource());
        } catch (SQLException e) {
            source.close();
            throw new SinkUnavailableException("the target " + sink.url() + ": " + PostgresErrors.message(e), e);
        }
        schemas = new SchemaComparison(source, target, this.leftBehind);
    }

    public DataSource targetDatabase() {
        return sink.url().dataSource();
    }

    /** The captured tables, after any DDL on them has been recorded. */
    public List<Table> tables() throws SQLException {
        source.write(() -> source.rows("SELECT rowpost._refresh(?)", queue));
        return QueueStore.open(database, queue).catalog().tables();
    }

    /** The copy of each of these tables that has one. */
    public Map<TableName, TableName> copies(List<Table> tables) throws SQLException {
        return copies.get(List.of(stamp(target), tables), () -> sink.copies(tables));
    }

    /** As {@link QueueCopy#flaws}. Only for a column that is no longer captured does that read rows. */
    public List<DatabaseCopy.Flaw> flaws(QueueCopy copy, List<QueueCopy.Result> results) throws SQLException {
        List<Table> tables = results.stream().map(one -> one.left().table()).toList();
        return results.stream().allMatch(QueueCopy.Result::clean)
                        && tables.stream()
                                .allMatch(table -> table.formerColumns().isEmpty())
                ? flaws.get(List.of(stamp(source), stamp(target), tables), () -> copy.flaws(results))
                : copy.flaws(results);
    }

    public WriteState writeState() throws SQLException {
        return source.read(this::readWriteState);
    }

    private WriteState readWriteState() throws SQLException {
        List<String> otherSchemas = leftBehind.otherSchemas();
        List<String> state = source.rows(
                        "SELECT * FROM rowpost._write_state(?, ?::text[])", queue, otherSchemas.toArray(String[]::new))
                .get(0);
        return new WriteState(state.get(0) + new Sequences(databases()).positions(otherSchemas), state.get(1));
    }

    /** Refuses a name to leave behind that the source doesn't have. */
    public void requireNames() throws SQLException {
        leftBehind.requireNames(databases());
    }

    /** Refreshes the target's materialized views, which then aren't compared. Returns those that it refreshed. */
    public List<TableName> refreshViews() throws SQLException {
        refreshed = MaterializedViews.refresh(databases(), leftBehind::includes);
        return refreshed;
    }

    /**
     * Starts to watch both databases for changes. Call it before anything is compared.
     *
     * @param before the source's state when the queue was empty
     * @param live the comparison that logs the target's writes, if there is one
     */
    public ChangeWatch watch(List<Table> tables, WriteState before, @Nullable LiveComparison live) throws SQLException {
        lastLook = source.read(() ->
                new LastLook(databases(), schemas.sourceSchema(), this::readWriteState, tables, this::needsNoRows));
        return new ChangeWatch(lastLook, before, target, copies(tables), live);
    }

    /** Looks for data that the queue doesn't carry and the target lacks. */
    public List<Loss> losses(List<Table> tables, Map<TableName, TableName> copies) throws SQLException {
        Databases databases = new Databases(source, target, copies);
        SourceWatch watch = lastLook == null ? new SourceWatch(source) : lastLook.watch();
        return source.read(
                () -> target.write(() -> new Losses(databases, watch).find(queue, tables, this::needsNoRows)));
    }

    public SchemaComparison schemas() {
        return schemas;
    }

    /** After a move: the source's other queues that the target lacks. A call of {@code emit} would fail there. */
    public List<Loss> missingQueues() throws SQLException {
        String names = "SELECT name FROM rowpost._queue ORDER BY 1";
        List<String> missing =
                new ArrayList<>(source.read(() -> source.query(names, List.of(), row -> row.getString(1))));
        missing.remove(queue);
        missing.removeAll(target.read(
                () -> target.firstText("SELECT to_regnamespace('rowpost')").isEmpty()
                        ? List.<String>of()
                        : target.query(names, List.of(), row -> row.getString(1))));
        return missing.isEmpty() || leftBehind.includes(LeftBehind.QUEUES)
                ? List.of()
                : List.of(
                        new Loss(
                                LeftBehind.QUEUES,
                                "the target lacks the source's other queues: " + Findings.list(missing),
                                "Run rowpost migrate in the target, and create them there. After the cut-over, repeat their captures there, and let their workers empty the old queues."));
    }

    private Databases databases() {
        return new Databases(source, target, Map.of());
    }

    private boolean needsNoRows(String name) {
        return leftBehind.includes(name)
                || refreshed.stream().anyMatch(view -> view.toString().equals(name));
    }

    private static String stamp(SqlSession session) throws SQLException {
        return session.read(() -> CatalogCache.stamp(session));
    }

    @Override
    public void close() {
        source.close();
        target.close();
    }
}
