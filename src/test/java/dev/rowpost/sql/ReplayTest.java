package dev.rowpost.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.rowpost.api.Batch;
import dev.rowpost.api.Event;
import dev.rowpost.api.Outcome;
import dev.rowpost.api.Sink;
import dev.rowpost.testing.EventSchema;
import dev.rowpost.testing.MemorySink;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.Workers;
import dev.rowpost.tools.Session;
import dev.rowpost.worker.SteppedWorker;
import io.micrometer.observation.transport.Kind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ReplayTest {
    private static final String ALL = "SELECT rowpost.replay('q', since => now() - interval '30 minutes')";
    private static final String STEP = "SELECT rowpost._replay_step('q', %d)";
    private static final String RELEASED = " FROM rowpost._parked_1 WHERE reason = 'released'";

    @AutoClose
    private final TestDatabase db = TestDatabase.migrated()
            .run("CREATE TABLE t (id int PRIMARY KEY, v text); CREATE TABLE other (id int PRIMARY KEY)")
            .run("SELECT rowpost.create_queue('q'), rowpost.capture('q', 't'), rowpost.capture('q', 'other')");

    private MemorySink drain(MemorySink sink) {
        Workers.open(db, "q", sink).drain();
        return sink;
    }

    @Test
    void aReplayedEventIsTheFirstOneWithAMarkAndComesBeforeItsKeysUndeliveredOnes() {
        db.run("SET LOCAL rowpost.context = 'ann'; INSERT INTO t VALUES (1, 'a'); UPDATE t SET v = 'b'");
        List<Event> first = drain(MemorySink.stream()).events();
        db.run("UPDATE t SET v = 'live'");

        assertThat(db.number(ALL)).isEqualTo(2);
        assertThat(db.number(ALL)).as("they are queued already").isZero();
        assertThat(db.text("SELECT pending, held FROM rowpost.queues")).isEqualTo("3|0");
        MemorySink again = drain(MemorySink.stream());

        assertThat(again.lines()).containsExactly("c 1 a", "u 1 b", "u 1 live");
        assertThat(again.events()).map(Event::replayed).containsExactly(true, true, false);
        assertThat(again.events().subList(0, 2))
                .map(event -> EventSchema.check(event.json()).toString().replace(",\"replayed\":true", ""))
                .isEqualTo(first.stream().map(Event::json).toList());
        assertThat(db.number(ALL))
                .as("each once, though history has two of them twice")
                .isEqualTo(3);
    }

    @Test
    void anEventWhoseRequestIsOpenAtTheCallIsSentAgainAfterTheReplay() {
        CompletableFuture<Optional<Outcome>> slow = new CompletableFuture<>();
        List<String> received = new ArrayList<>();
        SteppedWorker worker = Workers.open(db, "q", new Sink() {
            @Override
            public Kind kind() {
                return Kind.STREAM;
            }

            @Override
            public void deliver(Batch batch) {
                String value = batch.events().get(0).after().get("v");
                received.add(value);
                if (value.equals("new")) {
                    batch.answerLater(0, () -> slow, Duration.ofHours(1));
                } else {
                    batch.answer(0, Outcome.DELIVERED);
                }
            }
        });
        db.run("INSERT INTO t VALUES (1, 'old'); UPDATE t SET v = 'new'");
        worker.pass();
        assertThat(db.text("SELECT leased FROM rowpost.queues")).isEqualTo("1");

        db.run(ALL);
        worker.pass();
        slow.complete(Optional.of(Outcome.DELIVERED));
        worker.drain();

        assertThat(received).containsExactly("old", "new", "old", "new");
    }

    @Test
    void aPurgeEndsAReplayWithNoWorker() {
        db.run("INSERT INTO t VALUES (1, 'a')");
        drain(MemorySink.stream());
        db.run(ALL);
        assertThat(db.text("SELECT pending, replaying FROM rowpost.queues")).isEqualTo("1|t");

        db.run("SELECT rowpost.purge('q')");
        assertThat(db.text("SELECT pending, replaying FROM rowpost.queues")).isEqualTo("0|f");
    }

    @Test
    void anEventThatIsDeliveredDuringTheCallIsReplayedToo() {
        db.run("INSERT INTO t VALUES (1, 'old')");
        drain(MemorySink.stream());
        db.run("UPDATE t SET v = 'new'");
        Session operator = db.session();
        String waits = "SELECT cardinality(pg_blocking_pids(" + operator.text("SELECT pg_backend_pid()") + "))";
        CompletableFuture<Long> call = new CompletableFuture<>();
        MemorySink sink = MemorySink.stream();
        sink.answering(event -> {
            sink.mended();
            var unused = call.completeAsync(() -> operator.number(ALL));
            await().until(() -> call.isDone() || db.number(waits) > 0);
            return Outcome.DELIVERED;
        });

        drain(sink);
        call.join();

        assertThat(drain(sink).lines()).containsExactly("u 1 new", "c 1 old", "u 1 new");
    }

    @Test
    void itSelectsByTimeSourceAndId() {
        db.run(
                "INSERT INTO t VALUES (1, 'a'); INSERT INTO other VALUES (2); SELECT rowpost.emit('q', 'paid', 'k', '3')");
        drain(MemorySink.stream());
        String between = db.text("SELECT clock_timestamp()");
        db.run("INSERT INTO t VALUES (4, 'late')");
        drain(MemorySink.stream());

        Map.of(
                        "since => '" + between + "'",
                        List.of("4"),
                        "since => '-infinity', until => '" + between + "'",
                        List.of("1", "2", "k"),
                        "since => '-infinity', source => 'public.other'",
                        List.of("2"),
                        "since => '-infinity', source => 't'",
                        List.of("1", "4"),
                        "since => '-infinity', source => 'paid'",
                        List.of("k"),
                        "ids => '{2,99}'",
                        List.of("2"),
                        "ids => '{}'",
                        List.<String>of())
                .forEach((arguments, keys) -> assertThat(
                                db.session()
                                        .run("BEGIN")
                                        .run("SELECT rowpost.replay('q', " + arguments + ")")
                                        .lines(
                                                "SELECT coalesce(key ->> 'id', key #>> '{}') FROM rowpost.events WHERE replayed ORDER BY id; ROLLBACK"))
                        .as(arguments)
                        .isEqualTo(keys));
        assertThatThrownBy(() -> db.run("SELECT rowpost.replay('q')")).hasMessageContaining("needs since or ids");
    }

    @Test
    void liveEventsOfOtherKeysPassALongReplay() {
        db.run("INSERT INTO t SELECT g, 'old' FROM generate_series(1, 2000) g");
        drain(MemorySink.stream());
        db.run(ALL).run("INSERT INTO t VALUES (0, 'live'); UPDATE t SET v = 'live' WHERE id = 2000");
        MemorySink sink = MemorySink.stream();

        Workers.open(db, "q", sink, Map.of("batch_size", 100)).drain();

        assertThat(sink.lines()).hasSize(2002).containsSubsequence("c 2000 old", "u 2000 live");
        assertThat(sink.lines().indexOf("c 0 live"))
                .as("before a second batch of the replay is through")
                .isLessThan(200);
        assertThat(db.number("SELECT count(*) FROM rowpost._replay")).isZero();
    }

    @Test
    void allLanesShareASmallChunkAndGetNoMoreUntilItIsSent() {
        db.run("INSERT INTO t SELECT generate_series(1, 1000)");
        drain(MemorySink.stream());
        db.run(ALL);

        assertThat(db.text(STEP.formatted(32))).isEqualTo("t");
        assertThat(db.text(STEP.formatted(32))).isEqualTo("f");

        assertThat(db.text("SELECT count(*), count(DISTINCT lane)" + RELEASED)).isEqualTo("32|16");
    }

    @Test
    void aLargeChunkLeavesTheOtherLanesToOtherThreads() {
        db.run("INSERT INTO t SELECT generate_series(1, 1000)");
        drain(MemorySink.stream());
        db.run(ALL);

        Session first = db.session().run("BEGIN").run(STEP.formatted(10_000));
        db.run(STEP.formatted(10_000));
        assertThat(db.number("SELECT count(DISTINCT lane)" + RELEASED)).isEqualTo(4);
        first.run("COMMIT");

        assertThat(db.number("SELECT count(DISTINCT lane)" + RELEASED)).isEqualTo(8);
        assertThat(drain(MemorySink.stream()).events()).hasSize(1000);
    }

    @Test
    void aReplayThatFailsHoldsItsKeyAndStaysAReplay() {
        db.run("INSERT INTO t VALUES (1, 'bad'); UPDATE t SET v = 'b'");
        drain(MemorySink.stream());
        db.run(ALL).run("UPDATE t SET v = 'live'");
        drain(MemorySink.stream().refusing("bad", Outcome.rejected("no")));
        assertThat(db.text("SELECT pending, failed, held FROM rowpost.queues")).isEqualTo("0|1|2");

        db.run("SELECT rowpost.requeue('q')");

        assertThat(drain(MemorySink.stream()).events())
                .map(event -> event.seq() + " " + event.replayed())
                .containsExactly("1 true", "2 true", "3 false");
    }

    @Test
    void aSkippedEventIsWeighedAgain() {
        db.run("INSERT INTO t VALUES (1, 'a')");
        Workers.open(db, "q", MemorySink.stream(), Map.of("transform", Map.of("when", "false")))
                .drain();
        assertThat(db.text("SELECT status FROM rowpost.events")).isEqualTo("skipped");

        db.run(ALL);

        assertThat(drain(MemorySink.stream()).lines()).containsExactly("c 1 a");
    }

    @Test
    void aCopyIsNeverSetBack() {
        MemorySink copy = MemorySink.copy();
        db.run("INSERT INTO t VALUES (1, 'old'), (2, 'old')");
        drain(copy);
        db.run("UPDATE t SET v = 'new'");
        drain(copy);

        db.run("SELECT rowpost.replay('q', ids => '{1,2}'); UPDATE t SET v = 'live' WHERE id = 2");

        assertThat(drain(copy).rows()).containsExactly("1 new", "2 live");
        assertThat(db.text("SELECT pending, held FROM rowpost.queues")).isEqualTo("0|0");
    }

    @Test
    void aFilteredBackfillSendsOnlyItsRowsAndMendsNoCopy() {
        db.run(
                "INSERT INTO t VALUES (1, 'a'), (2, E'it''s \\\\ 100%'), (3, NULL); INSERT INTO other VALUES (1), (5); SELECT rowpost.purge('q')");

        db.run("SELECT rowpost.backfill('q', 't', filter => ?)", "v = 'it''s \\ 100%' OR v IS NULL");
        db.run("SELECT rowpost.backfill('q', filter => 'id > 4')");

        assertThat(drain(MemorySink.stream()).lines()).containsExactlyInAnyOrder("r 2 it's \\ 100%", "r 3 null", "r 5");
        assertThat(db.lines("SELECT state, rows_sent FROM rowpost.backfills ORDER BY id"))
                .containsExactly("done|2", "done|0", "done|1");
        assertThat(db.number("SELECT count(*) FROM rowpost._suspicion WHERE scope <> 'schema'"))
                .isEqualTo(2);
        assertThat(db.number("SELECT rowpost.backfill('q', 't', 'false') - rowpost.backfill('q', 't')"))
                .isNotZero();
    }

    @Test
    void aBackfillsFilterIsOfTheKindThatCaptureTakes() {
        db.run("CREATE FUNCTION mine(int) RETURNS boolean IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN true; END'");
        Map.of(
                        "mine(id)",
                        "neither built in",
                        "v < now()::text",
                        "not immutable",
                        "nope = 1",
                        "does not exist",
                        "id IN (SELECT id FROM other)",
                        "can't be used",
                        "true); DELETE FROM t WHERE (true",
                        "filter")
                .forEach((filter, error) -> assertThatThrownBy(
                                () -> db.run("SELECT rowpost.backfill('q', 't', ?)", filter))
                        .hasMessageContaining(error));

        db.run("SELECT rowpost.backfill('q', 't', 'v = ''1'''); ALTER TABLE t ALTER v TYPE int USING 1");
        drain(MemorySink.stream());
        assertThat(db.text("SELECT state, last_error FROM rowpost.backfills")).startsWith("failed|a column was");
        assertThat(db.lines("SELECT fix FROM rowpost.problems"))
                .contains("Mend this first: the filter names a column that has changed. Correct it."
                        + " Then run SELECT rowpost.backfill('q', 'public.t', filter => 'v = ''1''')");
    }
}
