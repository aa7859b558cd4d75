package dev.rowpost.tools.bench;

import dev.rowpost.tools.Database;
import dev.rowpost.tools.Wait;
import java.util.ArrayList;
import java.util.List;

/** A backlog for the readers of the WAL: published tables, and a slot from before their changes were written. */
final class WalBacklog implements AutoCloseable {
    private final Database database;
    private final Workload workload;
    private final List<String> slots = new ArrayList<>();

    /** An empty {@code items}. */
    WalBacklog(Bench bench) throws Exception {
        this(bench, Inserts.NONE);
    }

    WalBacklog(Bench bench, Rows rows, int count) throws Exception {
        this(bench, new Inserts(rows, count));
    }

    WalBacklog(Bench bench, Workload workload) throws Exception {
        this.workload = workload;
        database = workload.create(bench.publisher().createDatabase())
                .run("CREATE PUBLICATION items FOR TABLE " + String.join(", ", workload.tables()));
        database.run("CHECKPOINT").run("SELECT pg_create_logical_replication_slot('" + slot() + "', 'pgoutput')");
        if (workload.events() > 0) {
            workload.write(database);
            database.run("VACUUM ANALYZE").run("CHECKPOINT");
        }
    }

    Workload workload() {
        return workload;
    }

    Database database() {
        return database;
    }

    String slot() {
        return database.name();
    }

    /** A slot from which to read the same backlog once more. The last one must be out of use. */
    String freshSlot() {
        slots.forEach(this::drop);
        slots.clear();
        String copy = slot() + "_copy";
        database.run("SELECT pg_copy_logical_replication_slot('" + slot() + "', '" + copy + "')");
        slots.add(copy);
        return copy;
    }

    boolean isRead(String slot) {
        return database.number("SELECT count(*) FROM pg_replication_slots WHERE active AND slot_name = '" + slot + "'")
                > 0;
    }

    private void drop(String slot) {
        Wait.until("the slot is free", () -> !isRead(slot));
        database.run("SELECT pg_drop_replication_slot('" + slot + "')");
    }

    @Override
    public void close() {
        slots.forEach(this::drop);
        drop(slot());
        database.drop();
    }
}
