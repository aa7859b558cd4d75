package dev.rowpost.sink.opensearch;

import static dev.rowpost.sink.ScriptedBatch.UNANSWERED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.entry;
import static org.awaitility.Awaitility.await;

import dev.rowpost.api.ConfigurationException;
import dev.rowpost.api.CopyReader;
import dev.rowpost.api.CopyReader.Entry;
import dev.rowpost.api.Event;
import dev.rowpost.api.Op;
import dev.rowpost.api.Sink;
import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.api.Table;
import dev.rowpost.sink.ScriptedBatch;
import dev.rowpost.testing.TestEvents;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OpenSearchSinkTest {
    private static final TestEvents ITEMS = TestEvents.table("public", "items", "id bigint", "name text");
    private static final TestEvents TAGS = TestEvents.table("public", "tags", "id bigint", "name text");
    private static final List<Table> TABLES = List.of(ITEMS.table());
    private static final String UNINDEXED = "{\"mappings\":{\"dynamic\":false}}";

    @AutoClose
    private final SearchFixture index = new SearchFixture();

    @Test
    void anOlderEventNeverUndoesANewerOne() throws Exception {
        Sink sink = index.create("").sink(Map.of());
        Event kettle = ITEMS.event(1, Op.INSERT, 1, "kettle");
        Event pan = ITEMS.event(2, Op.INSERT, 2, "pan");
        ScriptedBatch newer = ScriptedBatch.of(
                ITEMS.event(3, Op.UPDATE, 1, null), ITEMS.event(4, Op.DELETE, 2), ITEMS.event(5, Op.DELETE, 99));

        ScriptedBatch.of(kettle, pan).sendTo(sink).assertDelivered();
        newer.sendTo(sink).assertDelivered();
        newer.sendTo(sink).assertDelivered();
        ScriptedBatch.of(kettle, pan).followedBy(3L, 4L).sendTo(sink).assertDelivered();

        assertThat(index.documents()).containsExactly(entry("1", "{\"id\":1,\"name\":null}"));
    }

    @Test
    void takesOverAnIndexThatAnotherProgramFilled() throws Exception {
        index.node.call("PUT", "/" + index.name + "/_doc/1", "{\"old\":true}");

        ScriptedBatch.of(ITEMS.event(1, Op.READ, 1, "new"))
                .sendTo(index.sink(Map.of()))
                .assertDelivered();

        assertThat(index.documents()).containsExactly(entry("1", "{\"id\":1,\"name\":\"new\"}"));
    }

    @Test
    void aHigherVersionOfAnEarlierInstallationNamesTheOffsetThatWorks() throws Exception {
        Sink sink = index.create("").sink(Map.of());
        ScriptedBatch.of(ITEMS.event(5000, Op.INSERT, 1, "old")).sendTo(sink).assertDelivered();

        ScriptedBatch batch =
                ScriptedBatch.of(ITEMS.event(1, Op.UPDATE, 1, "new")).sendTo(sink);

        assertThat(batch.kinds()).containsExactly("REJECTED");
        assertThat(batch.message(0)).contains("set version_offset: 2199023255552 ");
        batch.sendTo(index.sink(Map.of("version_offset", 2199023255552L))).assertDelivered();
        assertThat(index.documents().get("1")).contains("new");
    }

    @Test
    void aMappingErrorAndAnEmittedEventFailAlone() throws Exception {
        index.create("{\"mappings\":{\"properties\":{\"name\":{\"type\":\"integer\"}}}}");

        ScriptedBatch batch = ScriptedBatch.of(
                        ITEMS.insert(1, "1"),
                        ITEMS.insert(2, "two"),
                        TestEvents.emitted("a", "b", "{}"),
                        ITEMS.insert(3, "3"))
                .sendTo(index.sink(Map.of()));

        assertThat(batch.kinds()).containsExactly("DELIVERED", "REJECTED", "REJECTED", "DELIVERED");
        assertThat(batch.message(1)).contains("failed to parse field [name]", "two");
        assertThat(batch.message(2)).contains("an emitted event has no row");
        assertThat(index.documents()).containsOnlyKeys("1", "3");
    }

    @Test
    void splitsWhatIsTooLargeAndFailsOnlyADocumentThatCanNeverFit() throws Exception {
        List<Event> events = new ArrayList<>(IntStream.range(0, 10)
                .mapToObj(id -> ITEMS.insert(id, "x".repeat(480_000)))
                .toList());
        events.add(ITEMS.insert(10, "x".repeat(3_600_000)));
        events.add(ITEMS.insert(11, "x".repeat(6_000_000)));
        events.add(ITEMS.insert(12, "small"));

        ScriptedBatch batch =
                new ScriptedBatch(events).sendTo(index.create(UNINDEXED).sink(Map.of()));

        assertThat(batch.kinds().subList(10, 13)).containsExactly("REJECTED", "REJECTED", "DELIVERED");
        assertThat(batch.message(10)).contains("indexing_pressure.memory.limit");
        assertThat(batch.message(11)).contains("http.max_content_length");
        assertThat(index.node.count(index.name, "{\"match_all\":{}}")).isEqualTo(11);
    }

    @Test
    void sendsAThousandLevelsAndNoMore() throws Exception {
        TestEvents nests = TestEvents.table("public", "nests", "id bigint", "body json");

        ScriptedBatch batch = ScriptedBatch.of(
                        nests.insert(1, "[".repeat(999) + "1" + "]".repeat(999)),
                        nests.insert(2, "[".repeat(1000) + "]".repeat(1000)),
                        nests.insert(3, "\"\\\"" + "[".repeat(3000) + "\""))
                .sendTo(index.create(UNINDEXED).sink(Map.of()));

        // The node answers for the first, and may have a lower limit of its own.
        assertThat(batch.message(0)).doesNotContain("more than 1000 levels");
        assertThat(batch.kinds()).endsWith("REJECTED", "DELIVERED");
        assertThat(batch.message(1)).contains("more than 1000 levels");
    }

    @Test
    void aMissingIndexIsAnOutageUnlessItMayBeCreated() throws Exception {
        assertOutage("doesn't exist; create it");

        Sink creating = index.sink(Map.of("create_index", true));
        creating.check(TABLES);
        assertOutage("doesn't exist; create it");

        ScriptedBatch.of(ITEMS.insert(1, "kettle")).sendTo(creating).assertDelivered();
        assertThat(index.documents()).containsOnlyKeys("1");
    }

    @Test
    void aClosedIndexIsAnOutage() {
        index.create("").node.call("POST", "/" + index.name + "/_close", "");

        assertOutage("is closed; open it");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"settings":{"blocks.write":true}}                                    | index write (api)
            {"settings":{"default_pipeline":"gone"}}                              | pipeline with id [gone] does not exist
            {"mappings":{"_routing":{"required":true}}}                           | requires _routing
            {"mappings":{"dynamic":"strict","properties":{"id":{"type":"long"}}}} | lacks the column name
            """)
    void aFaultThatEveryEventWouldMeetIsAnOutage(String definition, String message) {
        index.create(definition);

        assertOutage(message);
    }

    @Test
    void anIndexWithoutItsShardIsAnOutage() {
        index.node.call(
                "PUT",
                "/" + index.name + "?wait_for_active_shards=0",
                "{\"settings\":{\"routing.allocation.require._name\":\"nowhere\"}}");

        // The cluster waits for half of the timeout. On a busy machine its answer can miss the other half.
        await().untilAsserted(() -> assertOutage(index.sink(Map.of("timeout", "2s")), "unavailable_shards_exception"));
    }

    @Test
    void writesThroughAnAliasOfOneIndexOnly() throws Exception {
        String aliased = "{\"aliases\":{\"" + index.name + "\":{}}}";
        Sink sink = index.sink(Map.of());
        index.node.call("PUT", "/" + index.name + "-1", aliased);
        sink.check(TABLES);
        ScriptedBatch.of(ITEMS.insert(1, "kettle")).sendTo(sink).assertDelivered();

        index.node.call("PUT", "/" + index.name + "-2", aliased);

        assertThatExceptionOfType(ConfigurationException.class)
                .isThrownBy(() -> sink.check(TABLES))
                .withMessageContaining("spans 2 indexes");
        assertOutage("spans 2 indexes");
    }

    @Test
    void twoTablesShareAnIndexOnlyUnderIdsThatKeepThemApart() throws Exception {
        List<Table> both = List.of(ITEMS.table(), TAGS.table());
        assertThatExceptionOfType(ConfigurationException.class)
                .isThrownBy(() -> index.sink(Map.of()).check(both))
                .withMessageContaining("set id: \"{schema}.{table}:{key}\"");

        OpenSearchSink sink = index.create("").sink(Map.of("id", "{schema}.{table}:{key}"));
        sink.check(both);
        ScriptedBatch.of(ITEMS.insert(1, "a"), TAGS.insert(1, "b")).sendTo(sink).assertDelivered();

        assertThat(index.documents()).containsOnlyKeys("public.items:1", "public.tags:1");
        try (CopyReader tags = sink.readCopy(TAGS.table(), both).orElseThrow()) {
            assertThat(tags.count()).isEqualTo(1);
            assertThat(tags.scan(10)).containsExactly(new Entry("public.tags:1", List.of("1")));
        }
    }

    @Test
    void anyTableNameAndAnyKeyGetADocumentThatVerifyFindsAgain() throws Exception {
        TestEvents odd = TestEvents.table("public", "My \"商品\" / 100%+", "code text");
        List<String> keys =
                List.of("", " ", "a/b?c#d", "\"\\\n", "🫖", "k".repeat(512), "k".repeat(513), "あ".repeat(171));
        OpenSearchSink sink = index.sink(Map.of("index", index.name + "-{table}", "create_index", true));

        new ScriptedBatch(keys.stream().map(odd::insert).toList()).sendTo(sink).assertDelivered();

        try (CopyReader copy = sink.readCopy(odd.table(), List.of(odd.table())).orElseThrow()) {
            assertThat(copy.scan(100))
                    .extracting(found -> found.key().get(0))
                    .containsExactlyInAnyOrderElementsOf(keys);
            new ScriptedBatch(keys.stream().map(odd::delete).toList())
                    .sendTo(sink)
                    .assertDelivered();
            assertThat(copy.count()).isZero();
        }
    }

    @Test
    void readsTheCopyBackForVerify() throws Exception {
        OpenSearchSink sink = index.create(UNINDEXED).sink(Map.of());
        List<Event> events = IntStream.range(0, 2500)
                .mapToObj(id -> ITEMS.insert(id, "item"))
                .toList();
        new ScriptedBatch(events).sendTo(sink).assertDelivered();
        index.node.call("PUT", "/" + index.name + "/_doc/stray", "{}");
        Event absent = ITEMS.insert(-1, "item");

        try (CopyReader copy = sink.readCopy(ITEMS.table(), TABLES).orElseThrow()) {
            assertThat(copy.compare(List.of(
                            events.get(0).after(), ITEMS.insert(1, "other").after(), absent.after())))
                    .containsExactly(Optional.of(List.of()), Optional.of(List.of("name")), Optional.empty());
            assertThat(copy.contains(List.of(events.get(0).key(), absent.key())))
                    .containsExactly(true, false);
            assertThat(copy.count()).isEqualTo(2501);
            assertThat(copy.scan(5000)).hasSize(2501).contains(new Entry("7", List.of("7")), new Entry("stray", null));
            assertThat(copy.scan(5000)).isEmpty();
        }
    }

    private void assertOutage(String message) {
        assertOutage(index.sink(Map.of()), message);
    }

    private static void assertOutage(Sink sink, String message) {
        ScriptedBatch batch = ScriptedBatch.of(ITEMS.insert(1, "private"), ITEMS.insert(2, "private"));
        assertThatExceptionOfType(SinkUnavailableException.class)
                .isThrownBy(() -> batch.sendTo(sink))
                .withMessageContaining(message)
                .withMessageNotContaining("private");
        assertThat(batch.kinds()).containsOnly(UNANSWERED);
    }
}
