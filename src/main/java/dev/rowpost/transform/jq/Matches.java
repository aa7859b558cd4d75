package dev.rowpost.transform.jq;

import static dev.rowpost.transform.jq.Value.Null.NULL;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rowpost.transform.jq.Regexes.Compiled;
import dev.rowpost.transform.jq.Value.Bool;
import dev.rowpost.transform.jq.Value.Str;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.joni.Region;

/** A regular expression's search in one string, and the functions that are built on it. */
final class Matches {
    private static final List<String> MATCH = List.of("offset", "length", "string", "captures");
    private static final List<String> GROUP = List.of("offset", "length", "string", "name");
    private static final List<String> EMPTY_GROUP = List.of("offset", "string", "length", "name");

    private final byte[] text;
    private final Compiled pattern;
    private int countedBytes;
    private int countedCodePoints;

    private Matches(Value in, Value source, Value flags) {
        if (!(in instanceof Str string)) {
            throw JqError.of("%v cannot be matched, as it is not a string", in);
        }
        this.text = string.text().getBytes(UTF_8);
        this.pattern = Regexes.compile(source, flags);
    }

    static Value test(Value in, Value source, Value flags) {
        Matches matches = new Matches(in, source, flags);
        return Bool.of(!matches.pattern.search(matches.text, false).isEmpty());
    }

    /** An array of what {@code match} gives. */
    static Value describe(Value in, Value source, Value flags) {
        Matches matches = new Matches(in, source, flags);
        return new Arr(matches.find().stream().map(matches::describe).toList());
    }

    /** The pieces of a string before, between and after the results of {@code match}. */
    static Value between(Value in, Value matches) {
        int[] codes = JsonValues.text(in).codePoints().toArray();
        List<Value> pieces = new ArrayList<>();
        int start = 0;
        for (Value match : Indexing.parts(matches)) {
            int offset = (int) Maths.number(((Obj) match).get("offset"));
            pieces.add(new Str(new String(codes, start, Math.max(0, offset - start))));
            start = offset + (int) Maths.number(((Obj) match).get("length"));
        }
        pieces.add(new Str(new String(codes, start, codes.length - start)));
        return new Arr(pieces);
    }

    static Expr substitute(Expr source, Expr replacement, Expr flags) {
        return (env, in, path, out) -> source.forEach(
                env,
                in,
                regex -> flags.forEach(env, in, letters -> {
                    List<Value> results =
                            new Matches(in, regex, letters).replace(groups -> replacement.toList(env, groups));
                    (results.isEmpty() ? List.of(in) : results).forEach(result -> out.accept(result, path));
                }));
    }

    /** The nth result has the nth replacement of each match. */
    private List<Value> replace(Function<Obj, List<Value>> replacements) {
        List<StringBuilder> results = new ArrayList<>();
        int done = 0;
        for (Region match : find()) {
            Str kept = slice(done, Math.max(done, match.getBeg(0)));
            List<Value> inserts = replacements.apply(namedGroups(match));
            for (int i = 0; i < inserts.size(); i++) {
                if (i == results.size()) {
                    results.add(new StringBuilder());
                }
                Budget.current().step();
                Budget.requireSize(results.get(i)
                        .append(JsonValues.text(Arithmetic.add(kept, inserts.get(i))))
                        .length());
            }
            done = match.getEnd(0);
        }
        Str rest = slice(done, text.length);
        return results.stream()
                .<Value>map(result -> {
                    Budget.current().step();
                    return new Str(result + rest.text());
                })
                .toList();
    }

    private List<Region> find() {
        return pattern.search(text, pattern.global());
    }

    private Obj namedGroups(Region match) {
        Map<String, Value> named = new LinkedHashMap<>();
        for (int i = 1; i < match.getNumRegs(); i++) {
            if (pattern.names().get(i) instanceof Str name) {
                named.put(name.text(), group(match, i).get("string"));
            }
        }
        return new Obj(named);
    }

    private Value describe(Region match) {
        Str string = slice(match.getBeg(0), match.getEnd(0));
        Arr groups = new Arr(IntStream.range(1, match.getNumRegs())
                .<Value>mapToObj(i -> group(match, i))
                .toList());
        return Obj.of(MATCH, offset(match.getBeg(0)), Num.of(string.length()), string, groups);
    }

    private Obj group(Region match, int i) {
        Budget.current().step();
        Value name = pattern.names().get(i);
        if (match.getBeg(0) == match.getEnd(0)) {
            // In an empty match jq has every group as empty, even one that took no part.
            return Obj.of(EMPTY_GROUP, offset(match.getBeg(0)), new Str(""), Num.of(0), name);
        } else if (match.getBeg(i) < 0) {
            return Obj.of(EMPTY_GROUP, Num.of(-1), NULL, Num.of(0), name);
        }
        Str string = slice(match.getBeg(i), match.getEnd(i));
        return string.text().isEmpty()
                ? Obj.of(EMPTY_GROUP, offset(match.getBeg(i)), string, Num.of(0), name)
                : Obj.of(GROUP, offset(match.getBeg(i)), Num.of(string.length()), string, name);
    }

    /** Counts code points from the last place that was asked for, which is usually near. */
    private Num offset(int bytes) {
        while (countedBytes != bytes) {
            int direction = Integer.signum(bytes - countedBytes);
            countedCodePoints +=
                    (text[Math.min(countedBytes, countedBytes + direction)] & 0xC0) == 0x80 ? 0 : direction;
            countedBytes += direction;
        }
        return Num.of(countedCodePoints);
    }

    private Str slice(int start, int end) {
        return new Str(new String(text, start, end - start, UTF_8));
    }
}
