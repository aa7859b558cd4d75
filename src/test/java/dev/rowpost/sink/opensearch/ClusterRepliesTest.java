package dev.rowpost.sink.opensearch;

import static dev.rowpost.sink.ScriptedBatch.UNANSWERED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.awaitility.Awaitility.await;

import dev.rowpost.api.Options;
import dev.rowpost.api.Sink;
import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.sink.Receiver;
import dev.rowpost.sink.Receiver.Reply;
import dev.rowpost.sink.ScriptedBatch;
import dev.rowpost.testing.TestEvents;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a lone, healthy node without security can't be made to answer. */
class ClusterRepliesTest {
    private static final TestEvents ITEMS = TestEvents.table("public", "items", "id bigint", "name text");
    private static final String CREATED = "{\"index\":{\"status\":201}}";

    @AutoClose
    private final Receiver cluster = Receiver.start();

    private final ScriptedBatch batch = ScriptedBatch.of(ITEMS.insert(1, "first"), ITEMS.insert(2, "second"));

    @Test
    void anItemThatMeetsBackPressureWaitsAndSpendsNoAttempt() {
        onBulk(request ->
                items(CREATED, "{\"index\":{\"status\":429,\"error\":{\"type\":\"rejected_execution_exception\"}}}"));

        assertOutage(sink(Map.of()), "HTTP 429, rejected_execution_exception");
        assertThat(batch.kinds()).containsExactly("DELIVERED", UNANSWERED);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            401 | ''                                   | check the sink's credentials
            503 | ''                                   | HTTP 503
            429 | {"error":{"reason":"[coordinating_operation_bytes=9, max_coordinating_and_primary_bytes=10]"}} | HTTP 429
            200 | <html>Sign in</html>                 | doesn't answer as OpenSearch
            200 | {"items":[{"index":{"status":201}}]} | doesn't answer as OpenSearch
            """)
    void marksNothingOnARefusalOrAPartialReply(int status, String body, String message) {
        onBulk(request -> Reply.of(status, body));

        assertOutage(sink(Map.of()), message);
        assertThat(batch.kinds()).containsOnly(UNANSWERED);
    }

    @Test
    void findsTheDocumentOnWhichTheConnectionBreaks() throws Exception {
        onBulk(request -> {
            if (request.body().contains("first")) {
                throw new IOException();
            }
            return items(CREATED);
        });

        assertThat(batch.sendTo(sink(Map.of())).kinds()).containsExactly("RETRY", "DELIVERED");
    }

    @Test
    void aDocumentThatOutlastsAWholeClaimSpendsAnAttempt() throws Exception {
        onBulk(request -> Reply.never());
        Sink sink = sink(Map.of());

        assertThat(outlastAClaim(sink)).containsOnly(UNANSWERED);
        assertThat(outlastAClaim(sink)).containsExactly("RETRY", UNANSWERED);
    }

    /** The claim ends with its first write. It is tried again if the look-up before that write runs out of time. */
    private List<String> outlastAClaim(Sink sink) {
        return await().ignoreException(SinkUnavailableException.class)
                .until(
                        () -> {
                            ScriptedBatch claim = new ScriptedBatch(batch.events()).alwaysLeft(Duration.ofMillis(500));
                            return claim.onConfirm(claim::wrapUp).sendTo(sink).kinds();
                        },
                        kinds -> true);
    }

    @Test
    void sendsItsCredentialsUnderTheUrlsPath() throws Exception {
        onBulk(request -> items(CREATED, CREATED));

        batch.sendTo(sink(Map.of("url", cluster.url() + "/search/", "api_key", "a2V5")))
                .assertDelivered();
        batch.sendTo(sink(Map.of("url", cluster.url() + "/search", "username", "ann", "password", "p@ss")));

        assertThat(cluster.requests()).allMatch(request -> request.target().startsWith("/search/_"));
        assertThat(cluster.requests())
                .extracting(request -> request.headers().getFirst("Authorization"))
                .containsExactly("ApiKey a2V5", "ApiKey a2V5", "Basic YW5uOnBAc3M=", "Basic YW5uOnBAc3M=");
    }

    private void onBulk(Receiver.Script script) {
        cluster.answer(request -> request.target().contains("/_bulk")
                ? script.answer(request)
                : Reply.of(200, "{\"indices\":[{\"name\":\"items\",\"attributes\":[\"open\"]}]}"));
    }

    private static Reply items(String... results) {
        return Reply.of(200, "{\"items\":[" + String.join(",", results) + "]}");
    }

    private Sink sink(Map<String, ?> options) {
        Map<String, Object> all = new HashMap<>(options);
        all.putIfAbsent("url", cluster.url());
        return new OpenSearchSink(new Options("sink", all));
    }

    private void assertOutage(Sink sink, String message) {
        assertThatExceptionOfType(SinkUnavailableException.class)
                .isThrownBy(() -> batch.sendTo(sink))
                .withMessageContaining(message);
    }
}
