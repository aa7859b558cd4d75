package dev.rowpost.sink.contract;

import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/** The far side of a sink, ready for the table {@code items (id bigint PRIMARY KEY, version integer, body json)}. */
interface Destination {
    /** The {@code sink} section that leads here. */
    Map<String, Object> options();

    /** A copy's rows; or all that a stream has received, each key's events in their order of arrival. */
    List<JsonNode> read() throws Exception;

    /** A {@code body} that can't be delivered here. Null always can. */
    Refusal refusal();

    /** Makes it refuse everything, until the result is closed. */
    AutoCloseable stop() throws Exception;

    /** Makes it keep a sink waiting, until the result is closed. */
    AutoCloseable freeze() throws Exception;

    /** A JSON text, some of the words that it is refused with, and the cause that {@code problems} then gives. */
    record Refusal(String body, String words, String cause) {}
}
