package dev.rowpost.verify;

import dev.rowpost.api.CopyReader;
import dev.rowpost.api.Row;
import dev.rowpost.verify.Difference.Kind;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Checks mismatches repeatedly, until each has gone, is confirmed, or has waited too long for its events. */
final class Rechecker {
    /** Receives confirmed differences, a few thousand at a time. */
    @FunctionalInterface
    interface Listener {
        void confirmed(List<Difference> differences) throws SQLException, InterruptedException;
    }

    /** What the source, the queue and the copy had for some keys. The copy's answers are for present and absent rows. */
    private record Check(
            List<Source.State> states,
            Map<Integer, Source.Undelivered> events,
            List<Optional<List<String>>> compared,
            List<Boolean> present) {}

    private static final long MAX_OPEN_BYTES = 32 << 20;
    private static final int BYTES_PER_MISMATCH = 200;
    private static final int KEYS_AT_ONCE = 5000;
    private static final long FIRST_PAUSE_MILLIS = 10;
    private static final long MAX_PAUSE_MILLIS = 500;

    private final Source source;
    private final CopyReader copy;
    private final Findings findings;
    private final Listener listener;
    private final Map<List<String>, Mismatch> open = new LinkedHashMap<>();
    private Duration maxWait;
    private long openBytes;

    Rechecker(Source source, CopyReader copy, Duration maxWait, Findings findings, Listener listener) {
        this.source = source;
        this.copy = copy;
        this.maxWait = maxWait;
        this.findings = findings;
        this.listener = listener;
    }

    void add(Source.State state) throws SQLException, InterruptedException {
        Row row = state.row();
        long bytes = 0;
        for (int i = 0; i < row.columns().size(); i++) {
            ByteBuffer value = row.utf8(i);
            bytes += value == null ? 0 : value.remaining();
        }
        add(new Mismatch(source.keyOf(row), state.version(), bytes));
    }

    void addAbsent(List<String> key) throws SQLException, InterruptedException {
        add(new Mismatch(key, null, 0));
    }

    private void add(Mismatch mismatch) throws SQLException, InterruptedException {
        open.putIfAbsent(mismatch.key(), mismatch);
        openBytes += BYTES_PER_MISMATCH
                + mismatch.key().stream().mapToLong(String::length).sum();
        if (openBytes > MAX_OPEN_BYTES) {
            recheckAll();
        }
    }

    /** Waits for undelivered events as long as the worker makes progress towards them. */
    void recheckAll() throws SQLException, InterruptedException {
        long pending = -1;
        long movedAt = System.nanoTime();
        for (long pause = FIRST_PAUSE_MILLIS; ; pause = Math.min(MAX_PAUSE_MILLIS, pause * 2)) {
            boolean moved = false;
            for (List<Mismatch> chunk : chunks()) {
                moved |= recheck(chunk);
            }
            if (open.isEmpty()) {
                break;
            }
            long before = pending;
            pending = source.pendingUpTo(open.values().stream()
                    .mapToLong(Mismatch::awaitedEvent)
                    .max()
                    .orElse(0));
            if (moved || pending < before) {
                movedAt = System.nanoTime();
            } else if (System.nanoTime() - movedAt >= maxWait.toNanos()) {
                findings.addWaiting(open.size());
                open.clear();
                maxWait = Duration.ZERO;
                break;
            }
            Thread.sleep(Math.max(pause, source.lag().toMillis() / 2));
        }
        openBytes = 0;
    }

    private List<List<Mismatch>> chunks() {
        List<List<Mismatch>> chunks = new ArrayList<>();
        List<Mismatch> chunk = new ArrayList<>();
        long bytes = 0;
        for (Mismatch mismatch : open.values()) {
            bytes += mismatch.bytes();
            if (chunks.isEmpty() || chunk.size() == KEYS_AT_ONCE || bytes > Ranges.BYTES_AT_ONCE) {
                chunk = new ArrayList<>();
                chunks.add(chunk);
                bytes = mismatch.bytes();
            }
            chunk.add(mismatch);
        }
        return chunks;
    }

    /** Returns false if all of them still wait for the same events, or for a claim to end. */
    private boolean recheck(List<Mismatch> chunk) throws SQLException, InterruptedException {
        List<Mismatch> due = withoutWaiting(chunk);
        if (due.isEmpty()) {
            return false;
        }
        // While nothing is delivered, a key with no undelivered event can't have changed during the check.
        Optional<Check> check = due.stream().anyMatch(one -> one.isNextCheckFinal() && source.mayRepeat(one.version()))
                ? source.withoutDelivery(() -> check(due))
                : Optional.of(check(due));
        if (check.isEmpty()) {
            return false;
        }
        List<Source.State> states = check.get().states();
        Map<Integer, Source.Undelivered> events = check.get().events();
        Iterator<Optional<List<String>>> compared = check.get().compared().iterator();
        Iterator<Boolean> present = check.get().present().iterator();
        List<Difference> wrong = new ArrayList<>();
        for (int i = 0; i < due.size(); i++) {
            Mismatch mismatch = due.get(i);
            String version = states.get(i).version();
            Optional<List<String>> columns = version == null ? Optional.empty() : compared.next();
            if (version == null ? !present.next() : states.get(i).matches(columns)) {
                open.remove(mismatch.key());
                continue;
            }
            Mismatch.Verdict verdict = mismatch.differedAgain(states.get(i), events.get(i), source.lag());
            if (verdict == Mismatch.Verdict.WRONG) {
                Kind kind = version == null ? Kind.EXTRA : columns.isEmpty() ? Kind.MISSING : Kind.DIFFERENT;
                String label = String.join(", ", mismatch.key());
                wrong.add(
                        new Difference(kind, mismatch.key(), label, columns.orElse(List.of()), events.containsKey(i)));
            } else if (verdict == Mismatch.Verdict.CHANGING) {
                findings.addChanging();
            }
            if (verdict != Mismatch.Verdict.OPEN) {
                open.remove(mismatch.key());
            }
        }
        wrong.forEach(findings::add);
        listener.confirmed(wrong);
        return true;
    }

    private Check check(List<Mismatch> due) throws SQLException {
        List<Source.State> states = source.find(keys(due));
        Map<Integer, Source.Undelivered> events = source.undelivered(keys(due));
        return new Check(states, events, copy.compare(rows(states, true)), copy.contains(rows(states, false)));
    }

    private List<Mismatch> withoutWaiting(List<Mismatch> chunk) throws SQLException {
        if (chunk.stream().allMatch(mismatch -> mismatch.awaitedEvent() == 0)) {
            return chunk;
        }
        Map<Integer, Source.Undelivered> events = source.undelivered(keys(chunk));
        List<Mismatch> due = new ArrayList<>();
        for (int i = 0; i < chunk.size(); i++) {
            if (!new Source.Undelivered(chunk.get(i).awaitedEvent(), false).equals(events.get(i))) {
                due.add(chunk.get(i));
            }
        }
        return due;
    }

    private static List<List<String>> keys(List<Mismatch> mismatches) {
        return mismatches.stream().map(Mismatch::key).toList();
    }

    private static List<Row> rows(List<Source.State> states, boolean present) {
        return states.stream()
                .filter(state -> (state.version() != null) == present)
                .map(Source.State::row)
                .toList();
    }
}
