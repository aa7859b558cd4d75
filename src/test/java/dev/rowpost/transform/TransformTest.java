package dev.rowpost.transform;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.rowpost.api.ConfigurationException;
import dev.rowpost.api.Event;
import dev.rowpost.api.Options;
import dev.rowpost.api.Sink;
import dev.rowpost.sink.NameTemplate;
import dev.rowpost.sink.Receiver;
import dev.rowpost.sink.Receiver.Reply;
import dev.rowpost.sink.Receiver.Request;
import dev.rowpost.sink.handler.HandlerSink;
import dev.rowpost.testing.MemorySink;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.TestEvents;
import dev.rowpost.testing.Workers;
import dev.rowpost.worker.SteppedWorker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TransformTest {
    @AutoClose
    private final Receiver receiver = Receiver.start();

    @AutoClose
    private final TestDatabase db = TestDatabase.migrated()
            .run("CREATE TABLE t (id int PRIMARY KEY, store text, n int DEFAULT 0)")
            .run("SELECT rowpost.create_queue('q'), rowpost.capture('q', 't')");

    private SteppedWorker worker(Sink sink, Map<String, String> transform) {
        return Workers.open(db, "q", sink, Map.of("transform", transform));
    }

    private Sink webhook(String path) {
        return Workers.sink(Map.of("type", "webhook", "url", receiver.url() + path, "headers", Map.of("X-Token", "t")));
    }

    private SteppedWorker byStore() {
        return worker(webhook("/{route}"), Map.of("route", ".after.store"));
    }

    private List<String> statuses() {
        return db.lines("SELECT status FROM rowpost.events ORDER BY id");
    }

    private long requestsTo(String path) {
        return receiver.requests().stream()
                .filter(request -> request.target().equals(path))
                .count();
    }

    @Test
    void aSkippedEventMovesOnAndAFailedOneHoldsOnlyItsKey(@TempDir Path folder) throws IOException {
        db.run("INSERT INTO t VALUES (1, 'a', 1), (2, 'a', 1)");
        db.run("UPDATE t SET n = 9 WHERE id = 1; UPDATE t SET n = 0 WHERE id = 1; UPDATE t SET n = 2");
        Path file = Files.writeString(folder.resolve("out"), "[0,0]\n[0,tru");

        worker(
                        Workers.sink(Map.of("type", "file", "path", file.toString())),
                        Map.of("when", ".after.n != 9", "body", "[.key.id, 2 / .after.n]"))
                .drain();

        assertThat(Files.readAllLines(file)).containsExactly("[0,0]", "[1,2]", "[2,2]", "[2,1]");
        assertThat(db.lines("SELECT status FROM rowpost.events WHERE key ->> 'id' = '1' ORDER BY id"))
                .containsExactly("processed", "skipped", "failed", "held");
        assertThat(db.text("SELECT last_error FROM rowpost.events WHERE status = 'failed'"))
                .startsWith("transform.body failed: ")
                .contains("zero");
    }

    @Test
    void aHandlerGetsTheBodyAsJsonAndKeepsTheRows() {
        db.run("INSERT INTO t SELECT g, 'a', g FROM generate_series(1, 12) g");
        List<String> seen = new ArrayList<>();

        worker(
                        new HandlerSink(event ->
                                seen.add(event.keyText() + " " + event.json().length())),
                        Map.of("body", "\"x\" * (1000000 + .after.n)"))
                .drain();

        assertThat(seen).hasSize(12).contains("1 1000003", "12 1000014");
    }

    @Test
    void aRouteStaysText() {
        db.run(
                "INSERT INTO t (id, store) VALUES (1, '../'), (2, 'a?b=c#d'), (3, 'x@y'), (4, E'a\\r\\nb'), (5, 'é +%2F'), (6, ''), (7, NULL), (8, '..')");

        worker(webhook("/stores/{route}/hook?s={route}"), Map.of("route", ".after.store"))
                .drain();

        assertThat(receiver.requests())
                .map(Request::target)
                .containsExactlyInAnyOrderElementsOf(
                        Stream.of("..%2F", "a%3Fb%3Dc%23d", "x%40y", "a%0D%0Ab", "%C3%A9%20%2B%252F")
                                .map(route -> "/stores/" + route + "/hook?s=" + route)
                                .toList());
        assertThat(db.lines("SELECT last_error FROM rowpost.events WHERE status = 'failed' ORDER BY id"))
                .satisfiesExactly(
                        empty -> assertThat(empty).endsWith("0 characters long"),
                        none -> assertThat(none).endsWith("this is null"),
                        dots -> assertThat(dots).contains("is . or .."));
    }

    @Test
    void aRouteInAHostIsOneLabelBeforeAFixedDomain() {
        Sink sink = Workers.sink(Map.of("type", "webhook", "url", "https://s-{route}.example.com/secret"));
        Function<String, Event> routed = route -> new TransformedEvent(
                TestEvents.table("public", "t", "id bigint").insert(1), 0, null, route, null, Map.of());

        assertThat(sink.destination(routed.apply("north-1"))).hasValue("https://s-north-1.example.com/…");
        for (String route : List.of("a.b", "a/", "a@b", "a:1", "a#", "a\n", "é", "a-", "a".repeat(62))) {
            assertThatThrownBy(() -> sink.destination(routed.apply(route)))
                    .hasMessageContaining("isn't a host's label");
        }
        for (String host : List.of(
                "{route}",
                "example.{route}",
                "a.{route}.com",
                "{route}.0.0.1",
                "example.com:{route}",
                "{route}:p@example.com")) {
            assertThatThrownBy(() -> Workers.sink(Map.of("type", "webhook", "url", "https://" + host + "/")))
                    .isInstanceOf(ConfigurationException.class);
        }
    }

    @Test
    void aRouteAddsNoPartToASubject() {
        NameTemplate.Rules rules = new NameTemplate.Rules(
                "", UnaryOperator.identity(), Pattern.compile("[^\\w.-]"), Pattern.compile("\\."), 99);
        NameTemplate subject =
                NameTemplate.routable(new Options("", Map.of()), "subject", "{table}.{route}", rules, ".");
        Event event = TestEvents.table("public", "t", "id bigint").insert(1);

        assertThat(Stream.of("a_b", "a.b", "a>b")
                        .map(route -> subject.of(new TransformedEvent(event, 0, null, route, null, Map.of()))))
                .doesNotHaveDuplicates()
                .startsWith("t.a_b")
                .allMatch(name -> name.matches("t\\.a_b(-\\w{8})?"));
    }

    @Test
    void aHeaderFromARowAddsNoOtherAndReplacesNoneOfTheSinks() {
        db.run(
                "INSERT INTO t (id, store) VALUES (1, 'north'), (2, NULL), (3, E'a\\r\\nx: y'), (4, 'é'), (5, 'x-token'), (6, 'webhook-id')");

        worker(
                        webhook("/"),
                        Map.of(
                                "headers",
                                "if .key.id < 5 then {\"x-store\": .after.store} else {(.after.store): 1} end"))
                .drain();

        assertThat(receiver.requests())
                .map(request -> request.headers().getFirst("x-store"))
                .containsExactlyInAnyOrder("north", null);
        assertThat(statuses()).containsExactly("processed", "processed", "failed", "failed", "failed", "failed");
    }

    @ParameterizedTest
    @ValueSource(ints = {503, 404, 500})
    void aRouteThatIsDownDelaysOnlyItsOwnEventsAndFailsNone(int status) {
        db.run(
                "INSERT INTO t SELECT g, CASE WHEN g <= 300 OR g % 2 = 0 THEN 'down' ELSE 'up' END FROM generate_series(1, 400) g");
        receiver.answer(request -> request.target().equals("/down") ? Reply.of(status, "") : Reply.OK);
        SteppedWorker worker = byStore();

        await().until(() -> {
            worker.pass();
            worker.finishLateRequests();
            return db.text("SELECT pending, retrying FROM rowpost.queues").equals("0|350");
        });

        assertThat(requestsTo("/up")).isEqualTo(50);
        assertThat(worker.breakerState("q")).isEqualToIgnoringCase("closed");
        assertThat(db.text("SELECT retrying, failed FROM rowpost.queues")).isEqualTo("350|0");
        assertThat(db.number("SELECT count(*) FROM rowpost.events WHERE attempts > 0"))
                .isLessThan(10);
        assertThat(db.text("SELECT problem FROM rowpost.problems"))
                .contains("wait for a route that is down, the oldest with HTTP " + status);

        receiver.answer(request -> Reply.OK);
        await().until(() -> {
            db.run("UPDATE rowpost._parked_1 SET next_attempt_at = now() WHERE next_attempt_at IS NOT NULL");
            worker.pass();
            return statuses().stream().allMatch("processed"::equals);
        });
    }

    @Test
    void aRouteThatHangsKeepsOnlyItsOwnSlots() {
        db.run("INSERT INTO t SELECT g, CASE WHEN g <= 100 THEN 'hangs' ELSE 'up' END FROM generate_series(1, 150) g");
        CountDownLatch release = new CountDownLatch(1);
        receiver.answer(request -> {
            if (request.target().equals("/hangs")) {
                release.await();
            }
            return Reply.OK;
        });
        SteppedWorker worker = byStore();

        await().until(() -> worker.pass() >= 0 && requestsTo("/up") == 50);
        assertThat(requestsTo("/hangs")).isEqualTo(8);

        release.countDown();
        await().until(() -> worker.pass() >= 0 && statuses().stream().allMatch("processed"::equals));
        assertThat(requestsTo("/hangs")).isEqualTo(100);
    }

    @Test
    void aTransformThatDoesNotFitIsRefused() {
        assertThatThrownBy(() -> worker(MemorySink.copy(), Map.of("body", "."))).hasMessageContaining("capture_view");
        assertThatThrownBy(() -> worker(webhook("/"), Map.of("route", ".op"))).hasMessageContaining("put {route} in");
        assertThatThrownBy(() -> worker(webhook("/{route}"), Map.of()))
                .hasMessageContaining("queues.q.transform.route is missing");
        assertThatThrownBy(() -> worker(webhook("/"), Map.of("body", "{a:}")))
                .hasMessage("queues.q.transform.body has a jq syntax error at line 1, column 4");
        assertThatThrownBy(() -> worker(webhook("/"), Map.of("filter", ".")))
                .hasMessageContaining("body, headers, key, route, when");
    }
}
