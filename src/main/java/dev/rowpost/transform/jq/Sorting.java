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

    /** Java's order puts an emoji before the characters from U+E000 to U+FFFF. */
    static int byCodePoints(String left, String right) {
        for (int i = 0; i < Math.min(left.length(), right.length()); i++) {
            if (left.charAt(i) != right.charAt(i)) {
                return Integer.compare(left.codePointAt(i), right.codePointAt(i));
            }
        }
        return Integer.compare(left.length(), right.length());
    }

    static String[] names(JsonNode object) {
        return object.properties().stream()
                .map(Map.Entry::getKey)
                .sorted(Sorting::byCodePoints)
                .toArray(String[]::new);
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
