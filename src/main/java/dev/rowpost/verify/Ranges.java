package dev.rowpost.verify;

import dev.rowpost.api.Column;
import dev.rowpost.api.CopyReader;
import dev.rowpost.postgres.BadValues;
import dev.rowpost.postgres.Digest;
import dev.rowpost.postgres.KeyRange;
import dev.rowpost.sink.SortedCopy;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Compares one range of a source with its copy. Where both can sum a range's rows, only the sums are read. */
final class Ranges {
    static final int BYTES_AT_ONCE = 4 << 20;
    static final int MAX_ROWS = 16_000;

    /**
     * A range of the source's keys.
     *
     * @param agrees whether the copy has the same digest there. If not, the range has one row or fits in memory.
     * @param nextSize how many rows to take next
     */
    record Range(KeyRange keys, Digest digest, boolean agrees, int nextSize) {}

    /** A range of the copy in which both sides have the same keys. */
    record KnownKeys(KeyRange keys, long rows) {}

    /** Rows of the copy that the source lacks: their keys, or the labels of those that have no key of the source's kind. */
    record Absent(List<List<String>> keys, List<String> unmatchable) {}

    private final Source source;
    private final CopyReader copy;

    Ranges(Source source, CopyReader copy) {
        this.source = source;
        this.copy = copy;
    }

    Range next(@Nullable List<String> after, int size) throws SQLException {
        List<String> columns =
                source.table().columns().stream().map(Column::name).toList();
        KeyRange keys = source.next(after, size);
        CompletableFuture<Optional<Digest>> other = digestOfCopy(keys, columns, 2L * size);
        Digest digest;
        try {
            digest = source.digest(keys, columns, Long.MAX_VALUE);
        } finally {
            join(other);
        }
        boolean agrees = other.join().equals(Optional.of(digest));
        if (!agrees && digest.bytes() > BYTES_AT_ONCE && size > 1) {
            return next(after, (int) Math.max(1, Math.min(size / 2, (long) size * BYTES_AT_ONCE / digest.bytes())));
        }
        boolean grow = agrees || digest.bytes() * 2 <= BYTES_AT_ONCE;
        return new Range(keys, digest, agrees, grow ? Math.min(MAX_ROWS, size * 2) : size);
    }

    /** The rows that the copy lacks, or has with other values. */
    List<Source.State> mismatches(KeyRange keys) throws SQLException {
        List<Source.State> states = source.rows(keys);
        List<Optional<List<String>>> answers =
                copy.compare(states.stream().map(Source.State::row).toList());
        return IntStream.range(0, states.size())
                .filter(i -> !states.get(i).matches(answers.get(i)))
                .mapToObj(states::get)
                .toList();
    }

    /** Moves the copy's scan past its next rows, if the digests show that the source has all their keys. */
    Optional<KnownKeys> skipKnownKeys() throws SQLException {
        if (!(copy instanceof SortedCopy sorted)) {
            return Optional.empty();
        }
        KeyRange range = sorted.peek(MAX_ROWS).orElse(null);
        if (range == null) {
            return Optional.empty();
        }
        List<String> key = source.table().key();
        CompletableFuture<Optional<Digest>> own = digestOfCopy(range, key, Long.MAX_VALUE);
        Optional<Digest> other;
        try {
            other = BadValues.attempt(() -> source.digest(range, key, 2L * MAX_ROWS));
        } finally {
            join(own);
        }
        Optional<Digest> agreed = own.join().filter(digest -> other.equals(Optional.of(digest)));
        agreed.ifPresent(digest -> sorted.skip(range));
        return agreed.map(digest -> new KnownKeys(range, digest.rows()));
    }

    Absent lookUp(List<CopyReader.Entry> entries) throws SQLException {
        Absent absent = new Absent(new ArrayList<>(), new ArrayList<>());
        List<CopyReader.Entry> keyed = new ArrayList<>();
        for (CopyReader.Entry entry : entries) {
            if (entry.key() == null) {
                absent.unmatchable().add(entry.label());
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
                absent.unmatchable().add(keyed.get(i).label());
            } else if (!present.get(i).get()) {
                absent.keys().add(Objects.requireNonNull(keyed.get(i).key()));
            }
        }
        return absent;
    }

    /** Lets both databases work at once. Join it before the copy is used again or closed, also after an error. */
    private CompletableFuture<Optional<Digest>> digestOfCopy(KeyRange range, List<String> columns, long limit) {
        return copy instanceof SortedCopy sorted
                ? CompletableFuture.supplyAsync(() -> sorted.digest(range, columns, limit))
                : CompletableFuture.completedFuture(Optional.empty());
    }

    private static void join(CompletableFuture<?> future) {
        try {
            future.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }
}
