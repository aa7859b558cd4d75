package dev.rowpost.sink.webhook;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.api.Options;
import dev.rowpost.api.Sink;
import dev.rowpost.sink.Receiver;
import dev.rowpost.sink.ScriptedBatch;
import dev.rowpost.sink.webhook.RawReceiver.Manner;
import dev.rowpost.testing.FullLog;
import dev.rowpost.testing.TestEvents;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProxySelector;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.LoggerFactory;

/** An application sets the log's levels. */
class DebugLogIT {
    /** The body is longer than its header says, so its rest comes before the next answer. */
    private static final String ANSWER = "HTTP/1.1 200 OK~Set-Cookie: hush~Content-Length: 4~~hush hush~";

    @Test
    void noPartOfARequestOrAnAnswerIsLogged(@TempDir Path folder) throws Exception {
        List<String> log = FullLog.of(DebugLogIT.class, folder.resolve("ca.pem").toString(), folder);

        assertThat(String.join("\n", log))
                .contains("all were sent")
                .doesNotContain("hush", "Authorization", "webhook-signature");
    }

    /** Sends directly, with TLS, and through a proxy. */
    public static void main(String[] pem) throws Exception {
        try (RawReceiver plain = new RawReceiver(ANSWER, Manner.STAYS_OPEN);
                Receiver secure = Receiver.startWithTls(Path.of(pem[0]))) {
            send("http://127.0.0.1:" + plain.port(), Map.of());
            send(secure.url(), Map.of("ca_file", pem[0]));
            ProxySelector.setDefault(
                    ProxySelector.of(new InetSocketAddress(InetAddress.getLoopbackAddress(), plain.port())));
            // A host name may hold a route.
            send("http://hush.hooks.test", Map.of());
        }
        LoggerFactory.getLogger(DebugLogIT.class).trace("all were sent");
    }

    private static void send(String url, Map<String, String> more) throws Exception {
        Map<String, Object> options = new HashMap<>(more);
        options.put("url", url + "/hush?token=hush");
        options.put("headers", Map.of("Authorization", "Bearer hush"));
        options.put("secret", "a".repeat(44));
        options.put("concurrency", 1);
        TestEvents items = TestEvents.table("public", "items", "id bigint", "name text");
        try (Sink sink = new WebhookSinkProvider().create(new Options("sink", options))) {
            ScriptedBatch.of(items.insert(1, "hush"), items.insert(2, "hush"))
                    .sendTo(sink)
                    .assertDelivered();
        }
    }
}
