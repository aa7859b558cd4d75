package dev.rowpost.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rowpost.api.Event;
import dev.rowpost.api.Op;
import dev.rowpost.api.Table;
import dev.rowpost.api.TableName;
import dev.rowpost.event.EventDecoder;
import dev.rowpost.event.RawEvent;
import dev.rowpost.event.TableHistory;
import dev.rowpost.event.shape.Shape;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/**
 * Real events of one table, without a queue or a database. Values are given in column order, as PostgreSQL's text or
 * as anything whose {@code toString} is that.
 *
 * <pre>{@code
 * TestEvents products = TestEvents.table("public", "products", "id bigint", "name text", "tags text[]");
 * Event event = products.insert(7, "Kettle", "{steel}");
 * }</pre>
 */
public final class TestEvents {
    public static final String QUEUE = "test";
    public static final String DATABASE = "shop";
    public static final long TX_ID = 7731;
    public static final long CAPTURED_AT_MICROS = 1_798_191_000_121_384L;

    private static final AtomicLong SEQ = new AtomicLong();
    private static final Map<String, String> TYPE_NAMES = Map.of(
            "smallint", "int2",
            "integer", "int4",
            "int", "int4",
            "bigint", "int8",
            "real", "float4",
            "double precision", "float8",
            "boolean", "bool",
            "timestamp with time zone", "timestamptz",
            "timestamp without time zone", "timestamp");

    private final TableName name;
    private final List<String> definitions;
    private final List<String> key;
    private final boolean quoteBigNumbers;
    private final TableHistory history;
    private final EventDecoder decoder;

    private TestEvents(TableName name, List<String> definitions, List<String> key, boolean quoteBigNumbers) {
        this.name = name;
        this.definitions = definitions;
        this.key = key;
        this.quoteBigNumbers = quoteBigNumbers;
        history = new TableHistory(name, List.of(shape(0, name, definitions, key)));
        decoder = new EventDecoder(QUEUE, DATABASE, quoteBigNumbers, false);
    }

    /** Each column is {@code name type}, or {@code "a name" type}. The first is the key. */
    public static TestEvents table(String schema, String table, String... columns) {
        return new TestEvents(new TableName(schema, table), List.of(columns), List.of(nameOf(columns[0])), false);
    }

    public TestEvents withKey(String... columns) {
        return new TestEvents(name, definitions, List.of(columns), quoteBigNumbers);
    }

    public TestEvents withBigNumbersAsStrings() {
        return new TestEvents(name, definitions, key, true);
    }

    public Table table() {
        return history.current();
    }

    public TableHistory history() {
        return history;
    }

    /** Like the other makers without a {@code seq}, it takes the next of one rising series. */
    public Event insert(@Nullable Object... values) {
        return event(SEQ.incrementAndGet(), Op.INSERT, values);
    }

    /** An update whose {@code before} equals its {@code after}. */
    public Event update(@Nullable Object... values) {
        return event(SEQ.incrementAndGet(), Op.UPDATE, values);
    }

    public Event change(List<?> before, List<?> after) {
        Map<String, @Nullable String> image = row(after.toArray());
        Map<String, @Nullable String> was = row(before.toArray());
        was.entrySet().removeAll(image.entrySet());
        return decoder.decode(history, raw(SEQ.incrementAndGet(), Op.UPDATE, keyOf(image), image, was));
    }

    public Event delete(@Nullable Object... values) {
        return event(SEQ.incrementAndGet(), Op.DELETE, values);
    }

    public Event read(@Nullable Object... values) {
        return event(SEQ.incrementAndGet(), Op.READ, values);
    }

    /** Columns past the last value are NULL. */
    public Event event(long seq, Op op, @Nullable Object... values) {
        Map<String, @Nullable String> image = row(values);
        return decoder.decode(history, raw(seq, op, keyOf(image), image, null));
    }

    public static Event emitted(String type, String key, @Nullable String payload) {
        return emitted(SEQ.incrementAndGet(), type, key, payload);
    }

    public static Event emitted(long seq, String type, String key, @Nullable String payload) {
        Map<String, @Nullable String> image = new HashMap<>(Collections.singletonMap("payload", payload));
        image.put("type", type);
        return new EventDecoder(QUEUE, DATABASE, false, false)
                .decode(null, raw(seq, Op.MESSAGE, Map.of("key", key), image, null));
    }

    public static RawEvent raw(
            long seq,
            Op op,
            Map<String, @Nullable String> key,
            Map<String, @Nullable String> image,
            @Nullable Map<String, @Nullable String> was) {
        ByteArrayOutputStream buffer = new ByteArrayOutputStream();
        buffer.writeBytes(image(key));
        int imageOffset = buffer.size();
        buffer.writeBytes(image(image));
        int wasOffset = was == null ? -1 : buffer.size();
        if (was != null) {
            buffer.writeBytes(image(was));
        }
        int contextOffset = buffer.size();
        buffer.writeBytes(new byte[] {-1, -1, -1, -1});
        return new RawEvent(
                seq,
                op,
                TX_ID,
                CAPTURED_AT_MICROS,
                buffer.toByteArray(),
                0,
                imageOffset,
                wasOffset,
                contextOffset,
                false);
    }

    /** What {@code hstore_send} makes of these pairs. */
    public static byte[] image(Map<String, @Nullable String> pairs) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        writeInt(out, pairs.size());
        pairs.keySet().stream()
                .sorted(Comparator.comparing(
                        name -> name.getBytes(UTF_8),
                        Comparator.<byte[]>comparingInt(bytes -> bytes.length).thenComparing(Arrays::compareUnsigned)))
                .forEach(name -> {
                    writeCell(out, name);
                    writeCell(out, pairs.get(name));
                });
        return out.toByteArray();
    }

    /** A column's id is its position from 1. An empty definition stands for a dropped column. */
    public static Shape shape(long firstSeq, TableName name, List<String> definitions, List<String> key) {
        List<String> names = definitions.stream().map(TestEvents::nameOf).toList();
        List<Map<String, Object>> columns = new ArrayList<>();
        for (int i = 0; i < definitions.size(); i++) {
            String definition = definitions.get(i);
            if (!definition.isEmpty()) {
                String sql = definition.substring(endOfName(definition)).strip();
                Map<String, Object> column = new HashMap<>(Map.of("id", i + 1, "name", names.get(i)));
                column.putAll(Map.of("sql", sql, "base_sql", sql, "type", type(sql)));
                column.putAll(Map.of("captured", true, "virtual", false));
                columns.add(column);
            }
        }
        List<Integer> ids =
                key.stream().map(column -> names.indexOf(column) + 1).toList();
        Map<String, Object> shape =
                Map.of("schema", name.schema(), "table", name.table(), "key", ids, "columns", columns);
        return Shape.parse(firstSeq, JsonMapper.shared().writeValueAsString(shape));
    }

    private static Map<String, Object> type(String sql) {
        if (sql.endsWith("[]")) {
            String element = sql.substring(0, sql.length() - 2);
            return Map.of("array", type(element), "delimiter", element.equals("box") ? ";" : ",");
        }
        String bare = sql.replaceAll("\\(.*\\)", "");
        return Map.of("name", TYPE_NAMES.getOrDefault(bare, bare));
    }

    private static String nameOf(String definition) {
        int end = endOfName(definition);
        return definition.startsWith("\"") ? definition.substring(1, end - 1) : definition.substring(0, end);
    }

    private static int endOfName(String definition) {
        return definition.startsWith("\"") ? definition.lastIndexOf('"') + 1 : Math.max(0, definition.indexOf(' '));
    }

    private Map<String, @Nullable String> row(@Nullable Object[] values) {
        Map<String, @Nullable String> row = new HashMap<>();
        for (int i = 0; i < definitions.size(); i++) {
            Object value = i < values.length ? values[i] : null;
            Object text = value instanceof Boolean flag ? (flag ? "t" : "f") : value;
            row.put(nameOf(definitions.get(i)), text == null ? null : text.toString());
        }
        return row;
    }

    private Map<String, @Nullable String> keyOf(Map<String, @Nullable String> row) {
        Map<String, @Nullable String> pairs = new HashMap<>(row);
        pairs.keySet().retainAll(key);
        return pairs;
    }

    private static void writeCell(ByteArrayOutputStream out, @Nullable String text) {
        byte[] bytes = text == null ? new byte[0] : text.getBytes(UTF_8);
        writeInt(out, text == null ? -1 : bytes.length);
        out.writeBytes(bytes);
    }

    private static void writeInt(ByteArrayOutputStream out, int value) {
        out.writeBytes(ByteBuffer.allocate(Integer.BYTES).putInt(value).array());
    }
}
