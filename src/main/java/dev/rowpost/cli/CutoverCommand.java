package dev.rowpost.cli;

import dev.rowpost.api.ConfigurationException;
import dev.rowpost.api.Options;
import dev.rowpost.api.Table;
import dev.rowpost.monitor.BackfillStatus;
import dev.rowpost.monitor.QueueStatus;
import dev.rowpost.monitor.Views;
import dev.rowpost.move.Cutover;
import dev.rowpost.sink.DatabaseCopy;
import dev.rowpost.verify.QueueCopy;
import dev.rowpost.verify.VerifyOptions;
import dev.rowpost.worker.Assignment;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "cutover",
        description =
                "Once writes have stopped: waits for a queue, verifies its copy, moves the target's sequences, and lists what the target lacks.")
final class CutoverCommand extends Subcommand {
    private static final Duration POLL = Duration.ofMillis(250);
    private static final int EXAMPLES = 20;

    @Parameters(index = "0", paramLabel = "QUEUE", description = "A queue with a postgres sink.")
    private String queue = "";

    @Option(
            names = "--leave-behind",
            paramLabel = "NAME",
            description =
                    "Accept that the target lacks this schema.table, this schema, or large-objects, or accept schema-differences. Repeat it for more.")
    private List<String> leftBehind = new ArrayList<>();

    @Option(
            names = "--wait",
            paramLabel = "DURATION",
            description = "How long to wait for a queue that isn't getting shorter. Default: 30s.")
    private String wait = "30s";

    @Mixin
    private final JsonOption json = new JsonOption();

    @Override
    int run(Context context) throws SQLException, InterruptedException {
        Duration maxWait =
                new Options("", Map.of("--wait", wait)).duration("--wait").orElseThrow();
        List<Assignment> assignments = Assignments.read(context.configuration(), List.of(queue));
        try (Connection connection = context.connect()) {
            Assignment assignment = assignments.get(0);
            if (!(assignment.sink() instanceof DatabaseCopy copy)) {
                throw new ConfigurationException(
                        "cutover takes a queue with a postgres sink, and " + queue + " has another");
            }
            try (Cutover cutover = new Cutover(context.sourceUrl().dataSource(), queue, copy, leftBehind)) {
                cutover.requireNames();
                return cutOver(context, assignment, cutover, new Views(connection), maxWait);
            }
        } finally {
            Assignments.close(assignments);
        }
    }

    private int cutOver(Context context, Assignment assignment, Cutover cutover, Views views, Duration maxWait)
            throws SQLException, InterruptedException {
        DataSource source = context.sourceUrl().dataSource();
        CutoverReport report = new CutoverReport(context.terminal(), queue);
        Cutover.WriteState before = awaitEmpty(cutover, views, maxWait, report);
        List<Table> tables = cutover.tables();
        cutover.watch(tables);

        QueueCopy copy = new QueueCopy(
                source, queue, assignment.sink(), assignment.settings().quoteBigNumbers());
        List<QueueCopy.Result> results = copy.verify(
                null,
                QueueCopy.Mode.REPORT,
                new VerifyOptions(Duration.ZERO, EXAMPLES, task -> Progress.start(context.terminal(), task)));
        report.addVerify(results, copy.flaws(results));
        Cutover.Result result = cutover.run(tables);

        cutover.lastLook(before).ifPresent(change -> report.add(change.problem(), change.advice()));
        return report.print(result, json.wanted());
    }

    /**
     * Returns the source's state from between two reads that found the queue empty, or with only failed events left. One
     * read isn't enough, because a worker changes the state when it builds a view's document.
     */
    private Cutover.WriteState awaitEmpty(Cutover cutover, Views views, Duration maxWait, CutoverReport report)
            throws SQLException, InterruptedException {
        long fewest = Long.MAX_VALUE;
        long mostSent = 0;
        long movedAt = System.nanoTime();
        boolean wasEmpty = false;
        while (true) {
            List<BackfillStatus> backfills = views.backfills().stream()
                    .filter(one -> one.queue().equals(queue))
                    .toList();
            Cutover.WriteState state = cutover.writeState();
            QueueStatus status = views.queues().stream()
                    .filter(one -> one.name().equals(queue))
                    .findFirst()
                    .orElseThrow();
            long left = status.pending() + status.leased() + status.retrying();
            if (left == 0 && backfills.stream().noneMatch(BackfillStatus::isRunning)) {
                if (!wasEmpty) {
                    wasEmpty = true;
                    continue;
                }
                if (status.failed() + status.held() > 0) {
                    report.add(
                            Terminal.count(status.failed(), "event") + " failed, with " + status.held() + " held",
                            "rowpost doctor has the cause and the fix.");
                }
                return state;
            }
            wasEmpty = false;
            long sent = backfills.stream().mapToLong(BackfillStatus::rowsSent).sum();
            long unsent = left + status.held();
            if (unsent < fewest || sent > mostSent) {
                fewest = sent > mostSent ? unsent : Math.min(fewest, unsent);
                mostSent = sent;
                movedAt = System.nanoTime();
            } else if (System.nanoTime() - movedAt > maxWait.toNanos()) {
                throw new IllegalStateException(
                        "queue " + queue + " has "
                                + (left > 0 ? Terminal.count(left, "undelivered event") : "a backfill running")
                                + " and isn't getting shorter; stop all writes, check that `rowpost run` is running, and see `rowpost doctor`");
            }
            Thread.sleep(POLL.toMillis());
        }
    }
}
