package dev.rowpost.sink.contract;

import dev.rowpost.api.Batch;
import dev.rowpost.api.Sink;
import dev.rowpost.api.SourceDatabase;
import dev.rowpost.api.Table;
import java.time.Duration;
import java.util.List;

/** A real sink, with a test's own steps around each delivery. */
public record WatchedSink(Sink sink, Steps steps) implements Sink {
    @FunctionalInterface
    public interface Steps {
        void around(Sink sink, Batch batch) throws Exception;
    }

    @Override
    public Kind kind() {
        return sink.kind();
    }

    @Override
    public void deliver(Batch batch) throws Exception {
        steps.around(sink, batch);
    }

    @Override
    public void check(List<Table> tables) {
        sink.check(tables);
    }

    @Override
    public Duration timeout() {
        return sink.timeout();
    }

    @Override
    public Reservation beforeClaim(SourceDatabase source) {
        return sink.beforeClaim(source);
    }

    @Override
    public void close() {
        sink.close();
    }
}
