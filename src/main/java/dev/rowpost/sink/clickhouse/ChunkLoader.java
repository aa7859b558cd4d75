package dev.rowpost.sink.clickhouse;

import dev.rowpost.api.Chunk;
import dev.rowpost.api.Column;
import dev.rowpost.event.CopyLines;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.Semaphore;

/**
 * Writes a backfill's or a repair's rows past the queue. They take a new generation and the number 0 within it. So they replace
 * all that was written before the lanes were locked, and every later event replaces them, however late they arrive.
 * A value that doesn't fit throws, and the queue then finds its row.
 */
final class ChunkLoader implements Chunk.Loader {
    /** Larger inserts leave ClickHouse less to merge. A load has three in memory, so only one load of the process uses them at a time. */
    private static final int LARGE_BYTES =
            (int) Math.min(16 << 20, Runtime.getRuntime().maxMemory() / 16);

    private static final Semaphore LARGE_LOAD = new Semaphore(1);

    private final Server server;
    private final Targets targets;
    private final CopyNames names;

    ChunkLoader(Server server, Targets targets, CopyNames names) {
        this.server = server;
        this.targets = targets;
        this.names = names;
    }

    @Override
    public boolean load(Chunk chunk) throws SQLException {
        boolean large = LARGE_LOAD.tryAcquire();
        try {
            InsertStream inserts = begin(chunk, targetOf(chunk), large ? LARGE_BYTES : InsertStream.USUAL_BYTES);
            int columns = chunk.table().columns().size();
            chunk.copyTo(columnsOf(chunk), List.of(), line -> inserts.add(values(line, columns), 0));
            inserts.finish();
        } finally {
            if (large) {
                LARGE_LOAD.release();
            }
        }
        chunk.confirmClaim();
        return true;
    }

    @Override
    public OptionalLong overwrite(Chunk chunk) throws SQLException {
        Target target = targetOf(chunk);
        InsertStream inserts = begin(chunk, target, InsertStream.USUAL_BYTES);
        Differences differences = new Differences(
                new TableReader(server, target, chunk::timeLeft),
                inserts,
                chunk.table().columns().size());
        chunk.copyTo(columnsOf(chunk), List.of(), differences);
        differences.compare();
        inserts.finish();
        chunk.confirmClaim();
        return OptionalLong.of(differences.count);
    }

    private Target targetOf(Chunk chunk) {
        return targets.get(names.copyOf(chunk.table()), chunk.source(), chunk::timeLeft);
    }

    private InsertStream begin(Chunk chunk, Target target, int insertBytes) {
        long generation =
                new Generations(server).next(target.copy(), Generations.runOf(chunk.source()), chunk::timeLeft);
        chunk.confirmClaim();
        return new InsertStream(server, target, generation, insertBytes, chunk::timeLeft);
    }

    private static List<String> columnsOf(Chunk chunk) {
        return chunk.table().columns().stream().map(Column::name).toList();
    }

    private static Target.Values values(byte[] line, int columns) {
        int[] bounds = new int[2 * columns];
        CopyLines.split(line, bounds);
        return column -> bounds[2 * column] < 0
                ? null
                : ByteBuffer.wrap(line, bounds[2 * column], bounds[2 * column + 1] - bounds[2 * column]);
    }

    /** Compares lines with the copy, a few megabytes at a time, and inserts those that differ. */
    private static final class Differences implements Chunk.Writer {
        private static final int MAX_BYTES = 4 << 20;
        private static final int MAX_ROWS = 16_000;

        private final TableReader copy;
        private final InsertStream inserts;
        private final int columns;
        private final List<Target.Values> rows = new ArrayList<>();
        private long bytes;
        private long count;

        Differences(TableReader copy, InsertStream inserts, int columns) {
            this.copy = copy;
            this.inserts = inserts;
            this.columns = columns;
        }

        @Override
        public void write(byte[] line) {
            rows.add(values(line, columns));
            bytes += line.length;
            if (bytes >= MAX_BYTES || rows.size() == MAX_ROWS) {
                compare();
            }
        }

        void compare() {
            List<Optional<List<String>>> compared = copy.compare(rows, bytes);
            for (int i = 0; i < rows.size(); i++) {
                if (!compared.get(i).equals(Optional.of(List.of()))) {
                    inserts.add(rows.get(i), 0);
                    count++;
                }
            }
            rows.clear();
            bytes = 0;
        }
    }
}
