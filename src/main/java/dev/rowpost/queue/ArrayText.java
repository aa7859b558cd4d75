package dev.rowpost.queue;

import java.util.Collection;
import java.util.function.ToLongFunction;

/** Arrays as PostgreSQL's text, which is one bind value however long they are. */
final class ArrayText {
    private static final int OFFSET_MASK = 0xFFFF;

    private ArrayText() {}

    static <T> String of(Collection<T> items, ToLongFunction<T> number) {
        StringBuilder text = new StringBuilder(items.size() * 21 + 2).append('{');
        for (T item : items) {
            text.append(number.applyAsLong(item)).append(',');
        }
        return end(text);
    }

    /** In the table's order, which spares the server a sort for each scan. */
    static String ofCtids(Collection<ClaimedEvent> events) {
        StringBuilder text = new StringBuilder(events.size() * 16 + 2).append('{');
        for (long ctid : events.stream().mapToLong(ClaimedEvent::ctid).sorted().toArray()) {
            text.append("\"(").append(ctid >>> Short.SIZE).append(',');
            text.append(ctid & OFFSET_MASK).append(")\",");
        }
        return end(text);
    }

    private static String end(StringBuilder text) {
        text.setLength(Math.max(1, text.length() - 1));
        return text.append('}').toString();
    }
}
