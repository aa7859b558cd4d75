package dev.rowpost.transform.jq;

import java.util.Set;
import java.util.regex.Pattern;
import net.thisptr.jackson.jq.exception.JsonQueryException;
import net.thisptr.jackson.jq.internal.misc.OnigUtils;
import net.thisptr.jackson.jq.internal.tree.ArrayConstruction;
import net.thisptr.jackson.jq.internal.tree.FunctionCall;
import net.thisptr.jackson.jq.internal.tree.Tuple;
import net.thisptr.jackson.jq.internal.tree.literal.StringLiteral;
import org.joni.exception.JOniException;

/** Refuses a regular expression in the source that the library can't read, or reads differently from jq. */
final class RegexSyntax {
    private static final Set<String> FUNCTIONS = Set.of("test", "match", "capture", "scan", "splits", "sub", "gsub");

    /** Quoted text, an escape that the library knows, or a class in brackets. */
    private static final Pattern ONE_ITEM = Pattern.compile(
            "\\\\Q.*?\\\\E|\\\\[pPxo]\\{[^}]*}|\\\\[^KNRX]|\\[\\^?]?(?:\\\\.|\\[:\\w+:]|[^]])*+]", Pattern.DOTALL);

    private static final Pattern UNKNOWN_ESCAPE = Pattern.compile("\\\\[KNRX]");
    private static final Pattern REPEATED_QUANTIFIER = Pattern.compile("[?*+}](\\+|\\?[?*+])");

    private RegexSyntax() {}

    static void check(Object node) {
        if (node instanceof FunctionCall) {
            String name = Tree.child(node, "name").toString();
            int arity = Tree.list(node, "args").size();
            if (arity > 0 && (FUNCTIONS.contains(name) || (name.equals("split") && arity == 2))) {
                Object first = Tree.list(node, "args").get(0);
                checkParts(first);
                checkWhole(first);
            }
        }
        Tree.children(node).forEach(RegexSyntax::check);
    }

    private static void checkParts(Object node) {
        if (node instanceof StringLiteral literal) {
            String rest = ONE_ITEM.matcher(literal.value().asText()).replaceAll("a");
            if (UNKNOWN_ESCAPE.matcher(rest).find()) {
                throw new IllegalArgumentException(
                        "has \\K, \\N, \\R or \\X in a regular expression; write a class such as [^\\n], or a look-behind");
            } else if (REPEATED_QUANTIFIER.matcher(rest).find()) {
                throw new IllegalArgumentException(
                        "has a possessive or repeated quantifier in a regular expression; for a++, write (?>a+)");
            }
        }
        Tree.children(node).forEach(RegexSyntax::checkParts);
    }

    private static void checkWhole(Object argument) {
        if (argument instanceof ArrayConstruction || argument instanceof Tuple) {
            Tree.children(argument).forEach(RegexSyntax::checkWhole);
        } else if (argument instanceof StringLiteral literal
                && !literal.value().asText().contains("#")) {
            // With the flag x, a comment may hold anything.
            compile(literal.value().asText());
        }
    }

    private static void compile(String regex) {
        try {
            var unused = new OnigUtils.Pattern(regex, "");
        } catch (JOniException | JsonQueryException e) {
            // What the message quotes from the expression is in angle brackets.
            String cause = String.valueOf(e.getMessage()).replaceAll(" *<.*", "");
            throw new IllegalArgumentException("has a regular expression that can't be read: " + cause
                    + (cause.contains("range") ? "; put a hyphen last, as in [\\w.-]" : ""));
        }
    }
}
