package dev.rowpost.tools.bench;

import dev.rowpost.tools.Database;
import dev.rowpost.tools.Wait;
import java.util.ArrayList;
import java.util.List;

/** A backlog for the readers of the WAL: a published {@code items}, and a slot from before its rows were written. */
final class WalBacklog implements AutoCloseable {
    private final Database database;
    private final List<String> slots = new ArrayList<>();

    WalBacklog(Bench bench) throws Exception {
        database = bench.publisher().createDatabase().run(Rows.TABLE).run("CREATE PUBLICATION items FOR TABLE items");
        database.run("CHECKPOINT").run("SELECT pg_create_logical_replication_slot('" + slot() + "', 'pgoutput')");
    }

    WalBacklog(Bench bench, Rows rows, int count) throws Exception {
        this(bench);
        rows.load(database, count);
        database.run("VACUUM ANALYZE").run("CHECKPOINT");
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
