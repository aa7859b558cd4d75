package dev.rowpost.cli;

import dev.rowpost.config.Configuration;
import dev.rowpost.monitor.Json;
import dev.rowpost.monitor.Problem;
import dev.rowpost.monitor.QueueStatus;
import dev.rowpost.monitor.Views;
import dev.rowpost.worker.Assignment;
import dev.rowpost.worker.ConnectionLimit;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "doctor",
        description = "Lists what is wrong and how to fix it. Checks the configuration and each sink.")
final class DoctorCommand extends Subcommand {
    @Mixin
    private final JsonOption json = new JsonOption();

    @Override
    int run(Context context) throws SQLException {
        List<Assignment> assignments = context.hasConfiguration() ? assignments(context.configuration()) : List.of();
        List<Problem> problems = new ArrayList<>();
        SinkChecks sinks;
        try {
            List<String> queues;
            try (Connection connection = context.connect()) {
                Views views = new Views(connection);
                queues = views.queues().stream().map(QueueStatus::name).toList();
                views.problems().forEach(problem -> problems.add(withFixForSink(problem, assignments)));
                if (!assignments.isEmpty() && views.isOnStandby()) {
                    problems.add(new Problem(
                            "error",
                            null,
                            "the source is a standby, so a worker that connects to it delivers nothing",
                            "Give workers the URL of the primary."));
                }
            }
            sinks = SinkChecks.run(context.sourceUrl().dataSource(), assignments, queues);
        } finally {
            Assignments.close(assignments);
        }
        problems.addAll(sinks.problems());
        problems.sort(Problem.WORST_FIRST);

        long needingAction = problems.stream().filter(Problem::needsAction).count();
        if (json.wanted()) {
            context.terminal()
                    .json(Json.object()
                            .with("healthy", needingAction == 0)
                            .with(
                                    "problems",
                                    problems.stream().map(Problem::toJson).toList())
                            .with("sinks_ready", sinks.ready()));
        } else {
            problems.forEach(problem -> print(problem, context.terminal()));
            context.terminal()
                    .result(summary(
                            needingAction, assignments.size(), sinks.ready().size()));
        }
        return needingAction == 0 ? Exit.OK : Exit.FOUND;
    }

    /** Reads all that {@code run} would. */
    private static List<Assignment> assignments(Configuration configuration) {
        configuration.listen();
        configuration.maxConnections(ConnectionLimit.MAX);
        OptionalInt perTarget = configuration.targetConnections(ConnectionLimit.MAX);
        List<Assignment> assignments = Assignments.read(configuration, configuration.queueNames());
        Assignment.shareConnections(assignments, perTarget);
        return assignments;
    }

    private static Problem withFixForSink(Problem problem, List<Assignment> assignments) {
        return assignments.stream()
                .filter(assignment -> assignment.queue().equals(problem.queue()))
                .findFirst()
                .map(assignment -> problem.forSink(assignment.isCopy()))
                .orElse(problem);
    }

    private static void print(Problem problem, Terminal terminal) {
        terminal.result(problem.severity() + (problem.queue() == null ? "" : " in " + problem.queue()) + ": "
                + problem.problem());
        if (problem.fix() != null) {
            terminal.result("  fix: " + problem.fix());
        }
        if (problem.nextStep() != null) {
            terminal.result("  then: " + problem.nextStep());
        }
        if (problem.alternative() != null) {
            terminal.result("  or: " + problem.alternative());
        }
        terminal.result("");
    }

    private static String summary(long needingAction, int sinks, int ready) {
        return (needingAction == 0 ? "No problems. " : Terminal.count(needingAction, "problem") + ". ")
                + (sinks == 0
                        ? "No sink is configured, so none was checked."
                        : "Sinks ready: " + ready + " of " + sinks + ".");
    }
}
