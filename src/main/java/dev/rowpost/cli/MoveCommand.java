package dev.rowpost.cli;

import dev.rowpost.move.Findings;
import dev.rowpost.move.MoveOptions;
import dev.rowpost.move.Mover;
import dev.rowpost.postgres.PostgresUrl;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "move",
        description =
                "Copies the database into an empty one, and follows it until the cut-over. Run it again to resume.")
final class MoveCommand extends Subcommand {
    /** How long a signal waits for a statement that it can't cancel. A move may be killed at any point. */
    private static final Duration STOP_TIME = Duration.ofSeconds(5);

    @Option(names = "--to", required = true, paramLabel = "URL", description = "The target, an empty database.")
    private String to = "";

    @Option(names = "--schema", paramLabel = "NAME", description = "Only this schema. May be repeated. Default: all.")
    private List<String> schemas = new ArrayList<>();

    @Option(names = "--check", description = "List all that would stop the move, and change nothing.")
    private boolean check;

    @Option(
            names = "--leave-behind",
            paramLabel = "NAME",
            description = "Go on although the target lacks the source's large-objects, or its locale. May be repeated.")
    private List<String> leftBehind = new ArrayList<>();

    @Option(names = "--jobs", paramLabel = "N", description = "How many indexes to build at once. Default: 4.")
    private int jobs = 4;

    @Mixin
    private final JsonOption json = new JsonOption();

    @Override
    int run(Context context) throws Exception {
        PostgresUrl target = PostgresUrl.parse("--to", to, context.environment());
        MoveReport report = new MoveReport(context.terminal(), json.wanted());
        Mover mover = new Mover(
                new MoveOptions(context.sourceUrl(), target, schemas, leftBehind, jobs, context.environment()), report);
        if (check) {
            return report.checked(mover.check());
        }
        CompletableFuture<Findings> end = new CompletableFuture<>();
        context.shutdown().onSignal(() -> {
            end.orTimeout(STOP_TIME.toMillis(), TimeUnit.MILLISECONDS);
            report.cancelMeters();
            mover.stop();
        });
        start(mover, end);
        try {
            Findings findings = end.get();
            return findings.isClear() ? report.finished() : report.blocked(findings);
        } catch (CancellationException e) {
            return report.stopped();
        } catch (ExecutionException e) {
            if (e.getCause() instanceof TimeoutException) {
                return report.stopped();
            } else if (e.getCause() instanceof Error error) {
                throw error;
            }
            throw e.getCause() instanceof Exception cause ? cause : e;
        }
    }

    private static void start(Mover mover, CompletableFuture<Findings> end) {
        Thread thread = new Thread(
                () -> {
                    try {
                        end.complete(mover.run());
                    } catch (Exception | Error e) {
                        end.completeExceptionally(e);
                    }
                },
                "rowpost-move");
        thread.setDaemon(true);
        thread.start();
    }
}
