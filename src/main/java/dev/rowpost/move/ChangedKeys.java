package dev.rowpost.move;

import dev.rowpost.queue.Catalog;
import dev.rowpost.verify.KeyComparison;
import java.math.BigInteger;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/** Collects one round's writes of both databases, and compares their rows whenever it has as many keys as fit in memory. */
final class ChangedKeys {
    private static final long MAX_BYTES = 16 << 20;
    private static final int BYTES_PER_KEY = 200;
    private static final int MAX_UNSETTLED_KEYS = 100_000;

    private final Map<Integer, LiveTable> tables;
    private final Catalog catalog;
    private final KeyComparison comparison;
    private long bytes;
    private long compared;

    ChangedKeys(Map<Integer, LiveTable> tables, Catalog catalog, KeyComparison comparison) {
        this.tables = tables;
        this.catalog = catalog;
        this.comparison = comparison;
        tables.values().forEach(LiveTable::startRound);
    }

    ChangeListener ofSource() {
        return listener(BigInteger.ONE);
    }

    ChangeListener ofTarget() {
        return listener(BigInteger.ONE.negate());
    }

    /** Compares the keys that are left, and returns how many it has compared in all. */
    long finish() throws SQLException {
        compare();
        return compared;
    }

    private ChangeListener listener(BigInteger sign) {
        return new ChangeListener() {
            @Override
            public void keyChanged(int capture, List<@Nullable String> key) throws SQLException {
                LiveTable table = tables.get(capture);
                if (table != null && table.method() == LiveTable.Method.KEYS && table.addKey(key)) {
                    bytes += BYTES_PER_KEY + key.toString().length();
                    if (bytes > MAX_BYTES) {
                        compare();
                    }
                }
            }

            @Override
            public void sumChanged(int capture, BigInteger change) {
                LiveTable table = tables.get(capture);
                if (table != null) {
                    table.addToSums(change.multiply(sign));
                }
            }
        };
    }

    private void compare() throws SQLException {
        for (LiveTable table : tables.values()) {
            List<List<String>> keys = table.takeKeys();
            if (!keys.isEmpty()) {
                compare(table, keys).ifPresentOrElse(table::keysCompared, table::loseWrites);
                compared += keys.size();
                if (tables.values().stream().mapToLong(LiveTable::unsettledKeys).sum() > MAX_UNSETTLED_KEYS) {
                    table.loseWrites();
                }
            }
        }
        bytes = 0;
    }

    private Optional<KeyComparison.Result> compare(LiveTable table, List<List<String>> keys) throws SQLException {
        try {
            return comparison.compare(
                    table.id(), Objects.requireNonNull(catalog.histories().get(table.id())), catalog.tables(), keys);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CancellationException("interrupted");
        }
    }
}
