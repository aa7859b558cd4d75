package dev.rowpost.transform.jq;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import net.thisptr.jackson.jq.Expression;

/**
 * An array that is used as an index, as in {@code .[[1, 2]]}. The library searches for it in one call, in quadratic time, so
 * each element that the search reads is a step of the {@link Budget}.
 */
@SuppressWarnings("unchecked") // ArrayNode's own deepCopy overrides a generic method.
final class ArrayIndex extends ArrayNode {
    private static final long serialVersionUID = 1L;

    private final transient Budget budget = Budget.current();

    private ArrayIndex(ArrayNode elements) {
        super(JsonNodeFactory.instance);
        addAll(elements);
    }

    /** For the expression in the brackets of {@code .[ ]}. */
    static Expression inBrackets(Expression index) {
        return (scope, in, path, output, requirePath) -> index.apply(scope, in, value -> output.emit(of(value), null));
    }

    /** For the argument of {@code getpath}, which is an array of indexes. */
    static Expression inPath(Expression indexes) {
        return (scope, in, path, output, requirePath) -> indexes.apply(scope, in, value -> {
            ArrayNode counted = JsonNodeFactory.instance.arrayNode();
            value.forEach(index -> counted.add(of(index)));
            output.emit(value.isArray() ? counted : value, null);
        });
    }

    private static JsonNode of(JsonNode index) {
        return index instanceof ArrayNode array ? new ArrayIndex(array) : index;
    }

    @Override
    public JsonNode get(int position) {
        budget.step();
        return super.get(position);
    }
}
