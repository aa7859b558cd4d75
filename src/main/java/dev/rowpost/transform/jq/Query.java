package dev.rowpost.transform.jq;

import dev.rowpost.api.EventRejectedException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** One jq expression. It is thread-safe. */
public final class Query {
    private static final int MAX_LENGTH = 20_000;

    private final Expr compiled;

    private Query(Expr compiled) {
        this.compiled = compiled;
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
            return new Query(new Parser(text, Builtins::call).program());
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
    public Optional<Value> apply(Value input, long inputBytes) {
        List<Value> results = new ArrayList<>(1);
        Budget budget = Budget.start(inputBytes);
        try (budget) {
            compiled.forEach(new Env.Empty(), input, result -> {
                if (!results.isEmpty()) {
                    throw new EventRejectedException("it gives more than one value; collect them with [ ]");
                }
                results.add(result);
            });
        } catch (EventRejectedException e) {
            throw e;
        } catch (JqError e) {
            throw new EventRejectedException(e.getMessage());
        } catch (Unsupported e) {
            throw new EventRejectedException("it " + e.getMessage());
        } catch (StackOverflowError e) {
            throw new EventRejectedException("it recurses deeper than the thread's stack allows; does it loop?");
        } catch (OutOfMemoryError e) {
            throw new EventRejectedException("it needs more memory than the worker has");
        } catch (RuntimeException e) {
            // A fault in the interpreter or the regex library fails this event, and not the queue.
            throw new EventRejectedException(e.toString());
        }
        return results.isEmpty() ? Optional.empty() : Optional.of(results.get(0));
    }
}
