package dev.rowpost.sink.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rowpost.api.Options;
import dev.rowpost.sink.Tls;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Base64;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import javax.net.ssl.SSLContext;

/**
 * The options that HTTP sinks share: {@code url}, {@code headers}, {@code username}, {@code password}, {@code ca_file}.
 */
public final class HttpOptions {
    private static final Pattern PORT = Pattern.compile(":\\d*$");

    private final Options options;
    private final URI url;
    private final FixedHeaders headers;
    private final Optional<SSLContext> trust;

    /** Takes the headers, in lower case, that the sink sets itself. */
    public HttpOptions(Options options, Set<String> ownHeaders) {
        this(options, ownHeaders, options.requiredText("url"));
    }

    /** Takes the text of {@code url}, with its placeholders filled. */
    public HttpOptions(Options options, Set<String> ownHeaders, String urlText) {
        this.options = options;
        URI given = readUrl(urlText);
        url = URI.create(given.toASCIIString().replaceFirst("^([^/]*//)[^/?#]*@", "$1"));
        headers = new FixedHeaders(options, ownHeaders);
        if (given.getRawAuthority().contains("@")) {
            String login =
                    given.getAuthority().substring(0, given.getAuthority().lastIndexOf('@'));
            logIn("url", login.contains(":") ? login : login + ":");
        }
        boolean hasPassword = options.text("password").isPresent();
        if (options.text("username").isPresent() || hasPassword) {
            logIn("username", options.requiredText("username") + ":" + options.requiredText("password"));
        }
        trust = options.text("ca_file").map(file -> readTrust());
    }

    /** Adds a header to every request, on behalf of this option. */
    public void addHeader(String option, String name, String value) {
        headers.add(option, name, value);
    }

    /** Whether Rowpost or the options set this header, so that an event must not. */
    public boolean setsHeader(String name) {
        return headers.has(name);
    }

    /** Without the user and the password. The path and the query may still be secret. */
    public URI url() {
        return url;
    }

    /** The URL's host. {@link URI#getHost} has none if the name has an underscore. */
    public String host() {
        return host(url);
    }

    static String host(URI url) {
        return PORT.matcher(url.getRawAuthority()).replaceFirst("");
    }

    static int port(URI url) {
        String port = url.getRawAuthority().substring(host(url).length());
        return port.length() > 1 ? Integer.parseInt(port.substring(1)) : defaultPort(url);
    }

    static int defaultPort(URI url) {
        return url.getScheme().equalsIgnoreCase("https") ? 443 : 80;
    }

    Map<String, String> headers() {
        return headers.all();
    }

    Optional<SSLContext> trust() {
        return trust;
    }

    private void logIn(String option, String credentials) {
        addHeader(option, "Authorization", "Basic " + Base64.getEncoder().encodeToString(credentials.getBytes(UTF_8)));
    }

    private URI readUrl(String text) {
        if (!text.matches("(?is)https?://.+")) {
            throw options.invalid("url", "must start with http:// or https://");
        }
        try {
            // Java's parser finds no host or user in a URL whose host has an underscore.
            URI parsed = new URI(text.replace('_', 'x')).parseServerAuthority();
            if (parsed.getHost() == null || parsed.getPort() > 65_535 || parsed.getRawFragment() != null) {
                throw options.invalid("url", "needs a host, a port up to 65535, and any # written as %23");
            }
            return new URI(text);
        } catch (URISyntaxException e) {
            throw options.invalid(
                    "url",
                    "is not a URL (" + e.getReason() + "); percent-encode special characters, also in a password");
        }
    }

    private SSLContext readTrust() {
        if (!url.getScheme().equalsIgnoreCase("https")) {
            throw options.invalid("ca_file", "needs a url that starts with https://");
        }
        return Tls.context(Tls.trustManager(options));
    }
}
