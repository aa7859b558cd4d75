package dev.rowpost.sink.webhook;

import static dev.rowpost.sink.ScriptedBatch.UNANSWERED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.awaitility.Awaitility.await;

import dev.rowpost.api.ConfigurationException;
import dev.rowpost.api.Event;
import dev.rowpost.api.Options;
import dev.rowpost.api.Sink;
import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.sink.Receiver;
import dev.rowpost.sink.Receiver.Reply;
import dev.rowpost.sink.Receiver.Request;
import dev.rowpost.sink.ScriptedBatch;
import dev.rowpost.testing.TestEvents;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class WebhookSinkTest {
    private static final TestEvents ITEMS = TestEvents.table("public", "items", "id bigint", "name text");
    private static final String SECRET = "c2VjcmV0LW9mLXRoZS10ZXN0cy0wMDAwMDAwMDAx";
    private static final String OLD_SECRET = "c2VjcmV0LW9mLXRoZS10ZXN0cy0wMDAwMDAwMDAw";

    @AutoClose
    private final Receiver receiver = Receiver.start();

    @Test
    void postsTheEventSignedWithEachSecret() throws Exception {
        Event event = ITEMS.insert(7, "やかん 🫖 \"100%s\"\r\nX-Injected: 1");
        Sink sink = sink(Map.of("secret", "whsec_" + SECRET, "previous_secret", OLD_SECRET));

        ScriptedBatch.of(event).sendTo(sink).assertDelivered();

        Request request = receiver.requests().get(0);
        assertThat(request.method() + " " + request.target()).isEqualTo("POST /hook?token=hush");
        assertThat(request.body()).isEqualTo(event.json());
        assertThat(request.headers().getFirst("Content-Type")).isEqualTo("application/json");
        assertThat(request.headers().getFirst("webhook-id")).isEqualTo(event.id());
        assertThat(request.headers().getFirst("webhook-signature").split(" "))
                .containsExactly(signature(SECRET, request), signature(OLD_SECRET, request));
    }

    @Test
    void sendsTheUsersHeadersAndTheLoginOfTheUrl() throws Exception {
        String url = receiver.url().replace("//", "//ann:p%40ss@");

        batch(1).sendTo(sink(Map.of("url", url, "headers", Map.of("X-Tenant", "north"))));

        Request request = receiver.requests().get(0);
        assertThat(request.headers().getFirst("X-Tenant")).isEqualTo("north");
        assertThat(request.headers().getFirst("Authorization")).isEqualTo("Basic YW5uOnBAc3M=");
        assertThat(request.headers().containsKey("webhook-signature")).isFalse();
    }

    @ParameterizedTest
    @CsvSource({
        "200,DELIVERED",
        "202,DELIVERED",
        "400,REJECTED",
        "409,REJECTED",
        "413,REJECTED",
        "422,REJECTED",
        "408,RETRY",
        "500,RETRY"
    })
    void answersByTheStatus(int status, String kind) throws Exception {
        receiver.answer(request -> Reply.of(status, "the receiver's words"));

        ScriptedBatch batch = batch(1).sendTo(sink(Map.of()));

        assertThat(batch.kinds()).containsExactly(kind);
        assertThat(batch.message(0)).isEqualTo(status < 300 ? "" : "HTTP " + status + ": the receiver's words");
    }

    @ParameterizedTest
    @ValueSource(ints = {301, 307, 401, 403, 404, 410, 429, 502, 503, 504})
    void anOutagesStatusIsSummedUpWithNoSecretOrRow(int status) {
        receiver.answer(request -> new Reply(status, Map.of("Location", "/moved"), request.body()));
        ScriptedBatch batch = batch(5);

        assertThat(outage(batch, sink(Map.of("concurrency", 1))))
                .hasMessageStartingWith("HTTP " + status + "; ")
                .hasMessageNotContainingAny("hush", "item");
        assertThat(batch.kinds()).containsOnly(UNANSWERED);
        assertThat(receiver.requests()).as("no redirect is followed").hasSize(5);
    }

    @ParameterizedTest
    @CsvSource({"120,120", "soon,0", "-5,0", "99999999999999999999999,86400", "'Sun, 06 Nov 1994 08:49:37 GMT',0"})
    void passesOnRetryAfter(String header, long seconds) {
        receiver.answer(request -> new Reply(429, Map.of("Retry-After", header), ""));

        assertThat(outage(batch(1), sink(Map.of())).retryAfter()).hasSeconds(seconds);
    }

    @Test
    void readsRetryAfterAsADate() {
        Instant before = Instant.now().truncatedTo(ChronoUnit.SECONDS);
        Instant due = before.plusSeconds(3600);
        String date = DateTimeFormatter.RFC_1123_DATE_TIME.format(due.atOffset(ZoneOffset.UTC));
        receiver.answer(request -> new Reply(503, Map.of("Retry-After", date), ""));

        Duration delay = outage(batch(1), sink(Map.of())).retryAfter();

        assertThat(due.minus(delay)).isBetween(before, Instant.now());
    }

    @Test
    void aRefusedConnectionIsAnOutageThatACheckFindsWithoutARequest() {
        Sink sink = sink(Map.of());
        sink.check(List.of());
        assertThat(receiver.requests()).isEmpty();
        receiver.close();

        assertThatExceptionOfType(SinkUnavailableException.class).isThrownBy(() -> sink.check(List.of()));
        assertThat(outage(batch(3), sink)).hasMessageContaining("can't connect to http://127.0.0.1:");
    }

    @Test
    void trustsOnlyTheGivenAuthority(@TempDir Path folder) throws Exception {
        Path pem = folder.resolve("ca.pem");
        try (Receiver secure = Receiver.startWithTls(pem)) {
            assertThat(outage(batch(1), sink(Map.of("url", secure.url())))).hasMessageContaining("ca_file");
            assertThat(secure.requests()).isEmpty();

            batch(1).sendTo(sink(Map.of("url", secure.url(), "ca_file", pem))).assertDelivered();
        }
    }

    @Test
    void keepsAsManyRequestsInFlightAsConcurrencyAllows() throws Exception {
        CyclicBarrier four = new CyclicBarrier(4);
        AtomicInteger inFlight = new AtomicInteger();
        AtomicInteger most = new AtomicInteger();
        receiver.answer(request -> {
            most.accumulateAndGet(inFlight.incrementAndGet(), Math::max);
            four.await();
            inFlight.decrementAndGet();
            return Reply.OK;
        });

        batch(40).sendTo(sink(Map.of("concurrency", 4))).assertDelivered();

        assertThat(most).hasValue(4);
    }

    @Test
    void aSlowEventHoldsUpNoOther() throws Exception {
        CountDownLatch all = new CountDownLatch(20);
        receiver.answer(request -> {
            all.countDown();
            if (request.body().contains("\"item 0\"")) {
                all.await();
            }
            return Reply.OK;
        });

        batch(20).sendTo(sink(Map.of("concurrency", 2))).assertDelivered();
    }

    @Test
    void startsNothingOnceToldToWrapUp() throws Exception {
        ScriptedBatch batch = batch(3);
        receiver.answer(request -> {
            batch.wrapUp();
            return Reply.OK;
        });

        assertThat(batch.sendTo(sink(Map.of("concurrency", 1))).kinds())
                .containsExactly("DELIVERED", UNANSWERED, UNANSWERED);
    }

    @Test
    void silencePastTheTimeoutSpendsAnAttempt() throws Exception {
        receiver.answer(request -> Reply.never());

        Sink sink = sink(Map.of("timeout", "600ms"));

        // Connecting gets half of the timeout, and on a busy machine may need another try.
        ScriptedBatch batch = await().ignoreException(SinkUnavailableException.class)
                .until(() -> batch(1).sendTo(sink), sent -> true);
        assertThat(batch.kinds()).containsExactly("RETRY");
        assertThat(batch.message(0)).endsWith("didn't answer within 600ms");
    }

    @Test
    void silenceForAWholeClaimSpendsAnAttemptToo() throws Exception {
        receiver.answer(request -> Reply.never());
        Sink sink = sink(Map.of());

        ScriptedBatch batch = batch(1).alwaysLeft(Duration.ofMillis(600)).sendTo(sink);

        assertThat(batch.kinds()).containsExactly("RETRY");
        assertThat(batch.message(0)).contains("claim_timeout");
    }

    @Test
    void aRequestThatStartedLateAndMetTheDeadlineSpendsNone() throws Exception {
        ScriptedBatch batch = batch(2);
        receiver.answer(request -> {
            if (receiver.requests().size() > 1) {
                return Reply.never();
            }
            batch.within(Duration.ofMillis(500));
            return Reply.OK;
        });

        assertThat(batch.sendTo(sink(Map.of("concurrency", 1))).kinds()).containsExactly("DELIVERED", UNANSWERED);
    }

    @Test
    void oneHangUpIsTakenForAClosedConnection() throws Exception {
        receiver.answer(request -> {
            if (receiver.requests().size() == 1) {
                throw new IOException();
            }
            return Reply.OK;
        });

        batch(1).sendTo(sink(Map.of())).assertDelivered();
    }

    @Test
    void aSecondHangUpSpendsAnAttempt() throws Exception {
        receiver.answer(request -> {
            throw new IOException();
        });

        assertThat(batch(1).sendTo(sink(Map.of())).kinds()).containsExactly("RETRY");
        assertThat(receiver.requests()).hasSize(2);
    }

    @Test
    void readsOnlyTheStartOfAHugeReply() throws Exception {
        String huge = "x".repeat(10 << 20);
        receiver.answer(request -> Reply.of(request.body().contains("item 0") ? 400 : 200, huge));

        ScriptedBatch batch = batch(2).sendTo(sink(Map.of()));

        assertThat(batch.kinds()).containsExactly("REJECTED", "DELIVERED");
        assertThat(batch.message(0)).isEqualTo("HTTP 400: " + "x".repeat(2000));
    }

    @Test
    void anEventOverTheSizeLimitFailsUnsent() throws Exception {
        ScriptedBatch batch = ScriptedBatch.of(ITEMS.insert(1, "x".repeat(2000)), ITEMS.insert(2, "small"))
                .sendTo(sink(Map.of("max_body_bytes", 1024, "concurrency", 1)));

        assertThat(batch.kinds()).containsExactly("REJECTED", "DELIVERED");
        assertThat(batch.message(0)).contains("raise max_body_bytes");
        assertThat(receiver.requests()).hasSize(1);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            url             | 127.0.0.1/hush           | url must start with http
            url             | http://127.0.0.1/a hush  | url is not a URL
            url             | http://127.0.0.1/#hush   | url needs a host
            url             | http://a_node:x/hush     | url is not a URL
            secret          | hush!                     | secret must be base64
            secret          | whsec_                   | secret must be base64
            previous_secret | hush                     | previous_secret needs a secret
            password        | hush                     | username is missing
            ca_file         | hush.pem                 | ca_file needs a url that starts with https
            concurrency     | 0                        | concurrency must be a whole number
            timeout         | 30                       | timeout must be a duration
            """)
    void refusesABadOptionWithoutQuotingIt(String key, String value, String message) {
        assertThatExceptionOfType(ConfigurationException.class)
                .isThrownBy(() -> sink(Map.of(key, value)))
                .withMessageStartingWith("sink." + message)
                .withMessageNotContaining("hush");
    }

    @Test
    void refusesHeadersThatItCouldNotSend() {
        for (Map<String, String> headers : List.of(
                Map.of("X-Key", "hush\r\nX-Other: 1"),
                Map.of("Bearer hush", ""),
                Map.of("Host", "hush"),
                Map.of("Webhook-Id", "hush"))) {
            assertThatExceptionOfType(ConfigurationException.class)
                    .isThrownBy(() -> sink(Map.of("headers", headers)))
                    .withMessageStartingWith("sink.headers")
                    .withMessageNotContaining("hush");
        }
    }

    private Sink sink(Map<String, ?> options) {
        Map<String, Object> all = new HashMap<>(options);
        all.putIfAbsent("url", receiver.url() + "/hook?token=hush");
        return new WebhookSinkProvider().create(new Options("sink", all));
    }

    private static ScriptedBatch batch(int size) {
        return new ScriptedBatch(IntStream.range(0, size)
                .mapToObj(id -> ITEMS.insert(id, "item " + id))
                .toList());
    }

    private static SinkUnavailableException outage(ScriptedBatch batch, Sink sink) {
        return catchThrowableOfType(SinkUnavailableException.class, () -> batch.sendTo(sink));
    }

    /** As a receiver without the library would work it out. */
    private static String signature(String secret, Request request) throws Exception {
        Mac mac = Mac.getInstance("HmacSHA256");
        mac.init(new SecretKeySpec(Base64.getDecoder().decode(secret), "HmacSHA256"));
        String signed = request.headers().getFirst("webhook-id") + "."
                + request.headers().getFirst("webhook-timestamp") + "." + request.body();
        return "v1," + Base64.getEncoder().encodeToString(mac.doFinal(signed.getBytes(UTF_8)));
    }
}
