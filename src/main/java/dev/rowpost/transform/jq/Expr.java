package dev.rowpost.transform.jq;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A compiled expression. It calls the output once for each result, and so computes no result that isn't used. */
@FunctionalInterface
interface Expr {
    Expr IDENTITY = (env, in, path, out) -> out.accept(in, path);

    @FunctionalInterface
    interface Output {
        void accept(Value value, @Nullable Path path);
    }

    record Constant(Value value) implements Expr {
        @Override
        public void run(Env env, Value in, @Nullable Path path, Output out) {
            out.accept(value, path);
        }
    }

    /** The path is null unless paths are being tracked. */
    void run(Env env, Value in, @Nullable Path path, Output out);

    /** Runs it for its values alone, as a condition or an operand is run. */
    default void forEach(Env env, Value in, Consumer<Value> action) {
        run(env, in, null, (value, path) -> action.accept(value));
    }

    default List<Value> toList(Env env, Value in) {
        List<Value> values = new ArrayList<>();
        run(env, in, null, (value, path) -> values.add(value));
        return values;
    }
}
