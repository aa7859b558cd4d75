package dev.rowpost.sink.http;

import java.io.IOException;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.ParseException;
import org.apache.hc.core5.http.impl.io.HttpRequestExecutor;
import org.apache.hc.core5.http.io.HttpClientConnection;
import org.apache.hc.core5.http.io.HttpResponseInformationCallback;
import org.apache.hc.core5.http.message.LazyLaxLineParser;
import org.apache.hc.core5.http.message.LineParser;
import org.apache.hc.core5.http.message.MessageSupport;
import org.apache.hc.core5.http.message.StatusLine;
import org.apache.hc.core5.http.protocol.HttpContext;
import org.apache.hc.core5.util.CharArrayBuffer;

/** Gets a status from servers that break HTTP's rules, since a request whose status is lost is sent again. */
final class LenientExecutor extends HttpRequestExecutor {
    /** Skips the end of the previous body, which a server leaves if its Content-Length counts characters and not bytes. */
    static final LineParser LINES = new LazyLaxLineParser() {
        @Override
        public StatusLine parseStatusLine(CharArrayBuffer line) throws ParseException {
            int start = Math.max(0, line.toString().indexOf("HTTP/1."));
            CharArrayBuffer rest = new CharArrayBuffer(line.length());
            rest.append(line, start, line.length() - start);
            return super.parseStatusLine(rest);
        }
    };

    @Override
    public ClassicHttpResponse execute(
            ClassicHttpRequest request,
            HttpClientConnection connection,
            HttpResponseInformationCallback unused,
            HttpContext context)
            throws IOException, HttpException {
        boolean reusable = true;
        try {
            connection.sendRequestHeader(request);
            connection.sendRequestEntity(request);
            connection.flush();
        } catch (IOException e) {
            // A server may answer and close before it has read a large body. If it hasn't answered, the read fails too.
            reusable = false;
        }
        ClassicHttpResponse response;
        do {
            response = connection.receiveResponseHeader();
        } while (response.getCode() < 200);
        try {
            if (MessageSupport.canResponseHaveBody(request.getMethod(), response)) {
                connection.receiveResponseEntity(response);
            }
        } catch (HttpException e) {
            // The headers don't say where the body ends, so it isn't read.
            reusable = false;
        }
        if (!reusable) {
            response.setHeader("Connection", "close");
        }
        return response;
    }
}
