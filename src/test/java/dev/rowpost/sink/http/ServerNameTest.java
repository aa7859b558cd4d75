package dev.rowpost.sink.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rowpost.api.Options;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ServerNameTest {
    @AutoClose
    private final ServerSocket listener = new ServerSocket(0, 5, InetAddress.getLoopbackAddress());

    ServerNameTest() throws IOException {}

    @Test
    void aHostWithNoDotIsNamedInTheTlsHandshake() throws Exception {
        HttpEndpoint endpoint = new HttpEndpoint(options("https://localhost"), Duration.ofSeconds(30));
        var reply = endpoint.send(
                endpoint.request(options("https://localhost").url(), "text/plain")
                        .build(),
                Duration.ofSeconds(30),
                1);

        try (Socket peer = listener.accept()) {
            byte[] header = peer.getInputStream().readNBytes(5);
            byte[] hello = peer.getInputStream().readNBytes((header[3] & 0xFF) << 8 | (header[4] & 0xFF));

            assertThat(new String(hello, ISO_8859_1)).contains("localhost");
        }
        assertThatThrownBy(reply::join).hasMessageContaining("TLS failed");
    }

    private HttpOptions options(String url) {
        return new HttpOptions(new Options("sink", Map.of("url", url + ":" + listener.getLocalPort())), Set.of());
    }
}
