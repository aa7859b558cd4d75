package dev.rowpost.fuzz;

import com.zaxxer.hikari.HikariDataSource;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.Workers;
import dev.rowpost.worker.SteppedWorker;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import javax.sql.DataSource;

/** A stepped worker that lets a trial act before each of its statements and commits in the source, and may be killed there. */
final class InterruptedWorker implements AutoCloseable {
    private static final Set<String> INTERRUPTED = Set.of("prepareStatement", "createStatement", "commit", "unwrap");

    private final Thread trial = Thread.currentThread();
    private final HikariDataSource pool;
    private final SteppedWorker worker;
    private Runnable interruption = () -> {};

    InterruptedWorker(TestDatabase source, String targetUrl, Map<String, ?> settings) {
        pool = source.pool();
        worker = Workers.open(
                interrupted(DataSource.class, pool),
                "copy",
                Workers.sink(Map.of("type", "postgres", "url", targetUrl, "create_tables", true)),
                settings);
    }

    /** Lets the worker do something, with this interruption. What a killed worker throws is of no account. */
    void run(Consumer<SteppedWorker> work, Runnable interruption) {
        this.interruption = interruption;
        try {
            work.accept(worker);
        } catch (RuntimeException e) {
            if (!isKilled()) {
                throw e;
            }
        } finally {
            this.interruption = () -> {};
        }
    }

    /** Aborts its connections to the source, and refuses it new ones. So it can't confirm a write to the target either. */
    void kill() {
        pool.close();
    }

    boolean isKilled() {
        return pool.isClosed();
    }

    private <T> T interrupted(Class<T> type, T base) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
                    if (INTERRUPTED.contains(method.getName())
                            && Thread.currentThread().equals(trial)
                            && !isKilled()) {
                        interruption.run();
                    }
                    try {
                        Object result = method.invoke(base, arguments);
                        return method.getName().equals("getConnection")
                                ? interrupted(Connection.class, (Connection) result)
                                : result;
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                }));
    }

    @Override
    public void close() {
        worker.close();
    }
}
