package dev.rowpost.worker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.sink.Receiver;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.Workers;
import dev.rowpost.tools.Wait;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Random mixes of bad keys, a bad table and outages, all with the status codes that outages and bad events share. */
class BlameModelTest {
    private static final int KEYS = 40;
    private static final int STEPS = Integer.getInteger("rowpost.model.steps", 50);
    private static final List<Integer> OUTAGE_STATUSES = List.of(401, 404, 429, 502, 503);
    private static final List<Integer> OTHER_STATUSES = List.of(400, 405, 500);
    private static final Pattern ROW = Pattern.compile("\"after\":\\{\"id\":(\\d+),\"version\":(\\d+)");

    @AutoClose
    private final Receiver receiver = Receiver.start();

    @AutoClose
    private final TestDatabase db = TestDatabase.migrated().run("""
            CREATE TABLE t (id int PRIMARY KEY, version int);
            CREATE TABLE unwanted (LIKE t INCLUDING ALL);
            SELECT rowpost.create_queue('q', lanes => 4), rowpost.capture('q', 't'), rowpost.capture('q', 'unwanted')""");

    private final Map<Integer, Integer> badKeys = new HashMap<>();
    private final Map<Integer, List<Integer>> written = new TreeMap<>();
    private final Map<Integer, List<Integer>> arrived = new ConcurrentHashMap<>();

    /** What the receiver answers to everything, or 0 while it works. */
    private volatile int outage;

    /** How many healthy events have failed since each outage began, until the next did. */
    private final List<Long> failuresByOutage = new ArrayList<>();

    private int version;

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4})
    void anOutageFailsNoEventAndHealthyKeysArriveInOrder(long seed) {
        run(new Random(seed), OUTAGE_STATUSES);

        assertThat(healthyFailures()).isZero();
        assertThat(arrived).isEqualTo(written);
    }

    @ParameterizedTest
    @ValueSource(longs = {5, 6, 7, 16})
    void rejectingEverythingFailsAtMostNineEventsAndARequeueSendsThemInOrder(long seed) {
        SteppedWorker worker = run(new Random(seed), OTHER_STATUSES);

        assertThat(failuresByOutage.get(0)).as("before the first outage").isZero();
        assertThat(failuresByOutage)
                .hasSizeGreaterThan(1)
                .allSatisfy(failures -> assertThat(failures).isLessThanOrEqualTo(9));
        badKeys.clear();
        db.run(
                "SELECT rowpost.requeue('q', ARRAY(SELECT id FROM rowpost.events WHERE status = 'failed' AND source = 'public.t'))");
        finish(worker);
        assertThat(arrived).containsAllEntriesOf(written);
    }

    private SteppedWorker run(Random random, List<Integer> outages) {
        List<Integer> statuses =
                Stream.concat(OUTAGE_STATUSES.stream(), OTHER_STATUSES.stream()).toList();
        for (int count = random.nextInt(15); count > 0; count--) {
            badKeys.put(1 + random.nextInt(KEYS), pick(random, statuses));
        }
        int ofUnwanted = pick(random, statuses);
        receiver.answer(request -> Receiver.Reply.of(status(request.body(), ofUnwanted), ""));
        DataSource pool = db.pool();
        SteppedWorker worker = db.closeLater(Workers.open(
                        pool,
                        "q",
                        Workers.sink(Map.of("type", "webhook", "url", receiver.url())),
                        Map.of("retry", Map.of("max_attempts", 3)))
                .withStoppedClock());
        for (int step = 0; step < STEPS; step++) {
            switch (random.nextInt(8)) {
                case 0, 1 -> random.ints(1 + random.nextInt(20), 1, KEYS + 1).forEach(this::write);
                case 2 ->
                    db.run(
                            "INSERT INTO unwanted SELECT generate_series(?, ?)",
                            step * 100,
                            step * 100 + random.nextInt(30));
                case 3 -> switchOutage(pick(random, outages));
                default -> pass(worker);
            }
        }
        outage = 0;
        finish(worker);
        countFailures();
        return worker;
    }

    private void switchOutage(int status) {
        if (outage == 0) {
            countFailures();
        }
        outage = outage == 0 ? status : 0;
    }

    private void countFailures() {
        failuresByOutage.add(healthyFailures()
                - failuresByOutage.stream().mapToLong(Long::longValue).sum());
    }

    private int status(String body, int ofUnwanted) {
        Matcher row = ROW.matcher(body);
        if (outage != 0 || !row.find()) {
            return outage != 0 ? outage : ofUnwanted;
        }
        int key = Integer.parseInt(row.group(1));
        if (!badKeys.containsKey(key)) {
            arrived.computeIfAbsent(key, first -> new CopyOnWriteArrayList<>()).add(Integer.valueOf(row.group(2)));
        }
        return badKeys.getOrDefault(key, 204);
    }

    private void write(int key) {
        db.run("INSERT INTO t VALUES (?, ?) ON CONFLICT (id) DO UPDATE SET version = excluded.version", key, ++version);
        if (!badKeys.containsKey(key)) {
            written.computeIfAbsent(key, first -> new ArrayList<>()).add(version);
        }
    }

    private void pass(SteppedWorker worker) {
        db.run("UPDATE rowpost._parked_1 SET next_attempt_at = now() WHERE status = 'retrying'");
        worker.pass();
        worker.finishLateRequests();
    }

    private void finish(SteppedWorker worker) {
        Wait.until("no healthy key has an event to send", () -> {
            pass(worker);
            return healthy("pending") + healthy("retrying") == 0;
        });
    }

    private long healthyFailures() {
        return healthy("failed");
    }

    private long healthy(String status) {
        return db.number(
                "SELECT count(*) FROM rowpost.events WHERE status = ? AND source = 'public.t' AND (key ->> 'id')::int <> ALL (?)",
                status,
                badKeys.keySet().stream().mapToInt(Integer::intValue).toArray());
    }

    private static int pick(Random random, List<Integer> statuses) {
        return statuses.get(random.nextInt(statuses.size()));
    }
}
