package dev.rowpost.sink.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.net.InetAddress;
import java.net.ServerSocket;
import org.junit.jupiter.api.Test;

class AddressesTest {
    @Test
    void anAddressThatFailedIsTriedLastUntilItAnswers() throws Exception {
        InetAddress first = InetAddress.getLoopbackAddress();
        InetAddress second = InetAddress.getByAddress(new byte[] {127, 0, 0, 2});
        Addresses addresses = new Addresses();
        ServerSocket closed = new ServerSocket(0, 1, first);
        try (ServerSocket open = new ServerSocket(0, 1, first)) {
            closed.close();

            assertThatIOException().isThrownBy(() -> addresses.probe("127.0.0.1", closed.getLocalPort(), 5000));
            assertThat(addresses.order(first, second)).containsExactly(second, first);

            addresses.probe("127.0.0.1", open.getLocalPort(), 5000);
            assertThat(addresses.order(first, second)).containsExactly(first, second);
        }
    }
}
