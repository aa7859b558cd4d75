package dev.rowpost.cli;

import static dev.rowpost.testing.Background.inBackground;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.rowpost.sink.Receiver;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.tools.peers.KafkaBroker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs docs/recipes.md and docs/replay.md, with the commands that go with them. */
class RecipesTest {
    private static final String PAGE = "docs/recipes.md";

    @AutoClose
    private final Receiver receiver = Receiver.start();

    @AutoClose
    private final TestDatabase db = TestDatabase.migrated();

    @TempDir
    private Path folder;

    private String kafka = "127.0.0.1:1";

    private static List<String> blocks(String page, String language) throws IOException {
        return ManualTest.find(page, "(?s)```" + language + "\n(.*?)```");
    }

    @BeforeEach
    void setUp() throws IOException {
        blocks(PAGE, "sql").forEach(db::run);
        Files.writeString(
                folder.resolve("rowpost.yaml"),
                "queues:\n" + String.join("", blocks(PAGE, "yaml")).replace("queues:\n", ""));
    }

    private Cli run(String... arguments) {
        return Cli.run(
                Map.of(
                        "ROWPOST_URL",
                        db.url(),
                        "PARTNER_URL",
                        receiver.url(),
                        "HOOK_SECRET",
                        "c2VjcmV0",
                        "KAFKA",
                        kafka),
                Stream.concat(
                                Stream.of(arguments),
                                Stream.of(
                                        "--config",
                                        folder.resolve("rowpost.yaml").toString()))
                        .toArray(String[]::new));
    }

    @Test
    void eachRecipeSendsWhatThePageShows() throws Exception {
        KafkaBroker broker = KafkaBroker.shared();
        kafka = broker.address();
        broker.createTopic("outbox.event.order", 1, Map.of());

        run("run", "--until-idle").succeeded();

        List<String> sent = new ArrayList<>();
        receiver.requests().forEach(request -> sent.add("POST " + request.target() + "\n" + request.body() + "\n"));
        broker.records("outbox.event.order")
                .forEach(record -> sent.add("topic %s, key %s, header id: %s\n%s\n"
                        .formatted(
                                record.topic(),
                                record.key(),
                                new String(record.headers().lastHeader("id").value(), UTF_8),
                                record.value())));
        assertThat(blocks(PAGE, "text"))
                .hasSameSizeAs(sent)
                .allSatisfy(shown -> assertThat(sent)
                        .anyMatch(one -> one.matches(Pattern.quote(shown).replace("…", "\\E[^\"]+\\Q"))));
        assertThat(receiver.requests())
                .filteredOn(request -> request.target().equals("/events"))
                .map(request -> request.headers().get("content-type"))
                .containsExactly(List.of("application/cloudevents+json"));
        assertThat(receiver.requests())
                .filteredOn(request -> request.target().equals("/stores/3/hook"))
                .singleElement()
                .satisfies(request -> assertThat(request.headers().getFirst("webhook-signature"))
                        .startsWith("v1,"));
    }

    @Test
    void previewShowsWhatWouldBeSentAndSendsNothing() {
        assertThat(run("preview", "partner").succeeded().out())
                .containsSubsequence(
                        "would be skipped", "would be sent", "# to: " + receiver.url() + "/…3…", "\"by\":\"ann\"");

        db.run("UPDATE rentals SET returned = NULL; UPDATE rentals SET returned = 'infinity'");
        assertThat(run("preview", "partner", "--limit", "1", "--json")
                        .exited(Exit.FOUND)
                        .json()
                        .at("/events/0/error")
                        .asString())
                .startsWith("transform.body failed")
                .contains("not an ISO 8601 date");
        assertThat(receiver.requests()).isEmpty();
        assertThat(db.lines("SELECT DISTINCT status FROM rowpost.events")).containsExactly("pending");
    }

    @Test
    void aReplayRepeatsTheRequestWithItsIdAndTrace() throws IOException {
        String trace = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01";
        db.run("SET LOCAL rowpost.context = '{\"traceparent\": \"" + trace
                + "\"}'; UPDATE rentals SET returned = NULL; UPDATE rentals SET returned = now()");
        run("run", "--until-idle", "--queue", "partner").succeeded();
        Receiver.Request first = receiver.requests().get(1);
        String id = first.headers().getFirst("webhook-id");

        Cli dry = run("replay", "partner", "--since", "4d", "--dry-run").succeeded();
        assertThat(dry.out()).contains("Would replay 4 events");
        assertThat(dry.err()).contains("has history only since");
        assertThat(run("replay", "partner").complaint(Exit.MISTAKE)).contains("--since or --id");
        assertThat(run("replay", "partner", "--since", "soon").complaint(Exit.MISTAKE))
                .contains("2h");
        assertThat(blocks("docs/replay.md", "sql")).map(db::number).containsExactly(4L, 4L);

        CompletableFuture<Cli> replay = inBackground(() -> run("replay", "partner", "--id", id));
        await().until(() -> db.number("SELECT pending FROM rowpost.queues WHERE queue = 'partner'") == 1);
        run("run", "--until-idle", "--queue", "partner").succeeded();

        assertThat(replay.join().succeeded().out()).contains("Replayed 1 event in partner.");
        assertThat(receiver.requests()).hasSize(3).last().satisfies(again -> {
            assertThat(again.body()).isEqualTo(first.body());
            assertThat(again.headers().getFirst("webhook-id")).isEqualTo(id);
            assertThat(again.headers().getFirst("traceparent")).isEqualTo(trace);
        });
    }

    @Test
    void backfillTakesAFilter() {
        db.run("INSERT INTO products VALUES (8, 'Pan', 3); SELECT rowpost.purge('rows')");

        assertThat(run("backfill", "rows", "--filter", "cost > 5").complaint(Exit.MISTAKE))
                .contains("cost");
        run("backfill", "rows", "--filter", "price < 5", "--no-wait").succeeded();
        run("run", "--until-idle", "--queue", "rows").succeeded();

        assertThat(receiver.requests())
                .map(Receiver.Request::body)
                .containsExactly("{\"id\":8,\"name\":\"Pan\",\"price\":3}");
    }
}
