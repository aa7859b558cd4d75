package dev.rowpost.tools.crash;

import dev.rowpost.tools.Session;
import dev.rowpost.tools.Wait;
import dev.rowpost.tools.crash.Receiver.Mood;
import dev.rowpost.tools.crash.Receiver.Request;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** The run itself: writes under faults, then calm until the queues are empty, then timed takeovers. */
final class CrashTest {
    /** How long the backlog may stand still once the faults are over. */
    static final Duration PATIENCE = Duration.ofSeconds(90);

    /** With added sinks, small transactions come for one second out of this many, or their claims alone would fill two cores. */
    private static final int SECONDS_PER_BURST = 4;

    private static final String UNDELIVERED = """
            SELECT sum(pending + leased + retrying + held + failed + scheduled)
                + (SELECT count(*) FROM rowpost.backfills WHERE state = 'running')
            FROM rowpost.queues""";

    /** The same, leaving out the webhook's two bad keys. */
    private static final String OTHERS_UNDELIVERED = "SELECT (%s) - count(*) FROM rowpost.events WHERE %s AND %s"
            .formatted(UNDELIVERED, Schema.UNDELIVERED_POST, Schema.BAD_KEY);

    final Tally tally = new Tally();
    final Recovery recovery = new Recovery();
    final Replayer replayer;
    final Dumper dumper;
    final IdReader idReader = new IdReader();
    final SumReader sumReader = new SumReader();
    final List<Double> takeovers = new ArrayList<>();

    private final Rig rig;
    private final Random random;

    CrashTest(Rig rig, long seed) {
        this.rig = rig;
        random = new Random(seed);
        replayer = new Replayer(rig, tally);
        dumper = new Dumper(rig, new Random(random.nextLong()));
    }

    void run(Duration duration, int eventsASecond, int faultsAMinute, PrintWriter progress)
            throws InterruptedException {
        try (Loops consumers = new Loops(rig.source)) {
            for (int i = 0; i < 2; i++) {
                consumers.start(200, new SqlConsumer(new Random(random.nextLong()), tally)::inOneTransaction);
                consumers.start(200, new SqlConsumer(new Random(random.nextLong()), tally)::withLease);
            }
            consumers.startSparing(5000, source -> source.run("CALL rowpost.maintain()"));
            runWithWorkers(duration, eventsASecond, faultsAMinute, progress);
        }
    }

    private void runWithWorkers(Duration duration, int eventsASecond, int faultsAMinute, PrintWriter progress)
            throws InterruptedException {
        try (Session session = rig.source.session()) {
            Writer.upsert(session, "orders", Receiver.FAILING_KEY, 1);
            Writer.upsert(session, "orders", Receiver.HANGING_KEY, 1);
        }
        try (Loops observers = new Loops(rig.source);
                Loops readers = new Loops(rig.target)) {
            readers.start(25, sumReader::read);
            observers.start(50, idReader::poll);
            observers.startSparing(500, recovery::sample);
            observers.startSparing(1000, new Operator(tally, rig.verdict)::step);
            observers.start(50, source -> rig.timers.look());
            rig.servers.values().forEach(server -> observers.startSparing(300, source -> server.look()));
            Saboteur saboteur = new Saboteur(rig, recovery, sumReader, new Random(random.nextLong()));
            try (Loops writers = new Loops(rig.source)) {
                startWriters(writers, eventsASecond);
                writers.start(1000, replayer::step);
                startMigrations(writers);
                startTransfers(writers);
                Transactor timers = new Transactor(new Random(random.nextLong()), tally, rig.verdict);
                writers.start(500, source -> Timers.write(source, timers));
                reportProgress(observers, progress);
                if (dumper.isInstalled()) {
                    writers.start(100, source -> dumper.dump());
                    observers.start(300, dumper::countSeals);
                }
                saboteur.run(duration, faultsAMinute);
                if (dumper.isInstalled()) {
                    dumper.finish();
                }
            }
            saboteur.awaitLastFault();
            awaitCalm(OTHERS_UNDELIVERED);
            rig.receiver.mendBadKeys();
            awaitCalm(UNDELIVERED);
            awaitRepairs();
        }
        try (Session session = rig.source.session()) {
            recovery.sample(session);
            if (!rig.verdict.breaches().contains(Verdict.Breach.STUCK)) {
                timeTakeovers(session, (int) Math.min(10, 1 + duration.toMinutes()));
            }
            idReader.poll(session);
        }
        rig.workers.forEach(WorkerProcess::stop);
    }

    private void startWriters(Loops writers, int eventsASecond) {
        long start = System.nanoTime();
        for (int i = 0; i < 3; i++) {
            Writer writer = writer();
            writers.start(40, session -> {
                if (rig.added.isEmpty()
                        || TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - start) % SECONDS_PER_BURST == 0) {
                    writer.small(session);
                }
            });
        }
        writers.start(100, writer()::late);
        AtomicLong events = new AtomicLong();
        for (int i = 0; i < 2; i++) {
            Writer writer = writer();
            writers.start(30, session -> {
                if (events.get() < (System.nanoTime() - start) / 1e9 * eventsASecond && !recovery.isFarBehind()) {
                    events.addAndGet((long) rig.itemQueues() * writer.bulk(session));
                }
            });
        }
    }

    private void startTransfers(Loops writers) {
        writers.start(40, transferWriter()::small);
        writers.start(100, transferWriter()::late);
        TransferWriter large = transferWriter();
        writers.start(500, session -> {
            if (!recovery.isFarBehind()) {
                large.large(session);
            }
        });
    }

    private TransferWriter transferWriter() {
        return new TransferWriter(new Random(random.nextLong()), tally, rig.verdict);
    }

    private void startMigrations(Loops writers) {
        Migrator migrator = new Migrator(new Random(random.nextLong()), tally, rig.verdict);
        writers.start(500, session -> {
            if (!recovery.isFarBehind() && sumReader.sawChangeWithin(Saboteur.LONGEST_WITHOUT_COMMIT)) {
                migrator.migrateShop(session);
                migrator.migrateItems(session);
            }
        });
        writers.start(200, migrator::write);
    }

    /** No view shows a migration that the workers have yet to notice. The report says what is still wrong after the wait. */
    private void awaitRepairs() {
        try (Session source = rig.source.session();
                Session target = rig.target.session()) {
            Wait.atMost(PATIENCE, () -> {
                Wait.millis(300);
                // On a busy machine the pause between a check's steps could outlast this wait.
                source.run("UPDATE rowpost._check_pace SET next_step_at = now()");
                return MigrationChecker.check(source, target).breaches().isEmpty();
            });
        }
    }

    private Writer writer() {
        return new Writer(rig.itemKeys, new Random(random.nextLong()), tally, rig.verdict);
    }

    private void reportProgress(Loops observers, PrintWriter progress) {
        long start = System.nanoTime();
        AtomicLong next = new AtomicLong(1);
        observers.start(200, session -> {
            if ((System.nanoTime() - start) / 60e9 >= next.get()) {
                long events = session.number(
                        "SELECT sum(CASE source WHEN 'items' THEN ? ELSE ? END) FROM ledger",
                        rig.itemQueues(),
                        Schema.ORDER_QUEUES);
                String backlog = session.text(
                        "SELECT string_agg(queue || ' ' || pending, ', ' ORDER BY queue) FROM rowpost.queues");
                progress.printf(
                        "%2d min: %,d faults, %,d events; pending: %s%n",
                        next.getAndIncrement(), recovery.faults(), events, backlog);
                rig.verdict.lines().forEach(line -> progress.println("    BROKEN: " + line));
            }
        });
    }

    private void awaitCalm(String undelivered) {
        try (Session session = rig.source.session()) {
            long left = session.number(undelivered);
            while (left > 0) {
                long before = left;
                // The count reads every backlog, so asking at once again would slow the workers.
                if (!Wait.atMost(PATIENCE, () -> {
                    Wait.millis(300);
                    return session.number(undelivered) < before;
                })) {
                    rig.verdict.add(
                            Verdict.Breach.STUCK,
                            session.lines("SELECT * FROM rowpost.queues") + " "
                                    + session.lines("SELECT * FROM rowpost.problems"));
                    return;
                }
                left = session.number(undelivered);
            }
        }
    }

    /** Kills the worker that has an event in flight, and waits until another sends that event. */
    private void timeTakeovers(Session session, int count) throws InterruptedException {
        for (int i = 0; i < count; i++) {
            rig.receiver.trapped().clear();
            rig.receiver.become(Mood.TRAPPING);
            Writer.upsert(session, "orders", 1 + random.nextInt(Schema.ORDERS), 1);
            Request first = nextTrapped();
            WorkerProcess holder = rig.workers.get(first.worker());
            long killed = System.nanoTime();
            holder.kill();
            Request second = nextTrapped();
            while (second.worker() == first.worker() || !second.eventId().equals(first.eventId())) {
                second = nextTrapped();
            }
            takeovers.add((second.nanos() - killed) / 1e9);
            rig.receiver.become(Mood.WELL);
            holder.start();
            try (Loops operator = new Loops(rig.source)) {
                operator.start(
                        200, source -> source.run("SELECT rowpost.requeue('hook'), rowpost.requeue('customers')"));
                awaitCalm(UNDELIVERED);
            }
        }
    }

    private Request nextTrapped() throws InterruptedException {
        Request request = rig.receiver.trapped().poll(PATIENCE.toSeconds(), TimeUnit.SECONDS);
        if (request == null) {
            throw new IllegalStateException("No worker sent the webhook's event in " + PATIENCE.toSeconds() + " s");
        }
        return request;
    }
}
