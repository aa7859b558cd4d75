package dev.rowpost.cli;

import dev.rowpost.api.ConfigurationException;
import dev.rowpost.api.Options;
import dev.rowpost.monitor.Views;
import dev.rowpost.move.Cutover;
import dev.rowpost.move.LiveComparison;
import dev.rowpost.move.Move;
import dev.rowpost.move.MoveState;
import dev.rowpost.move.TargetWatch;
import dev.rowpost.postgres.PostgresUrl;
import dev.rowpost.sink.DatabaseCopy;
import dev.rowpost.verify.QueueCopy;
import dev.rowpost.worker.Assignment;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "cutover",
        description =
                "Ends a move: verifies the copy, moves the target's sequences, and lists what the target lacks. Stop writes first, or use --live.")
final class CutoverCommand extends Subcommand {
    private static final String USUAL_QUIET = "2s";

    @Parameters(index = "0", arity = "0..1", paramLabel = "QUEUE", description = "A queue with a postgres sink.")
    private @Nullable String queue;

    @Option(names = "--to", paramLabel = "URL", description = "The target of `rowpost move`, instead of a queue.")
    private @Nullable String to;

    @Option(
            names = "--live",
            description = "Verify while writes go on, say when to stop them, and then check only what has changed.")
    private boolean live;

    @Option(
            names = "--quiet-for",
            paramLabel = "DURATION",
            description = "With --live, go on once the source has had no write for this long. Default: " + USUAL_QUIET
                    + ", and on a terminal only Enter.")
    private @Nullable String quietFor;

    @Option(
            names = "--leave-behind",
            paramLabel = "NAME",
            description =
                    "Accept that the target lacks this schema.table, this schema, large-objects or queues, or accept schema-differences. Repeat it for more.")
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
        duration("--wait", wait);
        if (quietFor != null && !live) {
            throw new ConfigurationException("--quiet-for goes with --live");
        }
        writesStop(context);
        if (queue != null && to == null) {
            return run(
                    context,
                    Assignments.read(context.configuration(), List.of(queue)).get(0),
                    null);
        } else if (queue != null || to == null) {
            throw new ConfigurationException("cutover takes either a queue, or --to with the target of `rowpost move`");
        }
        PostgresUrl target = PostgresUrl.parse("--to", to, context.environment());
        try (Move move = Move.find(context.sourceUrl(), target)
                .orElseThrow(() -> new ConfigurationException(
                        "the target has no move, or its move has ended; `rowpost move --to URL` starts one"))) {
            MoveState state = move.state();
            if (!state.isLoaded()) {
                throw new IllegalStateException("the move is still " + state.word()
                        + "; keep `rowpost move` running, and wait until it says that it is ready");
            }
            // A cut-over that was killed in its last step has left delivery paused.
            move.undoFinish();
            return run(context, move.assignment(), move);
        }
    }

    private int run(Context context, Assignment assignment, @Nullable Move move)
            throws SQLException, InterruptedException {
        String name = assignment.queue();
        Terminal terminal = context.terminal();
        try (Connection connection = context.connect()) {
            if (!(assignment.sink() instanceof DatabaseCopy copy)) {
                throw new ConfigurationException(
                        "cutover takes a queue with a postgres sink, and " + name + " has another");
            }
            DataSource source = context.sourceUrl().dataSource();
            List<String> otherSchemas = move == null ? List.of() : move.schemasLeftOut();
            try (Cutover cutover = new Cutover(source, name, copy, leftBehind, otherSchemas)) {
                cutover.requireNames();
                if (!otherSchemas.isEmpty()) {
                    terminal.note("These schemas are no part of the move, and stay behind: "
                            + String.join(", ", otherSchemas));
                }
                CutoverSteps steps = new CutoverSteps(
                        terminal,
                        cutover,
                        new QueueCopy(
                                source,
                                name,
                                assignment.sink(),
                                assignment.settings().quoteBigNumbers()),
                        new QueueWait(
                                new Views(connection),
                                name,
                                duration("--wait", wait),
                                move == null ? "rowpost run" : "rowpost move"),
                        move);
                CutoverSteps.Outcome outcome = live ? live(context, assignment, cutover, steps) : full(cutover, steps);
                if (move != null && outcome.report().isClean()) {
                    move.complete();
                }
                return outcome.report().print(outcome.result(), json.wanted());
            }
        } finally {
            assignment.sink().close();
        }
    }

    private static CutoverSteps.Outcome full(Cutover cutover, CutoverSteps steps)
            throws SQLException, InterruptedException {
        TargetWatch.removeLeftovers(cutover.targetDatabase());
        return steps.full();
    }

    /** A query can't be interrupted, so the steps have a thread of their own, and Ctrl-C removes the triggers on this one. */
    private CutoverSteps.Outcome live(Context context, Assignment assignment, Cutover cutover, CutoverSteps steps)
            throws SQLException, InterruptedException {
        Terminal terminal = context.terminal();
        try (TargetWatch watch = TargetWatch.open(cutover.targetDatabase(), duration("--wait", wait));
                LiveComparison comparison = new LiveComparison(context.sourceUrl(), assignment, cutover, watch)) {
            FutureTask<CutoverSteps.Outcome> task = new FutureTask<>(() -> {
                watch.start();
                return steps.live(comparison, writesStop(context), json.wanted() ? terminal::note : terminal::result);
            });
            context.shutdown().onSignal(() -> task.cancel(true));
            Thread thread = new Thread(task, "cutover");
            thread.setDaemon(true);
            thread.start();
            return task.get();
        } catch (CancellationException e) {
            steps.stop();
            throw new IllegalStateException("the cut-over was stopped; keep the application on the source", e);
        } catch (ExecutionException e) {
            if (e.getCause() instanceof SQLException cause) {
                throw cause;
            }
            throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e.getCause());
        }
    }

    private WritesStop writesStop(Context context) {
        boolean interactive = context.terminal().interactive();
        Duration quiet = quietFor == null && interactive
                ? null
                : duration("--quiet-for", Objects.requireNonNullElse(quietFor, USUAL_QUIET));
        return new WritesStop(context.input(), interactive, quiet);
    }

    private static Duration duration(String option, String text) {
        return new Options("", Map.of(option, text)).duration(option).orElseThrow();
    }
}
