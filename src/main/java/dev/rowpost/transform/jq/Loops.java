package dev.rowpost.transform.jq;

import dev.rowpost.transform.jq.Expr.Output;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** jq's loops. jq defines them by recursion, which here would run out of stack. */
final class Loops {
    /** Lists what is to be done for one value, in order: results to give, and further rounds. */
    @FunctionalInterface
    private interface Round {
        void plan(Env env, Value value, @Nullable Path path, Output give, Output goOn);
    }

    private Loops() {}

    static Expr first(Expr generator) {
        return (env, in, path, out) -> {
            Stop stop = new Stop();
            try {
                generator.run(env, in, path, (value, at) -> {
                    out.accept(value, at);
                    throw stop;
                });
            } catch (Stop e) {
                stop.requireSame(e);
            }
        };
    }

    static Expr range(Expr from, Expr upTo) {
        return (env, in, path, out) -> from.forEach(
                env,
                in,
                first -> upTo.forEach(env, in, last -> {
                    if (!(first instanceof Num start && last instanceof Num end)) {
                        throw JqError.of("Range bounds must be numeric");
                    }
                    Budget budget = Budget.current();
                    for (Num next = start; !(next.value() >= end.value()); next = Num.of(next.value() + 1)) {
                        budget.step();
                        out.accept(next, path);
                    }
                }));
    }

    /** Every round has the same input. Only an error or a break ends it. */
    static Expr repeat(Expr body) {
        return (env, in, path, out) -> {
            while (true) {
                Budget.current().step();
                body.run(env, in, path, out);
            }
        };
    }

    static Expr recurse(Expr children) {
        Expr descendants = loop((env, value, path, give, goOn) -> children.run(env, value, path, (child, at) -> {
            give.accept(child, at);
            goOn.accept(child, at);
        }));
        return Control.comma(List.of(Expr.IDENTITY, descendants));
    }

    /** {@code while} gives each value for which the condition holds, and {@code until} the first. */
    static Expr conditional(boolean isWhile, Expr condition, Expr next) {
        return loop((env, value, path, give, goOn) -> condition.forEach(env, value, holds -> {
            if (holds.isTrue()) {
                give.accept(value, path);
            }
            if (holds.isTrue() == isWhile) {
                next.run(env, value, path, goOn);
            }
        }));
    }

    private static Expr loop(Round round) {
        return (env, in, path, out) -> {
            Deque<Runnable> toDo = new ArrayDeque<>();
            plan(round, env, in, path, out, toDo);
            while (!toDo.isEmpty()) {
                Budget.current().step();
                toDo.pop().run();
            }
        };
    }

    /** An error waits for its turn, since the loop may be ended before that. */
    private static void plan(Round round, Env env, Value value, @Nullable Path path, Output out, Deque<Runnable> toDo) {
        List<Runnable> planned = new ArrayList<>(2);
        try {
            round.plan(
                    env,
                    value,
                    path,
                    (result, at) -> planned.add(() -> out.accept(result, at)),
                    (next, at) -> planned.add(() -> plan(round, env, next, at, out, toDo)));
        } catch (JqError e) {
            planned.add(() -> {
                throw e;
            });
        }
        for (int i = planned.size() - 1; i >= 0; i--) {
            toDo.push(planned.get(i));
        }
    }
}
