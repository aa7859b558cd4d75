package dev.rowpost.transform.jq;

import static dev.rowpost.transform.jq.Value.Null.NULL;

import dev.rowpost.transform.jq.Expr.Output;
import dev.rowpost.transform.jq.Value.Bool;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The expressions that decide what runs next. */
final class Control {
    /** In jq a break is an error, which a {@code try} between it and its label catches. */
    private static final class Break extends JqError {
        private static final long serialVersionUID = 1L;

        private final transient Env label;

        Break(Env label) {
            super(() -> Obj.of(List.of("__jq"), Num.of(0)), () -> "break");
            this.label = label;
        }
    }

    /** What a lambda changes while one expression runs. */
    private static final class State {
        Value value = NULL;
        boolean flag;
    }

    private Control() {}

    static Expr pipe(Expr first, Expr second) {
        return (env, in, path, out) -> first.run(env, in, path, (value, at) -> second.run(env, value, at, out));
    }

    static Expr comma(List<Expr> parts) {
        return (env, in, path, out) -> {
            for (Expr part : parts) {
                Budget.current().step();
                part.run(env, in, path, out);
            }
        };
    }

    static Expr choose(Expr condition, Expr then, Expr otherwise) {
        return (env, in, path, out) -> condition.run(
                env, in, null, (value, none) -> (value.isTrue() ? then : otherwise).run(env, in, path, out));
    }

    /** {@code or}, which a true left side decides, and {@code and}, which a false one does. */
    static Expr logic(boolean deciding, Expr left, Expr right) {
        return (env, in, path, out) -> left.run(env, in, path, (first, at) -> {
            if (first.isTrue() == deciding) {
                out.accept(Bool.of(deciding), at);
            } else {
                right.run(env, in, at, (second, further) -> out.accept(Bool.of(second.isTrue()), further));
            }
        });
    }

    /** {@code first // second} */
    static Expr alternative(Expr first, Expr second) {
        return (env, in, path, out) -> {
            State found = new State();
            first.run(env, in, path, (value, at) -> {
                if (value.isTrue()) {
                    found.flag = true;
                    out.accept(value, at);
                }
            });
            if (!found.flag) {
                second.run(env, in, path, out);
            }
        };
    }

    /** What follows the {@code try} runs inside the body's call, but its errors aren't the body's. */
    static Expr attempt(Expr body, @Nullable Expr handler) {
        return (env, in, path, out) -> {
            State inOutput = new State();
            try {
                body.run(env, in, path, (value, at) -> {
                    inOutput.flag = true;
                    out.accept(value, at);
                    inOutput.flag = false;
                });
            } catch (JqError e) {
                if (inOutput.flag) {
                    throw e;
                } else if (handler != null) {
                    handler.run(env, e.value(), path, out);
                }
            }
        };
    }

    @SuppressWarnings("ReferenceEquality") // Each run of a label is another one.
    static Expr label(Expr body) {
        return (env, in, path, out) -> {
            Env label = new Env.Label(env);
            try {
                body.run(label, in, path, out);
            } catch (Break e) {
                if (e.label != label) {
                    throw e;
                }
            }
        };
    }

    static Expr breakOut(int levels) {
        return (env, in, path, out) -> {
            throw new Break(env.up(levels));
        };
    }

    /** {@code source as pattern | body} */
    static Expr bind(Expr source, Destructuring pattern, Expr body) {
        return (env, in, path, out) -> source.forEach(
                env, in, value -> pattern.match(env, value, path, (inner, at) -> body.run(inner, in, at, out)));
    }

    static Expr reduce(Expr source, Destructuring pattern, Expr start, Expr update) {
        return (env, in, path, out) -> start.run(
                env,
                in,
                path,
                (first, at) -> out.accept(fold(source, pattern, update, null, env, in, first, at, out), at));
    }

    static Expr foreach(Expr source, Destructuring pattern, Expr start, Expr update, Expr extract) {
        return (env, in, path, out) -> start.run(
                env, in, path, (first, at) -> fold(source, pattern, update, extract, env, in, first, at, out));
    }

    /** The state becomes the update's last result, or null if it has none. */
    private static Value fold(
            Expr source,
            Destructuring pattern,
            Expr update,
            @Nullable Expr extract,
            Env env,
            Value in,
            Value first,
            @Nullable Path path,
            Output out) {
        State state = new State();
        state.value = first;
        source.run(
                env,
                in,
                path,
                (item, itemPath) -> pattern.match(env, item, itemPath, (inner, at) -> {
                    Value before = state.value;
                    state.value = NULL;
                    update.run(inner, before, at, (after, afterPath) -> {
                        state.value = after;
                        if (extract != null) {
                            extract.run(inner, after, afterPath, out);
                        }
                    });
                }));
        return state.value;
    }
}
