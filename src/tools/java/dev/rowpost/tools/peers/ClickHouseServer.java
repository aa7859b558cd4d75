package dev.rowpost.tools.peers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A current ClickHouse on a loopback port: its image with Docker, and otherwise its embedded build chdb behind {@code front.js}.
 * {@code ROWPOST_TEST_CHDB} names the folder in which npm has installed chdb. The port and the data outlive a kill.
 */
public final class ClickHouseServer implements AutoCloseable {
    private static final String IMAGE = "clickhouse/clickhouse-server:26.7";
    private static final int IMAGE_PORT = 8123;

    /** The cluster {@code default} has this server as its only shard, as in the image. */
    private static final String CONFIG = """
            <clickhouse><tcp_port>%1$d</tcp_port><remote_servers><default><shard>
            <replica><host>127.0.0.1</host><port>%1$d</port></replica></shard></default></remote_servers></clickhouse>""";

    private static @Nullable ClickHouseServer shared;

    private final HttpClient client =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final int port = Host.freePort();
    private final Host host;

    public ClickHouseServer() {
        host = Host.dockerIsWanted()
                ? new Container(IMAGE, Map.of("CLICKHOUSE_SKIP_USER_SETUP", "1"), Map.of(port, IMAGE_PORT))
                : embedded(port);
        start();
    }

    private static Host embedded(int port) {
        String folder = System.getenv("ROWPOST_TEST_CHDB");
        if (folder == null || !Files.isDirectory(Path.of(folder, "node_modules", "chdb"))) {
            throw Installed.missing("ROWPOST_TEST_CHDB names no folder in which npm has installed chdb");
        }
        return new ChildProgram(
                List.of(
                        Installed.require("node"),
                        PeerClasspath.folder("clickhouse").resolve("front.js").toString(),
                        Path.of(folder).toAbsolutePath().toString(),
                        String.valueOf(port)),
                Map.of("config.xml", CONFIG.formatted(port)));
    }

    /** The one that a test run shares, running. */
    public static synchronized ClickHouseServer shared() {
        if (shared == null) {
            shared = new ClickHouseServer();
        } else if (!shared.host.isRunning()) {
            shared.start();
        }
        return shared;
    }

    public String url() {
        return "http://127.0.0.1:" + port;
    }

    public void start() {
        host.startAndAwait(() -> text("SELECT 1").equals("1"));
    }

    /** Ends the server as a crash would, and starts it again when the result is closed. */
    public AutoCloseable kill() {
        host.kill();
        return this::start;
    }

    /** Suspends the server until the result is closed. */
    public AutoCloseable freeze() {
        host.freeze(true);
        return () -> host.freeze(false);
    }

    /** Runs one statement, and returns its result's rows with a bar between the values. */
    public List<String> lines(String sql) {
        return post("", sql.getBytes(UTF_8)).replace('\t', '|').lines().toList();
    }

    public String text(String sql) {
        return String.join("\n", lines(sql));
    }

    /** Takes an {@code INSERT} that ends with its format. */
    public void insert(String sql, byte[] rows) {
        post("?async_insert=0&query=" + URLEncoder.encode(sql, UTF_8), rows);
    }

    private String post(String parameters, byte[] body) {
        HttpResponse<String> response = client.sendAsync(
                        HttpRequest.newBuilder(URI.create(url() + "/" + parameters))
                                .POST(HttpRequest.BodyPublishers.ofByteArray(body))
                                .build(),
                        HttpResponse.BodyHandlers.ofString())
                .join();
        if (response.statusCode() != 200) {
            throw new IllegalStateException(response.body());
        }
        return response.body();
    }

    @Override
    public void close() {
        host.close();
    }
}
