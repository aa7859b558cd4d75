package dev.rowpost.transform.jq;

import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Makes random expressions from {@code grammar.txt}, and random inputs for them. */
final class Generator {
    static final Path GRAMMAR = Path.of("src/test/resources/dev/rowpost/transform/grammar.txt");

    private static final Pattern RULE = Pattern.compile("([‹«])(\\w+)[›»]");
    private static final List<String> NUMBERS =
            List.of("0 1 2 3 -1 -7 10 100 0.5 19.99 12.5 -2.5 0.1 1.2e-05 65 1798191000121 1.5e+300".split(" "));
    private static final List<String> CHARACTERS = List.of(
            "a|a|a|b|b|A|B|1|20| | |,|.|é|É|ß|😀|\uFFFD|٣|\u00A0|\\n|\\r\\n|\\t|\\\"|\\\\|'|<|&|/|+|$|_|=|\\u0000|\\u001f"
                    .split("\\|"));
    private static final List<String> NAMES = List.of("a", "b", "x", "y", "key", "é", "😀", "\uFFFD", "");

    private final Map<String, List<String>> choices = new HashMap<>();
    private final Map<String, List<String>> lastChoices = new HashMap<>();
    private final Random random;

    Generator(long seed) throws IOException {
        random = new Random(seed);
        String rule = "";
        for (String line : Files.readAllLines(GRAMMAR)) {
            if (line.startsWith("  ")) {
                List<String> listed = List.of(line.substring(2).split(" ¦ "));
                lastChoices.putIfAbsent(rule, listed);
                choices.computeIfAbsent(rule, name -> new ArrayList<>()).addAll(listed);
            } else {
                rule = line;
            }
        }
    }

    /** It gives one array, with each result in an array of its own, and then any error in an object. */
    String expression() {
        String body = expand(
                pick(List.of("any", "any", "control", "change", "chain", "string", "number", "array", "regexCase")),
                1 + random.nextInt(4));
        return ". as $in | .x as $x | .s as $y | def f: 5; def g(a): a, a; [try (label $out | (" + body
                + ") | [.]) catch {error: true}]";
    }

    String input() {
        return "{\"n\":%s,\"m\":%s,\"s\":%s,\"t\":%s,\"a\":%s,\"o\":%s,\"x\":%s,\"y\":%s,\"rows\":[%s],\"time\":%d}"
                .formatted(
                        number(),
                        number(),
                        string(),
                        string(),
                        array(2),
                        object(2),
                        value(2),
                        value(1),
                        several(() -> object(1), ","),
                        random.nextInt());
    }

    private String expand(String rule, int depth) {
        String choice = pick((depth > 0 ? choices : lastChoices).get(rule));
        // A choice that only names another rule adds no depth.
        int below = RULE.matcher(choice).matches() ? depth : depth - 1;
        return RULE.matcher(choice).replaceAll(inner -> {
            String text = expand(inner.group(2), below);
            return Matcher.quoteReplacement(inner.group(1).equals("‹") ? "(" + text + ")" : text);
        });
    }

    private String value(int depth) {
        return switch (random.nextInt(depth > 0 ? 7 : 5)) {
            case 0 -> pick(List.of("null", "null", "true", "false"));
            case 1, 2 -> number();
            case 3, 4 -> string();
            case 5 -> array(depth);
            default -> object(depth);
        };
    }

    private String number() {
        return random.nextInt(4) > 0
                ? pick(NUMBERS)
                : BigDecimal.valueOf(random.nextInt(), random.nextInt(7))
                        .stripTrailingZeros()
                        .toPlainString();
    }

    private String string() {
        return '"' + several(() -> several(() -> pick(CHARACTERS), ""), "") + '"';
    }

    private String array(int depth) {
        return "[" + several(() -> value(depth - 1), ",") + "]";
    }

    private String object(int depth) {
        return "{" + several(() -> '"' + pick(NAMES) + "\":" + value(depth - 1), ",") + "}";
    }

    private String several(Supplier<String> part, String separator) {
        return Stream.generate(part).limit(random.nextInt(5)).collect(Collectors.joining(separator));
    }

    private String pick(List<String> from) {
        return from.get(random.nextInt(from.size()));
    }
}
