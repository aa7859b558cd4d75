package dev.rowpost.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import com.sun.net.httpserver.HttpServer;
import dev.rowpost.testing.Certificates;
import dev.rowpost.tools.Child;
import dev.rowpost.tools.Jar;
import dev.rowpost.tools.Scratch;
import dev.rowpost.tools.peers.Footprint;
import dev.rowpost.tools.peers.KafkaBroker;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Signature;
import java.security.interfaces.RSAPublicKey;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The jar as a process: a Kafka broker that wants TLS, a client certificate and a login, and an HTTP proxy. */
class SecureSinksIT {
    private static final String ALLOWED_URLS = "org.apache.kafka.sasl.oauthbearer.allowed.urls";

    @AutoClose
    private static final Scratch SCRATCH = new Scratch();

    private static Certificates files;
    private static KafkaBroker broker;
    private static String tokenUrl;

    @AutoClose
    private final Shop shop = new Shop().insert(1, 1);

    @BeforeAll
    static void startBroker() throws Exception {
        assumeFalse(Boolean.getBoolean("rowpost.docker"), "a container can't read the certificates");
        files = new Certificates(Files.createDirectory(SCRATCH.path("tls")));
        files.issue("client", "client", Certificates.EC);
        files.shell("cat server.key server.crt >server.pem; cat client.key client.crt >client.pem");
        startTokenServer();
        String keys = files.path("jwks").toUri().toString();
        broker = SCRATCH.closeLater(new KafkaBroker(Footprint.SMALL, settings -> {
            settings.computeIfPresent(
                    "listener.security.protocol.map", (name, map) -> map.replace("SASL_PLAINTEXT", "SASL_SSL"));
            settings.put("sasl.enabled.mechanisms", "PLAIN,OAUTHBEARER");
            settings.put(ALLOWED_URLS, keys);
            Map.of(
                            "ssl.keystore.type",
                            "PEM",
                            "ssl.keystore.location",
                            files.path("server.pem").toString(),
                            "ssl.truststore.type",
                            "PEM",
                            "ssl.truststore.location",
                            files.path("ca.crt").toString(),
                            "ssl.client.auth",
                            "required",
                            "sasl.oauthbearer.jwks.endpoint.url",
                            keys,
                            "sasl.oauthbearer.expected.audience",
                            "kafka",
                            "sasl.oauthbearer.expected.issuer",
                            "test",
                            "oauthbearer.sasl.jaas.config",
                            "org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule required;",
                            "oauthbearer.sasl.server.callback.handler.class",
                            "org.apache.kafka.common.security.oauthbearer.OAuthBearerValidatorCallbackHandler")
                    .forEach((name, value) -> settings.put("listener.name.login." + name, value));
        }));
    }

    /** Serves one signed token, and writes the key that checks it. */
    private static void startTokenServer() throws Exception {
        Base64.Encoder base64 = Base64.getUrlEncoder().withoutPadding();
        KeyPair pair = KeyPairGenerator.getInstance("RSA").generateKeyPair();
        Files.writeString(
                files.path("jwks"),
                "{\"keys\":[{\"kty\":\"RSA\",\"kid\":\"1\",\"e\":\"AQAB\",\"n\":\"%s\"}]}"
                        .formatted(base64.encodeToString(
                                ((RSAPublicKey) pair.getPublic()).getModulus().toByteArray())));
        long now = Instant.now().getEpochSecond();
        String claims = "{\"sub\":\"rowpost\",\"iss\":\"test\",\"aud\":\"kafka\",\"iat\":%d,\"exp\":%d}"
                .formatted(now, now + 3600);
        String signed = base64.encodeToString("{\"alg\":\"RS256\",\"kid\":\"1\"}".getBytes(UTF_8)) + "."
                + base64.encodeToString(claims.getBytes(UTF_8));
        Signature signature = Signature.getInstance("SHA256withRSA");
        signature.initSign(pair.getPrivate());
        signature.update(signed.getBytes(UTF_8));
        byte[] reply = ("{\"access_token\":\"" + signed + "." + base64.encodeToString(signature.sign()) + "\"}")
                .getBytes(UTF_8);

        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/token", exchange -> {
            try (exchange) {
                exchange.sendResponseHeaders(200, reply.length);
                exchange.getResponseBody().write(reply);
            }
        });
        server.start();
        SCRATCH.closeLater(() -> server.stop(0));
        tokenUrl = "http://127.0.0.1:" + server.getAddress().getPort() + "/token";
    }

    @Test
    void kafkaLogsInWithAnOauthToken() {
        broker.createTopic("oauth", 1, Map.of());
        shop.configure(oauth("ca.crt"));

        run("-D" + ALLOWED_URLS + "=" + tokenUrl).succeed();

        assertThat(broker.size("oauth")).isOne();
    }

    @Test
    void kafkaRefusesABrokerThatAnotherAuthoritySigned() {
        shop.configure(oauth("other.crt"));

        assertThatThrownBy(run("-D" + ALLOWED_URLS + "=" + tokenUrl)::succeed)
                .hasMessageContainingAll("exit 3", "SSL handshake failed");

        assertThat(shop.statuses()).containsExactly("pending|1");
    }

    @Test
    void kafkaFindsALoginModuleInPlugins() throws IOException {
        Files.writeString(
                files.path("Login.java"),
                "public class Login extends org.apache.kafka.common.security.plain.PlainLoginModule {}");
        files.shell("""
      mkdir plugins
      "%1$s/bin/javac" -proc:none -cp "%2$s" Login.java
      "%1$s/bin/jar" cf plugins/login.jar Login.class""".formatted(
                System.getProperty("java.home"), Path.of("target/rowpost.jar").toAbsolutePath()));
        broker.createTopic("plugged", 1, Map.of());
        String queue = kafka(
                "plugged",
                "ca.crt",
                "sasl.mechanism: PLAIN, sasl.jaas.config: 'Login required username=rowpost password="
                        + KafkaBroker.PASSWORD + ";'");

        assertThat(shop.configure(queue).run("run", "--until-idle").complaint(Exit.MISTAKE))
                .contains("plugins folder")
                .doesNotContain(KafkaBroker.PASSWORD);
        shop.configure("plugins: " + files.path("plugins") + "\n" + queue);
        run().succeed();

        assertThat(broker.size("plugged")).isOne();
    }

    @Test
    void aWebhookGoesThroughTheJvmsProxy() throws IOException {
        Receiver proxy = shop.db.closeLater(new Receiver());
        String port = proxy.sink().replaceFirst(".*127.0.0.1:(\\d+).*", "$1");
        shop.configure("queues: {q: {sink: " + proxy.sink().replace(":" + port, ":" + Child.freePort()) + "}}");

        run("-Dhttp.proxyHost=127.0.0.1", "-Dhttp.proxyPort=" + port, "-Dhttp.nonProxyHosts=")
                .succeed();

        assertThat(proxy.bodies).hasSize(1);
    }

    private static String oauth(String authority) {
        return kafka("oauth", authority, """
      sasl.mechanism: OAUTHBEARER,
      sasl.jaas.config: 'org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule required;',
      sasl.login.callback.handler.class: org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginCallbackHandler,
      sasl.oauthbearer.client.credentials.client.id: rowpost,
      sasl.oauthbearer.client.credentials.client.secret: secret,
      sasl.oauthbearer.token.endpoint.url: '%s'""".formatted(tokenUrl));
    }

    private static String kafka(String topic, String authority, String login) {
        return """
      queues: {q: {sink: {type: kafka, bootstrap_servers: '%s', topic: %s, timeout: 20s, properties: {
      security.protocol: SASL_SSL, ssl.truststore.type: PEM, ssl.truststore.location: '%s',
      ssl.keystore.type: PEM, ssl.keystore.location: '%s', %s}}}}""".formatted(broker.saslAddress(), topic, files.path(authority), files.path("client.pem"), login)
                .replace('\n', ' ');
    }

    private Child run(String... properties) {
        List<String> flags = new ArrayList<>(List.of(properties));
        flags.add("-XX:TieredStopAtLevel=1");
        return new Jar(SCRATCH, flags).start(shop.config, "run", "--until-idle", "--max-outage", "0");
    }
}
