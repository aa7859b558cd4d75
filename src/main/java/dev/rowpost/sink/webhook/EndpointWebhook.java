package dev.rowpost.sink.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rowpost.api.Event;
import dev.rowpost.api.Failure;
import dev.rowpost.api.FailureException;
import dev.rowpost.api.Options;
import dev.rowpost.endpoint.Endpoint;
import dev.rowpost.endpoint.EndpointSink;
import dev.rowpost.sink.Message;
import dev.rowpost.sink.http.CustomerClient;
import dev.rowpost.sink.http.HttpReply;
import dev.rowpost.sink.http.Resolver;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** The sink with {@code endpoints: true}. Each event comes with its customer's URL, secrets and headers. */
final class EndpointWebhook extends WebhookSink implements EndpointSink {
    private static final Duration DEFAULT_GIVE_UP = Duration.ofDays(5);
    private static final int GONE_STATUS = 410;

    /** A shorter word in a header's value is no secret, and hiding it would garble an answer. */
    private static final int MIN_SECRET_LENGTH = 8;

    private final Duration giveUpAfter;
    private final Slots slots;
    private final CustomerClient client;

    EndpointWebhook(Options options, Resolver resolver) {
        super(options);
        for (String key : List.of("url", "secret", "previous_secret", "username", "password")) {
            if (options.keys().contains(key)) {
                throw options.invalid(
                        key, "can't be combined with endpoints; rowpost.set_endpoint gives each customer their own");
            }
        }
        giveUpAfter = options.duration("give_up_after").orElse(DEFAULT_GIVE_UP);
        slots = Slots.forEndpoints(concurrency);
        client = new CustomerClient(options, Signer.HEADERS, timeout.limit(), resolver);
    }

    @Override
    public Duration giveUpAfter() {
        return giveUpAfter;
    }

    @Override
    public boolean isRouted() {
        return true;
    }

    @Override
    Slots slots() {
        return slots;
    }

    @Override
    Slots.Route routeOf(Event event) {
        // Requests that hang at an endpoint's old URL must not keep its new one waiting.
        Endpoint endpoint = Message.endpoint(event);
        return new Slots.Route(
                endpoint.id() + " " + endpoint.url(), endpoint.failingFor().isPresent());
    }

    @Override
    boolean shouldPutOff(Duration stalled, Duration idle) {
        return stalled.compareTo(PATIENCE) >= 0 || idle.compareTo(PATIENCE) >= 0;
    }

    @Override
    Target targetOf(Event event) {
        Endpoint endpoint = Message.endpoint(event);
        URI url = urlOf(endpoint);
        return new Target(client.server(url, endpoint.headers()), url, new Signer(endpoint.secrets()));
    }

    @Override
    String show(Event event) {
        return targetOf(event).server() + "/…";
    }

    /** The parser's own message would quote the URL, which may hold a token. */
    private static URI urlOf(Endpoint endpoint) {
        try {
            return new URI(endpoint.url());
        } catch (URISyntaxException e) {
            throw new FailureException(Failure.of(Failure.Kind.PROBABLY_OUTAGE, "a URL that can't be read")
                    .withAdvice("Correct it with rowpost.set_endpoint"));
        }
    }

    @Override
    boolean setsHeader(String name) {
        return client.setsHeader(name);
    }

    @Override
    boolean hasOneServer() {
        return false;
    }

    @Override
    Failure failureOf(HttpReply reply, Event event) {
        return reply.status() == GONE_STATUS ? GONE : failureOf(reply.failure(), event);
    }

    /** Most customers have too few keys to show an outage. So a 500 or a timeout counts as one, unless another key gets through. */
    @Override
    Failure failureOf(Failure usual, Event event) {
        return usual.withKind(usual.kind() == Failure.Kind.RETRY ? Failure.Kind.PROBABLY_OUTAGE : usual.kind())
                .withMessage(withoutSecrets(usual.message(), Message.endpoint(event)))
                .withAdvice(GONE.advice());
    }

    /** An answer may repeat the request's headers, or the secret that the receiver expected, also in JSON or in a URL. */
    private static String withoutSecrets(String message, Endpoint endpoint) {
        List<String> secrets = Stream.concat(
                        endpoint.secrets().stream().map(secret -> secret.replaceAll("^whsec_|=+$", "")),
                        endpoint.headers().values().stream().flatMap(value -> Stream.of(value.split(" ", -1))))
                .filter(secret -> secret.length() >= MIN_SECRET_LENGTH)
                .flatMap(secret -> Stream.of(secret, secret.replace("/", "\\/"), URLEncoder.encode(secret, UTF_8)))
                .toList();
        for (String secret : secrets) {
            message = message.replace(secret, "[hidden]");
        }
        return message;
    }

    @Override
    public void close() {
        client.close();
    }
}
