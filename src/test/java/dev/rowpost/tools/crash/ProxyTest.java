package dev.rowpost.tools.crash;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class ProxyTest {
    @Test
    void aStalledConnectionPassesOnNeitherDataNorItsCloseWhileANewOneWorks() throws IOException {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        try (ServerSocket server = new ServerSocket(0, 5, loopback);
                Proxy proxy = new Proxy(server.getLocalPort());
                Socket client = new Socket(loopback, proxy.port());
                Socket accepted = server.accept()) {
            client.getOutputStream().write(1);
            assertThat(accepted.getInputStream().read()).isEqualTo(1);

            assertThat(proxy.stall(Duration.ofMinutes(1))).isEqualTo(1);
            client.getOutputStream().write(2);
            client.shutdownOutput();

            try (Socket second = new Socket(loopback, proxy.port());
                    Socket secondAccepted = server.accept()) {
                second.getOutputStream().write(3);
                assertThat(secondAccepted.getInputStream().read()).isEqualTo(3);
            }
            accepted.setSoTimeout(100);
            assertThatThrownBy(() -> accepted.getInputStream().read()).isInstanceOf(SocketTimeoutException.class);
        }
    }
}
