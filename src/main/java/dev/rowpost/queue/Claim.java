package dev.rowpost.queue;

import static dev.rowpost.queue.jooq.Tables.QUEUE;
import static org.jooq.impl.DSL.val;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.jooq.Record;
import org.jooq.exception.DataAccessException;

/**
 * One transaction that holds lanes, reads their oldest events and marks them. A living worker always commits it, even
 * with nothing to mark, so one that ends otherwise shows the next holder that a worker died there.
 */
public final class Claim implements AutoCloseable {
    // xmax is read by the scan, before this transaction's lock overwrites it. The lanes are put in order first, so that
    // no more are looked into than are taken. Dead rows lie at a lane's old end, so the look starts from the other.
    private static final String LOCK_LANES = """
            SELECT locked.lane, crashes, holder::text::bigint, abandoned OR rowpost._was_abandoned(holder),
                pg_current_xact_id()::xid::text::bigint
            FROM (SELECT lane FROM {0} ORDER BY lane < {1}, lane OFFSET 0) turn, LATERAL (
                SELECT lane, crashes, abandoned, xmax AS holder FROM {0}
                WHERE lane = turn.lane AND (SELECT id FROM @pending p WHERE lane = turn.lane ORDER BY id DESC LIMIT 1) IS NOT NULL
                FOR UPDATE SKIP LOCKED
            ) locked LIMIT (SELECT {2})""";
    private static final String SURROUNDINGS = """
            SELECT paused, outage IS NOT NULL, CASE WHEN keep_processed > '0' THEN history_slot ELSE 0 END,
                EXISTS (SELECT FROM {1} WHERE lane = ANY ((SELECT {2}::smallint[])::smallint[])), rowpost._open_segments(q.id),
                ARRAY(SELECT unnest(ARRAY[capture_id, fingerprint]) FROM rowpost._fingerprints({3}, {4}::integer[]))
            FROM {0} q WHERE q.id = {3}""";
    // Mostly none is parked, and one pass over the index finds that out far sooner than a look for each key.
    private static final String FIRST_PARKED = """
            WITH keys (hashes) AS MATERIALIZED (SELECT {1}::bigint[])
            SELECT hash, p.id, p.status = 'covered', ARRAY[]::text[] FROM unnest((TABLE keys)) hash,
                LATERAL (SELECT id, status FROM {0} WHERE key_hash = hash ORDER BY id LIMIT 1) p
            WHERE (SELECT key_hash FROM {0} WHERE key_hash = ANY ((TABLE keys)::bigint[]) ORDER BY key_hash LIMIT 1) IS NOT NULL""";
    private static final String PARKED_BY_VALUE = """
            SELECT key_hash, id, covered, ARRAY(
                SELECT key OPERATOR(rowpost.->) name FROM unnest(OPERATOR(rowpost.@) key) name WHERE rowpost._is_portable(key))
            FROM (
                SELECT key_hash, min(id) AS id, status = 'covered' AS covered, key
                FROM {0} WHERE key_hash = ANY ({1}::bigint[]) GROUP BY key_hash, 3, key
            ) keys""";

    private final Transaction transaction;
    private final Storage queue;
    private List<Lane> lanes = List.of();
    private OpenSegments segments = new OpenSegments(List.of());
    private long xid;
    private volatile boolean lost;

    Claim(DataSource source, Storage queue, Duration timeout) {
        this.queue = queue;
        transaction =
                Transaction.begin(source, timeout, Transaction.PLANNER + Transaction.named("claim", queue, timeout));
    }

    /** Locks at most this many lanes that have events and no holder, going round from the first. */
    public List<Lane> lockLanes(int first, int most) {
        segments = OpenSegments.read(transaction, queue);
        lanes = transaction.frequent().fetch(this::lane, segments.fill(LOCK_LANES, queue), queue.lanes(), first, most);
        return lanes;
    }

    public List<Lane> lanes() {
        return lanes;
    }

    /** This transaction, as a later claim would see it in {@link Lane#lastHolder()}. */
    public long xid() {
        return xid;
    }

    /** Records that the last claim on these lanes died. Commit before reading, or the next death forgets this one. */
    public void noteAbandoned(List<Lane> abandoned, List<Lane> blamed, boolean forCopy) {
        transaction
                .sql()
                .execute(
                        "SELECT rowpost._note_abandoned(?, ?::smallint[], ?::smallint[], ?, ?::integer[])",
                        queue.name(),
                        ArrayText.of(abandoned, Lane::number),
                        ArrayText.of(blamed, Lane::number),
                        forCopy,
                        ArrayText.of(Limits.DEPTH_BY_DEATHS, Integer::longValue));
    }

    /** Locks and reads the oldest events of some of the claim's lanes. From here on only those count as its own. */
    public List<ClaimedEvent> read(List<Lane> chosen, Limits limits) {
        lanes = chosen;
        return new EventReader(transaction, queue).read(segments, chosen, limits);
    }

    public Surroundings surroundings(List<ClaimedEvent> events) {
        Set<Integer> captures = new HashSet<>();
        events.forEach(event -> captures.add(event.captureId()));
        String held = ArrayText.of(lanes, Lane::number);
        String used = ArrayText.of(captures, Integer::longValue);
        return transaction
                .frequent()
                .fetch(this::surroundingsOf, SURROUNDINGS, QUEUE, queue.parked(), held, queue.id(), used)
                .get(0);
    }

    /** By hash, the parked events of these events' keys: the first one, or by value an entry for each distinct key. */
    public Map<Long, List<ParkedKey>> parked(List<ClaimedEvent> events, boolean byValue) {
        Set<Long> hashes = new HashSet<>();
        events.forEach(event -> hashes.add(event.keyHash()));
        Map<Long, List<ParkedKey>> parked = new HashMap<>();
        for (Record row : transaction
                .sql()
                .fetch(
                        byValue ? PARKED_BY_VALUE : FIRST_PARKED,
                        queue.parked(),
                        val(ArrayText.of(hashes, Long::longValue)))) {
            List<String> values = Arrays.stream(row.get(3, String[].class))
                    .map(String::valueOf)
                    .sorted()
                    .toList();
            parked.computeIfAbsent(row.get(0, Long.class), hash -> new ArrayList<>())
                    .add(new ParkedKey(row.get(1, Long.class), row.get(2, Boolean.class), values));
        }
        return parked;
    }

    /** A number for each lane, which no other queue or database shares. Sorted. */
    public List<Long> fences() {
        return lanes.stream()
                .map(lane -> queue.uid().getLeastSignificantBits() ^ lane.number())
                .sorted()
                .toList();
    }

    /** Returns if the transaction is alive. Any thread may ask while the events are being delivered. */
    public void confirm() {
        alive(() -> transaction.frequent().fetch(row -> true, "SELECT"));
    }

    /** A clone has the same names and ids, but its server started at another microsecond. */
    public boolean isSameDatabase(Connection other) throws SQLException {
        String identity = "SELECT pg_catalog.concat(extract(epoch FROM pg_catalog.pg_postmaster_start_time()), ' ',"
                + " pg_catalog.current_database())";
        try (Statement statement = other.createStatement();
                ResultSet theirs = statement.executeQuery(identity)) {
            return theirs.next()
                    && theirs.getString(1).equals(alive(() -> transaction.sql().fetchValue(identity)));
        }
    }

    /** Whether an event with this id follows the given one in its key, and is not marked yet. */
    public boolean isFollowedBy(ClaimedEvent event, long id) {
        return id > event.id()
                && alive(() -> transaction
                                .sql()
                                .fetchExists(
                                        queue.pending(),
                                        queue.pending().LANE.eq(event.lane()),
                                        queue.pending().ID.eq(id),
                                        queue.pending().KEY_HASH.eq(event.keyHash()))
                        || transaction
                                .sql()
                                .fetchExists(
                                        queue.parked(),
                                        queue.parked().ID.eq(id),
                                        queue.parked().KEY_HASH.eq(event.keyHash())));
    }

    /** Whether a question to the source has failed since the events were read. */
    public boolean isLost() {
        return lost;
    }

    /** Lends the connection to a handler, with the planner as the application knows it. Call {@link #takeBack()}. */
    public Connection lend() {
        alive(() -> transaction.sql().execute(Transaction.USUAL_PLANNER));
        return transaction.connection();
    }

    public void takeBack() {
        alive(() -> transaction.sql().execute(Transaction.PLANNER));
    }

    public void mark(Marks marks, short historySlot) {
        new Marker(transaction, queue, historySlot).apply(marks, lanes);
    }

    public void commit() {
        transaction.commit();
    }

    @Override
    public void close() {
        transaction.close();
    }

    private Surroundings surroundingsOf(ResultSet row) throws SQLException {
        Long[] pairs = (Long[]) row.getArray(6).getArray();
        Map<Integer, Long> fingerprints = new HashMap<>();
        for (int i = 0; i < pairs.length; i += 2) {
            fingerprints.put(pairs[i].intValue(), pairs[i + 1]);
        }
        boolean whole = OpenSegments.of(row, 5).equals(segments);
        return new Surroundings(
                row.getBoolean(1), row.getBoolean(2), row.getShort(3), row.getBoolean(4), whole, fingerprints);
    }

    private Lane lane(ResultSet row) throws SQLException {
        xid = row.getLong(5);
        return new Lane(row.getShort(1), row.getInt(2), row.getLong(3), row.getBoolean(4));
    }

    private synchronized <T> T alive(Supplier<T> question) {
        try {
            return question.get();
        } catch (DataAccessException e) {
            lost = true;
            throw new ClaimLostException(e);
        }
    }
}
