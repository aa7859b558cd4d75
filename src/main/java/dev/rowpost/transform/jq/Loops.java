package dev.rowpost.transform.jq;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import net.thisptr.jackson.jq.Expression;
import net.thisptr.jackson.jq.PathOutput;
import net.thisptr.jackson.jq.Scope;
import net.thisptr.jackson.jq.exception.JsonQueryException;
import net.thisptr.jackson.jq.internal.misc.JsonNodeUtils;
import net.thisptr.jackson.jq.path.Path;
import org.jspecify.annotations.Nullable;

/** jq's loops. The library defines them by recursion, and so runs out of stack within a hundred rounds. */
final class Loops {
    /** Looks at one value, and returns the values to go on with. */
    private interface Round {
        List<JsonNode> run(JsonNode value) throws JsonQueryException;
    }

    /** Ends the {@code limit} that has this counter. jq's {@code try} doesn't catch it. */
    private static final class Enough extends RuntimeException {
        private static final long serialVersionUID = 1L;

        private final long[] counter;

        Enough(long[] counter) {
            super(null, null, false, false);
            this.counter = counter;
        }
    }

    private Loops() {}

    /** The library's {@code limit} and {@code first} stop at the wrong level when one is within another. */
    static void limit(double count, Scope scope, Expression values, JsonNode in, @Nullable Path path, PathOutput output)
            throws JsonQueryException {
        if (count == 0) {
            return;
        }
        long[] given = {0};
        try {
            values.apply(
                    scope,
                    in,
                    path,
                    (value, itsPath) -> {
                        output.emit(value, itsPath);
                        if (count > 0 && ++given[0] >= count) {
                            throw new Enough(given);
                        }
                    },
                    false);
        } catch (Enough e) {
            if (e.counter != given) {
                throw e;
            }
        }
    }

    /** The library's copies the whole object for each member. */
    static JsonNode mapValues(Scope scope, Expression change, JsonNode in) throws JsonQueryException {
        if (!in.isContainerNode()) {
            throw new JsonQueryException("Cannot iterate over %s", in);
        } else if (in.isArray()) {
            ArrayNode array = JsonNodeFactory.instance.arrayNode();
            for (JsonNode element : in) {
                limit(1, scope, change, element, null, (value, none) -> array.add(value));
            }
            return array;
        }
        ObjectNode object = JsonNodeFactory.instance.objectNode();
        for (Map.Entry<String, JsonNode> member : in.properties()) {
            limit(1, scope, change, member.getValue(), null, (value, none) -> object.set(member.getKey(), value));
        }
        return object;
    }

    /** {@code while} gives each value for which the condition holds, and {@code until} the first. */
    static void conditional(boolean isWhile, Scope scope, List<Expression> arguments, JsonNode in, PathOutput output)
            throws JsonQueryException {
        loop(in, value -> {
            List<JsonNode> further = new ArrayList<>();
            for (JsonNode condition : results(scope, arguments.get(0), value)) {
                boolean holds = JsonNodeUtils.asBoolean(condition);
                if (holds) {
                    output.emit(value, null);
                }
                if (holds == isWhile) {
                    further.addAll(results(scope, arguments.get(1), value));
                }
            }
            return further;
        });
    }

    private static void loop(JsonNode in, Round round) throws JsonQueryException {
        Deque<JsonNode> toDo = new ArrayDeque<>(List.of(in));
        while (!toDo.isEmpty()) {
            Budget.current().charge(toDo.element());
            List<JsonNode> further = round.run(toDo.pop());
            for (int i = further.size() - 1; i >= 0; i--) {
                toDo.push(further.get(i));
            }
        }
    }

    private static List<JsonNode> results(Scope scope, Expression expression, JsonNode in) throws JsonQueryException {
        List<JsonNode> results = new ArrayList<>();
        expression.apply(scope, in, results::add);
        return results;
    }
}
