package dev.rowpost.api;

import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A range of a table's rows that a backfill sends past the queue. The worker holds all lanes meanwhile. A table with no
 * key is one chunk, whose rows are as they were before the undelivered events.
 */
public interface Chunk {
    /** The table, under today's names. */
    Table table();

    /** The texts of the key before the first row, or null at the table's start. */
    @Nullable
    List<String> after();

    /** The texts of the last key, or null at the table's end. */
    @Nullable
    List<String> last();

    /**
     * Writes the rows in the text format of {@code COPY}. The worker queues those that it leaves out.
     *
     * @param present the keys to leave out because the copy has them, each as the text of an array of its texts
     */
    void copyTo(List<String> columns, List<String> present, Writer writer) throws SQLException;

    /** Reads the rows into memory, in place of {@link #copyTo}. Empty if they need more bytes than these. */
    Optional<Iterator<Row>> read(long maxBytes) throws SQLException;

    /** Has the worker queue a row from {@link #read} that the copy didn't take. */
    void queue(Row row);

    /** As {@link Batch#timeLeft()}. */
    Duration timeLeft();

    /** As {@link Batch#fences()}. */
    List<Long> fences();

    /** As {@link Batch#confirmClaim()}. It also throws if DDL has touched the table. */
    void confirmClaim();

    /** The source, asked in the chunk's own transaction. */
    default SourceDatabase source() {
        throw new UnsupportedOperationException("this chunk has no source");
    }

    /**
     * How the copy of a table with no key differs from it.
     *
     * @param altered the rows with a value that the copy's type changes, so that no repair can help
     */
    record Counts(long sourceRows, long copyRows, long missing, long extra, long altered) {}

    /** What to do about such a difference. */
    enum Remedy {
        NONE,
        ADD_MISSING,
        MAKE_EQUAL
    }

    /** Takes chunks for a copy sink. */
    @FunctionalInterface
    interface Loader {
        /**
         * Adds the chunk's rows to the copy, and changes no row that is there. If it returns false or throws, all rows
         * go through the queue, which finds the one at fault.
         */
        boolean load(Chunk chunk) throws SQLException, IOException;

        /**
         * For a repair: adds the rows that the copy lacks, and updates those that differ. It deletes none.
         *
         * @return how many rows it changed. If it is empty or throws, the rows that differ go through the queue.
         */
        default OptionalLong overwrite(Chunk chunk) throws SQLException, IOException {
            return OptionalLong.empty();
        }

        /** Compares a table that has no key with its copy. If rows are missing or extra, it asks what to do, and does that. */
        default Counts reconcile(Chunk table, Function<Counts, Remedy> decision) throws SQLException {
            throw new UnsupportedOperationException("this sink needs a key");
        }
    }

    /** Takes one row at a time. */
    @FunctionalInterface
    interface Writer {
        void write(byte[] row) throws SQLException;
    }
}
