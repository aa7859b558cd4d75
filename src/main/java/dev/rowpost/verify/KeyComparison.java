package dev.rowpost.verify;

import dev.rowpost.api.CopyReader;
import dev.rowpost.api.Row;
import dev.rowpost.api.Sink;
import dev.rowpost.api.Table;
import dev.rowpost.event.EventDecoder;
import dev.rowpost.event.TableHistory;
import dev.rowpost.postgres.BadValues;
import dev.rowpost.postgres.SqlSession;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;

/** Compares the rows of some keys with a queue's copy. It confirms a mismatch as {@code verify} does. */
public final class KeyComparison {
    private static final int FIRST_KEYS = 50;
    private static final int MAX_KEYS = 2000;

    /**
     * What it found.
     *
     * @param unsettled keys that it may not have seen equal on both sides. It has seen all the others equal.
     */
    public record Result(Findings found, List<List<String>> unsettled) {}

    private final SqlSession session;
    private final Sink sink;
    private final EventDecoder decoder;

    /** Takes a connection to the source that is used for nothing else meanwhile. */
    public KeyComparison(SqlSession session, String queue, Sink sink, boolean quoteBigNumbers) {
        this.session = session;
        this.sink = sink;
        decoder = new EventDecoder(queue, "", quoteBigNumbers, true);
    }

    /** Empty if the source's type refuses one of the keys. It doesn't wait for deliveries that have stopped. */
    public Optional<Result> compare(int capture, TableHistory history, List<Table> all, List<List<String>> keys)
            throws SQLException, InterruptedException {
        try (CopyReader copy = sink.readCopy(history.current(), all).orElseThrow()) {
            Source source = new CaptureSource(
                    session, new CaptureSource.Capture(capture, history, 0), decoder, copy.matchesKeysByText());
            Findings found = new Findings(source.table(), 0);
            Rechecker rechecker = new Rechecker(source, copy, Duration.ZERO, found, differences -> {});
            List<List<String>> mismatches = new ArrayList<>();
            for (int from = 0, size = FIRST_KEYS; from < keys.size(); ) {
                List<List<String>> batch = keys.subList(from, Math.min(keys.size(), from + size));
                Optional<List<Source.State>> states = BadValues.attempt(() -> source.find(batch));
                if (states.isEmpty()) {
                    return Optional.empty();
                }
                mismatches.addAll(addMismatches(batch, states.get(), copy, rechecker));
                from += size;
                size = nextSize(states.get());
            }
            rechecker.recheckAll();
            boolean allEqual = found.differences() + found.waiting() + found.changing() == 0;
            return Optional.of(new Result(found, allEqual ? List.of() : mismatches));
        }
    }

    /** Gives the rechecker the keys whose rows differ now, and returns them. */
    private static List<List<String>> addMismatches(
            List<List<String>> keys, List<Source.State> states, CopyReader copy, Rechecker rechecker)
            throws SQLException, InterruptedException {
        Iterator<Optional<List<String>>> compared =
                copy.compare(rows(states, true)).iterator();
        Iterator<Boolean> present = copy.contains(rows(states, false)).iterator();
        List<List<String>> mismatches = new ArrayList<>();
        for (int i = 0; i < keys.size(); i++) {
            Source.State state = states.get(i);
            if (state.version() == null && present.next()) {
                rechecker.addAbsent(keys.get(i));
                mismatches.add(keys.get(i));
            } else if (state.version() != null && !state.matches(compared.next())) {
                rechecker.add(state);
                mismatches.add(keys.get(i));
            }
        }
        return mismatches;
    }

    private static List<Row> rows(List<Source.State> states, boolean present) {
        return states.stream()
                .filter(state -> (state.version() != null) == present)
                .map(Source.State::row)
                .toList();
    }

    /** As many keys as fit in memory, if their rows are as large as these. */
    private static int nextSize(List<Source.State> states) {
        long bytes = 1;
        for (Source.State state : states) {
            for (int i = 0; i < state.row().columns().size(); i++) {
                ByteBuffer value = state.row().utf8(i);
                bytes += value == null ? 0 : value.remaining();
            }
        }
        long fitting = (long) states.size() * Ranges.BYTES_AT_ONCE / bytes;
        return (int) Math.max(1, Math.min(fitting, Math.min(MAX_KEYS, states.size() * 8L)));
    }
}
