package dev.rowpost.transform.jq;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.joni.Syntax;
import org.joni.constants.SyntaxProperties;

/** Makes Joni read a regular expression as jq's library, Oniguruma, does. It refuses what the two would match differently. */
final class RegexDialect {
    static final Syntax SYNTAX = new Syntax(
            "jq",
            Syntax.PerlNG.op,
            Syntax.PerlNG.op2
                    | SyntaxProperties.OP2_PLUS_POSSESSIVE_REPEAT
                    | SyntaxProperties.OP2_PLUS_POSSESSIVE_INTERVAL
                    | SyntaxProperties.OP2_ESC_CAPITAL_R_LINEBREAK,
            Syntax.PerlNG.op3,
            Syntax.PerlNG.behavior,
            Syntax.PerlNG.options,
            Syntax.PerlNG.metaCharTable);

    private static final String QUOTED = "\\\\Q.*?(?:\\\\E|\\z)";
    private static final String ESCAPE = "\\\\[pP]\\{[^{}]*+}|\\\\.";
    private static final Pattern TOKEN_IN_CLASS = Pattern.compile(ESCAPE + "|\\[:\\^?\\w++:]|.", Pattern.DOTALL);

    /** Beside those: the start of a class, a comment, the start of a group with its options, and a count. */
    private static final Pattern TOKEN = Pattern.compile(
            QUOTED + "|" + ESCAPE + "|\\[\\^?]?|\\(\\?#[^)]*+\\)?|\\(\\?(?:[a-zA-Z^-]*+[:)]|<?[=!])|\\{\\d++,?\\d*+}|.",
            Pattern.DOTALL);

    private static final Pattern REFUSED =
            Pattern.compile("\\\\[GKXyYo]|\\\\[pP]\\{\\^?(?i:word)}|\\[:\\^punct:]|\\(\\?[imsx-]*+[a-zA-Z^].*");
    private static final Pattern OPTIONS = Pattern.compile("\\(\\?[imsx-]*\\)");
    private static final Pattern CHARACTER_TYPE = Pattern.compile("\\\\[dDsSwW]|\\\\[pP]\\{.*|\\[:.*:]");
    private static final Pattern POSITION = Pattern.compile("[$^]|\\\\[AbBzZ]|\\(\\?<?[=!]\\)");
    private static final Pattern QUANTIFIER = Pattern.compile("[*+?]|\\{.+");

    private final String source;
    private final Matcher tokens;
    private final StringBuilder out = new StringBuilder();
    private int position;

    private RegexDialect(String source) {
        this.source = source;
        this.tokens = TOKEN.matcher(source);
    }

    static String translate(String source) {
        return new RegexDialect(source).translate();
    }

    private String translate() {
        Deque<String> groups = new ArrayDeque<>();
        int lastBar = source.lastIndexOf('|');
        String previous = "";
        while (position < source.length()) {
            String token = next(TOKEN);
            if (QUANTIFIER.matcher(token).matches()
                    && POSITION.matcher(previous).matches()) {
                throw refusal(previous + token);
            } else if (OPTIONS.matcher(token).matches() && !previous.isEmpty() && position <= lastBar) {
                throw refusal(token + " after the start and before a |");
            }
            out.append(
                    switch (token) {
                        case "\\N" -> "[^\\n]";
                        case "\\O" -> "(?s:.)";
                        // In jq, a property outside a class never ignores case.
                        default -> token.startsWith("\\p{") || token.startsWith("\\P{") ? "(?-i:" + token + ")" : token;
                    });
            if (token.startsWith("[")) {
                translateClass();
            } else if (token.startsWith("(") && !token.endsWith(")")) {
                groups.push(token);
            }
            previous = token.equals(")") && !groups.isEmpty() ? groups.pop() + token : token;
        }
        return out.toString();
    }

    private void translateClass() {
        String previous = "";
        while (position < source.length() && !previous.equals("]")) {
            String token = next(TOKEN_IN_CLASS);
            boolean isPlainHyphen =
                    token.equals("-") && CHARACTER_TYPE.matcher(previous).matches();
            out.append(isPlainHyphen ? "\\-" : token.equals("[:punct:]") ? "\\p{P}\\p{S}" : token);
            previous = token;
        }
    }

    private String next(Pattern pattern) {
        tokens.usePattern(pattern).find(position);
        position = tokens.end();
        if (REFUSED.matcher(tokens.group()).matches()) {
            throw refusal(tokens.group());
        }
        return tokens.group();
    }

    private static Unsupported refusal(String construct) {
        return new Unsupported(construct + " in a regular expression");
    }
}
