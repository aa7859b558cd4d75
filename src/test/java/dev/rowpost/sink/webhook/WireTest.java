package dev.rowpost.sink.webhook;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.rowpost.api.Options;
import dev.rowpost.api.Sink;
import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.sink.Receiver;
import dev.rowpost.sink.ScriptedBatch;
import dev.rowpost.sink.webhook.RawReceiver.Manner;
import dev.rowpost.testing.TestEvents;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProxySelector;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The bytes between the sink and a receiver or a proxy. */
class WireTest {
    private static final TestEvents ITEMS = TestEvents.table("public", "items", "id bigint", "name text");
    private static final String OK = "HTTP/1.1 200 OK~Set-Cookie: a=b~Content-Length: 2~~ok";

    private final ProxySelector usualProxies = ProxySelector.getDefault();

    @AfterEach
    void restoreProxies() {
        ProxySelector.setDefault(usualProxies);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            HTTP/1.1 204 No Content~Content-Length: 0~~                            | STAYS_OPEN
            HTTP/1.1 204 No Content~Content-Length: 2~~                            | STAYS_OPEN
            HTTP/1.1 204 No Content~Content-Length: 2~~ok                          | STAYS_OPEN
            HTTP/1.1 204 No Content~Transfer-Encoding: chunked~~                   | STAYS_OPEN
            HTTP/1.1 204 No Content~Transfer-Encoding: chunked~~0~~                | STAYS_OPEN
            HTTP/1.1 205 Reset Content~Content-Length: 0~~                         | STAYS_OPEN
            HTTP/1.1 200~Content-Length: 0~~                                       | STAYS_OPEN
            HTTP/1.1 100 Continue~~HTTP/1.1 200 OK~Content-Length: 0~~             | STAYS_OPEN
            HTTP/1.1 103 Early Hints~Link: </a>~~HTTP/1.1 202 OK~Content-Length: 0~~ | STAYS_OPEN
            HTTP/1.1 200 OK~Content-Length: 2~Content-Length: 2~~ok                | STAYS_OPEN
            HTTP/1.1 200 OK~Content-Length: 1~~longer                              | STAYS_OPEN
            HTTP/1.1 200 OK~Content-Length: two~~ok                                | STAYS_OPEN
            HTTP/1.1 200 OK~Transfer-Encoding: identity~Content-Length: 2~~ok      | STAYS_OPEN
            HTTP/1.1 200 OK~Transfer-Encoding: chunked~~not a chunk~               | STAYS_OPEN
            HTTP/1.1 200 OK~Content-Encoding: gzip~Content-Length: 2~~ok           | STAYS_OPEN
            HTTP/1.1 200 OK~X-Name: café~X Y: 1~Content-Length: 0~~                | STAYS_OPEN
            HTTP/1.1 200 OK~~a body that never ends                                | STAYS_OPEN
            HTTP/1.1 200 OK~Content-Length: 9~~ok                                  | CLOSES
            HTTP/1.1 200 OK~Content-Length: 2~~ok                                  | CLOSES
            HTTP/1.0 200 OK~~ok                                                    | CLOSES
            """)
    void anySuccessDeliversAnEventOnce(String answer, Manner manner) throws Exception {
        try (RawReceiver receiver = new RawReceiver(answer, manner);
                Sink sink = sink(url(receiver))) {
            twoEvents().sendTo(sink).assertDelivered();

            assertThat(receiver.heads()).hasSize(2);
        }
    }

    @Test
    void aRefusalThatComesBeforeTheBodyIsSentIsRead() throws Exception {
        try (RawReceiver receiver =
                        new RawReceiver("HTTP/1.1 413 Too Large~Content-Length: 3~~big", Manner.CLOSES_EARLY);
                Sink sink = sink(url(receiver))) {
            ScriptedBatch batch =
                    ScriptedBatch.of(ITEMS.insert(1, "x".repeat(12 << 20))).sendTo(sink);

            assertThat(batch.kinds()).containsExactly("REJECTED");
            assertThat(batch.message(0)).startsWith("HTTP 413");
            assertThat(receiver.heads()).hasSize(1);
        }
    }

    @Test
    void requestsShareAConnectionAndHaveNothingAdded() throws Exception {
        try (RawReceiver receiver = new RawReceiver(OK, Manner.STAYS_OPEN);
                Sink sink = sink(url(receiver) + "//a/../b%2Fc;d?e=f+g%20h&i")) {
            twoEvents().sendTo(sink).assertDelivered();

            List<String> head = receiver.heads().get(1);
            assertThat(receiver.connections()).isOne();
            assertThat(head.get(0)).isEqualTo("POST //a/../b%2Fc;d?e=f+g%20h&i HTTP/1.1");
            assertThat(head.stream().skip(1).map(line -> line.substring(0, line.indexOf(':'))))
                    .isSubsetOf(
                            "Host",
                            "Connection",
                            "Content-Length",
                            "Content-Type",
                            "User-Agent",
                            "webhook-id",
                            "webhook-timestamp");
        }
    }

    @Test
    void aPlainRequestGoesToTheJvmsProxy() throws Exception {
        try (RawReceiver proxy = proxy(OK);
                Sink sink = sink("http://a_b.test:80/hook?a=b%20c")) {
            sink.check(List.of());
            twoEvents().sendTo(sink).assertDelivered();

            assertThat(proxy.heads().get(0))
                    .startsWith("POST http://a_b.test/hook?a=b%20c HTTP/1.1")
                    .contains("Host: a_b.test");
        }
    }

    @ParameterizedTest
    @CsvSource({"http://[::1]:81/a, [::1]:81", "http://[::1]/a, [::1]", "HTTP://hooks.test:/a, hooks.test"})
    void theHostHeaderFollowsTheUrl(String url, String host) throws Exception {
        try (RawReceiver proxy = proxy(OK);
                Sink sink = sink(url)) {
            twoEvents().sendTo(sink).assertDelivered();

            assertThat(proxy.heads().get(0)).contains("Host: " + host);
        }
    }

    @Test
    void aServerThatIsSilentInTheHandshakeIsAnOutage() throws Exception {
        try (ServerSocket silent = new ServerSocket(0, 5, InetAddress.getLoopbackAddress());
                Sink sink = sink(Map.of("url", "https://127.0.0.1:" + silent.getLocalPort(), "timeout", "600ms"))) {
            assertThatExceptionOfType(SinkUnavailableException.class)
                    .isThrownBy(() -> twoEvents().sendTo(sink))
                    .withMessageEndingWith("connecting timed out");
        }
    }

    @Test
    void tlsGoesThroughATunnelAlsoForTheSecondTry(@TempDir Path folder) throws Exception {
        Path pem = folder.resolve("ca.pem");
        try (Receiver secure = Receiver.startWithTls(pem);
                RawReceiver proxy = proxy("HTTP/1.1 200 Connection established~~", Manner.TUNNELS);
                Sink sink = sink(Map.of("url", secure.url(), "ca_file", pem, "concurrency", 1))) {
            secure.answer(request -> {
                if (secure.requests().size() == 1) {
                    throw new IOException();
                }
                return Receiver.Reply.OK;
            });

            twoEvents().sendTo(sink).assertDelivered();

            assertThat(secure.requests()).hasSize(3);
            assertThat(proxy.heads()).hasSize(3).allMatch(head -> head.get(0).startsWith("CONNECT 127.0.0.1:"));
        }
    }

    @Test
    void aProxyThatRefusesATunnelIsAnOutage() throws Exception {
        try (RawReceiver proxy = proxy("HTTP/1.1 407 Login~Content-Length: 0~~");
                Sink sink = sink("https://hooks.test/hush")) {
            assertThatExceptionOfType(SinkUnavailableException.class)
                    .isThrownBy(() -> twoEvents().sendTo(sink))
                    .withMessage("can't connect to https://hooks.test: the proxy answered HTTP 407");

            assertThat(proxy.heads().get(0)).startsWith("CONNECT hooks.test:443 HTTP/1.1");
            assertThat(proxy.heads().toString()).doesNotContain("hush", "webhook-id");
        }
    }

    private static RawReceiver proxy(String answer) throws Exception {
        return proxy(answer, Manner.STAYS_OPEN);
    }

    private static RawReceiver proxy(String answer, Manner manner) throws Exception {
        RawReceiver proxy = new RawReceiver(answer, manner);
        ProxySelector.setDefault(
                ProxySelector.of(new InetSocketAddress(InetAddress.getLoopbackAddress(), proxy.port())));
        return proxy;
    }

    private static String url(RawReceiver receiver) {
        return "http://127.0.0.1:" + receiver.port();
    }

    private static Sink sink(String url) {
        return sink(Map.of("url", url, "concurrency", 1));
    }

    private static Sink sink(Map<String, ?> options) {
        return new WebhookSinkProvider().create(new Options("sink", options));
    }

    private static ScriptedBatch twoEvents() {
        return ScriptedBatch.of(ITEMS.insert(1, "one"), ITEMS.insert(2, "two"));
    }
}
