package dev.rowpost.sink.kafka;

import dev.rowpost.tools.peers.KafkaBroker;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;

/** Stands before a broker, and stalls one connection at a chosen request, as a network that drops its packets would. */
final class KafkaProxy implements AutoCloseable {
    private static final short PRODUCE = 0;

    private final KafkaBroker broker;
    private final ServerSocket listener;
    private final AtomicInteger untilStall = new AtomicInteger();
    private final CompletableFuture<Socket> stalled = new CompletableFuture<>();
    private final CompletableFuture<Void> released = new CompletableFuture<>();
    private final CompletableFuture<Void> answered = new CompletableFuture<>();

    KafkaProxy(KafkaBroker broker) throws IOException {
        this.broker = broker;
        listener = new ServerSocket(broker.proxyPort(), 50, InetAddress.getLoopbackAddress());
        inThread(this::accept);
    }

    String address() {
        return "127.0.0.1:" + broker.proxyPort();
    }

    /** Holds back the request with records that has this number, counted from now. */
    void stallAt(int request) {
        untilStall.set(request);
    }

    boolean hasStalled() {
        return stalled.isDone();
    }

    /** Passes that request on, and returns once the broker has answered it. */
    void release() throws Exception {
        released.complete(null);
        answered.get();
    }

    private Void accept() throws IOException {
        while (true) {
            Socket client = listener.accept();
            Socket server = new Socket(listener.getInetAddress(), broker.portBehindProxy());
            client.setTcpNoDelay(true);
            server.setTcpNoDelay(true);
            inThread(() -> passRequests(client, server));
            inThread(() -> passAnswers(server, client));
        }
    }

    private Void passRequests(Socket client, Socket server) throws Exception {
        try (server) {
            while (true) {
                byte[] request = read(client);
                boolean stalls = ByteBuffer.wrap(request).getShort(Integer.BYTES) == PRODUCE
                        && untilStall.decrementAndGet() == 0;
                if (stalls) {
                    stalled.complete(server);
                    released.get();
                }
                server.getOutputStream().write(request);
                if (stalls) {
                    answered.get();
                }
            }
        }
    }

    private Void passAnswers(Socket server, Socket client) throws IOException {
        try (client) {
            while (true) {
                byte[] answer = read(server);
                if (released.isDone() && server.equals(stalled.getNow(null))) {
                    answered.complete(null);
                }
                client.getOutputStream().write(answer);
            }
        }
    }

    /** One message, with the length that precedes it. */
    private static byte[] read(Socket socket) throws IOException {
        DataInputStream in = new DataInputStream(socket.getInputStream());
        int length = in.readInt();
        return ByteBuffer.allocate(Integer.BYTES + length)
                .putInt(length)
                .put(in.readNBytes(length))
                .array();
    }

    /** Each task ends with an exception, when one of its sockets closes. */
    private static void inThread(Callable<Void> task) {
        Thread thread = new Thread(new FutureTask<>(task), "kafka-proxy");
        thread.setDaemon(true);
        thread.start();
    }

    @Override
    public void close() throws IOException {
        released.cancel(false);
        listener.close();
    }
}
