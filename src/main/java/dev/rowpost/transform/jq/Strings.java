package dev.rowpost.transform.jq;

import static dev.rowpost.transform.jq.Value.Null.NULL;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rowpost.transform.jq.Value.Bool;
import dev.rowpost.transform.jq.Value.Str;
import java.util.function.IntPredicate;
import java.util.regex.Pattern;

/** The functions that make, convert and trim strings. */
final class Strings {
    private static final Pattern SPACE = Pattern.compile("\\p{IsWhite_Space}");

    private Strings() {}

    static Value toText(Value in) {
        return in instanceof Str ? in : toJson(in);
    }

    static Value toJson(Value in) {
        return new Str(JsonValues.write(in));
    }

    static Value fromJson(Value in) {
        if (!(in instanceof Str string)) {
            throw JqError.of("%v only strings can be parsed", in);
        }
        String text = strip(string.text(), c -> " \t\r\n".indexOf(c) >= 0);
        return Num.parse(text)
                .<Value>map(number -> number)
                .or(() -> {
                    byte[] json = text.getBytes(UTF_8);
                    return JsonValues.tryRead(json, json.length);
                })
                .orElseThrow(() -> JqError.of("%v cannot be parsed", in));
    }

    static Value toNumber(Value in) {
        if ((in instanceof Str ? fromJson(in) : in) instanceof Num number) {
            return number;
        }
        throw JqError.of("%v cannot be parsed as a number", in);
    }

    static Value byteLength(Value in) {
        if (in instanceof Str string) {
            return Num.of(string.text().getBytes(UTF_8).length);
        }
        throw JqError.of("%v only strings have UTF-8 byte length", in);
    }

    /** The result takes some thirty times the memory of the text, so it is charged as it grows. */
    static Value explode(Value in) {
        Budget budget = Budget.current();
        return new Arr(require(in, "explode")
                .codePoints()
                .<Value>mapToObj(code -> {
                    budget.step();
                    return Num.of(code);
                })
                .toList());
    }

    static Value implode(Value in) {
        if (!(in instanceof Arr codes)) {
            throw JqError.of("implode input must be an array");
        }
        StringBuilder text = new StringBuilder();
        for (Value code : codes.items()) {
            if (!(code instanceof Num number) || Double.isNaN(number.value())) {
                throw JqError.of("%v can't be imploded, unicode codepoint needs to be numeric", code);
            }
            text.appendCodePoint(Unicode.orReplacement((int) number.value()));
        }
        return new Str(text.toString());
    }

    /** Replaces the 26 letters that start at one character with those that start at another. */
    static Value changeCase(Value in, char from, char to) {
        // jq builds these functions on explode, and so gives its error.
        char[] text = require(in, "explode").toCharArray();
        for (int i = 0; i < text.length; i++) {
            text[i] = text[i] >= from && text[i] < from + 26 ? (char) (text[i] - from + to) : text[i];
        }
        return new Str(new String(text));
    }

    static Value trim(Value in) {
        return new Str(strip(
                require(in, "trim"), c -> SPACE.matcher(Character.toString(c)).matches()));
    }

    static Value hasAffix(Value in, Value affix, boolean atStart) {
        if (in instanceof Str whole && affix instanceof Str part) {
            return Bool.of(
                    atStart
                            ? whole.text().startsWith(part.text())
                            : whole.text().endsWith(part.text()));
        }
        throw JqError.of((atStart ? "startswith" : "endswith") + "() requires string inputs");
    }

    static Value withoutAffix(Value in, Value affix, boolean atStart) {
        if (in instanceof Str whole
                && affix instanceof Str part
                && hasAffix(in, affix, atStart).isTrue()) {
            int start = atStart ? part.text().length() : 0;
            return new Str(whole.text()
                    .substring(
                            start, start + whole.text().length() - part.text().length()));
        }
        return in;
    }

    static Value join(Value in, Value separator) {
        StringBuilder text = new StringBuilder();
        Value between = NULL;
        for (Value part : Indexing.parts(in)) {
            append(text, between);
            append(text, part instanceof Num || part instanceof Bool ? toJson(part) : part);
            between = separator;
        }
        return new Str(text.toString());
    }

    private static void append(StringBuilder text, Value part) {
        if (part instanceof Str string) {
            Budget.requireSize(text.append(string.text()).length());
        } else if (part != NULL) {
            throw JqError.of("%v and %v cannot be added", new Str(text.toString()), part);
        }
    }

    private static String strip(String text, IntPredicate isSpace) {
        int start = 0;
        int end = text.length();
        while (start < end && isSpace.test(text.charAt(start))) {
            start++;
        }
        while (start < end && isSpace.test(text.charAt(end - 1))) {
            end--;
        }
        return text.substring(start, end);
    }

    private static String require(Value in, String function) {
        if (in instanceof Str string) {
            return string.text();
        }
        throw JqError.of(function + " input must be a string");
    }
}
