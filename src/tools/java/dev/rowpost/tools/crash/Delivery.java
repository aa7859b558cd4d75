package dev.rowpost.tools.crash;

import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** What a sink got. For a delete, the version is the one that was deleted. */
record Delivery(String id, char op, long key, long version, boolean replayed) {
    Delivery(String id, char op, long key, long version) {
        this(id, op, key, version, false);
    }

    /** Reads a line with an id, an operation, a key and a version. */
    static Delivery ofColumns(String line) {
        String[] values = line.split("\\|", -1);
        return new Delivery(values[0], values[1].charAt(0), Long.parseLong(values[2]), Long.parseLong(values[3]));
    }

    /** A Kafka record without a value. */
    static Delivery tombstone(long key) {
        return new Delivery("", 't', key, 0);
    }

    boolean isTombstone() {
        return op == 't';
    }

    /** The start of its id, by which {@code rowpost.replay} knows the event. */
    long number() {
        return Long.parseLong(id.substring(0, id.indexOf('-')));
    }

    private static final JsonMapper JSON = new JsonMapper();

    /** Reads an event on the wire, or throws a {@link tools.jackson.core.JacksonException}. */
    static Delivery parse(String json) {
        JsonNode event = JSON.readTree(json);
        char op = event.required("op").stringValue().charAt(0);
        return new Delivery(
                event.required("id").stringValue(),
                op,
                event.required("key").required("id").longValue(),
                event.required(op == 'd' ? "before" : "after")
                        .required("version")
                        .longValue(),
                event.has("replayed"));
    }
}
