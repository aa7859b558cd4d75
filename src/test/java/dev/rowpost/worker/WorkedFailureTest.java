package dev.rowpost.worker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.sink.Receiver;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.Workers;
import dev.rowpost.tools.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Runs the failure that the architecture page works through. */
class WorkedFailureTest {
    private static final String ROWS = """
            SELECT string_agg(concat_ws(', ',
                CASE WHEN processed_at IS NOT NULL THEN 'history' WHEN id IN (SELECT id FROM rowpost._parked_1) THEN 'parked table' ELSE 'pending table' END,
                '`' || status || '`', '`' || reason || '`', attempts), ' | ' ORDER BY id)
            FROM rowpost.events""";

    @AutoClose
    private final Receiver receiver = Receiver.start();

    @AutoClose
    private final TestDatabase db = TestDatabase.migrated().run("""
            CREATE TABLE orders (id int PRIMARY KEY, state text);
            SELECT rowpost.create_queue('q'), rowpost.capture('q', 'orders')""");

    @Test
    void eachStepLeavesTheRowsThatThePageShows() throws IOException {
        AtomicInteger requests = new AtomicInteger();
        receiver.answer(
                request -> requests.incrementAndGet() <= 2 ? Receiver.Reply.of(500, "busy") : Receiver.Reply.OK);
        SteppedWorker worker = Workers.open(db, "q", Workers.sink(Map.of("type", "webhook", "url", receiver.url())));
        db.run("INSERT INTO orders VALUES (7, 'new'); UPDATE orders SET state = 'paid'");
        List<String> steps = new ArrayList<>(List.of(db.text(ROWS)));

        Wait.until("both are delivered", () -> {
            db.run("UPDATE rowpost._parked_1 SET next_attempt_at = now() WHERE status = 'retrying'");
            worker.pass();
            worker.finishLateRequests();
            steps.add(db.text(ROWS));
            return db.number("SELECT count(*) FROM rowpost.events WHERE status <> 'processed'") == 0;
        });

        String table = Files.readString(Path.of("docs/ARCHITECTURE.md"))
                .split("\\| Event 2 \\|\n.*\n|\n\nFrom the first", -1)[1];
        assertThat(table.lines().map(line -> line.replaceAll("^\\| [^|]+\\| | \\|$", "")))
                .isEqualTo(steps);
    }
}
