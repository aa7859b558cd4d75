package dev.rowpost.sink.webhook;

import static dev.rowpost.sink.webhook.Customers.isSignedWith;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.rowpost.sink.Receiver.Reply;
import dev.rowpost.sink.Receiver.Request;
import dev.rowpost.sink.http.Resolver;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.tools.Child;
import dev.rowpost.tools.Session;
import dev.rowpost.worker.SteppedWorker;
import java.net.InetAddress;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Deliveries to customers' endpoints. */
class EndpointsTest {
    private static final Reply COME_BACK_TOMORROW = new Reply(503, Map.of("Retry-After", "80000"), "closed");

    @AutoClose
    private static final TestDatabase DB = TestDatabase.migrated();

    private static final DataSource POOL = DB.pool();

    @AutoClose
    private final Customers hooks = new Customers(DB, POOL);

    @Test
    void eachCustomerGetsTheirOwnEventsWithTheirOwnSignatureAndHeaders() throws Exception {
        String ofAnn = hooks.add("ann");
        String ofBen = hooks.add("ben");
        DB.run(
                "SELECT rowpost.set_endpoint(?, 'ann', ?, headers => '{\"X-Token\": \"a\", \"x-app\": \"mine\"}')",
                hooks.queue,
                hooks.receiver.url() + "/ann");
        hooks.emit("ann", 1, 1).emit("ben", 1).emit("nobody", 1);

        hooks.worker(Map.of("headers", Map.of("X-App", "shop")), Customers.LOOPBACK)
                .drain();

        assertThat(hooks.bodiesAt("ann")).containsExactly("1", "2");
        Request toAnn = hooks.requestsTo("ann").get(0);
        Request toBen = hooks.requestsTo("ben").get(0);
        assertThat(List.of(isSignedWith(ofAnn, toAnn), isSignedWith(ofBen, toBen)))
                .containsOnly(true);
        assertThat(List.of(isSignedWith(ofBen, toAnn), isSignedWith(ofAnn, toBen)))
                .containsOnly(false);
        assertThat(toAnn.headers().get("X-Token")).containsExactly("a");
        assertThat(toAnn.headers().get("X-App")).containsExactly("shop");
        assertThat(toBen.headers().containsKey("X-Token")).isFalse();
        assertThat(hooks.events("route, status"))
                .containsExactly("ann|processed", "ann|processed", "ben|processed", "nobody|skipped");
        assertThat(hooks.endpoint("ann", "state, waiting, last_success_at IS NOT NULL"))
                .isEqualTo("active|0|t");
    }

    @Test
    void typesChooseEmittedEventsAndTables() {
        DB.run(
                        "CREATE TABLE invoices (n int PRIMARY KEY, customer text); CREATE TABLE notes (LIKE invoices INCLUDING ALL)")
                .run("SELECT rowpost.capture(?, t) FROM unnest('{invoices,notes}'::regclass[]) t", hooks.queue)
                .run(
                        "SELECT rowpost.set_endpoint(?, 'ann', ?, types => '{order.*, user, invoices}')",
                        hooks.queue,
                        hooks.receiver.url() + "/ann");
        List.of("order.paid", "orders", "user", "user.new").forEach(type -> hooks.emitAs(type, "ann", 1));
        DB.run("INSERT INTO invoices VALUES (5, 'ann'); INSERT INTO notes VALUES (6, 'ann')");

        hooks.worker().drain();

        assertThat(hooks.bodiesAt("ann")).containsExactlyInAnyOrder("1", "3", "5");
    }

    @Test
    void aRowThatChangesItsCustomerDoesNotShowItsOldValuesToTheNewOne() {
        DB.run("""
                CREATE TABLE by_id (id int PRIMARY KEY, customer text NOT NULL, note text, UNIQUE (customer, id));
                CREATE TABLE by_customer (LIKE by_id INCLUDING ALL)""")
                .run(
                        "SELECT rowpost.capture(?, 'by_id'), rowpost.capture(?, 'by_customer', key => '{customer, id}')",
                        hooks.queue,
                        hooks.queue);
        List.of("ann", "ben").forEach(hooks::add);
        for (String table : List.of("by_id", "by_customer")) {
            DB.run("""
                    INSERT INTO %1$s VALUES (1, 'ann', 'first of ann'); UPDATE %1$s SET note = 'second of ann';
                    UPDATE %1$s SET customer = 'ben', note = 'of ben'""".formatted(table));
        }

        hooks.worker(Map.of(), Customers.LOOPBACK, Map.of("route", "(.after // .before).customer"))
                .drain();

        assertThat(hooks.bodiesAt("ben"))
                .hasSize(2)
                .allSatisfy(body ->
                        assertThat(body).contains("of ben", "\"before\":null").doesNotContain("of ann"));
        assertThat(hooks.bodiesAt("ann"))
                .hasSize(5)
                .filteredOn(body -> body.contains("first of ann") && body.contains("second of ann"))
                .hasSize(2);
    }

    @Test
    void aCorrectedUrlIsUsedWhileTheOldOneHangs() {
        CompletableFuture<Reply> late = new CompletableFuture<>();
        hooks.receiver.answer(request -> request.target().equals("/old") ? late.join() : Reply.OK);
        hooks.set("ann", hooks.receiver.url() + "/old");
        SteppedWorker worker = hooks.emit("ann", 1).worker(Map.of("concurrency", 1), Customers.LOOPBACK);
        try {
            worker.pass();
            hooks.add("ann");
            hooks.emit("ann", 2);

            await().pollInSameThread().untilAsserted(() -> {
                worker.pass();
                assertThat(hooks.bodiesAt("ann")).containsExactly("2");
            });
        } finally {
            late.complete(Reply.OK);
        }
    }

    @Test
    void aRotationSignsWithBothSecretsForItsOverlap() throws Exception {
        String first = hooks.add("ann");
        String second = hooks.call("rotate_endpoint_secret", "ann");
        SteppedWorker worker = hooks.emit("ann", 1).worker();
        worker.drain();
        String third = DB.text("SELECT rowpost.rotate_endpoint_secret(?, 'ann', '0')", hooks.queue);
        hooks.emit("ann", 1);
        worker.drain();

        List<Request> requests = hooks.requestsTo("ann");
        assertThat(List.of(
                        isSignedWith(first, requests.get(0)),
                        isSignedWith(second, requests.get(0)),
                        isSignedWith(third, requests.get(1))))
                .containsOnly(true);
        assertThat(requests.get(1).headers().getFirst("webhook-signature")).doesNotContain(" ");
    }

    @Test
    void anyNumberOfFailingEndpointsIsNoOutageAndFailsNoEvent() {
        hooks.receiver.answer(request -> request.target().equals("/up") ? Reply.OK : Reply.of(500, "oops"));
        String refusing = "http://127.0.0.1:" + Child.freePort();
        for (int n = 0; n < 24; n++) {
            hooks.set("down" + n, n % 2 == 0 ? refusing : hooks.receiver.url() + "/down");
            hooks.emit("down" + n, 1, 1);
        }
        SteppedWorker worker = hooks.worker();
        worker.drain();
        hooks.add("up");
        hooks.emit("up", 1);
        hooks.skipDelays();
        worker.drain();

        assertThat(worker.breakerState(hooks.queue)).isEqualTo("closed");
        assertThat(hooks.bodiesAt("up")).containsExactly("49");
        assertThat(hooks.events("reason, attempts")).containsOnly("route_down|0", "behind_key|0", "|0");
        assertThat(hooks.endpoint("down1", "state, waiting, last_error")).isEqualTo("failing|2|HTTP 500: oops");
        assertThat(DB.text("SELECT endpoints_failing, outage FROM rowpost.queues WHERE queue = ?", hooks.queue))
                .isEqualTo("24|");
        assertThat(DB.problems()).anyMatch(problem -> problem.startsWith("24 endpoints are failing"));
    }

    @Test
    void anEndpointThatHangsKeepsOnlyItsOwnSlotsAndThenGetsEverything() {
        CountDownLatch release = new CountDownLatch(1);
        hooks.receiver.answer(request -> {
            if (request.target().startsWith("/hangs")) {
                release.await();
            }
            return Reply.OK;
        });
        // More hang than there are shared slots.
        for (int n = 0; n < 10; n++) {
            hooks.add("hangs" + n);
            hooks.emit("hangs" + n, 1, 2, 3);
        }
        hooks.add("hangs-on-large");
        DB.run(
                "SELECT rowpost.emit(?, 'large', 'k', jsonb_build_object('customer', 'hangs-on-large', 'n', repeat('x', 1100000)))",
                hooks.queue);
        hooks.add("up");
        SteppedWorker worker = hooks.emit("up", 1).worker(Map.of("concurrency", 1), Customers.LOOPBACK);

        await().until(() -> worker.pass() >= 0 && hooks.receiver.requests().size() == 12);
        assertThat(hooks.bodiesAt("up")).containsExactly("31");

        release.countDown();
        await().until(() -> {
            hooks.skipDelays();
            worker.drain();
            return hooks.events("status").stream().allMatch("processed"::equals);
        });
        assertThat(hooks.receiver.requests()).hasSize(32);
    }

    @Test
    void aLongOutageIsProbedSeldomAndEndsWithAnyEventThatGetsThrough() {
        hooks.add("ann");
        hooks.receiver.answer(request -> Reply.of(503, ""));
        hooks.emit("ann", 1, 2, 3).worker().drain();
        hooks.hasFailedFor("ann", "1 day");
        hooks.skipDelays();
        SteppedWorker restarted = hooks.worker();
        restarted.drain();

        assertThat(hooks.events("next_attempt_at > now() + '5 min'")).containsExactlyInAnyOrder("t", "", "");

        hooks.receiver.answer(request -> Reply.OK);
        hooks.emit("ann", 4);
        restarted.drain();

        assertThat(hooks.events("status")).containsOnly("processed");
        assertThat(hooks.endpoint("ann", "state, failing_since, last_error")).isEqualTo("active||");
    }

    @Test
    void aNewUrlIsUsedAtOnceAlsoForEventsThatWereToldToWait() {
        hooks.add("ann");
        hooks.receiver.answer(request -> request.target().equals("/ann") ? COME_BACK_TOMORROW : Reply.OK);
        SteppedWorker worker = hooks.emit("ann", IntStream.range(0, 14).boxed().toArray())
                .worker(Map.of("concurrency", 20), Customers.LOOPBACK);
        worker.drain();

        assertThat(hooks.set("ann", hooks.receiver.url() + "/new"))
                .as("it makes no new secret")
                .isEmpty();
        worker.drain();

        assertThat(hooks.bodiesAt("new")).hasSize(14);
    }

    @Test
    void theOldUrlsAnswerDoesNotCountAgainstTheNewOne() {
        hooks.add("ann");
        Session application = DB.session();
        hooks.receiver.answer(request -> {
            if (request.target().equals("/new")) {
                return Reply.OK;
            }
            application.run("SELECT rowpost.set_endpoint(?, 'ann', ?)", hooks.queue, hooks.receiver.url() + "/new");
            return Reply.of(410, "");
        });
        SteppedWorker worker = hooks.emit("ann", 1).worker();
        worker.drain();
        assertThat(hooks.endpoint("ann", "state")).isEqualTo("active");

        hooks.skipDelays();
        worker.drain();
        assertThat(hooks.bodiesAt("new")).containsExactly("1");
    }

    @Test
    void aChangeThatIsNotCommittedStopsNoClaimAndLeavesNoEventBehind() {
        hooks.add("ann");
        hooks.add("ben");
        hooks.add("cem");
        hooks.call("disable_endpoint", "ann");
        hooks.receiver.answer(request -> request.target().equals("/ben") ? COME_BACK_TOMORROW : Reply.OK);
        Session application = DB.session()
                .run("BEGIN")
                .run(
                        "SELECT rowpost.enable_endpoint(?, 'ann'), rowpost.drop_endpoint(?, 'cem')",
                        hooks.queue,
                        hooks.queue)
                .run("SELECT rowpost.set_endpoint(?, 'ben', ?)", hooks.queue, hooks.receiver.url() + "/new");
        hooks.emit("ann", 1).emit("ben", 1).emit("cem", 1).worker().drain();
        application.run("COMMIT");

        assertThat(hooks.events("status, next_attempt_at < now() + '1 min'"))
                .containsExactly("retrying|t", "retrying|t", "processed|");
    }

    @Test
    void a410DisablesTheEndpointAndEnablingItSendsEverythingInOrder() {
        hooks.add("ann");
        hooks.receiver.answer(request -> Reply.of(410, ""));
        SteppedWorker worker = hooks.emit("ann", 1, 1, 2, 3).worker();
        worker.drain();
        int requests = hooks.requestsTo("ann").size();
        hooks.emit("ann", 1, 4);
        hooks.skipDelays();
        worker.drain();

        assertThat(hooks.requestsTo("ann")).hasSize(requests);
        assertThat(hooks.endpoint("ann", "state, waiting, last_error")).isEqualTo("disabled|6|HTTP 410");
        assertThat(hooks.events("status")).containsExactly("failed", "held", "failed", "failed", "held", "failed");
        assertThat(DB.lines("SELECT problem FROM rowpost.problems WHERE queue = ?", hooks.queue))
                .singleElement()
                .asString()
                .startsWith("1 endpoint is disabled");

        hooks.receiver.answer(request -> Reply.OK);
        assertThat(hooks.call("enable_endpoint", "ann")).isEqualTo("6");
        worker.drain();

        assertThat(hooks.bodiesAt("ann").stream().skip(requests)).hasSize(6).containsSubsequence("1", "2", "5");
        assertThat(hooks.endpoint("ann", "state, waiting")).isEqualTo("active|0");
    }

    @Test
    void anEndpointIsDisabledOnceItHasFailedForGiveUpAfterAndDroppingItSkipsItsEvents() {
        hooks.add("ann");
        hooks.receiver.answer(request -> Reply.of(404, ""));
        SteppedWorker worker = hooks.emit("ann", 1, 1, 2).worker();
        worker.drain();
        for (String time : List.of("119 hours", "120 hours")) {
            assertThat(hooks.endpoint("ann", "state")).isEqualTo("failing");
            hooks.hasFailedFor("ann", time);
            hooks.skipDelays();
            worker.drain();
        }

        assertThat(hooks.endpoint("ann", "state")).isEqualTo("disabled");
        assertThat(hooks.events("reason")).containsExactly("endpoint_disabled", "behind_key", "endpoint_disabled");

        hooks.call("drop_endpoint", "ann");
        worker.drain();
        assertThat(hooks.events("status")).containsOnly("skipped");
    }

    @Test
    void anOldFailureWithNoRequestSinceDoesNotCount() {
        hooks.add("ann");
        hooks.receiver.answer(request -> Reply.of(422, ""));
        SteppedWorker worker = hooks.emit("ann", 1).worker();
        worker.drain();
        hooks.hasFailedFor("ann", "30 days");
        DB.run(
                "UPDATE rowpost._endpoint_health SET last_failure_at = failing_since WHERE failing_since < now() - interval '29 days'");
        hooks.emit("ann", 2);
        worker.drain();

        assertThat(hooks.events("reason")).containsExactly("rejected", "rejected");
        assertThat(hooks.endpoint("ann", "state, failing_since > now() - interval '1 day'"))
                .isEqualTo("failing|t");
    }

    @Test
    void byDefaultNoSpellingOfALoopbackAddressIsConnectedTo() {
        String port = hooks.receiver.url().replaceFirst(".*:", ":");
        List<String> hosts = List.of("127.0.0.1", "2130706433", "[::ffff:127.0.0.1]", "under_score.test");
        hosts.forEach(host -> {
            hooks.set(host, "http://" + host + port);
            hooks.emit(host, 1);
        });

        hooks.worker(Map.of("allow_addresses", List.of()), host -> Customers.LOOPBACK.resolve("127.0.0.1"))
                .drain();

        assertThat(hooks.receiver.requests()).isEmpty();
        assertThat(hosts)
                .allSatisfy(
                        host -> assertThat(hooks.endpoint(host, "last_error")).endsWith("its address isn't public"));
    }

    @Test
    void theAddressIsCheckedAtEachConnection() {
        AtomicInteger lookUps = new AtomicInteger();
        Resolver changing = host ->
                new InetAddress[] {InetAddress.getByName(lookUps.incrementAndGet() == 1 ? "127.0.0.1" : "127.0.0.2")};
        hooks.set("ann", hooks.receiver.url().replace("127.0.0.1", "ann.test") + "/ann");
        hooks.receiver.answer(request -> new Reply(200, Map.of("Connection", "close"), ""));

        hooks.emit("ann", 1, 1).worker(Map.of(), changing).drain();

        assertThat(hooks.bodiesAt("ann")).containsExactly("1");
        assertThat(hooks.events("last_error").get(1))
                .endsWith("its address isn't public")
                .doesNotContain("127.");
    }

    @Test
    void noRedirectIsFollowedAndAnAnswerIsKeptShortAndWithoutSecrets() {
        String secret = hooks.add("ann");
        DB.run(
                "SELECT rowpost.set_endpoint(?, 'ann', ?, headers => '{\"Authorization\": \"Bearer t0ken/of-ann\"}')",
                hooks.queue,
                hooks.receiver.url() + "/ann");
        hooks.receiver.answer(request -> new Reply(
                307,
                Map.of("Location", "/moved"),
                "t0ken/of-ann t0ken\\/of-ann t0ken%2Fof-ann " + secret + " " + "x".repeat(1 << 20)));

        hooks.emit("ann", 1).worker().drain();

        assertThat(hooks.requestsTo("moved")).isEmpty();
        assertThat(List.of(
                        hooks.endpoint("ann", "last_error"),
                        hooks.events("last_error").get(0)))
                .allSatisfy(error -> assertThat(error)
                        .contains("HTTP 307")
                        .hasSizeLessThanOrEqualTo(1000)
                        .doesNotContain("t0ken", secret.substring(6, 20)));
    }
}
