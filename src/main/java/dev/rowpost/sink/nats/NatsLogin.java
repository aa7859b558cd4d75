package dev.rowpost.sink.nats;

import dev.rowpost.api.Options;
import dev.rowpost.sink.broker.BrokerOptions;
import dev.rowpost.sink.broker.Connections;
import dev.rowpost.sink.broker.Endpoint;
import io.nats.client.Nats;
import io.nats.client.impl.NatsServerPool;
import java.io.File;
import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Turns the options into the client's settings, with its reconnects off. */
final class NatsLogin implements Connections.Opener<NatsConnection> {
    private final BrokerOptions broker;
    private final Optional<String> token;
    private final Optional<String> credentialsFile;

    NatsLogin(Options options, BrokerOptions broker) {
        this.broker = broker;
        token = options.text("token");
        credentialsFile = options.text("credentials_file");
        if (broker.path().isPresent()) {
            throw options.invalid("url", "has a path, which NATS doesn't use; remove it");
        }
        if (broker.username().isPresent() != broker.password().isPresent()) {
            throw options.invalid("username", "and password go together; a token goes in the option token");
        }
        if (Stream.of(broker.username(), token, credentialsFile)
                        .filter(Optional::isPresent)
                        .count()
                > 1) {
            throw options.invalid(
                    token.isPresent() ? "token" : "credentials_file", "is a second way to log in; keep one");
        }
        if (credentialsFile.filter(file -> !new File(file).canRead()).isPresent()) {
            throw options.invalid("credentials_file", "can't be read; check its path and permissions");
        }
        try {
            broker.servers()
                    .forEach(server -> settings("nats", server.getHostString(), server.getPort())
                            .build());
        } catch (IllegalArgumentException e) {
            throw options.invalid(
                    "url", "has a host name that the NATS client refuses, such as one with an underscore");
        }
    }

    @Override
    public NatsConnection open(Endpoint endpoint) throws IOException, InterruptedException {
        io.nats.client.Options.Builder settings = settings(
                        endpoint.tls().isPresent() ? "tls" : "nats",
                        endpoint.host(),
                        endpoint.address().getPort())
                .serverPool(new OneAddress(endpoint.address().getAddress()))
                .dataPortType(NamedDataPort.class.getName())
                .connectionTimeout(Duration.ofMillis(endpoint.limitMillis()));
        endpoint.tls().ifPresent(settings::sslContext);
        return new NatsConnection(settings);
    }

    /** Resolves the URL's host to the address that this connection is to try. */
    private static final class OneAddress extends NatsServerPool {
        private final InetAddress address;

        OneAddress(InetAddress address) {
            this.address = address;
        }

        @Override
        public List<String> resolveHostToIps(String host) {
            return List.of(
                    address instanceof Inet6Address ? "[" + address.getHostAddress() + "]" : address.getHostAddress());
        }
    }

    private io.nats.client.Options.Builder settings(String scheme, String host, int port) {
        io.nats.client.Options.Builder settings = io.nats.client.Options.builder()
                .server(scheme + "://" + host + ":" + port)
                .connectionName("rowpost")
                .noReconnect()
                .ignoreDiscoveredServers();
        broker.username()
                .ifPresent(name -> settings.userInfo(name, broker.password().orElseThrow()));
        token.ifPresent(secret -> settings.token(secret.toCharArray()));
        credentialsFile.ifPresent(file -> settings.authHandler(Nats.credentials(file)));
        return settings;
    }
}
