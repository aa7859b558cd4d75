package dev.rowpost.tools.crash;

import dev.rowpost.tools.Database;
import dev.rowpost.tools.Server;
import dev.rowpost.tools.Session;
import dev.rowpost.tools.Wait;
import dev.rowpost.tools.crash.Receiver.Mood;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** Starts faults on a schedule, without waiting for the last to end. A fault that hit nothing isn't counted. */
final class Saboteur {
    /** Longer than delivery may stand still, so a worker must give up on such a connection by itself. */
    private static final Duration FOR_GOOD = CrashTest.PATIENCE.plusSeconds(30);

    private final Rig rig;
    private final Recovery recovery;
    private final Random random;
    private final Set<Object> busy = ConcurrentHashMap.newKeySet();
    private final Deque<Fault> deck = new ArrayDeque<>();
    private final List<CompletableFuture<Void>> started = new ArrayList<>();
    private boolean firstDeal = true;

    Saboteur(Rig rig, Recovery recovery, Random random) {
        this.rig = rig;
        this.recovery = recovery;
        this.random = random;
        // Each kind comes once at first, so that a short run meets them all.
        deal(new ArrayList<>(List.of(Fault.values())));
    }

    /** Returns once the time is up and each kind has come. Faults may still be going on. */
    void run(Duration duration, int perMinute) {
        long start = System.nanoTime();
        long gap = Duration.ofMinutes(1).toNanos() / perMinute;
        while (System.nanoTime() - start < duration.toNanos() || (firstDeal && !deck.isEmpty())) {
            long delivered = rig.delivered();
            Wait.nanos(random.nextLong(gap / 2, gap * 3 / 2));
            // On a slow machine faults would otherwise fall on workers that never got to deliver, and prove nothing.
            if (!Wait.atMost(CrashTest.PATIENCE, () -> rig.delivered() != delivered)) {
                rig.verdict.add(Verdict.Breach.STUCK, "nothing was delivered after a fault");
                return;
            }
            startOne(new Random(random.nextLong()));
        }
    }

    void awaitLastFault() {
        started.forEach(CompletableFuture::join);
    }

    /** Takes the first card whose victim isn't suffering another fault, and isn't the last worker that runs. */
    private void startOne(Random dice) {
        if (firstDeal ? deck.isEmpty() : !deck.contains(Fault.TERMINATE)) {
            firstDeal = false;
            List<Fault> cards = new ArrayList<>();
            for (Fault fault : Fault.values()) {
                cards.addAll(Collections.nCopies(fault.weight(), fault));
            }
            deck.clear();
            deal(cards);
        }
        List<WorkerProcess> well =
                rig.workers.stream().filter(one -> !busy.contains(one)).toList();
        if (well.isEmpty()) {
            return;
        }
        WorkerProcess worker = well.get(dice.nextInt(well.size()));
        for (Fault fault : deck) {
            Object victim = victim(fault, worker);
            boolean lastWorker = victim.equals(worker) && well.size() == 1;
            if (!lastWorker && busy.add(victim)) {
                deck.remove(fault);
                started.add(Loops.spawn(() -> {
                    try {
                        if (inflict(fault, worker, dice)) {
                            recovery.faultEnded(fault);
                        }
                    } finally {
                        busy.remove(victim);
                    }
                }));
                return;
            }
        }
    }

    private void deal(List<Fault> cards) {
        Collections.shuffle(cards, random);
        deck.addAll(cards);
    }

    private Object victim(Fault fault, WorkerProcess worker) {
        return switch (fault) {
            case KILL, FREEZE -> worker;
            case CRASH_SOURCE -> rig.sourceServer;
            case CRASH_TARGET -> rig.targetServer;
            case SINK_DOWN, SINK_SLOW, SINK_HANGS, SINK_REFUSES -> rig.receiver;
            case ROLLING_RESTART -> rig.workers;
            case TERMINATE, STALL -> new Object();
        };
    }

    private boolean inflict(Fault fault, WorkerProcess worker, Random dice) {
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
            case TERMINATE -> {
                return terminate(atSource ? rig.source : rig.target, proxy);
            }
            case STALL -> {
                return proxy.stall(dice.nextInt(4) == 0 ? FOR_GOOD : dice.nextBoolean() ? pastClaim : shortly) > 0;
            }
            case CRASH_SOURCE -> crash(rig.sourceServer);
            case CRASH_TARGET -> crash(rig.targetServer);
            case SINK_DOWN -> upset(Mood.DOWN, shortly);
            case SINK_SLOW -> upset(Mood.SLOW, shortly);
            case SINK_HANGS -> upset(Mood.HANGING, shortly);
            case SINK_REFUSES -> upset(Mood.REFUSING, shortly);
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

    private static void crash(Server server) {
        server.crash();
        server.restart();
    }

    private void upset(Mood mood, Duration time) {
        rig.receiver.become(mood);
        Wait.nanos(time.toNanos());
        rig.receiver.become(Mood.WELL);
    }

    private void restartGently(WorkerProcess worker) {
        Wait.until("a worker's fault ends", Duration.ofMinutes(5), () -> busy.add(worker));
        worker.stop();
        worker.start();
        busy.remove(worker);
    }
}
