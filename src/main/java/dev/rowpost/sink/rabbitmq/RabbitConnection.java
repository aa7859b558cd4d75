package dev.rowpost.sink.rabbitmq;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Address;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.ShutdownSignalException;
import dev.rowpost.api.Event;
import dev.rowpost.sink.broker.BrokerConnection;
import dev.rowpost.sink.broker.BrokerOptions;
import dev.rowpost.sink.broker.Connections;
import dev.rowpost.sink.broker.Outgoing;
import dev.rowpost.sink.broker.Window;
import java.io.IOException;
import java.net.Socket;
import java.time.Duration;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A connection with one channel in confirm mode. */
final class RabbitConnection implements BrokerConnection {
    /** The broker notices that a blocked connection is gone only when it sends a heartbeat. */
    private static final int HEARTBEAT_SECONDS = 20;

    private static final int CLOSE_MILLIS = 500;
    private static final Pattern TOO_LARGE =
            Pattern.compile("message size \\d+ is larger than (?:configured )?max size (\\d+)");

    /** The routing key follows, but may be cut short or garbled. It can be row data. */
    private static final String DENIED_TOPIC = "ACCESS_REFUSED - access to topic '";

    private final BrokerOptions broker;
    private final Confirms confirms = new Confirms();
    private final AtomicReference<@Nullable Socket> socket = new AtomicReference<>();
    private final Connection connection;
    private final Channel channel;

    static Connections.Opener<RabbitConnection> opener(BrokerOptions broker) {
        ConnectionFactory factory = new ConnectionFactory();
        broker.username().ifPresent(factory::setUsername);
        broker.password().ifPresent(factory::setPassword);
        broker.path().ifPresent(factory::setVirtualHost);
        broker.tls().ifPresent(factory::useSslProtocol);
        factory.setAutomaticRecoveryEnabled(false);
        factory.setRequestedHeartbeat(HEARTBEAT_SECONDS);
        return limit -> new RabbitConnection(broker, factory.clone(), limit);
    }

    private RabbitConnection(BrokerOptions broker, ConnectionFactory factory, Duration limit) throws IOException {
        this.broker = broker;
        int millis = (int) Math.max(
                2,
                Math.min(Integer.MAX_VALUE, limit.toMillis() / broker.servers().size()));
        factory.setConnectionTimeout(millis);
        factory.setHandshakeTimeout(millis);
        factory.setChannelRpcTimeout(millis);
        factory.setSocketConfigurator(opened -> {
            opened.setTcpNoDelay(true);
            // Closing then drops what is unsent, and doesn't wait for a write that is stuck.
            opened.setSoLinger(true, 0);
            socket.set(opened);
        });
        try {
            connection = factory.newConnection(
                    broker.servers().stream()
                            .map(server -> new Address(server.getHostString(), server.getPort()))
                            .toList(),
                    "rowpost");
            channel = connection.createChannel();
            channel.confirmSelect();
        } catch (TimeoutException e) {
            abort();
            throw new IOException("it didn't answer the login in time");
        } catch (IOException | ShutdownSignalException e) {
            abort();
            throw e.getCause() instanceof ShutdownSignalException closed
                    ? new IOException(reason(closed))
                    : new IOException(e);
        }
        channel.addReturnListener(
                returned -> confirms.addReturn(returned.getProperties().getMessageId()));
        channel.addConfirmListener(
                (tag, multiple) -> confirms.add(tag, multiple, true),
                (tag, multiple) -> confirms.add(tag, multiple, false));
        channel.addShutdownListener(closed -> confirms.end());
        connection.addBlockedListener(
                why -> {
                    confirms.block(why);
                    abort();
                },
                () -> {});
    }

    void requireExchange(String exchange) throws IOException {
        try {
            channel.exchangeDeclarePassive(exchange);
        } catch (IOException | ShutdownSignalException e) {
            throw failure(e);
        }
    }

    void publish(String exchange, Window window, Function<Event, AMQP.BasicProperties> properties)
            throws IOException, InterruptedException {
        confirms.expect(channel.getNextPublishSeqNo(), window.messages().size());
        Exception error = null;
        try {
            for (Outgoing message : window.messages()) {
                channel.basicPublish(exchange, message.name(), true, properties.apply(message.event()), message.body());
            }
        } catch (IOException | ShutdownSignalException e) {
            error = e;
            abort();
        }
        if (!confirms.answer(window) && !blameMessage(window)) {
            throw failure(error != null ? error : new IOException("the connection was closed"));
        }
    }

    /** The broker closes the channel on a message that it won't take, and doesn't confirm the ones around it. */
    private boolean blameMessage(Window window) {
        ShutdownSignalException closed = channel.getCloseReason();
        String reason = closed == null ? "" : reason(closed);
        if (reason.startsWith(DENIED_TOPIC)) {
            window.refuseOneName("the user's topic permissions don't allow its routing key");
            return true;
        }
        Matcher tooLarge = TOO_LARGE.matcher(reason);
        long limit = tooLarge.find() ? Long.parseLong(tooLarge.group(1)) : Long.MAX_VALUE;
        boolean found = false;
        for (Outgoing message : window.messages()) {
            if (message.body().length > limit) {
                window.reject(
                        message,
                        "the message is over RabbitMQ's max_message_size of " + limit
                                + " bytes; raise that, then requeue it");
                found = true;
            }
        }
        return found;
    }

    /** Throws an outage if the broker has said why it stopped. Otherwise the connection was lost. */
    private IOException failure(Exception error) {
        confirms.blockedBy().ifPresent(why -> {
            throw broker.outage("it blocks publishers (" + why + ")");
        });
        ShutdownSignalException closed = channel.getCloseReason();
        if (closed != null && closed.getReason() != null) {
            throw broker.outage(reason(closed));
        }
        return new IOException(error);
    }

    private static String reason(ShutdownSignalException closed) {
        if (closed.getReason() instanceof AMQP.Channel.Close close) {
            return close.getReplyText();
        }
        return closed.getReason() instanceof AMQP.Connection.Close close
                ? close.getReplyText()
                : "the connection was closed";
    }

    @Override
    public boolean isOpen() {
        return channel.isOpen() && confirms.blockedBy().isEmpty();
    }

    @Override
    public void abort() {
        confirms.end();
        Socket opened = socket.get();
        try {
            if (opened != null) {
                opened.close();
            }
        } catch (IOException e) {
            // It is closed all the same.
        }
    }

    @Override
    public void close() {
        connection.abort(CLOSE_MILLIS);
    }
}
