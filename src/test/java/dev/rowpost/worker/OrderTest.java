package dev.rowpost.worker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.api.Outcome;
import dev.rowpost.testing.MemorySink;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.Workers;
import dev.rowpost.tools.Session;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class OrderTest {
    @AutoClose
    private final TestDatabase db = TestDatabase.migrated()
            .run("CREATE TABLE t (id int PRIMARY KEY, v int); INSERT INTO t VALUES (1, 0), (2, 0), (3, 0)")
            .run("SELECT rowpost.create_queue('q'), rowpost.capture('q', 't')");

    private final MemorySink sink = MemorySink.stream();

    @Test
    void sixteenWritersOnThreeKeysAndFourWorkers() throws InterruptedException {
        List<Worker> workers = Stream.generate(() ->
                        Workers.open(db, "q", sink, Map.of("batch_size", 7)).start())
                .limit(4)
                .toList();
        List<Thread> writers = new ArrayList<>();
        for (int i = 0; i < 16; i++) {
            Session session = db.session();
            writers.add(new Thread(() -> IntStream.range(0, 30)
                    .forEach(n -> session.run("UPDATE t SET v = v + 1 WHERE id = ?", n % 3 + 1))));
        }
        writers.forEach(Thread::start);
        for (Thread writer : writers) {
            writer.join();
        }
        assertThat(workers.get(0).awaitIdle(Duration.ofSeconds(100))).isEmpty();

        for (int key = 1; key <= 3; key++) {
            String prefix = "u " + key + " ";
            assertThat(sink.lines().stream().filter(line -> line.startsWith(prefix)))
                    .containsExactlyElementsOf(IntStream.rangeClosed(1, 160)
                            .mapToObj(v -> prefix + v)
                            .toList());
        }
    }

    @Test
    void noEventOvertakesOneThatAnotherSessionHasLocked() {
        db.run("UPDATE t SET v = 1").run("UPDATE t SET v = 2");
        Session locker = db.session().run("BEGIN").run("SELECT FROM rowpost._pending_1 WHERE id = 1 FOR UPDATE");
        SteppedWorker worker = Workers.open(db, "q", sink);
        worker.drain();
        assertThat(sink.rows()).containsExactly("2 2", "3 2");

        locker.run("COMMIT");
        worker.drain();
        assertThat(sink.lines()).endsWith("u 1 1", "u 1 2");
    }

    @Test
    void aSecondWorkerLeavesAKeyAloneWhileTheFirstHasIt() {
        SteppedWorker second = Workers.open(db, "q", sink);
        List<Integer> takenMeanwhile = new ArrayList<>();
        MemorySink slow = MemorySink.stream().answering(event -> {
            db.run("UPDATE t SET v = 2 WHERE id = 1");
            takenMeanwhile.add(second.pass());
            return Outcome.DELIVERED;
        });
        db.run("UPDATE t SET v = 1 WHERE id = 1");
        Workers.open(db, "q", slow).pass();

        assertThat(takenMeanwhile).containsExactly(0);
        assertThat(second.pass()).isEqualTo(1);
    }

    @Test
    void aBatchIsBoundedByRowsAndBytes() {
        db.run("SELECT rowpost.create_queue('one', lanes => 1), rowpost.capture('one', 't')")
                .run("INSERT INTO t SELECT g, 0 FROM generate_series(10, 109) g");

        assertThat(Workers.open(db, "one", sink, Map.of("batch_size", 30)).pass())
                .isEqualTo(30);
        assertThat(Workers.open(db, "one", sink, Map.of("batch_bytes", 1)).pass())
                .isEqualTo(1);
    }
}
