package dev.rowpost.sink;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;

/** An HTTP server on loopback that keeps what it is sent, and answers as the test says. */
public final class Receiver implements AutoCloseable {
    private static final InetSocketAddress ANY_PORT = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

    private final HttpServer server;
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Queue<Request> requests = new ConcurrentLinkedQueue<>();
    private volatile Script script = request -> Reply.OK;

    public record Request(String method, String target, Headers headers, String body) {}

    public record Reply(int status, Map<String, String> headers, String body) {
        public static final Reply OK = of(204, "");

        public static Reply of(int status, String body) {
            return new Reply(status, Map.of(), body);
        }

        /** Says nothing until the receiver is closed. */
        public static Reply never() throws InterruptedException {
            new CountDownLatch(1).await();
            return OK;
        }
    }

    /** A throw hangs up without an answer. */
    @FunctionalInterface
    public interface Script {
        Reply answer(Request request) throws Exception;
    }

    private Receiver(HttpServer server) {
        this.server = server;
        server.setExecutor(threads);
        server.createContext("/", this::handle);
        server.start();
    }

    public static Receiver start() {
        try {
            return new Receiver(HttpServer.create(ANY_PORT, 256));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Serves HTTPS with a new self-signed certificate for 127.0.0.1, which it writes to this file. */
    public static Receiver startWithTls(Path pem) throws Exception {
        String password = "changeit";
        Path file = pem.resolveSibling("server.p12");
        String keytool =
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
        new ProcessBuilder(
                        keytool,
                        "-genkeypair",
                        "-keyalg",
                        "EC",
                        "-dname",
                        "CN=test",
                        "-ext",
                        "san=ip:127.0.0.1",
                        "-keystore",
                        file.toString(),
                        "-storepass",
                        password)
                .start()
                .waitFor();
        KeyStore store = KeyStore.getInstance(file.toFile(), password.toCharArray());
        String certificate = Base64.getMimeEncoder()
                .encodeToString(store.getCertificate("mykey").getEncoded());
        Files.writeString(pem, "-----BEGIN CERTIFICATE-----\n" + certificate + "\n-----END CERTIFICATE-----\n");
        KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        keys.init(store, password.toCharArray());
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(keys.getKeyManagers(), null, null);
        HttpsServer server = HttpsServer.create(ANY_PORT, 256);
        server.setHttpsConfigurator(new HttpsConfigurator(context));
        return new Receiver(server);
    }

    public String url() {
        return (server instanceof HttpsServer ? "https" : "http") + "://127.0.0.1:"
                + server.getAddress().getPort();
    }

    public void answer(Script script) {
        this.script = script;
    }

    /** In the order of arrival, answered or not. */
    public List<Request> requests() {
        return List.copyOf(requests);
    }

    private void handle(HttpExchange exchange) {
        try (exchange;
                InputStream in = exchange.getRequestBody()) {
            Request request = new Request(
                    exchange.getRequestMethod(),
                    exchange.getRequestURI().toString(),
                    exchange.getRequestHeaders(),
                    new String(in.readAllBytes(), UTF_8));
            requests.add(request);
            Reply reply = script.answer(request);
            byte[] body = reply.body().getBytes(UTF_8);
            reply.headers().forEach(exchange.getResponseHeaders()::set);
            exchange.sendResponseHeaders(reply.status(), body.length == 0 ? -1 : body.length);
            exchange.getResponseBody().write(body);
        } catch (Exception ignored) {
            // Either side may hang up.
        }
    }

    @Override
    public void close() {
        threads.shutdownNow();
        server.stop(0);
    }
}
