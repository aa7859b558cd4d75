package dev.rowpost.sink.broker;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rowpost.api.Options;
import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.sink.Failures;
import dev.rowpost.sink.TimeoutOption;
import java.net.InetSocketAddress;
import java.net.URL;
import java.net.URLDecoder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The options of every broker: {@code url}, {@code username}, {@code password}, {@code timeout} and those for TLS. */
public final class BrokerOptions {
    private static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(8);
    private static final Pattern URL =
            Pattern.compile("(\\w+)://(?:([^:@/?#]*)(?::([^@/?#]*))?@)?([^@/?#]+)(?:/([^@/?#]*))?");
    private static final Pattern SERVER = Pattern.compile("([\\w.-]+|\\[[\\p{XDigit}:.]+])(?::(\\d{1,5}))?");

    private final String product;
    private final List<InetSocketAddress> servers = new ArrayList<>();
    private final Optional<String> username;
    private final Optional<String> password;
    private final Optional<String> path;
    private final Optional<BrokerTls> tls;
    private final TimeoutOption timeout;

    /** A URL's scheme, and the port that it implies. */
    public record Scheme(String name, int port) {}

    /** Takes the broker's name for messages, and its schemes without and with TLS. */
    public BrokerOptions(Options options, String product, Scheme plain, Scheme secure) {
        this.product = product;
        Matcher url = URL.matcher(options.requiredText("url").strip());
        if (!url.matches() || !List.of(plain.name(), secure.name()).contains(url.group(1))) {
            throw options.invalid(
                    "url",
                    "must be " + plain.name() + "://user:password@host:port, or " + secure.name()
                            + ":// for TLS, with no parameters; percent-encode special characters, also in a password");
        }
        boolean isSecure = url.group(1).equals(secure.name());
        for (String server : url.group(4).split(",", -1)) {
            servers.add(readServer(options, server, (isSecure ? secure : plain).port()));
        }
        username = credential(options, "username", url.group(2));
        password = credential(options, "password", url.group(3));
        path = decode(options, url.group(5));
        for (String key : BrokerTls.OPTIONS) {
            if (options.text(key).isPresent() && !isSecure) {
                throw options.invalid(key, "needs a url that starts with " + secure.name() + "://");
            }
        }
        tls = isSecure ? Optional.of(new BrokerTls(options)) : Optional.empty();
        timeout = TimeoutOption.read(options, DEFAULT_TIMEOUT);
    }

    private static InetSocketAddress readServer(Options options, String text, int usualPort) {
        Matcher server = SERVER.matcher(text);
        int port = !server.matches() ? 0 : server.group(2) == null ? usualPort : Integer.parseInt(server.group(2));
        if (port < 1 || port > 65_535) {
            throw options.invalid("url", "needs a host, and a port from 1 to 65535 if it has one");
        }
        return InetSocketAddress.createUnresolved(server.group(1), port);
    }

    private static Optional<String> credential(Options options, String key, @Nullable String inUrl) {
        Optional<String> given = options.text(key);
        Optional<String> decoded = decode(options, inUrl);
        if (given.isPresent() && decoded.isPresent()) {
            throw options.invalid(key, "is in the url too; keep one of the two");
        }
        return given.or(() -> decoded);
    }

    private static Optional<String> decode(Options options, @Nullable String part) {
        try {
            return Optional.ofNullable(part)
                    .filter(text -> !text.isEmpty())
                    .map(text -> URLDecoder.decode(text.replace("+", "%2B"), UTF_8));
        } catch (IllegalArgumentException e) {
            throw options.invalid("url", "has a stray %; write it as %25");
        }
    }

    /** At least one, with unresolved names. */
    public List<InetSocketAddress> servers() {
        return List.copyOf(servers);
    }

    public Optional<String> username() {
        return username;
    }

    public Optional<String> password() {
        return password;
    }

    /** What follows the host's slash, decoded. */
    public Optional<String> path() {
        return path;
    }

    Optional<BrokerTls> tls() {
        return tls;
    }

    /** The time allowed for connecting and for one window's answers. */
    public Duration timeout() {
        return timeout.limit();
    }

    Duration userTimeout() {
        return timeout.givenOrZero();
    }

    public SinkUnavailableException outage(String reason) {
        return outage(reason, "");
    }

    public SinkUnavailableException outage(String reason, String advice) {
        return Failures.outage(this + " is unavailable: " + reason, advice);
    }

    /** Names the broker, with no credentials. */
    @Override
    public String toString() {
        return product + " at "
                + servers.stream()
                        .map(server -> server.getHostString() + ":" + server.getPort())
                        .collect(Collectors.joining(","));
    }
}
