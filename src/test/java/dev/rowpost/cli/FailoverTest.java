package dev.rowpost.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.rowpost.testing.TestDatabase;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** An old primary still answers but takes no writes. Sessions that began there stay so after its address has moved on. */
class FailoverTest {
    @AutoClose
    private final Shop shop = new Shop();

    @Test
    void theWorkerReplacesReadOnlyConnectionsToTheSource() {
        shop.insert(1, 1);
        deliversOnceWritable(shop.db);
    }

    @Test
    void theSinkReplacesReadOnlyConnectionsToTheTarget() {
        TestDatabase copy =
                shop.db.closeLater(TestDatabase.empty()).run("CREATE TABLE products (id int PRIMARY KEY, name text)");
        shop.configure("queues: {q: {sink: {type: postgres, url: '" + copy.url() + "'}}}")
                .insert(1, 1);
        deliversOnceWritable(copy);
        assertThat(copy.lines("SELECT id FROM products")).containsExactly("1");
    }

    private void deliversOnceWritable(TestDatabase server) {
        server.run("ALTER DATABASE " + server.name() + " SET default_transaction_read_only = on");
        Cli worker = shop.start("run");
        // Only a pool keeps a connection idle for so long.
        await().until(() -> !worker.isRunning() || server.number("""
      SELECT count(*) FROM pg_stat_activity
      WHERE datname = current_database() AND application_name = 'rowpost' AND state = 'idle'
        AND backend_start < now() - interval '200 ms'""") > 0);
        assertThat(worker.isRunning()).as(worker::err).isTrue();
        assertThat(shop.statuses()).containsExactly("pending|1");

        server.run("ALTER DATABASE " + server.name() + " RESET default_transaction_read_only");

        await().until(() -> shop.statuses().equals(List.of("processed|1")));
    }
}
