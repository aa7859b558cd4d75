package dev.rowpost.transform.jq;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The pattern after {@code as}. It adds one variable to the {@link Env} for each of its {@link #names}. */
sealed interface Destructuring {
    @FunctionalInterface
    interface Matched {
        void accept(Env env, @Nullable Path path);
    }

    /** In the order in which they are added, which is the last that is read first. A later one hides an earlier one. */
    List<String> names();

    /** Gives the values of the names. A key with several results matches several times. */
    void read(Env env, Value value, @Nullable Path path, List<Value> values, Consumer<@Nullable Path> done);

    default void match(Env env, Value value, @Nullable Path path, Matched matched) {
        List<Value> values = new ArrayList<>();
        read(env, value, path, values, at -> {
            Env inner = env;
            for (int i = values.size() - 1; i >= 0; i--) {
                inner = new Env.Variable(inner, values.get(i));
            }
            matched.accept(inner, at);
        });
    }

    record Variable(String name) implements Destructuring {
        @Override
        public List<String> names() {
            return List.of(name);
        }

        @Override
        public void read(Env env, Value value, @Nullable Path path, List<Value> values, Consumer<@Nullable Path> done) {
            values.add(value);
            done.accept(path);
            values.remove(values.size() - 1);
        }
    }

    /** One element of an array's pattern, or one member of an object's. */
    record Part(Expr access, Destructuring pattern) implements Destructuring {
        static Part at(Expr key, Destructuring pattern) {
            return new Part(Access.index(Expr.IDENTITY, key, false), pattern);
        }

        @Override
        public List<String> names() {
            return pattern.names();
        }

        @Override
        public void read(Env env, Value value, @Nullable Path path, List<Value> values, Consumer<@Nullable Path> done) {
            access.run(env, value, path, (part, at) -> pattern.read(env, part, at, values, done));
        }
    }

    /** Two patterns for one value. As in jq, a name in the one that is read first hides the same name in the other. */
    record Both(Destructuring first, Destructuring second) implements Destructuring {
        @Override
        public List<String> names() {
            return Stream.concat(second.names().stream(), first.names().stream())
                    .toList();
        }

        @Override
        public void read(Env env, Value value, @Nullable Path path, List<Value> values, Consumer<@Nullable Path> done) {
            first.read(env, value, path, values, at -> second.read(env, value, at, values, done));
        }
    }
}
