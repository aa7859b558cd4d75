package dev.rowpost.tools.bench;

import dev.rowpost.tools.Database;
import dev.rowpost.tools.Session;
import java.util.List;

/** Inserts the ids from 1 into an empty {@code items}, in transactions of 10,000. */
record Inserts(Rows rows, int events) implements Workload {
    /** The empty table, for scenarios that write their own rows. */
    static final Inserts NONE = new Inserts(Rows.SMALL, 0);

    @Override
    public String describe() {
        return rows.describe(events);
    }

    @Override
    public List<String> tables() {
        return List.of("items");
    }

    @Override
    public Database create(Database database) {
        return database.run(Rows.TABLE);
    }

    @Override
    public void write(Database source) {
        rows.load(source, events);
    }

    @Override
    public boolean hasLastTransaction(Session copy) {
        return copy.number("SELECT coalesce(max(id), 0) FROM items") == events;
    }
}
