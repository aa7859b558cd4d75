package dev.rowpost.sink.broker;

import static dev.rowpost.testing.Brokers.certificate;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.rowpost.api.ConfigurationException;
import dev.rowpost.api.Sink;
import dev.rowpost.testing.Certificates;
import dev.rowpost.tools.Child;
import dev.rowpost.tools.peers.NatsServer;
import dev.rowpost.tools.peers.RabbitServer;
import dev.rowpost.tools.peers.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Brokers that ask for a client certificate. */
class ClientCertificateTest extends BrokerFixture {
    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"TLSv1.2", "TLSv1.3"})
    void redisNeedsOne(String protocol) throws Exception {
        assertNeedsCertificate("redis", redis("tls-protocols " + protocol), "stream");
    }

    @Test
    void natsNeedsOne() throws Exception {
        NatsServer server = closeLater(new NatsServer(
                "allow_non_tls: true",
                "tls { cert_file: \"%s\", key_file: \"%s\", ca_file: \"%s\", verify: true, timeout: 30 }"
                        .formatted(certificate("server.crt"), certificate("server.key"), certificate("ca.crt"))));
        server.createStream(name, stream -> stream);
        assertNeedsCertificate("nats", server.url().replace("nats:", "tls:"), "subject");
    }

    @Test
    void rabbitNeedsOne() throws Exception {
        int port = Child.freePort();
        RabbitServer server = closeLater(new RabbitServer(
                "listeners.ssl.1 = 127.0.0.1:" + port,
                "ssl_options.certfile = " + certificate("server.crt"),
                "ssl_options.keyfile = " + certificate("server.key"),
                "ssl_options.cacertfile = " + certificate("ca.crt"),
                "ssl_options.verify = verify_peer",
                "ssl_options.fail_if_no_peer_cert = true"));
        server.createQueue(name, "#", Map.of());
        assertNeedsCertificate(
                "rabbitmq", server.url().replace("amqp:", "amqps:").replaceFirst("\\d+$", "" + port), "exchange");
    }

    @Test
    void aRefusedLoginIsNotBlamedOnACertificateThatIsOptional() throws Exception {
        Sink sink =
                secure("redis", redis("tls-auth-clients optional"), "stream", "username", "u", "password", "secret");
        assertThatThrownBy(() -> sink.check(List.of()))
                .hasMessageContaining("WRONGPASS")
                .hasMessageNotContaining("certificate");
    }

    @Test
    void aRenewedCertificateIsUsedWithoutARestart() throws Exception {
        Path chain = Files.copy(Path.of(certificate("other.crt")), folder.resolve("tls.crt"));
        Path key = Files.copy(Path.of(certificate("other.key")), folder.resolve("tls.key"));
        Sink sink = secure("redis", redis(), "stream", "cert_file", chain, "key_file", key);
        assertOutage(sink, "may have refused the certificate in cert_file");

        Files.copy(Path.of(certificate("client.crt")), chain, REPLACE_EXISTING);
        assertOutage(sink, "key_file is not a key for the certificate in cert_file");

        Files.copy(Path.of(certificate("client.key")), key, REPLACE_EXISTING);
        assertSends(sink);
    }

    @Test
    void takesTheUsualFormsOfKey() throws Exception {
        String url = redis();
        Certificates files = new Certificates(folder);
        files.shell("cp %s %s .".formatted(certificate("ca.crt"), certificate("ca.key")));
        files.issue("rsa", "rsa", Certificates.RSA);
        files.issue("ec", "ec", Certificates.EC);
        files.issue("ed", "ed", "ed25519");
        files.shell("""
                openssl pkey -traditional -in rsa.key -out rsa.pkcs1
                openssl ec -in ec.key -out ec.sec1
                openssl pkcs8 -topk8 -v2 aes256 -passout pass:right -in ec.key -out ec.encrypted""");

        for (String key : List.of("rsa.pkcs1", "ec.sec1", "ed.key")) {
            assertSends(secure(
                    "redis",
                    url,
                    "stream",
                    "cert_file",
                    files.path(key.replaceFirst("\\..*", ".crt")),
                    "key_file",
                    files.path(key)));
        }
        Path chain = files.path("ec.crt");
        Path encrypted = files.path("ec.encrypted");
        assertSends(secure("redis", url, "stream", "cert_file", chain, "key_file", encrypted, "key_password", "right"));
        assertThatThrownBy(() -> secure(
                        "redis", url, "stream", "cert_file", chain, "key_file", encrypted, "key_password", "secret"))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining("key_file can't be decrypted; check key_password")
                .hasMessageNotContaining("secret");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            rediss | client.crt |            | key_file is missing
            rediss |            | client.key | cert_file is missing
            rediss | missing    | client.key | cert_file can't be read
            rediss | client.crt | missing    | key_file can't be read
            rediss | client.key | client.key | cert_file holds no certificate
            rediss | client.crt | client.crt | key_file holds no private key
            rediss | client.crt | server.key | key_file is not a key for the certificate in cert_file
            rediss | server.crt | other.key  | key_file is not a key for the certificate in cert_file
            redis  | client.crt | client.key | cert_file needs a url that starts with rediss://
            """)
    void refusesAMistakeAtTheStart(String scheme, String chain, String key, String words) throws IOException {
        List<String> given = new ArrayList<>(List.of("stream", name));
        if (chain != null) {
            given.addAll(List.of("cert_file", certificate(chain)));
        }
        if (key != null) {
            given.addAll(List.of("key_file", certificate(key)));
        }
        assertThatThrownBy(() -> sink("redis", scheme + "://127.0.0.1:" + Child.freePort(), given.toArray()))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining(words);
    }

    private void assertNeedsCertificate(String type, String url, String destination) throws Exception {
        assertSends(secure(
                type, url, destination, "cert_file", certificate("client.crt"), "key_file", certificate("client.key")));
        // The NATS client waits out its timeout after a refusal, so that is short. A busy machine may need another try.
        Sink without = secure(type, url, destination, "timeout", "1s");
        await().untilAsserted(() -> assertOutage(without, "asks for a client certificate; set cert_file and key_file"));
        Sink untrusted = secure(
                type,
                url,
                destination,
                "timeout",
                "1s",
                "cert_file",
                certificate("other.crt"),
                "key_file",
                certificate("other.key"));
        await().untilAsserted(() -> assertOutage(untrusted, "may have refused the certificate in cert_file"));
    }

    /** Redis asks for a certificate by default. Returns the URL. */
    private String redis(String... settings) throws IOException {
        int port = Child.freePort();
        closeLater(new RedisServer(
                "tls-port " + port,
                "tls-cert-file " + certificate("server.crt"),
                "tls-key-file " + certificate("server.key"),
                "tls-ca-cert-file " + certificate("ca.crt"),
                String.join("\n", settings)));
        return "rediss://127.0.0.1:" + port;
    }

    private Sink secure(String type, String url, String destination, Object... more) throws IOException {
        Stream<Object> usual = Stream.of(destination, name, "ca_file", certificate("ca.crt"));
        return sink(type, url, Stream.concat(usual, Stream.of(more)).toArray());
    }
}
