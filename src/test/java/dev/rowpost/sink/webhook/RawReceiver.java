package dev.rowpost.sink.webhook;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** A server on loopback that gives each request the same bytes, whether or not they are good HTTP. */
final class RawReceiver implements AutoCloseable {
    enum Manner {
        STAYS_OPEN,
        CLOSES,
        /** Answers and closes without reading the request's body. */
        CLOSES_EARLY,
        /** Answers a CONNECT, and then passes bytes to and from the loopback port that it names. */
        TUNNELS
    }

    private final ServerSocket server = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final List<Socket> connections = new CopyOnWriteArrayList<>();
    private final List<List<String>> heads = new CopyOnWriteArrayList<>();
    private final String answer;
    private final Manner manner;

    /** In the answer, ~ stands for a line's end. */
    RawReceiver(String answer, Manner manner) throws IOException {
        this.answer = answer.replace("~", "\r\n");
        this.manner = manner;
        new Thread(this::accept).start();
    }

    int port() {
        return server.getLocalPort();
    }

    /** Each request's first line and headers. */
    List<List<String>> heads() {
        return heads;
    }

    int connections() {
        return connections.size();
    }

    private void accept() {
        try {
            while (true) {
                Socket socket = server.accept();
                connections.add(socket);
                new Thread(() -> serve(socket)).start();
            }
        } catch (IOException ignored) {
            // The test is over.
        }
    }

    private void serve(Socket socket) {
        try (socket) {
            BufferedReader in = new BufferedReader(new InputStreamReader(socket.getInputStream(), ISO_8859_1));
            do {
                List<String> head = new ArrayList<>();
                long length = 0;
                for (String line = in.readLine(); !"".equals(line); line = in.readLine()) {
                    if (line == null) {
                        return;
                    }
                    head.add(line);
                    length = line.startsWith("Content-Length: ") ? Long.parseLong(line.substring(16)) : length;
                }
                if (manner != Manner.CLOSES_EARLY && in.skip(length) < length) {
                    return;
                }
                heads.add(head);
                socket.getOutputStream().write(answer.getBytes(ISO_8859_1));
                if (manner == Manner.TUNNELS) {
                    int port = Integer.parseInt(head.get(0).replaceAll(".*:| .*", ""));
                    Socket target = new Socket(InetAddress.getLoopbackAddress(), port);
                    new Thread(() -> pass(target, socket)).start();
                    pass(socket, target);
                }
            } while (manner == Manner.STAYS_OPEN);
        } catch (IOException ignored) {
            // The client may hang up.
        }
    }

    private static void pass(Socket from, Socket to) {
        try (to) {
            from.getInputStream().transferTo(to.getOutputStream());
        } catch (IOException ignored) {
            // Either side may hang up.
        }
    }

    @Override
    public void close() throws IOException {
        server.close();
        for (Socket socket : connections) {
            socket.close();
        }
    }
}
