package dev.rowpost.worker;

import static dev.rowpost.testing.Background.inBackground;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.api.Batch;
import dev.rowpost.api.Event;
import dev.rowpost.api.Failure;
import dev.rowpost.api.Outcome;
import dev.rowpost.api.Sink;
import dev.rowpost.queue.State;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.Workers;
import dev.rowpost.tools.Wait;
import io.micrometer.observation.transport.Kind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What waits costs nothing, and keeps no other key waiting. The cost is counted in rows written to the parked table. */
class WaitingTest {
    @AutoClose
    private final TestDatabase db = TestDatabase.migrated().run("""
            SELECT rowpost.create_queue('q', lanes => 1);
            CREATE SEQUENCE writes;
            CREATE FUNCTION count_write() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN PERFORM nextval('public.writes'); RETURN NULL; END $$;
            CREATE TRIGGER count AFTER INSERT OR UPDATE ON rowpost._parked_1 FOR EACH ROW EXECUTE FUNCTION count_write()""");

    private final List<String> delivered = new ArrayList<>();
    private int sent;
    private long uncounted;

    /** Opens a worker whose sink fails as the function says, or else takes the event. Each event's type is its route. */
    private SteppedWorker worker(Map<String, ?> settings, Function<Event, @Nullable Failure> failures) {
        Sink sink = new Sink() {
            @Override
            public Kind kind() {
                return Kind.STREAM;
            }

            @Override
            public boolean isRouted() {
                return settings.containsKey("transform");
            }

            @Override
            public void deliver(Batch batch) {
                for (int i = 0; i < batch.events().size() && (i == 0 || !batch.shouldWrapUp()); i++) {
                    Event event = batch.events().get(i);
                    sent++;
                    Failure failure = failures.apply(event);
                    if (failure == null) {
                        delivered.add(event.keyText() + " " + event.payload());
                        batch.answer(i, Outcome.DELIVERED);
                    } else {
                        batch.fail(i, failure);
                    }
                }
            }
        };
        return Workers.open(db, "q", sink, settings).withStoppedClock();
    }

    private SteppedWorker routedWorker(Function<Event, @Nullable Failure> failures) {
        return worker(Map.of("transform", Map.of("route", ".type")), failures);
    }

    /** Takes expressions over n, which counts from 1. */
    private void emit(int events, String route, String key) {
        db.run(
                "SELECT rowpost.emit('q', " + route + ", " + key + ", to_jsonb(n)) FROM generate_series(1, ?) n",
                events);
    }

    private long writes() {
        return db.number("SELECT coalesce(pg_sequence_last_value('writes'), 0)") - uncounted;
    }

    /** Lets the time pass until each next attempt, without counting that as a write. */
    private void passLater(SteppedWorker worker) {
        long before = writes();
        db.run("UPDATE rowpost._parked_1 SET next_attempt_at = now() WHERE next_attempt_at > now()");
        uncounted += writes() - before;
        worker.pass();
    }

    private void passUntil(SteppedWorker worker, String what, BooleanSupplier condition) {
        Wait.until(what, () -> {
            passLater(worker);
            return condition.getAsBoolean();
        });
    }

    private static List<String> numbered(String key, int events) {
        return IntStream.rangeClosed(1, events).mapToObj(n -> key + " " + n).toList();
    }

    @Test
    void theTableAllowsExactlyTheStatesOfTheEnum() {
        emit(1, "'t'", "'k'");
        worker(Map.of(), event -> Failure.of(Failure.Kind.REJECTED, "no")).drain();
        String check = db.text(
                "SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE conrelid = 'rowpost._parked_1'::regclass AND conname = 'state'");

        assertThat(Pattern.compile("'(\\w+)'").matcher(check).results().map(match -> match.group(1)))
                .hasSameElementsAs(Stream.of(State.values())
                        .flatMap(state -> Stream.of(state.status(), state.reason()))
                        .toList());
        for (State state : State.values()) {
            assertThat(db.lines(
                            "SELECT status FROM unnest('{pending,leased,retrying,failed,held}'::text[]) status, (SELECT ?::text AS reason) r WHERE "
                                    + check.substring("CHECK".length()),
                            state.reason()))
                    .containsExactly(state.status());
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {300, 3000})
    void aFailureCostsTheSameHoweverManyEventsAreBehindIt(int events) {
        emit(events, "'t'", "'hot'");
        SteppedWorker worker =
                worker(Map.of(), event -> sent % 10 == 0 ? Failure.of(Failure.Kind.RETRY, "HTTP 500") : null);
        passUntil(worker, "all are parked", () -> db.number("SELECT count(*) FROM rowpost._pending_1") == 0);
        long writesBefore = writes();
        int deliveredBefore = delivered.size();

        passUntil(worker, "200 more are delivered", () -> delivered.size() >= deliveredBefore + 200);

        assertThat(writes() - writesBefore).isLessThan(3L * (delivered.size() - deliveredBefore));
        assertThat(db.number("SELECT count(*) FROM rowpost._pending_1"))
                .as("no event moves back")
                .isZero();
        assertThat(delivered).isEqualTo(numbered("hot", delivered.size()));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            'pending', 'released', now(), NULL          | 3
            'pending', 'released', now(), NULL          | n % 16
            'retrying', 'error', now() + '1 hour', NULL | n % 16
            'retrying', 'route_down', NULL, 'down'      | n % 16
            'held', 'behind_key', NULL, NULL            | n % 16""")
    void aClaimReadsFewOfManyParkedEventsWhateverTheStatistics(String state, String lane) {
        db.run("SELECT rowpost.create_queue('wide'), setval('rowpost._event_id', 100000)");
        db.run(
                "INSERT INTO rowpost._parked_2 (id, key_hash, txid, captured_at, size, lane, op, key, image, status, reason, next_attempt_at, route)"
                        + " SELECT n, n, 1, now(), 1, " + lane + ", 'm', 'key=>k', 'type=>t,payload=>1', " + state
                        + " FROM generate_series(1, 20000) n");
        AtomicLong read = new AtomicLong();
        Sink sink = new Sink() {
            @Override
            public Kind kind() {
                return Kind.STREAM;
            }

            @Override
            public void deliver(Batch batch) {
                read.set(batch.askSource(source -> DSL.using(source)
                        .fetchSingle(
                                "SELECT sum(pg_stat_get_xact_tuples_returned(oid)) FROM pg_class WHERE relname ~ '^_parked_2'")
                        .get(0, Long.class)));
                batch.answerAll(Outcome.DELIVERED);
            }
        };
        for (String statistics : List.of("SELECT", "ANALYZE rowpost._parked_2")) {
            db.run(statistics).run("SELECT rowpost.emit('wide', 't', 'live', '1')");
            read.set(Long.MAX_VALUE);
            Workers.open(db, "wide", sink, Map.of("batch_size", 16)).pass();
            assertThat(read.get()).as(statistics).isLessThan(1000);
        }
    }

    @Test
    void otherKeysPassALongBacklog() {
        emit(5000, "'t'", "'hot'");
        emit(1, "'t'", "'other'");
        SteppedWorker worker = worker(Map.of("rate_limit", 500), event -> null);

        passUntil(worker, "the other key is through", () -> delivered.contains("other 1"));
        assertThat(delivered.indexOf("other 1"))
                .as("the first claim has 50, and the second starts with one of each key")
                .isLessThanOrEqualTo(51);
        assertThat(db.number("SELECT pending FROM rowpost.queues")).isPositive();

        worker.drain();
        delivered.remove("other 1");
        assertThat(delivered).isEqualTo(numbered("hot", 5000));
    }

    /** Each request takes 5 ms by the worker's clock, and another thread finds the lane locked meanwhile. */
    @Test
    void otherKeysPassALongBacklogOfASlowSink() {
        emit(5000, "'t'", "'hot'");
        emit(1, "'t'", "'other'");
        AtomicReference<SteppedWorker> worker = new AtomicReference<>();
        worker.set(worker(Map.of(), event -> {
            worker.get().skip(Duration.ofMillis(5));
            if (sent % 100 == 0) {
                inBackground(worker.get()::step).join();
            }
            return null;
        }));

        passUntil(worker.get(), "the other key is through", () -> delivered.contains("other 1"));

        assertThat(delivered.indexOf("other 1"))
                .as("the first claim has 200, and the second starts with one of each key")
                .isLessThanOrEqualTo(201);
    }

    @Test
    void aKeyWithALiveEventIsReplayedNext() {
        emit(3000, "'t'", "(n % 1000)::text");
        SteppedWorker worker = worker(Map.of("rate_limit", 50), event -> null);
        worker(Map.of(), event -> null).drain();
        db.run("SELECT rowpost.replay('q', since => now() - interval '10 minutes')");
        delivered.clear();

        emit(1, "'t'", "'999'");
        passUntil(worker, "the live event is through", () -> delivered.contains("999 1"));

        assertThat(delivered).hasSizeLessThan(50).containsSubsequence("999 999", "999 1999", "999 2999", "999 1");
    }

    @ParameterizedTest
    @EnumSource(names = {"PROBABLY_OUTAGE", "PROBABLY_REJECTED", "RETRY"})
    void aRouteThatIsDownIsProbedWithOneEventAndThenDrains(Failure.Kind kind) {
        AtomicBoolean down = new AtomicBoolean(true);
        emit(2000, "'down'", "n::text");
        SteppedWorker worker = routedWorker(event -> down.get() ? Failure.of(kind, "no") : null);
        passUntil(
                worker, "all wait for the route", () -> db.number("SELECT awaiting_route FROM rowpost.queues") == 2000);

        // A new worker knows nothing of the route.
        SteppedWorker restarted = routedWorker(event -> down.get() ? Failure.of(kind, "no") : null);
        for (int probe = 0; probe < 20; probe++) {
            assertThat(db.number("SELECT count(next_attempt_at) FROM rowpost.events"))
                    .isOne();
            long writesBefore = writes();
            passLater(restarted);
            assertThat(writes() - writesBefore)
                    .as("the probe, and the next one")
                    .isEqualTo(2);
        }
        assertThat(db.text("SELECT route, reason, max(attempts), count(*) FROM rowpost.events GROUP BY 1, 2"))
                .isEqualTo("down|route_down|0|2000");

        down.set(false);
        passUntil(restarted, "all are delivered", () -> delivered.size() == 2000);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aRouteThatLosesItsProbeGetsAnother(boolean byOperator) {
        emit(50, "'down'", "n::text");
        SteppedWorker worker = routedWorker(event -> Failure.of(Failure.Kind.PROBABLY_OUTAGE, "HTTP 503"));
        worker.pass();

        if (byOperator) {
            db.run("UPDATE rowpost.events SET status = 'discarded' WHERE next_attempt_at IS NOT NULL");
        } else {
            db.run("UPDATE rowpost._parked_1 SET next_attempt_at = NULL");
            worker.tidy();
        }

        assertThat(db.number("SELECT count(next_attempt_at) FROM rowpost.events"))
                .isOne();
    }

    @Test
    void theEventsThatARouteHasAskedToWaitAreNotDueAtOnce() {
        AtomicInteger allowed = new AtomicInteger();
        Failure tooMany = Failure.of(Failure.Kind.PROBABLY_OUTAGE, "HTTP 429").withRetryAfter(Duration.ofSeconds(5));
        emit(8, "'busy'", "n::text");
        SteppedWorker worker = routedWorker(event -> allowed.getAndDecrement() > 0 ? null : tooMany);
        worker.pass();

        allowed.set(2);
        passUntil(worker, "the probe and one more are through", () -> delivered.size() == 2);

        assertThat(
                        db.text(
                                "SELECT count(*), bool_and(next_attempt_at - captured_at >= '5 s') FROM rowpost.events WHERE status = 'retrying'"))
                .isEqualTo("6|t");
    }

    @Test
    void liveEventsPassAReplayOfLargeOnes() {
        emit(600, "repeat('t', 1000)", "n::text");
        SteppedWorker worker = worker(Map.of("batch_bytes", 20_000), event -> null);
        worker.drain();
        db.run("SELECT rowpost.replay('q', since => now() - interval '10 minutes')");
        delivered.clear();

        emit(1, "'t'", "'live'");
        passUntil(worker, "the live event is through", () -> delivered.contains("live 1"));

        assertThat(delivered).as("two claims of 20").hasSizeLessThanOrEqualTo(40);
    }

    @Test
    void aHeldBacklogKeepsTheTypesThatItsEventsWereWrittenWith() {
        db.run(
                "CREATE TABLE t (id int PRIMARY KEY, v text); SELECT rowpost.capture('q', 't'); INSERT INTO t VALUES (1, 0)");
        db.run("DO $$ BEGIN FOR n IN 1..300 LOOP UPDATE t SET v = n; END LOOP; END $$");
        List<String> json = new ArrayList<>();
        worker(Map.of("rate_limit", 500), event -> {
                    if (sent == 1) {
                        db.run("ALTER TABLE t ALTER v TYPE int USING v::int").run("UPDATE t SET v = -5");
                    }
                    json.add(event.json());
                    return null;
                })
                .drain();

        assertThat(json).last().asString().contains("\"v\":-5");
    }

    @Test
    void aServerThatRejectsAllItsRoutesIsAnOutage() {
        AtomicBoolean down = new AtomicBoolean(true);
        emit(500, "'route' || n % 100", "n::text");
        SteppedWorker worker =
                routedWorker(event -> down.get() ? Failure.of(Failure.Kind.PROBABLY_REJECTED, "HTTP 400") : null);

        passUntil(worker, "as many requests have failed as there are events", () -> sent >= 500);
        assertThat(db.text("SELECT failed, outage FROM rowpost.queues")).isEqualTo("0|HTTP 400");

        down.set(false);
        passUntil(worker, "all are delivered", () -> delivered.size() == 500);
    }
}
