package dev.rowpost.transform.jq;

import static dev.rowpost.transform.jq.Value.Null.NULL;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * How far an expression has gone into its input, while it runs in {@code path}, {@code del} or on the left of an
 * assignment. An expression that computes a value passes the path on unchanged. That is an error once the path is used,
 * since it no longer leads to the value.
 *
 * @param end the value that the path leads to
 */
record Path(@Nullable Path parent, Value key, Value end) {
    static Path root(Value input) {
        return new Path(null, NULL, input);
    }

    static List<Value> keysOf(Value path) {
        if (path instanceof Arr keys) {
            return keys.items();
        }
        throw JqError.of("Path must be specified as an array");
    }

    /** Gives the keys of each path that an expression selects. */
    static void forEach(Expr selection, Env env, Value in, Consumer<List<Value>> action) {
        selection.run(env, in, root(in), (value, path) -> {
            if (path == null || !path.leadsTo(value)) {
                throw JqError.of("Invalid path expression with result %j", value);
            }
            action.accept(path.keys());
        });
    }

    boolean leadsTo(Value value) {
        return value == end || (value instanceof Num a && end instanceof Num b && a.isSameDouble(b));
    }

    private List<Value> keys() {
        List<Value> keys = new ArrayList<>();
        for (Path step = this; step.parent != null; step = step.parent) {
            keys.add(step.key);
        }
        Collections.reverse(keys);
        return keys;
    }
}
