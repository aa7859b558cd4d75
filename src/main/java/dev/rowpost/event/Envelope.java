package dev.rowpost.event;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rowpost.api.Op;
import dev.rowpost.event.json.JsonOutput;
import dev.rowpost.event.json.JsonString;
import dev.rowpost.event.json.Timestamps;
import java.util.stream.Stream;

/** The parts of an event's JSON around its rows or its payload, for one queue. */
final class Envelope {
    /** What comes before each of an event's first three numbers, and before each of its last three. */
    private static final byte[][] OPENING = utf8("{\"id\":\"", "-", "\",\"seq\":");

    private static final byte[][] CLOSING = utf8(",\"txId\":", ",\"ts_ms\":", "},\"ts_ms\":");

    private static final byte[][] OPS = utf8(
            Stream.of(Op.values()).map(op -> ",\"op\":\"" + op.code() + "\"").toArray(String[]::new));
    private static final byte[] REPLAYED = ",\"replayed\":true".getBytes(UTF_8);
    private static final byte[] CONTEXT = ",\"context\":".getBytes(UTF_8);
    private static final byte[] CAPTURED_AT = ",\"captured_at\":".getBytes(UTF_8);

    private final String queue;
    private final boolean quotesBigNumbers;
    private final byte[] source;

    Envelope(String queue, String database, boolean quotesBigNumbers) {
        this.queue = queue;
        this.quotesBigNumbers = quotesBigNumbers;
        source = (",\"source\":{\"connector\":\"rowpost\",\"name\":" + JsonString.quote(queue) + ",\"db\":"
                        + JsonString.quote(database))
                .getBytes(UTF_8);
    }

    /** The time keeps ids unique when a restore or a reinstall issues a number again. */
    static String id(RawEvent raw) {
        return raw.seq() + "-" + raw.capturedAtMicros();
    }

    String queue() {
        return queue;
    }

    boolean quotesBigNumbers() {
        return quotesBigNumbers;
    }

    @SuppressWarnings("EnumOrdinal") // OPS is made from Op.values().
    void open(JsonOutput out, RawEvent raw) {
        writeNumbers(out, OPENING, raw.seq(), raw.capturedAtMicros(), raw.seq());
        out.write(OPS[raw.op().ordinal()]);
    }

    void close(JsonOutput out, RawEvent raw, byte[] sourceMembers) {
        out.write(source);
        out.write(sourceMembers);
        long millis = Math.floorDiv(raw.capturedAtMicros(), 1000);
        writeNumbers(out, CLOSING, raw.txId(), millis, millis);
        out.write(CAPTURED_AT);
        Timestamps.write(out, raw.capturedAtMicros());
        if (raw.replayed()) {
            out.write(REPLAYED);
        }
        if (EventContext.isSet(raw)) {
            out.write(CONTEXT);
            EventContext.write(out, raw);
        }
        out.write('}');
    }

    /** The JIT compiler takes less time for one loop than for a copy of these calls at each number. */
    private static void writeNumbers(JsonOutput out, byte[][] before, long... numbers) {
        for (int i = 0; i < before.length; i++) {
            out.write(before[i]);
            out.writeNumber(numbers[i]);
        }
    }

    private static byte[][] utf8(String... texts) {
        return Stream.of(texts).map(text -> text.getBytes(UTF_8)).toArray(byte[][]::new);
    }
}
