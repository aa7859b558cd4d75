package dev.rowpost.outbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.rowpost.testing.Programs;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.tools.peers.Installed;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Runs the examples of {@code docs/outbox.md}. */
class OutboxPageTest {
    @AutoClose
    private final TestDatabase db = TestDatabase.migrated();

    private static List<String> blocks(String language) throws IOException {
        return Pattern.compile("(?s)```" + language + "\n(.*?)```")
                .matcher(Files.readString(Path.of("docs/outbox.md")))
                .results()
                .map(block -> block.group(1))
                .toList();
    }

    @Test
    void theSqlRuns() throws IOException {
        db.run("CREATE TABLE orders (id int PRIMARY KEY, total numeric)");

        blocks("sql").forEach(db::run);

        assertThat(db.lines("TABLE receipts")).containsExactly("order-7|12.50");
        assertThat(db.lines("SELECT queue, source, status FROM rowpost.events ORDER BY id"))
                .containsExactly(
                        "mail|order.paid|processed",
                        "orders|public.orders|leased",
                        "mail|cart.reminder|discarded",
                        "mail|order.paid|pending",
                        "audit|order.paid|pending");
    }

    @Test
    void theNodeConsumerAcksAGoodEventAndNacksABadOne() throws Exception {
        String node = Programs.require("node");
        if (new ProcessBuilder(node, "-e", "require('pg')").start().waitFor() != 0) {
            throw Installed.missing("the npm package pg is not on NODE_PATH");
        }
        db.run(blocks("sql").get(0)).run("SELECT rowpost.emit('mail', 'empty', 'other', NULL)");
        ProcessBuilder command = new ProcessBuilder(node, "-e", blocks("js").get(0)).redirectErrorStream(true);
        command.environment().put("DATABASE_URL", db.url());

        Process consumer = command.start();
        try (BufferedReader output = consumer.inputReader(UTF_8)) {
            assertThat(output.readLine()).isEqualTo("order.paid order-7 12.5");
            await().untilAsserted(() -> assertThat(db.lines(
                            "SELECT status = 'processed', left(last_error, 9) FROM rowpost.events ORDER BY id"))
                    .containsExactly("t|", "f|TypeError"));
        } finally {
            consumer.destroyForcibly().waitFor();
        }
    }
}
