package dev.rowpost.move;

import dev.rowpost.api.ConfigurationException;
import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.api.Table;
import dev.rowpost.api.TableName;
import dev.rowpost.postgres.PostgresErrors;
import dev.rowpost.postgres.Quote;
import dev.rowpost.postgres.SqlSession;
import dev.rowpost.queue.QueueStore;
import dev.rowpost.sink.DatabaseCopy;
import dev.rowpost.verify.QueueCopy;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** What the cut-over of one queue does besides waiting and verifying. It has a connection to each database. */
public final class Cutover implements AutoCloseable {
    /** The name under which large objects can be left behind. */
    static final String LARGE_OBJECTS = "large-objects";

    /** The name under which differences of the two schemas can be accepted. */
    static final String SCHEMA_DIFFERENCES = "schema-differences";

    /** The name under which a move's source may have queues that the target lacks. */
    static final String QUEUES = "queues";

    private static final String WRITERS = """
            SELECT string_agg(DISTINCT coalesce('process ' || pid, 'a prepared transaction'), ', ') FROM pg_locks
            WHERE database = (SELECT oid FROM pg_database WHERE datname = current_database()) AND mode IN ('RowExclusiveLock', 'AccessExclusiveLock')
                AND relation IN (SELECT coalesce(relid, t) FROM unnest(?::text[]) name, to_regclass(name) t LEFT JOIN pg_partition_tree(t) ON true)""";
    private static final String MAJOR_VERSION = "SELECT current_setting('server_version_num')::integer / 10000";

    /**
     * The source at one moment. Two are equal only if nothing was written to a captured table or a sequence in between.
     *
     * @param writers the open transactions that have written, or an empty text
     */
    public record WriteState(String version, String writers) {
        /** Empty if the later state is the same, and neither has an open transaction that has written. */
        public Optional<Change> changeTo(WriteState after) {
            return after.openWriters()
                    .or(this::openWriters)
                    .or(() -> equals(after) ? Optional.empty() : Optional.of(Change.OF_SOURCE));
        }

        Optional<Change> openWriters() {
            return Change.ofOpenWriters("source", writers);
        }
    }

    /** Why a database may have changed during the cut-over, and what to do. */
    public record Change(String problem, String advice) {
        static final Change OF_SOURCE =
                new Change("the source changed during the cut-over", "Stop all writes, and run cutover again.");
        public static final Change OF_TARGET = new Change(
                "the target changed during the cut-over", "Stop whatever writes to it, and run cutover again.");

        /** Empty if the text names no transaction. */
        static Optional<Change> ofOpenWriters(String side, String writers) {
            return writers.isEmpty()
                    ? Optional.empty()
                    : Optional.of(new Change(
                            "an open transaction has written to the " + side + ": " + writers,
                            "End it, and run cutover again."));
        }
    }

    /** Where the target's schema comes from, and what it has by now. */
    public enum Target {
        /** The user has made it, so it may have more than the source's. */
        OF_OWN_QUEUE,
        /** A move has made it, and it still lacks what {@link Move#finish} gives it. */
        FOLLOWING,
        FINISHED
    }

    /**
     * How the schemas differ.
     *
     * @param risks the differences that keep the target from taking the source's place
     * @param sequences those of the target that were moved on
     * @param lacking statements that give the target what it lacks
     * @param notes the other differences of its schema, which have no statement and are no loss
     */
    public record Result(List<Loss> risks, List<String> sequences, List<String> lacking, List<String> notes) {}

    private final DataSource database;
    private final String queue;
    private final DatabaseCopy sink;
    private final SqlSession source;
    private final SqlSession target;
    private final List<String> givenUp;
    private final List<String> otherSchemas;
    private final SchemaReader sourceSchema;
    private final SchemaReader targetSchema;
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
        givenUp = leftBehind;
        this.otherSchemas = otherSchemas;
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
        int version = Math.min(majorVersion(source), majorVersion(target));
        sourceSchema = new SchemaReader(source, version);
        targetSchema = new SchemaReader(target, version);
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
        List<String> state = source.rows(
                        "SELECT * FROM rowpost._write_state(?, ?::text[])", queue, otherSchemas.toArray(String[]::new))
                .get(0);
        return new WriteState(state.get(0) + new Sequences(databases()).positions(otherSchemas), state.get(1));
    }

    /** Refuses a name that is neither a relation, a schema nor one of the special names. */
    public void requireNames() throws SQLException {
        List<Databases.Relation> relations = source.read(() -> Stream.concat(
                        databases().relations("rpm").stream(),
                        Databases.extensionData(source).stream().map(Databases.ExtensionData::relation))
                .toList());
        for (String name : givenUp) {
            if (!name.equals(LARGE_OBJECTS)
                    && !name.equals(SCHEMA_DIFFERENCES)
                    && !name.equals(QUEUES)
                    && relations.stream()
                            .noneMatch(relation -> covers(name, relation.name().toString()))) {
                throw new ConfigurationException("--leave-behind takes schema.table, a schema, " + LARGE_OBJECTS + ", "
                        + QUEUES + " or " + SCHEMA_DIFFERENCES + ", and the source has no " + name);
            }
        }
    }

    /** Refreshes the target's materialized views, which then aren't compared. Returns those that it refreshed. */
    public List<TableName> refreshViews() throws SQLException {
        refreshed = MaterializedViews.refresh(databases(), this::isLeftBehind);
        return refreshed;
    }

    /** Notes the source's schema, and the rows that can change with no event. Call it before anything is compared. */
    public void watch(List<Table> tables) throws SQLException {
        lastLook = source.read(
                () -> new LastLook(databases(), sourceSchema, this::readWriteState, tables, this::needsNoRows));
    }

    /** Looks for data that the queue doesn't carry and the target lacks. */
    public List<Loss> losses(List<Table> tables, Map<TableName, TableName> copies) throws SQLException {
        Databases databases = new Databases(source, target, copies);
        SourceWatch watch = lastLook == null ? new SourceWatch(source) : lastLook.watch();
        return source.read(
                () -> target.write(() -> new Losses(databases, watch).find(queue, tables, this::needsNoRows)));
    }

    /**
     * Looks for what the target's schema lacks, or has in another form.
     *
     * @param moveSequences whether to move the target's sequences up to the source's
     */
    public Result compareSchemas(Map<TableName, TableName> copies, boolean moveSequences, Target kind)
            throws SQLException {
        boolean beforeFinish = kind == Target.FOLLOWING;
        Databases databases = new Databases(source, target, copies);
        return source.read(() -> target.write(() -> {
            Sequences sequences = new Sequences(databases);
            sequences.compare(otherSchemas);
            List<String> moved = moveSequences ? sequences.move() : List.of();
            Schema wanted = sourceSchema.read(databases.copyNames(sequences.copies()));
            Schema found = targetSchema.read();
            Definitions.Result differences = new Definitions(
                            databases,
                            beforeFinish ? wanted.beforeFinish() : wanted,
                            beforeFinish ? found.beforeFinish() : found,
                            kind)
                    .compare(this::isLeftBehind);
            List<String> lacking = new ArrayList<>(differences.statements());
            sequences.lacking().forEach((name, sql) -> {
                if (!isLeftBehind(name.toString())) {
                    lacking.add(sql);
                }
            });
            return new Result(
                    isLeftBehind(SCHEMA_DIFFERENCES) ? List.of() : differences.risks(),
                    moved,
                    lacking.stream().map(sql -> sql + ";").toList(),
                    differences.notes());
        }));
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
        return missing.isEmpty() || isLeftBehind(QUEUES)
                ? List.of()
                : List.of(
                        new Loss(
                                QUEUES,
                                "the target lacks the source's other queues: " + Findings.list(missing),
                                "Run rowpost migrate in the target, and create them there. After the cut-over, repeat their captures there, and let their workers empty the old queues."));
    }

    /** Whether a transaction that has written to one of these copies is open. It could commit after the last comparison. */
    public Optional<Change> targetWriters(Map<TableName, TableName> copies) throws SQLException {
        Object names = copies.values().stream().map(Quote::name).toArray(String[]::new);
        return Change.ofOpenWriters(
                "target", target.read(() -> target.rows(WRITERS, names)).get(0).get(0));
    }

    /** Empty if the source hasn't changed since {@link #watch}, and since it had this state. */
    public Optional<Change> lastLook(WriteState before) throws SQLException {
        return Objects.requireNonNull(lastLook).take(before);
    }

    private Databases databases() {
        return new Databases(source, target, Map.of());
    }

    private boolean isLeftBehind(String name) {
        return Stream.concat(givenUp.stream(), otherSchemas.stream()).anyMatch(given -> covers(given, name));
    }

    private boolean needsNoRows(String name) {
        return isLeftBehind(name)
                || refreshed.stream().anyMatch(view -> view.toString().equals(name));
    }

    private static boolean covers(String given, String name) {
        return name.equals(given) || name.startsWith(given + ".");
    }

    private static String stamp(SqlSession session) throws SQLException {
        return session.read(() -> CatalogCache.stamp(session));
    }

    private static int majorVersion(SqlSession session) throws SQLException {
        return Integer.parseInt(session.read(() -> session.firstText(MAJOR_VERSION)));
    }

    @Override
    public void close() {
        source.close();
        target.close();
    }
}
