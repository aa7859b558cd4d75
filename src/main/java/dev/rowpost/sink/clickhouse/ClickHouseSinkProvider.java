package dev.rowpost.sink.clickhouse;

import dev.rowpost.api.Options;
import dev.rowpost.api.Sink;
import dev.rowpost.api.SinkProvider;

/** Registers {@code type: clickhouse}. */
public final class ClickHouseSinkProvider implements SinkProvider {
    @Override
    public String type() {
        return "clickhouse";
    }

    @Override
    public Sink create(Options options) {
        return new ClickHouseSink(options);
    }
}
