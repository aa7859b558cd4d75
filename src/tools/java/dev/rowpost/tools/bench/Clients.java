package dev.rowpost.tools.bench;

import dev.rowpost.tools.Database;
import dev.rowpost.tools.Session;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;

/** Concurrent clients, connected ahead of the time that is measured. */
final class Clients implements AutoCloseable {
    @FunctionalInterface
    interface Work {
        /** Returns how many things it did. */
        long run(Connection connection) throws SQLException;
    }

    private final List<Session> sessions;
    private final ExecutorService pool;

    Clients(Database database, int count) {
        sessions = Stream.generate(database::session).limit(count).toList();
        pool = Executors.newFixedThreadPool(count);
    }

    /** Runs the work on every connection at once, and adds up what they did. */
    long run(Work work) throws InterruptedException, ExecutionException {
        long total = 0;
        for (Future<Long> done : pool.invokeAll(sessions.stream()
                .<Callable<Long>>map(session -> () -> work.run(session.connection()))
                .toList())) {
            total += done.get();
        }
        return total;
    }

    @Override
    public void close() {
        pool.shutdown();
        sessions.forEach(Session::close);
    }
}
