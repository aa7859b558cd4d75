package dev.rowpost.transform.jq;

import static dev.rowpost.transform.jq.Value.Null.NULL;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BinaryOperator;

/** The operators that change the parts of the input that their left side selects. */
final class Assignments {
    private Assignments() {}

    /** {@code target = source} */
    static Expr assign(Expr target, Expr source) {
        return (env, in, path, out) -> source.forEach(env, in, value -> {
            Draft draft = new Draft(in);
            Path.forEach(target, env, in, keys -> draft.set(keys, value));
            out.accept(draft.build(), path);
        });
    }

    /** {@code target += source}, and the like. */
    static Expr combine(Expr target, Expr source, BinaryOperator<Value> operator) {
        return (env, in, path, out) -> source.forEach(env, in, value -> {
            Draft draft = new Draft(in);
            Path.forEach(target, env, in, keys -> draft.set(keys, operator.apply(draft.get(keys), value)));
            out.accept(draft.build(), path);
        });
    }

    /** {@code target |= change}. A part becomes the change's first result, and is deleted if there is none. */
    static Expr update(Expr target, Expr change) {
        Expr first = Loops.first(change);
        return (env, in, path, out) -> {
            Draft draft = new Draft(in);
            List<Value> doomed = new ArrayList<>();
            Path.forEach(target, env, in, keys -> {
                List<Value> results = first.toList(env, draft.get(keys));
                if (results.isEmpty()) {
                    doomed.add(new Arr(keys));
                } else {
                    draft.set(keys, results.get(0));
                }
            });
            out.accept(doomed.isEmpty() ? draft.build() : Deletion.delete(draft.build(), new Arr(doomed)), path);
        };
    }

    static Value setPath(Value whole, Value path, Value part) {
        Draft draft = new Draft(whole);
        draft.set(Path.keysOf(path), part);
        return draft.build();
    }

    static Expr pick(Expr selection) {
        return (env, in, path, out) -> {
            Draft from = new Draft(in);
            Draft picked = new Draft(NULL);
            Path.forEach(selection, env, in, keys -> picked.set(keys, from.get(keys)));
            out.accept(picked.build(), path);
        };
    }
}
