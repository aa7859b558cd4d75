package dev.rowpost.tools.peers;

import io.nats.client.Connection;
import io.nats.client.ErrorListener;
import io.nats.client.JetStreamManagement;
import io.nats.client.Nats;
import io.nats.client.Options;
import io.nats.client.api.MessageInfo;
import io.nats.client.api.StreamConfiguration;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** A real NATS server with JetStream. */
public final class NatsServer extends BrokerServer {
    /** Work with the streams. */
    @FunctionalInterface
    public interface Work<T> {
        T run(JetStreamManagement streams) throws Exception;
    }

    /** Takes further lines of its configuration. */
    public NatsServer(String... settings) {
        this(Host.freePort(), String.join("\n", settings));
    }

    private NatsServer(int port, String settings) {
        super(
                port,
                new ChildProgram(
                        List.of(Installed.require("nats-server"), "-c", "nats.conf"),
                        Map.of(
                                "nats.conf",
                                "listen: \"127.0.0.1:" + port + "\"\njetstream { store_dir: data }\n" + settings
                                        + "\n")));
        start();
    }

    /** It listens only once its streams are recovered. */
    @Override
    boolean isReady() throws IOException {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            return socket.getInputStream().read() == 'I';
        }
    }

    @Override
    public String url() {
        return "nats://127.0.0.1:" + port;
    }

    public Connection connect() throws Exception {
        return Nats.connect(new Options.Builder()
                .server(url())
                .noReconnect()
                .connectionTimeout(Duration.ofSeconds(30))
                .errorListener(new ErrorListener() {})
                .build());
    }

    public <T> T with(Work<T> work) throws Exception {
        Connection client = connect();
        try {
            return work.run(client.jetStreamManagement());
        } finally {
            client.close();
        }
    }

    /** Makes a stream with file storage for the subjects {@code NAME} and {@code NAME.>}. */
    public void createStream(String name, UnaryOperator<StreamConfiguration.Builder> change) throws Exception {
        with(streams -> streams.addStream(
                change.apply(StreamConfiguration.builder().name(name).subjects(name, name + ".>"))
                        .build()));
    }

    /** All that the stream holds, in order. */
    public List<MessageInfo> messages(String stream) throws Exception {
        return with(streams -> {
            var state = streams.getStreamInfo(stream).getStreamState();
            List<MessageInfo> messages = new ArrayList<>();
            for (long i = 0; i < state.getMsgCount(); i++) {
                messages.add(streams.getMessage(stream, state.getFirstSequence() + i));
            }
            return messages;
        });
    }
}
