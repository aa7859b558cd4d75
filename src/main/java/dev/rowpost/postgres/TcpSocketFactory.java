package dev.rowpost.postgres;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.SocketOption;
import java.util.List;
import java.util.Properties;
import javax.net.SocketFactory;
import jdk.net.ExtendedSocketOptions;

/** Applies {@code hostaddr} and the keepalive times, which the driver lacks. The driver makes it by reflection. */
public final class TcpSocketFactory extends SocketFactory {
    static final List<String> KEYWORDS =
            List.of("hostaddr", "keepalives_idle", "keepalives_interval", "keepalives_count");

    private final Properties settings;

    public TcpSocketFactory(Properties settings) {
        this.settings = settings;
    }

    @Override
    public Socket createSocket() throws IOException {
        String address = settings.getProperty("hostaddr", "");
        Socket socket = new Socket() {
            @Override
            public void connect(SocketAddress named, int timeout) throws IOException {
                super.connect(
                        address.isEmpty()
                                ? named
                                : new InetSocketAddress(address, ((InetSocketAddress) named).getPort()),
                        timeout);
            }
        };
        set(socket, ExtendedSocketOptions.TCP_KEEPIDLE, "keepalives_idle");
        set(socket, ExtendedSocketOptions.TCP_KEEPINTERVAL, "keepalives_interval");
        set(socket, ExtendedSocketOptions.TCP_KEEPCOUNT, "keepalives_count");
        return socket;
    }

    /** As in libpq, zero means the system's default, and a system without the option ignores it. */
    private void set(Socket socket, SocketOption<Integer> option, String keyword) throws IOException {
        int value = Integer.parseInt(settings.getProperty(keyword, "0"));
        if (value > 0 && socket.supportedOptions().contains(option)) {
            socket.setOption(option, value);
        }
    }

    // The driver connects the socket itself, and calls none of these.

    @Override
    public Socket createSocket(String host, int port) {
        throw new UnsupportedOperationException();
    }

    @Override
    public Socket createSocket(InetAddress host, int port) {
        throw new UnsupportedOperationException();
    }

    @Override
    public Socket createSocket(String host, int port, InetAddress local, int localPort) {
        throw new UnsupportedOperationException();
    }

    @Override
    public Socket createSocket(InetAddress host, int port, InetAddress local, int localPort) {
        throw new UnsupportedOperationException();
    }
}
