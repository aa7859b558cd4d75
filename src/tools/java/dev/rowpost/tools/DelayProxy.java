package dev.rowpost.tools;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/** A loopback proxy that delays all bytes in each direction, however many are under way, and counts round trips. */
public final class DelayProxy implements AutoCloseable {
    private final ServerSocket listener = new ServerSocket(0, 100, InetAddress.getLoopbackAddress());
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final AtomicInteger roundTrips = new AtomicInteger();
    private final AtomicInteger connections = new AtomicInteger();
    private final int serverPort;
    private final long delayNanos;

    public DelayProxy(int serverPort, Duration delay) throws IOException {
        this.serverPort = serverPort;
        delayNanos = delay.toNanos();
        threads.execute(this::accept);
    }

    public int port() {
        return listener.getLocalPort();
    }

    /** How often a client has sent something after an answer, over all connections. */
    public int roundTrips() {
        return roundTrips.get();
    }

    public int connections() {
        return connections.get();
    }

    private void accept() {
        try {
            while (true) {
                Socket client = listener.accept();
                connections.incrementAndGet();
                Socket server = new Socket(listener.getInetAddress(), serverPort);
                AtomicBoolean answered = new AtomicBoolean();
                threads.execute(
                        () -> forward(client, server, () -> roundTrips.addAndGet(answered.getAndSet(false) ? 1 : 0)));
                threads.execute(() -> forward(server, client, () -> answered.set(true)));
            }
        } catch (IOException closed) {
            threads.shutdown();
        }
    }

    /** One thread reads, and another writes each part when it is due. Either side's end closes the other. */
    @SuppressWarnings("FutureReturnValueIgnored") // A write fails only if the other direction is ending the connection.
    private void forward(Socket from, Socket to, Runnable onRead) {
        ScheduledExecutorService writer = Executors.newSingleThreadScheduledExecutor();
        byte[] buffer = new byte[64 * 1024];
        try {
            to.setTcpNoDelay(true);
            InputStream in = from.getInputStream();
            for (int read = in.read(buffer); read >= 0; read = in.read(buffer)) {
                onRead.run();
                byte[] part = Arrays.copyOf(buffer, read);
                writer.schedule(() -> write(to, part), delayNanos, NANOSECONDS);
            }
        } catch (IOException ended) {
            // A reset reaches the other side as a close.
        }
        writer.schedule(() -> close(to), delayNanos, NANOSECONDS);
        writer.shutdown();
    }

    private static Socket write(Socket socket, byte[] bytes) throws IOException {
        socket.getOutputStream().write(bytes);
        return socket;
    }

    private static Socket close(Socket socket) throws IOException {
        socket.close();
        return socket;
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }
}
