package dev.rowpost.sink.http;

import dev.rowpost.api.Options;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** The headers that a sink's options add to every request. */
final class FixedHeaders {
    private static final Set<String> RESERVED =
            Set.of("connection", "content-length", "expect", "host", "transfer-encoding", "upgrade");

    private final Options options;
    private final Set<String> ownHeaders;
    private final Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    /** Reads the option {@code headers}. Takes the headers, in lower case, that the sink sets itself. */
    FixedHeaders(Options options, Set<String> ownHeaders) {
        this.options = options;
        this.ownHeaders = ownHeaders;
        options.texts("headers").forEach((name, value) -> {
            if (!name.matches("[\\w!#$%&'*+.^`|~-]+")) {
                throw options.invalid(
                        "headers", "has a name that HTTP doesn't allow; write each header as Name: value");
            }
            String lower = name.toLowerCase(Locale.ROOT);
            if (RESERVED.contains(lower) || ownHeaders.contains(lower)) {
                throw options.invalid("headers." + name, "is set by Rowpost; remove it");
            }
            add("headers." + name, name, value);
        });
    }

    void add(String option, String name, String value) {
        if (!value.matches("[\\x20-\\x7E\\t]*")) {
            throw options.invalid(option, "has a line break or a character beyond ASCII, which a header can't carry");
        }
        if (headers.put(name, value) != null) {
            throw options.invalid(option, "sets the " + name + " header a second time; keep one of the two");
        }
    }

    /** Whether Rowpost or the options set this header. */
    boolean has(String name) {
        String lower = name.toLowerCase(Locale.ROOT);
        return RESERVED.contains(lower) || ownHeaders.contains(lower) || headers.containsKey(name);
    }

    Map<String, String> all() {
        return headers;
    }
}
