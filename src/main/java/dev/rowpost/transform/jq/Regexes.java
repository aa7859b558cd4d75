package dev.rowpost.transform.jq;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.util.ArrayList;
import java.util.List;
import net.thisptr.jackson.jq.Expression;
import net.thisptr.jackson.jq.PathOutput;
import net.thisptr.jackson.jq.Scope;
import net.thisptr.jackson.jq.exception.JsonQueryException;
import net.thisptr.jackson.jq.internal.misc.OnigUtils;
import org.joni.Matcher;
import org.joni.Option;
import org.joni.Region;

/** Regular expressions. The library's search can't be stopped, and its {@code gsub} takes stack for each match. */
final class Regexes {
    /** The offsets count bytes of UTF-8. */
    private record Match(int start, int end, ObjectNode named) {}

    private Regexes() {}

    /** Runs the search that the library is about to run, but with a timeout. */
    static void trySearch(Scope scope, List<Expression> arguments, JsonNode in) throws JsonQueryException {
        byte[] text = in.asText().getBytes(UTF_8);
        arguments
                .get(0)
                .apply(scope, in, source -> arguments.get(1).apply(scope, in, flags -> search(text, source, flags)));
    }

    /** The library decodes a match in the system's charset, and orders the members of an empty capture differently. */
    static JsonNode correctMatches(JsonNode in, JsonNode matches) {
        int[] codePoints =
                matches.isEmpty() ? new int[0] : in.asText().codePoints().toArray();
        for (JsonNode match : matches) {
            ((ObjectNode) match)
                    .put(
                            "string",
                            new String(
                                    codePoints,
                                    match.get("offset").intValue(),
                                    match.get("length").intValue()));
            for (JsonNode capture : match.get("captures")) {
                if (capture instanceof ObjectNode members
                        && members.get("length").intValue() == 0) {
                    List.of("length", "name").forEach(name -> members.set(name, members.remove(name)));
                }
            }
        }
        return matches;
    }

    /** Takes the expression, the replacement and the flags. */
    static void substitute(Scope scope, List<Expression> arguments, JsonNode in, PathOutput output)
            throws JsonQueryException {
        if (!in.isTextual()) {
            throw new JsonQueryException("%s cannot be matched, as it is not a string", in);
        }
        byte[] text = in.textValue().getBytes(UTF_8);
        arguments
                .get(0)
                .apply(
                        scope,
                        in,
                        source -> arguments.get(2).apply(scope, in, flags -> {
                            List<StringBuilder> results = List.of(new StringBuilder());
                            int done = 0;
                            for (Match match : search(text, source, flags)) {
                                List<JsonNode> replacements = new ArrayList<>();
                                arguments.get(1).apply(scope, match.named(), replacements::add);
                                results = extend(results, slice(text, done, match.start()), replacements);
                                done = match.end();
                            }
                            for (StringBuilder result : results) {
                                output.emit(TextNode.valueOf(result + slice(text, done, text.length)), null);
                            }
                        }));
    }

    /** As in jq 1.6, a replacement with several values gives every combination. */
    private static List<StringBuilder> extend(List<StringBuilder> starts, String kept, List<JsonNode> replacements) {
        Budget budget = Budget.current();
        List<StringBuilder> results = new ArrayList<>();
        for (JsonNode replacement : replacements) {
            for (StringBuilder start : starts) {
                StringBuilder result = replacements.size() == 1 ? start : new StringBuilder(start);
                results.add(result.append(kept).append(replacement.isNull() ? "" : JsonValues.text(replacement)));
                budget.requireSize(result.length());
                budget.step();
            }
        }
        return results;
    }

    private static List<Match> search(byte[] text, JsonNode source, JsonNode flags) throws JsonQueryException {
        if (!source.isTextual()) {
            throw new JsonQueryException("%s is not a regular expression, as it is not a string", source);
        }
        Budget budget = Budget.current();
        OnigUtils.Pattern pattern = new OnigUtils.Pattern(source.textValue(), flags.isNull() ? null : flags.asText());
        Matcher matcher = pattern.regex.matcher(text, 0, text.length, budget.maxNanos());
        List<Match> matches = new ArrayList<>();
        int from = 0;
        do {
            int found = matcher.search(from, text.length, Option.NONE);
            if (found == Matcher.INTERRUPTED) {
                throw budget.outOfTime();
            } else if (found < 0) {
                break;
            }
            budget.step();
            matches.add(
                    new Match(matcher.getBegin(), matcher.getEnd(), named(text, pattern, matcher.getEagerRegion())));
            from = matcher.getEnd() > found ? matcher.getEnd() : nextCharacter(text, found);
        } while (pattern.global && from <= text.length);
        return matches;
    }

    private static ObjectNode named(byte[] text, OnigUtils.Pattern pattern, Region groups) {
        ObjectNode named = JsonNodeFactory.instance.objectNode();
        for (int i = 1; i < groups.getNumRegs(); i++) {
            if (pattern.names[i] != null) {
                named.put(
                        pattern.names[i],
                        groups.getBeg(i) < 0 ? null : slice(text, groups.getBeg(i), groups.getEnd(i)));
            }
        }
        return named;
    }

    private static int nextCharacter(byte[] text, int at) {
        int next = at + 1;
        while (next < text.length && (text[next] & 0xC0) == 0x80) {
            next++;
        }
        return next;
    }

    private static String slice(byte[] text, int start, int end) {
        return new String(text, start, end - start, UTF_8);
    }
}
