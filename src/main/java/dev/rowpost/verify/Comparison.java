package dev.rowpost.verify;

import dev.rowpost.api.Column;
import dev.rowpost.api.CopyReader;
import dev.rowpost.postgres.BadValues;
import dev.rowpost.postgres.Digest;
import dev.rowpost.postgres.KeyRange;
import dev.rowpost.postgres.SqlSession;
import dev.rowpost.sink.SortedCopy;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** Scans a source for missing and different rows, and then its copy for extra ones. */
final class Comparison {
    static final int BYTES_AT_ONCE = 4 << 20;

    private static final int FIRST_ROWS = 1000;
    private static final int MAX_ROWS = 16_000;

    /** The source's digest, and whether the copy's is the same. */
    private record Digests(Digest source, boolean agree) {}

    private final Source source;
    private final CopyReader copy;
    private final VerifyOptions options;
    private final Findings findings;
    private final Rechecker rechecker;

    Comparison(Source source, CopyReader copy, VerifyOptions options, Rechecker.Listener listener) {
        this.source = source;
        this.copy = copy;
        this.options = options;
        findings = new Findings(source.table(), options.examples());
        rechecker = new Rechecker(source, copy, options.maxWait(), findings, listener);
    }

    Findings run() throws SQLException, InterruptedException {
        long sourceRows;
        try (VerifyOptions.Meter meter =
                options.progress().apply("Reading " + source.table().name())) {
            sourceRows = scanSource(meter);
        }
        long copyRows = copy.count();
        try (VerifyOptions.Meter meter = options.progress().apply("Reading its copy")) {
            scanCopy(meter, copyRows);
        }
        findings.setRows(sourceRows, copyRows);
        rechecker.recheckAll();
        return findings;
    }

    private long scanSource(VerifyOptions.Meter meter) throws SQLException, InterruptedException {
        List<String> columns =
                source.table().columns().stream().map(Column::name).toList();
        long rows = 0;
        int size = FIRST_ROWS;
        for (KeyRange range = source.next(null, size); ; ) {
            Digests digests = digests(range, columns, size);
            long bytes = digests.source().bytes();
            if (!digests.agree() && bytes > BYTES_AT_ONCE && size > 1) {
                size = (int) Math.max(1, Math.min(size / 2, (long) size * BYTES_AT_ONCE / bytes));
                range = source.next(range.after(), size);
                continue;
            }
            if (!digests.agree()) {
                compare(source.rows(range));
            }
            rows += digests.source().rows();
            meter.update(rows, range.last() == null ? rows : source.estimate());
            if (range.last() == null) {
                return rows;
            }
            if (digests.agree() || bytes * 2 <= BYTES_AT_ONCE) {
                size = Math.min(MAX_ROWS, size * 2);
            }
            range = source.next(range.last(), size);
        }
    }

    private Digests digests(KeyRange range, List<String> columns, int size) throws SQLException {
        SqlSession.Work<Digest> own = () -> source.digest(range, columns, Long.MAX_VALUE);
        if (!(copy instanceof SortedCopy sorted)) {
            return new Digests(own.run(), false);
        }
        CompletableFuture<Optional<Digest>> other = digestAsync(sorted, range, columns, 2L * size);
        Digest digest = own.run();
        return new Digests(digest, join(other).equals(Optional.of(digest)));
    }

    private void compare(List<Source.State> states) throws SQLException, InterruptedException {
        List<Optional<List<String>>> answers =
                copy.compare(states.stream().map(Source.State::row).toList());
        for (int i = 0; i < states.size(); i++) {
            if (!states.get(i).matches(answers.get(i))) {
                rechecker.add(states.get(i));
            }
        }
    }

    private void scanCopy(VerifyOptions.Meter meter, long estimate) throws SQLException, InterruptedException {
        for (long rows = 0; ; meter.update(Math.min(rows, estimate), estimate)) {
            Optional<Digest> known = copy instanceof SortedCopy sorted ? skipKnownKeys(sorted) : Optional.empty();
            if (known.isPresent()) {
                rows += known.get().rows();
                continue;
            }
            List<CopyReader.Entry> entries = copy.scan(MAX_ROWS);
            if (entries.isEmpty()) {
                return;
            }
            lookUp(entries);
            rows += entries.size();
        }
    }

    private Optional<Digest> skipKnownKeys(SortedCopy sorted) throws SQLException {
        KeyRange range = sorted.peek(MAX_ROWS).orElse(null);
        if (range == null) {
            return Optional.empty();
        }
        List<String> key = source.table().key();
        CompletableFuture<Optional<Digest>> own = digestAsync(sorted, range, key, Long.MAX_VALUE);
        Optional<Digest> other = BadValues.attempt(() -> source.digest(range, key, 2L * MAX_ROWS));
        Optional<Digest> agreed = join(own).filter(digest -> other.equals(Optional.of(digest)));
        agreed.ifPresent(digest -> sorted.skip(range));
        return agreed;
    }

    private void lookUp(List<CopyReader.Entry> entries) throws SQLException, InterruptedException {
        List<CopyReader.Entry> keyed = new ArrayList<>();
        for (CopyReader.Entry entry : entries) {
            if (entry.key() == null) {
                findings.add(Difference.unmatchable(entry.label()));
            } else {
                keyed.add(entry);
            }
        }
        List<Optional<Boolean>> present = BadValues.bisect(
                keyed.stream().map(entry -> Objects.requireNonNull(entry.key())).toList(),
                keys -> source.contains(keys).stream().map(Optional::of).toList(),
                unreadable -> List.of(Optional.empty()));
        for (int i = 0; i < keyed.size(); i++) {
            if (present.get(i).isEmpty()) {
                findings.add(Difference.unmatchable(keyed.get(i).label()));
            } else if (!present.get(i).get()) {
                rechecker.addAbsent(Objects.requireNonNull(keyed.get(i).key()));
            }
        }
    }

    /** Lets both databases work at once. */
    private static CompletableFuture<Optional<Digest>> digestAsync(
            SortedCopy sorted, KeyRange range, List<String> columns, long limit) {
        return CompletableFuture.supplyAsync(() -> sorted.digest(range, columns, limit));
    }

    private static <T> T join(CompletableFuture<T> future) {
        try {
            return future.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }
}
