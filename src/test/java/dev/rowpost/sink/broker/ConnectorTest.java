package dev.rowpost.sink.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rowpost.api.Options;
import dev.rowpost.api.SinkUnavailableException;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The order of tries, and each one's time. Nothing here opens a socket. */
class ConnectorTest {
    private static final Duration LIMIT = Duration.ofHours(8);

    private final BrokerOptions broker = new BrokerOptions(
            new Options("sink", Map.of("url", "plain://127.0.0.1:1,127.0.0.1:2,127.0.0.1:3")),
            "The broker",
            new BrokerOptions.Scheme("plain", 1),
            new BrokerOptions.Scheme("secure", 1));
    private final List<Endpoint> tries = new ArrayList<>();

    private static final class Open implements BrokerConnection {
        @Override
        public boolean isOpen() {
            return true;
        }

        @Override
        public void abort() {}
    }

    @Test
    void silentAddressesLeaveTimeForTheNextAndAreThenTriedLast() throws Exception {
        Connector<Open> connector = new Connector<>(broker, endpoint -> {
            tries.add(endpoint);
            if (tries.size() < 3) {
                throw new SocketTimeoutException();
            }
            return new Open();
        });

        for (int i = 0; i < 20; i++) {
            connector.connect(LIMIT);
        }

        assertThat(tries.get(0).limit()).isLessThanOrEqualTo(LIMIT.dividedBy(2));
        assertThat(tries.get(2).limit()).isGreaterThan(LIMIT.dividedBy(2));
        assertThat(tries.subList(0, 3)).map(Endpoint::address).doesNotHaveDuplicates();
        assertThat(tries.subList(2, 22))
                .map(Endpoint::address)
                .containsOnly(tries.get(2).address());
    }

    @Test
    void aRefusedLoginShowsBesideTheAddressesThatAreDead() {
        Connector<Open> connector = new Connector<>(broker, endpoint -> {
            throw endpoint.address().getPort() == 2
                    ? new LoginRefusedException("wrong password")
                    : new IOException("dead");
        });

        assertThatThrownBy(() -> connector.connect(LIMIT))
                .isInstanceOf(SinkUnavailableException.class)
                .hasMessageFindingMatch(": (dead; wrong password|wrong password; dead)$");
    }
}
