package dev.rowpost.testing;

import dev.rowpost.tools.Child;
import dev.rowpost.tools.Scratch;
import dev.rowpost.tools.peers.NatsServer;
import dev.rowpost.tools.peers.RabbitServer;
import dev.rowpost.tools.peers.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import org.jspecify.annotations.Nullable;

/** The brokers that a test run shares. Each starts on first use, and ends with the JVM. */
public final class Brokers {
    public static final int RABBIT_MAX_MESSAGE = 1_500_000;
    public static final int RABBIT_TLS_PORT = Child.freePort();
    public static final int RABBIT_MANAGEMENT_PORT = Child.freePort();

    private static @Nullable Certificates certificates;
    private static @Nullable RabbitServer rabbit;
    private static @Nullable NatsServer nats;
    private static @Nullable RedisServer redis;

    private Brokers() {}

    /**
     * The path of a file. {@code ca} signs {@code client}, {@code server} for 127.0.0.1 and server.test, and {@code named}
     * for named.test alone.
     */
    @SuppressWarnings("resource")
    public static synchronized String certificate(String file) throws IOException {
        if (certificates == null) {
            certificates = new Certificates(Files.createDirectory(new Scratch().path("certificates")));
            certificates.issue("client", "client", Certificates.RSA);
            certificates.issue("named", "named", Certificates.EC, "DNS:named.test");
        }
        return certificates.path(file).toString();
    }

    public static synchronized RabbitServer rabbit() throws IOException {
        if (rabbit == null) {
            rabbit = new RabbitServer(
                    "max_message_size = " + RABBIT_MAX_MESSAGE,
                    "management.tcp.ip = 127.0.0.1",
                    "management.tcp.port = " + RABBIT_MANAGEMENT_PORT,
                    "listeners.ssl.1 = 127.0.0.1:" + RABBIT_TLS_PORT,
                    "ssl_options.certfile = " + certificate("server.crt"),
                    "ssl_options.keyfile = " + certificate("server.key"));
        }
        rabbit.start();
        return rabbit;
    }

    public static synchronized NatsServer nats() {
        if (nats == null) {
            nats = new NatsServer();
        }
        nats.start();
        return nats;
    }

    /** It is emptied at each call. */
    public static synchronized RedisServer redis() {
        if (redis == null) {
            redis = new RedisServer();
        }
        redis.start();
        redis.with(client -> client.flushAll());
        return redis;
    }
}
