package dev.rowpost.sink.opensearch;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rowpost.api.Options;
import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.sink.Failures;
import dev.rowpost.sink.http.HttpEndpoint;
import dev.rowpost.sink.http.HttpOptions;
import dev.rowpost.sink.http.HttpReply;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeoutException;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.MissingNode;

/** The REST API of one cluster. */
final class Cluster {
    /** Above the largest document, which {@code http.max_content_length} keeps to 100 MB by default. */
    private static final int REPLY_BYTES = 128 << 20;

    /** Reads any document that a row can become, and keeps every digit. */
    static final JsonMapper JSON = JsonMapper.builder(JsonFactory.builder()
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxNestingDepth(Integer.MAX_VALUE)
                            .maxStringLength(REPLY_BYTES)
                            .maxNameLength(REPLY_BYTES)
                            .maxNumberLength(200_000)
                            .build())
                    .build())
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .build();

    private final HttpEndpoint endpoint;
    private final String base;

    Cluster(Options options, Duration timeout) {
        HttpOptions http = new HttpOptions(options, Set.of("content-type"));
        options.text("api_key").ifPresent(key -> http.addHeader("api_key", "Authorization", "ApiKey " + key));
        if (http.url().getRawQuery() != null) {
            throw options.invalid("url", "must be the cluster's address, with nothing after a question mark");
        }
        base = http.url().toString().replaceFirst("/+$", "");
        endpoint = new HttpEndpoint(http, timeout);
    }

    /** Starts a request, which ends within the limit. */
    CompletableFuture<HttpReply> start(
            String method, String path, String contentType, @Nullable HttpEntity body, Duration limit) {
        ClassicHttpRequest request = endpoint.request(method, URI.create(base + path), contentType)
                .setEntity(body)
                .build();
        return endpoint.send(request, limit, REPLY_BYTES);
    }

    /** An index's name as one segment of a path. */
    static String segment(String index) {
        return URLEncoder.encode(index, UTF_8);
    }

    /**
     * Sends a request, and returns whatever the answer is.
     *
     * @throws IOException if the cluster was reached but gave no complete answer in time
     */
    HttpReply send(String method, String path, String contentType, @Nullable HttpEntity body, Duration limit)
            throws IOException {
        try {
            return start(method, path, contentType, body, limit).join();
        } catch (CompletionException e) {
            Throwable cause = HttpEndpoint.cause(e);
            endpoint.unreachable(cause).ifPresent(outage -> {
                throw outage;
            });
            throw new IOException(
                    cause instanceof TimeoutException
                            ? endpoint + " didn't answer within " + limit.toMillis() + "ms"
                            : endpoint + " gave no complete answer ("
                                    + cause.getClass().getSimpleName() + ")",
                    cause);
        }
    }

    /**
     * Sends a request that carries no event, so that any failure is an outage.
     *
     * @param tolerated the types of error that are returned like any other answer
     */
    JsonNode call(String method, String path, @Nullable Object body, Duration limit, String... tolerated) {
        HttpEntity content = body == null ? null : new ByteArrayEntity(JSON.writeValueAsBytes(body), null);
        HttpReply reply;
        try {
            reply = send(method, path, "application/json", content, limit);
        } catch (IOException e) {
            throw new SinkUnavailableException(String.valueOf(e.getMessage()), e);
        }
        JsonNode answer = parse(reply);
        String error = answer.path("error").path("type").asString("");
        if (reply.isSuccess() ? answer.isObject() : Set.of(tolerated).contains(error)) {
            return answer;
        }
        if (reply.isSuccess()) {
            throw unexpectedReply();
        }

        String request = method + " " + path.replaceFirst("\\?.*", "");
        throw reply.outage(" (" + request + (error.isEmpty() ? "" : ": " + error) + ")");
    }

    /** The reply's JSON, or a missing node if it is something else. */
    static JsonNode parse(HttpReply reply) {
        try {
            return JSON.readTree(reply.body());
        } catch (JacksonException e) {
            return MissingNode.getInstance();
        }
    }

    HttpEndpoint endpoint() {
        return endpoint;
    }

    void close() {
        endpoint.close();
    }

    SinkUnavailableException unexpectedReply() {
        return Failures.outage(
                endpoint + " doesn't answer as OpenSearch or Elasticsearch does", "Check the sink's url");
    }
}
