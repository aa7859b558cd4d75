package dev.rowpost.transform.jq;

import static dev.rowpost.transform.jq.Value.Null.NULL;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rowpost.transform.jq.Expr.Constant;
import dev.rowpost.transform.jq.Value.Str;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jcodings.exception.JCodingsException;
import org.jcodings.specific.UTF8Encoding;
import org.joni.Matcher;
import org.joni.Option;
import org.joni.Regex;
import org.joni.Region;
import org.joni.WarnCallback;
import org.joni.exception.JOniException;

/** Compiles and runs regular expressions with Joni, a port of the library that jq uses. */
final class Regexes {
    /** Where each function that takes a regular expression has its flags. */
    private static final Map<String, Integer> FLAGS_ARGUMENT =
            Map.of("test", 1, "match", 1, "capture", 1, "scan", 1, "splits", 1, "split", 1, "sub", 2, "gsub", 2);

    private static final int MAX_CACHED = 256;
    private static final int MAX_CACHED_LENGTH = 1000;
    private static final Map<List<String>, Compiled> CACHE = new ConcurrentHashMap<>();

    /** @param names for each group its name, or null; group 0 is the whole match */
    record Compiled(Regex regex, boolean global, List<Value> names) {
        /** The offsets of each match count bytes. */
        List<Region> search(byte[] text, boolean all) {
            Budget budget = Budget.current();
            Matcher matcher = regex.matcher(text, 0, text.length, budget.maxNanos());
            List<Region> matches = new ArrayList<>();
            int from = 0;
            do {
                int found = matcher.search(from, text.length, Option.NONE);
                if (found == Matcher.INTERRUPTED) {
                    throw budget.outOfTime();
                } else if (found < 0) {
                    break;
                }
                budget.step();
                matches.add(matcher.getEagerRegion().clone());
                from = matcher.getEnd() > matcher.getBegin() ? matcher.getEnd() : nextCharacter(text, matcher.getEnd());
            } while (all && from <= text.length);
            return matches;
        }
    }

    private Regexes() {}

    /** Compiles the regular expression and the flags of a call at the start, as far as they are written out. */
    static void checkLiterals(String function, List<Expr> arguments) {
        Integer flagsAt = FLAGS_ARGUMENT.get(function);
        if (flagsAt == null || arguments.size() < (function.equals("split") ? 2 : 1)) {
            return;
        }
        Expr flags = flagsAt < arguments.size() ? arguments.get(flagsAt) : new Constant(NULL);
        String source = literal(arguments.get(0));
        if (flags instanceof Constant) {
            compile(source, literal(flags).replaceAll("[^gixnsmpl]", ""));
        } else {
            RegexDialect.translate(source);
        }
    }

    private static String literal(Expr argument) {
        return argument instanceof Constant constant && constant.value() instanceof Str text ? text.text() : "";
    }

    static Compiled compile(Value source, Value flags) {
        if (!(source instanceof Str pattern)) {
            throw JqError.of("%v is not a string", source);
        } else if (!(flags instanceof Str) && flags != NULL) {
            throw JqError.of("%v is not a string", flags);
        }
        List<String> key = List.of(pattern.text(), flags instanceof Str letters ? letters.text() : "");
        Compiled compiled = CACHE.get(key);
        if (compiled == null) {
            compiled = compile(key.get(0), key.get(1));
            if (CACHE.size() >= MAX_CACHED) {
                CACHE.clear();
            }
            if (source.weight() + flags.weight() <= MAX_CACHED_LENGTH) {
                CACHE.put(key, compiled);
            }
        }
        return compiled;
    }

    private static Compiled compile(String source, String flags) {
        int options = Option.CAPTURE_GROUP;
        for (int i = 0; i < flags.length(); i++) {
            options |= switch (flags.charAt(i)) {
                case 'g' -> Option.NONE;
                case 'i' -> Option.IGNORECASE;
                case 'x' -> Option.EXTEND;
                case 'n' -> Option.FIND_NOT_EMPTY;
                case 's' -> Option.SINGLELINE;
                case 'm' -> Option.MULTILINE;
                case 'p' -> Option.MULTILINE | Option.SINGLELINE;
                case 'l' -> throw new Unsupported("the flag l of a regular expression");
                default -> throw JqError.of("%s is not a valid modifier string", new Str(flags));
            };
        }
        byte[] bytes = RegexDialect.translate(source).getBytes(UTF_8);
        try {
            Regex regex = new Regex(
                    bytes, 0, bytes.length, options, UTF8Encoding.INSTANCE, RegexDialect.SYNTAX, WarnCallback.NONE);
            return new Compiled(regex, flags.contains("g"), names(regex));
        } catch (JOniException | JCodingsException e) {
            // jq accepts some of these, so try must not take this for jq's error.
            throw new Unsupported("a regular expression that doesn't compile (" + e.getMessage() + ")");
        }
    }

    private static List<Value> names(Regex regex) {
        List<Value> names = new ArrayList<>(Collections.nCopies(regex.numberOfCaptures() + 1, NULL));
        regex.namedBackrefIterator().forEachRemaining(entry -> {
            for (int group : entry.getBackRefs()) {
                names.set(group, new Str(new String(entry.name, entry.nameP, entry.nameEnd - entry.nameP, UTF_8)));
            }
        });
        return names;
    }

    private static int nextCharacter(byte[] text, int at) {
        int next = at + 1;
        while (next < text.length && (text[next] & 0xC0) == 0x80) {
            next++;
        }
        return next;
    }
}
