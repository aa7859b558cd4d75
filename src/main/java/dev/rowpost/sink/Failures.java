package dev.rowpost.sink;

import dev.rowpost.api.ConfigurationException;
import dev.rowpost.api.EventRejectedException;
import dev.rowpost.api.Failure;
import dev.rowpost.api.SinkUnavailableException;
import org.jspecify.annotations.Nullable;

/** Short forms of the failures that several sinks give. */
public final class Failures {
    private Failures() {}

    /** The destination will never take the event as it is. Only the message may hold row data. */
    public static EventRejectedException rejected(String cause, String advice, String message) {
        return new EventRejectedException(
                Failure.of(Failure.Kind.REJECTED, cause).withAdvice(advice).withMessage(message));
    }

    /** The message names the limit. */
    public static EventRejectedException tooLarge(String message) {
        return rejected("a size limit", "Raise the limit that its error names", message);
    }

    public static EventRejectedException badHeader(String message) {
        return rejected(
                "a header that the sink can't send",
                "Change transform.headers, and try it with rowpost preview",
                message);
    }

    public static EventRejectedException badRoute(String message) {
        return rejected(
                "a route that the sink can't use", "Change transform.route, and try it with rowpost preview", message);
    }

    /** A copy sink was given an emitted event. */
    public static EventRejectedException noRow(String message) {
        return rejected("no row for a copy to keep", "Discard it, and emit to a queue with a stream sink", message);
    }

    /** The event's table is no longer captured, so no check has seen that the sink's template doesn't fit it. */
    public static EventRejectedException unfitTemplate(ConfigurationException error) {
        return rejected(
                "a template that doesn't fit its table",
                "Discard it, or change the sink's option that its error names",
                String.valueOf(error.getMessage()));
    }

    public static SinkUnavailableException outage(String cause, String advice) {
        return outage(cause, advice, null);
    }

    public static SinkUnavailableException outage(String cause, String advice, @Nullable String fix) {
        return new SinkUnavailableException(
                Failure.of(Failure.Kind.OUTAGE, cause).withAdvice(advice).withFix(fix));
    }
}
