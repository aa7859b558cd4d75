package dev.rowpost.sink.postgres;

import dev.rowpost.api.Batch;
import dev.rowpost.api.TableName;
import dev.rowpost.postgres.Quote;
import dev.rowpost.postgres.SqlSession;
import dev.rowpost.sink.Failures;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Finds a loop of copies. Where the target captures a copy in turn, the sink's writes have a context that lists the tables
 * which their rows came through. An event that is about to be written to one of those has gone round.
 */
record CopyPath(SqlSession target, Batch batch) {
    private static final String MEMBER = "rowpost_copied_from";
    private static final Pattern MARK = Pattern.compile("\"(table-[0-9a-f]{16})\"");
    /** A context has at most 8 kB. */
    private static final int MAX_MARKS = 250;
    // A clone has the same names and ids, but its server started at another microsecond.
    private static final String DATABASE =
            "SELECT pg_catalog.concat(extract(epoch FROM pg_catalog.pg_postmaster_start_time()), ' ', pg_catalog.current_database())";

    /** Whether the target is the source database, by whatever address. */
    boolean targetIsSource() throws SQLException {
        return target.firstText(DATABASE).equals(source());
    }

    private String source() {
        return batch.askSource(connection -> new SqlSession(connection).firstText(DATABASE));
    }

    void extend(List<Change> changes) throws SQLException {
        String here = target.firstText(DATABASE);
        String there = source();
        Set<String> path = new LinkedHashSet<>();
        for (List<Change> group : Change.byMapping(changes)) {
            Binding binding = group.get(0).mapping().binding();
            Set<String> before = group.stream()
                    .map(change -> batch.events().get(change.index()).context())
                    .filter(context -> context != null && context.contains(MEMBER))
                    .distinct()
                    .flatMap(context -> MARK.matcher(context).results().map(match -> match.group(1)))
                    .collect(Collectors.toSet());
            if (before.contains(mark(here, binding.target().name()))) {
                throw Failures.outage(
                        "changes of %s came from the target's %s, so copying them back would make a loop"
                                .formatted(
                                        binding.table().name(), binding.target().name()),
                        "End one direction with SELECT rowpost.drop_queue(%s, force => true)"
                                .formatted(Quote.literal(batch.events().get(0).queue())));
            }
            path.addAll(before);
            path.add(mark(there, binding.table().name()));
        }
        target.rows(
                "SELECT pg_catalog.set_config('rowpost.context', ?, true)",
                path.stream()
                        .limit(MAX_MARKS)
                        .collect(Collectors.joining("\", \"", "{\"" + MEMBER + "\": [\"", "\"]}")));
    }

    private static String mark(String database, TableName table) {
        return "table-%016x"
                .formatted(UUID.nameUUIDFromBytes((database + " " + table).getBytes(StandardCharsets.UTF_8))
                        .getLeastSignificantBits());
    }
}
