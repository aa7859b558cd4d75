package dev.rowpost.transform.jq;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import net.thisptr.jackson.jq.exception.JsonQueryException;

/** What sorts or groups values. The library's own order takes two large ids as equal. */
final class Sorting {
    private Sorting() {}

    /** Takes the elements and a key for each. */
    static JsonNode group(JsonNode elements, JsonNode keys) throws JsonQueryException {
        if (!elements.isArray()) {
            throw new JsonQueryException("%s cannot be sorted, as it is not an array", elements);
        }
        Map<JsonNode, ArrayNode> groups = new TreeMap<>(Operators.EXACT);
        for (int i = 0; i < elements.size(); i++) {
            groups.computeIfAbsent(keys.get(i), key -> JsonNodeFactory.instance.arrayNode())
                    .add(elements.get(i));
        }
        return JsonNodeFactory.instance.arrayNode().addAll(groups.values());
    }

    static JsonNode difference(JsonNode left, JsonNode right) {
        Set<JsonNode> unwanted = new TreeSet<>(Operators.EXACT);
        right.forEach(unwanted::add);
        ArrayNode rest = JsonNodeFactory.instance.arrayNode();
        for (JsonNode element : left) {
            if (!unwanted.contains(element)) {
                rest.add(element);
            }
        }
        return rest;
    }
}
