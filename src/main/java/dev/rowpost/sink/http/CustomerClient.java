package dev.rowpost.sink.http;

import dev.rowpost.api.Options;
import dev.rowpost.sink.Tls;
import java.net.URI;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;

/** The client for URLs that customers choose. It reads {@code headers}, {@code ca_file} and {@code allow_addresses}. */
public final class CustomerClient {
    private final FixedHeaders headers;
    private final Client client;

    /** Takes the headers, in lower case, that the sink sets itself, and the time allowed for a request. */
    public CustomerClient(Options options, Set<String> ownHeaders, Duration timeout, Resolver resolver) {
        headers = new FixedHeaders(options, ownHeaders);
        client = new Client(
                Client.Servers.OF_CUSTOMERS,
                new Addresses(resolver, new AllowedAddresses(options)),
                options.text("ca_file").map(file -> Tls.context(Tls.trustManager(options))),
                timeout);
    }

    /** One server, which shares this client's connections and needs no closing. The options' headers replace the customer's. */
    public HttpEndpoint server(URI url, Map<String, String> ofCustomer) {
        Map<String, String> all = new LinkedHashMap<>(ofCustomer);
        all.keySet().removeIf(headers::has);
        all.putAll(headers.all());
        return new HttpEndpoint(client, url, all, UnaryOperator.identity());
    }

    /** Whether Rowpost or the options set this header, so that an event must not. */
    public boolean setsHeader(String name) {
        return headers.has(name);
    }

    public void close() {
        client.close();
    }
}
