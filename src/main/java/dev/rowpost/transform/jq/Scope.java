package dev.rowpost.transform.jq;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The names that the parser can see at one place. Each variable, parameter and label takes one level of {@link Env}. */
final class Scope {
    static final Scope EMPTY = new Scope(null, "", 0, null);

    /** A {@code def}. Its body is set last, since it may call itself. */
    static final class Definition {
        Expr body = Expr.IDENTITY;
    }

    private final @Nullable Scope parent;
    private final String name;
    private final int depth;
    private final @Nullable Definition definition;

    private Scope(@Nullable Scope parent, String name, int depth, @Nullable Definition definition) {
        this.parent = parent;
        this.name = name;
        this.depth = depth;
        this.definition = definition;
    }

    Scope withVariable(String name) {
        return new Scope(this, "$" + name, depth + 1, null);
    }

    Scope withLabel(String name) {
        return new Scope(this, "label " + name, depth + 1, null);
    }

    Scope withParameter(String name) {
        return new Scope(this, name + "/0", depth + 1, null);
    }

    Scope withFunction(String name, int arity, Definition definition) {
        return new Scope(this, name + "/" + arity, depth, definition);
    }

    Expr variable(String name) {
        int levels = levelsTo("$" + name, "uses a variable that it can't see: $" + name + " is not defined");
        return (env, in, path, out) -> out.accept(((Env.Variable) env.up(levels)).value(), path);
    }

    Expr breakTo(String label) {
        return Control.breakOut(levelsTo("label " + label, "has break $" + label + " outside label $" + label));
    }

    /** Empty if no {@code def} or parameter has this name and arity. */
    Optional<Expr> call(String name, List<Expr> arguments) {
        return find(name + "/" + arguments.size()).map(found -> {
            int levels = depth - found.depth;
            Definition function = found.definition;
            return function == null ? callParameter(levels) : callFunction(function, levels, arguments);
        });
    }

    private static Expr callParameter(int levels) {
        return (env, in, path, out) -> {
            Env.Parameter parameter = (Env.Parameter) env.up(levels);
            parameter.argument().run(parameter.caller(), in, path, out);
        };
    }

    private static Expr callFunction(Definition function, int levels, List<Expr> arguments) {
        return (env, in, path, out) -> {
            Budget.current().step();
            Env inner = env.up(levels);
            for (Expr argument : arguments) {
                inner = new Env.Parameter(inner, argument, env);
            }
            function.body.run(inner, in, path, out);
        };
    }

    private int levelsTo(String name, String problem) {
        return depth - find(name).orElseThrow(() -> new IllegalArgumentException(problem)).depth;
    }

    private Optional<Scope> find(String wanted) {
        Scope scope = this;
        while (scope != null && !scope.name.equals(wanted)) {
            scope = scope.parent;
        }
        return Optional.ofNullable(scope);
    }
}
