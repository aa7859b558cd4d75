package dev.rowpost.cli;

import dev.rowpost.api.Table;
import dev.rowpost.api.TableName;
import dev.rowpost.monitor.Problem;
import dev.rowpost.move.ChangeWatch;
import dev.rowpost.move.Cutover;
import dev.rowpost.move.LateChange;
import dev.rowpost.move.LiveComparison;
import dev.rowpost.move.Loss;
import dev.rowpost.move.Move;
import dev.rowpost.move.SchemaComparison;
import dev.rowpost.move.Verified;
import dev.rowpost.move.WriteState;
import dev.rowpost.verify.QueueCopy;
import dev.rowpost.verify.VerifyOptions;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The steps of a cut-over. A live one differs from a full one only in how it compares the captured tables' rows. */
final class CutoverSteps {
    private static final int EXAMPLES = 20;
    private static final int MAX_TRIES = 3;

    /**
     * What a step has found.
     *
     * @param change what was written meanwhile, if the last step could be tried again
     */
    record Outcome(CutoverReport report, SchemaComparison.Result result, Optional<LateChange> change) {}

    private final Terminal terminal;
    private final Cutover cutover;
    private final QueueCopy copy;
    private final QueueWait queue;
    private final @Nullable Move move;
    private boolean isStopped;

    /** @param move the move that it ends, if {@code rowpost move} made the queue */
    CutoverSteps(Terminal terminal, Cutover cutover, QueueCopy copy, QueueWait queue, @Nullable Move move) {
        this.terminal = terminal;
        this.cutover = cutover;
        this.copy = copy;
        this.queue = queue;
        this.move = move;
    }

    /** After this no step uses the move, so another thread may undo what a step has done to it. */
    synchronized void stop() {
        isStopped = true;
    }

    /** For writes that have stopped already. */
    Outcome full() throws SQLException, InterruptedException {
        return lastStep(null);
    }

    /** @param say prints a line that the person or script at the other end acts on */
    Outcome live(LiveComparison live, WritesStop stop, Consumer<String> say) throws SQLException, InterruptedException {
        Outcome outcome = firstStep(live);
        if (!outcome.report().isClean()) {
            outcome.report().setWarning("Keep the application running on the source");
            return outcome;
        }
        stop.dropTypedKeys();
        say.accept("Stop writes now. The last step starts " + stop.condition() + ".");
        for (int tries = 1; ; tries++) {
            WritesStop.Sign sign = stop.await(cutover, live);
            outcome = lastStep(live);
            boolean wouldBeAnswered = sign == WritesStop.Sign.QUIET || terminal.interactive();
            if (outcome.change().isEmpty() || !wouldBeAnswered || tries == MAX_TRIES) {
                return outcome;
            }
            stop.dropTypedKeys();
            say.accept("Not yet: %s. The last step starts again %s."
                    .formatted(outcome.change().get().problem(), stop.condition()));
        }
    }

    /** Looks for every problem that shows while writes go on, and says what will make the last step slow. */
    private Outcome firstStep(LiveComparison live) throws SQLException, InterruptedException {
        CutoverReport report = newReport();
        queue.untilCaughtUp(newReport());
        Verified verified = live.firstPass(options(queue.maxWait()));
        report.addVerify(verified, cutover.flaws(copy, verified.results()));
        long began = System.nanoTime();
        List<TableName> views = move == null ? List.of() : cutover.refreshViews();
        List<Table> tables = cutover.tables();
        Map<TableName, TableName> copies = cutover.copies(tables);
        report.addLosses(losses(tables, copies));
        long seconds = Duration.ofNanos(System.nanoTime() - began).toSeconds();
        SchemaComparison.Result result = cutover.schemas().compare(copies, false, target(false));
        report.addLosses(result.risks());
        queue.untilCaughtUp(report);
        if (report.isClean()) {
            live.round();
            warn("The last step will read all rows of ", live.tablesLeft());
            warn("The last step will refresh ", views);
            if (seconds > 0) {
                terminal.note(
                        "The last step will take at least %s s more, for materialized views, large objects and tables that aren't captured."
                                .formatted(seconds));
            }
            if (!result.lacking().isEmpty()) {
                terminal.note("The target lacks these. To save time later, run them there now:");
                result.lacking().stream().flatMap(CutoverReport::lines).forEach(terminal::note);
            }
        }
        return new Outcome(report, result, Optional.empty());
    }

    private Outcome lastStep(@Nullable LiveComparison live) throws SQLException, InterruptedException {
        CutoverReport report = newReport();
        WriteState before = queue.untilEmpty(cutover, report);
        List<Table> tables = cutover.tables();
        if (move != null) {
            cutover.refreshViews();
        }
        ChangeWatch watch = cutover.watch(tables, before, live);
        VerifyOptions options = options(Duration.ZERO);
        Verified verified =
                live == null ? Verified.of(copy.verify(null, QueueCopy.Mode.REPORT, options)) : live.lastPass(options);
        report.addVerify(verified, cutover.flaws(copy, verified.results()));
        Map<TableName, TableName> copies = cutover.copies(tables);
        report.addLosses(losses(tables, copies));

        // Finishing pauses delivery, so a write that is known by now is a reason not to.
        Optional<LateChange> change = move == null ? Optional.empty() : before.changeTo(cutover.writeState());
        if (change.isEmpty()) {
            change = watch.checkTarget(copies);
        }
        boolean finishes = move != null && change.isEmpty() && report.isClean();
        if (move != null && finishes) {
            finish(move);
        }
        SchemaComparison.Result result = cutover.schemas().compare(copies, true, target(finishes));
        List<Loss> risks = result.risks();
        if (change.isEmpty()) {
            change = watch.checkBoth(copies);
        }
        change.ifPresent(found -> report.add(found.problem(), found.advice()));
        if (finishes && (!risks.isEmpty() || change.isPresent())) {
            // The move is going to follow again, so the statements must suit that.
            result = cutover.schemas().compare(copies, false, target(false));
        }
        report.addLosses(result.risks().isEmpty() ? risks : result.risks());
        return new Outcome(report, result, finishes ? Optional.empty() : change);
    }

    private List<Loss> losses(List<Table> tables, Map<TableName, TableName> copies) throws SQLException {
        List<Loss> losses = new ArrayList<>(cutover.losses(tables, copies));
        if (move != null) {
            losses.addAll(cutover.missingQueues());
        }
        return losses;
    }

    private SchemaComparison.Target target(boolean isFinished) {
        return move == null
                ? SchemaComparison.Target.OF_OWN_QUEUE
                : isFinished ? SchemaComparison.Target.FINISHED : SchemaComparison.Target.FOLLOWING;
    }

    private synchronized void finish(Move move) throws SQLException {
        if (isStopped) {
            throw new CancellationException();
        }
        move.finish();
    }

    private CutoverReport newReport() {
        String repair = move == null
                ? "rowpost verify " + queue.queue() + " --repair"
                : "Stop `rowpost move` and run it again, which repairs the copy.";
        return new CutoverReport(terminal, queue.queue(), repair, move == null ? Problem.SHELL : null);
    }

    private VerifyOptions options(Duration maxWait) {
        return new VerifyOptions(maxWait, EXAMPLES, task -> Progress.startComparison(terminal, task));
    }

    private void warn(String text, List<TableName> names) {
        if (!names.isEmpty()) {
            terminal.note(names.stream().map(TableName::toString).collect(Collectors.joining(", ", text, ".")));
        }
    }
}
