package dev.rowpost.verify;

import dev.rowpost.postgres.PostgresErrors;
import dev.rowpost.verify.Difference.Kind;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;

/** Queues an event for each wrong row, in order with the other events of its key. */
final class Repair implements Rechecker.Listener {
    private static final int DELETES_AT_ONCE = 1000;

    // Writers queue behind each try. The last outlasts the default deadlock_timeout, after which autovacuum is
    // cancelled.
    private static final List<Integer> LOCK_MILLIS = List.of(100, 100, 200, 200, 400, 1200);

    private final CaptureSource source;
    private final boolean keepExtra;
    private long queued;
    private boolean busy;

    Repair(CaptureSource source, boolean keepExtra) {
        this.source = source;
        this.keepExtra = keepExtra;
    }

    long queued() {
        return queued;
    }

    /** Whether deletes were left out because a transaction kept writing to the table. */
    boolean foundTableBusy() {
        return busy;
    }

    @Override
    public void confirmed(List<Difference> differences) throws SQLException, InterruptedException {
        List<List<String>> rows = keys(differences, false);
        if (!rows.isEmpty()) {
            queued += source.send(rows);
        }
        List<List<String>> extra = keepExtra ? List.of() : keys(differences, true);
        for (int from = 0; from < extra.size() && !busy; from += DELETES_AT_ONCE) {
            busy = !delete(extra.subList(from, Math.min(extra.size(), from + DELETES_AT_ONCE)));
        }
    }

    private boolean delete(List<List<String>> keys) throws SQLException, InterruptedException {
        for (int millis : LOCK_MILLIS) {
            try {
                queued += source.delete(keys, millis);
                return true;
            } catch (SQLException e) {
                if (!PostgresErrors.state(e).matches("55P03|40P01")) {
                    throw e;
                }
                Thread.sleep(Math.min(200, millis));
            }
        }
        return false;
    }

    private static List<List<String>> keys(List<Difference> differences, boolean extra) {
        return differences.stream()
                .filter(difference -> (difference.kind() == Kind.EXTRA) == extra)
                .map(difference -> Objects.requireNonNull(difference.key()))
                .toList();
    }
}
