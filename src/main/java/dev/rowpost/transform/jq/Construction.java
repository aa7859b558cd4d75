package dev.rowpost.transform.jq;

import dev.rowpost.transform.jq.Value.Str;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;

/** The expressions that compute a value. Where operands have several results, they combine in jq's order. */
final class Construction {
    private Construction() {}

    static Expr unary(UnaryOperator<Value> function) {
        return (env, in, path, out) -> {
            Budget.current().step();
            out.accept(function.apply(in), path);
        };
    }

    /** The left operand changes fastest. */
    static Expr binary(Expr left, Expr right, BinaryOperator<Value> operator) {
        return (env, in, path, out) -> right.run(
                env,
                in,
                null,
                (b, none) -> left.run(env, in, null, (a, neither) -> {
                    Budget.current().step();
                    out.accept(operator.apply(a, b), path);
                }));
    }

    static Expr array(Expr items) {
        return (env, in, path, out) -> {
            List<Value> values = new ArrayList<>();
            items.run(env, in, path, (value, at) -> values.add(value));
            out.accept(new Arr(values), path);
        };
    }

    /** Takes a name, its value, the next name, and so on. The last value changes fastest. */
    static Expr object(List<Expr> parts) {
        return (env, in, path, out) -> new Combinations(parts, env, in, Construction::checkName, chosen -> {
                    Map<String, Value> members = new LinkedHashMap<>();
                    for (int i = 0; i < chosen.length; i += 2) {
                        members.put(((Str) chosen[i]).text(), chosen[i + 1]);
                    }
                    out.accept(new Obj(members), path);
                })
                .run();
    }

    /** Takes parts that give strings. The first part changes fastest. */
    static Expr interpolation(List<Expr> parts) {
        List<Expr> reversed = new ArrayList<>(parts);
        Collections.reverse(reversed);
        return (env, in, path, out) -> new Combinations(reversed, env, in, (chosen, last) -> {}, chosen -> {
                    StringBuilder text = new StringBuilder();
                    for (int i = chosen.length - 1; i >= 0; i--) {
                        Budget.requireSize(
                                text.append(JsonValues.text(chosen[i])).length());
                    }
                    out.accept(new Str(text.toString()), path);
                })
                .run();
    }

    /** jq looks at a name once its value is there. */
    private static void checkName(Value[] chosen, int last) {
        if (last % 2 == 1 && !(chosen[last - 1] instanceof Str)) {
            throw JqError.of("Cannot use %v as object key", chosen[last - 1]);
        }
    }
}
