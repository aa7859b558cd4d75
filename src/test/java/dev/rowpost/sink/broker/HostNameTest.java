package dev.rowpost.sink.broker;

import static dev.rowpost.testing.Brokers.certificate;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.testing.Brokers;
import dev.rowpost.tools.Child;
import dev.rowpost.tools.peers.NatsServer;
import dev.rowpost.tools.peers.RabbitServer;
import dev.rowpost.tools.peers.RedisServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A name with two addresses. Nothing listens on the first, and the server's certificate has the name. */
class HostNameTest extends BrokerFixture {
    @TempDir
    Path folder;

    @Test
    void redisIsReachedAtTheSecondAddress() throws Exception {
        int port = Child.freePort();
        RedisServer server = closeLater(new RedisServer(
                "tls-port " + port,
                "tls-auth-clients no",
                "tls-cert-file " + certificate("named.crt"),
                "tls-key-file " + certificate("named.key")));
        send("redis", "rediss://named.test:" + port, "stream");
        assertThat(server.entries(name)).hasSize(1);
    }

    @Test
    void natsIsReachedAtTheSecondAddress() throws Exception {
        NatsServer server = closeLater(new NatsServer(
                "allow_non_tls: true",
                "tls { cert_file: \"%s\", key_file: \"%s\", timeout: 30 }"
                        .formatted(certificate("named.crt"), certificate("named.key"))));
        server.createStream(name, stream -> stream);
        send("nats", "tls://named.test:" + server.port(), "subject");
        assertThat(server.messages(name)).hasSize(1);
    }

    @Test
    void rabbitIsReachedAtTheSecondAddressInAListWithAnUnknownName() throws Exception {
        RabbitServer server = Brokers.rabbit();
        server.createQueue(name, "#", Map.of());
        String hosts = "@unknown.test,server.test:" + Brokers.RABBIT_TLS_PORT;
        send("rabbitmq", server.url().replace("amqp:", "amqps:").replaceFirst("@.*", hosts), "exchange");
        assertThat(server.take(name)).hasSize(1);
    }

    private void send(String type, String url, String destination) throws Exception {
        Path hosts = Files.writeString(folder.resolve("hosts"), """
                127.0.0.2 named.test server.test
                127.0.0.1 named.test server.test
                """);
        new OtherJvm()
                .withHosts(hosts)
                .send(
                        folder.resolve("log"),
                        List.of(Map.of(
                                "type",
                                type,
                                "url",
                                url,
                                destination,
                                name,
                                "ca_file",
                                certificate("ca.crt"),
                                "timeout",
                                "30s")));
    }
}
