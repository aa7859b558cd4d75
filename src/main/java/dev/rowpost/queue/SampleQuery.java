package dev.rowpost.queue;

import static org.jooq.impl.DSL.inline;
import static org.jooq.impl.DSL.least;
import static org.jooq.impl.DSL.partitionBy;
import static org.jooq.impl.DSL.rand;
import static org.jooq.impl.DSL.rowNumber;
import static org.jooq.impl.DSL.select;
import static org.jooq.impl.SQLDataType.INTEGER;

import dev.rowpost.queue.jooq.tables.PendingTable;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.impl.DSL;

/** Chooses the events of a sample: a claim that tries several keys, to learn whether the sink works. */
final class SampleQuery {
    private static final PendingTable EVENT = OpenSegments.EVENT;

    /** A table whose events all fail gets one turn while each other table gets this many. */
    private static final int TURNS_PER_FAILING_TURN = 8;

    private SampleQuery() {}

    /** The first events of some keys. Tables take turns, and each gives its oldest keys, its newest and random ones. */
    static Select<?> of(Select<?> candidates) {
        Select<?> firstOfEachKey = select(EventFinder.COLUMNS)
                .distinctOn(EVENT.KEY_HASH)
                .from(candidates.asTable(EVENT))
                .orderBy(EVENT.KEY_HASH, EVENT.ID);
        Field<Integer> fromOldest =
                rowNumber().over(partitionBy(EVENT.CAPTURE_ID).orderBy(EVENT.ID));
        Field<Integer> keys = DSL.count().over(partitionBy(EVENT.CAPTURE_ID));
        Field<Integer> turn = least(fromOldest, keys.minus(fromOldest).plus(inline(1)), keys.times(rand()));
        Field<Integer> weight = DSL.when(
                        EVENT.CAPTURE_ID.eq(DSL.any(Sql.parameter("failing", INTEGER.array()))),
                        inline(TURNS_PER_FAILING_TURN))
                .otherwise(inline(1));
        return select(EventFinder.COLUMNS)
                .from(firstOfEachKey.asTable(EVENT))
                .orderBy(turn.times(weight), rand())
                .limit(Sql.parameter("events", INTEGER));
    }
}
