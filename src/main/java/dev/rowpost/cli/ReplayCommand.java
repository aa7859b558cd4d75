package dev.rowpost.cli;

import dev.rowpost.api.ConfigurationException;
import dev.rowpost.monitor.Json;
import dev.rowpost.postgres.SqlSession;
import dev.rowpost.worker.Assignment;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "replay",
        description = "Sends processed events from a queue's history again, and waits until the workers have.")
final class ReplayCommand extends Subcommand {
    private static final Duration POLL = Duration.ofMillis(250);

    private static final Pattern AGO = Pattern.compile("\\d{1,6}(\\.\\d+)?[smhd]");
    private static final Pattern TIME = Pattern.compile("\\d{4}-\\d\\d-\\d\\d.*");
    private static final Pattern ID = Pattern.compile("(\\d{1,18})(-\\d+)?");

    /** Takes a time and an interval, of which one is null. A time with no zone is in the session's, which the driver sets to this machine's. */
    private static final String MOMENT = "coalesce(?::text::timestamptz, now() - ?::text::interval)";

    @Parameters(index = "0", paramLabel = "QUEUE", description = "The queue.")
    private String queue = "";

    @Option(
            names = "--since",
            paramLabel = "TIME",
            description =
                    "Events processed from then on: 90s, 30m, 2h or 3d ago, or a time such as '2026-12-25 13:00+01'.")
    private @Nullable String since;

    @Option(names = "--until", paramLabel = "TIME", description = "Only those processed before then.")
    private @Nullable String until;

    @Option(names = "--source", paramLabel = "NAME", description = "Only those of this table, or this emitted type.")
    private @Nullable String source;

    @Option(names = "--route", paramLabel = "ROUTE", description = "Only those of this route.")
    private @Nullable String route;

    @Option(names = "--id", paramLabel = "ID", description = "An event's seq or id. Repeat it for more.")
    private List<String> ids = new ArrayList<>();

    @Option(names = "--dry-run", description = "Count the events, and send nothing.")
    private boolean dryRun;

    @Option(names = "--no-wait", description = "Return once the events are queued.")
    private boolean noWait;

    @Mixin
    private final JsonOption json = new JsonOption();

    private record Left(long pending, long parked) {}

    @Override
    int run(Context context) throws SQLException, InterruptedException {
        if (since == null && ids.isEmpty()) {
            throw new ConfigurationException("say what to replay, with --since or --id");
        }
        List<@Nullable Object> arguments = new ArrayList<>(List.of(queue));
        arguments.addAll(moment("--since", since));
        arguments.addAll(moment("--until", until));
        arguments.add(source);
        arguments.add(
                ids.isEmpty() ? null : ids.stream().map(ReplayCommand::seq).toArray(Long[]::new));
        arguments.add(route);
        refuseCopy(context);
        Terminal terminal = context.terminal();
        long count;
        long parked = 0;
        try (SqlSession session = new SqlSession(context.connect())) {
            count = start(session, arguments, terminal);
            if (!dryRun && !noWait && count > 0) {
                parked = follow(session, count, terminal);
            }
        }
        if (json.wanted()) {
            terminal.json(Json.object()
                    .with("queue", queue)
                    .with("events", count)
                    .with("dry_run", dryRun)
                    .with("undelivered", parked));
        } else {
            terminal.result((dryRun ? "Would replay " : noWait ? "Queued " : "Replayed ")
                    + Terminal.count(count, "event") + " in " + queue + "."
                    + (parked == 0
                            ? ""
                            : " Not delivered yet: " + Terminal.count(parked) + "; rowpost.events has the cause."));
        }
        return parked == 0 ? Exit.OK : Exit.UNFINISHED;
    }

    private long start(SqlSession session, List<@Nullable Object> arguments, Terminal terminal) throws SQLException {
        String call = "SELECT rowpost." + (dryRun ? "_count_replay" : "replay") + "(?, " + MOMENT + ", " + MOMENT
                + ", ?::text, ?::bigint[], ?::text)";
        session.run("SET TRANSACTION ISOLATION LEVEL READ COMMITTED; SET LOCAL client_min_messages = warning");
        long count = session.query(call, arguments, row -> row.getLong(1)).get(0);
        session.lastWarnings().forEach(warning -> terminal.note("Warning: " + warning));
        session.connection().commit();
        return count;
    }

    /** Returns how many replayed events are left parked. */
    private long follow(SqlSession session, long count, Terminal terminal) throws SQLException, InterruptedException {
        StallWarning stall = new StallWarning(terminal, "replay");
        try (Progress progress = Progress.start(terminal, "Replay")) {
            while (true) {
                long began = System.nanoTime();
                Left left = session.queryAndCommit(
                                "SELECT * FROM rowpost._replay_progress(?)",
                                List.of(queue),
                                row -> new Left(row.getLong(1), row.getLong(2)))
                        .get(0);
                progress.update(Math.max(0, count - left.pending() - left.parked()), count);
                if (left.pending() == 0) {
                    return left.parked();
                }
                stall.update(left.pending());
                // Counting a large replay takes a while, and should take only a small share of the server's time.
                Thread.sleep(POLL.plusNanos(10 * (System.nanoTime() - began)).toMillis());
            }
        }
    }

    /** Only a worker's configuration says what kind of sink a queue has, and an operator may lack its secrets. */
    private void refuseCopy(Context context) {
        List<Assignment> assignments;
        try {
            assignments =
                    context.hasConfiguration() ? Assignments.read(context.configuration(), List.of(queue)) : List.of();
        } catch (ConfigurationException unknown) {
            return;
        }
        Assignments.close(assignments);
        if (assignments.stream().anyMatch(Assignment::isCopy)) {
            throw new ConfigurationException(
                    "queue " + queue + " has a copy sink, which old events would set back; run `rowpost verify " + queue
                            + " --repair` or `rowpost backfill " + queue + "`");
        }
    }

    /** The two parameters of {@link #MOMENT}. */
    private static List<@Nullable Object> moment(String option, @Nullable String text) {
        if (text == null || TIME.matcher(text).matches()) {
            return Arrays.asList(text, null);
        } else if (AGO.matcher(text).matches()) {
            return Arrays.asList(null, text);
        }
        throw new ConfigurationException(
                option + " must be how long ago, such as 30m, 2h or 3d, or a time such as '2026-12-25 13:00+01'");
    }

    private static Long seq(String id) {
        Matcher parts = ID.matcher(id);
        if (!parts.matches()) {
            throw new ConfigurationException(
                    "--id must be an event's seq or id, such as 1042 or 1042-1798191000121384");
        }
        return Long.valueOf(parts.group(1));
    }
}
