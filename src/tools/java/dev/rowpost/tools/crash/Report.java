package dev.rowpost.tools.crash;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.rowpost.tools.Session;
import dev.rowpost.tools.crash.Verdict.Breach;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.core.JacksonException;

/** Gathers the evidence of a run, has it checked, and prints the findings. */
final class Report {
    private final Rig rig;
    private final PrintWriter out;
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
        Ledger items = Schema.ledger(source, "items");
        Ledger orders = Schema.ledger(source, "orders");
        out.printf(
                "%n%,d faults over %,d events (%,d changes of items in two queues, %,d of orders in one).%n",
                test.recovery.faults(), 2L * items.size() + orders.size(), items.size(), orders.size());
        out.printf("Meanwhile: %s.%n%n", test.tally.summary());
        test.recovery.lines().forEach(out::println);
        out.printf("%nTakeover after SIGKILL, n=%d: %s%n%n", test.takeovers.size(), Recovery.spread(test.takeovers));

        stream("file", items, readFile(), test.replayer.owed("file"));
        List<Delivery> posts = stream("webhook", orders, rig.receiver.history(), test.replayer.owed("hook"));
        List<Delivery> writes = Schema.writesTo(target);
        Verdict copy = Checker.copy(items, writes, Schema.versions(target));
        if (!Schema.digest(source).equals(Schema.digest(target))) {
            copy.add(Breach.DIFFERS, "the tables' digests differ");
        }
        sink("postgres", writes, copy);
        ViewChecker viewChecker = new ViewChecker(orders, items);
        List<ViewChecker.Document> documents = Files.readAllLines(Path.of(rig.file + ".view")).stream()
                .map(ViewChecker.Document::parse)
                .toList();
        List<String> view = source.lines("TABLE order_docs");
        sink("view", documents, viewChecker.check(documents, view));
        verdict("workers and writers", rig.verdict);

        out.println("\nControls, which the checker must fail:");
        control("a reader of id > :last", Checker.stream(orders, test.idReader.history()), Breach.MISSING);
        control("one event dropped", Checker.stream(orders, Controls.dropOne(posts, random)), Breach.MISSING);
        control("two events swapped", Checker.stream(orders, Controls.swapTwo(posts, random)), Breach.OUT_OF_ORDER);
        control(
                "a view's later half lost",
                viewChecker.check(documents.subList(0, documents.size() / 2), view),
                Breach.DIFFERS);
        out.println(passed ? "\nPASSED" : "\nFAILED");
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
                "%-9s %,11d deliveries, %,8d duplicates".formatted(name, history.size(), verdict.duplicates()),
                verdict);
    }

    private void verdict(String subject, Verdict verdict) {
        passed &= verdict.breaches().isEmpty();
        out.printf("%-55s %s%n", subject, verdict.breaches().isEmpty() ? "ok" : "BROKEN");
        verdict.lines().forEach(line -> out.println("    " + line));
    }

    private void control(String name, Verdict verdict, Breach expected) {
        passed &= verdict.breaches().contains(expected);
        out.printf(
                "  %-24s %s%n",
                name,
                verdict.breaches().contains(expected)
                        ? "caught: " + verdict.lines().get(0).replaceFirst("; first.*", "")
                        : "NOT CAUGHT");
    }
}
