package dev.rowpost.sink.opensearch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.rowpost.api.CopyReader;
import dev.rowpost.api.Event;
import dev.rowpost.api.Op;
import dev.rowpost.api.Sink;
import dev.rowpost.api.Table;
import dev.rowpost.sink.ScriptedBatch;
import dev.rowpost.testing.TestEvents;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** What a repair needs of an index. */
class IndexRepairTest {
    private static final TestEvents ITEMS = TestEvents.table("public", "items", "id bigint", "name text");
    private static final Table TABLE = ITEMS.table();

    @AutoClose
    private final SearchFixture index = new SearchFixture();

    @AutoClose
    private final Sink sink = index.sink(Map.of("create_index", true));

    private void send(Event... events) throws Exception {
        ScriptedBatch.of(events).sendTo(sink).assertDelivered();
    }

    private void write(int from, int to) throws Exception {
        send(IntStream.range(from, to).mapToObj(id -> ITEMS.insert(id, "a")).toArray(Event[]::new));
    }

    /** Each page is read by another worker. */
    private CopyReader.Page page(@Nullable List<String> position) {
        try (Sink other = index.sink(Map.of("create_index", true));
                CopyReader reader = other.readCopy(TABLE, List.of(TABLE), Duration.ofMinutes(1))
                        .orElseThrow()) {
            return reader.scanFrom(position, 10).orElseThrow();
        }
    }

    private static List<Integer> ids(CopyReader.Page page) {
        return page.entries().stream()
                .map(entry -> Integer.valueOf(entry.key().get(0)))
                .toList();
    }

    @Test
    void aScanOfSeveralShardsEndsAlthoughEachPageIsWrittenAgain() throws Exception {
        index.create("{\"settings\":{\"number_of_shards\":3,\"refresh_interval\":-1}}");
        write(0, 70);
        List<Integer> found = new ArrayList<>();
        List<String> position = null;
        do {
            CopyReader.Page page = page(position);
            assertThat(ids(page(position))).as("the same page again").isEqualTo(ids(page));
            found.addAll(ids(page));
            assertThat(found).hasSizeLessThanOrEqualTo(70);
            for (int id : ids(page)) {
                send(ITEMS.update(id, "b"));
            }
            index.node.call("POST", "/" + index.name + "/_forcemerge?max_num_segments=1", "");
            index.node.call("POST", "/" + index.name + "/_refresh", "");
            position = page.next();
        } while (position != null);

        assertThat(found)
                .containsExactlyInAnyOrderElementsOf(
                        IntStream.range(0, 70).boxed().toList());
    }

    @Test
    void anIndexThatIsMadeAgainHasAnotherIdAndItsScanStartsOver() throws Exception {
        write(0, 15);
        List<String> position = page(null).next();
        String id = sink.copyIds(List.of(TABLE)).get(TABLE);
        index.node.call("POST", "/" + index.name + "/_close", "");
        index.node.call("POST", "/" + index.name + "/_open?wait_for_active_shards=1", "");
        assertThat(sink.copyIds(List.of(TABLE))).containsEntry(TABLE, id);

        index.node.call("DELETE", "/" + index.name, "");
        assertThat(sink.copyIds(List.of(TABLE))).isEmpty();
        assertThat(page(position)).isEqualTo(new CopyReader.Page(List.of(), null));

        write(20, 22);
        assertThat(sink.copyIds(List.of(TABLE)).get(TABLE)).isNotNull().isNotEqualTo(id);
        assertThat(ids(page(position))).containsExactly(20, 21);
    }

    @Test
    void aLateDeleteFailsOnlyIfADocumentStays() throws Exception {
        send(ITEMS.event(9, Op.DELETE, 1), ITEMS.event(10, Op.INSERT, 2, "newer"));

        ScriptedBatch late = ScriptedBatch.of(ITEMS.event(5, Op.DELETE, 1), ITEMS.event(6, Op.DELETE, 2))
                .sendTo(sink);

        assertThat(late.kinds()).containsExactly("DELIVERED", "REJECTED");
        assertThat(index.documents()).containsOnlyKeys("2");
    }

    @Test
    void aResentRowReplacesADocumentThatWasEditedByHand() throws Exception {
        send(ITEMS.event(1, Op.INSERT, 1, "a"));
        for (int edit = 0; edit < 5; edit++) {
            index.node.call("POST", "/" + index.name + "/_update/1", "{\"doc\":{\"name\":\"edit " + edit + "\"}}");
        }

        send(ITEMS.event(2, Op.READ, 1, "a"), ITEMS.event(3, Op.READ, 2, "b"));

        assertThat(index.documents().values())
                .containsExactly("{\"id\":1,\"name\":\"a\"}", "{\"id\":2,\"name\":\"b\"}");
    }

    @Test
    void aResentRowLosesToAWorkerThatMetTheSameDocumentAndWasFaster() throws Exception {
        send(ITEMS.event(100, Op.INSERT, 1, "by hand"));
        ScriptedBatch successor = ScriptedBatch.of(ITEMS.event(3, Op.READ, 1, "new"));
        List<Runnable> confirmations = new ArrayList<>(List.of(
                () -> {}, () -> assertThatCode(() -> successor.sendTo(sink)).doesNotThrowAnyException()));

        ScriptedBatch stale = ScriptedBatch.of(ITEMS.event(2, Op.READ, 1, "old"))
                .onConfirm(() -> confirmations.remove(0).run())
                .sendTo(sink);

        assertThat(stale.kinds()).containsExactly("RETRY");
        assertThat(index.documents().get("1")).contains("new");
    }

    @Test
    void aFieldThatTheRowLacksDiffersOnlyIfItWasAColumn() {
        index.node.call("PUT", "/" + index.name + "/_doc/1", "{\"id\":1,\"name\":\"a\",\"dropped\":null,\"own\":2}");
        Table altered =
                new Table(TABLE.name(), TABLE.capturedAs(), TABLE.columns(), TABLE.key(), List.of("dropped"), false);

        try (CopyReader reader =
                sink.readCopy(altered, List.of(altered), Duration.ofMinutes(1)).orElseThrow()) {
            assertThat(reader.compare(List.of(ITEMS.insert(1, "a").after())))
                    .containsExactly(Optional.of(List.of("dropped")));
        }
    }
}
