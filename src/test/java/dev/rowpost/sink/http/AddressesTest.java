package dev.rowpost.sink.http;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class AddressesTest {
    private final Addresses addresses = new Addresses();

    @Test
    void anAddressThatFailedIsTriedLastUntilItAnswers() throws Exception {
        assertThat(triedUntil(2)).containsExactly(1, 2);
        assertThat(triedUntil(3)).containsExactly(2, 3);
        assertThat(triedUntil(1)).containsExactly(3, 1);
        assertThat(triedUntil(1)).containsExactly(1);
    }

    /** Of three addresses, only this one answers. */
    private List<Integer> triedUntil(int alive) throws IOException {
        List<Integer> tried = new ArrayList<>();
        addresses.tryEach(new InetAddress[] {address(1), address(2), address(3)}, address -> {
            tried.add((int) address.getAddress()[3]);
            if (!address.equals(address(alive))) {
                throw new ConnectException();
            }
            return address;
        });
        return tried;
    }

    private static InetAddress address(int number) throws IOException {
        return InetAddress.getByAddress(new byte[] {127, 0, 0, (byte) number});
    }
}
