package dev.rowpost.worker;

import dev.rowpost.api.Event;
import dev.rowpost.api.Outcome;
import dev.rowpost.postgres.SourceBatch;
import dev.rowpost.queue.Claim;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;

/** Some of a claim's events, as a sink sees them during one call. */
final class SinkBatch implements SourceBatch {
    private final List<Item> items;
    private final List<Event> events;
    private final Claim claim;
    private final Deadline deadline;
    private boolean over;

    SinkBatch(List<Item> items, Claim claim, Deadline deadline) {
        this.items = items;
        this.events = items.stream().map(Item::event).toList();
        this.claim = claim;
        this.deadline = deadline;
    }

    Claim claim() {
        return claim;
    }

    /** The call has returned. An answer that a sink's thread gives after this is dropped. */
    synchronized void end() {
        over = true;
    }

    @Override
    public List<Event> events() {
        return events;
    }

    @Override
    public synchronized void answer(int index, Outcome outcome) {
        if (!over) {
            items.get(index).answer(Objects.requireNonNull(outcome));
        }
    }

    @Override
    public Duration timeLeft() {
        return deadline.timeLeft();
    }

    @Override
    public boolean shouldWrapUp() {
        return deadline.shouldWrapUp();
    }

    @Override
    public List<Long> fences() {
        return claim.fences();
    }

    @Override
    public void confirmClaim() {
        claim.confirm();
    }

    @Override
    public boolean isSource(Connection connection) throws SQLException {
        return claim.isSameDatabase(connection);
    }

    @Override
    public boolean isFollowedBy(int index, long seq) {
        return claim.isFollowedBy(items.get(index).claimed(), seq);
    }
}
