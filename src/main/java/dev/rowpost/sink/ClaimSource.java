package dev.rowpost.sink;

import dev.rowpost.api.Batch;
import dev.rowpost.api.SourceDatabase;
import dev.rowpost.api.SourceQuery;

/** The source, asked in a batch's own transaction. The thread has no other connection to it. */
public record ClaimSource(Batch batch) implements SourceDatabase {
    @Override
    public String queue() {
        return batch.events().get(0).queue();
    }

    @Override
    public <T> T transact(SourceQuery<T> query) {
        return batch.askSource(query);
    }
}
