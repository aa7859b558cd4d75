package dev.rowpost.tools.lab;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads a replication slot, and moves it on only after the copy has the changes. */
final class LogicalDecoding implements Job {
    private static final Pattern CHANGE =
            Pattern.compile("table public\\.products: \\w+: id\\[bigint]:(\\d+)(?: price\\[integer]:(\\d+))?");

    private final Stage stage;

    LogicalDecoding(Stage stage) {
        this.stage = stage;
        stage.job.run("SELECT pg_create_logical_replication_slot('lab', 'test_decoding')");
    }

    @Override
    public void run() {
        List<List<@Nullable String>> changes =
                stage.job.run("SELECT lsn, data FROM pg_logical_slot_peek_changes('lab', NULL, NULL)");
        for (List<@Nullable String> change : changes) {
            Matcher row = CHANGE.matcher(String.valueOf(change.get(1)));
            if (row.lookingAt()) {
                stage.copy.write(row.group(1), row.group(2));
            }
        }
        stage.copy.report();
        if (!changes.isEmpty()) {
            stage.job.run("SELECT pg_replication_slot_advance('lab', '"
                    + changes.get(changes.size() - 1).get(0) + "')");
        }
    }

    @Override
    public void close() {
        stage.job.session().run("SELECT pg_drop_replication_slot('lab')");
    }
}
