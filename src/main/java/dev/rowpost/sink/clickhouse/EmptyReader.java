package dev.rowpost.sink.clickhouse;

import dev.rowpost.api.CopyReader;
import dev.rowpost.api.Row;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The copy of a table that the sink hasn't created yet. */
final class EmptyReader implements CopyReader {
    @Override
    public long count() {
        return 0;
    }

    @Override
    public List<Entry> scan(int limit) {
        return List.of();
    }

    @Override
    public Optional<Page> scanFrom(@Nullable List<String> position, int limit) {
        return Optional.of(new Page(List.of(), null));
    }

    @Override
    public List<Optional<List<String>>> compare(List<Row> rows) {
        return Collections.nCopies(rows.size(), Optional.empty());
    }

    @Override
    public List<Boolean> contains(List<Row> keys) {
        return Collections.nCopies(keys.size(), false);
    }

    @Override
    public void close() {}
}
