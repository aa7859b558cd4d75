package dev.rowpost.tools.crash;

import dev.rowpost.tools.Database;
import dev.rowpost.tools.Session;
import dev.rowpost.tools.Wait;
import dev.rowpost.tools.crash.Receiver.Mood;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Starts faults on a schedule, without waiting for the last to end. A fault that hit nothing isn't counted. */
final class Saboteur {
    /** Longer than delivery may stand still, so a worker must give up on such a connection by itself. */
    private static final Duration FOR_GOOD = CrashTest.PATIENCE.plusSeconds(30);

    /** About how many faults have started and aren't counted yet. */
    private static final int GOING_ON = 10;

    /** A fault or a migration makes the copy's transaction start over. After this long with no commit there, both wait for one. */
    static final Duration LONGEST_WITHOUT_COMMIT = Duration.ofSeconds(5);

    private static final Map<Fault, Mood> MOODS = Map.of(
            Fault.SINK_DOWN,
            Mood.DOWN,
            Fault.SINK_SLOW,
            Mood.SLOW,
            Fault.SINK_HANGS,
            Mood.HANGING,
            Fault.SINK_REFUSES,
            Mood.REFUSING);

    private final Rig rig;
    private final Recovery recovery;
    private final SumReader copy;
    private final Random random;
    private final List<Fault> kinds;
    private final Set<Object> busy = ConcurrentHashMap.newKeySet();
    private final List<Fault> deck = new ArrayList<>();
    private final List<CompletableFuture<Void>> started = new ArrayList<>();

    /** Each kind comes once before the deck's cards, so that a short run meets them all. */
    private final List<Fault> unmet;

    Saboteur(Rig rig, Recovery recovery, SumReader copy, Random random) {
        this.rig = rig;
        this.recovery = recovery;
        this.copy = copy;
        this.random = random;
        kinds = Stream.of(Fault.values()).filter(fault -> fault.fits(rig.added)).toList();
        unmet = new ArrayList<>(kinds);
        Collections.shuffle(unmet, random);
    }

    /** Returns once the time is up, each kind has come, and the copy has changed often enough. Faults may still be going on. */
    void run(Duration duration, int perMinute) {
        long start = System.nanoTime();
        long end = start + duration.toNanos();
        long gap = Duration.ofMinutes(1).toNanos() / perMinute;
        while (System.nanoTime() - end < 0 || !unmet.isEmpty() || !copy.hasSeenEnough()) {
            long delivered = rig.delivered();
            // Time is lost below, and to faults that hit nothing. Shorter gaps make up for it.
            boolean behind = recovery.faults() + GOING_ON < (System.nanoTime() - start) / gap;
            Wait.nanos(random.nextLong(gap / 2, gap * 3 / 2) / (behind ? 3 : 1));
            // On a slow machine faults would otherwise fall on workers that never got to deliver, and prove nothing.
            if (!Wait.atMost(CrashTest.PATIENCE, () -> rig.delivered() != delivered)) {
                rig.verdict.add(Verdict.Breach.STUCK, "nothing was delivered after a fault");
                return;
            }
            if (!Wait.atMost(CrashTest.PATIENCE, () -> copy.sawChangeWithin(LONGEST_WITHOUT_COMMIT))) {
                rig.verdict.add(Verdict.Breach.STUCK, "no transfer reached the copy after a fault");
                return;
            }
            Random dice = new Random(random.nextLong());
            if (!startOne(unmet, dice) && System.nanoTime() - end < 0) {
                startOne(deck(), dice);
            }
        }
    }

    void awaitLastFault() {
        started.forEach(CompletableFuture::join);
    }

    private List<Fault> deck() {
        if (!deck.contains(Fault.TERMINATE)) {
            deck.clear();
            kinds.forEach(fault -> deck.addAll(Collections.nCopies(fault.weight(), fault)));
            Collections.shuffle(deck, random);
        }
        return deck;
    }

    /** Takes the first card whose victim isn't suffering another fault, and isn't the last worker that runs. */
    private boolean startOne(List<Fault> cards, Random dice) {
        List<WorkerProcess> well =
                rig.workers.stream().filter(one -> !busy.contains(one)).toList();
        if (well.isEmpty()) {
            return false;
        }
        WorkerProcess worker = well.get(dice.nextInt(well.size()));
        Receiver customer = rig.customers.any(dice);
        for (Fault fault : cards) {
            Object victim = victim(fault, worker, customer);
            boolean lastWorker = victim.equals(worker) && well.size() == 1;
            if (!lastWorker && busy.add(victim)) {
                cards.remove(fault);
                started.add(Loops.spawn(() -> {
                    try {
                        if (inflict(fault, worker, customer, dice)) {
                            recovery.faultEnded(fault);
                        }
                    } finally {
                        busy.remove(victim);
                    }
                }));
                return true;
            }
        }
        return false;
    }

    private Object victim(Fault fault, WorkerProcess worker, Receiver customer) {
        return switch (fault) {
            case KILL, FREEZE, RELOAD -> worker;
            case CRASH_SOURCE -> rig.sourceServer;
            case CRASH_TARGET -> rig.targetServer;
            case SINK_DOWN, SINK_SLOW, SINK_HANGS, SINK_REFUSES -> rig.receiver;
            case ROLLING_RESTART -> rig.workers;
            case ENDPOINT_FAILS -> customer;
            case TERMINATE, STALL -> new Object();
            default -> server(fault);
        };
    }

    private SinkServer server(Fault fault) {
        return fault.sink().map(rig.servers::get).orElseThrow();
    }

    private boolean inflict(Fault fault, WorkerProcess worker, Receiver customer, Random dice) {
        boolean atSource = dice.nextInt(3) > 0;
        Proxy proxy = atSource ? worker.toSource : worker.toTarget;
        Duration shortly = Duration.ofMillis(300 + dice.nextInt(1200));
        Duration pastClaim = WorkerProcess.CLAIM_TIMEOUT.plus(shortly);
        switch (fault) {
            case KILL -> {
                worker.kill();
                worker.start();
            }
            case FREEZE -> worker.freeze(pastClaim);
            case RELOAD -> worker.reload(dice);
            case TERMINATE -> {
                return terminate(atSource ? rig.source : rig.target, proxy);
            }
            case STALL -> {
                return proxy.stall(dice.nextInt(4) == 0 ? FOR_GOOD : dice.nextBoolean() ? pastClaim : shortly) > 0;
            }
            case CRASH_SOURCE -> rig.crashSource();
            case CRASH_TARGET -> rig.crashTarget();
            case KILL_KAFKA,
                    KILL_SEARCH,
                    KILL_CLICKHOUSE,
                    KILL_RABBITMQ,
                    KILL_NATS,
                    KILL_REDIS_STREAM,
                    KILL_REDIS_CACHE -> server(fault).crash();
            case FREEZE_KAFKA,
                    FREEZE_SEARCH,
                    FREEZE_CLICKHOUSE,
                    FREEZE_RABBITMQ,
                    FREEZE_NATS,
                    FREEZE_REDIS_STREAM,
                    FREEZE_REDIS_CACHE -> thawAfter(server(fault).freeze(), dice.nextBoolean() ? pastClaim : shortly);
            case ENDPOINT_FAILS -> {
                List<Mood> moods = MOODS.values().stream().sorted().toList();
                return upset(customer, moods.get(dice.nextInt(moods.size())), shortly);
            }
            case SINK_DOWN, SINK_SLOW, SINK_HANGS, SINK_REFUSES -> {
                return upset(rig.receiver, MOODS.get(fault), shortly);
            }
            case ROLLING_RESTART -> rig.workers.forEach(this::restartGently);
        }
        return true;
    }

    private static boolean terminate(Database database, Proxy proxy) {
        try (Session session = database.session()) {
            return session.lines(
                            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE client_port = ANY (?)",
                            (Object) proxy.clientPorts())
                    .contains("t");
        } catch (Session.Failure e) {
            if (Loops.isServerDown(e)) {
                return false;
            }
            throw e;
        }
    }

    private static void thawAfter(AutoCloseable frozen, Duration time) {
        try (frozen) {
            Wait.nanos(time.toNanos());
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    /** The fault lasts a little longer if no request has met it yet. Returns whether one has. */
    private static boolean upset(Receiver receiver, Mood mood, Duration time) {
        int before = receiver.disturbed();
        receiver.become(mood);
        Wait.nanos(time.toNanos());
        boolean met = Wait.atMost(Duration.ofSeconds(4), () -> receiver.disturbed() > before);
        receiver.become(Mood.WELL);
        return met;
    }

    private void restartGently(WorkerProcess worker) {
        Wait.until("a worker's fault ends", Duration.ofMinutes(5), () -> busy.add(worker));
        worker.stop();
        worker.start();
        busy.remove(worker);
    }
}
