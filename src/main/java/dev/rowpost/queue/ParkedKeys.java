package dev.rowpost.queue;

import static org.jooq.impl.DSL.any;
import static org.jooq.impl.DSL.field;
import static org.jooq.impl.DSL.inline;
import static org.jooq.impl.DSL.lateral;
import static org.jooq.impl.DSL.min;
import static org.jooq.impl.DSL.name;
import static org.jooq.impl.DSL.select;
import static org.jooq.impl.DSL.unnest;
import static org.jooq.impl.DSL.val;
import static org.jooq.impl.SQLDataType.BIGINT;
import static org.jooq.impl.SQLDataType.CLOB;

import dev.rowpost.queue.jooq.tables.ParkedTable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jooq.DSLContext;
import org.jooq.Field;
import org.jooq.Record4;
import org.jooq.Select;

/**
 * The keys among a claim's that have parked events: ones that are retrying, failed, held or covered.
 *
 * @param byHash several keys can share a hash, such as 1.0 and 1.00
 */
public record ParkedKeys(Map<Long, List<ParkedKeys.Key>> byHash) {
    public static final ParkedKeys NONE = new ParkedKeys(Map.of());

    /**
     * A key's parked events.
     *
     * @param firstId the lowest id among them
     * @param covered whether they have the status {@link Marks.Status#COVERED}
     * @param values the key's texts, sorted; empty unless they were read for a copy sink
     */
    public record Key(long firstId, boolean covered, List<String> values) {}

    /** The parked keys that have this event's hash. */
    public List<Key> of(ClaimedEvent event) {
        return byHash.isEmpty() ? List.of() : byHash.getOrDefault(event.keyHash(), List.of());
    }

    /** Whether an earlier event with this one's hash is parked. */
    public boolean hasEarlier(ClaimedEvent event) {
        List<Key> keys = of(event);
        return !keys.isEmpty() && keys.get(0).firstId() < event.id();
    }

    /** For a stream sink, the first parked event of each hash is enough. A copy sink needs each distinct key. */
    static ParkedKeys read(DSLContext sql, ParkedTable parked, List<ClaimedEvent> events, boolean forCopy) {
        Set<Long> distinct = new HashSet<>();
        events.forEach(event -> distinct.add(event.keyHash()));
        Field<Long[]> hashes = Sql.opaque(val(ArrayText.of(distinct, Long::longValue)), BIGINT.array());
        Map<Long, List<Key>> byHash = new HashMap<>();
        for (var row : sql.fetch(forCopy ? eachKey(parked, hashes) : firstOfEachHash(parked, hashes))) {
            List<String> values =
                    Arrays.stream(row.value4()).map(String::valueOf).sorted().toList();
            byHash.computeIfAbsent(row.value1(), hash -> new ArrayList<>())
                    .add(new Key(row.value2(), row.value3(), values));
        }
        return new ParkedKeys(byHash);
    }

    private static Select<Record4<Long, Long, Boolean, String[]>> firstOfEachHash(
            ParkedTable parked, Field<Long[]> hashes) {
        Field<Long> hash = field(name("claimed", "hash"), BIGINT);
        ParkedTable first = parked.as("first");
        // Mostly none is parked, and one pass over the index finds that out far sooner than a search for each hash.
        Field<Long> anyParked = field(select(parked.KEY_HASH)
                .from(parked)
                .where(parked.KEY_HASH.eq(any(hashes)))
                .orderBy(parked.KEY_HASH)
                .limit(inline(1)));
        return select(hash, first.ID, isCovered(first), inline(new String[0]))
                .from(
                        unnest(hashes).as("claimed", "hash"),
                        lateral(select(parked.ID, parked.STATUS)
                                .from(parked)
                                .where(parked.KEY_HASH.eq(hash))
                                .orderBy(parked.ID)
                                .limit(inline(1))
                                .asTable(first)))
                .where(anyParked.isNotNull());
    }

    private static Select<Record4<Long, Long, Boolean, String[]>> eachKey(ParkedTable parked, Field<Long[]> hashes) {
        Field<String[]> values = field(
                "ARRAY(SELECT {0} OPERATOR(rowpost.->) name FROM unnest(OPERATOR(rowpost.@) {0}) name WHERE rowpost._is_portable({0}))",
                CLOB.array(), parked.KEY);
        return select(parked.KEY_HASH, min(parked.ID), isCovered(parked), values)
                .from(parked)
                .where(parked.KEY_HASH.eq(any(hashes)))
                .groupBy(parked.KEY_HASH, isCovered(parked), parked.KEY);
    }

    private static Field<Boolean> isCovered(ParkedTable table) {
        return field(table.STATUS.eq(Marks.Status.COVERED.inSql()));
    }
}
