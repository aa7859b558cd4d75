package dev.rowpost.sink.webhook;

import dev.rowpost.api.Event;
import dev.rowpost.api.Options;
import dev.rowpost.api.Table;
import dev.rowpost.sink.Message;
import dev.rowpost.sink.http.HttpEndpoint;
import dev.rowpost.sink.http.HttpOptions;
import java.time.Duration;
import java.util.List;

/** The sink with a {@code url} and a {@code secret} in its options. */
final class UrlWebhook extends WebhookSink {
    /** How long a batch waits for a route whose requests don't end, before it puts that route's events off. */
    private static final Duration MAX_ROUTE_WAIT = Duration.ofMillis(500);

    private final HttpOptions http;
    private final RoutedUrl url;
    private final Signer signer;
    private final Slots slots;
    private final HttpEndpoint server;

    UrlWebhook(Options options) {
        super(options);
        http = new HttpOptions(options, Signer.HEADERS, RoutedUrl.mark(options.requiredText("url")));
        url = new RoutedUrl(options, http);
        signer = new Signer(options);
        slots = Slots.forUrl(concurrency, url.isRouted());
        server = new HttpEndpoint(http, timeout.limit(), RoutedUrl::unmark);
    }

    @Override
    public void check(List<Table> tables) {
        if (hasOneServer()) {
            server.requireReachable();
        }
    }

    @Override
    public boolean isRouted() {
        return url.isRouted();
    }

    @Override
    Slots slots() {
        return slots;
    }

    @Override
    Slots.Route routeOf(Event event) {
        return new Slots.Route(url.isRouted() ? Message.route(event) : "", false);
    }

    @Override
    boolean shouldPutOff(Duration stalled, Duration idle) {
        return stalled.compareTo(MAX_ROUTE_WAIT) >= 0;
    }

    @Override
    Target targetOf(Event event) {
        return new Target(server, url.of(event), signer);
    }

    @Override
    String show(Event event) {
        return url.withoutSecrets(event);
    }

    @Override
    boolean setsHeader(String name) {
        return http.setsHeader(name);
    }

    @Override
    boolean hasOneServer() {
        return !url.routesByHost();
    }

    @Override
    public void close() {
        server.close();
    }
}
