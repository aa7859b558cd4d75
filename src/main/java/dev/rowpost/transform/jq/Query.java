package dev.rowpost.transform.jq;

import com.fasterxml.jackson.databind.JsonNode;
import dev.rowpost.api.EventRejectedException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import net.thisptr.jackson.jq.JsonQuery;
import net.thisptr.jackson.jq.exception.JsonQueryException;
import net.thisptr.jackson.jq.internal.javacc.ParseException;
import net.thisptr.jackson.jq.internal.javacc.Token;
import org.jspecify.annotations.Nullable;

/** One jq expression. It is thread-safe. */
public final class Query {
    private static final int MAX_LENGTH = 20_000;
    private static final Pattern PLACE = Pattern.compile("line \\d+, column \\d+");

    private final JsonQuery parsed;

    private Query(JsonQuery parsed) {
        this.parsed = parsed;
    }

    /**
     * Parses an expression.
     *
     * @throws IllegalArgumentException whose message continues a sentence about the expression, and doesn't quote it,
     *     since it may have a secret
     */
    public static Query parse(String text) {
        if (text.length() > MAX_LENGTH) {
            throw new IllegalArgumentException("has more than " + MAX_LENGTH + " characters");
        }
        try {
            JsonQuery parsed = JsonQuery.compile(text, Builtins.VERSION);
            JsonQuery marked = JsonQuery.compile(Precedence.markParentheses(text), Builtins.VERSION);
            Precedence.check(marked);
            Names.check(marked);
            RegexSyntax.check(parsed);
            TreeGuard.guard(parsed, Regrouping.replacements(parsed, marked));
            return new Query(parsed);
        } catch (JsonQueryException e) {
            throw new IllegalArgumentException("has a jq syntax error" + placeOf(e.getCause()));
        } catch (StackOverflowError e) {
            throw new IllegalArgumentException("is nested too deeply");
        }
    }

    /**
     * Returns the expression's one result, if it has any.
     *
     * @param inputBytes the size of the input as JSON, which raises the limits
     * @throws EventRejectedException for an error, a second result, or a limit
     */
    public Optional<JsonNode> apply(JsonNode input, long inputBytes) {
        List<JsonNode> results = new ArrayList<>(1);
        Budget budget = Budget.start(inputBytes);
        try (budget) {
            parsed.apply(Builtins.SCOPE, input, result -> {
                if (!results.isEmpty()) {
                    throw new EventRejectedException("it gives more than one value; collect them with [ ]");
                }
                results.add(result);
            });
        } catch (EventRejectedException e) {
            throw e;
        } catch (JsonQueryException e) {
            throw new EventRejectedException(String.valueOf(e.getOriginalMessage()));
        } catch (StackOverflowError e) {
            throw new EventRejectedException("it recurses deeper than the thread's stack allows; does it loop?");
        } catch (OutOfMemoryError e) {
            throw new EventRejectedException("it needs more memory than the worker has");
        } catch (RuntimeException e) {
            // Such as a bad regular expression, or text that isn't base64.
            throw new EventRejectedException(e.toString());
        }
        return results.isEmpty() ? Optional.empty() : Optional.of(results.get(0));
    }

    private static String placeOf(@Nullable Throwable error) {
        if (error instanceof ParseException parse && parse.currentToken != null) {
            Token next = parse.currentToken.next;
            return next.image.isEmpty() ? " at its end" : " at line " + next.beginLine + ", column " + next.beginColumn;
        }
        return PLACE.matcher(String.valueOf(error))
                .results()
                .findFirst()
                .map(place -> " at " + place.group())
                .orElse("");
    }
}
