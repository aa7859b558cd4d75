package example;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.sun.net.httpserver.HttpServer;
import dev.rowpost.Rowpost;
import dev.rowpost.api.ConfigurationException;
import dev.rowpost.api.Event;
import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import javax.sql.DataSource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
class ConsumerIT {
    @AutoClose
    private static EmbeddedPostgres postgres;

    private static DataSource database;

    @TempDir
    private Path folder;

    @BeforeAll
    static void migrate() throws Exception {
        postgres = EmbeddedPostgres.builder()
                .setPGStartupWait(Duration.ofMinutes(1))
                .start();
        database = postgres.getPostgresDatabase();
        Rowpost.migrate(database);
    }

    @Test
    void receivesChangesAndItsOwnEvents() throws Exception {
        sql("""
                CREATE TABLE orders (id int PRIMARY KEY, total numeric);
                SELECT rowpost.create_queue('mail'), rowpost.capture('mail', 'orders');
                INSERT INTO orders VALUES (7, 12.50)""");
        BlockingQueue<Event> received = new LinkedBlockingQueue<>();

        try (Rowpost worker =
                        Rowpost.builder(database).handle("mail", received::add).start();
                Connection connection = database.getConnection()) {
            assertEquals("{\"id\":7,\"total\":12.50}", received.take().after().json());
            Rowpost.emit(connection, "mail", "shipped", "order-7", "{}");
            assertEquals("order-7", received.take().keyText());
        }
    }

    @Test
    void deliversToItsOwnSinkAndToThoseThatNeedNoFurtherLibrary() throws Exception {
        Path keys = folder.resolve("keys");
        Path events = folder.resolve("events.jsonl");
        sql("""
                CREATE TABLE stock (id int PRIMARY KEY);
                CREATE TABLE stock_copy (LIKE stock INCLUDING ALL);
                SELECT rowpost.create_queue(q), rowpost.capture(q, 'stock') FROM unnest('{own,file,copy}'::text[]) q;
                INSERT INTO stock VALUES (1)""");

        try (Rowpost worker = Rowpost.builder(database)
                .sink("own", "keys", Map.of("path", keys.toString()))
                .sink("file", "file", Map.of("path", events.toString()))
                .sink("copy", "postgres", Map.of("url", url(), "tables", Map.of("public.stock", "public.stock_copy")))
                .start()) {
            assertTrue(worker.awaitIdle(Duration.ZERO));
        }

        assertEquals(List.of("{\"id\":1}"), Files.readAllLines(keys));
        assertEquals(1, Files.readAllLines(events).size());
        assertEquals(1, count("stock_copy"));
    }

    @Test
    void indexesARowWithTheLibrarysOwnHttpClient() throws Exception {
        sql("""
                CREATE TABLE books (id int PRIMARY KEY);
                SELECT rowpost.create_queue('search'), rowpost.capture('search', 'books');
                INSERT INTO books VALUES (7)""");
        byte[] answer = """
                {"indices": [{"name": "books"}], "items": [{"index": {"status": 201}}]}""".getBytes(StandardCharsets.UTF_8);
        BlockingQueue<String> bodies = new LinkedBlockingQueue<>();
        HttpServer cluster = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        cluster.createContext("/", exchange -> {
            bodies.add(new String(exchange.getRequestBody().readAllBytes(), StandardCharsets.UTF_8));
            exchange.sendResponseHeaders(200, answer.length);
            exchange.getResponseBody().write(answer);
            exchange.close();
        });
        cluster.start();
        String url = "http://127.0.0.1:" + cluster.getAddress().getPort();

        try (Rowpost worker = Rowpost.builder(database)
                .sink("search", "opensearch", Map.of("url", url))
                .start()) {
            assertTrue(worker.awaitIdle(Duration.ZERO));
        } finally {
            cluster.stop(0);
        }

        assertTrue(String.join("", bodies).contains("{\"id\":7}"), bodies::toString);
    }

    @ParameterizedTest
    @ValueSource(strings = {"require_auth=scram-sha-256", "channel_binding=require"})
    void refusesASettingThatItsOldDriverWouldIgnore(String setting) {
        Exception refusal = assertThrows(
                ConfigurationException.class,
                () -> Rowpost.builder(database)
                        .sink("copy", "postgres", Map.of("url", url() + "&" + setting))
                        .start());

        assertTrue(refusal.getMessage().contains("pgjdbc 42.7.5 doesn't enforce"), refusal.getMessage());
    }

    @Test
    void theCommandLineLoadsItsJarAsAPlugin() throws Exception {
        sql("SELECT rowpost.create_queue('plugged'), rowpost.emit('plugged', 'greeting', 'hello', '{}')");
        Files.copy(
                Path.of("target/consumer-1.jar"),
                Files.createDirectory(folder.resolve("plugins")).resolve("keys.jar"));
        Files.writeString(folder.resolve("rowpost.yaml"), """
                plugins: plugins
                queues: {plugged: {sink: {type: keys, path: keys.txt}}}""");
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();

        Process run = new ProcessBuilder(
                        java, "-jar", System.getProperty("rowpost.jar"), "run", "--until-idle", "--url", url())
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .start();

        String output = new String(run.getInputStream().readAllBytes());
        assertEquals(0, run.waitFor(), output);
        assertEquals(List.of("\"hello\""), Files.readAllLines(folder.resolve("keys.txt")));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "picocli.CommandLine",
                "org.springframework.core.SpringVersion",
                "org.flywaydb.core.Flyway",
                "org.jooq.DSLContext",
                "org.snakeyaml.engine.v2.api.Load",
                "io.micrometer.core.instrument.Meter",
                "me.tongfei.progressbar.ProgressBar",
                "org.slf4j.simple.SimpleLogger",
                "org.apache.kafka.clients.producer.Producer",
                "com.rabbitmq.client.Channel",
                "io.nats.client.Nats",
                "redis.clients.jedis.Jedis",
                "com.standardwebhooks.Webhook",
                "inet.ipaddr.IPAddress",
                "org.apache.hc.client5.http.classic.HttpClient"
            })
    void inheritsNoLibraryThatItDoesNotNeed(String name) {
        assertThrows(ClassNotFoundException.class, () -> Class.forName(name));
    }

    @Test
    void isToldWhichLibraryASinkNeeds() {
        Exception refusal = assertThrows(
                ConfigurationException.class,
                () -> Rowpost.builder(database)
                        .sink("stream", "kafka", Map.of("bootstrap_servers", "127.0.0.1:" + postgres.getPort()))
                        .start());

        assertTrue(refusal.getMessage().contains("org/apache/kafka"), refusal.getMessage());
    }

    private static String url() {
        return postgres.getJdbcUrl("postgres", "postgres");
    }

    private static void sql(String statements) throws SQLException {
        try (Connection connection = database.getConnection();
                Statement statement = connection.createStatement()) {
            statement.execute(statements);
        }
    }

    private static long count(String rows) throws SQLException {
        try (Connection connection = database.getConnection();
                ResultSet result = connection.createStatement().executeQuery("SELECT count(*) FROM " + rows)) {
            result.next();
            return result.getLong(1);
        }
    }
}
