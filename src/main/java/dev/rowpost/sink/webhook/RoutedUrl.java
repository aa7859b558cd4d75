package dev.rowpost.sink.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rowpost.api.Event;
import dev.rowpost.api.Options;
import dev.rowpost.sink.Failures;
import dev.rowpost.sink.Message;
import dev.rowpost.sink.http.HttpOptions;
import java.net.URI;
import java.net.URLEncoder;
import java.util.regex.Pattern;

/** A webhook's URL, which may have <code>{route}</code> in its path, its query, or the first label of its host. */
final class RoutedUrl {
    /** Stands for <code>{route}</code> while the URL is parsed. It is legal wherever a route is. */
    private static final String MARK = "x0route0x";

    private static final Pattern HOST =
            Pattern.compile("[\\w-]*" + MARK + "[\\w-]*\\.([\\w-]+\\.)*[A-Za-z][\\w-]*\\.?");
    private static final Pattern LABEL = Pattern.compile("[A-Za-z0-9]([A-Za-z0-9-]*[A-Za-z0-9])?");
    private static final int MAX_LABEL = 63;

    private final URI marked;
    private final String host;
    private final boolean routed;
    private final boolean inHost;

    /** Takes the options whose URL was parsed from the result of {@link #mark}. */
    RoutedUrl(Options options, HttpOptions http) {
        marked = http.url();
        host = http.host();
        routed = options.requiredText("url").contains("{route}");
        inHost = routed && host.contains(MARK);
        if (inHost && !HOST.matcher(host).matches()) {
            throw options.invalid(
                    "url",
                    "may have {route} in its host only before a fixed domain, as in https://{route}.example.com");
        }
        if (options.requiredText("url").matches("(?s)[^/]*//[^/?#]*\\{route}[^/?#]*@.*")) {
            throw options.invalid("url", "can't have {route} in its user or password");
        }
    }

    static String mark(String url) {
        return url.replace("{route}", MARK);
    }

    /** Makes a message about the marked URL fit for users. */
    static String unmark(String text) {
        return text.replace(MARK, "{route}");
    }

    boolean isRouted() {
        return routed;
    }

    /** Whether each route is another server. */
    boolean routesByHost() {
        return inHost;
    }

    /** The URL for an event. */
    URI of(Event event) {
        return routed ? URI.create(marked.toString().replace(MARK, encode(Message.route(event)))) : marked;
    }

    /** The same, with only the route left of the path and the query, which often hold a token. */
    String withoutSecrets(Event event) {
        URI url = of(event);
        String origin = url.getScheme() + "://" + url.getRawAuthority();
        return routed && !inHost ? origin + "/…" + encode(Message.route(event)) + "…" : origin + "/…";
    }

    private String encode(String route) {
        if (inHost
                && (!LABEL.matcher(route).matches()
                        || host.indexOf('.') - MARK.length() + route.length() > MAX_LABEL)) {
            throw Failures.badRoute("the route isn't a host's label: up to 63 ASCII letters, digits and inner hyphens");
        }
        // A server reads these as a step in the path, however they are encoded.
        if (route.equals(".") || route.equals("..")) {
            throw Failures.badRoute("the route is . or .., which a URL can't carry as text");
        }
        return URLEncoder.encode(route, UTF_8).replace("+", "%20").replace("*", "%2A");
    }
}
