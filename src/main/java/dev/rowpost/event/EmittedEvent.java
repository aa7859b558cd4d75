package dev.rowpost.event;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rowpost.api.Row;
import dev.rowpost.api.Table;
import dev.rowpost.event.json.JsonOutput;
import dev.rowpost.event.json.JsonString;
import dev.rowpost.event.json.Member;
import dev.rowpost.event.json.ScalarType;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An application's own event, from {@code rowpost.emit}. */
final class EmittedEvent extends QueuedEvent {
    private static final byte[] KEY = "key".getBytes(UTF_8);
    private static final byte[] TYPE = "type".getBytes(UTF_8);
    private static final byte[] PAYLOAD = "payload".getBytes(UTF_8);
    private static final Member KEY_MEMBER = new Member("key", ScalarType.TEXT);
    private static final Member TYPE_MEMBER = new Member("type", ScalarType.TEXT);
    private static final Member PAYLOAD_MEMBER = new Member("payload", ScalarType.JSON);
    private static final byte[] NO_ROWS = ",\"before\":null,\"after\":null".getBytes(UTF_8);
    private static final byte[] NO_TABLE = {};

    private final int key;
    private final int type;
    private final int payload;

    EmittedEvent(Envelope envelope, RawEvent raw) {
        super(envelope, raw);
        key = Image.valueOf(raw.buffer(), raw.keyOffset(), KEY);
        type = Image.valueOf(raw.buffer(), raw.imageOffset(), TYPE);
        payload = Image.valueOf(raw.buffer(), raw.imageOffset(), PAYLOAD);
    }

    @Override
    public String source() {
        return Objects.requireNonNull(Image.text(raw.buffer(), type));
    }

    @Override
    public @Nullable Table table() {
        return null;
    }

    @Override
    public @Nullable Row key() {
        return null;
    }

    @Override
    public String keyText() {
        return Objects.requireNonNull(Image.text(raw.buffer(), key));
    }

    @Override
    public String keyJson() {
        return JsonString.quote(keyText());
    }

    @Override
    public @Nullable Row before() {
        return null;
    }

    @Override
    public @Nullable Row after() {
        return null;
    }

    @Override
    public @Nullable String payload() {
        if (Image.length(raw.buffer(), payload) < 0) {
            return null;
        }
        checkNesting();
        return JsonOutput.toText(false, out -> Image.writeValue(out, ScalarType.JSON, raw.buffer(), payload));
    }

    @Override
    public void write(JsonOutput out) {
        checkNesting();
        envelope.open(out, raw);
        write(out, TYPE_MEMBER, type);
        write(out, KEY_MEMBER, key);
        write(out, PAYLOAD_MEMBER, payload);
        out.write(NO_ROWS);
        envelope.close(out, raw, NO_TABLE);
    }

    private void write(JsonOutput out, Member member, int cell) {
        member.writeName(out, false);
        Image.writeValue(out, member.type(), raw.buffer(), cell);
    }

    private void checkNesting() {
        Image.checkNesting(ScalarType.JSON, "payload", raw.buffer(), payload);
    }
}
