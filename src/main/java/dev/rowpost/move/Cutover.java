package dev.rowpost.move;

import dev.rowpost.api.ConfigurationException;
import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.api.Table;
import dev.rowpost.postgres.PostgresErrors;
import dev.rowpost.postgres.SqlSession;
import dev.rowpost.queue.QueueStore;
import dev.rowpost.sink.DatabaseCopy;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** What the cut-over of one queue does besides waiting and verifying. It has a connection to each database. */
public final class Cutover implements AutoCloseable {
    /** The name under which large objects can be left behind. */
    static final String LARGE_OBJECTS = "large-objects";

    /** The name under which differences of the two schemas can be accepted. */
    static final String SCHEMA_DIFFERENCES = "schema-differences";

    private static final int LOOKS_WITHOUT_LOCKS = 2;
    private static final String MAJOR_VERSION = "SELECT current_setting('server_version_num')::integer / 10000";
    // A write fires each of its triggers, so the queue shows it.
    private static final String ALWAYS_CAPTURED = """
            SELECT tgrelid FROM pg_trigger WHERE starts_with(tgname, '!rowpost_') GROUP BY 1 HAVING bool_and(tgenabled = 'A')""";
    // Changes if one is disabled, even for a moment.
    private static final String TRIGGER_VERSIONS =
            "SELECT sum(hashtextextended(xmin::text, 0)) FROM pg_trigger WHERE starts_with(tgname, '!rowpost_')";

    /**
     * The source at one moment. Two are equal only if nothing was written to a captured table or a sequence in between.
     *
     * @param writers the open transactions that have written, or an empty text
     */
    public record WriteState(String version, String writers) {}

    /** Why the source may have changed during the cut-over, and what to do. */
    public record Change(String problem, String advice) {}

    /**
     * The outcome.
     *
     * @param sequences those of the target that were moved on
     * @param lacking statements that give the target what it lacks
     * @param notes the other differences of its schema, which have no statement and are no loss
     */
    public record Result(List<Loss> losses, List<String> sequences, List<String> lacking, List<String> notes) {}

    private final DataSource database;
    private final String queue;
    private final DatabaseCopy sink;
    private final SqlSession source;
    private final SqlSession target;
    private final Predicate<String> leftBehind;
    private final List<String> givenUp;
    private final SourceWatch watch;
    private int version;
    private @Nullable Schema schemaBefore;

    public Cutover(DataSource database, String queue, DatabaseCopy sink, List<String> leftBehind) throws SQLException {
        givenUp = leftBehind;
        this.leftBehind = name -> leftBehind.stream().anyMatch(given -> covers(given, name));
        this.database = database;
        this.queue = queue;
        this.sink = sink;
        source = SqlSession.open(database);
        watch = new SourceWatch(source);
        try {
            target = SqlSession.open(sink.url().dataSource());
        } catch (SQLException e) {
            source.close();
            throw new SinkUnavailableException("the target " + sink.url() + ": " + PostgresErrors.message(e), e);
        }
    }

    /** The captured tables, after any DDL on them has been recorded. */
    public List<Table> tables() throws SQLException {
        source.write(() -> source.rows("SELECT rowpost._refresh(?)", queue));
        return QueueStore.open(database, queue).catalog().tables();
    }

    public WriteState writeState() throws SQLException {
        return source.read(this::readWriteState);
    }

    private WriteState readWriteState() throws SQLException {
        Sequences sequences = new Sequences(new Databases(source, target, Map.of()));
        List<String> state =
                source.rows("SELECT * FROM rowpost._write_state(?)", queue).get(0);
        return new WriteState(state.get(0) + sequences.positions(), state.get(1));
    }

    /** Refuses a name that is neither a relation, a schema nor one of the two special names. */
    public void requireNames() throws SQLException {
        List<Databases.Relation> relations = source.read(() -> Stream.concat(
                        new Databases(source, target, Map.of()).relations("rpm").stream(),
                        Databases.extensionData(source).stream().map(Databases.ExtensionData::relation))
                .toList());
        for (String name : givenUp) {
            if (!name.equals(LARGE_OBJECTS)
                    && !name.equals(SCHEMA_DIFFERENCES)
                    && relations.stream()
                            .noneMatch(relation -> covers(name, relation.name().toString()))) {
                throw new ConfigurationException("--leave-behind takes schema.table, a schema, " + LARGE_OBJECTS
                        + " or " + SCHEMA_DIFFERENCES + ", and the source has no " + name);
            }
        }
    }

    /** Notes the source's schema, and the rows that can change with no event. Call it before anything is compared. */
    public void watch(List<Table> tables) throws SQLException {
        int targetVersion = Integer.parseInt(target.read(() -> target.firstText(MAJOR_VERSION)));
        Databases databases = new Databases(source, target, Map.of());
        schemaBefore = source.read(() -> {
            version = Math.min(targetVersion, Integer.parseInt(source.firstText(MAJOR_VERSION)));
            Schema schema = Schema.read(source, version, Map.of());
            watch.read(TRIGGER_VERSIONS);
            Set<Long> shownByQueue = new HashSet<>(databases.withPartitions(tables));
            shownByQueue.retainAll(Set.copyOf(source.query(ALWAYS_CAPTURED, List.of(), row -> row.getLong(1))));
            for (Databases.Relation relation : databases.relations("rm")) {
                if (!shownByQueue.contains(relation.oid())
                        && !leftBehind.test(relation.name().toString())) {
                    watch.add(relation);
                }
            }
            return schema;
        });
    }

    /** Moves the sequences, and looks for what the target lacks. */
    public Result run(List<Table> tables) throws SQLException {
        Databases databases = new Databases(source, target, sink.copies(tables));
        return source.read(() -> target.write(() -> {
            Sequences sequences = new Sequences(databases);
            sequences.move();
            List<Loss> losses = new ArrayList<>(new Losses(databases, watch).find(queue, tables, leftBehind));
            Map<String, String> names = databases.copyNames(sequences.copies());
            Schema wanted =
                    names.isEmpty() && schemaBefore != null ? schemaBefore : Schema.read(source, version, names);
            Definitions.Result differences =
                    new Definitions(databases, wanted, Schema.read(target, version, Map.of())).compare(leftBehind);
            if (!leftBehind.test(SCHEMA_DIFFERENCES)) {
                losses.addAll(differences.risks());
            }
            List<String> lacking = new ArrayList<>(differences.statements());
            sequences.lacking().forEach((name, sql) -> {
                if (!leftBehind.test(name.toString())) {
                    lacking.add(sql);
                }
            });
            return new Result(
                    losses,
                    sequences.moved(),
                    lacking.stream().map(sql -> sql + ";").toList(),
                    differences.notes());
        }));
    }

    /**
     * Reads again all that {@link #watch} noted, and then the state. That takes time, in which a table that it has passed
     * may change. So it starts over if any transaction of the server has ended meanwhile. Some servers never stop
     * committing, so the final look locks the tables: a writer then waits, and shows in the state.
     *
     * @param before the state before anything was compared
     * @return empty if the source hasn't changed
     */
    public Optional<Change> lastLook(WriteState before) throws SQLException {
        for (int look = 0; look < LOOKS_WITHOUT_LOCKS; look++) {
            String snapshot = snapshot();
            Optional<Change> change = source.read(() -> look(before));
            if (change.isPresent() || snapshot().equals(snapshot)) {
                return change;
            }
        }
        try {
            return source.read(() -> {
                watch.lockTables();
                return look(before);
            });
        } catch (SQLException e) {
            if (!PostgresErrors.state(e).matches("42501|55P03|40P01")) {
                throw e;
            }
            return Optional.of(new Change(
                    "the server keeps committing, and cutover can't lock the tables whose writes cause no event: "
                            + PostgresErrors.message(e),
                    "Stop all writes, and run cutover again as a role that may write to these tables."));
        }
    }

    private Optional<Change> look(WriteState before) throws SQLException {
        boolean changed =
                watch.hasChanged() || !Schema.read(source, version, Map.of()).equals(schemaBefore);
        WriteState after = changed ? before : readWriteState();
        String writers = after.writers().isEmpty() ? before.writers() : after.writers();
        if (!writers.isEmpty()) {
            return Optional.of(new Change(
                    "an open transaction has written to the source: " + writers, "End it, and run cutover again."));
        }
        return changed || !after.equals(before)
                ? Optional.of(
                        new Change("the source changed during the cut-over", "Stop all writes, and run cutover again."))
                : Optional.empty();
    }

    private String snapshot() throws SQLException {
        return source.read(() -> source.firstText("SELECT pg_current_snapshot()"));
    }

    private static boolean covers(String given, String name) {
        return name.equals(given) || name.startsWith(given + ".");
    }

    @Override
    public void close() {
        source.close();
        target.close();
    }
}
