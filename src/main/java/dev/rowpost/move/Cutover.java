package dev.rowpost.move;

import dev.rowpost.api.ConfigurationException;
import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.api.Table;
import dev.rowpost.postgres.PostgresErrors;
import dev.rowpost.postgres.SqlSession;
import dev.rowpost.sink.DatabaseCopy;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.sql.DataSource;

/** What the cut-over of one queue does besides waiting and verifying. It has a connection to each database. */
public final class Cutover implements AutoCloseable {
    /** The name under which large objects can be left behind. */
    static final String LARGE_OBJECTS = "large-objects";

    /**
     * The source at one moment. Two are equal only if nothing was written to a captured table or a sequence in between.
     *
     * @param writers the open transactions that have written, or an empty text
     */
    public record WriteState(String version, String writers) {}

    /**
     * The outcome.
     *
     * @param sequences those of the target that were moved on
     * @param lacking statements that give the target what it lacks
     */
    public record Result(List<Loss> losses, List<String> sequences, List<String> lacking) {}

    private final String queue;
    private final DatabaseCopy sink;
    private final SqlSession source;
    private final SqlSession target;

    public Cutover(DataSource database, String queue, DatabaseCopy sink) throws SQLException {
        this.queue = queue;
        this.sink = sink;
        source = SqlSession.open(database);
        try {
            target = SqlSession.open(sink.url().dataSource());
        } catch (SQLException e) {
            source.close();
            throw new SinkUnavailableException("the target " + sink.url() + ": " + PostgresErrors.message(e), e);
        }
    }

    public WriteState writeState() throws SQLException {
        return source.read(() -> {
            List<String> state =
                    source.rows("SELECT * FROM rowpost._write_state(?)", queue).get(0);
            return new WriteState(
                    state.get(0) + new Sequences(new Databases(source, target, Map.of())).positions(), state.get(1));
        });
    }

    /** Refuses a name that is neither a relation, a schema nor {@code large-objects}. */
    public void requireNames(List<String> leftBehind) throws SQLException {
        List<Databases.Relation> relations = source.read(() -> Stream.concat(
                        new Databases(source, target, Map.of()).relations("rpm").stream(),
                        Databases.extensionData(source).stream().map(Databases.ExtensionData::relation))
                .toList());
        for (String name : leftBehind) {
            if (!name.equals(LARGE_OBJECTS)
                    && relations.stream()
                            .noneMatch(relation -> covers(name, relation.name().toString()))) {
                throw new ConfigurationException("--leave-behind takes schema.table, a schema or " + LARGE_OBJECTS
                        + ", and the source has no " + name);
            }
        }
    }

    /** Moves the sequences, and looks for what the target lacks. */
    public Result run(List<Table> tables, List<String> leftBehind) throws SQLException {
        Databases databases = new Databases(source, target, sink.copies(tables));
        return source.read(() -> {
            Sequences sequences = new Sequences(databases);
            target.write(() -> {
                sequences.move();
                return true;
            });
            return target.read(() -> new Result(
                    new Losses(databases)
                            .find(queue, tables, name -> leftBehind.stream().anyMatch(given -> covers(given, name))),
                    sequences.moved(),
                    Stream.concat(sequences.lacking().stream(), new Definitions(databases).lacking().stream())
                            .map(sql -> sql + ";")
                            .toList()));
        });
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
