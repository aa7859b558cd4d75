package dev.rowpost.tools.crash;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.rowpost.tools.Session;
import dev.rowpost.tools.crash.Timers.Timer;
import dev.rowpost.tools.crash.Verdict.Breach;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.common.IsolationLevel;
import tools.jackson.core.JacksonException;

/** Gathers the evidence of a run, has it checked, and prints the findings. */
final class Report {
    private final Rig rig;
    private final PrintWriter out;
    private final List<String> controls = new ArrayList<>();
    private boolean passed = true;

    Report(Rig rig, PrintWriter out) {
        this.rig = rig;
        this.out = out;
    }

    /** Returns whether every promise held and every control failed. */
    boolean print(CrashTest test, Random random) throws IOException {
        try (Session source = rig.source.session();
                Session target = rig.target.session()) {
            print(test, random, source, target);
        }
        return passed;
    }

    private void print(CrashTest test, Random random, Session source, Session target) throws IOException {
        long start = System.nanoTime();
        Verdict migrations = MigrationChecker.check(source, target);
        control("a row left in the copy", MigrationChecker.control(source, target), Breach.NOT_FOLLOWED);
        control("half a transfer", Controls.halfTransfer(target), Breach.PART_OF_TRANSACTION);
        Ledger items = Schema.ledger(source, "items");
        Ledger orders = Schema.ledger(source, "orders");
        out.printf(
                "%n%,d faults over %,d events (%,d changes of items in %d queues, %,d of orders in %d).%n",
                test.recovery.faults(),
                (long) rig.itemQueues() * items.size() + (long) Schema.ORDER_QUEUES * orders.size(),
                items.size(),
                rig.itemQueues(),
                orders.size(),
                Schema.ORDER_QUEUES);
        out.printf("Meanwhile: %s.%n%s%n%n", test.tally.summary(), test.dumper.summary());
        test.recovery.lines().forEach(out::println);
        out.printf("%nTakeover after SIGKILL, n=%d: %s%n%n", test.takeovers.size(), Recovery.spread(test.takeovers));

        stream("file", items, readFile(), test.replayer.owed("file"));
        List<Delivery> posts = stream("webhook", orders, rig.receiver.history(), test.replayer.owed("hook"));
        customers(orders, test.replayer.owed(Customers.QUEUE));
        timers(Timers.committed(source), rig.timers.arrivals());
        consumers(orders, SqlConsumer.history(source));
        copy(items, source, target);
        transfers(test.sumReader, source, target);
        verdict("  migrations followed, and no problem left", migrations);
        rig.servers.forEach((sink, server) -> {
            Set<Long> owed = test.replayer.owed(sink.queue());
            if (server instanceof KafkaTopic topic) {
                kafka(items, topic, owed);
            } else if (server instanceof BrokerStream<?> broker) {
                broker(sink.queue(), items, broker, owed, random);
            } else if (server instanceof SearchIndex index) {
                search(items, index, source.lines("SELECT id, id, version, note FROM items"));
            } else if (server instanceof ClickHouseCopy copy) {
                clickHouse(items, copy, source.lines("SELECT id, version, note FROM items"));
            } else {
                cache(items, (RedisCache) server, source.lines("SELECT id, version, id, note FROM items"));
            }
        });
        ViewChecker viewChecker = new ViewChecker(orders, items);
        List<ViewChecker.Document> documents = Files.readAllLines(Path.of(rig.file + ".view")).stream()
                .map(ViewChecker.Document::parse)
                .toList();
        List<String> view = source.lines("TABLE order_docs");
        sink("view", documents, viewChecker.check(documents, view));
        verdict("workers, writers and dumps", rig.verdict);
        control("a reader of id > :last", Checker.stream(orders, test.idReader.history()), Breach.MISSING);
        control("one event dropped", Checker.stream(orders, Controls.dropOne(posts, random)), Breach.MISSING);
        control("two events swapped", Checker.stream(orders, Controls.swapTwo(posts, random)), Breach.OUT_OF_ORDER);
        control(
                "a view's later half lost",
                viewChecker.check(documents.subList(0, documents.size() / 2), view),
                Breach.DIFFERS);
        out.println("\nControls, which the checker must fail:");
        controls.forEach(out::println);
        out.printf("%nThe checks took %.0f s.%n%s%n", (System.nanoTime() - start) / 1e9, passed ? "PASSED" : "FAILED");
    }

    private void customers(Ledger orders, Set<Long> owed) {
        List<List<Delivery>> histories = rig.customers.histories();
        stream("endpoints", orders, histories.stream().flatMap(List::stream).toList(), owed);
        verdict("  each got only its customer's events", Customers.checkRoutes(histories));
        control(
                "two customers swapped",
                Customers.checkRoutes(List.of(histories.get(1), histories.get(0))),
                Breach.WRONG_CUSTOMER);
    }

    private void timers(List<Timer> timers, Map<Long, Long> arrivals) {
        verdict(
                "%-12s %,11d delivered, %,9d cancelled"
                        .formatted(
                                "timers",
                                arrivals.size(),
                                timers.stream().filter(Timer::cancelled).count()),
                Timers.check(timers, arrivals));
        List<Timer> later = timers.stream()
                .map(timer -> new Timer(timer.id(), Long.MAX_VALUE, timer.cancelled()))
                .toList();
        control("timers that came early", Timers.check(later, arrivals), Breach.EARLY_TIMER);
    }

    private void consumers(Ledger orders, List<Delivery> history) {
        sink("consumers", history, Checker.exactlyOnce(orders, history));
        control("one event consumed twice", Checker.exactlyOnce(orders, Controls.repeatOne(history)), Breach.NOT_ONCE);
    }

    private void broker(String name, Ledger items, BrokerStream<?> broker, Set<Long> owed, Random random) {
        List<Delivery> firsts = stream(name, items, broker.history(), owed);
        control(name + " lost one", Checker.stream(items, Controls.dropOne(firsts, random)), Breach.MISSING);
        if (broker.dropsDuplicates()) {
            verdict("  each event stored once", Checker.exactlyOnce(items, firsts));
            control(
                    name + " stored one twice",
                    Checker.exactlyOnce(items, Controls.repeatOne(firsts)),
                    Breach.NOT_ONCE);
        }
    }

    private void cache(Ledger items, RedisCache cache, List<String> rows) {
        List<Delivery> seen = cache.seen();
        List<String> stored = cache.rows();
        verdict(
                "redis_cache  %,11d changes seen, %,d rows".formatted(seen.size(), stored.size()),
                Checker.index(items, List.of(seen), stored, rows),
                "redis_cache",
                seen);
        control(
                "a cached row set back",
                Checker.index(items, List.of(Controls.setBack(seen)), stored, rows),
                Breach.WENT_BACK);
    }

    private void copy(Ledger items, Session source, Session target) {
        List<Delivery> writes = VisibleWrites.of(Schema.writesTo(target));
        Map<Long, Long> versions = Schema.versions(target);
        Verdict copy = Checker.copy(items, writes, versions);
        compareDigests("items", source, target, copy);
        sink("postgres", writes, copy);
        control("a row set back", Checker.copy(items, Controls.setBack(writes), versions), Breach.WENT_BACK);
    }

    private void transfers(SumReader reader, Session source, Session target) {
        Verdict verdict = reader.finish();
        Bank.NAMES.forEach(table -> compareDigests(table, source, target, verdict));
        verdict("  sums: " + reader.summary(), verdict);
    }

    private static void compareDigests(String table, Session source, Session target, Verdict verdict) {
        if (!Schema.digest(source, table).equals(Schema.digest(target, table))) {
            verdict.add(Breach.DIFFERS, "the digests of " + table + " differ");
        }
    }

    /** Checks what a consumer with default settings reads, and then what is left without the aborted transactions. */
    private void kafka(Ledger items, KafkaTopic topic, Set<Long> owed) {
        List<Delivery> records = topic.history(IsolationLevel.READ_UNCOMMITTED, rig.verdict);
        topic("kafka", items, records, owed);
        topic("committed", items, topic.history(IsolationLevel.READ_COMMITTED, rig.verdict), owed);
        control(
                "a key's tombstones lost",
                TopicChecker.check(items, Controls.dropTombstones(records)),
                Breach.NO_TOMBSTONE);
        control("a late tombstone", TopicChecker.check(items, Controls.lateDelete(records)), Breach.LATE_RECORD);
    }

    private void topic(String name, Ledger items, List<Delivery> records, Set<Long> owed) {
        List<Delivery> events =
                records.stream().filter(record -> !record.isTombstone()).toList();
        stream(name, items, events, owed);
        verdict(
                "  %,d tombstones, and each key's last record".formatted(records.size() - events.size()),
                TopicChecker.check(items, records),
                name + "-records",
                records);
    }

    private void search(Ledger items, SearchIndex index, List<String> rows) {
        List<List<Delivery>> histories = index.histories();
        List<Delivery> seen = histories.stream().flatMap(List::stream).toList();
        List<String> documents = index.documents();
        verdict(
                "opensearch   %,11d changes seen, %,d documents".formatted(seen.size(), documents.size()),
                Checker.index(items, histories, documents, rows),
                "opensearch",
                seen);
        out.printf("  %,d documents seen from the direct first load%n", index.loadedDirectly());
        control(
                "a document set back",
                Checker.index(items, histories.stream().map(Controls::setBack).toList(), documents, rows),
                Breach.WENT_BACK);
        control(
                "a document lost",
                Checker.index(items, List.of(), documents.stream().skip(1).toList(), rows),
                Breach.DIFFERS);
    }

    private void clickHouse(Ledger items, ClickHouseCopy copy, List<String> rows) {
        List<Delivery> seen = copy.seen();
        List<String> stored = copy.rows();
        List<Delivery> history = copy.history();
        verdict(
                "clickhouse   %,11d changes seen, %,d rows".formatted(seen.size(), stored.size()),
                Checker.index(items, List.of(seen), stored, rows),
                "clickhouse",
                seen);
        verdict(
                "  %,d changes in its history, each once".formatted(history.size()),
                ClickHouseCopy.checkHistory(items, history));
        control(
                "a ClickHouse row set back",
                Checker.index(items, List.of(Controls.setBack(seen)), stored, rows),
                Breach.WENT_BACK);
        control(
                "a change lost from history",
                ClickHouseCopy.checkHistory(items, history.subList(1, history.size())),
                Breach.MISSING);
    }

    /** Checks a stream sink, and returns its deliveries that are no replays. */
    private List<Delivery> stream(String name, Ledger ledger, List<Delivery> history, Set<Long> owed) {
        List<Delivery> firsts =
                history.stream().filter(delivery -> !delivery.replayed()).toList();
        List<Delivery> replays = history.stream().filter(Delivery::replayed).toList();
        sink(name, firsts, Checker.stream(ledger, firsts));
        sink("  replays", replays, Checker.replays(ledger, firsts, replays, owed));
        return firsts;
    }

    private List<Delivery> readFile() throws IOException {
        List<Delivery> history = new ArrayList<>();
        try (Stream<String> lines = Files.lines(rig.file, ISO_8859_1)) {
            lines.forEach(line -> {
                try {
                    history.add(Delivery.parse(line));
                } catch (JacksonException e) {
                    rig.verdict.add(Breach.UNREADABLE, "after " + history.size() + " good lines of the file: " + line);
                }
            });
        }
        return history;
    }

    private void sink(String name, List<?> history, Verdict verdict) {
        verdict(
                "%-12s %,11d deliveries, %,8d duplicates".formatted(name, history.size(), verdict.duplicates()),
                verdict,
                name.strip(),
                history);
    }

    /** Keeps a broken history, because the servers of the webhook and the added sinks end with the run. */
    private void verdict(String subject, Verdict verdict, String name, List<?> history) {
        verdict(subject, verdict);
        if (!verdict.breaches().isEmpty()) {
            rig.keepEvidence(name, history);
        }
    }

    private void verdict(String subject, Verdict verdict) {
        passed &= verdict.breaches().isEmpty();
        out.printf("%-58s %s%n", subject, verdict.breaches().isEmpty() ? "ok" : "BROKEN");
        verdict.lines().forEach(line -> out.println("    " + line));
    }

    private void control(String name, Verdict verdict, Breach expected) {
        passed &= verdict.breaches().contains(expected);
        controls.add("  %-26s %s"
                .formatted(
                        name,
                        verdict.breaches().contains(expected)
                                ? "caught: " + verdict.lines().get(0).replaceFirst("; first.*", "")
                                : "NOT CAUGHT"));
    }
}
