package dev.rowpost.move;

import dev.rowpost.postgres.SqlSession;
import java.math.BigInteger;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import tools.jackson.databind.json.JsonMapper;

/** Finds the writes to a queue's tables since it last looked, from the queue's events. See {@code R__fn_verify_changes.sql}. */
final class SourceChanges {
    /**
     * A captured table or view.
     *
     * @param version changes with DDL, a {@code TRUNCATE}, or a change of its triggers
     * @param causes its known reasons for a repair, and its repairs
     * @param hasEvents whether every write makes an event that history keeps
     */
    record Capture(int id, String version, Set<String> causes, boolean hasEvents) {
        /** Whether events show all that has happened to the table since the earlier state. */
        boolean follows(Capture earlier) {
            return version.equals(earlier.version)
                    && hasEvents == earlier.hasEvents
                    && earlier.causes.containsAll(causes);
        }
    }

    /** The sum of the hashes of a table's rows, over these columns and in this snapshot. */
    record RowSum(int capture, List<String> columns, String snapshot, BigInteger total) {}

    private final SqlSession source;
    private final String queue;
    private String lastReading;

    SourceChanges(SqlSession source, String queue) throws SQLException {
        this.source = source;
        this.queue = queue;
        lastReading = reading();
    }

    List<Capture> captures() throws SQLException {
        return source.read(() -> source.query(
                "SELECT * FROM rowpost._verify_versions(?)",
                List.of(queue),
                row -> new Capture(
                        row.getInt(1), row.getString(2), Set.copyOf(SqlSession.texts(row, 3)), row.getBoolean(4))));
    }

    RowSum rowSum(int capture, List<String> columns) throws SQLException {
        List<String> row = source.read(() -> source.rows(
                        "SELECT * FROM rowpost._verify_row_sum(?, ?::text[])", capture, columns.toArray(String[]::new)))
                .get(0);
        return new RowSum(capture, columns, row.get(1), new BigInteger(row.get(0)));
    }

    /**
     * Reports the writes that have committed since the last call, and the keys of all undelivered events.
     *
     * @param keyed the captures whose keys are wanted
     * @param sums those whose sums are
     * @return false if the queue may have dropped some of the events
     */
    boolean read(List<Integer> keyed, List<RowSum> sums, ChangeListener listener) throws SQLException {
        String since = lastReading;
        String until = reading();
        boolean isComplete = source.read(() -> {
            if (!sums.isEmpty()) {
                listener.readFrom(
                        source,
                        "SELECT capture_id, NULL::text[], change FROM rowpost._verify_sum_changes(?, ?::jsonb, ?::jsonb, ?::jsonb)",
                        queue,
                        since,
                        until,
                        json(sums));
            }
            listener.readFrom(
                    source,
                    "SELECT * FROM rowpost._verify_changed_keys(?, ?::jsonb, ?::integer[])",
                    queue,
                    since,
                    keyed.toArray(Integer[]::new));
            return !source.rows("SELECT WHERE rowpost._verify_has_events(?, ?::jsonb)", queue, since)
                    .isEmpty();
        });
        lastReading = until;
        return isComplete;
    }

    private String reading() throws SQLException {
        return source.read(() -> source.rows("SELECT rowpost._verify_reading(?)", queue))
                .get(0)
                .get(0);
    }

    private static String json(List<RowSum> sums) {
        return JsonMapper.shared()
                .writeValueAsString(sums.stream()
                        .map(sum ->
                                Map.of("capture", sum.capture(), "columns", sum.columns(), "snapshot", sum.snapshot()))
                        .toList());
    }
}
