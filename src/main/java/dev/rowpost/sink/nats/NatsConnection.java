package dev.rowpost.sink.nats;

import dev.rowpost.api.Event;
import dev.rowpost.sink.broker.BrokerConnection;
import dev.rowpost.sink.broker.LoginRefusedException;
import dev.rowpost.sink.broker.Outgoing;
import dev.rowpost.sink.broker.Window;
import io.nats.client.AuthenticationException;
import io.nats.client.Connection;
import io.nats.client.ErrorListener;
import io.nats.client.JetStreamApiException;
import io.nats.client.Message;
import io.nats.client.Nats;
import io.nats.client.Options;
import io.nats.client.Subscription;
import io.nats.client.api.PublishAck;
import io.nats.client.impl.Headers;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A connection, and the inbox in which streams acknowledge its messages.
 *
 * <p>The server answers a message that the user may not publish with one error, which has no code and no message id. Its
 * text may quote the subject, so it is neither read nor shown. When the replies and the errors add up to the number of
 * messages, those with no reply are the forbidden ones.
 */
final class NatsConnection implements BrokerConnection {
    /** How often a wait for acknowledgements looks at the count of errors. */
    private static final Duration POLL = Duration.ofMillis(20);

    private static final Set<Integer> TOO_LARGE_CODES = Set.of(10054, 10097);

    private final Connection client;
    private final String inbox;

    /** The number in the reply subject of the next window's first message. It tells a late reply from a new one. */
    private long nextNumber;

    private final Subscription replies;
    private final AtomicBoolean aborted = new AtomicBoolean();
    private volatile @Nullable Exception lastError;

    /** Only the constructor reads it, when no message has been sent. */
    private volatile @Nullable String loginError;

    NatsConnection(Options.Builder settings) throws IOException, InterruptedException {
        Options options = settings.errorListener(new Errors()).build();
        try {
            client = Nats.connect(options);
        } catch (AuthenticationException e) {
            throw new LoginRefusedException("it refused the login");
        } catch (IOException e) {
            String refusal = loginError;
            throw refusal != null
                    ? new LoginRefusedException(refusal)
                    : new IOException(Objects.requireNonNullElse(lastError, e));
        }
        inbox = client.createInbox() + ".";
        boolean ready = false;
        try {
            replies = client.subscribe(inbox + "*");
            client.flush(options.getConnectionTimeout());
            if (errors() > 0) {
                throw new LoginRefusedException(String.valueOf(client.getLastError()));
            }
            ready = true;
        } catch (TimeoutException | IllegalStateException e) {
            throw lost();
        } finally {
            if (!ready) {
                abort();
            }
        }
    }

    private final class Errors implements ErrorListener {
        @Override
        public void errorOccurred(Connection connection, String error) {
            loginError = error;
        }

        @Override
        public void exceptionOccurred(Connection connection, Exception error) {
            lastError = error;
        }
    }

    Connection client() {
        return client;
    }

    /** The client's own publishAsync can't tell a denied subject from a slow one, so this reads the replies itself. */
    void publish(Window window, Function<Event, Headers> headersOf) throws IOException, InterruptedException {
        List<Outgoing> messages = window.messages();
        long first = nextNumber;
        nextNumber += messages.size();
        try {
            int awaited = 0;
            for (int i = 0; i < messages.size(); i++) {
                Outgoing message = messages.get(i);
                Headers headers = headersOf.apply(message.event());
                // The server counts the headers too, and would cut the connection.
                if ((long) headers.serializedLength() + message.body().length > client.getMaxPayload()) {
                    window.rejectAsTooLarge(
                            message,
                            "the message is over the NATS server's max_payload of " + client.getMaxPayload()
                                    + " bytes; raise that, then requeue it");
                } else {
                    client.publish(message.name(), inbox + (first + i), headers, message.body());
                    awaited++;
                }
            }
            while (awaited > errors()) {
                awaited -= awaitAnswer(window, first) ? 1 : 0;
            }
            if (awaited > 0) {
                // Any other error ends the connection.
                client.flush(client.getOptions().getConnectionTimeout());
                window.unanswered()
                        .forEach(message -> window.refuse(
                                message,
                                "the user may not publish to its subject",
                                "Allow that in the server's permissions"));
            }
        } catch (IllegalStateException | TimeoutException e) {
            throw lost();
        }
    }

    /** Returns whether a message got its answer. */
    private boolean awaitAnswer(Window window, long first) throws IOException, InterruptedException {
        Message reply = replies.nextMessage(POLL);
        if (reply != null) {
            long position = Long.parseLong(reply.getSubject().substring(inbox.length())) - first;
            if (position < 0) {
                return false;
            }
            Outgoing message = window.messages().get((int) position);
            return !window.isAnswered(message) && answer(window, message, reply);
        }
        if (!isConnected()) {
            throw lost();
        }
        return false;
    }

    /** Returns false for a reply that isn't a stream's, since any subscriber of the subject may send one. */
    private static boolean answer(Window window, Outgoing message, Message reply) {
        if (reply.isStatusMessage()) {
            window.refuse(
                    message,
                    "no stream takes its subject, or the stream has no leader",
                    "Create a stream for the subject, or check the cluster");
            return true;
        }
        try {
            // A cluster can call a message a duplicate while the first is not yet stored, and then gives no sequence.
            if (new PublishAck(reply).getSeqno() > 0) {
                window.deliver(message);
            } else {
                window.refuse(message, "an earlier attempt is still being stored", "");
            }
        } catch (JetStreamApiException e) {
            if (e.getApiErrorCode() <= 0) {
                return false;
            }
            if (TOO_LARGE_CODES.contains(e.getApiErrorCode())) {
                window.rejectAsTooLarge(
                        message,
                        "the stream refused the message (" + e.getErrorDescription()
                                + "); raise its max_msg_size, then requeue it");
            } else {
                window.refuse(
                        message,
                        "the stream answered " + e.getErrorDescription(),
                        "Check the stream's limits and the server's log");
            }
        } catch (IOException e) {
            return false;
        }
        return true;
    }

    private IOException lost() {
        Exception error = lastError;
        return error == null ? new IOException("the connection was closed") : new IOException(error);
    }

    /** The client counts an error before it reads on. */
    private long errors() {
        return client.getStatistics().getErrs();
    }

    private boolean isConnected() {
        return !aborted.get() && client.getStatus() == Connection.Status.CONNECTED;
    }

    /** A connection isn't used again after an error, which may also mean that its inbox was taken away. */
    @Override
    public boolean isOpen() {
        return isConnected() && errors() == 0;
    }

    /** The client's close waits for its threads, so it gets a thread of its own. */
    @Override
    public void abort() {
        if (!aborted.getAndSet(true)) {
            Thread closer = new Thread(this::close, "rowpost-nats-close");
            closer.setDaemon(true);
            closer.start();
        }
    }

    @Override
    public void close() {
        try {
            client.close();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
