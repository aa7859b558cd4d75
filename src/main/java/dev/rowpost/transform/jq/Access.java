package dev.rowpost.transform.jq;

import dev.rowpost.transform.jq.Expr.Constant;
import dev.rowpost.transform.jq.Expr.Output;
import dev.rowpost.transform.jq.Value.Str;
import java.util.Collection;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The expressions that go into a value, and so extend a path. */
final class Access {
    private Access() {}

    /** {@code whole[key]}. A {@code ?} after it hides only the error of this last step. */
    static Expr index(Expr whole, Expr key, boolean optional) {
        if (key instanceof Constant constant) {
            return (env, in, path, out) -> whole.run(
                    env, in, path, (value, at) -> step(value, at, constant.value(), optional, JqError::inFull, out));
        }
        return (env, in, path, out) -> key.forEach(
                env,
                in,
                each -> whole.run(
                        env, in, path, (value, at) -> step(value, at, each, optional, UnaryOperator.identity(), out)));
    }

    /** The key of {@code .[start:end]}. */
    static Expr slice(Expr start, Expr end) {
        return Construction.object(List.of(new Constant(new Str("start")), start, new Constant(new Str("end")), end));
    }

    /** {@code whole[]} */
    static Expr iterate(Expr whole, boolean optional) {
        return (env, in, path, out) -> whole.run(env, in, path, (value, at) -> iterate(value, at, optional, out));
    }

    /** {@code ..} */
    static void descend(Value value, @Nullable Path path, Output out) {
        out.accept(value, path);
        iterate(value, path, true, (part, at) -> descend(part, at, out));
    }

    static Expr getPath(Expr keys) {
        return (env, in, path, out) -> keys.forEach(env, in, each -> {
            Value value = in;
            Path at = path;
            for (Value key : Path.keysOf(each)) {
                Budget.current().step();
                value = Indexing.get(value, key);
                at = path != null && path.leadsTo(in) ? new Path(at, key, value) : path;
            }
            out.accept(value, at);
        });
    }

    private static void step(
            Value whole, @Nullable Path path, Value key, boolean optional, UnaryOperator<JqError> wording, Output out) {
        if (path != null && !path.leadsTo(whole)) {
            throw JqError.of("Invalid path expression near attempt to access element %k of %j", key, whole);
        } else if (!(key instanceof Str)) {
            Budget.current().step();
        }
        Value part;
        try {
            part = Indexing.get(whole, key);
        } catch (JqError e) {
            if (optional) {
                return;
            }
            throw wording.apply(e);
        }
        out.accept(part, path == null ? null : new Path(path, key, part));
    }

    private static void iterate(Value whole, @Nullable Path path, boolean optional, Output out) {
        if (path != null && !path.leadsTo(whole)) {
            throw JqError.of("Invalid path expression near attempt to iterate through %j", whole);
        } else if (optional && !(whole instanceof Arr || whole instanceof Obj)) {
            return;
        }
        Budget budget = Budget.current();
        Collection<Value> parts = Indexing.parts(whole);
        List<Value> keys =
                path == null ? List.of() : Indexing.keys(whole, false).items();
        int i = 0;
        for (Value part : parts) {
            budget.step();
            out.accept(part, path == null ? null : new Path(path, keys.get(i++), part));
        }
    }
}
