package dev.rowpost.tools.crash;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rowpost.tools.peers.RabbitServer;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** A quorum queue on a single RabbitMQ node. */
final class RabbitQueue extends BrokerStream<RabbitServer> {
    private static final int PREFETCH = 2000;

    RabbitQueue(Verdict verdict) throws Exception {
        super(RabbitServer.singleThreaded(), verdict);
        server.createQueue(NAME, "#", Map.of("x-queue-type", "quorum"));
    }

    @Override
    public String sink() {
        return "{type: rabbitmq, url: '%s', exchange: %s}".formatted(server.url(), NAME);
    }

    /** A message that is left unacknowledged goes back to the queue, and comes first the next time. */
    @Override
    void take(Consumer<Message> messages) throws Exception {
        server.with(channel -> {
            long count = channel.messageCount(NAME);
            BlockingQueue<com.rabbitmq.client.Delivery> received = new LinkedBlockingQueue<>();
            channel.basicQos(PREFETCH);
            channel.basicConsume(NAME, false, (tag, message) -> received.add(message), tag -> {});
            for (long i = 1; i <= count; i++) {
                var message = received.poll(CrashTest.PATIENCE.toSeconds(), TimeUnit.SECONDS);
                if (message == null) {
                    throw new IllegalStateException("RabbitMQ gave %d of its %d messages".formatted(i - 1, count));
                }
                messages.accept(
                        new Message(message.getProperties().getMessageId(), new String(message.getBody(), UTF_8)));
                if (i % (PREFETCH / 2) == 0 || i == count) {
                    channel.basicAck(message.getEnvelope().getDeliveryTag(), true);
                }
            }
            return count;
        });
    }
}
