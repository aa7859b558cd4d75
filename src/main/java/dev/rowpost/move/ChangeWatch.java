package dev.rowpost.move;

import dev.rowpost.api.TableName;
import dev.rowpost.postgres.Quote;
import dev.rowpost.postgres.SqlSession;
import java.sql.SQLException;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Shows whether either database has changed since the last step of a cut-over began. */
public final class ChangeWatch {
    private static final String WRITERS = """
            SELECT string_agg(DISTINCT coalesce('process ' || pid, 'a prepared transaction'), ', ') FROM pg_locks
            WHERE database = (SELECT oid FROM pg_database WHERE datname = current_database()) AND mode IN ('RowExclusiveLock', 'AccessExclusiveLock')
                AND relation IN (SELECT coalesce(relid, t) FROM unnest(?::text[]) name, to_regclass(name) t LEFT JOIN pg_partition_tree(t) ON true)""";

    private final LastLook source;
    private final WriteState before;
    private final SqlSession target;
    private final @Nullable LiveComparison live;
    private final Optional<LateChange> earlyWriters;

    ChangeWatch(
            LastLook source,
            WriteState before,
            SqlSession target,
            Map<TableName, TableName> copies,
            @Nullable LiveComparison live)
            throws SQLException {
        this.source = source;
        this.before = before;
        this.target = target;
        this.live = live;
        earlyWriters = openWriters(copies);
    }

    /** The quick check, for before the target's schema is changed. The source is read only to name the first cause of a change. */
    public Optional<LateChange> checkTarget(Map<TableName, TableName> copies) throws SQLException {
        Optional<LateChange> ofTarget = ofTarget(copies, () -> live != null && live.hasTargetChanged());
        return ofTarget.isEmpty() ? ofTarget : source.take(before).or(() -> ofTarget);
    }

    /** The last check. It ignores DDL in the target, which the end of a move runs itself. */
    public Optional<LateChange> checkBoth(Map<TableName, TableName> copies) throws SQLException {
        Optional<LateChange> ofSource = source.take(before);
        return ofSource.isPresent() ? ofSource : ofTarget(copies, () -> live != null && live.hasTargetWrites());
    }

    private Optional<LateChange> ofTarget(Map<TableName, TableName> copies, SqlSession.Work<Boolean> logShowsChange)
            throws SQLException {
        Optional<LateChange> writers = earlyWriters.isPresent() ? earlyWriters : openWriters(copies);
        return writers.isEmpty() && logShowsChange.run() ? Optional.of(LateChange.OF_TARGET) : writers;
    }

    /** An open transaction that has written to a copy could commit after the last comparison. */
    private Optional<LateChange> openWriters(Map<TableName, TableName> copies) throws SQLException {
        Object names = copies.values().stream().map(Quote::name).toArray(String[]::new);
        return LateChange.ofOpenWriters(
                "target", target.read(() -> target.rows(WRITERS, names)).get(0).get(0));
    }
}
