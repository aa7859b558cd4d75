package dev.rowpost.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.rowpost.sink.Receiver;
import dev.rowpost.testing.Certificates;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.TestServer;
import dev.rowpost.tools.Child;
import dev.rowpost.tools.crash.Proxy;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs a worker in a JVM with its own hosts file. Each name's first address has no server. */
class HostNamesTest {
    private static final String NAMES = " db.test hooks.test my_hooks.test other.test other_hooks.test\n";

    private static final String CONFIGURATION = """
            source: {url: "DATABASE"}
            target_connections: 1
            queues:
              copy: {sink: {type: postgres, url: "DATABASE", tables: {public.items: public.copy}}}
              plain: {sink: {type: webhook, url: "http://ann:p%40_ss@my_hooks.test:PLAIN/hush"}}
              tls: {sink: {type: webhook, url: "https://hooks.test:SECURE/tls", ca_file: "CA"}}
              underscore: {sink: {type: webhook, url: "https://my_hooks.test:SECURE/underscore", ca_file: "CA"}}
              wrong: {sink: {type: webhook, url: "https://other.test:SECURE/wrong", ca_file: "CA"}}
              wrong_underscore: {sink: {type: webhook, url: "https://other_hooks.test:SECURE/wrong", ca_file: "CA"}}
            """;

    @AutoClose
    private final TestDatabase db = TestDatabase.migrated();

    /** The database's server may listen on every address, and this listens on one. */
    @AutoClose
    private final Proxy postgres = new Proxy(TestServer.get().port());

    @AutoClose
    private final Receiver plain = Receiver.start();

    private final List<String> securePaths = new CopyOnWriteArrayList<>();

    @TempDir
    private Path folder;

    @Test
    void theNextAddressIsTriedAndANameMayHaveAnUnderscore() throws Exception {
        db.run("""
                CREATE TABLE items (id int PRIMARY KEY);
                CREATE TABLE copy (id int PRIMARY KEY);
                SELECT rowpost.create_queue(q), rowpost.capture(q, 'items')
                FROM unnest('{copy,plain,tls,underscore,wrong,wrong_underscore}'::text[]) q;
                INSERT INTO items VALUES (7)""");
        HttpsServer secure = startSecure();
        String log;
        try {
            log = run(CONFIGURATION
                    .replace("PLAIN", "" + URI.create(plain.url()).getPort())
                    .replace("SECURE", "" + secure.getAddress().getPort())
                    .replace("CA", folder.resolve("ca.crt").toString())
                    .replace("DATABASE", db.url().replaceFirst("[^/@]+:\\d+/", "db.test:" + postgres.port() + "/")));
        } finally {
            secure.stop(0);
        }

        assertThat(db.lines("TABLE copy")).as(log).containsExactly("7");
        assertThat(securePaths).as(log).containsExactlyInAnyOrder("/tls", "/underscore");
        assertThat(plain.requests()).singleElement().satisfies(request -> {
            assertThat(request.headers().getFirst("Host")).startsWith("my_hooks.test:");
            assertThat(request.headers().getFirst("Authorization")).isEqualTo("Basic YW5uOnBAX3Nz");
        });
        assertThat(log)
                .containsPattern("https://other.test:\\d+: TLS failed")
                .containsPattern("https://other_hooks.test:\\d+: TLS failed")
                .as("the debug log has no request")
                .doesNotContain("hush", "YW5uOnBAX3Nz");
    }

    private String run(String configuration) throws Exception {
        Path hosts = Files.writeString(folder.resolve("hosts"), "127.0.0.2" + NAMES + "127.0.0.1" + NAMES);
        Path file = Files.writeString(folder.resolve("rowpost.yaml"), configuration);
        Path log = folder.resolve("worker.log");
        List<String> command = List.of(
                Child.JAVA,
                "-XX:TieredStopAtLevel=1",
                "-Djdk.net.hosts.file=" + hosts,
                "-Dorg.slf4j.simpleLogger.defaultLogLevel=debug",
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName(),
                "run",
                "--config=" + file,
                "--until-idle",
                "--max-outage=0");
        try (Child worker = new Child(command, log)) {
            assertThat(worker.process().waitFor()).as(Files.readString(log)).isEqualTo(3);
        }
        return Files.readString(log);
    }

    private HttpsServer startSecure() throws Exception {
        new Certificates(folder).shell("""
                echo subjectAltName=DNS:hooks.test,DNS:my_hooks.test >hooks.ext
                openssl x509 -req -days 2 -in server.csr -extfile hooks.ext -CA ca.crt -CAkey ca.key -out hooks.crt
                openssl pkcs12 -export -in hooks.crt -inkey server.key -passout pass:phrase -out hooks.p12""");
        char[] password = "phrase".toCharArray();
        KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        keys.init(KeyStore.getInstance(folder.resolve("hooks.p12").toFile(), password), password);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(keys.getKeyManagers(), null, null);
        HttpsServer server = HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.setHttpsConfigurator(new HttpsConfigurator(context));
        server.createContext("/", exchange -> {
            exchange.getRequestBody().readAllBytes();
            securePaths.add(exchange.getRequestURI().getPath());
            exchange.sendResponseHeaders(204, -1);
            exchange.close();
        });
        server.start();
        return server;
    }
}
