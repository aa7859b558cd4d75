package dev.rowpost.sink.nats;

import io.nats.client.Options;
import io.nats.client.impl.SocketDataPortWithWriteTimeout;
import java.io.IOException;

/**
 * Starts TLS with the host's name. Once the client has resolved a name, its own data port uses the address instead,
 * which a certificate seldom has. The client makes this by reflection.
 */
public final class NamedDataPort extends SocketDataPortWithWriteTimeout {
    private String name = "";

    @Override
    public void afterConstruct(Options options) {
        super.afterConstruct(options);
        name = options.getNatsServerUris().get(0).getHost();
    }

    @Override
    public void upgradeToSecure() throws IOException {
        host = name;
        super.upgradeToSecure();
    }
}
