package dev.rowpost.event;

import dev.rowpost.event.json.JsonOutput;
import dev.rowpost.event.json.ScalarType;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.json.JsonFactory;

/** Reads an event's context, which is stored with the old values under the empty name. */
final class EventContext {
    static final int NONE = -1;

    private static final JsonFactory JSON = new JsonFactory();

    /** No id may be all zeros. Only a version after 00 may have further fields. */
    private static final Pattern TRACEPARENT = Pattern.compile(
            "(?!ff|00.{54})[0-9a-f]{2}-(?!0{32})[0-9a-f]{32}-(?!0{16})[0-9a-f]{16}-[0-9a-f]{2}(-[!-~]{1,200})?");

    private EventContext() {}

    /** The cell with the context's text, or {@link #NONE}. An image sorts its names by length, so this one is first. */
    static int cell(RawEvent raw) {
        if (raw.wasOffset() < 0 || Image.pairs(raw.buffer(), raw.wasOffset()) == 0) {
            return NONE;
        }
        int name = Image.firstCell(raw.wasOffset());
        return Image.length(raw.buffer(), name) == 0 ? Image.next(raw.buffer(), name) : NONE;
    }

    static @Nullable String json(RawEvent raw) {
        int cell = cell(raw);
        return cell == NONE
                ? null
                : JsonOutput.toText(false, out -> Image.writeValue(out, ScalarType.JSON, raw.buffer(), cell));
    }

    static @Nullable String traceparent(RawEvent raw) {
        String json = json(raw);
        if (json == null || !json.contains("traceparent")) {
            return null;
        }
        try (JsonParser parser = JSON.createParser(ObjectReadContext.empty(), json)) {
            parser.nextToken();
            for (String name = parser.nextName(); name != null; name = parser.nextName()) {
                if (parser.nextToken() == JsonToken.VALUE_STRING && name.equals("traceparent")) {
                    return TRACEPARENT.matcher(parser.getString()).matches() ? parser.getString() : null;
                }
                parser.skipChildren();
            }
            return null;
        } catch (JacksonException pastTheParsersLimits) {
            return null;
        }
    }
}
