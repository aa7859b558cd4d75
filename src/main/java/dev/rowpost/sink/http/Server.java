package dev.rowpost.sink.http;

import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.ProxySelector;
import java.net.URI;
import java.util.Optional;
import org.apache.hc.core5.net.URIAuthority;

/** Where a connection leads, and the proxy that the JVM's settings choose for it. */
record Server(String host, int port, boolean secure, Optional<InetSocketAddress> proxy) {
    /** Takes the options' host, or that host with a route filled in. */
    static Server of(HttpOptions options, String host) {
        URI url = URI.create(options.url().getScheme() + "://" + new URIAuthority(host, options.port()));
        return new Server(
                host,
                options.port(),
                options.isSecure(),
                Optional.ofNullable(ProxySelector.getDefault())
                        .flatMap(proxies -> proxies.select(url).stream().findFirst())
                        .filter(first -> first.type() == Proxy.Type.HTTP)
                        .map(first -> (InetSocketAddress) first.address()));
    }

    /** The proxy or else the server itself, by name. */
    InetSocketAddress firstHop() {
        return proxy.orElseGet(() -> InetSocketAddress.createUnresolved(host, port));
    }
}
