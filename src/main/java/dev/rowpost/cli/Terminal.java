package dev.rowpost.cli;

import dev.rowpost.monitor.Json;
import java.io.PrintStream;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Where a command writes. Names, keys and error messages come from other people, so a line is printed with its control
 * characters spelt out: it can't move the cursor, retitle the window or pose as a second line.
 *
 * @param interactive whether a person watches, so that lines may be redrawn
 */
record Terminal(PrintStream out, PrintStream err, boolean interactive) {
    /** Controls, line separators, and the marks that reorder text. */
    private static final Pattern UNSAFE = Pattern.compile("[\\p{Cc}\\u2028-\\u202E\\u2066-\\u2069]");

    /** Prints one line of the result. */
    void result(String line) {
        out.println(printable(line));
    }

    /** Prints one line that is no part of the result. */
    void note(String line) {
        err.println(printable(line));
    }

    /** Prints maps, lists and scalars as one line of JSON. An escape means the same there, so nothing is lost. */
    void json(Object value) {
        result(Json.write(value));
    }

    static String printable(String text) {
        return UNSAFE.matcher(text)
                .replaceAll(match -> Matcher.quoteReplacement(
                        match.group().equals("\n")
                                ? "\\n"
                                : "\\u%04x".formatted((int) match.group().charAt(0))));
    }

    /** A number with commas between thousands, whatever the locale. */
    static String count(long number) {
        return String.format(Locale.ROOT, "%,d", number);
    }

    /** Such as "1 row" or "1,200 rows". */
    static String count(long number, String noun) {
        return count(number) + " " + noun + (number == 1 ? "" : "s");
    }
}
