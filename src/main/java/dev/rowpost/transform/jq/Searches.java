package dev.rowpost.transform.jq;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import java.util.Map;
import net.thisptr.jackson.jq.exception.JsonQueryException;

/**
 * Searches in strings and arrays. The library's take quadratic time in one call, which the {@link Budget} can't stop,
 * and take two large ids as equal.
 */
final class Searches {
    private Searches() {}

    static JsonNode contains(JsonNode whole, JsonNode part) throws JsonQueryException {
        if (whole.getNodeType() != part.getNodeType()) {
            throw new JsonQueryException("%s and %s cannot have their containment checked", whole, part);
        }
        return BooleanNode.valueOf(has(whole, part, Budget.current()));
    }

    static JsonNode hasKey(JsonNode whole, JsonNode key) throws JsonQueryException {
        if (whole.isObject() && key.isTextual()) {
            return BooleanNode.valueOf(whole.has(key.textValue()));
        } else if (whole.isArray() && key.isNumber()) {
            return BooleanNode.valueOf(!Double.isNaN(key.doubleValue()) && whole.has((int) key.doubleValue()));
        } else if (whole.isNull()) {
            return BooleanNode.FALSE;
        }
        throw new JsonQueryException("Cannot check whether %s has a %s key", whole.getNodeType(), key.getNodeType());
    }

    /** Each place where the part starts. An array's part is a run of elements, or one element. */
    static JsonNode indices(JsonNode whole, JsonNode part) throws JsonQueryException {
        Budget budget = Budget.current();
        ArrayNode places = JsonNodeFactory.instance.arrayNode();
        if (whole.isNull()) {
            return whole;
        } else if (whole.isTextual() && part.isTextual()) {
            String text = whole.textValue();
            String wanted = part.textValue();
            int last = 0;
            int codePoints = 0;
            for (int at = find(text, wanted, 0, budget); at >= 0; at = find(text, wanted, at + 1, budget)) {
                codePoints += text.codePointCount(last, at);
                last = at;
                places.add(codePoints);
            }
        } else if (whole.isArray()) {
            JsonNode run = part.isArray() ? part : places.arrayNode().add(part);
            for (int at = 0; !run.isEmpty() && at + run.size() <= whole.size(); at++) {
                int matched = 0;
                while (matched < run.size() && isEqual(whole.get(at + matched), run.get(matched), budget)) {
                    matched++;
                }
                if (matched == run.size()) {
                    places.add(at);
                }
            }
        } else {
            throw new JsonQueryException("%s cannot be searched for %s", whole, part);
        }
        return places;
    }

    /** An empty separator splits the text into its characters. */
    static JsonNode split(JsonNode whole, JsonNode separator) throws JsonQueryException {
        if (!whole.isTextual() || !separator.isTextual()) {
            throw new JsonQueryException("split input and separator must be strings");
        }
        Budget budget = Budget.current();
        String text = whole.textValue();
        String between = separator.textValue();
        ArrayNode pieces = JsonNodeFactory.instance.arrayNode();
        if (between.isEmpty() || text.isEmpty()) {
            text.codePoints().forEach(code -> {
                budget.step();
                pieces.add(Character.toString(code));
            });
            return pieces;
        }
        int start = 0;
        for (int end = find(text, between, 0, budget); end >= 0; end = find(text, between, start, budget)) {
            pieces.add(text.substring(start, end));
            start = end + between.length();
        }
        return pieces.add(text.substring(start));
    }

    private static boolean has(JsonNode whole, JsonNode part, Budget budget) {
        budget.step();
        if (whole.isTextual() && part.isTextual()) {
            return part.textValue().isEmpty() || find(whole.textValue(), part.textValue(), 0, budget) >= 0;
        } else if (whole.isArray() && part.isArray()) {
            for (JsonNode wanted : part) {
                int at = 0;
                while (at < whole.size() && !has(whole.get(at), wanted, budget)) {
                    at++;
                }
                if (at == whole.size()) {
                    return false;
                }
            }
            return true;
        } else if (whole.isObject() && part.isObject()) {
            for (Map.Entry<String, JsonNode> wanted : part.properties()) {
                JsonNode member = whole.get(wanted.getKey());
                if (member == null || !has(member, wanted.getValue(), budget)) {
                    return false;
                }
            }
            return true;
        }
        return Operators.EXACT.compare(whole, part) == 0;
    }

    private static boolean isEqual(JsonNode left, JsonNode right, Budget budget) {
        budget.step();
        return Operators.EXACT.compare(left, right) == 0;
    }

    /** Like {@link String#indexOf(String, int)}, but an empty part is found nowhere. */
    private static int find(String text, String part, int from, Budget budget) {
        if (part.isEmpty()) {
            return -1;
        }
        for (int at = text.indexOf(part.charAt(0), from); at >= 0; at = text.indexOf(part.charAt(0), at + 1)) {
            budget.step();
            if (text.startsWith(part, at)) {
                return at;
            }
        }
        return -1;
    }
}
