package dev.rowpost.event;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rowpost.event.json.JsonOutput;
import dev.rowpost.event.json.JsonString;
import dev.rowpost.event.json.Timestamps;

/** The parts of an event's JSON around its rows or its payload, for one queue. */
final class Envelope {
    private static final byte[] ID = "{\"id\":\"".getBytes(UTF_8);
    private static final byte[] SEQ = "\",\"seq\":".getBytes(UTF_8);
    private static final byte[] OP = ",\"op\":\"".getBytes(UTF_8);
    private static final byte[] TX_ID = ",\"txId\":".getBytes(UTF_8);
    private static final byte[] TS_MS = ",\"ts_ms\":".getBytes(UTF_8);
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

    void open(JsonOutput out, RawEvent raw) {
        out.write(ID);
        out.writeNumber(raw.seq());
        out.write('-');
        out.writeNumber(raw.capturedAtMicros());
        out.write(SEQ);
        out.writeNumber(raw.seq());
        out.write(OP);
        out.write(raw.op().code());
        out.write('"');
    }

    void close(JsonOutput out, RawEvent raw, byte[] sourceMembers) {
        out.write(source);
        out.write(sourceMembers);
        out.write(TX_ID);
        out.writeNumber(raw.txId());
        long millis = Math.floorDiv(raw.capturedAtMicros(), 1000);
        out.write(TS_MS);
        out.writeNumber(millis);
        out.write('}');
        out.write(TS_MS);
        out.writeNumber(millis);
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
}
