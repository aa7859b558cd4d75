package dev.rowpost.sink.clickhouse;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** An expression of a table's definition as ClickHouse prints it, such as a sorting key. */
record Expression(List<String> tokens) {
    /**
     * Sorts UUIDs as PostgreSQL does. ClickHouse sorts them by their second half, so a range of the source's keys would be
     * spread over the whole table, and each step of a comparison would read all of it.
     */
    static final String UUID_ORDER = "toUInt128";

    /** A quoted name, a string, a word or one other character. */
    private static final Pattern TOKEN = Pattern.compile("`(?:[^`\\\\]|\\\\.)*`|'(?:[^'\\\\]|\\\\.)*'|\\w+|\\S");

    static Expression of(String text) {
        return new Expression(
                TOKEN.matcher(text).results().map(MatchResult::group).toList());
    }

    /** The parts between its commas. A single part keeps the brackets that it was written with, and loses them here. */
    List<Expression> terms() {
        List<Expression> terms = split();
        boolean isBracketed = terms.size() == 1
                && tokens.size() > 2
                && tokens.get(0).equals("(")
                && tokens.get(tokens.size() - 1).equals(")");
        return isBracketed ? List.of(new Expression(tokens.subList(1, tokens.size() - 1))) : terms;
    }

    private List<Expression> split() {
        List<Expression> terms = new ArrayList<>();
        int depth = 0;
        int start = 0;
        for (int at = 0; at < tokens.size(); at++) {
            depth += tokens.get(at).equals("(") ? 1 : tokens.get(at).equals(")") ? -1 : 0;
            if (depth == 0 && tokens.get(at).equals(",")) {
                terms.add(new Expression(tokens.subList(start, at)));
                start = at + 1;
            }
        }
        terms.add(new Expression(tokens.subList(start, tokens.size())));
        return terms;
    }

    boolean isColumn(String column) {
        return tokens.size() == 1 && mentions(column);
    }

    /** Whether it is {@link #UUID_ORDER} of this column. */
    boolean isUuidOrder(String column) {
        return tokens.size() == 4
                && tokens.get(0).equals(UUID_ORDER)
                && new Expression(tokens.subList(2, 3)).isColumn(column);
    }

    boolean mentions(String name) {
        return tokens.contains(name) || tokens.contains(Sql.name(name));
    }
}
