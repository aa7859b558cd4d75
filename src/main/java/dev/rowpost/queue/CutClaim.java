package dev.rowpost.queue;

import static dev.rowpost.queue.jooq.Tables.CUT;
import static dev.rowpost.queue.jooq.Tables.QUEUE;
import static org.jooq.impl.DSL.field;
import static org.jooq.impl.DSL.inline;
import static org.jooq.impl.DSL.select;
import static org.jooq.impl.SQLDataType.BOOLEAN;
import static org.jooq.impl.SQLDataType.INTEGER;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jooq.Query;

/**
 * The source's side of a claim that takes a {@link Cut}. It has all lanes, and may read and mark many batches before it commits.
 * Unlike other claims it is rolled back if the sink doesn't commit, and counts no crashes.
 */
public final class CutClaim implements AutoCloseable {
    /** A statement that reads the queue's tables whole gets this much more time for their size. */
    private static final int SLOWEST_BYTES_PER_MILLISECOND = 5000;

    /** Keeps the first four words of the name that {@link QueueStore} has set. */
    private static final RenderedQuery RENEW = new RenderedQuery("""
            SELECT set_config('application_name', concat_ws(' ', substring(current_setting('application_name'), '^(?:\\S+ ){3}\\S+'),
                floor(extract(epoch FROM clock_timestamp()) * 1000) + ?, ?), true)""", List.of("millis", "sent"));

    private final Transaction transaction;
    private final OpenSegments segments;
    private final QueueTables queue;
    private final Duration timeout;
    private final Claim claim;

    CutClaim(Transaction transaction, OpenSegments segments, Duration timeout) {
        this.transaction = transaction;
        this.segments = segments;
        this.timeout = timeout;
        queue = segments.queue();
        claim = new Claim(transaction, segments);
    }

    /** For reading and marking a batch, and for the sink. A thread that isn't the sink's synchronizes on it. */
    public Claim claim() {
        return claim;
    }

    /** Locks all lanes, if no other claim has any. Unless {@code evenIfIdle}, the queue must have an event that is pending or due. */
    public boolean lockLanes(boolean evenIfIdle) {
        return claim.lockAllLanes(evenIfIdle);
    }

    public boolean anyDue() {
        return claim.anyDue();
    }

    public Cut firstCut() {
        RenderedQuery query = RenderedQuery.once(this::firstCutsQuery, "first cuts", queue.id());
        return transaction.prepared().fetch(query, Map.of(), CutClaim::cut).get(0);
    }

    private Query firstCutsQuery() {
        return select(CUT.LAST_ID, CUT.IS_OPEN, CUT.EVENTS, CUT.NEXT_TXID, CUT.LEFT_OUT)
                .select(
                        field("lead(is_open) OVER (ORDER BY last_id)", BOOLEAN),
                        field("xmin = txid::text::xid8::xid", BOOLEAN))
                .from(CUT)
                .where(CUT.QUEUE_ID.eq(inline(queue.id())))
                .orderBy(CUT.LAST_ID)
                .limit(inline(1));
    }

    private static Cut cut(ResultSet row) throws SQLException {
        if (row.getBoolean(2)) {
            return new Cut.Open(row.getLong(1));
        }
        List<Long> leftOut = List.of((Long[]) row.getArray(5).getArray());
        return row.getBoolean(7)
                ? new Cut.Closed(row.getLong(1), row.getLong(3), row.getLong(4), leftOut, row.getBoolean(6))
                : new Cut.Restored();
    }

    /** Finds all pending events in one snapshot, or one more than a batch may have. */
    public Optional<FoundEvents> findPending(ClaimPlan batch) {
        ClaimPlan oneMore = ClaimPlan.batchOfCut(batch.maxEvents() + 1, batch.maxBytes());
        return new EventFinder(transaction, segments, claim.lanes(), oneMore, false).find();
    }

    /** Cuts all pending events into groups of about this many. Commit before taking the first. */
    public void plan(int events) {
        transaction.call("_plan_cuts", queue.name(), events);
    }

    /** Joins the first cuts until they have this many events. Commit before taking them. */
    public void joinCuts(long events) {
        transaction.call("_join_cuts", queue.name(), events);
    }

    /** Removes the first cut if it is closed, and makes room for about this many events in the next. */
    public void endCut(int events) {
        transaction.call("_end_cut", queue.name(), events);
    }

    /** The queue's state with no events, and the fingerprints of all its tables. It holds for the events of cursors. */
    public FoundEvents readState() {
        RenderedQuery query = segments.render(
                "state for cursors",
                () -> select(FoundEvents.columns(segments, inline(null, INTEGER.array())))
                        .from(QUEUE)
                        .where(QUEUE.ID.eq(inline(queue.id()))));
        Map<String, ?> values = Map.of("lanes", Sql.arrayText(claim.lanes(), Lane::number));
        return transaction
                .prepared()
                .fetch(query, values, row -> FoundEvents.none(row, segments))
                .get(0);
    }

    /** Only one cursor is open at a time. */
    public EventCursor.Opener cursors(FoundEvents state) {
        return new EventCursor.Opener(transaction, segments, state);
    }

    /** How long a statement may take that reads all undelivered events. */
    public Duration timeToReadAll() {
        long bytes = transaction.call("_undelivered_bytes", queue.name()).get(0).get(0, Long.class);
        return timeout.plusMillis(bytes / SLOWEST_BYTES_PER_MILLISECOND);
    }

    /** Gives the claim this much time from now, and shows in {@code rowpost.queues} how many of its cut's events it has sent. */
    public void renew(Duration time, long sent) {
        transaction.setLimit(time);
        transaction.prepared().fetch(RENEW, Map.of("millis", time.toMillis(), "sent", sent), row -> true);
    }

    public void commit() {
        claim.commit();
    }

    @Override
    public void close() {
        claim.close();
    }
}
