package dev.rowpost.transform.jq;

import java.util.List;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;

/**
 * Gives each combination of the results of an object's or a string's parts. The last part changes fastest.
 *
 * <p>A part with several results runs the later parts from its output, which takes stack. An object can have a thousand
 * parts, so each is first tried by itself, and one with a single result takes none.
 */
final class Combinations {
    private final List<Expr> parts;
    private final Env env;
    private final Value in;
    private final ObjIntConsumer<Value[]> check;
    private final Consumer<Value[]> action;
    private final Value[] chosen;
    private int results;

    /** The check is called with each part's position, once that part is chosen. */
    Combinations(List<Expr> parts, Env env, Value in, ObjIntConsumer<Value[]> check, Consumer<Value[]> action) {
        this.parts = parts;
        this.env = env;
        this.in = in;
        this.check = check;
        this.action = action;
        this.chosen = new Value[parts.size()];
    }

    void run() {
        runFrom(0);
    }

    private void runFrom(int start) {
        int at = start;
        while (at < chosen.length && tryAlone(at) == 1) {
            check.accept(chosen, at++);
        }
        if (at == chosen.length) {
            Budget.current().step();
            action.accept(chosen);
        } else if (results > 0) {
            int several = at;
            parts.get(several).forEach(env, in, value -> {
                chosen[several] = value;
                check.accept(chosen, several);
                runFrom(several + 1);
            });
        }
    }

    /** Counts a part's results up to two. An error after the first counts as the second, since it must wait its turn. */
    private int tryAlone(int at) {
        results = 0;
        try {
            parts.get(at).run(env, in, null, (value, path) -> {
                chosen[at] = value;
                if (++results == 2) {
                    throw new Stop();
                }
            });
        } catch (Stop | JqError e) {
            if (results == 0) {
                throw e;
            }
            results = 2;
        }
        return results;
    }
}
