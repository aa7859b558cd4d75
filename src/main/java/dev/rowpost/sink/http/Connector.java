package dev.rowpost.sink.http;

import dev.rowpost.sink.http.Exchange.Unreachable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.function.Consumer;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.apache.hc.client5.http.ssl.DefaultHostnameVerifier;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.http.message.BasicClassicHttpRequest;
import org.apache.hc.core5.ssl.SSLContexts;

/** Opens connections: TCP, then a proxy's tunnel and TLS where they are needed. */
final class Connector {
    private final Addresses addresses = new Addresses();
    private final HttpOptions options;

    Connector(HttpOptions options) {
        this.options = options;
    }

    /** Each address gets {@code millis} for each step. The {@code listener} is given each socket before it connects. */
    Connection connect(Server server, int millis, Consumer<Socket> listener) throws IOException {
        InetSocketAddress hop = server.firstHop();
        return addresses.tryEach(InetAddress.getAllByName(hop.getHostString()), address -> {
            Socket tcp = new Socket(Proxy.NO_PROXY);
            try {
                listener.accept(tcp);
                tcp.connect(new InetSocketAddress(address, hop.getPort()), millis);
                tcp.setTcpNoDelay(true);
                tcp.setSoTimeout(millis);
                if (server.secure() && server.proxy().isPresent()) {
                    openTunnel(server, tcp, millis);
                }
                return new Connection(server, tcp, server.secure() ? startTls(server, tcp) : tcp);
            } catch (IOException | RuntimeException e) {
                tcp.close();
                throw e;
            }
        });
    }

    /** Connects to the first address that takes a connection, and closes that. */
    void probe(Server server, int millis) throws IOException {
        addresses.tryEach(InetAddress.getAllByName(server.host()), address -> {
            try (Socket tcp = new Socket(Proxy.NO_PROXY)) {
                tcp.connect(new InetSocketAddress(address, server.port()), millis);
                return address;
            }
        });
    }

    private static void openTunnel(Server server, Socket tcp, int millis) throws IOException {
        HttpHost target = new HttpHost(server.host(), server.port());
        int status = new Connection(server, tcp, tcp)
                .send(new BasicClassicHttpRequest("CONNECT", target, target.toHostString()), millis)
                .getCode();
        if (status / 100 != 2) {
            throw new Unreachable("the proxy answered HTTP " + status);
        }
    }

    private Socket startTls(Server server, Socket tcp) throws IOException {
        SSLSocket tls = (SSLSocket) options.trust()
                .orElseGet(SSLContexts::createSystemDefault)
                .getSocketFactory()
                .createSocket(tcp, server.host(), server.port(), true);
        // Java's own check of a certificate's names refuses any host with an underscore.
        boolean javaChecksName = !server.host().contains("_");
        SSLParameters parameters = tls.getSSLParameters();
        parameters.setEndpointIdentificationAlgorithm(javaChecksName ? "HTTPS" : null);
        if (server.host().matches("[A-Za-z0-9-]{1,63}")) {
            // By itself, Java names only a host with a dot to the server.
            parameters.setServerNames(List.of(new SNIHostName(server.host())));
        }
        tls.setSSLParameters(parameters);
        tls.startHandshake();
        if (!javaChecksName) {
            new DefaultHostnameVerifier()
                    .verify(server.host(), (X509Certificate) tls.getSession().getPeerCertificates()[0]);
        }
        return tls;
    }
}
