package dev.rowpost.tools.bench;

import dev.rowpost.Rowpost;
import dev.rowpost.tools.Database;
import dev.rowpost.tools.Session;
import java.util.List;
import java.util.stream.IntStream;

/** The features of {@link Inputs} that are SQL functions. */
final class SqlTrials {
    private static final int EMITS_IN_TRANSACTION = 10;

    private SqlTrials() {}

    @FunctionalInterface
    interface Emitter {
        /** Emits an event for each key, and commits. */
        void emit(List<String> keys) throws Exception;
    }

    static void receive(InputRun run) throws Exception {
        Session consumer = run.closeLater(run.forClient(run.backlog()).session());
        run.time("SQL: receive and ack", () -> {
            long acknowledged = 0;
            String[] receipts;
            do {
                receipts = consumer.rows("SELECT receipt, after FROM rowpost.receive(?)", "q").stream()
                        .map(row -> row.get(0))
                        .toArray(String[]::new);
                acknowledged += consumer.number("SELECT rowpost.ack(?, ?::text[])", "q", receipts);
            } while (receipts.length > 0);
            Round.requireAll(run.events, acknowledged);
        });
    }

    static void emit(InputRun run) throws Exception {
        Database source = run.emptyQueue();
        String payload = source.text(run.input.payload());
        Session session = run.closeLater(run.forClient(source).session());
        timeEmits(
                run,
                "SQL: emit",
                source,
                keys -> session.run(
                        "SELECT rowpost.emit('q', 'changed', key, ?::jsonb) FROM unnest(?::text[]) key",
                        payload,
                        keys.toArray(String[]::new)));
    }

    static void timeEmits(InputRun run, String title, Database source, Emitter emitter) throws Exception {
        List<String> keys = IntStream.range(0, run.events)
                .mapToObj(i -> run.input == Input.HOT_KEY ? "hot" : "key-" + i)
                .toList();
        run.time(title, () -> {
            for (int from = 0; from < keys.size(); from += EMITS_IN_TRANSACTION) {
                emitter.emit(keys.subList(from, Math.min(from + EMITS_IN_TRANSACTION, keys.size())));
            }
        });
        Round.requireAll(run.events, source.number("SELECT pending FROM rowpost.queues"));
    }

    static void replay(InputRun run) throws Exception {
        Database source = run.backlog();
        JavaTrials.Received first = new JavaTrials.Received();
        JavaTrials.deliver(Rowpost.builder(run.pool(source)).handle("q", first::add), first, run.events);
        callAndDrain(run, "SQL: replay, and delivery to a handler", source, "SELECT rowpost.replay('q', '-infinity')");
    }

    static void requeue(InputRun run) throws Exception {
        Database source = run.backlog();
        RejectingWorker.run(run.build, source, run.events);
        callAndDrain(run, "SQL: requeue, and delivery to a handler", source, "SELECT rowpost.requeue('q')");
    }

    private static void callAndDrain(InputRun run, String title, Database source, String call) throws Exception {
        Session operator = run.closeLater(run.forClient(source).session());
        JavaTrials.drain(run, title, source, () -> operator.run(call));
    }
}
