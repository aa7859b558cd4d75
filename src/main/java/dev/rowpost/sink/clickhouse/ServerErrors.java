package dev.rowpost.sink.clickhouse;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rowpost.api.Failure;
import dev.rowpost.sink.http.HttpReply;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What ClickHouse's error codes mean for events. An error's text may quote a row, so only {@code last_error} gets it. */
final class ServerErrors {
    private static final Pattern CODE = Pattern.compile("Code: (\\d{1,9})[.,]");
    private static final int VIOLATED_CONSTRAINT = 469;
    private static final int UNEQUAL_ARRAYS = 190;
    private static final String LOOK = "Look in ClickHouse's system.query_log";

    private record Outage(String cause, String advice, Set<Integer> codes) {}

    /** Errors that every event would get. */
    private static final List<Outage> OUTAGES = List.of(
            new Outage(
                    "has too many parts or mutations waiting",
                    "Let its merges catch up, and raise flush_interval",
                    Set.of(252, 574, 692)),
            new Outage("has reached a memory limit", "Raise the limit, or lower batch_bytes", Set.of(241)),
            new Outage("has no disk space", "Free some", Set.of(243)),
            new Outage("is too busy", LOOK, Set.of(159, 201, 202, 236, 394, 439, 473, 745)),
            new Outage("refuses the login", "Check the sink's username and password", Set.of(192, 193, 194, 195, 516)),
            new Outage(
                    "doesn't permit a statement or a setting",
                    "Check the user's grants and profile",
                    Set.of(164, 291, 452, 497)),
            new Outage(
                    "can't reach its replicas, shards or storage",
                    LOOK,
                    Set.of(209, 210, 225, 242, 279, 285, 286, 289, 319, 499, 999)),
            new Outage(
                    "keeps a column that a materialized view or an index uses", "Change or drop that one", Set.of(524)),
            new Outage("has had a table created, altered or dropped", "", Set.of(8, 10, 16, 47, 57, 60, 81)),
            new Outage("is rebuilding a table for another worker", "", Set.of(216)));

    private ServerErrors() {}

    /** The failure in a reply that has an error, whatever its status. */
    static Failure of(HttpReply reply, String server) {
        Matcher found = CODE.matcher(new String(reply.body(), UTF_8));
        if (!found.find()) {
            return reply.isSuccess()
                    ? Failure.of(
                                    Failure.Kind.OUTAGE,
                                    server + " gave an answer that isn't ClickHouse's, or isn't whole")
                            .withAdvice("Check the sink's url")
                    : reply.failure();
        }
        int code = Integer.parseInt(found.group(1));
        for (Outage outage : OUTAGES) {
            if (outage.codes().contains(code)) {
                return Failure.of(Failure.Kind.OUTAGE, "ClickHouse " + outage.cause() + " (error " + code + ")")
                        .withAdvice(outage.advice());
            }
        }
        Failure failure = switch (code) {
            case VIOLATED_CONSTRAINT ->
                Failure.of(Failure.Kind.REJECTED, "a constraint in ClickHouse")
                        .withAdvice("Correct the source row, or drop the constraint");
            case UNEQUAL_ARRAYS ->
                Failure.of(Failure.Kind.REJECTED, "arrays of unequal length in columns named like a.x and a.y")
                        .withAdvice("ClickHouse takes those for one nested column, so rename one");
            default ->
                Failure.of(Failure.Kind.RETRY, "ClickHouse's error " + code).withAdvice(LOOK);
        };
        return failure.withMessage(reply.excerpt());
    }
}
