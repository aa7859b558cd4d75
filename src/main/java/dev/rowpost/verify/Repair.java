package dev.rowpost.verify;

import dev.rowpost.postgres.PostgresErrors;
import dev.rowpost.postgres.SqlSession;
import dev.rowpost.verify.Difference.Kind;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;

/** Queues an event for each wrong row, in order with the other events of its key. See {@code R__fn_queue_repairs.sql}. */
final class Repair implements Rechecker.Listener {
    /** How long to wait for the transactions that may be inserting a row which looks extra. */
    private static final int WRITER_TRIES = 40;

    private static final long PAUSE_MILLIS = 50;
    private static final int LOCK_TRIES = 20;

    private final SqlSession session;
    private final int capture;
    private final boolean byText;
    private final boolean keepExtra;
    private long queued;
    private boolean busy;

    Repair(SqlSession session, int capture, boolean byText, boolean keepExtra) {
        this.session = session;
        this.capture = capture;
        this.byText = byText;
        this.keepExtra = keepExtra;
    }

    long queued() {
        return queued;
    }

    /** Whether deletes were left out because a transaction that wrote to the table stayed open. */
    boolean foundTableBusy() {
        return busy;
    }

    @Override
    public void confirmed(List<Difference> differences) throws SQLException, InterruptedException {
        List<List<String>> rows = keys(differences, false);
        if (!rows.isEmpty()) {
            queued += Long.parseLong(call("_repair_send(?, ?::jsonb)", capture, CaptureSource.json(rows))
                    .get(0));
        }
        List<List<String>> extra = keys(differences, true);
        if (!keepExtra && !busy && !extra.isEmpty()) {
            delete(extra);
        }
    }

    private void delete(List<List<String>> keys) throws SQLException, InterruptedException {
        List<String> reserved = call("_reserve_deletes(?, ?)", capture, keys.size());
        for (int tries = 0;
                call("_are_running(?::int8[])", reserved.get(1)).get(0).equals("t");
                tries++) {
            if (tries == WRITER_TRIES) {
                busy = true;
                return;
            }
            Thread.sleep(PAUSE_MILLIS);
        }
        queued += Long.parseLong(call(
                        "_repair_delete(?, ?::jsonb, ?, ?::int8[])",
                        capture,
                        CaptureSource.json(keys),
                        byText,
                        reserved.get(0))
                .get(0));
    }

    /** The COMMIT goes in the same request, so a client that freezes keeps no lock. A slow claim or a migration is waited for. */
    private List<String> call(String function, Object... arguments) throws SQLException {
        for (int tries = 1; ; tries++) {
            try {
                return session.write(() -> session.rows("SELECT * FROM rowpost." + function + "; COMMIT", arguments))
                        .get(0);
            } catch (SQLException e) {
                if (tries == LOCK_TRIES || !PostgresErrors.isBusy(e)) {
                    throw e;
                }
            }
        }
    }

    private static List<List<String>> keys(List<Difference> differences, boolean extra) {
        return differences.stream()
                .filter(difference -> (difference.kind() == Kind.EXTRA) == extra)
                .map(difference -> Objects.requireNonNull(difference.key()))
                .toList();
    }
}
