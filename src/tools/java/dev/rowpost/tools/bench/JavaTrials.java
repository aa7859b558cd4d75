package dev.rowpost.tools.bench;

import dev.rowpost.Rowpost;
import dev.rowpost.api.Event;
import dev.rowpost.tools.Database;
import dev.rowpost.tools.Session;
import dev.rowpost.tools.Wait;
import java.sql.Connection;
import java.time.Duration;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The features of {@link Inputs} that use the library, in the benchmark's own JVM. */
final class JavaTrials {
    private JavaTrials() {}

    /** The events that a handler or a listener has got. */
    static final class Received {
        private final Set<Long> seqs = ConcurrentHashMap.newKeySet();

        /** Also reads the row, as a real handler would. */
        void add(Event event) {
            Objects.requireNonNull(Objects.requireNonNull(event.after()).get("value_1"));
            seqs.add(event.seq());
        }

        void await(int events) {
            Wait.until("every event has arrived", Duration.ofMinutes(10), () -> seqs.size() == events);
        }
    }

    static void handler(InputRun run) throws Exception {
        drain(run, "Java: handler", run.backlog(), () -> {});
    }

    /** Times an action, and then the delivery of all events to a new worker's handler. */
    static void drain(InputRun run, String title, Database source, InputRun.Action first) throws Exception {
        Received received = new Received();
        Rowpost.Builder builder = Rowpost.builder(run.pool(source)).handle("q", received::add);
        run.time(title, () -> {
            first.run();
            deliver(builder, received, run.events);
        });
    }

    static void transactionalHandler(InputRun run) throws Exception {
        Received received = new Received();
        Rowpost.Builder builder = Rowpost.builder(run.pool(run.backlog()))
                .handleInTransaction("q", (event, connection) -> received.add(event));
        run.time("Java: handleInTransaction", () -> deliver(builder, received, run.events));
    }

    static void deliver(Rowpost.Builder builder, Received received, int events) {
        Rowpost worker = builder.start();
        try (worker) {
            received.await(events);
        }
    }

    static void emit(InputRun run) throws Exception {
        Database source = run.emptyQueue();
        String payload = source.text(run.input.payload());
        Session session = run.closeLater(run.forClient(source).session());
        Connection connection = session.connection();
        connection.setAutoCommit(false);
        SqlTrials.timeEmits(run, "Java: emit", source, keys -> {
            for (String key : keys) {
                Rowpost.emit(connection, "q", "changed", key, payload);
            }
            connection.commit();
        });
    }
}
