package dev.rowpost.sink.postgres;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Prepares SQL that the target's catalog printed for use in a statement with parameters. */
final class TargetSql {
    private static final Pattern QUOTED_OR_MARK = Pattern.compile("'[^']*'|\"[^\"]*\"|\\?");

    private TargetSql() {}

    /** Doubles each question mark outside quotes. The driver would take an operator such as {@code ?|} for a parameter. */
    static String escape(String sql) {
        return QUOTED_OR_MARK
                .matcher(sql)
                .replaceAll(match -> match.group().equals("?") ? "??" : Matcher.quoteReplacement(match.group()));
    }
}
