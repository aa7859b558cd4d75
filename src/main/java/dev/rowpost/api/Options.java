package dev.rowpost.api;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * One mapping of the configuration. A bad value raises a {@link ConfigurationException} that names its place and never
 * the value, which may be a secret.
 */
public final class Options {
    private static final Pattern DURATION = Pattern.compile("(\\d{1,9}(?:\\.\\d{1,3})?) ?(ms|s|m|h)");
    private static final Map<String, Long> MILLIS = Map.of("ms", 1L, "s", 1000L, "m", 60_000L, "h", 3_600_000L);

    private final String place;
    private final Map<String, Object> values = new LinkedHashMap<>();
    private final Set<String> known = new TreeSet<>();

    /**
     * Wraps a mapping.
     *
     * @param place where it stands, such as {@code queues.search.sink}; empty at the top
     * @param values scalars, durations, lists and further maps; a null value counts as an empty one
     */
    public Options(String place, Map<?, ?> values) {
        this.place = place;
        values.forEach((key, value) -> this.values.put(String.valueOf(key), value == null ? "" : value));
    }

    /** The keys that were given, in order. */
    public List<String> keys() {
        return List.copyOf(values.keySet());
    }

    /** A text that may be absent, but not empty. */
    public Optional<String> text(String key) {
        Optional<String> text = scalar(key);
        if (text.isPresent() && text.get().isEmpty()) {
            throw invalid(key, "is empty; give it a value or remove it");
        }
        return text;
    }

    /** A text that must be given. */
    public String requiredText(String key) {
        return text(key).orElseThrow(() -> invalid(key, "is missing; add it" + foundInstead()));
    }

    /** A whole number within these bounds. */
    public Optional<Long> number(String key, long min, long max) {
        return text(key).map(text -> {
            if (!text.matches("-?(0|[1-9]\\d{0,17})") || Long.parseLong(text) < min || Long.parseLong(text) > max) {
                throw invalid(key, "must be a whole number from " + min + " to " + max + ", in plain digits");
            }
            return Long.parseLong(text);
        });
    }

    /** True or false. */
    public Optional<Boolean> flag(String key) {
        return text(key).map(text -> switch (text.toLowerCase(Locale.ROOT)) {
            case "true" -> true;
            case "false" -> false;
            default -> throw invalid(key, "must be true or false");
        });
    }

    /** A duration from a millisecond to 30 days, with the unit {@code ms}, {@code s}, {@code m} or {@code h}. */
    public Optional<Duration> duration(String key) {
        return text(key).map(text -> {
            Matcher parts = DURATION.matcher(text);
            if (!parts.matches()) {
                throw invalid(key, "must be a duration with the unit ms, s, m or h, such as 30s");
            }
            long millis = new BigDecimal(parts.group(1))
                    .multiply(BigDecimal.valueOf(MILLIS.getOrDefault(parts.group(2), 1L)))
                    .longValue();
            if (millis < 1 || millis > Duration.ofDays(30).toMillis()) {
                throw invalid(key, "must be from 1ms to 720h");
            }
            return Duration.ofMillis(millis);
        });
    }

    /** A nested mapping, empty if absent. Call {@link #refuseUnknownKeys()} on it once it is read. */
    public Options section(String key) {
        known.add(key);
        Object value = values.getOrDefault(key, "");
        if (value instanceof Map<?, ?> map) {
            return new Options(placeOf(key), map);
        }
        if (!value.equals("")) {
            throw invalid(key, "must be a mapping of keys to values");
        }
        return new Options(placeOf(key), Map.of());
    }

    /** A nested mapping of the user's own keys to texts, empty if absent. */
    public Map<String, String> texts(String key) {
        Options section = section(key);
        Map<String, String> texts = new LinkedHashMap<>();
        section.keys().forEach(name -> texts.put(name, section.scalar(name).orElseThrow()));
        return texts;
    }

    /** A list of texts, empty if absent. It may also be written as one text, with commas between them. */
    public List<String> list(String key) {
        known.add(key);
        Object value = values.getOrDefault(key, List.of());
        // Spring gives a list as a mapping whose keys are the positions.
        Collection<?> items = value instanceof Map<?, ?> map
                        && map.keySet().stream()
                                .allMatch(position -> position.toString().matches("\\d+"))
                ? map.values()
                : value instanceof List<?> list ? list : List.of(value);
        if (items.stream().anyMatch(item -> item == null || item instanceof Map || item instanceof List)) {
            throw invalid(key, "must be a list of single values, such as [a, b]");
        }
        return items.stream()
                .flatMap(item -> Stream.of(item.toString().split(",", -1)))
                .map(String::strip)
                .filter(item -> !item.isEmpty())
                .toList();
    }

    /** Raises an error for the first key that nothing has asked for. */
    public void refuseUnknownKeys() {
        for (String key : values.keySet()) {
            if (!known.contains(key)) {
                throw invalid(key, "is an unknown key; the keys here are " + String.join(", ", known));
            }
        }
    }

    /** Returns the error for a key, to throw. The problem continues a sentence that starts with the key's place. */
    public ConfigurationException invalid(String key, String problem) {
        return new ConfigurationException(placeOf(key) + " " + problem);
    }

    private Optional<String> scalar(String key) {
        known.add(key);
        Object value = values.get(key);
        if (value instanceof Map || value instanceof List) {
            throw invalid(key, "must be a single value; put it in quotes if it has braces or brackets");
        }
        return value instanceof Duration duration
                ? Optional.of(duration.toMillis() + "ms")
                : Optional.ofNullable(value).map(Object::toString);
    }

    private String foundInstead() {
        List<String> others =
                values.keySet().stream().filter(key -> !known.contains(key)).toList();
        return others.isEmpty() ? "" : " (found: " + String.join(", ", others) + ")";
    }

    private String placeOf(String key) {
        return place.isEmpty() ? key : place + "." + key;
    }
}
