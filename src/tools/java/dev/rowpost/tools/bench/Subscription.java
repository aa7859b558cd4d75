package dev.rowpost.tools.bench;

import dev.rowpost.tools.Database;
import dev.rowpost.tools.Wait;

/** Logical replication into a copy. It keeps its default, an asynchronous commit. */
record Subscription(Database copy) implements AutoCloseable {
    static final String NAME = "Logical replication";

    /** Returns once the apply worker has connected. */
    static Subscription start(WalBacklog backlog, Database copy) {
        String slot = backlog.freshSlot();
        copy.run("""
                CREATE SUBSCRIPTION items CONNECTION '%s' PUBLICATION items
                WITH (create_slot = false, slot_name = '%s', copy_data = false, binary = true)""".formatted(backlog.database().url(), slot));
        Wait.until("the subscriber connects", () -> backlog.isRead(slot));
        return new Subscription(copy);
    }

    @Override
    public void close() {
        copy.run("ALTER SUBSCRIPTION items DISABLE")
                .run("ALTER SUBSCRIPTION items SET (slot_name = NONE)")
                .run("DROP SUBSCRIPTION items");
    }
}
