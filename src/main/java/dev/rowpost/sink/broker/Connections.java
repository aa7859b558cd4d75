package dev.rowpost.sink.broker;

import java.io.IOException;
import java.time.Duration;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;

/**
 * A sink's connections, one for each thread that is in a call. A connection is cut when its time is up, because a write
 * to a broker that has stopped reading has no timeout of its own.
 */
public final class Connections<C extends BrokerConnection> implements AutoCloseable {
    private final BrokerOptions broker;
    private final Connector<C> connector;
    private final Deque<C> idle = new ConcurrentLinkedDeque<>();

    /** Connects, logs in, and returns only after the broker has answered. */
    @FunctionalInterface
    public interface Opener<C> {
        C open(Endpoint endpoint) throws IOException, InterruptedException;
    }

    /** If it throws, its connection is cut. */
    @FunctionalInterface
    public interface Work<C, T> {
        T run(C connection) throws IOException, InterruptedException;
    }

    public Connections(BrokerOptions broker, Opener<C> opener) {
        this.broker = broker;
        connector = new Connector<>(broker, opener);
    }

    /** For work other than a delivery. Every failure is a {@link SinkUnavailableException}. */
    public <T> T ask(Work<C, T> work) {
        return ask(broker.timeout(), work);
    }

    /** The same, within another limit than the sink's timeout. */
    public <T> T ask(Duration limit, Work<C, T> work) {
        try {
            return use(limit, work);
        } catch (IOException e) {
            throw broker.outage(describe(e));
        } catch (TimeoutException e) {
            throw broker.outage("it didn't answer within " + limit.toMillis() + "ms");
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw broker.outage("the request was interrupted");
        }
    }

    /** Throws {@link SinkUnavailableException} if there is no connection to be had. */
    <T> T use(Duration limit, Work<C, T> work) throws IOException, TimeoutException, InterruptedException {
        long end = System.nanoTime() + limit.toNanos();
        C connection = borrow(limit);
        CompletableFuture<Boolean> inTime = new CompletableFuture<>();
        var unused = inTime.completeOnTimeout(false, end - System.nanoTime(), TimeUnit.NANOSECONDS)
                .thenAccept(finished -> {
                    if (!finished) {
                        connection.abort();
                    }
                });
        boolean succeeded = false;
        try {
            T result = work.run(connection);
            succeeded = true;
            return result;
        } catch (IOException e) {
            // The idle connections lead to the same broker, and would each fail in turn.
            endIdle(BrokerConnection::abort);
            if (inTime.isDone()) {
                throw new TimeoutException();
            }
            throw e;
        } finally {
            if (inTime.complete(true) && succeeded) {
                idle.push(connection);
            } else {
                connection.abort();
            }
        }
    }

    private C borrow(Duration limit) throws InterruptedException {
        for (C connection = idle.poll(); connection != null; connection = idle.poll()) {
            if (connection.isOpen()) {
                return connection;
            }
            connection.abort();
        }
        return connector.connect(limit);
    }

    /** A sink's own IOException has the whole reason. A library's has it in its innermost cause. */
    static String describe(Throwable error) {
        if (error.getCause() != null) {
            return describe(error.getCause());
        }
        return error.getClass() == IOException.class && error.getMessage() != null
                ? error.getMessage()
                : error.getClass().getSimpleName() + (error.getMessage() == null ? "" : ": " + error.getMessage());
    }

    private void endIdle(Consumer<C> end) {
        for (C connection = idle.poll(); connection != null; connection = idle.poll()) {
            end.accept(connection);
        }
    }

    @Override
    public void close() {
        endIdle(BrokerConnection::close);
    }
}
