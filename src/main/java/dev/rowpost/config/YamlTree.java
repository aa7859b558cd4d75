package dev.rowpost.config;

import dev.rowpost.api.ConfigurationException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.snakeyaml.engine.v2.common.Anchor;
import org.snakeyaml.engine.v2.events.AliasEvent;
import org.snakeyaml.engine.v2.events.CollectionEndEvent;
import org.snakeyaml.engine.v2.events.CollectionStartEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.events.MappingStartEvent;
import org.snakeyaml.engine.v2.events.NodeEvent;
import org.snakeyaml.engine.v2.events.ScalarEvent;

/**
 * Builds maps, lists and strings from the parser's events. A scalar stays the text that was written, because YAML's own
 * typing would turn the password {@code 0123} into a number.
 */
final class YamlTree {
    static final int MAX_DEPTH = 16;
    static final int MAX_VALUES = 100_000;

    private static final Set<String> NULLS = Set.of("~", "null", "Null", "NULL");
    private static final Set<String> HARMLESS_TAGS =
            Set.of("tag:yaml.org,2002:str", "tag:yaml.org,2002:int", "tag:yaml.org,2002:bool", "tag:yaml.org,2002:map");

    /** What text pasted from a web page or a word processor has at its ends or after a key, and YAML takes as text. */
    private static final Pattern PASTED = Pattern.compile("^[\\p{Z}\\p{Cf}\\u2018-\\u201F]|[\\p{Z}\\p{Cf}]$|:\\p{Z}");

    private final Path file;
    private final Iterator<Event> events;
    private final Map<Anchor, Object> anchors = new HashMap<>();
    private int values;

    YamlTree(Path file, Iterator<Event> events) {
        this.file = file;
        this.events = events;
    }

    /** The one document that isn't empty. */
    Map<String, Object> read() {
        Map<String, Object> document = new LinkedHashMap<>();
        while (events.hasNext()) {
            if (!(events.next() instanceof NodeEvent start)) {
                continue;
            }
            Object root = node(start, 1);
            if (root instanceof Map<?, ?> map && document.isEmpty()) {
                map.forEach((key, value) -> document.put(key.toString(), value));
            } else if (!root.equals("")) {
                throw error(
                        start,
                        document.isEmpty()
                                ? "the file must be a mapping with keys such as source and queues"
                                : "a second document starts here; remove the --- line above it");
            }
        }
        return document;
    }

    private Object node(Event start, int depth) {
        if (start instanceof AliasEvent alias) {
            Object value = anchors.get(alias.getAlias());
            if (value == null) {
                throw error(start, "no anchor above has this name; put a value in quotes if it starts with *");
            }
            countCopy(start, value, depth);
            return value;
        }
        count(start, depth);
        Optional<String> tag =
                start instanceof ScalarEvent scalar ? scalar.getTag() : ((CollectionStartEvent) start).getTag();
        if (tag.isPresent() && !HARMLESS_TAGS.contains(tag.get())) {
            throw error(start, "tags are not supported; put a value in quotes if it starts with !");
        }
        Object value;
        if (start instanceof ScalarEvent scalar) {
            value = scalar.isPlain() && tag.isEmpty() && NULLS.contains(scalar.getValue()) ? "" : text(scalar);
        } else {
            value = start instanceof MappingStartEvent mapping ? mapping(mapping.isFlow(), depth) : list(depth);
        }
        ((NodeEvent) start).getAnchor().ifPresent(anchor -> anchors.put(anchor, value));
        return value;
    }

    private Map<String, Object> mapping(boolean inBraces, int depth) {
        Map<String, Object> map = new LinkedHashMap<>();
        Set<String> written = new HashSet<>();
        for (Event next = events.next(); !(next instanceof CollectionEndEvent); next = events.next()) {
            if (!(next instanceof ScalarEvent key)) {
                throw error(next, "a key must be plain text; put a value in quotes if it starts with a brace");
            }
            Event start = events.next();
            // Such a "key" is the tail of a value, perhaps a secret, so it must not reach an unknown-key message.
            if (inBraces
                    && start instanceof ScalarEvent value
                    && value.isPlain()
                    && value.getValue().isEmpty()) {
                throw error(
                        key,
                        "this has no value; write a space after a key's colon, and put a value in quotes if it has"
                                + " braces or a comma");
            }
            String name = text(key);
            if (name.contains("${")) {
                throw error(key, "variables are not read in keys; write the key out");
            }
            if (!written.add(name)) {
                throw error(key, "the key " + name + " is given twice; remove one");
            }
            Object value = node(start, depth + 1);
            if (key.isPlain() && name.equals("<<")) {
                merge(key, value, map);
            } else {
                map.put(name, value);
            }
        }
        return map;
    }

    /** A mapping's own keys win over merged ones, and an earlier merged mapping over a later. */
    private void merge(Event key, Object value, Map<String, Object> into) {
        for (Object source : value instanceof List<?> list ? list : List.of(value)) {
            if (!(source instanceof Map<?, ?> map)) {
                throw error(key, "<< takes a mapping or a list of them, as in <<: *defaults");
            }
            map.forEach((name, merged) -> into.putIfAbsent(name.toString(), merged));
        }
    }

    private List<Object> list(int depth) {
        List<Object> list = new ArrayList<>();
        for (Event next = events.next(); !(next instanceof CollectionEndEvent); next = events.next()) {
            list.add(node(next, depth + 1));
        }
        return list;
    }

    private String text(ScalarEvent scalar) {
        if (scalar.isPlain() && PASTED.matcher(scalar.getValue()).find()) {
            throw error(
                    scalar,
                    "this has a curly quote, or a no-break, wide or invisible space; retype it with plain quotes and"
                            + " spaces");
        }
        return scalar.getValue();
    }

    /** An alias counts as all that it stands for, or a few lines could expand to billions of values. */
    private void countCopy(Event alias, Object value, int depth) {
        count(alias, depth);
        if (value instanceof Map<?, ?> map) {
            map.values().forEach(child -> countCopy(alias, child, depth + 1));
        } else if (value instanceof List<?> list) {
            list.forEach(child -> countCopy(alias, child, depth + 1));
        }
    }

    private void count(Event place, int depth) {
        if (depth > MAX_DEPTH) {
            throw error(place, "this is nested more than " + MAX_DEPTH + " levels deep; check the indentation");
        }
        if (++values > MAX_VALUES) {
            throw error(place, "the file has more than " + MAX_VALUES + " values, aliases included; split it up");
        }
    }

    private ConfigurationException error(Event place, String problem) {
        return YamlFile.error(file, place.getStartMark(), problem);
    }
}
