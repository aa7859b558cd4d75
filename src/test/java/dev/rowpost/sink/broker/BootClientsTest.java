package dev.rowpost.sink.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rowpost.testing.Brokers;
import dev.rowpost.tools.peers.KafkaBroker;
import dev.rowpost.tools.peers.PeerClasspath;
import dev.rowpost.tools.peers.RabbitServer;
import dev.rowpost.tools.peers.RedisServer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Spring Boot chooses an application's client libraries, and its versions are older than those in rowpost.jar. */
class BootClientsTest extends BrokerFixture {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({"boot3-clients, jedis-5.2.0.jar", "boot4-clients, jedis-7.0.0.jar"})
    void redisWorksWithBootsJedis(String boot, String jar) {
        RedisServer server = closeLater(new RedisServer("user rowpost on >right ~* +@all"));
        String url = server.url().replace("//", "//rowpost:right@");

        send(
                boot,
                jar,
                List.of(
                        Map.of("type", "redis", "url", url, "stream", name),
                        Map.of("type", "redis", "url", url, "key", "item:{key}")));

        assertThat(server.entries(name)).hasSize(1);
        assertThat(server.<String>with(client -> client.get("item:1"))).isEqualTo("{\"id\":1,\"name\":\"a\"}");
    }

    @ParameterizedTest
    @CsvSource({"boot3-clients, amqp-client-5.25.0.jar", "boot4-clients, amqp-client-5.27.1.jar"})
    void rabbitWorksWithBootsAmqpClient(String boot, String jar) throws Exception {
        RabbitServer server = Brokers.rabbit();
        server.createQueue(name, "#", Map.of());

        send(boot, jar, List.of(Map.of("type", "rabbitmq", "url", server.url(), "exchange", name)));

        assertThat(server.take(name)).hasSize(1);
    }

    @ParameterizedTest
    @CsvSource({"boot3-clients, 3.9.1", "boot4-clients, 4.1.1"})
    void kafkaRefusesBootsClientAtTheStart(String boot, String version) {
        Map<String, String> sink = Map.of(
                "type", "kafka", "bootstrap_servers", KafkaBroker.shared().address());

        assertThatThrownBy(() -> send(boot, "kafka-clients-" + version + ".jar", List.of(sink)))
                .hasMessageContaining("ConfigurationException: sink.type needs kafka-clients 4.2.0 or later,"
                        + " but the class path has " + version);
    }

    @Test
    void kafkaWorksWithTheClientThatItAsksFor() {
        KafkaBroker broker = KafkaBroker.shared();
        broker.createTopic(name, 1, Map.of());

        send(
                "oldest-kafka-client",
                "kafka-clients-4.2.0.jar",
                List.of(Map.of("type", "kafka", "bootstrap_servers", broker.address(), "topic", name)));

        assertThat(broker.records(name)).hasSize(1);
    }

    private void send(String boot, String jar, List<Map<String, String>> sinks) {
        String libraries = PeerClasspath.of(boot);
        assertThat(libraries).contains(jar);
        new OtherJvm().withLibraries(libraries).send(folder.resolve("log"), sinks);
    }
}
