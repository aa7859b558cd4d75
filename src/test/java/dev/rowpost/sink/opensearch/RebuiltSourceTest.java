package dev.rowpost.sink.opensearch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.api.CopyReader;
import dev.rowpost.api.Event;
import dev.rowpost.api.Options;
import dev.rowpost.sink.Receiver;
import dev.rowpost.sink.Receiver.Reply;
import dev.rowpost.testing.TestEvents;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Plays back what Elasticsearch 9.2.0 answered for one document. That version needs a newer Java than the tests have. */
class RebuiltSourceTest {
    private static final TestEvents ITEMS =
            TestEvents.table("public", "items", "id bigint", "v jsonb", "j jsonb", "n numeric");
    private static final String V = "[1,0.1234567,3e-20]";
    private static final String J = "{\"s\":{\"a\":0.123456},\"e\":null}";
    private static final String N = "12345678901234567890.1234567890";

    private static final String MAPPING = """
            {"items":{"mappings":{"properties":{"id":{"type":"long"},"n":{"type":"double"},"v":{"type":"dense_vector"},
            "j":{"properties":{"s":{"type":"sparse_vector"},"e":{"type":"dense_vector"}}}}}}}""";
    private static final String SETTINGS = """
            {"items":{"defaults":{"index":{"mapping":{"exclude_source_vectors":"true"}}}}}""";
    private static final String WITHOUT_VECTORS = """
            {"id":1,"j":{},"n":1.2345678901234567E19}""";
    private static final String WITH_VECTORS = """
            {"id":1,"j":{"s":{"a":0.123291016}},"n":1.2345678901234567E19,"v":[1.0,0.1234567,3.0E-20]}""";

    @AutoClose
    private final Receiver cluster = Receiver.start();

    @Test
    void vectorsAreAskedForAndComparedWithTheDigitsThatTheIndexKeeps() {
        answer(SETTINGS);

        assertThat(differences(V, J, N)).isEmpty();
        assertThat(differences("[0.99999994,0.1234567,3e-20]", J, N))
                .as("a float's last bit")
                .isEmpty();
        assertThat(differences("[1,0.1234568,3e-20]", J.replace("0.123", "0.124"), "12345678901234577890.1"))
                .containsExactly("v", "j", "n");
        assertThat(differences(null, J, N)).containsExactly("v");
    }

    @Test
    void anIndexWithoutTheSettingIsComparedExactly() {
        answer("{}");

        assertThat(differences(V, J, N)).containsExactly("v", "j", "n");
        assertThat(cluster.requests()).noneMatch(request -> request.target().contains("_source_exclude_vectors"));
    }

    private void answer(String settings) {
        cluster.answer(request -> Reply.of(
                200,
                switch (request.target().replaceAll("^/items/|[/?].*", "")) {
                    case "_mapping" -> MAPPING;
                    case "_settings" -> settings;
                    case "_mget" ->
                        "{\"docs\":[{\"found\":true,\"_source\":%s}]}"
                                .formatted(
                                        request.target().contains("_source_exclude_vectors=false")
                                                ? WITH_VECTORS
                                                : WITHOUT_VECTORS);
                    default -> "{\"indices\":[{\"name\":\"items\"}]}";
                }));
    }

    private List<String> differences(String v, String j, String n) {
        Event event = ITEMS.insert(1, v, j, n);
        try (OpenSearchSink sink = new OpenSearchSink(new Options("sink", Map.of("url", cluster.url())));
                CopyReader reader =
                        sink.readCopy(event.table(), List.of(event.table())).orElseThrow()) {
            return reader.compare(List.of(event.after())).get(0).orElseThrow();
        }
    }
}
