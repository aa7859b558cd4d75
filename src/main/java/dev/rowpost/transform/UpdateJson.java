package dev.rowpost.transform;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;

/** Edits an update's envelope. Jackson is optional, and {@link Transform} couldn't be loaded without it if it had this code. */
final class UpdateJson {
    private UpdateJson() {}

    /** A copy whose {@code after} is the row as it was. */
    static JsonNode unchanged(JsonNode update) {
        ObjectNode copy = ((ObjectNode) update).objectNode();
        copy.setAll((ObjectNode) update);
        return copy.set("after", update.path("before"));
    }

    static void hideBefore(JsonNode update) {
        ((ObjectNode) update).putNull("before");
    }
}
