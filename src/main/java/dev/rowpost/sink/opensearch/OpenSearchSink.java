package dev.rowpost.sink.opensearch;

import dev.rowpost.api.Batch;
import dev.rowpost.api.Chunk;
import dev.rowpost.api.CopyReader;
import dev.rowpost.api.Options;
import dev.rowpost.api.Sink;
import dev.rowpost.api.Table;
import dev.rowpost.sink.Countdown;
import dev.rowpost.sink.TimeoutOption;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;

/** Sends a batch in requests that are small enough for the cluster to accept and to answer in time. */
final class OpenSearchSink implements Sink {
    private static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(15);
    private static final long MAX_REQUEST_BYTES = 5 << 20;

    private final TimeoutOption timeout;
    private final Cluster cluster;
    private final Indexes indexes;
    private final DocumentLocator locator;
    private final long versionOffset;

    /** Halved when a request was too large or too slow, and raised again gradually. */
    private final AtomicLong requestBytes = new AtomicLong(MAX_REQUEST_BYTES);

    OpenSearchSink(Options options) {
        timeout = TimeoutOption.read(options, DEFAULT_TIMEOUT);
        cluster = new Cluster(options, timeout.limit());
        indexes = new Indexes(options, cluster);
        locator = new DocumentLocator(options, indexes);
        versionOffset =
                options.number("version_offset", 0, BulkAnswers.MAX_OFFSET).orElse(BulkAnswers.VERSION_STEP);
    }

    @Override
    public Kind kind() {
        return Kind.COPY;
    }

    @Override
    public boolean supportsRepairs() {
        return true;
    }

    @Override
    public Duration timeout() {
        return timeout.givenOrZero();
    }

    @Override
    public void check(List<Table> tables) {
        locator.check(tables, timeout.limit());
    }

    @Override
    public Optional<CopyReader> readCopy(Table table, List<Table> all) {
        return Optional.of(new IndexReader(
                cluster,
                table,
                locator.check(all, timeout.limit()),
                () -> indexes.documentsOf(table, timeout.limit()),
                () -> Scroll.LIMIT));
    }

    @Override
    public Optional<CopyReader> readCopy(Table table, List<Table> all, Duration timeLimit) {
        Countdown left = new Countdown(timeLimit);
        return Optional.of(new IndexReader(
                cluster,
                table,
                locator.recheck(table, all, left.get()),
                () -> indexes.documentsOf(table, left.get()),
                left));
    }

    @Override
    public Map<Table, String> copyIds(List<Table> tables) {
        Map<String, Optional<IndexSettings>> byName = new HashMap<>();
        Map<Table, String> ids = new HashMap<>();
        for (Table table : tables) {
            byName.computeIfAbsent(indexes.nameOf(table), name -> IndexSettings.read(cluster, name, timeout.limit()))
                    .ifPresent(settings -> ids.put(table, settings.id()));
        }
        return ids;
    }

    @Override
    public Optional<Chunk.Loader> chunkLoader() {
        return Optional.of(this::load);
    }

    private boolean load(Chunk chunk) throws SQLException, IOException {
        return new ChunkSender(cluster, indexes, locator, chunk, timeout.limit()).send();
    }

    @Override
    public void deliver(Batch batch) throws IOException {
        BulkSender sender = new BulkSender(cluster, indexes, versionOffset, batch, timeout.limit());
        int next = 0;
        do {
            BulkRequest request =
                    new BulkRequest(locator, sender::documentsOf, versionOffset, batch, next, requestBytes.get());
            if (request.items().isEmpty() || sender.send(request)) {
                requestBytes.updateAndGet(bytes -> Math.min(MAX_REQUEST_BYTES, bytes + bytes / 8 + 1));
                next = request.end();
            } else {
                requestBytes.set(request.body().size() / 2);
                next = request.items().get(0).position();
            }
        } while (next < batch.events().size() && !batch.shouldWrapUp());
    }

    @Override
    public void close() {
        cluster.close();
    }
}
