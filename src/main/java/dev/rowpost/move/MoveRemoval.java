package dev.rowpost.move;

import dev.rowpost.api.ConfigurationException;
import dev.rowpost.postgres.PostgresUrl;
import dev.rowpost.postgres.SqlSession;
import dev.rowpost.schema.SchemaVersion;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Removes a move from both databases, at whatever step it is. The source comes first, so a second run finds the rest. */
public final class MoveRemoval {
    /** The outcome in the source, and lines that tell the user what was done. */
    public record Result(Uninstall.Result source, List<String> lines) {}

    private static final Duration LOCK_WAIT = Duration.ofSeconds(1);

    private MoveRemoval() {}

    public static Result run(PostgresUrl sourceUrl, PostgresUrl targetUrl, boolean force) throws SQLException {
        try (Sessions sessions = new Sessions()) {
            SqlSession source = sessions.open(sourceUrl);
            SqlSession target = sessions.open(targetUrl);
            if (!MoveLock.RUNNING.take(sessions.open(targetUrl), LOCK_WAIT)) {
                throw new IllegalStateException("`rowpost move` to this target is running; stop it first");
            }
            Optional<MoveRecord> move = target.read(() -> MoveRecord.read(target));
            String uid = source.read(() -> MoveRecord.queueUid(source));
            if (move.isPresent()
                    && !(uid.isEmpty()
                            ? move.get().source().equals(source.read(() -> MoveRecord.sourceName(source)))
                            : move.get().queueUid().equals(uid))) {
                throw new ConfigurationException("the target's move is from the database "
                        + move.get().source() + ", and the source's queues aren't its own; check both URLs");
            }
            // A cut-over leaves the queue paused, and may have removed the target's record.
            if (move.isEmpty()
                    && !uid.isEmpty()
                    && !force
                    && source.read(() -> source.rows(
                                    "SELECT FROM rowpost._queue WHERE name = ? AND paused", MoveRecord.QUEUE))
                            .isEmpty()) {
                throw new ConfigurationException(
                        "this target has no move, and the source's move hasn't been cut over; check --to, or add --force to give that move up");
            }
            // After a cut-over, an undelivered event is a write that went to the old database.
            boolean isGivenUp =
                    move.filter(one -> one.state() != MoveState.FINISHED).isPresent();
            List<String> lines = new ArrayList<>();
            Uninstall.Result result = fromSource(source, isGivenUp, force, lines);
            if (result.removed()) {
                lines.add(
                        TargetCleanup.run(targetUrl, target)
                                ? "The target has nothing of Rowpost's."
                                : "The target keeps the schema rowpost_target, because it has tables that another queue's sink may need.");
                if (isGivenUp) {
                    lines.add("The move was not cut over. The target keeps the tables that were copied, which may lack"
                            + " rows, indexes and triggers: don't start the application there.");
                }
            }
            return new Result(result, lines);
        }
    }

    private static Uninstall.Result fromSource(SqlSession source, boolean isGivenUp, boolean force, List<String> lines)
            throws SQLException {
        if (source.read(() -> source.firstText("SELECT to_regnamespace('rowpost')"))
                .isEmpty()) {
            lines.add("Rowpost is not installed in the source.");
            return new Uninstall.Result(true, List.of(), List.of());
        }
        source.read(() -> {
            SchemaVersion.require(source.connection());
            return true;
        });
        List<String> queues =
                source.read(() -> source.query("SELECT name FROM rowpost._queue", List.of(), row -> row.getString(1)));
        if (queues.stream().anyMatch(name -> !name.equals(MoveRecord.QUEUE))) {
            if (queues.contains(MoveRecord.QUEUE)) {
                source.write(
                        () -> source.rows("SELECT rowpost.drop_queue(?, ?)", MoveRecord.QUEUE, isGivenUp || force));
            }
            lines.add("The queue move is dropped. Rowpost stays in the source, which has other queues.");
            return new Uninstall.Result(true, List.of(), List.of());
        }
        Uninstall.Result result = Uninstall.run(source, force, isGivenUp ? MoveRecord.QUEUE : "");
        if (result.removed()) {
            lines.add(Uninstall.REMOVED);
        }
        return result;
    }
}
