package dev.rowpost.move;

import dev.rowpost.api.Column;
import dev.rowpost.api.TableName;
import dev.rowpost.postgres.PostgresUrl;
import dev.rowpost.postgres.Quote;
import dev.rowpost.postgres.SqlSession;
import dev.rowpost.queue.Catalog;
import dev.rowpost.queue.QueueStore;
import dev.rowpost.verify.KeyComparison;
import dev.rowpost.verify.QueueCopy;
import dev.rowpost.verify.VerifyOptions;
import dev.rowpost.worker.Assignment;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import javax.sql.DataSource;

/**
 * Compares a queue's tables with their copies while writes go on, so that little is left to compare once they have stopped.
 *
 * <p>Both databases report every write from before a table's first comparison on. A round takes those reports, and compares
 * the written rows. So each row has been seen equal after its last write on either side, or is still to be compared. Where a
 * write may have gone unreported, all rows of the table are compared again.
 */
public final class LiveComparison implements AutoCloseable {
    private static final int MAX_EARLY_PASSES = 3;
    private static final int MAX_CATCH_UP_ROUNDS = 10;
    private static final int FEW_KEYS = 5000;

    private final DataSource database;
    private final String queue;
    private final QueueCopy copy;
    private final TargetWatch watch;
    private final SqlSession events;
    private final SqlSession rows;
    private final KeyComparison keys;
    private final SourceChanges source;
    private final LiveTables tables;

    public LiveComparison(PostgresUrl sourceUrl, Assignment assignment, Cutover cutover, TargetWatch watch)
            throws SQLException {
        this.watch = watch;
        queue = assignment.queue();
        boolean quoteBigNumbers = assignment.settings().quoteBigNumbers();
        database = sourceUrl.dataSource();
        copy = new QueueCopy(database, queue, assignment.sink(), quoteBigNumbers);
        try (Sessions sessions = new Sessions()) {
            events = sessions.open(sourceUrl);
            rows = sessions.open(sourceUrl);
            source = new SourceChanges(events, queue);
            sessions.leaveOpen();
        }
        keys = new KeyComparison(rows, queue, assignment.sink(), quoteBigNumbers);
        tables = new LiveTables(watch.log(), cutover);
    }

    /** Compares all rows, and then catches up with the writes since. Reports only the differences that no delivery will end. */
    public Verified firstPass(VerifyOptions options) throws SQLException, InterruptedException {
        round();
        for (int pass = 0; pass < MAX_EARLY_PASSES && needsEarlyPass(); pass++) {
            for (LiveTable table : tables.all()) {
                if (table.needsEarlyComparison()) {
                    startSums(table);
                    compareWhole(table, options);
                }
            }
            long compared = round();
            for (int round = 1; round < MAX_CATCH_UP_ROUNDS && compared > FEW_KEYS; round++) {
                compared = round();
            }
        }
        return verified(LiveTable::differingRows, List.of());
    }

    /** Compares the rows that were written since the last round, and returns how many those were. */
    public long round() throws SQLException {
        events.write(() -> events.rows("SELECT rowpost._refresh(?)", queue));
        List<SourceChanges.Capture> captures = source.captures();
        Catalog catalog = QueueStore.open(database, queue).catalog();
        tables.update(captures, catalog);
        ChangedKeys changed = new ChangedKeys(tables.byCapture(), catalog, keys);
        List<Integer> keyed = tables.all().stream()
                .filter(table -> table.method() == LiveTable.Method.KEYS)
                .map(LiveTable::id)
                .toList();
        List<SourceChanges.RowSum> sums =
                tables.all().stream().flatMap(table -> table.rowSum().stream()).toList();
        if (!source.read(keyed, sums, changed.ofSource())) {
            tables.all().forEach(LiveTable::loseWrites);
        }
        watch.log().read(changed.ofTarget());
        return changed.finish();
    }

    /** The tables that the last step will compare whole, as far as that is known now. */
    public List<TableName> tablesLeft() {
        return tables.all().stream()
                .filter(table -> table.method() == LiveTable.Method.NONE || table.needsEarlyComparison())
                .map(table -> table.table().name())
                .toList();
    }

    /** Call it when writes have stopped and the queue is empty. */
    public Verified lastPass(VerifyOptions options) throws SQLException, InterruptedException {
        round();
        List<TableName> comparedWhole = new ArrayList<>();
        for (LiveTable table : tables.all()) {
            if (table.needsLastComparison()) {
                compareWhole(table, options);
                comparedWhole.add(table.table().name());
            }
        }
        return verified(
                table -> comparedWhole.contains(table.table().name())
                        ? Verified.wrongRows(table.result().orElseThrow().found())
                        : table.unequalKeys(),
                comparedWhole);
    }

    /** Whether the target has had a write or DDL since the last round. It fails if the triggers may have stopped logging. */
    public boolean hasTargetChanged() throws SQLException {
        return tables.hasCopyChanged() || hasTargetWrites();
    }

    /** The same without DDL, which the end of a move runs itself. */
    public boolean hasTargetWrites() throws SQLException {
        boolean written = !watch.log().isEmpty();
        watch.requireLogging();
        return written;
    }

    private boolean needsEarlyPass() {
        return tables.all().stream().anyMatch(LiveTable::needsEarlyComparison)
                && tables.all().stream().allMatch(table -> table.differingRows() == 0)
                && tables.all().stream()
                        .flatMap(table -> table.result().stream())
                        .allMatch(result -> result.found().waiting() == 0);
    }

    private void startSums(LiveTable table) throws SQLException {
        if (table.method() == LiveTable.Method.SUM) {
            List<String> columns =
                    table.table().columns().stream().map(Column::name).toList();
            table.startSums(
                    source.rowSum(table.id(), columns),
                    watch.log().rowSum(table.trigger().orElseThrow()));
        }
    }

    private void compareWhole(LiveTable table, VerifyOptions options) throws SQLException, InterruptedException {
        table.wholeCompared(copy.verify(Quote.name(table.table().name()), QueueCopy.Mode.REPORT, options)
                .get(0));
    }

    private Verified verified(ToLongFunction<LiveTable> wrong, List<TableName> comparedWhole) {
        Map<TableName, Long> wrongRows = new LinkedHashMap<>();
        tables.all().forEach(table -> wrongRows.put(table.table().name(), wrong.applyAsLong(table)));
        return new Verified(
                tables.all().stream().flatMap(table -> table.result().stream()).toList(), wrongRows, comparedWhole);
    }

    @Override
    public void close() {
        events.close();
        rows.close();
    }
}
