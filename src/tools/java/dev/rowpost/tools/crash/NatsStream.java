package dev.rowpost.tools.crash;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rowpost.tools.peers.NatsServer;
import io.nats.client.JetStreamSubscription;
import io.nats.client.PullSubscribeOptions;
import io.nats.client.api.AckPolicy;
import io.nats.client.api.ConsumerConfiguration;
import io.nats.client.api.DeliverPolicy;
import java.time.Duration;
import java.util.function.Consumer;

/** A stream with file storage on a single NATS server. It keeps its messages, because a restart reads from them which ids it has seen. */
final class NatsStream extends BrokerStream<NatsServer> {
    private static final int PAGE = 5000;

    /** Longer than delivery may stand still, so every duplicate is within it. */
    private static final Duration DUPLICATE_WINDOW = Duration.ofMinutes(5);

    private long taken;

    NatsStream(Verdict verdict) throws Exception {
        super(new NatsServer(), verdict);
        server.createStream(NAME, stream -> stream.duplicateWindow(DUPLICATE_WINDOW));
    }

    @Override
    public String sink() {
        return "{type: nats, url: '%s', subject: %s}".formatted(server.url(), NAME);
    }

    @Override
    boolean dropsDuplicates() {
        return true;
    }

    @Override
    void take(Consumer<Message> messages) throws Exception {
        server.with(streams -> {
            long last = streams.getStreamInfo(NAME).getStreamState().getLastSequence();
            PullSubscribeOptions rest = ConsumerConfiguration.builder()
                    .ackPolicy(AckPolicy.None)
                    .deliverPolicy(DeliverPolicy.ByStartSequence)
                    .startSequence(taken + 1)
                    .inactiveThreshold(CrashTest.PATIENCE)
                    .buildPullSubscribeOptions();
            JetStreamSubscription reader = streams.jetStream().subscribe(NAME, rest);
            while (taken < last) {
                var page = reader.fetch((int) Math.min(PAGE, last - taken), CrashTest.PATIENCE);
                if (page.isEmpty()) {
                    throw new IllegalStateException("NATS gave %d of its %d messages".formatted(taken, last));
                }
                for (var message : page) {
                    // A replayed event's id is followed by a slash and a random part.
                    String id = message.getHeaders().getFirst("Nats-Msg-Id");
                    messages.accept(
                            new Message(String.valueOf(id).split("/", 2)[0], new String(message.getData(), UTF_8)));
                    taken = message.metaData().streamSequence();
                }
            }
            return taken;
        });
    }
}
