package dev.rowpost.config;

import dev.rowpost.api.ConfigurationException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Replaces <code>${NAME}</code>, <code>${NAME:-default}</code> and <code>${file:PATH}</code>. It works on parsed values, so
 * that a variable's text is never read as YAML, nor searched for further variables.
 */
record Variables(Map<String, String> environment, InputFiles files) {
    private static final Pattern REFERENCE = Pattern.compile("([A-Za-z_]\\w*)(?::-(.*))?", Pattern.DOTALL);
    private static final Pattern FILE = Pattern.compile("file:(?!-)\\s*+(.+?)\\s*");
    private static final int MAX_NESTING = 8;

    /** A copy of the mapping that stands at this place. */
    Map<String, Object> expand(String place, Map<?, ?> mapping) {
        Map<String, Object> copy = new LinkedHashMap<>();
        mapping.forEach((key, value) -> {
            String inner = place.isEmpty() ? key.toString() : place + "." + key;
            if (value instanceof Map<?, ?> map) {
                copy.put(key.toString(), expand(inner, map));
            } else if (value instanceof List<?> list) {
                copy.put(
                        key.toString(),
                        list.stream()
                                .map(item -> item instanceof String text ? expand(inner, text, 0) : item)
                                .toList());
            } else {
                copy.put(key.toString(), value instanceof String text ? expand(inner, text, 0) : value);
            }
        });
        return copy;
    }

    private String expand(String place, String text, int nesting) {
        StringBuilder result = new StringBuilder();
        int at = 0;
        while (at < text.length()) {
            if (text.startsWith("$${", at)) {
                result.append("${");
                at += 3;
            } else if (text.startsWith("${", at)) {
                int end = closingBrace(place, text, at + 2);
                result.append(valueOf(place, text.substring(at + 2, end), nesting));
                at = end + 1;
            } else {
                result.append(text.charAt(at++));
            }
        }
        return result.toString();
    }

    /** Braces pair up, so that a default may be a template or another variable. */
    private static int closingBrace(String place, String text, int from) {
        int open = 1;
        for (int at = from; at < text.length(); at++) {
            if (text.charAt(at) == '{') {
                open++;
            } else if (text.charAt(at) == '}' && --open == 0) {
                return at;
            }
        }
        throw malformed(place);
    }

    private String valueOf(String place, String reference, int nesting) {
        if (nesting == MAX_NESTING) {
            throw new ConfigurationException(place + " nests more than " + MAX_NESTING + " defaults; use fewer");
        }
        Matcher file = FILE.matcher(reference);
        if (file.matches()) {
            return new SecretFile(place, file.group(1)).read(files, expand(place, file.group(1), nesting + 1));
        }
        Matcher parts = REFERENCE.matcher(reference);
        if (!parts.matches()) {
            throw malformed(place);
        }
        String name = parts.group(1);
        String value = environment.get(name);
        if (parts.group(2) != null && (value == null || value.isBlank())) {
            return expand(place, parts.group(2), nesting + 1);
        }
        if (value == null) {
            throw new ConfigurationException(place + " needs the environment variable " + name
                    + ", which is not set; set it, or write ${" + name + ":-default}");
        }
        if (value.indexOf('\uFFFD') >= 0) {
            throw new ConfigurationException(place + " needs the environment variable " + name
                    + ", which this locale can't decode; run with LC_ALL=C.UTF-8");
        }
        // A secret that was read from a file or pasted often ends in a line break or a space.
        return value.stripTrailing();
    }

    private static ConfigurationException malformed(String place) {
        return new ConfigurationException(
                place
                        + " has a ${ that starts neither ${NAME} nor ${NAME:-default} nor ${file:PATH}; write $${ for the text itself");
    }
}
