package dev.rowpost.sink.rabbitmq;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Address;
import com.rabbitmq.client.AuthenticationFailureException;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.ResolvedInetAddress;
import com.rabbitmq.client.ShutdownSignalException;
import dev.rowpost.api.Event;
import dev.rowpost.sink.broker.BrokerConnection;
import dev.rowpost.sink.broker.BrokerOptions;
import dev.rowpost.sink.broker.Connections;
import dev.rowpost.sink.broker.Endpoint;
import dev.rowpost.sink.broker.LoginRefusedException;
import dev.rowpost.sink.broker.Outgoing;
import dev.rowpost.sink.broker.Window;
import java.io.IOException;
import java.net.Socket;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A connection with one channel in confirm mode. */
final class RabbitConnection implements BrokerConnection {
    /** The broker notices that a blocked connection is gone only when it sends a heartbeat. */
    private static final int HEARTBEAT_SECONDS = 20;

    private static final int CLOSE_MILLIS = 500;
    private static final String PERMISSIONS =
            "that the user may write to the exchange, and that its topic permissions allow the routing key";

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
        factory.setAutomaticRecoveryEnabled(false);
        factory.setRequestedHeartbeat(HEARTBEAT_SECONDS);
        return endpoint -> new RabbitConnection(broker, factory.clone(), endpoint);
    }

    private RabbitConnection(BrokerOptions broker, ConnectionFactory factory, Endpoint endpoint) throws IOException {
        this.broker = broker;
        endpoint.tls().ifPresent(factory::useSslProtocol);
        int millis = endpoint.limitMillis();
        factory.setConnectionTimeout(millis);
        factory.setHandshakeTimeout(millis);
        factory.setChannelRpcTimeout(millis);
        factory.setSocketConfigurator(opened -> {
            opened.setTcpNoDelay(true);
            // Closing then drops what is unsent, and doesn't wait for a write that is stuck.
            opened.setSoLinger(true, 0);
            socket.set(opened);
        });
        Address address = new ResolvedInetAddress(
                endpoint.host(),
                endpoint.address().getAddress(),
                endpoint.address().getPort());
        try {
            connection = factory.newConnection(null, () -> List.of(address), "rowpost");
            channel = connection.createChannel();
            channel.confirmSelect();
            awaitReader();
        } catch (TimeoutException e) {
            abort();
            throw new IOException("it didn't answer the login in time");
        } catch (AuthenticationFailureException e) {
            abort();
            throw new LoginRefusedException(String.valueOf(e.getMessage()));
        } catch (IOException | ShutdownSignalException e) {
            abort();
            Optional<Reply> reply = Reply.in(e.getCause());
            throw reply.isPresent() ? new LoginRefusedException(reply.get().text()) : new IOException(e);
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
            awaitReader();
        } catch (IOException | TimeoutException | ShutdownSignalException e) {
            throw failure(e, Reply.in(channel.getCloseReason()));
        }
    }

    /**
     * The client's reader thread takes the channel's lock just after it hands over a reply. A publish that is stuck keeps that
     * lock, and the reader would then miss the notice that the broker blocks publishers. A call on another channel waits for it.
     */
    private void awaitReader() throws IOException, TimeoutException {
        connection.createChannel().close();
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
        if (confirms.answer(window)) {
            return;
        }
        // Read once: a reply that came later would be shown without the check for row data.
        Optional<Reply> reply = Reply.in(channel.getCloseReason());
        if (reply.isEmpty() || !blameMessage(window, reply.get().code())) {
            throw failure(error != null ? error : new IOException("the connection was closed"), reply);
        }
    }

    /**
     * The broker closes the channel on a message that it won't take, and doesn't confirm the ones around it. Its text may
     * quote the routing key, which can be row data. Returns false if the reason is no message's.
     */
    private static boolean blameMessage(Window window, int code) {
        switch (code) {
            // The exchange is missing, or the node is stopping.
            case AMQP.NOT_FOUND, AMQP.CONNECTION_FORCED -> {
                return false;
            }
            case AMQP.PRECONDITION_FAILED ->
                window.rejectOneAsTooLarge(
                        "RabbitMQ refused the message with PRECONDITION_FAILED, as it does one over its max_message_size; raise that, then requeue it");
            case AMQP.ACCESS_REFUSED -> window.refuseOneName("ACCESS_REFUSED", "Check " + PERMISSIONS);
            // RabbitMQ 4.2 has an internal error when it refuses a long routing key beyond ASCII.
            default -> window.refuseOneName("AMQP error " + code, "See its log, and check " + PERMISSIONS);
        }
        return true;
    }

    /** Throws an outage if the broker has said why it stopped. Otherwise the connection was lost. */
    private IOException failure(Exception error, Optional<Reply> reply) {
        confirms.blockedBy().ifPresent(why -> {
            throw broker.outage("it blocks publishers (" + why + ")");
        });
        if (reply.isPresent()) {
            throw broker.outage(reply.get().text());
        }
        return new IOException(error);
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
