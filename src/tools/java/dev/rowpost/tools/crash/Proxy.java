package dev.rowpost.tools.crash;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;

/** A TCP proxy between two loopback ports, whose connections can go silent as on a network that drops every packet. */
public final class Proxy implements AutoCloseable {
    private final ServerSocket listener;
    private final int serverPort;
    private final Set<Link> links = ConcurrentHashMap.newKeySet();

    public Proxy(int serverPort) {
        this.serverPort = serverPort;
        try {
            listener = new ServerSocket(0, 100, InetAddress.getLoopbackAddress());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        daemon(this::accept);
    }

    public int port() {
        return listener.getLocalPort();
    }

    /** The ports that the server sees these connections come from. */
    int[] clientPorts() {
        return links.stream().mapToInt(link -> link.server.getLocalPort()).toArray();
    }

    /**
     * The open connections pass on neither data nor a close for this long; then what was sent arrives, late. New
     * connections work. Returns how many went silent.
     */
    public int stall(Duration time) {
        long now = System.nanoTime();
        int stalled = 0;
        for (Link link : links) {
            if (link.silentUntil - now <= 0) {
                link.silentUntil = now + time.toNanos();
                stalled++;
            }
        }
        return stalled;
    }

    private void accept() {
        while (!listener.isClosed()) {
            Link link;
            try {
                link = new Link(listener.accept());
            } catch (IOException closed) {
                return;
            }
            link.open();
        }
    }

    private static void daemon(Runnable task) {
        Thread thread = new Thread(task, "proxy");
        thread.setDaemon(true);
        thread.start();
    }

    @Override
    public void close() throws IOException {
        listener.close();
        links.forEach(Link::close);
    }

    private final class Link {
        private final Socket client;
        private final Socket server = new Socket();
        private volatile long silentUntil = System.nanoTime();

        Link(Socket client) {
            this.client = client;
        }

        void open() {
            try {
                server.connect(new InetSocketAddress(listener.getInetAddress(), serverPort));
                server.setTcpNoDelay(true);
                client.setTcpNoDelay(true);
                links.add(this);
                daemon(() -> pump(client, server));
                daemon(() -> pump(server, client));
            } catch (IOException serverDown) {
                close();
            }
        }

        private void pump(Socket from, Socket to) {
            byte[] buffer = new byte[64 * 1024];
            try {
                InputStream in = from.getInputStream();
                for (int read = in.read(buffer); read >= 0; read = in.read(buffer)) {
                    keepSilent();
                    to.getOutputStream().write(buffer, 0, read);
                }
            } catch (IOException ended) {
                // A reset reaches the other side as a close.
            }
            keepSilent();
            close();
        }

        private void keepSilent() {
            for (long left = silentUntil - System.nanoTime(); left > 0; left = silentUntil - System.nanoTime()) {
                LockSupport.parkNanos(left);
            }
        }

        void close() {
            links.remove(this);
            try (client) {
                server.close();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
