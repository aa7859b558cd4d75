package dev.rowpost.verify;

import dev.rowpost.api.CopyReader;
import dev.rowpost.event.EventDecoder;
import dev.rowpost.event.TableHistory;
import dev.rowpost.postgres.BusyException;
import dev.rowpost.postgres.Digest;
import dev.rowpost.postgres.KeyRange;
import dev.rowpost.postgres.SqlSession;
import dev.rowpost.sink.SortedCopy;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Compares as much of a table with its copy as fits one step of a worker's repair or check. It keeps nothing between steps.
 *
 * <p>A repair takes each mismatch as it is, since resending a row does no harm. A check reports what it finds, so it confirms each
 * mismatch as {@code verify} does, and leaves out those that an undelivered or failed event explains.
 */
public final class StepComparison {
    /** A larger row isn't read here, because the worker's memory budget wouldn't count it. */
    private static final int MAX_ROW_BYTES = 4 * Ranges.BYTES_AT_ONCE;

    /** The worker takes a step with this error again. */

    /**
     * What a scan of the copy found.
     *
     * @param last the position to go on from, or null at the end
     * @param unmatchable how many more rows are extra, and have no key that an event could name
     */
    public record Extra(@Nullable List<String> last, long rowsRead, List<List<String>> keys, long unmatchable) {}

    /**
     * Some ranges of the source that agree with the copy, and the one after them.
     *
     * @param last the keys of that last range
     * @param agrees whether the last one agrees too
     */
    public record Scan(KeyRange last, boolean agrees, long rowsRead, long rowsInLast, long bytesInLast, int nextSize) {}

    private final CaptureSource source;
    private final CopyReader copy;
    private final Ranges ranges;
    private final boolean confirm;

    public StepComparison(
            SqlSession session,
            int capture,
            TableHistory history,
            EventDecoder decoder,
            CopyReader copy,
            boolean confirm) {
        this.copy = copy;
        this.confirm = confirm;
        source = new CaptureSource(
                session, new CaptureSource.Capture(capture, history, 0), decoder, copy.matchesKeysByText());
        ranges = new Ranges(source, copy);
    }

    /** How long the source has worked for this comparison, at most. */
    public Duration sourceTime() {
        return source.busyTime();
    }

    /** Scans the copy from a position. Empty if its sink has no such scan. */
    public Optional<Extra> findExtra(@Nullable List<String> position, BooleanSupplier hasTime)
            throws SQLException, InterruptedException {
        if (position != null && copy instanceof SortedCopy sorted) {
            sorted.skip(new KeyRange(null, position));
        }
        long rows = 0;
        // The last range is read in any case, since the rows with no key come with it.
        for (Optional<Ranges.KnownKeys> known = ranges.skipKnownKeys();
                known.isPresent() && known.get().keys().last() != null;
                known = ranges.skipKnownKeys()) {
            rows += known.get().rows();
            position = known.get().keys().last();
            if (!hasTime.getAsBoolean()) {
                return Optional.of(new Extra(position, rows, List.of(), 0));
            }
        }
        CopyReader.Page page = copy.scanFrom(position, Ranges.MAX_ROWS).orElse(null);
        if (page == null) {
            return Optional.empty();
        }
        Ranges.Absent absent = ranges.lookUp(page.entries());
        List<List<String>> keys = absent.keys();
        if (confirm) {
            keys = keys(confirmed(List.of(), keys).stream().filter(found -> found.kind() == Difference.Kind.EXTRA));
        }
        return Optional.of(new Extra(
                page.next(),
                rows + page.entries().size(),
                keys,
                absent.unmatchable().size()));
    }

    /** Reads digests, up to the first range whose digest differs. */
    public Scan scan(@Nullable List<String> after, int size, BooleanSupplier hasTime) throws SQLException {
        long rows = 0;
        for (Ranges.Range range = ranges.next(after, size);
                ;
                range = ranges.next(range.keys().last(), range.nextSize())) {
            Digest digest = range.digest();
            rows += digest.rows();
            if (!range.agrees() || range.keys().last() == null || !hasTime.getAsBoolean()) {
                return new Scan(range.keys(), range.agrees(), rows, digest.rows(), digest.bytes(), range.nextSize());
            }
        }
    }

    /** The keys of the rows in a scan's last range that are missing or different. */
    public List<List<String>> differences(Scan scan) throws SQLException, InterruptedException {
        List<String> lastKey = scan.last().last();
        if (scan.bytesInLast() > MAX_ROW_BYTES && lastKey != null) {
            return confirm && !(copy instanceof SortedCopy) ? List.of() : List.of(lastKey);
        }
        List<Source.State> mismatches = ranges.mismatches(scan.last());
        return confirm
                ? keys(confirmed(mismatches, List.of()).stream().filter(found -> found.kind() != Difference.Kind.EXTRA))
                : mismatches.stream().map(state -> source.keyOf(state.row())).toList();
    }

    private List<Difference> confirmed(List<Source.State> rows, List<List<String>> absent)
            throws SQLException, InterruptedException {
        List<Difference> confirmed = new ArrayList<>();
        Findings findings = new Findings(source.table(), 0);
        Rechecker rechecker = new Rechecker(source, copy, Duration.ZERO, findings, confirmed::addAll);
        for (Source.State row : rows) {
            rechecker.add(row);
        }
        for (List<String> key : absent) {
            rechecker.addAbsent(key);
        }
        rechecker.recheckAll();
        if (findings.waiting() > 0 && source.anyCheckPutOff()) {
            throw new BusyException("some mismatches couldn't be checked again");
        }
        return confirmed;
    }

    private static List<List<String>> keys(Stream<Difference> differences) {
        return differences
                .filter(difference -> !difference.failedEvent())
                .map(difference -> Objects.requireNonNull(difference.key()))
                .toList();
    }
}
