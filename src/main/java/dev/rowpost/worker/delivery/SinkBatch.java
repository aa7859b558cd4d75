package dev.rowpost.worker.delivery;

import dev.rowpost.api.Batch;
import dev.rowpost.api.Ending;
import dev.rowpost.api.Event;
import dev.rowpost.api.Failure;
import dev.rowpost.api.FailureException;
import dev.rowpost.api.Outcome;
import dev.rowpost.api.SourceQuery;
import dev.rowpost.queue.Claim;
import dev.rowpost.queue.ClaimLostException;
import dev.rowpost.queue.ClaimedEvent;
import dev.rowpost.worker.flow.Deadline;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jooq.exception.DataAccessException;

/** Some of a claim's events, as a sink sees them during one call. */
final class SinkBatch implements Batch {
    private final List<ClaimedEvent> claimed;
    private final List<Event> events;
    private final Answers answers;
    private final Claim claim;
    private final Deadline deadline;
    private boolean closed;

    SinkBatch(List<ClaimedEvent> claimed, List<Event> events, Answers answers, Claim claim, Deadline deadline) {
        this.claimed = claimed;
        this.events = events;
        this.answers = answers;
        this.claim = claim;
        this.deadline = deadline;
    }

    @Override
    public long keyHash(int index) {
        return claimed.get(index).keyHash();
    }

    /** The call has returned. An answer that a sink's thread gives after this is dropped. */
    synchronized void close() {
        closed = true;
    }

    @Override
    public List<Event> events() {
        return events;
    }

    @Override
    public synchronized void answer(int index, Outcome outcome) {
        if (!closed) {
            answers.add(claimed.get(index), Objects.requireNonNull(outcome));
        }
    }

    @Override
    public void fail(int index, Failure failure) {
        fail(index, new FailureException(failure));
    }

    @Override
    public synchronized void fail(int index, Throwable error) {
        if (!closed) {
            answers.add(claimed.get(index), error);
        }
    }

    @Override
    public void answerLater(int index, Supplier<CompletableFuture<Optional<Outcome>>> request, Duration limit) {
        answers.addRequest(claimed.get(index), request, limit);
    }

    @Override
    public synchronized void putOff(int index, Duration delay) {
        if (!closed) {
            answers.putOff(claimed.get(index), delay);
        }
    }

    @Override
    public Duration timeLeft() {
        return deadline.timeLeft();
    }

    @Override
    public boolean shouldWrapUp() {
        return deadline.shouldWrapUp() || answers.showOutage();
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
    public <T> T askSource(SourceQuery<T> query) {
        return claim.withConnection(connection -> {
            try {
                return query.ask(connection);
            } catch (SQLException e) {
                throw new DataAccessException(String.valueOf(e.getMessage()), e);
            }
        });
    }

    @Override
    public <T> T lendSource(SourceQuery<T> work) {
        Connection connection = claim.lendConnection();
        try {
            return work.ask(connection);
        } catch (SQLException e) {
            throw new ClaimLostException(e);
        } finally {
            claim.takeBackConnection();
        }
    }

    @Override
    public void afterClaim(Consumer<Ending> action) {
        claim.afterEnd(action);
    }

    @Override
    public boolean isFollowedBy(int index, long seq) {
        return claim.isFollowedBy(claimed.get(index), seq);
    }
}
