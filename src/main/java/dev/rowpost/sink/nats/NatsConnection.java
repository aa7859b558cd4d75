package dev.rowpost.sink.nats;

import dev.rowpost.api.Event;
import dev.rowpost.sink.broker.BrokerConnection;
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
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A connection, and the inbox in which streams acknowledge its messages. */
final class NatsConnection implements BrokerConnection {
    /** How often a wait for acknowledgements looks for errors, which the client reports on another thread. */
    private static final Duration POLL = Duration.ofMillis(20);

    private static final Set<Integer> TOO_LARGE_CODES = Set.of(10054, 10097);
    private static final Pattern DENIED = Pattern.compile("(?i)Permissions Violation for Publish to \"(.*)\"");

    private final Connection client;
    private final String inbox;

    /** The number in the reply subject of the next window's first message. It tells a late reply from a new one. */
    private long nextNumber;

    private final Subscription replies;
    private final Queue<String> deniedSubjects = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean aborted = new AtomicBoolean();
    private volatile @Nullable Exception lastError;
    private volatile boolean inboxDenied;

    NatsConnection(Options.Builder settings) throws IOException, InterruptedException {
        try {
            client = Nats.connect(settings.errorListener(new Errors()).build());
        } catch (AuthenticationException e) {
            throw new IOException("it refused the login");
        } catch (IOException e) {
            throw new IOException(Objects.requireNonNullElse(lastError, e));
        }
        inbox = client.createInbox() + ".";
        replies = client.subscribe(inbox + "*");
    }

    private final class Errors implements ErrorListener {
        @Override
        public void errorOccurred(Connection connection, String error) {
            Matcher denied = DENIED.matcher(error);
            if (denied.find()) {
                deniedSubjects.add(denied.group(1).replaceAll("\\\\(.)", "$1"));
            } else {
                lastError = new IOException(error);
                inboxDenied |= error.contains("Violation for Subscription");
            }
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
                    window.reject(
                            message,
                            "the message is over the NATS server's max_payload of " + client.getMaxPayload()
                                    + " bytes; raise that, then requeue it");
                } else {
                    client.publish(message.name(), inbox + (first + i), headers, message.body());
                    awaited++;
                }
            }
            while (awaited > 0) {
                awaited -= awaitAnswer(window, first) ? 1 : 0;
            }
        } catch (IllegalStateException e) {
            throw lost();
        }
    }

    /** Returns whether a message got its answer. */
    private boolean awaitAnswer(Window window, long first) throws IOException, InterruptedException {
        Message reply = replies.nextMessage(deniedSubjects.isEmpty() ? POLL : null);
        if (reply != null) {
            long position = Long.parseLong(reply.getSubject().substring(inbox.length())) - first;
            if (position < 0) {
                return false;
            }
            Outgoing message = window.messages().get((int) position);
            return !window.isAnswered(message) && answer(window, message, reply);
        }
        if (!isOpen()) {
            throw lost();
        }
        // The server reports each denied message once.
        String subject = deniedSubjects.poll();
        Optional<Outgoing> denied = window.messages().stream()
                .filter(message -> message.name().equals(subject) && !window.isAnswered(message))
                .findFirst();
        denied.ifPresent(message -> window.refuse(message, "the user may not publish to its subject"));
        return denied.isPresent();
    }

    /** Returns false for a reply that isn't a stream's, since any subscriber of the subject may send one. */
    private static boolean answer(Window window, Outgoing message, Message reply) {
        if (reply.isStatusMessage()) {
            window.refuse(message, "no stream takes its subject, or the stream has no leader");
            return true;
        }
        try {
            // A cluster can call a message a duplicate while the first is not yet stored, and then gives no sequence.
            if (new PublishAck(reply).getSeqno() > 0) {
                window.deliver(message);
            } else {
                window.refuse(message, "an earlier attempt is still being stored");
            }
        } catch (JetStreamApiException e) {
            if (e.getApiErrorCode() <= 0) {
                return false;
            }
            if (TOO_LARGE_CODES.contains(e.getApiErrorCode())) {
                window.reject(
                        message,
                        "the stream refused the message (" + e.getErrorDescription()
                                + "); raise its max_msg_size, then requeue it");
            } else {
                window.refuse(message, "the stream answered " + e.getErrorDescription());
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

    @Override
    public boolean isOpen() {
        return !aborted.get() && !inboxDenied && client.getStatus() == Connection.Status.CONNECTED;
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
