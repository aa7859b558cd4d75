package dev.rowpost.event.json;

import dev.rowpost.api.EventRejectedException;
import dev.rowpost.api.Failure;

/** How the text of a PostgreSQL type becomes JSON. */
public sealed interface ValueType permits ScalarType, ArrayType, CompositeType {
    /** The longest text whose JSON is buffered until it is known to parse. A longer one is parsed twice. */
    int MAX_BUFFERED_BYTES = 16 * 1024;

    /** Writes the typed form. Returns false, perhaps after writing a part, if the text isn't of this type. */
    boolean tryWrite(JsonOutput out, byte[] text, int from, int to);

    /** Whether a value may embed JSON, which is all that can nest without bound. */
    boolean embedsJson();

    /** Writes the typed form, or else the text as a string. */
    default void write(JsonOutput out, byte[] text, int from, int to) {
        if (!writeWhole(out, text, from, to)) {
            JsonString.write(out, text, from, to);
        }
    }

    private boolean writeWhole(JsonOutput out, byte[] text, int from, int to) {
        if (to - from > MAX_BUFFERED_BYTES) {
            return (out.isDryRun() || tryWrite(JsonOutput.dryRun(), text, from, to)) && tryWrite(out, text, from, to);
        }
        int mark = out.mark();
        boolean parsed = tryWrite(out, text, from, to);
        out.release(mark, parsed);
        return parsed;
    }

    /**
     * Rejects a value that is nested too deeply now, so that {@link #write} does not throw halfway through an event.
     */
    default void checkNesting(String name, byte[] text, int from, int to) {
        if (EmbeddedJson.mayBeTooDeep(text, from, to)) {
            try {
                write(JsonOutput.dryRun(), text, from, to);
            } catch (EventRejectedException e) {
                throw new EventRejectedException(Failure.of(Failure.Kind.REJECTED, "JSON that is nested too deeply")
                        .withAdvice("Flatten the row's JSON, or leave that column out of the capture")
                        .withMessage("The JSON in \"" + name + "\" is " + e.getMessage()));
            }
        }
    }
}
