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

/** Reads an event's context. */
final class EventContext {
    private static final JsonFactory JSON = new JsonFactory();

    /** No id may be all zeros. Only a version after 00 may have further fields. */
    private static final Pattern TRACEPARENT = Pattern.compile(
            "(?!ff|00.{54})[0-9a-f]{2}-(?!0{32})[0-9a-f]{32}-(?!0{16})[0-9a-f]{16}-[0-9a-f]{2}(-[!-~]{1,200})?");

    private EventContext() {}

    static boolean isSet(RawEvent raw) {
        return Image.length(raw.buffer(), raw.contextOffset()) >= 0;
    }

    static void write(JsonOutput out, RawEvent raw) {
        Image.writeValue(out, ScalarType.JSON, raw.buffer(), raw.contextOffset());
    }

    static @Nullable String json(RawEvent raw) {
        return isSet(raw) ? JsonOutput.toText(false, out -> write(out, raw)) : null;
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
