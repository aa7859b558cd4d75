package dev.rowpost.sink.http;

import java.io.IOException;
import java.net.ProtocolException;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.time.Duration;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.http.impl.DefaultConnectionReuseStrategy;
import org.apache.hc.core5.http.impl.io.DefaultBHttpClientConnection;
import org.apache.hc.core5.http.impl.io.DefaultHttpResponseParser;
import org.apache.hc.core5.http.io.support.ClassicRequestBuilder;
import org.apache.hc.core5.http.message.LazyLaxLineParser;
import org.apache.hc.core5.http.message.MessageSupport;
import org.apache.hc.core5.http.protocol.DefaultHttpProcessor;
import org.apache.hc.core5.http.protocol.HttpCoreContext;
import org.apache.hc.core5.http.protocol.HttpProcessor;
import org.apache.hc.core5.http.protocol.RequestContent;
import org.apache.hc.core5.http.protocol.RequestTargetHost;
import org.apache.hc.core5.http.protocol.RequestUserAgent;
import org.apache.hc.core5.util.CharArrayBuffer;
import org.jspecify.annotations.Nullable;

/**
 * HTTP/1.1 on one socket. It also gets a status from servers that break HTTP's rules, since a request whose status is
 * lost is sent again.
 */
final class Connection {
    private static final Duration TEST_AFTER = Duration.ofMillis(500);

    private static final Http1Config LIMITS = Http1Config.custom()
            .setMaxLineLength(32 * 1024)
            .setMaxHeaderCount(256)
            .build();

    private static final HttpProcessor USUAL_HEADERS =
            new DefaultHttpProcessor(new RequestTargetHost(), new RequestContent(), new RequestUserAgent("Rowpost"));

    private final DefaultBHttpClientConnection http =
            new DefaultBHttpClientConnection(LIMITS, null, null, null, null, null, limits -> new Parser());
    private final Server server;
    private final Socket tcp;
    private final Socket stream;
    private boolean reusable;
    private long usedAt = System.nanoTime();

    /** The {@code stream} is {@code tcp} itself, or TLS on top of it. */
    Connection(Server server, Socket tcp, Socket stream) throws IOException {
        this.server = server;
        this.tcp = tcp;
        this.stream = stream;
        http.bind(stream);
    }

    Server server() {
        return server;
    }

    /** Closing this ends a read or a write on any thread, which closing a TLS socket would wait for. */
    Socket socket() {
        return tcp;
    }

    /** Returns once the response's headers have come. Takes the time limit of each read, or 0 for none. */
    ClassicHttpResponse send(ClassicHttpRequest original, int readMillis) throws IOException {
        stream.setSoTimeout(readMillis);
        ClassicHttpRequest request = ClassicRequestBuilder.copy(original)
                .setAbsoluteRequestUri(server.proxy().isPresent() && !server.secure())
                .build();
        HttpCoreContext context = HttpCoreContext.create();
        try {
            USUAL_HEADERS.process(request, request.getEntity(), context);
            boolean whole = write(request);
            ClassicHttpResponse response;
            do {
                response = http.receiveResponseHeader();
            } while (response.getCode() < 200);
            reusable = findBody(request, response)
                    && whole
                    && DefaultConnectionReuseStrategy.INSTANCE.keepAlive(request, response, context);
            usedAt = System.nanoTime();
            return response;
        } catch (HttpException e) {
            // Its message may quote the answer.
            throw new ProtocolException("the answer isn't HTTP");
        }
    }

    private boolean write(ClassicHttpRequest request) throws HttpException {
        try {
            http.sendRequestHeader(request);
            http.sendRequestEntity(request);
            http.flush();
            return true;
        } catch (IOException e) {
            // A server may answer and close before it has read a large body. If it hasn't answered, the read fails too.
            return false;
        }
    }

    /** Returns false, and gives the response no body, if the headers don't say where the body ends. */
    private boolean findBody(ClassicHttpRequest request, ClassicHttpResponse response) throws IOException {
        try {
            if (MessageSupport.canResponseHaveBody(request.getMethod(), response)) {
                http.receiveResponseEntity(response);
            }
            return true;
        } catch (HttpException e) {
            return false;
        }
    }

    /** Whether another request may follow, once the last response's body is read to its end. */
    boolean isReusable() {
        return reusable;
    }

    boolean isIdleFor(Duration time) {
        return System.nanoTime() - usedAt > time.toNanos();
    }

    /**
     * Whether the server has closed this idle connection, or has written to it. Some send a 408 before they close, which
     * would pass for the next request's answer. A connection that was in use a moment ago isn't tested.
     */
    boolean isStale() {
        if (!isIdleFor(TEST_AFTER)) {
            return false;
        }
        try {
            stream.setSoTimeout(1);
            int unused = stream.getInputStream().read();
            return true;
        } catch (IOException e) {
            return !(e instanceof SocketTimeoutException);
        }
    }

    void close() {
        try {
            tcp.close();
        } catch (IOException e) {
            // It was lost already.
        }
    }

    /** Skips the end of the previous body, which a server leaves if its Content-Length counts characters and not bytes. */
    private static final class Parser extends DefaultHttpResponseParser {
        Parser() {
            super(LIMITS, new LazyLaxLineParser(), null);
        }

        @Override
        protected @Nullable ClassicHttpResponse createMessage(CharArrayBuffer line) throws IOException, HttpException {
            int start = line.toString().indexOf("HTTP/1.");
            if (start < 0) {
                return null;
            }
            CharArrayBuffer rest = new CharArrayBuffer(line.length());
            rest.append(line, start, line.length() - start);
            return super.createMessage(rest);
        }
    }
}
