package dev.rowpost.sink.clickhouse;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rowpost.api.Column;
import dev.rowpost.api.Event;
import dev.rowpost.api.EventRejectedException;
import dev.rowpost.api.Op;
import dev.rowpost.api.Row;
import dev.rowpost.api.Table;
import dev.rowpost.api.TableName;
import dev.rowpost.event.json.JsonString;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Writes a table's changes to its history. That is stored as a copy is, with the event's time and number as its key, so an
 * event that comes twice is there once. Rows are JSON, so no migration and no value can make an old change unfit.
 */
final class History {
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSS", Locale.ROOT)
            .withZone(ZoneOffset.UTC);
    private static final List<Column> COLUMNS = List.of(
            column("captured_at", "timestamp with time zone"),
            column("seq", "bigint"),
            column("tx_id", "bigint"),
            column("op", "text"),
            column("key", "text"),
            column("before", "text"),
            column("after", "text"),
            column("context", "text"));

    private final InsertStream inserts;

    History(Server server, Target target, Supplier<Duration> left) {
        inserts = new InsertStream(server, target, 0, InsertStream.USUAL_BYTES, left);
    }

    static Copy of(Copy copy) {
        TableName name = new TableName(copy.name().schema(), copy.name().table() + "_history");
        return new Copy(name, new Table(name, name, COLUMNS, List.of("captured_at", "seq")), true);
    }

    private static Column column(String name, String type) {
        return new Column(name, type, type, List.of());
    }

    /** A row that a backfill or a repair has read is no change. */
    void add(Event event) {
        if (event.op() == Op.READ) {
            return;
        }
        List<@Nullable String> texts = Arrays.asList(
                TIME.format(event.capturedAt()),
                Long.toString(event.seq()),
                Long.toString(event.txId()),
                String.valueOf(event.op().code()),
                event.keyText(),
                json(event.before()),
                json(event.after()),
                event.context());
        inserts.add(column -> utf8(texts.get(column)), event.seq());
    }

    /** Returns once all that was added is stored. */
    void finish() {
        inserts.finish();
    }

    private static @Nullable ByteBuffer utf8(@Nullable String text) {
        return text == null ? null : ByteBuffer.wrap(text.getBytes(UTF_8));
    }

    /** A row with a value past the limit on nesting has its values as strings. Otherwise it would stop all later events of its key. */
    private static @Nullable String json(@Nullable Row row) {
        if (row == null) {
            return null;
        }
        try {
            return row.json();
        } catch (EventRejectedException e) {
            return row.entrySet().stream()
                    .map(value -> JsonString.quote(value.getKey()) + ":"
                            + (value.getValue() == null ? "null" : JsonString.quote(value.getValue())))
                    .collect(Collectors.joining(",", "{", "}"));
        }
    }
}
