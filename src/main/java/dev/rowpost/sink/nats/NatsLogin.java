package dev.rowpost.sink.nats;

import dev.rowpost.api.Options;
import dev.rowpost.sink.broker.BrokerOptions;
import dev.rowpost.sink.broker.Connections;
import io.nats.client.Nats;
import java.io.File;
import java.io.IOException;
import java.time.Duration;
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
            settings().build();
        } catch (IllegalArgumentException e) {
            throw options.invalid(
                    "url", "has a host name that the NATS client refuses, such as one with an underscore");
        }
    }

    @Override
    public NatsConnection open(Duration limit) throws IOException, InterruptedException {
        return new NatsConnection(
                settings().connectionTimeout(limit.dividedBy(broker.servers().size())));
    }

    private io.nats.client.Options.Builder settings() {
        io.nats.client.Options.Builder settings = io.nats.client.Options.builder()
                .connectionName("rowpost")
                .noReconnect()
                .noResolveHostnames()
                .ignoreDiscoveredServers();
        String scheme = broker.tls().isPresent() ? "tls://" : "nats://";
        broker.servers().forEach(server -> settings.server(scheme + server.getHostString() + ":" + server.getPort()));
        broker.tls().ifPresent(settings::sslContext);
        broker.username()
                .ifPresent(name -> settings.userInfo(name, broker.password().orElseThrow()));
        token.ifPresent(secret -> settings.token(secret.toCharArray()));
        credentialsFile.ifPresent(file -> settings.authHandler(Nats.credentials(file)));
        return settings;
    }
}
