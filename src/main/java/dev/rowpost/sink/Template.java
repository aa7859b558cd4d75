package dev.rowpost.sink;

import dev.rowpost.api.Options;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A text with placeholders in braces.
 *
 * @param literals what stands before each placeholder, and after the last
 * @param names the placeholders, without their braces
 */
record Template(List<String> literals, List<String> names) {
    private static final Pattern PLACEHOLDER = Pattern.compile("\\{([^{}]+)}");

    static Template read(Options options, String key, String fallback) {
        String text = options.text(key).orElse(fallback);
        List<String> literals = new ArrayList<>();
        List<String> names = new ArrayList<>();
        int end = 0;
        for (Matcher found = PLACEHOLDER.matcher(text); found.find(); end = found.end()) {
            literals.add(text.substring(end, found.start()));
            names.add(found.group(1));
        }
        literals.add(text.substring(end));
        if (literals.stream().anyMatch(literal -> literal.contains("{") || literal.contains("}"))) {
            throw options.invalid(key, "has a stray brace; write each placeholder as {name}");
        }
        return new Template(List.copyOf(literals), List.copyOf(names));
    }

    String fill(UnaryOperator<String> values) {
        StringBuilder text = new StringBuilder(literals.get(0));
        for (int i = 0; i < names.size(); i++) {
            text.append(values.apply(names.get(i))).append(literals.get(i + 1));
        }
        return text.toString();
    }
}
