package dev.rowpost.transform.jq;

/**
 * The variables, parameters and labels that a running expression can see, innermost first. {@link Scope} works out
 * at the start how far out each name is.
 */
sealed interface Env {
    Env parent();

    default Env up(int levels) {
        Env env = this;
        for (int i = 0; i < levels; i++) {
            env = env.parent();
        }
        return env;
    }

    record Empty() implements Env {
        @Override
        public Env parent() {
            throw new IllegalStateException("a name was resolved outside the expression");
        }
    }

    record Variable(Env parent, Value value) implements Env {}

    /** An argument runs with the names that its caller sees. */
    record Parameter(Env parent, Expr argument, Env caller) implements Env {}

    record Label(Env parent) implements Env {}
}
