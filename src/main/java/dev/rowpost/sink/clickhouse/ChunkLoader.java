package dev.rowpost.sink.clickhouse;

import dev.rowpost.api.Chunk;
import dev.rowpost.api.Column;
import dev.rowpost.api.Row;
import dev.rowpost.event.CopyLines;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * Writes a backfill's or a repair's rows past the queue. They take a new generation and the number 0 within it. So they replace
 * all that was written before the lanes were locked, and every later event replaces them, however late they arrive.
 */
final class ChunkLoader implements Chunk.Loader {
    /** Inserts of this size are under way while the next is filled. */
    private static final int INSERT_BYTES = 4 << 20;

    private static final int MAX_OPEN_INSERTS = 2;

    private static final long MAX_COMPARED_BYTES = 16 << 20;

    private final Server server;
    private final Targets targets;
    private final CopyNames names;

    ChunkLoader(Server server, Targets targets, CopyNames names) {
        this.server = server;
        this.targets = targets;
        this.names = names;
    }

    /** A value that doesn't fit throws, and the queue then finds its row. */
    @Override
    public boolean load(Chunk chunk) throws SQLException {
        Target target = targetOf(chunk);
        List<String> columns =
                chunk.table().columns().stream().map(Column::name).toList();
        LineWriter writer = new LineWriter(target, nextGeneration(chunk, target), chunk::timeLeft);
        chunk.copyTo(columns, List.of(), writer);
        writer.finish();
        chunk.confirmClaim();
        return true;
    }

    @Override
    public OptionalLong overwrite(Chunk chunk) throws SQLException {
        Target target = targetOf(chunk);
        Iterator<Row> read = chunk.read(MAX_COMPARED_BYTES).orElse(null);
        if (read == null) {
            return OptionalLong.empty();
        }
        List<Row> rows = new ArrayList<>();
        read.forEachRemaining(rows::add);
        List<Optional<List<String>>> compared = new TableReader(server, target, chunk::timeLeft).compare(rows);
        List<Row> different = IntStream.range(0, rows.size())
                .filter(i -> !compared.get(i).equals(Optional.of(List.of())))
                .mapToObj(rows::get)
                .toList();
        if (!different.isEmpty()) {
            Insert insert = new Insert(server, target, nextGeneration(chunk, target));
            different.stream().map(target.newRowReader()).forEach(values -> insert.add(values, 0));
            insert.send(chunk::timeLeft);
        }
        return OptionalLong.of(different.size());
    }

    private Target targetOf(Chunk chunk) {
        return targets.get(names.copyOf(chunk.table()), chunk.source(), chunk::timeLeft);
    }

    private long nextGeneration(Chunk chunk, Target target) {
        long generation =
                new Generations(server).next(target.copy(), Generations.runOf(chunk.source()), chunk::timeLeft);
        chunk.confirmClaim();
        return generation;
    }

    private final class LineWriter implements Chunk.Writer {
        private final Target target;
        private final long generation;
        private final Supplier<Duration> left;
        private final int[] bounds;

        /** Each waits for an insert that is under way. */
        private final Deque<Runnable> open = new ArrayDeque<>();

        private Insert insert;

        LineWriter(Target target, long generation, Supplier<Duration> left) {
            this.target = target;
            this.generation = generation;
            this.left = left;
            bounds = new int[2 * target.copy().table().columns().size()];
            insert = new Insert(server, target, generation);
        }

        @Override
        public void write(byte[] line) {
            CopyLines.split(line, bounds);
            insert.add(
                    column -> bounds[2 * column] < 0
                            ? null
                            : ByteBuffer.wrap(line, bounds[2 * column], bounds[2 * column + 1] - bounds[2 * column]),
                    0);
            if (insert.bytes() >= INSERT_BYTES) {
                startInsert();
                insert = new Insert(server, target, generation);
                insert.reserve(INSERT_BYTES);
            }
        }

        void finish() {
            startInsert();
            open.forEach(Runnable::run);
        }

        private void startInsert() {
            if (open.size() == MAX_OPEN_INSERTS) {
                open.remove().run();
            }
            open.add(insert.start(left));
        }
    }
}
