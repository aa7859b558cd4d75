package dev.rowpost.verify;

import dev.rowpost.api.Table;
import dev.rowpost.event.EventDecoder;
import dev.rowpost.event.TableHistory;
import dev.rowpost.postgres.Digest;
import dev.rowpost.postgres.KeyRange;
import dev.rowpost.postgres.PostgresErrors;
import dev.rowpost.postgres.SqlSession;
import dev.rowpost.queue.State;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/**
 * A captured table with its filter and columns, read through Rowpost's functions, which need no right on it. Or a view, which is read with the caller's own rights. See
 * {@link dev.rowpost.api.CopyReader#matchesKeysByText} for {@code byText}.
 */
final class CaptureSource implements Source {
    private static final Duration LINK_PAUSE = Duration.ofMillis(20);
    private static final int LINK_TRIES = 25;

    /**
     * A captured table or view.
     *
     * @param estimate about how many rows it has, or 0
     */
    record Capture(int id, TableHistory history, long estimate) {}

    private final SqlSession session;
    private final Capture capture;
    private final TableHistory history;
    private final EventDecoder decoder;
    private final boolean byText;
    private boolean deliveryStopped;
    private boolean anyCheckPutOff;
    private long busyNanos;

    CaptureSource(SqlSession session, Capture capture, EventDecoder decoder, boolean byText) {
        this.session = session;
        this.capture = capture;
        this.decoder = decoder;
        this.byText = byText;
        history = capture.history();
    }

    /** Whether delivery couldn't be stopped for a check of some keys, or a view's changes had yet to find theirs. */
    boolean anyCheckPutOff() {
        return anyCheckPutOff;
    }

    /** How long its queries have taken in all. */
    Duration busyTime() {
        return Duration.ofNanos(busyNanos);
    }

    @Override
    public Table table() {
        return history.current();
    }

    @Override
    public long estimate() {
        return capture.estimate();
    }

    @Override
    public KeyRange next(@Nullable List<String> after, int rows) throws SQLException {
        List<List<String>> last =
                read(prefix() + "next(?, ?::text[], ?)", row -> SqlSession.texts(row, 1), array(after), rows);
        return new KeyRange(after, last.isEmpty() ? null : last.get(0));
    }

    @Override
    public Digest digest(KeyRange range, List<String> columns, long limit) throws SQLException {
        String call = prefix() + "digest(?, ?::text[], ?::text[], ?::text[], ?)";
        return read(call, Digest::read, array(range.after()), array(range.last()), array(columns), limit)
                .get(0);
    }

    @Override
    public List<State> rows(KeyRange range) throws SQLException {
        return read(prefix() + "rows(?, ?::text[], ?::text[])", this::state, array(range.after()), array(range.last()));
    }

    @Override
    public List<State> find(List<List<String>> keys) throws SQLException {
        return read(prefix() + "find(?, ?::jsonb, ?)", this::state, json(keys), byText);
    }

    @Override
    public List<Boolean> contains(List<List<String>> keys) throws SQLException {
        List<Boolean> present = new ArrayList<>(Collections.nCopies(keys.size(), true));
        read(prefix() + "absent(?, ?::jsonb, ?)", row -> row.getInt(1), json(keys), byText)
                .forEach(position -> present.set(position, false));
        return present;
    }

    @Override
    public Duration lag() {
        return Duration.ZERO;
    }

    /** An absent row has no version, and a view's row has only a hash of its content. */
    @Override
    public boolean mayRepeat(@Nullable String version) {
        return version == null || history.isView();
    }

    @Override
    public <T> Optional<T> withoutDelivery(SqlSession.Work<T> work) throws SQLException {
        try {
            return session.read(() -> {
                session.run("SELECT rowpost._verify_stop_delivery(" + capture.id() + "); SAVEPOINT stopped");
                deliveryStopped = true;
                return Optional.of(work.run());
            });
        } catch (SQLException e) {
            if (!deliveryStopped && PostgresErrors.state(e).matches("55P03|40P01|57014")) {
                anyCheckPutOff = true;
                return Optional.empty();
            }
            throw e;
        } finally {
            deliveryStopped = false;
        }
    }

    @Override
    public Map<Integer, Undelivered> undelivered(List<List<String>> keys) throws SQLException {
        Map<Integer, Undelivered> events = new HashMap<>();
        Optional<Undelivered> unlinked = history.isView() ? awaitLinks() : Optional.empty();
        if (unlinked.isPresent()) {
            anyCheckPutOff = true;
            IntStream.range(0, keys.size()).forEach(position -> events.put(position, unlinked.get()));
            return events;
        }
        read(
                        prefix() + "undelivered(?, ?::jsonb, ?)",
                        row -> Map.entry(row.getInt(1), new Undelivered(row.getLong(2), row.getBoolean(3))),
                        json(keys),
                        byText)
                .forEach(entry -> events.put(entry.getKey(), entry.getValue()));
        return events;
    }

    @Override
    public long pendingUpTo(long event) throws SQLException {
        return read(prefix() + "pending(?, ?)", row -> row.getLong(1), event).get(0);
    }

    private String prefix() {
        return history.isView() ? "_verify_view_" : "_verify_";
    }

    /**
     * A change beneath a view may affect any key, until its link has run. This waits a moment for the changes that there are
     * now. Returns the newest one that is left.
     */
    private Optional<Undelivered> awaitLinks() throws SQLException {
        long upTo = Long.MAX_VALUE;
        for (int tries = 0; ; tries++) {
            List<Long> newest =
                    read("_verify_view_unlinked(?, ?) WHERE changes > 0", row -> row.getLong("newest"), upTo);
            if (newest.isEmpty() || tries == LINK_TRIES) {
                return newest.stream().findFirst().map(id -> new Undelivered(id, false));
            }
            upTo = newest.get(0);
            LockSupport.parkNanos(LINK_PAUSE.toNanos());
        }
    }

    private State state(ResultSet row) throws SQLException {
        String version = row.getString(1);
        byte[] image = row.getBytes(2);
        if (image == null) {
            throw new IllegalStateException(
                    "a row of " + table().name() + " has a character that Unicode lacks; correct it");
        }
        State state = new State(
                version == null ? decoder.key(history, image, 0) : decoder.row(history, image, 0),
                version,
                !history.isView() || row.getBoolean("readable"));
        if (version != null && history.sawUnknownColumn()) {
            throw new IllegalStateException(
                    "the columns of " + table().name() + " changed meanwhile; run verify again");
        }
        return state;
    }

    /** Each call gives up its locks in the same request, so a client that freezes keeps none on the application's table. */
    private <T> List<T> read(String call, SqlSession.Reader<T> reader, @Nullable Object... arguments)
            throws SQLException {
        List<@Nullable Object> parameters = new ArrayList<>(List.of(capture.id()));
        Collections.addAll(parameters, arguments);
        String query = "SELECT * FROM rowpost." + call;
        long began = System.nanoTime();
        try {
            return deliveryStopped
                    ? session.query(query + "; ROLLBACK TO stopped", parameters, reader)
                    : session.read(() -> session.query(query + "; COMMIT", parameters, reader));
        } finally {
            busyNanos += System.nanoTime() - began;
        }
    }

    private static @Nullable Object array(@Nullable List<String> texts) {
        return texts == null ? null : texts.toArray(String[]::new);
    }

    static String json(List<List<String>> keys) {
        return JsonMapper.shared().writeValueAsString(keys);
    }
}
