package dev.rowpost.queue;

import static org.jooq.impl.DSL.condition;
import static org.jooq.impl.DSL.field;
import static org.jooq.impl.DSL.inline;
import static org.jooq.impl.DSL.noCondition;
import static org.jooq.impl.DSL.partitionBy;
import static org.jooq.impl.DSL.select;
import static org.jooq.impl.SQLDataType.BIGINT;

import dev.rowpost.queue.jooq.tables.ParkedTable;
import dev.rowpost.queue.jooq.tables.PendingTable;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Record;
import org.jooq.Select;
import org.jooq.SortOrder;
import org.jooq.impl.DSL;

/** Finds any number of events in one snapshot, and gives them out in batches. It takes no lock, and keeps few in memory. */
public final class EventCursor {
    private static final PendingTable EVENT = OpenSegments.EVENT;
    private static final List<Field<?>> COLUMNS = List.of(EVENT.SIZE, Sql.TABLEOID, Sql.CTID);
    private static final int ROWS_PER_FETCH = 5000;
    private static final RenderedQuery FETCH = RenderedQuery.plain("FETCH " + ROWS_PER_FETCH + " FROM events");
    private static final RenderedQuery TABLE_NAME =
            new RenderedQuery("SELECT relname FROM pg_class WHERE oid = ?::oid", List.of("oid"));

    /** Opens the cursors of one claim. Each closes the one before. */
    public record Opener(Transaction transaction, OpenSegments segments, FoundEvents state) {
        /** The events of a cut, by rising id. The server merges the lanes' indexes, and sorts nothing. */
        public EventCursor of(Cut.Closed cut) {
            Field<Long> writer = field("(SELECT rowpost._xid_at_age_zero()) - age(xmin)", BIGINT);
            Field<Long> txid = Sql.call("_transaction_of", BIGINT, EVENT.OP, EVENT.TXID, writer);
            Field<Long[]> leftOut = inline(cut.leftOut().toArray(Long[]::new));
            Condition isInCut = EVENT.ID
                    .le(inline(cut.lastId()))
                    .and(condition(
                            "({0}) IS NOT FALSE",
                            txid.lt(inline(cut.nextTxid())).and(txid.ne(DSL.all(leftOut)))));
            Select<Record> lanes = IntStream.range(0, segments.queue().laneCount())
                    .<Select<Record>>mapToObj(lane -> select(COLUMNS)
                            .select(EVENT.ID)
                            .from(segments.table())
                            .where(EVENT.LANE.eq(inline((short) lane)), isInCut)
                            .orderBy(EVENT.ID))
                    .reduce(Select::unionAll)
                    .orElseThrow();
            return open(select(COLUMNS).from(lanes.asTable(EVENT)).orderBy(EVENT.ID));
        }

        /** The first parked events that are due. */
        public EventCursor due(int limit) {
            ParkedTable parked = parked();
            Field<Short> lane = field(DSL.name("lanes", "lane"), Short.class);
            Select<Record> ofLane = select(COLUMNS)
                    .select(parked.NEXT_ATTEMPT_AT, parked.ID)
                    .from(parked)
                    .where(parked.LANE.eq(lane), parked.NEXT_ATTEMPT_AT.le(Sql.NOW))
                    .orderBy(parked.NEXT_ATTEMPT_AT, parked.ID)
                    .limit(inline(limit));
            return open(select(COLUMNS)
                    .from(
                            DSL.generateSeries(
                                            inline(0), inline(segments.queue().laneCount() - 1))
                                    .as("lanes", "lane"),
                            DSL.lateral(ofLane.asTable(EVENT)))
                    .orderBy(parked.NEXT_ATTEMPT_AT, parked.ID)
                    .limit(inline(limit)));
        }

        /**
         * The events that wait for another row. Small tables come first, so that a cycle among them is in one batch.
         *
         * @param onlyOwn whether to take only those that this claim has parked
         */
        public EventCursor waitingForRows(boolean onlyOwn, boolean newestFirst) {
            ParkedTable parked = parked();
            return open(select(COLUMNS)
                    .from(parked)
                    .where(parked.REASON.eq(inline(State.MISSING_ROW.reason())))
                    .and(onlyOwn ? condition("xmin = pg_current_xact_id()::xid") : noCondition())
                    .orderBy(
                            DSL.count().over(partitionBy(parked.CAPTURE_ID)),
                            parked.CAPTURE_ID,
                            parked.ID.sort(newestFirst ? SortOrder.DESC : SortOrder.ASC)));
        }

        private ParkedTable parked() {
            return segments.queue().parked().as(EVENT.getName());
        }

        private EventCursor open(Select<?> events) {
            transaction.sql().execute("CLOSE ALL; DECLARE events NO SCROLL CURSOR FOR {0}", events);
            return new EventCursor(transaction, state);
        }
    }

    private record Place(int size, long table, String ctid) {
        /** An event that is too large is never read. */
        long bytes() {
            return size > ClaimPlan.MAX_EVENT_BYTES ? 0 : size;
        }
    }

    private static final class InTable {
        private final StringBuilder ctids = new StringBuilder();
        private int count;
        private long bytes;

        void add(Place place) {
            ctids.append(count++ == 0 ? "{\"" : ",\"").append(place.ctid()).append('"');
            bytes += place.bytes();
        }

        FoundEvents.InTable found(String table) {
            return new FoundEvents.InTable(table, count, bytes, ctids + "}");
        }
    }

    private final Transaction transaction;
    private final FoundEvents state;
    private final Deque<Place> fetched = new ArrayDeque<>();
    private final Map<Long, String> tableNames = new HashMap<>();
    private boolean exhausted;

    private EventCursor(Transaction transaction, FoundEvents state) {
        this.transaction = transaction;
        this.state = state;
    }

    /** The next batch, within the plan's limits unless it is a single event. Call it only if there is one. */
    public FoundEvents next(ClaimPlan plan) {
        Map<Long, InTable> byTable = new HashMap<>();
        long bytes = 0;
        for (int count = 0; count < plan.maxEvents() && hasNext(); count++) {
            bytes += fetched.getFirst().bytes();
            if (count > 0 && bytes > plan.maxBytes()) {
                break;
            }
            Place place = fetched.removeFirst();
            byTable.computeIfAbsent(place.table(), first -> new InTable()).add(place);
        }
        List<FoundEvents.InTable> tables = new ArrayList<>();
        byTable.forEach((oid, some) -> tables.add(some.found(tableNames.computeIfAbsent(oid, this::tableName))));
        return state.with(tables);
    }

    /** Whether there is another batch, and it is within the plan's limit on bytes. */
    public boolean nextFits(ClaimPlan plan) {
        return hasNext() && fetched.getFirst().bytes() <= plan.maxBytes();
    }

    public boolean hasNext() {
        if (fetched.isEmpty() && !exhausted) {
            fetched.addAll(transaction
                    .prepared()
                    .fetch(FETCH, Map.of(), row -> new Place(row.getInt(1), row.getLong(2), row.getString(3))));
            exhausted = fetched.size() < ROWS_PER_FETCH;
        }
        return !fetched.isEmpty();
    }

    private String tableName(long oid) {
        return Objects.requireNonNull(transaction
                .prepared()
                .fetch(TABLE_NAME, Map.of("oid", oid), row -> row.getString(1))
                .get(0));
    }
}
